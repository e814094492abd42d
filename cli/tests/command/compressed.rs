//! FLAC and Ogg give the samples that they hold, all of them or none.

use std::f64::consts::{FRAC_PI_2, PI};

use crate::encoders::{FLAC_BLOCK, Flac, VORBIS_BLOCK, ogg, vorbis};
use crate::formats::read;
use crate::sandbox::Sandbox;

const LEN: usize = 4 * FLAC_BLOCK;

fn ramp(slope: i16) -> Vec<i16> {
    (0..LEN as i16).map(|n| (n - 300) * slope).collect()
}

fn scaled(samples: &[i16]) -> Vec<f64> {
    samples.iter().map(|&sample| f64::from(sample) / 32768.0).collect()
}

#[test]
fn flac_alone_behind_a_tag_in_ogg_and_of_unknown_length() {
    let (left, right) = (ramp(7), ramp(-3));
    let (stereo, expected) = ([&left[..], &right], scaled(&[&left[..], &right].concat()));
    let flac = Flac::new(&stereo, LEN as u64);
    let tagged = [&b"ID3\x03\0\0\0\0\0\x10"[..], &[0; 16], &flac.file()].concat();
    for file in [flac.file(), tagged, flac.in_ogg(1), Flac::new(&stereo, 0).file()] {
        read(file).is("f4 (2, 768)", &expected);
    }
}

#[test]
fn vorbis_is_cut_to_its_length() {
    let (term, size) = (5, VORBIS_BLOCK as f64);
    // Sections 1.3.2 and 4.3.7 of the Vorbis I specification.
    let windowed = |at: usize| {
        let window = (FRAC_PI_2 * (PI * (at as f64 + 0.5) / size).sin().powi(2)).sin();
        window * (PI / size * (2.0 * at as f64 + 1.0 + size / 2.0) * (term as f64 + 0.5)).cos()
    };
    let hop = VORBIS_BLOCK / 2;
    let sound = read(vorbis(term, 0, 150));
    assert_eq!(sound.form, "f4 (150,)");
    for (n, value) in sound.values.iter().enumerate() {
        let expected = windowed(n % hop) + windowed(n % hop + hop);
        assert!((value.re - expected).abs() < 1e-5, "sample {n} is {value}, not {expected}");
    }
}

#[test]
fn a_stream_need_not_start_at_time_zero() {
    assert_eq!(read(vorbis(5, 1_000_000, 160)).values, read(vorbis(5, 0, 160)).values);
}

#[test]
fn ogg_files_that_are_joined_are_one_sound_if_they_are_alike() {
    let (first, second) = (ramp(7), ramp(-3));
    let stream = |channels: &[&[i16]], serial| Flac::new(channels, LEN as u64).in_ogg(serial);
    let joined = [stream(&[&first], 1), stream(&[&second], 2)].concat();
    read(joined).is("f4 (1536,)", &scaled(&[&first[..], &second].concat()));
    let unlike = [stream(&[&first], 1), stream(&[&first, &second], 2)].concat();
    Sandbox::with("in", unlike).fails("rfft in -o out.npy", 1, "changes from 1 channels");
}

#[test]
fn damage_is_reported() {
    for (claimed, frame) in [LEN as u64, 0].into_iter().flat_map(|n| (0..4).map(move |at| (n, at)))
    {
        let flac = Flac::new(&[&ramp(7)], claimed);
        // In Ogg, only the length shows that the last page but one is lost.
        let in_ogg = (claimed > 0 || frame != 2).then(|| flac.in_ogg(1));
        for mut file in [flac.file()].into_iter().chain(in_ogg) {
            let start =
                file.windows(8).position(|bytes| bytes == &flac.frames[frame][..8]).unwrap();
            file[start + 100] ^= 0x10;
            let sandbox = Sandbox::with("in", file);
            let output = sandbox.command("rfft in -o out.npy").output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            let is_named = message.contains("damaged") || message.contains("cut short");
            assert!(is_named, "frame {frame} at byte {start}, of {claimed} samples: {message}");
            // With no length to go by, a good start is used.
            assert!(!output.status.success() || claimed == 0 && frame >= 2, "{message}");
        }
    }
    let unknown = Flac::new(&[&ramp(7)], 0).file();
    assert_eq!(Sandbox::with("in", &unknown).warnings("rfft in -o out.npy"), "");
    let flac = Flac::new(&[&ramp(7)], LEN as u64);
    for file in [flac.file(), flac.in_ogg(1), vorbis(5, 0, 1500)] {
        for len in [20, file.len() / 2, file.len() - 1] {
            Sandbox::with("in", &file[..len]).fails("rfft in -o out.npy", 1, "cut short");
        }
    }
}

#[test]
fn a_format_that_is_not_read_names_those_that_are() {
    let opus = [
        (b"OpusHead\x01\x01\0\0\x80\xbb\0\0\0\0\0".to_vec(), 0),
        (b"OpusTags\0\0\0\0\0\0\0\0".to_vec(), 0),
        (vec![0xf8], 960),
    ];
    let mp3 = [&b"ID3\x03\0\0\0\0\0\x10"[..], &[0; 16], b"\xff\xfb\x90\x64", &[0; 413]].concat();
    for (file, cause) in [
        (ogg(1, &opus), "Opus is not supported"),
        (mp3, "not supported"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF".to_vec(), "not supported"),
    ] {
        let cause =
            format!("{cause}; crossfft reads .npy arrays, WAV (PCM, float, A-law or µ-law), FLAC");
        Sandbox::with("in", file).fails("rfft in -o out.npy", 1, &cause);
    }
}
