//! The frames of a signal, and their transform: `X[t, k] = Σ w[j]·x[t·hop + j - pad]·exp(-2πi·jk/N)`.
//!
//! The frames that lie inside the signal are one windowed transform whose batch stride is the hop,
//! so they are never copied. Only the samples of the few that hang over an end are, to reflect them.

use std::ops::Range;

use crate::compose::{Composition, Location, packed_strides};
use crate::problem::{Dim, Domain, Op, Problem};
use crate::program::Signature;
use crate::shape::{element_count, resolve_axes};
use crate::{Error, Precision, Result, Window};

/// The frames as the caller described them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Framing {
    pub(super) shape: Vec<usize>,
    pub(super) frame: usize,
    pub(super) hop: usize,
    pub(super) axis: isize,
    pub(super) window: Option<Vec<f64>>,
    pub(super) centered: bool,
}

/// A dimension of the signal other than time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Channel {
    pub(super) len: usize,
    pub(super) signal_stride: isize,
    /// The stride in an array that holds one packed row for each channel, in rows.
    pub(super) row_stride: isize,
}

/// A checked description.
#[derive(Clone, Debug)]
pub(super) struct Frames {
    pub(super) precision: Precision,
    pub(super) domain: Domain,
    pub(super) channels: Vec<Channel>,
    pub(super) channel_count: usize,
    /// The signal's length and stride in time.
    pub(super) samples: usize,
    pub(super) stride: isize,
    pub(super) frame: usize,
    pub(super) hop: usize,
    /// The reflected samples before the first.
    pub(super) pad: usize,
    pub(super) count: usize,
    pub(super) bins: usize,
    window: Option<Vec<f64>>,
    pub(super) spectrum_shape: Vec<usize>,
}

impl Frames {
    pub(super) fn new(framing: &Framing, precision: Precision, domain: Domain) -> Result<Self> {
        let &Framing { ref shape, frame, hop, centered, .. } = framing;
        element_count(shape)?;
        let axis = resolve_axes(Some(&[framing.axis]), shape.len())?[0];
        let (samples, pad) = (shape[axis], if centered { frame / 2 } else { 0 });
        let invalid = |message| Err(Error::Invalid(message));
        if frame == 0 || hop == 0 {
            return invalid(format!(
                "the frame length {frame} and the hop {hop} must both be at least 1"
            ));
        }
        let least = if centered { pad + 1 } else { frame };
        if samples < least {
            let frames = if centered { "centred frames" } else { "frames" };
            return invalid(format!(
                "{frames} of {frame} need a signal of at least {least} samples, not {samples}"
            ));
        }
        if let Some(window) = &framing.window {
            if window.is_empty() || window.len() > frame {
                return invalid(format!(
                    "a window of {} weights does not fit frames of {frame}",
                    window.len()
                ));
            }
            if let Some(index) = window.iter().position(|weight| !weight.is_finite()) {
                return invalid(format!("weight {index} of the window is {}", window[index]));
            }
        }

        let count = (samples + 2 * pad - frame) / hop + 1;
        let bins = domain.transforms()[0].periods(frame, true).1;
        let (mut others, mut strides) = (shape.clone(), packed_strides(shape).0);
        others.remove(axis);
        let stride = strides.remove(axis);
        let (rows, channel_count) = packed_strides(&others);
        let channel =
            |i: usize| Channel { len: others[i], signal_stride: strides[i], row_stride: rows[i] };
        let spectrum_shape = [&others[..], &[count, bins]].concat();
        element_count(&spectrum_shape)?;
        Ok(Self {
            precision,
            domain,
            channels: (0..others.len()).map(channel).collect(),
            channel_count,
            samples,
            stride,
            frame,
            // Any longer hop gives the same one frame, and may be too large to compute with.
            hop: hop.min(samples + 2 * pad),
            pad,
            count,
            bins,
            window: framing.window.clone(),
            spectrum_shape,
        })
    }

