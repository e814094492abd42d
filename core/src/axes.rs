//! Axes that are not written as `isize`.
//!
//! An `axes` argument is a slice of `isize`, which is what gives `[]`, `[-1]` and `[axis as _]` their
//! type. Were it to take `usize` too, they would have none. So other types go through [`along`].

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
/// `along([Axis(2), Axis(0)])`. The builders have a method of this name.
pub fn along<A: Axes>(axes: A) -> impl AsRef<[isize]> + Clone + use<A> {
    let mut list = List(PerAxis::new());
    axes.append_to(&mut list);
    list
}

macro_rules! integers {
    ($($type:ty),*) => {$(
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
