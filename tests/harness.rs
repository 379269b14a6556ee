//! Runs the binary, alone or as a cluster on loopback.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

/// Long enough for a loaded machine. Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// The binary with `arguments`, which are split at spaces, and none of the caller's settings.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_knightwork"));
    command.args(arguments.split_whitespace());
    without_settings(command)
}

/// `command` with no input, and none of the variables that the binary reads.
pub fn without_settings(mut command: Command) -> Command {
    command.stdin(Stdio::null());
    for variable in ["KNIGHTWORK_ACCESS", "KNIGHTWORK_LOG", "KNIGHTWORK_LOG_FORMAT", "SLURM_CPUS_PER_TASK"] {
        command.env_remove(variable);
    }
    command
}

/// Runs the binary to its end.
pub fn run(arguments: &str) -> Run {
    Process::spawn(&mut command(arguments)).finish()
}

/// Runs the binary to its end, with `input` on standard input.
pub fn run_with_input(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    let mut process = Process::spawn(command(arguments).stdin(Stdio::piped()));
    // It may stop reading at the first fault.
    let _ = process.child.stdin.take().unwrap().write_all(input.as_ref());
    process.finish()
}

/// Waits until `probe` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep((start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
}

/// What a finished process left.
#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Standard output without its last newline, after a success.
    #[track_caller]
    pub fn answer(&self) -> &str {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout.strip_suffix('\n').unwrap_or(&self.stdout)
    }

    /// Standard output as JSON, after a success.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.answer()).unwrap()
    }

    /// Asserts the exit status, no output, and one line on standard error that contains `cause`.
    #[track_caller]
    pub fn fails(&self, status: i32, cause: &str) {
        assert_eq!(
            (self.status, &*self.stdout, self.stderr.lines().count()),
            (Some(status), "", 1),
            "{self:?}"
        );
        assert!(self.stderr.contains(cause), "{:?} does not say {cause:?}", self.stderr);
    }
}

/// A running process, which is killed when this is dropped.
pub struct Process {
    pub child: Child,
    files: TempDir,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let files = tempfile::tempdir().unwrap();
        let file = |name| File::create(files.path().join(name)).unwrap();
        Self { child: command.stdout(file("out")).stderr(file("err")).spawn().unwrap(), files }
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.files.path().join(name)).unwrap()).into_owned()
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        self.read("err")
    }

    #[track_caller]
    pub fn wait_for_log(&self, text: &str) {
        eventually(&format!("the log says {text:?}"), || self.log().contains(text).then_some(()));
    }

    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    #[track_caller]
    pub fn finish(mut self) -> Run {
        let status = eventually("the process ends", || self.child.try_wait().unwrap());
        Run { status: status.code(), stdout: self.read("out"), stderr: self.read("err") }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A coordinator and its workers, each a process.
pub struct Cluster {
    pub workers: Vec<Process>,
    pub coordinator: Option<Process>,
    /// More arguments for the coordinator.
    pub options: String,
    /// For the coordinator and the workers.
    pub environment: Vec<(String, String)>,
    directory: TempDir,
}

impl Cluster {
    /// A coordinator with `workers` workers of one thread each, all of which have joined.
    pub fn start(workers: usize) -> Self {
        Self::unstarted().with_workers(workers, "")
    }

    /// A cluster of which nothing runs yet.
    pub fn unstarted() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self {
            workers: Vec::new(),
            coordinator: None,
            options: String::new(),
            environment: Vec::new(),
            directory,
        }
    }

    /// Starts the coordinator and `count` workers with these `options`, and waits for them to join.
    pub fn with_workers(mut self, count: usize, options: &str) -> Self {
        self.start_coordinator();
        self.workers = (0..count).map(|_| self.spawn_worker(options)).collect();
        let client = self.client();
        eventually("the workers join", || (client.workers().unwrap().len() == count).then_some(()));
        self
    }

    /// A directory for the test's own files.
    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    pub fn state(&self) -> PathBuf {
        self.path().join("state")
    }

    pub fn access(&self) -> PathBuf {
        self.state().join("access.json")
    }

    /// Starts the coordinator, after killing any that runs. It may get another port.
    pub fn start_coordinator(&mut self) {
        self.coordinator = None;
        let mut command = command(&format!("coordinator --listen 127.0.0.1:0 {}", self.options));
        let mut process =
            Process::spawn(command.arg("--state").arg(self.state()).envs(self.environment.clone()));
        eventually("the coordinator serves", || {
            assert!(process.is_running(), "{}", process.log());
            process.log().contains("serving at").then_some(())
        });
        self.coordinator = Some(process);
    }

    /// Starts a worker of one thread.
    pub fn spawn_worker(&self, options: &str) -> Process {
        Process::spawn(self.command(&format!("worker --threads 1 {options}")).envs(self.environment.clone()))
    }

    /// The binary with `arguments` and this cluster's `--access`.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = command(arguments);
        command.arg("--access").arg(self.access());
        command
    }

    /// Runs a command on this cluster, to its end.
    pub fn run(&self, arguments: &str) -> Run {
        Process::spawn(&mut self.command(arguments)).finish()
    }

    /// The library's view of this cluster.
    pub fn client(&self) -> knightwork::Cluster {
        knightwork::Cluster::open(&self.access()).unwrap()
    }
}

/// Every file below `directory`. Files may come and go meanwhile.
pub fn files_under(directory: &Path) -> Vec<PathBuf> {
    let entries = directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}
