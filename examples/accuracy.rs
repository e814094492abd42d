//! Prints a Markdown table of each engine's error against size, for the device that
//! `CROSSFFT_DEVICE` names or else the best one.
//!
//! Each figure is the relative L2 error of a forward complex transform of uniform noise, in units
//! of the type's epsilon, against the conformance suite's double-double oracle.

use std::error::Error;
use std::iter::{repeat_with, zip};

use crossfft::problem::{Dim, Kind, Problem};
use crossfft::{Complex, Complex64, Device, Engine, Fft, Real, Result};
use crossfft_conformance::{bound, reference};
use rayon::prelude::*;

const SHAPES: [&[usize]; 10] = [
    &[16],
    &[256],
    &[4096],
    &[65536],
    &[1 << 20],
    &[44100],
    &[1009],
    &[65537],
    &[480, 640],
    &[64, 64, 64],
];

/// Short transforms are batched up to this many points, so that their error is an average too.
const LEAST_POINTS: usize = 1 << 14;

/// The bound, and the error of each engine that can run the shape.
fn measure<T: Real>(device: &Device, shape: &[usize]) -> Result<(f64, [Option<f64>; 2])> {
    let points: usize = shape.iter().product();
    let batch = LEAST_POINTS.div_ceil(points);
    let packed = |len: usize, inner: &[usize]| {
        let stride = inner.iter().product::<usize>() as isize;
        Dim::new(len, stride, stride)
    };
    let problem = Problem::builder(Kind::Forward, T::PRECISION)
        .batch([packed(batch, shape)])
        .axes((0..shape.len()).map(|axis| packed(shape[axis], &shape[axis + 1..])))
        .build()?;

    let mut random = fastrand::Rng::with_seed(points as u64);
    let mut draw = || T::from_f64(2.0 * random.f64() - 1.0);
    let signal: Vec<_> =
        repeat_with(|| Complex::new(draw(), draw())).take(batch * points).collect();
    let widen = |z: &Complex<T>| Complex64::new(z.re.into_f64(), z.im.into_f64());
    let exact = reference(&problem, &signal.iter().map(widen).collect::<Vec<_>>(), &[]);
    let energy: f64 = exact.iter().map(Complex64::norm_sqr).sum();

    let epsilon = T::PRECISION.epsilon();
    let fft = Fft::complex([&[batch], shape].concat()).lengths(shape);
    let error_of = |engine| {
        let mut plan = match fft.clone().engine(engine).plan(device) {
            Err(crossfft::Error::Unsupported(_) | crossfft::Error::MissingLibrary { .. }) => {
                return Ok(None);
            }
            plan => plan?,
        };
        let mut spectrum = vec![Complex::default(); signal.len()];
        plan.forward_into(&signal, &mut spectrum)?;
        let gap: f64 = zip(&spectrum, &exact).map(|(z, exact)| (widen(z) - exact).norm_sqr()).sum();
        Result::Ok(Some((gap / energy).sqrt() / epsilon))
    };
    Ok((bound(&problem) / epsilon, [error_of(Engine::Generated)?, error_of(Engine::Vendor)?]))
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    let both = |shape| Ok((measure::<f32>(&device, shape)?, measure::<f64>(&device, shape)?));
    let rows = SHAPES.into_par_iter().map(both).collect::<Result<Vec<_>>>()?;

    println!("{device}, {}\n", device.info().name);
    println!("| Shape | Bound | `f32` generated | `f32` vendor | `f64` generated | `f64` vendor |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    let mut within = true;
    for (shape, ((limit, single), (_, double))) in zip(SHAPES, rows) {
        let lengths: Vec<_> = shape.iter().map(usize::to_string).collect();
        print!("| {} | {limit:.1} |", lengths.join("×"));
        for error in single.into_iter().chain(double) {
            print!(" {} |", error.map_or("n/a".into(), |error| format!("{error:.2}")));
            within &= error.is_none_or(|error| error <= limit);
        }
        println!();
    }
    if within { Ok(()) } else { Err("an error is over its bound".into()) }
}
