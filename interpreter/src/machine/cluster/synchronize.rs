//! A cluster's barriers, and its use of counters.

use crossfft_core::Real;
use crossfft_kernels::tree::{Address, Array, Expr, Scope};

use super::Machine;
use crate::machine::Fault;
use crate::machine::arithmetic::Value;
use crate::machine::lanes::{Lanes, Mask, span};
use crate::machine::order::CounterId;

impl<T: Real> Machine<'_, T> {
    pub(super) fn barrier(&mut self, scope: Scope, mask: &Mask) -> Result<(), Fault> {
        if scope == Scope::Cluster {
            self.check_attendance(mask, 0, self.width, "cluster")?;
            self.order.cluster_barrier();
            self.unfenced = None;
            return Ok(());
        }
        let threads = self.program.group.threads;
        for rank in 0..self.program.group.cluster {
            let [start, end] = [rank, rank + 1].map(|r| mask.partition_point(|&l| l < r * threads));
            if start < end {
                self.check_attendance(&mask[start..end], rank * threads, threads, "group")?;
                self.order.group_barrier(rank);
            }
        }
        Ok(())
    }

    /// Checks that the lanes which have reached a barrier are all `count` from `first`.
    fn check_attendance(
        &self,
        present: &Mask,
        first: usize,
        count: usize,
        scope: &str,
    ) -> Result<(), Fault> {
        if present.len() == count {
            return Ok(());
        }
        let absent = (first..).find(|lane| !present.contains(lane)).unwrap_or(first);
        let [present, absent] = [present[0], absent].map(|lane| self.order.access(lane));
        Err(format!("{present} is at a {scope}'s barrier that {absent} does not reach"))
    }

    /// Raises a counter in each active lane, and returns the values that they found.
    pub(super) fn increment(
        &mut self,
        counter: &Address,
        period: &Expr,
        releases: bool,
        mask: &Mask,
    ) -> Result<Value<T>, Fault> {
        self.order.tick();
        let (ids, period) = (self.find(counter, "raises", mask)?, self.value(period, span(mask)));
        let previous = mask.iter().zip(ids).map(|(&lane, id)| {
            let period = period.index(lane);
            (lane, self.counters.increment(id, period, releases, lane, &mut self.order) as i32)
        });
        Ok(Value::Int(Lanes::scattered(span(mask), previous)))
    }

    /// Every cluster that has started has also ended, so a counter that is too low stays so.
    pub(super) fn wait(
        &mut self,
        counter: &Address,
        least: &Expr,
        mask: &Mask,
    ) -> Result<(), Fault> {
        let (ids, least) = (self.find(counter, "awaits", mask)?, self.value(least, span(mask)));
        for (&lane, id) in mask.iter().zip(ids) {
            let least = least.index(lane);
            self.counters.wait(id, least, lane, &mut self.order).map_err(|value| {
                let wait = self.describe(lane, "awaits", counter.array, id.1);
                format!("a hang: {wait} at {least}, but the groups that have started leave it at {value}")
            })?;
        }
        Ok(())
    }

    /// The counter that each active lane names.
    fn find(&self, counter: &Address, verb: &str, mask: &Mask) -> Result<Vec<CounterId>, Fault> {
        let Array::Device(parameter) = counter.array else {
            return Err("a counter in shared memory".into());
        };
        let indices = self.value(&counter.index, span(mask));
        let id = |&lane: &usize| {
            let index = indices.index(lane);
            match self.device.check_counter(parameter, index) {
                Ok(()) => Ok((parameter, index)),
                Err(what) => {
                    Err(format!("{} {what}", self.describe(lane, verb, counter.array, index)))
                }
            }
        };
        mask.iter().map(id).collect()
    }

    /// The checks that need every cluster to have run.
    pub fn finish(self) -> Result<(), Fault> {
        self.counters.check_end().map_err(|((parameter, index), what)| {
            format!(
                "a counter, `{}[{index}]`, that {what}",
                self.program.parameters[parameter].name
            )
        })
    }
}
