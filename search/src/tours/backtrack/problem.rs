//! A set of tours as a few searches for cycles, with the symmetric repeats left out.

use super::{Kernel, Links, Narrow, Partial, Wide};
use crate::tours::colouring::Colouring;
use crate::tours::moves::{FixedEnds, Neighbours, Permutation};

/// The cycles that leave the pivot for one neighbour, and use no edge of an earlier root's orbit.
#[derive(Clone, Debug)]
pub struct Root {
    pub first: u32,
    /// The images of that edge under the symmetries. A cycle that uses `j` of them is found here `j` times
    /// for every `orbit.len()` cycles that it stands for. Empty if roots are simply added up.
    pub orbit: Vec<(u32, u32)>,
    /// An edge that only this root has, and that its cycles use.
    bridge: Option<(u32, u32)>,
}

impl Root {
    /// How many edges of the orbit a cycle uses, which is at least 1.
    #[inline]
    pub fn shares(&self, links: &Links) -> usize {
        let is_used = |&&(a, b): &&(u32, u32)| (links[a as usize][0] == b) | (links[a as usize][1] == b);
        self.orbit.iter().filter(is_used).count().max(1)
    }
}

/// Tours to visit.
#[derive(Clone, Debug)]
pub struct Problem {
    graph: Neighbours,
    colouring: Colouring,
    /// For open tours, whether each vertex may be the last.
    ends: Option<Vec<bool>>,
    /// Where every cycle is read from: the extra vertex, if the tours are open.
    pub pivot: u32,
    pub roots: Vec<Root>,
    /// Up to eight symmetries, closed under composition, which also map the extra vertex. May be empty.
    pub group: Vec<Permutation>,
}

fn remove_edge(graph: &mut Neighbours, (a, b): (u32, u32)) {
    graph[a as usize].retain(|&other| other != b);
    graph[b as usize].retain(|&other| other != a);
}

impl Problem {
    fn new(graph: &Neighbours, ends: Option<Vec<bool>>, pivot: u32, group: &[Permutation]) -> Self {
        let keeps_ends = |symmetry: &&Permutation| {
            ends.as_ref().is_none_or(|ends| {
                symmetry.iter().zip(ends).all(|(&image, &end)| ends[image as usize] == end)
            })
        };
        let extended = |symmetry: &Permutation| [&symmetry[..], &[graph.len() as u32]].concat();
        let group = group.iter().filter(keeps_ends).map(extended).collect();
        Self { graph: graph.clone(), colouring: Colouring::of(graph), ends, pivot, roots: Vec::new(), group }
    }

    /// Adds a root for each orbit of the edges from the pivot to `firsts`, in their order.
    fn with_orbits(mut self, firsts: impl IntoIterator<Item = u32>) -> Self {
        let (pivot, mut covered) = (self.pivot, vec![false; self.graph.len()]);
        for first in firsts {
            if covered[first as usize] {
                continue;
            }
            let images =
                self.group.iter().map(|symmetry| (symmetry[pivot as usize], symmetry[first as usize]));
            let mut orbit: Vec<_> =
                images.chain([(pivot, first)]).map(|(a, b)| (a.min(b), a.max(b))).collect();
            orbit.sort_unstable();
            orbit.dedup();
            for &(a, b) in orbit.iter().filter(|&&(a, b)| a == pivot || b == pivot) {
                covered[(a ^ b ^ pivot) as usize] = true;
            }
            self.roots.push(Root { first, orbit, bridge: None });
        }
        self
    }

    /// Each cycle once, found by the edges from `pivot` to `firsts`.
    pub fn cycles_through(graph: &Neighbours, pivot: u32, firsts: &[u32], group: &[Permutation]) -> Self {
        let problem = Self::new(graph, None, pivot, group);
        let possible = graph.len() >= 3 && problem.colouring.allows_cycle();
        problem.with_orbits(firsts.iter().copied().filter(|_| possible))
    }

    /// Each cycle once.
    pub fn cycles(graph: &Neighbours, group: &[Permutation]) -> Self {
        // Few cycles use two edges of an orbit between busy vertices, so these roots repeat the least.
        let degree = |vertex: u32| graph[vertex as usize].len();
        let pivot = (0..graph.len() as u32).max_by_key(|&vertex| degree(vertex)).unwrap_or(0);
        let mut firsts = graph[pivot as usize].clone();
        firsts.sort_by_key(|&first| std::cmp::Reverse(degree(first)));
        Self::cycles_through(graph, pivot, &firsts, group)
    }

