//! What the commands that run jobs share: their options, and the way from a question to its printed answer.

use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use knightwork::search::Question;
use knightwork::{Cluster, Job, Local, Request, Verify};

use super::presentation::{Presentation, Stored};
use super::resources::ResourceOptions;
use super::signals::{Signal, Then, on_signal};
use super::{Error, forecast, output, progress};

pub const ACCESS_VARIABLE: &str = "KNIGHTWORK_ACCESS";

/// A job that has run for longer than this keeps its blocks on Ctrl-C.
const WORTH_KEEPING: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, ValueEnum)]
enum VerifyChoice {
    Off,
    Sample,
    All,
}

/// Where and how a job runs. Put it last among a command's arguments.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Where it runs")]
pub struct RunOptions {
    /// Run on the cluster that this file describes [env: KNIGHTWORK_ACCESS]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["state", "threads", "memory", "simd"])]
    access: Option<PathBuf>,
    /// On a cluster, print the job's id and do not wait
    #[arg(long, conflicts_with = "estimate")]
    detach: bool,
    /// Keep progress here, and resume from it when the same command is run again
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    #[command(flatten)]
    resources: ResourceOptions,
    /// How much to compute twice [default: off here, sample on a cluster]
    #[arg(long)]
    verify: Option<VerifyChoice>,
    /// Say what it would cost, and stop
    #[arg(long)]
    pub estimate: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

impl RunOptions {
    /// Runs `question` and prints its answer, or does what `--estimate` or `--detach` asks.
    pub fn submit(&self, question: impl Into<Question>, presentation: Presentation) -> Result<(), Error> {
        let stored = Stored { json: self.json, presentation };
        let presentation = serde_json::to_string(&stored).map_err(Error::usage)?;
        let request = Request { presentation, ..self.request(question) };
        if self.estimate {
            return forecast::present(&self.local()?, &request.question, self.json);
        }
        match self.runner()? {
            Runner::Cluster(cluster) if self.detach => match cluster.submit(&request)? {
                job if self.json => output::print_json(&serde_json::json!({ "job": job })),
                job => output::print(job),
            },
            runner => stored.present(runner.start(&request)?),
        }
    }

    /// A request for `question` with these options, for a [`Runner`].
    pub fn request(&self, question: impl Into<Question>) -> Request {
        let verify = self.verify.map(|choice| match choice {
            VerifyChoice::Off => Verify::Off,
            VerifyChoice::Sample => Verify::Sample,
            VerifyChoice::All => Verify::All,
        });
        Request { verify, ..Request::new(question) }
    }

    /// Where jobs run, for a command that runs several. `--estimate` and `--detach` are then its own to handle.
    pub fn runner(&self) -> Result<Runner, Error> {
        match self.access_file() {
            Some(access) => Ok(Runner::Cluster(Cluster::open(&access)?)),
            None if self.detach => Err(Error::usage("--detach needs a cluster: give --access FILE")),
            None => {
                let local = self.local()?;
                if let Some(cause) =
                    local.resources.threads_set_by.filter(|_| self.resources.threads.is_none())
                {
                    tracing::info!("threads: {}, as set by {cause}", local.resources.threads);
                }
                Ok(Runner::Local(local))
            }
        }
    }

    /// Whether `--detach` was given.
    pub fn detaches(&self) -> bool {
        self.detach
    }

    /// Whether the answer is wanted here and now, with nothing kept or checked, so that no job is needed.
    pub fn is_plainly_local(&self) -> bool {
        self.access_file().is_none()
            && !self.estimate
            && !self.detach
            && self.state.is_none()
            && self.verify.is_none()
    }

    /// This process as a place to run.
    pub fn local(&self) -> Result<Local, Error> {
        Ok(Local { state: self.state.clone(), ..Local::new(self.resources.resolve()?) })
    }

    fn access_file(&self) -> Option<PathBuf> {
        let describes_this_process = self.state.is_some() || self.resources.is_any_given();
        let inherited =
            std::env::var_os(ACCESS_VARIABLE).filter(|path| !path.is_empty() && !describes_this_process);
        self.access.clone().or(inherited.map(PathBuf::from))
    }
}

/// A place to run jobs.
pub enum Runner {
    Local(Local),
    Cluster(Cluster),
}

impl Runner {
    /// Starts a job, which shows its progress while it is waited for and stops on Ctrl-C.
    pub fn start(&self, request: &Request) -> Result<Job, Error> {
        let mut job = match self {
            Self::Local(local) => {
                on_signal(|_| Then::Exit);
                local.start(request)?
            }
            Self::Cluster(cluster) => {
                let (id, canceller, began) = (cluster.submit(request)?, cluster.clone(), Instant::now());
                on_signal(move |signal| interrupt(canceller, id, signal, began.elapsed() > WORTH_KEEPING));
                cluster.follow(id)?
            }
        };
        progress::show(&mut job);
        Ok(job)
    }
}

/// Ctrl-C cancels a job. SIGTERM is seldom the user's own wish, so the job goes on.
fn interrupt(cluster: Cluster, id: u64, signal: Signal, keep_blocks: bool) -> Then {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        sender.send(signal == Signal::Interrupt && cluster.cancel(id, keep_blocks).is_ok())
    });
    match receiver.recv_timeout(Duration::from_secs(1)) {
        Ok(true) => {
            output::note(format!("job {id} is cancelled; `knightwork jobs resume {id}` goes on with it"))
        }
        _ => output::note(format!("job {id} goes on; `knightwork jobs wait {id}` gives its answer")),
    }
    Then::Exit
}

/// Copies a stream's lines to standard output, up to `limit` of them, and says how many there were.
pub fn print_lines(job: &mut Job, limit: Option<u64>) -> Result<u64, Error> {
    let (mut out, mut printed, limit) = (std::io::stdout().lock(), 0, limit.unwrap_or(u64::MAX));
    while printed < limit
        && let Some(records) = job.next_records()?
    {
        let lines = (memchr::memchr_iter(b'\n', &records).count() as u64).min(limit - printed);
        printed += lines;
        let last = memchr::memchr_iter(b'\n', &records).take(lines as usize);
        let end = if printed == limit { last.last().map_or(0, |newline| newline + 1) } else { records.len() };
        out.write_all(&records[..end])?;
    }
    out.flush()?;
    Ok(printed)
}
