//! Axes that are not written as `isize`.
//!
//! An `axes` argument is a slice of `isize`, which is what gives `[]`, `[-1]` and `[axis as _]` their
//! type. Were it to take `usize` too, they would have none. So such lists go through [`along`].
//!
//! A builder's `axes` also takes one axis by itself, through [`AxesArgument`]. That needs a type
//! parameter, which a function that has others cannot gain without breaking callers who name them.

use smallvec::SmallVec;

/// A shape, strides or axes. Up to four take no allocation, which counts when a plan is looked up
/// for a transform of nanoseconds.
pub(crate) type PerAxis<T> = SmallVec<[T; 4]>;

/// One axis, as a `usize`, an `isize` or `ndarray`'s `Axis`; or an array, slice or `Vec` of them.
/// The trait is sealed.
pub trait Axes {
    #[doc(hidden)]
    fn append_to(&self, list: &mut List);
}

/// No other crate can name this, which seals the trait.
#[derive(Clone, Debug)]
pub struct List(PerAxis<isize>);

impl AsRef<[isize]> for List {
    fn as_ref(&self) -> &[isize] {
        &self.0
    }
}

/// Turns any [`Axes`] into an `axes` argument, such as `along(axis)` for a `usize` variable or
/// `along([Axis(2), Axis(0)])`.
pub fn along<A: Axes>(axes: A) -> impl AsRef<[isize]> + Clone + use<A> {
    let mut list = List(PerAxis::new());
    axes.append_to(&mut list);
    list
}

/// What a builder's `axes` takes: a list of `isize`, or one axis. `Form` only keeps the two apart,
/// as the compiler allows that `usize` may one day be such a list.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a list of `isize` nor one axis",
    note = "for a list of `usize` or of `Axis`, use `along`"
)]
pub trait AxesArgument<Form> {
    #[doc(hidden)]
    fn into_list(self) -> PerAxis<isize>;
}

/// The forms of an [`AxesArgument`].
#[derive(Debug)]
pub enum Several {}
#[derive(Debug)]
pub enum Single {}

impl<T: AsRef<[isize]>> AxesArgument<Several> for T {
    #[inline]
    fn into_list(self) -> PerAxis<isize> {
        PerAxis::from_slice(self.as_ref())
    }
}

macro_rules! single_axis {
    ($type:ty) => {
        impl $crate::axes::AxesArgument<$crate::axes::Single> for $type {
            fn into_list(self) -> $crate::axes::PerAxis<isize> {
                $crate::along(self).as_ref().into()
            }
        }
    };
}
#[cfg(feature = "ndarray")]
pub(crate) use single_axis;

macro_rules! integers {
    ($($type:ty),*) => {$(
        single_axis!($type);

        impl Axes for $type {
            fn append_to(&self, list: &mut List) {
                // One too large to convert is out of range, and must not wrap round to the end.
                list.0.push(isize::try_from(*self).unwrap_or(isize::MAX));
            }
        }
    )*};
}
// A literal that could be either of the first two is the third.
integers!(usize, isize, i32);

impl<A: Axes> Axes for [A] {
    fn append_to(&self, list: &mut List) {
        self.iter().for_each(|axes| axes.append_to(list));
    }
}

impl<A: Axes, const N: usize> Axes for [A; N] {
    fn append_to(&self, list: &mut List) {
        self[..].append_to(list);
    }
}

impl<A: Axes> Axes for Vec<A> {
    fn append_to(&self, list: &mut List) {
        self[..].append_to(list);
    }
}

impl<A: Axes + ?Sized> Axes for &A {
    fn append_to(&self, list: &mut List) {
        A::append_to(self, list);
    }
}
