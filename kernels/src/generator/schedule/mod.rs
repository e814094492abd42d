//! Divides a problem into passes.
//!
//! An axis too long for the chip is cut into *factors* by the [four-step](four_step) identity. The
//! last factor of one axis may share a pass with the first of the next.

mod buffers;
pub(super) mod four_step;
mod layouts;
mod passes;

use std::fmt;

pub(super) use buffers::{Workspace, outer_batch};
use crossfft_core::problem::{Kind, Problem, Scaling, TrigType};
pub(super) use passes::passes;

use super::layout::Trig;
use super::pass::Flow;

/// What a problem's kind means for its passes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transform {
    pub flow: Flow,
    pub signal: Signal,
}

/// What the time side holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signal {
    Complex,
    /// Real numbers, so the last axis is stored in half on the frequency side.
    Real,
    /// The samples of a cosine or sine transform, which is real on both sides of every axis.
    Trig(Trig),
}

impl Transform {
    /// `None` for a problem that is better composed from others.
    pub fn of(problem: &Problem) -> Option<Self> {
        let kind = problem.kind();
        let trig = Signal::Trig(Trig {
            sine: matches!(kind, Kind::Dst(_)),
            orthogonal: problem.scaling() == Scaling::Ortho,
        });
        let (flow, signal) = match kind {
            Kind::Forward | Kind::Inverse => (Flow::Forward, Signal::Complex),
            Kind::RealForward => (Flow::Forward, Signal::Real),
            Kind::RealInverse => (Flow::Backward, Signal::Real),
            Kind::Convolve => (Flow::Convolve, Signal::Complex),
            Kind::RealConvolve => (Flow::Convolve, Signal::Real),
            Kind::Dct(TrigType::II) | Kind::Dst(TrigType::II) => (Flow::Forward, trig),
            Kind::Dct(TrigType::III) | Kind::Dst(TrigType::III) => (Flow::Backward, trig),
            _ => return None,
        };
        let shifted = problem.axes().iter().any(|dim| dim.input.start != 0);
        (!(problem.is_windowed() && shifted)).then_some(Self { flow, signal })
    }

    pub fn is_trig(self) -> bool {
        matches!(self.signal, Signal::Trig(_))
    }
}

/// How one axis is transformed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct AxisPlan {
    /// The axis, among all of the problem's dimensions.
    pub dim: usize,
    /// Whether it is real on the time side.
    pub real: bool,
    /// The length that each of its passes transforms.
    pub factors: Vec<usize>,
    pub method: Method,
}

/// What the factors of an axis are, and which passes they are in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// They are those of its length, each in a pass of its own.
    OwnPasses,
    /// The same, but the first shares a pass with the last factor of the axis before.
    JoinsPrevious,
    /// They are those of the length of Bluestein's convolution, which runs there and back.
    Bluestein,
}

impl AxisPlan {
    /// Whether its first pass keeps only half of the bins.
    fn is_halved(&self) -> bool {
        self.real && self.method != Method::Bluestein
    }

    /// Whether it may share a pass with a neighbour.
    pub fn can_join(&self) -> bool {
        self.method != Method::Bluestein && !(self.real && self.factors.len() > 1)
    }

    /// The values that each factor takes in memory between two of the axis's passes.
    fn stored_factors(&self) -> Vec<usize> {
        let mut stored = self.factors.clone();
        if self.is_halved() {
            stored[0] = stored[0] / 2 + 1;
        }
        stored
    }
}

/// The plan of every axis, from the time side to the frequency side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Schedule(pub Vec<AxisPlan>);

/// One factor of one axis.
#[derive(Clone, Copy, Debug)]
struct Factor<'a> {
    axis: &'a AxisPlan,
    /// Its place among the axis's factors.
    place: usize,
}

/// What one pass of a schedule transforms, and which way.
#[derive(Clone, Debug)]
struct Assignment<'a> {
    flow: Flow,
    factors: Vec<Factor<'a>>,
}

impl Schedule {
    /// One pass for each axis, the halved one first and then from the innermost outward.
    pub fn simplest(problem: &Problem, transform: Transform) -> Self {
        let (batch, axes) = (problem.batch().len(), problem.axes());
        let plan = |index: usize| AxisPlan {
            dim: batch + index,
            real: match transform.signal {
                Signal::Complex => false,
                Signal::Real => index + 1 == axes.len(),
                Signal::Trig(_) => true,
            },
            factors: vec![axes[index].len],
            method: Method::OwnPasses,
        };
        Self((0..axes.len()).rev().map(plan).collect())
    }

    /// The work of each pass, in the order in which they run.
    fn assignments(&self, flow: Flow) -> Vec<Assignment<'_>> {
        let one_way = if flow == Flow::Backward { Flow::Backward } else { Flow::Forward };
        // Bluestein's passes keep their own order when the whole runs backward.
        let mut runs: Vec<Vec<Assignment>> = Vec::new();
        for axis in &self.0 {
            let mut factors = (0..axis.factors.len()).map(|place| Factor { axis, place });
            let alone = |flow| move |factor| Assignment { flow, factors: vec![factor] };
            if axis.method == Method::Bluestein {
                runs.push(there_and_back(factors.map(alone(Flow::Forward)).collect()));
                continue;
            }
            if let Some(previous) = runs.last_mut().filter(|_| axis.method == Method::JoinsPrevious)
            {
                previous[0].factors.extend(factors.next());
            }
            runs.extend(factors.map(alone(one_way)).map(|assignment| vec![assignment]));
        }
        match flow {
            Flow::Forward => runs.concat(),
            Flow::Backward => runs.into_iter().rev().flatten().collect(),
            Flow::Convolve => there_and_back(runs.concat()),
        }
    }
}

/// A convolution: `there`, whose last pass also multiplies and turns round, then the way back.
fn there_and_back(mut there: Vec<Assignment>) -> Vec<Assignment> {
    let back = there.iter().rev().skip(1).cloned();
    let back: Vec<_> = back.map(|pass| Assignment { flow: Flow::Backward, ..pass }).collect();
    there.last_mut().into_iter().for_each(|last| last.flow = Flow::Convolve);
    [there, back].concat()
}

/// As in `256+16x16+256`: `x` between the factors of an axis, `+` between axes that share a pass,
/// `,` between others, and `b` before Bluestein's convolution. Tuning files store this.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, axis) in self.0.iter().enumerate() {
            let comma = if index == 0 { "" } else { "," };
            let factors: Vec<_> = axis.factors.iter().map(usize::to_string).collect();
            match axis.method {
                Method::OwnPasses => f.write_str(comma),
                Method::JoinsPrevious => f.write_str("+"),
                Method::Bluestein => write!(f, "{comma}b"),
            }?;
            f.write_str(&factors.join("x"))?;
        }
        Ok(())
    }
}
