//! Divides a problem into passes.
//!
//! An axis too long for the chip is cut into *pieces* by the four-step identity: with `n = a·b`,
//! transforms of length `a`, a twiddle, then transforms of length `b`. The first piece's pass
//! stores its bins innermost, which is where they belong in the result, so the others work in
//! place. The last piece of one axis may share a pass with the first of the next.

mod arrays;
mod passes;
mod search;

use std::fmt;

use crossfft_core::problem::{Kind, Problem, Scaling, TrigType};
pub(super) use passes::{Passes, passes};
pub(super) use search::{Plan, plans};

use super::pass::{Flow, Trig};

/// What a problem's kind means for its passes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transform {
    pub flow: Flow,
    /// Whether the last axis is real on the time side and stored in half on the other.
    pub halved: bool,
    pub trig: Option<Trig>,
}

impl Transform {
    /// `None` for a problem that is better composed from others.
    pub fn of(problem: &Problem) -> Option<Self> {
        let kind = problem.kind();
        let trig = Trig {
            sine: matches!(kind, Kind::Dst(_)),
            orthogonal: problem.scaling() == Scaling::Ortho,
        };
        let (flow, halved, trig) = match kind {
            Kind::Forward | Kind::Inverse => (Flow::Forward, false, None),
            Kind::RealForward => (Flow::Forward, true, None),
            Kind::RealInverse => (Flow::Backward, true, None),
            Kind::Convolve => (Flow::Convolve, false, None),
            Kind::RealConvolve => (Flow::Convolve, true, None),
            Kind::Dct(TrigType::II) | Kind::Dst(TrigType::II) => (Flow::Forward, false, Some(trig)),
            Kind::Dct(TrigType::III) | Kind::Dst(TrigType::III) => {
                (Flow::Backward, false, Some(trig))
            }
            _ => return None,
        };
        let shifted = problem.axes().iter().any(|dim| dim.input.start != 0);
        (!(problem.is_windowed() && shifted)).then_some(Self { flow, halved, trig })
    }
}

/// How one axis is transformed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Treatment {
    /// The axis, among all of the problem's dimensions.
    pub dim: usize,
    /// The length that each of its passes transforms.
    pub pieces: Vec<usize>,
    /// Whether the pieces are those of Bluestein's convolution, not of the axis itself.
    pub chirped: bool,
    /// Whether its first piece shares a pass with the last piece of the axis before.
    pub joined: bool,
    /// Whether it is real on the time side.
    pub real: bool,
}

impl Treatment {
    /// The values that each piece takes in memory between two of the axis's passes.
    fn stored_pieces(&self) -> Vec<usize> {
        let mut stored = self.pieces.clone();
        if self.real && !self.chirped {
            stored[0] = stored[0] / 2 + 1;
        }
        stored
    }
}

/// The treatment of every axis, from the time side to the frequency side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Schedule(pub Vec<Treatment>);

/// One pass of a schedule: its flow, and each treatment and piece that it transforms.
#[derive(Clone, Debug)]
struct Step {
    flow: Flow,
    pieces: Vec<(usize, usize)>,
}

impl Schedule {
    /// One pass for each axis, the halved one first and then from the innermost outward.
    fn simplest(problem: &Problem, transform: Transform) -> Self {
        let (batch, axes) = (problem.batch().len(), problem.axes());
        let treatment = |index: usize| Treatment {
            dim: batch + index,
            pieces: vec![axes[index].len],
            chirped: false,
            joined: false,
            real: transform.trig.is_some() || (transform.halved && index + 1 == axes.len()),
        };
        Self((0..axes.len()).rev().map(treatment).collect())
    }

    fn steps(&self, flow: Flow) -> Vec<Step> {
        let with_flow = |flow| move |step: &Step| Step { flow, pieces: step.pieces.clone() };
        let there_and_back = |mut there: Vec<Step>| {
            let back: Vec<_> = there.iter().rev().skip(1).map(with_flow(Flow::Backward)).collect();
            there.last_mut().into_iter().for_each(|turn| turn.flow = Flow::Convolve);
            [there, back].concat()
        };
        let one_way = if flow == Flow::Backward { Flow::Backward } else { Flow::Forward };
        // Each group keeps its own order when the whole runs backward.
        let mut groups: Vec<Vec<Step>> = Vec::new();
        for (index, treatment) in self.0.iter().enumerate() {
            let step = |flow, piece| Step { flow, pieces: vec![(index, piece)] };
            let mut pieces = 0..treatment.pieces.len();
            if treatment.chirped {
                groups
                    .push(there_and_back(pieces.map(|piece| step(Flow::Forward, piece)).collect()));
                continue;
            }
            if let Some(shared) = groups.last_mut().filter(|_| treatment.joined) {
                shared[0].pieces.extend(pieces.next().map(|piece| (index, piece)));
            }
            groups.extend(pieces.map(|piece| vec![step(one_way, piece)]));
        }
        match flow {
            Flow::Forward => groups.concat(),
            Flow::Backward => groups.into_iter().rev().flatten().collect(),
            Flow::Convolve => there_and_back(groups.concat()),
        }
    }
}

/// As in `256+16x16+256`: `x` between the pieces of an axis, `+` between axes that share a pass,
/// `,` between others, and `b` before a convolution.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, treatment) in self.0.iter().enumerate() {
            let separator = if treatment.joined { "+" } else { &","[..index.min(1)] };
            let pieces: Vec<_> = treatment.pieces.iter().map(usize::to_string).collect();
            write!(
                f,
                "{separator}{}{}",
                if treatment.chirped { "b" } else { "" },
                pieces.join("x")
            )?;
        }
        Ok(())
    }
}
