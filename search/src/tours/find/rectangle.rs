//! A knight's tour of any rectangle that has one, in time linear in its squares.
//!
//! The board is cut into small blocks, and a search tours the one that holds the start. A corner has only two moves
//! within its block, so a tour that does not end there makes both. Each further block replaces one such move of a
//! neighbour with a detour through all its own squares. Blocks of one size share the same detour.

use std::ops::Range;

use rand_chacha::ChaCha8Rng;

use super::search;
use crate::board::{Size, Square};
use crate::tours::backtrack::Problem;
use crate::tours::reading::Search;
use crate::tours::{Tours, obstacle};

/// The knight's moves in rows and columns. Move `7 - i` undoes move `i`.
const MOVES: [(i32, i32); 8] = [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)];

/// A row and a column, counted from a block's lowest square.
type Offset = (i32, i32);

/// No board 4 high has a detour through a whole block. This one takes half of a block 3 wide, and its mirror image
/// takes the rest.
const HALF_DETOUR: [Offset; 8] = [(0, -1), (1, 1), (3, 2), (2, 0), (0, 1), (2, 2), (3, 0), (2, -2)];

/// The moves at each square of a board or a block, one bit for each of [`MOVES`].
#[derive(Clone, Debug)]
struct Web {
    size: Size,
    moves: Vec<u8>,
}

/// A change to a [`Web`] that takes in a block.
struct Patch {
    cycles: Vec<Vec<Offset>>,
    block: Web,
    /// Moves to add or remove that have a square outside the block.
    seams: Vec<(Offset, Offset)>,
}

impl Web {
    fn new(size: Size) -> Self {
        Self { size, moves: vec![0; size.area() as usize] }
    }

    /// Adds the move between two squares, or removes it if it is there.
    fn toggle(&mut self, a: Offset, b: Offset) {
        for (from, to) in [(a, b), (b, a)] {
            let step = MOVES.iter().position(|&step| step == (to.0 - from.0, to.1 - from.1));
            let square = Square { row: from.0 as u32, col: from.1 as u32 };
            self.moves[self.size.index(square)] ^= 1 << step.expect("paths are made of knight's moves");
        }
    }

    fn apply(&mut self, patch: &Patch, corner: Square) {
        for (row, moves) in (corner.row..).zip(patch.block.moves.chunks(patch.block.size.cols as usize)) {
            let start = self.size.index(Square { row, ..corner });
            self.moves[start..start + moves.len()].copy_from_slice(moves);
        }
        let placed = |(row, col): Offset| (row + corner.row as i32, col + corner.col as i32);
        patch.seams.iter().for_each(|&(a, b)| self.toggle(placed(a), placed(b)));
    }
}

impl Patch {
    /// Toggles every move of `cycles`, each of which closes by itself.
    fn new(size: Size, cycles: Vec<Vec<Offset>>) -> Self {
        let (mut block, mut seams) = (Web::new(size), Vec::new());
        let is_inside = |(row, col): Offset| size.contains(Square { row: row as u32, col: col as u32 });
        for cycle in &cycles {
            for (&a, &b) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
                if is_inside(a) && is_inside(b) { block.toggle(a, b) } else { seams.push((a, b)) }
            }
        }
        Self { cycles, block, seams }
    }

    fn mapped(&self, size: Size, image: impl Fn(Offset) -> Offset) -> Self {
        Self::new(size, self.cycles.iter().map(|cycle| cycle.iter().copied().map(&image).collect()).collect())
    }

    /// Takes in a block to the right of one that is as high.
    fn rightward(size: Size, random: &mut ChaCha8Rng) -> Option<Self> {
        if size.rows == 4 {
            let mirrored = HALF_DETOUR.map(|(row, col)| (3 - row, col));
            return Some(Self::new(size, vec![HALF_DETOUR.to_vec(), mirrored.to_vec()]));
        }
        Some(Self::new(size, vec![detour(size, random)?]))
    }

    /// Takes in a block above one that is as wide.
    fn upward(size: Size, random: &mut ChaCha8Rng) -> Option<Self> {
        let turned = Self::rightward(Size::new(size.cols, size.rows), random)?;
        Some(turned.mapped(size, |(row, col)| (col, row)))
    }

    /// A rightward patch, made to take in a block on the left.
    fn leftward(&self) -> Self {
        let size = self.block.size;
        self.mapped(size, |(row, col)| (row, size.cols as i32 - 1 - col))
    }

    /// An upward patch, made to take in a block below.
    fn downward(&self) -> Self {
        let size = self.block.size;
        self.mapped(size, |(row, col)| (size.rows as i32 - 1 - row, col))
    }
}

