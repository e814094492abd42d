//! NumPy's broadcasting: shapes are aligned at their last axes, and a length of one is repeated.

use super::trace::Position;
use crate::formula::{Counter, Layout, Walk};
use crate::shape::{element_count, resolve_axes};
use crate::{Error, Result};

/// The axes that a call runs over.
pub(super) struct Space {
    shape: Vec<usize>,
    is_reduced: Vec<bool>,
    /// The axis of a bank's bands, which only the output has. The next is that of its bins, which
    /// only the inputs have. To the caller the two are one.
    bands: Option<usize>,
}

impl Space {
    /// For an elementwise call, whose inputs broadcast to its output.
    pub fn of_map<'a>(output: &[usize], inputs: impl Iterator<Item = &'a [usize]>) -> Result<Self> {
        for input in inputs {
            if !broadcasts_to(input, output) {
                return Err(Error::Invalid(format!(
                    "an input of shape {input:?} does not broadcast to the output's, {output:?}"
                )));
            }
        }
        Ok(Self { shape: output.to_vec(), is_reduced: vec![false; output.len()], bands: None })
    }

    /// For a reduction, which is along the axes that its output would be repeated along.
    pub fn of_reduction<'a>(
        output: &[usize],
        inputs: impl Iterator<Item = &'a [usize]>,
    ) -> Result<Self> {
        let shape = common_shape(inputs)?;
        if !broadcasts_to(output, &shape) {
            return Err(Error::Invalid(format!(
                "the shape {shape:?} cannot be reduced to {output:?}: an axis of the output has the \
                 length of the inputs', or 1 if it is reduced"
            )));
        }
        let is_reduced = padded(output, shape.len()).map(|len| len == 1).collect();
        Ok(Self { shape, is_reduced, bands: None })
    }

    /// For a filter bank, whose output has bands along the axis where its inputs have bins.
    pub fn of_filter<'a>(
        output: &[usize],
        inputs: impl Iterator<Item = &'a [usize]>,
        [bands, bins]: [usize; 2],
        axis: isize,
    ) -> Result<Self> {
        let mut shape = common_shape(inputs)?;
        let axis = resolve_axes(Some(&[axis]), shape.len())?[0];
        if shape[axis] != bins {
            return Err(Error::Invalid(format!(
                "the bank has {bins} bins, which axis {axis} of the shape {shape:?} does not"
            )));
        }
        shape[axis] = bands;
        if output != shape {
            return Err(Error::Invalid(format!(
                "the bank gives the shape {shape:?}, but the output has {output:?}"
            )));
        }
        element_count(&[element_count(&shape)?, bins])?;
        shape.insert(axis + 1, bins);
        let is_reduced = (0..shape.len()).map(|other| other == axis + 1).collect();
        Ok(Self { shape, is_reduced, bands: Some(axis) })
    }

    /// The elements of the axes after a bank's.
    pub fn after_bins(&self) -> usize {
        self.bands.map_or(1, |axis| self.shape[axis + 2..].iter().product())
    }

    pub fn outputs(&self) -> usize {
        self.axes(false).map(|axis| self.shape[axis]).product()
    }

    pub fn terms(&self) -> usize {
        self.axes(true).map(|axis| self.shape[axis]).product()
    }

    /// Whether the last axis that is longer than one is reduced.
    pub fn terms_are_inner(&self) -> bool {
        self.shape.iter().rposition(|&len| len > 1).is_some_and(|axis| self.is_reduced[axis])
    }

    /// The layout of a packed array of this shape.
    pub fn layout_of(&self, shape: &[usize], is_output: bool) -> Layout {
        let mut lens: Vec<_> = padded(shape, self.callers_rank()).collect();
        if let Some(bands) = self.bands {
            lens.insert(bands + usize::from(is_output), 1);
        }
        self.layout(|axis| if lens[axis] == 1 { 0 } else { lens[axis + 1..].iter().product() })
    }

    pub fn counters(&self, positions: &[Position]) -> Result<Vec<Counter>> {
        let counter = |position: &Position| {
            let (layout, len) = self.layout_along(position.axis)?;
            Ok(Counter { layout, period: position.is_signed.then_some(len) })
        };
        positions.iter().map(counter).collect()
    }

    /// The layout whose offset is the index along one of the caller's axes, and that axis's length.
    fn layout_along(&self, axis: isize) -> Result<(Layout, usize)> {
        let axis = resolve_axes(Some(&[axis]), self.callers_rank())?[0];
        let counted = axis + usize::from(self.bands.is_some_and(|bands| axis >= bands));
        Ok((self.layout(|axis| usize::from(axis == counted)), self.shape[counted]))
    }

    fn callers_rank(&self) -> usize {
        self.shape.len() - usize::from(self.bands.is_some())
    }

    fn layout(&self, stride: impl Fn(usize) -> usize) -> Layout {
        let walk = |is_reduced| {
            Walk::merged(
                self.axes(is_reduced).map(|axis| (self.shape[axis], stride(axis) as isize)),
            )
        };
        Layout { kept: walk(false), reduced: walk(true) }
    }

    fn axes(&self, is_reduced: bool) -> impl Iterator<Item = usize> {
        (0..self.shape.len()).filter(move |&axis| self.is_reduced[axis] == is_reduced)
    }
}

/// A shape with ones before it, up to `rank` axes.
fn padded(shape: &[usize], rank: usize) -> impl Iterator<Item = usize> {
    std::iter::repeat_n(1, rank - shape.len()).chain(shape.iter().copied())
}

pub(super) fn broadcasts_to(shape: &[usize], whole: &[usize]) -> bool {
    shape.len() <= whole.len()
        && padded(shape, whole.len()).zip(whole).all(|(len, &whole)| len == 1 || len == whole)
}

/// The shape that all broadcast to, with at least one axis.
fn common_shape<'a>(mut shapes: impl Iterator<Item = &'a [usize]>) -> Result<Vec<usize>> {
    let common = shapes.try_fold(vec![1], |common, shape| joined(&common, shape))?;
    element_count(&common)?;
    Ok(common)
}

/// The shape that both broadcast to.
fn joined(first: &[usize], second: &[usize]) -> Result<Vec<usize>> {
    let rank = first.len().max(second.len());
    let join = |lens| match lens {
        (1, len) | (len, 1) => Ok(len),
        (a, b) if a == b => Ok(a),
        _ => Err(Error::Invalid(format!(
            "the shapes {first:?} and {second:?} do not broadcast together"
        ))),
    };
    padded(first, rank).zip(padded(second, rank)).map(join).collect()
}
