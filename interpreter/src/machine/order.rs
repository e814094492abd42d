//! Which accesses happen before which, on any device and however its groups are scheduled.
//!
//! An access happens before another if the same thread makes both, if a barrier that both threads
//! meet at lies between them, or if it happens before a releasing increment that the other's thread
//! has awaited. The relation is transitive.
//!
//! A cluster's clock counts its statements that reach memory. What a thread knows of other
//! clusters is a prefix of each counter's increments, which stays small however large the grid is.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use crossfft_kernels::tree::GroupShape;

/// One thread, at one time by its cluster's clock, which starts at 1.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Access {
    pub group: u32,
    pub thread: u32,
    pub time: u32,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "thread {} of group {}", self.thread, self.group)
    }
}

/// A counter: the place of its parameter, and its index.
pub(super) type CounterId = (usize, i64);

/// For each counter, how many of its first increments are known to have happened.
#[derive(Clone, Debug, Default)]
pub(super) struct Knowledge(BTreeMap<CounterId, usize>);

impl Knowledge {
    pub fn of(&self, counter: CounterId) -> usize {
        self.0.get(&counter).copied().unwrap_or(0)
    }

    pub fn raise(&mut self, counter: CounterId, increments: usize) {
        let known = self.0.entry(counter).or_default();
        *known = increments.max(*known);
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(&counter, &increments)| self.raise(counter, increments));
    }
}

/// An access, with the times of the last barriers of its group and of its cluster.
#[derive(Clone, Copy)]
struct Moment {
    access: Access,
    group_barrier: u32,
    cluster_barrier: u32,
}

impl Moment {
    /// Whether an earlier access by the same cluster happens before it, with no help of a counter.
    #[inline]
    fn follows(&self, earlier: Access) -> bool {
        let Access { group, thread, time } = self.access;
        earlier.time < self.cluster_barrier
            || (earlier.group == group && earlier.time < self.group_barrier)
            || (earlier.group == group && earlier.thread == thread && earlier.time <= time)
    }
}

/// A releasing increment.
struct Release {
    moment: Moment,
    counter: CounterId,
    /// The increments of that counter before it.
    position: usize,
}

/// What one group of the running cluster has met and learnt.
#[derive(Clone, Default)]
struct Group {
    barrier: u32,
    /// What all its threads know.
    common: Knowledge,
    /// What single threads have learnt since that barrier.
    private: BTreeMap<u32, Knowledge>,
}

impl Group {
    fn meet(&mut self, time: u32) {
        self.barrier = time;
        std::mem::take(&mut self.private).values().for_each(|known| self.common.merge(known));
    }
}

/// The order among the accesses of one launch, as the running cluster sees it.
pub(super) struct Order {
    /// The rank and the thread of each lane.
    lanes: Vec<(u32, u32)>,
    first_group: u32,
    time: u32,
    cluster_barrier: u32,
    groups: Vec<Group>,
    /// Each cluster's releases.
    releases: HashMap<u32, Vec<Release>>,
}

impl Order {
    pub fn new(shape: GroupShape) -> Self {
        let threads = |rank| (0..shape.threads as u32).map(move |thread| (rank, thread));
        Self {
            lanes: (0..shape.cluster as u32).flat_map(threads).collect(),
            first_group: 0,
            time: 0,
            cluster_barrier: 0,
            groups: vec![Group::default(); shape.cluster],
            releases: HashMap::new(),
        }
    }

    pub fn start_cluster(&mut self, cluster: usize) {
        self.first_group = (cluster * self.groups.len()) as u32;
        (self.time, self.cluster_barrier) = (0, 0);
        self.groups.fill(Group::default());
    }

    /// Moves the clock on, for a statement that reaches memory.
    pub fn tick(&mut self) {
        self.time += 1;
    }

    /// The place of a lane's group in its cluster.
    #[inline]
    pub fn rank(&self, lane: usize) -> usize {
        self.lanes[lane].0 as usize
    }

    /// The access that a lane makes now.
    #[inline]
    pub fn access(&self, lane: usize) -> Access {
        let (rank, thread) = self.lanes[lane];
        Access { group: self.first_group + rank, thread, time: self.time }
    }

    pub fn group_barrier(&mut self, rank: usize) {
        self.tick();
        self.groups[rank].meet(self.time);
    }

    pub fn cluster_barrier(&mut self) {
        self.tick();
        self.cluster_barrier = self.time;
        let mut common = Knowledge::default();
        for group in &mut self.groups {
            group.meet(self.time);
            common.merge(&group.common);
        }
        self.groups.iter_mut().for_each(|group| group.common = common.clone());
    }

    /// Whether the running cluster has met at a barrier.
    pub fn has_cluster_met(&self) -> bool {
        self.cluster_barrier > 0
    }

    /// Whether an earlier access happens before the one that a lane makes now.
    #[inline]
    pub fn is_before(&self, earlier: Access, lane: usize) -> bool {
        let is_local = (earlier.group.wrapping_sub(self.first_group) as usize) < self.groups.len();
        (is_local && self.moment(lane).follows(earlier)) || self.is_released_to(earlier, lane)
    }

    fn is_released_to(&self, earlier: Access, lane: usize) -> bool {
        let group = &self.groups[self.rank(lane)];
        let private = group.private.get(&self.access(lane).thread);
        let is_known = |release: &Release| {
            let mut all = std::iter::once(&group.common).chain(private);
            all.any(|known| known.of(release.counter) > release.position)
        };
        let releases = self.releases.get(&(earlier.group / self.groups.len() as u32));
        let mut releases = releases.into_iter().flatten();
        releases.any(|release| release.moment.follows(earlier) && is_known(release))
    }

    #[inline]
    fn moment(&self, lane: usize) -> Moment {
        Moment {
            access: self.access(lane),
            group_barrier: self.groups[self.rank(lane)].barrier,
            cluster_barrier: self.cluster_barrier,
        }
    }

    /// All that a lane knows.
    pub fn knowledge(&self, lane: usize) -> Knowledge {
        let group = &self.groups[self.rank(lane)];
        let mut known = group.private.get(&self.access(lane).thread).cloned().unwrap_or_default();
        known.merge(&group.common);
        known
    }

    pub fn acquire(&mut self, lane: usize, known: &Knowledge) {
        let (rank, thread) = self.lanes[lane];
        self.groups[rank as usize].private.entry(thread).or_default().merge(known);
    }

    /// Notes that a lane releases its past through the increment of `counter` at `position`.
    pub fn release(&mut self, lane: usize, counter: CounterId, position: usize) {
        let release = Release { moment: self.moment(lane), counter, position };
        self.releases.entry(self.first_group / self.groups.len() as u32).or_default().push(release);
    }
}
