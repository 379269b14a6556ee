//! What a sweep counts.

use std::ops::RangeInclusive;

use crate::job::PlanError;

/// The most squares or vertices that a sweep takes.
pub const MAX_VERTICES: u64 = 250_000;

/// The graph or graphs to sweep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Whole rectangles of one width, which share a pass. The sweep may turn a single one on its side.
    Strip {
        /// The side that stays the same.
        width: u32,
        /// The other side.
        lengths: RangeInclusive<u32>,
        /// The piece: each leap stands for all its turns and reflections.
        leaps: Vec<(u32, u32)>,
    },
    /// Any undirected graph without loops.
    Graph {
        /// The neighbours of each vertex. One that is listed twice is joined to it by two edges.
        neighbours: Vec<Vec<u32>>,
        /// The row and column of each vertex, if it is a board: a hint for the order of the sweep.
        squares: Option<Vec<(u32, u32)>>,
    },
}

/// Where the tours end. Each is counted once, whatever its direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ends {
    /// Cycles, of three vertices or more.
    Closed,
    /// Those cycles of a [`Shape::Graph`] that use an odd number of marked edges.
    OddClosed {
        /// The marked edges. Of several that join two vertices, as many are marked as are listed.
        marked: Vec<(u32, u32)>,
    },
    /// Paths, closable ones included, of two vertices or more.
    Open {
        /// Up to two distinct vertices of a [`Shape::Graph`] that must be ends.
        fixed: Vec<u32>,
    },
    /// Those paths of a [`Shape::Graph`] that have both their ends in a set.
    OpenWithin {
        /// As above. These vertices are in the set.
        fixed: Vec<u32>,
        /// Whether each vertex is.
        may_end: Vec<bool>,
    },
    /// The paths of a [`Shape::Graph`]. After their count comes, for each class, that of the paths that end
    /// on one vertex of it.
    OpenByEnd {
        /// As above. These vertices have no class.
        fixed: Vec<u32>,
        /// The class of each vertex, from 0. The caller knows that those of a class end equally many paths.
        classes: Vec<Option<u32>>,
    },
}

impl Ends {
    /// The vertices that must be ends.
    pub(super) fn fixed(&self) -> &[u32] {
        match self {
            Self::Closed | Self::OddClosed { .. } => &[],
            Self::Open { fixed } | Self::OpenWithin { fixed, .. } | Self::OpenByEnd { fixed, .. } => fixed,
        }
    }

    fn fault_on(&self, neighbours: &[Vec<u32>]) -> Option<&'static str> {
        let (fixed, vertices) = (self.fixed(), neighbours.len());
        Some(match self {
            _ if fixed.iter().any(|&end| end as usize >= vertices) => "an end is not a vertex of the graph",
            _ if fixed.len() > 2 || matches!(fixed, [a, b] if a == b) => "a tour has two distinct ends",
            Self::OddClosed { marked } if !marked.iter().all(|&edge| has_edge(neighbours, edge)) => {
                "a marked edge is not in the graph"
            }
            Self::OpenWithin { may_end, .. } if may_end.len() != vertices => {
                "the set of ends does not fit the graph"
            }
            Self::OpenByEnd { classes, .. } if !are_classes(classes, vertices, fixed) => {
                "the classes do not fit the graph"
            }
            _ => return None,
        })
    }
}

impl Shape {
    pub(super) fn check(&self, ends: &Ends) -> Result<(), PlanError> {
        let fault = match self {
            Self::Strip { width, lengths, .. }
                if *width == 0 || *lengths.start() == 0 || lengths.is_empty() =>
            {
                Some("the board has no squares")
            }
            Self::Strip { .. } => {
                let is_free = matches!(ends, Ends::Closed | Ends::Open { .. }) && ends.fixed().is_empty();
                (!is_free).then_some("the ends of a range of boards cannot name its squares")
            }
            Self::Graph { neighbours, .. } if neighbours.is_empty() => Some("the graph has no vertices"),
            Self::Graph { neighbours, .. } if !is_undirected(neighbours) => {
                Some("the graph has a loop, or an edge in one direction only")
            }
            Self::Graph { neighbours, squares: Some(squares) } if squares.len() != neighbours.len() => {
                Some("the graph's vertices and squares differ in number")
            }
            Self::Graph { neighbours, .. } => ends.fault_on(neighbours),
        };
        fault.map_or(Ok(()), |fault| Err(PlanError::Invalid(fault.into())))
    }
}

fn are_classes(classes: &[Option<u32>], vertices: usize, fixed: &[u32]) -> bool {
    classes.len() == vertices
        && classes.iter().flatten().all(|&class| (class as usize) < vertices)
        && fixed.iter().all(|&end| classes[end as usize].is_none())
}

fn has_edge(neighbours: &[Vec<u32>], (from, to): (u32, u32)) -> bool {
    neighbours.get(from as usize).is_some_and(|list| list.contains(&to))
}

fn is_undirected(neighbours: &[Vec<u32>]) -> bool {
    let arcs = neighbours.iter().zip(0..).flat_map(|(list, from)| list.iter().map(move |&to| (from, to)));
    let (mut upward, mut downward): (Vec<_>, Vec<_>) = arcs.partition(|(from, to)| from < to);
    downward.iter_mut().for_each(|(from, to)| std::mem::swap(from, to));
    upward.sort_unstable();
    downward.sort_unstable();
    upward == downward
}
