//! Line charts. Points that share a pixel are drawn as their extremes, so no narrow peak is lost.

use std::io::Write;

use anyhow::Result;
use plotters::prelude::*;

use super::canvas::{Canvas, LABEL_FONT, WIDTH, extremes, frame};
use super::ruler::{Ruler, Spacing, Span};
use crate::axis::MAX_CHANNELS;

const HEIGHT: u32 = 600;
/// How far below the peak a line reaches, in dB.
const DEPTH: f64 = 160.0;
const GRID: RGBColor = RGBColor(225, 225, 225);

const COLOURS: [RGBColor; MAX_CHANNELS] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(120, 80, 40),
    RGBColor(60, 60, 60),
];

/// Draws a line for each name, whose values are `value(line, position)`.
pub fn draw(
    canvas: &Canvas,
    file: &mut dyn Write,
    names: &[&str],
    x: &Ruler,
    value: &mut dyn FnMut(usize, usize) -> f64,
) -> Result<()> {
    let traces: Vec<_> =
        (0..names.len()).map(|line| trace(x, &mut |at| canvas.level(value(line, at)))).collect();
    let all_levels = || traces.iter().flatten().map(|point| point.1);
    let levels = canvas.range(all_levels(), DEPTH);
    let room = (levels.end - levels.start) / 25.0;
    let y = Span::new(levels.start - room..levels.end + room, Spacing::Linear);

    canvas.render(file, [WIDTH, HEIGHT], &|area| {
        let mut chart = frame(area).build_cartesian_2d(x.span(), y.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(LABEL_FONT)
            .x_desc(&x.name)
            .y_desc(canvas.quantity)
            .draw()?;
        for (line, (trace, name)) in traces.iter().zip(names).enumerate() {
            let points = trace.iter().map(|&(x, y)| (x, y.clamp(levels.start, levels.end)));
            let colour = colour(line, name);
            let style = colour.mix(if names.len() > 1 { 0.7 } else { 1.0 });
            // A line of one point has no length, so it gets a dot.
            let dot = if x.len == 1 { 3 } else { 0 };
            chart.draw_series(LineSeries::new(points, style).point_size(dot))?.label(*name).legend(
                move |(x, y)| Rectangle::new([(x, y - 2), (x + 18, y + 2)], colour.filled()),
            );
        }
        if names.len() > 1 {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperRight)
                .label_font(LABEL_FONT)
                .background_style(WHITE.mix(0.9))
                .draw()?;
        }
        canvas.note_if_blank(&chart.plotting_area().strip_coord_spec(), all_levels())
    })
}

/// The corners of a line through each `level(position)`.
fn trace(x: &Ruler, level: &mut dyn FnMut(usize) -> f64) -> Vec<(f64, f64)> {
    let cells = 2 * WIDTH as usize;
    let ends = |points: std::ops::Range<usize>| {
        let middle = x.at((points.start + points.end - 1) as f64 / 2.0);
        let (low, high) = extremes(points.map(&mut *level));
        [(middle, low), (middle, high)]
    };
    let filled = (0..cells).map(|cell| x.points_of(cell, cells)).filter(|at| !at.is_empty());
    filled.flat_map(ends).filter(|point| !point.1.is_nan()).collect()
}

/// The colours of a picture are drawn in their own.
fn colour(line: usize, name: &str) -> RGBColor {
    match name {
        "Red" => COLOURS[1],
        "Green" => COLOURS[2],
        "Blue" => COLOURS[0],
        _ => COLOURS[line],
    }
}
