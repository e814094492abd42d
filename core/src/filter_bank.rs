//! [`FilterBank`]: a sparse matrix, stored by rows.

use std::sync::Arc;

use crate::formula::SparseRows;
use crate::{Error, Real, Result};

/// A kernel counts bands, bins and weights in 32 bits.
const MAX_COUNT: usize = i32::MAX as usize;

/// A real matrix of `[bands, bins]`, sparse or banded, for [`Ops::filter_bank_into`](crate::Ops::filter_bank_into)
/// to apply along an axis.
///
/// It belongs to no device or precision. An `Ops` copies it to its device on the first call with
/// each shape. A clone shares the weights.
#[derive(Clone, Debug)]
pub struct FilterBank {
    pub(crate) rows: Arc<SparseRows>,
    bins: usize,
}

impl FilterBank {
    /// Takes the weights that are not zero from a row-major matrix.
    ///
    /// # Errors
    /// [`Error::Invalid`] if there are not `bands · bins` weights, or as for
    /// [`from_entries`](Self::from_entries).
    pub fn from_dense<T: Real>([bands, bins]: [usize; 2], weights: &[T]) -> Result<Self> {
        if bands.checked_mul(bins) != Some(weights.len()) {
            let len = weights.len();
            return Err(Error::Invalid(format!(
                "{len} weights are not a matrix of {bands} bands and {bins} bins"
            )));
        }
        let entry = |(place, &weight): (usize, &T)| (place / bins, place % bins, weight);
        Self::from_entries([bands, bins], weights.iter().enumerate().map(entry))
    }

    /// Takes `(band, bin, weight)` entries, in any order. Those at one place add up.
    ///
    /// # Errors
    /// [`Error::Invalid`] if an entry is outside the matrix or not finite, or if there are 2³¹ bands,
    /// bins or entries.
    pub fn from_entries<T: Real>(
        [bands, bins]: [usize; 2],
        entries: impl IntoIterator<Item = (usize, usize, T)>,
    ) -> Result<Self> {
        let mut kept = Vec::new();
        for (band, bin, weight) in entries {
            if band >= bands || bin >= bins || !weight.is_finite() {
                return Err(Error::Invalid(format!(
                    "a bank of {bands} bands and {bins} bins cannot have the weight {weight} at \
                     band {band}, bin {bin}"
                )));
            }
            kept.extend((!weight.is_zero()).then_some((band, bin, weight.into_f64())));
        }
        if bands.max(bins).max(kept.len()) > MAX_COUNT {
            return Err(Error::Invalid(format!(
                "a bank of {bands} bands, {bins} bins and {} weights is past the limit of \
                 {MAX_COUNT} of each",
                kept.len()
            )));
        }
        kept.sort_by_key(|&(band, bin, _)| (band, bin));
        let mut starts = crate::memory::zeroed_vec(bands + 1)?;
        for (band, start) in starts.iter_mut().enumerate() {
            *start = kept.partition_point(|entry| entry.0 < band) as u32;
        }
        let rows = SparseRows {
            starts,
            bins: kept.iter().map(|entry| entry.1 as u32).collect(),
            weight_bits: kept.iter().map(|entry| entry.2.to_bits()).collect(),
        };
        Ok(Self { rows: Arc::new(rows), bins })
    }

    /// `[bands, bins]`.
    pub fn shape(&self) -> [usize; 2] {
        [self.rows.bands(), self.bins]
    }
}
