//! Makes tables in a plan's precision, and keeps count of their memory.

use std::ops::{Deref, DerefMut};
use std::slice;

use crossfft_core::{Precision, Result};
use crossfft_cpu_simd::{AlignedBytes, Kernels, Table};
use num_complex::Complex64;

use crate::isa::InstructionSet;
use crate::memory::zeroed_bytes;

/// The source of one plan's tables.
pub(crate) struct Tables {
    pub precision: Precision,
    /// About how much memory they take so far.
    pub bytes: usize,
    /// Gives the forward transform of a line, which takes a plan of its own.
    pub spectrum: fn(Draft) -> Result<Draft>,
}

/// Fills a table from its start. What is not filled stays zero.
pub(crate) enum Writer<'a> {
    Single(slice::IterMut<'a, [f32; 2]>),
    Double(slice::IterMut<'a, [f64; 2]>),
}

impl Writer<'_> {
    #[inline]
    pub fn push(&mut self, Complex64 { re, im }: Complex64) {
        const FULL: &str = "the table has room for all its entries";
        match self {
            Self::Single(entries) => *entries.next().expect(FULL) = [re as f32, im as f32],
            Self::Double(entries) => *entries.next().expect(FULL) = [re, im],
        }
    }
}

impl Tables {
    pub fn kernels(&self, set: InstructionSet) -> &'static Kernels {
        set.kernels(self.precision)
    }

    /// A table of `count` complex numbers, and a zero after them.
    #[inline]
    pub fn write(&mut self, count: usize, fill: impl FnOnce(&mut Writer)) -> Result<Table> {
        let bytes = room(count, self.precision);
        let memory = zeroed_bytes(bytes)?;
        let start = memory.start().as_ptr();
        // SAFETY: the memory is new, aligned, and holds `count` entries of zeros.
        fill(&mut unsafe {
            match self.precision {
                Precision::Single => {
                    Writer::Single(slice::from_raw_parts_mut(start.cast(), count).iter_mut())
                }
                _ => Writer::Double(slice::from_raw_parts_mut(start.cast(), count).iter_mut()),
            }
        });
        self.bytes += bytes;
        Ok(memory.into())
    }

    /// The table of `entry(0)` to `entry(count - 1)`.
    #[inline]
    pub fn of(&mut self, count: usize, entry: impl Fn(usize) -> Complex64) -> Result<Table> {
        self.write(count, |table| (0..count).for_each(|index| table.push(entry(index))))
    }

    /// The table of a draft. It is rounded where it lies, as fresh pages are most of the cost of a
    /// long table.
    pub fn finish(&mut self, Draft { mut memory, len }: Draft) -> Table {
        let bytes = room(len, self.precision);
        if self.precision == Precision::Single {
            let start = memory.start();
            for index in 0..=len {
                // SAFETY: these are the entries and their zero. Each is read before it is overwritten.
                unsafe {
                    let entry = start.cast::<[f64; 2]>().add(index).read();
                    start.cast::<[f32; 2]>().add(index).write(entry.map(|part| part as f32));
                }
            }
            memory.truncate(bytes);
        }
        self.bytes += bytes;
        memory.into()
    }
}

fn room(count: usize, precision: Precision) -> usize {
    count.saturating_add(1).saturating_mul(2 * precision.bytes())
}

/// A table in `f64`, while it is being worked out.
pub(crate) struct Draft {
    memory: AlignedBytes,
    len: usize,
}

impl Draft {
    pub fn zeros(len: usize) -> Result<Self> {
        Ok(Self { memory: zeroed_bytes(room(len, Precision::Double))?, len })
    }
}

impl Deref for Draft {
    type Target = [Complex64];

    fn deref(&self) -> &[Complex64] {
        // SAFETY: the memory has `len` entries, and any bits are a number.
        unsafe { slice::from_raw_parts(self.memory.start().as_ptr().cast(), self.len) }
    }
}

impl DerefMut for Draft {
    fn deref_mut(&mut self) -> &mut [Complex64] {
        // SAFETY: as for `deref`, and the draft owns them.
        unsafe { slice::from_raw_parts_mut(self.memory.start().as_ptr().cast(), self.len) }
    }
}
