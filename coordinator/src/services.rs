//! The gRPC services, as thin layers over the hub.

use std::sync::Arc;

use knightwork_proto::wire::jobs_server::Jobs;
use knightwork_proto::wire::relay_server::Relay;
use knightwork_proto::wire::work_server::Work;
use knightwork_proto::{MAX_OBJECT, SpecError, wire};
use knightwork_search::Question;
use knightwork_search::job::{Cancel, NUMBERING, RunError};
use knightwork_store::{Bucket, Object, Objects};
use tokio::sync::Semaphore;
use tonic::{Request, Response, Status, Streaming};

use crate::ledger::Refusal;
use crate::{Hub, Room, plan_within};

/// What a thread is taken to have when no worker is there to ask.
const MODEST_MEMORY: u64 = 256 << 20;
/// Units are cut no larger than this if they can be, so that smaller workers can join later.
const AMPLE_MEMORY: u64 = 3 << 30;
/// The most that a unit which cannot be cut smaller may ask of workers that have yet to join.
const UNSEEN_MEMORY: u64 = 64 << 30;
/// Each holds an object in memory.
const TRANSFERS: usize = 6;

type Reply<T> = Result<Response<T>, Status>;

pub(crate) struct Services {
    hub: Arc<Hub>,
    bucket: Arc<Bucket>,
    transfers: Semaphore,
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Status> + Send + 'static,
) -> Result<T, Status> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Status::failed_precondition(error.to_string()))?
}

fn store_failure(error: RunError) -> Status {
    match error {
        RunError::Damaged(cause) => Status::data_loss(cause),
        RunError::Store(cause) => Status::resource_exhausted(format!("on the coordinator: {cause}")),
        other => Status::resource_exhausted(other.to_string()),
    }
}

impl Services {
    pub fn new(hub: Arc<Hub>, bucket: Arc<Bucket>) -> Self {
        Self { hub, bucket, transfers: Semaphore::new(TRANSFERS) }
    }

    fn room(&self) -> Result<Room, Status> {
        let storage = self.bucket.free_space();
        self.hub.peek(|ledger, _| {
            let per_thread =
                ledger.live_workers().map(|worker| worker.memory / u64::from(worker.threads)).min();
            let alone = ledger.live_workers().map(|worker| worker.memory).max().unwrap_or(UNSEEN_MEMORY);
            Ok(Room { per_thread: per_thread.unwrap_or(MODEST_MEMORY).min(AMPLE_MEMORY), alone, storage })
        })
    }
}

fn plan(submission: wire::Submission, room: Room) -> Result<wire::JobSpec, SpecError> {
    let question: Question = serde_json::from_str(&submission.question)?;
    let (limits, plan) = plan_within(&question, room)?;
    Ok(wire::JobSpec::new(submission, question.title(), limits, &*plan))
}

#[tonic::async_trait]
impl Work for Services {
    async fn exchange(&self, request: Request<wire::ExchangeRequest>) -> Reply<wire::ExchangeReply> {
        self.hub.exchange(request.get_ref(), false).await.map(Response::new)
    }

    async fn heartbeat(&self, request: Request<wire::HeartbeatRequest>) -> Reply<wire::HeartbeatReply> {
        self.hub.heartbeat(request.get_ref(), false).map(Response::new)
    }

    async fn describe(&self, request: Request<wire::DescribeRequest>) -> Reply<wire::Description> {
        self.hub.describe(request.get_ref().job).map(Response::new)
    }
}

#[tonic::async_trait]
impl Jobs for Services {
    async fn submit(&self, request: Request<wire::Submission>) -> Reply<wire::JobStatus> {
        let (submission, room) = (request.into_inner(), self.room()?);
        if ![0, NUMBERING].contains(&submission.numbering) {
            return Err(Refusal::OtherNumbering(submission.numbering).into());
        }
        if wire::Verify::try_from(submission.verify).is_err() {
            return Err(Refusal::Malformed("no such way to verify").into());
        }
        let spec = blocking(move || {
            plan(submission, room).map_err(|error| Status::invalid_argument(error.to_string()))
        })
        .await?;
        let status = self.hub.commit(|ledger, now| {
            let job = ledger.handle_submit(now, spec);
            ledger.status(now, job, false)
        });
        let status = status.await?;
        let _span = tracing::error_span!("job", job = status.job).entered();
        tracing::info!("job {} is `{}`, in {} units", status.job, status.title.escape_debug(), status.units);
        Ok(Response::new(status))
    }

