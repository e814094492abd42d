//! The CPU's thread pool, compiled against loom. loom fails a test on a data race, a deadlock or a
//! thread that never ends, in any order of steps with up to a given number of preemptions.

#![cfg(test)]

#[path = "../../src/threads/pool.rs"]
mod pool;
mod sync;

use loom::cell::UnsafeCell;
use loom::sync::Arc;

use self::pool::Pool;

fn model(preemptions: usize, test: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(test);
}

/// A pool of `threads`, of which only the first `started` start.
fn pool(threads: usize, started: usize) -> Pool {
    Pool::start(threads, |worker, body| {
        (worker < started).then(|| loom::thread::spawn(body).thread().clone())
    })
}

/// Memory that nothing but the pool's own ordering guards.
struct Counts(Vec<UnsafeCell<usize>>);

// SAFETY: loom checks each access for a race.
unsafe impl Sync for Counts {}

impl Counts {
    fn new(len: usize) -> Self {
        Self((0..len).map(|_| UnsafeCell::new(0)).collect())
    }

    fn add_one(&self, index: usize) {
        // SAFETY: loom checks the access for a race.
        self.0[index].with_mut(|count| unsafe { *count += 1 });
    }

    fn all(&self) -> Vec<usize> {
        // SAFETY: loom checks the access for a race.
        self.0.iter().map(|count| count.with(|count| unsafe { *count })).collect()
    }
}

/// Shares `passes` jobs, one after another, which write each unit's data and each worker's scratch.
fn run(pool: &Pool, workers: usize, units: usize, passes: usize) {
    let (data, scratch) = (Counts::new(units), Counts::new(workers));
    for pass in 1..=passes {
        pool.share(workers, units, &|worker, range| {
            scratch.add_one(worker);
            range.for_each(|unit| data.add_one(unit));
        });
        assert_eq!(data.all(), vec![pass; units]);
    }
}

#[test]
fn each_pass_sees_all_of_the_one_before() {
    model(3, || run(&pool(2, 2), 2, 2, 2));
}

#[test]
fn two_helpers_do_each_unit_once() {
    model(2, || run(&pool(3, 3), 3, 3, 1));
}

#[test]
fn a_helper_that_did_not_start_is_not_waited_for() {
    model(3, || run(&pool(3, 2), 3, 3, 1));
}

#[test]
fn two_callers_share_the_helper_or_work_alone() {
    model(3, || {
        let pool = Arc::new(pool(2, 2));
        let own = pool.clone();
        let other = loom::thread::spawn(move || run(&own, 2, 2, 1));
        run(&pool, 2, 2, 1);
        other.join().unwrap();
    });
}

#[test]
fn a_borrowed_thread_may_come_late() {
    let borrow = || std::sync::Arc::new(|body| drop(loom::thread::spawn(body)));
    model(3, move || run(&Pool::borrowing(2, borrow()), 2, 2, 2));
}
