//! [`Input`] and [`Output`]: everything that a plan takes as an array, reduced to one untyped form.

use std::marker::PhantomData;
use std::ptr::NonNull;

use crate::backend::RawView;
use crate::storage::{Format, RealOf};
use crate::{Buffer, Complex, FftBackend, Precision, Real, Storage, View, ViewMut};

/// An array of `E` that a plan on `B` can read. The trait is sealed.
///
/// | Type | Where the data is |
/// | --- | --- |
/// | `[E]`, `[E; N]`, `Vec<E>`, `Box<[E]>` | On the host. The CPU works on it where it lies; other devices copy it in and out during the call. |
/// | [`PinnedBuffer`](crate::PinnedBuffer) | On the host, in memory that the device copies at the speed of its bus. |
/// | [`Buffer`], [`View`], [`ViewMut`] | On the plan's device. The call only queues work. |
/// | `(re, im)` | Split complex data: two real arrays of any of these types, with the same layout. |
///
/// # Errors
/// A call fails, before it writes anything, with [`Error::Length`](crate::Error::Length) for an
/// array of the wrong length, and with [`Error::WrongDevice`](crate::Error::WrongDevice) for a
/// buffer of another device or queue. Queued work that fails is reported by a later call that waits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array of `{E}` that a plan on `{B}` can read",
    note = "pass a slice, `Vec`, `Buffer` or view of `{E}`, or a pair of real ones for split data"
)]
pub trait Input<E: Storage, B: FftBackend> {
    #[doc(hidden)]
    fn array(&self) -> Array<'_, B>;
}

/// An [`Input`] that a plan can also write. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array of `{E}` that a plan on `{B}` can write",
    note = "pass a slice, `Vec`, `Buffer` or `ViewMut` of `{E}`, or a pair of real ones for split data"
)]
pub trait Output<E: Storage, B: FftBackend>: Input<E, B> {
    #[doc(hidden)]
    fn array_mut(&mut self) -> Array<'_, B>;
}

/// A borrowed array without its type. No other crate can name this, which seals the traits.
#[allow(missing_debug_implementations)]
pub struct Array<'a, B: FftBackend> {
    /// The elements, or the real parts if the array is split.
    pub(crate) first: Part<'a, B>,
    pub(crate) imag: Option<Part<'a, B>>,
    pub(crate) precision: Precision,
    pub(crate) format: Format,
    /// The size of the elements that the caller counts each part in.
    pub(crate) element_bytes: u8,
}

/// One run of memory. On the host, bytes that the plan's strides skip may be someone else's.
pub(crate) struct Part<'a, B: FftBackend> {
    pub(crate) place: Place<'a, B>,
    pub(crate) bytes: usize,
}

pub(crate) enum Place<'a, B: FftBackend> {
    Host(NonNull<u8>, PhantomData<&'a [u8]>),
    Device(&'a B, RawView<'a, B::Memory>),
}

impl<'a, B: FftBackend> Array<'a, B> {
    #[inline(always)]
    fn new<E: Storage>(place: Place<'a, B>, len: usize) -> Self {
        Self {
            first: Part { place, bytes: len * size_of::<E>() },
            imag: None,
            precision: RealOf::<E>::PRECISION,
            format: E::STORAGE_FORMAT,
            element_bytes: size_of::<E>() as u8,
        }
    }

    /// Host memory. The caller must hold, for `'a`, the right to use each element that a plan given
    /// this array reaches, in the way that the plan uses it.
    #[inline(always)]
    pub(crate) unsafe fn host<E: Storage>(data: NonNull<[E]>) -> Self {
        Self::new::<E>(Place::Host(data.cast(), PhantomData), data.len())
    }

    #[inline(always)]
    pub(crate) fn split(self, imag: Self) -> Self {
        Self { imag: Some(imag.first), ..self }
    }

    /// The elements in the array, or in its real parts.
    pub(crate) fn len(&self) -> usize {
        self.first.bytes / usize::from(self.element_bytes)
    }
}

macro_rules! host {
    ($type:ty $(, $size:ident)?) => {
        impl<E: Storage, B: FftBackend $(, const $size: usize)?> Input<E, B> for $type {
            #[inline(always)]
            fn array(&self) -> Array<'_, B> {
                // SAFETY: the whole slice is borrowed, and an input is only read.
                unsafe { Array::host(NonNull::from(&self[..])) }
            }
        }

        impl<E: Storage, B: FftBackend $(, const $size: usize)?> Output<E, B> for $type {
            #[inline(always)]
            fn array_mut(&mut self) -> Array<'_, B> {
                // SAFETY: the whole slice is borrowed exclusively.
                unsafe { Array::host(NonNull::from(&mut self[..])) }
            }
        }
    };
}
host!([E]);
host!([E; N], N);
host!(Vec<E>);
host!(Box<[E]>);

macro_rules! device {
    ($trait:ident, $method:ident, $self:ty, $($type:ty),+) => {$(
        impl<E: Storage, B: FftBackend> $trait<E, B> for $type {
            #[inline(always)]
            fn $method(self: $self) -> Array<'_, B> {
                Array::new::<E>(Place::Device(self.device(), self.as_raw()), self.len())
            }
        }
    )+};
}
device!(Input, array, &Self, Buffer<E, B>, View<'_, E, B>, ViewMut<'_, E, B>);
device!(Output, array_mut, &mut Self, Buffer<E, B>, ViewMut<'_, E, B>);

impl<E: Storage, B: FftBackend, A: Input<E, B> + ?Sized> Input<E, B> for &A {
    #[inline(always)]
    fn array(&self) -> Array<'_, B> {
        A::array(self)
    }
}

impl<E: Storage, B: FftBackend, A: Input<E, B> + ?Sized> Input<E, B> for &mut A {
    #[inline(always)]
    fn array(&self) -> Array<'_, B> {
        A::array(self)
    }
}

impl<E: Storage, B: FftBackend, A: Output<E, B> + ?Sized> Output<E, B> for &mut A {
    #[inline(always)]
    fn array_mut(&mut self) -> Array<'_, B> {
        A::array_mut(self)
    }
}

impl<T: Real, B: FftBackend, R: Input<T, B>, I: Input<T, B>> Input<Complex<T>, B> for (R, I) {
    #[inline(always)]
    fn array(&self) -> Array<'_, B> {
        self.0.array().split(self.1.array())
    }
}

impl<T: Real, B: FftBackend, R: Output<T, B>, I: Output<T, B>> Output<Complex<T>, B> for (R, I) {
    #[inline(always)]
    fn array_mut(&mut self) -> Array<'_, B> {
        self.0.array_mut().split(self.1.array_mut())
    }
}
