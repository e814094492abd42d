//! Recipes that a tuning file could ask for, whatever today's cost model thinks of them.
//!
//! A label that the planner lists is taken as it is, or is changed as another device's timings might
//! have changed it. That brings clusters and pipelines to problems far too small to gain by them.

use std::collections::BTreeMap;

use crossfft_core::Result;
use crossfft_core::problem::Problem;
use crossfft_kernels::{Limits, Recipe, candidate, labels, recipe};
use fastrand::Rng;

/// Between two tiles: a new launch, and the fusions in sequence, item by item and on chip.
const JOINTS: [char; 4] = [';', '&', '~', '='];
/// What else sets a label's kernels apart: a cluster, Bluestein's passes, and a tile in registers.
const MARKS: [&str; 3] = ["/", "b", "parts"];
/// Many changes give a label that the problem or the device cannot take.
const ATTEMPTS: usize = 6;

/// What is done to a listed label, if the problem and the device allow it.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Nothing,
    SmallTiles,
    Cluster,
    Sequence,
    Pipeline,
}

pub fn any_recipe(problem: &Problem, limits: &Limits, change: Change, seed: u64) -> Result<Recipe> {
    let mut random = Rng::with_seed(seed);
    let all = labels(problem, limits)?;
    for _ in 0..ATTEMPTS {
        let Some(listed) = any_label(&all, &mut random) else { break };
        let mut label = Label::parse(listed);
        match change {
            Change::Nothing => break,
            Change::SmallTiles => label.resize_groups(limits, &mut random),
            Change::Cluster => label.spread_over_a_cluster(&mut random),
            Change::Sequence => label.fuse('&', limits, &mut random),
            Change::Pipeline => label.fuse('~', limits, &mut random),
        }
        let changed = label.text();
        if changed != *listed
            && let Some(recipe) = candidate(problem, limits, &changed)?
        {
            return Ok(recipe);
        }
    }
    let Some(listed) = any_label(&all, &mut random) else { return recipe(problem, limits) };
    Ok(candidate(problem, limits, listed)?.unwrap_or_else(|| panic!("{listed} selects nothing")))
}

/// Each sort of label is as likely as any other, however few there are of it.
fn any_label<'a>(all: &'a [String], random: &mut Rng) -> Option<&'a String> {
    let mut sorts = BTreeMap::<_, Vec<_>>::new();
    for label in all {
        let plain = label.replace("_by_", "");
        let sort = (JOINTS.map(|joint| plain.contains(joint)), MARKS.map(|m| plain.contains(m)));
        sorts.entry(sort).or_default().push(label);
    }
    let alike = random.choice(sorts.into_values())?;
    random.choice(alike)
}

struct Label {
    schedule: String,
    tiles: Vec<Tile>,
    joints: Vec<char>,
}

struct Tile {
    stages: Vec<String>,
    /// The words of `L_lines_on_T_threads_xO`, and any that follow.
    group: Vec<String>,
}

const LINES: usize = 0;
const THREADS: usize = 3;
const OCCUPANCY: usize = 5;

impl Label {
    fn parse(text: &str) -> Self {
        let (schedule, tiles) = text.split_once(':').unwrap();
        let words = |text: &str| text.split('_').map(String::from).collect();
        let tile = |text: &str| {
            let (stages, group) = text.split_once("_by_").unwrap();
            Tile { stages: words(stages), group: words(group) }
        };
        Self {
            schedule: schedule.into(),
            tiles: tiles.split(JOINTS).map(tile).collect(),
            joints: tiles.chars().filter(|c| JOINTS.contains(c)).collect(),
        }
    }

    fn text(&self) -> String {
        let tile = |(tile, joint): (&Tile, char)| {
            format!("{joint}{}_by_{}", tile.stages.join("_"), tile.group.join("_"))
        };
        let joints = [':'].into_iter().chain(self.joints.iter().copied());
        self.schedule.clone() + &self.tiles.iter().zip(joints).map(tile).collect::<String>()
    }

    /// Shares out one digit of one tile, which then needs a launch of its own.
    fn spread_over_a_cluster(&mut self, random: &mut Rng) {
        self.joints.fill(';');
        let tile = random.choice(&mut self.tiles).unwrap();
        tile.group.truncate(OCCUPANCY + 1);
        let place = random.usize(..tile.stages.len());
        let stage = tile.stages[place].clone();
        let Ok(radix) = stage.trim_matches(['(', ')']).parse::<usize>() else { return };
        let sizes: Vec<_> = (2..=8).filter(|&size| radix.is_multiple_of(size)).collect();
        let Some(size) = random.choice(sizes) else { return };
        let spread = stage.replace(&radix.to_string(), &format!("{radix}/{size}"));
        // A convolution meets each digit again on its way back from the product.
        let product = tile.stages.iter().position(|stage| stage.starts_with('('));
        let mirror = product.and_then(|product| (2 * product).checked_sub(place));
        for place in mirror.into_iter().chain([place]) {
            if let Some(stage) = tile.stages.get_mut(place) {
                stage.clone_from(&spread);
            }
        }
    }

    /// Gives every tile the same group, and few lines, so that there are many tiles.
    fn resize_groups(&mut self, limits: &Limits, random: &mut Rng) {
        let threads = limits.max_threads.min(32 * random.usize(1..=3));
        for tile in &mut self.tiles {
            tile.group[THREADS] = threads.to_string();
            tile.group[OCCUPANCY] = "x1".into();
            let lines: usize = tile.group[LINES].parse().unwrap();
            tile.group[LINES] = random.usize(1..=lines.min(8)).to_string();
        }
    }

    fn fuse(&mut self, joint: char, limits: &Limits, random: &mut Rng) {
        self.joints.fill(joint);
        self.tiles.iter_mut().for_each(|tile| tile.group.truncate(OCCUPANCY + 1));
        self.resize_groups(limits, random);
    }
}
