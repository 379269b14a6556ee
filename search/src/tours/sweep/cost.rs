//! Predicts the size of each layer without listing its patterns.
//!
//! Each frontier vertex may have any number of edges that its neighbours allow, so long as the colours
//! balance. Counting those patterns is quick for any board. Near the start and the end, where the vertices
//! constrain each other, the count is scaled by curves fitted to knight's boards of 5 to 9 columns.
//!
//! Only `+ - * /` are used on floats: they round alike everywhere, so every machine makes the same plan.

use std::collections::HashMap;

use super::pairing;
use super::route::{Route, apex};

/// The expected size of the layer before a step.
#[derive(Clone, Copy, Debug)]
pub struct LayerSize {
    /// Patterns that are kept.
    pub patterns: f64,
    /// Their counters.
    pub counters: f64,
    /// The counters before scaling for the start and the end, which hardly thins the largest groups.
    pub unscaled_counters: f64,
    /// The chance that a frontier vertex is a loose end, for a counter picked at random.
    pub looseness: f64,
    /// The bit length of the largest counters.
    pub bits: f64,
    /// How many times longer it takes than a layer of closed tours that has the same size.
    slowness: f64,
}

impl LayerSize {
    /// Bytes that one counter takes while it is worked on.
    pub fn word_bytes(&self) -> f64 {
        let integer = [4.0, 8.0, 16.0].into_iter().find(|bytes| self.bits + 2.0 <= 8.0 * bytes);
        integer.unwrap_or(44.0 + self.bits / 16.0)
    }

    /// Bytes that the layer takes between passes. The large blocks have the small counters.
    pub fn stored_bytes(&self) -> f64 {
        self.counters * ((self.bits - 6.0) / 8.0).max(1.0) + 16.0 * self.patterns
    }

    /// Seconds to make the next layer from this one.
    pub fn step_seconds(&self) -> f64 {
        let (word, rounds) = match self.word_bytes() {
            word @ ..=16.0 => (word, 1.0),
            _ => (32.0, 0.8 + self.bits / 130.0),
        };
        let bytes = self.counters * word;
        let past_the_cache = 1.0 + bytes / (bytes + 4e9);
        let adding = self.counters * (0.8 + 0.1 * word) * past_the_cache * rounds;
        let linking = self.patterns * 30.0 * (1.0 + self.bits / 1000.0);
        (adding + linking) * self.slowness * 1e-9 + self.trace_seconds()
    }

    /// Seconds to follow its patterns through one step.
    pub fn trace_seconds(&self) -> f64 {
        self.patterns * self.slowness * 60e-9 + 2e-6
    }

    /// Seconds to store the layer and read it back.
    pub fn handover_seconds(&self) -> f64 {
        (self.counters * 0.8 + self.stored_bytes() * 0.5 + self.patterns * 80.0) * self.slowness * 1e-9
            + 10e-6
    }
}

/// The number of frontier vertices before each step, and after the last.
pub fn frontier_widths(route: &Route) -> Vec<u32> {
    let mut joining = vec![0; route.len() as usize];
    for vertex in 0..route.len() {
        joining[route.neighbours(vertex).first().map_or(vertex, |&first| first.min(vertex)) as usize] += 1;
    }
    let after = joining.iter().scan(0, |width, joining| {
        *width = *width + joining - 1;
        Some(*width)
    });
    [0].into_iter().chain(after).collect()
}

/// A frontier vertex's weight in the colour balance, and its least and greatest number of edges.
type Vertex = (i8, u8, u8);

/// A way in which ends may be placed: whether the apex is a loose end, and their part of the balance.
type ApexCase = (usize, i64);

/// An end that may lie anywhere lets through patterns that the model rules out. Fitted, like the curves.
const SLOWNESS_BY_FREE_ENDS: [f64; 3] = [1.0, 1.5, 1.7];

/// A tagged pattern has an end placed, so each tag adds only a part of a layer: less once a fixed end is placed too.
const TAGGED_SHARES: [f64; 2] = [0.7, 0.35];

/// The sizes of one route's layers and groups.
pub struct Model<'a> {
    route: &'a Route,
    /// The [`apex`] states that can occur before each step, and after the last, as bits.
    apex_states: Vec<u8>,
    /// By how much tags multiply each of those layers.
    copies: Vec<f64>,
    /// Frontiers repeat along a board.
    known_groups: HashMap<(Vec<Vertex>, usize, u8), f64>,
    /// The layer before each step, and after the last.
    pub layers: Vec<LayerSize>,
}

