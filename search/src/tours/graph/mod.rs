//! Graphs that users bring.

mod edge_list;
mod numbered;

use std::collections::HashSet;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::moves::Neighbours;
use crate::board::{ReadError, SyntaxError, Word, numbered_lines, quoted};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Parts {
    labels: Vec<String>,
    edges: Vec<(u32, u32)>,
}

/// A simple undirected graph whose vertices have labels. It parses from an edge list, DIMACS or TSPLIB HCP.
///
/// ```
/// use knightwork_search::tours::{Graph, Tours};
///
/// let square: Graph = "north east\neast south\nsouth west\nwest north\n".parse()?;
/// assert_eq!(Tours::on(square).from("north").count()?, 2u8.into());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Graph(Parts);

impl Graph {
    /// The most vertices that a graph may have.
    pub const MAX_VERTICES: usize = 10_000;
    /// The most edges.
    pub const MAX_EDGES: usize = 100_000;
    /// The longest label, in bytes.
    pub const MAX_LABEL: usize = 64;
    /// The longest file that is read.
    pub const MAX_BYTES: usize = 8 << 20;

    /// The graph with these edges between places in `labels`. An edge given twice is one edge.
    pub fn new(labels: Vec<String>, mut edges: Vec<(u32, u32)>) -> Result<Self, SyntaxError> {
        edges.iter_mut().for_each(|edge| *edge = (edge.0.min(edge.1), edge.0.max(edge.1)));
        edges.sort_unstable();
        edges.dedup();
        let (vertices, most_edges) = (Self::MAX_VERTICES, Self::MAX_EDGES);
        if !(1..=vertices).contains(&labels.len()) || edges.len() > most_edges {
            return Err(SyntaxError(format!(
                "a graph may have from 1 to {vertices} vertices and up to {most_edges} edges"
            )));
        }
        let mut seen = HashSet::new();
        for label in &labels {
            check_label(label).map_err(SyntaxError)?;
            if !seen.insert(label.to_ascii_lowercase()) {
                return Err(SyntaxError(format!("two vertices have the label {}", quoted(label))));
            }
        }
        match edges.iter().find(|&&(a, b)| a == b || b as usize >= labels.len()) {
            Some((a, b)) => {
                Err(SyntaxError(format!("({a}, {b}) is not an edge between two of the vertices")))
            }
            None => Ok(Self(Parts { labels, edges })),
        }
    }

    /// The label of each vertex.
    pub fn labels(&self) -> &[String] {
        &self.0.labels
    }

    /// Each edge once, its lower vertex first, in order.
    pub fn edges(&self) -> &[(u32, u32)] {
        &self.0.edges
    }

    pub(super) fn neighbours(&self) -> Neighbours {
        let mut neighbours = vec![Vec::new(); self.labels().len()];
        for &(a, b) in self.edges() {
            neighbours[a as usize].push(b);
            neighbours[b as usize].push(a);
        }
        neighbours
    }
}

impl TryFrom<Parts> for Graph {
    type Error = SyntaxError;

    fn try_from(Parts { labels, edges }: Parts) -> Result<Self, SyntaxError> {
        Self::new(labels, edges)
    }
}

/// A label is printed in tours, on terminals and in spreadsheets, so it must be one harmless word.
fn check_label(label: &str) -> Result<(), String> {
    let is_plain = |symbol: char| symbol.is_alphanumeric() || "_-.+/#@'()[]".contains(symbol);
    let starts_plainly = label.starts_with(|symbol: char| symbol.is_alphanumeric() || symbol == '_');
    if starts_plainly
        && !label.ends_with('.')
        && label.len() <= Graph::MAX_LABEL
        && label.chars().all(is_plain)
    {
        return Ok(());
    }
    let most = Graph::MAX_LABEL;
    Err(format!(
        "{} is not a label: use one word of up to {most} bytes that starts with a letter or a digit and has no final stop",
        quoted(label)
    ))
}

/// The words of one line, of which there is at least one.
type Line<'a> = Vec<Word<'a>>;

fn words(line: usize, text: &str) -> Line<'_> {
    let is_separator = |symbol: char| symbol.is_whitespace() || ",;:\"\u{feff}\u{200b}".contains(symbol);
    let (mut words, mut column) = (Vec::new(), 1);
    for text in text.split(is_separator) {
        words.extend((!text.is_empty()).then_some(Word { text, line, column }));
        column += text.chars().count() + 1;
    }
    words
}

fn loop_error(word: Word) -> ReadError {
    word.error(format!("{} is joined to itself, and the graph must be simple", quoted(word.text)))
}

