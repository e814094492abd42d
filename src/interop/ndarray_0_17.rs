//! Transforms of `ndarray` 0.17 arrays and views: sliced, transposed, reversed, broadcast or in
//! Fortran order.
//!
//! A view's own strides go into the plan, so the CPU works on it where it lies, and no device
//! touches the elements between its own.

use crate::Device;

/// NumPy's and SciPy's transforms of `ndarray` arrays, on one device. It keeps a plan for each
/// layout that it meets, and threads may share it.
///
/// `axes` may be in any order, and a negative one counts from the end. A real transform halves the
/// last one listed. [`along`](crate::along) makes them of an `Axis` or a `usize`.
///
/// ```
/// use crossfft::interop::ndarray_0_17::ArrayFft;
/// use crossfft::{Device, TrigType, along};
/// use ndarray::{Array2, Axis};
///
/// let fft: ArrayFft = ArrayFft::new(&Device::best()?);
/// let rows = Array2::<f32>::ones((3, 8));
/// assert_eq!(fft.rfft(&rows, [-1])?.dim(), (3, 5));
/// assert!((fft.dct(&rows, along(Axis(1)), TrigType::II)?[[2, 0]] - 16.0).abs() < 1e-5);
/// # Ok::<(), crossfft::Error>(())
/// ```
pub type ArrayFft<B = Device> = crossfft_core::interop::ndarray_0_17::ArrayFft<B>;
