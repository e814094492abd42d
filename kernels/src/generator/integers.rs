//! The number theory that choosing radices needs. Nothing here takes longer for a huge length.

/// The prime factors of `n` up to `limit`, rising and with repeats, and what is left of `n`.
pub(super) fn small_factors(mut n: usize, limit: usize) -> (Vec<usize>, usize) {
    let mut factors = Vec::new();
    let mut p = 2;
    while p <= limit && p * p <= n {
        while n.is_multiple_of(p) {
            factors.push(p);
            n /= p;
        }
        p += 1;
    }
    if n > 1 && n <= limit {
        factors.push(n);
        n = 1;
    }
    (factors, n)
}

/// The divisors of `n` up to `limit`, rising.
pub(super) fn divisors(n: usize, limit: usize) -> Vec<usize> {
    let mut all = vec![1];
    for run in small_factors(n, limit).0.chunk_by(|a, b| a == b) {
        let mut power = all.clone();
        for &p in run {
            power = power.iter().map(|d| d * p).filter(|&d| d <= limit).collect();
            all.extend(&power);
        }
    }
    all.sort_unstable();
    all
}

/// Splits a composite `n` in two for a butterfly: into coprime factors if it has them, as those
/// need no twiddles, and otherwise as evenly as it can.
pub(super) fn butterfly_split(n: usize) -> Option<(usize, usize)> {
    let factors = small_factors(n, n).0;
    let power = factors.iter().take_while(|&&p| p == factors[0]).count();
    let first = match factors.len() {
        0 | 1 => return None,
        count if power < count => factors[0].pow(power as u32),
        count => factors[0].pow(count as u32 / 2),
    };
    Some((first, n / first))
}

/// The numbers in `from..=to` with no prime factor above 7, rising.
pub(super) fn smooth_between(from: usize, to: usize) -> Vec<usize> {
    let mut all = vec![1usize];
    for p in [2, 3, 5, 7] {
        let mut index = 0;
        while index < all.len() {
            all.extend(all[index].checked_mul(p).filter(|&m| m <= to));
            index += 1;
        }
    }
    all.retain(|&m| m >= from);
    all.sort_unstable();
    all
}

/// `g⁰, g¹, ..., g^(p-2)` modulo the prime `p`, for its least primitive root `g`.
pub(super) fn primitive_powers(p: usize) -> Vec<usize> {
    let cycle = |g: usize| -> Vec<usize> {
        std::iter::successors(Some(1), |&x| Some(x * g % p).filter(|&next| next != 1)).collect()
    };
    (1..p).map(cycle).find(|powers| powers.len() == p - 1).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_stop_at_the_limit() {
        assert_eq!(small_factors(2 * 2 * 17 * 101, 31), (vec![2, 2, 17], 101));
        assert_eq!(small_factors(31, 31), (vec![31], 1));
        assert_eq!(divisors(36, 12), [1, 2, 3, 4, 6, 9, 12]);
    }

    #[test]
    fn butterflies_split_into_coprime_factors_first() {
        assert_eq!([12, 32, 13].map(butterfly_split), [Some((4, 3)), Some((4, 8)), None]);
    }

    #[test]
    fn smooth_numbers_and_primitive_roots() {
        assert_eq!(smooth_between(10, 21), [10, 12, 14, 15, 16, 18, 20, 21]);
        assert_eq!(primitive_powers(7), [1, 3, 2, 6, 4, 5]);
    }
}
