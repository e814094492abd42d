//! `stft`. Real data gives half of each frame's bins, and complex data all of them.

use anyhow::Result;
use crossfft::{Complex, Complex32, Complex64, Element, Precision};

use crate::arguments::Stft;
use crate::files::Source;
use crate::job::{self, Planned};
use crate::picture::Meaning;

pub fn run(options: &Stft) -> Result<()> {
    let source = Source::open(&options.job.input)?;
    match (source.header.is_complex(), source.header.precision()) {
        (false, Precision::Single) => stft::<f32>(options, &source),
        (false, _) => stft::<f64>(options, &source),
        (true, Precision::Single) => stft::<Complex32>(options, &source),
        (true, _) => stft::<Complex64>(options, &source),
    }
}

fn stft<E: Element>(options: &Stft, source: &Source) -> Result<()> {
    let (points, hop, rate) = (options.n_fft.get(), options.hop.get(), source.header.sample_rate);
    let builder = crossfft::Stft::new(&source.header.shape, points, hop)
        .centered(!options.no_center)
        .engine(options.job.target.engine);
    job::run::<E, Complex<E::Real>>(&options.job, "stft", source, &|device| {
        let mut plan = builder.plan::<E, _>(device)?;
        job::configure!(plan, options.job);
        let shape = plan.spectrum_shape().to_vec();
        let mut meanings = vec![Meaning::Batch; shape.len() - 2];
        meanings.extend([Meaning::Frames { hop, rate }, Meaning::Bins { points, rate }]);
        Ok(Planned {
            shape,
            meanings,
            workspace_bytes: plan.workspace_bytes(),
            explanation: plan.explain(),
            run: Box::new(move |input, output| plan.forward_into(input, output)),
        })
    })
}
