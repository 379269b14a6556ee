//! The commands that make up a cluster: `coordinator`, `worker` and `access new`.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::{Args, Subcommand};
use knightwork::{Coordinator, ServerOptions, WorkerOptions, start_worker};
use knightwork_coordinator::{ACCESS_FILE, Credentials, STATUS_TOKEN_FILE, WORKER_ACCESS_FILE};
use knightwork_store::Location;

use super::logging::LogOptions;
use super::resources::ResourceOptions;
use super::run::ACCESS_VARIABLE;
use super::signals::{Then, on_signal};
use super::status_page::StatusPageOptions;
use super::{Error, output};

const POLL: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct CoordinatorArguments {
    /// Keep jobs and credentials here, and write access.json here once listening
    #[arg(long, value_name = "DIR")]
    state: PathBuf,
    /// Listen on this HOST:PORT [default: all interfaces, port 7421 if it is free]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// The HOST or HOST:PORT by which others reach it [default: what it listens on, or this machine's name]
    #[arg(long, value_name = "ADDR")]
    advertise: Option<String>,
    /// A shared directory or s3://BUCKET/PREFIX for blocks, which then bypass the coordinator
    #[arg(long, value_name = "URL")]
    store: Option<String>,
    /// Use the credentials that `access new` made in this directory
    #[arg(long, value_name = "DIR")]
    credentials: Option<PathBuf>,
    #[command(flatten)]
    pub log: LogOptions,
    #[command(flatten)]
    page: StatusPageOptions,
}

impl CoordinatorArguments {
    pub fn run(self) -> Result<(), Error> {
        let Self { state, listen, advertise, store, credentials, page, .. } = self;
        // Parsed here, since the parser's own complaint would repeat a URL that may hold a secret.
        let store = store.map(|store| store.parse::<Location>()).transpose().map_err(Error::usage)?;
        let (stop, stopped) = mpsc::channel();
        on_signal(move |_| stop.send(()).map_or(Then::Exit, |()| Then::WindDown));
        let access = state.join(ACCESS_FILE);
        let coordinator = Coordinator::start(&ServerOptions {
            state,
            listen,
            advertise,
            store,
            credentials,
            http: page.resolve(),
        })?;
        tracing::info!(
            "serving at {}; workers and clients take --access {}",
            coordinator.address(),
            access.display()
        );
        while stopped.recv_timeout(POLL).is_err() {
            coordinator.check()?;
        }
        tracing::info!("stopping; all that was acknowledged is stored");
        Ok(())
    }
}

#[derive(Args)]
pub struct WorkerArguments {
    /// The cluster's access file. The worker waits if it is not there yet
    #[arg(long, value_name = "FILE", env = ACCESS_VARIABLE)]
    access: PathBuf,
    #[command(flatten)]
    resources: ResourceOptions,
    /// What to call it [default: HOST:PID]
    #[arg(long)]
    name: Option<String>,
    /// Stop after this long without work, such as 90s or 10m
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    idle_timeout: Option<Duration>,
    /// Stop after this long in all, such as "11h 50m"
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    pub log: LogOptions,
}

/// A bare number is seconds.
fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.or_else(|| humantime::parse_duration(text).ok()).ok_or("expected a time such as 90s, 10m or 12h")
}

impl WorkerArguments {
    pub fn run(self) -> Result<(), Error> {
        let (resources, began) = (self.resources.resolve()?, Instant::now());
        let mut options = WorkerOptions { idle_timeout: self.idle_timeout, ..WorkerOptions::new(resources) };
        options.name = self.name.clone().unwrap_or(options.name);
        on_signal(|_| std::process::exit(0));
        if !self.wait_for_access(began) {
            return Err(Error::Failed(format!(
                "the access file {} did not appear in time",
                self.access.display()
            )));
        }
        options.time_limit = self.time_limit.map(|limit| limit.saturating_sub(began.elapsed()));
        let name = output::one_line(&options.name);
        let worker = start_worker(&self.access, options)?;
        let stopper = worker.stopper();
        on_signal(move |_| {
            tracing::info!("stopping: handing in what is done");
            stopper.stop();
            Then::WindDown
        });
        let (cause, simd) =
            (resources.threads_set_by.unwrap_or("the number of processors"), resources.simd.level().name());
        let (threads, memory) = (resources.threads, ByteSize(resources.memory));
        tracing::info!(
            "worker {name} passed its self-test; threads: {threads}, as set by {cause}; memory: {memory}; vectors: {simd}"
        );
        Ok(worker.wait().map_err(knightwork::Error::from)?)
    }

    fn wait_for_access(&self, began: Instant) -> bool {
        let is_missing = || self.access.try_exists().is_ok_and(|exists| !exists);
        if is_missing() {
            tracing::info!("waiting for the access file {}", self.access.display());
        }
        let limit = self.idle_timeout.into_iter().chain(self.time_limit).min().unwrap_or(Duration::MAX);
        while is_missing() && began.elapsed() < limit {
            std::thread::sleep(POLL);
        }
        !is_missing()
    }
}

#[derive(Subcommand)]
pub enum AccessCommand {
    /// Make credentials and access files, for a Secret or a Compose file
    New {
        /// The HOST or HOST:PORT at which the coordinator will be reached
        #[arg(long, value_name = "ADDR")]
        advertise: String,
        /// Where to put them. Give this to the coordinator as --credentials, or as --state
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

impl AccessCommand {
    pub fn run(self) -> Result<(), Error> {
        let Self::New { advertise, out } = self;
        Credentials::prepare(&out, &advertise).map_err(knightwork::Error::from)?;
        output::note(format!(
            "{} holds the credentials, {ACCESS_FILE}, {WORKER_ACCESS_FILE} and {STATUS_TOKEN_FILE}",
            out.display()
        ));
        Ok(())
    }
}
