//! [Bluestein's algorithm](crate::tables::bluestein) on a block.

use crossfft_core::Result;

use super::cooley_tukey;
use super::program::{Builder, ComplexProgram, Operation};
use crate::tables::bluestein::BluesteinTables;

pub(super) fn program(
    builder: &mut Builder,
    n: usize,
    inverse: bool,
    scale: f64,
) -> Result<ComplexProgram> {
    let padded = builder.recipe.radices.product();
    let BluesteinTables { chirp, filter } =
        BluesteinTables::new(builder.tables, n, padded, inverse)?;
    let mut there = cooley_tukey::program(builder, false, 1.0)?;
    let mut back = cooley_tukey::program(builder, true, 1.0)?;
    let mut operations = vec![Operation::Zero(there.inputs.split_off(n))];
    operations.push(builder.multiply(&there.inputs, &there.inputs, &|j| chirp[j])?);
    operations.extend(there.operations);
    operations.push(builder.multiply(&there.outputs, &back.inputs, &|k| filter[k])?);
    operations.extend(back.operations);
    back.outputs.truncate(n);
    operations.push(builder.multiply(&back.outputs, &back.outputs, &|k| chirp[k] * scale)?);
    Ok(ComplexProgram { inputs: there.inputs, operations, outputs: back.outputs })
}
