//! The Cooley-Tukey algorithm, decimated in time and in place: a stage of radix `r` joins `r`
//! transforms `Y` of length `m` by `X[k + qm] = Σ (Y[j][k]·w_rm^jk)·w_r^jq`.

use crossfft_core::Result;
use crossfft_core::math::Roots;
use crossfft_cpu_simd::across::Cell;
use crossfft_cpu_simd::across::stage::Site;

use super::program::{BlockStage, Builder, ComplexProgram, Operation, Prefetch, Term};
use crate::tables::twiddles;

/// A stride of a multiple of this many cells would put the points of a butterfly in few cache sets.
const CONFLICTING_CELLS: usize = 8;

/// One digit of an element's index: the stage that it belongs to, and how far it moves the element.
#[derive(Clone, Copy)]
struct Digit {
    radix: usize,
    stride: usize,
}

impl Digit {
    fn offsets(self) -> impl Iterator<Item = Cell> + Clone {
        (0..self.radix).map(move |value| (value * self.stride) as Cell)
    }

    /// Each of `cells` moved by each value of the digit, which counts fastest.
    fn least_significant(self, cells: &[Cell]) -> Vec<Cell> {
        let mut all = Vec::with_capacity(cells.len() * self.radix);
        cells.iter().for_each(|cell| all.extend(self.offsets().map(|offset| cell + offset)));
        all
    }

    /// The same, where it counts slowest.
    fn most_significant(self, cells: &[Cell]) -> Vec<Cell> {
        let mut all = Vec::with_capacity(cells.len() * self.radix);
        self.offsets().for_each(|offset| all.extend(cells.iter().map(|cell| cell + offset)));
        all
    }
}

/// The transform with the recipe's radices. It takes its inputs with their digits reversed.
pub(super) fn program(builder: &mut Builder, inverse: bool, scale: f64) -> Result<ComplexProgram> {
    let mut span = 1;
    let digit = |radix| {
        let stride = span + usize::from(span % CONFLICTING_CELLS == 0);
        span = stride * radix;
        Digit { radix, stride }
    };
    let digits: Vec<_> = builder.recipe.radices.each().map(digit).collect();
    let (first, roots) =
        (builder.reserve(span), Roots::new(builder.recipe.radices.product(), inverse));

    let (mut inputs, mut operations, mut outputs) = (vec![first], Vec::new(), vec![first]);
    for (index, &digit) in digits.iter().enumerate() {
        let later = &digits[index + 1..];
        let scale = if later.is_empty() { scale } else { 1.0 };
        let transforms =
            later.iter().rev().fold(vec![0], |cells, later| later.least_significant(&cells));
        let stage = stage(builder, digit, &transforms, &outputs, &roots, (inverse, scale))?;
        operations.push(Operation::Stage(stage));
        (inputs, outputs) = (digit.least_significant(&inputs), digit.most_significant(&outputs));
    }
    if digits.is_empty() && scale != 1.0 {
        operations
            .extend(builder.repack(&[(first, Term::parts(first).map(|part| part.times(scale)))])?);
    }
    Ok(ComplexProgram { inputs, operations, outputs })
}

/// The stage that makes a transform at each of the offsets `transforms`. The first of the shorter
/// ones that it joins has its bins in the cells `bins`.
fn stage(
    builder: &mut Builder,
    Digit { radix, stride }: Digit,
    transforms: &[Cell],
    bins: &[Cell],
    roots: &Roots,
    (inverse, scale): (bool, f64),
) -> Result<BlockStage> {
    let mut sites = Vec::with_capacity(transforms.len() * bins.len());
    for offset in transforms {
        let site = |(cell, twiddles)| Site { from: offset + cell, to: offset + cell, twiddles };
        sites.extend(bins.iter().zip((0..).step_by(radix)).map(site));
    }
    let twiddles = (bins.len() > 1 || scale != 1.0).then(|| {
        builder.tables.write(bins.len() * radix, |table| {
            for k in 0..bins.len() {
                (0..radix).for_each(|j| table.push(roots.get(j * k * transforms.len()) * scale));
            }
        })
    });
    let twiddles = twiddles.transpose()?;
    let (kernels, roots) = twiddles::butterfly(builder.tables, builder.kernels, radix)?;
    Ok(BlockStage {
        kernel: if twiddles.is_some() { kernels.twiddled } else { kernels.plain },
        radix,
        inverse,
        sites,
        butterfly_stride: stride,
        twiddles,
        roots,
        reads_input: false,
        writes_output: false,
        stream: Prefetch::Nothing,
    })
}
