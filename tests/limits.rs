//! A job past the limits on rank and size, or too large for the memory there is, ends in an error.
//!
//! The process caps its own address space, so work that grows with a size before it is refused
//! aborts the test. The cap binds only devices that use the host's memory, so those are the ones tried.

use std::process::ExitCode;

use crossfft::backend::PlanOptions;
use crossfft::cpu::Cpu;
use crossfft::raw::RawPlan;
use crossfft::{
    BlockConvolution, Buffer, Call, ChirpZ, Complex32, Convolution, Device, DeviceKind, Engine,
    Error, Fft, Result, Stft, TrigType,
};
use libtest_mimic::{Arguments, Failed, Trial};

/// What the process may take beyond what it holds once its devices are open.
const ROOM: u64 = 1 << 30;

/// The most elements in an array.
const LIMIT: u64 = (1 << 58) - 1;

/// Within the limit, but more than there is room for. The odd ones are prime.
const TOO_LARGE: [u64; 8] = [
    (1 << 31) - 1,
    1 << 31,
    (1 << 32) - 5,
    1 << 32,
    (1 << 32) + 15,
    (1 << 40) - 87,
    1 << 57,
    LIMIT - 26,
];

/// The third is prime.
const PAST_THE_LIMIT: [u64; 5] = [LIMIT + 1, (1 << 63) - 1, (1 << 63) - 25, 1 << 63, u64::MAX];

/// Plans something with an array of at least this many elements, and gives its workspace's size.
type Job = fn(&Device, usize) -> Result<usize>;

type Check = Box<dyn Fn(&Device) -> Result<(), Failed> + Send>;

const JOBS: [(&str, Job); 18] = [
    ("text/line", |device, n| raw(device, &format!("fft:f32::{n}/1/1"), Engine::Auto)),
    ("text/vendor", |device, n| raw(device, &format!("rfft:f64::{n}/1/1"), Engine::Vendor)),
    ("text/batch", |device, n| raw(device, &format!("irfft:f32:{n}/1/1:1/1/1"), Engine::Auto)),
    ("text/stride", |device, n| raw(device, &format!("fft:f64::2/{}/1", n - 1), Engine::Auto)),
    ("text/cropped", |device, n| raw(device, &format!("conv:f32::{n}/0/1@o0+1"), Engine::Auto)),
    ("text/copy", |device, n| raw(device, &format!("copy-rrr:f32:{n}/-1/1:"), Engine::Auto)),
    ("complex", |device, n| Ok(Fft::complex([n]).plan::<f64, _>(device)?.workspace_bytes())),
    ("real-padded", |device, n| {
        let fft = Fft::real([4]).lengths([n]).prepare([Call::INVERSE_INTO]);
        Ok(fft.plan::<f32, _>(device)?.workspace_bytes())
    }),
    ("cosine", |device, n| {
        Ok(Fft::dct([n], TrigType::IV).plan::<f32, _>(device)?.workspace_bytes())
    }),
    ("convolution/signal", |device, n| {
        Ok(Convolution::new([n], [3]).plan::<f32, _>(device)?.workspace_bytes())
    }),
    ("convolution/filter", |device, n| {
        Ok(Convolution::new([3], [n]).plan::<Complex32, _>(device)?.workspace_bytes())
    }),
    ("blocks/block", |device, n| BlockConvolution::new([n], [3]).plan::<f32, _>(device).map(|_| 0)),
    ("blocks/filter", |device, n| {
        BlockConvolution::new([4], [n]).plan::<f32, _>(device).map(|_| 0)
    }),
    ("zoom/signal", |device, n| zoom(device, n, 3)),
    ("zoom/bins", |device, n| zoom(device, 3, n)),
    ("stft/signal", |device, n| stft(device, Stft::new([n], 4, 2))),
    ("stft/frame", |device, n| stft(device, Stft::new([n], n, n))),
    // The signal is short; it is the spectrum that is large.
    ("stft/overlap", |device, n| {
        let side = if n as u64 > LIMIT { n } else { (2 * n.isqrt()).min(1 << 24) };
        stft(device, Stft::new([side], side, 1).prepare([Call::INVERSE_INTO]))
    }),
];

fn raw(device: &Device, problem: &str, engine: Engine) -> Result<usize> {
    let mut options = PlanOptions::default();
    options.engine = engine;
    Ok(RawPlan::new(device, &problem.parse()?, &options)?.workspace_bytes())
}

fn zoom(device: &Device, samples: usize, bins: usize) -> Result<usize> {
    Ok(ChirpZ::new([samples]).zoom(0, bins, 0.0..0.1).plan::<f32, _>(device)?.workspace_bytes())
}

fn stft(device: &Device, stft: Stft) -> Result<usize> {
    let mut plan = stft.plan::<f32, _>(device)?;
    plan.prepare(Call::INVERSE_INTO).map(|()| plan.workspace_bytes())
}

