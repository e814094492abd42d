//! The name of a candidate, which tuning files store.
//!
//! A label is the [schedule](Schedule), a colon, and each pass's [tile](super::tile::Tile) with `_` for a space.
//! Between two tiles stands `;` for a new launch, or the mark of a [`Fusion`]. A label says all that
//! there is to choose, so it gives the same candidate whatever the cost model thinks of it.

use super::candidate::Candidate;
use super::fusion::{Fuser, Fusion};
use super::pass::{Flow, Pass};
use super::schedule::{self, Method, Schedule, Transform};
use super::search::{Planner, TileShape};
use super::tile::Exchange;

const NEW_LAUNCH: &str = ";";
const SEQUENTIAL: &str = "&";
const PIPELINED: &str = "~";
const ON_CHIP: &str = "=";

pub(super) fn label(candidate: &Candidate) -> String {
    let launches = candidate.launches.iter().map(|launch| {
        let tiles: Vec<_> = launch.passes.iter().map(|tiled| tiled.tile.to_string()).collect();
        tiles.join(match launch.fusion {
            Fusion::None | Fusion::Sequential => SEQUENTIAL,
            Fusion::Pipelined => PIPELINED,
            Fusion::OnChip { .. } => ON_CHIP,
        })
    });
    let launches: Vec<_> = launches.collect();
    format!("{}:{}", candidate.schedule, launches.join(NEW_LAUNCH)).replace(' ', "_")
}

/// Candidates with their labels, in order and without repeats.
pub(super) fn distinct(
    candidates: impl IntoIterator<Item = Candidate>,
) -> Vec<(String, Candidate)> {
    let mut all: Vec<(String, _)> = Vec::new();
    for candidate in candidates {
        let label = label(&candidate);
        if all.iter().all(|(other, _)| *other != label) {
            all.push((label, candidate));
        }
    }
    all
}

/// The candidate that a label names, if it is one of this problem that the device can run.
pub(super) fn parse(planner: &Planner, text: &str) -> Option<Candidate> {
    let Planner { problem, transform, .. } = *planner;
    let (schedule, launches) = text.split_once(':')?;
    let schedule = parse_schedule(schedule, Schedule::simplest(problem, transform), transform)?;
    let (passes, workspace) = schedule::passes(problem, transform, &schedule)?;
    let fuser = Fuser { problem, transform, workspace, limits: planner.model.limits };
    let (mut rest, mut tiled) = (&passes[..], Vec::new());
    for launch in launches.split(NEW_LAUNCH) {
        let mark = [SEQUENTIAL, PIPELINED, ON_CHIP].into_iter().find(|mark| launch.contains(mark));
        let tiles = launch.split(mark.unwrap_or(NEW_LAUNCH));
        let shapes = tiles.map(parse_tile).collect::<Option<Vec<_>>>()?;
        let own = rest.split_off(..shapes.len())?;
        let fusion = match mark {
            Some(SEQUENTIAL) => Fusion::Sequential,
            Some(PIPELINED) => Fusion::Pipelined,
            Some(_) => Fusion::OnChip { items: shapes[0].lines / lines_per_item(planner, &own[0]) },
            None => Fusion::None,
        };
        tiled.push(planner.with_shapes(&fuser.fuse(own, fusion)?, &shapes)?);
    }
    let candidate = Candidate::new(schedule, workspace, tiled);
    (rest.is_empty() && label(&candidate) == text).then_some(candidate)
}

fn lines_per_item(planner: &Planner, pass: &Pass) -> usize {
    pass.lines() / planner.problem.batch_count()
}

/// Gives each axis of the `simplest` schedule its factors and its method.
fn parse_schedule(text: &str, simplest: Schedule, transform: Transform) -> Option<Schedule> {
    let fields = text.replace('+', ",+");
    let mut fields = fields.split(',');
    let Schedule(mut axes) = simplest;
    for axis in &mut axes {
        let (len, field) = (axis.factors[0], fields.next()?);
        let factors;
        (axis.method, factors) = match field.split_at_checked(1)? {
            ("+", factors) => (Method::JoinsPrevious, factors),
            ("b", factors) => (Method::Bluestein, factors),
            _ => (Method::OwnPasses, field),
        };
        axis.factors =
            factors.split('x').map(|factor| factor.parse().ok()).collect::<Option<_>>()?;
        let product = axis.factors.iter().try_fold(1usize, |n, &factor| n.checked_mul(factor))?;
        let is_cut = axis.factors.len() > 1;
        let is_valid = match axis.method {
            Method::Bluestein => {
                is_cut
                    && transform.flow != Flow::Convolve
                    && (2 * len - 2..4 * len).contains(&product)
            }
            Method::OwnPasses | Method::JoinsPrevious => product == len,
        };
        if !is_valid || (is_cut && axis.factors.contains(&1)) {
            return None;
        }
    }
    let joins_are_valid = axes.windows(2).all(|pair| {
        pair[1].method != Method::JoinsPrevious
            || (!transform.is_trig() && pair[0].can_join() && pair[1].can_join())
    });
    (joins_are_valid && axes[0].method != Method::JoinsPrevious).then_some(Schedule(axes))
}

pub(super) fn parse_tile(text: &str) -> Option<TileShape> {
    let (stages, group) = text.split_once("_by_")?;
    let words: Vec<_> = group.split('_').collect();
    let [lines, "lines", "on", threads, "threads", occupancy, ref rest @ ..] = words[..] else {
        return None;
    };
    let positive = |word: &str| word.parse::<usize>().ok().filter(|&number| number > 0);
    let exchange = match rest {
        [] => Exchange::InPlace,
        ["in", parts, "parts"] => Exchange::InParts { windows: positive(parts)?.div_ceil(2) },
        _ => return None,
    };
    Some(TileShape {
        stages: stages.replace('_', " "),
        lines: positive(lines)?,
        threads: positive(threads)?,
        occupancy: positive(occupancy.strip_prefix('x')?)?,
        exchange,
    })
}
