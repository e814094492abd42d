//! [Rader's algorithm](crate::tables::rader) on a block. Its permutations cost nothing here, as they
//! only change which cells the line is loaded into and stored from.

use crossfft_core::Result;
use crossfft_cpu_simd::across::cells::Merge;

use super::cooley_tukey;
use super::program::{Builder, ComplexProgram, Operation};
use crate::tables::rader::RaderTables;

pub(super) fn program(
    builder: &mut Builder,
    n: usize,
    inverse: bool,
    scale: f64,
) -> Result<ComplexProgram> {
    let RaderTables { powers, filter } = RaderTables::new(builder.tables, n, inverse)?;
    let first = cooley_tukey::program(builder, false, 1.0)?;
    let second = cooley_tukey::program(builder, false, scale)?;
    let (head, sum, mean) = (builder.reserve(1), first.outputs[0], second.inputs[0]);
    let mut operations = first.operations;
    operations.push(builder.multiply(&first.outputs, &second.inputs, &|k| filter[k])?);
    // Adding `x[0]` to the second transform's first input adds it to all its outputs.
    operations.push(Operation::Add([mean, sum].map(|to| Merge { from: [to, head], to }).into()));
    if scale != 1.0 {
        operations.push(builder.multiply(&[sum], &[sum], &|_| scale.into())?);
    }
    operations.extend(second.operations);
    let (mut inputs, mut outputs) = (vec![head; n], vec![sum; n]);
    for (j, &power) in powers.iter().enumerate() {
        (inputs[power as usize], outputs[power as usize]) = (first.inputs[j], second.outputs[j]);
    }
    Ok(ComplexProgram { inputs, operations, outputs })
}
