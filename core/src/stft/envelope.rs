//! What the inverse divides each sample by: `Σ w[s - t·hop]²`, over the frames `t` that cover it.

use super::frames::Frames;
use crate::memory::zeroed_vec;
use crate::{Error, Result};

/// A sample inside the signal whose envelope is no more than this, relative to the largest weight
/// squared, is a gap. `torch.istft` draws the line here too.
const GAP: f64 = 1e-11;

impl Frames {
    /// The envelope up to the end of the last frame. It is zero for the samples at either end whose
    /// weights are lost in the rounding of their frames.
    pub(super) fn envelope(&self) -> Result<Vec<f64>> {
        let &Self { frame, hop, pad, count, .. } = self;
        let mut squares: Vec<f64> = zeroed_vec(frame)?;
        for (place, square) in squares.iter_mut().enumerate() {
            *square = self.weight(place).powi(2);
        }
        let covered = (count - 1) * hop + frame - pad;
        let mut envelope: Vec<f64> = zeroed_vec(covered.min(self.samples))?;
        for (place, sum) in (pad..).zip(&mut envelope) {
            let frames =
                (place + 1).saturating_sub(frame).div_ceil(hop)..count.min(place / hop + 1);
            *sum = compensated_sum(frames.map(|index| squares[place - index * hop]));
        }

        let peak = squares.iter().copied().fold(0.0, f64::max);
        self.check_for_gaps(&envelope, GAP * peak)?;
        let rounding = (self.precision.epsilon().powi(2)).min(GAP) * peak;
        envelope.iter_mut().filter(|sum| **sum <= rounding).for_each(|sum| *sum = 0.0);
        Ok(envelope)
    }

    /// Fails if a sample of no more than `least` lies between two that have more, or if none has.
    fn check_for_gaps(&self, envelope: &[f64], least: f64) -> Result<()> {
        let &Self { frame, hop, pad, .. } = self;
        let is_weighed = |sum: &f64| *sum > least;
        let ends = envelope.iter().position(is_weighed).zip(envelope.iter().rposition(is_weighed));
        let cause = match ends {
            None => "it gives no sample of the signal any weight".to_owned(),
            Some((first, last)) => match (first..last).find(|&at| !is_weighed(&envelope[at])) {
                None => return Ok(()),
                Some(sample) if (sample + pad) % hop >= frame => {
                    format!("sample {sample} lies between two frames; use a shorter hop")
                }
                Some(sample) => format!(
                    "it is zero, or nearly, at sample {sample} in every frame that covers it; use a \
                     shorter hop, or a window that does not reach zero"
                ),
            },
        };
        Err(Error::Invalid(format!(
            "this window cannot be inverted with frames of {frame} and a hop of {hop}: {cause}"
        )))
    }
}

/// Kahan's sum, whose error does not grow with the count of terms.
fn compensated_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (mut sum, mut excess) = (0.0, 0.0);
    for term in terms {
        let corrected = term - excess;
        let next = sum + corrected;
        (excess, sum) = ((next - sum) - corrected, next);
    }
    sum
}
