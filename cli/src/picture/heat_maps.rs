//! Heat maps with one scale of colour. A pixel shows the largest value in it, so no peak is lost.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use plotters::prelude::*;

use super::canvas::{
    Area, BOTTOM_LABELS, Canvas, FONT, LABEL_FONT, LEFT_LABELS, MARGIN, TITLE, WIDTH, frame,
};
use super::ruler::{Ruler, Spacing, Span};

/// How far below the peak the colours reach, in dB.
const DEPTH: f64 = 100.0;

// In pixels.
const COLOUR_BAR: u32 = 130;
const CAPTION: u32 = 24;
/// The width of a map that has a row to itself, and of one that shares it.
const FULL_WIDTH: u32 = WIDTH - COLOUR_BAR - LEFT_LABELS - 2 * MARGIN;
const SHARED_WIDTH: u32 = 500;
/// The least side of a map, which the name of an axis needs.
const MIN_SIDE: u32 = 300;
const PIXELS_FOR_A_TICK: u32 = 55;

const MAX_COLUMNS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrangement {
    /// One above the other, with row 0 of each at the bottom.
    Spectrograms,
    /// Side by side and in their own proportions, with row 0 of each at the top.
    Images,
}

pub struct Panel<'a> {
    /// Empty if it is the only one.
    pub name: &'a str,
    /// Those of the rows and of the columns.
    pub rulers: [Ruler; 2],
    pub value: Box<dyn FnMut([usize; 2]) -> f64 + 'a>,
}

/// A panel as the level of each of its pixels, from the top left.
struct Map<'a> {
    panel: Panel<'a>,
    width: u32,
    height: u32,
    levels: Vec<f64>,
}

pub fn draw(
    canvas: &Canvas,
    file: &mut dyn Write,
    panels: Vec<Panel>,
    arrangement: Arrangement,
) -> Result<()> {
    let count = panels.len();
    let columns = if arrangement == Arrangement::Images { count.min(MAX_COLUMNS) } else { 1 };
    let sizes = sizes(&panels, arrangement);
    let maps: Vec<_> = (panels.into_iter().zip(&sizes))
        .map(|(panel, &size)| Map::new(canvas, panel, size, arrangement))
        .collect();
    let levels = canvas.range(maps.iter().flat_map(|map| map.levels.iter().copied()), DEPTH);

    let caption = if count > 1 { CAPTION } else { 0 };
    let outer = |[width, height]: [u32; 2]| {
        [width + LEFT_LABELS + 2 * MARGIN, height + BOTTOM_LABELS + 2 * MARGIN + caption]
    };
    let row_height = sizes.iter().map(|&size| outer(size)[1]).max().unwrap_or(0);
    let left_of = |column: usize| sizes[..column].iter().map(|&size| outer(size)[0]).sum::<u32>();
    let (width, height) = (left_of(columns), row_height * count.div_ceil(columns) as u32);
    canvas.render(file, [width + COLOUR_BAR, TITLE + height], &|area| {
        let (left, right) = area.split_horizontally(width);
        for (number, map) in maps.iter().enumerate() {
            let corner = (left_of(number % columns), row_height * (number / columns) as u32);
            let [width, height] = outer([map.width, map.height]);
            let (top, rest) =
                left.clone().shrink(corner, (width, height)).split_vertically(caption);
            let at = ((MARGIN + LEFT_LABELS) as i32, (MARGIN / 2) as i32);
            top.draw_text(map.panel.name, &(FONT, 19).into(), at)?;
            map.draw(canvas, &rest, &levels, arrangement)?;
        }
        colour_bar(canvas, &right.margin(caption, 0, 0, 0), &levels)
    })
}

