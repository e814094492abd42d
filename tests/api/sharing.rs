//! Plans that several threads use.

use std::sync::{Arc, Barrier};

use crossfft::{Complex64, Convolution, Fft, Result, TrigType};

use crate::minimal_backend::Minimal;
use crate::{assert_close, assert_fails, devices};

#[test]
fn a_plan_and_its_clones_plan_each_call_once() -> Result<()> {
    let device = Minimal::new();
    let mut plan = Fft::complex([4]).plan(&device)?;
    let mut grandchild = plan.try_clone()?.try_clone()?;
    let mut data = [Complex64::ONE; 4];
    plan.try_clone()?.forward(&mut data)?;
    let planned = device.planned();
    plan.try_clone()?.forward(&mut data)?;
    grandchild.forward(&mut data)?;
    plan.forward(&mut data)?;
    assert_close(&data, &[Complex64::from(16.0); 4]);
    assert_eq!(device.planned(), planned);

    let plan = Convolution::new([4], [2]).plan::<f32, _>(&device)?;
    plan.try_clone()?.set_filter(&[1.0, 2.0])?;
    let planned = device.planned();
    plan.try_clone()?.set_filter(&[3.0, 4.0])?;
    assert_eq!(device.planned(), planned);
    Ok(())
}

#[test]
fn threads_run_a_shared_plan_at_once() -> Result<()> {
    const LEN: usize = 1009;
    for device in devices().iter().filter(|device| device.info().supports_f64) {
        let plan = Arc::new(Fft::complex([LEN]).plan(device)?.into_shared());
        let spawn = |level: f64| {
            let plan = Arc::clone(&plan);
            std::thread::spawn(move || {
                let mut impulse = vec![Complex64::ZERO; plan.signal_len()];
                impulse[0].re = level;
                let mut data = impulse.clone();
                (0..20).try_for_each(|_| {
                    plan.forward(&mut data)?;
                    assert_close(&data, &[level.into(); LEN]);
                    plan.inverse(&mut data).map(|()| assert_close(&data, &impulse))
                })
            })
        };
        [1.0, 2.0, 3.0, 4.0]
            .map(spawn)
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap())?;
        assert_fails(
            plan.forward(&mut [Complex64::ZERO]),
            "the data has 1 elements, but the plan needs 1009",
        );
    }
    Ok(())
}

/// Each thread waits inside its transform for the other, which a lock would keep out.
#[test]
fn a_shared_plan_holds_no_lock_as_it_runs() -> Result<()> {
    let (device, both) = (Minimal::new(), Barrier::new(2));
    let mut plan = Fft::dct([4], TrigType::II).plan(&device)?;
    plan.on_progress(move |_| _ = both.wait());
    let (plan, planned) = (plan.into_shared(), device.planned());
    let run = || {
        let mut spectrum = [f32::NAN; 4];
        plan.forward_into(&[1.0; 4], &mut spectrum).map(|()| spectrum[0])
    };
    let (ours, theirs) = std::thread::scope(|scope| {
        let other = scope.spawn(run);
        (run(), other.join().unwrap())
    });
    assert!((ours? - 8.0).abs() < 1e-5 && (theirs? - 8.0).abs() < 1e-5);
    assert_eq!(device.planned(), planned);
    Ok(())
}
