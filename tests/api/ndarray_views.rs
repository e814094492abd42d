//! `ndarray` views on every device, against direct sums.

use std::f64::consts::{PI, TAU};

use crossfft::interop::ndarray_0_17::ArrayFft;
use crossfft::{Complex64, Device, FftBackend, Norm, Result, TrigType, along};
use ndarray::{Array1, Array3, ArrayRef3, Axis, ShapeBuilder, s};

use crate::minimal_backend::Minimal;
use crate::{assert_close, assert_fails, devices};

fn direct(array: &ArrayRef3<Complex64>, axes: &[usize]) -> Array3<Complex64> {
    let mut result = array.to_owned();
    for &axis in axes {
        for mut lane in result.lanes_mut(Axis(axis)) {
            let (x, n) = (lane.to_vec(), lane.len());
            let term =
                |j: usize, k: usize| x[j] * Complex64::cis(-TAU * (j * k % n) as f64 / n as f64);
            lane.assign(&Array1::from_shape_fn(n, |k| (0..n).map(|j| term(j, k)).sum()));
        }
    }
    result
}

fn sample(shape: impl ShapeBuilder<Dim = ndarray::Ix3>) -> Array3<Complex64> {
    Array3::from_shape_fn(shape, |(i, j, k)| {
        Complex64::cis((i * 31 + j * j * 7 + k * k * k) as f64)
    })
}

fn every_layout<B: FftBackend>(device: &B) -> Result<()> {
    let fft = ArrayFft::new(device);
    let (rows, fortran, plane) = (sample((4, 5, 6)), sample((4, 5, 6).f()), sample((1, 5, 6)));
    let views = [
        rows.slice(s![1.., ..;-2, ..;-1]),
        rows.view().permuted_axes([2, 0, 1]),
        fortran.view(),
        plane.broadcast((3, 5, 6)).unwrap(),
    ];
    for view in views {
        assert_close(&fft.fft(&view, [-1, 0])?, &direct(&view, &[2, 0]));
    }

    // Two views whose elements alternate, transformed at once, must not disturb each other.
    let mut both = rows.clone();
    let (mut even, mut odd) = both.multi_slice_mut((s![..;-1, .., ..;2], s![.., .., 1..;2]));
    let expected = (direct(&even, &[0, 2]), direct(&odd, &[1]));
    std::thread::scope(|scope| {
        scope.spawn(|| fft.fft_in_place(&mut even, [0, 2]).unwrap());
        fft.fft_in_place(&mut odd, [1])
    })?;
    assert_close(&even, &expected.0);
    assert_close(&odd, &expected.1);

    let real = fortran.mapv(|z| z.re);
    let spectrum = fft.rfft(&real, [2, 1])?;
    assert_close(&spectrum, direct(&real.mapv(Complex64::from), &[2, 1]).slice(s![.., ..3, ..]));
    let mut back = Array3::zeros((4, 10, 6));
    fft.irfft_into(&spectrum, &mut back.slice_mut(s![.., ..;-2, ..]), [2, 1])?;
    assert_close(&back.slice(s![.., ..;-2, ..]).mapv(Complex64::from), &real.mapv(Complex64::from));
    assert!(back.slice(s![.., ..;2, ..]).iter().all(|&gap| gap == 0.0));
    Ok(())
}

#[test]
fn views_of_every_layout_on_every_device() -> Result<()> {
    every_layout(&Minimal::new())?;
    devices().iter().filter(|device| device.info().supports_f64).try_for_each(every_layout)
}

#[test]
fn inverses_undo_and_shapes_are_checked() -> Result<()> {
    let fft = ArrayFft::new(&Device::cpu()).norm(Norm::Ortho);
    let signal = sample((2, 3, 4));
    let mut spectrum = fft.fft(&signal, [2])?;
    assert_close(&spectrum, &(direct(&signal, &[2]) / 2.0));
    assert_close(&fft.ifft(&spectrum, [2])?, &signal);
    assert_fails(
        fft.irfft(&spectrum, [2], 4),
        "a signal of shape [2, 3, 4] has a spectrum of shape [2, 3, 3], not [2, 3, 4]",
    );
    assert_eq!(fft.irfft(&spectrum, [2], 7)?.dim(), (2, 3, 7));
    fft.ifft_in_place(&mut spectrum, [2])?;
    assert_close(&spectrum, &signal);
    assert_eq!(fft.rfft(&Array3::<f32>::zeros((0, 2, 16)), [-1])?.dim(), (0, 2, 9));
    assert_fails(fft.fft(&signal, [3]), "axis 3 is out of range for an array of 3 dimensions");
    Ok(())
}

#[test]
fn cosine_and_sine_transforms_of_a_reversed_view() -> Result<()> {
    let fft: ArrayFft = ArrayFft::new(&Device::cpu());
    let whole = sample((2, 10, 3)).mapv(|z| z.re);
    let signal = whole.slice(s![.., ..;-2, ..]);
    let direct = |wave: fn(f64) -> f64, first: usize| {
        Array3::from_shape_fn(signal.dim(), |(i, k, l)| {
            let angle = |j: usize| PI * ((k + first) * (2 * j + 1)) as f64 / 10.0;
            (0..5).map(|j| 2.0 * signal[[i, j, l]] * wave(angle(j))).sum::<f64>()
        })
    };
    let is = |actual: &ArrayRef3<f64>, expected: &ArrayRef3<f64>| {
        assert_close(&actual.mapv(Complex64::from), &expected.mapv(Complex64::from));
    };
    let (axis, kind) = (along(Axis(1)), TrigType::II);
    let (cosines, sines) = (fft.dct(&signal, &axis, kind)?, fft.dst(&signal, &axis, kind)?);
    is(&cosines, &direct(f64::cos, 0));
    is(&sines, &direct(f64::sin, 1));
    is(&fft.idct(&cosines, &axis, kind)?, &signal);
    is(&fft.idst(&sines, &axis, kind)?, &signal);
    assert_fails(
        fft.dct_into(&signal, &mut whole.clone(), &axis, kind),
        "a signal of shape [2, 5, 3] has a spectrum of shape [2, 5, 3], not [2, 10, 3]",
    );
    Ok(())
}
