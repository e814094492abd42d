//! What no healthy GPU does on demand, and what cannot be seen on one, with `stand_in.rs` as the driver.

use crossfft_core::classic::C2C;
use crossfft_core::{Error, Fft, FftBackend};
use crossfft_cuda::Cuda;
use crossfft_kernels::runtime::Driver;
use crossfft_kernels::{Limits, recipe};
use libtest_mimic::Trial;

use crate::child::Libraries;
use crate::{NVRTC, Outcome};

pub fn trials() -> Vec<Trial> {
    let driver = Libraries { hidden: &["cufft"], replaced: &["cuda"] };
    let vendor = Libraries { hidden: &["nvrtc"], replaced: &["cuda", "cufft"] };
    vec![
        driver.trial("simulated/no-room-for-a-cluster", &[NVRTC], no_room_for_a_cluster),
        driver.trial("simulated/dropping-plans-seldom-waits", &[NVRTC], dropping_seldom_waits),
        vendor.trial("simulated/destroy-reports-cuffts-status", &[], destroy_reports),
    ]
}

fn no_room_for_a_cluster() -> Outcome {
    let (device, problem) = (Cuda::new(0)?, "fft:f32:512/32768/32768:32768/1/1".parse()?);
    assert!(recipe(&problem, device.limits())?.kernels.iter().any(|kernel| kernel.cluster > 1));
    let plain = recipe(&problem, &Limits { max_cluster: 1, ..device.limits().clone() })?;
    let plan = device.plan(&problem, &Default::default())?;
    assert_eq!(device.plan_info(&plan).explanation, plain.explanation);
    Ok(())
}

fn dropping_seldom_waits() -> Outcome {
    let device = Cuda::new(0)?;
    for _ in 0..1000 {
        Fft::complex([16]).plan::<f32, _>(&device)?;
    }
    let mut counts = [0; 2];
    // SAFETY: the library is the stand-in, whose function has this type.
    unsafe {
        let library = cudarc::driver::sys::culib();
        library.get::<extern "C" fn(*mut [usize; 2]) -> i32>(b"waits_and_allocations")?(&mut counts)
    };
    assert!(matches!(counts, [1..=10, 0..=128]), "{counts:?}");
    Ok(())
}

fn destroy_reports() -> Outcome {
    let status = "CUFFT_INTERNAL_ERROR".into();
    let plan = C2C::plan_1d(&Cuda::new(0)?, 64, 2)?;
    assert_eq!(plan.destroy(), Err(Error::Driver { call: "cufftDestroy", status }));
    Ok(())
}
