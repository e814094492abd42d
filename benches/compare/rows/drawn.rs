//! Sizes that nobody tuned for: forty to a seed, spread evenly over a few classes.

use crossfft::Precision;
use fastrand::Rng;

use super::{Kind, Row};
use crate::Result;

const ROWS_PER_SEED: usize = 40;
const SAMPLE_RATES: [usize; 7] = [8000, 16_000, 22_050, 32_000, 44_100, 48_000, 96_000];
const FRAME_MILLISECONDS: [usize; 9] = [10, 20, 25, 30, 40, 50, 100, 500, 1000];
const PICTURE_HEIGHTS: [usize; 12] = [144, 240, 288, 360, 480, 540, 576, 720, 768, 900, 1440, 2160];

/// Draws a row of the class that its index gives.
pub type Draw = fn(usize, &mut Rng) -> Result<Row>;

pub fn rows(draw: Draw, seed: u64) -> Result<Vec<Row>> {
    let (mut random, mut rows) = (Rng::with_seed(seed), Vec::new());
    while rows.len() < ROWS_PER_SEED {
        let row = draw(rows.len(), &mut random)?;
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    Ok(rows)
}

/// A batch with about 512 MiB of output.
pub fn large_batch(index: usize, random: &mut Rng) -> Result<Row> {
    const OUTPUT_BYTES: usize = 512 << 20;
    let either = complex_or_real(random);
    let (kind, shape) = match index % 5 {
        0 => (either, vec![smooth(random, 16, 1 << 21)]),
        1 => (either, vec![prime(random, 17, 200_000)]),
        2 => (Kind::R2c, vec![audio_frame(random)]),
        3 => (either, picture(random, &PICTURE_HEIGHTS)),
        _ => (either, (0..3).map(|_| spread(random, 20, 256).next_multiple_of(2)).collect()),
    };
    let precision = pick(random, &[Precision::Single, Precision::Double]);
    let item_bytes = Row::new(kind, precision, &shape, 1)?.numbers().1 * precision.bytes();
    Row::new(kind, precision, &shape, (OUTPUT_BYTES / item_bytes).max(1))
}

/// One line, image or volume, or a small batch, as most programs give a GPU.
pub fn gpu_everyday(index: usize, random: &mut Rng) -> Result<Row> {
    let either = complex_or_real(random);
    let items = |random: &mut Rng, len: usize| (spread(random, 1 << 15, 1 << 20) / len).max(2);
    let (kind, shape, batch) = match index % 8 {
        0 => (either, vec![smooth(random, 512, 1 << 22)], 1),
        1 => (either, vec![spread(random, 2, 200_000)], 1),
        2 => {
            let len = smooth(random, 2, 1 << 16);
            (either, vec![len], items(random, len))
        }
        3 => {
            let len = audio_frame(random);
            (Kind::R2c, vec![len], items(random, len))
        }
        4 => (either, sides(random, 2, 32, 2048), 1),
        5 => (either, picture(random, &PICTURE_HEIGHTS[..11]), 1),
        6 => (either, sides(random, 2, 32, 384), spread(random, 2, 33)),
        _ => (either, sides(random, 3, 16, 160), 1),
    };
    Row::new(kind, mostly_single(random), &shape, batch)
}

/// The small and middling transforms of audio, radio and codecs.
pub fn cpu_everyday(index: usize, random: &mut Rng) -> Result<Row> {
    let either = complex_or_real(random);
    let any = if random.u8(..4) == 0 { Kind::Dct2 } else { either };
    let items = |random: &mut Rng, points: usize| spread(random, 4096, 65_536) / points;
    let (kind, shape, batch) = match index % 8 {
        0 => {
            let len = spread(random, 2, 41);
            (any, vec![len], items(random, len))
        }
        1 => (any, vec![smooth(random, 2, 512)], 1),
        2 => (either, vec![smooth(random, 256, 20_000)], 1),
        3 => (either, vec![spread(random, 2, 4096)], 1),
        4 => (Kind::R2c, vec![audio_frame(random)], 1),
        5 => {
            let side = smooth(random, 2, 17);
            (any, vec![side, side], items(random, side * side))
        }
        6 => (any, sides(random, 2, 12, 512), 1),
        _ => (either, sides(random, 3, 6, 48), 1),
    };
    Row::new(kind, mostly_single(random), &shape, batch)
}

fn complex_or_real(random: &mut Rng) -> Kind {
    if random.u8(..3) == 0 { Kind::R2c } else { Kind::C2c }
}

fn mostly_single(random: &mut Rng) -> Precision {
    if random.u8(..3) == 0 { Precision::Double } else { Precision::Single }
}

fn audio_frame(random: &mut Rng) -> usize {
    pick(random, &SAMPLE_RATES) * pick(random, &FRAME_MILLISECONDS) / 1000
}

fn picture(random: &mut Rng, heights: &[usize]) -> Vec<usize> {
    let (height, (wide, high)) = (pick(random, heights), pick(random, &[(4, 3), (16, 9)]));
    vec![height, (height * wide / high).next_multiple_of(2)]
}

/// Smooth sides: half the time all the same, and otherwise within a factor of two of the first.
fn sides(random: &mut Rng, rank: usize, least: usize, most: usize) -> Vec<usize> {
    let (first, is_cube) = (smooth(random, least, most), random.bool());
    let mut other = || smooth(random, least.max(first / 2), most.min(2 * first));
    (0..rank).map(|axis| if is_cube || axis == 0 { first } else { other() }).collect()
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// Uniform in the logarithm.
pub fn spread(random: &mut Rng, least: usize, most: usize) -> usize {
    (least as f64 * (most as f64 / least as f64).powf(random.f64())) as usize
}

/// A length with no prime factor above 7.
pub fn smooth(random: &mut Rng, least: usize, most: usize) -> usize {
    first_from(spread(random, least, most), is_smooth)
}

fn prime(random: &mut Rng, least: usize, most: usize) -> usize {
    first_from(spread(random, least, most), is_prime)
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
