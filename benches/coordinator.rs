//! The coordinator under load: its rate, its peak memory, and the time that it takes to restart.
//!
//! `cargo bench --bench coordinator [-- RESULTS]` runs 5,000 tiny jobs on two workers. It then runs 29 queens on a
//! thousand simulated workers, each on a connection of its own, which compute nothing: each unit counts 1.

#![allow(clippy::unwrap_used)]

#[allow(dead_code, unused_imports)]
#[path = "../tests/harness.rs"]
mod harness;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use knightwork::Request;
use knightwork::search::job::{NUMBERING, Tally};
use knightwork::search::queens::{Board, Counting};
use knightwork_proto::wire::work_client::WorkClient;
use knightwork_proto::wire::{ExchangeRequest, Lease, Part, Report, Want, WorkerInfo};
use knightwork_proto::{Access, connect, random_id};

const TINY_JOBS: usize = 5000;
const WORKERS: usize = 1000;
/// About what a unit of 29 queens takes, though a simulated worker answers at once.
const MICROS_PER_UNIT: u64 = 500_000;

#[derive(Default)]
struct Counters {
    results: AtomicU64,
    /// Calls that brought no lease.
    idle: AtomicU64,
}

fn answer(lease: &Lease) -> Option<Report> {
    let held = lease.assignment?;
    let step = (held.end - held.start).div_ceil(lease.parts.into());
    let part = |start: u64| {
        let units = step.min(held.end - start);
        let tally = Some((&Tally::from_iter([u128::from(units) << 70])).into());
        Part { end: start + units, tally, micros: units * MICROS_PER_UNIT, ..Part::default() }
    };
    let parts: Vec<Part> = held.units().step_by(step as usize).map(part).collect();
    Some(Report {
        assignment: Some(held),
        micros: parts.iter().map(|part| part.micros).sum(),
        parts,
        ..Report::default()
    })
}

async fn work(access: Access, index: usize, wanted: u64, counters: Arc<Counters>) {
    let mut client = WorkClient::new(connect(&access).unwrap());
    let (id, name) = (random_id(), format!("simulated-{index}"));
    let worker =
        Some(WorkerInfo { id, name, numbering: NUMBERING, threads: 1, memory: 8 << 30, simd: String::new() });
    let mut request = ExchangeRequest { worker, report: None, want: Want::Soon.into() };
    while counters.results.load(Relaxed) < wanted {
        let Ok(reply) = client.exchange(request.clone()).await else { continue };
        let is_result =
            request.report.and_then(|report| report.assignment).is_some_and(|held| held.check == 0);
        counters.results.fetch_add(is_result.into(), Relaxed);
        request.report = reply.get_ref().lease.as_ref().and_then(answer);
        counters.idle.fetch_add(request.report.is_none().into(), Relaxed);
    }
}

fn peak_memory(cluster: &harness::Cluster) -> String {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", cluster.coordinator.as_ref().unwrap().child.id()));
    let peak = status.ok().and_then(|status| {
        Some(status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().to_owned())
    });
    peak.unwrap_or_else(|| "unknown".into())
}

fn restart(cluster: &mut harness::Cluster) {
    println!("peak memory: {}", peak_memory(cluster));
    let began = Instant::now();
    cluster.start_coordinator();
    println!("restart after a kill: {:.2?}, with {}", began.elapsed(), peak_memory(cluster));
}

/// All of them are waiting when the workers come.
fn many_jobs() {
    let mut cluster = harness::Cluster::start(0);
    let (client, request, began) =
        (cluster.client(), Request::new(Counting::new(Board::plain(8))), Instant::now());
    let jobs: Vec<u64> = (0..TINY_JOBS).map(|_| client.submit(&request).unwrap()).collect();
    let submitted = began.elapsed();
    cluster.workers = vec![cluster.spawn_worker(""), cluster.spawn_worker("")];
    for job in jobs {
        assert_eq!(client.follow(job).unwrap().counts().unwrap()[0].value, 92u32.into());
    }
    let answered = began.elapsed();
    cluster.run("jobs list").answer();
    let (listed, answered) = (began.elapsed() - answered, answered - submitted);
    println!(
        "{TINY_JOBS} jobs: submitted in {submitted:.2?}, answered in {answered:.2?}, listed in {listed:.2?}"
    );
    restart(&mut cluster);
}

fn many_workers(wanted: u64) {
    let mut cluster = harness::Cluster::start(0);
    cluster.run("queens count 29 --detach").answer();
    let (access, counters, began) =
        (Access::load(&cluster.access()).unwrap(), Arc::<Counters>::default(), Instant::now());
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let workers = (0..WORKERS).map(|index| work(access.clone(), index, wanted, Arc::clone(&counters)));
        workers.collect::<tokio::task::JoinSet<_>>().join_all().await;
    });
    let (results, idle) = (counters.results.load(Relaxed), counters.idle.load(Relaxed));
    let rate = results as f64 / began.elapsed().as_secs_f64();
    let before = cluster.client().status(1).unwrap();
    println!(
        "{WORKERS} workers: {results} results at {rate:.0} a second, {} checks, {idle} calls left idle",
        before.checks_passed
    );
    restart(&mut cluster);
    // The units done may fall: alone, the coordinator rechecks the made-up tallies and voids them. Time is kept.
    assert_eq!(cluster.client().status(1).unwrap().core_seconds, before.core_seconds);
}

fn main() {
    knightwork_coordinator::allow_many_connections();
    many_jobs();
    many_workers(std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1_000_000));
}
