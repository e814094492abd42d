//! The axes of a chart: where each point lies among the pixels, and the ticks and their labels.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::Ranged;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spacing {
    Linear,
    /// For values that are all above zero.
    Logarithmic,
}

/// An axis with `len` points, whose values are `step` apart.
#[derive(Debug)]
pub struct Ruler {
    pub name: String,
    pub first: f64,
    pub step: f64,
    pub len: usize,
    pub spacing: Spacing,
}

impl Ruler {
    pub fn at(&self, position: f64) -> f64 {
        self.first + self.step * position
    }

    /// From the outer edge of the first point's share of the axis to that of the last.
    pub fn span(&self) -> Span {
        Span::new(self.at(-0.5)..self.at(self.len as f64 - 0.5), self.spacing)
    }

    /// The points that belong to one of `cells` cells of equal width. Each belongs to just one.
    pub fn points_of(&self, cell: usize, cells: usize) -> Range<usize> {
        let edge = |cell: usize| match self.spacing {
            _ if cell == cells => self.len,
            Spacing::Linear => cell * self.len / cells,
            Spacing::Logarithmic => {
                let (low, high) = (self.at(-0.5), self.at(self.len as f64 - 0.5));
                let value = low * (high / low).powf(cell as f64 / cells as f64);
                (((value - low) / self.step) as usize).min(self.len - 1)
            }
        };
        edge(cell)..edge(cell + 1)
    }

    /// The same or, if no point belongs to the cell, the one whose share it lies in.
    pub fn points_under(&self, cell: usize, cells: usize) -> Range<usize> {
        let points = self.points_of(cell, cells);
        points.start..points.end.max(points.start + 1)
    }
}

/// The values along one side of a chart, as Plotters takes them.
#[derive(Clone, Debug)]
pub struct Span {
    values: Range<f64>,
    spacing: Spacing,
    is_reversed: bool,
}

impl Span {
    pub fn new(values: Range<f64>, spacing: Spacing) -> Self {
        Self { values, spacing, is_reversed: false }
    }

    /// The same from the top down, as the rows of an image go.
    pub fn reversed(self) -> Self {
        Self { is_reversed: true, ..self }
    }

    /// The most of 1, 2, 3 … 9 times each power of ten that `limit` ticks have room for.
    fn logarithmic_ticks(&self, limit: usize) -> Vec<f64> {
        let Range { start, end } = self.values;
        let decades = start.log10().floor() as i32..=end.log10().floor() as i32;
        let ticks = |digits: &[u8]| -> Vec<f64> {
            let multiples = |power| digits.iter().map(move |&d| f64::from(d) * 10f64.powi(power));
            decades.clone().flat_map(multiples).filter(|tick| self.values.contains(tick)).collect()
        };
        let finer = [ticks(&[1, 2, 3, 4, 5, 6, 7, 8, 9]), ticks(&[1, 2, 5])];
        // The closest of them, 9 and 10, are half as far apart as the mean.
        let limits = [limit * 2 / 3, limit];
        let fitting = finer.into_iter().zip(limits).find(|(ticks, limit)| ticks.len() <= *limit);
        fitting.map_or_else(|| ticks(&[1]), |found| found.0)
    }
}

impl Ranged for Span {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (from, to): (i32, i32)) -> i32 {
        let Range { start, end } = self.values;
        let share = match self.spacing {
            Spacing::Linear => (value - start) / (end - start),
            Spacing::Logarithmic => (value / start).ln() / (end / start).ln(),
        };
        let share = if self.is_reversed { 1.0 - share } else { share };
        from + (f64::from(to - from) * share).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        /// Over a smaller ratio of its ends, even ticks suit a logarithmic axis.
        const MIN_RATIO: f64 = 4.0;
        let Range { start, end } = self.values;
        match self.spacing {
            _ if hint.max_num_points() == 0 => Vec::new(),
            // Their labels are short, so twice as many fit.
            Spacing::Logarithmic if end / start >= MIN_RATIO => {
                self.logarithmic_ticks(2 * hint.max_num_points())
            }
            _ => RangedCoordf64::from(start..end).key_points(hint),
        }
    }

    fn range(&self) -> Range<f64> {
        self.values.clone()
    }
}

impl ValueFormatter<f64> for Span {
    /// A short label for a round number that arithmetic has left slightly off.
    fn format_ext(&self, &value: &f64) -> String {
        let rounded: f64 = format!("{value:.9e}").parse().unwrap_or(value);
        let zero = match self.spacing {
            Spacing::Linear => (self.values.end - self.values.start) * 1e-9,
            Spacing::Logarithmic => 0.0,
        };
        match rounded.abs() {
            size if size <= zero => "0".into(),
            1e-4..1e6 => rounded.to_string(),
            _ => format!("{rounded:e}"),
        }
    }
}
