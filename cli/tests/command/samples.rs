//! Files made byte by byte, as other programs write them.

/// A `.npy` file with any text as its header.
pub fn framed(version: u8, header: &str, data: &[u8]) -> Vec<u8> {
    let len = (header.len() as u32 + 1).to_le_bytes();
    let len = &len[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], len, header.as_bytes(), b"\n", data].concat()
}

pub fn npy(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    framed(1, &format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}"), data)
}

pub fn doubles(shape: &str, values: &[f64]) -> Vec<u8> {
    npy("<f8", shape, &values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
}

/// The format of a WAV file at 8 kHz.
#[derive(Clone, Copy)]
pub struct Wav {
    pub code: u16,
    pub channels: u16,
    pub bits: u16,
    pub extensible: bool,
}

pub const PCM_16: Wav = Wav { code: 1, channels: 1, bits: 16, extensible: false };

impl Wav {
    /// A whole file, with a chunk of odd length before the samples.
    pub fn file(self, data: &[u8]) -> Vec<u8> {
        let Self { code, channels, bits, extensible } = self;
        let (frame, padded) = (channels * bits.div_ceil(8), bits.next_multiple_of(8));
        let rate = 8000 * u32::from(frame);
        let mut words =
            vec![code, channels, 8000, 0, rate as u16, (rate >> 16) as u16, frame, bits];
        if extensible {
            (words[0], words[7]) = (0xfffe, padded);
            words.extend([22, bits, 0, 0, code, 0, 0, 0x10, 0x80, 0xaa00, 0x3800, 0x719b]);
        }
        let format: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let chunk = |id: &[u8], body: &[u8]| {
            [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
        };
        let chunks = [chunk(b"fmt ", &format), chunk(b"note", b"odd"), chunk(b"data", data)];
        chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
    }
}

/// Half a second of a tone at half of full scale.
pub fn tone(hertz: f64) -> Vec<u8> {
    let sample =
        |n| (16384.0 * (std::f64::consts::TAU * hertz * f64::from(n) / 8000.0).sin()) as i16;
    PCM_16.file(&(0..4000).flat_map(|n| sample(n).to_le_bytes()).collect::<Vec<_>>())
}

/// One channel of 32-bit floats.
pub fn floats(rate: u32, samples: &[f32]) -> Vec<u8> {
    let data: Vec<_> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    let mut file = Wav { code: 3, bits: 32, ..PCM_16 }.file(&data);
    file[24..32].copy_from_slice(&[rate, 4 * rate].map(u32::to_le_bytes).concat());
    file
}

/// Two seconds at 48 kHz of 50 Hz, and of 60 Hz at half of its amplitude.
pub fn hum() -> Vec<u8> {
    let wave = |hertz: f64, n| (std::f64::consts::TAU * hertz * f64::from(n) / 48_000.0).sin();
    let sample = |n| (0.4 * wave(50.0, n) + 0.2 * wave(60.0, n)) as f32;
    floats(48_000, &(0..96_000).map(sample).collect::<Vec<_>>())
}
