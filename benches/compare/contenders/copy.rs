//! The device's own copy, moving as many bytes as the row must read and write: the physical limit.

use super::{Plan, Planned};
use crate::arrays::Arrays;
use crate::rows::Row;
use crate::{Result, Setup};

struct Copy(usize);

/// The real numbers that are copied.
pub fn numbers(row: &Row) -> usize {
    let (inputs, outputs) = row.numbers();
    inputs.midpoint(outputs)
}

pub fn plan(_: &Setup, row: &Row) -> Planned {
    Ok(Some(Box::new(Copy(numbers(row)))))
}

impl Plan for Copy {
    fn run(&mut self, arrays: &mut Arrays) -> Result<()> {
        arrays.output.copy_from(&arrays.input, self.0)
    }
}
