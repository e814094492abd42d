//! From platform to event: a kernel of our own writes a tone, and an FFT on the same queue finds
//! it in the same buffer.
//!
//! `cargo run --features opencl --example opencl_objects`

use std::error::Error;

use crossfft::opencl::OpenCl;
use crossfft::opencl::objects::{
    Arg, Buffer, Context, DeviceType, ExecutionStatus, Kernel, MemoryFlags, NdRange, Platform,
    Program, Queue, QueueProperties,
};
use crossfft::{Complex32, Fft};

const LEN: usize = 256;
const BIN: u32 = 5;

const TONE: &str = "
kernel void tone(global float2 *signal, uint bin) {
    const size_t i = get_global_id(0), n = get_global_size(0);
    const float half_turns = 2.0f * (i * bin % n) / n;
    signal[i] = (float2)(cospi(half_turns), sinpi(half_turns));
}";

fn main() -> Result<(), Box<dyn Error>> {
    let mut devices = Vec::new();
    for platform in Platform::all()? {
        println!("platform: {} ({})", platform.name()?, platform.version()?);
        devices.extend(platform.devices(DeviceType::ALL)?);
    }
    // A GPU, if there is one.
    devices.sort_by_key(|device| !device.device_type().is_ok_and(|t| t.contains(DeviceType::GPU)));
    let device = devices.first().ok_or("no OpenCL driver reports a device")?;
    println!("device:   {}, {:?}", device.name()?, device.device_type()?);

    let context = Context::new(&devices[..1])?;
    let queue = Queue::with_properties(&context, device, QueueProperties::PROFILING)?;
    let mut buffer = Buffer::<Complex32>::zeroed(&queue, MemoryFlags::READ_WRITE, LEN)?;
    println!("buffer:   {} bytes, {:?}", buffer.memory().size()?, buffer.memory().flags()?);

    let program = Program::build(&context, TONE, "")?;
    let kernel = Kernel::new(&program, "tone")?;
    let most = kernel.work_group_info(device)?.max_size()?;
    println!("kernel:   {}, in groups of up to {most}", kernel.name()?);

    let args = [Arg::buffer(&buffer), Arg::value(&BIN)];
    // SAFETY: the arguments have the kernel's types, and each work item writes its own element.
    let written = unsafe { kernel.launch(&queue, NdRange::new([LEN]), &args, &[]) }?;

    let backend = OpenCl::from_queue(&queue)?;
    let mut plan = Fft::complex([LEN]).plan(&backend)?;
    let wait = [written.clone()];
    let transformed = backend.after(&wait, || plan.forward(&mut backend.view_mut(&mut buffer)?))?;
    transformed.wait()?;
    println!("event:    {:?} took {:?}", written.command_type()?, written.duration()?);

    let spectrum = buffer.map(&queue, ..)?;
    let expected = |bin| if bin == BIN { LEN as f32 } else { 0.0 };
    let error: f32 = (0..).zip(&*spectrum).map(|(bin, x)| (x - expected(bin)).norm_sqr()).sum();
    println!(
        "spectrum: bin {BIN} is {}, with an error of {:.1e}",
        spectrum[BIN as usize],
        error.sqrt()
    );
    if transformed.status()? == ExecutionStatus::Complete && error.sqrt() < 1e-3 {
        return Ok(());
    }
    Err("the spectrum is not that of the tone".into())
}
