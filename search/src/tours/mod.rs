//! Tours of a knight or any other leaper, on any board or graph.
//!
//! [`Tours`] says which tours are meant, and can count, list, find or check them on the calling thread.
//! [`Tours::question`] makes a job of a count or a listing, for many threads or machines.
//!
//! ```
//! use knightwork_search::board::{Picture, Size};
//! use knightwork_search::tours::{Counted, Leap, Method, Tours};
//!
//! let board = Tours::on(Size::new(5, 5));
//! assert_eq!(board.count()?, 1728u32.into());
//! assert_eq!(board.clone().from("a1").to("e5").count()?, 56u32.into());
//! assert_eq!(board.counts(Counted::Unique, Method::Auto)?[0].value, 112u32.into());
//!
//! let king = Tours::on(Size::new(3, 3)).leaping([Leap(0, 1), Leap(1, 1)]);
//! assert_eq!(king.closed().count()?, 16u32.into());
//!
//! let ring = Tours::on("...\n.#.\n...".parse::<Picture>()?).closed();
//! let moves = ring.moves()?;
//! let mut lines = Vec::new();
//! ring.list(|tour| {
//!     lines.push(tour.iter().map(|&vertex| moves.name(vertex)).collect::<Vec<_>>().join(" "));
//!     true
//! })?;
//! assert_eq!(lines, ["a1 c2 a3 b1 c3 a2 c1 b3"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backtrack;
mod check;
mod colouring;
mod count;
mod draw;
mod find;
mod graph;
mod list;
mod moves;
mod obstacle;
mod piece;
mod question;
mod reading;
mod records;
mod single;
mod spec;
pub mod sweep;

pub use check::{Checked, Checker, Rejection, Rules};
pub use draw::{draw_counts, draw_tour};
pub use find::{Finding, Tour};
pub use graph::Graph;
pub use moves::Moves;
pub use piece::{Leap, Piece};
pub use question::{Ask, Counted, Method, Question};
pub use records::Listing;
pub use spec::{Board, Tours};

/// The count that a method gives, before it is told what that means.
fn bare_count(value: crate::BigUint) -> crate::job::Count {
    crate::job::Count { index: 0, value, definition: String::new(), work: None, published: None }
}

/// The most squares of a tour that is found or checked: 16384x16384.
pub const MAX_TOUR_SQUARES: u64 = 1 << 28;
