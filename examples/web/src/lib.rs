//! What the page calls: a device, and spectrograms on it.
//!
//! A browser cannot block, so opening a device and reading a buffer are `async` here. All the rest
//! is as in any other program.

#![cfg(target_arch = "wasm32")]

#[cfg(feature = "cross-check")]
mod cross_check;
mod spectrogram;

use crossfft::{Device, Error};
use wasm_bindgen::prelude::*;

use spectrogram::Spectrogram;

/// The device that spectrograms are computed on.
#[wasm_bindgen]
#[derive(Debug)]
pub struct Analyser {
    device: Device,
    why_not_webgpu: Option<String>,
}

#[wasm_bindgen]
impl Analyser {
    /// Opens WebGPU, or else the CPU.
    pub async fn open() -> Self {
        let reason = match Device::open_async("wgpu").await {
            Ok(device) => return Self { device, why_not_webgpu: None },
            Err(Error::Unavailable { reason, .. }) => reason,
            Err(error) => error.to_string(),
        };
        Self { device: Device::cpu(), why_not_webgpu: Some(reason) }
    }

    /// The reason, if the device is the CPU.
    #[wasm_bindgen(getter, js_name = whyNotWebGpu)]
    pub fn why_not_webgpu(&self) -> Option<String> {
        self.why_not_webgpu.clone()
    }

    /// The spectrogram of a sound in at most `max_columns`, from frames of `frame` samples.
    pub async fn spectrogram(
        &self,
        samples: Vec<f32>,
        frame: usize,
        max_columns: usize,
    ) -> Result<Spectrogram, JsError> {
        Ok(Spectrogram::new(&self.device, &samples, frame, max_columns).await?)
    }
}
