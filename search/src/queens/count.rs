//! Plans a count, and turns its tallies into a checked answer.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use num_bigint::BigUint;

use super::board::Masks;

use super::turns::{self, Turns};
use super::{Board, Counting, Method, choice};
use crate::board::Square;
use crate::job::{
    CheckError, Context, Count, Output, Plan, PlanError, RunError, Sequence, Stage, Tally, Task, Work,
};
use crate::published::{self, QueensKind};

/// The slot in which every method counts its solutions.
pub(super) const SOLUTIONS: usize = 0;

/// One stage of a count.
pub(super) trait Counter: Send + Sync {
    fn units(&self) -> u64;

    /// Its rough cost on one core.
    fn seconds(&self) -> f64;

    /// See [`Plan::relative_cost`].
    fn relative_cost(&self, units: &Range<u64>) -> f64 {
        (units.end - units.start) as f64
    }

    fn run(&self, units: &Range<u64>, context: &mut Context) -> Result<Tally, RunError>;

    /// The same tally by a plain routine, where there is one.
    fn recheck(&self, units: &Range<u64>, context: &mut Context) -> Result<Tally, RunError> {
        self.run(units, context)
    }

    /// The measure of work in the total of its tallies.
    fn work(&self, _total: &Tally) -> Option<Work> {
        None
    }
}

pub(super) fn plan(counting: &Counting) -> Result<Arc<dyn Plan>, PlanError> {
    let Some(last) = counting.up_to else { return Ok(Arc::new(CountPlan::new(counting, &counting.board)?)) };
    if last < counting.board.size {
        return Err(PlanError::Invalid("the range of sizes runs backwards".into()));
    }
    if last as usize > Masks::MAX_SIZE {
        return Err(too_large("a range of sizes", last));
    }
    let mut plans: Vec<Arc<dyn Plan>> = Vec::new();
    for size in counting.board.size..=last {
        plans.push(Arc::new(CountPlan::new(counting, &Board { size, ..counting.board.clone() })?));
    }
    Ok(Arc::new(Sequence::new(plans[plans.len() - 1].method().to_owned(), plans, Ok)))
}

pub(super) fn too_large(what: &str, size: u32) -> PlanError {
    PlanError::TooLarge(format!("{what} takes up to {} queens, not {size}", Masks::MAX_SIZE))
}

/// The symmetries of the square that also preserve a board's constraints.
#[derive(Clone, Copy)]
struct Symmetries {
    order: u32,
    half_turn: bool,
    quarter_turn: bool,
}

impl Symmetries {
    /// On a board of one square or none, all eight are the identity.
    const TRIVIAL: Self = Self { order: 1, half_turn: false, quarter_turn: false };

    fn of(board: &Board) -> Self {
        if board.size < 2 {
            return Self::TRIVIAL;
        }
        let (last, forbidden, placed) =
            (board.size - 1, board.forbidden(), BTreeSet::from_iter(&board.placed));
        let kind = |square| (forbidden(square), placed.contains(&square));
        let preserves = |symmetry: usize| {
            board.shape().squares().all(|square @ Square { row, col }| {
                let row = if symmetry & 1 == 0 { row } else { last - row };
                let col = if symmetry & 2 == 0 { col } else { last - col };
                let (row, col) = if symmetry & 4 == 0 { (row, col) } else { (col, row) };
                kind(square) == kind(Square { row, col })
            })
        };
        let kept: [bool; 8] = std::array::from_fn(|symmetry| symmetry == 0 || preserves(symmetry));
        Self { order: kept.map(u32::from).iter().sum(), half_turn: kept[3], quarter_turn: kept[5] }
    }
}

/// The count of one board: a stage for all its solutions, then one for the symmetric ones if they are needed.
struct CountPlan {
    counting: Counting,
    method: Method,
    symmetries: Symmetries,
    counters: Vec<Box<dyn Counter>>,
    stages: Vec<Stage>,
}

impl CountPlan {
    fn new(counting: &Counting, board: &Board) -> Result<Self, PlanError> {
        if board.is_plain() && board.size as usize > Masks::MAX_SIZE {
            return Err(too_large("a count on a plain board", board.size));
        }
        board.validate()?;
        let (method, counter) = choice::counter(board, counting.method, counting.stats)?;
        let mut counters = vec![counter];
        let symmetries =
            if counting.unique || board.is_plain() { Symmetries::of(board) } else { Symmetries::TRIVIAL };
        if symmetries.half_turn {
            let masks =
                Masks::new(board).ok_or_else(|| too_large("--unique on a symmetric board", board.size))?;
            counters.push(Box::new(Turns(masks)));
        }
        let stages = counters.iter().map(|c| Stage::independent(c.units(), c.seconds())).collect();
        let counting = Counting { board: board.clone(), ..*counting };
        Ok(Self { counting, method, symmetries, counters, stages })
    }

    /// The number of classes under the board's symmetries, which Burnside's lemma makes a whole number.
    fn classes(&self, all: &BigUint, turned: &Tally) -> Result<BigUint, CheckError> {
        let Symmetries { order, quarter_turn, .. } = self.symmetries;
        let half = turned.get(turns::HALF);
        let quarter = if quarter_turn { turned.get(turns::QUARTER) } else { BigUint::ZERO };
        let fixed = all + &half + &quarter * 2u32;
        if &fixed % order != BigUint::ZERO {
            return Err(CheckError(format!(
                "for {} queens, {all} solutions + {half} half-turn + 2 x {quarter} quarter-turn \
                 is not a multiple of {order}",
                self.counting.board.size
            )));
        }
        Ok(fixed / order)
    }

    fn definition(&self) -> String {
        let Counting { board, unique, .. } = &self.counting;
        let symmetry = match (unique, self.symmetries.order) {
            (false, _) => "rotations and reflections counted separately".into(),
            (true, 1) => "up to symmetry, of which this board has none".into(),
            (true, order) => format!("up to the board's {order} symmetries"),
        };
        let (n, constraints) = (board.size, board.describe_constraints());
        let reason = board.contradiction().map(|reason| format!("; none, since {reason}"));
        format!("solutions of {n} queens on {n}x{n}{constraints}, {symmetry}{}", reason.unwrap_or_default())
    }
}

impl Plan for CountPlan {
    fn method(&self) -> &'static str {
        self.method.name()
    }

    fn stages(&self) -> &[Stage] {
        &self.stages
    }

    fn relative_cost(&self, task: &Task) -> f64 {
        self.counters[task.stage].relative_cost(&task.units)
    }

    fn run(&self, task: &Task, context: &mut Context) -> Result<Output, RunError> {
        self.counters[task.stage].run(&task.units, context).map(Output::from)
    }

    fn recheck(&self, task: &Task, context: &mut Context) -> Result<Output, RunError> {
        self.counters[task.stage].recheck(&task.units, context).map(Output::from)
    }

    fn counts(&self, tallies: &[Tally]) -> Result<Vec<Count>, CheckError> {
        if tallies.len() != self.stages.len() {
            return Err(CheckError("a stage has no tally".into()));
        }
        let Counting { board, unique, stats, .. } = &self.counting;
        let all = tallies[0].get(SOLUTIONS);
        let classes = self.classes(&all, tallies.get(1).unwrap_or(&Tally::default()))?;
        let (value, kind) = if *unique { (classes, QueensKind::Unique) } else { (all, QueensKind::All) };
        Ok(vec![Count {
            index: board.size.into(),
            value,
            definition: self.definition(),
            work: self.counters[0].work(&tallies[0]).filter(|_| *stats),
            published: published::queens(board.size, kind).filter(|_| board.is_plain()),
        }])
    }
}
