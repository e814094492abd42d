//! The instruction sets that the kernels are built for, and which of them this processor has.

use std::fmt;

use crossfft_core::{Error, Precision};

use crate::kernels::Kernels;
use crate::simd::{self, Scalar};

/// The vector instructions that crossfft's own kernels use. rustfft always chooses for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionSet {
    /// None.
    Scalar,
    /// NEON, on AArch64.
    Neon,
    /// AVX2 with FMA, on x86-64.
    Avx2,
    /// AVX-512 (F, BW, CD, DQ and VL), on x86-64.
    Avx512,
}

impl InstructionSet {
    /// Those that this processor has, the fastest last.
    pub fn available() -> impl Iterator<Item = Self> {
        let all = [Self::Scalar, Self::Neon, Self::Avx2, Self::Avx512];
        all.into_iter().filter(|set| set.kernels(Precision::Single).is_some())
    }

    pub(crate) fn fastest() -> Self {
        Self::available().last().unwrap_or(Self::Scalar)
    }

    pub(crate) fn missing(self) -> Error {
        Error::Unavailable { device: "cpu".into(), reason: format!("the processor lacks {self}") }
    }

    /// The kernels, if this processor can run them. There is no other way to get any.
    pub(crate) fn kernels(self, precision: Precision) -> Option<&'static Kernels> {
        macro_rules! built_for {
            ($single:ty, $double:ty) => {{
                static KERNELS: [Kernels; 2] = [Kernels::of::<$single>(), Kernels::of::<$double>()];
                Some(&KERNELS[usize::from(precision != Precision::Single)])
            }};
        }
        match self {
            Self::Scalar => built_for!(Scalar<f32>, Scalar<f64>),
            #[cfg(target_arch = "aarch64")]
            Self::Neon if pulp::aarch64::Neon::is_available() => {
                built_for!(simd::neon::NeonF32, simd::neon::NeonF64)
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 if pulp::x86::V3::is_available() => {
                built_for!(simd::x86::Avx2F32, simd::x86::Avx2F64)
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 if pulp::x86::V4::is_available() => {
                built_for!(simd::x86::Avx512F32, simd::x86::Avx512F64)
            }
            _ => None,
        }
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Scalar => "scalar",
            Self::Neon => "neon",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        })
    }
}
