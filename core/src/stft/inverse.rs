//! The inverse STFT: `x[s] = Σ w[s - t·hop]·f[t, s - t·hop] / Σ w[s - t·hop]²`, over the frames `f`.
//!
//! That is one [overlap-add](OverlapAdd), whose gains undo the *envelope*: the sum that divides.

use std::iter::zip;

use super::frames::Frames;
use crate::compose::{Composition, Location};
use crate::memory::zeroed_vec;
use crate::problem::{Dim, Domain, Kind, OverlapAdd, Problem};
use crate::program::Signature;
use crate::{DeviceInfo, Error, Result};

/// A sample inside the signal whose envelope is no more than this, relative to the largest weight
/// squared, is a gap. `torch.istft` draws the line here too.
const GAP: f64 = 1e-11;

impl Frames {
    pub(super) fn inverse(&self, device: &DeviceInfo) -> Result<(Composition, Signature)> {
        let &Self { precision, domain, frame, hop, pad, count, bins, samples, .. } = self;
        let sizes = OverlapAdd { domain, frame, hop, count, places: pad..pad + samples };
        // If even the frames that overlap are more than the device holds, make no tables for them.
        let overlapping = count.min(sizes.overlap()) as u128;
        let bytes = overlapping * (frame * domain.parts() * precision.bytes()) as u128;
        if bytes > device.max_allocation_bytes.into() {
            return Err(Error::OutOfMemory { bytes, device: device.id.clone() });
        }
        let envelope = self.envelope(&sizes)?;

        let mut steps = Composition::new(precision);
        let weights = sizes.weights_len();
        let factor = steps.real_table(weights + envelope.len(), |index| {
            match index.checked_sub(weights).map(|index| envelope[index]) {
                None => self.weight(index),
                Some(0.0) => 0.0,
                Some(squares) => (squares * frame as f64).recip(),
            }
        })?;
        let problem = Problem::builder(Kind::OverlapAdd { domain, hop }, precision)
            .batch(self.batch(Some(count * bins), None))
            .axes([
                Dim::new(count, bins as isize, 0),
                Dim::new(frame, 1, self.stride).with_output_range(pad, samples),
            ]);
        steps.push(problem.build()?, Location::INPUT, Location::OUTPUT).factor(factor);
        let signature = Signature::packed(
            precision,
            (Domain::Complex, self.spectrum_len()),
            (domain, self.signal_len()),
        )?;
        Ok((steps, signature))
    }

    /// The envelope for each gain that is stored: that of as many frames as overlap. It is zero for
    /// the samples at either end whose weights are lost in the rounding of their frames.
    fn envelope(&self, sizes: &OverlapAdd) -> Result<Vec<f64>> {
        let (hop, count) = (self.hop, self.count - sizes.repeats());
        let mut envelope: Vec<f64> = zeroed_vec(sizes.gains_len())?;
        let mut squares: Vec<f64> = zeroed_vec(self.frame)?;
        for (place, square) in squares.iter_mut().enumerate() {
            *square = self.weight(place).powi(2);
        }
        for column in 0..hop.min(self.frame) {
            let square = |piece: usize| squares.get(piece * hop + column).copied().unwrap_or(0.0);
            let add = |piece: usize, sum| envelope[piece * hop + column] += sum;
            moving_sums(count + sizes.overlap(), count, square, add);
        }

        let peak = squares.iter().copied().fold(0.0, f64::max);
        self.check_for_gaps(sizes, |place| envelope[sizes.gain_index(place)] > GAP * peak)?;
        let rounding = (self.precision.epsilon().powi(2)).min(GAP) * peak;
        envelope.iter_mut().filter(|sum| **sum <= rounding).for_each(|sum| *sum = 0.0);
        Ok(envelope)
    }

    /// Fails if a sample that is not weighed lies between two that are, or if none is.
    fn check_for_gaps(&self, sizes: &OverlapAdd, is_weighed: impl Fn(usize) -> bool) -> Result<()> {
        let &Self { frame, hop, pad, count, .. } = self;
        // Two of the pieces whose envelope repeats show all that the others would.
        let (end, skipped) = (sizes.places.end, (sizes.overlap() + 2) * hop);
        let resumed = (count.min(end / hop) * hop).max(skipped);
        let mut places = (pad..skipped.min(end)).chain(resumed..end);
        let cause = if !places.any(&is_weighed) {
            "it gives no sample of the signal any weight".to_owned()
        } else {
            let gap = places.find(|&place| !is_weighed(place));
            match gap.filter(|_| places.any(&is_weighed)).map(|place| place - pad) {
                None => return Ok(()),
                Some(sample) if (sample + pad) % hop >= frame => {
                    format!("sample {sample} lies between two frames; use a shorter hop")
                }
                Some(sample) => format!(
                    "it is zero, or nearly, at sample {sample} in every frame that covers it; use a \
                     shorter hop, or a window that does not reach zero"
                ),
            }
        };
        Err(Error::Invalid(format!(
            "this window cannot be inverted with frames of {frame} and a hop of {hop}: {cause}"
        )))
    }
}

/// Calls `add` with the parts of `term(q - width + 1) + ... + term(q)`, for each `q` below `len`.
///
/// In blocks of `width`, that is the start of one block and the end of the one before. So each term
/// is added twice however wide the sums are, and nothing is taken away, which would lose small sums.
fn moving_sums(
    len: usize,
    width: usize,
    term: impl Fn(usize) -> f64,
    mut add: impl FnMut(usize, f64),
) {
    for block in (0..len).step_by(width) {
        let own = block..len.min(block + width);
        zip(own.clone(), running_sums(own.map(&term))).for_each(|(q, sum)| add(q, sum));
        let before = (block.saturating_sub(width - 1)..block).rev();
        let ends =
            zip(before.clone().map(|first| first + width - 1), running_sums(before.map(&term)));
        ends.filter(|end| end.0 < len).for_each(|(q, sum)| add(q, sum));
    }
}

/// Kahan's sums, whose error does not grow with the count of terms.
fn running_sums(terms: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    terms.scan((0.0, 0.0), |(sum, excess), term| {
        let corrected = term - *excess;
        let next = *sum + corrected;
        (*excess, *sum) = ((next - *sum) - corrected, next);
        Some(next)
    })
}
