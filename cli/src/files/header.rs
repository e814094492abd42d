//! What a file holds and where, whatever its format.

use anyhow::{Context, Result, ensure};
use crossfft::Precision;

use super::encoding::Encoding;
use super::sound::Codec;

#[derive(Debug)]
pub struct Header {
    pub shape: Vec<usize>,
    pub content: Content,
    pub(super) data: Data,
    /// Whether the first index is the one that varies fastest in the data.
    pub(super) column_major: bool,
    /// What is wrong with the file, but leaves its data in no doubt.
    pub warnings: Vec<String>,
}

/// What the dimensions of a file's array are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// The file does not say.
    Array,
    /// (frames) or (channels, frames), with `rate` frames in a second.
    Sound { rate: u32 },
    /// (height, width) or (height, width, 3), from a file of 16 bits a value if it is `deep`.
    Image { deep: bool },
}

#[derive(Debug)]
pub(super) enum Data {
    /// Elements of one size, which lie in the file from `offset` on.
    Stored { storage: Storage, offset: u64 },
    /// The contents of a compressed file, which only decoding can measure and vouch for.
    Decoded(Vec<f32>),
}

impl Header {
    /// A sound whose channels are interleaved in `data`.
    pub(super) fn sound(channels: usize, frames: usize, rate: u32, data: Data) -> Result<Self> {
        ensure!(rate > 0, "the header is broken: the sample rate is 0");
        ensure!(frames > 0, "the file holds no samples");
        Ok(Self {
            shape: if channels == 1 { vec![frames] } else { vec![channels, frames] },
            content: Content::Sound { rate },
            data,
            column_major: channels > 1,
            warnings: Vec::new(),
        })
    }

    pub fn is_image(&self) -> bool {
        matches!(self.content, Content::Image { .. })
    }

    pub fn is_complex(&self) -> bool {
        matches!(self.data, Data::Stored { storage: Storage::Array(e), .. } if e.is_complex())
    }

    /// The precision that this data is transformed in.
    pub fn precision(&self) -> Precision {
        match self.data {
            Data::Stored { storage: Storage::Array(encoding), .. } => encoding.precision(),
            Data::Stored { storage: Storage::Sound(codec), .. } => codec.precision(),
            Data::Decoded(_) => Precision::Single,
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

/// The index of the element that is at `offset` in a row-major array.
pub fn unravel(mut offset: usize, shape: &[usize], index: &mut [usize]) {
    for (place, len) in index.iter_mut().zip(shape).rev() {
        (*place, offset) = (offset % len, offset / len);
    }
}
