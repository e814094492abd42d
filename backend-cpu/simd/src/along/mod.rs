//! Kernels that are vectorised along packed lines.
//!
//! Where a line is not a whole number of vectors, the last vector steps back so as to end with the
//! last element, and repeats some of the one before.

pub mod cooley_tukey;
pub mod direct;
pub mod elementwise;
pub mod in_registers;
pub mod makhoul;
pub mod matrix;
pub mod real;
pub mod straight_line;

/// Some lines of an input and of an output. Distances are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    /// How many lines.
    pub lines: usize,
    /// From one line to the next, in the input and in the output.
    pub distances: [isize; 2],
}

impl Batch {
    /// A single line.
    pub const ONE: Self = Self { lines: 1, distances: [0; 2] };

    /// Calls `work` with the start of each line in both arrays.
    #[inline(always)]
    pub fn each(self, mut from: *mut u8, mut to: *mut u8, mut work: impl FnMut(*mut u8, *mut u8)) {
        for _ in 0..self.lines {
            work(from, to);
            from = from.wrapping_offset(self.distances[0]);
            to = to.wrapping_offset(self.distances[1]);
        }
    }
}
