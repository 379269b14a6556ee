//! Counts, their measures of work, and their units.

use knightwork_search::job::{
    Cancel, Context, Count, Limits, NoBlocks, Output, Plan, RunError, STOPPED_CLOCK, Scratch, Task, Work,
    run_sequentially,
};
use knightwork_search::published::{self, QueensKind};
use knightwork_search::queens::{Board, Counting, Method};
use knightwork_search::{BigUint, Question, Simd};

pub fn counting(size: u32, method: Method) -> Counting {
    Counting { method, ..Counting::new(Board::plain(size)) }
}

pub fn count_in_tasks(counting: Counting, simd: Simd, units_per_task: u64) -> Vec<Count> {
    let plan = Question::from(counting).plan(&Limits::default()).unwrap();
    plan.counts(&run_sequentially(&*plan, simd, units_per_task, |_| true).unwrap().tallies).unwrap()
}

pub fn count(counting: Counting) -> BigUint {
    Question::from(counting).count().unwrap().remove(0).value
}

type Routine = fn(&(dyn Plan + 'static), &Task, &mut Context) -> Result<Output, RunError>;

pub fn run(
    plan: &(dyn Plan + 'static),
    routine: Routine,
    task: &Task,
    cancel: &Cancel,
) -> Result<Output, RunError> {
    let (blocks, scratch) = (&mut NoBlocks, &mut Scratch::default());
    routine(plan, task, &mut Context { simd: Simd::best(), cancel, blocks, scratch, clock: STOPPED_CLOCK })
}

#[test]
fn every_method_and_vector_path_gives_the_published_counts() {
    for (method, last) in
        [(Method::Split, 17), (Method::Backtrack, 14), (Method::Jump, 13), (Method::Levels, 13)]
    {
        for simd in Simd::available() {
            let counts = count_in_tasks(Counting { up_to: Some(last), ..counting(0, method) }, simd, 7);
            assert!(counts.iter().map(|count| count.index).eq(0..=last.into()));
            for count in counts {
                assert_eq!(
                    count.value,
                    count.published.unwrap().value,
                    "{method:?} {simd:?} {}",
                    count.index
                );
            }
        }
    }
}

#[test]
fn unique_counts_are_the_published_ones() {
    for size in 1..=14 {
        let expected = published::queens(size, QueensKind::Unique).unwrap().value;
        assert_eq!(count(Counting { unique: true, ..counting(size, Method::Auto) }), expected, "{size}");
    }
}

#[test]
fn symmetric_counts_are_the_published_ones_unit_by_unit() {
    for size in [17, 20] {
        let plan = Question::from(counting(size, Method::Auto)).plan(&Limits::default()).unwrap();
        let mut total = knightwork_search::job::Tally::default();
        for unit in 0..plan.stages()[1].units {
            let task = Task { stage: 1, units: unit..unit + 1, cursor: Vec::new() };
            total += &run(&*plan, Plan::run, &task, &Cancel::default()).unwrap().tally;
        }
        let kinds = [QueensKind::HalfTurn, QueensKind::QuarterTurn];
        assert_eq!(total.slots(), kinds.map(|kind| published::queens(size, kind).unwrap().value));
    }
}

#[test]
fn a_total_that_breaks_the_identity_is_refused() {
    let plan = Question::from(counting(8, Method::Auto)).plan(&Limits::default()).unwrap();
    let mut tallies = run_sequentially(&*plan, Simd::best(), 1, |_| true).unwrap().tallies;
    tallies[0].add(0, 2u32);
    assert!(plan.counts(&tallies).unwrap_err().to_string().contains("not a multiple of 8"));
}

#[test]
fn work_is_the_same_however_the_job_is_split() {
    let work = |size, method, units| {
        count_in_tasks(Counting { stats: true, ..counting(size, method) }, Simd::best(), units).remove(0).work
    };
    let total = |measure: &'static str, amount: u32| {
        Some(Work::Total { measure: measure.into(), amount: amount.into() })
    };
    for units in [1, 3, u64::MAX] {
        for (size, placements, boards) in
            [(4, 60, 46), (8, 15720, 13756), (9, 72378, 64337), (12, 10103868, 9261880)]
        {
            assert_eq!(work(size, Method::Backtrack, units), total("placements", placements));
            assert_eq!(work(size, Method::Jump, units), total("boards", boards));
        }
        let levels = [8u32, 42, 140, 344, 568, 550, 312, 92].map(BigUint::from);
        assert_eq!(work(8, Method::Levels, units), Some(Work::Levels(levels.into())));
    }
}

#[test]
fn the_plain_routines_give_the_same_tallies() {
    for (method, stats) in Method::ALL.into_iter().flat_map(|method| [(method, false), (method, true)]) {
        for size in [0, 1, 2, 7, 12, 15, 16] {
            let plan = Question::from(Counting { stats, ..counting(size, method) })
                .plan(&Limits::default())
                .unwrap();
            let units = plan.stages()[0].units;
            for first in (0..units).step_by(units as usize / 7 + 1) {
                let task = Task { stage: 0, units: first..units.min(first + 3), cursor: Vec::new() };
                let [fast, plain] =
                    [Plan::run, Plan::recheck].map(|by| run(&*plan, by, &task, &Cancel::default()));
                assert_eq!(fast, plain, "{method:?} {size} {first}");
            }
        }
    }
}

#[test]
fn the_largest_boards_are_planned_and_can_be_cancelled() {
    let cancel = Cancel::default();
    cancel.cancel();
    for method in Method::ALL {
        let plan = Question::from(counting(32, method)).plan(&Limits::default()).unwrap();
        for (stage, shape) in plan.stages().iter().enumerate() {
            let task = Task { stage, units: 0..shape.units, cursor: Vec::new() };
            assert_eq!(run(&*plan, Plan::run, &task, &cancel), Err(RunError::Cancelled), "{method:?}");
        }
        assert!(Question::from(counting(33, method)).plan(&Limits::default()).is_err());
    }
}

#[test]
fn every_method_obeys_placed_queens_and_blocked_squares() {
    let squares = |names: &str| names.split_whitespace().map(|name| name.parse().unwrap()).collect();
    for (placed, blocked, expected) in [("b4 d5", "", 2u32), ("a1", "", 4), ("", "a1", 88), ("a1 b2", "", 0)]
    {
        for method in Method::ALL {
            let board = Board { placed: squares(placed), blocked: squares(blocked), ..Board::plain(8) };
            assert_eq!(count(Counting { method, ..Counting::new(board) }), expected.into(), "{method:?}");
        }
    }
}
