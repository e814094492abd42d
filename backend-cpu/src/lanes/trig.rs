//! Cosine and sine transforms, as Fourier transforms between two reorderings.
//!
//! Type I is the real transform of the line's even or odd extension. Type II is Makhoul's: with `V`
//! the spectrum of the even samples followed by the odd ones in reverse,
//! `y[k] - i·y[n-k] = 2·exp(-πi·k/2n)·V[k]`. Type III undoes that. The other sine transforms are
//! cosine transforms with one side reversed and the signs of the other alternating.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use crossfft_core::Result;
use crossfft_core::problem::TrigType;

use super::network::{Builder, Circuit, Term, numbers};
use crate::roots::Roots;

impl Circuit {
    /// Gives the circuit `source(j)` of a new line where it had number `j`.
    fn substitute(&mut self, source: impl Fn(usize) -> Term) {
        for term in self.inputs.iter_mut().flat_map(|input| &mut input.1) {
            *term = source(term.number as usize).times(term.weight);
        }
    }
}

fn alternating(index: usize) -> f64 {
    if index.is_multiple_of(2) { 1.0 } else { -1.0 }
}

impl Builder<'_> {
    pub(super) fn sine(
        &mut self,
        kind: TrigType,
        n: usize,
        scale: f64,
        ortho: bool,
    ) -> Result<Circuit> {
        if kind == TrigType::I {
            let real = self.real_forward(2 * n + 2, -scale)?;
            let outputs = numbers(&real.bins[1..=n]).into_iter().skip(1).step_by(2).collect();
            let mut circuit = Circuit { inputs: real.inputs, ops: real.ops, outputs };
            circuit.substitute(|j| match j {
                _ if j % (n + 1) == 0 => Term::ZERO,
                _ if j <= n => Term::of(j - 1),
                _ => Term::of(2 * n + 1 - j).times(-1.0),
            });
            return Ok(circuit);
        }
        let mut circuit = self.cosine(kind, n, scale, ortho)?;
        if kind == TrigType::II {
            circuit.substitute(|j| Term::of(j).times(alternating(j)));
            circuit.outputs.reverse();
        } else {
            circuit.substitute(|j| Term::of(n - 1 - j));
            circuit.outputs.iter_mut().skip(1).step_by(2).for_each(|term| *term = term.times(-1.0));
        }
        Ok(circuit)
    }

    pub(super) fn cosine(
        &mut self,
        kind: TrigType,
        n: usize,
        scale: f64,
        ortho: bool,
    ) -> Result<Circuit> {
        let (up, down) = if ortho { (SQRT_2, FRAC_1_SQRT_2) } else { (1.0, 1.0) };
        let at_start = |k: usize, weight| if k == 0 { weight } else { 1.0 };
        match kind {
            TrigType::I => {
                let (last, real) = (n - 1, self.real_forward(2 * n - 2, scale)?);
                let output = |k| Term::parts(real.bins[k])[0].times(at_start(k % last, down));
                let outputs = (0..n).map(output).collect();
                let mut circuit = Circuit { inputs: real.inputs, ops: real.ops, outputs };
                circuit.substitute(|j| Term::of(j.min(2 * last - j)).times(at_start(j % last, up)));
                Ok(circuit)
            }
            TrigType::II => {
                let (mut real, roots) = (self.real_forward(n, 1.0)?, Roots::new(4 * n, false));
                let factor = |k| roots.get(k) * (2.0 * scale * at_start(k, down));
                real.ops.push(self.multiply(&real.bins, &real.bins, &factor)?);
                let output = |k: usize| match real.bins.get(k) {
                    Some(&bin) => Term::parts(bin)[0],
                    None => Term::parts(real.bins[n - k])[1].times(-1.0),
                };
                let outputs = (0..n).map(output).collect();
                let mut circuit = Circuit { inputs: real.inputs, ops: real.ops, outputs };
                circuit.substitute(|j| Term::of((2 * j).min(2 * (n - j) - 1)));
                Ok(circuit)
            }
            TrigType::III => {
                let (real, roots) = (self.real_inverse(n, 1.0)?, Roots::new(4 * n, true));
                let factor = |k| roots.get(k) * (scale * at_start(k, up));
                let mut ops = vec![self.multiply(&real.bins, &real.bins, &factor)?];
                ops.extend(real.ops);
                let mirror = |k| if k == 0 { Term::ZERO } else { Term::of(n - k).times(-1.0) };
                let input = |(k, &bin)| (bin, [Term::of(k), mirror(k)]);
                let output = |k: usize| {
                    real.outputs[if k.is_multiple_of(2) { k / 2 } else { n - 1 - k / 2 }]
                };
                let inputs = real.bins.iter().enumerate().map(input).collect();
                Ok(Circuit { inputs, ops, outputs: (0..n).map(output).collect() })
            }
            _ => self.quarter_shifted(n, scale),
        }
    }

    /// Type IV. For an even `n`, `y[2k] - i·y[n-1-2k] = 2·Σ (x[2j] + i·x[n-1-2j])·w^((4j+1)(4k+1))`
    /// with `w = exp(-πi/4n)`. For an odd one, `y[k]` is the real part of
    /// `2·Σ x[j]·w^((2j+1)(2k+1))`, a padded transform of length `2n`.
    fn quarter_shifted(&mut self, n: usize, scale: f64) -> Result<Circuit> {
        let (even, roots) = (n.is_multiple_of(2), Roots::new(8 * n, false));
        let (len, used, step) = if even { (n / 2, n / 2, 4) } else { (2 * n, n, 2) };
        let network = self.complex(len, false, 1.0)?;
        let (from, to) = (&network.inputs[..used], &network.outputs[..used]);
        let mut ops = vec![self.multiply(from, from, &|j| roots.get(step * j + 1))?];
        ops.extend(network.ops);
        ops.push(self.multiply(to, to, &|k| roots.get(step * k) * (2.0 * scale))?);
        let input = |(j, &cell): (usize, _)| match (even, j < n) {
            (true, _) => (cell, [Term::of(2 * j), Term::of(n - 1 - 2 * j)]),
            (false, true) => (cell, [Term::of(j), Term::ZERO]),
            (false, false) => (cell, [Term::ZERO; 2]),
        };
        let output = |k: usize| match (even, k % 2) {
            (true, 0) => Term::parts(to[k / 2])[0],
            (true, _) => Term::parts(to[(n - 1 - k) / 2])[1].times(-1.0),
            (false, _) => Term::parts(to[k])[0],
        };
        let inputs = network.inputs.iter().enumerate().map(input).collect();
        Ok(Circuit { inputs, ops, outputs: (0..n).map(output).collect() })
    }
}
