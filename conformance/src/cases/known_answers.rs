//! Small inputs with known results that trip other libraries, through the typed plans.

use crossfft_core::problem::Domain;
use crossfft_core::{Buffer, Complex, Complex32, Complex64, Element, FftBackend, Norm};

use super::Cases;
use crate::checks::{Checked, Plane, close, ensure};
use crate::oracle::{fourier_bound, reference};
use crate::random::Random;
use crate::shorthand::problem;
use crate::target::Target;
use crate::{Tier, oracle};

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    let mut add = |name: &str, tier, check: fn(&Target<B>) -> Checked| {
        cases.check(format!("known/{name}"), tier, check);
    };
    add("inverse-real-2x2-keeps-its-spectrum", Tier::Smoke, inverse_real_2x2);
    add("imaginary-spectrum", Tier::Smoke, imaginary_spectrum);
    add("empty-batch", Tier::Smoke, empty_batch);
    add("an-empty-axis-that-is-padded", Tier::Standard, empty_axis);
    add("length-one", Tier::Smoke, length_one);
    add("axes-in-reverse", Tier::Smoke, axes_in_reverse);
    add("halved-axis-is-the-last-listed", Tier::Standard, halved_axis);
    add("real-round-trips", Tier::Standard, real_round_trips);
    add("padded-ortho-round-trip", Tier::Standard, padded_round_trip);
    add("four-norms", Tier::Standard, four_norms);
    add("second-half-of-an-array-f64", Tier::Standard, second_half);
    for n in [4096, 8192, 16384] {
        let name = format!("known/imaginary-dc-is-ignored-at-{n}");
        cases.check(name, Tier::Standard, move |target| imaginary_dc(target, n));
    }
}

/// Any elements as the oracle's.
pub(crate) fn widen<E: Element>(values: &[E]) -> Vec<Complex64> {
    let domain = if E::IS_COMPLEX { Domain::Complex } else { Domain::Real };
    Plane::of::<E::Real>(bytemuck::cast_slice(values)).unpacked(domain)
}

/// Checks a result against real numbers, with the bound for a transform of `lengths`.
fn is<E: Element>(actual: &[E], expected: &[f64], lengths: &[usize]) -> Checked {
    let bound = fourier_bound(<E::Real as crossfft_core::Real>::PRECISION, lengths);
    close("the result", &widen(actual), &widen(expected), bound)
}

fn complex(values: &[f32]) -> Vec<Complex32> {
    values.iter().map(Complex32::from).collect()
}

fn inverse_real_2x2<B: FftBackend>(target: &Target<B>) -> Checked {
    let values = complex(&[6.0, -2.0, -4.0, 0.0]);
    let spectrum = Buffer::from_slice(&target.backend, &values)?;
    let mut signal = Buffer::zeros(&target.backend, 4)?;
    target.real(&[2, 2]).plan::<f32, B>(&target.backend)?.inverse_into(&spectrum, &mut signal)?;
    ensure!(spectrum.to_vec()? == values, "the spectrum became {:?}", spectrum.to_vec()?);
    is(&signal.to_vec()?, &[0.0, 1.0, 2.0, 3.0], &[2, 2])
}

fn imaginary_dc<B: FftBackend>(target: &Target<B>, n: usize) -> Checked {
    let mut plan = target.real(&[n]).norm(Norm::Forward).plan::<f32, B>(&target.backend)?;
    let (mut spectrum, mut signal) = (vec![Complex32::ZERO; n / 2 + 1], vec![f32::NAN; n]);
    (spectrum[0], spectrum[n / 2]) = (Complex::new(1.0, 100.0), Complex::new(0.0, -100.0));
    plan.inverse_into(&spectrum, &mut signal)?;
    is(&signal, &vec![1.0; n], &[n])
}

fn imaginary_spectrum<B: FftBackend>(target: &Target<B>) -> Checked {
    let spectrum = [0.0, 1.0, 2.0, 3.0, 4.0].map(|im| Complex32::new(0.0, im));
    let mut signal = [f32::NAN; 8];
    target.real(&[8]).plan::<f32, B>(&target.backend)?.inverse_into(&spectrum, &mut signal)?;
    let (large, small) = (0.5f64.sqrt() + 0.5, 0.5f64.sqrt() - 0.5);
    is(&signal, &[0.0, -large, 0.5, -small, 0.0, small, -0.5, large], &[8])
}

fn real_round_trips<B: FftBackend>(target: &Target<B>) -> Checked {
    let round_trip = |shape: &[usize], values: &[f32]| {
        let mut plan = target.real(shape).plan::<f32, B>(&target.backend)?;
        let mut spectrum = vec![Complex32::ZERO; plan.spectrum_len()];
        let mut signal = vec![f32::NAN; values.len()];
        plan.forward_into(values, &mut spectrum)?;
        plan.inverse_into(&spectrum, &mut signal)?;
        is(&signal, &values.iter().map(|&x| x.into()).collect::<Vec<_>>(), shape)
    };
    let line = round_trip(&[3], &[-9.0, 1.0, 3.0])?;
    Ok(line.max(round_trip(&[3, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0])?))
}

fn padded_round_trip<B: FftBackend>(target: &Target<B>) -> Checked {
    let (mut spectrum, mut signal) = ([Complex32::ZERO; 3], [f32::NAN; 4]);
    let padded = target.real(&[2]).lengths([4]).norm(Norm::Ortho);
    padded.plan::<f32, B>(&target.backend)?.forward_into(&[1.0, 1.0], &mut spectrum)?;
    let whole = target.real(&[4]).norm(Norm::Ortho);
    whole.plan::<f32, B>(&target.backend)?.inverse_into(&spectrum, &mut signal)?;
    is(&signal, &[1.0, 1.0, 0.0, 0.0], &[4])
}

