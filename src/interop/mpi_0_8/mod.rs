//! The communicators of version 0.8 of the `mpi` crate, for [`distributed`](crate::distributed)
//! transforms.

mod calls;

use std::cell::Cell;
use std::ffi::c_int;

use calls::{Request, checked, turn};
use crossfft_core::{Error, Result};
pub use mpi;
use mpi::traits::Communicator;
use mpi::{Threading, ffi};

use crate::distributed::{Ranks, Transport};

/// MPI counts in `i32`, so a longer message goes in pieces, which arrive in order.
const PIECE_BYTES: usize = 1 << 30;
const TAG: c_int = 0;

/// The processes of a communicator. The call is collective.
///
/// Devices start threads, which never call MPI, so initialise it with at least
/// [`Threading::Funneled`]. Only `Cpu::with_threads(1)` needs no more than [`mpi::initialize`]. At
/// [`Threading::Serialized`], the plans of several threads take turns in MPI; your own calls must
/// not be made while another thread plans or transforms.
///
/// # Errors
/// If MPI has been finalised, if its level of threading does not let this thread call it, or for
/// an intercommunicator. Here and in every plan, [`Error::Driver`] for a call of MPI that fails, if
/// the communicator's error handler lets it return.
pub fn ranks(communicator: &impl Communicator) -> Result<Ranks> {
    check_open()?;
    check_thread()?;
    let (rank, size) = {
        let _turn = turn();
        if communicator.test_inter() {
            return Err(Error::Invalid("an intercommunicator cannot share an array".into()));
        }
        (communicator.rank() as usize, communicator.size() as usize)
    };
    let (theirs, mut ours) = (communicator.as_raw(), communicator.as_raw());
    // SAFETY: the communicator is live, and `ours` outlives the wait.
    Request::start("MPI_Comm_idup", |request| unsafe {
        ffi::MPI_Comm_idup(theirs, &raw mut ours, request)
    })?
    .wait()?;
    Ok(Ranks::new(Mpi { communicator: ours, rank, size, has_lost_messages: Cell::new(false) }))
}

fn check_open() -> Result<()> {
    match mpi::environment::is_initialized() && !mpi::environment::is_finalized() {
        true => Ok(()),
        false => Err(Error::Invalid("MPI is not initialised, or has been finalised".into())),
    }
}

/// Ranks and plans stay on their thread, so this one check covers every later call.
fn check_thread() -> Result<()> {
    let (level, mut is_main) = (mpi::environment::threading_support(), 0);
    // SAFETY: MPI is initialised, and any thread may ask this at any level.
    unsafe { ffi::MPI_Is_thread_main(&mut is_main) };
    match is_main != 0 || level >= Threading::Serialized {
        true => Ok(()),
        false => Err(Error::Invalid(format!(
            "at the threading level {level:?}, only the thread that initialised MPI may call it"
        ))),
    }
}

struct Mpi {
    communicator: ffi::MPI_Comm,
    rank: usize,
    size: usize,
    /// Receives have been cancelled, and a later one could take their messages for its own.
    has_lost_messages: Cell<bool>,
}

impl Mpi {
    /// # Safety
    /// `piece` is not used until the request has ended.
    unsafe fn receive(&self, peer: usize, piece: &mut [u8]) -> Result<Request> {
        let (start, len, peer) = (piece.as_mut_ptr().cast(), piece.len() as c_int, peer as c_int);
        // SAFETY: the caller's promise.
        Request::start("MPI_Irecv", |request| unsafe {
            ffi::MPI_Irecv(start, len, ffi::RSMPI_UINT8_T, peer, TAG, self.communicator, request)
        })
    }

    /// # Safety
    /// `piece` stays as it is until the request has ended.
    unsafe fn send(&self, peer: usize, piece: &[u8]) -> Result<Request> {
        let (start, len, peer) = (piece.as_ptr().cast(), piece.len() as c_int, peer as c_int);
        // SAFETY: the caller's promise.
        Request::start("MPI_Isend", |request| unsafe {
            ffi::MPI_Isend(start, len, ffi::RSMPI_UINT8_T, peer, TAG, self.communicator, request)
        })
    }

    /// An error on every rank, unless each has `started` its messages. The call is collective.
    fn agree(&self, started: Result<()>) -> Result<()> {
        let first_failure = self.minimum(if started.is_ok() { i64::MAX } else { self.rank as i64 });
        match started.and(first_failure)? {
            i64::MAX => Ok(()),
            rank => Err(Error::Invalid(format!("rank {rank} could not start its messages"))),
        }
    }

    /// Ends an exchange of which some rank could not start its part. The call is collective.
    fn call_off(&self, sends: Vec<Request>, receives: Vec<Request>) {
        self.has_lost_messages.set(true);
        // Few libraries can cancel a send. Each has its receive until every rank is past here.
        sends.into_iter().for_each(|send| drop(send.wait()));
        let _ = self.minimum(0);
        receives.into_iter().for_each(Request::cancel);
    }
}

