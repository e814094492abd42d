//! The file that a result becomes. Its form is settled before the result is computed.

use std::fs::File;
use std::iter::zip;

use anyhow::{Context, Result, bail, ensure};
use crossfft::{Element, Real};

use crate::arguments::{Format, Output};
use crate::axis::{self, Axis, Meaning};
use crate::files::{self, Content, image, npy, replace, tuple, unravel, wav};
use crate::picture::Picture;

/// What is known of a result before it is computed.
pub struct Description<'a> {
    pub title: String,
    pub axes: &'a [Axis],
    pub is_complex: bool,
    /// What the result is if it is of a kind with the input, as a convolution is.
    pub content: Content,
    /// Where a logarithmic frequency axis starts, if there is to be one.
    pub log_frequency_from: Option<f64>,
    pub normalize: bool,
}

pub struct Destination<'a> {
    output: &'a Output,
    description: &'a Description<'a>,
    form: Form,
}

enum Form {
    Array,
    Sound {
        writer: wav::Writer,
        time: Axis,
        channel_stride: usize,
    },
    /// A picture's own pixels.
    Image {
        deep: bool,
    },
    Chart(Picture),
}

impl<'a> Destination<'a> {
    /// Fails if such a result cannot go into such a file.
    pub fn new(output: &'a Output, description: &'a Description<'a>) -> Result<Self> {
        let &Description { axes, is_complex, content, .. } = description;
        let form = match (output.format, content) {
            (Format::Npy, _) => Form::Array,
            (Format::Wav, _) => sound(description)?,
            (Format::Png, Content::Image { deep }) if !is_complex && image::fits(&shape(axes)) => {
                Form::Image { deep }
            }
            (Format::Png, _) => Form::Chart(Picture::new(axes, description.log_frequency_from)?),
        };
        ensure!(
            !description.normalize || matches!(form, Form::Sound { .. } | Form::Image { .. }),
            "--normalize is for a .wav, or for the .png of a picture that was convolved"
        );
        Ok(Self { output, description, form })
    }

    pub fn write<E: Element>(&self, values: &[E]) -> Result<()> {
        let (path, axes) = (&self.output.path, self.description.axes);
        let value = |index: usize| number(&values[index]);
        match &self.form {
            Form::Array if !axes.iter().any(|axis| axis.is_narrowed) => {
                replace::write(path, &|file| Ok(npy::write(file, &shape(axes), values)?))
            }
            Form::Array => {
                let band = shown(axes, values)?;
                replace::write(path, &|file| Ok(npy::write(file, &shape(axes), &band)?))
            }
            Form::Sound { writer, time, channel_stride } => {
                self.write_to_scale(-1.0, values.len(), &value, &|file, value| {
                    writer.write(file, &|channel, frame| {
                        value(channel * channel_stride + frame * time.stride) as f32
                    })
                })
            }
            Form::Image { deep } => {
                self.write_to_scale(0.0, values.len(), &value, &|file, value| {
                    image::write(file, &shape(axes), *deep, value)
                })
            }
            Form::Chart(picture) => replace::write(path, &|file| {
                picture.draw(file, &self.description.title, E::IS_COMPLEX, &value)
            }),
        }
    }

    /// Writes a sound or a picture, whose full scale runs from `floor` to 1. Its `len` values are
    /// made to fill that if the user asked, and otherwise get a warning if they pass it.
    fn write_to_scale(&self, floor: f64, len: usize, value: Values, write: Writer) -> Result<()> {
        /// More than a convolution's rounding, and less than a step of a picture of 8 bits.
        const SLACK: f64 = 1e-3;
        let path = &self.output.path;
        let finite = (0..len).map(value).filter(|value| value.is_finite());
        let (low, high) = finite.fold((0f64, 0f64), |(low, high), v| (low.min(v), high.max(v)));
        if self.description.normalize && low < high {
            // Silence must stay zero, but a picture's darkest value can become its black.
            let (zero, one) = if floor < 0.0 { (0.0, high.max(-low)) } else { (low, high) };
            return replace::write(path, &|file| {
                write(file, &|index| (value(index) - zero) / (one - zero))
            });
        }
        replace::write(path, &|file| write(file, value))?;
        if low < floor - SLACK || high > 1.0 + SLACK {
            let fate = if floor < 0.0 { "a player will clip them" } else { "they were clipped" };
            let warning = format!(
                "the values run from {low:.3} to {high:.3}, past the full scale of {floor} to 1, \
                 so {fate}; --normalize scales them to fit"
            );
            files::warn(path, warning)?;
        }
        Ok(())
    }
}

type Values<'a> = &'a dyn Fn(usize) -> f64;
type Writer<'a> = &'a dyn Fn(&mut File, Values) -> Result<()>;

fn sound(description: &Description) -> Result<Form> {
    let axes = description.axes;
    let is_signal = |axis: &Axis| matches!(axis.meaning, Meaning::Samples { .. });
    ensure!(
        axes.iter().any(is_signal),
        "a spectrum is not a sound; write a .npy or a .png, and a .wav of an inverse or a convolution"
    );
    ensure!(!description.is_complex, "the result is complex, and a WAV holds real samples");
    let with_rate = |axis: &Axis| match axis.meaning {
        Meaning::Samples { rate } => Some((*axis, rate?)),
        _ => None,
    };
    let (time, rate) = axes
        .iter()
        .find_map(with_rate)
        .context("a WAV needs a sample rate; give it with --rate")?;
    let others: Vec<_> = axes.iter().filter(|a| a.number != time.number && a.len != 1).collect();
    let (channels, channel_stride) = match others[..] {
        [] => (1, 0),
        [channels] => (channels.len, channels.stride),
        _ => {
            bail!("a WAV holds channels and time, but the result has shape {}", tuple(&shape(axes)))
        }
    };
    Ok(Form::Sound { writer: wav::Writer::new(channels, time.len, rate)?, time, channel_stride })
}

/// The shape of what is shown.
fn shape(axes: &[Axis]) -> Vec<usize> {
    axes.iter().map(|axis| axis.count).collect()
}

/// The elements that are shown, with frequency rising along the axis that was narrowed.
fn shown<E: Element>(axes: &[Axis], values: &[E]) -> Result<Vec<E>> {
    let shape = shape(axes);
    let (mut kept, mut indices) = (files::zeros::<E>(&shape)?, shape.clone());
    for (number, element) in kept.iter_mut().enumerate() {
        unravel(number, &shape, &mut indices);
        zip(axes, &mut indices).for_each(|(axis, at)| *at = axis.index(*at));
        *element = values[axis::offset(axes, &indices)];
    }
    Ok(kept)
}

/// A real element's value, or a complex one's magnitude.
pub fn number<E: Element>(element: &E) -> f64 {
    match files::parts(element) {
        [re, im] => re.into_f64().hypot(im.into_f64()),
        real => real[0].into_f64(),
    }
}
