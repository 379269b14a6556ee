//! Partial tours of any graph, on plain lists. This shares no code with the bitboard kernel, which it rechecks.

use std::rc::Rc;

use super::{Links, Partial};
use crate::tours::moves::Neighbours;

#[derive(Clone, Copy)]
struct Vertex {
    /// How many edges it has.
    edges: u8,
    /// Whether it is an end that is next to its own mate.
    tied: bool,
    /// The far end of its path, or itself if it has no edge.
    mate: u32,
    /// How many of its neighbours still lack an edge.
    degree: u32,
}

impl Vertex {
    fn options(self) -> u32 {
        self.degree - u32::from(self.tied)
    }

    fn lacks(self) -> u32 {
        2 - u32::from(self.edges)
    }
}

/// One side of a taken edge, and what the far end of its path was before.
#[derive(Clone, Copy)]
struct Side {
    vertex: u32,
    tip: u32,
    tip_was_tied: bool,
}

/// The general kernel.
#[derive(Clone)]
pub struct Lists {
    graph: Rc<Neighbours>,
    vertices: Vec<Vertex>,
    links: Vec<[u32; 2]>,
    trail: Vec<[Side; 2]>,
    /// The vertices that may have a forced move.
    pending: Vec<u32>,
}

impl Lists {
    fn reachable(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let mate = self.vertices[vertex as usize].mate;
        let is_open = move |&other: &u32| other != mate && self.vertices[other as usize].edges < 2;
        self.graph[vertex as usize].iter().copied().filter(is_open)
    }

    fn are_adjacent(&self, a: u32, b: u32) -> bool {
        // The extra vertex of an open tour comes last, and has the longest list.
        self.graph[a.min(b) as usize].contains(&a.max(b))
    }

    /// Takes one edge, and gives the ends of the path that it is in.
    fn take(&mut self, u: u32, v: u32) -> (u32, u32) {
        let sides = [u, v].map(|vertex| {
            let tip = self.vertices[vertex as usize].mate;
            Side { vertex, tip, tip_was_tied: self.vertices[tip as usize].tied }
        });
        self.trail.push(sides);
        let tied = self.are_adjacent(sides[0].tip, sides[1].tip);
        for (near, far) in [(sides[0], sides[1]), (sides[1], sides[0])] {
            let tip = &mut self.vertices[near.tip as usize];
            (tip.mate, tip.tied) = (far.tip, tied);
            self.pending.push(near.tip);
            let edges = &mut self.vertices[near.vertex as usize].edges;
            self.links[near.vertex as usize][usize::from(*edges)] = far.vertex;
            *edges += 1;
            if *edges == 2 {
                for &other in &self.graph[near.vertex as usize] {
                    let neighbour = &mut self.vertices[other as usize];
                    neighbour.degree -= 1;
                    if neighbour.degree <= 2 && neighbour.edges < 2 {
                        self.pending.push(other);
                    }
                }
            }
        }
        (sides[0].tip, sides[1].tip)
    }

    /// The next vertex that has no option to spare.
    fn next_forced(&mut self) -> Option<u32> {
        let is_forced = |vertex: Vertex| vertex.edges < 2 && vertex.options() <= vertex.lacks();
        std::iter::from_fn(|| self.pending.pop()).find(|&vertex| is_forced(self.vertices[vertex as usize]))
    }
}

impl Partial for Lists {
    type Mark = usize;
    type Options = std::vec::IntoIter<u32>;

    fn new(graph: Neighbours) -> Self {
        let vertex = |(mate, list): (u32, &Vec<u32>)| Vertex {
            edges: 0,
            tied: false,
            mate,
            degree: list.len() as u32,
        };
        let (vertices, links) = ((0..).zip(&graph).map(vertex).collect(), vec![[0; 2]; graph.len()]);
        Self { graph: Rc::new(graph), vertices, links, trail: Vec::new(), pending: Vec::new() }
    }

    fn taken(&self, vertex: u32) -> &[u32] {
        let edges = if self.is_complete() { 2 } else { self.vertices[vertex as usize].edges };
        &self.links[vertex as usize][..edges.into()]
    }

    /// The most constrained first, as in Warnsdorff's rule, so that a large board yields its first tours soon.
    fn options(&self, vertex: u32) -> Self::Options {
        let mut options: Vec<u32> = self.reachable(vertex).collect();
        options.sort_by_key(|&other| {
            let other = self.vertices[other as usize];
            other.options() - other.lacks().min(other.options())
        });
        options.into_iter()
    }

    fn join(&mut self, mut vertex: u32, mut option: u32) -> bool {
        self.pending.clear();
        if self.trail.is_empty() {
            self.pending.extend(0..self.vertices.len() as u32);
        }
        loop {
            let (a, b) = self.take(vertex, option);
            if self.is_complete() {
                (self.links[a as usize][1], self.links[b as usize][1]) = (b, a);
                return self.vertices[a as usize].tied;
            }
            let Some(forced) = self.next_forced() else { return true };
            let state = self.vertices[forced as usize];
            match self.reachable(forced).next() {
                Some(only) if state.options() == state.lacks() => (vertex, option) = (forced, only),
                _ => return false,
            }
        }
    }

    fn missing(&self) -> usize {
        self.vertices.len() - 1 - self.trail.len()
    }

    fn tightest_end(&self) -> u32 {
        let mut best = (u32::MAX, 0);
        for (index, vertex) in (0..).zip(&self.vertices).filter(|(_, vertex)| vertex.edges == 1) {
            best = best.min((vertex.options(), index));
            if best.0 <= 2 {
                break;
            }
        }
        best.1
    }

    fn links(&self) -> &Links {
        &self.links
    }

    fn mark(&self) -> usize {
        self.trail.len()
    }

    fn undo(&mut self, mark: &usize) {
        for side in self.trail.drain(*mark..).rev().flatten() {
            let tip = &mut self.vertices[side.tip as usize];
            (tip.mate, tip.tied) = (side.vertex, side.tip_was_tied);
            self.vertices[side.vertex as usize].edges -= 1;
            if self.vertices[side.vertex as usize].edges == 1 {
                for &other in &self.graph[side.vertex as usize] {
                    self.vertices[other as usize].degree += 1;
                }
            }
        }
    }
}
