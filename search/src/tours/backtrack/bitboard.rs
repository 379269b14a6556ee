//! Partial tours of up to 128 vertices, with one bit a vertex.

use std::ops::{BitAndAssign, BitOrAssign, BitXorAssign};

use num_traits::{PrimInt, WrappingNeg, WrappingSub};

use super::{Links, Partial};
use crate::tours::moves::Neighbours;

/// The kernel for up to 64 vertices.
pub type Narrow = Bitboard<u64, 64, 6>;
/// The kernel for up to 128.
pub type Wide = Bitboard<u128, 128, 7>;

/// A set of vertices.
pub trait Mask: PrimInt + WrappingNeg + WrappingSub + BitAndAssign + BitOrAssign + BitXorAssign {}
impl Mask for u64 {}
impl Mask for u128 {}

/// Everything that a branch changes, small enough to copy.
pub struct State<M, const VERTICES: usize, const PLANES: usize> {
    /// The vertices that still lack an edge.
    alive: M,
    /// Those that have exactly one.
    ends: M,
    /// The ends that are next to their own mate, which they may not join before the last move.
    tied: M,
    /// Bit `i` of each vertex's number of alive neighbours.
    degree: [M; PLANES],
    /// The edges still to take, the closing one aside.
    missing: u32,
    /// The far end of each end's path. A vertex with no edge is its own mate.
    mate: [u8; VERTICES],
}

impl<M: Copy, const VERTICES: usize, const PLANES: usize> Clone for State<M, VERTICES, PLANES> {
    /// Field by field, since as a whole it is large enough to be copied by a call.
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

/// The fast kernel. A mask has `VERTICES` bits, which is 2 to the power of `PLANES`.
#[derive(Clone)]
pub struct Bitboard<M: Copy, const VERTICES: usize, const PLANES: usize> {
    adjacent: [M; VERTICES],
    state: State<M, VERTICES, PLANES>,
    /// Needs no undoing: a slot is written again whenever its edge is taken.
    links: [[u32; 2]; VERTICES],
    vertices: usize,
}

/// The vertices of a mask, lowest first.
pub struct Members<M>(M);

impl<M: Mask> Iterator for Members<M> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        let lowest = (self.0 != M::zero()).then(|| self.0.trailing_zeros());
        self.0 &= self.0.wrapping_sub(&M::one());
        lowest
    }
}

impl<M: Mask, const VERTICES: usize, const PLANES: usize> State<M, VERTICES, PLANES> {
    /// Lowers the degree of each member of `first`, and of each member of `second`.
    #[inline(always)]
    fn lower_degrees(&mut self, first: M, second: M) {
        let (mut borrow, mut twice) = (first ^ second, first & second);
        for plane in &mut self.degree {
            *plane ^= borrow;
            (borrow, twice) = (borrow & *plane | twice, M::zero());
        }
    }

    /// The vertices with 4 alive neighbours or more.
    #[inline(always)]
    fn roomy(&self) -> M {
        self.degree[2..].iter().fold(M::zero(), |any, &plane| any | plane)
    }
}

impl<M: Mask, const VERTICES: usize, const PLANES: usize> Bitboard<M, VERTICES, PLANES> {
    pub const MAX_VERTICES: usize = VERTICES;

    /// An index that the compiler can see to be in bounds.
    fn slot(vertex: u32) -> usize {
        vertex as usize % VERTICES
    }

    fn bit(vertex: u32) -> M {
        M::one() << Self::slot(vertex)
    }

    /// 1 if `vertex` is in `set`, or else 0.
    fn membership(set: M, vertex: u32) -> M {
        set >> Self::slot(vertex) & M::one()
    }

    #[inline(always)]
    fn reachable(&self, vertex: u32) -> M {
        self.adjacent[Self::slot(vertex)]
            & self.state.alive
            & !Self::bit(self.state.mate[Self::slot(vertex)].into())
    }