/// A tour of a small block: closed, or else from `start` to a square that `may_end` accepts.
fn tour_block(
    size: Size,
    start: Option<Square>,
    may_end: impl Fn(Square) -> bool,
    random: &mut ChaCha8Rng,
) -> Option<Vec<Offset>> {
    let graph = &Tours::on(size).moves().ok()?.neighbours;
    let problem = match start {
        Some(start) => Problem::paths_from(
            graph,
            &[size.index(start) as u32],
            size.squares().map(may_end).collect(),
            &[],
        ),
        None => Problem::cycles_through(graph, 0, &graph[0][..1], &[]),
    };
    let vertices = search::with_restarts(&Search::forwards(problem), random)?;
    Some(
        vertices
            .into_iter()
            .map(|vertex| ((vertex / size.cols) as i32, (vertex % size.cols) as i32))
            .collect(),
    )
}

/// A cycle through a whole block and the two squares of a corner move on its left.
fn detour(size: Size, random: &mut ChaCha8Rng) -> Option<Vec<Offset>> {
    let path =
        tour_block(size, Some(Square { row: 2, col: 0 }), |end| end == Square { row: 1, col: 0 }, random)?;
    Some([&[(0, -1)], &path[..], &[(2, -2)]].concat())
}

/// How one side of the board is cut into blocks.
struct Cuts {
    side: u32,
    /// The block that is toured first.
    first: Range<u32>,
    /// The length of each other block.
    step: u32,
}

impl Cuts {
    /// The first block is at least `least` long where the side allows. It holds `start`, away from any other block.
    fn new(side: u32, least: u32, step: u32, start: u32) -> Self {
        let length = if side < least { side } else { least + (side - least) % step };
        if length == side || start + 1 < length {
            return Self { side, first: 0..length, step };
        }
        let end = side.min((start - 2) / step * step + length + step);
        Self { side, first: end - length - step..end, step }
    }

    /// The rows and the columns of a board that is at least as wide as high.
    fn of_board(size: Size, start: Option<Square>) -> [Self; 2] {
        let (least, step) = match size.rows {
            3 if start.is_none() => (10, 4),
            3 => (7, 4),
            4 => (5, 3),
            _ => (5, 6),
        };
        let Square { row, col } = start.unwrap_or(Square { row: 0, col: 0 });
        [Self::new(size.rows, 5, 6, row), Self::new(size.cols, least, step, col)]
    }

    fn first_length(&self) -> u32 {
        self.first.end - self.first.start
    }

    /// Where each other block starts, outward from the first, with the patch that takes it in.
    fn others<'a>(&self, onward: &'a Patch, back: &'a Patch) -> impl Iterator<Item = (u32, &'a Patch)> {
        let after = (self.first.end..self.side).step_by(self.step as usize);
        let before = (0..self.first.start).step_by(self.step as usize).rev();
        after.map(move |at| (at, onward)).chain(before.map(move |at| (at, back)))
    }
}

