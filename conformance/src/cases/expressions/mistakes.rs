//! Calls that are refused, with a message that names the cause and with nothing written.

use crossfft_core::expr::{Expr, shaped};
use crossfft_core::{FftBackend, Ops};

use super::functions::agree;
use crate::cases::failures::refused;
use crate::checks::Checked;
use crate::target::Target;

pub(super) fn shapes<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut ops = Ops::new(&target.backend);
    let (mut data, x) = ([1.0f32; 6], [2.0f32; 12]);
    let call = ops.zip(shaped(&mut data, [2, 3]), &x[..2], |y, x| y + x);
    refused("a row of the wrong length", call, &["[2]", "[2, 3]"])?;
    let call = ops.map_into(shaped(&x, [2, 6]), &mut data, |x| x);
    refused("an input larger than the output", call, &["[2, 6]", "[6]"])?;
    refused("a shape of another size", ops.map(shaped(&mut data, [2, 4]), |x| x), &["6", "8"])?;
    let call = ops.map(shaped(&mut data, [usize::MAX, 2]), |x| x);
    refused("a shape that overflows", call, &["overflows"])?;
    let call = ops.map(shaped(&mut data, [2, 3]), |x| x.index(-3));
    refused("an axis out of range", call, &["-3", "2 dimensions"])?;
    refused("a dot of two lengths", ops.dot(&x[..5], &x[..4]), &["[5]", "[4]"])?;
    let call = ops.sum_into(shaped(&x, [6, 2]), &mut data, |x| x);
    refused("sums of rows without their axis", call, &["[6, 2]", "[6]"])?;
    let call = ops.map(&mut (vec![0.0f32; 3], vec![0.0f32; 2]), |z| z.conj());
    refused("parts of two lengths", call, &["2", "3"])?;
    agree("the output of the refused calls", &data, &[1.0; 6])
}

pub(super) fn limits<B: FftBackend>(target: &Target<B>) -> Checked {
    let (mut ops, mut data, one) = (Ops::new(&target.backend), [1.0f32; 3], [1.0f32; 3]);
    let sums = |count: usize| move |x: Expr<f32>| (0..count).fold(x, |sum, _| sum + x);
    refused("too many steps", ops.map(&mut data, sums(100_000)), &["512 steps"])?;
    // Each round uses the last one's result three times, so as a tree this has 3^count leaves.
    let powers = |count: usize| move |x: Expr<f32>| (0..count).fold(x, |y, _| (y * y).min(y));
    refused("an exponential tree", ops.map(&mut data, powers(100_000)), &["512 steps"])?;
    ops.map(&mut data, powers(255))?;
    let scalars = |count: usize| move |x: Expr<f32>| (0..count).fold(x, |sum, _| sum + 1.0);
    refused("too many numbers", ops.map(&mut data, scalars(33)), &["32 numbers"])?;
    let five = (&one, &one, &one, &one, &one);
    let call = ops.zip(&mut data, (five, five, five, &one), |x, _| x);
    refused("too many arrays", call, &["16 arrays"])?;

    ops.map(&mut data, sums(511))?;
    ops.zip(&mut data, (five, five, five), |x, (a, b, c)| {
        let inputs = [a, b, c].into_iter().flat_map(<[Expr<f32>; 5]>::from);
        inputs.fold(scalars(32)(x), |sum, input| sum + input)
    })?;
    agree("the result at every limit", &data, &[512.0 + 32.0 + 15.0; 3])
}

pub(super) fn stray_values<B: FftBackend>(target: &Target<B>) -> Checked {
    let (mut ops, mut other) = (Ops::new(&target.backend), Ops::new(&target.backend));
    let (mut data, mut kept, mut inner) = ([1.0f32], Expr::from(0.0f32), Ok(()));
    refused("a value from no closure", ops.map(&mut data, |_| kept), &["outside the closure"])?;
    ops.map(&mut data, |x| {
        kept = x;
        inner = other.map(&mut [0.0f32], |y| y + x);
        -x
    })?;
    refused("a value of an enclosing closure", inner, &["outside the closure"])?;
    refused("a value of an earlier call", ops.map(&mut data, |x| x * kept), &["outside"])?;
    agree("the data", &data, &[-1.0])
}
