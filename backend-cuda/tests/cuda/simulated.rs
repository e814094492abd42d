//! What no healthy GPU does on demand, and what cannot be seen on one, with `stand_in.rs` as the driver.

use std::ptr;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use crossfft_core::backend::PlanOptions;
use crossfft_core::classic::C2C;
use crossfft_core::{Buffer, Engine, Error, Fft, FftBackend, Ops, View};
use crossfft_cuda::interop::{cudarc_0_19 as interop, raw};
use crossfft_cuda::sparse::{CsrMatrix, Cusparse};
use crossfft_cuda::{Cuda, CudaPlan, nvrtc};
use crossfft_kernels::runtime::Driver;
use crossfft_kernels::{Limits, recipe};
use libtest_mimic::Trial;

use crate::child::{Libraries, USUAL};
use crate::{NVRTC, Outcome};

pub fn trials() -> Vec<Trial> {
    let driver = Libraries { hidden: &["cufft"], replaced: &["cuda"], ..USUAL };
    let vendor =
        Libraries { hidden: &["nvrtc"], replaced: &["cuda", "cufft", "cusparse"], ..USUAL };
    let both_engines = Libraries { replaced: &["cuda", "cufft"], ..USUAL };
    let several_versions = Libraries {
        hidden: &["nvrtc", "cufft"],
        replaced: &["cuda"],
        versions: &[
            ("libnvrtc.so", "cuda_11_7"),
            ("libnvrtc.so.14", "cuda_14"),
            ("libnvrtc.so.13", "cuda_13_without_hopper"),
            ("libnvrtc.so.12", "cuda_12_4"),
            ("libcufft.so", "cuda_11_7"),
            ("libcufft.so.13", "cuda_14"),
            ("libcufft.so.11", "cuda_12_4"),
        ],
    };
    let too_old = Libraries { versions: &[("libnvrtc.so", "cuda_11_7")], ..several_versions };
    vec![
        driver.trial("simulated/no-room-for-a-cluster", &[NVRTC], no_room_for_a_cluster),
        driver.trial("simulated/dropping-plans-seldom-waits", &[NVRTC], dropping_seldom_waits),
        vendor.trial("simulated/destroy-reports-cuffts-status", &[], destroy_reports),
        vendor.trial("simulated/the-driver-does-not-start", &[], the_driver_does_not_start),
        vendor.trial("simulated/an-absent-function", &[], an_absent_function),
        vendor.trial("simulated/versions-of-cufft", &[], versions_of_cufft),
        vendor.trial("simulated/what-cufft-cannot-plan", &[], what_cufft_cannot_plan),
        vendor.trial("simulated/dropped-during-a-capture", &[], dropped_during_a_capture),
        vendor.trial("simulated/a-leaked-loan", &[], a_leaked_loan),
        vendor.trial("simulated/an-old-cusparse", &[], an_old_cusparse),
        both_engines.trial("simulated/auto-outlives-a-failing-cufft", &[NVRTC], auto_falls_back),
        several_versions.trial("simulated/unsuitable-libraries-are-passed-over", &[], passed_over),
        too_old.trial("simulated/an-added-folder-comes-first", &[], an_added_folder_comes_first),
        vendor.trial("simulated/a-raw-stream", &[], a_raw_stream),
        too_old.trial("simulated/only-an-unsuitable-nvrtc", &[], only_an_unsuitable_nvrtc),
    ]
}

fn variable(name: &str) -> &'static AtomicI32 {
    // SAFETY: the library is the stand-in, whose variables have this type, and it stays loaded.
    unsafe { &**cudarc::driver::sys::culib().get::<*const AtomicI32>(name.as_bytes()).unwrap() }
}

fn get(name: &str) -> i32 {
    variable(name).load(Relaxed)
}

fn set(name: &str, value: i32) {
    variable(name).store(value, Relaxed);
}

fn plan(problem: &str, engine: Engine) -> Result<CudaPlan, Error> {
    let mut options = PlanOptions::default();
    options.engine = engine;
    Cuda::new(0)?.plan(&problem.parse()?, &options)
}

