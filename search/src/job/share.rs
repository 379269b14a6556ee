//! Units for a search tree whose shape is not known in advance.

use std::ops::Range;

/// The units that own a node. The root belongs to them all, and each node deals its units out among its
/// children in order, so that lower units hold earlier leaves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    first: u64,
    width: u64,
}

impl Share {
    /// Few enough that dealing them out cannot overflow, among up to 65,535 children.
    pub const MOST_UNITS: u64 = 1 << 48;

    pub fn all(units: u64) -> Self {
        Self::of(0..units)
    }

    pub fn of(units: Range<u64>) -> Self {
        Self { first: units.start, width: units.end - units.start }
    }

    /// The share of one of `children`. They share units when there are too few to go round.
    pub fn child(self, index: usize, children: usize) -> Self {
        if self.is_one_unit() {
            return self;
        }
        let [from, to] = [index, index + 1].map(|index| self.width * index as u64 / children as u64);
        Self { first: self.first + from, width: (to - from).max(1) }
    }

    /// Like [`child`](Self::child), but one child gets about 15 units in 16, while the others can still have one each.
    pub fn child_beside(self, favourite: usize, index: usize, children: usize) -> Self {
        let each = self.width / (16 * children as u64);
        if each == 0 {
            return self.child(index, children);
        }
        let rest = self.width - each * children as u64;
        let start = |index: usize| each * index as u64 + if index > favourite { rest } else { 0 };
        Self::of(self.first + start(index)..self.first + start(index + 1))
    }

    pub fn is_one_unit(self) -> bool {
        self.width == 1
    }

    /// Whether each of `children` would have units of its own.
    pub fn goes_round(self, children: usize) -> bool {
        self.width >= children as u64
    }

    /// Whether any of `units` has work below this node.
    pub fn meets(self, units: &Range<u64>) -> bool {
        self.first < units.end && units.start < self.first + self.width
    }

    /// The one unit that counts this node itself.
    pub fn owner(self) -> u64 {
        self.first
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn children_get_all_the_units_once_and_in_order() {
        for width in [5, 79, 80, 1001, Share::MOST_UNITS] {
            let parent = Share::of(7..7 + width);
            for favourite in 0..5 {
                let children = (0..5).map(|index| parent.child_beside(favourite, index, 5));
                let end = children.fold(7, |next, child| {
                    assert!(child.first == next && child.width > 0);
                    next + child.width
                });
                assert_eq!(end, 7 + width);
                assert_eq!(parent.child_beside(favourite, favourite, 5).width > width / 2, width >= 80);
            }
        }
    }
}