impl FromStr for Graph {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        if text.len() > Self::MAX_BYTES {
            return Err(ReadError::new(
                1,
                1,
                format!("a graph file may take up to {} MiB", Self::MAX_BYTES >> 20),
            ));
        }
        let numbered = numbered_lines(text);
        let lines: Vec<Line> =
            numbered.map(|(line, text)| words(line, text)).filter(|words| !words.is_empty()).collect();
        let parts = if let Some(section) = lines.iter().position(|line| line[0].is("EDGE_DATA_SECTION")) {
            numbered::tsplib(&lines[..=section], &lines[section + 1..])?
        } else if let Some(problem) = lines.iter().position(numbered::is_dimacs_problem) {
            numbered::dimacs(&lines, problem)?
        } else {
            edge_list::read(lines)?
        };
        parts.try_into().map_err(|SyntaxError(reason)| ReadError::new(1, 1, reason))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_gives_one_graph() {
        let files = [
            "1 2\n2 3\n3 10\n10 1\n1 3\n",
            "A small graph\r\n\r\nsource,target\r\n1,2\r\n3,2 # back\r\n\"3\",\"10\"\r\n10,1\r\n01,3\r\n3,1\r\nDrawn in 2026\r\n",
            "% a comment\n1 -- 2\n2 -- 3\n3 -- 10\n10 -- 1\n1 3 {}\n",
        ];
        let edges = [(0, 1), (0, 2), (0, 3), (1, 2), (2, 3)];
        for file in files {
            let graph: Graph = file.parse().unwrap();
            assert_eq!(
                (graph.labels().join(" ").as_str(), graph.edges()),
                ("1 2 3 10", &edges[..]),
                "{file}"
            );
        }
        let files = [
            "Four towns\nfrom;to\nb;a\nb;c\nc;d\nd;a\na;c\n",
            "Title\nc a comment\nP EDGE 4 5\ne 1 2\nE 2 3\nc more\ne 3 4\ne 4 1\ne 1 3\n",
            "NAME : x\nTYPE: HCP\nDIMENSION : 4\nEDGE_DATA_FORMAT : EDGE_LIST\nEDGE_DATA_SECTION\n1 2\n2 3\n3 4\n4 1\n1 3\n-1\nEOF\n",
            "dimension: 4\nedge_data_format: adj_list\nedge_data_section\n1 2 3 4 -1\n3 2 4 -1\n-1\n",
        ];
        for file in files {
            assert_eq!(file.parse::<Graph>().unwrap().edges(), edges, "{file}");
        }
    }

    #[test]
    fn what_is_ambiguous_gets_its_line_and_column() {
        let faults = [
            ("1 2\n2 2\n", (2, 3)),
            ("1 2\n2 3 4\n3 1\n", (2, 5)),
            ("1 2 7\n2 3\n", (1, 5)),
            ("3 3\n1 2\n2 3\n3 1\n", (1, 1)),
            ("4 3\n1 2\n2 3\n3 4\n", (1, 1)),
            ("my graph\na b\nb c\n", (1, 1)),
            ("a b\nB c\nc a\n", (2, 1)),
            ("a b\nb =c\nc a\n", (2, 3)),
            ("1 2\n2 3\n3 l\n", (3, 3)),
            ("p edge 3 3\ne 1 2\ne 2 3\n", (1, 10)),
            ("p edge 3 2\ne 1 2\ne 2 4\n", (3, 5)),
            ("p edge 99999999 0\n", (1, 8)),
            ("DIMENSION: 3\nEDGE_DATA_SECTION\n1 2\n2 3\n", (4, 3)),
            ("TYPE: TSP\nDIMENSION: 3\nEDGE_DATA_SECTION\n1 2\n-1\n", (1, 7)),
            ("DIMENSION: 3\nEDGE_DATA_SECTION\n1 2\n-1\nFIXED_EDGES_SECTION\n1 2\n-1\n", (5, 1)),
            ("New York,Rome\nRome,Bern\nBern,Riga\n", (1, 10)),
            ("a b\nb c\nc a.\n", (3, 3)),
            ("source,target\n", (1, 1)),
            ("", (1, 1)),
        ];
        for (text, place) in faults {
            let error = text.parse::<Graph>().unwrap_err();
            assert_eq!((error.line, error.column), place, "{text:?}: {error}");
        }
    }

    #[test]
    fn a_graph_from_the_network_is_validated() {
        assert!(serde_json::from_str::<Graph>(r#"{"labels":["a","b"],"edges":[[0,1]]}"#).is_ok());
        assert!(serde_json::from_str::<Graph>(r#"{"labels":["a","b"],"edges":[[0,2]]}"#).is_err());
    }
}
