//! Convolution and correlation: of whole arrays, and of a stream one block at a time.

mod block;
mod builder;
mod filter;
mod geometry;
mod mode;
mod plan;
mod shapes;

pub use block::{BlockConvolution, BlockConvolver};
pub use builder::Convolution;
pub(crate) use filter::Filter;
pub(crate) use geometry::padded_len;
pub use mode::ConvolutionMode;
pub use plan::ConvolutionPlan;
