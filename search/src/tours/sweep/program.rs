//! The patterns that one group goes through in a pass, and the links between them.

use super::pairing::size;
use super::pass::{Step, loose, scramble};

const NONE: u32 = u32::MAX;

/// Numbers distinct patterns in the order in which they come.
///
/// A library map would clear its whole capacity for each of many tiny groups, and takes twice as long.
#[derive(Default)]
struct Numbering {
    table: Vec<u32>,
    shift: u32,
}

impl Numbering {
    fn reset(&mut self, most: usize) {
        let size = (2 * most + 2).next_power_of_two();
        self.table.clear();
        self.table.resize(size, NONE);
        self.shift = 64 - size.trailing_zeros();
    }

    /// The entry that has the index of `pattern` in `patterns`, or the empty one where it belongs.
    #[inline(always)]
    fn entry(&mut self, patterns: &[u64], pattern: u64) -> &mut u32 {
        let mut at = (scramble(pattern) >> self.shift) as usize;
        while patterns.get(self.table[at] as usize).is_some_and(|&other| other != pattern) {
            at = (at + 1) & (self.table.len() - 1);
        }
        &mut self.table[at]
    }

    #[inline(always)]
    fn number(&mut self, patterns: &mut Vec<u64>, pattern: u64) -> u32 {
        let entry = self.entry(patterns, pattern);
        if *entry == NONE {
            *entry = patterns.len() as u32;
            patterns.push(pattern);
        }
        *entry
    }
}

/// A choice that leads to a pattern.
#[derive(Clone, Copy, Default)]
pub struct Link {
    /// The two ends that it connects.
    pub ends: u64,
    /// The index of the pattern that it comes from.
    pub source: u32,
    /// The next link to the same pattern.
    next: u32,
}

/// The patterns between two steps.
#[derive(Default)]
pub struct Layer {
    /// All that were reached.
    pub patterns: Vec<u64>,
    /// The indices of those that lead on to the end of the pass.
    pub kept: Vec<u32>,
    /// Where the block of each kept pattern starts.
    pub offsets: Vec<usize>,
    /// The counters in all those blocks.
    pub counters: usize,
    first_links: Vec<u32>,
    links: Vec<Link>,
}

impl Layer {
    /// The links that lead to a pattern.
    #[inline(always)]
    pub fn links(&self, pattern: u32) -> impl Iterator<Item = &Link> {
        let first = self.links.get(self.first_links[pattern as usize] as usize);
        std::iter::successors(first, |link| self.links.get(link.next as usize))
    }

    /// Whether a pattern leads on to the end of the pass.
    #[inline(always)]
    pub fn is_kept(&self, pattern: u32) -> bool {
        self.offsets[pattern as usize] != usize::MAX
    }

    /// Where the block of a kept pattern is.
    #[inline(always)]
    pub fn block(&self, pattern: u32) -> std::ops::Range<usize> {
        let start = self.offsets[pattern as usize];
        start..start + block_size(self.patterns[pattern as usize])
    }

    #[inline(always)]
    fn keep(&mut self, wanted: &[bool]) {
        self.kept.clear();
        self.kept.extend((0..).zip(wanted).filter_map(|(index, &wanted)| wanted.then_some(index)));
        self.offsets.clear();
        self.offsets.resize(wanted.len(), usize::MAX);
        self.counters = 0;
        for &index in &self.kept {
            self.offsets[index as usize] = self.counters;
            self.counters = self.counters.saturating_add(block_size(self.patterns[index as usize]));
        }
    }
}

/// The number of counters that a pattern has.
#[inline(always)]
pub fn block_size(pattern: u64) -> usize {
    usize::try_from(size(loose(pattern).count_ones() / 2)).unwrap_or(usize::MAX)
}

/// The work of one group, planned on patterns alone. Its buffers serve one group after another.
#[derive(Default)]
pub struct Program {
    /// The inputs, and then what follows each step.
    pub layers: Vec<Layer>,
    numbering: Numbering,
    candidates: Vec<(u64, Link)>,
    wanted: Vec<bool>,
    bounds: [Vec<u128>; 2],
}

