//! What OpenCL lets a driver do and this machine's may not, acted out by the stand-in loader.

use std::sync::atomic::Ordering::SeqCst;

use crossfft_core::{Buffer, Call, Complex32, ComplexPlan, Engine, Error, Fft, FftBackend, Result};
use crossfft_opencl::objects::{self, Context, ExecutionStatus, Program, Queue, UserEvent};
use crossfft_opencl::{OpenCl, Restrictions};
use libtest_mimic::Trial;
use opencl3::{device as keys, platform::platform::CL_PLATFORM_VERSION};

use crate::stand_in::{StandIn, trial};
use crate::{device, refused};

pub fn trials() -> [Trial; 7] {
    [
        trial("other_drivers::memory_runs_out_at_each_allocation_of_a_plan", memory_runs_out),
        trial("other_drivers::kernels_have_smaller_groups_than_the_device", small_groups),
        trial("other_drivers::devices_lack_what_is_optional", lacking_devices),
        trial("other_drivers::nothing_is_released_by_a_run_or_behind_a_user_event", releases),
        trial("other_drivers::the_last_handle_waits_for_the_callers_queue", last_handle),
        trial("other_drivers::each_of_two_devices_gets_its_own_binary", two_devices),
        trial("other_drivers::a_run_makes_only_the_calls_that_it_needs", few_calls),
    ]
}

pub fn engines() -> impl Iterator<Item = Engine> {
    [Engine::Generated].into_iter().chain(cfg!(feature = "vkfft").then_some(Engine::Vendor))
}

fn planned(cl: &OpenCl, len: usize, engine: Engine) -> Result<ComplexPlan<f32, OpenCl>> {
    Fft::complex([len]).engine(engine).prepare([Call::FORWARD_INTO]).plan(cl)
}

/// Transforms an impulse that lies `skew` reals into its buffer.
fn works(plan: &mut ComplexPlan<f32, OpenCl>, skew: usize) -> Result<()> {
    let len = plan.signal_len();
    let mut reals = Buffer::<f32, _>::zeros(plan.device(), skew + 2 * len)?;
    reals.slice_mut(skew..=skew)?.write(&[1.0])?;
    let mut spectrum = vec![Complex32::ZERO; len];
    plan.forward_into(&reals.slice(skew..)?.cast::<Complex32>()?, &mut spectrum)?;
    assert!(spectrum.iter().all(|bin| (bin - 1.0).norm() < 1e-5));
    Ok(())
}

/// On a driver that allocates as a buffer is made, and on one that waits for its first use.
fn memory_runs_out(loader: &StandIn) -> Result<()> {
    // A prime too long for this local memory, so it has tables, and scratch memory as well.
    const LEN: usize = 1187;
    let cl = device()?.restricted(Restrictions::new().like_gpu().local_memory(8 << 10))?;
    let state = loader.state();
    for engine in engines() {
        works(&mut planned(&cl, LEN, engine)?, 0)?;
        let held = state.references.load(SeqCst);
        for is_lazy in [0, 1] {
            state.is_lazy.store(is_lazy, SeqCst);
            let mut refusals = [0, 0];
            for allocations in 0.. {
                state.allocations.store(allocations, SeqCst);
                let mut plan = planned(&cl, LEN, engine);
                let run =
                    plan.as_mut().map_err(|error| error.clone()).and_then(|plan| works(plan, 0));
                state.allocations.store(-1, SeqCst);
                let Err(error) = run else { break };
                refusals[usize::from(plan.is_ok())] += 1;
                let is_named = matches!(error, Error::OutOfMemory { .. });
                assert!(is_named, "{engine:?}, after {allocations} allocations: {error}");
                if let Ok(plan) = &mut plan {
                    works(plan, 0)?;
                }
                drop(plan);
                assert_eq!(state.references.load(SeqCst), held, "{engine:?}, {allocations}");
            }
            assert!(refusals[0] > 0 && refusals[1] > 0, "{engine:?}, {is_lazy}: {refusals:?}");
        }
    }
    Ok(())
}

/// A clone and the kernels for unaligned operands are built later, and must fit as well.
fn small_groups(loader: &StandIn) -> Result<()> {
    // NVIDIA's reports are not believed, so the stand-in hides that it is NVIDIA's.
    loader.answer(keys::CL_DEVICE_EXTENSIONS, b"\0");
    let cl = OpenCl::from_queue(device()?.queue())?.restricted(Restrictions::new().like_gpu())?;
    loader.state().work_items.store(64, SeqCst);
    for engine in engines() {
        let mut plan = planned(&cl, 4096, engine)?;
        works(&mut plan, 0)?;
        works(&mut plan.try_clone()?, 1)?;
    }
    Ok(())
}

