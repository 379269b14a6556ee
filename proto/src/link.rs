//! A coordinator as its callers see it. Every call blocks, and is safe to repeat.

use std::error::Error;
use std::time::Duration;

use knightwork_search::job::{Cancel, RunError};
use tonic::{Code, Status};

use crate::{random_id, wire};

/// The calls of a worker; see `work.proto`.
pub trait WorkLink: Send + Sync {
    /// Hands in a report, asks for a lease, or both.
    fn exchange(&self, request: &wire::ExchangeRequest) -> Result<wire::ExchangeReply, Status>;
    /// Keeps leases alive.
    fn heartbeat(&self, request: &wire::HeartbeatRequest) -> Result<wire::HeartbeatReply, Status>;
    /// What a job is, and where its blocks are.
    fn describe(&self, job: u64) -> Result<wire::Description, Status>;
}

/// The calls of a client that follows a job; see `jobs.proto`.
pub trait JobsLink: Send + Sync {
    /// The job's status, with its outcome once it is done.
    fn watch(&self, request: wire::WatchRequest) -> Result<wire::JobStatus, Status>;
    /// The next records of a stream.
    fn read(&self, request: wire::ReadRequest) -> Result<wire::ReadReply, Status>;
}

/// Whether the same call may succeed later: the coordinator is away, or the link broke.
pub fn is_transient(status: &Status) -> bool {
    use Code::*;
    matches!(status.code(), Unavailable | DeadlineExceeded | Cancelled | Unknown | Internal | Aborted)
}

/// The innermost cause of a failed call, as one line.
pub fn explain(status: &Status) -> String {
    let innermost = std::iter::successors(status.source(), |&error| error.source()).last();
    innermost.map_or_else(|| status.message().to_owned(), ToString::to_string)
}

/// Pauses between attempts, which grow to a few seconds and differ between processes.
#[derive(Debug, Default)]
pub struct Backoff(u32);

impl Backoff {
    /// The next pause.
    pub fn pause(&mut self) -> Duration {
        let longest = 50u64 << self.0.min(6);
        self.0 = self.0.saturating_add(1);
        Duration::from_millis(longest / 2 + random_id() % (longest / 2))
    }
}

/// Repeats a call while it fails in a way that may pass, which outlasts a restart of the coordinator.
pub fn until_answered<T>(
    cancel: &Cancel,
    call: impl Fn() -> Result<T, Status>,
) -> Result<Result<T, Status>, RunError> {
    let mut backoff = Backoff::default();
    loop {
        cancel.check()?;
        match call() {
            Err(status) if is_transient(&status) => std::thread::sleep(backoff.pause()),
            reply => return Ok(reply),
        }
    }
}
