//! Seeded random problems, each on a device and with a recipe that its seed also chooses.
//!
//! | Variable | Meaning |
//! | --- | --- |
//! | `CROSSFFT_PROBLEMS` | How many to run |
//! | `CROSSFFT_SEED` | The first seed |
//! | `CROSSFFT_REPLAY` | A problem to run in place of each that is drawn |

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use crossfft_conformance::{Outcome, Suite, drawn_problem};
use crossfft_core::problem::{Dim, Kind, Placement, Problem};
use crossfft_interpreter::Interpreter;
use crossfft_kernels::tree::{Program, Statement};
use crossfft_kernels::{Limits, candidate, candidates};

use crate::devices;
use crate::tuned::{Change, any_recipe};

/// A run of at least this many must reach every path.
const DEFAULT_PROBLEMS: u64 = 400;
const MISALIGNED_ONE_IN: u32 = 4;
/// A problem has at most a point for each byte of its device's shared memory, or this many. More
/// would only repeat the same small tiles, which are the slowest to interpret.
const MOST_POINTS_WHEN_TINY: usize = 1500;

/// What one trial did.
struct Run {
    trial: Trial,
    explanations: Vec<String>,
    programs: Vec<Program>,
}

impl Run {
    /// Whether a plan has at least `lines` lines with this word in its explanation.
    fn says(&self, word: &str, lines: usize) -> bool {
        let count = |text: &String| text.lines().filter(|line| line.contains(word)).count();
        self.explanations.iter().any(|text| count(text) >= lines)
    }

    fn has_axis(&self, is_wanted: impl Fn(&Dim, (usize, usize)) -> bool) -> bool {
        let (kind, axes) = (self.trial.problem.kind(), self.trial.problem.axes());
        let mut axes = axes.iter().zip((0..axes.len()).rev());
        !matches!(kind, Kind::Pointwise(_))
            && axes.any(|(dim, after)| is_wanted(dim, kind.periods(dim.len, after == 0)))
    }
}

fn has_ring(program: &Program) -> bool {
    let mut found = false;
    for outer in &program.main.body {
        outer.walk(&mut |inner| {
            found |= matches!(inner, Statement::Comment(c) if c.contains("ring"))
        });
    }
    found
}

