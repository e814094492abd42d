//! The first transform at a length that the process has not met: planning and one run, beside
//! rustfft's. A length is new only once, so each is timed once, and the mean is over many.

use std::time::Instant;

use crossfft::{Complex, Fft, Real};
use rustfft::{FftNum, FftPlanner};

use crate::arrays::input_number;
use crate::results::geometric_mean;
use crate::rows::drawn::{smooth, spread};
use crate::{Result, Setup};

const SHORTEST: usize = 100;
const LONGEST: usize = 20_000;
const LENGTHS_PER_SEED: usize = 40;
/// Lengths below the drawn ones, which bring both sides' code into memory.
const WARM_UP: [usize; 4] = [64, 90, 97, 94];

type Draw = fn(&mut fastrand::Rng, usize, usize) -> usize;

/// Prints the times for smooth lengths and for any lengths, in each precision.
pub fn measure(setup: &Setup) -> Result<()> {
    println!("--seed {}", Vec::from_iter(setup.seeds.iter().map(u64::to_string)).join(","));
    println!(
        "{:<26}{:>14}{:>14}{:>10}  worst",
        "µs, by geometric mean", "crossfft", "rustfft", "ratio"
    );
    measure_precision::<f32>(setup)?;
    measure_precision::<f64>(setup)
}

fn measure_precision<T: Real + FftNum>(setup: &Setup) -> Result<()> {
    // As in a program, one planner serves all lengths, and may reuse the parts of earlier ones.
    let mut planner = FftPlanner::<T>::new();
    WARM_UP.iter().try_for_each(|&len| first_runs(setup, &mut planner, len).map(drop))?;
    let mut met = Vec::new();
    for (class, draw) in [("smooth", smooth as Draw), ("any", spread)] {
        let mut times = Vec::new();
        for &seed in &setup.seeds {
            let mut random = fastrand::Rng::with_seed(seed);
            for len in (0..LENGTHS_PER_SEED).map(|_| draw(&mut random, SHORTEST, LONGEST)) {
                if !met.contains(&len) {
                    met.push(len);
                    times.push((len, first_runs(setup, &mut planner, len)?));
                }
            }
        }
        for (len, [ours, theirs]) in times.iter().filter(|_| setup.options.explain) {
            println!("    {len:<22}{ours:>14.1}{theirs:>14.1}{:>10.2}", ours / theirs);
        }
        let [ours, theirs] = [0, 1].map(|side| geometric_mean(times.iter().map(|t| t.1[side])));
        let ratios = times.iter().map(|(len, [ours, theirs])| (ours / theirs, len));
        let (worst, len) = ratios.max_by(|a, b| a.0.total_cmp(&b.0)).ok_or("no length was new")?;
        let (title, ratio) =
            (format!("{}, {} {class} lengths", T::PRECISION, times.len()), ours / theirs);
        println!("{title:<26}{ours:>14.1}{theirs:>14.1}{ratio:>10.2}  {worst:.1} at {len}");
    }
    Ok(())
}

/// The microseconds to the end of the first run: crossfft's, then rustfft's.
fn first_runs<T: Real + FftNum>(
    setup: &Setup,
    planner: &mut FftPlanner<T>,
    len: usize,
) -> Result<[f64; 2]> {
    let number = |index| <T as Real>::from_f64(input_number(index));
    let mut ours = Vec::from_iter((0..len).map(|k| Complex::new(number(2 * k), number(2 * k + 1))));
    let mut theirs = ours.clone();

    let start = Instant::now();
    let options = &setup.plan_options;
    let fft = Fft::complex([len]).engine(options.engine).effort(options.effort);
    let mut plan = fft.prepare([crossfft::Call::FORWARD]).plan(&setup.device)?;
    plan.forward(&mut ours)?;
    let middle = Instant::now();
    planner.plan_fft_forward(len).process(&mut theirs);
    let times = [middle - start, middle.elapsed()].map(|time| time.as_secs_f64() * 1e6);

    let gap: f64 = ours.iter().zip(&theirs).map(|(a, b)| (a - b).norm_sqr().into_f64()).sum();
    let size: f64 = theirs.iter().map(|bin| bin.norm_sqr().into_f64()).sum();
    // Several times the contract's bound at the longest length, as rustfft has its error too.
    if (gap / size).sqrt() <= 64.0 * T::PRECISION.epsilon() {
        return Ok(times);
    }
    Err(format!("crossfft and rustfft disagree at {len} points").into())
}
