//! A graph with its vertices numbered in the order in which the sweep takes them.

use super::Ends;
use super::tags::Tags;

/// Which ends of an open tour have been placed. An open tour is a cycle through one more vertex, the apex,
/// which is a loose end while exactly one end is placed.
///
/// A closed tour has no ends, so `NONE` and `BOTH` serve there for an even and an odd number of marked edges.
pub mod apex {
    /// Neither end.
    pub const NONE: u64 = 0;
    /// One end, on the first colour or on a graph that has no two-colouring.
    pub const FIRST: u64 = 1;
    /// One end, on the second colour.
    pub const SECOND: u64 = 2;
    /// Both ends.
    pub const BOTH: u64 = 3;
}

/// One way to take the vertices of a graph.
pub struct Order {
    /// The vertices, first to last.
    pub vertices: Vec<u32>,
    /// The vertices in the order that they have as loose ends. Mirror images are next to each other.
    pub ranked: Vec<u32>,
    /// The image of each vertex under a reflection that may be a symmetry of the graph.
    pub mirror: Option<Vec<u32>>,
}

/// The graph in sweeping order: vertex `v` is taken at step `v`, and chooses its edges to later vertices.
pub struct Route {
    /// Sorted.
    neighbours: Vec<Vec<u32>>,
    rank: Vec<u32>,
    mirror: Option<Vec<u32>>,
    /// No edge spans more steps than this.
    span: u32,
    /// For a bipartite graph, whether each vertex has the second colour.
    pub colours: Option<Vec<bool>>,
    /// The colours that the two ends of an open tour may have; empty for closed tours.
    pub end_colours: Vec<[bool; 2]>,
    /// The vertices that must be ends, sorted.
    pub fixed: Vec<u32>,
    /// Whether each vertex may be an end, unless all may.
    may_end: Option<Vec<bool>>,
    /// The edges of which a tour must use an odd number, if that is asked: sorted, each with its earlier end first.
    pub marked: Option<Vec<(u32, u32)>>,
    /// The vertices whose tours are counted apart.
    pub tags: Tags,
    /// Tours are counted of the first so many vertices, for each of these, ascending. The last is all of them.
    pub stops: Vec<u32>,
}

impl Route {
    /// `stops` must not be empty.
    pub fn new(neighbours: &[Vec<u32>], order: &Order, ends: &Ends, stops: Vec<u32>) -> Self {
        let mut step = vec![0; neighbours.len()];
        order.vertices.iter().zip(0..).for_each(|(&vertex, at)| step[vertex as usize] = at);
        let in_order = || order.vertices.iter().map(|&vertex| vertex as usize);
        let neighbours: Vec<_> = in_order().map(|vertex| mapped(&neighbours[vertex], &step)).collect();
        let span = neighbours.iter().zip(0..).filter_map(|(list, v)| list.last()?.checked_sub(v)).max();
        let mut rank = vec![0; neighbours.len()];
        order.ranked.iter().zip(0..).for_each(|(&vertex, at)| rank[step[vertex as usize] as usize] = at);
        let mut route = Self {
            rank,
            mirror: order.mirror.as_ref().map(|image| in_order().map(|v| step[image[v] as usize]).collect()),
            span: span.unwrap_or(0),
            colours: two_colouring(&neighbours),
            end_colours: Vec::new(),
            fixed: mapped(ends.fixed(), &step),
            may_end: None,
            marked: None,
            tags: Tags::default(),
            neighbours,
            stops,
        };
        match ends {
            Ends::Closed => {}
            Ends::OddClosed { marked } => route.marked = Some(mapped_edges(marked, &step)),
            Ends::Open { .. } | Ends::OpenByEnd { .. } => route.end_colours = route.possible_end_colours(),
            Ends::OpenWithin { may_end, .. } => {
                route.end_colours = route.possible_end_colours();
                route.may_end = Some(in_order().map(|vertex| may_end[vertex]).collect());
            }
        }
        route.mirror = route.mirror.take().filter(|mirror| route.is_symmetry(mirror));
        if let Ends::OpenByEnd { classes, .. } = ends {
            let classes: Vec<_> = in_order().map(|vertex| classes[vertex]).collect();
            route.mirror.take_if(|mirror| !mirror.iter().map(|&image| &classes[image as usize]).eq(&classes));
            route.tags = Tags::new(&classes, |vertex| route.image(vertex));
        }
        route
    }

