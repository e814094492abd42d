//! `fft`, `rfft`, `dct`, `dst` and their inverses, with SciPy's rules for `axes` and `s`.

use std::iter::zip;

use anyhow::{Context, Result, ensure};
use clap::error::ErrorKind;
use crossfft::{Call, Complex, Device, Fft, Norm, Precision, Real, TrigType, Window};

use crate::arguments::{Length, Spectrum, Transform, View};
use crate::axis::Meaning;
use crate::files::{Content, tuple};
use crate::input::{IMAGE_AXES, Input, resolve_axis};
use crate::job::{self, Planned, Request};
use crate::taper::Taper;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Complex,
    Real,
    Cosine(TrigType),
    Sine(TrigType),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Direction {
    Forward,
    Inverse,
}

/// A transform with every default filled in.
struct Task<'a> {
    options: &'a Transform,
    window: Option<Window>,
    view: View,
    input: Input,
    name: String,
    family: Family,
    direction: Direction,
    axes: Vec<usize>,
    /// The input's shape with the transform's lengths in place.
    logical: Vec<usize>,
}

/// A forward Fourier transform.
pub fn spectrum(family: Family, options: &Spectrum) -> Result<()> {
    let task = Task::new(family, Direction::Forward, &options.transform)?;
    Task { window: options.window, view: options.view, ..task }.run()
}

pub fn forward(family: Family, options: &Transform) -> Result<()> {
    Task::new(family, Direction::Forward, options)?.run()
}

pub fn inverse(family: Family, options: &Transform) -> Result<()> {
    Task::new(family, Direction::Inverse, options)?.run()
}

impl<'a> Task<'a> {
    fn new(family: Family, direction: Direction, options: &'a Transform) -> Result<Self> {
        if let (Some(axes), Some(shape)) = (&options.axes, &options.shape)
            && axes.len() != shape.len()
        {
            let message = format!("--shape has {} lengths for {} axes\n", shape.len(), axes.len());
            return Err(clap::Error::raw(ErrorKind::WrongNumberOfValues, message).into());
        }
        let input = Input::open(&options.job.input, options.job.rate, options.axes.as_deref())?;
        let source = &input.source;
        let stem = match family {
            Family::Complex => "fft",
            Family::Real => "rfft",
            Family::Cosine(_) => "dct",
            Family::Sine(_) => "dst",
        };
        let name = format!("{}{stem}", if direction == Direction::Inverse { "i" } else { "" });
        let unfolds = (family, direction) == (Family::Real, Direction::Inverse);
        ensure!(
            family == Family::Complex || unfolds || !source.header.is_complex(),
            "{}: the data is complex, but {name} takes real data",
            source.path.display()
        );

        let axes = resolve_axes(options, &input)?;
        let mut logical = source.header.shape.clone();
        for (&axis, length) in zip(&axes, options.shape.iter().flatten()) {
            if let Length::Of(len) = *length {
                logical[axis] = len;
            }
        }
        if let (Some(&last), None, true) = (axes.last(), &options.shape, unfolds) {
            let bins = logical[last];
            ensure!(
                bins > 1,
                "axis {last} has {bins} bins, which give no length; set it with --shape"
            );
            logical[last] = (bins - 1).saturating_mul(2);
        }
        let (window, view) = (None, View::default());
        Ok(Self { options, window, view, input, name, family, direction, axes, logical })
    }

    fn run(&self) -> Result<()> {
        match self.input.source.header.precision() {
            Precision::Single => self.run_in::<f32>(),
            _ => self.run_in::<f64>(),
        }
    }