fn main() -> ExitCode {
    let opencl = Device::open("opencl").ok().filter(|device| device.info().kind == DeviceKind::Cpu);
    let devices = [("cpu", Cpu::with_threads(2).ok().map(Device::from)), ("opencl", opencl)];
    // A driver takes much address space for its compiler and its threads when it first runs.
    devices.iter().flat_map(|device| &device.1).for_each(|device| works(device).expect("it works"));
    let is_capped = cap_address_space();

    let mut trials = Vec::new();
    for (name, device) in devices {
        let mut add = |case: String, test: Check| {
            let (ignored, device) = (!is_capped || device.is_none(), device.clone());
            let trial = Trial::test(format!("limits/{name}/{case}"), move || {
                let device = device.ok_or("there is no such device that uses the host's memory")?;
                test(&device)?;
                Ok(works(&device)?)
            });
            trials.push(trial.with_ignored_flag(ignored));
        };
        add("rank".into(), Box::new(rank));
        add("empty".into(), Box::new(empty));
        for (case, job) in JOBS {
            for len in TOO_LARGE.into_iter().chain(PAST_THE_LIMIT) {
                add(format!("{case}/{len}"), Box::new(move |device| size(device, job, len)));
            }
        }
    }
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    libtest_mimic::run(&arguments, trials).exit_code()
}

#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn cap_address_space() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let held = status.lines().find_map(|line| line.strip_prefix("VmSize:")?.strip_suffix("kB"));
    held.and_then(|held| held.trim().parse::<u64>().ok()).is_some_and(|held| {
        let bytes = 1024 * held + ROOM;
        // SAFETY: the call only reads the limit.
        unsafe {
            libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes })
                == 0
        }
    })
}

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
fn cap_address_space() -> bool {
    let _ = ROOM;
    false
}

fn works(device: &Device) -> Result<()> {
    let mut data = [Complex32::ONE; 4];
    Fft::complex([4]).plan(device)?.forward(&mut data)?;
    assert_eq!(data.map(|bin| bin.re), [4.0, 0.0, 0.0, 0.0]);
    Ok(())
}

fn size(device: &Device, job: Job, len: u64) -> Result<(), Failed> {
    let planned = job(device, len as usize);
    if len > LIMIT {
        return match planned {
            Err(Error::Invalid(_)) => Ok(()),
            other => Err(format!("it is past the limit, but planning gave {other:?}").into()),
        };
    }
    // A long transform may need only small tables. It is then its memory that is refused.
    let allocated = planned.and_then(|workspace_bytes| {
        let _workspace = Buffer::<f32>::zeros(device, workspace_bytes / 4)?;
        Buffer::<f32>::zeros(device, len as usize).map(drop)
    });
    match allocated {
        Err(Error::OutOfMemory { .. } | Error::Invalid(_) | Error::Unsupported(_)) => Ok(()),
        other => Err(format!("there is no room for it, but it gave {other:?}").into()),
    }
}

/// An array with no element may have other lengths whose strides overflow.
fn empty(device: &Device) -> Result<(), Failed> {
    let (shape, taps) = ([0, usize::MAX >> 14, 1], [1 << 20]);
    let planned = [
        Fft::complex(shape).axes([-1]).lengths(taps).plan::<f32, _>(device).map(drop),
        Convolution::new(shape, taps).plan::<f32, _>(device).map(drop),
        BlockConvolution::new(shape, taps).plan::<f32, _>(device).map(drop),
    ];
    for outcome in planned {
        assert!(matches!(outcome, Ok(()) | Err(Error::Invalid(_))), "{outcome:?}");
    }
    Ok(())
}

fn rank(device: &Device) -> Result<(), Failed> {
    let plan_all = |rank: usize| {
        let (shape, dims) = (vec![1; rank], vec!["1/1/1"; rank].join(","));
        let axes: Vec<_> = (0..rank as isize).collect();
        [
            raw(device, &format!("fft:f32::{dims}"), Engine::Auto).map(drop),
            raw(device, &format!("fill-rrr:f32:{dims}:"), Engine::Auto).map(drop),
            Fft::complex(&shape).axes(axes).plan::<f32, _>(device).map(drop),
            Fft::real(&shape).plan::<f32, _>(device).map(drop),
            Convolution::new(&shape, [1]).plan::<f32, _>(device).map(drop),
            Convolution::new([1], &shape).plan::<f32, _>(device).map(drop),
            BlockConvolution::new(&shape, [1]).plan::<f32, _>(device).map(drop),
            // This adds a dimension, of frames.
            Stft::new(&shape[1..], 1, 1).plan::<f32, _>(device).map(drop),
        ]
    };
    for (index, planned) in plan_all(32).into_iter().enumerate() {
        planned.map_err(|error| format!("plan {index} is within the limit, but gave: {error}"))?;
    }
    for planned in [33, 1 << 20].into_iter().flat_map(plan_all) {
        let message = planned.err().ok_or("it is past the limit, but was planned")?.to_string();
        assert!(message.contains("the limit of 32") && message.len() < 100, "{message:.200}");
    }
    Ok(())
}