type Path = (&'static str, fn(&Run) -> bool);

const PATHS: &[Path] = &[
    ("two passes", |run| run.says("radices", 2)),
    ("three passes", |run| run.says("radices", 3)),
    ("one axis in several passes", |run| {
        run.trial.problem.axes().len() == 1 && run.says("transform of", 2)
    }),
    ("clusters", |run| run.programs.iter().any(|program| program.group.cluster > 1)),
    ("passes in one launch", |run| run.says("in one launch,", 1)),
    ("three passes in one launch", |run| run.says("in one launch,", 2)),
    ("passes item by item", |run| run.says("item by item", 1)),
    ("a ring in the workspace", |run| run.programs.iter().any(has_ring)),
    ("passes in one group", |run| run.says("in the same group", 1)),
    ("a tile exchanged in parts", |run| run.says(" parts", 1)),
    ("Rader", |run| run.says("Rader", 1)),
    ("Bluestein", |run| run.says("Bluestein", 1)),
    ("Bluestein in several passes", |run| {
        run.trial.problem.axes().len() == 1 && run.says("Bluestein", 2)
    }),
    ("convolution", |run| run.says("convolution", 1)),
    ("cosine or sine", |run| matches!(run.trial.problem.kind(), Kind::Dct(_) | Kind::Dst(_))),
    ("pointwise", |run| run.says("pointwise", 1)),
    ("composed", |run| run.explanations.len() > 1),
    ("another candidate", |run| run.trial.change.is_some()),
    ("misaligned", |run| run.trial.is_misaligned),
    ("padded", |run| run.has_axis(|dim, periods| dim.input.extent < periods.0)),
    ("cropped", |run| run.has_axis(|dim, periods| dim.output.extent < periods.1)),
    ("shifted", |run| run.has_axis(|dim, _| dim.input.start + dim.output.start > 0)),
    ("reversed", |run| run.has_axis(|dim, _| dim.input.stride < 0)),
    ("three axes or more", |run| run.trial.problem.axes().len() > 2),
    ("in place", |run| run.trial.problem.placement() == Placement::InPlace),
    ("destructive", |run| run.trial.problem.placement() == Placement::Destructive),
    ("split input", |run| run.trial.problem.has_split_input()),
    ("split output", |run| run.trial.problem.has_split_output()),
    ("windowed", |run| run.trial.problem.is_windowed()),
];

/// A share of the trials, which is steered towards some paths.
struct Aim {
    /// Of all the aims' shares.
    share: usize,
    suits_problem: fn(&Problem) -> bool,
    suits_device: fn(&Limits) -> bool,
    /// `None` for the default recipe.
    change: Option<Change>,
}

const ANYTHING: Aim =
    Aim { share: 1, suits_problem: |_| true, suits_device: |_| true, change: None };

const AIMS: [Aim; 7] = [
    Aim { share: 8, ..ANYTHING },
    Aim { share: 2, change: Some(Change::Nothing), ..ANYTHING },
    Aim { change: Some(Change::SmallTiles), ..ANYTHING },
    Aim { suits_problem: has_a_long_axis, suits_device: is_tiny, ..ANYTHING },
    Aim {
        suits_device: |limits| limits.max_cluster > 1,
        change: Some(Change::Cluster),
        ..ANYTHING
    },
    Aim { suits_device: is_tiny_and_waits, change: Some(Change::Sequence), ..ANYTHING },
    Aim {
        share: 2,
        suits_problem: is_a_batch_of_arrays,
        suits_device: is_tiny_and_waits,
        change: Some(Change::Pipeline),
    },
];

fn has_a_long_axis(problem: &Problem) -> bool {
    !matches!(problem.kind(), Kind::Pointwise(_)) && problem.axes().iter().any(|dim| dim.len > 300)
}

/// Whether it has many items that lie one after another, each too large for a tiny device's group.
fn is_a_batch_of_arrays(problem: &Problem) -> bool {
    let [batch] = problem.batch() else { return false };
    let stride = |dim: &Dim| dim.output.stride.unsigned_abs();
    let is_outermost = problem.axes().iter().all(|axis| stride(axis) < stride(batch));
    !matches!(problem.kind(), Kind::Pointwise(_))
        && is_outermost
        && batch.len > 4
        && problem.points() > 128
}

fn is_tiny(limits: &Limits) -> bool {
    limits.shared_bytes <= 1 << 10
}

fn is_tiny_and_waits(limits: &Limits) -> bool {
    is_tiny(limits) && limits.groups_can_wait
}

/// All that a seed decides.
struct Trial {
    seed: u64,
    problem: Problem,
    device: &'static str,
    change: Option<Change>,
    is_misaligned: bool,
}

impl Trial {
    fn draw(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let aims: Vec<_> =
            AIMS.iter().flat_map(|aim| std::iter::repeat_n(aim, aim.share)).collect();
        let aim = aims[random.usize(..aims.len())];
        let mut devices = devices::all();
        devices.retain(|device| (aim.suits_device)(&device.1));
        let device = devices[random.usize(..devices.len())].0;
        // Misaligned operands get the default recipe, whichever was chosen.
        let is_misaligned = aim.change.is_none() && random.u32(..MISALIGNED_ONE_IN) == 0;
        let mut problems = std::iter::repeat_with(|| drawn_problem(random.u64(..)));
        let most = devices::named(device).shared_bytes.max(MOST_POINTS_WHEN_TINY);
        let suits = |p: &Problem| (aim.suits_problem)(p) && p.points() * p.batch_count() <= most;
        let problem = variable("CROSSFFT_REPLAY").or_else(|| problems.find(suits));
        Self { seed, problem: problem.unwrap(), device, change: aim.change, is_misaligned }
    }

    fn run(self) -> Result<Run, String> {
        let programs = Arc::new(Mutex::new(Vec::new()));
        let loaded = Arc::clone(&programs);
        let mut device = Interpreter::new(devices::named(self.device))
            .rewriting(move |program| loaded.lock().unwrap().push(program.clone()));
        if let Some(change) = self.change {
            let seed = self.seed;
            device =
                device.choosing(move |problem, limits| any_recipe(problem, limits, change, seed));
        }
        if self.is_misaligned {
            device = device.misaligning();
        }
        let case = Suite::new(&device).replay(&self.problem.to_string());
        let outcome = case.map_err(|error| format!("{self}\n{error}"))?.run().outcome;
        let explanations = device.explanations();
        if let Outcome::Failed(reason) | Outcome::Skipped(reason) = outcome {
            return Err(format!("{self}\n{}\n{reason}", explanations.join("\n")));
        }
        let programs = std::mem::take(&mut *programs.lock().unwrap());
        Ok(Run { trial: self, explanations, programs })
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, problem, device, change, is_misaligned } = self;
        writeln!(
            f,
            "CROSSFFT_SEED={seed} CROSSFFT_PROBLEMS=1 cargo test -p crossfft-interpreter random_problems"
        )?;
        write!(f, "{problem} on {device}, label changed by {change:?}, misaligned: {is_misaligned}")
    }
}

pub fn variable<T: std::str::FromStr<Err: fmt::Display>>(name: &str) -> Option<T> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|error| panic!("{name}={text}: {error}")))
}

#[test]
fn random_problems_pass() {
    let first = variable("CROSSFFT_SEED").unwrap_or(0);
    let count = variable("CROSSFFT_PROBLEMS").unwrap_or(DEFAULT_PROBLEMS);
    let (next, failures) = (AtomicU64::new(first), AtomicU64::new(0));
    let reached = Mutex::new(PATHS.iter().map(|path| (path.0, 0)).collect::<BTreeMap<_, _>>());
    let work = || {
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for seed in seeds.take_while(|seed| seed - first < count) {
            match Trial::draw(seed).run() {
                Ok(run) => {
                    let mut reached = reached.lock().unwrap();
                    for (name, _) in PATHS.iter().filter(|path| path.1(&run)) {
                        *reached.entry(name).or_default() += 1;
                    }
                }
                Err(failure) => {
                    eprintln!("{failure}\n");
                    failures.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });

    let reached = reached.into_inner().unwrap();
    println!("of {count} problems from seed {first}, those that passed by each path: {reached:#?}");
    assert_eq!(failures.into_inner(), 0, "problems failed");
    if count >= DEFAULT_PROBLEMS && std::env::var_os("CROSSFFT_REPLAY").is_none() {
        let missed: Vec<_> = reached.iter().filter(|path| *path.1 == 0).collect();
        assert!(missed.is_empty(), "no problem took these paths: {missed:?}");
    }
}

#[test]
fn a_label_gives_back_the_very_recipe_that_was_timed() {
    let count = variable("CROSSFFT_PROBLEMS").unwrap_or(DEFAULT_PROBLEMS) / 20;
    for trial in (variable("CROSSFFT_SEED").unwrap_or(0)..).take(count as usize).map(Trial::draw) {
        let limits = devices::named(trial.device);
        for (label, timed) in candidates(&trial.problem, &limits).unwrap_or_default() {
            let found = candidate(&trial.problem, &limits, &label).unwrap();
            assert!(found == Some(timed), "{label} of {} on {}", trial.problem, trial.device);
        }
    }
}
