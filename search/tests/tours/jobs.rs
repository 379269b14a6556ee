//! Backtracking as a job: units, rechecks, cursors and checks of the total.

use std::collections::HashSet;
use std::sync::Arc;

use knightwork_search::job::{
    Cancel, Context, Limits, NoBlocks, Plan, RunError, STOPPED_CLOCK, Scratch, Tally, Task, run_sequentially,
};
use knightwork_search::tours::{Ask, Counted, Method, Tours};
use knightwork_search::{Question, Simd};

use crate::{counts, listed, on};

const BACKTRACK: Ask = Ask::Count { counted: Counted::Plain, method: Method::Backtrack, stats: true };
const LIST: Ask = Ask::List { undirected: false };

fn plan(tours: &Tours, ask: Ask) -> Arc<dyn Plan> {
    tours.question(ask).plan(&Limits::default()).unwrap()
}

fn in_context<T>(cancel: &Cancel, run: impl FnOnce(&mut Context) -> T) -> T {
    let (blocks, scratch) = (&mut NoBlocks, &mut Scratch::default());
    run(&mut Context { simd: Simd::PORTABLE, cancel, blocks, scratch, clock: STOPPED_CLOCK })
}

fn whole(plan: &dyn Plan, stage: usize) -> Task {
    Task { stage, units: 0..plan.stages()[stage].units, cursor: Vec::new() }
}

#[test]
fn count_and_work_are_the_same_however_the_job_is_split() {
    let plan = plan(&on("6x7").closed(), BACKTRACK);
    assert!(plan.stages()[0].units > 1000);
    let [single, all] =
        [1, u64::MAX].map(|units| run_sequentially(&*plan, Simd::best(), units, |_| true).unwrap());
    assert_eq!(single, all);
    let count = plan.counts(&all.tallies).unwrap().remove(0);
    assert_eq!((count.value, count.work.is_some()), (1067638u32.into(), true));
}

#[test]
fn a_recheck_gives_the_same_output() {
    let unique = Ask::Count { counted: Counted::Unique, method: Method::Backtrack, stats: false };
    for (tours, ask) in [(on("5"), BACKTRACK), (on("3x11"), unique), (on("6").closed(), unique)] {
        let plan = plan(&tours, ask);
        for task in (0..plan.stages().len()).map(|stage| whole(&*plan, stage)) {
            in_context(&Cancel::default(), |context| {
                assert_eq!(plan.run(&task, context), plan.recheck(&task, context))
            });
        }
    }
}

#[test]
fn a_total_that_breaks_the_symmetry_is_not_an_answer() {
    for tours in [on("5"), on("6").closed(), on("5").from("c3")] {
        let plan = plan(&tours, BACKTRACK);
        let mut tallies = run_sequentially(&*plan, Simd::best(), u64::MAX, |_| true).unwrap().tallies;
        assert!(plan.counts(&tallies).is_ok());
        tallies[0] += &Tally::from_iter([0u8, 1]);
        assert!(plan.counts(&tallies).is_err(), "{tours:?}");
    }
}

#[test]
fn an_endless_unit_stops_when_cancelled() {
    let cancel = Cancel::default();
    cancel.cancel();
    for plan in [plan(&on("8"), BACKTRACK), plan(&on("8"), LIST)] {
        assert_eq!(
            in_context(&cancel, |context| plan.run(&whole(&*plan, 0), context)),
            Err(RunError::Cancelled)
        );
    }
}

#[test]
fn a_listing_is_the_same_however_it_is_cut() {
    // Each is several chunks long. Together they take all three kernels, both widths of record, and endless plans.
    let cases = [
        (on("6").from("c1"), 1, 115837),
        (on("3x22").closed(), 77, 0),
        (on("9"), 77, 0),
        (on("16").closed(), 1, 0),
    ];
    for (tours, few_units, count) in cases {
        let plan = plan(&tours, LIST);
        let [cut, all] = [few_units, u64::MAX].map(|units| {
            let mut records = Vec::new();
            let read = |chunk: &[u8]| {
                records.extend_from_slice(chunk);
                records.len() < 5 << 20
            };
            run_sequentially(&*plan, Simd::best(), units, read).unwrap();
            records.truncate(5 << 20);
            records
        });
        assert!(cut == all);
        assert_eq!(all.len(), if count > 0 { count * 36 } else { 5 << 20 });
    }
}

#[test]
fn the_beginning_of_an_endless_listing_is_in_many_units() {
    for tours in [on("7"), on("8"), on("8").closed(), on("10")] {
        let plan = plan(&tours, LIST);
        let mut task = whole(&*plan, 0);
        for _ in 0..32 {
            let output = in_context(&Cancel::default(), |context| plan.run(&task, context));
            let resume = output.unwrap().resume.unwrap();
            (task.units.start, task.cursor) = (resume.unit, resume.cursor);
        }
        assert!(task.units.start > 1000, "{tours:?} is at unit {}", task.units.start);
    }
}

#[test]
fn boards_four_wide_are_listed_in_full_and_without_stalling() {
    for tours in [on("4x7"), on("6x4").from("a1"), on("4x8").from("b1").to("b4")] {
        let distinct: HashSet<_> = listed(&tours).into_iter().collect();
        assert_eq!([distinct.len() as u128], counts(&tours, Counted::Plain, Method::Sweep)[..]);
    }
    let mut seen = 0..1000;
    on("4x40").list(|_| seen.next().is_some()).unwrap();
    assert!(seen.is_empty());
}

#[test]
fn a_damaged_cursor_is_refused() {
    let plan = plan(&on("6"), LIST);
    for cursor in [vec![1], vec![200, 0], vec![0; 8], [1, 0].repeat(100)] {
        let output =
            in_context(&Cancel::default(), |context| plan.run(&Task { cursor, ..whole(&*plan, 0) }, context));
        assert!(matches!(output, Err(RunError::Damaged(_))));
    }
}

#[test]
fn a_stored_question_opens() {
    let stored = r#"{"tours":{"tours":{"board":{"picture":"...\n.#.\n...\n"},"piece":[[1,2]],"closed":false,"from":"a1","to":null},"ask":{"count":{"counted":"plain","method":"backtrack","stats":true}}}}"#;
    let question = on(".../.#./...").from("a1").question(BACKTRACK);
    assert_eq!(serde_json::from_str::<Question>(stored).unwrap(), question);
    assert_eq!(serde_json::to_string(&question).unwrap(), stored);
}
