//! A spectrogram of the size of a picture, however long its sound is.
//!
//! Each column is the greatest power of a few frames, so that no click is lost. The frames stay on
//! the device, and only the columns are read back.

use crossfft::expr::shaped;
use crossfft::{Buffer, Complex32, Device, Error, Ops, Result, Stft};
use wasm_bindgen::prelude::*;

const HOPS_IN_A_FRAME: usize = 4;
/// A long sound goes through in pieces whose spectra have about this many bins, or 16 MiB. That is
/// well within the 128 MiB that every WebGPU device can bind.
const BINS_IN_A_PIECE: usize = 1 << 21;
/// The power that silence is shown as: -200 dB.
const LEAST_POWER: f32 = 1e-20;

/// Levels in dB, of which 0 is that of a tone at full scale.
#[wasm_bindgen]
#[derive(Debug)]
pub struct Spectrogram {
    /// The columns, which run along time.
    #[wasm_bindgen(readonly)]
    pub columns: usize,
    /// The bins of a column, from frequency zero up.
    #[wasm_bindgen(readonly)]
    pub bins: usize,
    /// The samples from one column to the next.
    #[wasm_bindgen(readonly)]
    pub stride: usize,
    /// One column after another.
    #[wasm_bindgen(readonly, getter_with_clone)]
    pub levels: Vec<f32>,
}

impl Spectrogram {
    /// Frames have a Hann window. Frame `t` is centred on sample `t * hop`, with zeros past the ends.
    pub(crate) async fn new(
        device: &Device,
        sound: &[f32],
        frame: usize,
        max_columns: usize,
    ) -> Result<Self> {
        if frame < HOPS_IN_A_FRAME || max_columns == 0 {
            let least = HOPS_IN_A_FRAME;
            return Err(Error::Invalid(format!(
                "it takes a frame of {least} or more, and a column"
            )));
        }
        let (hop, bins) = (frame / HOPS_IN_A_FRAME, frame / 2 + 1);
        let frames = sound.len() / hop + 1;
        let frames_in_a_column = frames.div_ceil(max_columns);
        let (columns, stride) = (frames.div_ceil(frames_in_a_column), frames_in_a_column * hop);
        let columns_in_a_piece = (BINS_IN_A_PIECE / frames_in_a_column / bins).clamp(1, columns);

        let mut piece = vec![0.0; columns_in_a_piece * stride - hop + frame];
        let stft = Stft::new([piece.len()], frame, hop).centered(false);
        let (mut stft, mut ops) = (stft.plan::<f32, _>(device)?, Ops::new(device));
        let mut samples = Buffer::<f32>::zeros(device, piece.len())?;
        let mut spectra = Buffer::<Complex32>::zeros(device, stft.spectrum_len())?;
        let mut peaks = Buffer::<f32>::zeros(device, columns_in_a_piece * bins)?;
        // The weights of the window sum to half a frame, and a real tone is shared by two bins.
        let to_full_scale = (4.0 / frame as f32).powi(2);

        let mut levels = Vec::new();
        for column in (0..columns).step_by(columns_in_a_piece) {
            copy_padded(sound, column * stride, frame / 2, &mut piece);
            samples.write(&piece)?;
            stft.forward_into(&samples, &mut spectra)?;
            let from = shaped(&spectra, [columns_in_a_piece, frames_in_a_column, bins]);
            let to = shaped(&mut peaks, [columns_in_a_piece, 1, bins]);
            ops.max_into(from, to, |bin| bin.norm_sqr())?;
            ops.map(&mut peaks, |power| (power * to_full_scale).max(LEAST_POWER).log10() * 10.0)?;
            levels.extend(peaks.to_vec_async().await?);
        }
        levels.truncate(columns * bins);
        Ok(Self { columns, bins, stride, levels })
    }
}

/// Fills `piece` from `start` on, in a sound that has `padding` zeros before it and any number after.
fn copy_padded(sound: &[f32], start: usize, padding: usize, piece: &mut [f32]) {
    let rest = sound.get(start.saturating_sub(padding)..).unwrap_or_default();
    piece.fill(0.0);
    piece
        .iter_mut()
        .skip(padding.saturating_sub(start))
        .zip(rest)
        .for_each(|(to, from)| *to = *from);
}
