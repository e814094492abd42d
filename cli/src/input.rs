//! A command's input, with what its format and the options say about its axes.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::axis::MAX_CHANNELS;
use crate::files::{self, Content, Source, tuple};

/// The dimensions of a picture that are not its colours.
pub const IMAGE_AXES: [isize; 2] = [0, 1];

/// The axis along which a signal was sampled.
#[derive(Clone, Copy, Debug)]
pub struct Time {
    /// A negative one counts from the end.
    pub axis: isize,
    /// Samples in a second.
    pub rate: f64,
}

impl Time {
    /// That of a sound file.
    pub fn of(source: &Source) -> Option<Self> {
        match source.header.content {
            Content::Sound { rate } => Some(Self { axis: -1, rate: rate.into() }),
            _ => None,
        }
    }

    /// The rate, if time runs along this `axis` of `rank`.
    pub fn rate_along(self, axis: usize, rank: usize) -> Option<f64> {
        (resolve_axis(self.axis, rank) == Some(axis)).then_some(self.rate)
    }
}

#[derive(Debug)]
pub struct Input {
    pub source: Source,
    pub time: Option<Time>,
}

impl Input {
    /// A `rate` makes an array a signal, whose time is the last of the `axes`, or else of them all.
    pub fn open(path: &Path, rate: Option<f64>, axes: Option<&[isize]>) -> Result<Self> {
        let source = Source::open(path)?;
        let Some(rate) = rate else {
            return Ok(Self { time: Time::of(&source), source });
        };
        let (name, shape) = (path.display(), &source.header.shape);
        let axis = match source.header.content {
            Content::Image { .. } => bail!("{name}: a picture has no time, so it takes no --rate"),
            Content::Sound { rate: own } => {
                ensure!(
                    f64::from(own) == rate,
                    "{name}: it is sampled at {own} Hz, not {rate}; --rate is for data that has none"
                );
                -1
            }
            Content::Array => {
                // SciPy and soundfile give sound as (frames, channels).
                if let (None, &[frames, channels]) = (axes, shape.as_slice())
                    && channels <= MAX_CHANNELS
                    && frames > MAX_CHANNELS
                {
                    let shape = tuple(shape);
                    files::warn(path, format!("time is taken to be the last axis of {shape}"))?;
                }
                axes.and_then(<[isize]>::last).copied().unwrap_or(-1)
            }
        };
        Ok(Self { source, time: Some(Time { axis, rate }) })
    }

    pub fn shape(&self) -> &[usize] {
        &self.source.header.shape
    }

    /// The sample rate, if this axis is time.
    pub fn rate_along(&self, axis: usize) -> Option<f64> {
        self.time?.rate_along(axis, self.shape().len())
    }
}

/// An axis as counted from the start, if it is one of `rank`.
pub fn resolve_axis(axis: isize, rank: usize) -> Option<usize> {
    let index = if axis < 0 { rank.checked_add_signed(axis) } else { Some(axis.unsigned_abs()) };
    index.filter(|&index| index < rank)
}
