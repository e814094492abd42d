//! The inverse STFT: `x[s] = Σ w[s - t·hop]·f[t, s - t·hop] / Σ w[s - t·hop]²`, over the frames `f`.
//!
//! Cut into pieces of one hop, piece `q` of the sum is `Σ w[r]·f[q - r, r]` over the `R` pieces of a
//! frame. With the frames stored between `R - 1` frames of zeros, that is one summed product, whose
//! summed axis steps back a frame and on by a hop.

use super::frames::Frames;
use crate::compose::{Composition, Location, SumOfProducts};
use crate::problem::{Dim, Domain, Kind, Op, Pointwise, Problem};
use crate::program::Signature;
use crate::shape::element_count;
use crate::{DeviceInfo, Error, Result};

impl Frames {
    pub(super) fn inverse(&self, device: &DeviceInfo) -> Result<(Composition, Signature)> {
        let &Self { precision, domain, frame, hop, count, bins, channel_count, .. } = self;
        let pieces = frame.div_ceil(hop);
        let (row, margin) = (pieces * hop, pieces - 1);
        let stack = element_count(&[count + 2 * margin, row])?;
        let sum_len = (count + margin) * hop;
        // The envelope takes a step for each number of a stack, so its size is checked first.
        let bytes = (stack * domain.parts() * precision.bytes()) as u128;
        if bytes > device.max_allocation_bytes.into() {
            return Err(Error::OutOfMemory { bytes, device: device.id.clone() });
        }
        let envelope = self.envelope()?;

        let mut steps = Composition::new(precision);
        let start = steps.scratch(element_count(&[channel_count, stack])?, domain);
        let first = start.moved((margin * row) as isize, domain);
        let dim = |len, stride: usize| Dim::new(len, stride as isize, stride as isize);
        let margins =
            [dim(channel_count, stack), dim(2, (margin + count) * row), dim(margin * row, 1)];
        steps.map(Op::Fill, domain, margins, [start; 2])?.alpha(0.0);
        let tails = [dim(channel_count, stack), dim(count, row), dim(row - frame, 1)];
        steps.map(Op::Fill, domain, tails, [first.moved(frame as isize, domain); 2])?.alpha(0.0);

        let inverse = Problem::builder(domain.transforms()[1], precision)
            .batch([
                Dim::new(channel_count, (count * bins) as isize, stack as isize),
                Dim::new(count, bins as isize, row as isize),
            ])
            .axes([Dim::new(frame, 1, 1)]);
        steps.push(inverse.build()?, Location::INPUT, first);

        let sum = steps.scratch(channel_count * sum_len, domain);
        let overlap_add = SumOfProducts {
            domain,
            factor_domain: Domain::Real,
            batch: vec![
                Dim::new(channel_count, stack as isize, sum_len as isize),
                Dim::new(count + margin, row as isize, hop as isize),
                dim(hop, 1).with_factor_stride(1),
            ],
            terms: Dim::new(pieces, hop as isize - row as isize, 0)
                .with_factor_stride(hop as isize),
            input: first,
            factor: steps.real_table(row, |place| self.weight(place))?,
        };
        overlap_add.write(&mut steps, sum)?;

        let divisor = |sample: usize| {
            let squares = envelope.get(sample).filter(|&&squares| squares > 0.0);
            squares.map_or(0.0, |squares| (squares * frame as f64).recip())
        };
        let divisors = steps.real_table(self.samples, divisor)?;
        let along_time = Dim::new(self.samples, 1, self.stride).with_input_range(0, envelope.len());
        let weigh = Pointwise::new(Op::Multiply, domain, domain).with_factor(Domain::Real);
        let divide = Problem::builder(Kind::Pointwise(weigh), precision)
            .batch(self.batch(Some(sum_len), None).chain([along_time.with_factor_stride(1)]));
        steps
            .push(divide.build()?, sum.moved(self.pad as isize, domain), Location::OUTPUT)
            .factor(divisors);

        let signature = Signature::packed(
            precision,
            (Domain::Complex, self.spectrum_len()),
            (domain, self.signal_len()),
        )?;
        Ok((steps, signature))
    }
}
