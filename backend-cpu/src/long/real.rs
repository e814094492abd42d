//! One packed real line, by the identities of the networks for real lines in lanes.

use std::sync::Arc;

use crossfft_core::Result;
use crossfft_core::problem::Kind;
use num_complex::Complex64;

use crate::engine::Planner;
use crate::kernels::row::Row;
use crate::memory::{get, set};
use crate::pass::Pass;
use crate::roots::untangling;
use crate::step::Slot::{Input, Output, Spare};
use crate::step::{Slot, Step};

impl Planner {
    pub(super) fn even_real(&mut self, line: &Pass, threads: usize) -> Result<Step> {
        let (m, width, inverse) =
            (line.len / 2, self.kernels.width, line.kind == Kind::RealInverse);
        let kind = if inverse { Kind::Inverse } else { Kind::Forward };
        let half = Pass::packed(kind, m, width);
        if inverse {
            let untangle = self.untangle([Input, Spare], m, true, line.scale, threads)?;
            let transform = Step::bind([Spare, Output], Arc::new(self.complex(&half, threads)?));
            return Ok(Step::temporary(
                Spare,
                2 * m * width,
                width,
                Step::sequence(vec![untangle, transform]),
            ));
        }
        let half = Pass { aliased: line.aliased, upcoming: line.upcoming, ..half };
        let untangle = self.untangle([Output, Output], m, false, line.scale / 2.0, threads)?;
        Ok(Step::sequence(vec![self.complex(&half, threads)?, untangle]))
    }

    fn untangle(
        &mut self,
        [from, to]: [Slot; 2],
        m: usize,
        inverse: bool,
        h: f64,
        threads: usize,
    ) -> Result<Step> {
        let (kernels, width) = (self.kernels, self.kernels.width);
        let table = self.table(m / 2 + 1, &untangling(2 * m, inverse, h))?;
        Ok(Step::elementwise("pairs of bins", (m / 2).max(1), threads, move |arrays, part| {
            let (from, to, last) = (arrays.places[from].re, arrays.places[to].re, 2 * m * width);
            let row = Row {
                from,
                to,
                table: table.start(),
                start: part.start + 1,
                end: part.end.min(m / 2) + 1,
            };
            // SAFETY: the spectrum has `m + 1` bins, and the other line all but the last.
            unsafe {
                (kernels.untangle_row)(&row, m, h);
                if part.start == 0 && inverse {
                    let (low, high) = (get(from, width).re, get(from.add(last), width).re);
                    set(to, width, Complex64::new(low + high, low - high) * h);
                } else if part.start == 0 {
                    let both = get(from, width) * (2.0 * h);
                    set(to, width, (both.re + both.im).into());
                    set(to.add(last), width, (both.re - both.im).into());
                }
            }
        }))
    }

    /// The transform between whole complex lines that stands for a real one of odd length.
    pub(super) fn odd_real(&mut self, line: &Pass, threads: usize) -> Result<Step> {
        let (width, inverse) = (self.kernels.width, line.kind == Kind::RealInverse);
        let (kind, slot, weight) =
            if inverse { (Kind::Inverse, Input, 0.5) } else { (Kind::Forward, Output, 1.0) };
        let whole = Pass { scale: line.scale / weight, ..Pass::packed(kind, line.len, width) };
        let make_real = Step::elementwise("first bin", 1, 1, move |arrays, _| {
            let bin = arrays.places[slot].re;
            // SAFETY: the line is a temporary with at least one element.
            unsafe { set(bin, width, (get(bin, width).re * weight).into()) };
        });
        let mut steps = vec![self.complex(&whole, threads)?, make_real];
        steps.rotate_left(usize::from(inverse));
        Ok(Step::sequence(steps))
    }
}
