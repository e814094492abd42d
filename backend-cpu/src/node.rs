//! The tree of tasks and loops that a built plan is. Running it allocates nothing: each node carves
//! what it needs from the scratch memory that its parent hands down.

use std::fmt::Write;
use std::ops::Range;

use crossfft_cpu_simd::bounds;

use crate::caches::whole_lines;
use crate::operands::{Arrays, Place, Repeat, Slot};
use crate::threads::Team;

/// Work that falls into units, no two of which write the same element.
pub(crate) trait Task: Send + Sync {
    fn units(&self) -> usize;

    /// The scratch memory that one thread needs.
    fn scratch_bytes(&self) -> usize;

    /// The threads that share each unit.
    fn threads_within(&self) -> usize {
        1
    }

    /// # Safety
    /// `arrays` cover all that the task was planned to reach, and `scratch` starts on a cache line
    /// and has [`scratch_bytes`](Self::scratch_bytes) that nothing else is using.
    unsafe fn run(
        &self,
        arrays: &Arrays,
        units: Range<usize>,
        scratch: *mut u8,
        team: Option<&Team>,
    );
}

enum Action {
    Task(Box<dyn Task>),
    Sequence(Vec<Node>),
    Each(Vec<Repeat>, Box<Node>),
    Bind([Slot; 2], Box<Node>),
    Temporary { slot: Slot, bytes: usize, width: usize, body: Box<Node> },
}

/// A task, or an arrangement of other nodes.
pub(crate) struct Node {
    action: Action,
    units: usize,
    /// The threads that share this node's own units.
    workers: usize,
    /// The scratch memory of each of them.
    scratch: usize,
    /// The most threads that this node or one below it uses.
    threads: usize,
    /// What stands for the node and all below it in an explanation.
    name: Option<String>,
}

impl Node {
    fn new(action: Action, units: usize, threads: usize, scratch: usize, below: usize) -> Self {
        let workers = threads.min(units).max(1);
        let (scratch, threads) = (whole_lines(scratch), workers.max(below));
        Self { action, units, workers, scratch, threads, name: None }
    }

    pub fn task(task: impl Task + 'static, threads: usize) -> Self {
        let (units, scratch, within) = (task.units(), task.scratch_bytes(), task.threads_within());
        Self::new(Action::Task(Box::new(task)), units, threads, scratch, within)
    }

    pub fn sequence(nodes: Vec<Node>) -> Self {
        let nodes = match <[Node; 1]>::try_from(nodes) {
            Ok([only]) => return only,
            Err(nodes) => nodes,
        };
        let scratch = nodes.iter().map(Node::scratch_bytes).max().unwrap_or(0);
        let threads = nodes.iter().map(Node::threads).max().unwrap_or(1);
        Self::new(Action::Sequence(nodes), 1, 1, scratch, threads)
    }

    /// Runs `body` at every index of `repeats`, which `threads` share.
    pub fn each(repeats: Vec<Repeat>, threads: usize, body: Node) -> Self {
        let units = repeats.iter().map(|repeat| repeat.count).product();
        let (scratch, below) = (body.scratch_bytes(), body.threads);
        Self::new(Action::Each(repeats, Box::new(body)), units, threads, scratch, below)
    }

    /// Runs `body` with these two arrays as its input and its output.
    pub fn bind(slots: [Slot; 2], body: Node) -> Self {
        if slots == [Slot::Input, Slot::Output] {
            return body;
        }
        let (scratch, below) = (body.scratch_bytes(), body.threads);
        Self::new(Action::Bind(slots, Box::new(body)), 1, 1, scratch, below)
    }

    /// Runs `body` with `bytes` of scratch memory as the interleaved array in `slot`.
    pub fn temporary(slot: Slot, bytes: usize, width: usize, body: Node) -> Self {
        let bytes = whole_lines(bytes);
        let (scratch, below) = (bytes.saturating_add(body.scratch_bytes()), body.threads);
        Self::new(
            Action::Temporary { slot, bytes, width, body: Box::new(body) },
            1,
            1,
            scratch,
            below,
        )
    }

