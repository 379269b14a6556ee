//! What queens and tours share: squares, sizes, picture files and drawings.

mod picture;
mod size;
mod square;
mod svg;
mod text;

pub use picture::{Cell, Picture};
pub use size::{Size, Sizes};
pub use square::{Square, file_name};
pub use svg::Svg;
pub use text::{ReadError, SyntaxError, decode, diagram, quoted};
pub(crate) use text::{Word, numbered_lines};
