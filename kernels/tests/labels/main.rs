//! A label that a tuning file may hold selects today what it did when it was stored.
//!
//! Each line of `release-1.txt` is what the first release listed for an H100: the dialect, a
//! problem, the label of one of its candidates, and that candidate's passes. It is never edited.

use crossfft_kernels::{Dialect, Limits, Recipe, candidate};

/// What each pass computes, and the groups of its first launch.
fn passes(recipe: &Recipe) -> String {
    let launches = recipe.explanation.lines().zip(&recipe.launches);
    let passes = launches.map(|(line, launch)| {
        format!("{} in {} groups", line.split(':').next().unwrap_or(line), launch.groups)
    });
    passes.collect::<Vec<_>>().join("; ")
}

#[test]
fn the_first_releases_labels_select_the_same_passes() {
    let mut changed = Vec::new();
    for line in include_str!("release-1.txt").lines() {
        let [dialect, problem, label, stored] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line} has not four fields");
        };
        let limits = Limits::h100(if dialect == "cuda" { Dialect::Cuda } else { Dialect::OpenCl });
        let found = candidate(&problem.parse().unwrap(), &limits, label).unwrap();
        let found = found.as_ref().map(passes);
        if found.as_deref() != Some(stored) {
            changed.push(format!("{line}\n  now gives {found:?}"));
        }
    }
    assert!(changed.is_empty(), "{} have changed:\n{}", changed.len(), changed.join("\n"));
}
