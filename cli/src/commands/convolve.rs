//! `convolve`. The result is complex if either file is, and double precision if either is.

use anyhow::{Result, ensure};
use crossfft::{Complex32, Complex64, Convolution, Element, Precision};

use crate::arguments::{Convolve, View};
use crate::axis::Meaning;
use crate::files::{Content, Source};
use crate::input::{IMAGE_AXES, Input, Time};
use crate::job::{self, Planned, Request};
use crate::resample::Resampling;

pub fn run(options: &Convolve) -> Result<()> {
    let input = Input::open(&options.job.input, options.job.rate, options.axes.as_deref())?;
    let kernel = Source::open(&options.kernel)?;
    let headers = [&input.source.header, &kernel.header];
    let complex = headers.iter().any(|header| header.is_complex());
    let single = headers.iter().all(|header| header.precision() == Precision::Single);
    match (complex, single) {
        (false, true) => convolve::<f32>(options, &input, &kernel),
        (false, false) => convolve::<f64>(options, &input, &kernel),
        (true, true) => convolve::<Complex32>(options, &input, &kernel),
        (true, false) => convolve::<Complex64>(options, &input, &kernel),
    }
}

fn convolve<E: Element>(options: &Convolve, input: &Input, kernel: &Source) -> Result<()> {
    let resampling = resampling(options, input, kernel)?;
    let kernel_shape = resampling.as_ref().map_or(&kernel.header.shape, |new| &new.shape);
    let mut builder = Convolution::new(input.shape(), kernel_shape)
        .mode(options.mode)
        .correlate(options.correlate)
        .engine(options.job.target.engine);
    if let Some(axes) = options.axes.as_deref().or(default_axes(input, kernel)) {
        builder = builder.axes(axes);
    }
    let request = Request {
        job: &options.job,
        view: &View::default(),
        source: &input.source,
        name: if options.correlate { "correlation" } else { "convolution" },
        details: format!(" with {}", kernel.path.file_name().unwrap_or_default().display()),
        // A correlation is a map of likeness, whose values are far from a picture's.
        content: if options.correlate { Content::Array } else { input.source.header.content },
    };
    let time = input.time.or(Time::of(kernel));
    job::run::<E, E>(&request, &|device| {
        job::check_memory::<E, E>(input.shape(), kernel_shape, 0)?;
        let mut plan = builder.plan::<E, _>(device)?;
        job::configure!(plan, options.job);
        plan.set_filter(&match &resampling {
            Some(resampling) => resampling.read::<E>(kernel, device)?,
            None => kernel.read()?,
        })?;
        let shape = plan.output_shape().to_vec();
        let meaning = |axis| match plan.axes().contains(&axis) {
            true => Meaning::Samples { rate: time.and_then(|t| t.rate_along(axis, shape.len())) },
            false => Meaning::Batch,
        };
        Ok(Planned {
            meanings: (0..shape.len()).map(meaning).collect(),
            shape,
            workspace_bytes: plan.workspace_bytes(),
            explanation: plan.explain(),
            run: Box::new(move |input, output| plan.apply_into(&*input, output)),
        })
    })
}

/// The axes that the formats imply: time, or the height and width of a picture.
fn default_axes(input: &Input, kernel: &Source) -> Option<&'static [isize]> {
    let headers = [&input.source.header, &kernel.header];
    if input.time.is_some() {
        Some(&[-1])
    } else if headers.iter().any(|header| header.is_image()) {
        // An array of one dimension lies along the rows.
        let has_line = headers.iter().any(|header| header.shape.len() == 1);
        Some(&IMAGE_AXES[usize::from(has_line)..])
    } else {
        None
    }
}

/// The change that gives the kernel the input's rate, if it has another.
fn resampling(options: &Convolve, input: &Input, kernel: &Source) -> Result<Option<Resampling>> {
    let (Some(Time { rate: ours, .. }), Content::Sound { rate: theirs }) =
        (input.time, kernel.header.content)
    else {
        return Ok(None);
    };
    if ours == f64::from(theirs) {
        return Ok(None);
    }
    ensure!(
        options.resample,
        "the input is sampled at {ours} Hz and the kernel at {theirs} Hz; --resample brings the \
         kernel to {ours} Hz"
    );
    let whole = ours as u32;
    ensure!(f64::from(whole) == ours, "--resample takes a rate that a WAV could have, not {ours}");
    Resampling::new(&kernel.header.shape, theirs, whole).map(Some)
}
