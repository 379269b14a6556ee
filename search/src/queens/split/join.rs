//! Counts the pairs of a near placement and a far one that share no diagonal.
//!
//! Each 16-bit lane of a vector belongs to one set of near columns, and each of its bits to one placement. Going
//! down the far quarter's tree filters the near lists. At a leaf the survivors are sliced into one plane for
//! each diagonal, and a table says which of them a pair of far queens leaves standing. A far placement then
//! costs two look-ups, an AND and a population count, for a whole vector of near placements.
#![allow(unsafe_code)]

use std::ops::Range;

use super::lists::{WORD, Words};
use super::program::{GROUP, GROUP_LEN, Layout, PAIRS, Program};
use super::quarter::{ABSENT, Key, Queens, Set};
use super::vector::{MOST_LANES, Planes, Vector};
use crate::job::{Cancel, RunError};
use crate::queens::board::bits;

/// The most words of each lane that go through a leaf's groups together. Their tables fit the fastest cache.
const MOST_WORDS: usize = 3;

type Table<V> = [V; Layout::MOST_ENTRIES];

/// The near placements that survive the queens down to one node.
#[derive(Default)]
struct Survivors {
    words: Vec<[Key; WORD]>,
    lanes: [Range<usize>; MOST_LANES],
}

impl Survivors {
    #[inline(always)]
    fn lanes(&self) -> [&Words; MOST_LANES] {
        std::array::from_fn(|lane| &self.words[self.lanes[lane].clone()])
    }

    #[inline(always)]
    fn keep<V: Vector>(&mut self, lanes: &[&Words], diagonals: Key) {
        let room = lanes.iter().map(|words| words.len()).sum::<usize>() + 1;
        if self.words.len() < room {
            self.words.resize(room, [ABSENT; WORD]);
        }
        let mut start = 0;
        for (lane, words) in self.lanes.iter_mut().zip(lanes) {
            let keys = self.words[start..].as_flattened_mut();
            let kept = V::filter(words, diagonals, keys);
            keys[kept..kept + WORD].fill(ABSENT);
            *lane = start..start + kept.div_ceil(WORD);
            start = lane.end;
        }
    }
}

/// A thread's working memory.
pub struct Join<V> {
    /// One for each row of a tree.
    survivors: [Survivors; Set::BITS as usize],
    planes: Box<[Planes<V>; MOST_WORDS]>,
    tables: Box<[Table<V>; MOST_WORDS]>,
}

impl<V: Vector> Default for Join<V> {
    fn default() -> Self {
        let (planes, tables) = (Box::new([[V::zeroed(); _]; _]), Box::new([[V::zeroed(); _]; _]));
        Self { survivors: Default::default(), planes, tables }
    }
}

impl<V: Vector> Join<V> {
    /// Sets `counts[p * classes + c]` to the pairs of each of `lists` with class `c` of the twins `p`, or to
    /// `u16::MAX` if there are more. The programs were built for the same columns, and for entries of `V`.
    pub fn count(
        &mut self,
        lists: &[&Words],
        programs: &[&[Program]],
        classes: usize,
        counts: &mut Vec<V>,
        cancel: &Cancel,
    ) -> Result<(), RunError> {
        let lanes = std::array::from_fn(|lane| lists.get(lane).copied().unwrap_or_default());
        counts.clear();
        counts.resize(programs.len() * classes, V::zeroed());
        let mut done = 0;
        for programs in programs.chunk_by(|a, b| a[0].head() == b[0].head()) {
            let counts = &mut counts[done * classes..][..programs.len() * classes];
            V::with_instructions(
                #[inline(always)]
                || self.walk(&lanes, programs, counts, cancel),
            )?;
            done += programs.len();
        }
        Ok(())
    }

    /// The same counts for one set of twins, in 64 bits. The lists are halved until no count reaches `ceiling`.
    pub fn count_wide(
        &mut self,
        (lists, twins): (&[&Words], &[Program]),
        classes: usize,
        ceiling: u16,
        cancel: &Cancel,
    ) -> Result<Vec<u64>, RunError> {
        let mut counts = Vec::new();
        self.count(lists, &[twins], classes, &mut counts, cancel)?;
        let counts: &[u16] = bytemuck::cast_slice(&counts);
        if counts.iter().all(|&count| count < ceiling) {
            return Ok(counts.iter().map(|&count| count.into()).collect());
        }
        if lists.iter().all(|words| words.len() <= 1) {
            return Err(RunError::Overflow("the join of two quarters"));
        }
        let (front, back): (Vec<_>, Vec<_>) =
            lists.iter().map(|words| words.split_at(words.len() / 2)).unzip();
        let front = self.count_wide((&front, twins), classes, ceiling, cancel)?;
        let back = self.count_wide((&back, twins), classes, ceiling, cancel)?;
        Ok(front.iter().zip(back).map(|(front, back)| front + back).collect())
    }

