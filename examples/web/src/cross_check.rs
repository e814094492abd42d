//! For the tests alone: the same work on WebGPU and on the CPU, to be compared.
//!
//! The conformance suite blocks, so it cannot run in a browser, whose compiler of WGSL is not the one
//! that the suite meets. This sends kernels of every kind through that compiler.

use crossfft::expr::{Expr, shaped, table};
use crossfft::problem::{Domain, Placement, Problem};
use crossfft::raw::{Arguments, RawPlan};
use crossfft::{Buffer, Complex, Device, Fft, FilterBank, Norm, Ops, Result};
use half::{bf16, f16};
use wasm_bindgen::prelude::*;

/// The string of the conformance suite's random problem for a seed, in single precision.
#[wasm_bindgen(js_name = randomProblem)]
pub fn random_problem(seed: u32) -> String {
    crossfft_conformance::drawn_problem(seed.into()).to_string().replace(":f64:", ":f32:")
}

/// The numbers that a problem gives on a device. It may be in the suite's shorthand.
#[wasm_bindgen]
pub async fn solve(device: String, problem: String) -> Result<Vec<f32>, JsError> {
    let device = Device::open_async(&device).await?;
    let problem = crossfft_conformance::parse_problem(&problem)?;
    let mut outputs = Vec::new();
    for plane in run(&device, &problem)? {
        outputs.push(plane.to_vec_async().await?);
    }
    // Between the elements of an array that was transformed in place, anything may be left.
    let parts = if outputs.len() == 1 { problem.kind().output_domain().parts() } else { 1 };
    let offsets = output_offsets(&problem);
    let elements =
        outputs.iter().flat_map(|all| offsets.iter().map(|at| &all[at * parts..][..parts]));
    Ok(elements.flatten().copied().collect())
}

/// The results of a map with every function, of reductions, and of a filter bank.
#[wasm_bindgen]
pub async fn evaluate(device: String) -> Result<Vec<f32>, JsError> {
    const SHAPE: [usize; 2] = [3, 5000];
    let device = Device::open_async(&device).await?;
    let (mut ops, mut x) = (Ops::new(&device), noise(&device, SHAPE.iter().product(), 1)?);
    ops.map(shaped(&mut x, SHAPE), |x| {
        let z = x.with_im(x.frequency(-1) / 5000.0) * (x * 100.0).cis() + 2.0;
        let z = z.sqrt().exp().ln().sin() / z.powf(1.5) + z.cos().log10();
        (x.gt(0.0) & !x.equals(0.25)).select(z.abs().min(x + 1.0), z.arg().max(x.index(0) - 2.0))
    })?;
    let [sums, places, bands] = [3, 3, 6].map(|len| Buffer::<f32>::zeros(&device, len));
    let (mut sums, mut places, mut bands) = (sums?, places?, bands?);
    ops.sum_into(shaped(&x, SHAPE), shaped(&mut sums, [3, 1]), |x| x / 5000.0)?;
    ops.argmax_into(shaped(&x, SHAPE), shaped(&mut places, [3, 1]), |x| {
        x / 100.0 - (x.index(1) - 2.0).abs()
    })?;
    let weights: Vec<_> = (0..2 * SHAPE[1]).map(|at| f64::from(at % 999 == 0)).collect();
    let bank = FilterBank::from_dense([2, SHAPE[1]], &weights)?;
    ops.filter_bank_into(&bank, -1, shaped(&x, SHAPE), shaped(&mut bands, [3, 2]), |x| x)?;

    let mut results = Vec::new();
    for buffer in [x, sums, places, bands] {
        results.extend(buffer.to_vec_async().await?);
    }
    Ok(results)
}

