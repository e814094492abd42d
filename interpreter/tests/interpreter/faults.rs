//! Each fault of memory and barriers, in a small kernel, beside the same kernel without it.

use crossfft_kernels::tree::{Array, Expr, Scope, Type};

use crate::sketch::{LEN, SINK, SOURCE, Sketch, THREADS, TILE, global, group, sink_of, thread};

fn mirrored() -> Expr {
    Expr::from(THREADS - 1) - thread()
}

#[test]
fn ints_wrap_and_reals_are_rounded_to_their_precision() {
    let mut kernel = Sketch::new();
    let wraps = (Expr::from(i32::MAX) + 1).less(0);
    let widened = Expr::from(0).less(Expr::from(i32::MAX).cast(Type::Long) + 1);
    let lost = (Expr::from(1.0) + 1e-9).equals(1.0);
    kernel.store(SINK.at(global()), wraps.and(&widened).and(&lost).select(1.0, 0.0));
    assert_eq!(kernel.run(), sink_of(|_| 1));
}

#[test]
fn each_thread_takes_its_own_branch_and_rounds() {
    let mut kernel = Sketch::new();
    let code = &mut kernel.code;
    let sum = code.declare("sum", 0.0.into());
    code.open_loop("round", mirrored());
    code.open_if(&(thread() % 2).equals(0));
    code.assign(sum, Expr::from(sum) + 1.0);
    code.otherwise();
    code.assign(sum, Expr::from(sum) + 10.0);
    code.close();
    code.close();
    kernel.store(SINK.at(global()), sum);
    assert_eq!(kernel.run(), sink_of(|i| (THREADS - 1 - i % THREADS) * [1, 10][i % 2]));
}

#[test]
fn an_access_out_of_bounds() {
    let shifted = |step: i32, guard: Expr| {
        let mut kernel = Sketch::new();
        let value = kernel.code.load("x", Type::Real, SOURCE.at(global() + step), &guard);
        kernel.store(SINK.at(global()), value);
        kernel
    };
    assert_eq!(shifted(1, global().less(LEN - 1)).run(), sink_of(|i| (i + 1) % LEN));
    shifted(1, Expr::TRUE).assert_fault(&["thread 7 of group 3 reads `source[32]` out of bounds"]);
    shifted(-1, Expr::TRUE).assert_fault(&["thread 0 of group 0 reads `source[-1]` out of bounds"]);

    for (array, index, name) in [(SINK, global(), "`sink[32]`"), (TILE, thread(), "`tile[8]`")] {
        let mut kernel = Sketch::new();
        kernel.store(array.at(index + 1), 0.0);
        kernel.assert_fault(&["thread 7", "writes", name, "out of bounds"]);
    }
}

#[test]
fn a_misaligned_access() {
    let offset_by = |source_offset| {
        let mut kernel = Sketch { source_offset, ..Sketch::new() };
        let pair = kernel.code.load("z", Type::Complex, SOURCE.at(0), &Expr::TRUE);
        kernel.store(SINK.at(global()), Expr::from(pair).im());
        kernel
    };
    assert_eq!(offset_by(8).run(), sink_of(|_| 3));
    offset_by(4).assert_fault(&["reads `source[0]` misaligned"]);
}

#[test]
fn a_write_through_a_source() {
    let mut kernel = Sketch::new();
    kernel.store(SOURCE.at(global()), 0.0);
    kernel.assert_fault(&["writes `source[", "read-only parameter"]);
}

/// Reverses each group's elements through its tile, which the threads that are `writing` fill.
fn reversal(writing: Expr, meeting: Expr) -> Sketch {
    let mut kernel = Sketch::new();
    kernel.when(writing, |kernel| kernel.copy(SOURCE.at(global()), TILE.at(thread())));
    kernel.when(meeting, |kernel| kernel.barrier(Scope::Group));
    kernel.copy(TILE.at(mirrored()), SINK.at(global()));
    kernel
}

#[test]
fn a_read_of_shared_memory_that_was_never_written() {
    assert_eq!(reversal(Expr::TRUE, Expr::TRUE).run(), sink_of(|i| i ^ (THREADS - 1)));
    // Whichever group this is, it does not inherit the tile of one that ran before.
    for idle in 0..LEN / THREADS {
        let fault = format!("thread 5 of group {idle} reads `tile[2]` that was never written");
        reversal(!global().equals(idle * THREADS + 2), Expr::TRUE).assert_fault(&[&fault]);
    }
}

