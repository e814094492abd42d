//! `fft`, `rfft`, `dct`, `dst` and their inverses, with SciPy's rules for `axes` and `s`.

use std::iter::zip;

use anyhow::{Context, Result, ensure};
use clap::error::ErrorKind;
use crossfft::{Call, Complex, Device, Fft, Precision, Real, TrigType};

use crate::arguments::{Length, Transform};
use crate::files::{Source, tuple};
use crate::job::{self, Planned};
use crate::picture::Meaning;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Complex,
    Real,
    Cosine(TrigType),
    Sine(TrigType),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Forward,
    Inverse,
}

/// A transform with every default filled in.
struct Task<'a> {
    options: &'a Transform,
    source: Source,
    name: String,
    family: Family,
    direction: Direction,
    axes: Vec<usize>,
    /// The input's shape with the transform's lengths in place.
    logical: Vec<usize>,
}

pub fn run(family: Family, direction: Direction, options: &Transform) -> Result<()> {
    if let (Some(axes), Some(shape)) = (&options.axes, &options.shape)
        && axes.len() != shape.len()
    {
        let message = format!("--shape has {} lengths for {} axes\n", shape.len(), axes.len());
        return Err(clap::Error::raw(ErrorKind::WrongNumberOfValues, message).into());
    }
    let task = Task::new(family, direction, options)?;
    match task.source.header.precision() {
        Precision::Single => task.run::<f32>(),
        _ => task.run::<f64>(),
    }
}

impl<'a> Task<'a> {
    fn new(family: Family, direction: Direction, options: &'a Transform) -> Result<Self> {
        let source = Source::open(&options.job.input)?;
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

        let axes = resolve_axes(options, &source)?;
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
        Ok(Self { options, source, name, family, direction, axes, logical })
    }

    fn run<T: Real>(&self) -> Result<()> {
        let shape = match self.direction {
            Direction::Forward => &self.source.header.shape,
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
                job::run::<$from, $to>(&self.options.job, &self.name, &self.source, &|device: &Device| {
                    let shape = self.output_shape();
                    // Tables for a length that cannot be held would take long to fill.
                    job::check_memory::<$from, $to>(&self.source.header.shape, &shape, 0)?;
                    let mut plan = self.describe($builder).plan::<T, _>(device)?;
                    job::configure!(plan, self.options.job);
                    Ok(Planned {
                        shape,
                        meanings: self.meanings(),
                        workspace_bytes: plan.workspace_bytes(),
                        explanation: plan.explain(),
                        run: Box::new(move |input, output| plan.$method(input, output)),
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
                builder.spectrum_shape(&self.source.header.shape).prepare([Call::INVERSE_INTO])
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

    fn meanings(&self) -> Vec<Meaning> {
        let meaning = |(axis, &points): (usize, &usize)| {
            let rate = self.source.header.rate_along(axis);
            match (self.direction, self.family) {
                _ if !self.axes.contains(&axis) => Meaning::Batch,
                (Direction::Inverse, _) => Meaning::Samples { rate: None },
                (_, Family::Complex | Family::Real) => Meaning::Bins { points, rate },
                (_, Family::Cosine(_) | Family::Sine(_)) => Meaning::Terms,
            }
        };
        self.logical.iter().enumerate().map(meaning).collect()
    }
}

fn resolve_axes(options: &Transform, source: &Source) -> Result<Vec<usize>> {
    let (shape, rank) = (tuple(&source.header.shape), source.header.shape.len());
    let Some(axes) = &options.axes else {
        let all = if source.header.sample_rate.is_some() { 1 } else { rank };
        let count = options.shape.as_ref().map_or(all, Vec::len);
        ensure!(count <= rank, "--shape has {count} lengths, but the input has shape {shape}");
        return Ok((rank - count..rank).collect());
    };
    let resolve = |&axis: &isize| {
        let index =
            if axis < 0 { rank.checked_add_signed(axis) } else { Some(axis.unsigned_abs()) };
        index
            .filter(|&index| index < rank)
            .with_context(|| format!("axis {axis} is out of range for an input of shape {shape}"))
    };
    axes.iter().map(resolve).collect()
}
