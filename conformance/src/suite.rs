//! The list of cases for one backend, and running them.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock, mpsc};
use std::time::{Duration, Instant};

use crossfft_core::backend::PlanOptions;
use crossfft_core::{Engine, Error, FftBackend, Result, platform};

use crate::cases::{self, Cases};
use crate::checks::{Checked, Stop, runner};
use crate::shorthand;
use crate::target::Target;

/// How much of the suite to run. Each tier includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// Small problems that cover the most for each kernel compiled: for a slow compiler, a
    /// simulator or a sanitizer.
    Smoke,
    /// Every line of the contract, on arrays of up to about 100 MiB.
    #[default]
    Standard,
    /// Arrays of many GiB. One that the device cannot hold is skipped.
    Slow,
    /// The sweeps over thousands of lengths. They take a minute on a CPU, and far longer where each
    /// length is a kernel to compile.
    Exhaustive,
}

/// The conformance suite for one backend.
#[derive(Clone, Debug)]
#[must_use]
pub struct Suite<B> {
    backend: B,
    options: PlanOptions,
    tier: Tier,
}

impl<B: FftBackend> Suite<B> {
    /// The standard tier, with default planning.
    pub fn new(backend: &B) -> Self {
        Self { backend: backend.clone(), options: PlanOptions::default(), tier: Tier::default() }
    }

    /// Sets the options of every plan. With [`Engine::Vendor`], a problem that the engine refuses
    /// as [`Error::Unsupported`] is skipped.
    pub fn options(mut self, options: PlanOptions) -> Self {
        self.options = options;
        self
    }

    /// Sets how much of the suite to run.
    pub fn tier(mut self, tier: Tier) -> Self {
        self.tier = tier;
        self
    }

    /// The cases, the longest first, to be filtered by name and given to [`run_all`] or a harness.
    pub fn cases(&self) -> Vec<Case> {
        let mut list = Cases::new(self.target());
        cases::add_all(&mut list);
        let mut cases = list.into_vec();
        cases.retain(|case| case.tier <= self.tier);
        cases.sort_by_key(|case| (case.is_alone, std::cmp::Reverse(case.tier)));
        cases
    }

    /// The case that checks one problem against the oracle, on the same data as any case that
    /// printed its string. Packed arrays have a shorthand, in which `rfft:f32:7x[1000]:ortho` is
    /// seven real rows: the lengths in brackets are transformed. `expr:7` is the expression, reduction
    /// or filter bank that is drawn from the seed 7, and `mapped:7` is the transform with expressions
    /// and storage types that is.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `problem` is not one, or is too large for the oracle.
    pub fn replay(&self, problem: &str) -> Result<Case> {
        const MOST: usize = 1 << 25;
        let mut list = Cases::new(self.target());
        let seed_after = |prefix| problem.strip_prefix(prefix).and_then(|seed| seed.parse().ok());
        if let Some(seed) = seed_after("expr:") {
            cases::add_drawn_expression(&mut list, Tier::Smoke, seed);
            return Ok(list.into_vec().swap_remove(0));
        }
        if let Some(seed) = seed_after("mapped:") {
            cases::add_drawn_mapped(&mut list, Tier::Smoke, seed);
            return Ok(list.into_vec().swap_remove(0));
        }
        let parsed = shorthand::parse(problem)?;
        let reaches = [parsed.input_reach(), parsed.output_reach(), parsed.factor_reach()];
        let points = parsed.points() * parsed.batch_count().max(1);
        let size = reaches.iter().map(|reach| reach.len()).fold(points, usize::max);
        if size > MOST {
            let message = format!("{problem} spans {size} elements; the oracle takes {MOST}");
            return Err(Error::Invalid(message));
        }
        list.problem("replay", Tier::Smoke, problem);
        Ok(list.into_vec().swap_remove(0))
    }

    /// Cases that hold this backend and engine against another, on the smoke tier's problems.
    pub fn against<C: FftBackend>(&self, other: &Suite<C>) -> Vec<Case> {
        let case = |text: &&str| {
            let (ours, theirs, problem) = (self.target(), other.target(), shorthand::problem(text));
            let may_decline = ours.may_decline(text) || theirs.may_decline(text);
            let check = move || runner::compare(&ours, &theirs, &problem);
            Case::new(format!("agree/{text}"), Tier::Smoke, may_decline, Arc::new(check))
        };
        cases::SMOKE.iter().map(case).collect()
    }

