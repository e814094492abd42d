//! The cases, a file to a subject.
//!
//! To add a problem, put its string, or its [shorthand](crate::shorthand), in one of the lists. To
//! add anything else, write a `fn(&Target<B>) -> Checked` and give it to [`Cases::check`] from a
//! file's `add`, which [`add_all`] calls. A case whose name has `f64` in it is skipped on a device
//! without that type; one that lacks it must not need it.

mod builder;
mod chirp_z;
mod classic;
mod convolutions;
mod drawn;
mod expressions;
mod failures;
mod known_answers;
mod large;
mod lifetimes;
mod magnitudes;
mod mapped;
mod ops;
mod problems;
mod real_time;
mod resized;
mod sharing;
mod short_time;
mod streaming;
mod stress;
mod trigonometric;
mod windows;

use std::sync::Arc;

use crossfft_core::FftBackend;

use crate::checks::{Checked, Stop, runner};
use crate::target::Target;
use crate::{Case, Tier, shorthand};

pub use drawn::drawn_problem;
pub(crate) use expressions::add_drawn_expression;
pub(crate) use known_answers::widen;
pub(crate) use mapped::add_drawn_mapped;
pub(crate) use problems::SMOKE;

pub(crate) fn add_all<B: FftBackend>(cases: &mut Cases<B>) {
    large::add(cases);
    problems::add(cases);
    drawn::add(cases);
    resized::add(cases);
    convolutions::add(cases);
    real_time::add(cases);
    short_time::add(cases);
    chirp_z::add(cases);
    windows::add(cases);
    trigonometric::add(cases);
    known_answers::add(cases);
    magnitudes::add(cases);
    builder::add(cases);
    classic::add(cases);
    ops::add(cases);
    expressions::add(cases);
    mapped::add(cases);
    sharing::add(cases);
    failures::add(cases);
    lifetimes::add(cases);
    streaming::add(cases);
    stress::add(cases);
}

/// The list being made for one target.
pub(crate) struct Cases<B> {
    target: Target<B>,
    list: Vec<Case>,
}

impl<B: FftBackend> Cases<B> {
    pub fn new(target: Target<B>) -> Self {
        Self { target, list: Vec::new() }
    }

    pub fn into_vec(self) -> Vec<Case> {
        self.list
    }

    /// The tier for cases that plan thousands of problems.
    pub fn sweep_tier(&self) -> Tier {
        Tier::Exhaustive
    }

    /// Whether the device is the host itself, which has no kernels to compile.
    pub fn computes_on_host(&self) -> bool {
        self.target.computes_on_host()
    }

    /// Adds any check, under a name of the form `group/detail`.
    pub fn check(
        &mut self,
        name: impl Into<String>,
        tier: Tier,
        check: impl Fn(&Target<B>) -> Checked + Send + Sync + 'static,
    ) -> &mut Case {
        let (name, target) = (name.into(), self.target.clone());
        let (may_decline, index) = (target.may_decline(&name), self.list.len());
        self.list.push(Case::new(name, tier, may_decline, Arc::new(move || check(&target))));
        &mut self.list[index]
    }

    /// Adds the check of one problem against the oracle.
    pub fn problem(&mut self, group: &str, tier: Tier, text: &str) {
        let text = text.to_owned();
        self.check(format!("{group}/{text}"), tier, move |target| replayable(target, &text));
    }

    /// Adds a case for each problem.
    pub fn problems(&mut self, group: &str, tier: Tier, texts: &[&str]) {
        texts.iter().for_each(|text| self.problem(group, tier, text));
    }

    /// Adds one case that checks many problems. It passes over those that the target may decline,
    /// and is skipped if that is all of them.
    pub fn sweep(&mut self, name: String, tier: Tier, texts: Vec<String>) {
        self.check(name, tier, move |target| {
            let mut all = Err(Stop::Declined("every problem was refused".into()));
            for text in &texts {
                match replayable(target, text) {
                    Err(Stop::Declined(_)) if target.may_decline(text) => {}
                    share => all = Ok(share?.max(all.unwrap_or(0.0))),
                }
            }
            all
        });
    }
}

/// Checks one problem, and names it in any failure.
fn replayable<B: FftBackend>(target: &Target<B>, text: &str) -> Checked {
    let problem = shorthand::parse(text)?;
    runner::check(target, &problem).map_err(|stop| match stop {
        Stop::Failed(reason) => Stop::Failed(format!("{reason}\nreplay: {problem}")),
        Stop::Declined(reason) if !target.may_decline(text) => {
            Stop::Failed(format!("refused: {reason}\nreplay: {problem}"))
        }
        skipped => skipped,
    })
}
