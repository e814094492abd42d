//! Code in cuFFT's style, on whichever device is best: a batch of real rows there and back, then
//! the columns of a matrix through `plan_many`.

use std::error::Error;
use std::f32::consts::TAU;

use crossfft::classic::{C2R, Embedding, R2C, Z2Z};
use crossfft::{Buffer, Complex64, Device};

const N: usize = 256;
const BATCH: usize = 8;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;

    // Row `r` is a cosine of `r + 1` cycles.
    let sample = |index| (TAU * ((index / N + 1) * index % N) as f32 / N as f32).cos();
    let rows: Vec<f32> = (0..BATCH * N).map(sample).collect();
    let mut signal = Buffer::from_slice(&device, &rows)?;
    let mut spectrum = Buffer::zeros(&device, BATCH * (N / 2 + 1))?;

    let mut forward = R2C::plan_1d(&device, N, BATCH)?;
    let mut inverse = C2R::plan_1d(&device, N, BATCH)?;
    forward.forward_into(&signal, &mut spectrum)?;
    inverse.inverse_into(&spectrum, &mut signal)?;
    forward.destroy()?;
    inverse.destroy()?;

    for (row, bins) in spectrum.to_vec()?.chunks(N / 2 + 1).enumerate() {
        if !(127.99..128.01).contains(&bins[row + 1].re) {
            return Err(format!("row {row} peaks at {}", bins[row + 1]).into());
        }
    }
    // Neither direction scales, so the round trip multiplies by the length.
    if !signal.to_vec()?.iter().zip(&rows).all(|(y, x)| (y / N as f32 - x).abs() < 1e-5) {
        return Err("the round trip changed the rows".into());
    }
    println!("{device}: {BATCH} rows of {N} came back multiplied by {N}");

    // The elements of a column are a row apart, and the columns are one apart.
    let columns = Embedding::new([N], BATCH, 1);
    let mut plan = Z2Z::plan_many(&device, [N], Some(columns.clone()), Some(columns), BATCH)?;
    let mut matrix = vec![Complex64::ZERO; N * BATCH];
    matrix[..BATCH].iter_mut().zip(0..).for_each(|(top, column)| top.re = column.into());
    plan.forward(&mut matrix)?;
    if !matrix.iter().enumerate().all(|(index, z)| (z - (index % BATCH) as f64).norm() < 1e-12) {
        return Err("an impulse in a column did not become a constant".into());
    }
    println!("{device}: {BATCH} columns of {N} were transformed where they lie");
    Ok(())
}
