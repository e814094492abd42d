//! The pool on real threads. `backend-cpu/loom` tries every order of its steps.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Barrier, Mutex};
use std::thread;

use super::pool::Pool;
use super::sync::LINGER;
use super::{Threads, spawn};

/// Shares `units` between `workers`, and returns the workers that did any.
fn share_all(pool: &Pool, workers: usize, units: usize) -> Vec<usize> {
    let done: Vec<_> = (0..workers).map(|_| Mutex::new(Vec::new())).collect();
    pool.share(workers, units, &|worker, range| {
        done[worker].try_lock().expect("a worker is one thread").extend(range);
        thread::yield_now();
    });
    let done: Vec<_> = done.into_iter().map(|own| own.into_inner().unwrap()).collect();
    let mut all = done.concat();
    all.sort_unstable();
    assert_eq!(all, Vec::from_iter(0..units));
    (0..workers).filter(|&worker| !done[worker].is_empty()).collect()
}

#[test]
fn callers_at_once_each_get_every_unit_done_once() {
    let pool = Pool::start(5, spawn::helper);
    let call = |round: usize| drop(share_all(&pool, 1 + round % 7, round * 13 % 200));
    thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| (0..300).for_each(call))));
}

#[test]
fn the_threads_that_start_do_all_the_work() {
    for started in [0, 2] {
        let pool =
            Pool::start(
                8,
                |worker, body| if worker <= started { spawn::helper(worker, body) } else { None },
            );
        assert!(share_all(&pool, 8, 100).iter().all(|&worker| worker <= started));
    }
}

#[test]
fn borrowed_threads_help() {
    let threads = Threads::borrowed(3, std::sync::Arc::new(|body| drop(thread::spawn(body))));
    let (all, ids) = (Barrier::new(3), Mutex::new(Vec::new()));
    threads.team().share(3, 3, &|_, _| {
        ids.lock().unwrap().push(thread::current().id());
        all.wait();
    });
    assert_eq!(
        ids.into_inner().unwrap().iter().filter(|&&id| id != thread::current().id()).count(),
        2
    );
}

#[test]
fn sleeping_helpers_all_wake() {
    let (pool, all) = (Pool::start(6, spawn::helper), Barrier::new(6));
    for _ in 0..3 {
        thread::sleep(50 * LINGER);
        let arrived = Mutex::new(Vec::new());
        pool.share(6, 6, &|worker, _| {
            arrived.lock().unwrap().push(worker);
            all.wait();
        });
        assert_eq!(arrived.into_inner().unwrap().iter().sum::<usize>(), 15);
    }
}

#[test]
fn a_panic_on_either_side_reaches_the_caller_and_spares_the_pool() {
    let (pool, both) = (Pool::start(2, spawn::helper), Barrier::new(2));
    for failing in [0, 1, 2] {
        let work = |worker, _| {
            both.wait();
            assert_ne!(worker, failing);
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| pool.share(2, 2, &work)));
        assert_eq!(outcome.is_err(), failing < 2);
    }
}
