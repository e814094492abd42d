//! The operations between transforms, on device buffers. The data is coarse, so that all but a
//! magnitude or a sign is exact.

use std::iter::zip;

use crossfft_core::{
    Buffer, Complex, Complex32, Complex64, Element, FftBackend, Ops, Real, deinterleave, fftshift,
    interleave,
};

use super::Cases;
use super::failures::refused;
use super::known_answers::widen;
use crate::Tier;
use crate::checks::{Checked, close, ensure};
use crate::random::Random;
use crate::target::Target;

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    let mut add = |name: &str, tier, check: fn(&Target<B>) -> Checked| {
        cases.check(format!("ops/{name}"), tier, check);
    };
    add("arithmetic", Tier::Standard, arithmetic::<f32, B>);
    add("arithmetic-f64", Tier::Standard, arithmetic::<f64, B>);
    add("interleave-keeps-bits", Tier::Smoke, keeps_bits::<f32, B>);
    add("interleave-keeps-bits-f64", Tier::Standard, keeps_bits::<f64, B>);
    add("shifts", Tier::Standard, shifts);
    add("mismatched-lengths", Tier::Smoke, mismatches);
    add("resize-2d", Tier::Standard, |target| resize(target, false, [2, 4, 7], [2, 7, 4]));
    add("resize-real-2d", Tier::Standard, |target| resize(target, true, [2, 6, 4], [2, 4, 6]));
    let sweep = cases.sweep_tier();
    cases.check("ops/resize-every-small-shape", sweep, |target| {
        let shapes = || (0..50).map(|index| [1 + index / 25, 1 + index / 5 % 5, 1 + index % 5]);
        for (from, to) in shapes().flat_map(|from| shapes().map(move |to| (from, to))) {
            resize(target, false, from, to)?;
            resize(target, true, from, to)?;
        }
        Ok(0.0)
    });
    cases.check("ops/more-sizes-than-it-keeps", sweep, many_sizes);
}

fn coarse<T: Real>(len: usize, seed: u64) -> Vec<Complex<T>> {
    let mut random = Random::new(seed);
    let values = std::iter::repeat_with(|| random.coarse(4)).take(len);
    values.map(|z| Complex::new(T::from_f64(z.re), T::from_f64(z.im))).collect()
}

fn holds<E: Element, B: FftBackend>(what: &str, buffer: &Buffer<E, B>, values: &[E]) -> Checked {
    close(what, &widen(&buffer.to_vec()?), &widen(values), 0.0)
}

