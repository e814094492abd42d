//! Geometric means and worst rows, each over the rows that both sides ran.

use crate::contenders::{COPY, OURS, rivalries};
use crate::results::{Results, geometric_mean};
use crate::rows::{Kind, Row, Set};

/// The rows over 1 that are named under a mean, at the most.
const WORST_ROWS: usize = 8;

/// One side's figure over another's on a row.
#[derive(Clone, Copy)]
struct Ratio<'a> {
    value: f64,
    row: &'a Row,
    /// The first side's time less the other's, where both are times.
    more_nanoseconds: Option<f64>,
}

/// A summary of each set, with the mean of each of its seeds if it has several.
pub fn of_sets(results: &Results, sets: &[Set]) -> String {
    let mut text = String::new();
    for seeds in sets.chunk_by(|a, b| a.name == b.name) {
        let mut rows = results.rows();
        rows.retain(|row| seeds.iter().any(|set| set.rows.contains(row)));
        text += &format!("\n== {}\n{}", seeds[0].name, of_rows(results, &rows));
        for (ours, peer) in rivalries(&results.contenders()).into_iter().filter(|_| seeds.len() > 1)
        {
            let mean = |set: &Set| {
                let ratios = set.rows.iter().filter_map(|row| results.ratio(row, ours, peer));
                format!(" {:.3}", geometric_mean(ratios))
            };
            text += &format!(
                "{ours} over {peer}, by seed:{}\n",
                String::from_iter(seeds.iter().map(mean))
            );
        }
    }
    text
}

pub fn of_rows(results: &Results, rows: &[&Row]) -> String {
    let names = results.contenders();
    let times = |ours: &str, peer: &str| -> Vec<Ratio<'_>> {
        let ratio = |&row| {
            let (ours, theirs) =
                (results.milliseconds(row, ours)?, results.milliseconds(row, peer)?);
            Some(Ratio { value: ours / theirs, row, more_nanoseconds: Some((ours - theirs) * 1e6) })
        };
        rows.iter().filter_map(ratio).collect()
    };
    let figures = |figure: &dyn Fn(&Row) -> Option<f64>| -> Vec<Ratio<'_>> {
        let ratio = |&row| Some(Ratio { value: figure(row)?, row, more_nanoseconds: None });
        rows.iter().filter_map(ratio).collect()
    };

    let mut text = String::new();
    for name in names.iter().filter(|&&name| name != COPY) {
        text += &mean(&format!("{name} in copies"), times(name, COPY), 0);
    }
    for (ours, peer) in rivalries(&names) {
        let all = times(ours, peer);
        text += &mean(&format!("{ours} over {peer}"), all.clone(), WORST_ROWS);
        let (lines, arrays): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|ratio| ratio.row.problem.axes().len() < 2);
        if !lines.is_empty() && !arrays.is_empty() {
            text += &(mean("  in 1-D", lines, 0) + &mean("  in 2-D and 3-D", arrays, 0));
        }
    }
    for kind in [Kind::InverseC2c, Kind::C2r, Kind::Split] {
        let Some(plain) = kind.plain() else { continue };
        let over_plain = |row: &Row| {
            let plain = row.with_kind(plain).ok().filter(|_| row.kind == kind)?;
            Some(results.milliseconds(row, OURS)? / results.milliseconds(&plain, OURS)?)
        };
        let title = format!("crossfft's {} over its {}", kind.name(), plain.name());
        text += &mean(&title, figures(&over_plain), 3);
    }
    let workspace = |row: &Row| {
        let output = row.numbers().1 * row.precision.bytes();
        let allowed = results.memory(row, "cufft")?.workspace.max(output);
        let ours = results.memory(row, OURS)?.workspace;
        (ours > 0).then(|| ours as f64 / allowed as f64)
    };
    let title = "a workspace over the larger of cufft's and the output";
    text + &mean(title, figures(&workspace), WORST_ROWS)
}

/// A line for the mean of `ratios` and the worst of them, and one for each of the `worst` over 1.
fn mean(title: &str, mut ratios: Vec<Ratio<'_>>, worst: usize) -> String {
    ratios.sort_by(|a, b| b.value.total_cmp(&a.value));
    let Some(&Ratio { value: largest, row, .. }) = ratios.first() else { return String::new() };
    let (mean, count) = (geometric_mean(ratios.iter().map(|ratio| ratio.value)), ratios.len());
    let mut text = format!("{title}: {mean:.3} over {count} rows, at most {largest:.2} ({row})");
    if worst > 0 {
        ratios.retain(|ratio| ratio.value > 1.0);
        text +=
            &format!("; the inverse is {:.2}, and {} rows are over 1", mean.recip(), ratios.len());
    }
    for Ratio { value, row, more_nanoseconds } in ratios.iter().take(worst) {
        let more = more_nanoseconds.filter(|&more| more < 1000.0);
        text += &format!("\n    {value:.3}  {row}");
        text.extend(more.map(|more| format!("  ({more:+.0} ns)")));
    }
    text + "\n"
}
