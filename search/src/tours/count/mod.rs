//! Turns a question into the counts that the methods can make, and those into the answer.

mod burnside;
mod by_start;
mod choice;
mod meaning;
mod quotient;

use std::sync::Arc;

use num_bigint::BigUint;

pub(super) use choice::Chooser;

use super::spec::invalid;
use super::{Board, Counted, Method, Tours};
use crate::board::Sizes;
use crate::job::{CheckError, Count, Plan, PlanError, Sequence, Work};

type Plans = Vec<Arc<dyn Plan>>;
type Planned = Result<Arc<dyn Plan>, PlanError>;

/// The most sizes in a range.
const MAX_SIZES: usize = 100_000;

/// The most squares, over all sizes of a range, that are planned one board at a time.
const MAX_SEPARATE_SQUARES: u64 = 1 << 20;

/// Totals are tested for divisibility on boards of up to so many squares.
const MAX_CHECKED_SQUARES: u64 = 1024;

fn sequence(
    plans: Plans,
    finish: impl Fn(Vec<Count>) -> Result<Vec<Count>, CheckError> + Send + Sync + 'static,
) -> Arc<dyn Plan> {
    let method = if plans.iter().any(|plan| plan.method() == "sweep") { "sweep" } else { "backtrack" };
    Arc::new(Sequence::new(method, plans, finish))
}

/// The sum of those works that have the same measure as the first.
fn total_work<'a>(counts: impl IntoIterator<Item = &'a Count>) -> Option<Work> {
    let works = counts.into_iter().filter_map(|count| count.work.clone());
    works.reduce(|sum, work| match (sum, work) {
        (Work::Total { measure, amount }, Work::Total { measure: other, amount: more })
            if measure == other =>
        {
            Work::Total { measure, amount: amount + more }
        }
        (sum, _) => sum,
    })
}

fn check_multiple(value: &BigUint, divisor: usize, what: &str) -> Result<(), CheckError> {
    if value % divisor == BigUint::ZERO {
        return Ok(());
    }
    Err(CheckError(format!("by symmetry, {what} must be a multiple of {divisor}, and it is {value}")))
}

/// One board of the question.
struct Line {
    index: u32,
    tours: Tours,
    /// For a count up to symmetry: how many terms of Burnside's sum follow the totals, and the group's order.
    burnside: Option<(usize, usize)>,
}

impl Line {
    /// `total` counts each tour once, whatever its direction.
    fn finish(&self, counted: Counted, total: Count, terms: Vec<Count>) -> Result<Count, CheckError> {
        let tours = &self.tours;
        let area = tours.board.size().map_or(0, |size| size.area());
        let moves = (area <= MAX_CHECKED_SQUARES || tours.board.whole().is_none())
            .then(|| tours.moves().ok())
            .flatten();
        if let Some(moves) = moves.as_ref().filter(|_| area <= MAX_CHECKED_SQUARES) {
            check_multiple(&total.value, burnside::divisor(tours, moves), "the number of undirected tours")?;
        }
        let work = total_work([&total].into_iter().chain(&terms));
        let has_reverse =
            !tours.closed && !tours.has_fixed_end() && moves.is_none_or(|moves| moves.vertices() > 1);
        let value = match self.burnside {
            Some((_, order)) => {
                let sum = terms.into_iter().fold(total.value, |sum, term| sum + term.value);
                check_multiple(&sum, order, "Burnside's sum")?;
                sum / order
            }
            None if counted == Counted::Plain && has_reverse => total.value * 2u8,
            None => total.value,
        };
        let (definition, published) =
            (meaning::definition(tours, counted), meaning::published(tours, counted));
        Ok(Count { index: self.index.into(), value, definition, work, published })
    }
}

