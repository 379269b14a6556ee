//! Asking a question, and following the job to its answer.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use knightwork_proto::wire::{self, Chunk, JobStatus, Position, ReadRequest, State, Verify, WatchRequest};
use knightwork_proto::{Backoff, JobsLink, Status, explain, is_transient, random_id};
use knightwork_search::Question;
use knightwork_search::job::{Combine, Count, NUMBERING, Outcome, Plan, Tally};

use crate::Error;
use crate::local::Session;

/// How often a job that is being waited for says how it is doing.
const WATCH_MILLIS: u32 = 150;

/// A question, and how to treat it.
#[derive(Clone, Debug)]
pub struct Request {
    /// What is asked.
    pub question: Question,
    /// By default nothing is checked in local mode, and samples are on a cluster.
    pub verify: Option<Verify>,
    /// Any text, which is kept with the job for whoever collects the answer.
    pub presentation: String,
}

impl Request {
    /// A request with the defaults.
    pub fn new(question: impl Into<Question>) -> Self {
        Self { question: question.into(), verify: None, presentation: String::new() }
    }

    pub(crate) fn submission(&self, default: Verify) -> wire::Submission {
        wire::Submission {
            key: random_id(),
            question: serde_json::to_string(&self.question).expect("questions hold only what JSON can"),
            presentation: self.presentation.clone(),
            verify: self.verify.unwrap_or(default).into(),
            numbering: NUMBERING,
        }
    }
}

#[derive(Default)]
struct Reading {
    reader: u64,
    /// After the last chunk that has arrived.
    position: Position,
    arrived: VecDeque<Chunk>,
    tally: Tally,
}

/// A job that has been started. Dropping it stops a local job, and ends a stream that was being read.
pub struct Job {
    question: Question,
    plan: Arc<dyn Plan>,
    link: Arc<dyn JobsLink>,
    status: JobStatus,
    observer: Box<dyn FnMut(&JobStatus) + Send>,
    reading: Reading,
    /// In local mode, what runs it.
    session: Option<Session>,
}

impl Job {
    pub(crate) fn new(
        question: Question,
        plan: Arc<dyn Plan>,
        link: Arc<dyn JobsLink>,
        status: JobStatus,
        session: Option<Session>,
    ) -> Self {
        Self {
            question,
            plan,
            link,
            status,
            observer: Box::new(|_| ()),
            reading: Reading::default(),
            session,
        }
    }

    /// What was asked.
    pub fn question(&self) -> &Question {
        &self.question
    }

    /// How it is cut into units.
    pub fn plan(&self) -> &Arc<dyn Plan> {
        &self.plan
    }

    /// How it was doing when last heard of.
    pub fn status(&self) -> &JobStatus {
        &self.status
    }

    /// The time that its units took so far, on all threads together.
    pub fn core_time(&self) -> Duration {
        Duration::try_from_secs_f64(self.status.core_seconds).unwrap_or_default()
    }

    /// Has `observer` told of the job's status several times a second while it is waited for, and when it stops.
    pub fn observe(&mut self, observer: impl FnMut(&JobStatus) + Send + 'static) {
        self.observer = Box::new(observer);
    }

    /// Waits for the job to finish. What is unread of a stream is read and dropped, and its tally is the whole.
    pub fn outcome(&mut self) -> Result<Outcome, Error> {
        if self.plan.combine() == Combine::Stream {
            while self.next_records()?.is_some() {}
            return Ok(Outcome { tallies: vec![self.reading.tally.clone()], best: None });
        }
        let request = WatchRequest { job: self.status.job, wait_millis: WATCH_MILLIS };
        loop {
            let mut status = self.persist(|link| link.watch(request))?;
            let outcome = status.outcome.take();
            self.note(status)?;
            if let Some(outcome) = outcome {
                return Ok(outcome.into());
            }
        }
    }

    /// Waits for a count, and checks it against the identities that apply.
    pub fn counts(&mut self) -> Result<Vec<Count>, Error> {
        let outcome = self.outcome()?;
        let counts = self.plan.counts(&outcome.tallies)?;
        if let Some(session) = &self.session {
            session.keep_counts(self.status.job, &outcome, &counts)?;
        }
        Ok(counts)
    }

    /// The next whole records of a stream, in order; `None` at its end.
    pub fn next_records(&mut self) -> Result<Option<Bytes>, Error> {
        loop {
            while let Some(chunk) = self.reading.arrived.pop_front() {
                self.reading.tally += &wire::Tally::value(&chunk.tally);
                if !chunk.records.is_empty() {
                    return Ok(Some(self.plan.unpack(chunk.records)?));
                }
            }
            if self.reading.reader == 0 {
                self.reading.reader = random_id();
            }
            if self.plan.stages().first().is_none_or(|stage| self.reading.position.unit >= stage.units) {
                self.leave();
                return Ok(None);
            }
            let request = self.read_request(false);
            let reply = self.persist(|link| link.read(request.clone()))?;
            self.note(reply.status.unwrap_or_default())?;
            if let Some(next) = reply.chunks.last().and_then(|chunk| chunk.next.clone()) {
                self.reading.position = next;
            }
            self.reading.arrived = reply.chunks.into();
        }
    }

    fn read_request(&self, leaving: bool) -> ReadRequest {
        let position = Some(self.reading.position.clone());
        ReadRequest { job: self.status.job, reader: self.reading.reader, position, leaving }
    }

    /// Ends a stream. If the coordinator does not hear, it soon notices the silence.
    fn leave(&mut self) {
        if self.reading.reader != 0 && self.status.state() == State::Running {
            let status = self.link.read(self.read_request(true)).ok().and_then(|reply| reply.status);
            self.status =
                status.unwrap_or_else(|| JobStatus { state: State::Done.into(), ..self.status.clone() });
            (self.observer)(&self.status);
        }
    }

    fn note(&mut self, status: JobStatus) -> Result<(), Error> {
        let id = self.status.job;
        if status.key != self.status.key {
            return Err(Error::Failed(format!("the coordinator has lost job {id}: its state was replaced")));
        }
        self.status = status;
        (self.observer)(&self.status);
        let reason = &self.status.reason;
        match self.status.state() {
            State::Running | State::Done => Ok(()),
            State::Cancelled => Err(Error::Failed(format!("job {id} was cancelled"))),
            State::Failed if self.session.is_some() => Err(Error::Failed(reason.clone())),
            State::Failed => Err(Error::Failed(format!("job {id} failed: {reason}"))),
        }
    }

    /// Outlasts a coordinator that is away, since the job goes on when it is back.
    fn persist<T>(&self, call: impl Fn(&dyn JobsLink) -> Result<T, Status>) -> Result<T, Error> {
        let (mut backoff, mut has_warned) = (Backoff::default(), false);
        loop {
            match call(&*self.link) {
                Err(status) if is_transient(&status) && self.session.is_none() => {
                    if !std::mem::replace(&mut has_warned, true) {
                        tracing::warn!(
                            "cannot reach the coordinator ({}); will keep trying",
                            explain(&status)
                        );
                    }
                    std::thread::sleep(backoff.pause());
                }
                reply => return Ok(reply?),
            }
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.leave();
    }
}
