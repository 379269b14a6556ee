//! The coordinator's directory, reached through the coordinator.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::stream;
use knightwork_proto::wire::{Folder, GetRequest, PutRequest, Span};
use knightwork_proto::{Code, Remote, Status, explain, until_answered};
use knightwork_search::job::{Cancel, RunError};

use crate::{Object, Objects};

const MESSAGE_BYTES: usize = 256 << 10;

/// Objects that the coordinator keeps.
pub struct Relay(pub Arc<Remote>);

fn persist<T>(cancel: &Cancel, call: impl Fn() -> Result<T, Status>) -> Result<T, RunError> {
    until_answered(cancel, call)?.map_err(|status| match status.code() {
        Code::DataLoss => RunError::Damaged(explain(&status)),
        _ => RunError::Store(explain(&status)),
    })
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