fn four_norms<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut share = 0.0f64;
    for (norm, forward, inverse) in [
        (Norm::Backward, 4.0, 1.0),
        (Norm::Ortho, 2.0, 2.0),
        (Norm::Forward, 1.0, 4.0),
        (Norm::None, 4.0, 4.0),
    ] {
        let mut plan = target.complex(&[4]).norm(norm).plan::<f32, B>(&target.backend)?;
        let (mut signal, mut spectrum) = ([Complex32::ONE; 4], [Complex32::ONE; 4]);
        plan.forward(&mut signal)?;
        plan.inverse(&mut spectrum)?;
        for (actual, sum) in [(signal, forward), (spectrum, inverse)] {
            let checked = is(&actual, &[sum, 0.0, 0.0, 0.0], &[4]);
            share = share.max(checked.map_err(|stop| stop.during(&format!("norm {norm}")))?);
        }
    }
    Ok(share)
}

fn second_half<B: FftBackend>(target: &Target<B>) -> Checked {
    let (half, mut random) = (35 * 35 * 35, Random::new(35));
    let values: Vec<f64> = (0..2 * half).map(|_| random.real()).collect();
    let both = Buffer::from_slice(&target.backend, &values)?;
    let mut plan = target.real(&[35, 35, 35]).plan::<f64, B>(&target.backend)?;
    let mut spectrum = Buffer::zeros(&target.backend, plan.spectrum_len())?;
    plan.forward_into(&both.slice(half..)?, &mut spectrum)?;
    let problem = problem("rfft:f64:[35]x[35]x[35]");
    let expected = reference(&problem, &widen(&values[half..]), &[]);
    close("the result", &spectrum.to_vec()?, &expected, oracle::bound(&problem))
}

fn empty_batch<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut plan = target.real(&[0, 2, 16]).axes([-1]).plan::<f32, B>(&target.backend)?;
    ensure!(plan.spectrum_shape() == [0, 2, 9], "the shape is {:?}", plan.spectrum_shape());
    plan.forward_into(
        &Buffer::zeros(&target.backend, 0)?,
        &mut Buffer::zeros(&target.backend, 0)?,
    )?;
    plan.inverse_into(&[Complex32::ZERO; 0], &mut [0.0; 0])?;
    Ok(0.0)
}

fn empty_axis<B: FftBackend>(target: &Target<B>) -> Checked {
    let (device, nan) = (&target.backend, Complex32::from(f32::NAN));
    let mut plan = target.real(&[3, 0]).lengths([8]).plan::<f32, B>(device)?;
    ensure!(plan.spectrum_shape() == [3, 5], "the shape is {:?}", plan.spectrum_shape());
    let (mut spectrum, mut parts) = ([nan; 15], ([f32::NAN; 15], [f32::NAN; 15]));
    plan.forward_into(&[0.0; 0], &mut spectrum)?;
    plan.forward_into(&Buffer::zeros(device, 0)?, &mut parts)?;
    ensure!(spectrum == [Complex32::ZERO; 15], "the spectrum is {spectrum:?}");
    ensure!(parts == ([0.0; 15], [0.0; 15]), "the split spectrum is {parts:?}");
    ensure!(plan.forward_into(&[0.0], &mut spectrum).is_err(), "a signal too long was accepted");

    // An empty spectrum, into every second element of a signal that is longer than the transform.
    let fft = target.complex(&[3]).lengths([2]).signal_strides([-2]).spectrum_shape([0]);
    let mut signal = [Complex32::ONE; 5];
    fft.plan::<f32, B>(device)?.inverse_into(&[nan; 0], &mut signal)?;
    ensure!(signal[..] == complex(&[1.0, 1.0, 0.0, 1.0, 0.0]), "the signal is {signal:?}");
    Ok(0.0)
}

fn length_one<B: FftBackend>(target: &Target<B>) -> Checked {
    let (input, mut output) = ([Complex32::new(2.5, -7.0)], [Complex32::from(f32::NAN)]);
    target.complex(&[1]).plan::<f32, B>(&target.backend)?.forward_into(&input, &mut output)?;
    ensure!(output == input, "the result is {output:?}, not {input:?}");
    Ok(0.0)
}

fn axes_in_reverse<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut data: Vec<_> = (0..12u8).map(|x| Complex32::from(f32::from(x))).collect();
    let fft = target.complex(&[3, 1, 2, 2]).axes([-1, -2]);
    fft.plan::<f32, B>(&target.backend)?.forward(&mut data)?;
    is(&data, &[6.0, 22.0, 38.0].map(|sum| [sum, -2.0, -4.0, 0.0]).concat(), &[2, 2])
}

fn halved_axis<B: FftBackend>(target: &Target<B>) -> Checked {
    let signal = [1.0f32, 2.0, 4.0, 8.0, -3.0, 5.0];
    let fft = target.real(&[3, 2]).axes([1, 0]);
    let mut share = 0.0f64;
    for (fft, shape, same) in [
        (fft.clone(), [2, 2], "rfft:f32::2/1/1,3/2/2"),
        (fft.lengths([3, 2]), [2, 3], "rfft:f32::3/1/1@i0+2,2/2/3"),
    ] {
        let mut plan = fft.plan::<f32, B>(&target.backend)?;
        let actual = plan.spectrum_shape();
        ensure!(actual == shape, "the shape is {actual:?}, not {shape:?}");
        let mut spectrum = vec![Complex32::ZERO; plan.spectrum_len()];
        plan.forward_into(&signal, &mut spectrum)?;
        let expected = reference(&problem(same), &widen(&signal), &[]);
        share =
            share.max(close(same, &widen(&spectrum), &expected, oracle::bound(&problem(same)))?);
    }
    Ok(share)
}
