//! Networks for complex transforms.
//!
//! A smooth length is decimated in time, in place: a stage of radix `r` joins `r` transforms `Y`
//! of length `m` by `X[k + qm] = Σ (Y[j][k]·w_rm^jk)·w_r^jq`. Other lengths are convolutions.

use crossfft_core::Result;

use super::network::{Builder, Network, Op, Stage, Stream, Term};
use crate::cost::Method;
use crate::kernels::Cell;
use crate::kernels::cells::Pair;
use crate::kernels::sweep::{GROUP, Job};
use crate::primes::{Bluestein, Rader};
use crate::roots::Roots;

impl Builder<'_> {
    pub(super) fn complex(&mut self, n: usize, inverse: bool, scale: f64) -> Result<Network> {
        match self.costs.lanes(n).1 {
            Method::Radices => {
                let radices = self.costs.between(n, self.strides);
                self.cooley_tukey(&radices, inverse, scale)
            }
            Method::Rader => self.rader(n, inverse, scale),
            Method::Bluestein(padded) => self.bluestein(n, padded, inverse, scale),
        }
    }

    fn cooley_tukey(&mut self, radices: &[usize], inverse: bool, scale: f64) -> Result<Network> {
        // An odd leg keeps the points of a butterfly in different cache sets.
        let mut span = 1;
        let leg = |radix: &usize| {
            let leg = span + usize::from(span % 8 == 0);
            span = leg * radix;
            leg
        };
        let legs: Vec<usize> = radices.iter().map(leg).collect();
        let first = self.reserve(span);
        let offsets = |stage: usize| {
            (0..radices[stage]).map({
                let leg = legs[stage];
                move |digit| (digit * leg) as Cell
            })
        };
        let refine = |cells: Vec<Cell>, stage| {
            cells.iter().flat_map(|cell| offsets(stage).map(move |offset| cell + offset)).collect()
        };

        let mut network = Network { inputs: vec![first], ops: Vec::new(), outputs: vec![first] };
        for (stage, &radix) in radices.iter().enumerate() {
            let (done, scale) =
                (&network.outputs, if stage + 1 == radices.len() { scale } else { 1.0 });
            let blocks = (stage + 1..radices.len()).rev().fold(vec![0], refine);
            let butterflies = |block: Cell| {
                let job =
                    move |(cell, twiddles)| Job { from: block + cell, to: block + cell, twiddles };
                done.iter().zip((0..).step_by(radix)).map(job)
            };
            let jobs = blocks.into_iter().flat_map(butterflies).collect();
            let mut built = self.stage(radix, done.len(), inverse, scale)?;
            (built.jobs, built.leg) = (jobs, legs[stage]);
            network.ops.push(Op::Stage(built));
            network.outputs = offsets(stage)
                .flat_map(|offset| done.iter().map(move |cell| cell + offset))
                .collect();
            network.inputs = refine(network.inputs, stage);
        }
        if radices.is_empty() && scale != 1.0 {
            network
                .ops
                .extend(self.repack(&[(first, Term::parts(first).map(|part| part.times(scale)))])?);
        }
        let radices: Vec<_> = radices.iter().map(usize::to_string).collect();
        self.notes.push(format!(
            "radix {}",
            if radices.is_empty() { "1".into() } else { radices.join("·") }
        ));
        Ok(network)
    }

    /// The kernel and tables of a stage that joins transforms of length `done`.
    fn stage(&mut self, radix: usize, done: usize, inverse: bool, scale: f64) -> Result<Stage> {
        let (mut twiddles, mut roots) = (None, None);
        if done > 1 || scale != 1.0 {
            let all = Roots::new(done * radix, inverse);
            twiddles =
                Some(self.table(done * radix, &|i| all.get(i / radix * (i % radix)) * scale)?);
        }
        let kernel = match self.kernels.radix(radix) {
            Some(known) if twiddles.is_some() => known.twiddled,
            Some(known) => known.plain,
            None => {
                let (all, half) = (Roots::new(radix, true), radix / 2);
                let root = |i: usize| {
                    let (j, k) = (i / GROUP % half, i / GROUP / half * GROUP + i % GROUP);
                    all.get((j + 1) * (k + 1) % radix)
                };
                roots = Some(self.table(half * half.next_multiple_of(GROUP), &root)?);
                self.kernels.any_odd
            }
        };
        let (jobs, direct) = (Vec::new(), [false; 2]);
        Ok(Stage {
            kernel,
            radix,
            inverse,
            jobs,
            leg: 1,
            twiddles,
            roots,
            direct,
            stream: Stream::Nothing,
        })
    }

    /// The two transforms of a convolution.
    fn both(&mut self, len: usize, second_inverse: bool) -> Result<[Network; 2]> {
        let radices = self.costs.between(len, [None; 2]);
        let first = self.cooley_tukey(&radices, false, 1.0)?;
        self.notes.pop();
        Ok([first, self.cooley_tukey(&radices, second_inverse, 1.0)?])
    }

    fn rader(&mut self, n: usize, inverse: bool, scale: f64) -> Result<Network> {
        self.notes.push("Rader".into());
        let Rader { powers, filter } = Rader::new(n, inverse, scale)?;
        let [first, second] = self.both(n - 1, false)?;
        let (head, sum, mean) = (self.reserve(1), first.outputs[0], second.inputs[0]);
        let mut ops = first.ops;
        ops.push(self.multiply(&first.outputs, &second.inputs, &|k| filter[k])?);
        // Adding `x[0]` to the second transform's first input adds it to all its outputs.
        ops.push(self.multiply(&[head, sum], &[head, sum], &|_| scale.into())?);
        ops.push(Op::Add([mean, sum].map(|to| Pair { from: [to, head], to }).into()));
        ops.extend(second.ops);
        let (mut inputs, mut outputs) = (vec![head; n], vec![sum; n]);
        for (j, &power) in powers.iter().enumerate() {
            (inputs[power as usize], outputs[power as usize]) =
                (first.inputs[j], second.outputs[j]);
        }
        Ok(Network { inputs, ops, outputs })
    }

    fn bluestein(&mut self, n: usize, padded: usize, inverse: bool, scale: f64) -> Result<Network> {
        self.notes.push("Bluestein".into());
        let Bluestein { chirp, filter } = Bluestein::new(n, padded, inverse, scale)?;
        let [mut first, mut second] = self.both(padded, true)?;
        let mut ops = vec![Op::Zero(first.inputs.split_off(n))];
        ops.push(self.multiply(&first.inputs, &first.inputs, &|j| chirp[j])?);
        ops.extend(first.ops);
        ops.push(self.multiply(&first.outputs, &second.inputs, &|k| filter[k])?);
        ops.extend(second.ops);
        second.outputs.truncate(n);
        ops.push(self.multiply(&second.outputs, &second.outputs, &|k| chirp[k])?);
        Ok(Network { inputs: first.inputs, ops, outputs: second.outputs })
    }
}
