//! Charts of results. This file chooses what to show; [`lines`] and [`heat_maps`] draw it.
//!
//! Spectra are shown as magnitude in dB, and signals on a linear scale.

mod canvas;
mod heat_maps;
mod lines;
mod ruler;

use std::io::Write;

use anyhow::{Result, bail, ensure};

use crate::axis::{self, Axis, MAX_CHANNELS, Meaning};
use crate::files::tuple;
use canvas::{Canvas, Scale};
use heat_maps::{Arrangement, Panel};
use ruler::{Ruler, Spacing};

/// A line or a panel: the part of a result that runs along some axes, with the others held still.
#[derive(Debug)]
struct Section<const RANK: usize> {
    name: String,
    /// The numbers of the axes that it runs along.
    along: [usize; RANK],
    /// The index along each axis, of which those that it runs along mean nothing.
    indices: Vec<usize>,
}

#[derive(Debug)]
enum Form {
    Lines(Vec<Section<1>>),
    /// Each runs along its rows' axis, then its columns'.
    HeatMaps(Vec<Section<2>>, Arrangement),
}

/// A way to show a result, which is settled before the result is computed.
#[derive(Debug)]
pub struct Picture {
    axes: Vec<Axis>,
    form: Form,
    /// The number of the axis whose scale is logarithmic.
    logarithmic: Option<usize>,
}

impl Picture {
    /// Fails if a result with these axes has no picture.
    pub fn new(axes: &[Axis], log_frequency_from: Option<f64>) -> Result<Self> {
        let shape: Vec<_> = axes.iter().map(|axis| axis.len).collect();
        ensure!(!shape.contains(&0), "a result of shape {} has nothing to draw", tuple(&shape));
        let (mut axes, mut logarithmic) = (axes.to_vec(), None);
        if let Some(lowest) = log_frequency_from {
            let frequency = axis::frequency_axis(&mut axes, "--log-frequency")?;
            frequency.keep_positive(lowest)?;
            logarithmic = Some(frequency.number);
        }
        if axes.iter().filter(|axis| axis.points().is_some() && axis.len > 1).count() > 1 {
            axes.iter_mut().for_each(|axis| *axis = axis.unfolded());
        }
        let Some(form) = Form::choose(&axes) else {
            bail!(
                "a result of shape {} has no picture: that takes up to three dimensions, or a \
                 spectrogram of up to {MAX_CHANNELS} channels; write a .npy instead",
                tuple(&shape)
            )
        };
        Ok(Self { axes, form, logarithmic })
    }

    /// Writes a PNG. `value` gives an element of the result, or its magnitude if it is `complex`.
    pub fn draw(
        &self,
        file: &mut dyn Write,
        title: &str,
        complex: bool,
        value: &dyn Fn(usize) -> f64,
    ) -> Result<()> {
        let spectral = |axis: &Axis| matches!(axis.meaning, Meaning::Bins { .. } | Meaning::Terms);
        let (quantity, scale) = match (self.axes.iter().any(spectral), complex) {
            (true, _) => ("Magnitude (dB)", Scale::Decibels),
            (false, true) => ("Magnitude", Scale::Linear),
            (false, false) => ("Value", Scale::Linear),
        };
        let canvas = Canvas { title, quantity, scale };
        match &self.form {
            Form::Lines(lines) => {
                let names: Vec<_> = lines.iter().map(|line| line.name.as_str()).collect();
                let mut values: Vec<_> = lines.iter().map(|l| self.values(l, value)).collect();
                let ruler = self.ruler(lines[0].along[0]);
                lines::draw(&canvas, file, &names, &ruler, &mut |line, at| values[line]([at]))
            }
            Form::HeatMaps(maps, arrangement) => {
                let panels = maps.iter().map(|map| Panel {
                    name: &map.name,
                    rulers: map.along.map(|number| self.ruler(number)),
                    value: Box::new(self.values(map, value)),
                });
                heat_maps::draw(&canvas, file, panels.collect(), *arrangement)
            }
        }
    }

    /// The values of a section by their positions.
    fn values<const RANK: usize>(
        &self,
        section: &Section<RANK>,
        value: &dyn Fn(usize) -> f64,
    ) -> impl FnMut([usize; RANK]) -> f64 {
        let mut indices = section.indices.clone();
        move |positions| {
            for (number, position) in section.along.into_iter().zip(positions) {
                indices[number] = self.axes[number].index(position);
            }
            value(axis::offset(&self.axes, &indices))
        }
    }

