//! Fourier transforms: the builder, and the typed plans that it makes.

mod builder;
mod cache;
mod call;
mod empty;
mod geometry;
mod plan;
mod trig;
mod unmapped;

pub use builder::{Fft, mode};
pub use cache::PlanCache;
pub use call::Call;
pub(crate) use geometry::{Description, Geometry};
pub use plan::{ComplexPlan, RealPlan};
pub use trig::TrigPlan;
