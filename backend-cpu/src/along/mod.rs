//! Builds passes that are vectorised along packed lines. Each algorithm is a
//! [`LineTransform`](transform::LineTransform), and some are wrapped round others.

pub(crate) mod bare_line;
mod bluestein;
mod cooley_tukey;
mod four_step;
pub(crate) mod line;
mod makhoul;
pub(crate) mod pass;
mod rader;
mod real;
mod short;
mod straight_line;
mod task;
pub(crate) mod transform;
