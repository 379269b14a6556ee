//! The depth-first walk over partial tours, which can pause and go on from a cursor.

use crate::job::RunError;
use crate::tours::moves::Neighbours;

/// The two neighbours of each vertex on a cycle.
pub type Links = [[u32; 2]];

/// The vertices of a cycle, from `start` by way of its neighbour `second`.
pub fn cycle(links: &Links, start: u32, second: u32) -> impl Iterator<Item = u32> {
    let (mut here, mut next) = (start, second);
    (0..links.len()).map(move |_| {
        let ([a, b], left) = (links[next as usize], here);
        (here, next) = (next, a ^ b ^ left);
        left
    })
}

/// Disjoint paths that may grow into a cycle through every vertex.
pub trait Partial: Clone {
    /// What [`undo`](Self::undo) needs.
    type Mark;
    /// See [`options`](Self::options).
    type Options: Iterator<Item = u32>;

    /// Nothing taken yet, on a graph of three vertices or more.
    fn new(graph: Neighbours) -> Self;
    /// The vertices that `vertex` is already joined to.
    fn taken(&self, vertex: u32) -> &[u32];
    /// The vertices that `vertex`, which lacks an edge, could be joined to.
    fn options(&self, vertex: u32) -> Self::Options;
    /// Takes one of the options and then every forced move. False at a dead end, which must be undone.
    fn join(&mut self, vertex: u32, option: u32) -> bool;
    /// The edges still to take, the closing one aside.
    fn missing(&self) -> usize;
    /// The end of a path that has the fewest options.
    fn tightest_end(&self) -> u32;
    /// The cycle, once it is complete.
    fn links(&self) -> &Links;
    /// The present state.
    fn mark(&self) -> Self::Mark;
    /// Returns to an earlier state.
    fn undo(&mut self, mark: &Self::Mark);

    /// Whether the cycle is whole.
    #[inline(always)]
    fn is_complete(&self) -> bool {
        self.missing() == 0
    }

    /// Makes sure of an edge, which may be taken already or out of reach. False at a dead end.
    fn require(&mut self, (a, b): (u32, u32)) -> bool {
        let taken = self.taken(a);
        taken.contains(&b) || (taken.len() < 2 && self.options(a).any(|other| other == b) && self.join(a, b))
    }
}

/// Why a walk stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// It stands on a tour.
    Tour,
    /// It has tried as many branches as it was allowed.
    Paused,
    /// There are no more tours.
    Done,
}

struct Frame<P: Partial> {
    mark: P::Mark,
    vertex: u32,
    options: P::Options,
    tried: u16,
}

/// Visits every completion of a partial tour.
pub struct Walk<'a, P: Partial> {
    partial: &'a mut P,
    frames: Vec<Frame<P>>,
    /// Set while a tour that needed no choice is still to be reported.
    given: bool,
    /// How many branches it has tried.
    pub branches: u64,
}

impl<'a, P: Partial> Walk<'a, P> {
    /// `partial` has at least one edge and no dead end.
    pub fn new(partial: &'a mut P) -> Self {
        let mut walk = Self { given: partial.is_complete(), partial, frames: Vec::new(), branches: 0 };
        if !walk.given {
            walk.descend();
        }
        walk
    }

    #[inline(always)]
    fn descend(&mut self) {
        let vertex = self.partial.tightest_end();
        let (mark, options) = (self.partial.mark(), self.partial.options(vertex));
        self.frames.push(Frame { mark, vertex, options, tried: 0 });
    }

    /// Goes on to the next tour, or until [`branches`](Self::branches) reaches `pause_at`.
    #[inline]
    pub fn advance(&mut self, pause_at: u64) -> Step {
        while let Some(frame) = self.frames.last_mut() {
            if self.branches >= pause_at {
                return Step::Paused;
            }
            let Some(option) = frame.options.next() else {
                self.frames.pop();
                continue;
            };
            frame.tried += 1;
            self.branches += 1;
            self.partial.undo(&frame.mark);
            if self.partial.join(frame.vertex, option) {
                if self.partial.is_complete() {
                    return Step::Tour;
                }
                self.descend();
            }
        }
        if std::mem::take(&mut self.given) { Step::Tour } else { Step::Done }
    }

    /// The tour on which it stands.
    pub fn links(&self) -> &Links {
        self.partial.links()
    }

    /// Where it stands: the options tried at each level. Empty if it has nothing left to try.
    pub fn cursor(&self) -> Vec<u8> {
        self.frames.iter().flat_map(|frame| frame.tried.to_le_bytes()).collect()
    }

    /// Takes a new walk to where `cursor` was made.
    pub fn seek(&mut self, cursor: &[u8]) -> Result<(), RunError> {
        let damaged = || RunError::Damaged("a cursor leads to no partial tour".into());
        let (levels, []) = cursor.as_chunks::<2>() else { return Err(damaged()) };
        for (depth, &tried) in levels.iter().enumerate() {
            let frame = self.frames.last_mut().ok_or_else(damaged)?;
            frame.tried = u16::from_le_bytes(tried);
            let latest = frame
                .tried
                .checked_sub(1)
                .map(|skipped| frame.options.nth(skipped.into()).ok_or_else(damaged));
            let latest = latest.transpose()?;
            if depth + 1 < levels.len() {
                if !self.partial.join(frame.vertex, latest.ok_or_else(damaged)?) || self.partial.is_complete()
                {
                    return Err(damaged());
                }
                self.descend();
            }
        }
        Ok(())
    }
}
