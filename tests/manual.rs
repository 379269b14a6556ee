//! The examples in the README and the manual, taken from the pages themselves.
//!
//! - A `console` block is run. The lines after `$ command` are its standard output or its standard error, and `...`
//!   stands for the rest.
//! - An `sh` block is run if a comment in it is a number, which is then the output of its line.
//! - A table is run if it has a heading `Answer`, or one that is a command. A cell that opens with a number or with
//!   code is in the output of the command that its headings and the first cell of its row spell together.
//! - Every other command, in a block or in the text, is parsed.
//!
//! The examples of a page run in order in one shell, in an empty directory.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, kill_process_group};

use crate::harness::{Process, Signal, run, without_settings};

const COMMANDS: [&str; 10] = [
    "queens",
    "tours",
    "coordinator",
    "worker",
    "access",
    "jobs",
    "workers",
    "health",
    "audit",
    "completions",
];

/// Keeps the examples on loopback and off fixed ports, and lets the binary under test stand for a build.
const STAND_INS: [(&str, &str); 4] = [
    ("knightwork coordinator", "knightwork coordinator --listen 127.0.0.1:0"),
    ("--http 7422", "--http 0"),
    ("cargo run --release --", "knightwork"),
    ("cargo install", "true"),
];

/// A line for the shell, and what the page says of its output.
struct Example {
    line: String,
    shown: Shown,
}

enum Shown {
    Nothing,
    Lines(String),
    Figures(Vec<String>),
}

impl Shown {
    fn is_true_of(&self, status: &str, stdout: &str, stderr: &str) -> bool {
        match self {
            Self::Nothing => status == "0",
            Self::Lines(lines) => [stdout, stderr].iter().any(|output| match lines.strip_suffix("...\n") {
                Some(first) => output.starts_with(first),
                None => output == lines,
            }),
            Self::Figures(figures) => {
                let spaced = format!(" {} ", stdout.replace('\n', " "));
                status == "0" && figures.iter().all(|figure| spaced.contains(&format!(" {figure} ")))
            }
        }
    }
}

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = files.filter(|path| path.extension() == Some("md".as_ref())).chain([root.join("README.md")]);
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// A page's blocks with their languages, and the text between them with none.
fn sections(page: &str) -> impl Iterator<Item = (Option<&str>, &str)> {
    page.split("```").enumerate().map(|(index, text)| match text.split_once('\n') {
        Some((language, block)) if index % 2 == 1 => (Some(language), block),
        _ => (None, text),
    })
}

fn is_command(text: &str) -> bool {
    text.split_whitespace().next().is_some_and(|word| COMMANDS.contains(&word))
}

fn is_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// The code that a cell opens with.
fn code(cell: &str) -> Option<&str> {
    cell.strip_prefix('`')?.split('`').next()
}

fn console_examples(block: &str) -> Vec<Example> {
    let example = |text: &str| {
        let (line, output) = text.split_once('\n').unwrap_or((text, ""));
        let shown = if output.is_empty() { Shown::Nothing } else { Shown::Lines(format!("{output}\n")) };
        Example { line: line.into(), shown }
    };
    format!("\n{}", block.trim_end()).split("\n$ ").skip(1).map(example).collect()
}

fn script_examples(block: &str) -> Vec<Example> {
    let example = |line: &str| match line.split_once(" # ") {
        Some((_, count)) if is_number(count) => {
            Example { line: line.into(), shown: Shown::Lines(format!("{count}\n")) }
        }
        _ => Example { line: line.into(), shown: Shown::Nothing },
    };
    let examples: Vec<_> = block.lines().map(example).collect();
    if examples.iter().all(|example| matches!(example.shown, Shown::Nothing)) { Vec::new() } else { examples }
}

fn table_examples(table: &str) -> Vec<Example> {
    let mut rows =
        table.lines().map(|row| row.trim_matches('|').split('|').map(str::trim).collect::<Vec<_>>());
    let headings = rows.next().unwrap_or_default();
    if !headings.iter().any(|&heading| heading == "Answer" || code(heading).is_some_and(is_command)) {
        return Vec::new();
    }
    let mut examples: Vec<Example> = Vec::new();
    for row in rows.skip(1) {
        for (heading, cell) in headings.iter().zip(&row).skip(1) {
            let number = cell.split(' ').next().filter(|word| is_number(word));
            let Some(figure) = code(cell).or(number) else { continue };
            let words: Vec<_> = [headings[0], heading, row[0]].into_iter().filter_map(code).collect();
            let line = format!("knightwork {}", words.join(" "));
            match examples.last_mut() {
                Some(Example { line: last, shown: Shown::Figures(figures) }) if *last == line => {
                    figures.push(figure.into())
                }
                _ => examples.push(Example { line, shown: Shown::Figures(vec![figure.into()]) }),
            }
        }
    }
    examples
}

