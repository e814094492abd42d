//! The cuFFT-shaped plans, each against the problem that cuFFT's manual gives it.

use crossfft_core::classic::{C2C, C2R, D2Z, Embedding, R2C, Z2D, Z2Z};
use crossfft_core::{Buffer, Complex32, Element, FftBackend, Real, Result};

use super::Cases;
use super::failures::refused;
use super::known_answers::widen;
use crate::Tier;
use crate::checks::{Checked, close};
use crate::oracle::{bound, reference};
use crate::random::Random;
use crate::shorthand::problem;
use crate::target::Target;

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    let mut add = |name: &str, tier, check: fn(&B) -> Checked| {
        cases.check(format!("classic/{name}"), tier, move |target: &Target<B>| {
            check(&target.backend)
        });
    };
    add("C2C-1d", Tier::Smoke, |device| {
        let mut plan = C2C::plan_1d(device, 16, 3)?;
        runs(device, "fft:f32:3x[16]", |x, y| plan.forward_into(x, y))?;
        let share = runs(device, "ifft:f32:3x[16]", |x, y| plan.inverse_into(x, y))?;
        Ok(plan.destroy().map(|()| share)?)
    });
    add("R2C-2d", Tier::Standard, |device| {
        let mut plan = R2C::plan_2d(device, 6, 10)?;
        runs(device, "rfft:f32:[6]x[10]", |x, y| plan.forward_into(x, y))
    });
    add("C2R-1d-batched", Tier::Standard, |device| {
        let mut plan = C2R::plan_1d_batched(device, [2, 3, 9])?;
        runs(device, "irfft:f32:6x[9]", |x, y| plan.inverse_into(x, y))
    });
    add("Z2Z-3d-f64", Tier::Standard, |device| {
        let mut plan = Z2Z::plan_3d(device, 3, 4, 5)?;
        runs(device, "ifft:f64:[3]x[4]x[5]", |x, y| plan.inverse_into(x, y))
    });
    add("D2Z-2d-batched-f64", Tier::Standard, |device| {
        let mut plan = D2Z::plan_2d_batched(device, [2, 3, 4, 5])?;
        runs(device, "rfft:f64:6x[4]x[5]", |x, y| plan.forward_into(x, y))
    });
    add("Z2D-3d-batched-f64", Tier::Standard, |device| {
        let mut plan = Z2D::plan_3d_batched(device, [2, 3, 4, 6])?;
        runs(device, "irfft:f64:2x[3]x[4]x[6]", |x, y| plan.inverse_into(x, y))
    });
    add("C2C-many-reads-one-layout-both-ways", Tier::Standard, |device| {
        let (input, output) = (Embedding::new([0, 7], 2, 61), Embedding::new([4, 5], 3, 1));
        let mut plan = C2C::plan_many(device, [4, 5], Some(input), Some(output), 3)?;
        runs(device, "fft:f32:3/61/1:4/14/15,5/2/3", |x, y| plan.forward_into(x, y))?;
        runs(device, "ifft:f32:3/61/1:4/14/15,5/2/3", |x, y| plan.inverse_into(x, y))
    });
    add("C2R-many", Tier::Standard, |device| {
        let mut plan =
            C2R::plan_many(device, [3, 8], Some(Embedding::new([3, 5], 1, 17)), None, 2)?;
        runs(device, "irfft:f32:2/17/24:3/5/8,8/1/1", |x, y| plan.inverse_into(x, y))
    });
    add("real-in-place-multiplies-by-n", Tier::Standard, |device| {
        let mut rows = [1.0, 2.0, 3.0, 4.0, 0.0, 0.0, 5.0, 6.0, 7.0, 8.0, 0.0, 0.0];
        R2C::plan_1d(device, 4, 2)?.forward(&mut rows)?;
        close("a bin", &widen(&rows[8..10]), &widen(&[-2.0f32, 2.0]), 1e-6)?;
        C2R::plan_1d(device, 4, 2)?.inverse(&mut rows)?;
        close("a row", &widen(&rows[6..10]), &widen(&[20.0f32, 24.0, 28.0, 32.0]), 1e-6)
    });
    add("refusals", Tier::Smoke, |device| {
        let many = |shape: &[usize], stride| {
            C2C::plan_many(device, [4, 8], Some(Embedding::new(shape, stride, 64)), None, 2)
        };
        refused("a narrow embedding", many(&[4, 7], 1), &["[4, 8]", "[4, 7]"])?;
        refused("an embedding of another rank", many(&[32], 1), &["[32]"])?;
        refused("a stride that overflows", many(&[4, 8], usize::MAX), &["overflow"])?;
        refused("too few dimensions", C2C::plan_3d_batched(device, [4, 8]), &["2 dimensions"])?;
        let short = C2C::plan_1d(device, 16, 3)?
            .forward_into(&[Complex32::ZERO; 47], &mut [Complex32::ZERO; 48]);
        refused("a short input", short, &["47", "48"]).map(|_| 0.0)
    });
}

/// Checks that a call computes the problem with this string.
fn runs<I: Element, O: Element, B: FftBackend>(
    device: &B,
    text: &str,
    call: impl FnOnce(&Buffer<I, B>, &mut Buffer<O, B>) -> Result<()>,
) -> Checked {
    let (problem, mut random) = (problem(text), Random::named(text));
    let mut input = vec![I::default(); problem.input_reach().len()];
    bytemuck::cast_slice_mut(&mut input).fill_with(|| I::Real::from_f64(random.real()));
    let mut output = Buffer::zeros(device, problem.output_reach().len())?;
    call(&Buffer::from_slice(device, &input)?, &mut output)?;
    let expected = reference(&problem, &widen(&input), &[]);
    close(text, &widen(&output.to_vec()?), &expected, bound(&problem))
}