fn arithmetic<T: Real, B: FftBackend>(target: &Target<B>) -> Checked {
    let device = &target.backend;
    let (x, w) = (coarse::<T>(5 * 67, 1), coarse::<T>(67, 2));
    let gains: Vec<_> = w.iter().map(|w| w.re).collect();
    let (alpha, two) = (Complex::new(T::from_f64(0.5), T::from_f64(-1.5)), T::from_f64(2.0));
    let each = |f: &dyn Fn(Complex<T>, Complex<T>) -> Complex<T>| -> Vec<_> {
        zip(&x, w.iter().cycle()).map(|(&x, &w)| f(x, w)).collect()
    };
    let real = |f: fn(&Complex<T>) -> T| x.iter().map(f).collect::<Vec<_>>();
    let (xs, ws) = (Buffer::from_slice(device, &x)?, Buffer::from_slice(device, &w)?);
    let mut y = Buffer::<Complex<T>, B>::zeros(device, x.len())?;
    let mut r = Buffer::<T, B>::zeros(device, x.len())?;
    let mut ops = Ops::new(device);

    ops.fill(&mut y, alpha)?;
    holds("fill", &y, &each(&|_, _| alpha))?;
    ops.axpy(alpha, &xs, &mut y)?;
    holds("axpy", &y, &each(&|x, _| alpha * x + alpha))?;
    ops.copy(&xs, &mut y)?;
    ops.scale(&mut y, two)?;
    ops.scale(&mut y, alpha)?;
    ops.conjugate(&mut y)?;
    holds("copy, scale and conjugate", &y, &each(&|x, _| (x * two * alpha).conj()))?;
    ops.multiply_into(&xs, &ws, &mut y)?;
    ops.multiply(&mut y, &Buffer::from_slice(device, &gains)?)?;
    holds("products", &y, &each(&|x, w| x * w * w.re))?;
    ops.multiply_conjugate_into(&xs, &xs, &mut y)?;
    ops.multiply_conjugate(&mut y, &ws)?;
    holds("conjugate products", &y, &each(&|x, w| x * x.conj() * w.conj()))?;
    ops.real_part_into(&xs, &mut r)?;
    ops.copy(&r, &mut y)?;
    holds("real parts", &y, &each(&|x, _| x.re.into()))?;
    // Neither the square of the tiny one nor that of the huge one is a number of this type.
    let [tiny, huge] = [T::min_positive_value(), T::max_value() / T::from_f64(8.0)];
    let (wide, unit) =
        (Complex::new(T::from_f64(3.0), T::from_f64(-4.0)), Complex64::new(0.6, -0.8));
    let mut signs =
        Buffer::from_slice(device, &[wide * T::zero(), wide, wide * tiny, wide * huge])?;
    ops.sign(&mut signs)?;
    let units = [Complex64::ZERO, unit, unit, unit];
    close("sign", &widen(&signs.to_vec()?), &units, 3.0 * T::PRECISION.epsilon())?;
    ops.power_into(&xs, &mut r)?;
    holds("power", &r, &real(Complex::norm_sqr))?;
    ops.magnitude_into(&xs, &mut r)?;
    let magnitudes = widen(&real(|x| x.norm()));
    close("magnitude", &widen(&r.to_vec()?), &magnitudes, 2.0 * T::PRECISION.epsilon())
}

/// Any bits at all, among them NaNs with payloads and subnormal numbers.
fn keeps_bits<T: Real, B: FftBackend>(target: &Target<B>) -> Checked {
    const LEN: usize = 1027;
    let (device, mut random) = (&target.backend, Random::new(3));
    let mut numbers = vec![T::zero(); 2 * LEN];
    let bytes = bytemuck::cast_slice_mut::<T, u8>(&mut numbers);
    bytes.fill_with(|| random.pick(&[0, 0, 1, 0x7f, 0x80, 0xf0, 0xff, 0xff]));
    let (mut re, mut im) = (vec![T::zero(); LEN], vec![T::zero(); LEN]);
    deinterleave(&numbers, &mut re, &mut im)?;
    let bits = |values: &[T]| bytemuck::cast_slice::<T, u8>(values).to_vec();
    ensure!(bits(&[re[5], im[5]]) == bits(&numbers[10..12]), "the host split the wrong way");

    let mut ops = Ops::new(device);
    let mut halves = (Buffer::zeros(device, LEN)?, Buffer::zeros(device, LEN)?);
    ops.deinterleave(&Buffer::from_slice(device, &numbers)?, &mut halves.0, &mut halves.1)?;
    let split = [halves.0.to_vec()?, halves.1.to_vec()?].concat();
    ensure!(bits(&split) == bits(&[&re[..], &im].concat()), "deinterleave changed some bits");
    let mut joined = Buffer::<Complex<T>, B>::zeros(device, LEN)?;
    ops.interleave(&halves.0, &halves.1, &mut joined)?;
    ensure!(
        bits(&joined.view().cast()?.to_vec()?) == bits(&numbers),
        "interleave changed some bits"
    );
    let mut on_host = vec![T::zero(); 2 * LEN];
    interleave(&re, &im, &mut on_host)?;
    ensure!(bits(&on_host) == bits(&numbers), "interleave on the host changed some bits");
    Ok(0.0)
}

