//! PNG files are grey or colour arrays, and a picture that is convolved stays a picture.

use png::ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};

use crate::encoders::png;
use crate::formats::read;
use crate::samples::doubles;
use crate::sandbox::Sandbox;

#[test]
fn every_way_to_store_grey() {
    let palette = [255, 255, 255, 85, 85, 85, 255, 0, 0];
    for (format, palette, row) in [
        ((Grayscale, 2), &[][..], &[0b0111_0000][..]),
        ((Grayscale, 4), &[], &[0x5f]),
        ((Grayscale, 8), &[], &[85, 255]),
        ((Grayscale, 16), &[], &[85, 85, 255, 255]),
        ((GrayscaleAlpha, 8), &[], &[85, 255, 255, 255]),
        ((Indexed, 2), &palette, &[0b0100_0000]),
    ] {
        read(png([1, 2], format, palette, row)).is("f4 (1, 2)", &[1.0 / 3.0, 1.0]);
    }
    read(png([1, 1], (Grayscale, 16), &[], &[1, 2])).is("f4 (1, 1)", &[258.0 / 65535.0]);
}

#[test]
fn every_way_to_store_colour() {
    for (format, palette, rows) in [
        ((Rgb, 8), &[][..], &[255, 0, 51, 0, 255, 0][..]),
        ((Rgb, 16), &[], &[255, 255, 0, 0, 51, 51, 0, 0, 255, 255, 0, 0]),
        ((Rgba, 8), &[], &[255, 0, 51, 255, 0, 255, 0, 255]),
        ((Indexed, 8), &[0, 255, 0, 255, 0, 51], &[1, 0]),
    ] {
        let file = png([2, 1], format, palette, rows);
        let sandbox = Sandbox::with("in", &file);
        assert_eq!(sandbox.warnings("fft in -o out.npy"), "");
        // The colours are not transformed.
        sandbox.result("fft in").is("c8 (2, 1, 3)", &[1.0, 1.0, 0.2, 1.0, -1.0, 0.2]);
        assert_eq!(sandbox.result("fft in --shape 4,2").form, "c8 (4, 2, 3)");
        read(file).is("f4 (2, 1, 3)", &[1.0, 0.0, 0.2, 0.0, 1.0, 0.0]);
    }
}

#[test]
fn transparency_is_left_out_with_a_warning() {
    let file = png([1, 2], (GrayscaleAlpha, 8), &[], &[51, 255, 255, 0]);
    assert!(Sandbox::with("in", &file).warnings("fft in -o out.npy").contains("transparency"));
    read(file).is("f4 (1, 2)", &[0.2, 1.0]);
}

#[test]
fn a_broken_picture_is_refused() {
    let pixels: Vec<_> = (0..10_000u32).map(|at| (at * at / 7) as u8).collect();
    let mut file = png([100, 100], (Grayscale, 8), &[], &pixels);
    let middle = file.len() / 2;
    Sandbox::with("in", &file[..middle]).fails("fft in -o out.npy", 1, "cut short");
    file[middle] ^= 1;
    Sandbox::with("in", file).fails("fft in -o out.npy", 1, "damaged");

    let mut huge = Vec::new();
    let mut writer = png::Encoder::new(&mut huge, 100_000, 100_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 64]).unwrap();
    drop(writer);
    Sandbox::with("in", huge).fails("fft in -o out.npy", 1, "cannot hold a picture");
}

#[test]
fn a_convolved_picture_is_written_as_pixels() {
    let blurred = |file: Vec<u8>, kernel: Vec<u8>, options: &str| {
        let sandbox = Sandbox::with("in", file).and("kernel", kernel);
        let warnings = sandbox.warnings(&format!("convolve in kernel -o out.png {options}"));
        (read(sandbox.read("out.png")), warnings)
    };
    let colour = || png([1, 1], (Rgb, 8), &[], &[255, 0, 85]);
    let (picture, warnings) = blurred(colour(), doubles("(2, 1)", &[0.6, 1.0]), "");
    picture.is("f4 (2, 1, 3)", &[0.6, 0.0, 0.2, 1.0, 0.0, 1.0 / 3.0]);
    assert_eq!(warnings, "");
    // A kernel of one dimension lies along the rows, even if it has as many taps as there are colours.
    let (picture, _) = blurred(colour(), doubles("(3,)", &[0.6, 0.0, 0.0]), "");
    picture.is("f4 (1, 3, 3)", &[0.6, 0.0, 0.2, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);

    let deep = || png([1, 1], (Grayscale, 16), &[], &[255, 255]);
    let edge = || doubles("(1, 3)", &[-1.0, 1000.0 / 65535.0, 4.0]);
    let (picture, warnings) = blurred(deep(), edge(), "");
    picture.is("f4 (1, 3)", &[0.0, 1000.0 / 65535.0, 1.0]);
    assert!(
        warnings.contains("from -1.000 to 4.000") && warnings.contains("clipped"),
        "{warnings}"
    );
    let (picture, warnings) = blurred(deep(), edge(), "--normalize");
    picture.is("f4 (1, 3)", &[0.0, 13_307.0 / 65535.0, 1.0]);
    assert_eq!(warnings, "");
}
