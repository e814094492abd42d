//! A window over an array, along each axis that is transformed.

use anyhow::Result;
use crossfft::{Element, Real, Window};

/// The samples that a transform takes along each dimension, and their weights.
#[derive(Debug)]
pub struct Taper(Vec<Dimension>);

#[derive(Debug)]
struct Dimension {
    len: usize,
    /// The samples that are not cropped.
    taken: usize,
    weights: Option<Vec<f64>>,
}

impl Taper {
    /// A periodic `window` that spans the samples of `shape` which a transform of `lengths` takes, and
    /// none of its padding. With no window, every weight is 1.
    pub fn new(
        window: Option<Window>,
        shape: &[usize],
        axes: &[usize],
        lengths: &[usize],
    ) -> Result<Self> {
        let dimension = |axis: usize| {
            let (len, taken) = (shape[axis], shape[axis].min(lengths[axis]));
            let window = window.filter(|_| axes.contains(&axis));
            let weights = window.map(|window| window.periodic(taken)).transpose()?;
            Ok(Dimension { len, taken, weights })
        };
        (0..shape.len()).map(dimension).collect::<Result<_>>().map(Self)
    }

    /// The sum of the weights along an axis.
    pub fn sum(&self, axis: usize) -> f64 {
        let Dimension { taken, weights, .. } = &self.0[axis];
        weights.as_ref().map_or(*taken as f64, |weights| weights.iter().sum())
    }

    /// Weighs a row-major array.
    pub fn apply<E: Element>(&self, values: &mut [E]) {
        let numbers = bytemuck::cast_slice_mut::<E, E::Real>(values);
        if numbers.is_empty() {
            return;
        }
        let mut span = numbers.len();
        for Dimension { len, weights, .. } in &self.0 {
            let stride = span / len;
            if let Some(weights) = weights {
                let lines = numbers.chunks_mut(span);
                for (run, &weight) in lines.flat_map(|line| line.chunks_mut(stride).zip(weights)) {
                    run.iter_mut().for_each(|number| *number *= E::Real::from_f64(weight));
                }
            }
            span = stride;
        }
    }
}
