//! Joins a program to the lines of a pass. Where the stored pairs of numbers are just the cells
//! that the program wants, they move straight there; otherwise they are repacked on the way.

use crossfft_core::Result;
use crossfft_core::problem::Domain;
use crossfft_cpu_simd::across::transfer::{Access, Lines, TransferKernel};
use crossfft_cpu_simd::across::{Block, Cell, Place};

use super::program::{Builder, Filling, Operation, Term, links};
use crate::pass::Layout;

/// The load or the store of a block.
pub(super) struct Transfer {
    pub layout: Layout,
    pub access: Access,
    /// From one line to the next, in bytes.
    pub distance: isize,
    /// The cell of each stored pair. It is empty where a stage does the moving.
    pub cells: Vec<Cell>,
    /// The cell of the last number of a real line, if it is in no pair.
    pub unpaired: Option<Cell>,
    /// From each address to one worth fetching early, or zero.
    pub prefetch_offset: isize,
}

impl Transfer {
    pub fn new(layout: Layout, access: Access, distance: isize) -> Self {
        Self { layout, access, distance, cells: Vec::new(), unpaired: None, prefetch_offset: 0 }
    }

    fn set_cells(&mut self, mut cells: Vec<Cell>) {
        self.unpaired = cells.pop_if(|_| self.layout.numbers() % 2 == 1);
        self.cells = cells;
    }

    /// Plans the load, and returns the operations that finish it.
    pub fn plan_load(
        &mut self,
        builder: &mut Builder,
        mut inputs: Vec<Filling>,
    ) -> Result<Vec<Operation>> {
        inputs
            .iter_mut()
            .flat_map(|input| &mut input.1)
            .for_each(|term| *term = self.stored(*term));
        let zeros = inputs.extract_if(.., |input| input.1 == [Term::ZERO; 2]);
        let mut operations = vec![Operation::Zero(zeros.map(|input| input.0).collect())];
        let pairs = self.layout.numbers().div_ceil(2);
        if let Some(cells) = cell_of_each_pair(&inputs, pairs) {
            self.set_cells(cells);
            return Ok(operations);
        }
        let first = builder.reserve(pairs);
        inputs.iter_mut().flat_map(|input| &mut input.1).for_each(|term| term.number += 2 * first);
        operations.extend(builder.repack(&inputs)?);
        self.set_cells((first..).take(pairs).collect());
        Ok(operations)
    }

    /// A term of the logical line as one of the stored numbers, or zero where the line is padded.
    fn stored(&self, term: Term) -> Term {
        let Layout { domain, start, period, .. } = self.layout;
        let (number, start) = (term.number as usize, start * domain.parts());
        let number =
            if number >= start { number - start } else { number + period * domain.parts() - start };
        match number < self.layout.numbers() && term.weight != 0.0 {
            true => Term { number: number as u32, ..term },
            false => Term::ZERO,
        }
    }

    /// The operations that multiply the loaded numbers by a window.
    pub fn window(&self) -> [Operation; 2] {
        let step = 2 / self.layout.domain.parts();
        let weigh = |cells, first, second| Operation::ApplyFactor {
            links: links(cells, cells),
            first,
            step,
            second_weight: Some(second),
        };
        [
            weigh(&self.cells, 0, step - 1),
            weigh(self.unpaired.as_slice(), self.layout.extent - 1, 0),
        ]
    }

    /// Plans the store, and returns the operations that come before it.
    pub fn plan_store(
        &mut self,
        builder: &mut Builder,
        outputs: &[Term],
    ) -> Result<Vec<Operation>> {
        let (start, count) =
            (self.layout.start * self.layout.domain.parts(), self.layout.numbers());
        let stored = |number: usize| {
            let index = start + number.min(count - 1);
            outputs[if index < outputs.len() { index } else { index - outputs.len() }]
        };
        let pairs = (0..count.div_ceil(2)).map(|pair| [stored(2 * pair), stored(2 * pair + 1)]);
        if let Some(cells) = pairs.clone().map(Term::element).collect() {
            self.set_cells(cells);
            return Ok(Vec::new());
        }
        let fillings: Vec<_> = (builder.reserve(pairs.len())..).zip(pairs).collect();
        self.set_cells(fillings.iter().map(|filling| filling.0).collect());
        Ok(builder.repack(&fillings)?.into())
    }

    /// The lines of a block, the first of which starts at `start`.
    #[inline]
    pub fn lines(&self, mut start: Place) -> Lines<'_> {
        let mut stride = self.layout.stride;
        if self.layout.domain == Domain::Real {
            (start.im, stride) = (start.re.wrapping_offset(stride), 2 * stride);
        }
        let Self { distance, prefetch_offset, .. } = *self;
        Lines { start, stride, distance, cells: &self.cells, prefetch_offset }
    }

    /// Loads or stores the block's lines, the first of which starts at `start`.
    ///
    /// # Safety
    /// They are lines of the pass, and `block` has all the cells.
    #[inline]
    pub unsafe fn run(&self, kernels: &[TransferKernel; 4], block: Block, start: Place) {
        let lines = self.lines(start);
        if !self.cells.is_empty() {
            // SAFETY: the access was chosen for the way that these lines lie.
            unsafe { kernels[self.access as usize](block, &lines) };
        }
        if self.unpaired.is_some() {
            let last = start.re.wrapping_offset(lines.stride * self.cells.len() as isize);
            let lines = Lines {
                start: Place { re: last, im: last },
                cells: self.unpaired.as_slice(),
                ..lines
            };
            // SAFETY: both parts of this pair are the line's last number.
            unsafe { kernels[Access::Scattered as usize](block, &lines) };
        }
    }
}

/// The cell that wants each stored pair just as it is, if each pair has one and no cell wants more.
fn cell_of_each_pair(inputs: &[Filling], pairs: usize) -> Option<Vec<Cell>> {
    if inputs.len() != pairs {
        return None;
    }
    let mut cells = vec![None; pairs];
    for &(cell, terms) in inputs {
        cells[Term::element(terms)? as usize] = Some(cell);
    }
    cells.into_iter().collect()
}
