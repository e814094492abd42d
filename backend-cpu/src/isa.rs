//! The instruction sets that the kernels are built for, and which of them this processor has.

use std::fmt;

use crossfft_core::Precision;
use crossfft_cpu_simd::{Kernels, instances};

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
    /// AVX-512 (F, BW, DQ and VL), on x86-64.
    Avx512,
    /// SIMD128, in WebAssembly. Every build for that has it.
    Simd128,
}

impl InstructionSet {
    /// Those that this processor has, the fastest last.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Scalar, Self::Simd128, Self::Neon, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(|set| set.is_available())
    }

    /// Whether this processor has the set, and with it every [narrower](Self::narrower) one.
    pub(crate) fn is_available(self) -> bool {
        match self {
            Self::Scalar => true,
            // An engine that lacks it refuses the whole module.
            Self::Simd128 => cfg!(target_arch = "wasm32"),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => std::arch::is_aarch64_feature_detected!("neon"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                Self::Avx2.is_available()
                    && is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512bw")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl")
            }
            _ => false,
        }
    }

    pub(crate) fn fastest() -> Self {
        Self::available().last().unwrap_or(Self::Scalar)
    }

    /// The next set with fewer lanes.
    pub(crate) fn narrower(self) -> Option<Self> {
        match self {
            Self::Scalar => None,
            Self::Simd128 | Self::Neon | Self::Avx2 => Some(Self::Scalar),
            Self::Avx512 => Some(Self::Avx2),
        }
    }

    /// The kernels. Planning may look at any, but only those of an available set may run.
    pub(crate) fn kernels(self, precision: Precision) -> &'static Kernels {
        let [single, double] = match self {
            #[cfg(target_arch = "wasm32")]
            Self::Simd128 => instances::SIMD128,
            #[cfg(target_arch = "aarch64")]
            Self::Neon => instances::NEON,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => instances::AVX2,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => instances::AVX512,
            _ => instances::SCALAR,
        };
        if precision == Precision::Single { single } else { double }
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Scalar => "scalar",
            Self::Neon => "neon",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Simd128 => "simd128",
        })
    }
}
