//! Opening devices, their memory, and the order in which things may be dropped.

use crossfft_core::backend::{Operands, PlanOptions, RawView};
use crossfft_core::{Buffer, Complex32, Engine, Error, Fft, FftBackend};
use crossfft_cuda::Cuda;
use libtest_mimic::Trial;

use crate::{Outcome, assert_close, complex_noise, dft, noise, on_each_engine, on_gpu};

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        on_gpu("one-ordinal-is-one-queue", &[], one_ordinal_is_one_queue),
        on_gpu("too-much-memory-is-an-error", &[], too_much_memory_is_an_error),
        on_gpu("pinned-memory", &[], pinned_memory),
    ];
    trials.extend(on_each_engine("a-fork-runs-a-cloned-plan", a_fork_runs_a_cloned_plan));
    trials.extend(on_each_engine("dropped-with-work-queued", dropped_with_work_queued));
    trials
}

fn one_ordinal_is_one_queue(device: &Cuda) -> Outcome {
    assert!(device.same_queue(&Cuda::new(0)?));
    assert!(!device.same_queue(&device.fork()?));
    let all = Cuda::devices()?;
    assert_eq!(&all[0], device.info());
    for ordinal in [all.len(), usize::MAX] {
        assert!(matches!(Cuda::new(ordinal), Err(Error::Unavailable { .. })));
    }
    Ok(())
}

fn too_much_memory_is_an_error(device: &Cuda) -> Outcome {
    for bytes in [device.info().memory_bytes as usize, usize::MAX] {
        assert!(matches!(device.allocate(bytes), Err(Error::OutOfMemory { .. })));
    }
    drop(Buffer::from_slice(device, &[1.0f32; 1000])?);
    assert_eq!(Buffer::<f32, _>::zeros(device, 1000)?.to_vec()?, [0.0; 1000]);
    Ok(())
}

fn pinned_memory(device: &Cuda) -> Outcome {
    let data = noise::<f32>(1 << 20);
    let mut pinned = device.allocate_pinned(4 << 20)?.ok_or("no pinned memory")?;
    let host: &mut [f32] = bytemuck::cast_slice_mut(&mut pinned);
    assert!(host.iter().all(|&x| x == 0.0));
    host.copy_from_slice(&data);
    let buffer = Buffer::from_slice(&device.fork()?, host)?;
    // The copy has ended, though the driver would let it run on.
    host.fill(0.0);
    buffer.read(host)?;
    assert!(*host == *data);
    Ok(())
}

fn a_fork_runs_a_cloned_plan(device: &Cuda, engine: Engine) -> Outcome {
    let mut options = PlanOptions::default();
    options.engine = engine;
    let first = device.plan(&"fft:f32:8/60/60:60/1/1".parse()?, &options)?;
    let fork = device.fork()?;
    let mut plan = fork.clone_plan(&first)?;
    drop(first);
    let signal = complex_noise::<f32>(480);
    let (input, output) = (Buffer::from_slice(&fork, &signal)?, Buffer::zeros(&fork, 480)?);
    let workspace = fork.allocate(fork.plan_info(&plan).workspace_bytes)?;
    let mut operands = Operands::new(input.as_raw(), output.as_raw());
    operands.workspace = Some(RawView::new(&workspace, 0));
    // SAFETY: everything is the fork's and has the problem's size, and no view of `output` exists.
    unsafe { fork.execute(&mut plan, &operands) }?;
    fork.destroy_plan(plan)?;
    assert_close(&output.to_vec()?, &dft(&signal, 60));
    Ok(())
}

fn dropped_with_work_queued(device: &Cuda, engine: Engine) -> Outcome {
    let (fork, rows) = (device.fork()?, 1 << 16);
    let signal = complex_noise::<f32>(60);
    let input = Buffer::from_slice(&fork, &signal.repeat(rows))?;
    let mut output = Buffer::<Complex32, _>::zeros(&fork, 60 * rows)?;
    let mut plan = Fft::complex([rows, 60]).axes([1]).engine(engine).plan(&fork)?;
    for _ in 0..100 {
        plan.forward_into(&input, &mut output)?;
    }
    std::thread::spawn(move || drop((fork, input, plan))).join().map_err(|_| "a drop panicked")?;
    assert_close(&output.slice(60 * (rows - 1)..)?.to_vec()?, &dft(&signal, 60));
    Ok(())
}
