//! The arrays of a call: what a caller may pass, and the list that they are gathered in.

use super::trace::Value;
use super::{Expr, Number};
use crate::array::{Array, Part};
use crate::axes::PerAxis;
use crate::problem::Domain;
use crate::storage::{Format, RealOf};
use crate::{Element, FftBackend, Input, Output, Real, Storage};

/// A borrowed array with a shape, from [`shaped`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Shaped<A> {
    array: A,
    shape: PerAxis<usize>,
}

/// Gives a shape to `&array` or `&mut array`, which must have exactly that many elements.
pub fn shaped<A>(array: A, shape: impl AsRef<[usize]>) -> Shaped<A> {
    Shaped { array, shape: shape.as_ref().into() }
}

/// The arrays that an expression reads: `&array` for any [`Input`], the same with a [shape](shaped),
/// or a tuple of up to six of these. The trait is sealed.
///
/// `(&x, &y)` is two arrays, and `&(re, im)` is one that is split. `E` is the stored type, or a
/// tuple of them, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of arrays that an expression on `{B}` can read",
    note = "pass `&array`, `shaped(&array, shape)`, or a tuple of these with one precision"
)]
pub trait Sources<E, B: FftBackend> {
    /// The real type that every array is computed in.
    type Real: Real;
    /// What the closure gets: an [`Expr`] in the place of each array.
    type Values;
    #[doc(hidden)]
    fn gather<'a>(self, list: &mut Gathered<'a, B>) -> Self::Values
    where
        Self: 'a;
}

/// The array that an expression writes: `&mut array` for any [`Output`], or the same with a
/// [shape](shaped). The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array of `{E}` that an expression on `{B}` can write",
    note = "pass `&mut array` or `shaped(&mut array, shape)`"
)]
pub trait Destination<E: Storage, B: FftBackend> {
    #[doc(hidden)]
    fn gather<'a>(self, list: &mut Gathered<'a, B>) -> Expr<E::Computed>
    where
        Self: 'a;
}

/// The arrays of one call, the output first. No other crate can name this, which seals the traits.
#[allow(missing_debug_implementations)]
pub struct Gathered<'a, B: FftBackend> {
    pub(super) planes: Vec<Plane<'a, B>>,
    /// How many of the planes are the output's.
    pub(super) written: usize,
}

/// An array, or one half of a split one.
pub(super) struct Plane<'a, B: FftBackend> {
    pub memory: Part<'a, B>,
    pub format: Format,
    pub domain: Domain,
    pub len: usize,
    pub shape: PerAxis<usize>,
}

impl<'a, B: FftBackend> Gathered<'a, B> {
    pub(crate) fn new() -> Self {
        Self { planes: Vec::new(), written: 0 }
    }

    /// Adds an array, and records the loading of its element.
    fn add<E: Storage>(
        &mut self,
        array: Array<'a, B>,
        shape: Option<PerAxis<usize>>,
    ) -> Expr<E::Computed> {
        let shape = shape.unwrap_or_else(|| [array.len()][..].into());
        let (first, is_split) = (self.planes.len(), array.imag.is_some());
        let domain = if is_split { Domain::Real } else { Domain::of::<E::Computed>() };
        for memory in std::iter::once(array.first).chain(array.imag) {
            let len = memory.bytes / usize::from(array.element_bytes);
            let format = E::STORAGE_FORMAT;
            self.planes.push(Plane { memory, format, domain, len, shape: shape.clone() });
        }
        let load_im = || if is_split { Value::load(first + 1, 0) } else { Value::load(first, 1) };
        Expr::new(Number { re: Value::load(first, 0), im: E::Computed::IS_COMPLEX.then(load_im) })
    }

    fn add_output<E: Storage>(
        &mut self,
        array: Array<'a, B>,
        shape: Option<PerAxis<usize>>,
    ) -> Expr<E::Computed> {
        assert!(self.planes.is_empty(), "the output is gathered first");
        let element = self.add::<E>(array, shape);
        self.written = self.planes.len();
        element
    }
}

impl<E: Storage, B: FftBackend, A: Input<E, B> + ?Sized> Sources<E, B> for &A {
    type Real = RealOf<E>;
    type Values = Expr<E::Computed>;

    fn gather<'a>(self, list: &mut Gathered<'a, B>) -> Expr<E::Computed>
    where
        Self: 'a,
    {
        list.add::<E>(A::array(self), None)
    }
}

impl<E: Storage, B: FftBackend, A: Input<E, B> + ?Sized> Sources<E, B> for Shaped<&A> {
    type Real = RealOf<E>;
    type Values = Expr<E::Computed>;

    fn gather<'a>(self, list: &mut Gathered<'a, B>) -> Expr<E::Computed>
    where
        Self: 'a,
    {
        list.add::<E>(A::array(self.array), Some(self.shape))
    }
}

macro_rules! tuple {
    ($($sources:ident $element:ident $place:tt),+) => {
        impl<B: FftBackend, E0, S0: Sources<E0, B>, $($element, $sources),+>
            Sources<(E0, $($element),+), B> for (S0, $($sources),+)
        where
            $($sources: Sources<$element, B, Real = S0::Real>),+
        {
            type Real = S0::Real;
            type Values = (S0::Values, $($sources::Values),+);

            fn gather<'a>(self, list: &mut Gathered<'a, B>) -> Self::Values
            where
                Self: 'a,
            {
                (self.0.gather(list), $(self.$place.gather(list)),+)
            }
        }
    };
}
tuple!(S1 E1 1);
tuple!(S1 E1 1, S2 E2 2);
tuple!(S1 E1 1, S2 E2 2, S3 E3 3);
tuple!(S1 E1 1, S2 E2 2, S3 E3 3, S4 E4 4);
tuple!(S1 E1 1, S2 E2 2, S3 E3 3, S4 E4 4, S5 E5 5);

impl<E: Storage, B: FftBackend, A: Output<E, B> + ?Sized> Destination<E, B> for &mut A {
    fn gather<'a>(self, list: &mut Gathered<'a, B>) -> Expr<E::Computed>
    where
        Self: 'a,
    {
        list.add_output::<E>(A::array_mut(self), None)
    }
}

impl<E: Storage, B: FftBackend, A: Output<E, B> + ?Sized> Destination<E, B> for Shaped<&mut A> {
    fn gather<'a>(self, list: &mut Gathered<'a, B>) -> Expr<E::Computed>
    where
        Self: 'a,
    {
        list.add_output::<E>(A::array_mut(self.array), Some(self.shape))
    }
}
