//! Planning, checking and timing the rows.
//!
//! Contenders take turns in each round, so that a change in the machine's speed falls on all. A GPU
//! is steady and gets the median of the rounds; the CPU is shared and gets their minimum.

use std::collections::BTreeSet;
use std::time::Instant;

use crossfft::Precision;
use rayon::prelude::*;

use crate::arrays::{Arrays, factor_numbers};
use crate::contenders::{COPY, Contender, MEASURED, Plan, Planned, copy, is_ours, ours};
use crate::results::Results;
use crate::rows::Row;
use crate::samples::Samples;
use crate::{Error, Result, Setup, graph};

/// A turn is at least this long.
const CPU_TURN_SECONDS: f64 = 0.004;
const GPU_TURN_SECONDS: f64 = 0.002;
/// The runs of a GPU's turn at the least, so that their launches overlap.
const LEAST_GPU_RUNS: usize = 5;
const MOST_CALLS_IN_A_GRAPH: usize = 300;

/// What can be done for a row before its turn. A contender that waits for the turn has `None`.
struct Prepared {
    samples: Samples,
    plans: Vec<Option<Planned>>,
}

/// A contender that has given the right output.
struct Entrant {
    name: String,
    plan: Box<dyn Plan>,
    /// The transforms in one run of the plan, which are many if it replays a graph.
    calls: usize,
    /// The runs in a turn.
    runs: usize,
    /// The time of one call in each turn.
    seconds: Vec<f64>,
}

/// Reports the contenders that could not run a row.
#[derive(Default)]
struct Failures {
    ours: usize,
    said: BTreeSet<String>,
}

impl Failures {
    fn report(&mut self, row: &Row, name: &str, error: &Error) {
        self.ours += usize::from(is_ours(name));
        // A missing library is missing for every row.
        if self.said.insert(format!("{name}{error}")) || is_ours(name) {
            println!("{row}: {name} is left out: {:.600}", error.to_string());
        }
    }
}

/// A device, with its contenders and what they have prepared for each row.
struct Side<'a> {
    setup: &'a Setup,
    contenders: Vec<Contender>,
    prepared: std::vec::IntoIter<Prepared>,
    /// For each precision.
    arrays: [Arrays; 2],
}

impl<'a> Side<'a> {
    fn new(setup: &'a Setup, rows: &[Row], contenders: Vec<Contender>) -> Result<Self> {
        let prepared = prepare(setup, rows, &contenders)?.into_iter();
        let arrays = |precision| Arrays::new(&setup.device, precision, rows);
        let arrays = [arrays(Precision::Single)?, arrays(Precision::Double)?];
        Ok(Self { setup, contenders, prepared, arrays })
    }
}

/// The results, and the count of rows on which crossfft failed.
pub fn measure(setup: &Setup, rows: &[Row], contenders: &[&Contender]) -> Result<(Results, usize)> {
    let on = |name: &String| {
        let mut options = setup.options.clone();
        options.device = Some(name.clone());
        Setup::new(options)
    };
    let others = setup.options.beside.iter().map(on).collect::<Result<Vec<_>>>()?;
    let mut sides = vec![Side::new(setup, rows, contenders.iter().map(|&&own| own).collect())?];
    for (other, name) in others.iter().zip(&setup.options.beside) {
        let peer = Contender { name: name.clone().leak(), devices: "", plan: ours::plan };
        sides.push(Side::new(other, rows, vec![peer])?);
    }

    let all = sides.iter().flat_map(|side| &side.contenders);
    let mut names: Vec<_> = all.map(|contender| contender.name.to_owned()).collect();
    if setup.options.graph {
        let replayed = contenders.iter().filter(|contender| contender.name != COPY);
        names.extend(replayed.map(|contender| contender.name.to_owned() + graph::SUFFIX));
    }
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    println!("{}", Results::header(&names));

    let (mut results, mut failures) = (Results::default(), Failures::default());
    for row in rows {
        let entrants = race(setup, row, &mut sides, &mut failures)?;
        for Entrant { name, plan, seconds, .. } in &entrants {
            let chosen = seconds[if setup.is_cpu() { 0 } else { seconds.len() / 2 }];
            results.push(row, name, chosen * 1e3, plan.memory());
        }
        println!("{}", results.line(row, &names));
        if setup.options.explain {
            let explanations: String =
                entrants.iter().map(|entrant| entrant.plan.explain()).collect();
            explanations.lines().for_each(|line| println!("    {line}"));
        }
    }
    Ok((results, failures.ours))
}

