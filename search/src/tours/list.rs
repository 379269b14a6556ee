//! Lists tours, in an order that depends only on the question.

use std::sync::Arc;

use super::backtrack::{self, BRANCHES_PER_CHECK, Links, Partial, Step, Units, with_kernel};
use super::reading::{Reading, Search};
use super::single::SingleSquare;
use super::spec::invalid;
use super::{Ask, Moves, Tours, obstacle};
use crate::Simd;
use crate::board::Size;
use crate::job::{
    self, CHUNK_BYTES, Combine, Context, Limits, Output, Plan, PlanError, Resume, RunError, Stage, Tally,
    Task,
};

/// A task that has tours to show hands them in after so many branches, full or not.
const BRANCHES_PER_CHUNK: u64 = 1 << 19;

/// The longest board 4 squares wide that is listed from every start, which takes the square of its length in roots.
const MAX_LENGTH_OF_FOUR: u32 = 500;

/// A record gives each vertex of a tour in one byte or, if that is too few, in two, the lower first.
fn bytes_per_vertex(vertices: usize) -> usize {
    if vertices <= 256 { 1 } else { 2 }
}

struct Lister {
    units: Units,
    reading: Reading,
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
    let Search { mut problem, reading } = Search::new(tours, &moves, ends, undirected);
    if obstacle::find(tours, &moves, ends).is_some() {
        problem.roots.clear();
    }
    let seconds = problem.estimate_seconds().max(1e-6);
    let units = Units::new(problem, seconds.min(1.0));
    Ok(Arc::new(Lister { stages: [Stage::independent(units.count(), seconds)], units, reading }))
}

impl Lister {
    fn write(&self, links: &Links, root: usize, records: &mut Vec<u8>) {
        let problem = &self.units.problem;
        let tour = self.reading.read(problem, links, root);
        match bytes_per_vertex(links.len() - usize::from(problem.is_open())) {
            1 => records.extend(tour.map(|vertex| vertex as u8)),
            _ => records.extend(tour.flat_map(|vertex| (vertex as u16).to_le_bytes())),
        }
    }

    fn chunk<P: Partial>(&self, task: &Task, context: &Context) -> Result<Output, RunError> {
        let (mut records, mut tours, mut branches) = (Vec::new(), 0u64, 0);
        let resume = self.units.walk::<P, Resume>(task.units.clone(), |number, unit, walk| {
            if number == task.units.start {
                walk.seek(&task.cursor)?;
            }
            let mut pause_at = 0;
            loop {
                let waited = branches + walk.branches > BRANCHES_PER_CHUNK && !records.is_empty();
                if waited || records.len() >= CHUNK_BYTES {
                    return Ok(Some(Resume { unit: number, cursor: walk.cursor() }));
                }
                match walk.advance(pause_at) {
                    Step::Tour => {
                        tours += 1;
                        self.write(walk.links(), unit.root, &mut records);
                        if walk.branches == 0 {
                            return Ok(None); // The prefix was the whole tour, and no cursor could say so.
                        }
                    }
                    Step::Paused => {
                        context.cancel.check()?;
                        pause_at += BRANCHES_PER_CHECK;
                    }
                    Step::Done => {
                        branches += walk.branches;
                        return Ok(None);
                    }
                }
            }
        })?;
        Ok(Output { records, resume, ..Tally::from_iter([tours]).into() })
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
        with_kernel!(self.units.problem, P => self.chunk::<P>(task, context))
    }
}

/// Reads the records of a listing.
#[derive(Clone, Debug)]
pub struct Listing {
    vertices: usize,
    tour: Vec<u32>,
}

impl Listing {
    /// For the tours that run on `moves`.
    pub fn new(moves: &Moves) -> Self {
        Self { vertices: moves.vertices(), tour: Vec::new() }
    }

    /// The length of each record.
    pub fn record_bytes(&self) -> usize {
        self.vertices * bytes_per_vertex(self.vertices)
    }

    /// The vertices of the tour in one record.
    pub fn read(&mut self, record: &[u8]) -> Result<&[u32], RunError> {
        self.tour.clear();
        match bytes_per_vertex(self.vertices) {
            1 => self.tour.extend(record.iter().map(|&vertex| u32::from(vertex))),
            _ => {
                self.tour.extend(record.as_chunks().0.iter().map(|&pair| u32::from(u16::from_le_bytes(pair))))
            }
        }
        let highest = self.tour.iter().fold(0, |highest, &vertex| vertex.max(highest));
        if self.tour.len() == self.vertices && (highest as usize) < self.vertices {
            Ok(&self.tour)
        } else {
            Err(RunError::Damaged("a record is not a tour of this board".into()))
        }
    }
}

impl Tours {
    /// Calls `visit` with the vertices of each tour, on this thread, until it returns `false`.
    /// [`Moves`] has their names.
    pub fn list(&self, mut visit: impl FnMut(&[u32]) -> bool) -> Result<(), job::Error> {
        let plan = self.question(Ask::List { undirected: false }).plan(&Limits::default())?;
        let mut listing = Listing::new(&self.moves()?);
        job::run_sequentially(&*plan, Simd::best(), u64::MAX, |records| {
            records.chunks(listing.record_bytes()).all(|record| listing.read(record).is_ok_and(&mut visit))
        })?;
        Ok(())
    }
}
