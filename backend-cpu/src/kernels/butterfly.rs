//! Forward transforms of a few points, in registers. Larger ones are products of smaller ones, put
//! together by the type system, with their roots of unity computed at compile time.

use super::scaled::Scaled;
use crate::simd::{Vector, unrolled};

pub(crate) trait Butterfly {
    const RADIX: usize;
    /// The vector operations that it takes.
    const OPERATIONS: usize;

    /// Calls `get` for every input, and only then `put` for every output.
    fn run<V: Vector>(get: impl Fn(usize) -> Scaled<V>, put: impl FnMut(usize, Scaled<V>));
}

/// The cosine and sine of `2π·k/n` for `k < n`, from their series in fixed point.
const fn circle(n: usize) -> [(f64, f64); 32] {
    const ONE: i128 = 1 << 61;
    const PI: i128 = 0x6487_ed51_10b4_611a;
    let mut roots = [(1.0, 0.0); 32];
    let mut k = 1;
    while k < n {
        let turn = if 2 * k > n { k as i128 - n as i128 } else { k as i128 };
        let (angle, mut term, mut sums, mut power) = (2 * PI * turn / n as i128, ONE, [0; 4], 0);
        while term != 0 {
            sums[power % 4] += term;
            power += 1;
            term = term * angle / ONE / power as i128;
        }
        let unit = ONE as f64;
        roots[k] = ((sums[0] - sums[2]) as f64 / unit, (sums[1] - sums[3]) as f64 / unit);
        k += 1;
    }
    roots
}

const fn coprime(a: usize, b: usize) -> bool {
    if b == 0 { a == 1 } else { coprime(b, a % b) }
}

pub(crate) struct Two;

impl Butterfly for Two {
    const RADIX: usize = 2;
    const OPERATIONS: usize = 2;

    #[inline(always)]
    fn run<V: Vector>(get: impl Fn(usize) -> Scaled<V>, mut put: impl FnMut(usize, Scaled<V>)) {
        let (a, b) = (get(0), get(1));
        put(0, a.add(b));
        put(1, a.sub(b));
    }
}

pub(crate) struct Four;

impl Butterfly for Four {
    const RADIX: usize = 4;
    const OPERATIONS: usize = 9;

    #[inline(always)]
    fn run<V: Vector>(get: impl Fn(usize) -> Scaled<V>, mut put: impl FnMut(usize, Scaled<V>)) {
        let (a, b, c, d) = (get(0), get(1), get(2), get(3));
        let (even, odd) = (a.add(c), b.add(d));
        let (straight, turned) = (a.sub(c), b.sub(d).turned());
        put(0, even.add(odd));
        put(1, straight.add(turned));
        put(2, even.sub(odd));
        put(3, straight.sub(turned));
    }
}

/// An odd size, up to 13: outputs `k` and `N - k` are `x[0] + Σ cos·(x[j] + x[N-j])` minus and plus
/// `i·Σ sin·(x[j] - x[N-j])`.
pub(crate) struct Odd<const N: usize>;

impl<const N: usize> Butterfly for Odd<N> {
    const RADIX: usize = N;
    const OPERATIONS: usize = 2 * (N / 2) * (N / 2) + 5 * (N / 2);

    #[inline(always)]
    fn run<V: Vector>(get: impl Fn(usize) -> Scaled<V>, mut put: impl FnMut(usize, Scaled<V>)) {
        let roots = const { &circle(N) };
        let first = get(0);
        let (mut sums, mut differences, mut total) = ([first; 8], [first; 8], first);
        unrolled!(j < N / 2 => {
            let (low, high) = (get(j + 1), get(N - 1 - j));
            (sums[j], differences[j]) = (low.add(high), low.sub(high).turned());
            total = total.add(sums[j]);
        });
        put(0, total);
        unrolled!(k < N / 2 => {
            let (mut even, mut odd) = (first, first);
            unrolled!(j < N / 2 => {
                let (cos, sin) = roots[(j + 1) * (k + 1) % N];
                even = even.add(sums[j].times(cos));
                odd = if j == 0 { differences[j].times(sin) } else { odd.add(differences[j].times(sin)) };
            });
            put(k + 1, even.add(odd));
            put(N - 1 - k, even.sub(odd));
        });
    }
}

/// Transforms of size `A`, then of size `B`. Coprime sizes need no twiddles between them, by the
/// index maps of Good and Thomas.
pub(crate) struct Product<A, B>(A, B);

impl<A: Butterfly, B: Butterfly> Product<A, B> {
    const COPRIME: bool = coprime(A::RADIX, B::RADIX);

    /// Where output `k` of an `A` goes once it is output `q` of a `B`.
    const OUTPUTS: [[usize; 8]; 8] = {
        let (mut outputs, mut index) = ([[0; 8]; 8], 0);
        while index < Self::RADIX {
            let q = if Self::COPRIME { index % B::RADIX } else { index / A::RADIX };
            outputs[index % A::RADIX][q] = index;
            index += 1;
        }
        outputs
    };

    #[inline(always)]
    fn twiddle<V: Vector>(x: Scaled<V>, power: usize) -> Scaled<V> {
        if const { Self::COPRIME } || power == 0 {
            return x;
        }
        if 4 * power == Self::RADIX {
            return x.turned();
        }
        let (cos, sin) = const { &circle(Self::RADIX) }[power];
        x.times(cos).add(x.turned().times(sin))
    }
}

impl<A: Butterfly, B: Butterfly> Butterfly for Product<A, B> {
    const RADIX: usize = A::RADIX * B::RADIX;
    const OPERATIONS: usize = B::RADIX * A::OPERATIONS
        + A::RADIX * B::OPERATIONS
        + if Self::COPRIME { 0 } else { 2 * (A::RADIX - 1) * (B::RADIX - 1) };

    #[inline(always)]
    fn run<V: Vector>(get: impl Fn(usize) -> Scaled<V>, mut put: impl FnMut(usize, Scaled<V>)) {
        let mut middle = [[std::mem::MaybeUninit::<Scaled<V>>::uninit(); 8]; 5];
        unrolled!(b < B::RADIX => {
            let offset = if const { Self::COPRIME } { b * A::RADIX } else { b };
            A::run(
                #[inline(always)]
                |a| get((a * B::RADIX + offset) % Self::RADIX),
                #[inline(always)]
                |k, x| _ = middle[k][b].write(Self::twiddle(x, k * b)),
            );
        });
        unrolled!(k < A::RADIX => {
            B::run(
                // SAFETY: every `A` has put all its outputs.
                #[inline(always)]
                |b| unsafe { middle[k][b].assume_init() },
                #[inline(always)]
                |q, x| put(const { &Self::OUTPUTS }[k][q], x),
            );
        });
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn constant_roots_match_those_of_run_time() {
        for n in 2..=32 {
            for (k, (cos, sin)) in super::circle(n).into_iter().enumerate().take(n) {
                let root = crate::roots::root(k, n);
                assert!((root.re - cos).hypot(root.im + sin) < f64::EPSILON, "{k}/{n}");
            }
        }
    }
}
