//! WAV files as arrays of shape (frames) or (channels, frames).
//!
//! `waveadapter` walks the chunks. Symphonia's own reader takes neither RF64 nor samples of 12 or 20
//! bits, and does not give the fields, which are held against each other here.

use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use symphonia::core::codecs::audio::well_known as codecs;
use waveadapter::{FmtChunk, SampleFormat, WavError, WavParams, WavSpec, WavWriter};

use super::header::{Data, Header, Storage};
use super::sound::Codec;
use super::{CHUNK, FORMATS};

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
    let frames = usize::try_from(bytes / u64::from(format.block_align))?;
    let data = Data::Stored { storage: Storage::Sound(codec), offset: params.data_offset };
    Ok(Header { warnings, ..Header::sound(params.channels(), frames, format.sample_rate, data)? })
}

fn codec(format: &FmtChunk) -> Result<Codec> {
    // An extensible header has the format's code at the start of a GUID.
    let code = format.sub_format().map_or(format.format_code, |g| u16::from_le_bytes([g[0], g[1]]));
    ensure!(
        [PCM, FLOAT, A_LAW, MU_LAW].contains(&code),
        "WAV format {code:#06x} is not supported; {FORMATS}"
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

/// The form of a sound that is to be written, as 32-bit floats.
#[derive(Debug)]
pub struct Writer {
    spec: WavSpec,
    frames: usize,
}

impl Writer {
    /// Fails if a header cannot hold these numbers.
    pub fn new(channels: usize, frames: usize, rate: f64) -> Result<Self> {
        ensure!(
            rate.fract() == 0.0 && rate <= u32::MAX.into(),
            "a WAV's rate is a whole number of 32 bits, which {rate} is not"
        );
        let spec = WavSpec::new(channels, rate as usize, SampleFormat::F32);
        FmtChunk::for_spec(&spec)
            .with_context(|| format!("a WAV cannot hold {channels} channels at {rate} Hz"))?;
        Ok(Self { spec, frames })
    }

    /// Writes each `sample(channel, frame)`, as RF64 if a RIFF file cannot hold them all.
    pub fn write(
        &self,
        file: impl Write + Seek,
        sample: &dyn Fn(usize, usize) -> f32,
    ) -> Result<()> {
        /// 4 GiB, less room for the header.
        const MAX_RIFF_SAMPLES: usize = (u32::MAX as usize - 1024) / size_of::<f32>();
        let channels = self.spec.channels;
        let mut writer = match channels * self.frames <= MAX_RIFF_SAMPLES {
            true => WavWriter::new(file, self.spec)?,
            false => WavWriter::new_rf64(file, self.spec)?,
        };
        let (mut bytes, step) = (Vec::new(), CHUNK.div_ceil(channels));
        for first in (0..self.frames).step_by(step) {
            bytes.clear();
            for frame in first..self.frames.min(first + step) {
                bytes.extend((0..channels).flat_map(|at| sample(at, frame).to_le_bytes()));
            }
            writer.write_raw_interleaved(&bytes)?;
        }
        writer.finalize()?;
        Ok(())
    }
}
