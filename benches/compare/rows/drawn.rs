//! Forty sizes that nobody tuned for, each batched to about 512 MiB of output.

use crossfft::Precision;

use super::{Kind, Row};
use crate::Result;

const OUTPUT_BYTES: usize = 512 << 20;
const SAMPLE_RATES: [usize; 7] = [8000, 16_000, 22_050, 32_000, 44_100, 48_000, 96_000];
const FRAME_MILLISECONDS: [usize; 9] = [10, 20, 25, 30, 40, 50, 100, 500, 1000];
const PICTURE_HEIGHTS: [usize; 12] = [144, 240, 288, 360, 480, 540, 576, 720, 768, 900, 1440, 2160];

pub fn rows(seed: u64) -> Result<Vec<Row>> {
    println!("drawn rows: --seed {seed}");
    let mut random = fastrand::Rng::with_seed(seed);
    let mut rows = Vec::new();
    while rows.len() < 40 {
        let row = row(rows.len() % 5, &mut random)?;
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    Ok(rows)
}

fn row(class: usize, random: &mut fastrand::Rng) -> Result<Row> {
    let either = if random.u8(..3) == 0 { Kind::R2c } else { Kind::C2c };
    let (kind, shape) = match class {
        0 => (either, vec![first_from(spread(random, 16, 1 << 21), is_smooth)]),
        1 => (either, vec![first_from(spread(random, 17, 200_000), is_prime)]),
        2 => (
            Kind::R2c,
            vec![pick(random, &SAMPLE_RATES) * pick(random, &FRAME_MILLISECONDS) / 1000],
        ),
        3 => {
            let (height, (wide, high)) =
                (pick(random, &PICTURE_HEIGHTS), pick(random, &[(4, 3), (16, 9)]));
            (either, vec![height, (height * wide / high).next_multiple_of(2)])
        }
        _ => (either, (0..3).map(|_| spread(random, 20, 256).next_multiple_of(2)).collect()),
    };
    let precision = pick(random, &[Precision::Single, Precision::Double]);
    let item_bytes = Row::new(kind, precision, &shape, 1)?.numbers().1 * precision.bytes();
    Row::new(kind, precision, &shape, (OUTPUT_BYTES / item_bytes).max(1))
}

fn pick<T: Copy>(random: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// Uniform in the logarithm.
fn spread(random: &mut fastrand::Rng, least: usize, most: usize) -> usize {
    (least as f64 * (most as f64 / least as f64).powf(random.f64())) as usize
}

fn first_from(start: usize, wanted: fn(usize) -> bool) -> usize {
    (start..2 * start).find(|&n| wanted(n)).unwrap_or(start)
}

fn is_prime(n: usize) -> bool {
    (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor))
}

fn is_smooth(n: usize) -> bool {
    n == 1
        || [2, 3, 5, 7].into_iter().find(|&p| n.is_multiple_of(p)).is_some_and(|p| is_smooth(n / p))
}