impl<'a> Model<'a> {
    /// Works out every layer.
    pub fn new(route: &'a Route) -> Self {
        let apex_states = apex_states(route);
        let copies = |step| {
            let share = TAGGED_SHARES[usize::from(route.fixed.iter().any(|&fixed| fixed < step))];
            1.0 + share * (route.tags.before(step).len() - 1) as f64
        };
        let copies = (0..=route.len()).map(copies).collect();
        let mut model = Self { route, apex_states, copies, known_groups: HashMap::new(), layers: Vec::new() };
        model.layers = model.all_layers();
        model
    }

    fn all_layers(&self) -> Vec<LayerSize> {
        let route = self.route;
        let widest = f64::from(frontier_widths(route).into_iter().max().unwrap_or(0).max(1));
        let (mut known, mut balance, mut bits) = (HashMap::new(), 0, if route.is_open() { 4.0 } else { 0.0 });
        let size = |step: u32| {
            if let Some(taken) = step.checked_sub(1) {
                balance += 2 * i64::from(sign(route, route.colour(taken)));
                bits += growth_bits(route.neighbours(taken).len());
            }
            let states = self.apex_states[step as usize];
            let entry = known.entry((self.describe(route.involved(&(step..step)), step), balance, states));
            let full = *entry.or_insert_with_key(|(vertices, ..)| self.layer(vertices, balance, states));
            let (done, left) = (f64::from(step) / widest, f64::from(route.len() - step) / widest);
            let copies = self.copies[step as usize];
            let scale = |from_start, to_end| copies * curve(from_start, done).min(curve(to_end, left));
            LayerSize {
                patterns: 1.0 + full.patterns * scale(&PATTERNS_FROM_START, &PATTERNS_TO_END),
                counters: 1.0 + full.counters * scale(&COUNTERS_FROM_START, &COUNTERS_TO_END),
                unscaled_counters: copies * full.counters,
                bits,
                ..full
            }
        };
        (0..=route.len()).map(size).collect()
    }

    fn describe(&self, vertices: impl IntoIterator<Item = u32>, step: u32) -> Vec<Vertex> {
        let describe = |vertex| {
            let (earlier, later) = self.route.split_neighbours(vertex, step);
            let most = earlier.len().min(2);
            let least = 2usize.saturating_sub(later.len()).min(most);
            (-sign(self.route, self.route.colour(vertex)), least as u8, most as u8)
        };
        let mut described: Vec<_> = vertices.into_iter().map(describe).collect();
        described.sort_unstable();
        described
    }

    fn layer(&self, vertices: &[Vertex], balance: i64, states: u8) -> LayerSize {
        let (mut patterns, mut counters, mut loose_ends) = (0.0, 0.0, 0.0);
        for (ways, pairings, loose) in terms(&Ways::new(vertices), &self.apex_cases(states), balance, 0) {
            patterns += ways;
            counters += ways * pairings;
            loose_ends += ways * pairings * loose as f64;
        }
        let looseness = loose_ends / (counters * vertices.len() as f64).max(1.0);
        let slowness =
            SLOWNESS_BY_FREE_ENDS[if self.route.is_open() { 2 - self.route.fixed.len() } else { 0 }];
        LayerSize { patterns, counters, unscaled_counters: counters, looseness, bits: 0.0, slowness }
    }

    /// The most counters that one group has before `step`, in a pass that changes only the `active` vertices.
    pub fn largest_group(&mut self, active: &[u32], idle: usize, step: u32) -> f64 {
        let vertices = self.describe(active.iter().copied().filter(|&vertex| vertex >= step), step);
        let key = (vertices, idle, self.apex_states[step as usize]);
        if !self.known_groups.contains_key(&key) {
            let (ways, cases, reach) = (Ways::new(&key.0), self.apex_cases(key.2), key.0.len() as i64 + 2);
            let counters =
                |balance, ends| terms(&ways, &cases, balance, ends).map(|term| term.0 * term.1).sum::<f64>();
            let groups = (-reach..=reach)
                .flat_map(|balance| [idle, idle.saturating_sub(1)].map(|ends| counters(balance, ends)));
            self.known_groups.insert(key.clone(), groups.fold(0.0, f64::max));
        }
        self.copies[step as usize] * self.known_groups[&key]
    }

    fn apex_cases(&self, states: u8) -> Vec<ApexCase> {
        let sign = |colour| i64::from(sign(self.route, colour));
        let mut both: Vec<i64> = self.route.end_colours.iter().map(|&[a, b]| sign(a) + sign(b)).collect();
        both.extend(self.route.marked.as_ref().map(|_| 0));
        both.sort_unstable();
        both.dedup();
        let fewer = [(apex::NONE, (0, 0)), (apex::FIRST, (1, sign(false))), (apex::SECOND, (1, sign(true)))];
        let all = fewer.into_iter().chain(both.into_iter().map(|excess| (apex::BOTH, (0, excess))));
        all.filter(|(state, _)| states >> state & 1 == 1).map(|(_, case)| case).collect()
    }
}

