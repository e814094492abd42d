//! Networks between a real line and half its spectrum. No two lines ever share a lane.
//!
//! A line of even length `2m` is read as `m` complex numbers with spectrum `Z`. Then
//! `X[k] = (Z[k] + Z*[m-k]) / 2 - i·exp(-πi·k/m)·(Z[k] - Z*[m-k]) / 2`. A line of odd length is
//! given imaginary parts of zero.

use crossfft_core::Result;

use super::network::{Builder, Op, Term, fed, numbers};
use crate::kernels::Cell;
use crate::kernels::cells::Link;
use crate::roots::untangling;

pub(super) struct Analysis {
    pub inputs: Vec<(Cell, [Term; 2])>,
    pub ops: Vec<Op>,
    pub bins: Vec<Cell>,
}

pub(super) struct Synthesis {
    pub bins: Vec<Cell>,
    pub ops: Vec<Op>,
    pub outputs: Vec<Term>,
}

impl Builder<'_> {
    /// Turns `Z` in `cells` into `X`, or back, in place. Returns the cells of `X`.
    fn untangle(&mut self, cells: &[Cell], inverse: bool, h: f64) -> Result<(Op, Vec<Cell>)> {
        let m = cells.len();
        let bins = [cells, &[self.reserve(1)]].concat();
        let link = |k: usize| Link { from: bins[if inverse { k } else { k % m }], to: bins[k] };
        let pairs: Vec<_> = (0..=m / 2).map(|k| [link(k), link(m - k)]).collect();
        let factor = untangling(2 * m, inverse, h);
        let table = self.table(pairs.len() + 1, &|i| i.checked_sub(1).map_or(h.into(), &factor))?;
        Ok((Op::Untangle(pairs, table), bins))
    }

    pub(super) fn real_forward(&mut self, n: usize, scale: f64) -> Result<Analysis> {
        if n.is_multiple_of(2) {
            let mut half = self.complex(n / 2, false, 1.0)?;
            let (op, bins) = self.untangle(&half.outputs, false, scale / 2.0)?;
            half.ops.push(op);
            return Ok(Analysis { inputs: fed(&half.inputs), ops: half.ops, bins });
        }
        let mut whole = self.complex(n, false, scale)?;
        whole.outputs.truncate(n / 2 + 1);
        whole.ops.extend(self.make_real(&whole.outputs[..1], 1.0)?);
        let real = |(j, cell)| (cell, [Term::of(j), Term::ZERO]);
        let inputs = whole.inputs.into_iter().enumerate().map(real).collect();
        Ok(Analysis { inputs, ops: whole.ops, bins: whole.outputs })
    }

    pub(super) fn real_inverse(&mut self, n: usize, scale: f64) -> Result<Synthesis> {
        if n.is_multiple_of(2) {
            let half = self.complex(n / 2, true, 1.0)?;
            let (op, bins) = self.untangle(&half.inputs, true, scale)?;
            let ends = self.make_real(&[bins[0], bins[n / 2]], 1.0)?;
            let ops = ends.into_iter().chain([op]).chain(half.ops).collect();
            return Ok(Synthesis { bins, ops, outputs: numbers(&half.outputs) });
        }
        // The bins that are left out would add the conjugate of what their mirror images give.
        let mut whole = self.complex(n, true, 2.0 * scale)?;
        let mut ops = vec![Op::Zero(whole.inputs.split_off(n / 2 + 1))];
        ops.extend(self.make_real(&whole.inputs[..1], 0.5)?);
        ops.extend(whole.ops);
        let outputs = numbers(&whole.outputs).into_iter().step_by(2).collect();
        Ok(Synthesis { bins: whole.inputs, ops, outputs })
    }
}