fn lines(tours: &Tours) -> Result<Vec<Line>, PlanError> {
    let Board::Rectangles(sizes) = &tours.board else {
        return Ok(vec![Line { index: 0, tours: tours.clone(), burnside: None }]);
    };
    if sizes.indices().nth(MAX_SIZES).is_some() {
        return Err(PlanError::TooLarge(format!("a range may have up to {MAX_SIZES} sizes")));
    }
    Ok(sizes.iter().map(|(index, size)| Line { index, tours: tours.resized(size), burnside: None }).collect())
}

/// One sweep for the last sizes of a range, and how many sizes that is: those that are at least as long as wide.
fn shared_sweep(tours: &Tours, chooser: Chooser) -> Option<(Planned, usize)> {
    let Board::Rectangles(Sizes::Rows(lengths, width) | Sizes::Cols(width, lengths)) = &tours.board else {
        return None;
    };
    let lengths = *lengths.start().max(width).max(&2)..=*lengths.end();
    let sizes = lengths.clone().count();
    let applies = sizes > 1 && chooser.method != Method::Backtrack && !tours.has_fixed_end();
    applies.then(|| (chooser.strip(tours, *width, lengths), sizes))
}

/// The last board is planned first, since it is the likeliest to be refused.
fn separate_totals(lines: &[Line], chooser: Chooser) -> Result<Plans, PlanError> {
    let (mut plans, mut squares) = (Vec::new(), 0u64);
    for line in lines.iter().rev() {
        if squares > MAX_SEPARATE_SQUARES {
            let reason =
                format!("these boards are counted one by one, up to {MAX_SEPARATE_SQUARES} squares in all");
            return Err(PlanError::TooLarge(reason));
        }
        plans.push(chooser.total(&line.tours)?);
        squares = squares.saturating_add(line.tours.board.size().map_or(0, |size| size.area()));
    }
    plans.reverse();
    Ok(plans)
}

/// Plans whose counts are the undirected tours of each line, in order.
fn totals(tours: &Tours, lines: &[Line], chooser: Chooser) -> Result<Plans, PlanError> {
    match shared_sweep(tours, chooser) {
        None => separate_totals(lines, chooser),
        Some((Ok(shared), sizes)) => {
            Ok([separate_totals(&lines[..lines.len() - sizes], chooser)?, vec![shared]].concat())
        }
        Some((Err(refusal), _)) if chooser.method == Method::Auto && lines.len() <= 64 => {
            separate_totals(lines, chooser).map_err(|_| refusal)
        }
        Some((Err(refusal), _)) => Err(refusal),
    }
}

pub(super) fn plan(tours: &Tours, counted: Counted, chooser: Chooser) -> Planned {
    let is_symmetric = tours.closed || matches!(counted, Counted::Undirected | Counted::Unique);
    if is_symmetric && (tours.has_fixed_end() || counted == Counted::ByStart) {
        return Err(invalid(
            "in a count, --closed, --undirected and --unique do not combine with --from, --to or --by-start",
        ));
    }
    if counted == Counted::ByStart {
        return by_start::plan(tours, chooser);
    }
    let mut lines = lines(tours)?;
    let mut plans = totals(tours, &lines, chooser)?;
    if counted == Counted::Unique {
        let mut terms = Vec::new();
        for line in lines.iter_mut().rev() {
            let (own, order) = burnside::plan(&line.tours, chooser)?;
            line.burnside = Some((own.len(), order));
            terms.push(own);
        }
        plans.extend(terms.into_iter().rev().flatten());
    }
    Ok(sequence(plans, move |mut totals| {
        let expected: usize = lines.iter().map(|line| 1 + line.burnside.map_or(0, |(terms, _)| terms)).sum();
        if totals.len() != expected {
            return Err(CheckError(format!("it has {} parts in place of {expected}", totals.len())));
        }
        let terms = &mut totals.split_off(lines.len()).into_iter();
        let finish = |(line, total): (&Line, Count)| {
            line.finish(counted, total, terms.take(line.burnside.map_or(0, |(terms, _)| terms)).collect())
        };
        lines.iter().zip(totals).map(finish).collect()
    }))
}
