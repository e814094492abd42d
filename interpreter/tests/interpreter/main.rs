//! The interpreter finds planted faults, and finds none in the generated kernels.

mod counters;
mod devices;
mod expressions;
mod faults;
mod planted;
mod random;
mod short_time;
mod sketch;
mod smoke;
mod tuned;
