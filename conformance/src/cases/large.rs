//! Problems beyond the oracle's reach.

use crossfft_core::FftBackend;

use super::Cases;
use crate::checks::{ensure, identities, impulses, separable};
use crate::{Tier, shorthand};

/// Each is checked together with its inverse.
const LINES: &[&str] = &[
    "fft:f32:[4194304]",
    "fft:f32:[1000003]",
    "fft:f64:[1000000]",
    "rfft:f32:[1048576]",
    "rfft:f64:[1594323]",
    "rfft:f32:[600014]",
];

const ARRAYS: &[&str] = &[
    "fft:f32:[1348]x[1348]",
    "conv:f32:[1234]x[1234]:scaled",
    "rfft:f32:[1080]x[1920]",
    "ifft:f64:[1024]x[1024]:scaled:inplace",
    "irfft:f32:[128]x[128]x[128]:scaled",
    "fft:f32:[182]x[218]x[182]",
    // More items than 65535, the limit of a grid's second and third dimensions.
    "fft:f32:70001x[16]x3",
    // Enough items to keep a whole GPU busy, where a race would show.
    "fft:f32:301x[32768]",
    "rfft:f32:20011x[400]",
];

const HUGE_ARRAYS: &[&str] = &[
    // The count of points overflows `i32`.
    "ifft:f32:[1292]x[1292]x[1292]:scaled:inplace",
    "fft:f32:[5999]x[5999]",
    // Past 2^32 real elements, 2^31 complex ones, and 2^31 items.
    "rfft:f32:2049x2049x[1024]",
    "irfft:f32:2049x2049x[1024]:inplace",
    "fft:f32:[16]x8200x16400:inplace",
    "fft:f32:46349x46349x[2]:inplace",
    "fft:f64:[512]x[512]x[512]",
    "fft:f32:512x[1024]x256",
    "fft:f32:2101x[65537]",
];

const HUGE_LINES: &[&str] =
    &["fft:f64:[16777216]", "ifft:f32:[16777259]", "irfft:f32:[100000000]", "fft:f32:[1073741824]"];

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    for (list, tier) in [(HUGE_ARRAYS, Tier::Slow), (ARRAYS, Tier::Standard)] {
        for &text in list {
            cases
                .check(format!("large/{text}"), tier, move |target| separable::check(target, text));
        }
    }
    for &text in HUGE_LINES {
        cases.check(format!("large/{text}"), Tier::Slow, move |target| {
            impulses::check(target, text)
        });
    }
    for &text in LINES {
        let name = format!("identities/{text}");
        cases.check(name, Tier::Standard, move |target| identities::check(target, text));
    }
    cases.check("large/a-middle-axis-takes-few-steps", Tier::Slow, |target| {
        let text = "fft:f32:7x[7]x1000000";
        let steps = target.plan(&shorthand::problem(text))?.info().explanation.clone();
        ensure!(steps.lines().count() <= 16, "{text} takes too many steps:\n{steps:.2000}");
        separable::check(target, text)
    });
}
