//! What has to hold with 32-bit sizes, and no threads, clock or files.

use crossfft::cpu::{Cpu, InstructionSet};
use crossfft::{
    BlockConvolution, Buffer, Complex32, Convolution, Device, Effort, Engine, Error, Fft, Stft,
    TrigType, tuning,
};

use crate::Result;

type Check = fn() -> Result<()>;

pub const CHECKS: [(&str, Check); 6] = [
    ("the-best-device-is-the-cpu-on-simd128", best_device),
    ("one-call-functions-work", one_call),
    ("threads-that-cannot-start-are-done-without", no_threads),
    ("measuring-needs-no-clock", no_clock),
    ("the-tuning-file-is-an-error", no_files),
    ("sizes-near-the-limits-never-overflow", large_sizes),
];

/// The most elements in an array.
const LIMIT: usize = (1 << 26) - 1;

/// About the longest lines of `f64` and of `f32`, about the limit, and past it. Most are prime.
const LARGE: [usize; 11] = [
    (1 << 23) - 15,
    (1 << 23) - 14,
    1 << 23,
    (1 << 24) - 3,
    1 << 24,
    LIMIT - 4,
    LIMIT,
    1 << 27,
    (1 << 31) - 1,
    1 << 31,
    usize::MAX,
];

fn best_device() -> Result<()> {
    let device = Device::best()?;
    let cpu = device.backend::<Cpu>().ok_or("it is not the CPU")?;
    assert_eq!((cpu.instruction_set(), cpu.threads()), (InstructionSet::Simd128, 1));
    Ok(())
}

fn one_call() -> Result<()> {
    assert_eq!(crossfft::rfft(&[1.0, 0.0, 0.0, 0.0])?, [Complex32::ONE; 3]);
    Ok(())
}

fn no_threads() -> Result<()> {
    flattens_an_impulse(&Cpu::with_threads(4)?.into(), 1 << 20, Effort::default())
}

fn no_clock() -> Result<()> {
    flattens_an_impulse(&Device::cpu(), 480, Effort::Measure)
}

fn flattens_an_impulse(device: &Device, len: usize, effort: Effort) -> Result<()> {
    let mut data = vec![Complex32::ZERO; len];
    data[0] = Complex32::ONE;
    Fft::complex([len]).effort(effort).plan(device)?.forward(&mut data)?;
    assert!(data.iter().all(|bin| (bin - Complex32::ONE).norm() < 1e-6));
    Ok(())
}

fn no_files() -> Result<()> {
    assert!(matches!(tuning::export("winners.txt"), Err(Error::File { .. })));
    assert!(matches!(tuning::import("winners.txt"), Err(Error::File { .. })));
    Ok(tuning::forget()?)
}

/// Up to the limit a job is planned or lacks memory, and past it the job is refused.
fn large_sizes() -> Result<()> {
    type Job = fn(&Device, usize) -> crossfft::Result<()>;
    let jobs: [(&str, Job); 10] = [
        ("line", |on, n| Fft::complex([n]).plan::<f64, _>(on).map(drop)),
        ("real line", |on, n| Fft::real([n]).plan::<f32, _>(on).map(drop)),
        ("rustfft", |on, n| Fft::complex([n]).engine(Engine::Vendor).plan::<f64, _>(on).map(drop)),
        ("cosine", |on, n| Fft::dct([n], TrigType::I).plan::<f64, _>(on).map(drop)),
        ("rows", |on, n| Fft::complex([n / 17, 17]).plan::<f64, _>(on).map(drop)),
        ("columns", |on, n| Fft::complex([127, n / 127]).axes([0]).plan::<f64, _>(on).map(drop)),
        ("square", |on, n| Fft::real([n.isqrt(); 2]).axes([0, 1]).plan::<f64, _>(on).map(drop)),
        ("convolution", |on, n| Convolution::new([n], [3]).plan::<f64, _>(on).map(drop)),
        ("blocks", |on, n| BlockConvolution::new([4], [n]).plan::<f32, _>(on).map(drop)),
        ("frames", |on, n| Stft::new([n], 4, 2).plan::<f32, _>(on).map(drop)),
    ];
    let device = Device::from(Cpu::with_threads(2)?);
    // With no room for tables, a job that passes every other check ends before it fills them.
    let _ballast = take_all_but(32 << 20);
    for (name, job) in jobs {
        for len in LARGE {
            match job(&device, len) {
                Err(Error::Invalid(_)) => {}
                Ok(()) | Err(Error::OutOfMemory { .. }) if len <= LIMIT => {}
                other => return Err(format!("{name} of {len} elements gave {other:?}").into()),
            }
        }
    }
    let too_large = Buffer::<f32>::zeros(&device, 1 << 30);
    assert!(matches!(too_large, Err(Error::OutOfMemory { .. })));
    Ok(())
}

/// Reserves the address space, without touching it, but for `bytes`.
fn take_all_but(bytes: usize) -> Vec<Vec<u8>> {
    let reserve = || {
        let mut block = Vec::new();
        block.try_reserve_exact(bytes).ok().map(|()| std::hint::black_box(block))
    };
    let mut blocks: Vec<_> = std::iter::from_fn(reserve).take(u32::MAX as usize / bytes).collect();
    blocks.pop();
    blocks
}
