//! The plan cache, and the one-call functions on it.

use crossfft::{Complex64, Device, Error, Fft, Norm, PlanCache, Result};

use crate::{assert_close, assert_fails};

#[test]
fn one_call_functions_give_numpys_results() -> Result<()> {
    let signal = [1.0, 2.0, 3.0, 4.0];
    let spectrum = [(10.0, 0.0), (-2.0, 2.0), (-2.0, 0.0), (-2.0, -2.0)]
        .map(|(re, im)| Complex64::new(re, im));
    let complex = |values: &[f64]| values.iter().map(Complex64::from).collect::<Vec<_>>();
    assert_close(&crossfft::fft(&complex(&signal))?, &spectrum);
    assert_close(&crossfft::ifft(&spectrum)?, &complex(&signal));
    assert_close(&crossfft::rfft(&signal)?, &spectrum[..3]);
    assert_close(&complex(&crossfft::irfft(&spectrum, 4)?), &complex(&signal));
    assert_close(&complex(&crossfft::irfft(&spectrum[..1], 5)?), &complex(&[2.0; 5]));

    let square = complex(&[10.0, -2.0, -4.0, 0.0]);
    assert_close(&crossfft::fftn(&complex(&signal), [2, 2])?, &square);
    assert_close(&crossfft::ifftn(&square, [2, 2])?, &complex(&signal));
    assert_close(&crossfft::rfftn(&signal, [2, 2])?, &square);
    assert_close(&complex(&crossfft::irfftn(&square, [2, 2])?), &complex(&signal));
    Ok(())
}

#[test]
fn one_call_functions_refuse_wrong_sizes_at_once() {
    assert_fails(
        crossfft::rfftn(&[0.0f32; 6], [1 << 20, 1 << 20]),
        "the input has 6 elements, but the plan needs 1099511627776",
    );
    assert!(matches!(crossfft::fft::<f32>(&[]), Err(Error::Invalid(_))));
    assert!(matches!(crossfft::irfft(&[Complex64::ONE], 1 << 55), Err(Error::OutOfMemory { .. })));
}

/// Transforms through the cache, and says whether the plan had run before.
fn was_kept(cache: &PlanCache, len: usize, norm: Norm) -> Result<bool> {
    cache.with_complex(&Fft::complex([len]).norm(norm), |plan| {
        let kept = !plan.explain().is_empty();
        plan.forward(&mut vec![Complex64::ONE; len]).map(|()| kept)
    })
}

#[test]
fn it_keeps_what_was_used_last_within_its_budget() -> Result<()> {
    let cache = PlanCache::new(&Device::cpu());
    cache.set_budget(1 << 20);
    assert!(!was_kept(&cache, 64, Norm::Backward)?);
    assert!(!was_kept(&cache, 64, Norm::Ortho)?);
    for len in 1000..1300 {
        was_kept(&cache, len, Norm::Backward)?;
        assert!(was_kept(&cache, 64, Norm::Backward)?);
        assert!((1..=1 << 20).contains(&cache.bytes()));
    }
    assert!(!was_kept(&cache, 64, Norm::Ortho)?);
    cache.set_budget(0);
    assert!(!was_kept(&cache, 64, Norm::Backward)?);
    assert_eq!(cache.bytes(), 0);
    Ok(())
}

#[test]
fn it_does_not_keep_a_plan_that_was_swapped() -> Result<()> {
    let cache = PlanCache::new(&Device::cpu());
    cache.with_complex::<f64, _>(&Fft::complex([8]), |plan| {
        *plan = Fft::complex([9]).plan(cache.device())?;
        Ok(())
    })?;
    assert!(!was_kept(&cache, 8, Norm::Backward)?);
    Ok(())
}
