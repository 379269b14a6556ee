//! The coordinator's directory, reached through the coordinator.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::stream;
use knightwork_proto::wire::{Folder, GetRequest, PutRequest, Span};
use knightwork_proto::{Backoff, Code, Remote, Status, explain, is_transient};
use knightwork_search::job::{Cancel, RunError};

use crate::{Object, Objects};

const MESSAGE_BYTES: usize = 256 << 10;

/// Objects that the coordinator keeps.
pub struct Relay(pub Arc<Remote>);

/// Outlasts a restart of the coordinator, so that the work in hand is not lost.
fn persist<T>(cancel: &Cancel, call: impl Fn() -> Result<T, Status>) -> Result<T, RunError> {
    let mut backoff = Backoff::default();
    loop {
        cancel.check()?;
        match call() {
            Ok(reply) => return Ok(reply),
            Err(status) if is_transient(&status) => std::thread::sleep(backoff.pause()),
            Err(status) if status.code() == Code::DataLoss => {
                return Err(RunError::Damaged(explain(&status)));
            }
            Err(status) => return Err(RunError::Store(explain(&status))),
        }
    }
}

impl Objects for Relay {
    fn put(&self, object: Object, cancel: &Cancel) -> Result<(), RunError> {
        let Object { folder, name: object, data, is_durable } = object;
        let length = data.iter().map(|data| data.len() as u64).sum();
        let slices =
            data.iter().flat_map(|data| data.chunks(MESSAGE_BYTES).map(|chunk| data.slice_ref(chunk)));
        let messages: Vec<_> = slices
            .map(|data| PutRequest { folder: Some(folder), object, length, data, lazy: !is_durable })
            .collect();
        persist(cancel, || self.0.call(self.0.relay().put(stream::iter(messages.clone())))).map(drop)
    }

    fn get(&self, folder: Folder, spans: &[Span], cancel: &Cancel) -> Result<Vec<Bytes>, RunError> {
        let request = GetRequest { folder: Some(folder), spans: spans.to_vec() };
        Ok(persist(cancel, || self.0.call(self.0.relay().get(request.clone())))?.data)
    }

    /// The coordinator deletes for itself.
    fn discard(&self, _: u64, _: Option<u32>) -> Result<(), RunError> {
        Ok(())
    }
}
