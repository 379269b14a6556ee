//! Lists tours, in an order that depends only on the question.
//!
//! A reader sees only the beginning of a large listing, so that must be finely divided too. Each root has an equal
//! [`Share`] of far more units than could be written down, and a task finds its own by descending to them.

use std::sync::Arc;

use super::backtrack::{self, BRANCHES_PER_CHECK, Partial, Step, Walk, with_kernel};
use super::reading::Search;
use super::records::{Listing, Records};
use super::single::SingleSquare;
use super::spec::invalid;
use super::{Ask, Tours, obstacle};
use crate::Simd;
use crate::board::Size;
use crate::job::{
    self, CHUNK_BYTES, Cancel, Combine, Context, Limits, Output, Plan, PlanError, Resume, RunError, Share,
    Stage, Tally, Task,
};

/// A task that has tours to show hands them in after so many branches, full or not.
const BRANCHES_PER_CHUNK: u64 = 1 << 19;

/// The mean time of a unit in a listing of up to a second. Longer ones are less even, so their units are shorter.
const UNIT_SECONDS: f64 = 1e-5;

/// Nobody reads all of a listing that would take longer, so its units go mostly to its beginning.
const ENDLESS_SECONDS: f64 = 1e6;

/// A partial tour that lacks fewer edges has too few completions to divide.
const FEW_MISSING: usize = 19;

/// One that lacks more has more completions than anybody reads.
const MANY_MISSING: usize = 52;

/// The longest board 4 squares wide that is listed from every start, which takes the square of its length in roots.
const MAX_LENGTH_OF_FOUR: u32 = 500;

struct Lister {
    search: Search,
    units_per_root: u64,
    stages: [Stage; 1],
}

pub(super) fn plan(tours: &Tours, undirected: bool) -> Result<Arc<dyn Plan>, PlanError> {
    if undirected && tours.has_fixed_end() {
        return Err(invalid("--undirected does not combine with --from or --to"));
    }
    backtrack::check_size(tours.board.whole().map_or(0, |size| size.area()))?;
    let is_long_four =
        |size: Size| size.rows.min(size.cols) == 4 && size.rows.max(size.cols) > MAX_LENGTH_OF_FOUR;
    if tours.piece.is_knight()
        && !tours.closed
        && !tours.has_fixed_end()
        && tours.board.whole().is_some_and(is_long_four)
    {
        return Err(PlanError::TooLarge(format!(
            "past 4x{MAX_LENGTH_OF_FOUR}, listing a board 4 squares wide needs --from"
        )));
    }
    let moves = tours.moves()?;
    let ends = moves.ends(tours)?;
    backtrack::check_size(moves.vertices() as u64)?;
    if moves.vertices() == 1 && !tours.closed {
        return Ok(Arc::new(SingleSquare(Combine::Stream)));
    }
    let mut search = Search::new(tours, &moves, ends, undirected);
    if obstacle::find(tours, &moves, ends).is_some() {
        search.problem.roots.clear();
    }
    let (seconds, roots) = (search.problem.estimate_seconds().max(1e-6), search.problem.roots.len() as u64);
    let units = ((seconds * seconds.clamp(1.0, 1e3) / UNIT_SECONDS) as u64).clamp(1, Share::MOST_UNITS);
    let units_per_root = units.div_ceil(roots.max(1));
    Ok(Arc::new(Lister {
        search,
        units_per_root,
        stages: [Stage::independent(roots * units_per_root, seconds)],
    }))
}

/// A task under way. Its methods say where they stopped, if the chunk filled up.
struct Chunk<'a> {
    task: &'a Task,
    cancel: &'a Cancel,
    is_endless: bool,
    root: usize,
    records: Records<'a>,
    branches: u64,
}

