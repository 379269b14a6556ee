//! The command line: it parses, dispatches, and turns errors into one line and an exit status.

mod audit;
mod cluster;
mod counts;
mod error;
mod examples;
mod forecast;
mod input;
mod jobs;
mod logging;
mod output;
mod presentation;
mod progress;
mod queens;
mod resources;
mod run;
mod serve;
mod signals;
mod status_page;
mod tours;
mod trials;

use std::io::Write;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use error::Error;
use presentation::Presentation;
use run::RunOptions;

/// Exhaustive searches for N-Queens and knight's tours, on this machine or on a cluster.
#[derive(Parser)]
#[command(name = "knightwork", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant)]
enum Command {
    /// Count, list and find placements of queens
    #[command(subcommand)]
    Queens(queens::Command),
    /// Count, list and find knight's tours
    #[command(subcommand)]
    Tours(tours::Command),
    /// Run a cluster's coordinator
    Coordinator(serve::CoordinatorArguments),
    /// Work for a coordinator
    Worker(serve::WorkerArguments),
    /// Make a cluster's credentials ahead of time
    #[command(subcommand)]
    Access(serve::AccessCommand),
    /// List, follow, cancel and export a cluster's jobs
    Jobs(jobs::JobsArguments),
    /// List a cluster's workers
    Workers(cluster::ClusterArguments),
    /// Exit with 0 if the coordinator is serving
    Health(cluster::HealthArguments),
    /// Check the record of a job, offline
    Audit(audit::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    fn run(self) -> Result<(), Error> {
        logging::start(match &self {
            Self::Coordinator(arguments) => Some(arguments.log),
            Self::Worker(arguments) => Some(arguments.log),
            _ => None,
        });
        match self {
            Self::Queens(command) => command.run(),
            Self::Tours(command) => command.run(),
            Self::Coordinator(arguments) => arguments.run(),
            Self::Worker(arguments) => arguments.run(),
            Self::Access(command) => command.run(),
            Self::Jobs(arguments) => arguments.run(),
            Self::Workers(arguments) => arguments.list_workers(),
            Self::Health(arguments) => arguments.run(),
            Self::Audit(arguments) => arguments.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "knightwork", &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
        }
    }
}

/// The first paragraph of a parser's complaint, and its tip if it has one, as one line.
fn usage_error(error: &clap::Error) -> Error {
    let text = error.to_string();
    let mut paragraphs = text.trim_start_matches("error: ").split("\n\n").map(str::trim);
    let first = paragraphs.next().into_iter();
    let kept = first.chain(paragraphs.filter(|paragraph| paragraph.starts_with("tip:")));
    Error::Usage(
        kept.map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect::<Vec<_>>()
            .join("; "),
    )
}

pub fn main() -> ExitCode {
    let matches = examples::attach(Cli::command()).try_get_matches();
    let result = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli.command.run(),
        Err(help)
            if !help.use_stderr() || help.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            help.exit()
        }
        Err(error) => Err(usage_error(&error)),
    };
    signals::let_handler_finish();
    progress::clear();
    result.map_or_else(Error::report, |()| ExitCode::SUCCESS)
}
