use crossfft_core::Result;
use crossfft_kernels::{Limits, vendor::Call};
pub(super) fn check(_: &Call, _: i32, _: &Limits) -> Result<()> {
    Ok(())
}
