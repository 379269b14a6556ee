//! A few consecutive steps, and the patterns that they work on.
//!
//! A pattern is a `u64` of two-bit slots. Slot 0 has the [`apex`] state. Each other slot has the number of
//! edges, 0 to 2, that one vertex has so far. Slots are in the order of the loose ends, and differ by pass.
//! The top slots may hold a [tag](super::tags).

use std::ops::Range;

use super::route::{Route, apex};

const LOW_BITS: u64 = 0x5555_5555_5555_5555;

/// The most vertices that one pass can involve.
pub fn slots(route: &Route) -> usize {
    31 - route.tags.slots() as usize
}

/// The low bit of each slot that is a loose end.
#[inline(always)]
pub fn loose(pattern: u64) -> u64 {
    (pattern ^ pattern >> 1) & 1 | pattern & LOW_BITS & !1
}

/// One way for a vertex to complete its two edges.
#[derive(Clone, Copy, Default)]
pub struct Choice {
    /// It applies to the patterns that have `value` under `mask`.
    mask: u64,
    value: u64,
    /// Added to the pattern, wrapping.
    delta: u64,
    /// The low bits of the two slots that its piece of path connects; 0 if it adds no edge.
    pub ends: u64,
}

impl Choice {
    fn of_apex((from, to): (u64, u64)) -> Self {
        Self { mask: 3, value: from, delta: to.wrapping_sub(from), ends: 0 }
    }

    /// Itself or, if it takes an `odd` number of marked edges, a choice for each parity that it may change.
    fn with_parity(self, odd: bool) -> impl Iterator<Item = Self> {
        let flips = [(apex::NONE, apex::BOTH), (apex::BOTH, apex::NONE)];
        let choices =
            if odd { flips.map(|flip| Some(self.and(Self::of_apex(flip)))) } else { [Some(self), None] };
        choices.into_iter().flatten()
    }

    fn and(self, other: Self) -> Self {
        Self {
            mask: self.mask | other.mask,
            value: self.value | other.value,
            delta: self.delta.wrapping_add(other.delta),
            ends: self.ends | other.ends,
        }
    }
}

/// The taking of one vertex.
pub struct Step {
    /// Where its slot is.
    shift: u32,
    /// By the number of edges that it has already.
    choices: [Vec<Choice>; 4],
    is_first: bool,
    open: bool,
    /// Low bits of the vertices that afterwards have at most one, and no, edge left to choose from.
    scarce: [u64; 2],
    /// Bits that no pattern has before this step, for want of earlier neighbours.
    unreachable: u64,
}

impl Step {
    /// The choices to try on `pattern`.
    #[inline(always)]
    pub fn choices_for(&self, pattern: u64) -> &[Choice] {
        &self.choices[(pattern >> self.shift & 3) as usize]
    }

    /// Every choice.
    pub fn choices(&self) -> impl Iterator<Item = &Choice> {
        self.choices.iter().flatten()
    }

    /// Without loose ends, a pattern is a finished tour, to which nothing is added.
    #[inline(always)]
    fn allows(&self, choice: &Choice, pattern: u64) -> bool {
        (pattern & choice.mask == choice.value) & (self.is_first | (choice.ends == 0) | (loose(pattern) != 0))
    }

    /// The pattern that `choice` leads to, and whether that is allowed. There is no branch, as none would be guessed.
    #[inline(always)]
    pub fn forward(&self, choice: &Choice, pattern: u64) -> (u64, bool) {
        let next = pattern.wrapping_add(choice.delta);
        let short = (self.scarce[0] & !(next | next >> 1)).count_ones()
            + (self.scarce[1] & !(next >> 1)).count_ones();
        let spare = if self.open { 2 - (next & 3).count_ones() } else { 0 };
        (next, self.allows(choice, pattern) & (short <= spare))
    }

    /// The pattern from which `choice` leads to `next`, and whether there is one.
    #[inline(always)]
    pub fn backward(&self, choice: &Choice, next: u64) -> (u64, bool) {
        // Taking an edge from a slot that has none borrows, which sets a bit under the choice's mask.
        let pattern = next.wrapping_sub(choice.delta);
        (pattern, self.allows(choice, pattern) & (pattern & self.unreachable == 0))
    }
}

