//! `convolve`. The result is complex if either file is, and double precision if either is.

use anyhow::{Result, ensure};
use crossfft::{Complex32, Complex64, Convolution, Element, Precision};

use crate::arguments::Convolve;
use crate::files::Source;
use crate::job::{self, Planned};
use crate::picture::Meaning;

pub fn run(options: &Convolve) -> Result<()> {
    let (signal, kernel) = (Source::open(&options.job.input)?, Source::open(&options.kernel)?);
    let headers = [&signal.header, &kernel.header];
    if let [Some(ours), Some(theirs)] = headers.map(|header| header.sample_rate) {
        ensure!(
            ours == theirs,
            "the input is sampled at {ours} Hz and the kernel at {theirs} Hz; resample one"
        );
    }
    let complex = headers.iter().any(|header| header.is_complex());
    let single = headers.iter().all(|header| header.precision() == Precision::Single);
    match (complex, single) {
        (false, true) => convolve::<f32>(options, &signal, &kernel),
        (false, false) => convolve::<f64>(options, &signal, &kernel),
        (true, true) => convolve::<Complex32>(options, &signal, &kernel),
        (true, false) => convolve::<Complex64>(options, &signal, &kernel),
    }
}

fn convolve<E: Element>(options: &Convolve, signal: &Source, kernel: &Source) -> Result<()> {
    let rate = signal.header.sample_rate;
    let mut builder = Convolution::new(&signal.header.shape, &kernel.header.shape)
        .mode(options.mode)
        .correlate(options.correlate)
        .engine(options.job.target.engine);
    if let Some(axes) = options.axes.as_deref().or(rate.map(|_| &[-1][..])) {
        builder = builder.axes(axes);
    }
    let name = if options.correlate { "correlation" } else { "convolution" };
    job::run::<E, E>(&options.job, name, signal, &|device| {
        job::check_memory::<E, E>(&signal.header.shape, &kernel.header.shape, 0)?;
        let mut plan = builder.plan::<E, _>(device)?;
        job::configure!(plan, options.job);
        plan.set_filter(&kernel.read()?)?;
        let shape = plan.output_shape().to_vec();
        let meaning = |axis| match plan.axes().contains(&axis) {
            true => Meaning::Samples { rate: rate.filter(|_| axis + 1 == shape.len()) },
            false => Meaning::Batch,
        };
        Ok(Planned {
            meanings: (0..shape.len()).map(meaning).collect(),
            shape,
            workspace_bytes: plan.workspace_bytes(),
            explanation: plan.explain(),
            run: Box::new(move |input, output| plan.apply_into(input, output)),
        })
    })
}
