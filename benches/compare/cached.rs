//! What each way of calling adds to a warm transform of 16 points.

use std::hint::black_box;
use std::time::Instant;

use crossfft::{Complex32, Fft, PlanCache};

use crate::arrays::input_number;
use crate::{Result, Setup};

const LEN: usize = 16;
const CALLS_PER_TURN: u32 = 2000;

type Spectrum = Vec<Complex32>;
/// Makes this many calls, and leaves the spectrum.
type Way<'a> = Box<dyn FnMut(u32, &mut Spectrum) -> crossfft::Result<()> + 'a>;

fn repeated<'a>(mut call: impl FnMut(&mut Spectrum) -> crossfft::Result<()> + 'a) -> Way<'a> {
    Box::new(move |calls, spectrum| (0..calls).try_for_each(|_| call(black_box(spectrum))))
}

/// Prints the least time of each way, and what it adds to a plan's that allocates as it does.
pub fn measure(setup: &Setup) -> Result<()> {
    let number = |index| input_number(index) as f32;
    let signal = Vec::from_iter((0..LEN).map(|k| Complex32::new(number(2 * k), number(2 * k + 1))));
    let (signal, fft) = (&signal[..], &Fft::complex([LEN]));
    let (mut plan, mut second) = (fft.plan(&setup.device)?, fft.plan(&setup.device)?);
    let shared = fft.plan(&setup.device)?.into_shared();
    let cache = &PlanCache::new(&setup.device);
    let (peer, mut expected) = (rustfft::FftPlanner::new().plan_fft_forward(LEN), signal.to_vec());
    peer.process(&mut expected);

    // Each has a name, and the index of the way that it is set against.
    let mut ways = [
        ("a plan", 0, repeated(move |spectrum| plan.forward_into(signal, spectrum))),
        (
            "a plan, into a new Vec",
            1,
            repeated(move |spectrum| {
                *spectrum = vec![Complex32::ZERO; black_box(LEN)];
                second.forward_into(signal, spectrum)
            }),
        ),
        (
            "rustfft",
            0,
            repeated(move |spectrum| {
                peer.process_immutable_with_scratch(signal, spectrum, &mut []);
                Ok(())
            }),
        ),
        (
            "PlanCache",
            0,
            repeated(|spectrum| {
                cache.with_complex(fft, |plan| plan.forward_into(signal, spectrum))
            }),
        ),
        (
            "PlanCache, with a new Fft",
            0,
            repeated(|spectrum| {
                let fft = Fft::complex([black_box(LEN)]);
                cache.with_complex(&fft, |plan| plan.forward_into(signal, spectrum))
            }),
        ),
        ("a shared plan", 0, repeated(move |spectrum| shared.forward_into(signal, spectrum))),
        ("fft()", 1, repeated(|spectrum| crossfft::fft(signal).map(|new| *spectrum = new))),
    ];
    let mut nanoseconds = vec![f64::INFINITY; ways.len()];
    for _ in 0..20 * u32::from(setup.options.rounds) {
        for ((name, _, way), least) in ways.iter_mut().zip(&mut nanoseconds) {
            let (mut spectrum, start) = (vec![Complex32::ZERO; LEN], Instant::now());
            way(CALLS_PER_TURN, &mut spectrum)?;
            *least = least.min(start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS_PER_TURN));
            if !spectrum.iter().zip(&expected).all(|(a, b)| (a - b).norm() < 1e-5) {
                return Err(format!("{name} gives a wrong spectrum").into());
            }
        }
    }
    println!("fft() runs on {}", crossfft::default_cache()?.device());
    for ((name, base, _), time) in ways.iter().zip(&nanoseconds) {
        let (more, base) = (time - nanoseconds[*base], ways[*base].0);
        let beside =
            if *name == base { String::new() } else { format!(", {more:+.0} beside {base}") };
        println!("{name:<28}{time:>6.0} ns a call{beside}");
    }
    Ok(())
}