/// A closed tour, or an open one from `start`.
fn weave(size: Size, start: Option<Square>, random: &mut ChaCha8Rng) -> Option<Web> {
    let [rows, cols] = Cuts::of_board(size, start);
    let (first, bottom, left) =
        (Size::new(rows.first_length(), cols.first_length()), rows.first.start, cols.first.start);
    let on_board = |at: Square| Square { row: at.row + bottom, col: at.col + left };
    // The corners whose moves other blocks replace.
    let is_hook = |Square { row, col }| {
        let faces_block = |cuts: &Cuts, at| {
            (at == cuts.first.start && at > 0) || (at + 1 == cuts.first.end && at + 1 < cuts.side)
        };
        (faces_block(&cols, col) && (row == bottom || (size.rows == 4 && row == 3)))
            || (faces_block(&rows, row) && col == left)
    };
    let may_end = |at| !is_hook(on_board(at)) && !obstacle::is_inner_of_four(size, on_board(at));
    let start_within = start.map(|at| Square { row: at.row - bottom, col: at.col - left });
    let mut path = tour_block(first, start_within, may_end, random)?;
    path.iter_mut().for_each(|(row, col)| (*row, *col) = (*row + bottom as i32, *col + left as i32));
    let mut web = Web::new(size);
    let closing = start.is_none().then(|| (path[0], path[path.len() - 1]));
    path.windows(2).map(|pair| (pair[0], pair[1])).chain(closing).for_each(|(a, b)| web.toggle(a, b));
    let fill_row = |web: &mut Web, row: u32, rightward: &Patch, leftward: &Patch| {
        cols.others(rightward, leftward).for_each(|(col, patch)| web.apply(patch, Square { row, col }));
    };
    if first.cols < size.cols {
        let rightward = Patch::rightward(Size::new(first.rows, cols.step), random)?;
        fill_row(&mut web, bottom, &rightward, &rightward.leftward());
    }
    if first.rows < size.rows {
        let upward = Patch::upward(Size::new(rows.step, first.cols), random)?;
        let rightward = Patch::rightward(Size::new(rows.step, cols.step), random)?;
        let leftward = rightward.leftward();
        for (row, patch) in rows.others(&upward, &upward.downward()) {
            web.apply(patch, Square { row, col: left });
            fill_row(&mut web, row, &rightward, &leftward);
        }
    }
    Some(web)
}

/// How the board lies relative to the one that is woven.
#[derive(Clone, Copy, Debug)]
struct View {
    size: Size,
    flip_rows: bool,
    flip_cols: bool,
}

impl View {
    fn flip(self, Square { row, col }: Square) -> Square {
        let flipped = |flip: bool, at: u32, side: u32| if flip { side - 1 - at } else { at };
        Square {
            row: flipped(self.flip_rows, row, self.size.rows),
            col: flipped(self.flip_cols, col, self.size.cols),
        }
    }

    fn turn(self, square: Square) -> Square {
        if self.size.rows > self.size.cols { Square { row: square.col, col: square.row } } else { square }
    }
}

/// A constructed tour.
#[derive(Clone, Debug)]
pub(super) struct Weave {
    web: Web,
    view: View,
    start: Square,
    /// The move at the start that is not made first, if the tour is closed.
    closing: u8,
}

impl Weave {
    /// A tour with these ends, which is closed if the board has such a tour. `None` if both are fixed, or if
    /// the board is too small for the construction.
    pub fn build(
        size: Size,
        from: Option<Square>,
        to: Option<Square>,
        random: &mut ChaCha8Rng,
    ) -> Option<Self> {
        let wide = Size::new(size.rows.min(size.cols), size.rows.max(size.cols));
        if wide.rows < 3 || from.and(to).is_some() {
            return None;
        }
        let end = from.or(to).unwrap_or(Square { row: 0, col: 0 });
        let view =
            View { size, flip_rows: end.row > (size.rows - 1) / 2, flip_cols: end.col > (size.cols - 1) / 2 };
        let (start, closed) = (view.turn(view.flip(end)), obstacle::no_closed_tour(size).is_none());
        let web = weave(wide, (!closed).then_some(start), random)?;
        let moves = web.moves[wide.index(start)];
        let mut tour = Self { web, view, start, closing: moves & (moves - 1) };
        if to.is_some() {
            (tour.start, tour.closing) =
                tour.steps().last().map(|(last, back)| (last, tour.web.moves[wide.index(last)] & !back))?;
        }
        Some(tour)
    }

    /// Each square of the web in order, with the move that leads back from it.
    fn steps(&self) -> impl Iterator<Item = (Square, u8)> {
        let next = |&(at, back): &(Square, u8)| {
            let step = (self.web.moves[self.web.size.index(at)] & !back).trailing_zeros();
            let &(rows, cols) = MOVES.get(step as usize)?;
            Some((
                Square { row: at.row.wrapping_add_signed(rows), col: at.col.wrapping_add_signed(cols) },
                0x80 >> step,
            ))
        };
        std::iter::successors(Some((self.start, self.closing)), next).take(self.web.moves.len())
    }

    pub fn squares(&self) -> impl Iterator<Item = Square> {
        self.steps().map(|(square, _)| self.view.flip(self.view.turn(square)))
    }
}
