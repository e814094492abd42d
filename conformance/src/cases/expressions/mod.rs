//! The caller's own expressions, and reductions and filter banks of them.

mod banks;
mod drawn;
mod functions;
mod mistakes;
mod reductions;

use crossfft_core::{Error, FftBackend, Ops};

use super::Cases;
use crate::Tier::{self, Smoke, Standard};
use crate::checks::{Checked, Stop};
use crate::target::Target;

/// How many drawn expressions each tier ends at.
const DRAWN: [(Tier, u64); 3] = [(Smoke, 4), (Standard, 60), (Tier::Exhaustive, 1000)];

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    let mut add = |name: &str, tier, check: fn(&Target<B>) -> Checked| {
        cases.check(format!("expr/{name}"), tier, move |target| if_offered(target, check));
    };
    add("real-functions", Standard, functions::real::<f32, B>);
    add("real-functions-f64", Standard, functions::real::<f64, B>);
    add("complex-functions", Standard, functions::complex::<f32, B>);
    add("complex-functions-f64", Standard, functions::complex::<f64, B>);
    add("special-values", Standard, functions::special_values);
    add("conditions", Standard, functions::conditions);
    add("real-in-place", Standard, functions::real_in_place);
    add("scalars", Smoke, functions::scalars);
    add("long-sum", Standard, reductions::long_sum);
    add("dot-and-norm", Standard, reductions::dot_and_norm);
    add("nan-and-ties", Standard, reductions::nan_and_ties);
    add("far-peak", Standard, reductions::far_peak);
    add("scalar-on-the-device", Standard, reductions::scalar_on_the_device);
    add("empty", Standard, reductions::empty);
    add("shapes-that-do-not-fit", Smoke, mistakes::shapes);
    add("limits", Standard, mistakes::limits);
    add("stray-values", Smoke, mistakes::stray_values);
    add("bank-from-entries", Standard, banks::entries);
    add("bank-that-does-not-fit", Smoke, banks::mistakes);
    let mut first = 0;
    for (tier, end) in DRAWN {
        (first..end).for_each(|seed| add_drawn_expression(cases, tier, seed));
        first = end;
    }
}

pub(crate) fn add_drawn_expression<B: FftBackend>(cases: &mut Cases<B>, tier: Tier, seed: u64) {
    /// One seed in so many gives a filter bank, and one bank in so many is in `f64`.
    const BANK_PERIOD: u64 = 3;
    if seed.is_multiple_of(BANK_PERIOD) {
        let is_double = (seed / BANK_PERIOD) % BANK_PERIOD == 2;
        let check = if is_double { banks::drawn::<f64, B> } else { banks::drawn::<f32, B> };
        let name = format!("expr/drawn-{seed}-bank{}", if is_double { "-f64" } else { "" });
        cases.check(name, tier, move |target| if_offered(target, |target| check(target, seed)));
        return;
    }
    let drawn = drawn::Drawn::new(seed);
    let name = format!("expr/drawn-{seed}{}", if drawn.is_double { "-f64" } else { "" });
    cases.check(name, tier, move |target| {
        if_offered(target, |target| drawn.check(target)).map_err(|stop| match stop {
            Stop::Failed(why) => Stop::Failed(format!("{why}\n{drawn:?}\nreplay: expr:{seed}")),
            other => other,
        })
    });
}

/// Skips the check on a backend that has no expressions at all. One that has them may refuse none.
pub(super) fn if_offered<B: FftBackend>(
    target: &Target<B>,
    check: impl Fn(&Target<B>) -> Checked,
) -> Checked {
    match Ops::new(&target.backend).map(&mut [1.0f32], |x| -x) {
        Err(reason @ (Error::Unsupported(_) | Error::MissingLibrary { .. })) => {
            Err(Stop::Skipped(reason.to_string()))
        }
        _ => check(target),
    }
}