    /// Runs every case, on as many threads as the machine has.
    ///
    /// # Panics
    /// If a case fails, with the reason for each that did.
    #[track_caller]
    pub fn assert_passes(&self) {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let mut failures = Vec::new();
        run_all(&self.cases(), threads, |case, report| {
            if let Outcome::Failed(reason) = &report.outcome {
                failures.push(format!("{}: {reason}", case.name));
            }
        });
        assert!(failures.is_empty(), "{} cases failed:\n{}", failures.len(), failures.join("\n"));
    }

    fn target(&self) -> Target<B> {
        Target { backend: self.backend.clone(), options: self.options.clone() }
    }
}

impl<B: FftBackend> Target<B> {
    /// Whether [`Error::Unsupported`] is an acceptable answer to the case of this name.
    pub(crate) fn may_decline(&self, name: &str) -> bool {
        self.options.engine == Engine::Vendor
            || (name.contains("f64") && !self.backend.info().supports_f64)
    }
}

/// One named check, bound to its backend. Any number may run at once.
#[derive(Clone)]
pub struct Case {
    name: String,
    tier: Tier,
    may_decline: bool,
    is_alone: bool,
    check: Arc<dyn Fn() -> Checked + Send + Sync>,
}

/// Held by every running case, and by nothing else while one measures the whole process.
static PROCESS: RwLock<()> = RwLock::new(());

impl Case {
    pub(crate) fn new(
        name: String,
        tier: Tier,
        may_decline: bool,
        check: Arc<dyn Fn() -> Checked + Send + Sync>,
    ) -> Self {
        Self { name, tier, may_decline, is_alone: false, check }
    }

    /// Makes the case wait until no other is running.
    pub(crate) fn run_alone(&mut self) {
        self.is_alone = true;
    }

    /// `group/detail`, unique in the suite. The detail is often a problem's string.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The part of the name before the first `/`.
    pub fn group(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    /// The first tier that includes the case.
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// Runs the case. A panic in the backend is a failure.
    pub fn run(&self) -> Report {
        let _shared =
            (!self.is_alone).then(|| PROCESS.read().unwrap_or_else(PoisonError::into_inner));
        let _alone = self.is_alone.then(|| PROCESS.write().unwrap_or_else(PoisonError::into_inner));
        let start = platform::HAS_CLOCK.then(Instant::now);
        let checked = catch_unwind(AssertUnwindSafe(|| (self.check)())).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(Stop::Failed(format!("panicked: {text}")))
        });
        let (outcome, share_of_bound) = match checked {
            Ok(share) => (Outcome::Passed, share),
            Err(Stop::Skipped(reason)) => (Outcome::Skipped(reason), 0.0),
            Err(Stop::Declined(reason)) if self.may_decline => (Outcome::Skipped(reason), 0.0),
            Err(Stop::Declined(reason)) => (Outcome::Failed(format!("refused: {reason}")), 0.0),
            Err(Stop::Failed(reason)) => (Outcome::Failed(reason), 0.0),
        };
        Report {
            outcome,
            share_of_bound,
            elapsed: start.map_or(Duration::ZERO, |start| start.elapsed()),
        }
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut case = f.debug_struct("Case");
        case.field("name", &self.name).field("tier", &self.tier).finish_non_exhaustive()
    }
}

/// How a case ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The backend kept the contract.
    Passed,
    /// The case could not run here, for this reason.
    Skipped(String),
    /// What was wrong, with the string for [`Suite::replay`] if one problem shows it.
    Failed(String),
}

/// What one run of a case found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// How it ended.
    pub outcome: Outcome,
    /// If it passed, its largest error over the contract's bound; zero if it measures none.
    pub share_of_bound: f64,
    /// How long it took, planning and the oracle included; zero on a platform with no clock.
    pub elapsed: Duration,
}

/// Runs `cases` on up to `threads` threads, and calls `on_report` on this one as each ends.
pub fn run_all(cases: &[Case], threads: usize, mut on_report: impl FnMut(&Case, &Report)) {
    if !platform::HAS_THREADS {
        return cases.iter().for_each(|case| on_report(case, &case.run()));
    }
    let next = AtomicUsize::new(0);
    let (sender, reports) = mpsc::channel();
    std::thread::scope(|scope| {
        for sender in vec![sender; threads.min(cases.len()).max(1)] {
            let next = &next;
            scope.spawn(move || {
                while let Some(case) = cases.get(next.fetch_add(1, Ordering::Relaxed)) {
                    if sender.send((case, case.run())).is_err() {
                        break;
                    }
                }
            });
        }
        reports.into_iter().for_each(|(case, report)| on_report(case, &report));
    });
}
