//! What the commands that make one file from another share: plan, read, run, write and report.
//!
//! All that can be found wrong without the data is found before any is read.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Result, ensure};
use crossfft::{Device, DeviceKind, Element, Real};

use crate::arguments::Job;
use crate::files::{self, Source, npy, replace, tuple};
use crate::picture::{Meaning, Picture};

/// A plan from elements of `I` to elements of `O`, whichever operation it is for.
pub struct Planned<I, O> {
    pub shape: Vec<usize>,
    pub meanings: Vec<Meaning>,
    pub workspace_bytes: usize,
    pub explanation: String,
    pub run: Run<I, O>,
}

type Run<I, O> = Box<dyn FnMut(&[I], &mut [O]) -> crossfft::Result<()>>;

/// Gives a plan of any type the job's memory budget, and the display of its progress.
macro_rules! configure {
    ($plan:ident, $job:expr) => {
        $plan.on_progress($crate::progress::display());
        if let Some(bytes) = $job.memory {
            $plan.set_memory_budget(bytes);
        }
    };
}
pub(crate) use configure;

/// Carries out the operation called `name` on `source`.
pub fn run<I: Element, O: Element>(
    job: &Job,
    name: &str,
    source: &Source,
    plan: &dyn Fn(&Device) -> Result<Planned<I, O>>,
) -> Result<()> {
    let (input_shape, path) = (&source.header.shape, &job.output.path);
    replace::check(path)?;
    check_memory::<I, O>(input_shape, &[0], 0)?;
    let device = job.target.open()?;
    let start = Instant::now();
    let Planned { shape, meanings, workspace_bytes, explanation, mut run } = plan(&device)?;
    let planning = start.elapsed();
    let picture = job.output.is_picture.then(|| Picture::new(&shape, &meanings)).transpose()?;
    let on_host = device.info().kind == DeviceKind::Cpu;
    check_memory::<I, O>(input_shape, &shape, if on_host { workspace_bytes } else { 0 })?;

    let input = source.read::<I>()?;
    let mut output = files::zeros::<O>(&shape)?;
    let start = Instant::now();
    run(&input, &mut output)?;
    let running = start.elapsed();

    replace::write(path, &|file| match &picture {
        None => Ok(npy::write(file, &shape, &output)?),
        Some(picture) => {
            let title =
                format!("{name} of {}", source.path.file_name().unwrap_or_default().display());
            picture.draw(file, &title, O::IS_COMPLEX, &|index| number(&output[index]))
        }
    })?;
    let mut stdout = io::stdout();
    writeln!(
        stdout,
        "{device}: {} -> {} {} in {:.3} ms, after {:.1} ms of planning",
        tuple(input_shape),
        tuple(&shape),
        npy::dtype_name::<O>(),
        running.as_secs_f64() * 1e3,
        planning.as_secs_f64() * 1e3
    )?;
    if job.explain {
        write!(stdout, "{explanation}")?;
    }
    Ok(())
}

/// Fails if the arrays cannot be in memory at once. The system may grant them all, and then kill
/// the process when they are used.
pub fn check_memory<I: Element, O: Element>(
    input: &[usize],
    output: &[usize],
    other_bytes: usize,
) -> Result<()> {
    let sizes = [
        files::byte_count(input, size_of::<I>())?,
        files::byte_count(output, size_of::<O>())?,
        other_bytes,
    ];
    let needed: f64 = sizes.iter().map(|&bytes| bytes as f64).sum();
    let present = Device::cpu().info().memory_bytes as f64;
    let gibibytes = |bytes: f64| bytes / f64::from(1 << 30);
    ensure!(
        needed <= present,
        "not enough memory: an array of shape {} takes {:.1} GiB to transform, and this machine has {:.1} GiB",
        tuple(if sizes[0] > sizes[1] { input } else { output }),
        gibibytes(needed),
        gibibytes(present)
    );
    Ok(())
}

/// A real element's value, or a complex one's magnitude.
fn number<E: Element>(element: &E) -> f64 {
    match bytemuck::cast_slice::<E, E::Real>(std::slice::from_ref(element)) {
        [re, im] => re.into_f64().hypot(im.into_f64()),
        real => real[0].into_f64(),
    }
}