fn apex_states(route: &Route) -> Vec<u8> {
    let after = (0..route.len()).scan(1u8 << apex::NONE, |states, vertex| {
        let changes = route.apex_changes(vertex).into_iter().filter(|(from, _)| *states >> from & 1 == 1);
        let unchanged = if route.fixed.contains(&vertex) { 0 } else { *states };
        let odd = u8::from(route.later_edges(vertex).any(|(_, is_marked)| is_marked)) << apex::BOTH;
        *states = changes.fold(unchanged | odd, |states, (_, to)| states | 1 << to);
        Some(*states)
    });
    [1 << apex::NONE].into_iter().chain(after).collect()
}

/// The patterns with this balance: how many, their pairings with `other_ends` more, and their loose ends.
fn terms(
    ways: &Ways,
    cases: &[ApexCase],
    balance: i64,
    other_ends: usize,
) -> impl Iterator<Item = (f64, f64, usize)> {
    cases.iter().flat_map(move |&(apex_end, excess)| {
        let others = other_ends + apex_end;
        (others % 2..ways.0.len()).step_by(2).map(move |loose| {
            (ways.with(loose, balance - excess), pairing::size((loose + others) as u32 / 2) as f64, loose)
        })
    })
}

fn sign(route: &Route, colour: bool) -> i8 {
    i8::from(route.colours.is_some()) * if colour { -1 } else { 1 }
}

/// The number of patterns of some vertices, by their loose ends and then their balance, with 0 in the middle.
struct Ways(Vec<Vec<f64>>);

impl Ways {
    fn new(vertices: &[Vertex]) -> Self {
        let middle = 2 * vertices.len();
        let mut ways = vec![vec![0.0; 2 * middle + 1]; vertices.len() + 1];
        let (mut before, mut low, mut high) = (ways[0].clone(), middle, middle);
        ways[0][middle] = 1.0;
        for (seen, &(weight, least, most)) in vertices.iter().enumerate() {
            let shifted =
                |at: usize, edges: u8| at.wrapping_add_signed(isize::from(weight) * isize::from(edges));
            for loose in (0..=seen).rev() {
                std::mem::swap(&mut before, &mut ways[loose]);
                ways[loose].fill(0.0);
                for edges in least..=most {
                    let row = &mut ways[loose + usize::from(edges == 1)];
                    row[shifted(low, edges)..]
                        .iter_mut()
                        .zip(&before[low..=high])
                        .for_each(|(sum, ways)| *sum += ways);
                }
            }
            (low, high) = (shifted(low, most).min(low), shifted(high, most).max(high));
        }
        Self(ways)
    }

    fn with(&self, loose: usize, balance: i64) -> f64 {
        let row = &self.0[loose];
        usize::try_from(balance + row.len() as i64 / 2)
            .ok()
            .and_then(|at| row.get(at))
            .copied()
            .unwrap_or(0.0)
    }
}

/// The shares of the counted patterns and counters that occur, at every half a frontier's width of steps.
const PATTERNS_FROM_START: [f64; 6] = [0.1, 0.1, 0.17, 0.5, 1.0, 1.0];
const PATTERNS_TO_END: [f64; 6] = [0.05, 0.05, 0.07, 0.13, 0.35, 1.0];
const COUNTERS_FROM_START: [f64; 6] = [0.25, 0.25, 0.4, 0.68, 1.0, 1.0];
const COUNTERS_TO_END: [f64; 6] = [0.1, 0.1, 0.17, 0.33, 0.58, 1.0];

fn curve(points: &[f64; 6], widths: f64) -> f64 {
    let at = (2.0 * widths).min(5.0);
    let index = (at as usize).min(4);
    points[index] + (points[index + 1] - points[index]) * (at - index as f64)
}

/// Roughly, the bits by which a vertex of this degree multiplies the number of tours.
fn growth_bits(degree: usize) -> f64 {
    const BY_DEGREE: [f64; 9] = [0.0, 0.0, 0.0, 0.2, 0.55, 0.8, 1.0, 1.2, 1.4];
    BY_DEGREE[degree.min(8)] + 0.1 * degree.saturating_sub(8).min(30) as f64
}

/// The decimal logarithm of the counters in a layer, for a frontier too wide to plan for. Not used in plans.
pub fn counters_log10(frontier: u64) -> f64 {
    let ends = frontier as f64;
    // Stirling's formula for the pairings when every vertex is a loose end, times the weight of the other patterns.
    (ends / 2.0 * (ends.ln() - 1.0) + 1.3 * ends.sqrt()) / std::f64::consts::LN_10
}
