//! The vendor engine of a build without the `vkfft` feature: there is none.

use crossfft_core::backend::RawView;
use crossfft_core::{Error, Result};
use crossfft_kernels::vendor::{Call, Library};

use crate::OpenCl;
use crate::objects::Buffer;

const MISSING: Error = Error::MissingLibrary {
    library: "VkFFT, the vendor engine of the OpenCL backend,",
    install: "its header (Debian's libvkfft-dev) and build with `--features vkfft`",
};

#[derive(Debug)]
pub enum Plan {}

pub(crate) fn library() -> Result<Library> {
    Err(MISSING)
}

impl Plan {
    pub(crate) fn new(_: &OpenCl, _: &Call) -> Result<(Self, usize)> {
        Err(MISSING)
    }

    pub(crate) unsafe fn run(
        &mut self,
        _: &OpenCl,
        _: RawView<'_, Buffer<u8>>,
        _: RawView<'_, Buffer<u8>>,
    ) -> Result<()> {
        match *self {}
    }
}
