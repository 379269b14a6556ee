//! The ledger with a clock, a journal and callers who wait. Its futures need no runtime.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};

use knightwork_proto::wire::entry::Event;
use knightwork_proto::wire::{self, State, Want};
use knightwork_proto::{JobsLink, Status, WorkLink, random_id};
use knightwork_store::Store;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::clerk::{Clerk, Committed, SharedJournal};
use crate::ledger::{Caller, JobId, Ledger, Refusal, Settings, Time, Unanswered};
use crate::{Error, Journal};

const TICK: Duration = Duration::from_millis(100);
/// The longest that a call waits for something to happen.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// A reader hears back this often, to show progress.
const READ_WAIT: Duration = Duration::from_millis(200);

const BROKEN: &str = "the ledger met a bug and has stopped; all that was stored is safe";

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        let message = refusal.to_string();
        match refusal {
            Refusal::NoSuchJob(_) => Self::not_found(message),
            Refusal::Malformed(_) => Self::invalid_argument(message),
            Refusal::OtherNumbering(_) | Refusal::NotNow(..) => Self::failed_precondition(message),
            Refusal::ShutOut => Self::permission_denied(message),
        }
    }
}

struct Books {
    ledger: Ledger,
    clerk: Clerk,
}

/// A running ledger.
pub struct Hub {
    /// Empty once closed.
    books: Mutex<Option<Books>>,
    journal: SharedJournal,
    /// Whether workers are elsewhere, so that an acknowledgement is a promise.
    is_shared: bool,
    store_location: String,
    epoch: (Time, Instant),
    committed: watch::Sender<Committed>,
    offers: watch::Sender<()>,
    news: watch::Sender<()>,
}

impl Hub {
    /// Restores the ledger in `state`, or makes an empty one that is not stored. It runs from [`Self::start`].
    pub fn load(settings: Settings, state: Option<&Path>) -> Result<(Ledger, Option<Journal>), Error> {
        let mut ledger = Ledger::new(settings, random_id());
        let journal = state.map(|state| Journal::open(state, |entry| ledger.replay(entry))).transpose()?;
        ledger.finish_replay();
        Ok((ledger, journal))
    }

    /// Runs a ledger. Workers are told that `store` is at `store_location`.
    pub fn start(
        ledger: Ledger,
        journal: Option<Journal>,
        store: Arc<Store>,
        store_location: String,
    ) -> Arc<Self> {
        let (journal, committed) = (Arc::new(Mutex::new(journal)), watch::Sender::new(Ok(0)));
        let clerk = Clerk::start(Arc::clone(&journal), store, committed.clone());
        let hub = Arc::new(Self {
            is_shared: ledger.is_shared(),
            books: Mutex::new(Some(Books { ledger, clerk })),
            journal,
            store_location,
            epoch: (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(), Instant::now()),
            committed,
            offers: watch::Sender::new(()),
            news: watch::Sender::new(()),
        });
        let weak = Arc::downgrade(&hub);
        std::thread::spawn(move || tick(&weak));
        hub
    }

    /// Finishes what is being written and deleted, and lets go of the state directory. Later calls fail.
    pub fn close(&self) {
        let books = self.books.lock().take();
        books.into_iter().for_each(|books| books.clerk.finish());
        self.journal.lock().take();
        self.offers.send_replace(());
        self.news.send_replace(());
    }

    /// Why nothing more can be stored, if it has come to that.
    pub fn breakdown(&self) -> Option<String> {
        self.committed.borrow().clone().err()
    }

    fn closed(&self) -> Status {
        Status::unavailable(self.breakdown().unwrap_or_else(|| "the coordinator is stopping".into()))
    }

    /// Calls the ledger, and gives the number of entries that must be stored before anyone hears the result.
    fn call<T>(
        &self,
        call: impl FnOnce(&mut Ledger, Time) -> Result<T, Refusal>,
    ) -> Result<(T, u64), Status> {
        let mut guard = self.books.lock();
        let Books { ledger, clerk } = guard.as_mut().ok_or_else(|| self.closed())?;
        let before = (ledger.offers(), ledger.news());
        let now = self.epoch.0 + self.epoch.1.elapsed();
        let Ok(result) = catch_unwind(AssertUnwindSafe(|| call(ledger, now))) else {
            // It may be half-changed, so nothing more is asked of it. The journal is still sound.
            *guard = None;
            self.committed.send_modify(|committed| *committed = Err(BROKEN.into()));
            self.news.send_replace(());
            return Err(Status::unavailable(BROKEN));
        };
        clerk.take(ledger.take_effects());
        let (after, written) = ((ledger.offers(), ledger.news()), clerk.written);
        drop(guard);
        if after.0 != before.0 {
            self.offers.send_replace(());
        }
        if after.1 != before.1 {
            self.news.send_replace(());
        }
        Ok((result?, written))
    }

