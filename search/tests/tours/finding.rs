//! Single tours.

use knightwork_search::board::{Cell, Picture, Size};
use knightwork_search::tours::{Checker, Counted, Finding, Leap, Method, Tours};

use crate::{counts, on};

/// Whether a tour is found, which must then pass the check. Giving up is a failure.
pub fn finds(tours: &Tours, seed: u64) -> bool {
    match tours.find(seed).unwrap() {
        Finding::Found(tour) => {
            let line = tour.names().collect::<Vec<_>>().join(" ");
            let checked = Checker::new(tours.clone().into()).unwrap().check(&line);
            assert_eq!(checked.map(|checked| checked.tours), Ok(1), "{}", tours.describe());
            true
        }
        Finding::NoneExists(_) => false,
        Finding::GaveUp => panic!("gave up on {}", tours.describe()),
    }
}

#[test]
fn every_rectangle_up_to_40_has_its_tour_or_provably_none() {
    for (rows, cols) in (1..=40).flat_map(|rows| (1..=40).map(move |cols| (rows, cols))) {
        let open = Tours::on(Size::new(rows, cols));
        for tours in [open.clone().closed(), open] {
            if !finds(&tours, (rows * cols).into()) {
                assert_eq!(counts(&tours, Counted::Plain, Method::Auto), [0], "{}", tours.describe());
            }
        }
    }
}

#[test]
fn a_tour_starts_or_ends_wherever_one_can() {
    for size in
        [(6, 6), (5, 5), (3, 7), (8, 3), (4, 9), (13, 3), (11, 5)].map(|(rows, cols)| Size::new(rows, cols))
    {
        let by_start = counts(&Tours::on(size), Counted::ByStart, Method::Auto);
        for (square, &count) in size.squares().zip(&by_start[1..]) {
            assert_eq!(finds(&Tours::on(size).from(square), 1), count > 0, "{size} from {square}");
            assert_eq!(finds(&Tours::on(size).to(square), 2), count > 0, "{size} to {square}");
        }
    }
    assert!(finds(&on("14x9").closed().to("e7"), 0));
}

#[test]
fn a_board_without_a_closed_tour_is_built_around_any_start() {
    for (rows, cols) in [(3, 21), (23, 3), (4, 17), (4, 18), (19, 4), (5, 23), (7, 25), (21, 9), (23, 27)] {
        let size = Size::new(rows, cols);
        // The other squares are mirror images of these.
        for square in size.squares().filter(|at| 2 * at.row < rows && 2 * at.col < cols) {
            let across = if rows == 4 { square.row } else { square.col };
            let can_start =
                if size.area() % 2 == 1 { (square.row + square.col) % 2 == 0 } else { across == 0 };
            assert_eq!(finds(&Tours::on(size).from(square), 3), can_start, "{size} from {square}");
        }
    }
    // No search finds these.
    for tours in [on("4x5000").from("azz1"), on("3x5001").to("ayy1"), on("1501").from("sg501")] {
        assert!(finds(&tours, 0), "{}", tours.describe());
    }
}

#[test]
fn large_boards_are_searched() {
    let size = Size::new(120, 120);
    let is_hole = |row, col| (50..60).contains(&row) && (30..70).contains(&col);
    let holed = Picture::from_fn(size, |at| if is_hole(at.row, at.col) { Cell::Blocked } else { Cell::Free });
    let king = on("30").leaping([Leap(0, 1), Leap(1, 1)]);
    for tours in [
        Tours::on(holed).closed(),
        on("51").from("z26").to("a1"),
        on("40").from("a1").to("b1"),
        on("12").closed().from("e5").to("f7"),
        king,
    ] {
        assert!(finds(&tours, 0), "{}", tours.describe());
    }
}

#[test]
fn a_refusal_says_why() {
    let reasons = [
        (on("5").from("b1"), "colour"),
        (on("4x100").closed(), "Schwenk"),
        (on("7").closed(), "even number"),
        (on("4x1000000000").from("a2"), "outer lines"),
        (on("8").from("a1").to("h8"), "differ in colour"),
        (on("#....../......./......./......./.......").closed().from("a1").to("b1"), "one move"),
        (on("8").leaping([Leap(1, 3)]), "cannot be reached"),
        (on("3x7").from("d2"), "every possibility"),
    ];
    for (tours, expected) in reasons {
        let finding = tours.find(0).unwrap();
        assert!(matches!(&finding, Finding::NoneExists(reason) if reason.contains(expected)), "{finding:?}");
    }
}

#[test]
fn the_seed_decides_the_tour() {
    let tour = |seed| match on("8").find(seed).unwrap() {
        Finding::Found(tour) => tour.names().collect::<Vec<_>>(),
        other => panic!("{other:?}"),
    };
    assert_eq!(tour(1), tour(1));
    assert_ne!(tour(1), tour(2));
}
