//! The constants that kernels look up, computed on the host in `f64` and packed in one allocation.

use std::collections::HashMap;
use std::f64::consts::FRAC_PI_4;

use crossfft_core::{Error, Precision, Result};
use num_complex::Complex64;
use rustfft::{FftDirection, FftPlanner};

use super::integers::primitive_powers;

/// Each table starts at a multiple of this many bytes: one cache line.
const ALIGNMENT: usize = 128;

/// `exp(-2πi·k/n)`. The angle is reduced to the first octant in integers, so the error does not
/// grow with `k` or `n`.
pub(super) fn root(k: u128, n: usize) -> Complex64 {
    let n = n as u64;
    let k = u64::try_from(k).map_or_else(|_| (k % u128::from(n)) as u64, |k| k % n);
    let (octant, rest) = (k * 8 / n, k * 8 % n);
    let rest = if octant % 2 == 1 { n - rest } else { rest };
    let (sin, cos) = if rest == n {
        (0.5f64.sqrt(), 0.5f64.sqrt())
    } else {
        (FRAC_PI_4 * (rest as f64 / n as f64)).sin_cos()
    };
    let (re, im) = match octant {
        0 => (cos, sin),
        1 => (sin, cos),
        2 => (-sin, cos),
        3 => (-cos, sin),
        4 => (-cos, -sin),
        5 => (-sin, -cos),
        6 => (sin, -cos),
        _ => (cos, -sin),
    };
    Complex64::new(re, -im)
}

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
}

impl Table {
    /// The complex numbers that the table takes the room of, at most.
    fn len(&self) -> usize {
        match *self {
            Self::Powers { count, .. } => count,
            Self::Grid { rows, columns, .. } => rows * columns,
            Self::Chirp { n } | Self::RaderSpectrum { n, .. } => n,
            Self::ChirpSpectrum { m, .. } => m,
            Self::Positions(ref positions) => positions.len(),
        }
    }

    fn values(&self) -> Result<Vec<Complex64>> {
        let mut values = Vec::new();
        reserve(&mut values, self.len())?;
        let chirp = |j: usize, n: usize| root(j as u128 * j as u128, 2 * n);
        let conjugate_if = |z: Complex64, yes: bool| if yes { z.conj() } else { z };
        match *self {
            Self::Powers { n, step, count } => {
                values.extend((0..count).map(|j| root(step as u128 * j as u128, n)));
            }
            Self::Grid { n, rows, columns } => values.extend(
                (0..rows).flat_map(|row| (0..columns).map(move |j| root((row * j) as u128, n))),
            ),
            Self::Chirp { n } => values.extend((0..n).map(|j| chirp(j, n))),
            Self::ChirpSpectrum { n, m, inverse } => {
                values.resize(m, Complex64::ZERO);
                for j in 0..n {
                    let value = conjugate_if(chirp(j, n), !inverse);
                    (values[j], values[(m - j) % m]) = (value, value);
                }
                normalized_transform(&mut values, FftDirection::Forward);
            }
            Self::RaderSpectrum { n, inverse } => {
                let powers = primitive_powers(n);
                values.extend(powers.iter().map(|&j| conjugate_if(root(j as u128, n), inverse)));
                normalized_transform(&mut values, FftDirection::Inverse);
                // This bin multiplies the data's mean, which would magnify its rounding error.
                values[0] = Complex64::from(-1.0 / (n - 1) as f64);
            }
            Self::Positions(_) => {}
        }
        Ok(values)
    }
}

fn reserve<T>(vector: &mut Vec<T>, count: usize) -> Result<()> {
    vector.try_reserve(count).map_err(|_| Error::OutOfMemory {
        bytes: count as u128 * size_of::<T>() as u128,
        device: "the host".into(),
    })
}

fn normalized_transform(values: &mut [Complex64], direction: FftDirection) {
    FftPlanner::new().plan_fft(values.len(), direction).process(values);
    let len = values.len() as f64;
    values.iter_mut().for_each(|value| *value /= len);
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
        // rustfft cannot fail an allocation, so first see that all can be had at once: the result,
        // the longest table in `f64`, and three times that for the transform that makes it.
        let longest = self.offsets.keys().map(Table::len).max().unwrap_or(0);
        reserve(&mut Vec::<u8>::new(), self.bytes + 4 * longest * size_of::<Complex64>())?;
        let mut packed = Vec::new();
        reserve(&mut packed, self.bytes)?;
        packed.resize(self.bytes.max(ALIGNMENT), 0);
        for (table, start) in &self.offsets {
            let place = &mut packed[*start..];
            if let Table::Positions(positions) = table {
                let bytes: &[u8] = bytemuck::cast_slice(positions);
                place[..bytes.len()].copy_from_slice(bytes);
            }
            let values = table.values()?;
            let scalars: &[f64] = bytemuck::cast_slice(&values);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_are_right_in_every_octant_and_exact_on_the_axes() {
        for k in 0..37 {
            let expected = Complex64::cis(-std::f64::consts::TAU * k as f64 / 37.0);
            assert!((root(k, 37) - expected).norm() < 1e-15, "{k}");
        }
        assert_eq!(root(1 << 80 | 1, 4), Complex64::new(0.0, -1.0));
        assert_eq!(root(1, 8).re, -root(1, 8).im);
    }
}
