//! Builds passes that are vectorised across lines. A block of neighbouring lines moves into scratch
//! memory, goes through a program of operations that treat all lanes alike, and moves out.

mod bluestein;
pub(crate) mod butterfly_columns;
mod complex;
mod cooley_tukey;
pub(crate) mod four_step;
pub(crate) mod matrix_columns;
pub(crate) mod pass;
mod program;
mod rader;
mod real;
mod task;
mod transfer;
mod trig;
