//! A read or a write that goes on while its lease computes.

use std::thread::{Builder, JoinHandle};

use knightwork_search::job::RunError;

use crate::bucket::failed;

/// Dropping it waits for it, so that nothing is written once a lease has ended.
pub(crate) struct Transfer<T>(Option<JoinHandle<Result<T, RunError>>>);

impl<T: Send + 'static> Transfer<T> {
    pub(crate) fn start(
        work: impl FnOnce() -> Result<T, RunError> + Send + 'static,
    ) -> Result<Self, RunError> {
        let thread = Builder::new().name("transfer".into()).spawn(work).map_err(|error| failed(&error))?;
        Ok(Self(Some(thread)))
    }

    pub(crate) fn wait(mut self) -> Result<T, RunError> {
        self.0
            .take()
            .and_then(|thread| thread.join().ok())
            .unwrap_or_else(|| Err(failed(&"a transfer panicked")))
    }
}

impl<T> Drop for Transfer<T> {
    fn drop(&mut self) {
        drop(self.0.take().map(JoinHandle::join));
    }
}
