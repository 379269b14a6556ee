//! Finds one tour: by construction on a knight's rectangle, and otherwise by search.

mod rectangle;
mod rotation;
mod search;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::rectangle::Weave;
use super::backtrack::MAX_VERTICES;
use super::moves::FixedEnds;
use super::reading::Search;
use super::spec::invalid;
use super::{MAX_TOUR_SQUARES, Moves, Tours, obstacle};
use crate::board::{Size, Square, SyntaxError};
use crate::job::PlanError;

#[derive(Clone, Debug)]
enum Route {
    Built(Weave),
    Searched(Moves, Vec<u32>),
}

/// One tour. A constructed one takes a byte a square.
#[derive(Clone, Debug)]
pub struct Tour(Route);

impl Tour {
    /// Its squares in order, unless it is a tour of a graph.
    pub fn squares(&self) -> Option<Box<dyn Iterator<Item = Square> + '_>> {
        Some(match &self.0 {
            Route::Built(weave) => Box::new(weave.squares()),
            Route::Searched(moves, vertices) => {
                let squares = moves.squares()?;
                Box::new(vertices.iter().map(|&vertex| squares[vertex as usize]))
            }
        })
    }

    /// The names of its squares, or the labels of its vertices, in order.
    pub fn names(&self) -> Box<dyn Iterator<Item = String> + '_> {
        match &self.0 {
            Route::Built(weave) => Box::new(weave.squares().map(String::from)),
            Route::Searched(moves, vertices) => Box::new(vertices.iter().map(|&vertex| moves.name(vertex))),
        }
    }
}

/// The result of looking for a tour.
#[derive(Clone, Debug)]
pub enum Finding {
    /// Here is one.
    Found(Tour),
    /// There is none, for this reason.
    NoneExists(String),
    /// The search reached its limit, which proves nothing.
    GaveUp,
}

fn square_on(size: Size, name: &Option<String>) -> Result<Option<Square>, PlanError> {
    let square =
        name.as_deref().map(str::parse).transpose().map_err(|SyntaxError(reason)| invalid(reason))?;
    match square {
        Some(square) if !size.contains(square) => {
            Err(invalid(format!("{square} is not a square of this board")))
        }
        _ => Ok(square),
    }
}

impl Tours {
    /// Looks for one of these tours. The same seed gives the same result.
    ///
    /// ```
    /// use knightwork_search::board::Size;
    /// use knightwork_search::tours::{Finding, Tours};
    ///
    /// let Finding::Found(tour) = Tours::on(Size::new(100, 100)).closed().from("e4").find(0)? else { panic!() };
    /// assert_eq!(tour.names().next().as_deref(), Some("e4"));
    /// assert_eq!(tour.names().count(), 10_000);
    /// assert!(matches!(Tours::on(Size::new(7, 7)).closed().find(0)?, Finding::NoneExists(_)));
    /// # Ok::<(), knightwork_search::job::PlanError>(())
    /// ```
    pub fn find(&self, seed: u64) -> Result<Finding, PlanError> {
        self.validate()?;
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        if let Some(size) = self.board.whole().filter(|_| self.piece.is_knight()) {
            let [from, to] = [square_on(size, &self.from)?, square_on(size, &self.to)?];
            if let Some(reason) = obstacle::on_rectangle(self, size, [from, to.filter(|_| to != from)]) {
                return Ok(Finding::NoneExists(reason));
            }
            if size.area() > MAX_TOUR_SQUARES {
                return Err(PlanError::TooLarge(format!("a tour may have up to {MAX_TOUR_SQUARES} squares")));
            }
            if let Some(weave) = Weave::build(size, from, to, random) {
                return Ok(Finding::Found(Tour(Route::Built(weave))));
            }
        }
        let moves = self.moves()?;
        let ends = moves.ends(self)?;
        if let Some(reason) = obstacle::find(self, &moves, ends) {
            return Ok(Finding::NoneExists(reason));
        }
        Ok(match self.search(&moves, ends, random) {
            Ok(vertices) => Finding::Found(Tour(Route::Searched(moves, vertices))),
            Err(failure) => failure,
        })
    }

    /// Tries each way of searching, the quickest first.
    fn search(&self, moves: &Moves, ends: FixedEnds, random: &mut ChaCha8Rng) -> Result<Vec<u32>, Finding> {
        let rotate = |random: &mut ChaCha8Rng| rotation::find(moves, self.closed, ends, random);
        match moves.vertices() {
            1 => return Ok(vec![0]),
            2..=MAX_VERTICES => {}
            _ => return rotate(random).ok_or(Finding::GaveUp),
        }
        let search = &Search::new(self, moves, ends, !self.has_fixed_end());
        // A tour that this finds is the same for every seed, so it is only a last resort.
        let unseeded = match search::to_the_end(search, search::QUICK_WORK) {
            Err(Finding::NoneExists(reason)) => return Err(Finding::NoneExists(reason)),
            other => other.ok(),
        };
        let found = search::with_restarts(search, random).or(unseeded).or_else(|| rotate(random));
        found.map_or_else(|| search::to_the_end(search, search::FULL_WORK), Ok)
    }
}
