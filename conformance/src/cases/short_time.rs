//! The STFT and its inverse, against direct sums in double-double arithmetic.

use std::f64::consts::PI;

use crossfft_core::{
    Buffer, Call, Complex, Complex64, Element, Error, FftBackend, Precision, Real, Stft,
};

use super::failures::refused;
use super::{Cases, widen};
use crate::Tier;
use crate::checks::direct::{ELEMENTS, indices, poisoned, position, seeded, with_element, within};
use crate::checks::{Checked, Stop, ensure};
use crate::oracle::{Exact, Roots, Wide, fourier_bound, root};
use crate::random::Random;
use crate::target::Target;

#[derive(Clone, Debug)]
struct Spec {
    element: &'static str,
    shape: Vec<usize>,
    axis: usize,
    frame: usize,
    hop: usize,
    centered: bool,
    /// The length of a window of our own, in place of Hann's.
    window: Option<usize>,
}

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    let spec = |element, shape: &[usize], axis, frame, hop, centered, window| Spec {
        element,
        shape: shape.to_vec(),
        axis,
        frame,
        hop,
        centered,
        window,
    };
    let chosen = [
        (Tier::Smoke, spec("f32", &[2, 100], 1, 16, 6, true, None)),
        (Tier::Standard, spec("f32", &[3, 4000], 1, 400, 160, true, None)),
        (Tier::Standard, spec("f64", &[2, 300, 3], 1, 45, 15, false, Some(45))),
        (Tier::Standard, spec("complex-f32", &[500], 0, 64, 16, true, Some(49))),
        (Tier::Standard, spec("f32", &[20], 0, 34, 5, true, None)),
        (Tier::Standard, spec("f32", &[2, 90], 1, 16, 4, false, None)),
        (Tier::Standard, spec("f32", &[0, 50], 1, 8, 2, true, None)),
        // Long enough to be cut into runs, and with more frames to a sample than a plain sum takes.
        (Tier::Standard, spec("f32", &[2, 9000], 1, 24, 7, true, Some(24))),
        (Tier::Standard, spec("complex-f64", &[700, 2], 0, 40, 2, false, Some(40))),
        (Tier::Standard, spec("f32", &[400], 0, 70, 2, true, None)),
    ];
    for (tier, spec) in chosen {
        cases.check(format!("stft/{}", spec.name()), tier, move |target| {
            with_element!(spec.element, both_ways(target, &spec))
        });
    }
    for element in ELEMENTS {
        cases.check(format!("stft/drawn-{element}"), cases.sweep_tier(), move |target| {
            let mut random = Random::named(element);
            (0..300).try_fold(0.0, |worst: f64, _| {
                let spec = Spec::drawn(element, &mut random);
                let share = with_element!(element, both_ways(target, &spec));
                Ok(worst.max(share.map_err(|stop| stop.during(&spec.name()))?))
            })
        });
    }
    // Layouts that the builder never makes: gaps, reversed axes, and an output that ends early or late.
    let problems = [
        "ola-r3:f32:2/70/40:9/7/0,8/1/1@o4+30",
        "ola-c5:f32:3/-200/1:8/24/0,12/2/-3@o11+2",
        "ola-r4:f32:2/180/90:20/9/0,17/1/1@o0+88",
    ];
    cases.problems("stft", Tier::Standard, &problems);
    cases.check("stft/ends-that-the-window-barely-weighs", Tier::Standard, faint_ends);
    cases.check("stft/a-steady-signal-with-a-hop-of-one", Tier::Standard, steady_signal);
    cases.check("stft/a-nan-stays-in-its-frame", Tier::Standard, nan_stays_in_its_frame);
    cases.check("stft/refusals", Tier::Standard, refusals);
}

impl Spec {
    fn name(&self) -> String {
        let Self { element, shape, axis, frame, hop, centered, window } = self;
        let shape: Vec<_> = shape.iter().map(usize::to_string).collect();
        let window = window.map_or("hann".into(), |len| len.to_string());
        let centered = if *centered { ":centered" } else { "" };
        format!(
            "{element}:{}:axis={axis}:frame={frame}:hop={hop}:window={window}{centered}",
            shape.join("x")
        )
    }

