//! Typed device memory: [`Buffer`] owns it, [`View`] and [`ViewMut`] borrow a range of it.
//!
//! All three wrap one `Region`, which lies inside its allocation. They follow Rust's borrowing
//! rules, so an element that one of them can write is reachable through no other.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use crate::backend::RawView;
use crate::memory::{allocate, zeroed_vec};
use crate::{Element, Error, FftBackend, Result, Storage};

enum Holder<'a, B: FftBackend> {
    Borrowed(&'a B, &'a B::Memory),
    Owned(Arc<(B, B::Memory)>),
}

/// `len` elements, `offset` bytes into an allocation.
struct Region<'a, E, B: FftBackend> {
    holder: Holder<'a, B>,
    offset: usize,
    len: usize,
    element: PhantomData<E>,
}

impl<'a, E: Storage, B: FftBackend> Region<'a, E, B> {
    fn new(holder: Holder<'a, B>, offset: usize, len: usize) -> Self {
        Self { holder, offset, len, element: PhantomData }
    }

    #[inline]
    fn parts(&self) -> (&B, &B::Memory) {
        match &self.holder {
            Holder::Borrowed(device, memory) => (device, memory),
            Holder::Owned(both) => (&both.0, &both.1),
        }
    }

    fn borrow(&self, start: usize, len: usize) -> Region<'_, E, B> {
        let (device, memory) = self.parts();
        Region::new(Holder::Borrowed(device, memory), self.offset + start * size_of::<E>(), len)
    }

    fn slice(&self, range: impl RangeBounds<usize>) -> Result<Region<'_, E, B>> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        if start > end || end > self.len {
            let len = self.len;
            return Err(Error::Invalid(format!(
                "the range {start}..{end} is not within a buffer of {len} elements"
            )));
        }
        Ok(self.borrow(start, end - start))
    }

    fn cast<F: Element>(self) -> Result<Region<'a, F, B>> {
        let (len, bytes) = (self.len, self.len * size_of::<E>());
        if !bytes.is_multiple_of(size_of::<F>()) {
            return Err(Error::Invalid(format!(
                "{len} real numbers do not pair up as complex ones"
            )));
        }
        Ok(Region::new(self.holder, self.offset, bytes / size_of::<F>()))
    }

    fn check_len(&self, host: usize) -> Result<()> {
        let len = self.len;
        if len == host {
            return Ok(());
        }
        Err(Error::Invalid(format!("the slice has {host} elements, but the buffer has {len}")))
    }
}

/// An array that stays on a device between calls. It keeps the device alive.
pub struct Buffer<E, B: FftBackend>(Region<'static, E, B>);

/// A range of a [`Buffer`], or of the caller's own device memory, that can be read.
pub struct View<'a, E, B: FftBackend>(Region<'a, E, B>);

/// A range of a [`Buffer`], or of the caller's own device memory, that can be read and written.
pub struct ViewMut<'a, E, B: FftBackend>(Region<'a, E, B>);

impl<E: Storage, B: FftBackend> Buffer<E, B> {
    /// Allocates `len` zeros.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if the device has no room, or allows no allocation so large.
    pub fn zeros(device: &B, len: usize) -> Result<Self> {
        let memory = allocate(device, len as u128 * size_of::<E>() as u128)?;
        Ok(Self(Region::new(Holder::Owned(Arc::new((device.clone(), memory))), 0, len)))
    }

    /// Allocates a copy of host data.
    pub fn from_slice(device: &B, data: &[E]) -> Result<Self> {
        let mut buffer = Self::zeros(device, data.len())?;
        buffer.write(data)?;
        Ok(buffer)
    }

    /// Allocates a copy on the same device.
    pub fn try_clone(&self) -> Result<Self> {
        let copy = Self::zeros(self.device(), self.len())?;
        if !self.is_empty() {
            let bytes = self.len() * size_of::<E>();
            // SAFETY: both are `bytes` long on this queue, and the copy is new.
            unsafe { self.device().copy(self.as_raw(), copy.as_raw(), bytes)? };
        }
        Ok(copy)
    }
}

