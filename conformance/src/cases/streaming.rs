//! Host data that goes through the device in pieces: within a budget, and at full size.
//!
//! The backend is [`Metered`], so these run on the CPU too.

use std::sync::{Arc, Mutex};

use crossfft_core::problem::Problem;
use crossfft_core::raw::RawPlan;
use crossfft_core::{Buffer, Complex32, Error, FftBackend, PinnedBuffer, Progress};

use super::Cases;
use crate::checks::metered::Metered;
use crate::checks::{Checked, Stop, ensure, runner};
use crate::random::Random;
use crate::target::Target;
use crate::{Tier, oracle, shorthand};

const SMOKE: &[&str] = &["fft:f32:203x[64]", "irfft:f32:[90]x[64]:scaled"];

const STANDARD: &[&str] = &[
    "rfft:f64:131x[100]:inplace",
    "fft:f32:3x[48]x701:ortho",
    "ifft:f64:[120]x[130]:scaled:inplace",
    "fft:f32:[24]x[30]x[36]",
    "rfft:f32:[40]x[26]x[45]:ortho:inplace",
    "irfft:f64:[36]x[20]x[30]:destructive",
    "rconv:f32:301x[100to256]:scaled",
    "dct2:f32:[150]x[160]:ortho",
];

/// Layouts, which the backend never sees: they are worth their kernels only in a sweep.
const LAYOUTS: &[&str] = &[
    "fft:f32:101/-70/195,4/0/-2:20/-3/9",
    "rfft:f32:901/5/17:32/1/1/1:windowed",
    "rfft:f32:400/64/33/64:64/1/1/1:windowed",
    "conv:f64:5/2560/2560/0,80/32/32/32:32/1/1/1:scaled",
    "fft:f64:303x[24]:splitin:splitout:inplace",
    "fft:f32::200/1/150,150/200/1",
    "fft:f32::140/-300/-130,130/2/-1:ortho",
    "fft:f32:2x[100to160]x[70to128]",
    "fft:f64::160/128/50@o150+20,128/1/1@o100+50",
    "ifft:f32::96/180/180@i48+96@o48+96,180/1/1@i90+180@o90+180:ortho",
    "fft:f32:[140]x[150]:windowed:splitin",
    "rfft:f64:[150]x[141]:splitout",
    "rfft:f32::160/1/1,150/160/160",
    "irfft:f32:[170]x[201]:inplace",
    "irfft:f32:[170]x[200]:splitin:destructive",
    "irfft:f64:2x[60to100]x[30to120]:scaled",
    "dst1:f64:[99]x3x[101]:scaled:inplace",
    "fft:f32:[7]x[6]x[5]x[9]x[8]x[4]",
];

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    for (tier, texts) in
        [(Tier::Smoke, SMOKE), (Tier::Standard, STANDARD), (cases.sweep_tier(), LAYOUTS)]
    {
        for text in texts {
            let check = |target: &Target<B>| in_a_tenth(target, &shorthand::problem(text));
            cases.check(format!("streaming/{text}"), tier, check);
        }
    }
    cases.check("streaming/budget-too-small", Tier::Smoke, budget_too_small);
    for (name, shape, axes) in [("batch", [8209, 1024], &[1][..]), ("array", [1536, 1024], &[0, 1])]
    {
        let check = move |target: &Target<B>| at_full_size(target, shape, axes);
        cases.check(format!("streaming/large-{name}"), Tier::Standard, check);
    }
}

fn metered<B: FftBackend>(target: &Target<B>) -> Target<Metered<B>> {
    Target { backend: Metered::new(&target.backend), options: target.options.clone() }
}

/// Checks that reports rise to their total, once for each call.
#[derive(Clone, Default)]
struct Reports(Arc<Mutex<Vec<Progress>>>);

impl Reports {
    fn callback(&self) -> impl Fn(Progress) + Send + Sync + use<> {
        let reports = Arc::clone(&self.0);
        move |progress| reports.lock().unwrap().push(progress)
    }

    fn check(&self, fewest: usize) -> Result<(), Stop> {
        let reports = self.0.lock().unwrap();
        ensure!(!reports.is_empty(), "there was no report of progress");
        for call in reports.split_inclusive(|report| report.done == report.total) {
            let rises = call.is_sorted_by(|a, b| a.done < b.done && a.total == b.total);
            let ends = call.last().is_some_and(|report| report.fraction() == 1.0);
            ensure!(rises && ends && call.len() >= fewest, "the reports of a call are {call:?}");
        }
        Ok(())
    }
}

