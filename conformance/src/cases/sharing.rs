//! Plans that share a workspace, or come from a cache, on several threads at once.

use crossfft_core::{Buffer, Call, Complex32, FftBackend, PlanCache, Precision, Workspace};

use super::Cases;
use super::failures::refused;
use super::known_answers::widen;
use super::lifetimes::{LEN, impulse, is_flat, need_threads};
use crate::Tier;
use crate::checks::{Checked, Stop, close, ensure};
use crate::oracle::fourier_bound;
use crate::target::Target;

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    cases.check("sharing/one-workspace", Tier::Standard, one_workspace);
    cases.check("sharing/one-cache", Tier::Smoke, one_cache);
}

fn on_threads(work: impl Fn(u8) -> Checked + Sync) -> Checked {
    need_threads()?;
    std::thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (1..=4).map(|number| scope.spawn(move || work(number))).collect();
        let panicked = |_| Stop::Failed("a thread panicked".into());
        threads.into_iter().try_fold(0.0, |_, thread| thread.join().map_err(panicked)?)
    })
}

/// An inverse real transform over two axes keeps its input, so it needs scratch memory unless the
/// whole array fits on chip.
fn one_workspace<B: FftBackend>(target: &Target<B>) -> Checked {
    let (device, workspace) = (&target.backend, Workspace::new(&target.backend));
    let shape = |number: u8| [256 << (number % 2), 512];
    let plan =
        |number| target.real(&shape(number)).prepare([Call::INVERSE_INTO]).plan::<f32, B>(device);
    let share = on_threads(|number| {
        let mut plan = plan(number)?;
        plan.set_workspace(&workspace)?;
        let (held, len) = (plan.memory_bytes(), plan.signal_len());
        let mut spectrum = Buffer::<Complex32, B>::zeros(device, plan.spectrum_len())?;
        spectrum.slice_mut(..1)?.write(&[(f32::from(number) * len as f32).into()])?;
        let mut signal = Buffer::zeros(device, len)?;
        (0..5).try_for_each(|_| plan.inverse_into(&spectrum, &mut signal))?;
        ensure!(plan.memory_bytes() == held, "a plan allocated a workspace of its own as well");
        let bound = fourier_bound(Precision::Single, &shape(number));
        close("a constant", &widen(&signal.to_vec()?), &vec![f64::from(number).into(); len], bound)
    })?;
    let (held, most) =
        (workspace.bytes(), plan(1)?.workspace_bytes().max(plan(2)?.workspace_bytes()));
    ensure!(held == most, "the workspace holds {held} bytes for plans that need {most}");
    let other = device.fork()?;
    if !other.same_queue(device) {
        let foreign = plan(1)?.set_workspace(&Workspace::new(&other));
        refused("a workspace of another queue", foreign, &["workspace"])?;
    }
    Ok(share)
}

fn one_cache<B: FftBackend>(target: &Target<B>) -> Checked {
    let (cache, fft) = (PlanCache::new(&target.backend), target.complex(&[LEN]));
    on_threads(|number| {
        (0..20).try_fold(0.0, |_, _| {
            let mut spectrum = [Complex32::ZERO; LEN];
            cache.with_complex(&fft, |plan| {
                plan.forward_into(&impulse(number.into()), &mut spectrum)
            })?;
            is_flat(&spectrum, number.into())
        })
    })
}