    /// Calls the ledger without waiting for a commit.
    pub fn peek<T>(&self, call: impl FnOnce(&mut Ledger, Time) -> Result<T, Refusal>) -> Result<T, Status> {
        Ok(self.call(call)?.0)
    }

    /// Calls the ledger, and returns once all that the result rests on is stored.
    pub async fn commit<T>(
        &self,
        call: impl FnOnce(&mut Ledger, Time) -> Result<T, Refusal>,
    ) -> Result<T, Status> {
        let (result, written) = self.call(call)?;
        self.stored(written).await.map(|()| result)
    }

    async fn stored(&self, written: u64) -> Result<(), Status> {
        let _ = self
            .committed
            .subscribe()
            .wait_for(|committed| !committed.as_ref().is_ok_and(|&count| count < written))
            .await;
        self.breakdown().map_or(Ok(()), |cause| Err(Status::unavailable(cause)))
    }

    /// Repeats `call` on each `signal` until it is satisfied or `wait` is over. Ticks are signals too.
    async fn until<T>(
        &self,
        signal: &watch::Sender<()>,
        wait: Duration,
        mut call: impl FnMut(&mut Ledger, Time) -> Result<T, Refusal>,
        is_enough: impl Fn(&T) -> bool,
    ) -> Result<(T, u64), Status> {
        let (mut signal, start) = (signal.subscribe(), Instant::now());
        loop {
            let (result, written) = self.call(&mut call)?;
            if is_enough(&result) || start.elapsed() >= wait.min(LONGEST_WAIT) {
                return Ok((result, written));
            }
            let _ = signal.changed().await;
        }
    }

    pub(crate) async fn exchange(
        &self,
        request: &wire::ExchangeRequest,
        arbiter: bool,
    ) -> Result<wire::ExchangeReply, Status> {
        let (caller, want, mut report) =
            (caller(&request.worker, arbiter)?, request.want(), request.report.as_ref());
        let exchange = |ledger: &mut Ledger, now| {
            report.take().map_or(Ok(()), |report| ledger.handle_report(now, caller, report))?;
            if want == Want::Nothing { Ok(None) } else { ledger.poll_lease(now, caller) }
        };
        let wait = if want == Want::Soon { LONGEST_WAIT } else { Duration::ZERO };
        let (lease, written) = self.until(&self.offers, wait, exchange, Option::is_some).await?;
        if self.is_shared {
            self.stored(written).await?;
        }
        Ok(wire::ExchangeReply { lease })
    }

    pub(crate) fn heartbeat(
        &self,
        request: &wire::HeartbeatRequest,
        arbiter: bool,
    ) -> Result<wire::HeartbeatReply, Status> {
        let caller = caller(&request.worker, arbiter)?;
        self.peek(|ledger, now| ledger.handle_heartbeat(now, caller, &request.held, request.leaving))
    }

    pub(crate) fn describe(&self, job: JobId) -> Result<wire::Description, Status> {
        let spec = self.peek(|ledger, _| ledger.spec(job).cloned())?;
        Ok(wire::Description { spec: Some(Arc::unwrap_or_clone(spec)), store: self.store_location.clone() })
    }

    pub(crate) async fn watch(&self, request: wire::WatchRequest) -> Result<wire::JobStatus, Status> {
        let wait = Duration::from_millis(request.wait_millis.into());
        self.until(&self.news, wait, |ledger, _| Ok(ledger.is_running(request.job)), |running| !running)
            .await?;
        self.commit(|ledger, now| ledger.status(now, request.job, true)).await
    }

