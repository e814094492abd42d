//! Every sort of file is read as the numbers that it holds.

use crossfft::Complex64;

use crate::samples::{PCM_16, Wav, doubles, framed, npy};
use crate::sandbox::{Array, Sandbox};

/// What the command reads from a file, seen through a convolution with a single-precision 1.
pub fn read(file: Vec<u8>) -> Array {
    let one = npy("<f4", "(1,)", &1f32.to_le_bytes());
    Sandbox::with("in", file).and("one", one).result("convolve in one")
}

#[test]
fn every_dtype_in_both_byte_orders() {
    let dtypes: [(&str, &[u8], &str, Complex64); 15] = [
        ("b1", &[1], "f8", 1.0.into()),
        ("i1", &(-100i8).to_le_bytes(), "f8", (-100.0).into()),
        ("u1", &[200], "f8", 200.0.into()),
        ("i2", &(-30_000i16).to_le_bytes(), "f8", (-3e4).into()),
        ("u2", &60_000u16.to_le_bytes(), "f8", 6e4.into()),
        ("i4", &(-2_000_000_001i32).to_le_bytes(), "f8", (-2_000_000_001.0).into()),
        ("u4", &4_000_000_001u32.to_le_bytes(), "f8", 4_000_000_001.0.into()),
        ("i8", &(-9_000_000_000_000_000_000i64).to_le_bytes(), "f8", (-9e18).into()),
        ("u8", &18_000_000_000_000_000_000u64.to_le_bytes(), "f8", 18e18.into()),
        ("f2", &0xc248u16.to_le_bytes(), "f4", (-3.140625).into()),
        ("f2", &0x03ffu16.to_le_bytes(), "f4", (1023.0 / 16_777_216.0).into()),
        ("f4", &1.25f32.to_le_bytes(), "f4", 1.25.into()),
        ("f8", &0.1f64.to_le_bytes(), "f8", 0.1.into()),
        ("c8", &[1.5f32, -2.0].map(f32::to_le_bytes).concat(), "c8", Complex64::new(1.5, -2.0)),
        ("c16", &[0.1, 0.2].map(f64::to_le_bytes).concat(), "c16", Complex64::new(0.1, 0.2)),
    ];
    for (code, bytes, result, value) in dtypes {
        let mut swapped = bytes.to_vec();
        let parts = if code.starts_with('c') { 2 } else { 1 };
        swapped.chunks_mut(bytes.len() / parts).for_each(<[u8]>::reverse);
        for (order, bytes) in [('<', bytes), ('>', &swapped)] {
            let array = read(npy(&format!("{order}{code}"), "(1,)", bytes));
            assert_eq!(
                (array.form, array.values),
                (format!("{result} (1,)"), vec![value]),
                "{order}{code}"
            );
        }
    }
}

#[test]
fn fortran_order_in_every_header_version() {
    let data: Vec<u8> = (0..12).map(|at| at % 2 * 6 + at / 2 % 3 * 2 + at / 6).collect();
    let expected: Vec<f64> = (0..12).map(f64::from).collect();
    for (version, header) in [
        (1, "{'descr': '|u1', 'fortran_order': True, 'shape': (2L, 3L, 2L), }   "),
        (2, "{'shape':(2,3,2),'fortran_order':True,'descr':'|u1'}"),
        (3, r#"{"descr": "|u1", "fortran_order": True, "shape": (2, 3, 2, ), }"#),
    ] {
        read(framed(version, header, &data)).is("f8 (2, 3, 2)", &expected);
    }
}

#[test]
fn an_empty_batch_gives_an_empty_result() {
    let sandbox = Sandbox::with("in", doubles("(0, 2, 16)", &[]));
    sandbox.result("rfft in --axes -1").is::<f64>("c16 (0, 2, 9)", &[]);
}

#[test]
fn an_empty_axis_that_is_padded_gives_zeros() {
    let sandbox = Sandbox::with("in", doubles("(3, 0)", &[]));
    sandbox.result("rfft in --shape 8").is("c16 (3, 5)", &[0.0; 15]);
}

#[test]
fn every_sample_format_with_both_headers() {
    let formats: [(u16, u16, &[u8], &str); 8] = [
        (1, 8, &[0, 192], "f4"),
        (1, 12, &[0, 0x80, 0, 0x40], "f4"),
        (1, 16, &[0, 0x80, 0, 0x40], "f4"),
        (1, 20, &[0, 0, 0x80, 0, 0, 0x40], "f4"),
        (1, 24, &[0, 0, 0x80, 0, 0, 0x40], "f4"),
        (1, 32, &[0, 0, 0, 0x80, 0, 0, 0, 0x40], "f4"),
        (3, 32, &[-1.0, 0.5].map(f32::to_le_bytes).concat(), "f4"),
        (3, 64, &[-1.0, 0.5].map(f64::to_le_bytes).concat(), "f8"),
    ];
    for (code, bits, data, result) in formats {
        for extensible in [false, true] {
            let file = Wav { code, channels: 1, bits, extensible }.file(data);
            read(file).is(&format!("{result} (2,)"), &[-1.0, 0.5]);
        }
    }
}

#[test]
fn telephone_codecs() {
    let read = |code, data| read(Wav { code, bits: 8, ..PCM_16 }.file(data));
    read(6, &[0x2a, 0xd5]).is("f4 (2,)", &[-32256.0 / 32768.0, 8.0 / 32768.0]);
    read(7, &[0x00, 0xfe]).is("f4 (2,)", &[-32124.0 / 32768.0, 8.0 / 32768.0]);
}

#[test]
fn channels_are_rows_and_only_time_is_transformed() {
    let stereo =
        Wav { channels: 2, bits: 8, ..PCM_16 }.file(&[192, 160, 192, 96, 192, 160, 192, 96]);
    Sandbox::with("in", stereo).result("rfft in").is("c8 (2, 3)", &[2.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_wav_written_to_a_pipe_has_the_length_of_its_file() {
    let mut file = PCM_16.file(&[0, 0x40, 0, 0xc0]);
    let data_length = file.len() - 8;
    file[4..8].fill(0xff);
    file[data_length..][..4].fill(0xff);
    read(file).is("f4 (2,)", &[0.5, -0.5]);
}
