//! Every solution, in lexicographic order, as lines of text.
//!
//! The first columns are filled in order. What lies below is then searched in whatever order is fastest, and
//! sorted. A cursor is the rows of the first columns, at the point where such a search would start.

use std::ops::{ControlFlow, Range};

use bytes::Bytes;

use super::Board;
use super::board::{Masks, bits};
use super::choice::Order;
use super::columns::{Endings, Partial, Prefixes};
use super::count::{Counter, SOLUTIONS};
use super::packed;
use super::tightest::Search;
use crate::job::{CHUNK_BYTES, Cancel, Combine, Context, Output, Plan, Resume, RunError, Share, Stage, Task};

/// A task that has something to show stops after about this long, so that a short listing comes at once.
const PATIENCE_SECONDS: f64 = 0.05;

/// On a plain board of 15, these have about 5,000 solutions.
const BOARDS_A_UNIT: f64 = 4e5;

/// The mean time of a unit on a plain board that is searched by its tightest lines.
const SECONDS_A_TIGHT_UNIT: f64 = 0.01;

/// A board with its first columns filled.
trait Prefix {
    /// The rows free in the next column, from the bottom, each with what [`push`](Self::push) takes.
    fn choices(&self, col: usize) -> Vec<(u32, u32)>;

    fn push(&mut self, choice: u32);

    fn pop(&mut self);

    /// Adds every solution that begins with `rows` to `lines` if they are few enough, and says whether they were.
    fn finish(&mut self, rows: &[u32], lines: &mut Lines) -> Result<bool, RunError>;
}

#[derive(Default)]
struct Lines {
    packed: Vec<u8>,
    count: u64,
    /// The work so far, in a measure that is the same on every machine.
    seconds: f64,
}

impl Lines {
    fn add(&mut self, rows: &[u32], ending_rows: usize, endings: &[u64]) {
        packed::pack(&mut self.packed, rows, ending_rows, endings);
        self.count += endings.len() as u64;
    }

    fn is_enough(&self) -> bool {
        self.packed.len() >= CHUNK_BYTES || (self.count > 0 && self.seconds > PATIENCE_SECONDS)
    }
}

struct InColumns<'a> {
    masks: &'a Masks,
    boards: Vec<Partial>,
    endings: Endings<'a>,
}

impl InColumns<'_> {
    fn board(&self) -> Partial {
        self.boards.last().copied().unwrap_or_default()
    }
}

impl Prefix for InColumns<'_> {
    fn choices(&self, col: usize) -> Vec<(u32, u32)> {
        bits(self.board().free(self.masks.open[col])).map(|row| (row as u32, 1 << row)).collect()
    }

    fn push(&mut self, queen: u32) {
        self.boards.push(self.board().with(queen));
    }

    fn pop(&mut self) {
        self.boards.pop();
    }

    fn finish(&mut self, rows: &[u32], lines: &mut Lines) -> Result<bool, RunError> {
        if self.masks.size - rows.len() > Endings::LONGEST {
            return Ok(false);
        }
        let (endings, boards) = self.endings.of(rows.len(), self.board())?;
        lines.add(rows, self.masks.size - rows.len(), endings);
        lines.seconds += 1e-6 + boards as f64 * 2e-9;
        Ok(true)
    }
}

