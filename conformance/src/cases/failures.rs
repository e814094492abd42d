//! Calls that must fail: with an error that names the values at fault, before any output is
//! written, and with the device still usable.

use crossfft_core::{Buffer, Call, Complex32, Error, FftBackend, Result};

use super::Cases;
use super::lifetimes::{LEN, impulse, is_flat};
use crate::Tier;
use crate::checks::{Checked, Stop, ensure};
use crate::target::Target;

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    let mut add = |name: &str, check: fn(&Target<B>) -> Result<(), Stop>| {
        cases.check(format!("failure/{name}"), Tier::Smoke, move |target| {
            check(target)?;
            still_works(target).map_err(|stop| stop.during("a transform after the error"))
        });
    };
    add("invalid-descriptions", invalid_descriptions);
    add("short-arrays", short_arrays);
    add("buffer-of-another-queue", another_queue);
    add("double-precision-is-as-reported", double_precision);
    add("memory-that-cannot-be-had", no_memory);
}

/// Checks that a call failed, with each of `values` in its message.
pub(crate) fn refused<T>(what: &str, result: Result<T>, values: &[&str]) -> Result<Error, Stop> {
    let Err(error) = result else {
        return Err(Stop::Failed(format!("{what} was accepted")));
    };
    let message = error.to_string();
    let missing = values.iter().find(|value| !message.contains(**value));
    ensure!(missing.is_none(), "the error for {what} does not name {missing:?}: {message}");
    Ok(error)
}

fn still_works<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut spectrum = [Complex32::ZERO; LEN];
    target
        .complex(&[LEN])
        .plan::<f32, B>(&target.backend)?
        .forward_into(&impulse(1.0), &mut spectrum)?;
    is_flat(&spectrum, 1.0)
}

fn invalid_descriptions<B: FftBackend>(target: &Target<B>) -> Result<(), Stop> {
    let (matrix, huge) = (target.complex(&[6, 8]), usize::MAX / 4);
    let cases: [(&str, _, &[&str]); 9] = [
        ("a length of zero", target.complex(&[6, 0]), &["length 0"]),
        ("padding to zero", matrix.clone().lengths([0]), &["length 0"]),
        ("a repeated axis", matrix.clone().axes([1, -1]), &["axis 1", "repeated"]),
        ("a missing axis", matrix.clone().axes([2]), &["axis 2"]),
        ("no axis", matrix.clone().axes([]), &["axis"]),
        ("overlapping outputs", matrix.clone().spectrum_strides([7, 1]), &["overlap", "7"]),
        ("an output stride of zero", matrix.clone().spectrum_strides([0, 1]), &["overlap"]),
        ("a size that overflows", target.complex(&[huge, 9]), &["overflow", &huge.to_string()]),
        ("strides that overflow", matrix.signal_strides([isize::MIN, 1]), &["overflow"]),
    ];
    for (what, fft, values) in cases {
        let plan = fft.prepare([Call::FORWARD_INTO]).plan::<f32, B>(&target.backend);
        let error = refused(what, plan, values)?;
        ensure!(matches!(error, Error::Invalid(_)), "{what} gave {error:?}");
    }
    Ok(())
}

fn short_arrays<B: FftBackend>(target: &Target<B>) -> Result<(), Stop> {
    let mut plan = target.complex(&[LEN]).plan::<f32, B>(&target.backend)?;
    let (before, lengths) = (impulse(7.0), [LEN.to_string(), (LEN - 1).to_string()]);
    let lengths = [&*lengths[0], &*lengths[1]];
    let input = Buffer::from_slice(&target.backend, &impulse(1.0))?;
    let (mut output, mut host) = (Buffer::from_slice(&target.backend, &before)?, before);
    refused("a short input", plan.forward_into(&input.slice(1..)?, &mut output), &lengths)?;
    refused("a short output", plan.forward_into(&input, &mut output.slice_mut(1..)?), &lengths)?;
    refused("a short slice", plan.forward_into(&input, &mut host[1..]), &lengths)?;
    refused("a range past the end", input.slice(..LEN + 1), &lengths[..1])?;
    ensure!(output.to_vec()? == before && host == before, "a call that failed wrote its output");
    Ok(())
}

fn another_queue<B: FftBackend>(target: &Target<B>) -> Result<(), Stop> {
    let other = target.backend.fork()?;
    if other.same_queue(&target.backend) {
        return Err(Stop::Skipped("the device has one queue".into()));
    }
    let mut plan = target.complex(&[LEN]).plan::<f32, B>(&target.backend)?;
    let mut output = Buffer::from_slice(&other, &impulse(7.0))?;
    let result = plan.forward_into(&impulse(1.0), &mut output);
    let error = refused("a buffer of another queue", result, &[&other.info().id])?;
    ensure!(matches!(error, Error::WrongDevice { .. }), "the error is {error:?}");
    ensure!(output.to_vec()? == impulse(7.0), "a call that failed wrote its output");
    Ok(())
}

fn double_precision<B: FftBackend>(target: &Target<B>) -> Result<(), Stop> {
    let plan = target.complex(&[LEN]).prepare([Call::FORWARD_INTO]).plan::<f64, B>(&target.backend);
    if target.backend.info().supports_f64 {
        return Ok(plan.map(drop)?);
    }
    refused("f64 on a device without it", plan, &["f64"]).map(drop)
}

fn no_memory<B: FftBackend>(target: &Target<B>) -> Result<(), Stop> {
    // More than any memory holds, or than 32-bit addresses reach.
    let huge = |log2: u32, in_32_bits| 1usize.checked_shl(log2).unwrap_or(in_32_bits);
    for len in [huge(48, 1 << 29), usize::MAX] {
        let bytes = (len as u128 * 8).to_string();
        let buffer = Buffer::<Complex32, B>::zeros(&target.backend, len);
        let error = refused("a huge buffer", buffer, &[&bytes])?;
        ensure!(matches!(error, Error::OutOfMemory { .. }), "the error is {error:?}");
    }
    refused("a huge allocation", target.backend.allocate(huge(56, usize::MAX - 7)), &[])?;
    // The second is prime, so its tables are as long as it is. A plan that needs no memory may
    // be made, but nothing may abort.
    for len in [huge(50, 1 << 29), huge(50, (1 << 29) + 38) - 27] {
        let fft = target.complex(&[len]).prepare([Call::FORWARD_INTO]);
        let run = fft
            .plan::<f32, B>(&target.backend)
            .and_then(|mut plan| plan.forward_into(&impulse(1.0), &mut impulse(1.0)));
        refused("a huge transform", run, &[])?;
    }
    Ok(())
}