#[track_caller]
fn says<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) -> Error {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    error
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
    let counts = ["WAITS", "ALLOCATIONS"].map(get);
    assert!(matches!(counts, [1..=10, 0..=128]), "{counts:?}");
    Ok(())
}

/// 12 is only in cuFFT before CUDA 13, 19 only in those from it on, and 9999 in none.
fn destroy_reports() -> Outcome {
    for (code, status) in [
        (5, "CUFFT_INTERNAL_ERROR"),
        (12, "CUFFT_PARSE_ERROR"),
        (19, "CUFFT_NVJITLINK_FAILURE"),
        (9999, "status 9999"),
    ] {
        set("DESTROY_STATUS", code);
        let plan = C2C::plan_1d(&Cuda::new(0)?, 64, 2)?;
        let status = status.into();
        assert_eq!(plan.destroy(), Err(Error::Driver { call: "cufftDestroy", status }));
    }
    Ok(())
}

fn the_driver_does_not_start() -> Outcome {
    let unavailable =
        |words| assert!(matches!(says(Cuda::new(0), words), Error::Unavailable { .. }));
    for (code, words) in [(100, "NO_DEVICE"), (34, "STUB_LIBRARY"), (9999, "status 9999")] {
        set("INIT_STATUS", code);
        unavailable(words);
    }
    set("INIT_STATUS", 0);
    set("DRIVER_VERSION", 11_080);
    unavailable("CUDA 11.8");
    set("DRIVER_VERSION", 12_000);
    Ok(Cuda::new(0).map(drop)?)
}

fn an_absent_function() -> Outcome {
    let mode = Cusparse::new(&Cuda::new(0)?)?.pointer_mode();
    says(mode, "cusparseGetPointerMode failed with no such function");
    Ok(())
}

fn versions_of_cufft() -> Outcome {
    set("DRIVER_VERSION", 12_040);
    for (version, suits) in [(10_702, false), (10_900, true), (11_401, true), (12_000, false)] {
        set("CUFFT_VERSION", version);
        let planned = plan("fft:f32::64/1/1", Engine::Vendor);
        if suits {
            planned?;
        } else {
            says(planned, "a cuFFT that suits");
        }
    }
    Ok(())
}

/// Too old, too new for the driver, and ignorant of the device: each comes before the good one.
fn passed_over() -> Outcome {
    set("DRIVER_VERSION", 13_000);
    assert_eq!(nvrtc::version()?, (12, 4));
    Cuda::new(0)?.compiler()?;
    Ok(plan("fft:f32::64/1/1", Engine::Vendor).map(drop)?)
}

fn an_added_folder_comes_first() -> Outcome {
    // The library path has only an NVRTC that is too old. The driver's stand-in passes for 13.0.
    let path = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let laid_out = std::env::split_paths(&path).next().ok_or("there is no library path")?;
    let folder = laid_out.join("added");
    std::fs::create_dir(&folder)?;
    std::fs::copy(laid_out.join("libcuda.so"), folder.join("libnvrtc.so.13"))?;
    crossfft_cuda::add_library_folder(laid_out.join("absent"));
    crossfft_cuda::add_library_folder(folder);
    assert_eq!(nvrtc::version()?, (13, 0));
    Ok(())
}

fn a_raw_stream() -> Outcome {
    // SAFETY: the stand-in never looks behind a handle.
    let open =
        |ordinal, handle| unsafe { raw::device(ordinal, ptr::without_provenance_mut(handle)) };
    let device = open(0, 0x1000)?;
    assert_eq!(interop::stream(&device).cu_stream().addr(), 0x1000);
    assert!(device.same_queue(&open(0, 0x1000)?) && !device.same_queue(&open(0, 0)?));
    says(open(0, 2), "per-thread");
    says(open(9, 0), "count of devices");
    // SAFETY: the view is never read.
    let view = unsafe { View::<f32, _>::from_memory(device, raw::memory(0x2000), 8, 1) };
    assert_eq!(interop::device_ptr(&view), 0x2008);
    Ok(())
}

fn only_an_unsuitable_nvrtc() -> Outcome {
    says(plan("fft:f32::64/1/1", Engine::Generated), "an NVRTC that suits");
    Ok(())
}

