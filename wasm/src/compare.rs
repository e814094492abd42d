//! Times complex lines against rustfft, which has SIMD128 code of its own.
//!
//! crossfft keeps its input. rustfft is given the fastest of its three calls, two of which do not.

use std::hint::black_box;

use crossfft::{Complex, Device, Fft, Real};
use rustfft::{FftNum, FftPlanner};

use crate::Result;
use crate::host::{say, seconds};

const EVERYDAY: &str = include_str!("../../benches/compare/rows/cpu-everyday.csv");

/// The seconds for which each call runs first, so that the engine compiles it with its optimiser.
const WARM_UP: f64 = 0.06;

/// The least seconds of one sample.
const SAMPLE: f64 = 0.001;

/// The samples of each call, taken in rotation. Their median counts.
const ROUNDS: usize = 15;

/// Times rows such as `f32,1024,1`, or else the complex lines of the everyday rows.
pub fn run(rows: &[&str]) -> Result<()> {
    let everyday = EVERYDAY.lines().filter_map(|row| row.strip_prefix("c2c,"));
    let everyday: Vec<_> = everyday.filter(|row| !row.contains('x')).collect();
    let rows = if rows.is_empty() { &everyday } else { rows };
    if cfg!(all(target_arch = "wasm32", not(target_feature = "simd128"))) {
        say("warning: without RUSTFLAGS=-Ctarget-feature=+simd128, rustfft is many times too slow");
    }
    say(&format!("{:16}{:>14}{:>14}{:>9}  plan", "row", "crossfft, ns", "rustfft, ns", "speed"));
    let (mut product, mut least) = (1.0, f64::INFINITY);
    for row in rows {
        let Timing { ours, theirs, plan } = match row.split(',').collect::<Vec<_>>()[..] {
            ["f32", len, lines] => time::<f32>(len.parse()?, lines.parse()?)?,
            ["f64", len, lines] => time::<f64>(len.parse()?, lines.parse()?)?,
            _ => return Err(format!("`{row}` is not a row such as f32,1024,1").into()),
        };
        let speed = theirs / ours;
        (product, least) = (product * speed, least.min(speed));
        say(&format!("{row:16}{:14.0}{:14.0}{speed:8.2}x  {plan}", ours * 1e9, theirs * 1e9));
    }
    let mean = product.powf(1.0 / rows.len() as f64);
    say(&format!("{mean:.2}x rustfft's speed by geometric mean; {least:.2}x on the worst row"));
    Ok(())
}

struct Timing {
    /// The seconds of one call.
    ours: f64,
    theirs: f64,
    plan: String,
}

fn time<T: Real + FftNum + From<f32> + Into<f64>>(len: usize, lines: usize) -> Result<Timing> {
    let mut plan = Fft::complex([lines, len]).axes([-1]).plan::<T, _>(&Device::cpu())?;
    let peer = FftPlanner::<T>::new().plan_fft_forward(len);
    let signal: Vec<Complex<T>> = (0..len * lines).map(noise).collect();
    let scratch_len = peer
        .get_inplace_scratch_len()
        .max(peer.get_outofplace_scratch_len())
        .max(peer.get_immutable_scratch_len());
    let mut scratch = vec![noise(0); scratch_len];
    let (mut spoilt, mut ours, mut theirs) = (signal.clone(), signal.clone(), signal.clone());

    plan.forward_into(&signal, &mut ours)?;
    peer.process_immutable_with_scratch(&signal, &mut theirs, &mut scratch);
    check_agreement(&ours, &theirs, len)?;

    let [own, peers @ ..] = medians(|call| match call {
        0 => plan.forward_into(black_box(&signal), &mut ours).expect("it has run before"),
        1 => peer.process_immutable_with_scratch(&signal, &mut theirs, &mut scratch),
        2 => peer.process_outofplace_with_scratch(&mut spoilt, &mut theirs, &mut scratch),
        _ => peer.process_with_scratch(&mut theirs, &mut scratch),
    });
    let explanation = plan.explain();
    let label = explanation.trim_end().rsplit(": ").next().unwrap_or_default();
    Ok(Timing { ours: own, theirs: peers.into_iter().fold(f64::MAX, f64::min), plan: label.into() })
}

/// A number with no pattern, whose parts lie within ±1.
fn noise<T: From<f32>>(index: usize) -> Complex<T> {
    let (sin, cos) = (index as f64).powi(2).sin_cos();
    Complex::new((cos as f32).into(), (sin as f32).into())
}

fn check_agreement<T: Real + Into<f64>>(
    ours: &[Complex<T>],
    theirs: &[Complex<T>],
    len: usize,
) -> Result<()> {
    let energy = |z: Complex<T>| z.norm_sqr().into();
    let error: f64 = ours.iter().zip(theirs).map(|(&a, &b)| energy(a - b)).sum();
    let error = (error / theirs.iter().copied().map(energy).sum::<f64>()).sqrt();
    // Twice the contract's wider bound, as each side may be off.
    let bound = 8.0 * T::epsilon().into() * (len as f64).log2().max(2.0).sqrt();
    if error <= bound { Ok(()) } else { Err(format!("{len} points differ by {error:e}").into()) }
}

/// The seconds that each of the four calls takes.
fn medians(mut run: impl FnMut(usize)) -> [f64; 4] {
    let mut sample = |call: usize, runs: u32| {
        let start = seconds();
        (0..runs).for_each(|_| run(call));
        seconds() - start
    };
    let runs: [u32; 4] = std::array::from_fn(|call| {
        let (mut runs, end) = (1, seconds() + WARM_UP);
        while seconds() < end {
            runs *= if sample(call, runs) < SAMPLE { 2 } else { 1 };
        }
        runs
    });
    let rounds: [[f64; 4]; ROUNDS] = std::array::from_fn(|_| {
        std::array::from_fn(|call| sample(call, runs[call]) / f64::from(runs[call]))
    });
    std::array::from_fn(|call| {
        let mut samples = rounds.map(|round| round[call]);
        samples.sort_by(f64::total_cmp);
        samples[ROUNDS / 2]
    })
}
