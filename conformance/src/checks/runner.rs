//! Holds one problem to the contract, against the oracle.
//!
//! One plan runs up to five times, each on fresh allocations: twice on the same aligned data, with
//! equal bits; with a NaN in one item and 1e30 in another; and on data with a large mean at odd
//! offsets, on the device and then on the host. After each, everything that the problem does not
//! write must be as it was.

use crossfft_core::problem::{Domain, Kind, Placement, Problem};
use crossfft_core::raw::{Arguments, RawPlan};
use crossfft_core::{
    Buffer, Complex, Complex64, Engine, Error, FftBackend, Output, Precision, Real, Result,
};

use super::arrays::{Arrays, Place, Plane, Variant};
use super::{Checked, Stop, ensure};
use crate::oracle::{self, Expected};
use crate::target::Target;

/// Checks a problem whose arrays the host can hold several times over.
pub(crate) fn check<B: FftBackend>(target: &Target<B>, problem: &Problem) -> Checked {
    let mut plan = target.plan(problem)?;
    // Forcing the vendor's engine may pack two real rows into one complex row.
    let kind = problem.kind();
    let real = [kind.input_domain(), kind.output_domain()].contains(&Domain::Real);
    let may_mix = real && target.options.engine == Engine::Vendor;
    judge(problem, may_mix, &mut |before, home| run(&target.backend, &mut plan, before, home))
}

/// As [`check`], for a plan that the caller has set up, with every run on host slices.
pub(crate) fn check_on_host<B: FftBackend>(target: &Target<B>, plan: &mut RawPlan<B>) -> Checked {
    let (problem, may_mix) = (plan.problem().clone(), target.options.engine == Engine::Vendor);
    judge(&problem, may_mix, &mut |before, _| run(&target.backend, plan, before, Home::Host))
}

/// Checks that two devices or engines give the same result, each being within the bound.
pub(crate) fn compare<A: FftBackend, B: FftBackend>(
    first: &Target<A>,
    second: &Target<B>,
    problem: &Problem,
) -> Checked {
    let before = Arrays::new(problem, Variant::Aligned);
    let theirs = run(&second.backend, &mut second.plan(problem)?, &before, Home::Device)?;
    let ours = run(&first.backend, &mut first.plan(problem)?, &before, Home::Device)?;
    let mut expected = before.expected(problem);
    expected.values =
        expected.offsets.iter().map(|&at| theirs.get(theirs.output, at).into()).collect();
    within_bound(2.0 * oracle::bound(problem), &expected, &ours, &[])
}

/// Where the operands of a run are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Device,
    Host,
}

/// The operands after one run.
fn run<B: FftBackend>(
    device: &B,
    plan: &mut RawPlan<B>,
    before: &Arrays,
    home: Home,
) -> Result<Arrays> {
    match plan.problem().precision() {
        Precision::Single => run_as::<f32, B>(device, plan, before, home),
        _ => run_as::<f64, B>(device, plan, before, home),
    }
}

fn run_as<T: Real, B: FftBackend>(
    device: &B,
    plan: &mut RawPlan<B>,
    before: &Arrays,
    home: Home,
) -> Result<Arrays> {
    let mut planes: Vec<Vec<T>> = before.planes.iter().map(Plane::to_vec).collect();
    let starts = before.planes.iter().map(|plane| plane.lowest);
    if home == Home::Host {
        let slices = planes.iter_mut().zip(starts).map(|(plane, start)| Some(&mut plane[start..]));
        execute::<T, B, _>(plan, before, slices.collect())?;
    } else {
        let buffers = planes.iter().map(|plane| Buffer::from_slice(device, plane));
        let mut buffers = buffers.collect::<Result<Vec<_>>>()?;
        let views =
            buffers.iter_mut().zip(starts).map(|(buffer, start)| buffer.slice_mut(start..).ok());
        execute::<T, B, _>(plan, before, views.collect())?;
        buffers.iter().zip(&mut planes).try_for_each(|(buffer, plane)| buffer.read(plane))?;
    }
    let mut after = before.clone();
    after.planes.iter_mut().zip(planes).for_each(|(plane, numbers)| plane.assign(&numbers));
    Ok(after)
}

/// An operand made of one plane or, if it is split, of two.
enum Operand<A> {
    Whole(A),
    Split((A, A)),
}

fn execute<T: Real, B: FftBackend, A: Output<T, B>>(
    plan: &mut RawPlan<B>,
    arrays: &Arrays,
    mut planes: Vec<Option<A>>,
) -> Result<()> {
    use Operand::{Split, Whole};
    let mut take = |place: Place| {
        let first = planes[place.plane].take()?;
        Some(match place.imag {
            Some(imag) => Split((first, planes[imag].take()?)),
            None => Whole(first),
        })
    };
    // In place the output has taken the input's planes.
    let (mut output, mut input) = (take(arrays.output), take(arrays.input));
    let factor = arrays.factor.and_then(take);
    let destructive = plan.problem().placement() == Placement::Destructive;
    macro_rules! apart {
        ($input:ident: $from:ty, $output:ident: $to:ty) => {
            if destructive {
                Arguments::destructive::<$from, $to>($input, $output)
            } else {
                Arguments::new::<$from, $to>($input, $output)
            }
        };
    }
    let mut arguments = match (&mut input, &mut output) {
        (None, Some(Whole(data))) => Arguments::in_place::<T>(data),
        (None, Some(Split(data))) => Arguments::in_place::<Complex<T>>(data),
        (Some(Whole(from)), Some(Whole(to))) => apart!(from: T, to: T),
        (Some(Whole(from)), Some(Split(to))) => apart!(from: T, to: Complex<T>),
        (Some(Split(from)), Some(Whole(to))) => apart!(from: Complex<T>, to: T),
        (Some(Split(from)), Some(Split(to))) => apart!(from: Complex<T>, to: Complex<T>),
        (_, None) => return Err(Error::Invalid("the output cannot be borrowed".into())),
    };
    if let Some(Whole(factor)) = &factor {
        arguments = arguments.factor::<T>(factor);
    }
    plan.execute(arguments.alpha(arrays.alpha))
}

