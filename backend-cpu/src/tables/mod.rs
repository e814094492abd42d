//! The constants of a plan. They are worked out in `f64`, and rounded once.

pub(crate) mod bluestein;
pub(crate) mod maker;
pub(crate) mod matrix;
pub(crate) mod rader;
pub(crate) mod twiddles;