fn examples(page: &str) -> Vec<Example> {
    let examples = sections(page).flat_map(|(language, text)| match language {
        Some("console") => console_examples(text),
        Some("sh") => script_examples(text),
        Some(_) => Vec::new(),
        None => text.split("\n\n").filter(|part| part.starts_with('|')).flat_map(table_examples).collect(),
    });
    examples.collect()
}

/// A shell, which is killed with all that it started when this is dropped.
struct Shell(Pid);

impl Drop for Shell {
    fn drop(&mut self) {
        let _ = kill_process_group(self.0, Signal::KILL);
    }
}

/// Runs the examples of a page, and describes those that are untrue.
fn untrue(examples: &[Example]) -> Vec<String> {
    let step = |(index, example): (usize, &Example)| {
        let line = STAND_INS.iter().fold(example.line.clone(), |line, (from, to)| line.replace(from, to));
        format!("{{ {line}\n}} >{index}.out 2>{index}.err; printf $? >{index}.status\n")
    };
    let script: String = examples.iter().enumerate().map(step).collect();
    let (directory, binary) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_BIN_EXE_knightwork")));
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = without_settings(Command::new("sh"));
    let shell = Process::spawn(
        command.args(["-c", &script]).env("PATH", path).current_dir(&directory).process_group(0),
    );
    let _shell = Shell(Pid::from_child(&shell.child));
    shell.finish().answer();
    let fault = |(index, example): (usize, &Example)| {
        let read = |kind| std::fs::read_to_string(directory.path().join(format!("{index}.{kind}"))).unwrap();
        let [status, stdout, stderr] = ["status", "out", "err"].map(read);
        let is_true = example.shown.is_true_of(&status, &stdout, &stderr);
        (!is_true)
            .then(|| format!("`{}` ends with status {status}, and prints:\n{stdout}{stderr}", example.line))
    };
    examples.iter().enumerate().filter_map(fault).collect()
}

/// The arguments of each command on a page, with 1 in place of `FILE`, `$id` and their like.
fn commands(page: &str) -> Vec<String> {
    let texts = sections(page).flat_map(|(language, text)| match language {
        Some(_) => text.lines().flat_map(|line| line.split("knightwork ").skip(1)).collect::<Vec<_>>(),
        None => text
            .split('`')
            .skip(1)
            .step_by(2)
            .map(|code| code.rsplit("knightwork ").next().unwrap())
            .collect(),
    });
    let arguments = |text: &str| {
        let is_placeholder = |word: &str| word.contains('$') || word.chars().all(|c| c.is_ascii_uppercase());
        let words = text.split(['|', '&', ';', '>', '#', ')']).next().unwrap().split_whitespace();
        words.map(|word| if is_placeholder(word) { "1" } else { word }).collect::<Vec<_>>().join(" ")
    };
    texts.filter(|text| is_command(text)).map(|text| arguments(&text.replace(" 2>", ">"))).collect()
}

/// The parser reads all that comes before `--help`, and runs nothing.
fn parses(arguments: &str) -> bool {
    run(&format!("{arguments} --help")).status == Some(0)
}

#[test]
fn the_examples_print_what_the_pages_show() {
    let (mut found, mut faults) = (0, Vec::new());
    for (path, page) in pages() {
        let examples = examples(&page);
        found += examples.len();
        faults.extend(untrue(&examples).iter().map(|fault| format!("{}: {fault}", path.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(found >= 40, "only {found} examples were found");
}

#[test]
fn every_command_on_the_pages_parses() {
    let mut commands: Vec<_> = pages().iter().flat_map(|(_, page)| commands(page)).collect();
    assert!(commands.len() >= 100, "only {} commands were found", commands.len());
    commands.retain(|arguments| !parses(arguments));
    assert_eq!(commands, [""; 0]);
}

#[test]
fn a_page_that_lies_is_found_out() {
    let page = "```console\n$ knightwork queens count 8\n93\n```\n\n\
        ```sh\nknightwork queens count 6 # 5\nknightwork queens count 6 --uniq\n```\n\n\
        | Option | `queens count 8` |\n|---|---|\n| none | 92 |\n| `--unique` | 2 |\n\n\
        Try `tours count 5 --method guess`.";
    assert_eq!(untrue(&examples(page)).len(), 4);
    assert_eq!(commands(page).iter().filter(|arguments| !parses(arguments)).count(), 2);
}