    fn run_in<T: Real>(&self) -> Result<()> {
        let request = Request {
            job: &self.options.job,
            view: &self.view,
            source: &self.input.source,
            name: &self.name,
            details: self.window.map(|window| format!(", {window} window")).unwrap_or_default(),
            content: Content::Array,
        };
        let shape = match self.direction {
            Direction::Forward => self.input.shape(),
            Direction::Inverse => &self.logical,
        };
        // The plans share their methods' names but no trait.
        macro_rules! run {
            ($builder:expr, $sample:ty, $bin:ty) => {
                match self.direction {
                    Direction::Forward => run!(@ $builder, $sample, $bin, forward_into),
                    Direction::Inverse => run!(@ $builder, $bin, $sample, inverse_into),
                }
            };
            (@ $builder:expr, $from:ty, $to:ty, $method:ident) => {
                job::run::<$from, $to>(&request, &|device: &Device| {
                    let shape = self.output_shape();
                    // Tables for a length that cannot be held would take long to fill.
                    job::check_memory::<$from, $to>(self.input.shape(), &shape, 0)?;
                    let taper = Taper::new(self.window, self.input.shape(), &self.axes, &self.logical)?;
                    let mut plan = self.describe($builder).plan::<T, _>(device)?;
                    job::configure!(plan, self.options.job);
                    Ok(Planned {
                        shape,
                        meanings: self.meanings(&taper),
                        workspace_bytes: plan.workspace_bytes(),
                        explanation: plan.explain(),
                        run: Box::new(move |input, output| {
                            taper.apply(input);
                            plan.$method(&*input, output)
                        }),
                    })
                })
            };
        }
        match self.family {
            Family::Complex => run!(Fft::complex(shape), Complex<T>, Complex<T>),
            Family::Real => run!(Fft::real(shape), T, Complex<T>),
            Family::Cosine(kind) => run!(Fft::dct(shape, kind), T, T),
            Family::Sine(kind) => run!(Fft::dst(shape, kind), T, T),
        }
    }

    fn describe<M>(&self, builder: Fft<M>) -> Fft<M> {
        let axes: Vec<_> = self.axes.iter().map(|&axis| axis as isize).collect();
        let lengths: Vec<_> = self.axes.iter().map(|&axis| self.logical[axis]).collect();
        let builder = builder
            .axes(axes)
            .lengths(lengths)
            .norm(self.options.norm)
            .engine(self.options.job.target.engine);
        match self.direction {
            Direction::Forward => builder,
            Direction::Inverse => {
                builder.spectrum_shape(self.input.shape()).prepare([Call::INVERSE_INTO])
            }
        }
    }

    fn output_shape(&self) -> Vec<usize> {
        let mut shape = self.logical.clone();
        if let (Family::Real, Direction::Forward, Some(&last)) =
            (self.family, self.direction, self.axes.last())
        {
            shape[last] = shape[last] / 2 + 1;
        }
        shape
    }

    fn meanings(&self, taper: &Taper) -> Vec<Meaning> {
        let meaning = |(axis, &points): (usize, &usize)| {
            let rate = self.input.rate_along(axis);
            match (self.direction, self.family) {
                _ if self.is_colours(axis) => Meaning::Colours,
                _ if !self.axes.contains(&axis) => Meaning::Batch,
                (Direction::Inverse, _) => Meaning::Samples { rate },
                (_, Family::Complex | Family::Real) => {
                    Meaning::Bins { points, rate, gain: taper.sum(axis) * self.scale(points) }
                }
                (_, Family::Cosine(_) | Family::Sine(_)) => Meaning::Terms,
            }
        };
        self.logical.iter().enumerate().map(meaning).collect()
    }

    fn is_colours(&self, axis: usize) -> bool {
        self.input.source.header.is_image()
            && axis == IMAGE_AXES.len()
            && !self.axes.contains(&axis)
    }

    /// What the norm multiplies a forward transform of `points` by.
    fn scale(&self, points: usize) -> f64 {
        match self.options.norm {
            Norm::Forward => (points as f64).recip(),
            Norm::Ortho => (points as f64).sqrt().recip(),
            _ => 1.0,
        }
    }
}

fn resolve_axes(options: &Transform, input: &Input) -> Result<Vec<usize>> {
    let (shape, rank) = (tuple(input.shape()), input.shape().len());
    let Some(axes) = &options.axes else {
        let end = if input.source.header.is_image() { IMAGE_AXES.len() } else { rank };
        let all = if input.time.is_some() { end.min(1) } else { end };
        let count = options.shape.as_ref().map_or(all, Vec::len);
        ensure!(count <= rank, "--shape has {count} lengths, but the input has shape {shape}");
        return Ok((end.max(count) - count..end.max(count)).collect());
    };
    let resolve = |&axis: &isize| {
        resolve_axis(axis, rank)
            .with_context(|| format!("axis {axis} is out of range for an input of shape {shape}"))
    };
    axes.iter().map(resolve).collect()
}