    pub(crate) async fn read(&self, request: wire::ReadRequest) -> Result<wire::ReadReply, Status> {
        let read = |ledger: &mut Ledger, now| {
            let chunks = ledger.handle_read(now, &request)?;
            Ok(wire::ReadReply { chunks, status: Some(ledger.status(now, request.job, false)?) })
        };
        let is_enough = |reply: &wire::ReadReply| {
            !reply.chunks.is_empty()
                || reply.status.as_ref().is_some_and(|status| status.state() != State::Running)
        };
        Ok(self.until(&self.news, READ_WAIT, read, is_enough).await?.0)
    }

    /// Works out and stores the counts of each sum that finishes, until the hub closes. That takes planning the job
    /// again, so it needs a thread of its own.
    pub(crate) fn keep_answers(&self) -> Result<(), Status> {
        loop {
            let next =
                self.until(&self.news, LONGEST_WAIT, |ledger, _| Ok(ledger.unanswered()), Option::is_some);
            if let (Some(Unanswered { job, spec, outcome }), _) = pollster::block_on(next)? {
                let answer = spec.answer(&outcome);
                self.peek(|ledger, now| ledger.handle_answer(now, job, &outcome, answer))?;
            }
        }
    }

    /// A page of the results that a job rests on. This reads the disk.
    pub(crate) fn export(&self, request: wire::ExportRequest) -> Result<wire::ExportReply, Status> {
        let page = self.journal.lock().as_ref().map(|journal| journal.page(request.job, request.after));
        let page = page.ok_or_else(|| self.closed())?;
        let (entries, next) = page.map_err(|error| Status::data_loss(error.to_string()))?;
        self.peek(|ledger, _| {
            ledger.spec(request.job)?;
            let range = |entry: wire::Entry| {
                let Some(Event::Accepted(accepted)) = entry.event else { return None };
                let worker = ledger.author(request.job, &accepted)?.into();
                Some(wire::ExportedRange { accepted: Some(accepted), worker, millis: entry.millis })
            };
            Ok(wire::ExportReply {
                ranges: entries.into_iter().filter_map(range).collect(),
                next: next.unwrap_or(0),
            })
        })
    }

    /// The hub as a worker or a client in this process sees it.
    pub fn link(self: &Arc<Self>) -> HubLink {
        HubLink { hub: Arc::clone(self), arbiter: false }
    }

    /// The link for the coordinator's own thread, which settles what no worker can.
    pub fn arbiter_link(self: &Arc<Self>) -> HubLink {
        HubLink { hub: Arc::clone(self), arbiter: true }
    }
}

fn caller(info: &Option<wire::WorkerInfo>, arbiter: bool) -> Result<Caller<'_>, Refusal> {
    Ok(Caller { info: info.as_ref().ok_or(Refusal::Malformed("the worker is not named"))?, arbiter })
}

fn tick(hub: &Weak<Hub>) -> Option<()> {
    for round in 1u64.. {
        let hub_now = hub.upgrade()?;
        let handle = |ledger: &mut Ledger, now| {
            ledger.handle_tick(now);
            Ok(())
        };
        hub_now.peek(handle).ok()?;
        hub_now.news.send_replace(());
        // Some leases become possible merely as time passes.
        if round % 3 == 0 {
            hub_now.offers.send_replace(());
        }
        drop(hub_now);
        std::thread::sleep(TICK);
    }
    None
}

/// A link with no socket.
pub struct HubLink {
    hub: Arc<Hub>,
    arbiter: bool,
}

impl WorkLink for HubLink {
    fn exchange(&self, request: &wire::ExchangeRequest) -> Result<wire::ExchangeReply, Status> {
        pollster::block_on(self.hub.exchange(request, self.arbiter))
    }

    fn heartbeat(&self, request: &wire::HeartbeatRequest) -> Result<wire::HeartbeatReply, Status> {
        self.hub.heartbeat(request, self.arbiter)
    }

    fn describe(&self, job: u64) -> Result<wire::Description, Status> {
        self.hub.describe(job)
    }
}

impl JobsLink for HubLink {
    fn watch(&self, request: wire::WatchRequest) -> Result<wire::JobStatus, Status> {
        pollster::block_on(self.hub.watch(request))
    }

    fn read(&self, request: wire::ReadRequest) -> Result<wire::ReadReply, Status> {
        pollster::block_on(self.hub.read(request))
    }
}
