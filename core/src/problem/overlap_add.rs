//! The problem of an inverse STFT: `x[p] = g[p]·Σ w[p - t·hop]·f[t, p - t·hop]`, over the frames `f`,
//! which are the unscaled inverse transforms of the input's rows.
//!
//! Its first axis counts the frames. Its second has the length of a frame; the input has the bins
//! along it, and the output the *places* `p` that are kept, counted from the start of the first frame.
//!
//! A *piece* is one hop of places. The factor holds `w`, padded to whole pieces, and then `g`. The
//! pieces that have all of their frames have the same gains, which are stored once.

use std::ops::Range;

use super::{Dim, Domain, Kind, Placement, Problem, Scaling};
use crate::{Error, Result};

/// The sizes of a [`Kind::OverlapAdd`] problem. This is internal to crossfft's own crates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OverlapAdd {
    /// The type of the signal.
    pub domain: Domain,
    /// The places in a frame.
    pub frame: usize,
    /// The places from one frame to the next.
    pub hop: usize,
    /// The frames.
    pub count: usize,
    /// The places that the output stores. They start within the first frame.
    pub places: Range<usize>,
}

impl OverlapAdd {
    /// The sizes of a problem of this kind.
    pub fn of(problem: &Problem) -> Option<Self> {
        let (Kind::OverlapAdd { domain, hop }, [frames, frame]) = (problem.kind, &problem.axes[..])
        else {
            return None;
        };
        let places = frame.output.start..frame.output.start.saturating_add(frame.output.extent);
        Some(Self { domain, frame: frame.len, hop, count: frames.len, places })
    }

    /// The pieces of a frame, which is also the most frames that cover one place.
    pub fn overlap(&self) -> usize {
        self.frame.div_ceil(self.hop)
    }

    /// The pieces whose gains are not stored, as they are those of the piece before.
    pub fn repeats(&self) -> usize {
        self.count.saturating_sub(self.overlap())
    }

    /// The weights, with their padding.
    pub fn weights_len(&self) -> usize {
        self.overlap().saturating_mul(self.hop)
    }

    /// The gains that are stored. They go on for a piece past the last frame.
    pub fn gains_len(&self) -> usize {
        self.count.min(self.overlap()).saturating_add(self.overlap()).saturating_mul(self.hop)
    }

    /// Which of the stored gains is that of a place.
    pub fn gain_index(&self, place: usize) -> usize {
        let skipped = (place / self.hop + 1).saturating_sub(self.overlap()).min(self.repeats());
        place - skipped * self.hop
    }

    /// The transform of the frames of `problem` that lie along `batch`, into packed rows.
    pub fn transform(
        &self,
        problem: &Problem,
        batch: impl IntoIterator<Item = Dim>,
    ) -> Result<Problem> {
        Problem::builder(self.domain.transforms()[1], problem.precision)
            .batch(batch)
            .axes([Dim::new(self.frame, problem.axes[1].input.stride, 1)])
            .build()
    }
}

/// What a problem of this kind needs beyond any other. Its sides have been settled.
pub(super) fn check(problem: &Problem) -> Result<()> {
    let is_valid = |sizes: OverlapAdd| {
        let stores_all = |(index, dim): (usize, &Dim)| {
            (dim.input.start, dim.input.extent) == (0, problem.kind.periods(dim.len, index == 1).0)
        };
        let pieces = || sizes.count.checked_add(sizes.overlap());
        sizes.hop > 0
            && sizes.places.start < sizes.frame
            && pieces().and_then(|pieces| pieces.checked_mul(sizes.hop)) >= Some(sizes.places.end)
            && problem.axes.iter().enumerate().all(stores_all)
            && problem.dims().all(|dim| dim.factor_stride == 0)
            && (problem.scaling, problem.placement) == (Scaling::None, Placement::OutOfPlace)
            && !(problem.split_input || problem.split_output)
    };
    match OverlapAdd::of(problem).is_some_and(is_valid) {
        true => Ok(()),
        false => Err(Error::Invalid(format!("{problem} does not describe an inverse STFT"))),
    }
}
