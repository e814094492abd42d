//! A signal's shape and a filter's, lined up and broadcast.

use std::iter::zip;

use crate::compose::packed_strides;
use crate::shape::{element_count, resolve_axes};
use crate::{Error, Result};

/// Two shapes of one rank, which agree or broadcast along all but the `axes`.
#[derive(Clone, Debug)]
pub(super) struct Shapes {
    pub(super) signal: Vec<usize>,
    pub(super) filter: Vec<usize>,
    /// At least one, and neither shape is 0 along any.
    pub(super) axes: Vec<usize>,
}

impl Shapes {
    /// With no `axes` given, they are those that both shapes have.
    pub(super) fn new(signal: &[usize], filter: &[usize], axes: Option<&[isize]>) -> Result<Self> {
        element_count(signal)?;
        element_count(filter)?;
        let rank = signal.len().max(filter.len());
        let mut resolved = resolve_axes(axes, rank)?;
        if axes.is_none() {
            resolved.drain(..rank - signal.len().min(filter.len()));
        }
        let invalid = |why: String| {
            Err(Error::Invalid(format!(
                "a signal of shape {signal:?} and a filter of shape {filter:?} {why}"
            )))
        };
        let widened = |shape: &[usize]| {
            // Lined up at its end, a 3×3 kernel would span the colours of an image `[h, w, 3]`.
            let along_axes = shape.len() == resolved.len();
            let is_own = |index| match along_axes {
                true => resolved.contains(&index),
                false => index + shape.len() >= rank,
            };
            let mut wide = vec![1; rank];
            zip((0..rank).filter(|&index| is_own(index)), shape)
                .for_each(|(index, &len)| wide[index] = len);
            wide
        };
        let shapes = Self { signal: widened(signal), filter: widened(filter), axes: resolved };
        if shapes.axes.is_empty() {
            return invalid("need at least one axis to convolve along".into());
        }
        for (index, (&n, &m)) in shapes.signal.iter().zip(&shapes.filter).enumerate() {
            if shapes.axes.contains(&index) {
                if n == 0 || m == 0 {
                    return invalid(format!("cannot be convolved along axis {index}, of length 0"));
                }
            } else if n != m && n != 1 && m != 1 {
                return invalid(format!(
                    "differ along axis {index}, which is not convolved; the shapes are lined up at \
                     their ends, and a length of 1 is repeated"
                ));
            }
        }
        Ok(shapes)
    }

    /// The dimensions that are not convolved.
    pub(super) fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.signal.len()).filter(|index| !self.axes.contains(index))
    }

    /// The length of the result along a dimension that is not convolved.
    pub(super) fn broadcast(&self, index: usize) -> usize {
        if self.signal[index] == 1 { self.filter[index] } else { self.signal[index] }
    }
}

/// A packed row-major array, whose dimensions of length 1 repeat to any length.
#[derive(Clone, Debug)]
pub(super) struct Packed {
    pub(super) shape: Vec<usize>,
    pub(super) strides: Vec<isize>,
    pub(super) len: usize,
}

impl Packed {
    pub(super) fn new(shape: Vec<usize>) -> Result<Self> {
        element_count(&shape)?;
        let (mut strides, len) = packed_strides(&shape);
        if len == 0 {
            // None is ever taken, and the other lengths could make their multiples overflow.
            strides.fill(0);
        }
        Ok(Self { shape, strides, len })
    }

    /// The stride along a dimension that is not convolved.
    pub(super) fn batch_stride(&self, index: usize) -> isize {
        if self.shape[index] == 1 { 0 } else { self.strides[index] }
    }
}
