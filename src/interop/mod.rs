//! Working with other libraries' arrays, and with one backend's own types.
//!
//! Each GPU backend turns the caller's device memory into a view of its own type, which plans on
//! that backend take as it is. The functions here carry such a view to plans on a [`Device`] that
//! was made from the same backend handle, and back. None of them copies any data.

#[cfg(feature = "mpi")]
pub mod mpi_0_8;
#[cfg(feature = "ndarray")]
pub mod ndarray_0_17;

#[cfg(feature = "half")]
#[doc(inline)]
pub use crossfft_core::interop::half_2;
use crossfft_core::{Error, Result, Storage};
#[cfg(feature = "rayon")]
#[doc(inline)]
pub use crossfft_cpu::interop::rayon_1;

use crate::device::erased::{Held, own_view};
use crate::{Backend, Device, View, ViewMut};

macro_rules! conversions {
    ($to_device:ident, $to_backend:ident, $view:ident, $($mut:ident)?) => {
        /// Presents a backend's view as one of the [`Device`] that holds that backend.
        pub fn $to_device<'a, E: Storage, B: Backend>(view: &'a $($mut)? $view<'_, E, B>) -> $view<'a, E> {
            let (device, start) = (view.device().clone().into(), view.as_raw());
            // SAFETY: the result borrows `view`, and claims the same elements in the same way.
            unsafe {
                $view::from_memory(device, B::wrap_memory(Held::lent(start.memory)), start.offset, view.len())
            }
        }

        /// Presents a [`Device`]'s view as one of its backend, which must be `B`.
        pub fn $to_backend<'a, B: Backend, E: Storage>(
            view: &'a $($mut)? $view<'_, E>,
        ) -> Result<$view<'a, E, B>> {
            let (backend, start) = (backend_of(view.device())?, own_view::<B>(view.as_raw())?);
            // SAFETY: the result borrows `view`, and claims the same elements in the same way.
            Ok(unsafe { $view::from_raw(backend, start, view.len()) })
        }
    };
}
conversions!(to_device, to_backend, View,);
conversions!(to_device_mut, to_backend_mut, ViewMut, mut);

fn backend_of<B: Backend>(device: &Device) -> Result<&B> {
    let wrong = || Error::Invalid(format!("the view is on {device}, not on {}", B::NAME));
    device.backend().ok_or_else(wrong)
}