fn shifts<B: FftBackend>(target: &Target<B>) -> Checked {
    let (device, shape, axes) = (&target.backend, [5, 3, 4], [-1, 0]);
    let original = coarse::<f32>(60, 4);
    let mut shifted = original.clone();
    fftshift(&mut shifted, shape, axes)?;
    let (mut a, mut b) = (Buffer::from_slice(device, &original)?, Buffer::zeros(device, 60)?);
    let mut ops = Ops::new(device);
    ops.fftshift_into(&a, &mut b, shape, axes)?;
    holds("fftshift", &b, &shifted)?;
    a.write(&shifted)?;
    ops.ifftshift_into(&b, &mut a, shape, axes)?;
    holds("ifftshift", &a, &original)
}

fn mismatches<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut ops = Ops::new(&target.backend);
    let (x, mut y, mut z) = ([1.0f32; 14], [2.0f32; 14], [2.0f32; 6]);
    refused("unequal halves", ops.interleave(&x[..7], &x[..6], &mut y), &["7", "6"])?;
    refused("an odd count", ops.deinterleave(&x[..13], &mut y[..6], &mut z), &["odd", "13"])?;
    refused("a short output", ops.copy(&x, &mut z), &["14", "6"])?;
    refused("a factor that does not divide", ops.multiply(&mut y, &z), &["14", "6"])?;
    refused("an empty factor", ops.multiply(&mut y, &z[..0]), &["14", "0"])?;
    refused("a wrong shape", ops.fftshift_into(&x, &mut y, [3, 5], [0]), &["14", "15"])?;
    ensure!(y == [2.0; 14] && z == [2.0; 6], "a call that failed wrote its output");
    ops.multiply(&mut y[..0], &z)?;
    Ok(0.0)
}

/// How much of bin `from` of a length `n` goes to bin `to` of a length `m`.
fn share(halved: bool, (from, n): (usize, usize), (to, m): (usize, usize)) -> f32 {
    if n == m {
        return f32::from(from == to);
    }
    let signed =
        |bin: usize, len: usize| bin as isize - if 2 * bin > len { len as isize } else { 0 };
    let (k, l) = (signed(from, n), signed(to, m));
    match (2 * k.unsigned_abs() == n.min(m) && k.abs() == l.abs(), n < m) {
        (true, true) => 0.5,
        (true, false) => 1.0 + f32::from(halved),
        (false, _) => f32::from(k == l),
    }
}

fn resize<B: FftBackend>(
    target: &Target<B>,
    real: bool,
    from: [usize; 3],
    to: [usize; 3],
) -> Checked {
    let bins = |[a, b, c]: [usize; 3]| -> Vec<[usize; 3]> {
        let c = if real { c / 2 + 1 } else { c };
        (0..a * b * c).map(|index| [index / (b * c), index / c % b, index % c]).collect()
    };
    let (sources, values) = (bins(from), coarse::<f32>(bins(from).len(), 5));
    let value_at = |bin: &[usize; 3]| -> Complex32 {
        let weight = |source: &[usize; 3]| -> f32 {
            (0..3).map(|d| share(real && d == 2, (source[d], from[d]), (bin[d], to[d]))).product()
        };
        zip(&sources, &values).map(|(source, value)| value * weight(source)).sum()
    };
    let expected: Vec<_> = bins(to).iter().map(value_at).collect();

    let input = Buffer::from_slice(&target.backend, &values)?;
    let poison = vec![Complex32::new(f32::NAN, f32::NAN); expected.len()];
    let mut output = Buffer::from_slice(&target.backend, &poison)?;
    let mut ops = Ops::new(&target.backend);
    match real {
        true => ops.resize_real_spectrum(&input, &mut output, from, to)?,
        false => ops.resize_spectrum(&input, &mut output, from, to)?,
    }
    holds(&format!("resizing {from:?} to {to:?}"), &output, &expected)
}

fn many_sizes<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut ops = Ops::new(&target.backend);
    let mut data = Buffer::<f32, B>::zeros(&target.backend, 300)?;
    for len in (1..=300).chain((1..=300).rev()) {
        ops.axpy(0.5, &vec![1.0f32; len], &mut data.slice_mut(..len)?)?;
    }
    holds("600 sums", &data, &(1..=300u16).rev().map(f32::from).collect::<Vec<_>>())
}
