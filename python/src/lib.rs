//! `crossfft._native`: the part of the Python package that plans and runs.
//!
//! ```text
//! job + layouts of its arrays + device ──► cache ──► plan ──► run on the arrays' addresses
//! ```
//!
//! The package's Python code knows the array libraries: it converts types, allocates results and
//! finds streams. But for its shortcuts, this module sees only buffers and DLPack capsules.
//! `_native.pyi` describes it.

mod alignment;
mod array;
mod cache;
mod cuda;
mod dlpack;
mod error;
mod plan;
mod run;
mod shortcut;
mod signal;
mod steps;
mod transform;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use crossfft::Device;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::cache::{cache_info, clear_cache, forget_cache, set_cache_budget};
    #[pymodule_export]
    use crate::cuda::{Event, Stream, add_library_folder};
    #[pymodule_export]
    use crate::run::{run_on_cuda, run_on_host};
    #[pymodule_export]
    use crate::shortcut::{NumPyShortcut, TorchShortcut};
    #[pymodule_export]
    use crate::signal::{Convolution, ShortTime, window};
    #[pymodule_export]
    use crate::transform::{Transform, along_axis, over_axes};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// PyO3 releases the GIL while it sets up one of its lazy values, and a child that is forked just
    /// then waits for that value for ever. So the one that any failure needs is set up here.
    #[pymodule_init]
    fn initialize(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.py().get_type::<pyo3::panic::PanicException>();
        Ok(())
    }

    /// The threads that the CPU uses unless it is told otherwise.
    #[pyfunction]
    fn default_threads() -> usize {
        crossfft::cpu::Cpu::new().threads()
    }

    /// The name and the hardware of each device.
    #[pyfunction]
    fn devices(py: Python<'_>) -> PyResult<Vec<(String, String)>> {
        let listings = crate::error::detached(py, || Ok(Device::list()))?;
        let present = listings.into_iter().flat_map(|listing| listing.devices.unwrap_or_default());
        Ok(present.map(|info| (info.id, info.name)).collect())
    }
}
