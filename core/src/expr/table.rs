//! Host data that an expression before or after a transform carries with it.

use super::trace::Value;
use super::{Expr, Number};
use crate::formula::Numbers;
use crate::problem::Domain;
use crate::{Element, Real};

/// A table as the caller gave it. Planning checks its shape.
#[derive(Clone, Debug)]
pub(super) struct HostTable {
    pub shape: Vec<usize>,
    pub domain: Domain,
    pub numbers: Numbers,
}

/// The element of a constant array, such as a window or a mask, in an expression
/// [before or after](crate::Mapped) a transform. The plan keeps a copy of `values` on its device.
///
/// `shape` broadcasts to that of the transform's array, so `[n]` is the same for every row of `n`.
/// [`Ops`](crate::Ops) takes such an array as one of its inputs instead, and refuses a table.
pub fn table<E: Element>(shape: impl AsRef<[usize]>, values: &[E]) -> Expr<E> {
    let parts: &[E::Real] = bytemuck::cast_slice(values);
    let numbers = Numbers(parts.iter().map(|part| part.into_f64()).collect());
    let array =
        HostTable { shape: shape.as_ref().to_vec(), domain: Domain::of::<E>(), numbers }.record();
    Expr::new(Number {
        re: Value::load(array, 0),
        im: E::IS_COMPLEX.then(|| Value::load(array, 1)),
    })
}
