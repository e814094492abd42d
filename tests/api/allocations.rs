//! Warm calls on the CPU allocate nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use crossfft::backend::PlanOptions;
use crossfft::cpu::Cpu;
use crossfft::raw::{Arguments, RawPlan};
use crossfft::{
    BlockConvolution, Complex32, Device, Engine, Fft, Ops, PlanCache, Result, Workspace,
};

thread_local!(static COUNT: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn warm_calls_on_host_slices_allocate_nothing() -> Result<()> {
    let device = Device::from(Cpu::with_threads(1)?);
    let mut complex = Fft::complex([12, 35]).centered(true).plan(&device)?;
    let mut real = Fft::real([12, 35]).plan(&device)?;
    real.set_workspace(&Workspace::new(&device))?;
    let mut ops = Ops::new(&device);
    let (mut data, mut bins) = (vec![Complex32::ONE; 420], vec![Complex32::ZERO; 216]);
    let (mut re, mut im) = (vec![0.0; 420], vec![0.0; 420]);
    let mut round = || {
        let before = COUNT.get();
        complex.forward(&mut data)?;
        complex.inverse_into(&data, &mut (&mut re, &mut im))?;
        real.forward_into(&re, &mut bins)?;
        real.inverse_into(&bins, &mut im)?;
        ops.multiply(&mut data, &re[..35])?;
        ops.fftshift_into(&re, &mut im, [12, 35], [0, 1])?;
        ops.resize_spectrum(&data, &mut bins, [12, 35], [12, 18])?;
        Ok(COUNT.get() - before)
    };
    assert!(round()? > 0);
    assert_eq!(round()?, 0);
    Ok(())
}

#[test]
fn warm_calls_of_a_shared_plan_and_of_a_cache_allocate_nothing() -> Result<()> {
    let device = Device::from(Cpu::with_threads(1)?);
    let (shared, cache) =
        (Fft::complex([1009]).plan(&device)?.into_shared(), PlanCache::new(&device));
    let mut data = vec![Complex32::ONE; 1009];
    let mut round = || {
        let before = COUNT.get();
        shared.forward(&mut data)?;
        let fft = Fft::complex([1, 1009]).axes(1usize);
        cache.with_complex(&fft, |plan| plan.inverse(&mut data))?;
        Ok(COUNT.get() - before)
    };
    assert!(round()? > 0);
    assert_eq!(round()?, 0);
    Ok(())
}

#[test]
fn a_block_convolver_allocates_nothing_from_its_first_call() -> Result<()> {
    let device = Device::from(Cpu::with_threads(1)?);
    for (channels, block, taps) in
        [(1, 64, 1000), (2, 441, 441), (9, 127, 5000), (2, 16384, 40_000)]
    {
        let mut convolver = BlockConvolution::new([channels, block], [taps]).plan(&device)?;
        let (filter, input) = (vec![1.0f32; taps], vec![1.0; channels * block]);
        let mut output = input.clone();
        let before = COUNT.get();
        convolver.set_filter(&filter)?;
        output[0] = f32::NAN;
        convolver.apply(&mut output)?;
        convolver.crossfade_to(&filter, 0..3 * block)?;
        convolver.apply(&mut output[..channels * (block / 3)])?;
        convolver.crossfade_to(&filter, block..2 * block)?;
        convolver.apply(&mut output)?;
        convolver.reset()?;
        convolver.apply_into(&input, &mut output)?;
        assert!((output[0] - 1.0).abs() < 1e-2, "{} is left after a reset", output[0]);
        (0..taps / block + 2).try_for_each(|_| convolver.apply_into(&input, &mut output))?;
        assert_eq!(COUNT.get(), before);
        assert!(output.iter().all(|sum| (sum / taps as f32 - 1.0).abs() < 1e-5));
    }
    Ok(())
}

#[test]
fn no_algorithm_allocates_once_it_has_its_workspace() -> Result<()> {
    let mut options = PlanOptions::default();
    let (input, mut output) = (vec![1.0f32; 1 << 21], vec![0.0f32; 1 << 21]);
    for problem in [
        "fft:f32::64/1/1",
        "fft:f32:300/1000/1000:1000/1/1",
        "rfft:f32::262144/1/1",
        "fft:f32::65537/1/1",
        "ifft:f32::100003/1/1:scaled",
        "irfft:f32::70/2480/4200,80/31/52,52/1/1",
        "copy-ccc:f32:700/1/900,900/700/1:",
    ] {
        for (engine, threads) in [(Engine::Auto, 1), (Engine::Vendor, 1), (Engine::Auto, 3)] {
            let cpu = Cpu::with_threads(threads)?;
            options.engine = engine;
            let mut plan = RawPlan::new(&cpu, &problem.parse()?, &options)?;
            let workspace = Workspace::new(&cpu);
            workspace.reserve(plan.workspace_bytes())?;
            plan.set_workspace(&workspace)?;
            let before = COUNT.get();
            plan.execute(Arguments::new(&input, &mut output))?;
            assert_eq!(COUNT.get(), before, "{problem} with {engine:?}");
        }
    }
    Ok(())
}