/// Times the next row on every side. Each entrant's times are sorted.
fn race(
    setup: &Setup,
    row: &Row,
    sides: &mut [Side<'_>],
    failures: &mut Failures,
) -> Result<Vec<Entrant>> {
    let mut fields = Vec::new();
    for Side { setup, contenders, prepared, arrays } in sides {
        let arrays = &mut arrays[usize::from(row.precision != Precision::Single)];
        let prepared = prepared.next().ok_or("a row was not prepared")?;
        fields.push((*setup, enter(setup, row, contenders, prepared, arrays, failures)?, arrays));
    }
    for _ in 0..setup.options.rounds {
        for (setup, entrants, arrays) in &mut fields {
            for Entrant { plan, calls, runs, seconds, .. } in entrants {
                seconds.push(time(setup, &mut **plan, arrays, *runs)? / *calls as f64);
            }
        }
    }
    let mut entrants: Vec<_> = fields.into_iter().flat_map(|field| field.1).collect();
    entrants.iter_mut().for_each(|entrant| entrant.seconds.sort_by(f64::total_cmp));
    Ok(entrants)
}

/// Works out every row's samples on all cores, and on a GPU compiles its plans there too. A planner
/// that measures needs the machine to itself, so it waits.
fn prepare(setup: &Setup, rows: &[Row], contenders: &[Contender]) -> Result<Vec<Prepared>> {
    let start = Instant::now();
    let is_early = |name| !setup.is_cpu() && !setup.options.tune && name != MEASURED;
    let prepare = |row: &Row| {
        let plan =
            |contender: &Contender| is_early(contender.name).then(|| (contender.plan)(setup, row));
        let (samples, plans) =
            rayon::join(|| Samples::of(row), || contenders.par_iter().map(plan).collect());
        Ok(Prepared { samples: samples?, plans })
    };
    let prepared = rows.par_iter().with_max_len(1).map(prepare).collect();
    println!("prepared {} rows in {:.1} s", rows.len(), start.elapsed().as_secs_f64());
    prepared
}

/// The contenders that run a row and give the right output, and then their replays.
fn enter(
    setup: &Setup,
    row: &Row,
    contenders: &[Contender],
    Prepared { samples, plans }: Prepared,
    arrays: &mut Arrays,
    failures: &mut Failures,
) -> Result<Vec<Entrant>> {
    arrays.factor.write(0, &factor_numbers(row))?;
    let of_copy = Samples::of_copy(copy::numbers(row));
    let (mut entrants, mut replays) = (Vec::new(), Vec::new());
    for (&Contender { name, plan, .. }, planned) in contenders.iter().zip(plans) {
        let samples = if name == COPY { &of_copy } else { &samples };
        let enter = |plan| Entrant::new(setup, name.into(), plan, 1, arrays, samples);
        let planned = planned.unwrap_or_else(|| plan(setup, row));
        match planned.and_then(|plan| plan.map(enter).transpose()) {
            Ok(entrant) => entrants.extend(entrant),
            Err(error) => failures.report(row, name, &error),
        }
    }
    for entrant in entrants.iter_mut().filter(|entrant| setup.options.graph && entrant.name != COPY)
    {
        let (name, calls) =
            (entrant.name.clone() + graph::SUFFIX, entrant.runs.min(MOST_CALLS_IN_A_GRAPH));
        let replay = graph::capture(setup, &mut *entrant.plan, arrays, calls)
            .and_then(|plan| Entrant::new(setup, name.clone(), plan, calls, arrays, &samples));
        replays.extend(replay.inspect_err(|error| failures.report(row, &name, error)));
    }
    entrants.append(&mut replays);
    Ok(entrants)
}

impl Entrant {
    fn new(
        setup: &Setup,
        name: String,
        mut plan: Box<dyn Plan>,
        calls: usize,
        arrays: &mut Arrays,
        samples: &Samples,
    ) -> Result<Self> {
        run_checked(&mut *plan, arrays, samples)?;
        let (turn, least) = match setup.is_cpu() {
            true => (CPU_TURN_SECONDS, 1),
            false => (GPU_TURN_SECONDS, LEAST_GPU_RUNS.div_ceil(calls)),
        };
        let mut runs_to_fill_a_turn = |runs| -> Result<usize> {
            Ok((turn / time(setup, &mut *plan, arrays, runs)?.max(1e-9)).ceil() as usize)
        };
        // One short run takes less than the clock and the wait around it, so it is only a guess.
        let guess = runs_to_fill_a_turn(1)?;
        let runs = if guess > 8 { runs_to_fill_a_turn(guess / 4)? } else { guess };
        Ok(Self { name, plan, calls, runs: runs.max(least), seconds: Vec::new() })
    }
}

pub fn run_checked(plan: &mut dyn Plan, arrays: &mut Arrays, samples: &Samples) -> Result<()> {
    samples.poison(&mut arrays.output)?;
    plan.run(arrays)?;
    plan.rescale(&mut arrays.output)?;
    samples.check(&arrays.output)
}

/// The mean seconds of `runs`, from an idle device to an idle device.
fn time(setup: &Setup, plan: &mut dyn Plan, arrays: &mut Arrays, runs: usize) -> Result<f64> {
    setup.device.synchronize()?;
    let start = Instant::now();
    (0..runs).try_for_each(|_| plan.run(arrays))?;
    setup.device.synchronize()?;
    Ok(start.elapsed().as_secs_f64() / runs as f64)
}
