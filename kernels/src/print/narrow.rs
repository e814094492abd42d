//! Narrow storage types in C. An element moves as one unsigned integer, and helpers convert its bits.
//!
//! Each dialect defines `from_f16`, `to_f16`, `real_of_bits` and `bits_of_real`.

use std::fmt::Write;

use crossfft_core::Precision;
use crossfft_core::formula::Format;

use crate::tree::{Address, Program, Type};

const BF16: &str = "\
INLINE real from_bf16(unsigned bits) { return real_of_bits(bits << 16); }
INLINE unsigned to_bf16(real x) { const unsigned bits = bits_of_real(x); return x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16; }
";

/// The helpers of the formats that a program uses, after the dialect's own. It has none if it uses none.
pub(super) fn helpers(program: &Program, dialects_own: &str) -> String {
    let formats = program.narrow_formats();
    let mut text = if formats.is_empty() { String::new() } else { dialects_own.to_owned() };
    for format in formats {
        let (name, bits) = (format.name(), 8 * format.bytes(Precision::Single));
        let from_integer =
            |ty| format!("INLINE real from_{name}(unsigned bits) {{ return (real)({ty})bits; }}\n");
        text += &match format {
            Format::Native | Format::F16 => String::new(),
            Format::Bf16 => BF16.to_owned(),
            Format::I8 => from_integer("signed char"),
            Format::U8 => from_integer("unsigned char"),
            Format::I16 => from_integer("short"),
            Format::U16 => from_integer("unsigned short"),
        };
        let parts = format!("from_{name}(bits), from_{name}(bits >> {bits})");
        let _ = writeln!(
            text,
            "INLINE real2 from_{name}_pair(unsigned bits) {{ return pair({parts}); }}"
        );
        if matches!(format, Format::F16 | Format::Bf16) {
            let both = format!("to_{name}(z.x) | to_{name}(z.y) << {bits}");
            let _ = writeln!(text, "INLINE unsigned to_{name}_pair(real2 z) {{ return {both}; }}");
        }
    }
    text
}

/// The unsigned integer that is as large as a narrow element.
pub(super) fn carrier(address: &Address, ty: Type) -> &'static str {
    match address.element_bytes(ty, Precision::Single) {
        1 => "unsigned char",
        2 => "unsigned short",
        _ => "unsigned",
    }
}

/// A call of the helper that converts `from` or `to` the bits of an element of this type.
pub(super) fn conversion(direction: &str, format: Format, ty: Type, argument: &str) -> String {
    let suffix = if ty == Type::Complex { "_pair" } else { "" };
    format!("{direction}_{}{suffix}({argument})", format.name())
}
