//! The parameter files of CSPLib's problems 079 (completion, excluded diagonals) and 080 (blocked queens).

use std::collections::HashMap;
use std::iter::Peekable;
use std::ops::Range;

use crate::board::{ReadError, Square, Word, numbered_lines, quoted};
use crate::queens::{Board, Diagonal};

const NUMBERS: [&str; 2] = ["n", "numdiags"];
const LISTS: [&str; 3] = ["init", "blocks", "diags"];

impl Word<'_> {
    fn among(self, words: &[&'static str]) -> Option<&'static str> {
        words.iter().copied().find(|word| self.is(word))
    }

    fn unexpected(self, wanted: &str) -> ReadError {
        let found = if self.text.is_empty() { "the end of the file".into() } else { quoted(self.text) };
        self.error(format!("expected {wanted}, and found {found}"))
    }

    fn within(self, what: &str, range: Range<u32>) -> Result<u32, ReadError> {
        let wanted = || format!("{what} from {} to {}", range.start, i64::from(range.end) - 1);
        self.text
            .parse()
            .ok()
            .filter(|number| range.contains(number))
            .ok_or_else(|| self.unexpected(&wanted()))
    }
}

/// The words, numbers and single other characters of a line, up to any comment.
fn tokens((line, text): (usize, &str)) -> impl Iterator<Item = Word<'_>> + Clone {
    let text = text.split(['$', '%', '#']).next().unwrap_or_default();
    let is_in_word = |symbol: char| symbol.is_alphanumeric() || matches!(symbol, '_' | '-' | '.');
    let mut symbols = (1..).zip(text.char_indices()).peekable();
    std::iter::from_fn(move || {
        let (column, (start, first)) = symbols.find(|(_, (_, symbol))| !symbol.is_whitespace())?;
        while is_in_word(first) && symbols.next_if(|&(_, (_, symbol))| is_in_word(symbol)).is_some() {}
        let end = symbols.peek().map_or(text.len(), |&(_, (end, _))| end);
        Some(Word { text: &text[start..end], line, column })
    })
}

/// Whether a line is prose, or a rule drawn under it, and no part of any definition.
fn is_title(line: (usize, &str)) -> bool {
    let mut tokens = tokens(line);
    let second = tokens.clone().nth(1);
    let Some(first) = tokens.clone().next() else { return true };
    if line.1.chars().all(|symbol| matches!(symbol, '=' | '-' | ' ')) {
        return line.1.len() > 3;
    }
    let defines = first.is("letting") || second.is_some_and(|second| second.is("=") || second.is("be"));
    let has_words = tokens.clone().any(|token| token.text.contains(char::is_alphabetic));
    let is_name = second.is_none() && (first.among(&NUMBERS).or(first.among(&LISTS))).is_some();
    has_words && !defines && !is_name && !tokens.any(|token| token.is("[") || token.is("]"))
}

/// Whether some line defines a list, or starts as Essence's definitions do.
pub fn is_parameter_file(text: &str) -> bool {
    numbered_lines(text).any(|line| {
        let mut tokens = tokens(line);
        let (Some(first), Some(second)) = (tokens.next(), tokens.next()) else { return false };
        (first.is("letting") && second.among(&NUMBERS).or(second.among(&LISTS)).is_some())
            || (first.among(&LISTS).is_some() && second.is("="))
    })
}

/// One definition. Its numbers are read once n is known.
struct Definition<'a> {
    name: Word<'a>,
    values: Vec<Word<'a>>,
}

struct Parser<'a, I: Iterator<Item = Word<'a>>> {
    tokens: Peekable<I>,
    end: Word<'a>,
}

impl<'a, I: Iterator<Item = Word<'a>>> Parser<'a, I> {
    fn next(&mut self) -> Word<'a> {
        self.tokens.next().unwrap_or(self.end)
    }

    fn skip(&mut self, word: &str) -> bool {
        self.tokens.next_if(|token| token.is(word)).is_some()
    }

    fn expect(&mut self, word: &str) -> Result<(), ReadError> {
        if self.skip(word) { Ok(()) } else { Err(self.next().unexpected(&quoted(word))) }
    }

    fn pairs(&mut self) -> Result<Vec<Word<'a>>, ReadError> {
        let mut values = Vec::new();
        self.expect("[")?;
        while !self.skip("]") {
            if !self.skip("[") {
                return Err(self.next().unexpected("a pair such as [1, 2], or the closing ']'"));
            }
            values.push(self.next());
            self.skip(",");
            values.push(self.next());
            self.expect("]")?;
            self.skip(",");
        }
        Ok(values)
    }

    fn definitions(&mut self) -> Result<HashMap<&'static str, Definition<'a>>, ReadError> {
        let mut definitions = HashMap::new();
        while self.tokens.peek().is_some() {
            self.skip("letting");
            let name = self.next();
            let known = name.among(&NUMBERS).or(name.among(&LISTS));
            let known = known.ok_or_else(|| name.unexpected("n, init, blocks, numdiags or diags"))?;
            if !self.skip("be") {
                self.expect("=")?;
            }
            let values = if LISTS.contains(&known) { self.pairs()? } else { vec![self.next()] };
            self.skip(";");
            if definitions.insert(known, Definition { name, values }).is_some() {
                return Err(name.error(format!("{known} is given twice")));
            }
        }
        Ok(definitions)
    }
}

pub fn read(text: &str) -> Result<Board, ReadError> {
    let end = Word { text: "", line: numbered_lines(text).count().max(1), column: 1 };
    let tokens = numbered_lines(text).filter(|&line| !is_title(line)).flat_map(tokens).peekable();
    let definitions = Parser { tokens, end }.definitions()?;
    let n = definitions.get("n").ok_or_else(|| ReadError::new(1, 1, "the file does not give n"))?;
    let size = n.values[0].within("a size", 0..Board::MAX_SIZE + 1)?;

    let pairs = |name| definitions.get(name).map_or(&[][..], |list| list.values.as_chunks().0).iter();
    let square = |&[row, col]: &[Word; 2], first: u32| {
        let line = |token: Word, what| token.within(what, first..size + first).map(|line| line - first);
        Ok(Square { row: line(row, "a row")?, col: line(col, "a column")? })
    };
    let diagonal = |&[index, direction]: &[Word; 2]| {
        let index = index.within("a diagonal", 0..(2 * size).saturating_sub(1))?;
        Ok(match direction.within("a direction", 0..2)? {
            0 => Diagonal::Difference(index as i32 + 1 - size as i32),
            _ => Diagonal::Sum(index),
        })
    };
    let board = Board {
        size,
        placed: pairs("init").map(|pair| square(pair, 0)).collect::<Result<_, _>>()?,
        blocked: pairs("blocks").map(|pair| square(pair, 1)).collect::<Result<_, _>>()?,
        excluded: pairs("diags").map(diagonal).collect::<Result<_, _>>()?,
    };
    if let Some(Definition { name, values }) = definitions.get("numdiags") {
        let (stated, listed) = (values[0].within("a number", 0..u32::MAX)?, board.excluded.len());
        if stated as usize != listed {
            return Err(name.error(format!("numdiags is {stated}, and diags has {listed}")));
        }
    }
    Ok(board)
}
