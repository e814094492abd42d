//! A string that parses prints as one that parses to the same problem. A small problem then runs
//! on arrays of exactly its reach, so that the sanitizer sees any step outside them.

#![no_main]

use std::ops::Range;

use crossfft::backend::PlanOptions;
use crossfft::cpu::Cpu;
use crossfft::problem::{Domain, Placement, Problem};
use crossfft::raw::{Arguments, RawPlan};
use crossfft::{Precision, Real};

const MOST: usize = 1 << 12;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(problem) = text.parse::<Problem>() else { return };
    assert_eq!(problem.to_string().parse().as_ref(), Ok(&problem));
    let reaches = [problem.input_reach(), problem.output_reach(), problem.factor_reach()];
    let points = problem.points() * problem.batch_count().max(1);
    if reaches.iter().map(Range::len).fold(points, usize::max) <= MOST {
        match problem.precision() {
            Precision::Single => run::<f32>(&problem),
            _ => run::<f64>(&problem),
        }
    }
});

fn run<T: Real>(problem: &Problem) {
    let mut plan =
        RawPlan::new(&Cpu::with_threads(1).unwrap(), problem, &PlanOptions::default()).unwrap();
    let array = |reach: Range<isize>, domain: Domain| vec![T::one(); reach.len() * domain.parts()];
    let mut input = array(problem.input_reach(), problem.kind().input_domain());
    let mut output = array(problem.output_reach(), problem.kind().output_domain());
    let factor = problem.factor_domain().map(|domain| array(problem.factor_reach(), domain));
    if problem.has_split_input() || problem.has_split_output() {
        return;
    }
    let arguments = match problem.placement() {
        Placement::OutOfPlace => Arguments::new(&input, &mut output),
        Placement::Destructive => Arguments::destructive(&mut input, &mut output),
        _ => Arguments::in_place(if input.len() > output.len() { &mut input } else { &mut output }),
    };
    plan.execute(factor.iter().fold(arguments, Arguments::factor)).unwrap();
}