/// The contract holds on host data with a budget of a tenth of it, and so does the budget.
fn in_a_tenth<B: FftBackend>(target: &Target<B>, problem: &Problem) -> Checked {
    let (kind, target, reports) = (problem.kind(), metered(target), Reports::default());
    let parts = kind.input_domain().parts().max(kind.output_domain().parts());
    let stored = |(input, output), dim: &crossfft_core::problem::Dim| {
        (input * dim.input.extent, output * dim.output.extent)
    };
    let (input, output) = problem.dims().fold((1, 1), stored);
    let budget = input.max(output) * parts * problem.precision().bytes() / 10;

    let mut plan: RawPlan<_> = target.plan(problem)?;
    plan.set_memory_budget(budget);
    plan.on_progress(reports.callback());
    // Tables are outside the budget: the plan's own, and as much again for its tiles.
    let allowed = budget + 2 * target.backend.peak();
    let share = runner::check_on_host(&target, &mut plan)?;
    let peak = target.backend.peak();
    ensure!(peak <= allowed, "{peak} bytes were allocated with a budget of {budget}");
    reports.check(10)?;
    Ok(share)
}

fn budget_too_small<B: FftBackend>(target: &Target<B>) -> Checked {
    let target = metered(target);
    let mut plan = target.complex(&[203, 64]).axes([1]).plan::<f32, _>(&target.backend)?;
    let (input, mut output) = (vec![Complex32::ONE; 203 * 64], vec![Complex32::I; 203 * 64]);
    plan.set_memory_budget(500);
    match plan.forward_into(&input, &mut output) {
        Err(error @ Error::OutOfMemory { .. }) => {
            ensure!(error.to_string().contains("500"), "`{error}` does not name the budget");
        }
        other => return Err(Stop::Failed(format!("a row passed the budget, but gave {other:?}"))),
    }
    ensure!(output.iter().all(|&x| x == Complex32::I), "the output was written before the error");
    plan.set_memory_budget(usize::MAX);
    plan.forward_into(&input, &mut output)?;
    ensure!(output[202 * 64] == 64.0.into(), "a larger budget gave {}", output[202 * 64]);
    Ok(0.0)
}

/// Slices and pinned buffers large enough for threads and staging give what device buffers give.
fn at_full_size<B: FftBackend>(target: &Target<B>, shape: [usize; 2], axes: &[isize]) -> Checked {
    let (target, reports, mut random) =
        (metered(target), Reports::default(), Random::named("host"));
    let device = &target.backend;
    let mut plan = target.complex(&shape).axes(axes).plan::<f32, _>(device)?;
    plan.on_progress(reports.callback());
    let narrow = |x: crossfft_core::Complex64| Complex32::new(x.re as f32, x.im as f32);
    let input: Vec<_> = (0..shape[0] * shape[1]).map(|_| narrow(random.complex())).collect();
    let mut on_device = Buffer::from_slice(device, &input)?;
    plan.forward(&mut on_device)?;
    let expected = on_device.to_vec()?;

    let mut output = vec![Complex32::ZERO; input.len()];
    plan.forward_into(&input, &mut output)?;
    let mut pinned = PinnedBuffer::zeros(device, input.len())?;
    plan.forward_into(&PinnedBuffer::from_slice(device, &input)?, &mut pinned)?;
    let mut in_place = input;
    plan.forward(&mut in_place)?;

    let rows = if axes.len() == 1 { "[1024]".into() } else { format!("[{}]x[1024]", shape[0]) };
    let (bound, mut share) =
        (2.0 * oracle::bound(&shorthand::problem(&format!("fft:f32:{rows}"))), 0.0);
    let item = if axes.len() == 1 { shape[1] } else { expected.len() };
    for (what, result) in
        [("a slice", &output[..]), ("a pinned buffer", &pinned), ("in place", &in_place)]
    {
        for (index, (ours, theirs)) in result.chunks(item).zip(expected.chunks(item)).enumerate() {
            let sum = |term: &dyn Fn(usize) -> Complex32| {
                (0..item).map(|k| f64::from(term(k).norm_sqr())).sum::<f64>()
            };
            let error = (sum(&|k| ours[k] - theirs[k]) / sum(&|k| theirs[k])).sqrt();
            ensure!(error <= bound, "item {index} of {what} is {error:.2e} from a device buffer's");
            share = f64::max(share, error / bound);
        }
    }
    reports.check(4)?;
    Ok(share)
}
