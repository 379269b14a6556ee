//! Coordinators and workers as real processes, over real sockets.

mod chaos;
mod doors;
mod life;
mod stores;
mod trust;
mod upgrade;

use knightwork::JobStatus;

use crate::harness::{Cluster, eventually};

/// A job of a second or so, in many units, and its answer.
const MODERATE: (&str, &str) = ("queens count 15 --method jump", "2279184");
/// A job that no test sees the end of.
const ENDLESS: &str = "queens count 26 --method backtrack";

#[track_caller]
fn wait_until(cluster: &Cluster, job: u64, is_there: impl Fn(&JobStatus) -> bool) -> JobStatus {
    let client = cluster.client();
    eventually("the job gets there", || client.status(job).ok().filter(&is_there))
}

/// Submits a job, and gives its id.
#[track_caller]
fn detach(cluster: &Cluster, question: &str) -> u64 {
    cluster.run(&format!("{question} --detach")).answer().parse().unwrap()
}

#[track_caller]
fn answer_of(cluster: &Cluster, job: u64) -> String {
    cluster.run(&format!("jobs wait {job}")).answer().into()
}
