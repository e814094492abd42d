//! The recipes of the problems that were planned last, and the cost model's earlier choices.
//!
//! The search for a recipe of several passes takes tens of milliseconds, which is far longer than
//! the rest of planning once the kernels are compiled. So its label is kept in the disk cache. A
//! recipe is a pure function of its key, so none goes stale.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crossfft_core::Result;
use crossfft_core::problem::Problem;

use super::Driver;
use crate::fit::FITTED;
use crate::{Launch, Limits, Recipe, cache};

const CAPACITY: usize = 32;
/// A recipe with more source and tables than this is not kept.
const LARGEST_BYTES: usize = 256 << 10;

/// The most recently used comes first.
struct Recent(Mutex<VecDeque<(Problem, Limits, Arc<Recipe>)>>);

/// [`recipe`](crate::recipe), from memory if it was asked for lately.
pub(super) fn recipe<D: Driver>(problem: &Problem, limits: &Limits) -> Result<Arc<Recipe>> {
    static RECENT: Recent = Recent(Mutex::new(VecDeque::new()));
    RECENT.get(problem, limits, if D::CACHES_CHOICES { through_disk } else { crate::recipe })
}

fn through_disk(problem: &Problem, limits: &Limits) -> Result<Recipe> {
    let inputs = format!("{problem} {limits:?} {FITTED:?}");
    let key = ["choice", env!("CARGO_PKG_VERSION"), &inputs];
    if let Some(label) = cache::load(&key)
        && let Some(recipe) = crate::candidate(problem, limits, &String::from_utf8_lossy(&label))?
    {
        return Ok(recipe);
    }
    let recipe = crate::recipe(problem, limits)?;
    if recipe.kernels.iter().any(|kernel| kernel.cluster > 1) || recipe.explanation.contains('\n') {
        cache::store(&key, recipe.label.as_bytes());
    }
    Ok(recipe)
}

impl Recent {
    fn get(
        &self,
        problem: &Problem,
        limits: &Limits,
        make: fn(&Problem, &Limits) -> Result<Recipe>,
    ) -> Result<Arc<Recipe>> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = {
            let mut all = lock();
            let index = all.iter().position(|entry| entry.0 == *problem && entry.1 == *limits);
            index.and_then(|index| all.remove(index))
        };
        let recipe = match known {
            Some(entry) => entry.2,
            None => Arc::new(make(problem, limits)?),
        };
        if bytes(&recipe) <= LARGEST_BYTES {
            let mut all = lock();
            all.push_front((problem.clone(), limits.clone(), Arc::clone(&recipe)));
            all.truncate(CAPACITY);
        }
        Ok(recipe)
    }
}

fn bytes(recipe: &Recipe) -> usize {
    let sources = recipe.kernels.iter().map(|kernel| kernel.source.len());
    let launches = recipe.launches.iter().map(|l| size_of::<Launch>() + size_of_val(&*l.args));
    sources.chain(recipe.tables.iter().map(Vec::len)).chain(launches).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Dialect;

    #[test]
    fn only_recent_small_recipes_are_kept_and_each_for_its_limits() {
        let recent = Recent(Mutex::default());
        let get = |text: &str, dialect| {
            Arc::downgrade(
                &recent.get(&text.parse().unwrap(), &Limits::h100(dialect), crate::recipe).unwrap(),
            )
        };
        let first = get("fft:f32::8/1/1", Dialect::Cuda);
        assert!(first.ptr_eq(&get("fft:f32::8/1/1", Dialect::Cuda)));
        assert!(!first.ptr_eq(&get("fft:f32::8/1/1", Dialect::OpenCl)));
        assert!(get("fft:f64::100003/1/1", Dialect::Cuda).upgrade().is_none());
        assert!(first.upgrade().is_some());
        for batch in 2..CAPACITY + 2 {
            get(&format!("fft:f32:{batch}/2/2:2/1/1"), Dialect::Cuda);
        }
        assert!(first.upgrade().is_none());
    }
}
