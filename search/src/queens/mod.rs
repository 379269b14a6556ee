//! Exhaustive searches for queens that do not attack one another.
//!
//! ```
//! use knightwork_search::Question;
//! use knightwork_search::queens::{Board, Counting, Method};
//!
//! let counts = Question::from(Counting::new(Board::plain(8))).count()?;
//! assert_eq!(counts[0].value, 92u32.into());
//!
//! let board = Board { placed: vec!["b4".parse()?, "d5".parse()?], ..Board::plain(8) };
//! let counts = Question::from(Counting { method: Method::Jump, ..Counting::new(board) }).count()?;
//! assert_eq!(counts[0].value, 2u32.into());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A listing is a stream of lines, which ends when its reader has had enough:
//!
//! ```
//! use knightwork_search::job::{Limits, run_sequentially};
//! use knightwork_search::queens::{Board, Question};
//! use knightwork_search::Simd;
//!
//! let plan = knightwork_search::Question::from(Question::List(Board::plain(4))).plan(&Limits::default())?;
//! let mut lines = Vec::new();
//! run_sequentially(&*plan, Simd::best(), 1, |records| {
//!     lines.extend_from_slice(records);
//!     true
//! })?;
//! assert_eq!(lines, b"2 4 1 3\n3 1 4 2\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod choice;
mod columns;
mod count;
mod files;
mod list;
mod packed;
mod placement;
mod question;
mod solve;
mod split;
mod tightest;
mod turns;

pub(crate) use board::attack;
pub use board::{Board, Diagonal};
pub use files::{Checker, Rejection};
pub use placement::{Fault, Placement};
pub use question::{Counting, Method, Question};
