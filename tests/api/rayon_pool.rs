//! A device on the caller's rayon pool.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crossfft_cpu::Cpu;
use crossfft_cpu::interop::rayon_1;
use libtest_mimic::{Failed, Trial};
use rayon_core::ThreadPoolBuilder;

use crate::plans::run;

const PROBLEM: &str = "fft:f32::512/512/512,512/1/1";

pub fn trial() -> Trial {
    Trial::test("cpu/plans/a_rayon_pool_helps_from_inside_and_outside", || -> Result<(), Failed> {
        let pool = Arc::new(ThreadPoolBuilder::new().num_threads(3).build()?);
        let expected = run(&Cpu::with_threads(3)?, PROBLEM, 1.0)?;
        let cpu = rayon_1::on_pool(pool.clone());
        assert!(run(&cpu, PROBLEM, 1.0)? == expected);

        // Every thread of the pool runs a plan at once, so none is free to help.
        let agreed = AtomicUsize::new(0);
        pool.broadcast(|_| {
            for cpu in [&cpu, &rayon_1::on_current_pool()] {
                assert_eq!(cpu.threads(), 3);
                agreed.fetch_add(
                    usize::from(run(cpu, PROBLEM, 1.0).is_ok_and(|bits| bits == expected)),
                    Relaxed,
                );
            }
        });
        assert_eq!(agreed.into_inner(), 6);
        Ok(())
    })
}