    pub(super) fn signal_len(&self) -> usize {
        self.channel_count * self.samples
    }

    pub(super) fn spectrum_len(&self) -> usize {
        self.channel_count * self.count * self.bins
    }

    /// The window's weight at any place from the start of a frame, past its end too.
    pub(super) fn weight(&self, place: usize) -> f64 {
        match &self.window {
            Some(window) => {
                let index = place.checked_sub((self.frame - window.len()) / 2);
                index.and_then(|index| window.get(index)).copied().unwrap_or(0.0)
            }
            None if place >= self.frame => 0.0,
            None if self.frame == 1 => 1.0,
            None => Window::Hann.weight(place, self.frame),
        }
    }

    /// The channels as dimensions between two arrays, each given as the length of its packed rows,
    /// or as `None` if it is the signal.
    pub(super) fn batch(
        &self,
        from: Option<usize>,
        to: Option<usize>,
    ) -> impl Iterator<Item = Dim> {
        self.channels.iter().map(move |channel| {
            let stride = |row: Option<usize>| {
                row.map_or(channel.signal_stride, |row| channel.row_stride * row as isize)
            };
            Dim::new(channel.len, stride(from), stride(to))
        })
    }

    pub(super) fn forward(&self) -> Result<(Composition, Signature)> {
        let &Self { precision, domain, frame, hop, pad, count, bins, .. } = self;
        let mut steps = Composition::new(precision);
        let window = steps.real_table(frame, |place| self.weight(place))?;
        let inside = pad.div_ceil(hop)
            ..(pad + self.samples).checked_sub(frame).map_or(0, |room| room / hop + 1);
        let parts = match inside.is_empty() {
            true => [0..count, 0..0, 0..0],
            false => [0..inside.start, inside.clone(), inside.end..count],
        };
        for frames in parts.into_iter().filter(|frames| !frames.is_empty()) {
            let span = frames.start * hop..(frames.end - 1) * hop + frame;
            let (from, row, stride) = match frames == inside {
                true => (self.sample(span.start - pad), None, self.stride),
                false => (self.reflect(&mut steps, &span)?, Some(span.len()), 1),
            };
            let along_time = Dim::new(frames.len(), hop as isize * stride, bins as isize);
            let problem = Problem::builder(domain.transforms()[0], precision)
                .batch(self.batch(row, Some(count * bins)).chain([along_time]))
                .axes([Dim::new(frame, stride, 1).with_factor_stride(1)])
                .windowed(true);
            let to = Location::OUTPUT.moved((frames.start * bins) as isize, Domain::Complex);
            steps.push(problem.build()?, from, to).factor(window);
        }
        let signature = Signature::packed(
            precision,
            (domain, self.signal_len()),
            (Domain::Complex, self.spectrum_len()),
        )?;
        Ok((steps, signature))
    }

    /// Copies a span of the padded signal into scratch rows.
    fn reflect(&self, steps: &mut Composition, span: &Range<usize>) -> Result<Location> {
        let (pad, end) = (self.pad, self.pad + self.samples);
        let rows = steps.scratch(element_count(&[self.channel_count, span.len()])?, self.domain);
        for (piece, direction) in [(0..pad, -1), (pad..end, 1), (end..end + pad, -1)] {
            let piece = piece.start.max(span.start)..piece.end.min(span.end);
            if piece.is_empty() {
                continue;
            }
            let first = piece.start.min((2 * (end - 1)).saturating_sub(piece.start)).abs_diff(pad);
            let along_time = Dim::new(piece.len(), direction * self.stride, 1);
            let dims = self.batch(None, Some(span.len())).chain([along_time]);
            let to = rows.moved((piece.start - span.start) as isize, self.domain);
            steps.map(Op::Copy, self.domain, dims, [self.sample(first), to])?;
        }
        Ok(rows)
    }

    fn sample(&self, index: usize) -> Location {
        Location::INPUT.moved(index as isize * self.stride, self.domain)
    }
}