    fn ruler(&self, number: usize) -> Ruler {
        let axis = &self.axes[number];
        let name = match axis.meaning {
            Meaning::Batch | Meaning::Colours => format!("Index along axis {number}"),
            Meaning::Terms => format!("Term along axis {number}"),
            Meaning::Samples { rate: None } => format!("Sample along axis {number}"),
            Meaning::Frames { rate: None, .. } => "Time (samples)".into(),
            Meaning::Samples { .. } | Meaning::Frames { .. } => "Time (s)".into(),
            Meaning::Bins { rate: None, .. } => {
                format!("Frequency along axis {number} (cycles per sample)")
            }
            Meaning::Bins { .. } => "Frequency (Hz)".into(),
        };
        let spacing =
            if self.logarithmic == Some(number) { Spacing::Logarithmic } else { Spacing::Linear };
        Ruler { name, first: axis.at(0), step: axis.step(), len: axis.count, spacing }
    }
}

impl Form {
    fn choose(axes: &[Axis]) -> Option<Self> {
        let is_channels = |axis: &Axis| !axis.is_transformed() && axis.len <= MAX_CHANNELS;
        let long: Vec<_> = axes.iter().filter(|axis| axis.len > 1 || axis.is_frames()).collect();
        let lines = |channels, x| Self::Lines(each_channel(axes, channels, [x]));
        let maps = |channels, y, x, arrangement| {
            Self::HeatMaps(each_channel(axes, channels, [y, x]), arrangement)
        };
        Some(match long[..] {
            [] => lines(None, axes.last()?),
            [x] => lines(None, x),
            [x, y] if x.is_frames() => maps(None, y, x, Arrangement::Spectrograms),
            [c, x] | [x, c] if is_channels(c) => lines(Some(c), x),
            [y, x] => maps(None, y, x, Arrangement::Images),
            [c, x, y] if x.is_frames() && is_channels(c) => {
                maps(Some(c), y, x, Arrangement::Spectrograms)
            }
            [_, x, _] if x.is_frames() => return None,
            [c, y, x] | [y, x, c] if is_channels(c) => maps(Some(c), y, x, Arrangement::Images),
            [a, b, c] => {
                let slices = [(a, [b, c]), (b, [a, c]), (c, [a, b])];
                let slices = slices.map(|(across, along)| central_slice(axes, across, along));
                Self::HeatMaps(slices.into(), Arrangement::Images)
            }
            _ => return None,
        })
    }
}

impl<const RANK: usize> Section<RANK> {
    /// The section that runs `along` some axes, at one index of the axis that it lies across.
    fn new(name: String, axes: &[Axis], along: [&Axis; RANK], at: Option<(&Axis, usize)>) -> Self {
        let mut indices = vec![0; axes.len()];
        if let Some((across, index)) = at {
            indices[across.number] = index;
        }
        Self { name, along: along.map(|axis| axis.number), indices }
    }
}

fn each_channel<const RANK: usize>(
    axes: &[Axis],
    channels: Option<&Axis>,
    along: [&Axis; RANK],
) -> Vec<Section<RANK>> {
    let Some(channels) = channels else {
        return vec![Section::new(String::new(), axes, along, None)];
    };
    let name = |index: usize| match channels.meaning {
        Meaning::Colours => ["Red", "Green", "Blue"][index].into(),
        _ => format!("Channel {index}"),
    };
    let section = |index| Section::new(name(index), axes, along, Some((channels, index)));
    (0..channels.len).map(section).collect()
}

/// The slice through the middle of what is shown, which for a whole spectrum is frequency zero.
fn central_slice(axes: &[Axis], across: &Axis, along: [&Axis; 2]) -> Section<2> {
    let (number, middle) = (across.number, across.count / 2);
    let name = match across.points() {
        Some(_) if across.index(middle) == 0 => format!("Frequency 0 along axis {number}"),
        Some(_) => {
            format!("Frequency {} along axis {number}", across.frequency_text(across.at(middle)))
        }
        None => format!("Index {middle} along axis {number}"),
    };
    Section::new(name, axes, along, Some((across, across.index(middle))))
}
