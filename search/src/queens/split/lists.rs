//! The near quarter: the keys of its placements, in one list for each set of columns.

use super::grow::{Grower, KEYS};
use super::quarter::{ABSENT, Key, Quarter, Set};
use super::vector::Vector;
use crate::job::{Cancel, RunError};

/// The keys that one lane of a vector holds.
pub const WORD: usize = 16;

/// Keys in whole words, the last of them padded with [`ABSENT`].
pub type Words = [[Key; WORD]];

#[derive(Default)]
pub struct Lists {
    lists: Vec<Vec<Key>>,
}

impl Lists {
    /// Fills one list for each of `wanted`, with the placements of all of `twins`.
    pub fn build<V: Vector>(
        &mut self,
        twins: &[Quarter],
        wanted: &[Set],
        grower: &mut Grower,
        cancel: &Cancel,
    ) -> Result<(), RunError> {
        // The list after the last takes what is not wanted, which is quicker than to ask.
        self.lists.resize_with(wanted.len() + 1, Vec::new);
        for list in &mut self.lists {
            // Capacity is kept for the next unit only while it is near to what was used.
            list.shrink_to(2 * list.len().max(WORD));
            list.clear();
        }
        let (places, paths) = (twins[0].places(wanted), Vec::from_iter(twins.iter().zip(0..)));
        grower.grow::<V, KEYS>([(0, 0)], &paths, cancel, |grown| {
            for (&[cols, _], key) in grown.tags.iter().zip(grown.keys()) {
                self.lists[usize::from(places[usize::from(cols)])].push(key);
            }
            self.lists[wanted.len()].clear();
        })?;
        self.lists.iter_mut().for_each(|list| list.resize(list.len().next_multiple_of(WORD), ABSENT));
        Ok(())
    }

    pub fn words(&self, place: usize) -> &Words {
        self.lists[place].as_chunks().0
    }
}
