//! A cluster, as its users see it.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use knightwork_proto::wire::{self, Combine, JobSpec, JobStatus, Verify, WorkerStatus};
use knightwork_proto::{Backoff, JobsLink, Remote, Status, explain, is_transient, random_id};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::{Error, Job, Request};

/// How long a coordinator may be away before it counts as unreachable.
const PATIENCE: Duration = Duration::from_secs(2);

/// A connection to a coordinator.
#[derive(Clone)]
pub struct Cluster(Arc<Remote>);

impl Cluster {
    /// The cluster that an access file describes.
    pub fn open(access: &Path) -> Result<Self, Error> {
        Ok(Self(Arc::new(Remote::from_file(access)?)))
    }

    fn call<T>(&self, call: impl Fn(&Remote) -> Result<T, Status>) -> Result<T, Error> {
        let (start, mut backoff) = (Instant::now(), Backoff::default());
        loop {
            match call(&self.0) {
                Err(status) if is_transient(&status) && start.elapsed() > PATIENCE => {
                    return Err(Error::Unreachable { address: self.0.address(), cause: explain(&status) });
                }
                Err(status) if is_transient(&status) => std::thread::sleep(backoff.pause().min(PATIENCE / 8)),
                reply => return Ok(reply?),
            }
        }
    }

    fn send(&self, submission: &wire::Submission) -> Result<JobStatus, Error> {
        self.call(|remote| remote.call(remote.jobs().submit(submission.clone())))
    }

    /// Submits a job, and gives its id.
    pub fn submit(&self, request: &Request) -> Result<u64, Error> {
        Ok(self.send(&request.submission(Verify::Sample))?.job)
    }

    /// Submits a job and follows it.
    pub fn start(&self, request: &Request) -> Result<Job, Error> {
        self.follow(self.submit(request)?)
    }

    /// Follows a job. A stream has one reader, so if this one is being read, a copy of it is submitted.
    pub fn follow(&self, id: u64) -> Result<Job, Error> {
        let (mut spec, mut status) = (self.spec(id)?, self.status(id)?);
        if spec.combine() == Combine::Stream && status.being_read {
            status =
                self.send(&wire::Submission { key: random_id(), ..spec.submission.unwrap_or_default() })?;
            spec = self.spec(status.job)?;
        }
        if spec.combine() == Combine::Stream && status.state() == wire::State::Done {
            // Reading starts it again.
            status.set_state(wire::State::Running);
        }
        tracing::debug!("following job {}", status.job);
        Ok(Job::new(spec.question()?, spec.plan_or_answer(&status)?, self.0.clone(), status, None))
    }

    /// What a job is.
    pub fn spec(&self, job: u64) -> Result<JobSpec, Error> {
        let description =
            self.call(|remote| remote.call(remote.jobs().describe(wire::DescribeRequest { job })))?;
        Ok(description.spec.unwrap_or_default())
    }

    /// How a job is doing, with its outcome if it is done.
    pub fn status(&self, job: u64) -> Result<JobStatus, Error> {
        self.call(|remote| remote.watch(wire::WatchRequest { job, wait_millis: 0 }))
    }

    /// Stops a job. Unless its blocks are kept, a sweep that is resumed starts over.
    pub fn cancel(&self, job: u64, keep_blocks: bool) -> Result<JobStatus, Error> {
        self.call(|remote| remote.call(remote.jobs().cancel(wire::CancelRequest { job, keep_blocks })))
    }

    /// Goes on with a job that failed or was cancelled.
    pub fn resume(&self, job: u64) -> Result<JobStatus, Error> {
        self.call(|remote| remote.call(remote.jobs().resume(wire::DescribeRequest { job })))
    }

    /// Every job, oldest first.
    pub fn jobs(&self) -> Result<Vec<JobStatus>, Error> {
        Ok(self.call(|remote| remote.call(remote.jobs().list(wire::Nothing {})))?.jobs)
    }

    /// The workers that have been heard from in the last hour.
    pub fn workers(&self) -> Result<Vec<WorkerStatus>, Error> {
        Ok(self.call(|remote| remote.call(remote.jobs().workers(wire::Nothing {})))?.workers)
    }

    /// Succeeds if the coordinator is serving.
    pub fn health(&self) -> Result<(), Error> {
        self.call(|remote| {
            remote.call(HealthClient::new(remote.authorised()).check(HealthCheckRequest::default()))
        })
        .map(drop)
    }

    pub(crate) fn export_page(&self, job: u64, after: u64) -> Result<wire::ExportReply, Error> {
        self.call(|remote| remote.call(remote.jobs().export(wire::ExportRequest { job, after })))
    }
}
