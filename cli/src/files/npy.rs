//! NumPy's `.npy` format, versions 1 to 3: a Python dictionary, then the data.
//!
//! A plain array's dictionary is flat, and is parsed here. The `.npy` crates bring in a general
//! Python parser that needs a C compiler, and `npyz` trusts the sizes that a header claims.

use std::io::{self, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use crossfft::Element;

use super::encoding::{Class, Encoding};
use super::header::{Content, Data, Header, Storage, tuple};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own limit. The header of a plain array takes about a hundred bytes.
const MAX_HEADER_BYTES: u64 = 10_000;

/// Parses what follows the magic string in a file of `size` bytes.
pub(super) fn read_header(mut file: impl Read, size: u64) -> Result<Header> {
    const CUT_SHORT: &str = "the file is cut short inside its header";
    let mut version = [0; 2];
    file.read_exact(&mut version).ok().context(CUT_SHORT)?;
    let width = match version {
        [1, 0] => 2,
        [2 | 3, 0] => 4,
        [major, minor] => bail!(".npy version {major}.{minor} is not supported; 1.0 to 3.0 are"),
    };
    let mut len = [0; 8];
    file.read_exact(&mut len[..width]).ok().context(CUT_SHORT)?;
    let len = u64::from_le_bytes(len);
    let data_offset = 8 + width as u64 + len;
    ensure!(data_offset <= size, "{CUT_SHORT}, which claims {data_offset} bytes of {size}");
    ensure!(len <= MAX_HEADER_BYTES, "the header has {len} bytes; the limit is {MAX_HEADER_BYTES}");
    let mut text = vec![0; len as usize];
    file.read_exact(&mut text)?;

    let text = String::from_utf8_lossy(&text);
    let text = text.trim();
    let broken = || {
        format!(
            "the header is not a dictionary that describes an array: {:.100}",
            text.escape_debug().to_string()
        )
    };
    ensure!(
        !text.contains("[("),
        "structured dtypes are not supported; save one field as a plain array"
    );
    let fields = parse_dictionary(text).with_context(broken)?;
    let field = |name: &str| {
        let entry = fields.iter().find(|entry| entry.0 == name);
        entry.map(|entry| entry.1).with_context(|| format!("the header has no '{name}'"))
    };
    let (descr, shape) = (unquote(field("descr")?).with_context(broken)?, field("shape")?);
    let shape = parse_shape(shape)
        .with_context(|| format!("the header's shape {shape:.100} is not a tuple of lengths"))?;
    let storage = parse_dtype(descr).map(Storage::Array).with_context(|| {
        format!(
            "dtype '{descr:.20}' is not supported; bool, integers, float16 to float64, complex64 \
             and complex128 are"
        )
    })?;
    Ok(Header {
        shape,
        content: Content::Array,
        data: Data::Stored { storage, offset: data_offset },
        column_major: match field("fortran_order")? {
            "True" => true,
            "False" => false,
            other => bail!("the header's fortran_order is {other:.20}, not True or False"),
        },
        warnings: Vec::new(),
    })
}

/// Each key with the text of its value, which is a string, a word or a flat tuple.
fn parse_dictionary(text: &str) -> Option<Vec<(&str, &str)>> {
    let mut rest = text.strip_prefix('{')?.strip_suffix('}')?.trim();
    let mut fields = Vec::new();
    while !rest.is_empty() {
        let (key, tail) = rest.split_once(':')?;
        let tail = tail.trim_start();
        let end = match tail.starts_with('(') {
            true => tail.find(')')? + 1,
            false => tail.find(',').unwrap_or(tail.len()),
        };
        fields.push((unquote(key.trim())?, tail[..end].trim_end()));
        rest = tail[end..].trim_start();
        rest = if rest.is_empty() { rest } else { rest.strip_prefix(',')?.trim_start() };
    }
    Some(fields)
}

fn unquote(text: &str) -> Option<&str> {
    ['\'', '"'].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

fn parse_shape(text: &str) -> Option<Vec<usize>> {
    let lengths = text.strip_prefix('(')?.strip_suffix(')')?.trim().split_terminator(',');
    // Python 2 wrote some lengths as `3L`.
    lengths.map(|length| length.trim().trim_end_matches('L').parse().ok()).collect()
}

fn parse_dtype(descr: &str) -> Option<Encoding> {
    let (big_endian, code) = match descr.split_at_checked(1)? {
        ("<", code) => (false, code),
        (">", code) => (true, code),
        ("|" | "=", code) => (cfg!(target_endian = "big"), code),
        _ => (cfg!(target_endian = "big"), descr),
    };
    let (letter, bytes) = code.split_at_checked(1)?;
    let class = match letter {
        "b" => Class::Bool,
        "i" => Class::Signed,
        "u" => Class::Unsigned,
        "f" => Class::Float,
        "c" => Class::Complex,
        _ => return None,
    };
    Encoding::new(class, bytes.parse().ok()?, big_endian)
}

/// NumPy's name for an element type, such as `complex64`.
pub fn dtype_name<E: Element>() -> String {
    format!("{}{}", if E::IS_COMPLEX { "complex" } else { "float" }, 8 * size_of::<E>())
}

/// Writes a row-major array in version 1 of the format.
pub fn write<E: Element>(file: &mut dyn Write, shape: &[usize], values: &[E]) -> io::Result<()> {
    let order = if cfg!(target_endian = "big") { '>' } else { '<' };
    let letter = if E::IS_COMPLEX { 'c' } else { 'f' };
    let dictionary = format!(
        "{{'descr': '{order}{letter}{}', 'fortran_order': False, 'shape': {}, }}",
        size_of::<E>(),
        tuple(shape)
    );
    // The data starts at a multiple of 64, after ten bytes, the dictionary and a newline.
    let padded = (dictionary.len() + 11).next_multiple_of(64) - 11;
    let len = u16::try_from(padded + 1).map_err(io::Error::other)?;
    let text = format!("{dictionary:padded$}\n");
    file.write_all(&[MAGIC, &[1, 0], &len.to_le_bytes(), text.as_bytes()].concat())?;
    file.write_all(bytemuck::cast_slice(values))
}
