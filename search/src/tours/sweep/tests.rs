//! The sweep against published counts, and against itself under other limits, orders and instructions.

use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use num_bigint::BigUint;

use super::{Ends, Shape, plan};
use crate::job::{
    Blocks, Cancel, Context, Limits, Plan, PlanError, RunError, STOPPED_CLOCK, Scratch, Tally, Task,
    run_sequentially,
};
use crate::{Simd, published};

const KNIGHT: &[(u32, u32)] = &[(1, 2)];
const OPEN: Ends = Ends::Open { fixed: Vec::new() };

fn strip(width: u32, lengths: std::ops::RangeInclusive<u32>, leaps: &[(u32, u32)]) -> Shape {
    Shape::Strip { width, lengths, leaps: leaps.to_vec() }
}

fn counts(shape: &Shape, ends: &Ends, limits: &Limits, simd: Simd) -> BTreeMap<u64, BigUint> {
    let plan = plan(shape, ends, limits).unwrap();
    let outcome = run_sequentially(&*plan, simd, 3, |_| true).unwrap();
    plan.counts(&outcome.tallies).unwrap().into_iter().map(|count| (count.index, count.value)).collect()
}

/// Checks each length that has a published count, and says how many had.
fn check_published(shape: &Shape, kind: &str, limits: &Limits, simd: Simd) -> usize {
    let Shape::Strip { width, .. } = *shape else { unreachable!() };
    let ends = if kind.contains("closed") { Ends::Closed } else { OPEN };
    let directions = if kind.ends_with("-directed") { 2u32 } else { 1 };
    let check = |(length, count): (u64, BigUint)| {
        let published = published::tours(width, length as u32, kind)?;
        assert_eq!(count * directions, published.value, "{width}x{length} {kind}");
        Some(())
    };
    counts(shape, &ends, limits, simd).into_iter().filter_map(check).count()
}

#[test]
fn ranges_give_the_published_counts_on_every_path() {
    let closed =
        [(2, 9), (3, 46), (4, 9), (5, 40), (6, 19)].map(|(width, to)| (width, to, "closed-undirected"));
    let open = [(2, 9), (3, 29), (4, 24), (5, 18), (6, 7)].map(|(width, to)| (width, to, "paths-undirected"));
    for simd in Simd::available() {
        for (width, to, kind) in closed.into_iter().chain(open) {
            assert!(check_published(&strip(width, 2..=to, KNIGHT), kind, &Limits::default(), simd) >= 4);
        }
    }
}

#[test]
fn single_boards_give_the_published_counts_either_way_up() {
    for (rows, cols) in [(3, 4), (3, 12), (4, 7), (5, 5), (5, 6), (5, 8), (5, 9), (6, 6), (6, 7)] {
        for (width, length) in [(rows, cols), (cols, rows)] {
            let check = |kind| {
                check_published(
                    &strip(width, length..=length, KNIGHT),
                    kind,
                    &Limits::default(),
                    Simd::best(),
                )
            };
            assert!(check("paths-undirected") + check("closed-undirected") > 0);
        }
    }
    assert_eq!(
        check_published(&strip(8, 3..=7, KNIGHT), "closed-undirected", &Limits::default(), Simd::best()),
        5
    );
}

/// The smallest square board with a block of several parts.
#[test]
fn the_chessboard_has_its_published_closed_tours() {
    assert_eq!(
        check_published(&strip(8, 8..=8, KNIGHT), "closed-undirected", &Limits::default(), Simd::best()),
        1
    );
}

#[test]
fn counts_past_128_bits_are_exact() {
    let king = strip(10, 10..=10, &[(0, 1), (1, 1)]);
    assert_eq!(check_published(&king, "king-paths-directed", &Limits::default(), Simd::best()), 1);
    // A king's cycle on two rows crosses each of the n - 1 gaps twice, straight or crosswise.
    let ladder =
        counts(&strip(2, 2..=700, &[(0, 1), (1, 1)]), &Ends::Closed, &Limits::default(), Simd::best());
    assert!((3..=700).all(|length| ladder[&length] == BigUint::from(1u8) << (length - 1)));
}

#[test]
fn counts_of_many_rounds_of_limbs_are_exact() {
    // A wazir's cycles on four rows obey a recurrence (OEIS A006864), and no limb of theirs is special.
    let cycles = counts(&strip(4, 2..=3000, &[(0, 1)]), &Ends::Closed, &Limits::default(), Simd::best());
    let a = |length: u64| &cycles[&length];
    assert_eq!([2, 3, 4, 5].map(a), [1u8, 2, 6, 14].map(BigUint::from).each_ref());
    assert!((6..=3000).all(|n| a(n) + a(n - 3) * 2u8 == (a(n - 1) + a(n - 2)) * 2u8 + a(n - 4)));
}

