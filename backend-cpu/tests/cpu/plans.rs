//! What plans choose, what memory they take, and what they refuse.

use crossfft_core::backend::{Operands, PlanInfo, RawView};
use crossfft_core::problem::Problem;
use crossfft_core::{Effort, Engine, Error, FftBackend, Result};
use crossfft_cpu::{Cpu, InstructionSet};
use libtest_mimic::Trial;

use crate::options;

pub fn trials() -> Vec<Trial> {
    macro_rules! named {
        ($($test:ident),*) => {
            vec![$(Trial::test(concat!("cpu/plans/", stringify!($test)), || Ok($test()?))),*]
        };
    }
    named![
        threads_do_not_change_the_bits,
        only_large_problems_use_threads,
        a_forced_engine_is_the_one_used,
        planes_a_power_of_two_apart_give_the_same_bits,
        an_arrays_place_in_a_cache_line_does_not_change_the_bits,
        helpers_round_as_the_caller_does,
        arrays_need_no_second_array,
        what_memory_cannot_hold_is_an_error,
        an_empty_problem_is_never_measured,
        bad_settings_are_errors
    ]
}

/// One problem of each shape of plan, in `f32`, with positive strides and no factor.
const VARIED: [&str; 7] = [
    "fft:f32::64/1/1",
    "fft:f32:300/1000/1000:1000/1/1",
    "rfft:f32::262144/1/1",
    "fft:f32::65537/1/1",
    "ifft:f32::100003/1/1:scaled",
    "irfft:f32::70/2480/4200,80/31/52,52/1/1",
    "copy-ccc:f32:700/1/900,900/700/1:",
];

fn info(cpu: &Cpu, problem: &str, engine: Engine) -> Result<PlanInfo> {
    let plan = cpu.plan(&problem.parse()?, &options(engine))?;
    Ok(cpu.plan_info(&plan).clone())
}

/// The output of a problem on fixed data of about this size.
fn run(cpu: &Cpu, problem: &str, size: f32) -> Result<Vec<u8>> {
    run_at(cpu, problem, size, 0)
}

/// The same, in arrays that start `offset` bytes into their allocations.
fn run_at(cpu: &Cpu, problem: &str, size: f32, offset: usize) -> Result<Vec<u8>> {
    let problem: Problem = problem.parse()?;
    let mut plan = cpu.plan(&problem, &options(Engine::Generated))?;
    let numbers = 2 * problem.input_reach().len().max(problem.output_reach().len());
    let mut bytes: Vec<u8> =
        (0..numbers).flat_map(|i| (size * (i as f32).sin()).to_ne_bytes()).collect();
    let (input, output) =
        (cpu.allocate(offset + bytes.len())?, cpu.allocate(offset + bytes.len())?);
    let workspace = cpu.allocate(cpu.plan_info(&plan).workspace_bytes)?;
    let mut operands = Operands::new(RawView::new(&input, offset), RawView::new(&output, offset));
    operands.workspace = Some(RawView::new(&workspace, 0));
    // SAFETY: both arrays cover the problem's reach and `bytes`, and the workspace is the plan's.
    unsafe {
        cpu.upload(&bytes, operands.input)?;
        cpu.execute(&mut plan, &operands)?;
        cpu.download(operands.output, &mut bytes)?;
    }
    Ok(bytes)
}

fn threads_do_not_change_the_bits() -> Result<()> {
    for problem in VARIED {
        let on = |threads| run(&Cpu::with_threads(threads)?, problem, 1.0);
        assert!(on(1)? == on(5)?, "{problem}");
    }
    Ok(())
}

fn planes_a_power_of_two_apart_give_the_same_bits() -> Result<()> {
    const PLANE: usize = 30 * 100 * size_of::<f32>();
    let cpu = Cpu::with_threads(1)?;
    let problem = "fft:f32::30/100/100,100/1/1:splitin:splitout".parse()?;
    let mut plan = cpu.plan(&problem, &options(Engine::Generated))?;
    let workspace = cpu.allocate(cpu.plan_info(&plan).workspace_bytes)?;
    let mut apart_by = |bytes: usize| -> Result<Vec<u8>> {
        let mut data: Vec<u8> = (0..6000).flat_map(|i| (i as f32).sin().to_ne_bytes()).collect();
        let (input, output) = (cpu.allocate(bytes + PLANE)?, cpu.allocate(bytes + PLANE)?);
        let [from, to] =
            [&input, &output].map(|memory| [0, bytes].map(|at| RawView::new(memory, at)));
        let mut operands = Operands::new(from[0], to[0]);
        (operands.input_imag, operands.output_imag) = (Some(from[1]), Some(to[1]));
        operands.workspace = Some(RawView::new(&workspace, 0));
        // SAFETY: each view covers a plane, and the workspace is the plan's.
        unsafe {
            data.chunks(PLANE).zip(from).try_for_each(|(plane, view)| cpu.upload(plane, view))?;
            cpu.execute(&mut plan, &operands)?;
            data.chunks_mut(PLANE)
                .zip(to)
                .try_for_each(|(plane, view)| cpu.download(view, plane))?;
        }
        Ok(data)
    };
    assert!(apart_by(1 << 20)? == apart_by(PLANE)?);
    Ok(())
}

