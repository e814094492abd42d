//! Expressions before and after a transform, and storage types.

mod drawn;
mod function;
mod mistakes;
mod numbers;
mod operation;
mod stored;

use crossfft_core::FftBackend;

use self::drawn::Drawn;
use self::operation::Operation;
use super::Cases;
use super::expressions::if_offered;
use crate::Tier::{self, Exhaustive, Smoke, Standard};
use crate::checks::{Checked, Stop};
use crate::target::Target;

/// How many drawn transforms each tier ends at.
const DRAWN: [(Tier, u64); 3] = [(Smoke, 4), (Standard, 64), (Exhaustive, 1000)];
/// Each of the transforms of several passes is tried with so many draws of the rest.
const DRAWS_OF_LARGE: u64 = 2;

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    let mut add = |name: &str, tier, check: fn(&Target<B>) -> Checked| {
        cases.check(format!("mapped/{name}"), tier, move |target| if_offered(target, check));
    };
    add("every-narrow-number", Standard, numbers::widening);
    add("rounding", Smoke, numbers::rounding);
    add("rounded-once", Smoke, numbers::rounded_once);
    add("raw", Standard, numbers::raw);
    add("chained", Standard, mistakes::chained);
    add("mistakes", Smoke, mistakes::refusals);
    let mut first = 0;
    for (tier, end) in DRAWN {
        (first..end).for_each(|seed| add_drawn_mapped(cases, tier, seed));
        first = end;
    }
    for (place, operation) in (0..).zip(Operation::large()) {
        for seed in place * DRAWS_OF_LARGE..(place + 1) * DRAWS_OF_LARGE {
            add_case(
                cases,
                Standard,
                format!("large-{seed}"),
                Drawn::round(operation.clone(), seed),
            );
        }
    }
}

pub(crate) fn add_drawn_mapped<B: FftBackend>(cases: &mut Cases<B>, tier: Tier, seed: u64) {
    add_case(cases, tier, format!("drawn-{seed}"), Drawn::new(seed));
}

fn add_case<B: FftBackend>(cases: &mut Cases<B>, tier: Tier, name: String, drawn: Drawn) {
    let name = format!("mapped/{name}{}", if drawn.is_double() { "-f64" } else { "" });
    cases.check(name, tier, move |target| {
        if_offered(target, |target| drawn.check(target)).map_err(|stop| match stop {
            Stop::Failed(why) => Stop::Failed(format!("{why}\n{drawn:?}")),
            other => other,
        })
    });
}
