//! Fits the CPU's cost model: times the candidates of drawn problems, and writes the weights that
//! predict those times best.
//!
//! ```sh
//! cargo run --release -p crossfft-cpu --example fit -- time times.txt 600 1   # problems, seed
//! cargo run --release -p crossfft-cpu --example fit -- solve times.txt backend-cpu/src/recipe/fitted.rs
//! cargo run --release -p crossfft-cpu --example fit -- list fft:f32::1000/1/1
//! ```
//!
//! `time` adds to its file, so a long run can be made in parts. `solve` counts the work of each timed
//! candidate afresh, so the times outlast changes to the model. Without a file to write, it only
//! says how well the present weights do, and where they do worst.

mod drawn;
mod least_squares;

use std::error::Error;
use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;

use crossfft_core::problem::Problem;
use crossfft_cpu::internals::{self, Candidate};
use crossfft_cpu::{Cpu, InstructionSet};

use self::least_squares::Timed;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A candidate is timed if the model gives it at most this many times the least time.
const MOST_SLOWDOWN: f64 = 3.0;

/// The most candidates of one problem that are timed.
const MOST_CANDIDATES: usize = 24;

/// The worst choices that `solve` prints.
const WORST_SHOWN: usize = 30;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["time", times, problems, seed] => time(times, problems.parse()?, seed.parse()?),
        ["solve", times] => solve(times, None),
        ["solve", times, weights] => solve(times, Some(weights)),
        ["list", ref problems @ ..] => problems.iter().try_for_each(|text| list(text)),
        _ => {
            Err("usage: fit time TIMES PROBLEMS SEED | solve TIMES [WEIGHTS] | list PROBLEM..."
                .into())
        }
    }
}

fn cpu(set: InstructionSet) -> Result<Cpu> {
    Ok(Cpu::with_threads(1)?.with_instruction_set(set)?)
}

fn present_weights() -> Vec<f64> {
    internals::weights().iter().map(|weight| weight.2).collect()
}

fn predicted(candidate: &Candidate) -> f64 {
    least_squares::dot(&candidate.counts(), &present_weights())
}

/// Prints the predicted and the measured time of each candidate of a problem.
fn list(text: &str) -> Result<()> {
    let candidates =
        internals::candidates(&Cpu::with_threads(1)?, &crossfft_conformance::parse_problem(text)?)?;
    println!("{text}\n   predicted    measured (ns)");
    for (candidate, time) in candidates.iter().zip(internals::time(&candidates)?) {
        println!("{:12.1}{time:12.1}  {}", predicted(candidate), candidate.label());
    }
    Ok(())
}

/// Adds a line `SET PROBLEM NANOSECONDS LABEL` for each candidate, with tabs between the fields.
fn time(path: &str, problems: usize, seed: u64) -> Result<()> {
    let mut file = fs::File::options().create(true).append(true).open(path)?;
    let (mut random, sets) =
        (fastrand::Rng::with_seed(seed), Vec::from_iter(InstructionSet::available()));
    for _ in 0..problems {
        // Each set gets twice the problems of the next narrower one.
        let set = sets[random.usize(1..1 << sets.len()).ilog2() as usize];
        let problem = crossfft_conformance::parse_problem(&drawn::problem(&mut random))?;
        // A few have no candidate, and are composed of other problems.
        let Ok(mut candidates) = internals::candidates(&cpu(set)?, &problem) else { continue };
        let most = MOST_SLOWDOWN * predicted(&candidates[0]);
        candidates.retain(|candidate| predicted(candidate) <= most);
        // The model chooses rustfft only where there are no x86 vectors.
        let is_x86 = matches!(set, InstructionSet::Avx2 | InstructionSet::Avx512);
        candidates.retain(|candidate| !is_x86 || !candidate.label().contains("rustfft"));
        while candidates.len() > MOST_CANDIDATES {
            candidates.remove(random.usize(1..candidates.len()));
        }
        for (candidate, time) in candidates.iter().zip(internals::time(&candidates)?) {
            writeln!(file, "{set}\t{problem}\t{time:.1}\t{}", candidate.label())?;
        }
    }
    Ok(())
}

/// The timed candidates of each problem in a file, as far as they are still candidates.
fn read(path: &str) -> Result<Vec<Vec<Timed>>> {
    let text = fs::read_to_string(path)?;
    let fields = |line| <[&str; 4]>::try_from(Vec::from_iter(str::split(line, '\t')));
    let lines = text
        .lines()
        .map(|line| fields(line).map_err(|_| format!("{path}: `{line}` has not 4 fields")));
    let mut problems = Vec::new();
    for lines in
        lines.collect::<std::result::Result<Vec<_>, _>>()?.chunk_by(|a, b| a[..2] == b[..2])
    {
        let [set, problem, ..] = lines[0];
        let set = InstructionSet::available().find(|known| known.to_string() == set);
        let (cpu, problem): (_, Problem) =
            (cpu(set.ok_or("this processor lacks a timed set")?)?, problem.parse()?);
        let mut timed = Vec::new();
        for [.., time, label] in lines {
            if let Some(candidate) = internals::labelled(&cpu, &problem, label) {
                timed.push(Timed {
                    name: format!("{problem} {label}"),
                    counts: candidate.counts(),
                    nanoseconds: time.parse()?,
                });
            }
        }
        problems.extend((!timed.is_empty()).then_some(timed));
    }
    Ok(problems)
}

fn solve(times: &str, output: Option<&str>) -> Result<()> {
    let (problems, present) = (read(times)?, present_weights());
    print!("{} problems. The present weights: ", problems.len());
    least_squares::judge(&problems, &present, if output.is_none() { WORST_SHOWN } else { 0 });
    let Some(output) = output else { return Ok(()) };
    let fitted = least_squares::fit(&problems, &present);
    print!("The fitted ones: ");
    least_squares::judge(&problems, &fitted, 0);

    let mut source = "//! Written by `examples/fit`.\n\n".to_owned();
    source += "// A time may happen to be near a mathematical constant.\n#![allow(clippy::approx_constant)]\n\n";
    source +=
        "use super::weights::{Model, Weights};\n\npub(crate) static FITTED: Model = Model {\n";
    let named: Vec<_> = internals::weights().into_iter().zip(fitted).collect();
    for of_set in named.chunk_by(|a, b| a.0.0 == b.0.0) {
        writeln!(source, "    {}: Weights {{", of_set[0].0.0)?;
        for ((_, name, _), weight) in of_set {
            writeln!(source, "        {name}: {weight:.4},")?;
        }
        source += "    },\n";
    }
    Ok(fs::write(output, source + "};\n")?)
}
