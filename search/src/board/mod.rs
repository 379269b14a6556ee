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
pub(crate) use text::numbered_lines;
pub use text::{ReadError, SyntaxError, decode, diagram, quoted};
