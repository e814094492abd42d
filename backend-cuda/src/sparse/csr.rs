//! A sparse matrix on the device. It is checked on the host, as cuSPARSE trusts every index.

use crossfft_core::backend::RawView;
use crossfft_core::{Buffer, Element, Error, FftBackend, Result};

use crate::Cuda;
use crate::memory::CudaMemory;

/// Indices are 32-bit on the device.
const MOST: usize = i32::MAX as usize;

/// A matrix in compressed sparse row form, on a device that it keeps alive.
#[derive(Debug)]
pub struct CsrMatrix<E: Element> {
    shape: [usize; 2],
    stored: usize,
    pub(super) offsets: CudaMemory,
    pub(super) columns: CudaMemory,
    /// Never empty, since cuSPARSE does not promise to scale `y` then: one zero stands in.
    pub(super) values: Buffer<E, Cuda>,
}

impl<E: Element> CsrMatrix<E> {
    /// Uploads the matrix of this `[rows, columns]` whose row `r` has `values[k]` in column
    /// `columns[k]`, for `k` in `offsets[r]..offsets[r + 1]`. These are SciPy's `data`, `indices`
    /// and `indptr`, in canonical format.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless the offsets rise from 0 to the count of values, the columns of
    /// each row rise strictly and are within the shape, and every size is from 1 to 2^31 - 1 (there
    /// may be no values).
    pub fn new(
        device: &Cuda,
        shape: [usize; 2],
        offsets: &[usize],
        columns: &[usize],
        values: &[E],
    ) -> Result<Self> {
        check(shape, offsets, columns, values.len()).map_err(Error::Invalid)?;
        let (stored, zero) = (values.len(), [E::default()]);
        let (offsets, columns, values) = if stored == 0 {
            let offsets = upload(device, (0..offsets.len()).map(|row| row.min(1)))?;
            (offsets, &[0][..], &zero[..])
        } else {
            (upload(device, offsets.iter().copied())?, columns, values)
        };
        let columns = upload(device, columns.iter().copied())?;
        Ok(Self { shape, stored, offsets, columns, values: Buffer::from_slice(device, values)? })
    }

    /// Uploads the elements of a row-major matrix that are not zero.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `dense` does not have this `[rows, columns]`.
    pub fn from_dense(device: &Cuda, shape: [usize; 2], dense: &[E]) -> Result<Self> {
        let [rows, width] = shape;
        if dense.is_empty() || rows.checked_mul(width) != Some(dense.len()) {
            let why = format!("{} elements are not a {rows}×{width} matrix", dense.len());
            return Err(Error::Invalid(why));
        }
        let is_stored = |value: &E| *value != E::default();
        let stored = dense.iter().filter(|value| is_stored(value)).count();
        let (mut offsets, mut columns, mut values) =
            (room(rows + 1)?, room(stored)?, room(stored)?);
        offsets.push(0);
        for row in dense.chunks(width) {
            for (column, value) in row.iter().enumerate().filter(|entry| is_stored(entry.1)) {
                columns.push(column);
                values.push(*value);
            }
            offsets.push(values.len());
        }
        Self::new(device, shape, &offsets, &columns, &values)
    }

    /// Its rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// The number of elements that it stores.
    pub fn stored(&self) -> usize {
        self.stored
    }
}

fn check(
    shape: [usize; 2],
    offsets: &[usize],
    columns: &[usize],
    values: usize,
) -> Result<(), String> {
    let [rows, width] = shape;
    if shape.iter().any(|size| !(1..=MOST).contains(size)) || values > MOST {
        return Err(format!(
            "a {rows}×{width} matrix of {values} values has a size outside 1..={MOST}"
        ));
    }
    if offsets.len() != rows + 1 {
        return Err(format!("{rows} rows need {} offsets, not {}", rows + 1, offsets.len()));
    }
    if columns.len() != values {
        return Err(format!("there are {} column indices but {values} values", columns.len()));
    }
    if (offsets[0], offsets[rows]) != (0, values) {
        let (first, last) = (offsets[0], offsets[rows]);
        return Err(format!("the offsets run from {first} to {last}, not from 0 to {values}"));
    }
    for (row, (&start, &end)) in offsets.iter().zip(&offsets[1..]).enumerate() {
        let Some(columns) = columns.get(start..end) else {
            return Err(format!("row {row} has the offsets {start}..{end}, of {values} values"));
        };
        if let Some(column) = columns.iter().find(|&&column| column >= width) {
            return Err(format!("row {row} has column {column}, but there are {width} columns"));
        }
        if let Some([before, after]) = columns.windows(2).find(|pair| pair[0] >= pair[1]) {
            return Err(format!("row {row} has column {after} after column {before}"));
        }
    }
    Ok(())
}

fn room<T>(len: usize) -> Result<Vec<T>> {
    let (mut vector, bytes) = (Vec::new(), len as u128 * size_of::<T>() as u128);
    vector
        .try_reserve_exact(len)
        .map_err(|_| Error::OutOfMemory { bytes, device: "the host".into() })?;
    Ok(vector)
}

fn upload(device: &Cuda, indices: impl ExactSizeIterator<Item = usize>) -> Result<CudaMemory> {
    let mut narrow = room(indices.len())?;
    narrow.extend(indices.map(|index| index as i32));
    let bytes = bytemuck::cast_slice(&narrow);
    let memory = device.allocate(bytes.len())?;
    // SAFETY: the memory is new, is this queue's, and has the length of `bytes`.
    unsafe { device.upload(bytes, RawView::new(&memory, 0)) }?;
    Ok(memory)
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn a_well_formed_matrix_passes() {
        assert_eq!(check([3, 4], &[0, 2, 2, 3], &[0, 3, 1], 3), Ok(()));
        assert_eq!(check([1, 1], &[0, 0], &[], 0), Ok(()));
    }

    #[test]
    fn each_fault_is_named() {
        let refuses = |shape, offsets: &[usize], columns: &[usize], values, words: &str| {
            let message = check(shape, offsets, columns, values).unwrap_err();
            assert!(message.contains(words), "{message}");
        };
        refuses([0, 4], &[0], &[], 0, "0×4");
        refuses([usize::MAX, 4], &[0], &[], 0, "outside");
        refuses([2, 4], &[0, 1], &[0], 1, "3 offsets, not 2");
        refuses([1, 4], &[0, 2], &[0], 2, "1 column indices but 2 values");
        refuses([1, 4], &[1, 2], &[0, 1], 2, "from 1 to 2");
        refuses([1, 4], &[0, 1], &[0, 1], 2, "from 0 to 1");
        refuses([3, 4], &[0, 2, 1, 2], &[0, 1], 2, "row 1 has the offsets 2..1");
        refuses([2, 4], &[0, 9, 2], &[0, 1], 2, "row 0 has the offsets 0..9");
        refuses([1, 4], &[0, 1], &[4], 1, "column 4");
        refuses([1, 4], &[0, 2], &[2, 1], 2, "column 1 after column 2");
        refuses([1, 4], &[0, 2], &[2, 2], 2, "column 2 after column 2");
    }
}