/// The width and the height of each map.
fn sizes(panels: &[Panel], arrangement: Arrangement) -> Vec<[u32; 2]> {
    let count = panels.len() as u32;
    if arrangement == Arrangement::Spectrograms {
        return vec![[FULL_WIDTH, (FULL_WIDTH / 2 / count).max(MIN_SIDE)]; panels.len()];
    }
    let lengths = panels.iter().flat_map(|panel| &panel.rulers).map(|ruler| ruler.len);
    let longest = lengths.max().unwrap_or(1) as f64;
    let room = f64::from(if count == 1 { FULL_WIDTH } else { SHARED_WIDTH });
    let side = |ruler: &Ruler| ((room * ruler.len as f64 / longest) as u32).max(MIN_SIDE);
    panels.iter().map(|Panel { rulers: [y, x], .. }| [side(x), side(y)]).collect()
}

impl<'a> Map<'a> {
    fn new(
        canvas: &Canvas,
        mut panel: Panel<'a>,
        [width, height]: [u32; 2],
        arrangement: Arrangement,
    ) -> Self {
        let cells = |ruler: &Ruler, count: u32| -> Vec<_> {
            (0..count as usize).map(|cell| ruler.points_under(cell, count as usize)).collect()
        };
        let (mut down, across) = (cells(&panel.rulers[0], height), cells(&panel.rulers[1], width));
        if arrangement == Arrangement::Spectrograms {
            down.reverse();
        }
        let mut levels = Vec::new();
        for (rows, columns) in down.iter().flat_map(|rows| across.iter().map(move |c| (rows, c))) {
            let points = rows.clone().flat_map(|row| columns.clone().map(move |at| [row, at]));
            let largest = points.map(&mut panel.value).max_by(|a, b| a.abs().total_cmp(&b.abs()));
            levels.push(canvas.level(largest.unwrap_or(f64::NAN)));
        }
        Self { panel, width, height, levels }
    }

    fn draw(
        &self,
        canvas: &Canvas,
        area: &Area,
        levels: &Range<f64>,
        arrangement: Arrangement,
    ) -> Result<()> {
        let [y, x] = &self.panel.rulers;
        let down = if arrangement == Arrangement::Images { y.span().reversed() } else { y.span() };
        let mut chart = frame(area).build_cartesian_2d(x.span(), down)?;
        let ticks = |pixels: u32| (pixels / PIXELS_FOR_A_TICK).min(11) as usize;
        chart
            .configure_mesh()
            .disable_mesh()
            .label_style(LABEL_FONT)
            .x_labels(ticks(self.width))
            .y_labels(ticks(self.height * 3 / 2))
            .x_desc(&x.name)
            .y_desc(&y.name)
            .draw()?;
        let (plot, width) = (chart.plotting_area().strip_coord_spec(), self.width as i32);
        for (index, &level) in (0..).zip(&self.levels) {
            plot.draw_pixel((index % width, index / width), &colour(level, levels))?;
        }
        canvas.note_if_blank(&plot, self.levels.iter().copied())
    }
}

fn colour_bar(canvas: &Canvas, area: &Area, levels: &Range<f64>) -> Result<()> {
    const STEPS: u32 = 256;
    let mut chart = frame(area)
        .margin_left(0)
        .x_label_area_size(0)
        .margin_bottom(MARGIN + BOTTOM_LABELS)
        .build_cartesian_2d(0.0..1.0, Span::new(levels.clone(), Spacing::Linear))?;
    chart.configure_mesh().disable_mesh().label_style(LABEL_FONT).y_desc(canvas.quantity).draw()?;
    let level =
        |step: u32| levels.start + (levels.end - levels.start) * f64::from(step) / f64::from(STEPS);
    chart.draw_series((0..STEPS).map(|step| {
        let corners = [(0.0, level(step)), (1.0, level(step + 1))];
        Rectangle::new(corners, colour(level(step), levels).filled())
    }))?;
    Ok(())
}

fn colour(level: f64, levels: &Range<f64>) -> RGBColor {
    let fraction = (level - levels.start) / (levels.end - levels.start);
    if fraction.is_nan() { WHITE } else { ViridisRGB::get_color(fraction.clamp(0.0, 1.0)) }
}
