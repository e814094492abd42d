//! The group of processes that share a plan, and how they come to one verdict on a call.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use crossfft_core::{Error, Result};

/// What a plan needs of MPI. Every method that communicates is collective.
pub(crate) trait Transport {
    fn rank(&self) -> usize;
    fn size(&self) -> usize;
    /// Fails once no more calls may be made.
    fn check_open(&self) -> Result<()>;
    /// The least of every rank's `value`.
    fn minimum(&self, value: i64) -> Result<i64>;
    /// Gives every rank the `bytes` of `root`.
    fn broadcast(&self, root: usize, bytes: &mut [u8]) -> Result<()>;
    /// Sends and receives messages of any size, at most one each way for a peer, all at once.
    fn exchange(&self, sends: Vec<(usize, &[u8])>, receives: Vec<(usize, &mut [u8])>)
    -> Result<()>;
}

/// The processes that share an array, from [`interop::mpi_0_8::ranks`](crate::interop::mpi_0_8::ranks).
///
/// It has a communicator of its own, so its messages never meet the caller's. Like its plans, it
/// stays on the thread that made it. The last of its clones and plans to be dropped frees the
/// communicator, which is collective too.
#[derive(Clone)]
pub struct Ranks {
    pub(crate) net: Rc<dyn Transport>,
    /// The plans begun so far. Planning is collective, so every rank has the same count.
    plans: Rc<Cell<i64>>,
}

impl Ranks {
    pub(crate) fn new(net: impl Transport + 'static) -> Self {
        Self { net: Rc::new(net), plans: Rc::default() }
    }

    /// The number by which all ranks know a new plan.
    pub(super) fn number_plan(&self) -> i64 {
        self.plans.replace(self.plans.get() + 1)
    }

    /// This process's number, from zero.
    pub fn rank(&self) -> usize {
        self.net.rank()
    }

    /// The number of processes.
    pub fn count(&self) -> usize {
        self.net.size()
    }

    /// Succeeds on every rank or on none. A rank that did not fail itself gets the error of the
    /// lowest that did.
    pub(super) fn agree<T>(&self, result: Result<T>) -> Result<T> {
        self.net.check_open()?;
        let first = self.net.minimum(if result.is_ok() { i64::MAX } else { self.rank() as i64 })?;
        if first == i64::MAX {
            return result;
        }
        let own = result.as_ref().err().map(ToString::to_string).unwrap_or_default();
        let reason = self.text_of(first as usize, &own)?;
        result.and(Err(Error::Invalid(format!("rank {first} failed: {reason}"))))
    }

    /// Checks that every rank describes its problem in the same words.
    pub(super) fn check_same(&self, description: &str) -> Result<()> {
        self.net.check_open()?;
        let first = self.text_of(0, description)?;
        self.agree(match first == description {
            true => Ok(()),
            false => Err(Error::Invalid(format!(
                "the ranks disagree: rank 0 plans {first}, but rank {} plans {description}",
                self.rank()
            ))),
        })
    }

    fn text_of(&self, root: usize, own: &str) -> Result<String> {
        let mut len = (own.len() as u64).to_le_bytes();
        self.net.broadcast(root, &mut len)?;
        let mut bytes = own.as_bytes().to_vec();
        bytes.resize(u64::from_le_bytes(len) as usize, 0);
        self.net.broadcast(root, &mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl fmt::Debug for Ranks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ranks").field("rank", &self.rank()).field("count", &self.count()).finish()
    }
}