/// The slots of a pass, and how its patterns fall into independent groups.
pub struct Layout {
    /// The vertex in each slot from 1.
    vertices: Vec<u32>,
    /// The slots that the pass leaves alone. Patterns that agree on them are a group.
    pub idle: u64,
    /// If the pass is folded, the lower slot of each pair of mirror images.
    mirrored: u64,
    /// 1 if the pass is folded by a mirror that swaps the colours, and so the colour of a placed end.
    recolours: u64,
    /// The bits of the tag, which are the same in every layout.
    tag: u64,
}

impl Layout {
    /// A `folded` pass starts and ends on symmetric frontiers, and runs one of each two mirror-image groups.
    pub fn new(route: &Route, steps: &Range<u32>, folded: bool) -> Self {
        let recolours = folded && route.image(0).is_some_and(|image| route.colour(image) != route.colour(0));
        let mut layout = Self {
            vertices: route.involved(steps),
            idle: 0,
            mirrored: 0,
            recolours: recolours.into(),
            tag: route.tags.mask(),
        };
        for (slot, &vertex) in layout.vertices.iter().enumerate() {
            let bits = 3 << (2 * slot + 2);
            let touched =
                route.split_neighbours(vertex, steps.start).1.first().is_some_and(|v| steps.contains(v));
            if !touched && !steps.contains(&vertex) {
                layout.idle |= bits;
            }
            if folded && route.image(vertex).as_ref() == layout.vertices.get(slot + 1) {
                layout.mirrored |= bits;
            }
        }
        layout
    }

    fn low_bit(&self, vertex: u32) -> u64 {
        self.vertices.iter().position(|&other| other == vertex).map_or(0, |slot| 4 << (2 * slot))
    }

    /// `pattern` without its tag.
    #[inline(always)]
    pub fn untagged(&self, pattern: u64) -> u64 {
        pattern & !self.tag
    }

    /// Sorts patterns by their groups.
    #[inline(always)]
    pub fn sorting_key(&self, pattern: u64) -> u128 {
        u128::from(pattern & self.idle) << 64 | u128::from(pattern)
    }

    /// The mirror image of `pattern` if the pass is folded, and otherwise `pattern`.
    #[inline(always)]
    pub fn mirror(&self, pattern: u64) -> u64 {
        let differing = (pattern ^ pattern >> 2) & self.mirrored;
        pattern ^ differing ^ (differing << 2) ^ (3 * (loose(pattern) & self.recolours))
    }

    /// Whether the pass runs the group of `pattern`, and not its mirror image in its place.
    #[inline(always)]
    pub fn runs(&self, pattern: u64) -> bool {
        pattern & self.idle <= self.mirror(pattern) & self.idle
    }

    /// The ranks of the loose ends that the mirror swaps with the next, as bits.
    #[inline(always)]
    pub fn swaps(&self, pattern: u64) -> u32 {
        let loose = loose(pattern);
        let (mut lower, mut swaps) = (loose & loose >> 2 & self.mirrored, 0);
        while lower != 0 {
            swaps |= 1 << (loose & !lower & (lower - 1)).count_ones();
            lower &= lower - 1;
        }
        swaps
    }

    /// Rewrites patterns for the slots of `other`, a neighbouring pass.
    pub fn translation(&self, other: &Self) -> Translation {
        let mut runs = vec![(3 | self.tag, 0)];
        for &vertex in &self.vertices {
            let (from, to) = (self.low_bit(vertex), other.low_bit(vertex));
            let turn = to.trailing_zeros().wrapping_sub(from.trailing_zeros()) % 64;
            match runs.iter_mut().find(|run| run.1 == turn) {
                _ if to == 0 => {}
                Some(run) => run.0 |= 3 * from,
                None => runs.push((3 * from, turn)),
            }
        }
        Translation(runs)
    }

