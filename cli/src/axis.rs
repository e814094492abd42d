//! What each dimension of a result counts, and which part of it is shown.
//!
//! An *index* counts in the order that a transform gives. A *position* counts what is shown, along
//! which frequency rises: zero is in the middle, unless only the positive half is stored.

use anyhow::{Result, bail, ensure};

use crate::arguments::Band;

/// The most lines, or panels, that one picture tells apart.
pub const MAX_CHANNELS: usize = 8;

/// What one dimension of a result counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// A dimension that was not transformed.
    Batch,
    /// The red, green and blue of a picture, which were not transformed.
    Colours,
    /// Samples of a signal, at a rate in Hz if one is known.
    Samples { rate: Option<f64> },
    /// The bins of a transform of `points`: all of them, or the first half. A complex tone of
    /// amplitude 1 gives its bin the magnitude `gain`.
    Bins { points: usize, rate: Option<f64>, gain: f64 },
    /// The terms of a cosine or sine transform.
    Terms,
    /// The frames of a spectrogram, `hop` samples apart.
    Frames { hop: usize, rate: Option<f64> },
}

/// One dimension of a row-major result.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub number: usize,
    pub meaning: Meaning,
    /// The indices that are stored.
    pub len: usize,
    pub stride: usize,
    /// The index at position 0, which is negative for a negative frequency.
    first: isize,
    /// The positions that are shown.
    pub count: usize,
    /// Whether a band was chosen.
    pub is_narrowed: bool,
}

impl Axis {
    /// The dimensions of a result, each shown whole.
    pub fn all(shape: &[usize], meanings: &[Meaning]) -> Vec<Self> {
        let axis = |(number, (&len, &meaning))| {
            let stride = shape[number + 1..].iter().product();
            let axis =
                Self { number, meaning, len, stride, first: 0, count: len, is_narrowed: false };
            if axis.points() == Some(len) { axis.unfolded() } else { axis }
        };
        shape.iter().zip(meanings).enumerate().map(axis).collect()
    }

    /// The length of the transform, if this is an axis of frequency.
    pub fn points(&self) -> Option<usize> {
        match self.meaning {
            Meaning::Bins { points, .. } => Some(points),
            _ => None,
        }
    }

    pub fn is_frames(&self) -> bool {
        matches!(self.meaning, Meaning::Frames { .. })
    }

    pub fn is_transformed(&self) -> bool {
        !matches!(self.meaning, Meaning::Batch | Meaning::Colours)
    }

    /// The same, with the negative frequencies shown even if they are not stored.
    pub fn unfolded(self) -> Self {
        match self.points() {
            Some(points) => Self { first: -(points / 2).cast_signed(), count: points, ..self },
            None => self,
        }
    }

    pub fn index(&self, position: usize) -> usize {
        let index = self.first + position.cast_signed();
        index.rem_euclid(self.points().unwrap_or(self.len).cast_signed()).cast_unsigned()
    }

    /// Whether some position has this index.
    pub fn shows(&self, index: usize) -> bool {
        let period = self.points().unwrap_or(self.len).cast_signed();
        (index.cast_signed() - self.first).rem_euclid(period).cast_unsigned() < self.count
    }

    /// The index of the opposite frequency.
    pub fn mirror(&self, index: usize) -> usize {
        self.points().map_or(index, |points| (points - index) % points)
    }

    /// The distance between positions, in the axis's unit.
    pub fn step(&self) -> f64 {
        match self.meaning {
            Meaning::Batch | Meaning::Colours | Meaning::Terms => 1.0,
            Meaning::Samples { rate } => rate.map_or(1.0, f64::recip),
            Meaning::Frames { hop, rate } => hop as f64 / rate.unwrap_or(1.0),
            Meaning::Bins { points, rate, .. } => rate.unwrap_or(1.0) / points as f64,
        }
    }

    /// The time, frequency or index at a position.
    pub fn at(&self, position: usize) -> f64 {
        (self.first + position.cast_signed()) as f64 * self.step()
    }

    pub fn frequency_unit(&self) -> &'static str {
        match self.meaning {
            Meaning::Bins { rate: Some(_), .. } => "Hz",
            _ => "cycles per sample",
        }
    }

    /// A frequency, with the decimals that tell it from the next bin's.
    pub fn frequency_text(&self, frequency: f64) -> String {
        let decimals = (1.0 - self.step().log10()).ceil().clamp(1.0, 17.0) as usize;
        format!("{frequency:.decimals$}")
    }

    /// The bins that are shown, in words.
    pub fn describe(&self) -> String {
        let [low, high, step] = [self.at(0), self.at(self.count - 1), self.step()]
            .map(|frequency| self.frequency_text(frequency));
        let (count, unit) = (self.count, self.frequency_unit());
        format!("{count} bins from {low} to {high} {unit}, {step} apart")
    }

    /// Shows only the bins in a band, its ends included.
    pub fn narrow(&mut self, band: Band) -> Result<()> {
        /// In bins. An end that was meant to lie on a bin may be off it by a rounding.
        const SLACK: f64 = 1e-6;
        let position = |frequency: f64| frequency / self.step() - self.first as f64;
        let low = (position(band.low) - SLACK).ceil().max(0.0);
        let high = (position(band.high) + SLACK).floor().min(self.count as f64 - 1.0);
        if low > high {
            let advice = match self.meaning {
                Meaning::Bins { rate: None, .. } => "; --rate gives them in Hz",
                _ if band.high < self.at(0) || band.low > self.at(self.count - 1) => "",
                _ => "; a longer transform has them closer",
            };
            bail!("no bin is in the band: there are {}{advice}", self.describe());
        }
        self.first += low as isize;
        self.count = (high - low) as usize + 1;
        self.is_narrowed = true;
        Ok(())
    }

    /// Shows only the frequencies above zero, as a logarithmic scale must, from about `lowest` on.
    pub fn keep_positive(&mut self, lowest: f64) -> Result<()> {
        let first = ((lowest / self.step()) as isize).max(1);
        let dropped = (first - self.first).max(0).cast_unsigned();
        ensure!(
            dropped < self.count,
            "a logarithmic axis needs a frequency above zero, but there are {}",
            self.describe()
        );
        (self.first, self.count) = (self.first.max(first), self.count - dropped);
        Ok(())
    }
}

/// The one axis of frequency, which `option` needs.
pub fn frequency_axis<'a>(axes: &'a mut [Axis], option: &str) -> Result<&'a mut Axis> {
    let mut found: Vec<_> = axes.iter_mut().filter(|axis| axis.points().is_some()).collect();
    // The lone bin of a dimension of length 1 is no spectrum.
    if found.iter().any(|axis| axis.len > 1) {
        found.retain(|axis| axis.len > 1);
    }
    let count = found.len();
    ensure!(count == 1, "{option} takes a spectrum along one axis, not {count}; name it in --axes");
    Ok(found.remove(0))
}

/// Where the element with these indices is stored or, if a real transform left it out, its mirror
/// image, which has the same magnitude.
pub fn offset(axes: &[Axis], indices: &[usize]) -> usize {
    let pairs = || axes.iter().zip(indices);
    match pairs().all(|(axis, &index)| index < axis.len) {
        true => pairs().map(|(axis, index)| index * axis.stride).sum(),
        false => pairs().map(|(axis, &index)| axis.mirror(index) * axis.stride).sum(),
    }
}