impl Program {
    /// Plans `steps` from distinct `inputs`. Given the patterns that can `finish`, it keeps only the way to them,
    /// with any of `tags`.
    #[inline(always)]
    pub fn plan(
        &mut self,
        steps: &[Step],
        inputs: impl Iterator<Item = u64>,
        finish: Option<&[u64]>,
        tags: &[u64],
    ) {
        self.layers.resize_with(steps.len() + 1, Layer::default);
        self.layers[0].patterns.clear();
        self.layers[0].patterns.extend(inputs);
        for (index, step) in steps.iter().enumerate() {
            self.advance(index, step);
        }
        let outputs = &self.layers[steps.len()].patterns;
        self.wanted.clear();
        self.wanted.resize(outputs.len(), finish.is_none());
        for pattern in
            tags.iter().flat_map(|tag| finish.unwrap_or_default().iter().map(move |pattern| pattern | tag))
        {
            if let Some(wanted) = self.wanted.get_mut(*self.numbering.entry(outputs, pattern) as usize) {
                *wanted = true;
            }
        }
        for index in (1..=steps.len()).rev() {
            self.layers[index].keep(&self.wanted);
            self.wanted.clear();
            self.wanted.resize(self.layers[index - 1].patterns.len(), false);
            for &pattern in &self.layers[index].kept {
                self.layers[index].links(pattern).for_each(|link| self.wanted[link.source as usize] = true);
            }
        }
        self.layers[0].keep(&self.wanted);
    }

    #[inline(always)]
    fn advance(&mut self, index: usize, step: &Step) {
        let mut found = 0;
        for (source, &pattern) in (0..).zip(&self.layers[index].patterns) {
            let choices = step.choices_for(pattern);
            make_room(&mut self.candidates, found + choices.len());
            for choice in choices {
                let (next, allowed) = step.forward(choice, pattern);
                self.candidates[found] = (next, Link { ends: choice.ends, source, next: NONE });
                found += usize::from(allowed);
            }
        }
        let layer = &mut self.layers[index + 1];
        layer.patterns.clear();
        layer.links.clear();
        layer.first_links.clear();
        layer.first_links.resize(found, NONE);
        self.numbering.reset(found);
        for (at, &(pattern, link)) in (0..).zip(&self.candidates[..found]) {
            let target = self.numbering.number(&mut layer.patterns, pattern);
            layer
                .links
                .push(Link { next: std::mem::replace(&mut layer.first_links[target as usize], at), ..link });
        }
    }

    /// Given a bound on the sum of each input's counters, a bound on every counter of the pass, saturating.
    ///
    /// A map sends each counter to one place at most, so a block's sum is at most that of the blocks linked to it.
    #[inline(always)]
    pub fn bound(&mut self, inputs: impl Iterator<Item = u128>) -> u128 {
        let [before, after] = &mut self.bounds;
        before.clear();
        before.extend(inputs);
        let mut greatest = before.iter().copied().max().unwrap_or(0);
        for layer in &self.layers[1..] {
            make_room(after, layer.patterns.len());
            for &pattern in &layer.kept {
                let sum = layer
                    .links(pattern)
                    .fold(0u128, |sum, link| sum.saturating_add(before[link.source as usize]));
                after[pattern as usize] = sum;
                greatest = greatest.max(sum);
            }
            std::mem::swap(before, after);
        }
        greatest
    }

    /// Replaces `patterns` by those from which `steps` lead to any of them.
    #[inline(always)]
    pub fn trace_back(&mut self, steps: &[Step], patterns: &mut Vec<u64>) {
        for step in steps.iter().rev() {
            let mut found = 0;
            for choice in step.choices() {
                make_room(&mut self.candidates, found + patterns.len());
                for &next in patterns.iter() {
                    let (pattern, allowed) = step.backward(choice, next);
                    self.candidates[found].0 = pattern;
                    found += usize::from(allowed);
                }
            }
            patterns.clear();
            self.numbering.reset(found);
            for &(pattern, _) in &self.candidates[..found] {
                self.numbering.number(patterns, pattern);
            }
        }
    }
}

#[inline(always)]
fn make_room<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if buffer.len() < len {
        buffer.resize(len + len / 4, T::default());
    }
}
