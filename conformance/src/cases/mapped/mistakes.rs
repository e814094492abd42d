//! Descriptions and calls that are refused, and those at the edge of what is not.

use crossfft_core::expr::{Expr, table};
use crossfft_core::{Complex32, Convolution, FftBackend, Ops};

use crate::cases::failures::refused;
use crate::cases::widen;
use crate::checks::{Checked, close, ensure};
use crate::target::Target;

/// Expressions add up outward, each with its own tables, and an input may be empty.
pub(super) fn chained<B: FftBackend>(target: &Target<B>) -> Checked {
    let device = &target.backend;
    let mut plan = (target.real(&[2]))
        .before(|x: Expr<f32>| x * table([2], &[1.0f32, 10.0]))
        .before(|x: Expr<f32>| x + table([2], &[1.0f32, 2.0]))
        .after(|bin| bin.re() - 1.0)
        .after(|x| x * table([2], &[2.0f32, 3.0]))
        .plan(device)?;
    let mut bins = [0.0f32; 2];
    plan.apply_into(&[3u8, 4], &mut bins)?;
    close("the chain", &widen(&bins), &widen(&[126.0, -171.0]), 1e-6)?;

    let padded = target.real(&[0]).lengths([2]).before(|x: Expr<f32>| x + 5.0);
    padded.after(|bin| bin.re() + 1.0).plan(device)?.apply_into(&[0i16; 0], &mut bins)?;
    ensure!(bins == [1.0; 2], "the transform of padding alone, plus one, is {bins:?}");
    let mut no_rows = target.real(&[0, 4]).axes([1]).after(|bin| bin.abs()).plan(device)?;
    no_rows.apply_into(&[0i8; 0], &mut [0.0f32; 0])?;
    Ok(0.0)
}

pub(super) fn refusals<B: FftBackend>(target: &Target<B>) -> Checked {
    let (device, rows) = (&target.backend, || target.real(&[3, 4]).axes([1]));
    let weighted = |shape: &[usize], len: usize| {
        rows()
            .before(|x: Expr<f32>| x * table(shape, &vec![1.0f32; len]))
            .plan::<f32, Complex32, B>(device)
    };
    refused("a table of the wrong length", weighted(&[4], 5), &["table", "4", "5"])?;
    refused("a table of the wrong shape", weighted(&[3], 3), &["[3]", "[3, 4]"])?;
    let stray = rows().after(|bin| bin.index(2)).plan::<f32, f32, B>(device);
    refused("an axis out of range", stray, &["axis 2"])?;
    let integers = rows().after(|bin| bin.abs()).plan::<f32, i16, B>(device);
    refused("an output of integers", integers, &["i16", "input"])?;
    let cropped = rows().lengths([2]).inverse().plan::<Complex32, f32, B>(device);
    refused("an output that is not all written", cropped, &["[3, 4]", "axis 1"])?;

    let mut plan = rows().after(|bin| bin.abs()).plan::<u8, f32, B>(device)?;
    let mut output = [5.0f32; 9];
    refused("a short input", plan.apply_into(&[1; 11], &mut output), &["11", "12"])?;
    refused("a short output", plan.apply_into(&[1; 12], &mut output[1..]), &["8", "9"])?;
    refused("a filter for a transform", plan.set_filter(&[1.0f32]), &["convolution"])?;
    let convolution = Convolution::new([8], [2]).engine(target.options.engine);
    let mut plan = convolution.after(|x: Expr<f32>| x.abs()).plan::<u8, f32, B>(device)?;
    refused("a call with no filter", plan.apply_into(&[1; 8], &mut output), &["set_filter"])?;
    refused("a complex filter", plan.set_filter(&[Complex32::ONE]), &["complex", "real"])?;

    let mut ops = Ops::new(device);
    refused("a table in a map", ops.map(&mut output, |x| x * table([1], &[2.0f32])), &["table"])?;
    refused("a map to integers", ops.map(&mut [1u8], |x| x), &["u8", "input"])?;
    ensure!(output == [5.0; 9], "the output of the refused calls is {output:?}");
    Ok(0.0)
}
