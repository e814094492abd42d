//! What a file holds and where, whatever its format.

use anyhow::{Context, Result};
use crossfft::Precision;

use super::encoding::Encoding;
use super::sound::Codec;

#[derive(Debug)]
pub struct Header {
    pub shape: Vec<usize>,
    /// Frames in a second, if the file is sound.
    pub sample_rate: Option<f64>,
    pub(super) storage: Storage,
    /// Whether the first index is the one that varies fastest in the file.
    pub(super) column_major: bool,
    pub(super) data_offset: u64,
    /// What is wrong with the file, but leaves its data in no doubt.
    pub warnings: Vec<String>,
}

impl Header {
    /// The sample rate, if this axis is the time of a sound.
    pub fn rate_along(&self, axis: usize) -> Option<f64> {
        self.sample_rate.filter(|_| axis + 1 == self.shape.len())
    }

    pub fn is_complex(&self) -> bool {
        matches!(self.storage, Storage::Array(encoding) if encoding.is_complex())
    }

    /// The precision that this data is transformed in.
    pub fn precision(&self) -> Precision {
        match self.storage {
            Storage::Array(encoding) => encoding.precision(),
            Storage::Sound(codec) => codec.precision(),
        }
    }
}

/// How each element is stored.
#[derive(Clone, Copy, Debug)]
pub(super) enum Storage {
    Array(Encoding),
    Sound(Codec),
}

impl Storage {
    /// The size of an element.
    pub fn bytes(self) -> usize {
        match self {
            Self::Array(encoding) => encoding.bytes(),
            Self::Sound(codec) => codec.bytes,
        }
    }

    /// Replaces `numbers` by those in `bytes`, which it may reorder.
    pub fn decode(self, bytes: &mut [u8], numbers: &mut Vec<f64>) -> Result<()> {
        match self {
            Self::Array(encoding) => encoding.decode(bytes, numbers),
            Self::Sound(codec) => codec.decode(bytes, numbers)?,
        }
        Ok(())
    }
}

/// The size of a packed array. Even an empty one must have lengths whose product fits.
pub fn byte_count(shape: &[usize], element_bytes: usize) -> Result<usize> {
    let bytes = shape.iter().try_fold(element_bytes, |bytes, &len| bytes.checked_mul(len.max(1)));
    let bytes = bytes.with_context(|| format!("the size of shape {} overflows", tuple(shape)))?;
    Ok(if shape.contains(&0) { 0 } else { bytes })
}

/// A shape as Python prints it.
pub fn tuple(shape: &[usize]) -> String {
    let lengths: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}
