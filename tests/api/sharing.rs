//! Plans that several threads use.

use crossfft::{Complex64, Convolution, Fft, Result};

use crate::assert_close;
use crate::minimal_backend::Minimal;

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
