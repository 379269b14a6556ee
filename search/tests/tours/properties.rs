//! The methods against each other and against brute force, on random boards, leapers, graphs and ends.

use knightwork_search::board::{Cell, Picture, Size, Square};
use knightwork_search::tours::{Checker, Counted, Graph, Leap, Method, Tours};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use crate::finding::finds;
use crate::{METHODS, brute, counts, listed};

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The square that one of the eight symmetries maps `square` to, where the board has it.
fn image(size: Size, square: Square, code: u8) -> Square {
    let row = if code & 1 == 0 { square.row } else { size.rows - 1 - square.row };
    let col = if code & 2 == 0 { square.col } else { size.cols - 1 - square.col };
    if code & 4 != 0 && size.rows == size.cols { Square { row: col, col: row } } else { Square { row, col } }
}

/// Boards whose holes often keep a symmetry, with a bound on the moves so that there are not too many tours.
fn boards(most_spare_moves: usize) -> impl Strategy<Value = Tours> {
    let leaps = subsequence(
        vec![Leap(1, 2), Leap(0, 1), Leap(1, 1), Leap(0, 2), Leap(1, 3), Leap(2, 3), Leap(0, 3)],
        1..4,
    );
    let leaps = prop_oneof![Just(vec![Leap(1, 2)]), Just(vec![Leap(0, 1)]), leaps.clone(), leaps];
    let holes = prop::collection::vec(any::<Index>(), 0..4);
    (1..7u32, 1..7u32, holes, 0..8u8, leaps).prop_filter_map(
        "too many tours",
        move |(rows, cols, picks, code, leaps)| {
            let size = Size::new(rows, cols);
            let squares: Vec<Square> = size.squares().collect();
            let orbit = |pick: &Index| {
                std::iter::successors(Some(*pick.get(&squares)), |&at| Some(image(size, at, code))).take(4)
            };
            let holes: Vec<Square> = picks.iter().flat_map(orbit).collect();
            let picture =
                Picture::from_fn(
                    size,
                    |square| if holes.contains(&square) { Cell::Blocked } else { Cell::Free },
                );
            let free: Vec<Square> = picture.squares(Cell::Free).collect();
            let tours = Tours::on(picture).leaping(leaps);
            let reach = |a: &Square| {
                free.iter()
                    .filter(|b| tours.piece.reaches(a.row.abs_diff(b.row), a.col.abs_diff(b.col)))
                    .count()
            };
            let moves = free.iter().map(reach).sum::<usize>() / 2;
            (!free.is_empty() && (free.len()..=free.len() + most_spare_moves).contains(&(moves + 1)))
                .then_some(tours)
        },
    )
}

fn graphs(most_vertices: u32) -> impl Strategy<Value = Tours> {
    (1..=most_vertices).prop_flat_map(|vertices| {
        prop::collection::vec((0..vertices, 0..vertices), vertices as usize..=3 * vertices as usize).prop_map(
            move |mut edges| {
                edges.retain(|(a, b)| a != b);
                Tours::on(
                    Graph::new((0..vertices).map(|vertex| format!("v{vertex}")).collect(), edges).unwrap(),
                )
            },
        )
    })
}

/// The same tours, perhaps closed, and perhaps with fixed ends.
fn with_ends(tours: impl Strategy<Value = Tours>) -> impl Strategy<Value = Tours> {
    let end = || prop::option::weighted(0.35, any::<Index>());
    (tours, select(&[false, false, true][..]), end(), end()).prop_map(|(tours, closed, from, to)| {
        let moves = tours.moves().unwrap();
        let [from, to] = [from, to].map(|end| end.map(|end| moves.name(end.index(moves.vertices()) as u32)));
        Tours { closed, to: to.filter(|to| Some(to) != from.as_ref()), from, ..tours }
    })
}

fn countable(tours: Tours) -> Tours {
    if tours.closed { Tours { from: None, to: None, ..tours } } else { tours }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn every_method_and_the_listing_agree_with_brute_force(tours in with_ends(prop_oneof![3 => boards(12), 1 => graphs(9)])) {
        let mut listing = listed(&tours);
        listing.sort();
        prop_assert_eq!(listing, brute::all(&tours));
        let tours = countable(tours);
        let expected = brute::all(&tours).len() as u128;
        for method in METHODS {
            prop_assert_eq!(counts(&tours, Counted::Plain, method), [expected], "{:?}", method);
        }
    }

    #[test]
    fn what_is_listed_or_found_passes_the_check(tours in with_ends(prop_oneof![3 => boards(14), 1 => graphs(10)]), seed: u64) {
        let (moves, listing) = (tours.moves().unwrap(), listed(&tours));
        prop_assert_eq!(finds(&tours, seed), !listing.is_empty());
        let line = |tour: &Vec<u32>| tour.iter().map(|&vertex| moves.name(vertex) + " ").collect::<String>() + "\n";
        let checked = Checker::new(tours.into()).unwrap().check(&listing.iter().map(line).collect::<String>());
        prop_assert_eq!(checked.ok().map(|checked| checked.tours), Some(listing.len() as u64).filter(|&tours| tours > 0));
    }

    #[test]
    fn burnside_agrees_with_sorting_tours_into_classes(tours in boards(13), closed: bool) {
        let tours = Tours { closed, ..tours };
        let expected = brute::unique(&tours) as u128;
        for method in METHODS {
            prop_assert_eq!(counts(&tours, Counted::Unique, method), [expected], "{:?}", method);
        }
    }

    #[test]
    fn sweep_equals_backtrack(tours in with_ends(prop_oneof![3 => boards(32), 1 => graphs(18)]).prop_map(countable)) {
        prop_assert_eq!(counts(&tours, Counted::Plain, Method::Sweep), counts(&tours, Counted::Plain, Method::Backtrack));
    }

    #[test]
    fn one_sweep_for_every_start_equals_backtrack(tours in with_ends(prop_oneof![3 => boards(26), 1 => graphs(15)])) {
        let tours = Tours { closed: false, from: None, ..tours };
        prop_assert_eq!(counts(&tours, Counted::ByStart, Method::Sweep), counts(&tours, Counted::ByStart, Method::Backtrack));
    }

    #[test]
    fn by_start_agrees_with_the_listing(tours in with_ends(boards(12)), method in select(&METHODS[..])) {
        let tours = Tours { closed: false, from: None, ..tours };
        let mut expected = vec![0; tours.moves().unwrap().vertices() + 1];
        for tour in listed(&tours) {
            expected[0] += 1;
            expected[tour[0] as usize + 1] += 1;
        }
        prop_assert_eq!(counts(&tours, Counted::ByStart, method), expected);
    }
}
