//! Tests that stand between crossfft and MPI, through its profiling interface: a function of this
//! program takes the place of the library's, and calls that under its name with a `P`.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Barrier, Mutex};

use crossfft::distributed::{Decomposition, DistributedFft};
use crossfft::interop::mpi_0_8::{self, mpi};
use crossfft::{Complex32, Norm, Result};
use mpi::ffi::{self, MPI_Comm, MPI_Datatype, MPI_Request, MPI_Status};
use mpi::topology::SimpleCommunicator;
use mpi::traits::AsRaw;

use crate::{Case, Job, assert_fails};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    SendIsRefused,
    ReceiveIsRefused,
    /// The receive starts, with too little room for its message.
    Truncated,
}

static FAULT: Mutex<Option<Fault>> = Mutex::new(None);
static IS_INSIDE: AtomicBool = AtomicBool::new(false);

fn has(fault: Fault) -> bool {
    *FAULT.lock().unwrap() == Some(fault)
}

/// Makes a call, and checks that no other thread is in one.
fn alone(call: impl FnOnce() -> c_int) -> c_int {
    assert!(!IS_INSIDE.swap(true, SeqCst), "two threads are in MPI at once");
    std::thread::yield_now();
    let status = call();
    IS_INSIDE.store(false, SeqCst);
    status
}

#[unsafe(no_mangle)]
unsafe extern "C" fn MPI_Isend(
    data: *const c_void,
    count: c_int,
    datatype: MPI_Datatype,
    peer: c_int,
    tag: c_int,
    communicator: MPI_Comm,
    request: *mut MPI_Request,
) -> c_int {
    if has(Fault::SendIsRefused) {
        return ffi::MPI_ERR_OTHER as c_int;
    }
    // SAFETY: the arguments are the caller's.
    alone(|| unsafe { ffi::PMPI_Isend(data, count, datatype, peer, tag, communicator, request) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn MPI_Irecv(
    data: *mut c_void,
    count: c_int,
    datatype: MPI_Datatype,
    peer: c_int,
    tag: c_int,
    communicator: MPI_Comm,
    request: *mut MPI_Request,
) -> c_int {
    if has(Fault::ReceiveIsRefused) {
        return ffi::MPI_ERR_OTHER as c_int;
    }
    let count = if has(Fault::Truncated) { count / 2 } else { count };
    // SAFETY: the arguments are the caller's, but for a count that is no larger.
    alone(|| unsafe { ffi::PMPI_Irecv(data, count, datatype, peer, tag, communicator, request) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn MPI_Test(
    request: *mut MPI_Request,
    has_ended: *mut c_int,
    status: *mut MPI_Status,
) -> c_int {
    // SAFETY: the arguments are the caller's.
    alone(|| unsafe { ffi::PMPI_Test(request, has_ended, status) })
}

const CASE: Case<'_> = Case {
    shape: &[24, 20],
    decomposition: Decomposition::Slab,
    transposed: false,
    norm: Norm::Backward,
};

/// A fault on the last rank is an error on all, for short messages and for long ones.
pub fn failed_messages(job: &Job) -> Result<()> {
    // SAFETY: the communicator is live.
    unsafe { ffi::MPI_Comm_set_errhandler(job.world.as_raw(), ffi::RSMPI_ERRORS_RETURN) };
    let is_last = job.ranks.rank() + 1 == job.ranks.count();
    let faults = [(Fault::SendIsRefused, 512), (Fault::ReceiveIsRefused, 512)];
    let faults = faults.into_iter().flat_map(|(fault, long)| [(fault, 8), (fault, long)]);
    // One rank alone sends nothing.
    for (fault, len) in faults.chain([(Fault::Truncated, 8)]).filter(|_| job.ranks.count() > 1) {
        let ranks = mpi_0_8::ranks(&job.world)?;
        let mut plan = DistributedFft::complex([len, len]).plan::<f32, _>(&ranks, &job.device)?;
        let signal = vec![Complex32::ONE; plan.signal_len()];
        let mut spectrum = vec![Complex32::ZERO; plan.spectrum_len()];
        *FAULT.lock().unwrap() = is_last.then_some(fault);
        let outcome = plan.forward_into(&signal, &mut spectrum);
        *FAULT.lock().unwrap() = None;
        let call = if fault == Fault::SendIsRefused { "MPI_Isend" } else { "MPI_Irecv" };
        assert_fails(outcome, if is_last { call } else { "rank" });

        let again = plan.forward_into(&signal, &mut spectrum);
        if fault == Fault::Truncated {
            again?;
            let total = job.sum(spectrum.iter().map(|bin| f64::from(bin.norm())).sum());
            // A constant's spectrum is one bin, but for the rounding of the others' sums.
            let error = (total / (len * len) as f64 - 1.0).abs();
            assert!(error <= f64::from(f32::EPSILON), "the bins' magnitudes sum to {total}");
        } else {
            assert_fails(again, "make new ones");
        }
    }
    job.check::<f32, f64>(CASE)
}

/// Two threads on each rank transform at once, each with ranks of its own.
pub fn threads_take_turns(job: &Job) -> Result<()> {
    let (barrier, device) = (&Barrier::new(2), &job.device);
    let work = move |thread: usize| {
        // Every rank makes its communicators in the same order.
        let mut ranks = None;
        for turn in 0..2 {
            if turn == thread {
                ranks = Some(mpi_0_8::ranks(&SimpleCommunicator::world())?);
            }
            barrier.wait();
        }
        let (ranks, len) = (ranks.expect("each thread has a turn"), 16 << thread);
        let mut plan = DistributedFft::complex([len, len]).plan::<f32, _>(&ranks, device)?;
        let signal = vec![Complex32::ONE; plan.signal_len()];
        let mut expected = vec![Complex32::ZERO; plan.spectrum_len()];
        if ranks.rank() == 0 {
            expected[0].re = (len * len) as f32;
        }
        for _ in 0..10 {
            let mut spectrum = vec![Complex32::I; plan.spectrum_len()];
            plan.forward_into(&signal, &mut spectrum)?;
            assert_eq!(spectrum, expected);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads = [0, 1].map(|thread| scope.spawn(move || work(thread)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("it does not panic"))
    })
}
