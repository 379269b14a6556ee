//! Known counts.

use knightwork_search::job::{Error, PlanError};
use knightwork_search::tours::{Counted, Graph, Leap, Method, Tours};

use crate::{METHODS, counts, on};

fn assert_counts(tours: &Tours, counted: Counted, expected: &[u128]) {
    for method in METHODS {
        assert_eq!(counts(tours, counted, method), expected, "{} by {method:?}", tours.describe());
    }
}

fn assert_published(tours: &Tours, counted: Counted) {
    let counts = tours.counts(counted, Method::Auto).unwrap();
    for count in counts {
        assert_eq!(
            Some(&count.value),
            count.published.as_ref().map(|known| &known.value),
            "{}",
            count.definition
        );
    }
}

#[test]
fn rectangles() {
    assert_counts(&on("1..6"), Counted::Plain, &[1, 0, 0, 0, 1728, 6637920]);
    assert_counts(&on("1..6").closed(), Counted::Plain, &[0, 0, 0, 0, 0, 9862]);
    assert_counts(&on("5x5..6").closed(), Counted::Plain, &[0, 8]);
    assert_counts(&on("1..8x3"), Counted::Plain, &[0, 0, 0, 16, 0, 0, 104, 792]);
    assert_counts(&on("1x1..3"), Counted::Undirected, &[1, 0, 0]);
    assert_counts(&on("3x16"), Counted::Plain, &[17273760]);
    for size in ["3x4", "4x3"] {
        assert_counts(&on(size), Counted::Undirected, &[8]);
        assert_counts(&on(size), Counted::Unique, &[3]);
    }
}

#[test]
fn fixed_ends() {
    for (from, expected) in [("a1", 304), ("b1", 0), ("c1", 56), ("C3", 64)] {
        assert_counts(&on("5").from(from), Counted::Plain, &[expected]);
        assert_counts(&on("5").to(from), Counted::Plain, &[expected]);
    }
    assert_counts(&on("5").from("a1").to("c3"), Counted::Plain, &[16]);
    assert_counts(&on("5").from("a1").to("e5"), Counted::Plain, &[56]);
    assert_counts(&on("1").from("a1").to("a1"), Counted::Plain, &[1]);
}

#[test]
fn by_start() {
    let counts = counts(&on("6"), Counted::ByStart, Method::Auto);
    let named = [0, 1, 2, 3, 8, 9, 15, 36].map(|index| counts[index]);
    assert_eq!(named, [6637920, 524486, 289050, 115837, 173402, 49578, 52662, 524486]);
}

#[test]
fn one_sweep_for_every_start_equals_a_sweep_from_each() {
    // These have passes of many units, mirrors that keep and that swap colours, no mirror, and counts past 128 bits.
    for tours in [on("6x7"), on("5x9"), on("5x8").to("c2"), on("3x90")] {
        let (moves, by_start) =
            (tours.moves().unwrap(), tours.counts(Counted::ByStart, Method::Sweep).unwrap());
        for start in (0..moves.vertices()).step_by(moves.vertices() / 6 + 2) {
            let from = tours.clone().from(moves.name(start as u32));
            assert_eq!(by_start[start + 1].value, from.count().unwrap(), "{}", from.describe());
        }
    }
}

#[test]
fn boards_with_holes() {
    let boards = [(".../.#./...", 16, 1), ("...../...../...../...../#....", 8584, 30)];
    for (board, open, closed) in boards {
        assert_counts(&on(board), Counted::Plain, &[open]);
        assert_counts(&on(board).closed(), Counted::Plain, &[closed]);
    }
    let cornerless = on("#....#/....../....../....../....../#....#");
    assert_eq!(counts(&cornerless, Counted::Plain, Method::Auto), [117513808]);
    assert_counts(&cornerless.closed(), Counted::Plain, &[408052]);
}

#[test]
fn each_backtracking_kernel_counts_up_to_its_last_vertex() {
    for squares in [62, 64, 66, 126, 128, 130] {
        // A ladder of n rungs has n^2 - n + 2 undirected paths (OEIS A003682), and one cycle.
        let (rungs, ladder) = (squares / 2, on(&format!("2x{}", squares / 2)).leaping([Leap(0, 1)]));
        assert_counts(&ladder, Counted::Undirected, &[rungs * rungs - rungs + 2]);
        assert_counts(&ladder.closed(), Counted::Plain, &[1]);
        // On an odd ring every vertex may be the last.
        let ring: String =
            (1..squares).map(|vertex| format!("{vertex} {}\n", vertex % (squares - 1) + 1)).collect();
        assert_counts(&Tours::on(ring.parse::<Graph>().unwrap()), Counted::Undirected, &[squares - 1]);
    }
}