    pub fn named(self, name: String) -> Self {
        Self { name: Some(name), ..self }
    }

    pub fn scratch_bytes(&self) -> usize {
        self.scratch.saturating_mul(self.workers)
    }

    /// The most threads that it uses.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// # Safety
    /// As for [`Task::run`], with this node's [`scratch_bytes`](Self::scratch_bytes).
    #[inline]
    pub unsafe fn run(&self, arrays: &Arrays, scratch: *mut u8, team: Option<&Team>) {
        let Some(team) = team.filter(|_| self.workers > 1) else {
            // SAFETY: one thread does all the units, in the first worker's scratch memory.
            return unsafe { self.run_units(arrays, 0..self.units, scratch, team) };
        };
        let scratch = &Place::interleaved(scratch, 0);
        team.share(self.workers, self.units, &|worker, units| {
            let own = scratch.moved((worker * self.scratch) as isize).re;
            // SAFETY: each worker has its own units and its own part of the scratch memory.
            unsafe { self.run_units(arrays, units, own, None) }
        });
    }

    unsafe fn run_units(
        &self,
        arrays: &Arrays,
        units: Range<usize>,
        scratch: *mut u8,
        team: Option<&Team>,
    ) {
        match &self.action {
            Action::Task(task) => {
                bounds::end_scratch_at(|| scratch.wrapping_add(task.scratch_bytes()));
                // SAFETY: the node's scratch memory is the task's.
                unsafe { task.run(arrays, units, scratch, team) }
            }
            Action::Sequence(nodes) => {
                // SAFETY: the scratch memory suffices for the neediest of the nodes.
                nodes.iter().for_each(|node| unsafe { node.run(arrays, scratch, team) });
            }
            Action::Each(repeats, body) => {
                for mut unit in units {
                    let mut item = *arrays;
                    for repeat in repeats.iter().rev() {
                        item.advance(&repeat.distances, repeat.first + unit % repeat.count);
                        unit /= repeat.count;
                    }
                    // SAFETY: the body was planned for one item, and `item` is where that lies.
                    unsafe { body.run(&item, scratch, team) };
                }
            }
            Action::Bind([from, to], body) => {
                let mut bound = *arrays;
                bound.places[Slot::Input] = arrays.places[*from];
                bound.places[Slot::Output] = arrays.places[*to];
                // SAFETY: the body was planned for the layouts of these two.
                unsafe { body.run(&bound, scratch, team) };
            }
            Action::Temporary { slot, bytes, width, body } => {
                let mut arrays = *arrays;
                arrays.places[*slot] = Place::interleaved(scratch, *width);
                // SAFETY: the scratch memory holds the array, and then what the body needs.
                unsafe { body.run(&arrays, scratch.add(*bytes), team) };
            }
        }
    }

    /// Appends one line for each named node, and for each loop round them.
    pub fn explain(&self, depth: usize, text: &mut String) {
        let mut line = |what: &str, threads: usize| {
            (0..depth).for_each(|_| text.push_str("  "));
            text.push_str(what);
            if threads > 1 {
                let _ = write!(text, ", on {threads} threads");
            }
            text.push('\n');
        };
        match (&self.name, &self.action) {
            (Some(name), _) => line(name, self.threads),
            (None, Action::Task(_)) => {}
            (None, Action::Sequence(nodes)) => {
                nodes.iter().for_each(|node| node.explain(depth, text))
            }
            (None, Action::Each(_, body)) => {
                line(&format!("for each of {} blocks", self.units), self.workers);
                body.explain(depth + 1, text);
            }
            (None, Action::Bind(_, body) | Action::Temporary { body, .. }) => {
                body.explain(depth, text)
            }
        }
    }
}
