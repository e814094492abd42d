//! Filter banks, against the dense product. The data is small integers, so the results are exact.

use crossfft_core::expr::shaped;
use crossfft_core::{Buffer, Complex, Complex64, FftBackend, FilterBank, Ops, Real};

use super::functions::agree;
use crate::cases::failures::refused;
use crate::cases::widen;
use crate::checks::{Checked, close};
use crate::random::Random;
use crate::target::Target;

const MOST_PRODUCTS: usize = 300_000;

/// A bank, its arrays' shapes and its axis, all drawn from a seed.
pub(super) fn drawn<T: Real, B: FftBackend>(target: &Target<B>, seed: u64) -> Checked {
    let mut random = Random::new(seed);
    let lengths = [1, 1, 2, 3, 7, 8, 19, 80, 201, 600];
    let [outer, bands, bins, inner] =
        std::iter::repeat_with(|| [(); 4].map(|()| random.pick(&lengths)))
            .find(|lens| lens.iter().product::<usize>() <= MOST_PRODUCTS)
            .expect("the shapes never end");
    let (sparsity, axis) = (random.pick(&[1, 3, 20, 1000]), random.pick(&[1, -2]));
    let mut integer =
        |one_in| if random.one_in(one_in) { random.below(7) as f64 - 3.0 } else { 0.0 };
    let weights: Vec<_> = (0..bands * bins).map(|_| integer(sparsity)).collect();
    let gains: Vec<_> = (0..inner).map(|_| T::from_f64(integer(1))).collect();
    let complex = |_| Complex::new(T::from_f64(integer(1)), T::from_f64(integer(1)));
    let z: Vec<_> = (0..outer * bins * inner).map(complex).collect();

    let wide = widen(&z);
    let expected = |f: &dyn Fn(Complex64, f64, usize) -> Complex64| -> Vec<Complex64> {
        let output = |place: usize| {
            let (slab, band, column) =
                (place / inner / bands, place / inner % bands, place % inner);
            let term =
                |bin| f(wide[(slab * bins + bin) * inner + column], gains[column].into_f64(), bin);
            (0..bins).map(|bin| weights[band * bins + bin] * term(bin)).sum()
        };
        (0..outer * bands * inner).map(output).collect()
    };
    let (device, bank) = (&target.backend, FilterBank::from_dense([bands, bins], &weights)?);
    let (mut ops, z) = (Ops::new(device), Buffer::from_slice(device, &z)?);
    let (inputs, shape) = ((shaped(&z, [outer, bins, inner]), &gains), [outer, bands, inner]);
    let what = format!("the bank of {bins} bins to {shape:?}");
    if seed.is_multiple_of(2) {
        let mut output = vec![T::nan(); outer * bands * inner];
        ops.filter_bank_into(&bank, axis, inputs, shaped(&mut output, shape), |(z, _)| {
            z.norm_sqr()
        })?;
        return close(&what, &widen(&output), &expected(&|z, _, _| z.norm_sqr().into()), 0.0);
    }
    let mut output = vec![Complex::new(T::nan(), T::nan()); outer * bands * inner];
    ops.filter_bank_into(&bank, axis, inputs, shaped(&mut output, shape), |(z, gain)| {
        z * gain + z.index(axis)
    })?;
    close(&what, &widen(&output), &expected(&|z, gain, bin| z * gain + bin as f64), 0.0)
}

pub(super) fn entries<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut ops = Ops::new(&target.backend);
    let entries = [(2, 1, 1.0), (0, 2, 2.0), (0, 1, 0.0), (0, 0, 1.0), (0, 2, 0.5)];
    let mut bands = [1.0f32; 3];
    let bank = FilterBank::from_entries::<f64>([3, 3], entries)?;
    ops.filter_bank_into(&bank, 0, &[1.0, f32::NAN, 4.0], &mut bands, |x| x)?;
    agree("the bands", &bands, &[11.0, 0.0, f32::NAN])?;

    let other = FilterBank::from_entries([3, 3], [(1, 0, 7.0f32)])?;
    ops.filter_bank_into(&other, 0, &[1.0, f32::NAN, 4.0], &mut bands, |x| x)?;
    agree("the bands of another bank of that shape", &bands, &[0.0, 7.0, 0.0])?;
    let no_bins = FilterBank::from_dense::<f32>([3, 0], &[])?;
    ops.filter_bank_into(&no_bins, 0, &[0.0f32; 0], &mut bands, |x| x)?;
    agree("the bands of no bins", &bands, &[0.0; 3])
}

pub(super) fn mistakes<B: FftBackend>(target: &Target<B>) -> Checked {
    refused("too few weights", FilterBank::from_dense([2, 3], &[1.0f32; 5]), &["5", "2", "3"])?;
    let outside = FilterBank::from_entries([2, 3], [(1, 3, 1.0f32)]);
    refused("an entry outside the bank", outside, &["band 1, bin 3"])?;
    refused("a weight that is NaN", FilterBank::from_dense([1, 1], &[f32::NAN]), &["NaN"])?;
    refused("too many bands", FilterBank::from_dense::<f32>([usize::MAX, 0], &[]), &["limit"])?;

    let (mut ops, bank) =
        (Ops::new(&target.backend), FilterBank::from_dense([2, 3], &[1.0f32; 6])?);
    let (x, mut y) = ([1.0f32; 12], [5.0f32; 8]);
    let mut apply = |axis, from: [usize; 2], to: [usize; 2]| {
        ops.filter_bank_into(&bank, axis, shaped(&x, from), shaped(&mut y, to), |x| x)
    };
    refused("the wrong axis", apply(0, [4, 3], [4, 2]), &["3 bins", "[4, 3]"])?;
    refused("an axis out of range", apply(2, [4, 3], [4, 2]), &["axis 2"])?;
    refused("the wrong output", apply(1, [4, 3], [2, 4]), &["[4, 2]", "[2, 4]"])?;
    agree("the output of the refused calls", &y, &[5.0; 8])
}
