//! Samples of sound as numbers, which for integers are scaled to [-1, 1). Symphonia decodes them.

use anyhow::Result;
use crossfft::Precision;
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, well_known};
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

/// A codec whose samples all have one size.
#[derive(Clone, Copy, Debug)]
pub struct Codec {
    pub id: AudioCodecId,
    /// The size of a sample.
    pub bytes: usize,
}

impl Codec {
    pub fn precision(self) -> Precision {
        if self.id == well_known::CODEC_ID_PCM_F64LE {
            Precision::Double
        } else {
            Precision::Single
        }
    }

    /// Replaces `numbers` by the samples in `bytes`, in their order.
    pub fn decode(self, bytes: &[u8], numbers: &mut Vec<f64>) -> Result<()> {
        // Each sample stands alone, so neither the rate nor the channels make a difference.
        let mut parameters = AudioCodecParameters::new();
        parameters.for_codec(self.id).with_sample_rate(1).with_channels(Channels::Discrete(1));
        let mut decoder = symphonia::default::get_codecs()
            .make_audio_decoder(&parameters, &Default::default())?;
        let packet = PacketRef::new(0, Timestamp::ZERO, Duration::ZERO, bytes);
        decoder.decode_ref(&packet)?.copy_to_vec_interleaved(numbers);
        Ok(())
    }
}
