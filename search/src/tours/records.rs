//! Tours as they travel to their reader: each vertex in one byte or, if that is too few, in two, the lower first.

use super::Moves;
use super::backtrack::Links;
use super::reading::Search;
use crate::job::RunError;

const BYTE_VALUES: usize = 256;

/// Each step along a tour waits for the load before it, so this many tours are followed side by side.
const LANES: usize = 4;

fn bytes_per_vertex(vertices: usize) -> usize {
    // One value is kept for the extra vertex of an open tour.
    if vertices < BYTE_VALUES { 1 } else { 2 }
}

/// Writes the records of one task.
pub(super) struct Records<'a> {
    search: &'a Search,
    record_bytes: usize,
    count: usize,
    written: Vec<u8>,
    /// For each tour that is not written yet, its first move, and each vertex's two neighbours xored together.
    moves: [(u8, u8); LANES],
    neighbours: [[u8; BYTE_VALUES]; LANES],
    waiting: usize,
}

impl<'a> Records<'a> {
    pub fn new(search: &'a Search) -> Self {
        Self {
            search,
            record_bytes: search.length() * bytes_per_vertex(search.length()),
            count: 0,
            written: Vec::new(),
            moves: [(0, 0); LANES],
            neighbours: [[0; BYTE_VALUES]; LANES],
            waiting: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        self.count * self.record_bytes
    }

    /// Adds a tour that was found under `root`.
    #[inline]
    pub fn push(&mut self, links: &Links, root: usize) {
        self.count += 1;
        if bytes_per_vertex(self.search.length()) > 1 {
            let tour = self.search.read(links, root);
            return self.written.extend(tour.flat_map(|vertex| (vertex as u16).to_le_bytes()));
        }
        let (start, second) = self.search.first_move(links, root);
        self.moves[self.waiting] = (start as u8, second as u8);
        for (both, [a, b]) in self.neighbours[self.waiting].iter_mut().zip(links) {
            *both = (a ^ b) as u8;
        }
        self.waiting += 1;
        if self.waiting == LANES {
            self.write_waiting();
        }
    }

    fn write_waiting(&mut self) {
        let (start, length, mut moves) = (self.written.len(), self.record_bytes, self.moves);
        self.written.resize(start + LANES * length, 0);
        let mut rest = &mut self.written[start..];
        let mut tours: [&mut [u8]; LANES] = std::array::from_fn(|_| {
            let tour;
            (tour, rest) = std::mem::take(&mut rest).split_at_mut(length);
            tour
        });
        for step in 0..length {
            for (((here, next), neighbours), tour) in moves.iter_mut().zip(&self.neighbours).zip(&mut tours) {
                tour[step] = *here;
                (*here, *next) = (*next, neighbours[usize::from(*next)] ^ *here);
            }
        }
        self.written.truncate(start + std::mem::take(&mut self.waiting) * length);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.write_waiting();
        self.written
    }
}

/// Reads the records of a listing.
#[derive(Clone, Debug)]
pub struct Listing {
    tour: Vec<u32>,
}

impl Listing {
    /// For the tours that run on `moves`.
    pub fn new(moves: &Moves) -> Self {
        Self { tour: vec![0; moves.vertices()] }
    }

    /// The length of each record.
    pub fn record_bytes(&self) -> usize {
        self.tour.len() * bytes_per_vertex(self.tour.len())
    }

    /// The vertices of the tour in one record.
    #[inline]
    pub fn read(&mut self, record: &[u8]) -> Result<&[u32], RunError> {
        let (vertices, mut is_sound) = (self.tour.len() as u32, record.len() == self.record_bytes());
        let mut set = |(slot, vertex): (&mut u32, u32)| {
            *slot = vertex;
            is_sound &= vertex < vertices;
        };
        match bytes_per_vertex(self.tour.len()) {
            1 => self.tour.iter_mut().zip(record.iter().map(|&byte| byte.into())).for_each(set),
            _ => {
                let pairs = record.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair).into());
                self.tour.iter_mut().zip(pairs).for_each(&mut set);
            }
        }
        if is_sound {
            Ok(&self.tour)
        } else {
            Err(RunError::Damaged("a record is not a tour of this board".into()))
        }
    }
}
