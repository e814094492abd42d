//! The list of operations that transforms a block, and the tools that put one together.
//!
//! A network says in which cell it wants each input and where it leaves each output. Whoever fills
//! those cells does the reordering on the way, so no operation only permutes.

use crossfft_core::Result;
use num_complex::Complex64;

use crate::cost::Costs;
use crate::kernels::cells::{Link, Pair};
use crate::kernels::sweep::Job;
use crate::kernels::{Cell, Kernels, SweepKernel};
use crate::memory::Table;
use crate::step::Slot;

/// The memory that a stage fetches while it computes, so that the moves find it in the cache.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Nothing,
    /// The input of the next block.
    Input,
    /// The output of this block.
    Output,
    /// This block's share of what the pass says is upcoming.
    Upcoming(Slot, isize),
}

/// One stage of butterflies.
pub(super) struct Stage {
    pub kernel: SweepKernel,
    pub radix: usize,
    pub inverse: bool,
    pub jobs: Vec<Job>,
    /// The cells from one point of a butterfly to the next.
    pub leg: usize,
    pub twiddles: Option<Table>,
    pub roots: Option<Table>,
    /// Whether it reads, and whether it writes, the caller's array instead of the block.
    pub direct: [bool; 2],
    pub stream: Stream,
}

/// A call of the kernel of the same name.
pub(super) enum Op {
    Stage(Stage),
    Zero(Vec<Cell>),
    Multiply(Vec<Link>, Table),
    Add(Vec<Pair>),
    Repack(Vec<Pair>, Table),
    Untangle(Vec<[Link; 2]>, Table),
    /// Link `i` takes the factor's element `first + i * step`; a window has the distance in
    /// elements to the weight of the imaginary part.
    Factor {
        links: Vec<Link>,
        first: usize,
        step: usize,
        window: Option<usize>,
    },
}

/// A transform of complex cells.
pub(super) struct Network {
    pub inputs: Vec<Cell>,
    pub ops: Vec<Op>,
    pub outputs: Vec<Cell>,
}

/// A multiple of one real number of a line or of a block, where a complex element is two numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Term {
    pub number: u32,
    pub weight: f64,
}

impl Term {
    /// In a block, number 0 is in a cell that is kept for zeros.
    pub const ZERO: Self = Self { number: 0, weight: 0.0 };

    pub fn of(number: usize) -> Self {
        Self { number: number as u32, weight: 1.0 }
    }

    /// The two parts of a complex element.
    pub fn parts(element: Cell) -> [Self; 2] {
        [Self::of(2 * element as usize), Self::of(2 * element as usize + 1)]
    }

    pub fn times(self, weight: f64) -> Self {
        Self { weight: self.weight * weight, ..self }
    }

    /// The element whose parts these are, if they are just that.
    pub fn element(terms: [Self; 2]) -> Option<Cell> {
        Some(terms[0].number / 2).filter(|&element| terms == Self::parts(element))
    }
}

/// A transform of a line of real numbers.
pub(super) struct Circuit {
    /// The numbers of the line that each cell is to start with.
    pub inputs: Vec<(Cell, [Term; 2])>,
    pub ops: Vec<Op>,
    /// The number of the block that is each number of the result.
    pub outputs: Vec<Term>,
}

/// Inputs that take the complex elements of a line in order.
pub(super) fn fed(cells: &[Cell]) -> Vec<(Cell, [Term; 2])> {
    cells.iter().zip(0..).map(|(&cell, element)| (cell, Term::parts(element))).collect()
}

/// The numbers of some cells.
pub(super) fn numbers(cells: &[Cell]) -> Vec<Term> {
    cells.iter().flat_map(|&cell| Term::parts(cell)).collect()
}

pub(super) fn links(from: &[Cell], to: &[Cell]) -> Vec<Link> {
    from.iter().zip(to).map(|(&from, &to)| Link { from, to }).collect()
}

/// Hands out the cells of one block.
pub(super) struct Builder<'a> {
    pub kernels: &'static Kernels,
    pub costs: &'a mut Costs,
    /// The strides of the input and the output, where a stage could use them as they lie.
    pub strides: [Option<usize>; 2],
    pub cells: usize,
    pub table_bytes: usize,
    /// The algorithms used, for people to read.
    pub notes: Vec<String>,
}

impl<'a> Builder<'a> {
    pub fn new(
        kernels: &'static Kernels,
        costs: &'a mut Costs,
        strides: [Option<usize>; 2],
    ) -> Self {
        Self { kernels, costs, strides, cells: 1, table_bytes: 0, notes: Vec::new() }
    }

    /// The first of `count` new cells.
    pub fn reserve(&mut self, count: usize) -> Cell {
        self.cells += count;
        self.table_bytes += count * size_of::<[Job; 2]>();
        (self.cells - count) as Cell
    }

    pub fn table(&mut self, count: usize, entry: &dyn Fn(usize) -> Complex64) -> Result<Table> {
        self.table_bytes += count * self.kernels.element();
        Table::new(self.kernels.width, count, entry)
    }

    /// `to[i] = from[i] * factor(i)`, as far as both lists go.
    pub fn multiply(
        &mut self,
        from: &[Cell],
        to: &[Cell],
        factor: &dyn Fn(usize) -> Complex64,
    ) -> Result<Op> {
        let links = links(from, to);
        let factors = self.table(links.len(), factor)?;
        Ok(Op::Multiply(links, factors))
    }

    /// Fills cells with numbers of the block.
    pub fn repack(&mut self, cells: &[(Cell, [Term; 2])]) -> Result<[Op; 2]> {
        let source = |term: Term| if term.weight == 0.0 { 0 } else { term.number };
        let pairs = cells.iter().map(|&(to, terms)| Pair { from: terms.map(source), to }).collect();
        let weights = |i: usize| Complex64::new(cells[i].1[0].weight, cells[i].1[1].weight);
        Ok([Op::Zero(vec![0]), Op::Repack(pairs, self.table(cells.len(), &weights)?)])
    }

    /// Drops the imaginary parts of some cells, and weights their real parts.
    pub fn make_real(&mut self, cells: &[Cell], weight: f64) -> Result<[Op; 2]> {
        let real = |&cell: &Cell| (cell, [Term::parts(cell)[0].times(weight), Term::ZERO]);
        self.repack(&cells.iter().map(real).collect::<Vec<_>>())
    }
}
