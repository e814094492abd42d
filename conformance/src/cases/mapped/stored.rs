//! Numbers of each storage type, to and from `f64`.

use crossfft_core::interop::half_2::{bf16, f16};
use crossfft_core::{Complex, Complex64, Storage};

/// A real type that an array can hold.
pub(super) trait Number: Storage + Into<f64> {
    /// What numbers from -1 to 1 are multiplied by, and then moved by, to fill its useful range.
    const SPREAD: (f64, f64) = (1.0, 0.0);
    /// Rounds to it. A narrow type rounds from `f32`, as a device does.
    fn rounded(value: f64) -> Self;
}

macro_rules! numbers {
    ($($type:ty $(, $spread:expr)? => $rounded:expr;)+) => {$(
        impl Number for $type {
            $(const SPREAD: (f64, f64) = $spread;)?

            fn rounded(value: f64) -> Self {
                $rounded(value)
            }
        }
    )+};
}

numbers! {
    f64 => |value| value;
    f32 => |value| value as f32;
    f16 => |value| f16::from_f32(value as f32);
    bf16 => |value| bf16::from_f32(value as f32);
    i8, (128.0, 0.0) => |value| value as i8;
    u8, (128.0, 128.0) => |value| value as u8;
    i16, (32768.0, 0.0) => |value| value as i16;
    u16, (32768.0, 32768.0) => |value| value as u16;
}

/// A real or complex element of such numbers. A real one ignores imaginary parts.
pub(super) trait Stored: Storage {
    type Part: Number;
    fn rounded(value: Complex64) -> Self;
    fn widened(self) -> Complex64;
}

impl<N: Number> Stored for Complex<N>
where
    Self: Storage,
{
    type Part = N;

    fn rounded(value: Complex64) -> Self {
        Self::new(N::rounded(value.re), N::rounded(value.im))
    }

    fn widened(self) -> Complex64 {
        Complex64::new(self.re.into(), self.im.into())
    }
}

impl<N: Number> Stored for N {
    type Part = N;

    fn rounded(value: Complex64) -> Self {
        <N as Number>::rounded(value.re)
    }

    fn widened(self) -> Complex64 {
        Complex64::new(self.into(), 0.0)
    }
}
