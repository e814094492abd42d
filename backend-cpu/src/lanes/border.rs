//! Joins a circuit to the lines of a pass. Where the stored pairs of numbers are just the cells
//! that the circuit wants, they move straight there; otherwise they are repacked on the way.

use crossfft_core::Result;
use crossfft_core::problem::Domain;

use super::network::{Builder, Op, Term, links};
use crate::kernels::edge::{Access, Edge};
use crate::kernels::{Block, Cell, EdgeKernel, Kernels};
use crate::pass::Port;
use crate::step::Place;

/// How one side of a pass meets the block.
pub(super) struct Border {
    pub port: Port,
    pub access: Access,
    /// From one line to the next, in bytes.
    pub across: isize,
    /// The cell of each stored pair.
    pub cells: Vec<Cell>,
    /// The cell of the last number of a real line, if it is in no pair.
    pub tail: Option<Cell>,
    /// From each address to one worth fetching early, or zero.
    pub ahead: isize,
}

/// The way to reach `lines` lines of a port that lie `across` bytes apart.
pub(super) fn access(kernels: &Kernels, port: &Port, lines: usize, across: isize) -> Access {
    let (width, parts) = (kernels.width as isize, port.domain.parts());
    match () {
        () if lines < kernels.lanes => Access::Scattered,
        () if port.domain == Domain::Complex && !port.split && across == 2 * width => {
            Access::Columns
        }
        () if port.is_packed(kernels.width) && port.extent * parts / 2 >= kernels.lanes => {
            Access::Rows
        }
        () if across == width => Access::Planes,
        () => Access::Scattered,
    }
}

impl Border {
    pub fn new(kernels: &Kernels, port: Port, lines: usize, across: isize) -> Self {
        let access = access(kernels, &port, lines, across);
        Self { port, access, across, cells: Vec::new(), tail: None, ahead: 0 }
    }

    fn numbers(&self) -> usize {
        self.port.extent * self.port.domain.parts()
    }

    fn set_cells(&mut self, mut cells: Vec<Cell>) {
        self.tail = cells.pop_if(|_| self.numbers() % 2 == 1);
        self.cells = cells;
    }

    /// Plans the load, and returns the operations that finish it.
    pub fn feed(
        &mut self,
        builder: &mut Builder,
        mut inputs: Vec<(Cell, [Term; 2])>,
        windowed: bool,
    ) -> Result<Vec<Op>> {
        let (port, parts, pairs) =
            (self.port, self.port.domain.parts(), self.numbers().div_ceil(2));
        for term in inputs.iter_mut().flat_map(|input| &mut input.1) {
            let number = term.number as usize + (port.period - port.start) * parts;
            term.number = (number % (port.period * parts)) as u32;
            if term.number as usize >= self.numbers() || term.weight == 0.0 {
                *term = Term::ZERO;
            }
        }
        let zeros = inputs.extract_if(.., |input| input.1 == [Term::ZERO; 2]);
        let mut ops = vec![Op::Zero(zeros.map(|input| input.0).collect())];
        let mut cells = vec![0; pairs];
        let straight = inputs.len() == pairs
            && inputs.iter().all(|&(cell, terms)| {
                Term::element(terms)
                    .is_some_and(|pair| std::mem::replace(&mut cells[pair as usize], cell) == 0)
            });
        if !straight {
            let first = builder.reserve(pairs);
            cells = (first..).take(pairs).collect();
            inputs
                .iter_mut()
                .flat_map(|input| &mut input.1)
                .for_each(|term| term.number += 2 * first);
            ops.extend(builder.repack(&inputs)?);
        }
        self.set_cells(cells);
        if windowed {
            let (step, tail) = (2 / parts, self.tail.as_slice());
            let window = |cells, first, second| Op::Factor {
                links: links(cells, cells),
                first,
                step,
                window: Some(second),
            };
            ops.splice(..0, [window(&self.cells, 0, step - 1), window(tail, port.extent - 1, 0)]);
        }
        Ok(ops)
    }

    /// Plans the store, and returns the operations that come before it.
    pub fn drain(&mut self, builder: &mut Builder, outputs: &[Term]) -> Result<Vec<Op>> {
        let (start, count) = (self.port.start * self.port.domain.parts(), self.numbers());
        let stored = |number: usize| outputs[(start + number.min(count - 1)) % outputs.len()];
        let pairs = (0..count.div_ceil(2)).map(|pair| [stored(2 * pair), stored(2 * pair + 1)]);
        if let Some(cells) = pairs.clone().map(Term::element).collect() {
            self.set_cells(cells);
            return Ok(Vec::new());
        }
        let pairs: Vec<_> = (builder.reserve(pairs.len())..).zip(pairs).collect();
        self.set_cells(pairs.iter().map(|pair| pair.0).collect());
        Ok(builder.repack(&pairs)?.into())
    }

    #[inline]
    pub fn edge(&self, mut start: Place) -> Edge<'_> {
        let mut stride = self.port.stride;
        if self.port.domain == Domain::Real {
            (start.im, stride) = (start.re.wrapping_offset(stride), 2 * stride);
        }
        Edge { start, stride, across: self.across, cells: &self.cells, ahead: self.ahead }
    }

    /// Loads or stores the block's lines, the first of which starts at `start`.
    ///
    /// # Safety
    /// They are lines of the pass, and `block` has all the cells.
    #[inline]
    pub unsafe fn cross(&self, kernels: &[EdgeKernel; 4], block: Block, start: Place) {
        let edge = self.edge(start);
        if !self.cells.is_empty() {
            // SAFETY: the caller's.
            unsafe { kernels[self.access as usize](block, &edge) };
        }
        if self.tail.is_some() {
            let last = start.re.wrapping_offset(edge.stride * self.cells.len() as isize);
            let edge =
                Edge { start: Place { re: last, im: last }, cells: self.tail.as_slice(), ..edge };
            // SAFETY: the caller's.
            unsafe { kernels[Access::Scattered as usize](block, &edge) };
        }
    }
}