type Run<'a> = &'a mut dyn FnMut(&Arrays, Home) -> Result<Arrays>;

fn judge(problem: &Problem, may_mix: bool, run: Run<'_>) -> Checked {
    let bound = oracle::bound(problem);
    let mut attempt =
        |what: &str, home: Home, before: &Arrays, expected: &Expected, spoiled: &[bool]| {
            let checked = run(before, home).map_err(Stop::from).and_then(|after| {
                match before.stray_write(problem, &after) {
                    Some(stray) => Err(Stop::Failed(stray)),
                    None => Ok((within_bound(bound, expected, &after, spoiled)?, after)),
                }
            });
            checked.map_err(|stop| stop.during(what))
        };
    let mut arrays = Arrays::new(problem, Variant::Aligned);
    let expected = arrays.expected(problem);
    let (mut share, first) = attempt("the first run", Home::Device, &arrays, &expected, &[])?;
    let (_, second) = attempt("the second run", Home::Device, &arrays, &expected, &[])?;
    let bits = |after: &Arrays, at: isize| {
        let value = after.get(after.output, at);
        (value.re.to_bits(), value.im.to_bits())
    };
    if let Some(at) = expected.offsets.iter().find(|&&at| bits(&first, at) != bits(&second, at)) {
        return Err(Stop::Failed(format!("two runs gave different bits at offset {at}")));
    }

    if problem.batch_count() > 1 && !may_mix && !matches!(problem.kind(), Kind::Pointwise(_)) {
        let spoiled = spoil(problem, &mut arrays);
        attempt(
            "a run with NaN and 1e30 in other items",
            Home::Device,
            &arrays,
            &expected,
            &spoiled,
        )?;
    }

    let arrays = Arrays::new(problem, Variant::Offset);
    let what = "a run at odd offsets on data with a large mean";
    let expected = arrays.expected(problem);
    share = share.max(attempt(what, Home::Device, &arrays, &expected, &[])?.0);
    attempt("a run on host slices", Home::Host, &arrays, &expected, &[])?;
    Ok(share)
}

/// Puts a NaN in the first item and, if that leaves a third, 1e30 in the last. Returns, for each
/// item, whether it reads either: items may overlap in the input.
fn spoil(problem: &Problem, arrays: &mut Arrays) -> Vec<bool> {
    let items = oracle::offsets(problem.batch().iter().map(|dim| (dim.len, dim.input.stride)));
    let within = oracle::offsets(problem.axes().iter().map(|d| (d.input.extent, d.input.stride)));
    let input = arrays.input;
    let mut places = vec![(items[0] + within[within.len() / 2], f64::NAN)];
    if let [_, _, .., last] = items[..] {
        places.push((last, 1e30));
    }
    places.iter().for_each(|&(at, value)| arrays.set(input, at, Complex64::new(value, value)));
    let is_spoiled = |at: isize| places.iter().any(|place| place.0 == at);
    items.iter().map(|item| within.iter().any(|offset| is_spoiled(item + offset))).collect()
}

/// The largest share of `bound` that an item's error takes, leaving out those that are `spoiled`.
fn within_bound(bound: f64, expected: &Expected, after: &Arrays, spoiled: &[bool]) -> Checked {
    let items =
        expected.offsets.chunks(expected.item_len).zip(expected.values.chunks(expected.item_len));
    let mut share = 0.0f64;
    for (item, (offsets, values)) in
        items.enumerate().filter(|item| spoiled.get(item.0) != Some(&true))
    {
        let gap =
            |index: usize| values[index].distance_sqr(after.get(after.output, offsets[index]));
        let (error, size) = ((0..values.len()).map(gap).sum::<f64>().sqrt(), expected.sizes[item]);
        ensure!(error <= bound * size, "{}", {
            let worst = (0..values.len()).max_by(|&a, &b| gap(a).abs().total_cmp(&gap(b).abs()));
            let worst = worst.unwrap_or(0);
            format!(
                "item {item} has a relative error of {:.2e}, over the bound of {bound:.2e}; the \
                 element at offset {} is {:e}, not {:e}",
                error / size,
                offsets[worst],
                after.get(after.output, offsets[worst]),
                values[worst].rounded(),
            )
        });
        if error > 0.0 {
            share = share.max(error / (bound * size));
        }
    }
    Ok(share)
}
