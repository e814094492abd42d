//! Pictures of results. This file chooses what to show; [`chart`] draws it.
//!
//! Spectra are shown as magnitude in dB, with frequency zero in the middle unless only the
//! positive half is stored. Signals are shown on a linear scale.

mod chart;

use std::io::Write;

use anyhow::{Result, bail, ensure};

use crate::files::tuple;
use chart::{Canvas, Ruler};

/// The most lines, or panels, that one picture tells apart.
const MAX_CHANNELS: usize = 8;

/// What one dimension of a result counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// A dimension that was not transformed.
    Batch,
    /// Samples of a signal, at a rate in Hz if one is known.
    Samples { rate: Option<f64> },
    /// The bins of a transform of `points`: all of them, or the first half.
    Bins { points: usize, rate: Option<f64> },
    /// The terms of a cosine or sine transform.
    Terms,
    /// The frames of a spectrogram, `hop` samples apart.
    Frames { hop: usize, rate: Option<f64> },
}

/// One dimension of a row-major result.
#[derive(Clone, Copy, Debug)]
struct Axis {
    number: usize,
    len: usize,
    stride: usize,
    meaning: Meaning,
}

impl Axis {
    fn is_halved(&self) -> bool {
        matches!(self.meaning, Meaning::Bins { points, .. } if points != self.len)
    }

    /// The stored index that is shown at `position`.
    fn index(&self, position: usize) -> usize {
        match self.meaning {
            Meaning::Bins { .. } if !self.is_halved() => {
                (position + self.len.div_ceil(2)) % self.len
            }
            _ => position,
        }
    }

    fn ruler(&self) -> Ruler {
        let (name, step) = match self.meaning {
            Meaning::Batch => (format!("Index along axis {}", self.number), 1.0),
            Meaning::Terms => (format!("Term along axis {}", self.number), 1.0),
            Meaning::Samples { rate: None } => (format!("Sample along axis {}", self.number), 1.0),
            Meaning::Samples { rate: Some(rate) } => ("Time (s)".into(), rate.recip()),
            Meaning::Frames { hop, rate: None } => ("Time (samples)".into(), hop as f64),
            Meaning::Frames { hop, rate: Some(rate) } => ("Time (s)".into(), hop as f64 / rate),
            Meaning::Bins { points, rate: None } => (
                format!("Frequency along axis {} (cycles per sample)", self.number),
                1.0 / points as f64,
            ),
            Meaning::Bins { points, rate: Some(rate) } => {
                ("Frequency (Hz)".into(), rate / points as f64)
            }
        };
        let centred = matches!(self.meaning, Meaning::Bins { .. }) && !self.is_halved();
        let first = if centred { -((self.len / 2) as f64) * step } else { 0.0 };
        Ruler { name, first, step, len: self.len }
    }
}

#[derive(Debug)]
enum Form {
    Lines { channels: Option<Axis>, x: Axis },
    Images { channels: Option<Axis>, y: Axis, x: Axis },
}

/// A way to show a result, which is settled before the result is computed.
#[derive(Debug)]
pub struct Picture {
    form: Form,
    spectral: bool,
}

impl Picture {
    /// Fails if a result of this shape has no picture.
    pub fn new(shape: &[usize], meanings: &[Meaning]) -> Result<Self> {
        ensure!(!shape.contains(&0), "a result of shape {} has nothing to draw", tuple(shape));
        let axis = |number: usize| Axis {
            number,
            len: shape[number],
            stride: shape[number + 1..].iter().product(),
            meaning: meanings[number],
        };
        let frames = |axis: &Axis| matches!(axis.meaning, Meaning::Frames { .. });
        let channels = |axis: &Axis| axis.meaning == Meaning::Batch && axis.len <= MAX_CHANNELS;
        let mut axes: Vec<_> = (0..shape.len()).map(axis).collect();
        let spectral = meanings.iter().any(|m| matches!(m, Meaning::Bins { .. } | Meaning::Terms));
        let last = axes.last().copied();
        axes.retain(|axis| axis.len > 1 || frames(axis));
        let form = match axes[..] {
            [] if let Some(x) = last => Form::Lines { channels: None, x },
            [x] => Form::Lines { channels: None, x },
            [x, y] if frames(&x) => Form::Images { channels: None, y, x },
            [c, x] | [x, c] if channels(&c) => Form::Lines { channels: Some(c), x },
            [y, x] => Form::Images { channels: None, y, x },
            [c, x, y] if channels(&c) && frames(&x) => Form::Images { channels: Some(c), y, x },
            [c, y, x] | [y, x, c] if channels(&c) => Form::Images { channels: Some(c), y, x },
            _ => bail!(
                "a result of shape {} has no picture: that takes one or two dimensions, and up to \
                 {MAX_CHANNELS} channels that are not transformed; write a .npy instead",
                tuple(shape)
            ),
        };
        Ok(Self { form, spectral })
    }

    /// Writes a PNG. `value` gives an element of the result, or its magnitude if it is `complex`.
    pub fn draw(
        &self,
        file: &mut dyn Write,
        title: &str,
        complex: bool,
        value: &dyn Fn(usize) -> f64,
    ) -> Result<()> {
        let (quantity, scale) = match (self.spectral, complex) {
            (true, _) => ("Magnitude (dB)", chart::Scale::Decibels),
            (false, true) => ("Magnitude", chart::Scale::Linear),
            (false, false) => ("Value", chart::Scale::Linear),
        };
        let canvas = Canvas { title, quantity, scale };
        let spread = |channels: Option<Axis>| channels.map_or((1, 0), |c| (c.len, c.stride));
        match self.form {
            Form::Lines { channels, x } => {
                let (count, stride) = spread(channels);
                canvas.lines(file, count, &x.ruler(), &|line, at| {
                    value(line * stride + x.index(at) * x.stride)
                })
            }
            Form::Images { channels, y, x } => {
                let (count, stride) = spread(channels);
                let both_spectral =
                    [y, x].iter().all(|a| matches!(a.meaning, Meaning::Bins { .. }));
                let shown = [y, x].map(|axis| match axis.meaning {
                    Meaning::Bins { points, .. } if both_spectral => Axis { len: points, ..axis },
                    _ => axis,
                });
                let upward = matches!(x.meaning, Meaning::Frames { .. });
                let rulers = shown.map(|axis| axis.ruler());
                canvas.images(file, count, &rulers, upward, &|panel, row, column| {
                    let mut at = [shown[0].index(row), shown[1].index(column)];
                    // The half that a real transform leaves out mirrors the half that it stores.
                    if at[0] >= y.len || at[1] >= x.len {
                        at = [0, 1].map(|i| (shown[i].len - at[i]) % shown[i].len);
                    }
                    value(panel * stride + at[0] * y.stride + at[1] * x.stride)
                })
            }
        }
    }
}