#[test]
fn parallel_edges_count_apart_and_may_differ_in_their_marks() {
    // A triangle whose sides are 1, 2 and 3 edges has 6 cycles.
    let shape = Shape::Graph {
        neighbours: vec![vec![1, 2, 2], vec![0, 2, 2, 2], vec![0, 0, 1, 1, 1]],
        squares: None,
    };
    let count = |ends| counts(&shape, &ends, &Limits::default(), Simd::best())[&0].clone();
    assert_eq!(count(Ends::Closed), 6u8.into());
    for (marked, odd) in
        [(vec![], 0u8), (vec![(2, 1)], 2), (vec![(0, 1), (1, 2)], 4), (vec![(0, 2), (1, 2)], 3)]
    {
        assert_eq!(count(Ends::OddClosed { marked }), odd.into());
    }
}

#[test]
fn little_memory_shortens_the_passes_and_changes_no_count() {
    let (shape, tight) = (strip(6, 8..=8, KNIGHT), Limits { unit_memory: 1 << 21, ..Limits::default() });
    let units =
        |limits| plan(&shape, &OPEN, limits).unwrap().stages().iter().map(|stage| stage.units).sum::<u64>();
    assert!(units(&tight) > units(&Limits::default()));
    assert_eq!(check_published(&shape, "paths-undirected", &tight, Simd::best()), 1);
}

#[test]
fn a_board_costs_the_same_either_way_up() {
    let cost = |width, length| {
        plan(&strip(width, length..=length, KNIGHT), &OPEN, &Limits::default()).unwrap().estimate()
    };
    assert_eq!(cost(8, 5), cost(5, 8));
}

#[test]
fn what_cannot_fit_is_refused_with_its_needs() {
    for side in [9, 12, 30, 100_000, u32::MAX] {
        let refusal = plan(&strip(side, side..=side, KNIGHT), &OPEN, &Limits::default()).err().unwrap();
        assert!(
            matches!(refusal, PlanError::DoesNotFit { needs, .. } if needs.storage > 1e10),
            "{side}: {refusal}"
        );
    }
    let too_long = plan(&strip(3, 4..=u32::MAX, KNIGHT), &OPEN, &Limits::default());
    assert!(matches!(too_long, Err(PlanError::TooLarge(_))));
}

/// Hands out blocks after `tamper` has had its way with them, and keeps all that were written.
struct Tampering<F> {
    stage: usize,
    written: HashMap<(usize, u64), Vec<Vec<u8>>>,
    tamper: F,
}

impl<F: FnMut(&mut Vec<Vec<u8>>)> Blocks for Tampering<F> {
    fn read(
        &mut self,
        unit: u64,
        visit: &mut dyn FnMut(Bytes) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        let mut blocks = self.written.get(&(self.stage, unit)).cloned().unwrap_or_default();
        (self.tamper)(&mut blocks);
        blocks.into_iter().try_for_each(|block| visit(block.into()))
    }

    fn write(&mut self, stage: usize, unit: u64, block: Vec<u8>) -> Result<(), RunError> {
        self.written.entry((stage, unit)).or_default().push(block);
        Ok(())
    }
}

type Written = HashMap<(usize, u64), Vec<Vec<u8>>>;

fn run_tampered(
    plan: &dyn Plan,
    tamper: impl FnMut(&mut Vec<Vec<u8>>),
) -> Result<(Vec<Tally>, Written), RunError> {
    let (mut blocks, mut tallies) = (Tampering { stage: 0, written: HashMap::new(), tamper }, Vec::new());
    for (stage, units) in plan.stages().iter().map(|stage| 0..stage.units).enumerate() {
        blocks.stage = stage;
        let (cancel, scratch) = (&Cancel::default(), &mut Scratch::default());
        let mut context =
            Context { simd: Simd::best(), cancel, blocks: &mut blocks, scratch, clock: STOPPED_CLOCK };
        tallies.push(plan.run(&Task { stage, units, cursor: Vec::new() }, &mut context)?.tally);
    }
    Ok((tallies, blocks.written))
}

#[test]
fn a_unit_writes_the_same_bytes_in_whatever_order_its_blocks_come() {
    let plan = plan(&strip(6, 7..=7, KNIGHT), &OPEN, &Limits::default()).unwrap();
    let in_order = run_tampered(&*plan, |_| ()).unwrap();
    assert!(in_order.1.values().any(|blocks| blocks.len() > 2));
    assert!(in_order == run_tampered(&*plan, |blocks| blocks.reverse()).unwrap());
}

#[test]
fn a_block_that_is_cut_short_is_an_error() {
    let plan = plan(&strip(6, 7..=7, KNIGHT), &OPEN, &Limits::default()).unwrap();
    for kept in [0, 4, 9, 30] {
        let result = run_tampered(&*plan, |blocks| blocks.iter_mut().for_each(|block| block.truncate(kept)));
        assert!(matches!(result, Err(RunError::Damaged(_))), "{kept} bytes");
    }
}
