//! What all charts share: a title, a scale of levels, and a PNG file with a font that is built in.

use std::io::Write;
use std::ops::Range;

use anyhow::{Result, anyhow};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub type Area<'a> = DrawingArea<BitMapBackend<'a>, Shift>;

pub const FONT: &str = "sans-serif";
pub const LABEL_FONT: (&str, u32) = (FONT, 17);

// In pixels.
pub const WIDTH: u32 = 1200;
pub const MARGIN: u32 = 16;
pub const LEFT_LABELS: u32 = 84;
pub const BOTTOM_LABELS: u32 = 52;
pub const TITLE: u32 = 44;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    Linear,
    Decibels,
}

/// The words and the scale of a picture.
#[derive(Debug)]
pub struct Canvas<'a> {
    pub title: &'a str,
    pub quantity: &'a str,
    pub scale: Scale,
}

impl Canvas<'_> {
    pub fn level(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Linear => value,
            Scale::Decibels => 20.0 * value.abs().log10(),
        }
    }

    /// The levels to show: never empty, finite in width, and at most `depth` dB deep.
    pub fn range(&self, levels: impl Iterator<Item = f64>, depth: f64) -> Range<f64> {
        const LIMIT: f64 = 1e300;
        let (low, high) = extremes(levels.filter(|level| *level < f64::INFINITY));
        if !high.is_finite() {
            return 0.0..1.0;
        }
        let floor = if self.scale == Scale::Decibels { high - depth } else { -LIMIT };
        let (low, high) = (low.max(floor).min(LIMIT), high.clamp(-LIMIT, LIMIT));
        // Differences that are only rounding would make a flat result look busy.
        let least =
            if self.scale == Scale::Decibels { 1.0 } else { (high.abs() * 1e-4).max(1e-300) };
        if high - low < least { low - least..high + least } else { low..high }
    }

    /// Says in the middle of a plot why it is empty, if it is.
    pub fn note_if_blank(&self, plot: &Area, mut levels: impl Iterator<Item = f64>) -> Result<()> {
        // A level of minus infinity dB is that of zero, and is drawn at the bottom of the scale.
        if !levels.any(|level| level.is_finite() || level < 0.0 && self.scale == Scale::Decibels) {
            let (width, height) = plot.dim_in_pixel();
            let style = TextStyle::from((FONT, 22)).pos(Pos::new(HPos::Center, VPos::Center));
            let middle = (width as i32 / 2, height as i32 / 2);
            plot.draw_text("Every value is NaN or infinite", &style, middle)?;
        }
        Ok(())
    }

    /// Writes a picture of this size, with what `paint` puts below the title.
    pub fn render(
        &self,
        file: &mut dyn Write,
        [width, height]: [u32; 2],
        paint: &dyn Fn(&Area<'_>) -> Result<()>,
    ) -> Result<()> {
        plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
            .map_err(|_| anyhow!("the built-in font is damaged"))?;
        let mut pixels = vec![u8::MAX; 3 * (width * height) as usize];
        {
            let whole =
                BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area();
            let (top, rest) = whole.split_vertically(TITLE);
            top.margin(MARGIN, 0, 0, 0).titled(self.title, (FONT, 22))?;
            paint(&rest)?;
            whole.present()?;
        }
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        Ok(writer.finish()?)
    }
}

pub fn frame<'a, 'b>(area: &'a Area<'b>) -> ChartBuilder<'a, 'static, BitMapBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(MARGIN).x_label_area_size(BOTTOM_LABELS).y_label_area_size(LEFT_LABELS);
    builder
}

/// The least and the greatest, which are NaN only if every value is.
pub fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::NAN, f64::NAN), |(low, high), value| (low.min(value), high.max(value)))
}
