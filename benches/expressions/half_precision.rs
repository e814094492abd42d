//! Complex transforms of `f16`, beside cuFFT's, which also computes in `f16`.

use std::ffi::{c_int, c_longlong, c_void};
use std::ptr::null_mut;

use crossfft::cpu::Cpu;
use crossfft::cuda::Cuda;
use crossfft::cuda::interop::cudarc_0_19::{device_ptr, stream};
use crossfft::interop::to_backend;
use crossfft::{Buffer, Complex, Complex64, Device, Fft, Result, along};
use half::f16;
use libloading::Library;

use crate::{GPU_LEN, numbers, race};

type Sample = Complex<f16>;

const SHAPES: [&[usize]; 12] = [
    &[64],
    &[256],
    &[1024],
    &[4096],
    &[16384],
    &[65536],
    &[1 << 20],
    &[64, 64],
    &[256, 256],
    &[1024, 1024],
    &[32, 32, 32],
    &[128, 128, 128],
];
/// The elements that are compared with a transform in `f64`: whole items of every shape.
const CHECKED: usize = 1 << 21;
/// The relative error of one rounding to `f16` is at most this.
const ONE_ROUNDING: f64 = 1.0 / 2048.0;

pub fn against_cufft(device: &Device, cuda: &Cuda) -> Result<()> {
    let parts: Vec<_> =
        numbers(2 * CHECKED, 6).iter().map(|x| f16::from_f32(2.0 * x - 3.0)).collect();
    let block: &[Sample] = bytemuck::cast_slice(&parts);
    let input = Buffer::from_slice(device, &block.repeat(GPU_LEN / CHECKED))?;
    let (mut ours, theirs) =
        (Buffer::<Sample>::zeros(device, GPU_LEN)?, Buffer::zeros(device, GPU_LEN)?);
    let address =
        |buffer: &Buffer<Sample>| to_backend(&buffer.view()).map(|view| device_ptr(&view));
    let (from, to, mut product) = (address(&input)?, address(&theirs)?, 1.0);
    for shape in SHAPES {
        let points: usize = shape.iter().product();
        let batch_of = |len: usize| {
            Fft::complex([&[len / points], shape].concat())
                .axes(along(Vec::from_iter(1..=shape.len())))
        };
        let mut plan = batch_of(GPU_LEN).forward().plan(device)?;
        let peer = Cufft::new(cuda, shape, GPU_LEN / points);
        // SAFETY: both addresses are of buffers that hold the batch.
        let mut run_peer = || unsafe { peer.run(from, to) };
        product *= race(
            device,
            &format!("f16 {shape:?}"),
            [&mut || plan.apply_into(&input, &mut ours), &mut run_peer],
        )?;

        let mut exact = widened(block);
        batch_of(CHECKED).plan(&Cpu::new())?.forward(&mut exact)?;
        let error = |output: &Buffer<Sample>| {
            output
                .slice(GPU_LEN - CHECKED..)?
                .to_vec()
                .map(|last| relative_error(&widened(&last), &exact))
        };
        let (our_error, their_error) = (error(&ours)?, error(&theirs)?);
        println!("{:34}{our_error:10.1e}{their_error:10.1e}", "  relative error");
        assert!(our_error < ONE_ROUNDING, "the transform of {shape:?} is wrong");
        device.synchronize()?;
    }
    println!(
        "f16: {:.2} times as fast as cuFFT, by geometric mean",
        product.powf(-1.0 / SHAPES.len() as f64)
    );
    Ok(())
}

fn widened(samples: &[Sample]) -> Vec<Complex64> {
    samples.iter().map(|z| Complex64::new(z.re.into(), z.im.into())).collect()
}

fn relative_error(actual: &[Complex64], exact: &[Complex64]) -> f64 {
    let error: f64 = actual.iter().zip(exact).map(|(a, b)| (a - b).norm_sqr()).sum();
    (error / exact.iter().map(Complex64::norm_sqr).sum::<f64>()).sqrt()
}

/// A plan of cuFFT's `Xt` interface, which cudarc does not bind.
struct Cufft {
    library: Library,
    handle: c_int,
}

/// Calls a function of cuFFT, and panics if it is missing or fails.
macro_rules! call {
    ($library:expr, $name:ident($($value:expr => $type:ty),+)) => {{
        let function = $library.get::<unsafe extern "C" fn($($type),+) -> c_int>(stringify!($name));
        assert_eq!(function.expect("cuFFT has it")($($value),+), 0, stringify!($name));
    }};
}

impl Cufft {
    fn new(cuda: &Cuda, shape: &[usize], batch: usize) -> Self {
        /// `CUDA_C_16F`.
        const COMPLEX_F16: c_int = 6;
        type Lengths = *mut c_longlong;
        let stream = stream(cuda);
        stream.context().bind_to_thread().expect("the context is alive");
        let mut lengths: Vec<_> = shape.iter().map(|&len| len as c_longlong).collect();
        let (mut handle, mut work_bytes) = (0, 0);
        let names = [
            libloading::library_filename("cufft"),
            "libcufft.so.12".into(),
            "libcufft.so.11".into(),
        ];
        // SAFETY: loading cuFFT asks nothing of us, these are the types in its headers, and the
        // device, which owns the stream, outlives the plan.
        unsafe {
            let library =
                names.iter().find_map(|name| Library::new(name).ok()).expect("cuFFT is installed");
            call!(library, cufftCreate(&mut handle => *mut c_int));
            call!(library, cufftXtMakePlanMany(
                handle => c_int, shape.len() as c_int => c_int, lengths.as_mut_ptr() => Lengths,
                null_mut() => Lengths, 1 => c_longlong, 0 => c_longlong, COMPLEX_F16 => c_int,
                null_mut() => Lengths, 1 => c_longlong, 0 => c_longlong, COMPLEX_F16 => c_int,
                batch as c_longlong => c_longlong, &mut work_bytes => *mut usize, COMPLEX_F16 => c_int
            ));
            call!(library, cufftSetStream(handle => c_int, stream.cu_stream().cast() => *mut c_void));
            Self { library, handle }
        }
    }

    /// # Safety
    /// Both addresses are of device memory that holds the plan's batch.
    unsafe fn run(&self, from: u64, to: u64) -> Result<()> {
        const FORWARD: c_int = -1;
        // SAFETY: the caller's promise.
        unsafe {
            call!(self.library, cufftXtExec(self.handle => c_int, from => u64, to => u64, FORWARD => c_int))
        };
        Ok(())
    }
}

impl Drop for Cufft {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and its work has been waited for.
        unsafe { call!(self.library, cufftDestroy(self.handle => c_int)) };
    }
}
