//! Gives each pass to an engine.

use crossfft_core::Result;
use crossfft_core::problem::Problem;

use crate::step::Step;
use crate::{schedule, vendor};

/// Plans a transform, and returns the size of its tables too.
pub(crate) fn plan<T: vendor::Number>(problem: &Problem, threads: usize) -> Result<(Step, usize)> {
    let mut vendor = vendor::Planner::<T>::new();
    let step = schedule::plan(problem, threads, &mut |pass, threads| {
        Ok(Step::task(vendor.task(pass)?, threads))
    })?;
    Ok((step, vendor.table_bytes))
}
