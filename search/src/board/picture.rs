//! Boards drawn in text files.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{ReadError, Size, Square, diagram, numbered_lines, quoted};

/// What a picture shows on one square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// `.`
    Free,
    /// `#`: a hole, or a blocked square.
    Blocked,
    /// `Q`
    Queen,
}

impl Cell {
    fn read(symbol: char) -> Option<Self> {
        match symbol {
            '.' => Some(Self::Free),
            '#' => Some(Self::Blocked),
            'Q' | 'q' => Some(Self::Queen),
            _ => None,
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Free => ".",
            Self::Blocked => "#",
            Self::Queen => "Q",
        })
    }
}

/// A board as a file draws it, top row first.
///
/// A line of cells and separators is a row, and other lines above or below the rows are titles.
///
/// ```
/// use knightwork_search::board::{Cell, Picture, Size};
///
/// let picture: Picture = "My board\n. . #\nq . .\n".parse()?;
/// assert_eq!(picture.size(), Size::new(2, 3));
/// assert!(picture.squares(Cell::Queen).map(|square| square.to_string()).eq(["a1"]));
/// assert_eq!(picture.to_string(), "..#\nQ..\n");
/// # Ok::<(), knightwork_search::board::ReadError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Picture {
    size: Size,
    cells: Vec<Cell>,
}

impl Picture {
    /// The most rows, and the most columns, that a file may have.
    pub const MAX_SIDE: usize = 1000;
    /// The longest file that is read.
    pub const MAX_BYTES: usize = 8 << 20;

    /// The picture that has `cell` on each square.
    pub fn from_fn(size: Size, cell: impl FnMut(Square) -> Cell) -> Self {
        Self { size, cells: size.squares().map(cell).collect() }
    }

    /// Its rows and columns.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What is on `square`, or `None` off the board.
    pub fn get(&self, square: Square) -> Option<Cell> {
        self.size.contains(square).then(|| self.cells[self.size.index(square)])
    }

    /// Its cells, with its ranks and files named.
    pub fn diagram(&self) -> String {
        diagram(self.size, |square| self.cells[self.size.index(square)])
    }

    /// The squares that show `cell`, lowest first.
    pub fn squares(&self, cell: Cell) -> impl Iterator<Item = Square> {
        self.size.squares().filter(move |&square| self.get(square) == Some(cell))
    }
}

fn is_delimiter(symbol: char) -> bool {
    matches!(symbol, ',' | ';' | '\t')
}

fn is_separator(symbol: char) -> bool {
    symbol.is_whitespace() || is_delimiter(symbol) || matches!(symbol, '|' | '"' | '\u{feff}' | '\u{200b}')
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl Line<'_> {
    /// Each character that is no separator, after its column.
    fn symbols(self) -> impl Iterator<Item = (usize, char)> {
        (1..).zip(self.text.chars()).filter(|&(_, symbol)| !is_separator(symbol))
    }

    fn strangers(self) -> impl Iterator<Item = (usize, char)> {
        self.symbols().filter(|&(_, symbol)| Cell::read(symbol).is_none())
    }

    fn is_row(self) -> bool {
        self.strangers().next().is_none()
    }

    /// Whether this is more likely a mistyped row than a title. Dropping a row would change the answer.
    fn resembles_row(self, width: usize) -> bool {
        let (length, strangers) = (self.symbols().count(), self.strangers().count());
        let kinds: HashSet<char> = self.strangers().map(|(_, symbol)| symbol).collect();
        let mut opening = self.symbols().map(|(_, symbol)| symbol).skip_while(|&symbol| symbol == '#');
        matches!(opening.next(), Some('.' | '…'))
            || (length == width && strangers < length && kinds.len() <= 2)
            || (length.abs_diff(width) <= 2 && strangers * 4 <= length)
    }

    fn stranger_error(self) -> ReadError {
        let (column, symbol) = self.strangers().next().unwrap_or((1, ' '));
        let symbol = quoted(&symbol.to_string());
        self.error(
            column,
            format!("{symbol} is not a cell: use . for a square, # for a hole and Q for a queen"),
        )
    }

    /// The column of each cell that follows an empty field of a spreadsheet, after its place in the row.
    fn gaps(self) -> Vec<(usize, usize)> {
        let (mut gaps, mut cells, mut delimiters) = (Vec::new(), 0, 1);
        for (column, symbol) in (1..).zip(self.text.chars()) {
            if is_delimiter(symbol) {
                delimiters += 1;
            } else if !is_separator(symbol) {
                gaps.extend((delimiters > 1).then_some((cells, column)));
                (cells, delimiters) = (cells + 1, 0);
            }
        }
        gaps
    }

    fn error(self, column: usize, reason: impl Into<String>) -> ReadError {
        ReadError::new(self.number, column, reason)
    }

    /// Refuses a row that does not line up with the first.
    fn check_against(self, first: Self) -> Result<(), ReadError> {
        if !self.is_row() {
            return Err(self.stranger_error());
        }
        let (width, length) = (first.symbols().count(), self.symbols().count());
        if length != width {
            let end = self.text.trim_end().chars().count() + 1;
            let column = self.symbols().nth(width).map_or(end, |(column, _)| column);
            let reason =
                format!("this row has {length} cells, and the one on line {} has {width}", first.number);
            return Err(self.error(column, reason));
        }
        for (line, other) in [(self, first), (first, self)] {
            let shared: HashSet<usize> = other.gaps().into_iter().map(|(place, _)| place).collect();
            if let Some((_, column)) = line.gaps().into_iter().find(|(place, _)| !shared.contains(place)) {
                return Err(line.error(column, "the cell before this one is empty: use . or #"));
            }
        }
        Ok(())
    }
}

