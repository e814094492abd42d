//! A thread's floating-point controls: rounding, and whether subnormal numbers are flushed to zero,
//! as audio programs often have them. A helper takes on the caller's, or the result would depend on
//! which thread did which lines.

#[derive(Clone, Copy, PartialEq)]
pub(super) struct FloatMode(register::Bits);

/// Puts a thread's own mode back when it is dropped.
pub(super) struct Restore(Option<FloatMode>);

impl FloatMode {
    pub fn current() -> Self {
        Self(register::read())
    }

    pub fn enter(self) -> Restore {
        let own = Some(Self::current()).filter(|&own| own != self);
        if own.is_some() {
            register::write(self.0);
        }
        Restore(own)
    }
}

impl Drop for Restore {
    fn drop(&mut self) {
        if let Some(own) = self.0 {
            register::write(own.0);
        }
    }
}

#[cfg(any(target_arch = "x86_64", all(target_arch = "x86", target_feature = "sse")))]
mod register {
    use std::arch::asm;

    pub type Bits = u32;

    /// The bits of MXCSR that only record which exceptions have happened.
    const STATUS: Bits = 0x3f;

    pub fn read() -> Bits {
        let mut bits: Bits = 0;
        // SAFETY: the instruction writes four bytes to `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits & !STATUS
    }

    pub fn write(bits: Bits) {
        // SAFETY: the bits came from `read`, on a thread that runs this same code under them.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Bits = u64;

    pub fn read() -> Bits {
        let bits;
        // SAFETY: any program may read FPCR.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        // SAFETY: the bits came from `read`, on a thread that runs this same code under them.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack, preserves_flags)) };
    }
}

/// Elsewhere every thread is taken to have the one mode.
#[cfg(not(any(
    target_arch = "x86_64",
    all(target_arch = "x86", target_feature = "sse"),
    target_arch = "aarch64"
)))]
mod register {
    pub type Bits = u8;

    pub fn read() -> Bits {
        0
    }

    pub fn write(_: Bits) {}
}