    /// The ways for `vertex` to complete its two edges, by the number that it has already.
    fn choices(&self, route: &Route, vertex: u32) -> [Vec<Choice>; 4] {
        let edge = |(other, is_marked)| {
            let bit = self.low_bit(other);
            (Choice { mask: 2 * bit, value: 0, delta: bit, ends: bit }, is_marked)
        };
        let edges: Vec<_> = route.later_edges(vertex).map(edge).collect();
        let to_apex = |change| (Choice { ends: 1, ..Choice::of_apex(change) }, false);
        let mut last: Vec<_> = route.apex_changes(vertex).into_iter().map(to_apex).collect();
        if let Some(tag) = route.tags.of(vertex) {
            let tagging = Choice { mask: self.tag, value: 0, delta: tag, ends: 0 };
            last.extend(last.clone().into_iter().map(|(end, odd)| (end.and(tagging), odd)));
        }
        let (own, free) = (self.low_bit(vertex), !route.fixed.contains(&vertex));
        last.extend(edges.iter().filter(|_| free));
        let having = |count: u64| Choice {
            mask: 3 * own,
            value: count * own,
            delta: (count * own).wrapping_neg(),
            ends: (count & 1) * own,
        };
        let both = last.iter().flat_map(|&(b, b_marked)| {
            let higher = edges.iter().filter(move |(a, _)| a.ends > b.ends);
            higher.map(move |&(a, a_marked)| (a.and(b), a_marked != b_marked))
        });
        [
            both.flat_map(|(edges, odd)| edges.and(having(0)).with_parity(odd)).collect(),
            last.iter().flat_map(|&(edge, odd)| edge.and(having(1)).with_parity(odd)).collect(),
            free.then(|| having(2)).into_iter().collect(),
            Vec::new(),
        ]
    }

    /// The step that takes `vertex`, which is one of this pass.
    pub fn step(&self, route: &Route, vertex: u32) -> Step {
        let (mut scarce, mut unreachable) = ([0; 2], 0);
        for &other in self.vertices.iter().filter(|&&other| other >= vertex) {
            let (bit, left) = (self.low_bit(other), route.split_neighbours(other, vertex + 1).1.len());
            // Past the first stop, a vertex without edges may be off the board of a shorter tour.
            if other > vertex && other < route.stops[0] {
                scarce[0] |= bit * u64::from(left <= 1);
                scarce[1] |= bit * u64::from(left == 0);
            }
            unreachable |= bit * [3, 2, 0][route.split_neighbours(other, vertex).0.len().min(2)];
        }
        Step {
            shift: self.low_bit(vertex).trailing_zeros(),
            choices: self.choices(route, vertex),
            is_first: vertex == 0,
            open: route.is_open(),
            scarce,
            unreachable,
        }
    }
}

/// The pattern of a finished tour, in any layout.
pub fn finished(route: &Route) -> u64 {
    if route.is_open() || route.marked.is_some() { apex::BOTH } else { apex::NONE }
}

/// Moves slots from one layout to another: masks, each with its rotation.
pub struct Translation(Vec<(u64, u32)>);

impl Translation {
    /// The same pattern in the other layout.
    #[inline(always)]
    pub fn apply(&self, pattern: u64) -> u64 {
        self.0.iter().fold(0, |moved, &(mask, turn)| moved | (pattern & mask).rotate_left(turn))
    }
}

/// Deals the groups of a pass to its units: about evenly, and the largest first so that none is left to the end.
pub struct Dealer {
    idle: u64,
    units: u64,
    /// For each number of idle slots that are not loose ends, where its share of 2^32 starts and how wide it is.
    shares: Vec<(u64, u64)>,
}

impl Dealer {
    /// `units` is below 2^32.
    pub fn new(layout: &Layout, units: u64) -> Self {
        // Weighted by cost, about five slots in eight are loose.
        let mut weights = vec![1u64 << 32];
        for _ in 0..layout.idle.count_ones() / 2 {
            let (same, fewer) = (weights.iter().chain([&0]), [&0].into_iter().chain(&weights));
            weights = same.zip(fewer).map(|(same, fewer)| (5 * same + 3 * fewer) / 8).collect();
        }
        let share =
            |start: &mut u64, &weight: &u64| Some((std::mem::replace(start, *start + weight), weight));
        Self { idle: layout.idle, units, shares: weights.iter().scan(0, share).collect() }
    }

    /// The unit that runs the group of `pattern`.
    #[inline(always)]
    pub fn unit(&self, pattern: u64) -> u32 {
        let (start, width) = self.shares[(!pattern & self.idle & LOW_BITS).count_ones() as usize];
        let position = start + ((width * (scramble(pattern & self.idle) >> 32)) >> 32);
        ((position * self.units) >> 32) as u32
    }
}

/// A hash whose high bits are good, and which is the same in every build.
#[inline(always)]
pub fn scramble(pattern: u64) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let once = pattern.wrapping_mul(ODD);
    (once ^ once >> 29).wrapping_mul(ODD)
}
