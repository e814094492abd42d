//! The communicators of version 0.8 of the `mpi` crate, for [`distributed`](crate::distributed)
//! transforms.

use std::mem::ManuallyDrop;
use std::rc::Rc;

use crossfft_core::{Error, Result};
pub use mpi;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};

use crate::distributed::{Ranks, Transport};

/// MPI counts in `i32`, so a longer message goes in pieces, which arrive in order.
const PIECE_BYTES: usize = 1 << 30;

/// The processes of a communicator. The call is collective.
///
/// # Errors
/// If MPI has been finalised, or for an intercommunicator.
pub fn ranks(communicator: &impl Communicator) -> Result<Ranks> {
    check_open()?;
    if communicator.test_inter() {
        return Err(Error::Invalid("an intercommunicator cannot share an array".into()));
    }
    let (rank, size) = (communicator.rank() as usize, communicator.size() as usize);
    let communicator = ManuallyDrop::new(communicator.duplicate());
    Ok(Ranks(Rc::new(Mpi { communicator, rank, size })))
}

fn check_open() -> Result<()> {
    match mpi::environment::is_initialized() && !mpi::environment::is_finalized() {
        true => Ok(()),
        false => Err(Error::Invalid("MPI is not initialised, or has been finalised".into())),
    }
}

struct Mpi {
    communicator: ManuallyDrop<SimpleCommunicator>,
    rank: usize,
    size: usize,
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

    fn minimum(&self, value: i64) -> i64 {
        let mut least = 0;
        self.communicator.all_reduce_into(&value, &mut least, SystemOperation::min());
        least
    }

    fn broadcast(&self, root: usize, bytes: &mut [u8]) {
        self.communicator.process_at_rank(root as i32).broadcast_into(bytes);
    }

    fn exchange(&self, sends: Vec<(usize, &[u8])>, receives: Vec<(usize, &mut [u8])>) {
        let process = |peer: usize| self.communicator.process_at_rank(peer as i32);
        mpi::request::multiple_scope(sends.len() + receives.len(), |scope, requests| {
            for (peer, bytes) in receives {
                for piece in bytes.chunks_mut(PIECE_BYTES) {
                    requests.add(process(peer).immediate_receive_into(scope, piece));
                }
            }
            for (peer, bytes) in sends {
                for piece in bytes.chunks(PIECE_BYTES) {
                    requests.add(process(peer).immediate_send(scope, piece));
                }
            }
            requests.wait_all(&mut Vec::new());
        });
    }
}

impl Drop for Mpi {
    fn drop(&mut self) {
        // Finalising has freed the communicator, and a call after it would abort.
        if check_open().is_ok() {
            // SAFETY: the communicator is not used again.
            unsafe { ManuallyDrop::drop(&mut self.communicator) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_past_two_gibibytes_arrives_and_nothing_aborts_after_the_end() -> Result<()> {
        let universe = mpi::initialize().expect("no other test here starts MPI");
        let ranks = ranks(&universe.world())?;
        let len = (1 << 31) + 5;
        let marks = [0, PIECE_BYTES - 1, PIECE_BYTES, (1 << 31) - 1, 1 << 31, len - 1];
        let (mut sent, mut received) = (vec![0u8; len], vec![0u8; len]);
        marks.into_iter().zip(1..).for_each(|(at, mark)| sent[at] = mark);
        ranks.0.exchange(vec![(0, &sent)], vec![(0, &mut received)]);
        assert!(sent == received);

        drop(universe);
        let plan = crate::distributed::DistributedFft::real([4, 4])
            .plan::<f32, _>(&ranks, &crate::Device::cpu());
        assert!(plan.is_err_and(|error| error.to_string().contains("finalised")));
        Ok(())
    }
}
