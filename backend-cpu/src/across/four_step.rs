//! One line of `n = a·b` points as a matrix of `a` rows, so that it fills lanes and threads:
//! `X[k + a·l] = Σ_j w_b^jl · w_n^jk · Σ_i x[i·b + j]·w_a^ik`. The first pass transforms the
//! columns and stores them, twiddled, as rows; the second transforms the columns of that.

use crossfft_core::Result;
use crossfft_core::math::Roots;
use crossfft_cpu_simd::across::transfer::{FINE_ROWS, FourStepTwiddles};
use num_complex::Complex64;

use super::pass;
use crate::caches::l1_bytes;
use crate::node::Node;
use crate::operands::Slot;
use crate::pass::Pass;
use crate::recipe::algorithm::FourStep;
use crate::recipe::blocks::{FourStepPasses, four_step_passes, padded_row};
use crate::tables::maker::Tables;

/// `line` is one whole complex line, from the input to the output.
pub(crate) fn build(tables: &mut Tables, line: &Pass, recipe: &FourStep) -> Result<Node> {
    let width = tables.precision.bytes();
    let FourStepPasses { columns, rows, temporary_bytes } =
        four_step_passes(line, recipe.column_len, width);
    let twiddles =
        twiddles(tables, recipe.column_len, rows.transform.len, line.transform.is_inverse())?;
    let both = Node::sequence(vec![
        pass::build(tables, columns, &recipe.columns, Some(twiddles))?,
        pass::build(tables, rows, &recipe.rows, None)?,
    ]);
    Ok(match temporary_bytes {
        Some(bytes) => Node::temporary(Slot::Between, bytes, width, both),
        None => both,
    })
}

fn twiddles(tables: &mut Tables, a: usize, b: usize, inverse: bool) -> Result<FourStepTwiddles> {
    let (roots, element) = (Roots::new(a * b, inverse), 2 * tables.precision.bytes());
    let row_bytes = padded_row(a * element, b);
    // The rows of `count` values of `j` that lie `step` apart.
    let mut rows = |count: usize, step: usize| {
        tables.write(count * row_bytes / element, |table| {
            for j in (0..count).map(|row| row * step) {
                (0..a).for_each(|k| table.push(roots.get(j * k)));
                (a..row_bytes / element).for_each(|_| table.push(Complex64::ZERO));
            }
        })
    };
    let fine = rows(b.min(FINE_ROWS), 1)?;
    let is_all_fine = b <= FINE_ROWS && a * b * element <= l1_bytes();
    let coarse = (!is_all_fine).then(|| rows(b.div_ceil(FINE_ROWS), FINE_ROWS)).transpose()?;
    Ok(FourStepTwiddles { fine, coarse, row_bytes })
}
