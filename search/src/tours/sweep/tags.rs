//! Counts tours by where they end, in one sweep.
//!
//! An end that is placed on a tagged vertex also leads to a copy of the pattern that carries the vertex's tag. All
//! that comes before is shared, so each class of vertices is tagged at its last one. A tag is written in the high
//! bits of the top slots, where it looks like vertices that have both their edges.

/// The tag of each vertex of a route. A class has the tag of its number plus 1, and 0 is no tag.
#[derive(Default)]
pub struct Tags {
    /// The vertices that have one, ascending, each with its tag.
    tagged: Vec<(u32, u32)>,
    /// The greatest tag.
    pub classes: u32,
}

impl Tags {
    /// Tags the last vertex of each class and, to keep the route symmetric, its `image`.
    pub fn new(class_of: &[Option<u32>], image: impl Fn(u32) -> Option<u32>) -> Self {
        let classes = class_of.iter().flatten().max().map_or(0, |last| last + 1);
        let mut lasts = vec![None; classes as usize];
        for (vertex, class) in (0..).zip(class_of) {
            class.iter().for_each(|&class| lasts[class as usize] = Some(vertex));
        }
        let with_image = |(last, tag): (Option<u32>, u32)| {
            last.into_iter().chain(last.and_then(&image)).map(move |vertex| (vertex, tag))
        };
        let mut tagged: Vec<_> = lasts.into_iter().zip(1..).flat_map(with_image).collect();
        tagged.sort_unstable();
        tagged.dedup();
        Self { tagged, classes }
    }

    /// How many slots of a pattern hold its tag.
    pub fn slots(&self) -> u32 {
        u32::BITS - self.classes.leading_zeros()
    }

    /// The bits of a pattern that hold its tag.
    pub fn mask(&self) -> u64 {
        written((1 << self.slots()) - 1)
    }

    /// The tag of `vertex`, as a pattern carries it.
    pub fn of(&self, vertex: u32) -> Option<u64> {
        let at = self.tagged.binary_search_by_key(&vertex, |&(vertex, _)| vertex).ok()?;
        Some(written(self.tagged[at].1))
    }

    /// The tags that patterns can carry before `step`, 0 among them.
    pub fn before(&self, step: u32) -> Vec<u64> {
        let earlier = self.tagged.iter().take_while(|&&(vertex, _)| vertex < step);
        let mut tags: Vec<u64> = earlier.map(|&(_, tag)| written(tag)).chain([0]).collect();
        tags.sort_unstable();
        tags.dedup();
        tags
    }

    /// The tag that `pattern` carries.
    pub fn read(&self, pattern: u64) -> usize {
        (0..self.slots()).map(|bit| (pattern >> (63 - 2 * bit) & 1) << bit).sum::<u64>() as usize
    }

    /// How many times the tours of one vertex are counted under `tag`.
    pub fn copies(&self, tag: u32) -> usize {
        self.tagged.iter().filter(|&&(_, other)| other == tag).count().max(1)
    }
}

fn written(tag: u32) -> u64 {
    (0..u32::BITS).map(|bit| u64::from(tag >> bit & 1) << (63 - 2 * bit)).sum()
}