    /// Takes one edge, without a branch, and gives the ends of the path that it is in.
    #[inline(always)]
    fn take(&mut self, u: u32, v: u32) -> (u32, u32) {
        let state = &mut self.state;
        let (a, b) = (state.mate[Self::slot(u)], state.mate[Self::slot(v)]);
        let (u_full, v_full) = (Self::membership(state.ends, u), Self::membership(state.ends, v));
        self.links[Self::slot(u)][usize::from(u_full.is_one())] = v;
        self.links[Self::slot(v)][usize::from(v_full.is_one())] = u;
        state.alive &= !(state.ends & (Self::bit(u) | Self::bit(v)));
        state.ends ^= Self::bit(u) | Self::bit(v);
        state.lower_degrees(
            self.adjacent[Self::slot(u)] & u_full.wrapping_neg(),
            self.adjacent[Self::slot(v)] & v_full.wrapping_neg(),
        );
        (state.mate[Self::slot(a.into())], state.mate[Self::slot(b.into())]) = (b, a);
        let (a, b) = (a.into(), b.into());
        let tips = Self::bit(a) | Self::bit(b);
        state.tied =
            state.tied & !tips | tips & Self::membership(self.adjacent[Self::slot(a)], b).wrapping_neg();
        state.missing -= 1;
        (a, b)
    }
}

impl<M: Mask, const VERTICES: usize, const PLANES: usize> Partial for Bitboard<M, VERTICES, PLANES> {
    type Mark = State<M, VERTICES, PLANES>;
    type Options = Members<M>;

    fn new(graph: Neighbours) -> Self {
        let (mut adjacent, mut degree) = ([M::zero(); VERTICES], [M::zero(); PLANES]);
        for (vertex, neighbours) in graph.iter().enumerate() {
            adjacent[vertex] = neighbours.iter().fold(M::zero(), |mask, &other| mask | Self::bit(other));
            for (place, plane) in degree.iter_mut().enumerate() {
                *plane |=
                    if neighbours.len() >> place & 1 == 1 { Self::bit(vertex as u32) } else { M::zero() };
            }
        }
        let vertices = graph.len();
        let (alive, missing) = (M::max_value() >> (VERTICES - vertices), vertices as u32 - 1);
        let mate = std::array::from_fn(|vertex| vertex as u8);
        let state = State { alive, ends: M::zero(), tied: M::zero(), degree, missing, mate };
        Self { adjacent, state, links: [[0; 2]; VERTICES], vertices }
    }

    fn taken(&self, vertex: u32) -> &[u32] {
        let is_in = |set: M| usize::from(set & Self::bit(vertex) != M::zero());
        &self.links[Self::slot(vertex)][..is_in(self.state.ends) + 2 * is_in(!self.state.alive)]
    }

    #[inline(always)]
    fn options(&self, vertex: u32) -> Members<M> {
        Members(self.reachable(vertex))
    }

    #[inline(always)]
    fn join(&mut self, mut vertex: u32, mut option: u32) -> bool {
        loop {
            let (a, b) = self.take(vertex, option);
            let state = &mut self.state;
            if state.missing == 0 {
                (self.links[Self::slot(a)][1], self.links[Self::slot(b)][1]) = (b, a);
                (state.alive, state.ends) = (M::zero(), M::zero());
                return state.tied & Self::bit(a) != M::zero();
            }
            let (needs_two, tight) = (!state.ends | state.tied, state.alive & !state.roomy());
            let (ones, twos) = (state.degree[0], state.degree[1]);
            let forced = tight & (!twos | !ones & needs_two);
            if forced == M::zero() {
                return true;
            }
            if forced & !twos & (!ones | needs_two) != M::zero() {
                return false;
            }
            vertex = forced.trailing_zeros();
            option = self.reachable(vertex).trailing_zeros();
        }
    }

    #[inline(always)]
    fn missing(&self) -> usize {
        self.state.missing as usize
    }

    #[inline(always)]
    fn tightest_end(&self) -> u32 {
        let (ends, tied, ones) = (self.state.ends, self.state.tied, self.state.degree[0]);
        let few = ends & !self.state.roomy();
        let two = few & (!ones | tied);
        let or_else = |first: M, second: M| if first != M::zero() { first } else { second };
        or_else(two, or_else(few, ends)).trailing_zeros()
    }

    #[inline(always)]
    fn links(&self) -> &Links {
        &self.links[..self.vertices]
    }

    #[inline(always)]
    fn mark(&self) -> Self::Mark {
        self.state.clone()
    }

    #[inline(always)]
    fn undo(&mut self, mark: &Self::Mark) {
        self.state = mark.clone();
    }
}
