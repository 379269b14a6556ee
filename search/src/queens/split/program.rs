//! The far quarter: its placements as a tree on the first rows, and as table look-ups on the rest.

use super::quarter::{Quarter, Queens, Row, Set, complete};
use crate::job::{Cancel, RunError};

/// The pairs of rows that are left to look-ups.
pub const PAIRS: usize = 2;
const TAIL: usize = 2 * PAIRS;

/// The placements that are counted in one step.
pub const GROUP: usize = 3;

/// A group's class, and its look-ups.
pub const GROUP_LEN: usize = 1 + GROUP * PAIRS;

/// The class that ends each leaf's groups.
const END: u16 = u16::MAX;

/// Where the entries of a leaf's table are. Entry 0 is empty, and pads a group.
#[derive(Clone, Copy)]
pub struct Layout {
    pub width: usize,
}

impl Layout {
    pub const MOST_ENTRIES: usize = Self { width: Set::BITS as usize }.entry(PAIRS, 0, 0);

    /// The entry for queens in two columns of one of the tail's pairs of rows.
    #[inline(always)]
    pub const fn entry(self, pair: usize, first: usize, second: usize) -> usize {
        1 + (pair * self.width + first) * self.width + second
    }
}

/// A placement on the first rows.
pub struct Node {
    pub queens: Queens,
    /// For a leaf, where its groups start in the code.
    pub start: usize,
}

pub struct Program {
    pub quarter: Quarter,
    /// The rows before this are the tree's.
    pub depth: usize,
    pub layout: Layout,
    /// In preorder. Programs for the same columns with the same [`head`](Self::head) have the same placements here.
    pub nodes: Vec<Node>,
    /// Each leaf's groups, in order of class. A group is its class, which is the place of its set of columns,
    /// then the byte offsets of the two entries of each of its placements.
    pub code: Vec<u16>,
    pub is_empty: bool,
}

impl Program {
    /// The placements of each of `twins` on the sets of columns `wanted`, for tables with entries of `V`.
    pub fn build_each<V>(
        twins: Vec<Quarter>,
        wanted: &[Set],
        cancel: &Cancel,
    ) -> Result<Vec<Self>, RunError> {
        twins.into_iter().map(|quarter| Self::build(quarter, wanted, size_of::<V>(), cancel)).collect()
    }

    fn build(
        quarter: Quarter,
        wanted: &[Set],
        entry_bytes: usize,
        cancel: &Cancel,
    ) -> Result<Self, RunError> {
        let depth = quarter.rows.len().saturating_sub(TAIL);
        let layout = Layout { width: quarter.width.max(1) };
        let mut program =
            Self { quarter, depth, layout, nodes: Vec::new(), code: Vec::new(), is_empty: true };
        let (places, mut found, mut code) = (program.quarter.places(wanted), Vec::new(), Vec::new());
        let (mut nodes, mut cursors) = (Vec::new(), vec![0; wanted.len()]);
        for queens in program.quarter.heads(depth, wanted) {
            nodes.push(Node { queens, start: code.len() });
            if usize::from(queens.count) == depth {
                cancel.check()?;
                found.clear();
                complete(program.tail(), Queens { path: 0, ..queens }, &mut |queens| {
                    let class = places[usize::from(queens.cols)];
                    if usize::from(class) < wanted.len() {
                        found.push((class, queens.path));
                    }
                });
                program.is_empty &= found.is_empty();
                program.encode_leaf(&found, entry_bytes, &mut cursors, &mut code);
            }
        }
        code.shrink_to_fit();
        Ok(Self { nodes, code, ..program })
    }

    pub fn head(&self) -> &[Row] {
        &self.quarter.rows[..self.depth]
    }

    pub fn tail(&self) -> &[Row] {
        &self.quarter.rows[self.depth..]
    }

    /// Sorts the tails `found` by class, straight into their groups. A short tail is filled out with rows whose
    /// column is 0.
    fn encode_leaf(
        &self,
        found: &[(u16, u32)],
        entry_bytes: usize,
        cursors: &mut [usize],
        code: &mut Vec<u16>,
    ) {
        let missing_rows = TAIL - self.tail().len();
        cursors.fill(0);
        found.iter().for_each(|&(class, _)| cursors[usize::from(class)] += 1);
        let mut slots = 0;
        for cursor in cursors.iter_mut() {
            slots += std::mem::replace(cursor, slots).next_multiple_of(GROUP);
        }
        let start = code.len();
        code.resize(start + slots / GROUP * GROUP_LEN, 0);
        for &(class, path) in found {
            let slot = cursors[usize::from(class)];
            cursors[usize::from(class)] += 1;
            let col = |row: usize| (path << (4 * missing_rows) >> (4 * (TAIL - 1 - row)) & 15) as usize;
            let group = &mut code[start + slot / GROUP * GROUP_LEN..][..GROUP_LEN];
            group[0] = class;
            for (pair, offset) in group[1 + slot % GROUP * PAIRS..][..PAIRS].iter_mut().enumerate() {
                *offset = (self.layout.entry(pair, col(2 * pair), col(2 * pair + 1)) * entry_bytes) as u16;
            }
        }
        code.push(END);
    }
}
