//! `stft`. Real data gives half of each frame's bins, and complex data all of them.

use std::num::NonZeroUsize;

use anyhow::Result;
use crossfft::{Complex, Complex32, Complex64, Element, Precision};

use crate::arguments::{Stft, View};
use crate::axis::Meaning;
use crate::files::Content;
use crate::input::Input;
use crate::job::{self, Planned, Request};

const USUAL_FRAME: usize = 1024;
const USUAL_HOP: usize = 256;
/// The bins across a band that make it a picture, and not a few stripes.
const BINS_IN_A_BAND: f64 = 128.0;
/// The most Hz between bins on a logarithmic axis, whose first octaves would otherwise have none.
/// Under a Hann window, it parts tones that are 10 Hz apart.
const LOG_SPACING: f64 = 3.0;
/// The hops in a frame that was lengthened, whose spectrogram has few frames.
const HOPS_IN_A_LONG_FRAME: usize = 8;

pub fn run(options: &Stft) -> Result<()> {
    let input = Input::open(&options.job.input, options.job.rate, None)?;
    let header = &input.source.header;
    match (header.is_complex(), header.precision()) {
        (false, Precision::Single) => stft::<f32>(options, &input),
        (false, _) => stft::<f64>(options, &input),
        (true, Precision::Single) => stft::<Complex32>(options, &input),
        (true, _) => stft::<Complex64>(options, &input),
    }
}

fn stft<E: Element>(options: &Stft, input: &Input) -> Result<()> {
    let rate = input.time.map(|time| time.rate);
    let (points, hop) = framing(options, input.shape().last().copied().unwrap_or(0), rate);
    let request = Request {
        job: &options.job,
        view: &options.view,
        source: &input.source,
        name: "stft",
        details: format!(", {} window of {points}", options.window),
        content: Content::Array,
    };
    job::run::<E, Complex<E::Real>>(&request, &|device| {
        job::check_memory::<f64, Complex<E::Real>>(&[points], &[points], 0)?;
        let weights = options.window.periodic::<f64>(points)?;
        let gain = weights.iter().sum();
        let mut plan = crossfft::Stft::new(input.shape(), points, hop)
            .window(weights)
            .centered(!options.no_center)
            .engine(options.job.target.engine)
            .plan::<E, _>(device)?;
        job::configure!(plan, options.job);
        let shape = plan.spectrum_shape().to_vec();
        let mut meanings = vec![Meaning::Batch; shape.len() - 2];
        meanings.extend([Meaning::Frames { hop, rate }, Meaning::Bins { points, rate, gain }]);
        Ok(Planned {
            shape,
            meanings,
            workspace_bytes: plan.workspace_bytes(),
            explanation: plan.explain(),
            run: Box::new(move |input, output| plan.forward_into(&*input, output)),
        })
    })
}

/// The samples in a frame and in a hop, for a signal of `len`.
fn framing(options: &Stft, len: usize, rate: Option<f64>) -> (usize, usize) {
    let (frame, hop) = match (options.n_fft, resolving_frame(&options.view, len, rate)) {
        (Some(frame), _) => (frame.get(), USUAL_HOP),
        (None, frame) if frame > USUAL_FRAME => (frame, frame / HOPS_IN_A_LONG_FRAME),
        (None, _) => (USUAL_FRAME, USUAL_HOP),
    };
    (frame, options.hop.map_or(hop, NonZeroUsize::get))
}

/// The shortest power of two whose bins are close enough for the view, or the longest that is at
/// most half of the signal.
fn resolving_frame(view: &View, len: usize, rate: Option<f64>) -> usize {
    let for_band = view.band.map_or(0.0, |band| {
        let (rate, low) = (rate.unwrap_or(1.0), if band.low.is_finite() { band.low } else { 0.0 });
        BINS_IN_A_BAND * rate / (band.high.min(rate / 2.0) - low)
    });
    let for_scale = rate.filter(|_| view.log_frequency).map_or(0.0, |rate| rate / LOG_SPACING);
    let longest = 1 << (len / 2).max(1).ilog2();
    (for_band.max(for_scale) as usize).min(longest).next_power_of_two()
}
