//! The calls that VkFFT refuses or gets wrong, as data. Each is an error before it is planned.

use std::ops::Range;

use crossfft_core::problem::Kind;
use crossfft_core::{Error, Result};
use crossfft_kernels::vendor::Call;

struct Defect {
    /// As 10226 for 1.2.26.
    versions: Range<i32>,
    /// Whether a call has it, given the bytes of local memory.
    applies: fn(&Call, usize) -> bool,
    what: &'static str,
}

const DEFECTS: &[Defect] = &[Defect {
    versions: 0..10300,
    applies: |call, local| is_real(call) && last(call) % 2 == 1 && line_bytes(call) > local,
    what: "refuses a real transform of an odd length that does not fit in local memory",
}];

fn is_real(call: &Call) -> bool {
    matches!(call.kind, Kind::RealForward | Kind::RealInverse)
}

fn last(call: &Call) -> usize {
    call.lengths.last().copied().unwrap_or(1)
}

/// The least that one line along the last axis takes on chip.
fn line_bytes(call: &Call) -> usize {
    let len = last(call);
    let strip = |mut rest: usize, prime: usize| {
        while rest.is_multiple_of(prime) {
            rest /= prime;
        }
        rest
    };
    let is_smooth = [2, 3, 5, 7, 11, 13].into_iter().fold(len, strip) == 1;
    (if is_smooth { len } else { 2 * len - 1 }) * 2 * call.precision.bytes()
}

pub(super) fn check(call: &Call, version: i32, local_bytes: usize) -> Result<()> {
    let has = |defect: &&Defect| {
        defect.versions.contains(&version) && (defect.applies)(call, local_bytes)
    };
    let Some(Defect { what, .. }) = DEFECTS.iter().find(has) else { return Ok(()) };
    let (major, minor, patch) = (version / 10000, version / 100 % 100, version % 100);
    let Call { kind, precision, lengths, .. } = call;
    Err(Error::Unsupported(format!(
        "VkFFT {major}.{minor}.{patch} {what}, such as this {precision} {kind} of {lengths:?}"
    )))
}

#[cfg(test)]
mod tests {
    use crossfft_core::Precision;
    use crossfft_kernels::vendor::Layout;

    use super::*;

    fn is_refused(kind: Kind, lengths: &[usize], version: i32) -> bool {
        let layout = Layout { strides: Vec::new(), distance: 0 };
        let (lengths, precision, input, output) =
            (lengths.into(), Precision::Double, layout.clone(), layout);
        let call = Call { kind, precision, lengths, batch: 1, input, output, in_place: false };
        check(&call, version, 8192).is_err()
    }

    #[test]
    fn long_odd_real_lengths_need_version_1_3() {
        let old = [1215, 263, 405, 251, 2048].map(|n| is_refused(Kind::RealForward, &[n], 10226));
        assert_eq!(old, [true, true, false, false, false]);
        assert!(!is_refused(Kind::RealForward, &[1215], 10304));
        assert!(!is_refused(Kind::Forward, &[1215], 10226));
    }
}
