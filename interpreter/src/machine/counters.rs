//! The counters through which the groups of a launch wait for each other.
//!
//! A wait for `n` is credited with the first `n` increments alone, even if more have been made. That
//! is sound on any schedule only if each later increment happens after those, which is checked
//! when the launch ends.

use std::collections::BTreeMap;

use super::order::{Access, CounterId, Knowledge, Order};

/// Every counter that a launch has used. Each starts at zero.
#[derive(Default)]
pub(super) struct Counters(BTreeMap<CounterId, Counter>);

#[derive(Default)]
struct Counter {
    increments: Vec<Increment>,
    /// The increments that had been made when it last went back to zero.
    wrapped_at: usize,
    /// The numbers of increments that were awaited, each with a thread that did.
    awaited: BTreeMap<usize, Access>,
}

struct Increment {
    by: Access,
    /// The increments of the same counter that are known to happen before it.
    follows: usize,
    /// What a thread learns by awaiting it and all before it.
    released: Knowledge,
}

impl Counter {
    fn value(&self) -> i64 {
        (self.increments.len() - self.wrapped_at) as i64
    }
}

impl Counters {
    /// Adds one for a lane, and returns the value before.
    pub fn increment(
        &mut self,
        id: CounterId,
        period: i64,
        releases: bool,
        lane: usize,
        order: &mut Order,
    ) -> i64 {
        let counter = self.0.entry(id).or_default();
        let (previous, position) = (counter.value(), counter.increments.len());
        let known = order.knowledge(lane);
        let last = counter.increments.last();
        let mut released = last.map(|last| last.released.clone()).unwrap_or_default();
        released.raise(id, position + 1);
        if releases {
            released.merge(&known);
            order.release(lane, id, position);
        }
        let by = order.access(lane);
        counter.increments.push(Increment { by, follows: known.of(id), released });
        if previous + 1 >= period {
            counter.wrapped_at = position + 1;
        }
        previous
    }

    /// Lets a lane go on if the counter has reached `least`, and otherwise returns its value.
    pub fn wait(
        &mut self,
        id: CounterId,
        least: i64,
        lane: usize,
        order: &mut Order,
    ) -> Result<(), i64> {
        let counter = self.0.entry(id).or_default();
        if counter.value() < least {
            return Err(counter.value());
        }
        if least > 0 {
            let increments = counter.wrapped_at + least as usize;
            counter.awaited.insert(increments, order.access(lane));
            order.acquire(lane, &counter.increments[increments - 1].released);
        }
        Ok(())
    }

    /// The first counter that is not as it should be after a launch, and what is wrong with it.
    pub fn check_end(&self) -> Result<(), (CounterId, String)> {
        for (&id, counter) in &self.0 {
            if counter.value() != 0 {
                return Err((id, format!("is left at {}, not at zero", counter.value())));
            }
            for (&count, waiter) in &counter.awaited {
                let mut later = counter.increments[count..].iter();
                if let Some(Increment { by, .. }) = later.find(|later| later.follows < count) {
                    let why = format!(
                        "may end the wait of {waiter} too soon, as nothing keeps {by} from \
                         raising it before the {count} increments that are awaited"
                    );
                    return Err((id, why));
                }
            }
        }
        Ok(())
    }
}
