//! A board folded by one of its symmetries.

use crate::board::Square;
use crate::tours::backtrack::{Links, Problem, cycle};
use crate::tours::moves::{Neighbours, Permutation};
use crate::tours::sweep::{Ends, Shape};

/// A graph with the vertices that one symmetry maps to each other made into one.
pub(super) struct Quotient {
    /// How many times the symmetry is applied before it is the identity: 2 or 4.
    pub order: usize,
    pub graph: Neighbours,
    /// The orbit of each vertex, and which image it is of that orbit's lowest.
    place: Vec<(u32, usize)>,
    /// Bit `k` of entry `a * orbits + b` says that a move leads from orbit `a` to the `k`th image in orbit `b`.
    turns: Vec<u8>,
    /// The orbits of a single vertex.
    held: Vec<u32>,
    /// Whether a move joins each orbit to itself.
    flipped: Vec<bool>,
    /// The board's symmetries that commute with this one, acting on the orbits.
    pub group: Vec<Permutation>,
}

impl Quotient {
    pub fn new(graph: &Neighbours, symmetry: &Permutation, group: &[Permutation]) -> Self {
        let (mut lowest, mut place, mut order) = (Vec::new(), vec![(u32::MAX, 0); graph.len()], 1);
        for first in 0..graph.len() {
            let (mut vertex, mut turn) = (first, 0);
            while place[vertex].0 == u32::MAX {
                place[vertex] = (lowest.len() as u32, turn);
                (vertex, turn) = (symmetry[vertex] as usize, turn + 1);
            }
            lowest.extend((turn > 0).then_some(first));
            order = order.max(turn);
        }
        let orbits = lowest.len();
        let is_held = |vertex: usize| symmetry[vertex] as usize == vertex;
        let mut turns = vec![0u8; orbits * orbits];
        for (orbit, &vertex) in lowest.iter().enumerate() {
            for &(other, turn) in graph[vertex].iter().map(|&other| &place[other as usize]) {
                turns[orbit * orbits + other as usize] |= if is_held(vertex) { 1 } else { 1 << turn };
            }
        }
        let joined = |a: usize, b: usize| turns[a * orbits + b] != 0;
        let neighbours =
            |a: usize| (0..orbits).filter(|&b| a != b && joined(a, b)).map(|b| b as u32).collect();
        let commutes = |other: &&Permutation| {
            (0..graph.len()).all(|v| other[symmetry[v] as usize] == symmetry[other[v] as usize])
        };
        let on_orbits =
            |other: &Permutation| lowest.iter().map(|&vertex| place[other[vertex] as usize].0).collect();
        let mut group: Vec<Permutation> = group.iter().filter(commutes).map(on_orbits).collect();
        group.sort_unstable();
        group.dedup();
        Self {
            order,
            graph: (0..orbits).map(neighbours).collect(),
            held: (0..orbits as u32).filter(|&orbit| is_held(lowest[orbit as usize])).collect(),
            flipped: (0..orbits).map(|orbit| joined(orbit, orbit)).collect(),
            place,
            turns,
            group,
        }
    }

    /// The ways to unfold a path or cycle of orbits, by the image at which they arrive.
    pub fn unfoldings(&self, links: &Links) -> Option<[u128; 4]> {
        let (orbits, mut ways, mut shift) = (self.graph.len(), [1u128, 0, 0, 0], 0);
        let mut from = 0;
        for to in cycle(links, 0, links[0][0]).skip(1).chain([0]).map(|orbit| orbit as usize) {
            let turns = if from.max(to) < orbits { self.turns[from * orbits + to] } else { 1 };
            if turns.is_power_of_two() {
                shift += turns.trailing_zeros() as usize;
            } else {
                let before = std::mem::take(&mut ways);
                for turn in (0..4).filter(|turn| turns >> turn & 1 == 1) {
                    for (image, &count) in before.iter().enumerate() {
                        ways[(image + turn) % 4] = count.checked_add(ways[(image + turn) % 4])?;
                    }
                }
            }
            from = to;
        }
        ways.rotate_right(shift % 4);
        Some(ways)
    }

