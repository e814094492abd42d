//! The list of operations that transforms a block, and the tools that put one together.
//!
//! A program says in which cell it wants each input and where it leaves each output. Whoever fills
//! those cells does the reordering on the way, so no operation only permutes.

use crossfft_core::Result;
use crossfft_cpu_simd::across::Cell;
use crossfft_cpu_simd::across::cells::{Link, Merge};
use crossfft_cpu_simd::across::stage::{Site, StageKernel};
use crossfft_cpu_simd::{Kernels, Table};
use num_complex::Complex64;

use crate::recipe::algorithm::Across;
use crate::tables::maker::Tables;

/// The cell that is kept for zeros.
const ZERO_CELL: Cell = 0;

/// The memory that a stage fetches while it computes, so that a later move finds it in the cache.
#[derive(Clone, Copy)]
pub(super) enum Prefetch {
    Nothing,
    /// The input of the next block.
    Input,
    /// The output of this block.
    Output,
}

/// One stage of butterflies.
pub(super) struct BlockStage {
    pub kernel: StageKernel,
    pub radix: usize,
    pub inverse: bool,
    pub sites: Vec<Site>,
    /// The cells from one point of a butterfly to the next.
    pub butterfly_stride: usize,
    pub twiddles: Option<Table>,
    pub roots: Option<Table>,
    /// Whether it reads the caller's input instead of the block.
    pub reads_input: bool,
    /// Whether it writes the caller's output instead of the block.
    pub writes_output: bool,
    pub stream: Prefetch,
}

/// A call of the kernel of the same name.
pub(super) enum Operation {
    Stage(BlockStage),
    Zero(Vec<Cell>),
    Multiply(Vec<Link>, Table),
    Add(Vec<Merge>),
    Repack(Vec<Merge>, Table),
    SplitPairs(Vec<[Link; 2]>, Table),
    /// Link `i` takes the factor's element `first + i * step`. A window has the distance in
    /// elements to the weight of the imaginary part.
    ApplyFactor {
        links: Vec<Link>,
        first: usize,
        step: usize,
        second_weight: Option<usize>,
    },
}

/// A transform of complex cells.
pub(super) struct ComplexProgram {
    pub inputs: Vec<Cell>,
    pub operations: Vec<Operation>,
    pub outputs: Vec<Cell>,
}

/// A multiple of one real number of a line or of a block, where a complex element is two numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Term {
    pub number: u32,
    pub weight: f64,
}

impl Term {
    pub const ZERO: Self = Self { number: 2 * ZERO_CELL, weight: 0.0 };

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

/// A cell, and the two numbers that fill it.
pub(super) type Filling = (Cell, [Term; 2]);

/// A transform of a whole line, as real numbers.
pub(super) struct LineProgram {
    /// The numbers of the line that each cell is to start with.
    pub inputs: Vec<Filling>,
    pub operations: Vec<Operation>,
    /// The number of the block that is each number of the result.
    pub outputs: Vec<Term>,
}

/// Inputs that take the complex elements of a line in order.
pub(super) fn in_order(cells: &[Cell]) -> Vec<Filling> {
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
    pub recipe: &'a Across,
    pub kernels: &'static Kernels,
    pub tables: &'a mut Tables,
    pub cells: usize,
}

impl<'a> Builder<'a> {
    pub fn new(tables: &'a mut Tables, recipe: &'a Across) -> Self {
        Self { recipe, kernels: tables.kernels(recipe.set), tables, cells: ZERO_CELL as usize + 1 }
    }

    /// The first of `count` new cells.
    pub fn reserve(&mut self, count: usize) -> Cell {
        self.cells += count;
        // This stands for the lists that name them.
        self.tables.bytes += count * size_of::<[Site; 2]>();
        (self.cells - count) as Cell
    }

    /// `to[i] = from[i] * factor(i)`, as far as both lists go.
    pub fn multiply(
        &mut self,
        from: &[Cell],
        to: &[Cell],
        factor: &dyn Fn(usize) -> Complex64,
    ) -> Result<Operation> {
        let links = links(from, to);
        let factors = self.tables.of(links.len(), factor)?;
        Ok(Operation::Multiply(links, factors))
    }

    /// Fills cells with numbers of the block.
    pub fn repack(&mut self, cells: &[Filling]) -> Result<[Operation; 2]> {
        // A weight of zero alone would not clear an infinity.
        let source = |term: Term| if term.weight == 0.0 { Term::ZERO.number } else { term.number };
        let merges: Vec<_> =
            cells.iter().map(|&(to, terms)| Merge { from: terms.map(source), to }).collect();
        let reads_zero = cells.iter().flat_map(|cell| cell.1).any(|term| term.weight == 0.0);
        let weights = |i: usize| Complex64::new(cells[i].1[0].weight, cells[i].1[1].weight);
        let weights = self.tables.of(cells.len(), weights)?;
        Ok([
            Operation::Zero(Vec::from_iter(reads_zero.then_some(ZERO_CELL))),
            Operation::Repack(merges, weights),
        ])
    }

    /// Drops the imaginary parts of some cells, and weights their real parts.
    pub fn make_real(&mut self, cells: &[Cell], weight: f64) -> Result<[Operation; 2]> {
        let real = |&cell: &Cell| (cell, [Term::parts(cell)[0].times(weight), Term::ZERO]);
        self.repack(&cells.iter().map(real).collect::<Vec<_>>())
    }
}
