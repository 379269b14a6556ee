//! How Knightwork's processes talk: the messages, the credentials, and a client that blocks.
//!
//! Workers see a coordinator as a [`WorkLink`] and clients as a [`JobsLink`], whether it is a [`Remote`] one or
//! in the same process.

mod access;
mod answer;
mod convert;
mod json;
mod link;
mod remote;

/// The code generated from the `.proto` files, which document it.
#[allow(missing_docs, clippy::large_enum_variant)]
pub mod wire {
    tonic::include_proto!("knightwork.v1");
}

pub use access::{Access, AccessError, SERVER_NAME, write_private};
pub use convert::SpecError;
pub use link::{Backoff, JobsLink, WorkLink, explain, is_transient, until_answered};
pub use remote::{Authorised, KEEPALIVE, KEEPALIVE_TIMEOUT, Remote, connect};
pub use tonic::{Code, Status};

/// The `.proto` files as a descriptor set, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The release that this build belongs to.
pub const BUILD: &str = env!("CARGO_PKG_VERSION");

/// The most bytes in a message to the coordinator.
pub const MAX_MESSAGE: usize = 64 << 20;

/// The most bytes in one stored object, and in one read of stored objects.
pub const MAX_OBJECT: u64 = 1 << 30;

/// A random number other than 0, for naming what must not be mistaken for anything else.
pub fn random_id() -> u64 {
    getrandom::u64().expect("the operating system has a source of random numbers").max(1)
}