    fn drawn(element: &'static str, random: &mut Random) -> Self {
        let (frame, centered) = (1 + random.below(24), !random.one_in(3));
        let hop =
            1 + if random.one_in(4) { random.below(60) } else { random.below(frame.div_ceil(2)) };
        let mut shape: Vec<_> = (0..=random.below(3)).map(|_| 1 + random.below(3)).collect();
        let (axis, spare) = (random.below(shape.len()), random.pick(&[1, 4, 80]));
        shape[axis] = if centered { frame / 2 + 1 } else { frame } + random.below(spare);
        let shorter = 1 + random.below(frame);
        let window = random.pick(&[None, Some(frame), Some(shorter)]);
        Self { element, shape, axis, frame, hop, centered, window }
    }

    fn pad(&self) -> usize {
        if self.centered { self.frame / 2 } else { 0 }
    }

    /// The window as it is given, and as it lies in a frame.
    fn windows(&self) -> (Option<Vec<f64>>, Vec<f64>) {
        let n = self.frame;
        let Some(len) = self.window else {
            let hann = |j: usize| (Wide::from(1.0) - root(j as u128, n as u128).re).rounded() / 2.0;
            return (None, if n == 1 { vec![1.0] } else { (0..n).map(hann).collect() });
        };
        let given: Vec<_> = (0..len).map(|j| 0.5 + (j * 7 % 16) as f64 / 32.0).collect();
        let mut placed = vec![0.0; n];
        placed[(n - len) / 2..][..len].copy_from_slice(&given);
        (Some(given), placed)
    }

    fn spectrum_shape(&self, complex: bool) -> Vec<usize> {
        let mut shape = self.shape.clone();
        let frames = 1 + (shape.remove(self.axis) + 2 * self.pad() - self.frame) / self.hop;
        shape.extend([frames, if complex { self.frame } else { self.frame / 2 + 1 }]);
        shape
    }

    fn forward(&self, x: &[Complex64], complex: bool) -> Vec<Complex64> {
        let (roots, window, last) =
            (Roots::new(self.frame), self.windows().1, self.shape[self.axis] - 1);
        let bin = |mut index: Vec<usize>| {
            let (k, t) = (index.remove(index.len() - 1), index.remove(index.len() - 1));
            index.insert(self.axis, 0);
            let term = |sum, (j, &weight): (usize, &f64)| {
                let sample = (t * self.hop + j).abs_diff(self.pad());
                index[self.axis] = last - sample.abs_diff(last);
                sum + Exact::from(x[position(&index, &self.shape)]).scaled(weight.into())
                    * roots.power(j, k)
            };
            window.iter().enumerate().fold(Exact::default(), term).rounded()
        };
        indices(&self.spectrum_shape(complex)).map(bin).collect()
    }

    /// The least-squares signal of any spectrum, and how much each sample magnifies the error in
    /// its frames; or `None` if there is a gap.
    fn inverse(&self, spectrum: &[Complex64], complex: bool) -> Option<Vec<(Complex64, f64)>> {
        let (n, shape) = (self.frame, self.spectrum_shape(complex));
        let (roots, window) = (Roots::new(n), self.windows().1);
        let (frames, bins) = (shape[shape.len() - 2], shape[shape.len() - 1]);
        let has_weight = |sample: &usize| {
            let weight = |t| window.get((sample + self.pad()).checked_sub(t * self.hop)?);
            (0..frames).filter_map(weight).any(|&weight| weight != 0.0)
        };
        let weighed: Vec<_> = (0..self.shape[self.axis]).filter(has_weight).collect();
        if weighed.last()? - weighed.first()? >= weighed.len() {
            return None;
        }
        let sample = |mut index: Vec<usize>| {
            let place = index.remove(self.axis) + self.pad();
            let (mut sum, mut envelope) = (Exact::default(), Wide::default());
            for t in (0..frames).filter(|t| (t * self.hop..t * self.hop + n).contains(&place)) {
                let (j, row) =
                    (place - t * self.hop, (position(&index, &shape) * frames + t) * bins);
                let bin = |k: usize| {
                    if k < bins { spectrum[row + k] } else { spectrum[row + n - k].conj() }
                };
                let term = |k| Exact::from(bin(k)) * roots.power(j, k).conj();
                sum = (0..n).fold(sum, |sum, k| sum + term(k).scaled(window[j].into()));
                envelope = envelope + Wide::from(window[j]) * Wide::from(window[j]);
            }
            let envelope = envelope.rounded();
            let [re, im] =
                [sum.re, sum.im].map(|part| part.over(envelope).over(n as f64).rounded());
            match envelope > 0.0 {
                true => {
                    (Complex64::new(re, if complex { im } else { 0.0 }), envelope.sqrt().recip())
                }
                false => (Complex64::ZERO, 0.0),
            }
        };
        Some(indices(&self.shape).map(sample).collect())
    }
}