#[test]
fn kings_and_wazirs() {
    let (king, wazir) = ([Leap(0, 1), Leap(1, 1)], [Leap(1, 0)]);
    assert_published(&on("2..7").leaping(king), Counted::Plain);
    assert_published(&on("2..8").leaping(king).closed(), Counted::Plain);
    assert_published(&on("2..8").leaping(wazir), Counted::Plain);
    assert_counts(&on("6..8").leaping(wazir).closed(), Counted::Plain, &[1072, 0, 4638576]);
}

#[test]
fn up_to_symmetry() {
    assert_counts(&on("6").closed(), Counted::Unique, &[1245]);
    // OEIS A209077.
    let wazir = |side| counts(&on(side).leaping([Leap(0, 1)]).closed(), Counted::Unique, Method::Auto)[0];
    assert_eq!(["6", "8", "10", "12"].map(wazir), [149, 580717, 58407763266, 134528361351329451]);
    // The published rows leave out 3x27 and 4x21.
    for sizes in ["3x4..26", "3x28..30", "4x1..20", "4x22..26"] {
        assert_published(&on(sizes), Counted::Unique);
    }
    for sizes in ["3x4..26", "3x28..41"] {
        assert_published(&on(sizes).closed(), Counted::Unique);
    }
}

#[test]
fn tours_that_a_turn_keeps_are_swept_as_they_are_visited() {
    // On each board a turn keeps colours, or there are none, so some folded cycles unfold into two.
    let (king, wazir) = ([Leap(0, 1), Leap(1, 1)], [Leap(0, 1)]);
    let ring = "...../...../..#../...../.....";
    for tours in [
        on("6"),
        on("#....#/....../....../....../....../#....#"),
        on("6x8").leaping(wazir),
        on("8").leaping(wazir),
        on("4x5").leaping(king),
        on(ring).leaping(king),
    ] {
        let by = |method| counts(&tours.clone().closed(), Counted::Unique, method);
        assert_eq!(by(Method::Sweep), by(Method::Backtrack), "{}", tours.describe());
    }
    // Neither of these can be visited, and each folds in another direction when it is turned.
    for (sizes, leaps) in [(["6x20", "20x6"], vec![Leap(1, 2)]), (["4x30", "30x4"], wazir.into())] {
        let [long, tall] = sizes
            .map(|size| counts(&on(size).leaping(leaps.clone()).closed(), Counted::Unique, Method::Auto));
        assert_eq!(long, tall);
    }
}

#[test]
fn a_colour_count_answers_at_any_size() {
    for size in ["9", "100001"] {
        assert_eq!(counts(&on(size).closed(), Counted::Plain, Method::Auto), [0]);
    }
}

#[test]
fn a_large_board_in_pieces_has_no_tour() {
    let camel = on("100").leaping([Leap(1, 3)]);
    for tours in [camel.clone().from("a1"), camel] {
        assert_eq!(counts(&tours, Counted::Plain, Method::Auto), [0]);
    }
}

#[test]
fn what_cannot_finish_is_refused() {
    for tours in [
        on("12"),
        on("100000"),
        on("4..100"),
        on("20").from("a1"),
        on("100000").from("a1"),
        on("3x1..4000000000"),
    ] {
        let refusal = tours.count().unwrap_err();
        assert!(
            matches!(refusal, Error::Plan(PlanError::DoesNotFit { .. } | PlanError::TooLarge(_))),
            "{refusal}"
        );
    }
}

#[test]
fn what_makes_no_sense_is_refused() {
    let questions = [
        on("0x5"),
        on("0..5"),
        on("5").from("f1"),
        on("5").from("nowhere"),
        on("4..5").from("e5"),
        on("5").from("a1").to("A1"),
        on("6").closed().from("a1"),
        on("5").leaping([Leap(0, 0)]),
        on("##/##"),
        on("Q./.."),
        on("#./..").from("a2"),
    ];
    for tours in questions {
        assert!(matches!(tours.count(), Err(Error::Plan(PlanError::Invalid(_)))), "{tours:?}");
    }
}
