//! Groups that wait for each other: a right protocol, and each way of getting it wrong.
//!
//! Tickets 0 and 1 each fill a row of the sink. Ticket 2 awaits both and adds them up, and ticket 3
//! awaits only ticket 2 before it takes the sum and overwrites the first row.

use crossfft_kernels::tree::{Expr, Scope, Statement, Type};

use crate::sketch::{
    COUNTERS, GROUPS, SINK, SOURCE, Sketch, THREADS, TICKET, group, sink_of, thread,
};

const TICKETS: usize = 0;
const ROWS_FILLED: usize = 1;
const SUM_MADE: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    GroupNumberForTicket,
    NoBarrierBeforeRelease,
    NoRelease,
    NoBarrierAfterWait,
    WaitsForTooFew,
    WaitsForTooMany,
    PeriodTooLong,
    /// A group that has awaited nothing raises the counter of the rows.
    StrayIncrement,
}

impl Sketch {
    fn raise(&mut self, counter: usize, period: usize, releases: bool) -> Expr {
        let previous = self.code.variable("count", Type::Int);
        let (counter, period) = (COUNTERS.at(counter), period.into());
        self.code.push(Statement::Increment {
            counter,
            period,
            previous: Some(previous),
            releases,
        });
        previous.into()
    }

    fn take_ticket(&mut self) -> Expr {
        self.when(thread().equals(0), |kernel| {
            let ticket = kernel.raise(TICKETS, GROUPS, false);
            kernel.store(TICKET.at(0), ticket);
        });
        self.barrier(Scope::Group);
        self.code.load("ticket", Type::Int, TICKET.at(0), &Expr::TRUE).into()
    }

    fn signal(&mut self, counter: usize, period: usize, flaw: Flaw) {
        if flaw != Flaw::NoBarrierBeforeRelease {
            self.barrier(Scope::Group);
        }
        self.when(thread().equals(0), |k| drop(k.raise(counter, period, flaw != Flaw::NoRelease)));
    }

    /// The waiter raises the counter too, so that it goes back to zero only once it has been seen.
    fn wait(&mut self, counter: usize, least: usize, period: usize, flaw: Flaw) {
        self.when(thread().equals(0), |kernel| {
            kernel
                .code
                .push(Statement::Await { counter: COUNTERS.at(counter), least: least.into() });
            kernel.raise(counter, period, false);
        });
        if flaw != Flaw::NoBarrierAfterWait {
            self.barrier(Scope::Group);
        }
    }
}

fn pipeline(flaw: Flaw) -> Sketch {
    let row = |number: Expr| SINK.at(number * THREADS + thread());
    let (least, period) = match flaw {
        Flaw::WaitsForTooFew => (1, 3),
        Flaw::WaitsForTooMany => (3, 3),
        Flaw::PeriodTooLong | Flaw::StrayIncrement => (2, 4),
        _ => (2, 3),
    };
    let mut kernel = Sketch::new();
    let ticket = if flaw == Flaw::GroupNumberForTicket { group() } else { kernel.take_ticket() };
    kernel.when(ticket.less(2), |kernel| {
        kernel.copy(SOURCE.at(&ticket * THREADS + thread()), row(ticket.clone()));
        kernel.signal(ROWS_FILLED, period, flaw);
    });
    kernel.when(ticket.equals(2), |kernel| {
        kernel.wait(ROWS_FILLED, least, period, flaw);
        let sum = kernel.load(row(0.into())) + kernel.load(row(1.into()));
        kernel.store(row(2.into()), sum);
        kernel.signal(SUM_MADE, 2, flaw);
    });
    kernel.when(ticket.equals(3), |kernel| {
        if flaw == Flaw::StrayIncrement {
            kernel.signal(ROWS_FILLED, period, flaw);
        }
        kernel.wait(SUM_MADE, 1, 2, flaw);
        kernel.copy(row(2.into()), row(3.into()));
        kernel.store(row(0.into()), 0.0);
    });
    kernel
}

#[test]
fn order_passes_through_barriers_releases_and_waits() {
    let expected = |i: usize| [0, i, 2 * (i % THREADS) + THREADS][(i / THREADS).min(2)];
    assert_eq!(pipeline(Flaw::None).run(), sink_of(expected));
}

#[test]
fn a_missing_link_is_a_race() {
    let race = |element: &str| format!("reads `sink[{element}]` in a race with a write");
    pipeline(Flaw::NoRelease).assert_fault(&[&race("0")]);
    // Thread 0 releases and acquires its own element.
    pipeline(Flaw::NoBarrierBeforeRelease).assert_fault(&[&race("1")]);
    pipeline(Flaw::NoBarrierAfterWait).assert_fault(&[&race("1")]);
    pipeline(Flaw::WaitsForTooFew).assert_fault(&[&race("8")]);
}

#[test]
fn a_wait_for_a_group_that_may_not_have_started_is_a_hang() {
    pipeline(Flaw::GroupNumberForTicket).assert_fault(&["a hang", "awaits `counters["]);
    pipeline(Flaw::WaitsForTooMany).assert_fault(&[
        "a hang",
        "`counters[1]` at 3",
        "leave it at 2",
    ]);
}

#[test]
fn a_wait_that_other_increments_could_end() {
    pipeline(Flaw::StrayIncrement).assert_fault(&["`counters[1]`", "too soon"]);
}

#[test]
fn a_counter_that_is_left_above_zero() {
    pipeline(Flaw::PeriodTooLong).assert_fault(&["`counters[1]`", "is left at 3"]);
}