impl Chunk<'_> {
    /// Lists the task's part of what lies below `partial`.
    fn descend<P: Partial>(&mut self, partial: &mut P, share: Share) -> Result<Option<Resume>, RunError> {
        self.cancel.check()?;
        let end = (partial.missing() >= FEW_MISSING).then(|| partial.tightest_end());
        let children = end.map_or(0, |end| partial.options(end).count());
        let Some(end) = end.filter(|_| share.goes_round(children)) else {
            let is_ours = self.task.units.contains(&share.owner());
            return if is_ours { self.walk(Walk::new(partial), share.owner()) } else { Ok(None) };
        };
        let (mark, is_vast) = (partial.mark(), self.is_endless && partial.missing() > MANY_MISSING);
        let is_alive = |partial: &mut P, option| {
            let is_alive = partial.join(end, option);
            partial.undo(&mark);
            is_alive
        };
        let favourite =
            is_vast.then(|| partial.options(end).position(|option| is_alive(partial, option))).flatten();
        for (index, option) in partial.options(end).enumerate() {
            let share = match favourite {
                Some(favourite) => share.child_beside(favourite, index, children),
                None => share.child(index, children),
            };
            if share.meets(&self.task.units) {
                self.branches += 1;
                partial.undo(&mark);
                if partial.join(end, option)
                    && let Some(resume) = self.descend(partial, share)?
                {
                    return Ok(Some(resume));
                }
            }
        }
        Ok(None)
    }

    fn walk<P: Partial>(&mut self, mut walk: Walk<P>, unit: u64) -> Result<Option<Resume>, RunError> {
        if unit == self.task.units.start {
            walk.seek(&self.task.cursor)?;
        }
        let mut pause_at = BRANCHES_PER_CHECK;
        loop {
            let waited = self.branches + walk.branches > BRANCHES_PER_CHUNK && self.records.count() > 0;
            if waited || self.records.bytes() >= CHUNK_BYTES {
                return Ok(Some(Resume { unit, cursor: walk.cursor() }));
            }
            match walk.advance(pause_at) {
                Step::Tour => {
                    self.records.push(walk.links(), self.root);
                    if walk.branches == 0 {
                        return Ok(None); // The unit is this one tour, and no cursor could say that it is done.
                    }
                }
                Step::Paused => {
                    self.cancel.check()?;
                    pause_at += BRANCHES_PER_CHECK;
                }
                Step::Done => {
                    self.branches += walk.branches;
                    return Ok(None);
                }
            }
        }
    }
}

impl Lister {
    fn chunk<P: Partial>(&self, task: &Task, cancel: &Cancel) -> Result<Output, RunError> {
        let is_endless = self.stages[0].weight > ENDLESS_SECONDS;
        let mut chunk =
            Chunk { task, cancel, is_endless, root: 0, records: Records::new(&self.search), branches: 0 };
        let (width, mut resume) = (self.units_per_root, None);
        for root in task.units.start / width..task.units.end.div_ceil(width) {
            cancel.check()?;
            chunk.root = root as usize;
            let Some(mut partial) = self.search.problem.start::<P>(chunk.root) else { continue };
            resume = chunk.descend(&mut partial, Share::of(root * width..(root + 1) * width))?;
            if resume.is_some() {
                break;
            }
        }
        let tally = Tally::from_iter([chunk.records.count()]);
        Ok(Output { records: chunk.records.finish(), resume, ..tally.into() })
    }
}

impl Plan for Lister {
    fn method(&self) -> &'static str {
        "backtrack"
    }

    fn combine(&self) -> Combine {
        Combine::Stream
    }

    fn stages(&self) -> &[Stage] {
        &self.stages
    }

    fn run(&self, task: &Task, context: &mut Context) -> Result<Output, RunError> {
        with_kernel!(self.search.problem, P => self.chunk::<P>(task, context.cancel))
    }
}

impl Tours {
    /// Calls `visit` with the vertices of each tour, on this thread, until it returns `false`.
    /// [`Moves`](super::Moves) has their names.
    pub fn list(&self, mut visit: impl FnMut(&[u32]) -> bool) -> Result<(), job::Error> {
        let plan = self.question(Ask::List { undirected: false }).plan(&Limits::default())?;
        let mut listing = Listing::new(&self.moves()?);
        job::run_sequentially(&*plan, Simd::best(), u64::MAX, |records| {
            records.chunks(listing.record_bytes()).all(|record| listing.read(record).is_ok_and(&mut visit))
        })?;
        Ok(())
    }
}