/// The results of transforms that load and store narrow types, of a length that splits a word.
#[wasm_bindgen]
pub async fn convert(device: String) -> Result<Vec<f32>, JsError> {
    const SHAPE: [usize; 2] = [3, 45];
    const BINS: usize = SHAPE[0] * (SHAPE[1] / 2 + 1);
    let device = Device::open_async(&device).await?;
    let bytes: Vec<_> = (0..SHAPE[0] * SHAPE[1]).map(|at| (at * at) as i8).collect();
    let ramp: Vec<_> = (0..SHAPE[1]).map(|at| at as f32 / 64.0).collect();
    let fft = || Fft::real(SHAPE).axes([-1]).norm(Norm::Ortho);

    let samples = Buffer::from_slice(&device, &bytes)?;
    let mut magnitudes = Buffer::<f16>::zeros(&device, BINS)?;
    let windowed = fft().before(|x: Expr<f32>| x * table([SHAPE[1]], &ramp));
    windowed.after(|bin| bin.abs()).plan(&device)?.apply_into(&samples, &mut magnitudes)?;

    let halves: Vec<_> = bytes.iter().map(|&byte| f16::from(byte)).collect();
    let mut bins = Buffer::<Complex<bf16>>::zeros(&device, BINS)?;
    fft().forward().plan(&device)?.apply_into(&Buffer::from_slice(&device, &halves)?, &mut bins)?;

    let magnitudes = magnitudes.to_vec_async().await?.into_iter().map(f32::from);
    let bins = bins.to_vec_async().await?.into_iter().flat_map(|bin| [bin.re, bin.im]);
    Ok(magnitudes.chain(bins.map(f32::from)).collect())
}

/// Runs a problem on noise, and returns its output: one array, or the two of split data.
fn run(device: &Device, problem: &Problem) -> Result<Vec<Buffer<f32>>> {
    let (from, to) = (problem.kind().input_domain(), problem.kind().output_domain());
    let numbers =
        |len: usize, domain: Domain, split| if split { len } else { len * domain.parts() };
    let input_len = numbers(problem.input_reach().len(), from, problem.has_split_input());
    let output_len = numbers(problem.output_reach().len(), to, problem.has_split_output());
    let len = input_len.max(output_len).next_multiple_of(2);
    let array = |seed| noise(device, len, seed);
    let (mut x, mut x_im, mut y, mut y_im) = (array(1)?, array(2)?, array(3)?, array(4)?);
    let factor = noise(device, 2 * problem.factor_reach().len(), 5)?;

    let (mut xs, mut ys) = ((&mut x, &mut x_im), (&mut y, &mut y_im));
    let splits = (problem.has_split_input(), problem.has_split_output());
    let arguments = match (problem.placement(), splits) {
        (Placement::InPlace, (_, false)) => Arguments::in_place(ys.0),
        (Placement::InPlace, (_, true)) => Arguments::in_place(&mut ys),
        (Placement::Destructive, (false, false)) => Arguments::destructive(xs.0, ys.0),
        (Placement::Destructive, (false, true)) => Arguments::destructive(xs.0, &mut ys),
        (Placement::Destructive, (true, false)) => Arguments::destructive(&mut xs, ys.0),
        (Placement::Destructive, (true, true)) => Arguments::destructive(&mut xs, &mut ys),
        (_, (false, false)) => Arguments::new(xs.0, ys.0),
        (_, (false, true)) => Arguments::new(xs.0, &mut ys),
        (_, (true, false)) => Arguments::new(&xs, ys.0),
        (_, (true, true)) => Arguments::new(&xs, &mut ys),
    };
    let arguments = match problem.factor_domain() {
        Some(_) => arguments.factor(&factor),
        None => arguments,
    };
    RawPlan::new(device, problem, &Default::default())?.execute(arguments)?;
    Ok(if problem.has_split_output() { vec![y, y_im] } else { vec![y] })
}

/// Where each element of the output is in its array.
fn output_offsets(problem: &Problem) -> Vec<usize> {
    let origin = problem.output_reach().start.unsigned_abs();
    problem.dims().fold(vec![origin], |offsets, dim| {
        let steps = (0..dim.output.extent.cast_signed()).map(|index| index * dim.output.stride);
        steps.flat_map(|step| offsets.iter().map(move |at| at.strict_add_signed(step))).collect()
    })
}

/// Numbers from -0.5 to 0.5, by Park and Miller's generator.
fn noise(device: &Device, len: usize, mut state: u64) -> Result<Buffer<f32>> {
    const MODULUS: u64 = (1 << 31) - 1;
    let next = |_| {
        state = state * 48_271 % MODULUS;
        state as f32 / MODULUS as f32 - 0.5
    };
    Buffer::from_slice(device, &(0..len).map(next).collect::<Vec<_>>())
}