fn both_ways<E: Element, B: FftBackend>(target: &Target<B>, spec: &Spec) -> Checked {
    let (device, mut random) = (&target.backend, Random::named(&spec.name()));
    let builder = Stft::new(&spec.shape, spec.frame, spec.hop)
        .axis(spec.axis as isize)
        .centered(spec.centered);
    let builder =
        spec.windows().0.into_iter().fold(builder, Stft::window).engine(target.options.engine);
    let mut plan = builder.plan::<E, B>(device)?;
    let shape = spec.spectrum_shape(E::IS_COMPLEX);
    ensure!(
        plan.spectrum_shape() == shape,
        "the shape is {:?}, not {shape:?}",
        plan.spectrum_shape()
    );
    let bound = fourier_bound(E::Real::PRECISION, &[spec.frame]);

    let (signal, x) = seeded::<E>(&mut random, spec.shape.iter().product());
    let (input, mut output) =
        (Buffer::from_slice(device, &signal)?, poisoned(device, plan.spectrum_len())?);
    plan.forward_into(&input, &mut output)?;
    ensure!(input.to_vec()? == signal, "the signal was changed");
    let forward =
        within("the spectrum", &output.to_vec()?, &spec.forward(&x, E::IS_COMPLEX), bound, 0.0)?;

    // A spectrum that no signal has tells least squares from any other left inverse.
    let (spectrum, wide) = seeded::<Complex<E::Real>>(&mut random, plan.spectrum_len());
    let Some(samples) = spec.inverse(&wide, E::IS_COMPLEX) else {
        refused("a window with gaps", plan.prepare(Call::INVERSE_INTO), &["cannot be inverted"])?;
        return Ok(forward);
    };
    let mut result = poisoned(device, signal.len())?;
    // The second run finds the scratch memory dirty.
    (0..2).try_for_each(|_| plan.inverse_into(&spectrum, &mut result))?;
    let (expected, gains): (Vec<_>, Vec<f64>) = samples.into_iter().unzip();
    // The bins have a mean square of 2/3, so the samples of a frame have that over its length.
    let size =
        (gains.iter().map(|gain| gain * gain).sum::<f64>() * 2.0 / 3.0 / spec.frame as f64).sqrt();
    Ok(forward.max(within("the inverse", &result.to_vec()?, &expected, bound, size)?))
}

/// The signal after a transform and its inverse, under a centred Hann window.
fn round_trip<B: FftBackend>(
    target: &Target<B>,
    signal: &[f32],
    frame: usize,
    hop: usize,
) -> Result<Vec<f32>, Stop> {
    let stft = Stft::new([signal.len()], frame, hop).engine(target.options.engine);
    let mut plan = stft.plan::<f32, B>(&target.backend)?;
    let mut spectrum = Buffer::zeros(&target.backend, plan.spectrum_len())?;
    let mut again = vec![f32::NAN; signal.len()];
    plan.forward_into(signal, &mut spectrum)?;
    plan.inverse_into(&spectrum, &mut again)?;
    Ok(again)
}