/// Blocks of columns move to meet the cache lines of the output.
fn an_arrays_place_in_a_cache_line_does_not_change_the_bits() -> Result<()> {
    let problems = [
        "fft:f32::256/256/256,256/1/1",
        "ifft:f32:2/81600/81600,136/1/1:600/136/136:scaled",
        "fft:f32::8/4096/4096,4096/1/1",
        "fft:f32::251/328/328,328/1/1",
        "rfft:f32::360/526/264,526/1/1",
        "fft:f32::262144/1/1",
    ];
    for set in InstructionSet::available() {
        for (problem, threads) in problems.into_iter().zip([1, 3].into_iter().cycle()) {
            let cpu = Cpu::with_threads(threads)?.with_instruction_set(set)?;
            let aligned = run(&cpu, problem, 1.0)?;
            for offset in [8, 16, 56] {
                assert!(run_at(&cpu, problem, 1.0, offset)? == aligned, "{problem} {set} {offset}");
            }
        }
    }
    Ok(())
}

/// With flush-to-zero set by the caller alone, after the helpers have started.
fn helpers_round_as_the_caller_does() -> Result<()> {
    const PROBLEM: &str = "ifft:f32:2000/256/256:256/1/1:scaled";
    // The results are then near the least normal number.
    let size = 64.0 * f32::MIN_POSITIVE;
    let (alone, helped) = (Cpu::with_threads(1)?, Cpu::with_threads(3)?);
    let gradual = run(&helped, PROBLEM, size)?;
    let flushed = flushing(|| run(&alone, PROBLEM, size))?;
    assert!(flushed != gradual, "flushing to zero changes nothing");
    for _ in 0..5 {
        assert!(flushing(|| run(&helped, PROBLEM, size))? == flushed);
        assert!(run(&helped, PROBLEM, size)? == gradual);
    }
    Ok(())
}

/// Does `work` on a thread that flushes subnormal numbers to zero.
fn flushing<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    let flushed = || {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: this is the default MXCSR, with flush-to-zero and denormals-are-zero.
        unsafe {
            std::arch::asm!("ldmxcsr [{}]", in(reg) &0x9fc0u32)
        };
        #[cfg(target_arch = "aarch64")]
        // SAFETY: this is the default FPCR, with flush-to-zero.
        unsafe {
            std::arch::asm!("msr fpcr, {}", in(reg) 1u64 << 24)
        };
        work()
    };
    std::thread::scope(|scope| scope.spawn(flushed).join()).expect("the work does not panic")
}

fn only_large_problems_use_threads() -> Result<()> {
    let cpu = Cpu::with_threads(4)?;
    let threaded = |problem| {
        Ok::<_, Error>(info(&cpu, problem, Engine::Auto)?.explanation.contains("threads"))
    };
    assert!(!threaded("fft:f32::1024/1/1")? && !threaded("fft:f64::64/64/64,64/1/1")?);
    assert!(threaded("fft:f32::1048576/1/1")? && threaded("rfft:f64:999/1000/501:1000/1/1")?);
    Ok(())
}

fn a_forced_engine_is_the_one_used() -> Result<()> {
    let cpu = Cpu::new();
    for problem in &VARIED[..6] {
        for engine in [Engine::Generated, Engine::Vendor] {
            let info = info(&cpu, problem, engine)?;
            assert_eq!(info.engine, engine, "{problem}");
            assert_eq!(info.explanation.contains("rustfft"), engine == Engine::Vendor, "{problem}");
        }
    }
    let cosine = "dct2:f32:256/1024/1024:1024/1/1";
    assert_eq!(info(&cpu, cosine, Engine::Auto)?.engine, Engine::Generated);
    assert!(matches!(info(&cpu, cosine, Engine::Vendor), Err(Error::Unsupported(_))));
    Ok(())
}

fn arrays_need_no_second_array() -> Result<()> {
    let cube = "fft:f64::256/65536/65536,256/256/256,256/1/1";
    for set in InstructionSet::available() {
        let cpu = Cpu::with_threads(2)?.with_instruction_set(set)?;
        for problem in ["fft:f64::4096/4096/4096,4096/1/1", cube, &format!("{cube}:inplace")] {
            let info = info(&cpu, problem, Engine::Auto)?;
            assert!(info.workspace_bytes + info.table_bytes < 4 << 20, "{problem}: {info:?}");
        }
    }
    Ok(())
}

fn what_memory_cannot_hold_is_an_error() -> Result<()> {
    let cpu = Cpu::new();
    assert!(matches!(cpu.allocate(usize::MAX), Err(Error::OutOfMemory { .. })));
    for engine in [Engine::Auto, Engine::Vendor] {
        for len in [1u64 << 50, (1 << 50) - 27] {
            let planned = info(&cpu, &format!("fft:f64::{len}/0/1"), engine);
            assert!(matches!(planned, Err(Error::OutOfMemory { .. })), "{len}: {planned:?}");
        }
    }
    Ok(())
}

fn an_empty_problem_is_never_measured() -> Result<()> {
    let mut options = options(Engine::Auto);
    options.effort = Effort::Measure;
    let outcome = Cpu::new().plan(&"fft:f32:0/1024/1024:1024/1/1".parse()?, &options);
    assert!(matches!(outcome, Err(Error::Invalid(_))), "{outcome:?}");
    Ok(())
}

fn bad_settings_are_errors() -> Result<()> {
    for threads in [0, usize::MAX] {
        let error = Cpu::with_threads(threads).expect_err("no pool has that many threads");
        assert!(error.to_string().contains(&threads.to_string()), "{error}");
    }
    let foreign =
        if cfg!(target_arch = "aarch64") { InstructionSet::Avx2 } else { InstructionSet::Neon };
    assert!(matches!(Cpu::new().with_instruction_set(foreign), Err(Error::Unavailable { .. })));
    Ok(())
}
