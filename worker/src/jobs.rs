//! Getting ready to run a job's units.

use std::collections::VecDeque;
use std::sync::Arc;

use knightwork_proto::wire::{Assignment, Failure, Fault, Verify};
use knightwork_proto::{WorkLink, explain, until_answered};
use knightwork_search::job::{Cancel, Plan, RunError};
use knightwork_store::{Store, StoreError};
use parking_lot::Mutex;

const KEPT: usize = 4;

/// What a worker needs to run a job's units.
#[derive(Clone)]
pub struct Prepared {
    /// The job's plan.
    pub plan: Arc<dyn Plan>,
    /// Its blocks.
    pub store: Arc<Store>,
    /// Whether any of its results are checked.
    pub is_verified: bool,
}

/// Why a lease gave no result. A lease that was told to stop has no failure.
pub(crate) type Halt = Option<Failure>;

pub(crate) fn halt(fault: Fault, cause: impl ToString) -> Halt {
    Some(Failure { fault: fault.into(), cause: cause.to_string(), start: 0, end: 0 })
}

pub(crate) fn halt_on(error: RunError) -> Halt {
    match error {
        RunError::Cancelled => None,
        RunError::Damaged(_) => halt(Fault::Damaged, error),
        RunError::Store(_) => halt(Fault::Store, error),
        _ => halt(Fault::Unit, error),
    }
}

/// Gets a job ready, given its id.
pub type Prepare = Box<dyn Fn(u64, &Cancel) -> Result<Prepared, Option<Failure>> + Send + Sync>;

/// Plans each job as `link` describes it. `open` is given the location of its blocks, which is empty if the
/// coordinator relays them or the job has none.
pub fn prepare_from(
    link: Arc<dyn WorkLink>,
    open: impl Fn(&str) -> Result<Arc<Store>, StoreError> + Send + Sync + 'static,
) -> Prepare {
    Box::new(move |job, cancel| {
        let reply = until_answered(cancel, || link.describe(job)).map_err(halt_on)?;
        let description = reply.map_err(|status| halt(Fault::Unit, explain(&status)))?;
        let spec = description.spec.unwrap_or_default();
        let plan = spec.plan().map_err(|error| halt(Fault::Unit, error))?;
        let store = open(if spec.uses_blocks() { &description.store } else { "" });
        let store = store.map_err(|error| halt(Fault::Store, error))?;
        Ok(Prepared { plan, store, is_verified: spec.verify() != Verify::Off })
    })
}

/// The jobs that were run lately, so that the threads share one plan of each.
pub(crate) struct Jobs {
    prepare: Prepare,
    recent: Mutex<VecDeque<((u64, u64), Prepared)>>,
}

impl Jobs {
    pub fn new(prepare: Prepare) -> Self {
        Self { prepare, recent: Mutex::default() }
    }

    pub fn get(&self, held: &Assignment, cancel: &Cancel) -> Result<Prepared, Halt> {
        let (mut recent, key) = (self.recent.lock(), (held.job, held.run));
        let known = recent.iter().position(|(other, _)| *other == key).and_then(|index| recent.remove(index));
        let prepared =
            known.map_or_else(|| (self.prepare)(held.job, cancel), |(_, prepared)| Ok(prepared))?;
        recent.truncate(KEPT - 1);
        recent.push_front((key, prepared.clone()));
        Ok(prepared)
    }

    pub fn forget(&self) {
        self.recent.lock().clear();
    }
}
