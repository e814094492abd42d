//! Forward transforms of a few points. Larger ones are products of smaller ones.
//!
//! Each asks for an input just before it needs it, and hands on an output as soon as it has it, so
//! that few registers are in use at once. All inputs are taken before any output is given.

use crate::code::Code;
use crate::scaled::Scaled;

type Get<'a> = dyn Fn(&mut Code, usize) -> Scaled + 'a;
type Put<'a> = dyn FnMut(&mut Code, usize, Scaled) + 'a;

pub fn butterfly(code: &mut Code, radix: usize, get: &Get, put: &mut Put) {
    let divides = |first: &usize| *first < radix && radix.is_multiple_of(*first);
    match (radix, [4, 2, 3, 5].into_iter().find(divides)) {
        (2, _) => two(code, get, put),
        (4, _) => four(code, get, put),
        (8, _) => product(code, [2, 4], get, put),
        (_, Some(first)) => product(code, [first, radix / first], get, put),
        (_, None) => odd(code, radix, get, put),
    }
}

/// Puts `a + b` and `a - b` at two outputs.
fn put_sum_and_difference(code: &mut Code, [a, b]: [Scaled; 2], at: [usize; 2], put: &mut Put) {
    let (sum, difference) = (a.plus(code, b), a.minus(code, b));
    put(code, at[0], sum);
    put(code, at[1], difference);
}

fn two(code: &mut Code, get: &Get, put: &mut Put) {
    let inputs = [get(code, 0), get(code, 1)];
    put_sum_and_difference(code, inputs, [0, 1], put);
}

fn four(code: &mut Code, get: &Get, put: &mut Put) {
    let [a, b, c, d] = [0, 1, 2, 3].map(|index| get(code, index));
    let sums = [a.plus(code, c), b.plus(code, d)];
    let differences = [a.minus(code, c), b.minus(code, d).times_minus_i(code)];
    put_sum_and_difference(code, sums, [0, 2], put);
    put_sum_and_difference(code, differences, [1, 3], put);
}

/// Outputs `k` and `n - k` are `x[0] + Σ cos·(x[j] + x[n-j])` minus and plus
/// `i·Σ sin·(x[j] - x[n-j])`.
fn odd(code: &mut Code, n: usize, get: &Get, put: &mut Put) {
    let first = get(code, 0);
    let (mut terms, mut total) = (Vec::new(), first);
    for j in 1..=n / 2 {
        let (low, high) = (get(code, j), get(code, n - j));
        let sum = low.plus(code, high);
        terms.push((j, sum, low.minus(code, high).times_minus_i(code)));
        total = total.plus(code, sum);
    }
    put(code, 0, total);
    for k in 1..=n / 2 {
        let (mut even, mut odd) = (first, None::<Scaled>);
        for &(j, sum, difference) in &terms {
            let (cos, sin) = cos_sin(j * k % n, n);
            even = even.plus(code, sum.times(cos));
            let term = difference.times(sin);
            odd = Some(odd.map_or(term, |odd| odd.plus(code, term)));
        }
        let odd = odd.expect("an odd radix is at least 3");
        put_sum_and_difference(code, [even, odd], [k, n - k], put);
    }
}

/// Transforms of size `a`, then of size `b`. Coprime sizes need no twiddles between them, by the
/// index maps of Good and Thomas.
fn product(code: &mut Code, [a, b]: [usize; 2], get: &Get, put: &mut Put) {
    let n = a * b;
    let is_coprime = (2..=a).all(|factor| !a.is_multiple_of(factor) || !b.is_multiple_of(factor));
    let mut middle = vec![Vec::new(); a];
    for column in 0..b {
        let offset = if is_coprime { column * a } else { column };
        butterfly(code, a, &|code, row| get(code, (row * b + offset) % n), &mut |code, k, x| {
            middle[k].push(if is_coprime { x } else { twiddled(code, x, k * column, n) });
        });
        // The optimiser would put off some of these, and keep their inputs as well.
        middle.iter().for_each(|row| row[column].pin(code));
    }
    for (k, row) in middle.iter().enumerate() {
        let output = |q: usize| {
            let is_it = |index: &usize| q == if is_coprime { index % b } else { index / a };
            (k..n).step_by(a).find(is_it).expect("each pair of outputs has an index")
        };
        butterfly(code, b, &|_, column| row[column], &mut |code, q, x| put(code, output(q), x));
    }
}

/// `x·exp(-2πi·k/n)`.
fn twiddled(code: &mut Code, x: Scaled, k: usize, n: usize) -> Scaled {
    if k == 0 {
        return x;
    }
    let (rotated, (cos, sin)) = (x.times_minus_i(code), cos_sin(k, n));
    if 4 * k == n { rotated } else { x.times(cos).plus(code, rotated.times(sin)) }
}

/// The cosine and sine of `2π·k/n`, from their series in fixed point. So they are correctly rounded,
/// whichever machine builds the crate.
fn cos_sin(k: usize, n: usize) -> (f64, f64) {
    const ONE: i128 = 1 << 61;
    const PI: i128 = 0x6487_ed51_10b4_611a;
    let nearest = if 2 * k > n { k as i128 - n as i128 } else { k as i128 };
    let (angle, mut term, mut sums, mut power) = (2 * PI * nearest / n as i128, ONE, [0; 4], 0);
    while term != 0 {
        sums[power % 4] += term;
        power += 1;
        term = term * angle / ONE / power as i128;
    }
    ((sums[0] - sums[2]) as f64 / ONE as f64, (sums[1] - sums[3]) as f64 / ONE as f64)
}
