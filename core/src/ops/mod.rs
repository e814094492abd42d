//! What goes between two transforms, so that a solver's data never has to leave the device.
//!
//! A fixed operation is one [`Pointwise`](crate::problem::Pointwise) problem or a few. [`Ops`] plans
//! each on its first use, and finds it again without allocating or hashing. An operation that takes
//! an [expression](crate::expr) is a formula, which is recorded on every call and planned once.

mod arithmetic;
mod filter;
mod map;
mod rearrange;
mod reduce;
mod resize;

use crate::backend::PlanOptions;
use crate::expr::Evaluator;
use crate::problem::{Placement, Pointwise};
use crate::program::{Arguments, Program};
use crate::raw::PlanSet;
use crate::{Complex, Element, FftBackend, Precision, Real, Result};

/// Past this many plans, a new one replaces the one unused for longest.
const MAX_PLANS: usize = 128;

/// Elementwise arithmetic, [expressions](crate::expr), reductions and rearrangement on one device.
///
/// Each method takes packed arrays of any [`Input`](crate::Input) type, and on device buffers only
/// queues work. The first call with a given operation, type and size plans it; keep the `Ops`, and
/// later ones only run that plan.
#[derive(Debug)]
pub struct Ops<B: FftBackend> {
    set: PlanSet<B>,
    /// What each program of the set does.
    entries: Vec<Entry>,
    clock: u64,
    expressions: Evaluator<B>,
}

/// A type whose values are also values of `E`: `E` itself, or the real type of a complex `E`. The
/// trait is sealed.
pub trait Promote<E: Element>: Element<Real = E::Real> {}

impl<E: Element> Promote<E> for E {}
impl<T: Real> Promote<Complex<T>> for T {}

#[derive(Debug)]
struct Entry {
    key: Key,
    sizes: Vec<usize>,
    used: u64,
}

/// All that decides a program, but for its sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Key {
    task: Task,
    precision: Precision,
    placement: Placement,
    split_input: bool,
    split_output: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Task {
    Each(Pointwise),
    Shift { copy: Pointwise, inverse: bool, rank: usize },
    Resize { halved: bool },
}

impl<B: FftBackend> Ops<B> {
    /// Operations on this device. Nothing is planned yet.
    pub fn new(device: &B) -> Self {
        let set = PlanSet::new(device, &PlanOptions::default());
        Self { set, entries: Vec::new(), clock: 0, expressions: Evaluator::new() }
    }

    /// The device that the operations run on.
    pub fn device(&self) -> &B {
        &self.set.device
    }

    /// Runs the program for this task and these sizes, building it first if there is none.
    fn run(
        &mut self,
        task: Task,
        sizes: impl Iterator<Item = usize> + Clone,
        call: &Arguments<'_, B>,
        build: impl FnOnce(Key, &B, &PlanOptions) -> Result<Program<B>>,
    ) -> Result<()> {
        let key = Key {
            task,
            precision: call.output.precision,
            placement: call.placement,
            split_input: call.source().imag.is_some(),
            split_output: call.output.imag.is_some(),
        };
        let fits =
            |entry: &Entry| entry.key == key && entry.sizes.iter().copied().eq(sizes.clone());
        let slot = match self.entries.iter().position(fits) {
            Some(slot) => slot,
            None => {
                let count = self.entries.len();
                let oldest = (0..count).min_by_key(|&slot| self.entries[slot].used);
                let slot = oldest.filter(|_| count == MAX_PLANS).unwrap_or(count);
                self.set.replace(slot, |device, options| build(key, device, options))?;
                let entry = Entry { key, sizes: sizes.collect(), used: 0 };
                match self.entries.get_mut(slot) {
                    Some(old) => *old = entry,
                    None => self.entries.push(entry),
                }
                slot
            }
        };
        self.clock += 1;
        self.entries[slot].used = self.clock;
        self.set.run(slot, call)
    }
}