    /// A path alternates colours, so the excess of one colour decides the colours of its ends.
    fn possible_end_colours(&self) -> Vec<[bool; 2]> {
        let (mut pairs, mut excess, mut counted) = (Vec::new(), 0i64, 0);
        for &stop in &self.stops {
            excess += (counted..stop).map(|vertex| if self.colour(vertex) { -1 } else { 1 }).sum::<i64>();
            counted = stop;
            // A greater excess allows no tour, which the sweep finds out under any rule.
            let pair = [excess < 0, excess <= 0];
            pairs.extend([pair, [pair[1], pair[0]]]);
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    fn is_symmetry(&self, mirror: &[u32]) -> bool {
        let recolours = self.colour(0) != self.colour(mirror[0]);
        let keeps_ends =
            |pair: &[bool; 2]| self.end_colours.contains(&pair.map(|colour| colour != recolours));
        self.end_colours.iter().all(keeps_ends)
            && self.marked.as_ref().is_none_or(|marked| mapped_edges(marked, mirror) == *marked)
            && (0..self.len()).all(|vertex| {
                let image = mirror[vertex as usize];
                mapped(self.neighbours(vertex), mirror) == self.neighbours(image)
                    && (self.colour(vertex) != self.colour(image)) == recolours
                    && self.fixed.contains(&vertex) == self.fixed.contains(&image)
                    && self.may_end(vertex) == self.may_end(image)
            })
    }

    /// The number of vertices.
    pub fn len(&self) -> u32 {
        self.neighbours.len() as u32
    }

    /// Whether the tours are paths.
    pub fn is_open(&self) -> bool {
        !self.end_colours.is_empty()
    }

    /// Whether `vertex` has the second colour.
    pub fn colour(&self, vertex: u32) -> bool {
        self.colours.as_ref().is_some_and(|colours| colours[vertex as usize])
    }

    fn may_end(&self, vertex: u32) -> bool {
        self.may_end.as_ref().is_none_or(|may_end| may_end[vertex as usize])
    }

    /// All the neighbours of `vertex`.
    pub fn neighbours(&self, vertex: u32) -> &[u32] {
        &self.neighbours[vertex as usize]
    }

    /// The neighbours of `vertex` that are taken before `step`, and the others.
    pub fn split_neighbours(&self, vertex: u32, step: u32) -> (&[u32], &[u32]) {
        let all = self.neighbours(vertex);
        all.split_at(all.partition_point(|&other| other < step))
    }

    /// The far end of each edge from `vertex` to a later one, and whether the edge is marked.
    pub fn later_edges(&self, vertex: u32) -> impl Iterator<Item = (u32, bool)> {
        let marked = self.marked.as_deref().unwrap_or_default();
        self.split_neighbours(vertex, vertex).1.chunk_by(|a, b| a == b).flat_map(move |parallel| {
            let edge = (vertex, parallel[0]);
            let marks = marked.partition_point(|&e| e <= edge) - marked.partition_point(|&e| e < edge);
            (0..parallel.len()).map(move |copy| (edge.1, copy < marks))
        })
    }

    /// The vertices that `steps` take, or that are on the frontier before or after them, in their ends' order.
    pub fn involved(&self, steps: &std::ops::Range<u32>) -> Vec<u32> {
        let reached =
            |&vertex: &u32| vertex < steps.end || !self.split_neighbours(vertex, steps.end).0.is_empty();
        let mut vertices: Vec<u32> =
            (steps.start..self.len().min(steps.end + self.span)).filter(reached).collect();
        vertices.sort_unstable_by_key(|&vertex| self.rank[vertex as usize]);
        vertices
    }

    /// The mirror image of `vertex`, if the mirror is a symmetry of the whole question.
    pub fn image(&self, vertex: u32) -> Option<u32> {
        Some(self.mirror.as_ref()?[vertex as usize])
    }

    /// The changes to the [`apex`] state, from and to, by which `vertex` can be an end.
    pub fn apex_changes(&self, vertex: u32) -> Vec<(u64, u64)> {
        if !self.may_end(vertex) {
            return Vec::new();
        }
        let (mut changes, colour) = (Vec::new(), self.colour(vertex));
        let state = |colour| if colour { apex::SECOND } else { apex::FIRST };
        let fixed_later = &self.fixed[self.fixed.partition_point(|&fixed| fixed <= vertex)..];
        let suits_later = |other: bool| fixed_later.iter().all(|&fixed| self.colour(fixed) == other);
        if fixed_later.len() < 2
            && self.end_colours.iter().any(|pair| pair[0] == colour && suits_later(pair[1]))
        {
            changes.push((apex::NONE, state(colour)));
        }
        if fixed_later.is_empty() {
            let pairs = self.end_colours.iter().filter(|pair| pair[1] == colour);
            changes.extend(pairs.map(|pair| (state(pair[0]), apex::BOTH)));
        }
        changes
    }
}

/// The images of some vertices, sorted.
fn mapped(vertices: &[u32], image: &[u32]) -> Vec<u32> {
    let mut images: Vec<u32> = vertices.iter().map(|&vertex| image[vertex as usize]).collect();
    images.sort_unstable();
    images
}

/// The images of some edges, sorted, each with its lower end first.
fn mapped_edges(edges: &[(u32, u32)], image: &[u32]) -> Vec<(u32, u32)> {
    let images = edges.iter().map(|&(a, b)| (image[a as usize], image[b as usize]));
    let mut images: Vec<_> = images.map(|(a, b)| (a.min(b), a.max(b))).collect();
    images.sort_unstable();
    images
}

fn two_colouring(neighbours: &[Vec<u32>]) -> Option<Vec<bool>> {
    let (mut colours, mut pending) = (vec![None; neighbours.len()], Vec::new());
    for root in 0..neighbours.len() {
        pending.extend(colours[root].is_none().then_some((root, false)));
        while let Some((vertex, colour)) = pending.pop() {
            match colours[vertex].replace(colour) {
                None => pending.extend(neighbours[vertex].iter().map(|&other| (other as usize, !colour))),
                Some(earlier) if earlier != colour => return None,
                Some(_) => {}
            }
        }
    }
    colours.into_iter().collect()
}
