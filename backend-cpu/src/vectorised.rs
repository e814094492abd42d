//! Plain loops, which the compiler vectorises once for each instruction set.

use crate::InstructionSet;

/// Runs a block of code as compiled for an instruction set. What it calls must be inlined.
macro_rules! vectorised {
    ($set:expr, $code:block) => {
        $crate::vectorised::compiled_for(
            $set,
            #[inline(always)]
            || $code,
        )
    };
}
pub(crate) use vectorised;

#[inline(always)]
pub(crate) fn compiled_for(set: InstructionSet, work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn avx2(work: impl FnOnce()) {
        work();
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
    fn avx512(work: impl FnOnce()) {
        work();
    }

    match set {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a device has only a set that the processor has.
        InstructionSet::Avx2 => unsafe { avx2(work) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: as above.
        InstructionSet::Avx512 => unsafe { avx512(work) },
        // NEON is part of every AArch64 target.
        _ => work(),
    }
}
