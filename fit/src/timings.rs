//! The file of timings: a header that describes the device, then a line for each candidate with the
//! problem, the label, and the microseconds of a call and of its replay in a graph, between tabs.

use crossfft_core::problem::Problem;
use crossfft_kernels::fit::Specimen;
use crossfft_kernels::{Dialect, Limits};

use crate::Result;

/// The limits that the header gives. The rest are taken to be an H100's.
fn described(limits: &mut Limits) -> [&mut usize; 7] {
    let Limits {
        max_threads,
        shared_bytes,
        shared_bytes_per_unit,
        units,
        f64_slowdown,
        max_cluster,
        l2_bytes,
        ..
    } = limits;
    [max_threads, shared_bytes, shared_bytes_per_unit, units, f64_slowdown, max_cluster, l2_bytes]
}

pub fn header(limits: &Limits, gigahertz: f64) -> String {
    let sizes = described(&mut limits.clone()).map(|size| size.to_string()).join("\t");
    format!("{:?}\t{gigahertz}\t{}\t{sizes}", limits.dialect, limits.bytes_per_cycle.unwrap_or(0))
}

pub fn line(problem: &Problem, label: &str, called: f64, replayed: Option<f64>) -> String {
    let microseconds = |seconds: f64| format!("{:.3}", seconds * 1e6);
    format!(
        "{problem}\t{label}\t{}\t{}",
        microseconds(called),
        replayed.map_or("-".into(), microseconds)
    )
}

/// One candidate's times, in cycles.
pub struct Timing {
    pub label: String,
    pub specimen: Specimen,
    pub called: f64,
    pub replayed: Option<f64>,
}

/// The candidates of one problem.
pub struct Timings {
    pub problem: Problem,
    pub cycles_per_microsecond: f64,
    pub candidates: Vec<Timing>,
}

pub fn read(text: &str) -> Result<Vec<Timings>> {
    let mut lines = text.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let header = lines.next().unwrap_or_default();
    let [dialect, gigahertz, bandwidth, ref sizes @ ..] = header[..] else {
        return Err("the timings have no header".into());
    };
    let mut limits = Limits::h100(if dialect == "Cuda" { Dialect::Cuda } else { Dialect::OpenCl });
    limits.bytes_per_cycle = Some(bandwidth.parse()?).filter(|&bytes| bytes > 0);
    for (limit, size) in described(&mut limits).into_iter().zip(sizes) {
        *limit = size.parse()?;
    }
    let cycles_per_microsecond = 1e3 * gigahertz.parse::<f64>()?;
    let cycles = |field: &str| {
        field.parse::<f64>().ok().filter(|&t| t > 0.0).map(|t| t * cycles_per_microsecond)
    };

    let mut all: Vec<Timings> = Vec::new();
    for fields in lines {
        let [problem, label, called, replayed] = fields[..] else {
            return Err(format!("`{}` does not have four fields", fields.join("\t")).into());
        };
        let problem: Problem = problem.parse()?;
        let (Some(specimen), Some(called)) =
            (Specimen::new(&problem, &limits, label), cycles(called))
        else {
            eprintln!("passed over: {problem} {label}");
            continue;
        };
        let timing = Timing { label: label.into(), specimen, called, replayed: cycles(replayed) };
        match all.last_mut().filter(|last| last.problem == problem) {
            Some(last) => last.candidates.push(timing),
            None => all.push(Timings { problem, cycles_per_microsecond, candidates: vec![timing] }),
        }
    }
    Ok(all)
}