/// The lines from the first row to the last, once those around them are known to be titles.
fn rows<'a>(lines: &'a [Line<'a>]) -> Result<&'a [Line<'a>], ReadError> {
    let is_row = |line: &Line| line.is_row();
    let (Some(first), Some(last)) = (lines.iter().position(is_row), lines.iter().rposition(is_row)) else {
        let likeliest =
            lines.iter().min_by_key(|line| line.strangers().count() * 100 / line.symbols().count());
        let empty = || ReadError::new(1, 1, "there is no board: the file is empty");
        return Err(likeliest.map_or_else(empty, |line| line.stranger_error()));
    };
    let width = lines[first].symbols().count();
    if width.max(last - first + 1) > Picture::MAX_SIDE {
        let reason = format!("a picture may have up to {} rows and as many columns", Picture::MAX_SIDE);
        return Err(lines[first].error(1, reason));
    }
    match lines[..first].iter().chain(&lines[last + 1..]).find(|title| title.resembles_row(width)) {
        Some(mistyped) => Err(mistyped.stranger_error()),
        None => Ok(&lines[first..=last]),
    }
}

impl FromStr for Picture {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        if text.len() > Self::MAX_BYTES {
            return Err(ReadError::new(
                1,
                1,
                format!("a picture may take up to {} MiB", Self::MAX_BYTES >> 20),
            ));
        }
        let lines: Vec<Line> = numbered_lines(text)
            .map(|(number, text)| Line { number, text })
            .filter(|line| line.symbols().next().is_some())
            .collect();
        let rows = rows(&lines)?;
        rows.iter().try_for_each(|row| row.check_against(rows[0]))?;
        let symbols = rows.iter().rev().flat_map(|row| row.symbols());
        let cells: Vec<Cell> = symbols.filter_map(|(_, symbol)| Cell::read(symbol)).collect();
        Ok(Self { size: Size::new(rows.len() as u32, (cells.len() / rows.len()) as u32), cells })
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.cells.chunks(self.size.cols.max(1) as usize).rev().try_for_each(|row| {
            row.iter().try_for_each(|cell| cell.fmt(f))?;
            writeln!(f)
        })
    }
}

impl TryFrom<String> for Picture {
    type Error = ReadError;

    fn try_from(text: String) -> Result<Self, ReadError> {
        text.parse()
    }
}

impl From<Picture> for String {
    fn from(picture: Picture) -> Self {
        picture.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::decode;

    #[test]
    fn files_as_people_save_them_give_one_picture() {
        let saved: [&[u8]; 8] = [
            b"#...\n..Q.\n....",
            b"\xef\xbb\xbf#...\r\n..q.  \r\n....\r\n\r\n",
            b"#...\r..Q.\r....\r",
            b"# Board no. 1\n\n# . . .\n\n. . Q .\n\n. . . .\nDrawn in 2026.\n",
            b"Title,,,\n#,.,.,.\n.,.,Q,.\n.,.,.,.\n,,,\n",
            b"\t#\t.\t.\t.\n\t.\t.\tQ\t.\n\t.\t.\t.\t.\n",
            b"\"#\";\".\";\".\";\".\"\n.;.;Q;.\n.;.;.;.\n",
            b"|#|.|.|.|\n|.|.|Q|.|\n|.|.|.|.|\n",
        ];
        for bytes in saved {
            assert_eq!(decode(bytes).parse::<Picture>().unwrap().to_string(), "#...\n..Q.\n....\n");
        }
    }

    #[test]
    fn what_is_ambiguous_gets_its_line_and_column() {
        let faults = [
            ("....\n...\n....", (2, 4)),
            ("....\n.....", (2, 5)),
            ("....\n.x..\n....", (2, 2)),
            ("x..x\n....\n....", (1, 1)),
            ("....\n....\n..o.", (3, 3)),
            ("….\n....\n....", (1, 1)),
            (".... top\n....\n....", (1, 6)),
            ("....\nsecond board\n....", (2, 1)),
            (".,.,\n,.,.", (2, 2)),
            ("Board\n2 ..\n1 ..", (2, 1)),
            (" \n", (1, 1)),
        ];
        for (text, place) in faults {
            let error = text.parse::<Picture>().unwrap_err();
            assert_eq!((error.line, error.column), place, "{text:?}: {error}");
        }
    }

    #[test]
    fn a_picture_past_the_limit_is_refused() {
        assert!(".".repeat(Picture::MAX_SIDE).parse::<Picture>().is_ok());
        assert!(".\n".repeat(Picture::MAX_SIDE + 1).parse::<Picture>().is_err());
    }
}
