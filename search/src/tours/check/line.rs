//! One line of a file of tours.

use std::collections::HashMap;

use crate::board::{ReadError, Square, quoted};

/// The vertex of each label of a graph, in lower case. A vertex `v` is read as the square in row 0 and column `v`.
pub type Labels = HashMap<String, u32>;

/// Stands for a hole in a row of move numbers.
pub const HOLE: u32 = u32::MAX;

/// Stands for a square that has no number.
pub const BLANK: u32 = HOLE - 1;

/// The latest line: squares, or a row of a grid, or neither if it is blank or a title.
#[derive(Default)]
pub struct Line {
    pub number: usize,
    pub squares: Vec<Square>,
    pub row: Vec<u32>,
}

fn words(text: &str, in_labels: bool) -> impl Iterator<Item = &str> {
    let is_separator = move |symbol: char| match symbol {
        'a'..='z' | '0'..='9' => false,
        ',' | ';' | '|' | '"' | '>' | '→' | '–' | '\u{feff}' | '\u{200b}' => true,
        '-' | '+' | '[' | ']' | '(' | ')' | '{' | '}' | '\'' => !in_labels,
        _ => symbol.is_whitespace(),
    };
    text.split(is_separator).filter(|word| !word.is_empty() && *word != "-")
}

/// The line without a heading such as `Tour 2:`, or the rank before a row of a drawn board.
fn body<'a>(text: &'a str, labels: Option<&Labels>) -> &'a str {
    // A tour with a remark after it must not pass for a heading, or it would go unchecked.
    let is_heading = |&(start, _): &(&str, &str)| {
        words(start, labels.is_some()).take(3).filter(|word| Line::default().take(word, labels)).count() < 3
    };
    let is_rank = |&(rank, row): &(&str, &str)| rank.trim().parse::<u32>().is_ok() && !row.contains('|');
    let text = text.split_once("\"tour\":").map_or(text, |(_, json)| json);
    text.split_once(':')
        .filter(is_heading)
        .or_else(|| text.split_once('|').filter(is_rank))
        .map_or(text, |(_, body)| body)
}

impl Line {
    pub fn cells(&self) -> usize {
        self.squares.len() + self.row.len()
    }

    pub fn error(&self, column: usize, reason: impl Into<String>) -> ReadError {
        ReadError::new(self.number, column, reason)
    }

    fn clear(&mut self) {
        self.squares.clear();
        self.row.clear();
    }

    /// Whether `word` means something, which is then added to the line.
    #[inline(always)]
    fn take(&mut self, word: &str, labels: Option<&Labels>) -> bool {
        if let Some(labels) = labels {
            let vertex = labels.get(word).or_else(|| labels.get(&word.to_ascii_lowercase()));
            return vertex.map(|&col| self.squares.push(Square { row: 0, col })).is_some();
        }
        match Square::from_name(word).or_else(|| Square::from_name(word.strip_suffix('.')?)) {
            Some(square) => self.squares.push(square),
            None => match word.strip_suffix(".0").unwrap_or(word).parse::<u32>() {
                Ok(number) if number < BLANK => self.row.push(number),
                _ if word == "#" => self.row.push(HOLE),
                _ if word == "." => self.row.push(BLANK),
                // A move's number, as in "1. a1 2. b3".
                _ => return word.strip_suffix('.').is_some_and(|number| number.parse::<u32>().is_ok()),
            },
        }
        true
    }

    pub fn read(&mut self, text: &str, labels: Option<&Labels>) -> Result<(), ReadError> {
        self.number += 1;
        self.clear();
        // Most lines are only cells and blanks, and need no search for headings or other separators.
        let is_bare = labels.is_none() && text.split_ascii_whitespace().all(|word| self.take(word, None));
        if is_bare && (self.squares.is_empty() || self.row.is_empty()) {
            return Ok(());
        }
        self.clear();
        let (body, mut strangers, mut first_stranger) = (body(text, labels), 0, None);
        for word in words(body, labels.is_some()) {
            if !self.take(word, labels) {
                strangers += 1;
                first_stranger.get_or_insert(word);
            }
        }
        let is_comment = text.trim_start().starts_with('#') && (strangers > 0 || !self.squares.is_empty());
        // One number or square after a colon is part of a title, as in "Size: 8".
        if is_comment || strangers >= self.cells() || (self.cells() == 1 && text.contains(':')) {
            self.clear();
        } else if let Some(word) = first_stranger {
            let column = text[..word.as_ptr().addr() - text.as_ptr().addr()].chars().count() + 1;
            let expected =
                if labels.is_some() { "a vertex of the graph" } else { "a square or a move number" };
            return Err(self.error(column, format!("{} is not {expected}", quoted(word))));
        } else if !self.squares.is_empty() && !self.row.is_empty() {
            return Err(
                self.error(1, "this line mixes squares and numbers: write a move's number with a full stop")
            );
        }
        Ok(())
    }
}
