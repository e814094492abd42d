//! The strongest peaks of a spectrum, as a table.
//!
//! A peak is a bin that is stronger than its neighbours along each axis of frequency. A spectrogram
//! is first averaged in power over its frames, as in Welch's method.

use std::io::{self, Write};
use std::iter::zip;

use crate::axis::{self, Axis, Meaning};
use crate::files::{tuple, unravel};

/// The spectra of all channels.
pub struct Spectra<'a> {
    pub axes: &'a [Axis],
    /// Whether the signal was real, so that each tone gives two peaks, which are listed as one.
    pub of_real_signal: bool,
    /// The magnitude of an element.
    pub magnitude: &'a dyn Fn(usize) -> f64,
}

/// The spectrum of one channel.
struct Spectrum<'a> {
    spectra: &'a Spectra<'a>,
    /// The axes of frequency.
    bins: &'a [Axis],
    frames: Option<&'a Axis>,
    /// The offset of the channel's first element.
    start: usize,
}

impl Spectra<'_> {
    /// Prints up to `limit` peaks of each channel, the strongest first.
    pub fn print_peaks(&self, limit: usize, text: &mut dyn Write) -> io::Result<()> {
        let select = |keep: fn(&Axis) -> bool| -> Vec<Axis> {
            self.axes.iter().copied().filter(keep).collect()
        };
        let bins = select(|axis| axis.points().is_some());
        let channels = select(|axis| !axis.is_transformed() && axis.len != 1);
        let frames = self.axes.iter().find(|axis| axis.is_frames());

        let mut rows = vec![heading(&channels, &bins)];
        let shape: Vec<_> = channels.iter().map(|axis| axis.len).collect();
        let mut channel = vec![0; shape.len()];
        for number in 0..shape.iter().product() {
            unravel(number, &shape, &mut channel);
            let start = axis::offset(&channels, &channel);
            let spectrum = Spectrum { spectra: self, bins: &bins, frames, start };
            let name = match channel[..] {
                [] => None,
                [index] => Some(index.to_string()),
                _ => Some(tuple(&channel).replace(' ', "")),
            };
            for positions in spectrum.strongest(limit) {
                rows.push(name.iter().cloned().chain(spectrum.row(&positions)).collect());
            }
        }
        if rows.len() == 1 { writeln!(text, "no peaks") } else { print_table(&rows, text) }
    }
}

impl Spectrum<'_> {
    /// The positions of the strongest peaks among the bins that are shown.
    fn strongest(&self, limit: usize) -> Vec<Vec<usize>> {
        let shape: Vec<_> = self.bins.iter().map(|axis| axis.count).collect();
        let (mut indices, mut peaks) = (vec![0; shape.len()], Vec::new());
        for number in 0..shape.iter().product() {
            unravel(number, &shape, &mut indices);
            zip(self.bins, &mut indices).for_each(|(axis, at)| *at = axis.index(*at));
            if let Some(magnitude) = self.peak_at(&mut indices)
                && !self.is_listed_as_its_mirror(&indices)
            {
                peaks.push((magnitude, number));
            }
        }
        peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
        let positions = |&(_, number): &(f64, usize)| {
            unravel(number, &shape, &mut indices);
            indices.clone()
        };
        peaks.iter().take(limit).map(positions).collect()
    }

    /// The magnitude of a bin, if it is a peak. Of two equal neighbours, the first is the peak.
    fn peak_at(&self, indices: &mut [usize]) -> Option<f64> {
        let own = self.magnitude(indices);
        let is_highest_along = |(number, axis): (usize, &Axis)| {
            let (index, points) = (indices[number], axis.points().unwrap_or(1));
            let [before, after] = [points - 1, 1].map(|step| {
                indices[number] = (index + step) % points;
                self.magnitude(indices)
            });
            indices[number] = index;
            points == 1 || own > before && own >= after
        };
        (own > 0.0 && self.bins.iter().enumerate().all(is_highest_along)).then_some(own)
    }

    /// The root of the mean power over the frames. Mirror images get the same value to the bit.
    fn magnitude(&self, indices: &[usize]) -> f64 {
        let mut offset = axis::offset(self.bins, indices);
        if self.spectra.of_real_signal && self.bins.iter().all(|a| a.points() == Some(a.len)) {
            let mirror = zip(self.bins, indices).map(|(a, &index)| a.mirror(index) * a.stride);
            offset = offset.min(mirror.sum());
        }
        let magnitude = |frame_offset| (self.spectra.magnitude)(self.start + offset + frame_offset);
        let Some(frames) = self.frames else { return magnitude(0) };
        let power: f64 = (0..frames.len).map(|at| magnitude(at * frames.stride).powi(2)).sum();
        (power / frames.len as f64).sqrt()
    }

    /// Of a real tone's two peaks, the one whose last frequency is positive is listed, if it is shown.
    fn is_listed_as_its_mirror(&self, indices: &[usize]) -> bool {
        let mirror: Vec<_> = self.mirror(indices).collect();
        self.spectra.of_real_signal
            && zip(self.bins, &mirror).all(|(axis, &index)| axis.shows(index))
            && mirror.iter().rev().lt(indices.iter().rev())
    }

    fn mirror(&self, indices: &[usize]) -> impl Iterator<Item = usize> {
        zip(self.bins, indices).map(|(axis, &index)| axis.mirror(index))
    }

    /// A peak's frequencies, its level as a picture shows it, and the amplitude of its tone.
    fn row(&self, positions: &[usize]) -> Vec<String> {
        let indices: Vec<_> = zip(self.bins, positions).map(|(axis, &at)| axis.index(at)).collect();
        let magnitude = self.magnitude(&indices);
        let gain = |axis: &Axis| match axis.meaning {
            Meaning::Bins { gain, .. } => gain,
            _ => 1.0,
        };
        let has_twin =
            self.spectra.of_real_signal && self.mirror(&indices).ne(indices.iter().copied());
        let share = if has_twin { 0.5 } else { 1.0 };
        let amplitude = magnitude / share / self.bins.iter().map(gain).product::<f64>();
        zip(self.bins, positions)
            .map(|(axis, &at)| axis.frequency_text(axis.at(at)))
            .chain([format!("{:.2}", 20.0 * magnitude.log10()), four_digits(amplitude)])
            .collect()
    }
}

fn heading(channels: &[Axis], bins: &[Axis]) -> Vec<String> {
    let frequency = |axis: &Axis| match bins.len() {
        1 => format!("frequency ({})", axis.frequency_unit()),
        _ => format!("axis {} ({})", axis.number, axis.frequency_unit()),
    };
    let channel = (!channels.is_empty()).then(|| "channel".into());
    let levels = ["level (dB)", "amplitude"].map(String::from);
    channel.into_iter().chain(bins.iter().map(frequency)).chain(levels).collect()
}

fn four_digits(value: f64) -> String {
    match value {
        1e-4..1e4 => format!("{value:.*}", (3.0 - value.log10().floor()) as usize),
        _ => format!("{value:.3e}"),
    }
}

fn print_table(rows: &[Vec<String>], text: &mut dyn Write) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    rows.iter().try_for_each(|row| {
        let cells: Vec<_> = zip(row, &widths).map(|(cell, &len)| format!("{cell:>len$}")).collect();
        writeln!(text, "{}", cells.join("  "))
    })
}
