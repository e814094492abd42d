//! Builds passes that are vectorised along packed lines. Each algorithm is a
//! [`LineTransform`](transform::LineTransform), and some are wrapped round others.

mod bluestein;
mod cooley_tukey;
mod four_step;
pub(crate) mod line;
mod makhoul;
pub(crate) mod pass;
mod rader;
mod real;
mod short;
mod task;
pub(crate) mod transform;
