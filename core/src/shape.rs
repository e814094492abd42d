//! Shapes and axes as callers write them, checked and resolved.

use crate::problem::MAX_RANK;
use crate::{Error, Result};

/// The elements in an array. The limit on rank is checked, and so is that no product of the
/// lengths overflows when counted in bytes.
pub(crate) fn element_count(shape: &[usize]) -> Result<usize> {
    let rank = shape.len();
    if rank > MAX_RANK {
        return Err(Error::Invalid(format!(
            "{rank} dimensions are more than the limit of {MAX_RANK}"
        )));
    }
    shape
        .iter()
        .try_fold(32isize, |bytes, &len| bytes.checked_mul(len.max(1).try_into().ok()?))
        .ok_or_else(|| Error::Invalid(format!("the size of shape {shape:?} overflows")))?;
    Ok(shape.iter().product())
}

/// The positions of `axes`, in the order listed, among `rank` dimensions. A negative axis counts
/// from the end, and `None` means all of them.
pub(crate) fn resolve_axes(axes: Option<&[isize]>, rank: usize) -> Result<Vec<usize>> {
    let Some(axes) = axes else {
        return Ok((0..rank).collect());
    };
    let mut resolved = Vec::new();
    for &axis in axes {
        let position = if axis < 0 { rank.checked_add_signed(axis) } else { Some(axis as usize) };
        let Some(position) = position.filter(|&position| position < rank) else {
            return Err(Error::Invalid(format!(
                "axis {axis} is out of range for an array of {rank} dimensions"
            )));
        };
        if resolved.contains(&position) {
            return Err(Error::Invalid(format!("axis {position} is repeated in {axes:?}")));
        }
        resolved.push(position);
    }
    Ok(resolved)
}
