//! FLAC and Ogg files as arrays of shape (frames) or (channels, frames). Symphonia decodes them.
//!
//! Being made for players, it passes over a damaged stretch in silence. That would move every later
//! sample, so the samples are counted here against what the file says that it has.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use anyhow::{Context, Result, anyhow, ensure};
use symphonia::core::codecs::audio::{AudioDecoder, well_known};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::FORMAT_ID_FLAC;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;

use super::header::{Data, Header};
use super::{FORMATS, max_decoded_values, unknown_format};

/// The samples so far, with their channels interleaved.
#[derive(Default)]
struct Sound {
    samples: Vec<f32>,
    /// The channels and the rate, once a sample has been seen.
    form: Option<(usize, u32)>,
    /// The last packet, if the stream did not give its length.
    unvouched_end: Option<Box<[u8]>>,
}

/// What follows a stream. Ogg files that are joined end to end make one file of several.
#[derive(PartialEq)]
enum Next {
    Stream,
    Nothing,
}

pub(super) fn read(mut file: &File) -> Result<Header> {
    file.rewind()?;
    let stream = MediaSourceStream::new(Box::new(file.try_clone()?), Default::default());
    let mut reader = symphonia::default::get_probe()
        .probe(&Hint::new(), stream, Default::default(), Default::default())
        .map_err(explain)?;
    let mut sound = Sound::default();
    while sound.append_stream(reader.as_mut())? == Next::Stream {}
    let (channels, rate) = sound.form.context("the file holds no samples")?;
    let frames = sound.samples.len() / channels;
    let mut header = Header::sound(channels, frames, rate, Data::Decoded(sound.samples))?;
    // FLAC that was written to a pipe has no length, nor any mark at its end.
    if let (FORMAT_ID_FLAC, Some(packet)) = (reader.format_info().format, sound.unvouched_end)
        && !ends_with(file, &packet)?
    {
        header.warnings.push(format!(
            "it is cut short or damaged after its first {frames} samples, which are used"
        ));
    }
    Ok(header)
}

fn ends_with(mut file: &File, bytes: &[u8]) -> io::Result<bool> {
    let mut end = Vec::new();
    file.seek(SeekFrom::End(-(bytes.len() as i64)))?;
    file.read_to_end(&mut end)?;
    Ok(end == bytes)
}

impl Sound {
    fn append_stream(&mut self, reader: &mut dyn FormatReader) -> Result<Next> {
        let track = reader.default_track(TrackType::Audio).ok_or_else(unknown_format)?.clone();
        let mut decoder = decoder(&track)?;
        // A stream that was recorded from a broadcast counts its time from the start of that.
        let start = track.start_ts.get().saturating_add(track.delay.unwrap_or(0).into()).max(0);
        let (limit, mut block) = (max_decoded_values(), Vec::new());
        let (mut frames, mut expected_start) = (0, Some(start));
        let next = loop {
            let packet = match reader.next_packet() {
                Ok(Some(packet)) if packet.track_id == track.id => packet,
                Ok(Some(_)) => continue,
                Ok(None) => break Next::Nothing,
                Err(Error::ResetRequired) => break Next::Stream,
                Err(error) => return Err(explain(error)),
            };
            ensure!(
                expected_start.is_none_or(|start| packet.pts.get() <= start),
                "the file is damaged: samples are missing after the first {frames}"
            );
            expected_start = packet.pts.get().checked_add_unsigned(packet.block_dur().get());

            let decoded = decoder.decode(&packet).map_err(explain)?;
            self.keep_form((decoded.spec().channels().count(), decoded.spec().rate()))?;
            frames += decoded.frames() as u64;
            decoded.copy_to_vec_interleaved(&mut block);
            ensure!(
                self.samples.len() as u64 <= limit && self.samples.try_reserve(block.len()).is_ok(),
                "not enough memory: the sound has more than {} samples",
                self.samples.len()
            );
            self.samples.extend(&block);
            self.unvouched_end = track.num_frames.is_none().then_some(packet.data);
        };
        if let Some(end) = track.num_frames {
            let claimed = end.saturating_sub(start.cast_unsigned());
            ensure!(
                frames >= claimed,
                "the file is cut short or damaged: it claims {claimed} samples, but holds {frames}"
            );
        }
        Ok(next)
    }

    fn keep_form(&mut self, form: (usize, u32)) -> Result<()> {
        let (first, (channels, rate)) = (*self.form.get_or_insert(form), form);
        ensure!(channels > 0, "the header is broken: it has zero channels");
        ensure!(
            first == form,
            "the sound changes from {} channels at {} Hz to {channels} at {rate} Hz; split it there",
            first.0,
            first.1
        );
        Ok(())
    }
}

fn decoder(track: &Track) -> Result<Box<dyn AudioDecoder>> {
    let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio());
    let parameters = parameters.ok_or_else(unknown_format)?;
    ensure!(parameters.codec != well_known::CODEC_ID_OPUS, "Opus is not supported; {FORMATS}");
    symphonia::default::get_codecs()
        .make_audio_decoder(parameters, &Default::default())
        .map_err(explain)
}

fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            anyhow!("the file is cut short")
        }
        Error::Unsupported(_) => unknown_format(),
        Error::DecodeError(cause) => anyhow!("the file is damaged: {cause}"),
        other => other.into(),
    }
}