    async fn describe(&self, request: Request<wire::DescribeRequest>) -> Reply<wire::Description> {
        Work::describe(self, request).await
    }

    async fn watch(&self, request: Request<wire::WatchRequest>) -> Reply<wire::JobStatus> {
        self.hub.watch(request.into_inner()).await.map(Response::new)
    }

    async fn read(&self, request: Request<wire::ReadRequest>) -> Reply<wire::ReadReply> {
        self.hub.read(request.into_inner()).await.map(Response::new)
    }

    async fn cancel(&self, request: Request<wire::CancelRequest>) -> Reply<wire::JobStatus> {
        let wire::CancelRequest { job, keep_blocks } = request.into_inner();
        let status = self.hub.commit(|ledger, now| {
            ledger.handle_cancel(now, job, keep_blocks)?;
            ledger.status(now, job, false)
        });
        status.await.map(Response::new)
    }

    async fn resume(&self, request: Request<wire::DescribeRequest>) -> Reply<wire::JobStatus> {
        let job = request.get_ref().job;
        let status = self.hub.commit(|ledger, now| {
            ledger.handle_resume(now, job)?;
            ledger.status(now, job, false)
        });
        status.await.map(Response::new)
    }

    async fn list(&self, _: Request<wire::Nothing>) -> Reply<wire::JobList> {
        let jobs = self
            .hub
            .commit(|ledger, now| ledger.specs().map(|(job, _)| ledger.status(now, job, false)).collect());
        Ok(Response::new(wire::JobList { jobs: jobs.await? }))
    }

    async fn workers(&self, _: Request<wire::Nothing>) -> Reply<wire::WorkerList> {
        Ok(Response::new(wire::WorkerList { workers: self.hub.peek(|ledger, now| Ok(ledger.workers(now)))? }))
    }

    async fn export(&self, request: Request<wire::ExportRequest>) -> Reply<wire::ExportReply> {
        let hub = Arc::clone(&self.hub);
        blocking(move || hub.export(request.into_inner())).await.map(Response::new)
    }
}

#[tonic::async_trait]
impl Relay for Services {
    async fn put(&self, request: Request<Streaming<wire::PutRequest>>) -> Reply<wire::Nothing> {
        let mut messages = request.into_inner();
        let first = messages.message().await?.unwrap_or_default();
        let folder = first.folder.filter(|_| first.length <= MAX_OBJECT);
        let folder = folder.ok_or(Refusal::Malformed("an object needs a folder, and holds at most 1 GiB"))?;
        if !self.hub.peek(|ledger, _| Ok(ledger.expects_blocks(folder.run, folder.stage)))? {
            return Err(Status::not_found("no running job expects these blocks"));
        }
        let _turn = self.transfers.acquire().await;
        let (mut received, mut data) = (first.data.len() as u64, vec![first.data]);
        while received < first.length {
            let next = messages.message().await?.ok_or_else(|| Status::aborted("the object is cut short"))?;
            received += next.data.len() as u64;
            data.push(next.data);
        }
        if received > first.length {
            return Err(Refusal::Malformed("the object is longer than it says").into());
        }
        let bucket = Arc::clone(&self.bucket);
        let object = Object { folder, name: first.object, data, is_durable: !first.lazy };
        blocking(move || bucket.put(object, &Cancel::default()).map_err(store_failure)).await?;
        Ok(Response::new(wire::Nothing {}))
    }

    async fn get(&self, request: Request<wire::GetRequest>) -> Reply<wire::GetReply> {
        let wire::GetRequest { folder, spans } = request.into_inner();
        let total = spans.iter().fold(0, |sum, span| span.length.saturating_add(sum));
        let folder = folder.filter(|_| total <= MAX_OBJECT);
        let folder = folder.ok_or(Refusal::Malformed("a read needs a folder, and takes at most 1 GiB"))?;
        let (bucket, _turn) = (Arc::clone(&self.bucket), self.transfers.acquire().await);
        let data =
            blocking(move || bucket.get(folder, &spans, &Cancel::default()).map_err(store_failure)).await?;
        Ok(Response::new(wire::GetReply { data }))
    }
}