impl Transport for Mpi {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn check_open(&self) -> Result<()> {
        check_open()
    }

    fn minimum(&self, value: i64) -> Result<i64> {
        let mut least = value;
        let (from, to) = ((&raw const value).cast(), (&raw mut least).cast());
        // SAFETY: both numbers outlive the wait.
        Request::start("MPI_Iallreduce", |request| unsafe {
            let (int64, min) = (ffi::RSMPI_INT64_T, ffi::RSMPI_MIN);
            ffi::MPI_Iallreduce(from, to, 1, int64, min, self.communicator, request)
        })?
        .wait()?;
        Ok(least)
    }

    fn broadcast(&self, root: usize, bytes: &mut [u8]) -> Result<()> {
        // An empty slice has no pieces, which is as well: its address can be that of `MPI_IN_PLACE`.
        bytes.chunks_mut(PIECE_BYTES).try_for_each(|piece| {
            let (start, len, root) =
                (piece.as_mut_ptr().cast(), piece.len() as c_int, root as c_int);
            // SAFETY: the piece outlives the wait.
            Request::start("MPI_Ibcast", |request| unsafe {
                ffi::MPI_Ibcast(start, len, ffi::RSMPI_UINT8_T, root, self.communicator, request)
            })?
            .wait()
        })
    }

    fn exchange(
        &self,
        outgoing: Vec<(usize, &[u8])>,
        incoming: Vec<(usize, &mut [u8])>,
    ) -> Result<()> {
        if self.has_lost_messages.get() {
            return Err(Error::Invalid(
                "an exchange among these ranks has failed; make new ones".into(),
            ));
        }
        let (mut sends, mut receives) = (Vec::new(), Vec::new());
        let receiving = incoming.into_iter().try_for_each(|(peer, bytes)| {
            bytes.chunks_mut(PIECE_BYTES).try_for_each(|piece| {
                // SAFETY: every request is ended below.
                unsafe { self.receive(peer, piece) }.map(|receive| receives.push(receive))
            })
        });
        // No send starts before its receive has, so that every send can end.
        let started = self.agree(receiving).and_then(|()| {
            self.agree(outgoing.into_iter().try_for_each(|(peer, bytes)| {
                bytes.chunks(PIECE_BYTES).try_for_each(|piece| {
                    // SAFETY: every request is ended below.
                    unsafe { self.send(peer, piece) }.map(|send| sends.push(send))
                })
            }))
        });
        if started.is_err() {
            self.call_off(sends, receives);
            return started;
        }
        // Each must end, whatever becomes of the others.
        let outcomes: Vec<_> = receives.into_iter().chain(sends).map(Request::wait).collect();
        outcomes.into_iter().collect()
    }
}

impl Drop for Mpi {
    fn drop(&mut self) {
        // Finalising has freed the communicator, and a call after it would abort. One that holds lost
        // messages is kept, so that they cannot turn up in another that takes its place.
        if check_open().is_ok() && !self.has_lost_messages.get() {
            // SAFETY: the communicator is ours, and is not used again.
            let _ =
                checked("MPI_Comm_free", || unsafe { ffi::MPI_Comm_free(&mut self.communicator) });
        }
    }
}

#[cfg(test)]
mod tests {
    use mpi::topology::SimpleCommunicator;

    use super::*;

    /// MPI starts once in a process, so this is one test.
    #[test]
    fn the_rules_on_threads_counts_and_finalising_are_kept() -> Result<()> {
        let (universe, level) = mpi::initialize_with_threading(Threading::Funneled)
            .expect("no other test here starts MPI");
        let elsewhere = std::thread::spawn(|| ranks(&SimpleCommunicator::world()).map(drop));
        let elsewhere = elsewhere.join().expect("it does not panic");
        assert_eq!(elsewhere.is_ok(), level > Threading::Funneled, "{elsewhere:?}");

        let ranks = ranks(&universe.world())?;
        ranks.net.broadcast(0, &mut Vec::new())?;
        let len = (1 << 31) + 5;
        let marks = [0, PIECE_BYTES - 1, PIECE_BYTES, (1 << 31) - 1, 1 << 31, len - 1];
        let (mut sent, mut received) = (vec![0u8; len], vec![0u8; len]);
        marks.into_iter().zip(1..).for_each(|(at, mark)| sent[at] = mark);
        ranks.net.exchange(vec![(0, &sent)], vec![(0, &mut received)])?;
        assert!(sent == received);

        drop(universe);
        let plan = crate::distributed::DistributedFft::real([4, 4])
            .plan::<f32, _>(&ranks, &crate::Device::cpu());
        assert!(plan.is_err_and(|error| error.to_string().contains("finalised")));
        Ok(())
    }
}
