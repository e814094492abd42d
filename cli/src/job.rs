//! What the commands that make one file from another share: plan, read, run, write and report.
//!
//! All that can be found wrong without the data is found before any is read.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Result, ensure};
use crossfft::{Device, DeviceKind, Element};

use crate::arguments::{Job, View};
use crate::axis::{self, Axis, Meaning};
use crate::files::{self, Content, Source, npy, replace, tuple};
use crate::output::{self, Description, Destination};
use crate::peaks::Spectra;

/// What the user asked for.
pub struct Request<'a> {
    pub job: &'a Job,
    pub view: &'a View,
    pub source: &'a Source,
    /// The operation, and what a picture's title says after the file's name.
    pub name: &'a str,
    pub details: String,
    /// What the result is.
    pub content: Content,
}

/// A plan from elements of `I` to elements of `O`, whichever operation it is for.
pub struct Planned<I, O> {
    pub shape: Vec<usize>,
    pub meanings: Vec<Meaning>,
    pub workspace_bytes: usize,
    pub explanation: String,
    pub run: Run<I, O>,
}

/// It may change its input.
type Run<I, O> = Box<dyn FnMut(&mut [I], &mut [O]) -> crossfft::Result<()>>;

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

/// Carries out a request with the plan that `plan` makes.
pub fn run<I: Element, O: Element>(
    request: &Request,
    plan: &dyn Fn(&Device) -> Result<Planned<I, O>>,
) -> Result<()> {
    let &Request { job, view, source, .. } = request;
    let input_shape = &source.header.shape;
    job.output.iter().try_for_each(|output| replace::check(&output.path))?;
    check_memory::<I, O>(input_shape, &[0], 0)?;
    let device = job.target.open()?;
    let start = Instant::now();
    let Planned { shape, meanings, workspace_bytes, explanation, mut run } = plan(&device)?;
    let planning = start.elapsed();
    let axes = shown_axes(&shape, &meanings, view)?;
    let description = request.describe(&axes, O::IS_COMPLEX);
    let destination =
        job.output.as_ref().map(|to| Destination::new(to, &description)).transpose()?;
    let on_host = device.info().kind == DeviceKind::Cpu;
    check_memory::<I, O>(input_shape, &shape, if on_host { workspace_bytes } else { 0 })?;

    let mut input = source.read::<I>()?;
    let mut result = files::zeros::<O>(&shape)?;
    let start = Instant::now();
    run(&mut input, &mut result)?;
    let running = start.elapsed();
    drop(input);

    destination.iter().try_for_each(|destination| destination.write(&result))?;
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
    for axis in axes.iter().filter(|axis| axis.is_narrowed) {
        writeln!(stdout, "band: {}", axis.describe())?;
    }
    if let Some(limit) = view.peaks {
        let magnitude = &|index: usize| output::number(&result[index]);
        let spectra =
            Spectra { axes: &axes, of_real_signal: !source.header.is_complex(), magnitude };
        spectra.print_peaks(limit.get(), &mut stdout)?;
    }
    Ok(())
}

impl Request<'_> {
    fn describe<'a>(&self, axes: &'a [Axis], is_complex: bool) -> Description<'a> {
        let file = self.source.path.file_name().unwrap_or_default().display();
        Description {
            title: format!("{} of {file}{}", self.name, self.details),
            axes,
            is_complex,
            content: self.content,
            log_frequency_from: self.view.log_frequency.then(|| self.lowest_frequency()),
            normalize: self.job.normalize,
        }
    }

    /// The octaves below hearing would take half of a sound's logarithmic axis, so they are left out
    /// unless a band asks for them.
    fn lowest_frequency(&self) -> f64 {
        const LOWEST_SOUND: f64 = 10.0;
        match (self.source.header.content, self.view.band) {
            (Content::Sound { rate }, None) if f64::from(rate) > 100.0 * LOWEST_SOUND => {
                LOWEST_SOUND
            }
            _ => 0.0,
        }
    }
}

fn shown_axes(shape: &[usize], meanings: &[Meaning], view: &View) -> Result<Vec<Axis>> {
    let mut axes = Axis::all(shape, meanings);
    if let Some(band) = view.band {
        axis::frequency_axis(&mut axes, "--band")?.narrow(band)?;
    }
    Ok(axes)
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
