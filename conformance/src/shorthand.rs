//! A short way to write a problem on packed, row-major arrays.
//!
//! `KIND:PRECISION:SHAPE[:FLAG...]`, where the lengths of the shape are joined by `x`, one in
//! brackets is transformed, and `[600to1024]` pads 600 to 1024. So `rfft:f32:7x[1000]:ortho` is
//! seven real rows. A real transform halves the last axis in brackets and, in place, has padded
//! rows. A factor is packed over the axes and shared by the batch.

use crossfft_core::problem::{Dim, Kind, Problem};
use crossfft_core::{Error, Result};

/// One length of a shape.
#[derive(Clone, Copy)]
pub(crate) struct Length {
    pub len: usize,
    /// The part of it that the input stores.
    pub stored: usize,
    pub is_axis: bool,
}

/// A problem in either notation, from the suite's own lists.
#[track_caller]
pub(crate) fn problem(text: &str) -> Problem {
    parse(text).unwrap_or_else(|error| panic!("the suite's problem {text} is invalid: {error}"))
}

/// Parses the shorthand, or a problem's own string.
pub fn parse(text: &str) -> Result<Problem> {
    let fields: Vec<_> = text.split(':').collect();
    let ([kind, precision, _, flags @ ..], true) = (&fields[..], text.contains('[')) else {
        return text.parse();
    };
    let flags: String = flags.iter().map(|flag| format!(":{flag}")).collect();
    let template: Problem = format!("{kind}:{precision}::2/1/1{flags}").parse()?;
    let invalid = || Error::Invalid(format!("`{text:.200}` has no valid shape"));
    let shape = shape(text).ok_or_else(invalid)?;
    let (kind, in_place) = (template.kind(), flags.contains("inplace"));

    let last_axis = shape.iter().rposition(|length| length.is_axis);
    let (mut batch, mut axes) = (Vec::new(), Vec::new());
    let mut strides = [1isize; 3];
    for (index, &Length { len, stored, is_axis }) in shape.iter().enumerate().rev() {
        let last = Some(index) == last_axis;
        let (input, output) = kind.periods(len, last);
        let dim = Dim::new(len, strides[0], strides[1]).with_input_range(0, stored);
        if is_axis {
            axes.insert(0, dim.with_factor_stride(strides[2]));
        } else {
            batch.push(dim);
        }
        let bins = len / 2 + 1;
        let extents = match kind {
            Kind::RealForward if last && in_place => [bins.saturating_mul(2), bins, len],
            Kind::RealInverse if last && in_place => [bins, bins.saturating_mul(2), len],
            Kind::RealConvolve if last => [stored, output, bins],
            _ => [input.min(stored), output, if is_axis { len } else { 1 }],
        };
        for (stride, extent) in strides.iter_mut().zip(extents) {
            let next = isize::try_from(extent).ok().and_then(|extent| stride.checked_mul(extent));
            *stride = next.ok_or_else(invalid)?;
        }
    }
    template.to_builder().batch(batch).axes(axes).build()
}

/// The shape in a problem's shorthand.
pub(crate) fn shape(text: &str) -> Option<Vec<Length>> {
    let length = |piece: &str| {
        let inside = piece.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let numbers = inside.unwrap_or(piece);
        let (stored, len) = numbers.split_once("to").unwrap_or((numbers, numbers));
        let (stored, len) = (stored.parse().ok()?, len.parse().ok()?);
        Some(Length { len, stored, is_axis: inside.is_some() })
    };
    text.split(':').nth(2)?.split('x').map(length).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_become_packed_strides() {
        for (short, long) in [
            ("rfft:f32:7x[1000]:ortho", "rfft:f32:7/1000/501:1000/1/1:ortho"),
            ("fft:f64:2x[3to8]x5", "fft:f64:2/15/40,5/1/1:8/5/5@i0+3"),
            ("irfft:f32:[4]x[6]:inplace", "irfft:f32::4/4/8,6/1/1:inplace"),
            ("rconv:f32:2x[4]x[6]", "rconv:f32:2/24/24:4/6/6/4,6/1/1/1"),
        ] {
            assert_eq!(problem(short).to_string(), long);
        }
        assert!(parse("fft:f32:[4]x").is_err());
    }
}
