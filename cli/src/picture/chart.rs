//! Line charts and heat maps as PNG files, with a font that is built in.
//!
//! Data finer than the pixels is reduced by its extremes, so that a narrow peak is never lost.

use std::io::Write;
use std::ops::Range;

use anyhow::{Result, anyhow};
use plotters::coord::Shift;
use plotters::prelude::*;

type Area<'a> = DrawingArea<BitMapBackend<'a>, Shift>;

const FONT: &str = "sans-serif";
const WIDTH: u32 = 1200;
const MARGIN: u32 = 16;
const LEFT_LABELS: u32 = 84;
const BOTTOM_LABELS: u32 = 52;
const TITLE: u32 = 44;
const COLOUR_BAR: u32 = 130;

/// How far below the peak a line, and a heat map, reach in dB.
const LINE_DEPTH: f64 = 160.0;
const IMAGE_DEPTH: f64 = 100.0;

const LINE_COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(120, 80, 40),
    RGBColor(60, 60, 60),
];

/// An axis with `len` evenly spaced points.
#[derive(Debug)]
pub struct Ruler {
    pub name: String,
    pub first: f64,
    pub step: f64,
    pub len: usize,
}

impl Ruler {
    fn at(&self, position: f64) -> f64 {
        self.first + self.step * position
    }

    /// From the outer edge of the first point's cell to that of the last.
    fn span(&self) -> Range<f64> {
        self.at(-0.5)..self.at(self.len as f64 - 0.5)
    }

