//! Random constraints, by every method and against a listing.

use std::collections::BTreeSet;

use knightwork_search::board::{Size, Square};
use knightwork_search::job::{Cancel, Limits, Plan, Task};
use knightwork_search::queens::{Board, Counting, Diagonal, Method, Placement};
use knightwork_search::{Question, Simd};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::counts::{count, count_in_tasks, run};
use crate::listings::list;

fn squares(size: u32, most: u32) -> impl Strategy<Value = Vec<Square>> {
    prop::collection::vec((0..size, 0..size).prop_map(|(row, col)| Square { row, col }), 0..=most as usize)
}

fn small_boards() -> impl Strategy<Value = Board> {
    (1..=13u32).prop_flat_map(|size| {
        let diagonal = prop_oneof![
            (0..2 * size - 1).prop_map(Diagonal::Sum),
            (1 - size as i32..size as i32).prop_map(Diagonal::Difference)
        ];
        (squares(size, 2), squares(size, size * size / 3), prop::collection::vec(diagonal, 0..3))
            .prop_map(move |(placed, blocked, excluded)| Board { size, placed, blocked, excluded })
    })
}

/// A board on which a known solution and a few other squares are open.
fn tight_boards() -> impl Strategy<Value = (Board, Placement)> {
    (24..=48u32).prop_flat_map(|size| squares(size, 4 * size).prop_map(move |open| (size, open))).prop_map(
        |(size, open)| {
            let known = Placement::construct(size).unwrap();
            let open: BTreeSet<Square> = open.into_iter().chain(known.squares()).collect();
            let blocked = Size::new(size, size).squares().filter(|square| !open.contains(square)).collect();
            (Board { blocked, ..Board::plain(size) }, known)
        },
    )
}

fn image(symmetry: usize, size: u32, Square { row, col }: Square) -> Square {
    let (row, col) = (0..symmetry % 4).fold((row, col), |(row, col), _| (col, size - 1 - row));
    if symmetry < 4 { Square { row, col } } else { Square { row: col, col: row } }
}

fn images(symmetry: usize, size: u32, squares: impl IntoIterator<Item = Square>) -> BTreeSet<Square> {
    squares.into_iter().map(|square| image(symmetry, size, square)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

    #[test]
    fn every_method_agrees_with_the_listing(board in small_boards(), units in 1..40u64) {
        let listed = list(&board, Simd::best(), units, usize::MAX);
        for (method, simd) in Method::ALL.into_iter().flat_map(|method| Simd::available().map(move |simd| (method, simd))) {
            let counts = count_in_tasks(Counting { method, ..Counting::new(board.clone()) }, simd, units);
            prop_assert_eq!(&counts[0].value, &listed.len().into(), "{:?} {:?}", method, simd);
        }
        let solution = board.solve().unwrap();
        prop_assert!(solution.map_or(listed.is_empty(), |solution| listed.contains(&solution)));
    }

    #[test]
    fn large_tight_boards_are_counted_listed_and_solved((board, known) in tight_boards(), units in 1..9u64) {
        let listed = list(&board, Simd::best(), units, usize::MAX);
        prop_assert!(listed.contains(&known) && listed.contains(&board.solve().unwrap().unwrap()));
        prop_assert_eq!(&count(Counting::new(board)), &listed.len().into());
    }

    /// A tally has the queens placed, so the two searches must also make the same choices.
    #[test]
    fn the_search_on_words_agrees_with_its_recheck(
        (size, freed) in (33..=66u32).prop_flat_map(|size| (Just(size), prop::collection::vec(0..size, 8..20))),
    ) {
        let placed = Placement::construct(size).unwrap().squares().filter(|queen| !freed.contains(&queen.col)).collect();
        let plan = Question::from(Counting::new(Board { placed, ..Board::plain(size) })).plan(&Limits::default()).unwrap();
        let task = Task { stage: 0, units: 0..plan.stages()[0].units, cursor: Vec::new() };
        let [fast, plain] = [Plan::run, Plan::recheck].map(|by| run(&*plan, by, &task, &Cancel::default()).unwrap());
        prop_assert!(fast.tally.get(0) > 0u8.into());
        prop_assert_eq!(fast, plain);
    }

    #[test]
    fn unique_counts_the_classes_of_the_listing(
        (size, seeds) in (1..=9u32).prop_flat_map(|size| (Just(size), squares(size, 2))),
        generators in prop::collection::vec(0..8usize, 0..3),
    ) {
        let mut blocked = BTreeSet::from_iter(seeds);
        for &symmetry in generators.iter().cycle().take(8) {
            blocked.extend(images(symmetry, size, blocked.clone()));
        }
        let kept: Vec<usize> = (0..8).filter(|&symmetry| images(symmetry, size, blocked.clone()) == blocked).collect();
        let board = Board { blocked: blocked.into_iter().collect(), ..Board::plain(size) };
        let least_image = |solution: &Placement| kept.iter().map(|&symmetry| images(symmetry, size, solution.squares())).min();
        let classes: BTreeSet<_> = list(&board, Simd::best(), 1, usize::MAX).iter().map(least_image).collect();
        prop_assert_eq!(count(Counting { unique: true, ..Counting::new(board) }), classes.len().into());
    }
}

#[test]
fn a_large_board_with_many_solutions_is_divided_among_units() {
    let known = Placement::construct(40).unwrap();
    let board =
        Board { placed: known.squares().filter(|queen| queen.col % 5 < 3).collect(), ..Board::plain(40) };
    let counting = Counting { stats: true, ..Counting::new(board.clone()) };
    let [whole, divided] = [u64::MAX, 1].map(|units| count_in_tasks(counting.clone(), Simd::best(), units));
    assert_eq!(whole, divided);
    assert_eq!(whole[0].value, list(&board, Simd::best(), 5, usize::MAX).len().into());
    assert!(whole[0].value > 1000u32.into(), "{}", whole[0].value);
}

#[test]
fn constraints_off_the_board_are_refused() {
    let boards = [
        Board { placed: vec!["i1".parse().unwrap()], ..Board::plain(8) },
        Board { blocked: vec![Square { row: u32::MAX, col: 0 }], ..Board::plain(8) },
        Board { excluded: vec![Diagonal::Sum(15)], ..Board::plain(8) },
        Board { excluded: vec![Diagonal::Difference(i32::MIN)], ..Board::plain(8) },
        Board::plain(u32::MAX),
    ];
    assert!(boards.iter().all(|board| board.solve().is_err()));
}
