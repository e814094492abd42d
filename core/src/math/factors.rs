//! Factoring, smooth numbers and primitive roots.

/// The prime factors of `n` up to `limit`, rising and with repeats, and what is left of `n`. It
/// takes no longer for a huge `n` than for `limit²`.
pub fn small_factors(mut n: usize, limit: usize) -> (Vec<usize>, usize) {
    let mut factors = Vec::new();
    let mut trial = 2;
    while trial <= limit && trial <= n / trial {
        if n.is_multiple_of(trial) {
            factors.push(trial);
            n /= trial;
        } else {
            trial += 1 + trial % 2;
        }
    }
    if n > 1 && n <= limit {
        factors.push(n);
        n = 1;
    }
    (factors, n)
}

/// The prime factors of `n`, rising and with repeats.
pub fn prime_factors(n: usize) -> Vec<usize> {
    small_factors(n, n).0
}

/// Whether `n`, which is not zero, has no prime factor above `limit`.
pub fn is_smooth(n: usize, limit: usize) -> bool {
    small_factors(n, limit).1 == 1
}

/// The divisors of `n` up to `limit`, rising.
pub fn divisors(n: usize, limit: usize) -> Vec<usize> {
    let mut all = vec![1];
    for repeats in small_factors(n, limit).0.chunk_by(|a, b| a == b) {
        let mut multiples = all.clone();
        for &prime in repeats {
            multiples = multiples.iter().map(|d| d * prime).filter(|&d| d <= limit).collect();
            all.extend(&multiples);
        }
    }
    all.sort_unstable();
    all
}

/// The numbers in `from..=to` with no prime factor above 7, rising.
pub fn smooth_between(from: usize, to: usize) -> Vec<usize> {
    let mut all = vec![1usize];
    for prime in [2, 3, 5, 7] {
        let mut index = 0;
        while index < all.len() {
            all.extend(all[index].checked_mul(prime).filter(|&m| m <= to));
            index += 1;
        }
    }
    all.retain(|&m| m >= from);
    all.sort_unstable();
    all
}

/// The least `g` whose powers give every non-zero remainder modulo `prime`, which fits 32 bits.
pub fn primitive_root(prime: usize) -> usize {
    let (modulus, order) = (prime as u64, prime - 1);
    let power = |base: u64, exponent: usize| {
        let bits = (0..usize::BITS - exponent.leading_zeros()).rev();
        bits.fold(1, |result, bit| {
            let square = result * result % modulus;
            if exponent >> bit & 1 == 1 { square * base % modulus } else { square }
        })
    };
    let factors = prime_factors(order);
    let generates = |&g: &usize| factors.iter().all(|factor| power(g as u64, order / factor) != 1);
    (2..prime).find(generates).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_stop_at_the_limit() {
        assert_eq!(small_factors(2 * 2 * 17 * 101, 31), (vec![2, 2, 17], 101));
        assert_eq!(small_factors(31, 31), (vec![31], 1));
        assert_eq!(prime_factors(2 * 9 * 1009), [2, 3, 3, 1009]);
        assert_eq!([1, 26, 34].map(|n| is_smooth(n, 13)), [true, true, false]);
        assert_eq!(divisors(36, 12), [1, 2, 3, 4, 6, 9, 12]);
    }

    #[test]
    fn smooth_numbers_and_primitive_roots() {
        assert_eq!(smooth_between(10, 21), [10, 12, 14, 15, 16, 18, 20, 21]);
        assert_eq!([2, 3, 7, 41, 191, 65537].map(primitive_root), [1, 2, 3, 6, 19, 3]);
    }
}
