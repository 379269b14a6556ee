//! Naming a cluster, and the commands that look at its processes: `workers` and `health`.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;
use knightwork::Cluster;
use knightwork_coordinator::ACCESS_FILE;
use knightwork_proto::wire::WorkerStatus;
use serde_json::json;

use super::Error;
use super::output::{self, duration};
use super::run::ACCESS_VARIABLE;

#[derive(Args)]
pub struct ClusterArguments {
    /// The cluster's access file
    #[arg(long, value_name = "FILE", env = ACCESS_VARIABLE, global = true)]
    access: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
}

fn open(access: Option<&PathBuf>) -> Result<Cluster, Error> {
    let missing = || Error::Usage(format!("name the cluster with --access FILE or {ACCESS_VARIABLE}"));
    Ok(Cluster::open(access.ok_or_else(missing)?)?)
}

impl ClusterArguments {
    pub fn open(&self) -> Result<Cluster, Error> {
        open(self.access.as_ref())
    }

    pub fn list_workers(self) -> Result<(), Error> {
        let mut workers = self.open()?.workers()?;
        workers.sort_by(|a, b| (a.presence, &a.name).cmp(&(b.presence, &b.name)));
        if self.json {
            return output::print_json(
                &json!({ "workers": workers.iter().map(WorkerStatus::to_json).collect::<Vec<_>>() }),
            );
        }
        let row = |worker: &WorkerStatus| {
            let [threads, leases, units] =
                [worker.threads.into(), worker.leases.into(), worker.units].map(|n| n.to_string());
            let (memory, busy) = (ByteSize(worker.memory).to_string(), duration(worker.core_seconds));
            [
                worker.name.clone(),
                worker.presence().name(),
                threads,
                memory,
                worker.simd.clone(),
                leases,
                units,
                busy,
            ]
        };
        let heading =
            ["NAME", "STATE", "THREADS", "MEMORY", "SIMD", "LEASES", "UNITS", "BUSY"].map(String::from);
        output::print(output::table([heading].into_iter().chain(workers.iter().map(row))))
    }
}

#[derive(Args)]
pub struct HealthArguments {
    /// Either of the cluster's access files
    #[arg(long, value_name = "FILE", env = ACCESS_VARIABLE)]
    access: Option<PathBuf>,
    /// The coordinator's state directory, in place of --access
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
}

impl HealthArguments {
    pub fn run(self) -> Result<(), Error> {
        open(self.state.map(|state| state.join(ACCESS_FILE)).or(self.access).as_ref())?.health()?;
        output::print("serving")
    }
}
