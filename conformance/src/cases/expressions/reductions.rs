//! What drawn expressions do not show of reductions: their error, their ties and NaNs, their ends.

use crossfft_core::expr::shaped;
use crossfft_core::{Buffer, Complex32, FftBackend, Ops};

use super::functions::agree;
use crate::cases::failures::refused;
use crate::checks::{Checked, ensure};
use crate::random::Random;
use crate::target::Target;

/// A running sum of this many positive terms in `f32` would be off by hundreds of ε.
pub(super) fn long_sum<B: FftBackend>(target: &Target<B>) -> Checked {
    const ROWS: usize = 30_001;
    const COLUMNS: usize = 70;
    let mut random = Random::new(3);
    let x: Vec<_> = (0..ROWS * COLUMNS).map(|_| 0.1 + 1e-4 * random.real() as f32).collect();
    let share = |actual: f32, first: usize, stride: usize| {
        let exact: f64 = x[first..].iter().step_by(stride).map(|&x| f64::from(x)).sum();
        let depth = ((x.len() / stride) as f64).log2();
        (f64::from(actual) / exact - 1.0).abs() / (0.5 * depth * f64::from(f32::EPSILON))
    };
    let (mut ops, buffer) = (Ops::new(&target.backend), Buffer::from_slice(&target.backend, &x)?);

    let whole = ops.sum(&buffer, |x| x)?;
    for _ in 0..3 {
        let again = Ops::new(&target.backend).sum(&buffer, |x| x)?;
        ensure!(again == whole, "one run gives {whole}, and another {again}");
    }
    let mut columns = [0.0; COLUMNS];
    ops.sum_into(shaped(&buffer, [ROWS, COLUMNS]), &mut columns, |x| x)?;
    let shares = (0..COLUMNS).map(|column| share(columns[column], column, COLUMNS));
    let shares: Vec<_> = shares.chain([share(whole, 0, 1)]).collect();
    ensure!(shares.iter().all(|&share| share <= 1.0), "the errors are {shares:.1?} of the bound");
    Ok(shares.into_iter().fold(0.0, f64::max))
}

pub(super) fn dot_and_norm<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut ops = Ops::new(&target.backend);
    let x = [Complex32::new(1.0, 2.0), Complex32::new(2.0, -4.0)];
    let y = [Complex32::new(0.0, 1.0), Complex32::new(3.0, 0.0)];
    let dot = ops.dot(&x, &y)?;
    agree("the dot product", &[dot.re, dot.im], &[8.0, 13.0])?;
    agree("the norm", &[ops.norm(&x, |x| x)?], &[5.0])?;
    let mut rows = [0.0f32; 2];
    let matrix = [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0];
    ops.dot_into(shaped(&matrix, [2, 3]), &[1.0, 0.0, -2.0], shaped(&mut rows, [2, 1]))?;
    agree("a matrix times a vector", &rows, &[-5.0, -8.0])
}

pub(super) fn nan_and_ties<B: FftBackend>(target: &Target<B>) -> Checked {
    const LEN: usize = 70_001;
    let mut ops = Ops::new(&target.backend);
    let mut extremes = |x: &[f32]| -> crossfft_core::Result<_> {
        let position = ops.argmax(x, |x| x)?;
        Ok(([ops.min(x, |x| x)?, ops.max(x, |x| x)?, ops.sum(x, |x| x)?], position))
    };
    for (first, second) in [(0, LEN - 1), (513, 1024), (4097, 65_536), (LEN - 1, LEN - 1)] {
        for peak in [-1.0, f32::INFINITY, f32::NAN] {
            let mut x = vec![-2.0; LEN];
            (x[first], x[second]) = (peak, peak);
            let least = if peak.is_nan() { peak } else { -2.0 };
            let (values, position) = extremes(&x)?;
            agree("the least, the greatest and the sum", &values, &[least, peak, x.iter().sum()])?;
            ensure!(position == first, "the first {peak} is at {first}, not at {position}");
        }
    }
    let (values, position) = extremes(&[f32::NEG_INFINITY; LEN])?;
    ensure!(position == 0, "the first of equal terms is at {position}");
    agree("the extremes of infinities", &values, &[f32::NEG_INFINITY; 3])
}

/// A position that an `f32` cannot hold.
pub(super) fn far_peak<B: FftBackend>(target: &Target<B>) -> Checked {
    const SIDE: usize = 4099;
    const PEAK: [usize; 2] = [SIDE - 1, 11];
    let [rows, columns] =
        PEAK.map(|peak| (0..SIDE).map(|k| f32::from(k == peak)).collect::<Vec<_>>());
    let inputs = (shaped(&rows, [SIDE, 1]), &columns);
    let mut ops = Ops::new(&target.backend);
    let position = ops.argmax(inputs.clone(), |(row, column)| row + column)?;
    ensure!(position == PEAK[0] * SIDE + PEAK[1], "the peak is at {PEAK:?}, not at {position}");
    let narrow = ops.argmax_into(inputs, &mut [0.0f32], |(row, column)| row + column);
    refused("a position too large for its type", narrow, &["f32", "16777216"])?;
    Ok(0.0)
}

pub(super) fn scalar_on_the_device<B: FftBackend>(target: &Target<B>) -> Checked {
    let device = &target.backend;
    let mut x = Buffer::from_slice(device, &[3.0f32, 0.0, -4.0, 12.0])?;
    let (mut norm, mut peak) = (Buffer::zeros(device, 1)?, Buffer::zeros(device, 1)?);
    let mut ops = Ops::new(device);
    ops.norm_into(&x, &mut norm, |x| x)?;
    ops.argmax_into(&x, &mut peak, |x| -x)?;
    ops.zip(&mut x, (&norm, &peak), |x, (norm, peak)| {
        x.index(0).equals(peak).select(1.0, x / norm)
    })?;
    ops.map(&mut norm, |norm| norm * norm)?;
    agree("the squared norm", &norm.to_vec()?, &[169.0])?;
    agree("the result", &x.to_vec()?, &[3.0 / 13.0, 0.0, 1.0, 12.0 / 13.0])
}

pub(super) fn empty<B: FftBackend>(target: &Target<B>) -> Checked {
    let (mut ops, mut nothing) = (Ops::new(&target.backend), Vec::<f32>::new());
    ops.map(&mut nothing, |x| x + 1.0)?;
    agree(
        "an empty sum and norm",
        &[ops.sum(&nothing, |x| x)?, ops.norm(&nothing, |x| x)?],
        &[0.0; 2],
    )?;
    let mut columns = [1.0f32; 3];
    ops.sum_into(shaped(&nothing, [0, 3]), &mut columns, |x| x + x.index(1))?;
    agree("the sums of empty columns", &columns, &[0.0; 3])?;
    ops.max_into(shaped(&nothing, [0, 3]), shaped(&mut Vec::<f32>::new(), [0, 1]), |x| x)?;
    refused("the greatest of nothing", ops.max(&nothing, |x| x), &["length 0"])?;
    refused("the peak of nothing", ops.argmax(&nothing, |x| x), &["length 0"])?;
    Ok(0.0)
}
