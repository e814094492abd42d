//! The conversions of each narrow type, which are exact or round to the nearest.

use crossfft_core::interop::half_2::{bf16, f16};
use crossfft_core::raw::{Arguments, RawPlan};
use crossfft_core::{Complex, Complex32, FftBackend, Ops, Storage};

use super::stored::Number;
use crate::cases::failures::refused;
use crate::checks::{Checked, ensure};
use crate::target::Target;

/// Whether two numbers are one. A device may flush subnormal `f32` to zero, and some `bf16` are that.
fn is_same(actual: f64, expected: f64) -> bool {
    let may_flush = expected.abs() < f32::MIN_POSITIVE.into();
    actual.to_bits() == expected.to_bits()
        || actual.is_nan() && expected.is_nan()
        || may_flush && actual == 0.0
}

fn all_same<A: Copy + Into<f64>, E: Copy + Into<f64>>(
    what: &str,
    actual: &[A],
    expected: &[E],
) -> Checked {
    for (place, (&actual, &expected)) in actual.iter().zip(expected).enumerate() {
        let (actual, expected) = (actual.into(), expected.into());
        ensure!(
            is_same(actual, expected),
            "number {place} of {what} is {actual:e}, not {expected:e}"
        );
    }
    Ok(0.0)
}

/// Every pattern of bits, as real numbers and as pairs.
pub(super) fn widening<B: FftBackend>(target: &Target<B>) -> Checked {
    fn each<N: Number<Computed = f32>, B: FftBackend>(ops: &mut Ops<B>, bits: &[u16]) -> Checked
    where
        Complex<N>: Storage<Computed = Complex32>,
    {
        let (numbers, name): (&[N], _) = (bytemuck::cast_slice(bits), std::any::type_name::<N>());
        let mut wide = vec![0.0f32; numbers.len()];
        ops.map_into(numbers, &mut wide, |x| x)?;
        all_same(name, &wide, numbers)?;
        let mut pairs = vec![Complex32::ZERO; numbers.len() / 2];
        ops.map_into(bytemuck::cast_slice::<N, Complex<N>>(numbers), &mut pairs, |z| z)?;
        all_same(name, bytemuck::cast_slice::<_, f32>(&pairs), numbers)
    }
    let (mut ops, bits) = (Ops::new(&target.backend), Vec::from_iter(0..=u16::MAX));
    [each::<f16, B>, each::<bf16, B>, each::<i8, B>, each::<u8, B>, each::<i16, B>, each::<u16, B>]
        .into_iter()
        .try_fold(0.0, |_, check| check(&mut ops, &bits))
}

/// Every value of the type, each tie between two, and the `f32` on either side of those.
pub(super) fn rounding<B: FftBackend>(target: &Target<B>) -> Checked {
    fn each<N: Number<Computed = f32>, B: FftBackend>(ops: &mut Ops<B>) -> Checked {
        let value = |bits: u16| bytemuck::cast::<u16, N>(bits).into();
        // Past the greatest number, the tie is as far above as the one before is below.
        let tie = |bits: u16| match value(bits + 1).is_infinite() {
            true => value(bits) + (value(bits) - value(bits - 1)) / 2.0,
            false => (value(bits) + value(bits + 1)) / 2.0,
        };
        let round = |bits| {
            [value(bits), tie(bits)].map(|x| x as f32).map(|x| [x.next_down(), x, x.next_up()])
        };
        let wide: Vec<f32> =
            (0..u16::MAX).flat_map(round).flatten().filter(|x| !x.is_subnormal()).collect();
        let mut narrow = vec![N::default(); wide.len()];
        ops.map_into(&wide, &mut narrow, |x| x)?;
        let expected: Vec<_> = wide.iter().map(|&x| N::rounded(x.into())).collect();
        all_same(std::any::type_name::<N>(), &narrow, &expected)
    }
    let mut ops = Ops::new(&target.backend);
    each::<f16, B>(&mut ops).and(each::<bf16, B>(&mut ops))
}

/// The sums on the way overflow an `f16`, and the result does not.
pub(super) fn rounded_once<B: FftBackend>(target: &Target<B>) -> Checked {
    const SIDE: usize = 24;
    let bright = Complex::new(f16::MAX, f16::ZERO);
    let mut image = vec![Complex::new(f16::NAN, f16::NAN); SIDE * SIDE];
    let mut plan = target.complex(&[SIDE, SIDE]).inverse().plan(&target.backend)?;
    plan.apply_into(&[bright; SIDE * SIDE], &mut image)?;
    ensure!(image[0].re == bright.re, "the mean of {:?} is {:?}", bright.re, image[0].re);
    let rest = image[1..].iter().map(|z| f32::from(z.re).hypot(z.im.into()));
    let largest = rest.max_by(f32::total_cmp).unwrap_or(0.0);
    ensure!(largest <= 4.0 * f32::EPSILON * f32::from(f16::MAX), "an empty pixel has {largest}");
    Ok(0.0)
}

/// Two interleaved channels of three samples, read backward and padded, to rows with a gap.
pub(super) fn raw<B: FftBackend>(target: &Target<B>) -> Checked {
    let plan = |text: &str| {
        RawPlan::with_storage::<i16, f16>(&target.backend, &text.parse()?, &target.options)
    };
    let mut real = plan("rfft:f32:2/1/4:4/-2/1@i0+3")?;
    let (samples, mut bins) = ([3i16, 30, 2, 20, 1, 10], [f16::ONE; 14]);
    real.execute(Arguments::new(&samples, &mut bins))?;
    let expected = [6.0, 0.0, -2.0, -2.0, 2.0, 0.0, 1.0, 1.0, 60.0, 0.0, -20.0, -20.0, 20.0, 0.0];
    ensure!(bins.map(f32::from) == expected, "the bins are {bins:?}");
    refused("another type", real.execute(Arguments::new(&[0u16; 6], &mut bins)), &["u16", "i16"])?;
    refused("a problem in place", plan("fft:f32::4/1/1:inplace"), &["out of place"])?;
    Ok(0.0)
}
