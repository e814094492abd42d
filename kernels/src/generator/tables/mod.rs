//! The constants that kernels look up, computed on the host in `f64` and packed in one allocation.

mod stockham;

use std::collections::HashMap;

use crossfft_core::formula::Numbers;
use crossfft_core::math::{primitive_root, root_of_unity};
use crossfft_core::{Error, Precision, Result};
use num_complex::Complex64;

/// Each table starts at a multiple of this many bytes: one cache line.
const ALIGNMENT: usize = 128;

/// The description of a table. `ω` is `exp(-2πi/n)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Table {
    /// `ω^(step·j)` for `j < count`.
    Powers { n: usize, step: usize, count: usize },
    /// `ω^(row·column)`, row by row.
    Grid { n: usize, rows: usize, columns: usize },
    /// `exp(-πi·j²/n)` for `j < n`.
    Chirp { n: usize },
    /// The spectrum, divided by `m`, of the filter that Bluestein's algorithm convolves with.
    ChirpSpectrum { n: usize, m: usize, inverse: bool },
    /// The inverse transform of `ω^(±g^j)` that Rader's algorithm multiplies by, for a prime `n`.
    RaderSpectrum { n: usize, inverse: bool },
    /// 32-bit positions in shared memory.
    Positions(Vec<i32>),
    /// The caller's own real numbers.
    Given(Numbers),
}

impl Table {
    fn len(&self) -> usize {
        match *self {
            Self::Powers { count, .. } => count,
            Self::Grid { rows, columns, .. } => rows * columns,
            Self::Chirp { n } => n,
            Self::RaderSpectrum { n, .. } => n - 1,
            Self::ChirpSpectrum { m, .. } => m,
            Self::Positions(ref positions) => positions.len(),
            Self::Given(Numbers(ref numbers)) => numbers.len(),
        }
    }

    /// The entries of a table of complex numbers.
    fn values(&self) -> Result<Vec<Complex64>> {
        let mut values = with_capacity(self.len())?;
        let conjugate_if = |z: Complex64, yes: bool| if yes { z.conj() } else { z };
        match *self {
            Self::Powers { n, step, count } => values.extend((0..count).map(|j| root(step, j, n))),
            Self::Grid { n, rows, columns } => {
                values.extend((0..rows).flat_map(|i| (0..columns).map(move |j| root(i, j, n))));
            }
            Self::Chirp { n } => values.extend((0..n).map(|j| root(j, j, 2 * n))),
            Self::ChirpSpectrum { n, m, inverse } => {
                values.resize(m, Complex64::ZERO);
                for j in 0..n {
                    let tap = conjugate_if(root(j, j, 2 * n), !inverse);
                    (values[j], values[(m - j) % m]) = (tap, tap);
                }
                values = normalized_spectrum(values)?;
            }
            Self::RaderSpectrum { n, inverse } => {
                // An inverse transform is the conjugate of the forward one of the conjugates.
                let taps = generator_powers(n).map(|j| conjugate_if(root_of_unity(j, n), !inverse));
                values.extend(taps);
                values = normalized_spectrum(values)?;
                values.iter_mut().for_each(|bin| *bin = bin.conj());
                // This bin multiplies the data's mean, which would magnify its rounding error.
                values[0] = Complex64::from(-1.0 / (n - 1) as f64);
            }
            Self::Positions(_) | Self::Given(_) => {}
        }
        Ok(values)
    }
}

/// `exp(-2πi·a·b/n)`.
fn root(a: usize, b: usize, n: usize) -> Complex64 {
    let exponent = a.checked_mul(b).unwrap_or_else(|| (a as u128 * b as u128 % n as u128) as usize);
    root_of_unity(exponent, n)
}

/// `g⁰, g¹, ..., g^(p-2)` modulo the prime `p`, for its least primitive root `g`.
pub(super) fn generator_powers(p: usize) -> impl Iterator<Item = usize> {
    let generator = primitive_root(p);
    std::iter::successors(Some(1), move |power| Some(power * generator % p)).take(p - 1)
}

fn with_capacity<T>(count: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(count).map_err(|_| Error::OutOfMemory {
        bytes: count as u128 * size_of::<T>() as u128,
        device: "the host".into(),
    })?;
    Ok(vector)
}

/// The forward transform, divided by its length.
fn normalized_spectrum(values: Vec<Complex64>) -> Result<Vec<Complex64>> {
    let len = values.len();
    let mut scratch = with_capacity(len)?;
    scratch.resize(len, Complex64::ZERO);
    let mut spectrum = stockham::forward(values, scratch);
    spectrum.iter_mut().for_each(|bin| *bin /= len as f64);
    Ok(spectrum)
}

/// The tables of one recipe, each stored once.
#[derive(Debug)]
pub(super) struct Tables {
    precision: Precision,
    offsets: HashMap<Table, usize>,
    bytes: usize,
}

impl Tables {
    pub fn new(precision: Precision) -> Self {
        Self { precision, offsets: HashMap::new(), bytes: 0 }
    }

    /// Where a table starts, in its own elements from the start of the allocation.
    pub fn offset(&mut self, table: Table) -> i64 {
        let element = match table {
            Table::Positions(_) => size_of::<i32>(),
            Table::Given(_) => self.precision.bytes(),
            _ => 2 * self.precision.bytes(),
        };
        let start = *self.offsets.entry(table).or_insert_with_key(|table| {
            let start = self.bytes;
            self.bytes += (table.len() * element).next_multiple_of(ALIGNMENT);
            start
        });
        (start / element) as i64
    }

    /// Computes every table. The result is never empty, as a device may refuse that.
    pub fn pack(self) -> Result<Vec<u8>> {
        let mut packed = with_capacity(self.bytes)?;
        packed.resize(self.bytes.max(ALIGNMENT), 0);
        for (table, start) in &self.offsets {
            let place = &mut packed[*start..];
            if let Table::Positions(positions) = table {
                let bytes: &[u8] = bytemuck::cast_slice(positions);
                place[..bytes.len()].copy_from_slice(bytes);
                continue;
            }
            let values;
            let scalars: &[f64] = if let Table::Given(Numbers(numbers)) = table {
                numbers
            } else {
                values = table.values()?;
                bytemuck::cast_slice(&values)
            };
            for (to, &value) in place.chunks_exact_mut(self.precision.bytes()).zip(scalars) {
                match self.precision {
                    Precision::Single => to.copy_from_slice(&(value as f32).to_ne_bytes()),
                    _ => to.copy_from_slice(&value.to_ne_bytes()),
                }
            }
        }
        Ok(packed)
    }
}
