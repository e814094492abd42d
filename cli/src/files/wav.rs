//! WAV files as arrays of shape (frames) or (channels, frames). `waveadapter` walks the chunks.

use std::io::{Read, Seek};

use anyhow::{Context, Result, bail, ensure};
use waveadapter::WavError;

use super::Header;
use super::encoding::{Class, Encoding};

const PCM: u16 = 1;
const FLOAT: u16 = 3;

/// Parses the header of a file of `size` bytes.
pub(super) fn read_header(file: impl Read + Seek, size: u64) -> Result<Header> {
    let params = match waveadapter::header::read_wav_header(file) {
        Ok(params) => params,
        Err(WavError::Io(error)) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            bail!("the file is cut short inside its header")
        }
        Err(WavError::InvalidHeader(cause)) => bail!("the header is broken or cut short: {cause}"),
        Err(error) => bail!("{error}"),
    };
    let format = &params.fmt;
    // An extensible header has the format's code at the start of a GUID.
    let code = format.sub_format().map_or(format.format_code, |g| u16::from_le_bytes([g[0], g[1]]));
    let class = match code {
        PCM => Class::Pcm,
        FLOAT => Class::Float,
        _ => bail!("WAV format {code:#06x} is not supported; PCM and floating point are"),
    };
    // A sample of 12 or 20 bits lies at the top of its bytes, so those alone give the scale.
    let (channels, frame) = (params.channels(), usize::from(format.block_align));
    let bits = usize::from(format.bits_per_sample);
    ensure!(
        bits > 0 && frame.is_multiple_of(channels) && frame >= channels * bits.div_ceil(8),
        "the header is broken: {channels} channels of {bits} bits do not make a frame of {frame} bytes"
    );
    let encoding = Encoding::new(class, frame / channels, false)
        .filter(|_| class == Class::Pcm || bits == 8 * frame / channels && bits >= 32)
        .with_context(|| {
            format!(
                "{bits}-bit samples are not supported; 8 to 32-bit PCM and 32 or 64-bit float are"
            )
        })?;
    ensure!(format.sample_rate > 0, "the header is broken: the sample rate is 0");

    // A recorder that writes to a pipe cannot go back to fill in the length.
    let streamed = params.length_is_unknown();
    let bytes = if streamed { size.saturating_sub(params.data_offset) } else { params.data_length };
    let frames = usize::try_from(bytes / frame as u64)?;
    ensure!(frames > 0, "the file holds no samples");
    Ok(Header {
        shape: if channels == 1 { vec![frames] } else { vec![channels, frames] },
        sample_rate: Some(format.sample_rate.into()),
        encoding,
        column_major: channels > 1,
        data_offset: params.data_offset,
    })
}
