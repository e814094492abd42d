//! PNG files as arrays of shape (height, width) or (height, width, 3), from 0 for black to 1 for
//! white. The values are the stored ones, with no correction for gamma.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Seek, Write};

use anyhow::{Result, anyhow, ensure};
use png::{BitDepth, ColorType, DecodingError, Transformations};

use super::header::{Content, Data, Header, tuple};
use super::{max_decoded_values, zeros};

/// Red, green and blue.
pub const COLOURS: usize = 3;
/// Deflate spends at least two bits on a run of 258 bytes.
const MAX_COMPRESSION: u128 = 1032;

/// Decodes a file of `size` bytes.
pub(super) fn read(mut file: &File, size: u64) -> Result<Header> {
    file.rewind()?;
    let mut decoder = png::Decoder::new(BufReader::new(file));
    // Palettes are looked up, and values of fewer than 8 bits are scaled to 8.
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().map_err(explain)?;
    let info = reader.info();
    let mut shape = vec![info.height as usize, info.width as usize];
    let (has_palette, is_animated) = (info.color_type == ColorType::Indexed, info.is_animated());
    let count = u128::from(info.height) * u128::from(info.width);
    ensure!(
        count * info.bits_per_pixel() as u128 / 8 <= u128::from(size) * MAX_COMPRESSION,
        "the file is cut short: {size} bytes cannot hold a picture of shape {}",
        tuple(&shape)
    );

    let (colour_type, depth) = reader.output_color_type();
    let no_room = || anyhow!("not enough memory for a picture of shape {}", tuple(&shape));
    ensure!(count * colour_type.samples() as u128 <= max_decoded_values().into(), no_room());
    let bytes = reader.output_buffer_size().and_then(|len| bytemuck::try_zeroed_vec(len).ok());
    let mut bytes: Vec<u8> = bytes.ok_or_else(no_room)?;
    reader.next_frame(&mut bytes).map_err(explain)?;

    let deep = depth == BitDepth::Sixteen;
    let width = if deep { 2 } else { 1 };
    let pixels = || bytes.chunks_exact(colour_type.samples() * width);
    // Programs that make files small give a grey picture a palette.
    let is_grey = colour_type.samples() < COLOURS
        || has_palette && pixels().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]);
    let channels = if is_grey { 1 } else { COLOURS };
    shape.extend((!is_grey).then_some(COLOURS));
    let mut values = zeros::<f32>(&shape)?;
    let stored = pixels().flat_map(|pixel| pixel.chunks_exact(width).take(channels));
    values.iter_mut().zip(stored).for_each(|(value, bytes)| *value = fraction(bytes));

    let mut warnings = Vec::new();
    if matches!(colour_type, ColorType::GrayscaleAlpha | ColorType::Rgba)
        && pixels().any(|pixel| fraction(&pixel[pixel.len() - width..]) < 1.0)
    {
        warnings.push("its transparency is left out, so each pixel has its stored colour".into());
    }
    if is_animated {
        warnings.push("it is animated, and only its first picture is read".into());
    }
    let (content, data) = (Content::Image { deep }, Data::Decoded(values));
    Ok(Header { shape, content, data, column_major: false, warnings })
}

/// A value of one or two bytes, as a share of the largest.
fn fraction(bytes: &[u8]) -> f32 {
    match *bytes {
        [high, low] => f32::from(u16::from_be_bytes([high, low])) / f32::from(u16::MAX),
        _ => f32::from(bytes[0]) / f32::from(u8::MAX),
    }
}

fn explain(error: DecodingError) -> anyhow::Error {
    match error {
        DecodingError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            anyhow!("the file is cut short")
        }
        DecodingError::Format(cause) => anyhow!("the file is damaged: {cause}"),
        other => other.into(),
    }
}

/// Whether an array of this shape is a grey or a colour picture.
pub fn fits(shape: &[usize]) -> bool {
    matches!(shape, [_, _] | [_, _, COLOURS])
}

/// Writes a row-major array whose shape [`fits`], in 16 bits if it is `deep`. Values outside 0 to 1
/// are clipped.
pub fn write(
    file: &mut dyn Write,
    shape: &[usize],
    deep: bool,
    value: &dyn Fn(usize) -> f64,
) -> Result<()> {
    let mut encoder = png::Encoder::new(file, shape[1].try_into()?, shape[0].try_into()?);
    encoder.set_color(if shape.len() == 2 { ColorType::Grayscale } else { ColorType::Rgb });
    encoder.set_depth(if deep { BitDepth::Sixteen } else { BitDepth::Eight });
    let values = (0..shape.iter().product()).map(value);
    // A cast from floating point saturates.
    let bytes: Vec<u8> = match deep {
        true => values
            .flat_map(|value| ((value * f64::from(u16::MAX)).round() as u16).to_be_bytes())
            .collect(),
        false => values.map(|value| (value * f64::from(u8::MAX)).round() as u8).collect(),
    };
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    Ok(writer.finish()?)
}
