//! Other work that fills the GPU: on a stream of this process, or in a process of its own.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::{env, thread};

use crossfft_core::FftBackend;
use crossfft_cuda::Cuda;
use crossfft_cuda::interop::cudarc_0_19 as interop;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
use cudarc::driver::{LaunchConfig, PushKernelArg};

use crate::Outcome;

/// Set in the process that only fills the GPU.
const IS_HOG: &str = "CROSSFFT_TEST_HOG";
const READY: &str = "the GPU is full";

/// Each block holds its threads for a time of its own, and writes through the cache meanwhile.
const SOURCE: &str = r#"extern "C" __global__ void hog(unsigned *words, unsigned mask, long long cycles) {
    unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
    const long long end = clock64() + cycles / 8 * (1 + blockIdx.x % 8);
    for (; clock64() < end; at += gridDim.x * blockDim.x) ((volatile unsigned *)words)[at & mask] = at;
}"#;
const THREADS: u32 = 1024;
/// More than any GPU's cache.
const WORDS: u32 = 1 << 25;
/// About half a millisecond.
const CYCLES: i64 = 1_000_000;

/// Launches the kernel until `is_done`, and calls `on_start` once it has run.
fn fill(device: &Cuda, is_done: &AtomicBool, on_start: impl FnOnce()) -> Outcome {
    let stream = interop::stream(device);
    let context = stream.context();
    let hog = context.load_module(cudarc::nvrtc::compile_ptx(SOURCE)?)?.load_function("hog")?;
    let units = context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32;
    let (mut words, mask) = (stream.alloc_zeros::<u32>(WORDS as usize)?, WORDS - 1);
    let mut on_start = Some(on_start);
    while !is_done.load(Ordering::Relaxed) {
        // Grids that leave room for a few groups, for many, and for none.
        for blocks in [2 * units - 2, units, 5 * units] {
            let (grid_dim, block_dim) = ((blocks, 1, 1), (THREADS, 1, 1));
            let mut launch = stream.launch_builder(&hog);
            launch.arg(&mut words).arg(&mask).arg(&CYCLES);
            // SAFETY: these are the kernel's parameters, and the mask keeps it within the words.
            unsafe { launch.launch(LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 }) }?;
        }
        stream.synchronize()?;
        if let Some(on_start) = on_start.take() {
            on_start();
        }
    }
    Ok(())
}

/// Raises a flag however its scope ends.
struct Raise<'a>(&'a AtomicBool);

impl Drop for Raise<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Runs `test` while two other streams fill the GPU.
pub fn beside_other_streams(device: &Cuda, test: impl FnOnce() -> Outcome) -> Outcome {
    let (is_done, forks) = (&AtomicBool::new(false), [device.fork()?, device.fork()?]);
    thread::scope(|scope| {
        let _stop = Raise(is_done);
        for fork in &forks {
            let (started, start) = mpsc::channel();
            scope
                .spawn(move || fill(fork, is_done, || _ = started.send(())).expect("a hog failed"));
            start.recv()?;
        }
        test()
    })
}

/// Runs `test` while another process fills the GPU. That process is this same trial, `name`, and
/// it ends when its input does, so it cannot outlive this one.
pub fn beside_another_process(name: &str, test: impl FnOnce() -> Outcome) -> Outcome {
    if env::var_os(IS_HOG).is_some() {
        static IS_DONE: AtomicBool = AtomicBool::new(false);
        thread::spawn(|| {
            let _stop = Raise(&IS_DONE);
            std::io::stdin().read_to_end(&mut Vec::new())
        });
        return fill(&Cuda::new(0)?, &IS_DONE, || println!("{READY}"));
    }
    let mut command = Command::new(env::current_exe()?);
    command.args(["--exact", name]).env(IS_HOG, "1").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut hog = command.spawn()?;
    let mut report = BufReader::new(hog.stdout.take().ok_or("the hog has no output")?);
    let mut said = String::new();
    while !said.contains(READY) {
        if report.read_line(&mut said)? == 0 {
            return Err(format!("the hog ended with {}:\n{said}", hog.wait()?).into());
        }
    }
    let outcome = test();
    let lasted = hog.try_wait()?.is_none();
    drop(hog.stdin.take());
    report.read_to_string(&mut said)?;
    assert!(hog.wait()?.success() && lasted, "the hog failed:\n{said}");
    outcome
}
