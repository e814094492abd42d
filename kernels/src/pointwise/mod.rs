//! The fixed kernels that run every pointwise problem.
//!
//! There are two for each precision, from one program, and everything else about a problem is an
//! argument. `dense` walks contiguous data, with a factor that may repeat; `strided` does the rest.
//!
//! WGSL gets them with the branches that a problem does not take pruned. Its arrays have one type
//! each, and its compilers may turn a branch into arithmetic, through which a copy would lose bits.

mod kernel;
mod operand;
mod positions;
mod signature;
mod tiles;

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use crossfft_core::problem::{Dim, Domain, Kind, Op, Problem};
use crossfft_core::{Error, Precision, Result};

use self::operand::Form;
use self::signature::{Indexing, SELECTORS, op_code};
use self::tiles::{DIRECT_RANK, Tiled};
use crate::tree::{Parameter, Program};
use crate::vendor::Place;
use crate::{Arg, Dialect, Kernel, Launch, Limits, Recipe, Slot};

/// The threads in a group, on a device that allows as many. Every CUDA device does.
const THREADS: usize = 256;

/// Every pointwise kernel that a CUDA device is asked for, for a backend to compile ahead of time.
pub fn cuda_kernels() -> Vec<Kernel> {
    let both = |precision| {
        [Indexing::Dense, Indexing::Strided]
            .map(|indexing| printed(Dialect::Cuda, precision, indexing, THREADS))
    };
    [Precision::Single, Precision::Double].into_iter().flat_map(both).collect()
}

/// One of the few kernels that there are. Each is built once, as that takes longer than a plan.
fn printed(dialect: Dialect, precision: Precision, indexing: Indexing, threads: usize) -> Kernel {
    type Key = (Dialect, Precision, Indexing, usize);
    static PRINTED: LazyLock<Mutex<HashMap<Key, Kernel>>> = LazyLock::new(Mutex::default);
    let print = || Kernel::new(kernel::program(precision, indexing, threads), dialect, None);
    let mut printed = PRINTED.lock().unwrap_or_else(PoisonError::into_inner);
    printed.entry((dialect, precision, indexing, threads)).or_insert_with(print).clone()
}

/// The WGSL kernel for the branches that these arguments take.
fn pruned(program: Program, args: &[Arg]) -> Kernel {
    let selector = |(place, (parameter, arg)): (usize, (&Parameter, &Arg))| match *arg {
        Arg::Long(value) if SELECTORS.contains(&&*parameter.name) => Some((place, value)),
        _ => None,
    };
    let known: Vec<_> =
        program.parameters.iter().zip(args).enumerate().filter_map(selector).collect();
    Kernel::new(program.pruned(&known), Dialect::Wgsl, None)
}

/// The launch that runs a pointwise problem from `input` to `output`, less its last two arguments:
/// the parts of `α`. Its kernel and its table, if it has one, are added to `recipe`.
pub(crate) fn launch(
    problem: &Problem,
    limits: &Limits,
    input: Place,
    output: Place,
    recipe: &mut Recipe,
) -> Result<Launch> {
    let unsupported = || Error::Unsupported(format!("no pointwise kernel for {problem}"));
    let Kind::Pointwise(pointwise) = problem.kind() else { return Err(unsupported()) };
    let op = op_code(pointwise.op).ok_or_else(unsupported)?;
    let reads = pointwise.op != Op::Fill;
    let form = |domain: Option<Domain>, split: bool| match domain {
        None => Form::Absent,
        Some(Domain::Real) => Form::Real,
        Some(Domain::Complex) if split => Form::Split,
        Some(Domain::Complex) => Form::Interleaved,
    };
    let forms = [
        form(reads.then_some(pointwise.input), problem.has_split_input()),
        form(Some(pointwise.output), problem.has_split_output()),
        form(problem.factor_domain(), false),
    ];

    // A pointer that the kernel does not follow still has to be a valid argument.
    let pointer = |used: bool, place: Place| {
        let Place { slot, offset } = if used { place } else { output };
        Arg::Pointer { slot, offset }
    };
    let mut args = vec![
        pointer(reads, input),
        pointer(reads && problem.has_split_input(), Place::origin(Slot::InputImag)),
        pointer(true, output),
        pointer(problem.has_split_output(), Place::origin(Slot::OutputImag)),
        pointer(problem.factor_domain().is_some(), Place::origin(Slot::Factor)),
        Arg::Long(op as i64),
        Arg::Long(pointwise.accumulate.into()),
    ];
    args.extend(forms.map(|form| Arg::Long(form as i64)));

    let threads = THREADS.min(1 << limits.max_threads.max(1).ilog2());
    let period = dense_period(problem, reads);
    let indexing = if period.is_some() { Indexing::Dense } else { Indexing::Strided };
    let unroll = indexing.unroll(problem.precision());
    let groups = if let Some(period) = period {
        let count = problem.batch_count();
        args.extend([count, period, threads % period].map(|value| Arg::Long(value as i64)));
        count.div_ceil(threads * unroll)
    } else {
        let summed = problem.axes().first().copied().unwrap_or(Dim::new(1, 0, 0));
        let rank = problem.batch().len();
        let sum = [summed.len as isize, summed.input.stride, summed.factor_stride, rank as isize];
        args.extend(sum.map(|value| Arg::Long(value as i64)));
        let (tiled, groups) = tiles::tile(problem.batch(), threads, unroll);
        let (direct, more) = tiled.split_at(DIRECT_RANK);
        args.push(pointer(!more.is_empty(), Place::origin(Slot::Table(recipe.tables.len()))));
        if !more.is_empty() {
            let table = more.iter().flat_map(Tiled::fields).flat_map(i64::to_ne_bytes);
            recipe.tables.push(table.collect());
        }
        args.extend(direct.iter().flat_map(Tiled::fields).map(Arg::Long));
        groups
    };

    let kernel = match limits.dialect {
        Dialect::Wgsl => pruned(kernel::program(problem.precision(), indexing, threads), &args),
        dialect => printed(dialect, problem.precision(), indexing, threads),
    };
    let kernel =
        recipe.kernels.iter().position(|known| known.name == kernel.name).unwrap_or_else(|| {
            recipe.kernels.push(kernel);
            recipe.kernels.len() - 1
        });
    Ok(Launch { kernel, groups, args })
}

/// If the input and the output are contiguous, and the factor is too but for repeating, the number
/// of elements after which it repeats.
fn dense_period(problem: &Problem, reads: bool) -> Option<usize> {
    if !problem.axes().is_empty() {
        return None;
    }
    let (mut size, mut period) = (1, 1);
    for dim in problem.batch().iter().rev() {
        let packed = |side: crossfft_core::problem::Side| {
            side.start == 0 && side.extent == dim.len && side.stride == size as isize
        };
        if !packed(dim.output) || (reads && !packed(dim.input)) {
            return None;
        }
        if dim.factor_stride != 0 {
            if period != size || dim.factor_stride != size as isize {
                return None;
            }
            period *= dim.len;
        }
        size *= dim.len;
    }
    Some(period)
}