fn lacking_devices(loader: &StandIn) -> Result<()> {
    let queue = device()?.queue().clone();
    for (key, answer, words) in [
        (keys::CL_DEVICE_VERSION, &b"OpenCL 1.1 old\0"[..], "lacks OpenCL 1.2"),
        (keys::CL_DEVICE_COMPILER_AVAILABLE, &0u32.to_ne_bytes(), "a compiler"),
        (keys::CL_DEVICE_PROFILE, b"EMBEDDED_PROFILE\0", "64-bit integers"),
        (keys::CL_DEVICE_SINGLE_FP_CONFIG, &keys::CL_FP_ROUND_TO_ZERO.to_ne_bytes(), "rounding"),
        (keys::CL_DEVICE_MAX_PARAMETER_SIZE, &256usize.to_ne_bytes(), "kernel arguments"),
        (
            keys::CL_DEVICE_ENDIAN_LITTLE,
            &u32::from(cfg!(target_endian = "big")).to_ne_bytes(),
            "byte order",
        ),
    ] {
        loader.answer(key, answer);
        refused(OpenCl::devices(), words);
        refused(OpenCl::from_queue(&queue), words);
    }

    loader.answer(CL_PLATFORM_VERSION, b"OpenCL 1.1 old\0");
    let retains = loader.state().device_retains.load(SeqCst);
    refused(OpenCl::devices(), "OpenCL 1.1 old, older than");
    assert_eq!(loader.state().device_retains.load(SeqCst), retains);

    loader.answer(keys::CL_DEVICE_EXTENSIONS, b"\0");
    refused(Fft::complex([8]).plan::<f64, _>(&OpenCl::from_queue(&queue)?), "no f64");
    loader.answer(keys::CL_DEVICE_ADDRESS_BITS, &32u32.to_ne_bytes());
    assert!(OpenCl::from_queue(&queue)?.info().max_allocation_bytes < 1 << 31);
    Ok(())
}

fn releases(loader: &StandIn) -> Result<()> {
    let state = loader.state();
    for engine in engines() {
        let cl = device()?.fork()?;
        let mut plan = planned(&cl, 16, engine)?;
        let (input, mut output) =
            (Buffer::<Complex32, _>::zeros(&cl, 16)?, Buffer::<Complex32, _>::zeros(&cl, 16)?);
        let before = state.releases.load(SeqCst);
        plan.forward_into(&input, &mut output)?;

        let gate = UserEvent::new(cl.context())?;
        let done = cl.after(&[gate.event()], || plan.forward_into(&input, &mut output))?;
        // Planning does not wait for the queue either.
        drop(planned(&cl, 16, engine)?);
        drop((plan, input, output, cl));
        assert_eq!(state.releases.load(SeqCst), before);
        gate.complete()?;
        assert!(state.releases.load(SeqCst) > before);
        done.wait()?;
    }
    Ok(())
}

/// The process can then exit safely. It needs a process of its own, with no user event pending.
fn last_handle(_: &StandIn) -> Result<()> {
    let cl = device()?;
    for through_a_device in [false, true] {
        let own = Queue::new(cl.context(), cl.device())?;
        // SAFETY: the queue is live.
        let adopted = unsafe { Queue::from_raw(own.as_raw()) }?;
        let device = through_a_device.then(|| OpenCl::from_queue(&adopted)).transpose()?;
        let data = objects::Buffer::<u8>::zeroed(&own, Default::default(), 64 << 20)?;
        let fill = data.fill(if through_a_device { &own } else { &adopted }, .., 1, &[])?;
        // SAFETY: the event is live. This handle to it does not hold the adopted queue.
        let end = unsafe { objects::Event::from_raw(fill.as_raw()) }?;
        drop((fill, data, adopted, device));
        assert_eq!(end.status()?, ExecutionStatus::Complete);
    }
    Ok(())
}

/// PoCL has two drivers for the CPU, whose binaries differ.
fn two_devices(_: &StandIn) -> Result<()> {
    // SAFETY: the test has its process to itself, and has not started the driver.
    unsafe { std::env::set_var("POCL_DEVICES", "basic pthread") };
    let devices = device()?.device().platform()?.devices(objects::DeviceType::ALL)?;
    let context = Context::new(&devices)?;
    let reversed: Vec<_> = devices.iter().rev().cloned().collect();
    for built_for in [&devices[..1], &reversed[..1], &reversed] {
        let source = "kernel void f(global int *x) { *x = 1; }";
        let program = Program::build_for(&context, built_for, source, "")?;
        for device in &devices {
            if !built_for.contains(device) {
                refused(program.binary(device), "no binary for this device");
                continue;
            }
            let alone = Program::build(&Context::new(std::slice::from_ref(device))?, source, "")?;
            // A binary opens with what identifies its device.
            assert_eq!(program.binary(device)?[..16], alone.binary(device)?[..16]);
        }
    }
    Ok(())
}

fn few_calls(loader: &StandIn) -> Result<()> {
    const LEN: usize = 1024;
    let (cl, state) = (device()?, loader.state());
    let calls = || [&state.arguments_set, &state.flushes].map(|count| count.swap(0, SeqCst));
    let mut plan = planned(&cl, LEN, Engine::Generated)?;
    let mut spectrum = Buffer::zeros(&cl, LEN)?;
    // A driver may give each of these buffers the handle of the one before.
    for level in 1..=8 {
        let signal = Buffer::from_slice(&cl, &[Complex32::from(level as f32); LEN])?;
        calls();
        plan.forward_into(&signal, &mut spectrum)?;
        let [arguments, _] = calls();
        assert!(level == 1 || arguments == 1, "{arguments} arguments were set for a new input");
        plan.forward_into(&signal, &mut spectrum)?;
        assert_eq!(calls(), [0, 0]);
        assert_eq!(spectrum.to_vec()?[0].re, (level * LEN) as f32);
    }

    // Work is not held back for long.
    let signal = Buffer::zeros(&cl, LEN)?;
    calls();
    (0..(1 << 23) / LEN).try_for_each(|_| plan.forward_into(&signal, &mut spectrum))?;
    assert_eq!(calls()[1], 2);
    cl.synchronize()
}
