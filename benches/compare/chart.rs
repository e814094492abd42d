//! The results as an SVG picture: a panel for each precision, a column for each row, and a mark for
//! each contender on a logarithmic scale. The unit is FFTW's time if it ran, and otherwise a copy.

use crossfft::Precision;

use crate::Result;
use crate::contenders::{COPY, OURS};
use crate::results::{Results, geometric_mean};
use crate::rows::Row;

const WIDTH: f64 = 1000.0;
const LEFT: f64 = 64.0;
const TOP: f64 = 84.0;
const PLOT_HEIGHT: f64 = 210.0;
const PANEL_HEIGHT: f64 = 330.0;
/// Ours, then the peers'. They differ for those who do not see red and green apart.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555"];

struct Chart<'a> {
    results: &'a Results,
    names: Vec<&'a str>,
    unit: &'a str,
    /// The logarithms to base 2 of the ends of the scale.
    scale: (f64, f64),
}

pub fn draw(results: &Results, title: Option<&str>) -> Result<String> {
    let (rows, mut names) = (results.rows(), results.contenders());
    let unit = if names.contains(&"fftw") { "fftw" } else { COPY };
    names.retain(|&name| name != unit && name != COPY);
    names.sort_by_key(|&name| name != OURS);
    let ratios = |name: &str| -> Vec<f64> {
        rows.iter().filter_map(|row| results.ratio(row, name, unit)).collect()
    };
    let all: Vec<_> = names.iter().flat_map(|name| ratios(name)).map(f64::log2).collect();
    if all.is_empty() {
        return Err("a chart needs the times of copy or fftw, and of another contender".into());
    }
    let scale = all.iter().fold((0.0f64, 0.0f64), |(low, high), &x| (low.min(x), high.max(x)));

    let measure =
        if unit == COPY { "Time in copies of the same bytes" } else { "Time over FFTW's" };
    let heading =
        title.map_or(String::new(), |title| format!("{title}: ")) + measure + " (lower is faster)";
    let mut body = text(LEFT, 26.0, r#"font-size="17" font-weight="600""#, &heading);
    let mut x = LEFT + 6.0;
    for (index, name) in names.iter().enumerate() {
        let label = format!("{name}: {:.2}", geometric_mean(ratios(name)));
        body += &(mark(index, x, 50.0) + &text(x + 10.0, 55.0, r#"font-size="14""#, &label));
        x += 40.0 + 7.5 * label.len() as f64;
    }
    body += &text(x - 10.0, 55.0, r##"font-size="14" fill="#666""##, "(geometric means)");

    let chart = Chart { results, names, unit, scale: (scale.0 - 0.15, scale.1 + 0.15) };
    let mut top = TOP;
    for precision in [Precision::Single, Precision::Double] {
        let rows: Vec<_> = rows.iter().copied().filter(|row| row.precision == precision).collect();
        if !rows.is_empty() {
            body += &chart.panel(&rows, top);
            top += PANEL_HEIGHT;
        }
    }
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {top}\" fill=\"#222\" \
         font-family=\"sans-serif\" font-size=\"11\">\n<rect width=\"{WIDTH}\" height=\"{top}\" \
         fill=\"#fff\"/>\n{body}</svg>\n"
    ))
}

impl Chart<'_> {
    fn panel(&self, rows: &[&Row], top: f64) -> String {
        let (low, high) = self.scale;
        let y = |ratio: f64| top + PLOT_HEIGHT * (high - ratio.log2()) / (high - low);
        let precision = rows[0].precision.to_string();
        let mut svg = text(LEFT, top - 4.0, r#"font-size="13" font-weight="600""#, &precision);
        for tick in (low.ceil() as i32..=high.floor() as i32).map(|power| 2f64.powi(power)) {
            svg += &line(
                (LEFT, y(tick)),
                (WIDTH - 16.0, y(tick)),
                if tick == 1.0 { "#222" } else { "#ddd" },
            );
            svg += &text(LEFT - 6.0, y(tick) + 4.0, r#"text-anchor="end""#, &tick.to_string());
        }
        let (step, bottom) = ((WIDTH - 16.0 - LEFT) / rows.len() as f64, top + PLOT_HEIGHT);
        for (column, row) in rows.iter().enumerate() {
            let x = LEFT + step * (column as f64 + 0.5);
            svg += &line((x, top), (x, bottom), "#eee");
            let turned = format!(r#"text-anchor="end" transform="rotate(-60 {x:.1} {bottom})""#);
            let label = format!("{} {}", row.kind.name(), row.shape_name());
            svg += &text(x - 6.0, bottom + 6.0, &turned, &label);
            for (index, name) in self.names.iter().enumerate().rev() {
                svg.extend(
                    self.results.ratio(row, name, self.unit).map(|ratio| mark(index, x, y(ratio))),
                );
            }
        }
        svg
    }
}

fn text(x: f64, y: f64, style: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {style}>{words}</text>\n")
}

fn line(from: (f64, f64), to: (f64, f64), colour: &str) -> String {
    format!(
        "<path d=\"M{:.1} {:.1}L{:.1} {:.1}\" stroke=\"{colour}\"/>\n",
        from.0, from.1, to.0, to.1
    )
}

/// A disc for the first contender, and a ring for each other.
fn mark(index: usize, x: f64, y: f64) -> String {
    let colour = COLOURS[index % COLOURS.len()];
    let (fill, radius) = if index == 0 { (colour, 3.0) } else { ("none", 4.2) };
    format!(
        "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{fill}\" stroke=\"{colour}\" \
         stroke-width=\"1.6\"/>\n"
    )
}