    fn possible_starts(&self, starts: impl Iterator<Item = u32>) -> Vec<u32> {
        starts.filter(|&start| self.graph.len() >= 2 && self.colouring.allows_end(start)).collect()
    }

    /// Each path once, that has both its ends among `ends`.
    pub fn paths_within(graph: &Neighbours, ends: Vec<bool>, group: &[Permutation]) -> Self {
        let problem = Self::new(graph, Some(ends.clone()), graph.len() as u32, group);
        let starts = problem.possible_starts((0..graph.len() as u32).filter(|&vertex| ends[vertex as usize]));
        problem.with_orbits(starts)
    }

    /// The directed paths from one of `starts` to one of `ends`.
    pub fn paths_from(graph: &Neighbours, starts: &[u32], ends: Vec<bool>, group: &[Permutation]) -> Self {
        let mut problem = Self::new(graph, Some(ends), graph.len() as u32, group);
        let starts = problem.possible_starts(starts.iter().copied());
        problem.roots =
            starts.into_iter().map(|first| Root { first, orbit: Vec::new(), bridge: None }).collect();
        problem
    }

    /// Each path once, that has these ends. It is read from `from`, or else from `to`.
    pub fn paths(graph: &Neighbours, ends: FixedEnds, group: &[Permutation]) -> Self {
        let mut fixed = ends.iter();
        let (first, last) = (fixed.next(), fixed.next());
        let lasts = (0..graph.len() as u32).map(|vertex| last.is_none_or(|last| last == vertex)).collect();
        match first {
            Some(first) => Self::paths_from(graph, &[first], lasts, group),
            None => Self::paths_within(graph, lasts, group),
        }
    }

    /// The same tours, for a caller who knows that each uses exactly one of `bridges`. There must be no symmetries.
    pub fn crossing_one_of(mut self, bridges: &[(u32, u32)]) -> Self {
        bridges.iter().for_each(|&bridge| remove_edge(&mut self.graph, bridge));
        let crossing =
            |root: Root| bridges.iter().map(move |&bridge| Root { bridge: Some(bridge), ..root.clone() });
        Self { roots: self.roots.into_iter().flat_map(crossing).collect(), ..self }
    }

    /// The length of its cycles.
    pub fn vertices(&self) -> usize {
        self.graph.len() + usize::from(self.is_open())
    }

    pub fn is_open(&self) -> bool {
        self.ends.is_some()
    }

    /// The fastest that can hold it.
    pub fn kernel(&self) -> Kernel {
        match self.vertices() {
            ..=Narrow::MAX_VERTICES => Kernel::Narrow,
            vertices if vertices <= Wide::MAX_VERTICES => Kernel::Wide,
            _ => Kernel::Lists,
        }
    }

    /// The graph in which a root searches.
    pub fn graph_of(&self, root: usize) -> Neighbours {
        let mut graph = self.graph.clone();
        if let Some((a, b)) = self.roots[root].bridge {
            graph[a as usize].push(b);
            graph[b as usize].push(a);
        }
        let excluded = self.roots[..root].iter().flat_map(|earlier| &earlier.orbit);
        let Some(mut ends) = self.ends.clone() else {
            excluded.for_each(|&edge| remove_edge(&mut graph, edge));
            return graph;
        };
        excluded.for_each(|&(start, _)| ends[start as usize] = false);
        let first = self.roots[root].first;
        let is_end =
            |&end: &u32| end == first || (ends[end as usize] && self.colouring.allows_ends(first, end));
        let ends: Vec<u32> = (0..self.pivot).filter(is_end).collect();
        ends.iter().for_each(|&end| graph[end as usize].push(self.pivot));
        graph.push(ends);
        graph
    }

    /// A root's first edge and all that it forces, unless that is a dead end.
    pub fn start<P: Partial>(&self, root: usize) -> Option<P> {
        self.start_on(self.graph_of(root), root)
    }

    /// The same on the root's own graph, with the neighbours in any order.
    pub fn start_on<P: Partial>(&self, graph: Neighbours, root: usize) -> Option<P> {
        let (mut partial, root) = (P::new(graph), &self.roots[root]);
        [(root.first, self.pivot)]
            .into_iter()
            .chain(root.bridge)
            .all(|edge| partial.require(edge))
            .then_some(partial)
    }
}
