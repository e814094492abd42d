//! Times crossfft and its peers in turn, in one run, with every output checked.
//!
//! `cargo bench --bench compare -- --help` lists the options.

mod arrays;
mod cached;
mod chart;
mod contenders;
mod devices;
mod graph;
mod growth;
mod host;
mod latency;
mod library;
mod new_lengths;
mod options;
mod results;
mod rows;
mod samples;
mod summary;
mod timing;

use std::fs;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use crossfft::backend::PlanOptions;
use crossfft::cpu::{Cpu, InstructionSet};
use crossfft::{Device, Effort};

use contenders::{Contender, MEASURED};
use options::{Measure, Options};
use results::Results;
use rows::{Row, Set};

type Error = Box<dyn std::error::Error + Send + Sync>;
type Result<T, E = Error> = std::result::Result<T, E>;

/// What every contender plans with.
struct Setup {
    device: Device,
    options: Options,
    plan_options: PlanOptions,
    seeds: Vec<u64>,
}

impl Setup {
    fn new(options: Options) -> Result<Self> {
        let mut device =
            options.device.as_deref().map_or_else(|| Ok(Device::best()?), devices::open)?;
        if device.backend::<Cpu>().is_some() {
            let mut cpu = Cpu::with_threads(options.threads.into())?;
            if let Some(name) = &options.instruction_set {
                let set = InstructionSet::available().find(|set| set.to_string() == *name);
                let lacking = || format!("this processor has no instruction set `{name}`");
                cpu = cpu.with_instruction_set(set.ok_or_else(lacking)?)?;
            }
            device = cpu.into();
        }
        let mut plan_options = PlanOptions::default();
        plan_options.engine = options.engine.into();
        plan_options.effort = if options.tune { Effort::Measure } else { Effort::Estimate };
        if options.graph && !device.info().id.starts_with("cuda") {
            return Err(format!("--graph needs a CUDA device, not {device}").into());
        }
        let seeds = match options.seed.is_empty() {
            true => (0..options.draws).map(|_| fastrand::u64(..1 << 32)).collect(),
            false => options.seed.clone(),
        };
        Ok(Self { device, options, plan_options, seeds })
    }

    fn is_cpu(&self) -> bool {
        self.device.backend::<Cpu>().is_some()
    }

    /// The sets that were asked for, less the rows that the filter leaves out.
    fn sets(&self) -> Result<Vec<Set>> {
        let (options, mut sets) = (&self.options, Vec::new());
        let usual = [if self.is_cpu() { "cpu" } else { "gpu" }.to_owned()];
        for name in if options.rows.is_empty() { &usual[..] } else { &options.rows } {
            sets.extend(rows::sets(name, &self.seeds)?);
        }
        for set in sets.iter_mut().filter(|_| !options.filter.is_empty()) {
            set.rows.retain(|row| options.filter.iter().any(|part| row.to_string().contains(part)));
        }
        for set in &mut sets {
            set.rows.retain(|row| devices::takes(&self.device, row));
        }
        sets.retain(|set| !set.rows.is_empty());
        if sets.is_empty() {
            return Err(format!("no row matches {:?}", options.filter).into());
        }
        Ok(sets)
    }

    fn rows(&self) -> Result<Vec<Row>> {
        Ok(distinct_rows(&self.sets()?))
    }

    fn contenders(&self) -> Result<Vec<&'static Contender>> {
        let here = contenders::ALL.iter().filter(|c| self.device.info().id.starts_with(c.devices));
        if self.options.contenders.is_empty() {
            return Ok(here.filter(|contender| contender.name != MEASURED).collect());
        }
        let names: Vec<_> = here.clone().map(|contender| contender.name).collect();
        let find = |name: &String| {
            let found = here.clone().find(|contender| contender.name == name);
            found.ok_or_else(|| format!("`{name}` is not one of {names:?}").into())
        };
        let mut named = self.options.contenders.iter().map(find).collect::<Result<Vec<_>>>()?;
        // Once a row has been measured, its default plan would be the winner too.
        named.sort_by_key(|contender| contender.name == MEASURED);
        Ok(named)
    }
}

fn distinct_rows(sets: &[Set]) -> Vec<Row> {
    let mut rows = Vec::new();
    for row in sets.iter().flat_map(|set| &set.rows) {
        if !rows.contains(row) {
            rows.push(row.clone());
        }
    }
    rows
}

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this with no arguments, and does not want minutes of timing.
    if std::env::args_os().len() == 1 {
        println!("{}", Options::command().render_help());
        return ExitCode::SUCCESS;
    }
    let options = Options::parse();
    // Stored winners would become the default plans, of this run and of later ones.
    let own_cache = std::env::temp_dir().join(format!("crossfft-bench-{}", std::process::id()));
    if options.contenders.iter().any(|name| name == MEASURED) {
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var("CROSSFFT_CACHE_DIR", &own_cache) };
    }
    let outcome = run(options);
    let _ = fs::remove_dir_all(own_cache);
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<()> {
    let mut sets = Vec::new();
    let (results, failures) = match &options.results {
        Some(path) => {
            let text = fs::read_to_string(path).map_err(|e| format!("{}: {e}", path.display()))?;
            (Results::parse(&text)?, 0)
        }
        None => {
            let setup = Setup::new(options.clone())?;
            if options.measure != Measure::FirstRuns {
                println!("{}: {}", setup.device, setup.device.info().name);
                if let Some(cpu) = setup.device.backend::<Cpu>() {
                    println!("threads: {}, kernels: {}", cpu.threads(), cpu.instruction_set());
                }
            }
            match options.measure {
                Measure::Rows => {
                    sets = setup.sets()?;
                    timing::measure(&setup, &distinct_rows(&sets), &setup.contenders()?)?
                }
                Measure::Cached => return cached::measure(&setup),
                Measure::NewLengths => return new_lengths::measure(&setup),
                Measure::Growth => growth::measure(&setup)?,
                Measure::Host => return host::measure(&setup),
                Measure::Call => return latency::per_call(&setup),
                Measure::Planning => return latency::planning(&setup),
                Measure::FirstRuns => return latency::first_runs(&setup),
            }
        }
    };
    // Rows that are spelt out one by one are summed up together.
    if sets.is_empty() || sets.iter().any(|set| set.rows.len() == 1) {
        print!("\n{}", summary::of_rows(&results, &results.rows()));
    } else {
        print!("{}", summary::of_sets(&results, &sets));
    }
    let write = |path: &std::path::Path, text: String| {
        fs::write(path, text).map_err(|error| format!("{}: {error}", path.display()))
    };
    if let Some(path) = &options.output {
        write(path, results.to_csv())?;
    }
    if let Some(path) = &options.chart {
        write(path, chart::draw(&results, options.title.as_deref())?)?;
    }
    if failures > 0 {
        return Err(format!("crossfft failed on {failures} rows").into());
    }
    Ok(())
}
