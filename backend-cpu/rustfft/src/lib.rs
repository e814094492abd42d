//! rustfft, compiled once for `f32` and once for `f64`. This crate is internal to crossfft's CPU
//! backend: its interface is not kept between releases.
//!
//! rustfft is generic, so its code is generated in whichever crate names a type for it. Doing that
//! here lets it run beside the rest of the build, and no edit to crossfft repeats it.

use std::sync::Arc;

use rustfft::algorithm::BluesteinsAlgorithm;
pub use rustfft::{Fft, FftDirection, FftNum};

/// A precision that rustfft has been compiled for.
pub trait Precision: FftNum {
    /// The transform that rustfft's planner chooses.
    fn plan(len: usize, direction: FftDirection) -> Arc<dyn Fft<Self>>;

    /// Bluestein's algorithm, by transforms of `padded` points.
    fn bluestein(len: usize, padded: usize, direction: FftDirection) -> Arc<dyn Fft<Self>>;
}

macro_rules! compile_for {
    ($($real:ty),*) => {$(
        impl Precision for $real {
            #[inline(never)]
            fn plan(len: usize, direction: FftDirection) -> Arc<dyn Fft<Self>> {
                // `FftPlanner` would also compile all of rustfft for SSE, which only processors
                // from before 2013 use.
                #[cfg(target_arch = "x86_64")]
                return match rustfft::FftPlannerAvx::new() {
                    Ok(mut planner) => planner.plan_fft(len, direction),
                    Err(()) => rustfft::FftPlannerScalar::new().plan_fft(len, direction),
                };
                #[cfg(not(target_arch = "x86_64"))]
                rustfft::FftPlanner::new().plan_fft(len, direction)
            }

            #[inline(never)]
            fn bluestein(len: usize, padded: usize, direction: FftDirection) -> Arc<dyn Fft<Self>> {
                Arc::new(BluesteinsAlgorithm::new(len, Self::plan(padded, direction)))
            }
        }
    )*};
}

compile_for!(f32, f64);
