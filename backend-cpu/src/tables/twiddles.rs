//! The roots of unity that both ways of vectorising need.

use crossfft_core::Result;
use crossfft_core::math::Roots;
use crossfft_cpu_simd::{Kernels, ODD_GROUP, Radix, Table};
use num_complex::Complex64;

use super::maker::Tables;

/// The kernels of a radix, and the roots that they need if it has no butterfly of its own.
pub(crate) fn butterfly(
    tables: &mut Tables,
    kernels: &'static Kernels,
    radix: usize,
) -> Result<(&'static Radix, Option<Table>)> {
    if let Some(own) = kernels.fixed_radix(radix) {
        return Ok((own, None));
    }
    let (roots, half) = (Roots::new(radix, true), radix / 2);
    let table = tables.write(half * half.next_multiple_of(ODD_GROUP), |table| {
        for group in (1..=half).step_by(ODD_GROUP) {
            for j in 1..=half {
                (group..group + ODD_GROUP).for_each(|k| table.push(roots.get(j * k % radix)));
            }
        }
    })?;
    Ok((&kernels.any_odd, Some(table)))
}

/// The twiddle of each pair of bins in the post-processing of a real line of even length `len`, or
/// in its pre-processing: `∓i·weight·exp(∓2πi·k/len)`.
pub(crate) fn real_split(len: usize, inverse: bool, weight: f64) -> impl Fn(usize) -> Complex64 {
    let (roots, weight) = (Roots::new(len, inverse), if inverse { weight } else { -weight });
    move |k| {
        let root = roots.get(k);
        Complex64::new(-root.im * weight, root.re * weight)
    }
}