#[test]
fn a_barrier_that_not_all_threads_reach() {
    reversal(Expr::TRUE, thread().less(5)).assert_fault(&["group's barrier that thread 5"]);

    let mut kernel = Sketch { cluster: 2, ..Sketch::new() };
    kernel.when(!group().equals(3), |kernel| kernel.barrier(Scope::Cluster));
    kernel.assert_fault(&["cluster's barrier that thread 0 of group 3 does not reach"]);
}

#[test]
fn races_in_shared_memory() {
    reversal(Expr::TRUE, Expr::FALSE)
        .assert_fault(&["thread 0", "reads `tile[7]` in a race with a write by thread 7"]);

    let mut overwrites = reversal(Expr::TRUE, Expr::TRUE);
    overwrites.store(TILE.at(thread()), 0.0);
    overwrites.assert_fault(&["thread 0", "writes `tile[0]` in a race with a read by thread 7"]);

    let mut collides = Sketch::new();
    collides.store(TILE.at(thread() / 2), 0.0);
    collides.assert_fault(&["thread 1", "writes `tile[0]` in a race with a write by thread 0"]);
}

#[test]
fn a_race_with_a_read_that_was_not_the_last() {
    let mut kernel = reversal(Expr::TRUE, Expr::TRUE);
    kernel.barrier(Scope::Group);
    kernel.when(thread().equals(1), |kernel| drop(kernel.load(TILE.at(0))));
    kernel.when(thread().equals(0), |kernel| kernel.copy(TILE.at(0), TILE.at(0)));
    kernel.assert_fault(&["writes `tile[0]` in a race with a read by thread 1"]);
}

/// Each thread takes, in place, the element whose index differs from its own in the bit `partner`.
fn exchange(partner: usize, cluster: usize, barrier: Option<Scope>) -> Sketch {
    let mut kernel = Sketch { cluster, ..Sketch::new() };
    let is_lower = (global() / partner % 2).equals(0);
    let value = kernel.load(SINK.at(is_lower.select(global() + partner, global() - partner)));
    barrier.into_iter().for_each(|scope| kernel.barrier(scope));
    kernel.store(SINK.at(global()), value + 1.0);
    kernel
}

#[test]
fn races_in_device_memory() {
    let race = ["`sink[", "in a race with"];
    assert_eq!(exchange(1, 1, Some(Scope::Group)).run(), sink_of(|_| 1));
    exchange(1, 1, None).assert_fault(&race);

    assert_eq!(exchange(THREADS, 2, Some(Scope::Cluster)).run(), sink_of(|_| 1));
    exchange(THREADS, 2, Some(Scope::Group)).assert_fault(&race);

    exchange(THREADS, 1, Some(Scope::Group)).assert_fault(&race);
    exchange(2 * THREADS, 2, Some(Scope::Cluster)).assert_fault(&race);
}

#[test]
fn another_groups_memory_outside_cluster_barriers() {
    // The first group of each cluster fills the tile of the second, which writes it out.
    let handover = |barriers: [Scope; 2]| {
        let mut kernel = Sketch { cluster: 2, ..Sketch::new() };
        let is_first = (group() % 2).equals(0);
        let remote = Array::Cluster { shared: 0, rank: 1 };
        kernel.barrier(barriers[0]);
        kernel.when(is_first.clone(), |k| k.copy(SOURCE.at(global()), remote.at(thread())));
        kernel.barrier(barriers[1]);
        kernel.when(!is_first, |kernel| kernel.copy(TILE.at(thread()), SINK.at(global())));
        (kernel, remote)
    };
    let expected = sink_of(|i| if i / THREADS % 2 == 1 { i - THREADS } else { 0 });
    assert_eq!(handover([Scope::Cluster; 2]).0.run(), expected);
    handover([Scope::Group, Scope::Cluster])
        .0
        .assert_fault(&["writes `tile[0]` of rank 1 before the cluster's first barrier"]);
    handover([Scope::Cluster, Scope::Group]).0.assert_fault(&["reads `tile[0]` in a race"]);

    let (mut outlives, remote) = handover([Scope::Cluster; 2]);
    outlives.load(remote.at(thread()));
    outlives.assert_fault(&["reads `tile[0]` of rank 1 after the cluster's last barrier"]);
}