    /// Goes through the tree that `programs` share.
    #[inline(always)]
    fn walk(
        &mut self,
        lists: &[&Words; MOST_LANES],
        programs: &[&[Program]],
        counts: &mut [V],
        cancel: &Cancel,
    ) -> Result<(), RunError> {
        let (tree, classes) = (&programs[0][0], counts.len() / programs.len());
        for (index, node) in tree.nodes.iter().enumerate() {
            let depth = usize::from(node.queens.count);
            let (above, below) = self.survivors.split_at_mut(depth.saturating_sub(1));
            let mut lanes = above.last().map_or(*lists, Survivors::lanes);
            if depth > 0 {
                below[0].keep::<V>(&lanes[..V::LANES], node.queens.key);
                lanes = below[0].lanes();
            }
            if depth < tree.depth {
                continue;
            }
            let (longest, mut done) =
                (lanes[..V::LANES].iter().map(|words| words.len()).max().unwrap_or(0), 0);
            while done < longest {
                cancel.check()?;
                let words = (longest - done).div_ceil((longest - done).div_ceil(MOST_WORDS));
                for (planes, word) in self.planes.iter_mut().zip(done..done + words) {
                    let keys = std::array::from_fn(|lane| lanes[lane].get(word).unwrap_or(&[ABSENT; WORD]));
                    V::slice(&keys, tree.quarter.absence + 1, planes);
                }
                for (twins, counts) in programs.iter().zip(counts.chunks_mut(classes)) {
                    for program in *twins {
                        let leaf = Leaf { program, index, planes: &self.planes, tables: &mut self.tables };
                        leaf.run(words, counts);
                    }
                }
                done += words;
            }
        }
        Ok(())
    }
}

/// One leaf of one program, and some words of the placements that survive it.
struct Leaf<'a, V> {
    program: &'a Program,
    index: usize,
    planes: &'a [Planes<V>; MOST_WORDS],
    tables: &'a mut [Table<V>; MOST_WORDS],
}

impl<V: Vector> Leaf<'_, V> {
    #[inline(always)]
    fn run(self, words: usize, counts: &mut [V]) {
        match words {
            1 => self.run_as::<1>(counts),
            2 => self.run_as::<2>(counts),
            _ => self.run_as::<MOST_WORDS>(counts),
        }
    }

    #[inline(always)]
    fn run_as<const WORDS: usize>(mut self, counts: &mut [V]) {
        let node = &self.program.nodes[self.index];
        let code = &self.program.code[node.start..];
        if usize::from(code[0]) < counts.len() {
            V::with_instructions(
                #[inline(always)]
                || {
                    self.fill_tables::<WORDS>(node.queens);
                    add_groups::<V, WORDS>(code, self.tables, counts);
                },
            );
        }
    }

    /// The columns still open in one row of the tail.
    #[inline(always)]
    fn free(&self, row: usize, head: Queens) -> Set {
        self.program.tail().get(row).map_or(1, |row| row.free(head))
    }

    /// The placements that a queen of the tail attacks, and those that are absent.
    #[inline(always)]
    fn attacked<const WORDS: usize>(&self, row: usize, col: usize) -> [V; WORDS] {
        let absence = [self.program.quarter.absence; 2];
        let [sum, difference] = self.program.tail().get(row).map_or(absence, |row| row.diagonals(col));
        let mut attacked = [V::zeroed(); WORDS];
        for (attacked, planes) in attacked.iter_mut().zip(self.planes) {
            *attacked = planes[sum % planes.len()].or(planes[difference % planes.len()]);
        }
        attacked
    }

    #[inline(always)]
    fn fill_tables<const WORDS: usize>(&mut self, head: Queens) {
        let layout = self.program.layout;
        let mut seconds = [[V::zeroed(); WORDS]; Set::BITS as usize];
        for pair in 0..PAIRS {
            let free = self.free(2 * pair + 1, head);
            for col in bits(free) {
                seconds[col] = self.attacked(2 * pair + 1, col);
            }
            for first in bits(self.free(2 * pair, head)) {
                let attacked = self.attacked::<WORDS>(2 * pair, first);
                for second in bits(free) {
                    for word in 0..WORDS {
                        self.tables[word][layout.entry(pair, first, second)] =
                            attacked[word].nor(seconds[second][word]);
                    }
                }
            }
        }
    }
}

/// The hot loop. It ends at the first class that `counts` has no place for.
#[inline(always)]
fn add_groups<V: Vector, const WORDS: usize>(
    code: &[u16],
    tables: &[Table<V>; MOST_WORDS],
    counts: &mut [V],
) {
    for group in code.chunks_exact(GROUP_LEN) {
        let Some(count) = counts.get_mut(usize::from(group[0])) else { break };
        let mut sum = V::zeroed();
        for table in &tables[..WORDS] {
            let mut standing = [V::zeroed(); GROUP];
            for (standing, offsets) in standing.iter_mut().zip(group[1..].as_chunks::<PAIRS>().0) {
                for (lookup, &offset) in offsets.iter().enumerate() {
                    debug_assert!(
                        usize::from(offset) % size_of::<V>() == 0 && usize::from(offset) < size_of_val(table)
                    );
                    // SAFETY: an offset is the size of `V` times an entry of `Layout`, and so lies in the table.
                    let entry = unsafe { table.as_ptr().byte_add(offset.into()).read() };
                    *standing = if lookup == 0 { entry } else { standing.and(entry) };
                }
            }
            sum = sum.add_ones(standing);
        }
        *count = count.absorb(sum);
    }
}
