//! A device on the caller's rayon pool.

use std::sync::Arc;

use crossfft::cpu::Cpu;
use crossfft::interop::rayon_1;
use crossfft::{Complex32, Device, Fft};
use rayon::ThreadPoolBuilder;

/// An image of this side is large enough for threads to share.
const SIDE: usize = 512;

fn spectrum_on(cpu: Cpu) -> Vec<Complex32> {
    assert_eq!(cpu.threads(), 3);
    let mut image: Vec<_> = (0..SIDE * SIDE).map(|i| Complex32::cis(i as f32)).collect();
    Fft::complex([SIDE, SIDE]).plan(&Device::from(cpu)).unwrap().forward(&mut image).unwrap();
    image
}

#[test]
fn a_rayon_pool_helps_from_inside_and_outside() {
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(3).build().unwrap());
    let expected = spectrum_on(Cpu::with_threads(3).unwrap());
    let cpu = rayon_1::on_pool(pool.clone());
    assert!(spectrum_on(cpu.clone()) == expected);

    // Every thread of the pool runs a plan at once, so none is free to help.
    let agreed = pool.broadcast(|_| {
        [cpu.clone(), rayon_1::on_current_pool()].map(|cpu| spectrum_on(cpu) == expected)
    });
    assert_eq!(agreed, [[true; 2]; 3]);
}
