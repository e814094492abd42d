//! Lengths that transform quickly.

/// The smallest length of at least `n` whose prime factors are 2, 3, 5 and 7, which every device
/// transforms quickly. If there is none in a `usize`, it is `n`.
///
/// A real transform is quickest at an even length: `2 * next_fast_len(n.div_ceil(2))`.
///
/// ```
/// assert_eq!(crossfft_core::next_fast_len(1009), 1024);
/// assert_eq!(crossfft_core::next_fast_len(1025), 1029);
/// ```
pub fn next_fast_len(n: usize) -> usize {
    let target = n.max(1) as u128;
    // The powers of `base` times `start`, up to the first that reaches the target.
    let powers = move |start: u128, base: u128| {
        std::iter::successors(Some(start), move |&value| (value < target).then_some(value * base))
    };
    let odd_parts = powers(1, 7).flat_map(|a| powers(a, 5)).flat_map(|b| powers(b, 3));
    let best = odd_parts.map(|odd| odd * target.div_ceil(odd).next_power_of_two()).min();
    best.and_then(|len| len.try_into().ok()).unwrap_or(n)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_first_smooth_length() {
        let is_smooth = |&n: &usize| {
            let strip = |mut n: usize, p| {
                while n.is_multiple_of(p) {
                    n /= p;
                }
                n
            };
            [2, 3, 5, 7].into_iter().fold(n, strip) == 1
        };
        for n in 0..3000 {
            assert_eq!(Some(next_fast_len(n)), (n.max(1)..).find(is_smooth));
        }
        assert_eq!(next_fast_len(usize::MAX), usize::MAX);
    }
}