fn what_cufft_cannot_plan() -> Outcome {
    let vendor = |problem| plan(problem, Engine::Vendor);
    // 2^26 times 127 and 131, and 3^21.
    vendor("fft:f32::8522825728/1/1")?;
    for problem in ["fft:f32::8791261184/1/1", "rfft:f32::10460353203/1/1"] {
        assert!(matches!(says(vendor(problem), "2^32"), Error::Unsupported(_)));
    }
    set("PLAN_STATUS", 8);
    assert!(matches!(says(vendor("fft:f32::64/1/1"), "[64]"), Error::Unsupported(_)));
    set("PLAN_STATUS", 2);
    assert!(matches!(vendor("fft:f32::64/1/1"), Err(Error::OutOfMemory { .. })));
    assert_eq!(get("HANDLES"), 0);
    Ok(())
}

fn auto_falls_back() -> Outcome {
    let device = Cuda::new(0)?;
    let engine = |problem: &str| plan(problem, Engine::Auto).map(|p| device.plan_info(&p).engine);
    let complex = [2187, 2401, 3125, 6561, 7776, 8192].map(|n| ("fft", n, n));
    let real = [4, 64, 2048, 4096, 8192].map(|n| ("rfft", n, n / 2 + 1));
    let rows = |precision| {
        complex.into_iter().chain(real).map(move |(kind, n, bins): (_, usize, usize)| {
            format!("{kind}:{precision}:{}/{n}/{bins}:{n}/1/1", (1 << 26) / n)
        })
    };
    let problem = rows("f32").chain(rows("f64")).find(|text| engine(text) == Ok(Engine::Vendor));
    let problem = problem.ok_or("none of the problems goes to cuFFT")?;
    set("PLAN_STATUS", 5);
    assert_eq!(engine(&problem)?, Engine::Generated);
    says(plan(&problem, Engine::Vendor), "CUFFT_INTERNAL_ERROR");
    Ok(())
}

fn dropped_during_a_capture() -> Outcome {
    let device = Cuda::new(0)?;
    let held = || ["HANDLES", "PINNED", "WAITS"].map(get);
    for _ in 0..200 {
        let plan = plan("fft:f32::64/1/1", Engine::Vendor)?;
        let unwanted = (plan, Cusparse::new(&device)?, device.allocate_pinned(64)?);
        let before = held();
        set("CAPTURING", 1);
        drop(unwanted);
        set("CAPTURING", 0);
        assert_eq!(held(), before);
        assert!(matches!(before, [..=32, ..=16, _]), "{before:?}");
    }
    Ok(())
}

fn a_leaked_loan() -> Outcome {
    let device = Cuda::new(0)?;
    let ours = interop::stream(&device);
    for (stream, is_told) in [(ours.context().default_stream(), true), (ours.clone(), false)] {
        let mut slice = stream.alloc_zeros::<f32>(8)?;
        let mut loan = interop::view_mut::<f32>(&device, &mut slice)?;
        let before = get("RECORDS");
        Ops::new(&device).fill(&mut loan.view_mut(), 1.0)?;
        std::mem::forget(loan);
        assert_eq!(get("RECORDS") > before, is_told);
    }
    Ok(())
}

fn an_old_cusparse() -> Outcome {
    let device = Cuda::new(0)?;
    let matrix = CsrMatrix::from_dense(&device, [1, 1], &[2.0f32])?;
    let (x, mut y) = (Buffer::zeros(&device, 1)?, Buffer::zeros(&device, 5)?);
    for (version, start, expected) in
        [(12_301, 1, (0, 2)), (12_301, 4, (0, 0)), (12_500, 1, (4, 0))]
    {
        set("CUSPARSE_VERSION", version);
        set("COPIES", 0);
        let y = y.slice_mut(start..start + 1)?;
        Cusparse::new(&device)?.multiply(1.0, &matrix, x.view(), 1.0, y)?;
        assert_eq!((get("SPARSE_OUTPUT") % 16, get("COPIES")), expected);
    }
    Ok(())
}
