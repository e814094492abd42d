//! The outcome of one of wgpu's callbacks, as a future.

use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use crossfft_core::Result;

/// A clone is another handle to the same outcome.
#[derive(Clone, Default)]
pub(crate) struct Signal(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    outcome: Option<Result<()>>,
    waker: Option<Waker>,
}

impl Signal {
    /// Gives the outcome, unless there is one.
    pub fn set(&self, outcome: Result<()>) {
        let mut state = lock(&self.0);
        state.outcome.get_or_insert(outcome);
        let waker = state.waker.take();
        drop(state);
        waker.into_iter().for_each(Waker::wake);
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn is_set(&self) -> bool {
        lock(&self.0).outcome.is_some()
    }
}

impl Future for Signal {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        let mut state = lock(&self.0);
        state.waker = Some(context.waker().clone());
        state.outcome.clone().map_or(Poll::Pending, Poll::Ready)
    }
}

/// The value of a future, if that needs no waiting. Outside a browser none of wgpu's does.
pub(crate) fn now<T>(future: impl Future<Output = T>) -> Option<T> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

/// No lock of this crate guards anything that a panic could leave half done.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
