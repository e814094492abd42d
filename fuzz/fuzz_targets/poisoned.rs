//! Runs a plan on arrays of exactly its reach, whose gaps the address sanitizer guards as it does
//! their ends. It works in units of 8 bytes, so each gap is also checked to keep its value.

use std::ops::Range;

use crossfft::backend::PlanOptions;
use crossfft::cpu::Cpu;
use crossfft::problem::{Domain, Kind, Placement, Problem};
use crossfft::raw::{Arguments, RawPlan};
use crossfft::{Complex, Element, Engine, Error, Output, Precision, Real};

unsafe extern "C" {
    fn __asan_poison_memory_region(start: *const u8, bytes: usize);
    fn __asan_unpoison_memory_region(start: *const u8, bytes: usize);
}

/// The plan, unless a problem that is made up for it would be past the limits.
pub fn plan(cpu: &Cpu, problem: &Problem, engine: Engine) -> Option<RawPlan<Cpu>> {
    let mut options = PlanOptions::default();
    options.engine = engine;
    match RawPlan::new(cpu, problem, &options) {
        Err(Error::OutOfMemory { .. }) => None,
        Err(Error::Invalid(why)) if why.contains("overflow") || why.contains("limit") => None,
        planned => Some(planned.unwrap()),
    }
}

/// The numbers of the output of a problem that is not empty.
pub fn run(plan: &mut RawPlan<Cpu>) -> Vec<f64> {
    match plan.problem().precision() {
        Precision::Single => run_as::<f32>(plan),
        _ => run_as::<f64>(plan),
    }
}

/// The places in its array of the numbers of one plane of an operand.
fn places(
    dims: impl Iterator<Item = (usize, isize)>,
    reach: Range<isize>,
    parts: usize,
) -> Vec<usize> {
    let elements = dims.fold(vec![-reach.start], |outer, (extent, stride)| {
        outer.iter().flat_map(|at| (0..extent as isize).map(move |i| at + i * stride)).collect()
    });
    elements.into_iter().flat_map(|at| at as usize * parts..(at as usize + 1) * parts).collect()
}

/// Numbers at some places, and poisoned NaNs between them.
struct Plane<T>(Vec<T>);

impl<T: Real> Plane<T> {
    fn new(places: &[usize]) -> Self {
        let mut numbers = vec![T::nan(); places.iter().max().map_or(0, |last| last + 1)];
        places.iter().for_each(|&at| numbers[at] = T::from_f64((at * at % 61) as f64 / 61.0 + 0.1));
        // SAFETY: these are ranges of the vector.
        unsafe {
            __asan_poison_memory_region(numbers.as_ptr().cast(), size_of_val(&numbers[..]));
            for &at in places {
                __asan_unpoison_memory_region(numbers.as_ptr().add(at).cast(), size_of::<T>());
            }
        }
        Self(numbers)
    }

    /// Lifts the poison, and checks that the gaps and nothing else hold NaNs.
    fn checked(mut self, places: &[usize]) -> Vec<T> {
        // SAFETY: this is the vector.
        unsafe { __asan_unpoison_memory_region(self.0.as_ptr().cast(), size_of_val(&self.0[..])) };
        let numbers = self.0.clone();
        assert!(places.iter().all(|&at| !numbers[at].is_nan()), "a gap was read");
        places.iter().for_each(|&at| self.0[at] = T::nan());
        assert!(self.0.iter().all(|number| number.is_nan()), "a gap was written");
        numbers
    }
}

fn run_as<T: Real>(plan: &mut RawPlan<Cpu>) -> Vec<f64> {
    let problem = plan.problem().clone();
    let (kind, placement) = (problem.kind(), problem.placement());
    let split = [problem.has_split_input(), problem.has_split_output()];
    let parts = |domain: Domain, split| if split { 1 } else { domain.parts() };
    let dims = || problem.dims();
    let from = dims().map(|dim| (dim.input.extent, dim.input.stride));
    let from = places(from, problem.input_reach(), parts(kind.input_domain(), split[0]));
    let to = dims().map(|dim| (dim.output.extent, dim.output.stride));
    let to = places(to, problem.output_reach(), parts(kind.output_domain(), split[1]));
    let both = if placement == Placement::InPlace { [&from[..], &to].concat() } else { to.clone() };
    let rank = dims().count();
    let weights = dims().enumerate().map(|(index, dim)| {
        let halved = kind == Kind::RealConvolve && index + 1 == rank;
        if matches!(kind, Kind::OverlapAdd { .. }) && index + 1 == rank {
            return (problem.factor_reach().len(), 1);
        }
        (if halved { dim.len / 2 + 1 } else { dim.len }, dim.factor_stride)
    });
    let factor = problem
        .factor_domain()
        .map(|domain| Plane::<T>::new(&places(weights, problem.factor_reach(), domain.parts())));

    let [mut a, mut b, mut c, mut d] = [&from, &from, &both, &both].map(|at| Plane::<T>::new(at));
    let (mut inputs, mut outputs) = ((&mut a.0, &mut b.0), (&mut c.0, &mut d.0));
    let arguments = match split {
        [false, false] => arguments::<T, T>(placement, inputs.0, outputs.0),
        [false, true] => arguments::<T, Complex<T>>(placement, inputs.0, &mut outputs),
        [true, false] => arguments::<Complex<T>, T>(placement, &mut inputs, outputs.0),
        [true, true] => arguments::<Complex<T>, Complex<T>>(placement, &mut inputs, &mut outputs),
    };
    plan.execute(factor.iter().map(|plane| &plane.0).fold(arguments, Arguments::factor)).unwrap();

    for input in [a, b].map(|plane| plane.checked(&from)) {
        let fresh = Plane::<T>::new(&from).checked(&from);
        let is_kept = from.iter().all(|&at| input[at] == fresh[at]);
        assert!(is_kept || placement == Placement::Destructive, "the input was written");
    }
    let outputs = [c, d].map(|plane| plane.checked(&both));
    let outputs = &outputs[..1 + usize::from(split[1])];
    outputs.iter().flat_map(|plane| to.iter().map(|&at| plane[at].into_f64())).collect()
}

fn arguments<'a, I: Element, O: Element>(
    placement: Placement,
    input: &'a mut impl Output<I, Cpu>,
    output: &'a mut impl Output<O, Cpu>,
) -> Arguments<'a, Cpu> {
    match placement {
        Placement::OutOfPlace => Arguments::new(input, output),
        Placement::Destructive => Arguments::destructive(input, output),
        _ => Arguments::in_place(output),
    }
}
