//! The `jobs` commands.

use std::io::Write;
use std::time::{Duration, SystemTime};

use clap::{Args, Subcommand};
use knightwork::record::Record;
use knightwork::search::job::Combine;
use knightwork::{Cluster, Job, JobStatus};
use knightwork_proto::wire::State;
use serde_json::{Value, json};

use super::cluster::ClusterArguments;
use super::output::{self, duration, percent};
use super::presentation::{Presentation, Stored};
use super::run::print_lines;
use super::{Error, progress};

#[derive(Args)]
pub struct JobsArguments {
    #[command(subcommand)]
    command: JobsCommand,
    #[command(flatten)]
    cluster: ClusterArguments,
}

#[derive(Subcommand)]
enum JobsCommand {
    /// List the jobs
    List,
    /// Say how a job is doing
    Show { id: u64 },
    /// Wait for a job, and print what its command would have printed
    Wait { id: u64 },
    /// Stop a job and delete its blocks
    Cancel { id: u64 },
    /// Go on with a job that failed or was cancelled
    Resume { id: u64 },
    /// Write the record of a finished job, for `audit`
    Export { id: u64 },
}

impl JobsArguments {
    pub fn run(self) -> Result<(), Error> {
        let (cluster, json) = (self.cluster.open()?, self.cluster.json);
        match self.command {
            JobsCommand::List => list(&cluster.jobs()?, json),
            JobsCommand::Show { id } => show(&cluster, id, json),
            JobsCommand::Wait { id } => wait(&cluster, id, json),
            JobsCommand::Cancel { id } => confirm(&cluster.cancel(id, false)?, json),
            JobsCommand::Resume { id } => confirm(&cluster.resume(id)?, json),
            JobsCommand::Export { id } => {
                let mut out = output::stdout();
                serde_json::to_writer_pretty(&mut out, &Record::export(&cluster, id)?)
                    .map_err(std::io::Error::from)?;
                writeln!(out)?;
                Ok(out.flush()?)
            }
        }
    }
}

fn submitted(status: &JobStatus) -> String {
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_millis(status.submitted_millis))
        .to_string()
}

fn elapsed(status: &JobStatus) -> f64 {
    status.elapsed_millis as f64 / 1000.0
}

fn job_json(status: &JobStatus) -> Value {
    let mut object = status.to_json();
    object["submitted"] = submitted(status).into();
    object
}

fn confirm(status: &JobStatus, json: bool) -> Result<(), Error> {
    output::note(format!("job {} is {}", status.job, status.state().name()));
    if json { output::print_json(&job_json(status)) } else { Ok(()) }
}

fn list(jobs: &[JobStatus], json: bool) -> Result<(), Error> {
    if json {
        return output::print_json(&json!({ "jobs": jobs.iter().map(job_json).collect::<Vec<_>>() }));
    }
    let row = |job: &JobStatus| {
        [
            job.job.to_string(),
            job.state().name(),
            percent(job.progress),
            duration(elapsed(job)),
            job.title.clone(),
        ]
    };
    let heading = ["ID", "STATE", "DONE", "TIME", "JOB"].map(String::from);
    output::print(output::table([heading].into_iter().chain(jobs.iter().map(row))))
}

fn show(cluster: &Cluster, id: u64, json: bool) -> Result<(), Error> {
    let (status, spec) = (cluster.status(id)?, cluster.spec(id)?);
    let counts = spec.counts(&status);
    let count = if let [count] = &counts[..] { count.value.to_string() } else { String::new() };
    if json {
        let mut object = job_json(&status);
        object["verify"] = spec.verify().name().into();
        if !count.is_empty() {
            object["count"] = count.into();
        }
        return output::print_json(&object);
    }
    let left = (status.state() == State::Running && status.progress > 0.0)
        .then(|| elapsed(&status) * (1.0 / status.progress - 1.0));
    let (passed, pending) = (status.checks_passed, status.checks_pending);
    let rows = [
        ("job", format!("{id}: {}", status.title)),
        ("method", status.method.clone()),
        ("state", status.state().name()),
        ("reason", status.reason.clone()),
        (
            "done",
            format!(
                "{}: {} of {} units, {} of {} stages",
                percent(status.progress),
                status.units_done,
                status.units,
                status.stage,
                status.stages
            ),
        ),
        ("submitted", submitted(&status)),
        ("time", duration(elapsed(&status))),
        ("time left", left.map(duration).unwrap_or_default()),
        ("core time", duration(status.core_seconds)),
        (
            "checks",
            format!(
                "{}: {passed} passed, {pending} pending, {}",
                spec.verify().name(),
                duration(status.check_seconds)
            ),
        ),
        ("count", count),
    ];
    output::print(output::table(
        rows.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| [name.into(), value]),
    ))
}

fn wait(cluster: &Cluster, id: u64, json: bool) -> Result<(), Error> {
    let text = cluster.spec(id)?.submission.unwrap_or_default().presentation;
    let mut job = cluster.follow(id)?;
    progress::show(&mut job);
    if text.is_empty() {
        return present_plainly(job, json);
    }
    let stored: Stored = serde_json::from_str(&text)
        .map_err(|error| Error::Usage(format!("this build cannot print job {id}: {error}")))?;
    Stored { json: json || stored.json, ..stored }.present(job)
}

/// For a job that was not submitted by a command, and so does not say how it is printed.
fn present_plainly(mut job: Job, json: bool) -> Result<(), Error> {
    if job.plan().combine() == Combine::Stream {
        return print_lines(&mut job, None).map(drop);
    }
    if job.counts()?.is_empty() {
        return Err(Error::usage(
            "the job is done, but is no count and says nothing of how to print it: see `jobs export`",
        ));
    }
    Stored { json, presentation: Presentation::Counts { range: false } }.present(job)
}