    /// The points, at least one, that fall in one of `cells` equal cells.
    fn cell(&self, cell: usize, cells: usize) -> Range<usize> {
        let start = cell * self.len / cells;
        start..((cell + 1) * self.len / cells).max(start + 1)
    }
}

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
    /// Draws `count` lines whose values are `value(line, position)`.
    pub fn lines(
        &self,
        file: &mut dyn Write,
        count: usize,
        x: &Ruler,
        value: &dyn Fn(usize, usize) -> f64,
    ) -> Result<()> {
        let cells = x.len.min(2 * WIDTH as usize);
        let trace = |line| -> Vec<(f64, f64)> {
            let ends = |cell| {
                let points = x.cell(cell, cells);
                let middle = x.at((points.start + points.end - 1) as f64 / 2.0);
                let (low, high) = extremes(points.map(|at| self.level(value(line, at))));
                [(middle, low), (middle, high)]
            };
            (0..cells).flat_map(ends).filter(|point| !point.1.is_nan()).collect()
        };
        let traces: Vec<_> = (0..count).map(trace).collect();
        let levels = self.range(traces.iter().flatten().map(|point| point.1), LINE_DEPTH);
        let room = (levels.end - levels.start) / 25.0;

        self.render(file, 600, &|area| {
            let mut chart =
                frame(area).build_cartesian_2d(x.span(), levels.start - room..levels.end + room)?;
            chart
                .configure_mesh()
                .max_light_lines(0)
                .bold_line_style(RGBColor(225, 225, 225))
                .label_style((FONT, 17))
                .x_label_formatter(&|&at| tick(at, &x.span()))
                .y_label_formatter(&|&level| tick(level, &levels))
                .x_desc(&x.name)
                .y_desc(self.quantity)
                .draw()?;
            for (line, (trace, colour)) in traces.iter().zip(LINE_COLOURS).enumerate() {
                let points = trace.iter().map(|&(x, y)| (x, y.clamp(levels.start, levels.end)));
                let style = colour.mix(if count > 1 { 0.7 } else { 1.0 });
                chart
                    .draw_series(LineSeries::new(points, style))?
                    .label(format!("Channel {line}"))
                    .legend(move |(x, y)| {
                        Rectangle::new([(x, y - 2), (x + 18, y + 2)], colour.filled())
                    });
            }
            if count > 1 {
                chart
                    .configure_series_labels()
                    .position(SeriesLabelPosition::UpperRight)
                    .label_font((FONT, 17))
                    .background_style(WHITE.mix(0.9))
                    .draw()?;
            }
            Ok(())
        })
    }

    /// Draws `count` heat maps, one above the other, whose values are `value(panel, row, column)`.
    /// Row 0 is at the top, as in an image, unless the rows go `upward`.
    pub fn images(
        &self,
        file: &mut dyn Write,
        count: usize,
        [y, x]: &[Ruler; 2],
        upward: bool,
        value: &dyn Fn(usize, usize, usize) -> f64,
    ) -> Result<()> {
        let width = WIDTH - COLOUR_BAR - LEFT_LABELS - 2 * MARGIN;
        let aspect = if upward { 0.5 } else { y.len as f64 / x.len as f64 };
        let height = ((f64::from(width) * aspect.min(1.0)) as u32 / count as u32).max(300);
        let pixels = |panel| -> Vec<f64> {
            let pixel = |index: u32| {
                let (down, across) = (index / width, index % width);
                let rows =
                    y.cell(if upward { height - 1 - down } else { down } as usize, height as usize);
                let columns = x.cell(across as usize, width as usize);
                let cell = rows.flat_map(|row| columns.clone().map(move |column| (row, column)));
                let values = cell.map(|(row, column)| value(panel, row, column));
                let largest = values.max_by(|a, b| a.abs().total_cmp(&b.abs()));
                self.level(largest.unwrap_or(f64::NAN))
            };
            (0..width * height).map(pixel).collect()
        };
        let panels: Vec<_> = (0..count).map(pixels).collect();
        let levels = self.range(panels.iter().flatten().copied(), IMAGE_DEPTH);

        let panel_height = height + BOTTOM_LABELS + 2 * MARGIN;
        self.render(file, TITLE + panel_height * count as u32, &|area| {
            let (left, right) = area.split_horizontally(WIDTH - COLOUR_BAR);
            for (number, (area, pixels)) in
                left.split_evenly((count, 1)).iter().zip(&panels).enumerate()
            {
                // Plotters draws upward, so a ruler that runs down is negated and its labels restored.
                let (span, sign) =
                    if upward { (y.span(), 1.0) } else { (-y.span().end..-y.span().start, -1.0) };
                let mut chart = frame(area).build_cartesian_2d(x.span(), span)?;
                let channel = if count > 1 { format!(", channel {number}") } else { String::new() };
                chart
                    .configure_mesh()
                    .disable_mesh()
                    .label_style((FONT, 17))
                    .x_label_formatter(&|&at| tick(at, &x.span()))
                    .y_label_formatter(&|at| tick(sign * at, &y.span()))
                    .x_desc(format!("{}{channel}", x.name))
                    .y_desc(&y.name)
                    .draw()?;
                let plot = chart.plotting_area().strip_coord_spec();
                for (index, &level) in (0..).zip(pixels) {
                    plot.draw_pixel(
                        (index % width as i32, index / width as i32),
                        &colour(level, &levels),
                    )?;
                }
            }
            self.colour_bar(&right, &levels)
        })
    }

    fn colour_bar(&self, area: &Area<'_>, levels: &Range<f64>) -> Result<()> {
        let mut chart = frame(area)
            .margin_left(0)
            .x_label_area_size(0)
            .margin_bottom(MARGIN + BOTTOM_LABELS)
            .build_cartesian_2d(0.0..1.0, levels.clone())?;
        chart
            .configure_mesh()
            .disable_mesh()
            .label_style((FONT, 17))
            .y_label_formatter(&|&level| tick(level, levels))
            .y_desc(self.quantity)
            .draw()?;
        let level =
            |step: u32| levels.start + (levels.end - levels.start) * f64::from(step) / 256.0;
        chart.draw_series((0..256).map(|step| {
            let corners = [(0.0, level(step)), (1.0, level(step + 1))];
            Rectangle::new(corners, colour(level(step), levels).filled())
        }))?;
        Ok(())
    }

    fn level(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Linear => value,
            Scale::Decibels => 20.0 * value.abs().log10(),
        }
    }

    /// The levels to show: never empty, finite in width, and at most `depth` dB deep.
    fn range(&self, levels: impl Iterator<Item = f64>, depth: f64) -> Range<f64> {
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

    fn render(
        &self,
        file: &mut dyn Write,
        height: u32,
        paint: &dyn Fn(&Area<'_>) -> Result<()>,
    ) -> Result<()> {
        plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
            .map_err(|_| anyhow!("the built-in font is damaged"))?;
        let mut pixels = vec![u8::MAX; 3 * (WIDTH * height) as usize];
        {
            let whole =
                BitMapBackend::with_buffer(&mut pixels, (WIDTH, height)).into_drawing_area();
            let (top, rest) = whole.split_vertically(TITLE);
            top.margin(MARGIN, 0, 0, 0).titled(self.title, (FONT, 22))?;
            paint(&rest)?;
            whole.present()?;
        }
        let mut encoder = png::Encoder::new(file, WIDTH, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        Ok(writer.finish()?)
    }
}

fn frame<'a, 'b>(area: &'a Area<'b>) -> ChartBuilder<'a, 'static, BitMapBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(MARGIN).x_label_area_size(BOTTOM_LABELS).y_label_area_size(LEFT_LABELS);
    builder
}

/// The least and the greatest, which are NaN only if every value is.
fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::NAN, f64::NAN), |(low, high), value| (low.min(value), high.max(value)))
}

fn colour(level: f64, levels: &Range<f64>) -> RGBColor {
    let fraction = (level - levels.start) / (levels.end - levels.start);
    if fraction.is_nan() { WHITE } else { ViridisRGB::get_color(fraction.clamp(0.0, 1.0)) }
}

/// A short label for a round number that arithmetic has left slightly off.
fn tick(value: f64, axis: &Range<f64>) -> String {
    let rounded: f64 = format!("{value:.6e}").parse().unwrap_or(value);
    match rounded.abs() {
        size if size <= (axis.end - axis.start) * 1e-9 => "0".into(),
        1e-4..1e6 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}
