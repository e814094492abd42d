//! WAV files as arrays of shape (frames) or (channels, frames).
//!
//! `waveadapter` walks the chunks. Symphonia's own reader takes neither RF64 nor samples of 12 or 20
//! bits, and does not give the fields, which are held against each other here.

use std::io::{Read, Seek, SeekFrom};
use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use symphonia::core::codecs::audio::well_known as codecs;
use waveadapter::WavError;
use waveadapter::header::{FmtChunk, WavParams};

use super::header::{Header, Storage};
use super::sound::Codec;

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;

/// A program that writes to a pipe cannot go back to fill in the data size, and leaves the largest
/// that it dares. These are the sizes next to 2 GiB; SoX rounds its own down to whole frames.
const PLACEHOLDERS: RangeInclusive<u64> = 0x7ffe_f000..=0x8000_0000;
/// The RIFF size counts all but the chunk's name and the size itself.
const RIFF_HEADER_BYTES: u64 = 8;

/// Parses the header of a file of `size` bytes.
pub(super) fn read_header(mut file: impl Read + Seek, size: u64) -> Result<Header> {
    let params = match waveadapter::header::read_wav_header(&mut file) {
        Ok(params) => params,
        Err(WavError::Io(error)) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            bail!("the file is cut short inside its header")
        }
        Err(WavError::InvalidHeader(cause)) => bail!("the header is broken or cut short: {cause}"),
        Err(error) => bail!("{error}"),
    };
    let mut riff_size = [0; 4];
    file.seek(SeekFrom::Start(4))?;
    file.read_exact(&mut riff_size)?;

    let (format, mut warnings) = (&params.fmt, Vec::new());
    let codec = codec(format)?;
    check_format(format, codec, &mut warnings)?;
    let bytes = data_bytes(&params, u32::from_le_bytes(riff_size).into(), size, &mut warnings)?;
    let (channels, frames) =
        (params.channels(), usize::try_from(bytes / u64::from(format.block_align))?);
    ensure!(frames > 0, "the file holds no samples");
    Ok(Header {
        shape: if channels == 1 { vec![frames] } else { vec![channels, frames] },
        sample_rate: Some(format.sample_rate.into()),
        storage: Storage::Sound(codec),
        column_major: channels > 1,
        data_offset: params.data_offset,
        warnings,
    })
}

fn codec(format: &FmtChunk) -> Result<Codec> {
    // An extensible header has the format's code at the start of a GUID.
    let code = format.sub_format().map_or(format.format_code, |g| u16::from_le_bytes([g[0], g[1]]));
    ensure!(
        [PCM, FLOAT, A_LAW, MU_LAW].contains(&code),
        "WAV format {code:#06x} is not supported; PCM, floating point, A-law and µ-law are"
    );
    let bits = format.bits_per_sample;
    let id = match (code, bits) {
        // A sample of 12 or 20 bits lies at the top of its bytes, so those alone give the scale.
        (PCM, 1..=8) => Some(codecs::CODEC_ID_PCM_U8),
        (PCM, 9..=16) => Some(codecs::CODEC_ID_PCM_S16LE),
        (PCM, 17..=24) => Some(codecs::CODEC_ID_PCM_S24LE),
        (PCM, 25..=32) => Some(codecs::CODEC_ID_PCM_S32LE),
        (FLOAT, 32) => Some(codecs::CODEC_ID_PCM_F32LE),
        (FLOAT, 64) => Some(codecs::CODEC_ID_PCM_F64LE),
        (A_LAW, 8) => Some(codecs::CODEC_ID_PCM_ALAW),
        (MU_LAW, 8) => Some(codecs::CODEC_ID_PCM_MULAW),
        _ => None,
    };
    let id = id.with_context(|| {
        format!(
            "samples of {bits} bits are not supported; PCM has up to 32, floating point 32 or 64, and \
             A-law and µ-law 8"
        )
    })?;
    Ok(Codec { id, bytes: bits.div_ceil(8).into() })
}

/// Fails if the fields leave the samples in doubt, and warns if they disagree otherwise.
fn check_format(format: &FmtChunk, codec: Codec, warnings: &mut Vec<String>) -> Result<()> {
    let &FmtChunk { channels, sample_rate, byte_rate, block_align, bits_per_sample, .. } = format;
    ensure!(sample_rate > 0, "the header is broken: the sample rate is 0");
    let frame = usize::from(channels) * codec.bytes;
    ensure!(
        frame == usize::from(block_align),
        "the header contradicts itself: its block align is {block_align} bytes, but its channels \
         ({channels}) and bits per sample ({bits_per_sample}) make {frame}, and its byte rate is \
         {byte_rate} at a sample rate of {sample_rate}; convert it with the format given by hand"
    );
    if u64::from(byte_rate) != u64::from(sample_rate) * u64::from(block_align) {
        warnings.push(format!(
            "its byte rate, {byte_rate}, is not its sample rate of {sample_rate} times its block \
             align of {block_align}; the sample rate is used"
        ));
    }
    Ok(())
}

/// The bytes of samples, in a file of `size` bytes.
fn data_bytes(
    params: &WavParams,
    riff_size: u64,
    size: u64,
    warnings: &mut Vec<String>,
) -> Result<u64> {
    let (claimed, held) = (params.data_length, size.saturating_sub(params.data_offset));
    // Others leave both sizes as they were before the first sample.
    let was_never_set = claimed == 0 && riff_size + RIFF_HEADER_BYTES <= params.data_offset;
    if params.length_is_unknown()
        || was_never_set
        || claimed > held && PLACEHOLDERS.contains(&claimed)
    {
        return Ok(held);
    }
    if claimed > held {
        // If the RIFF size fits the file, nothing has been lost, and only the data size is wrong.
        ensure!(
            riff_size + RIFF_HEADER_BYTES <= size,
            "the file is cut short: its data size is {claimed} bytes, but it holds {held}"
        );
        warnings
            .push(format!("its data size is {claimed} bytes, but it holds {held}, which are used"));
    }
    Ok(claimed.min(held))
}