    /// The halves of the tours that the symmetry reverses: as a search, and as the ends of a sweep.
    pub fn halves(&self, closed: bool) -> Option<(Problem, Ends)> {
        let (graph, group, orbits) = (&self.graph, &self.group[..], 0..self.graph.len() as u32);
        let flips: Vec<u32> = orbits.clone().filter(|&orbit| self.flipped[orbit as usize]).collect();
        let from = |starts: &[u32], lasts| Problem::paths_from(graph, starts, lasts, group);
        let (anywhere, fixed) = (vec![true; graph.len()], self.held.clone());
        Some(match (closed, &self.held[..]) {
            _ if self.order != 2 => return None,
            (false, []) => {
                let classes = orbits.map(|orbit| Some(flips.binary_search(&orbit).ok()? as u32)).collect();
                (from(&flips, anywhere), Ends::OpenByEnd { fixed, classes })
            }
            (false, &[first]) => (from(&[first], anywhere), Ends::Open { fixed }),
            (true, _) if flips.len() + self.held.len() < 2 => return None,
            (true, []) => {
                let may_end = self.flipped.clone();
                (Problem::paths_within(graph, may_end.clone(), group), Ends::OpenWithin { fixed, may_end })
            }
            (true, &[first]) => {
                let may_end = orbits.map(|orbit| orbit == first || self.flipped[orbit as usize]).collect();
                (from(&[first], self.flipped.clone()), Ends::OpenWithin { fixed, may_end })
            }
            (true, &[first, last]) => {
                (from(&[first], orbits.map(|orbit| orbit == last).collect()), Ends::Open { fixed })
            }
            _ => return None,
        })
    }

    /// The square of each orbit that comes first along the board, and which image that is.
    fn fronts(&self, squares: &[Square]) -> Vec<((u32, u32), usize)> {
        let (top, right) =
            squares.iter().fold((0, 0), |(top, right), at| (at.row.max(top), at.col.max(right)));
        let mut fronts = vec![((u32::MAX, 0), 0); self.graph.len()];
        for (at, &(orbit, turn)) in squares.iter().zip(&self.place) {
            let along = if top < right { (at.col, at.row) } else { (at.row, at.col) };
            fronts[orbit as usize] = (along, turn).min(fronts[orbit as usize]);
        }
        fronts
    }

    /// Each move from the lowest square of `orbit` to another orbit, with the image that it reaches.
    fn moves_from(&self, orbit: usize) -> impl Iterator<Item = (usize, usize)> {
        let images =
            self.graph[orbit].iter().flat_map(|&other| (0..4).map(move |turn| (other as usize, turn)));
        images.filter(move |&(other, turn)| self.turns[orbit * self.graph.len() + other] >> turn & 1 == 1)
    }

    /// The first half of the board, as the sweep takes it: with an edge for each way to unfold a move.
    pub fn shape(&self, squares: &[Square]) -> Shape {
        let neighbours = |orbit| self.moves_from(orbit).map(|(other, _)| other as u32).collect();
        Shape::Graph {
            neighbours: (0..self.graph.len()).map(neighbours).collect(),
            squares: Some(self.fronts(squares).into_iter().map(|(along, _)| along).collect()),
        }
    }

    /// The edges of that shape that cross the fold. A cycle unfolds into a single one if it uses an odd number.
    pub fn crossings(&self, squares: &[Square]) -> Vec<(u32, u32)> {
        let fronts = self.fronts(squares);
        let moves = (0..self.graph.len()).flat_map(|a| self.moves_from(a).map(move |(b, turn)| (a, b, turn)));
        let crossings = moves.filter(|&(a, b, turn)| a < b && (fronts[a].1 + turn + fronts[b].1) % 2 == 1);
        crossings.map(|(a, b, _)| (a as u32, b as u32)).collect()
    }
}
