//! Published counts. They only ever check an answer, and never give one.

use std::borrow::Cow;

use num_bigint::BigUint;

const QUEENS: &str = include_str!("../data/queens.tsv");
const TOURS: &str = include_str!("../data/tours.tsv");

/// A count from the literature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Published {
    /// The count.
    pub value: BigUint,
    /// Where it was published.
    pub source: Cow<'static, str>,
}

/// Which solutions of the queens problem a published count is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueensKind {
    /// All of them.
    All,
    /// One of each class under the board's eight symmetries.
    Unique,
    /// Those that a half turn leaves as they are.
    HalfTurn,
    /// Those that a quarter turn leaves as they are.
    QuarterTurn,
}

/// One row of the table of tours.
#[derive(Clone, Debug)]
pub struct ToursRow {
    /// The board's rows and columns.
    pub size: (u32, u32),
    /// What was counted, such as `closed-undirected` or `paths-directed`.
    pub kind: &'static str,
    /// The count and its source.
    pub count: Published,
}

fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect())
}

/// The published count for `n` queens on a plain board.
pub fn queens(n: u32, kind: QueensKind) -> Option<Published> {
    let row = rows(QUEENS).find(|row| row[0].parse() == Ok(n))?;
    let (column, source) = match kind {
        QueensKind::All if n == 28 => (1, "ColorSplit and pnqueens, 2026"),
        QueensKind::All if n == 29 => (1, "pnqueens, 2026; one computation"),
        QueensKind::All => (1, "OEIS A000170"),
        QueensKind::Unique => (2, "OEIS A002562"),
        QueensKind::HalfTurn => (3, "OEIS A032522"),
        QueensKind::QuarterTurn => (4, "OEIS A033148"),
    };
    Some(Published { value: row.get(column)?.parse().ok()?, source: source.into() })
}

/// Every published count of tours.
pub fn all_tours() -> impl Iterator<Item = ToursRow> {
    rows(TOURS).filter_map(|row| {
        let [rows, cols, kind, count, source] = row[..] else { return None };
        let count = Published { value: count.parse().ok()?, source: source.into() };
        Some(ToursRow { size: (rows.parse().ok()?, cols.parse().ok()?), kind, count })
    })
}

/// The published count of tours of this `kind` on a rectangle, either way up.
pub fn tours(rows: u32, cols: u32, kind: &str) -> Option<Published> {
    static TABLE: std::sync::LazyLock<Vec<ToursRow>> = std::sync::LazyLock::new(|| all_tours().collect());
    let matches = |row: &&ToursRow| row.kind == kind && [(rows, cols), (cols, rows)].contains(&row.size);
    TABLE.iter().find(matches).map(|row| row.count.clone())
}
