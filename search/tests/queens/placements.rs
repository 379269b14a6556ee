//! The checker and the explicit construction.

use knightwork_search::queens::Placement;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn the_construction_solves_every_size_that_has_a_solution() {
    for size in 0..400 {
        let solved = Placement::construct(size).map(|found| (found.rows().len(), found.first_fault()));
        assert_eq!(solved, (!matches!(size, 2 | 3)).then_some((size as usize, None)), "{size}");
    }
}

#[test]
fn a_long_line_is_written_whole() {
    let placement = Placement::construct(20_000).unwrap();
    let rows: Vec<u32> =
        placement.to_string().split(' ').map(|row| row.parse::<u32>().unwrap() - 1).collect();
    assert_eq!(rows, placement.rows());
}

#[test]
fn one_moved_queen_is_a_fault_on_either_side_of_a_word() {
    for size in [8, 31, 32, 33, 70] {
        let solution = Placement::construct(size).unwrap();
        for (col, shift) in (0..size as usize).flat_map(|col| [1, 32, size].map(|shift| (col, shift))) {
            let mut rows = solution.rows().to_vec();
            rows[col] += shift;
            assert!(Placement::new(rows).first_fault().is_some(), "{size} {col} {shift}");
        }
        let diagonal = Placement::new((0..size).collect());
        assert_eq!(diagonal.first_fault().unwrap().to_string(), "the queens on a1 and b2 attack each other");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_checker_agrees_with_comparing_every_pair(
        rows in (1..7u32).prop_flat_map(|n| prop::collection::vec(0..n, n as usize))
    ) {
        let pairs = (0..rows.len()).flat_map(|right| (0..right).map(move |left| (left, right)));
        let attacks = pairs.filter(|&(a, b)| [0, b - a].contains(&(rows[a].abs_diff(rows[b]) as usize))).count();
        let placement = Placement::new(rows);
        prop_assert_eq!(placement.attacking_pairs(), attacks as u64);
        prop_assert_eq!(placement.first_fault().is_some(), attacks > 0);
    }
}