/// The last frame's tail reaches the end of the signal, or stops short of it.
fn faint_ends<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut worst = 0.0f64;
    for (len, frame, hop) in [(16_383, 4096, 2048), (4096, 2048, 1536), (4500, 2048, 1536)] {
        let (signal, x) = seeded::<f32>(&mut Random::new(len as u64), len);
        let again = round_trip(target, &signal, frame, hop)?;
        let last_centre = len / hop * hop;
        let end = len.min(last_centre + frame / 2);
        ensure!(again[end..].iter().all(|&x| x == 0.0), "the samples from {end} are not zero");
        // Past the last centre one frame is left, whose error is divided by its weight.
        let weight =
            |at: usize| (PI * at.saturating_sub(last_centre) as f64 / frame as f64).cos().powi(2);
        let weighed: Vec<_> = (0..end).map(|at| f64::from(again[at]) * weight(at)).collect();
        let expected: Vec<_> = (0..end).map(|at| x[at] * weight(at)).collect();
        // Two transforms, and an envelope that falls to a twentieth.
        let bound = 4.0 * fourier_bound(Precision::Single, &[frame]);
        worst = worst.max(within("the signal", &weighed, &expected, bound, 0.0)?);
        let last = (again[end - 1] - signal[end - 1]).abs();
        ensure!(last < 0.2, "the last sample with a weight is {last} off");
    }
    Ok(worst)
}

/// Each sample is the sum of a thousand frames, whose roundings must not pile up.
fn steady_signal<B: FftBackend>(target: &Target<B>) -> Checked {
    let (signal, frame) = ([0.7f32; 600], 1024);
    let bound = fourier_bound(Precision::Single, &[frame]);
    within("the signal", &round_trip(target, &signal, frame, 1)?, &widen(&signal), bound, 0.0)
}

/// The inverse spoils the samples under that frame, and none of the channel before or after.
fn nan_stays_in_its_frame<B: FftBackend>(target: &Target<B>) -> Checked {
    const LEN: usize = 100;
    let stft = Stft::new([3, LEN], 16, 6).centered(false).window([1.0; 16]);
    let mut plan = stft.engine(target.options.engine).plan::<f32, B>(&target.backend)?;
    let mut spectrum = vec![Complex::ZERO; plan.spectrum_len()];
    let channel = spectrum.len() / 3;
    (spectrum[channel].re, spectrum[2 * channel - 9].re) = (f32::NAN, f32::NAN);
    let mut signal = [1.0; 3 * LEN];
    plan.inverse_into(&spectrum, &mut signal)?;
    for (at, sample) in signal.iter().enumerate() {
        let is_spoilt = (LEN..LEN + 16).contains(&at) || (2 * LEN - 16..2 * LEN).contains(&at);
        ensure!(if is_spoilt { sample.is_nan() } else { *sample == 0.0 }, "{at} is {sample}");
    }
    Ok(0.0)
}

fn refusals<B: FftBackend>(target: &Target<B>) -> Checked {
    let invertible = |stft: Stft| stft.prepare([Call::INVERSE_INTO]);
    let wrong: [(_, _, &[&str]); 10] = [
        ("a hop of zero", Stft::new([100], 16, 0), &["hop 0"]),
        ("a signal too short to reflect", Stft::new([8], 16, 4), &["9 samples", "8"]),
        ("a signal shorter than a frame", Stft::new([15], 16, 4).centered(false), &["16", "15"]),
        ("a frame that overflows", Stft::new([15], usize::MAX, usize::MAX), &["15"]),
        ("a long window", Stft::new([100], 16, 4).window([1.0; 17]), &["17", "16"]),
        ("a window with a NaN", Stft::new([100], 16, 4).window([1.0, f32::NAN]), &["NaN"]),
        ("a call in place", Stft::new([100], 16, 4).prepare([Call::FORWARD]), &["out of place"]),
        ("a window that reaches zero", invertible(Stft::new([100], 16, 16)), &["zero", "sample 8"]),
        (
            "gaps between frames",
            invertible(Stft::new([100], 16, 20).window([1.0; 16])),
            &["sample 8 lies between two frames"],
        ),
        (
            "a window of zeros",
            invertible(Stft::new([100], 16, 4).window([0.0; 16])),
            &["no sample"],
        ),
    ];
    for (what, builder, values) in wrong {
        let error = refused(what, builder.plan::<f32, B>(&target.backend), values)?;
        ensure!(matches!(error, Error::Invalid(_)), "{what} gave {error:?}");
    }
    Ok(0.0)
}