macro_rules! readable {
    ($type:ident $(, $life:lifetime)?) => {
        impl<E: Storage, B: FftBackend> $type<$($life,)? E, B> {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.0.len
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.0.len == 0
            }

            /// The device that holds the elements.
            pub fn device(&self) -> &B {
                self.0.parts().0
            }

            /// Borrows all the elements.
            pub fn view(&self) -> View<'_, E, B> {
                View(self.0.borrow(0, self.0.len))
            }

            /// Borrows a range of elements, which may start anywhere.
            ///
            /// # Errors
            /// [`Error::Invalid`] if the range is not within the elements.
            pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, E, B>> {
                self.0.slice(range).map(View)
            }

            /// Waits for the work already queued, and copies to a slice of the same length.
            ///
            /// # Errors
            /// [`Error::Invalid`] if the lengths differ, or [`Error::Driver`] if that work failed.
            pub fn read(&self, to: &mut [E]) -> Result<()> {
                self.0.check_len(to.len())?;
                if to.is_empty() {
                    return Ok(());
                }
                // SAFETY: the region is this queue's and is as long as `to`.
                unsafe { self.device().download(self.as_raw(), bytemuck::cast_slice_mut(to)) }
            }

            /// Waits for the work already queued, and copies to a new vector.
            pub fn to_vec(&self) -> Result<Vec<E>> {
                let mut data = zeroed_vec(self.len())?;
                self.read(&mut data)?;
                Ok(data)
            }

            /// [`read`](Self::read) as a future, which a browser needs. Only a wgpu device lets the
            /// thread do other work meanwhile.
            pub async fn read_async(&self, to: &mut [E]) -> Result<()> {
                self.0.check_len(to.len())?;
                if to.is_empty() {
                    return Ok(());
                }
                let bytes = bytemuck::cast_slice_mut(to);
                // SAFETY: the region is this queue's and is as long as `to`.
                unsafe { self.device().download_async(self.as_raw(), bytes) }.await
            }

            /// [`to_vec`](Self::to_vec), in the way of [`read_async`](Self::read_async).
            pub async fn to_vec_async(&self) -> Result<Vec<E>> {
                let mut data = zeroed_vec(self.len())?;
                self.read_async(&mut data).await?;
                Ok(data)
            }

            /// The backend's own memory, and the first element's place in it.
            pub fn as_raw(&self) -> RawView<'_, B::Memory> {
                RawView::new(self.0.parts().1, self.0.offset)
            }
        }

        impl<E: Storage, B: FftBackend> fmt::Debug for $type<$($life,)? E, B> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($type))
                    .field("device", &self.device().info().id)
                    .field("element", &std::any::type_name::<E>())
                    .field("len", &self.len())
                    .finish()
            }
        }
    };
}
readable!(Buffer);
readable!(View, '_);
readable!(ViewMut, '_);

macro_rules! writable {
    ($type:ident $(, $life:lifetime)?) => {
        impl<E: Storage, B: FftBackend> $type<$($life,)? E, B> {
            /// Borrows all the elements, to write them.
            pub fn view_mut(&mut self) -> ViewMut<'_, E, B> {
                ViewMut(self.0.borrow(0, self.0.len))
            }

            /// Borrows a range of elements, which may start anywhere, to write them.
            ///
            /// # Errors
            /// [`Error::Invalid`] if the range is not within the elements.
            pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, E, B>> {
                self.0.slice(range).map(ViewMut)
            }

            /// Borrows the elements before `middle`, and the rest.
            ///
            /// # Errors
            /// [`Error::Invalid`] if `middle` is past the end.
            pub fn split_at_mut(
                &mut self,
                middle: usize,
            ) -> Result<(ViewMut<'_, E, B>, ViewMut<'_, E, B>)> {
                Ok((ViewMut(self.0.slice(..middle)?), ViewMut(self.0.slice(middle..)?)))
            }

            /// Copies from a slice of the same length, after the work already queued.
            ///
            /// # Errors
            /// [`Error::Invalid`] if the lengths differ.
            pub fn write(&mut self, from: &[E]) -> Result<()> {
                self.0.check_len(from.len())?;
                if from.is_empty() {
                    return Ok(());
                }
                // SAFETY: the region is this queue's, as long as `from`, and borrowed exclusively.
                unsafe { self.device().upload(bytemuck::cast_slice(from), self.as_raw()) }
            }
        }
    };
}
writable!(Buffer);
writable!(ViewMut, '_);

macro_rules! borrowed {
    ($type:ident, $access:literal) => {
        impl<'a, E: Storage, B: FftBackend> $type<'a, E, B> {
            /// A view of `len` elements that start `offset` bytes into `memory`, which is dropped
            /// with the view. This is how a backend presents memory that the caller owns.
            ///
            /// # Safety
            /// As for [`from_raw`](Self::from_raw).
            pub unsafe fn from_memory(
                device: B,
                memory: B::Memory,
                offset: usize,
                len: usize,
            ) -> Self {
                Self(Region::new(Holder::Owned(Arc::new((device, memory))), offset, len))
            }

            /// A view of `len` elements from `start`.
            ///
            /// # Safety
            /// The memory is of `device`'s queue and covers the elements, which are aligned to
            /// their real type. For `'a` they stay allocated, and nothing else
            #[doc = $access]
            pub unsafe fn from_raw(
                device: &'a B,
                start: RawView<'a, B::Memory>,
                len: usize,
            ) -> Self {
                Self(Region::new(Holder::Borrowed(device, start.memory), start.offset, len))
            }
        }

        impl<'a, E: Element, B: FftBackend> $type<'a, E, B> {
            /// The same memory as real numbers, or as complex ones if their count is even.
            pub fn cast<F: Element<Real = E::Real>>(self) -> Result<$type<'a, F, B>> {
                self.0.cast().map($type)
            }
        }
    };
}
borrowed!(View, "writes them.");
borrowed!(ViewMut, "reads or writes them.");

impl<E: Storage, B: FftBackend> Clone for View<'_, E, B> {
    fn clone(&self) -> Self {
        let holder = match &self.0.holder {
            Holder::Borrowed(device, memory) => Holder::Borrowed(*device, *memory),
            Holder::Owned(both) => Holder::Owned(both.clone()),
        };
        Self(Region::new(holder, self.0.offset, self.0.len))
    }
}