impl Prefix for Search<'_> {
    fn choices(&self, col: usize) -> Vec<(u32, u32)> {
        Search::choices(self, col)
    }

    fn push(&mut self, square: u32) {
        self.place(square);
    }

    fn pop(&mut self) {
        self.take_back();
    }

    fn finish(&mut self, _: &[u32], lines: &mut Lines) -> Result<bool, RunError> {
        const MOST_SORTED: usize = 128;
        let mut solutions = Vec::new();
        let flow = self.explore(Share::all(1), &(0..1), &mut |rows, _| {
            solutions.push(rows.to_vec());
            if solutions.len() > MOST_SORTED { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        lines.seconds += self.take_seconds();
        if flow.is_continue() {
            solutions.sort_unstable();
            solutions.iter().for_each(|rows| lines.add(rows, 0, &[0]));
        }
        Ok(flow.is_continue())
    }
}

struct Walk<'a> {
    size: usize,
    units: &'a Range<u64>,
    cancel: &'a Cancel,
    /// Whatever comes before these rows is done.
    cursor: Vec<u32>,
    rows: Vec<u32>,
    lines: Lines,
}

impl Walk<'_> {
    /// Lists what lies below `self.rows`, or says where it stopped.
    fn descend(&mut self, prefix: &mut dyn Prefix, share: Share) -> Result<Option<Resume>, RunError> {
        self.cancel.check()?;
        let is_begun = self.rows < self.cursor;
        if is_begun && !self.cursor.starts_with(&self.rows) {
            return Ok(None);
        }
        if !is_begun && (share.is_one_unit() || self.rows.len() == self.size) {
            if !self.units.contains(&share.owner()) {
                return Ok(None);
            }
            if self.lines.is_enough() {
                let cursor = self.rows.iter().flat_map(|&row| (row as u16).to_le_bytes()).collect();
                return Ok(Some(Resume { unit: share.owner(), cursor }));
            }
            if prefix.finish(&self.rows, &mut self.lines)? {
                return Ok(None);
            }
        }
        let choices = prefix.choices(self.rows.len());
        for (index, &(row, choice)) in choices.iter().enumerate() {
            let share = share.child(index, choices.len());
            if share.meets(self.units) {
                self.rows.push(row);
                prefix.push(choice);
                if let Some(resume) = self.descend(prefix, share)? {
                    return Ok(Some(resume));
                }
                prefix.pop();
                self.rows.pop();
            }
        }
        Ok(None)
    }
}

pub(super) struct Listing {
    size: usize,
    order: Order,
    stages: [Stage; 1],
}

impl Listing {
    /// Plans the listing of a valid board.
    pub fn new(board: &Board) -> Self {
        let (size, order) = (board.size as usize, Order::new(board));
        let units = match &order {
            Order::Columns(masks) => {
                ((Prefixes::new(*masks).boards() / BOARDS_A_UNIT) as u64).clamp(1, Share::MOST_UNITS)
            }
            Order::Tightest(puzzle) if board.is_plain() => {
                ((puzzle.seconds() / SECONDS_A_TIGHT_UNIT) as u64).clamp(1, Share::MOST_UNITS)
            }
            // Dividing the work takes columns in their order, which is dear where solutions are scarce.
            Order::Tightest(puzzle) => puzzle.units().min(64),
        };
        Self { size, order, stages: [Stage::independent(units, 1.0)] }
    }
}

impl Plan for Listing {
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
        let (size, cancel, (cursor, stray)) = (self.size, context.cancel, task.cursor.as_chunks());
        let cursor: Vec<u32> = cursor.iter().map(|&row| u16::from_le_bytes(row).into()).collect();
        if !stray.is_empty() || cursor.len() > size || cursor.iter().any(|&row| row as usize >= size) {
            return Err(RunError::Damaged("the cursor is not the start of a board".into()));
        }
        let mut walk =
            Walk { size, units: &task.units, cancel, cursor, rows: Vec::new(), lines: Lines::default() };
        let root = Share::all(self.stages[0].units);
        let resume = match &self.order {
            Order::Tightest(puzzle) => {
                walk.descend(&mut Search::new(puzzle, cancel).on_words(context.simd), root)?
            }
            Order::Columns(masks) => {
                let endings = Endings::new(masks, context.simd, cancel);
                walk.descend(&mut InColumns { masks, boards: Vec::new(), endings }, root)?
            }
        };
        let mut output = Output { records: walk.lines.packed, resume, ..Output::default() };
        output.tally.add(SOLUTIONS, walk.lines.count);
        Ok(output)
    }

    fn unpack(&self, records: Bytes) -> Result<Bytes, RunError> {
        packed::unpack(&records).map(Bytes::from)
    }
}
