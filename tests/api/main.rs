//! The public API as a user meets it. What every backend must do is in the conformance suite.

mod allocations;
mod buffers;
mod cache;
mod devices;
mod generic;
mod manual;
mod minimal_backend;
#[cfg(feature = "ndarray")]
mod ndarray_views;
mod plans;
mod raw;
#[cfg(feature = "rayon")]
mod rayon_pool;
mod sharing;

use crossfft::{Complex64, Device};

/// The first device of each backend that has one.
fn devices() -> Vec<Device> {
    let present = Device::list().into_iter().filter_map(|listing| listing.devices.ok());
    present.map(|devices| Device::open(&devices[0].id).unwrap()).collect()
}

#[track_caller]
fn assert_close<'a>(
    actual: impl IntoIterator<Item = &'a Complex64>,
    expected: impl IntoIterator<Item = &'a Complex64>,
) {
    let (actual, expected): (Vec<_>, Vec<_>) =
        (actual.into_iter().collect(), expected.into_iter().collect());
    let close = actual.iter().zip(&expected).all(|(a, b)| (*a - *b).norm() < 1e-11);
    assert!(close && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}

/// Checks that a call failed with this message.
#[track_caller]
fn assert_fails<T>(result: crossfft::Result<T>, message: &str) {
    assert_eq!(result.err().map(|error| error.to_string()).as_deref(), Some(message));
}
