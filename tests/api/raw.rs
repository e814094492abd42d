//! Plans on bare memory, and workspaces in the caller's.

use crossfft::backend::{Operands, PlanOptions, RawView};
use crossfft::raw::RawPlan;
use crossfft::{Buffer, Fft, FftBackend, Result, TrigType, Workspace};

use crate::minimal_backend::Minimal;

/// The minimal backend composes a cosine transform, which therefore needs a workspace.
const SIGNAL: [f64; 4] = [1.0; 4];

#[track_caller]
fn assert_is_the_spectrum(values: &[f64]) {
    let is_close = values.iter().zip([8.0, 0.0, 0.0, 0.0]).all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(is_close, "{values:?}");
}

#[test]
fn an_unchecked_run_takes_the_callers_workspace_or_else_its_own() -> Result<()> {
    let device = Minimal::new();
    let mut plan = RawPlan::new(&device, &"dct2:f64::4/1/1".parse()?, &PlanOptions::default())?;
    let (tables, workspace) = (plan.memory_bytes(), device.allocate(plan.workspace_bytes())?);
    assert!(plan.workspace_bytes() > 0);
    for (lent, kept) in [(Some(RawView::new(&workspace, 0)), 0), (None, plan.workspace_bytes())] {
        let input = Buffer::from_slice(&device, &SIGNAL)?;
        let output = Buffer::<f64, _>::zeros(&device, 4)?;
        let mut operands = Operands::new(input.as_raw(), output.as_raw());
        operands.workspace = lent;
        // SAFETY: each buffer has the problem's four elements, and the workspace is large enough.
        unsafe { plan.execute_unchecked(&operands) }?;
        assert_is_the_spectrum(&output.to_vec()?);
        assert_eq!(plan.memory_bytes(), tables + kept);
    }
    Ok(())
}

#[test]
fn a_workspace_in_the_callers_memory_grows_only_if_it_is_too_small() -> Result<()> {
    let device = Minimal::new();
    let mut plan = Fft::dct([4], TrigType::II).plan(&device)?;
    let needed = plan.workspace_bytes();
    for (lent, held) in [(needed + 64, needed + 64), (needed - 1, needed)] {
        // SAFETY: the memory is new, and has this size.
        let workspace = unsafe { Workspace::from_memory(&device, device.allocate(lent)?, lent) };
        plan.set_workspace(&workspace)?;
        let mut spectrum = [0.0; 4];
        plan.forward_into(&SIGNAL, &mut spectrum)?;
        assert_is_the_spectrum(&spectrum);
        assert_eq!(workspace.bytes(), held);
    }
    Ok(())
}
