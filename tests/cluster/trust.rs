//! Faulty workers are caught, and a job's record can be checked.

use knightwork::search::job::{NUMBERING, Tally};
use knightwork_proto::wire::{self, Presence, State, Want, WorkerInfo};
use knightwork_proto::{Code, Remote, Status, WorkLink, random_id};
use serde_json::{Value, json};

use super::{answer_of, detach, wait_until};
use crate::harness::{Cluster, run_with_input};

pub fn worker_info() -> WorkerInfo {
    WorkerInfo {
        id: random_id(),
        name: "faulty".into(),
        numbering: NUMBERING,
        threads: 1,
        memory: 1 << 30,
        simd: String::new(),
    }
}

/// Answers each lease with `answer`, until it is refused or the job stops.
fn impersonate(
    cluster: &Cluster,
    job: u64,
    answer: impl Fn(wire::Assignment) -> wire::Report,
) -> Result<(), Status> {
    let (remote, client) = (Remote::from_file(&cluster.access()).unwrap(), cluster.client());
    let mut request =
        wire::ExchangeRequest { worker: Some(worker_info()), report: None, want: Want::Soon.into() };
    while client.status(job).unwrap().state() == State::Running {
        request.report = remote.exchange(&request)?.lease.and_then(|lease| lease.assignment).map(&answer);
    }
    Ok(())
}

#[test]
fn a_worker_that_returns_wrong_tallies_is_caught_by_default() {
    let lie = |held: wire::Assignment| {
        let part = wire::Part {
            end: held.end,
            tally: Some((&Tally::from_iter([8u8])).into()),
            ..Default::default()
        };
        wire::Report { assignment: Some(held), parts: vec![part], ..Default::default() }
    };
    let cluster = Cluster::start(0);
    for (question, answer) in
        [("queens count 12", "14200"), ("tours count 6 --closed --method sweep", "9862")]
    {
        let job = detach(&cluster, question);
        // With no other worker there, it is the coordinator that checks.
        assert_eq!(impersonate(&cluster, job, lie).unwrap_err().code(), Code::PermissionDenied);
        let _honest = cluster.spawn_worker("");
        assert_eq!(answer_of(&cluster, job), answer);
        let record = cluster.run(&format!("jobs export {job}"));
        assert!(!record.answer().contains("faulty"));
        run_with_input("audit -", &record.stdout).answer();
    }
    assert_eq!(
        cluster
            .client()
            .workers()
            .unwrap()
            .iter()
            .filter(|worker| worker.presence() == Presence::ShutOut)
            .count(),
        2
    );
}

#[test]
fn a_unit_that_keeps_failing_fails_its_job_and_no_other() {
    let mut cluster = Cluster::start(0);
    let job = detach(&cluster, "queens count 9");
    let fail = |held: wire::Assignment| {
        let failure =
            wire::Failure { cause: "out of knights".into(), start: held.start, end: held.end, fault: 0 };
        wire::Report { assignment: Some(held), failure: Some(failure), ..Default::default() }
    };
    impersonate(&cluster, job, fail).unwrap();
    cluster.run(&format!("jobs wait {job}")).fails(1, "out of knights");
    cluster.workers.push(cluster.spawn_worker(""));
    assert_eq!(cluster.run("queens count 8").answer(), "92");
}

#[test]
fn an_audit_passes_a_true_record_and_names_each_fault() {
    let cluster = Cluster::start(2);
    let job = detach(&cluster, "queens count 14 --method jump --verify all");
    assert!(wait_until(&cluster, job, |status| status.state() == State::Done).checks_passed > 2);
    let record = cluster.run(&format!("jobs export {job}")).json();
    let audit = |record: &Value| run_with_input("audit - --recompute 9999", record.to_string());
    assert!(audit(&record).answer().contains("add up to 365596"));

    type Forgery = fn(&mut Value);
    let forgeries: [(Forgery, i32, &str); 10] = [
        (|record| drop(ranges(record).remove(0)), 3, "are missing"),
        (|record| drop(ranges(record).pop()), 3, "are missing"),
        (|record| record["ranges"][1] = record["ranges"][0].clone(), 3, "counted twice"),
        (|record| record["ranges"][0]["tally"] = json!(["99999"]), 3, "do not add up"),
        (|record| record["counts"][0] = json!("365604"), 3, "the counts are not"),
        (|record| record["stages"][0]["units"] = json!(1), 3, "not those of the question"),
        (move_a_tally, 3, "come out differently"),
        (|record| record["numbering"] = json!(0), 2, "numbers its units differently"),
        (|record| (record["numbering"], record["ranges"]) = (json!(0), json!([])), 3, "are missing"),
        (|record| record["counts"][0] = json!("-1"), 2, "not the record of a job"),
    ];
    for (forge, status, cause) in forgeries {
        let mut forged = record.clone();
        forge(&mut forged);
        audit(&forged).fails(status, cause);
    }
}

fn ranges(record: &mut Value) -> &mut Vec<Value> {
    record["ranges"].as_array_mut().unwrap()
}

/// The totals stay right, so only recomputing can find it.
fn move_a_tally(record: &mut Value) {
    let ranges = ranges(record);
    let differ =
        |pair: &[Value]| pair[0]["stage"] == pair[1]["stage"] && pair[0]["tally"] != pair[1]["tally"];
    let first = ranges.windows(2).position(differ).unwrap();
    let tally = ranges[first]["tally"].take();
    ranges[first]["tally"] = std::mem::replace(&mut ranges[first + 1]["tally"], tally);
}
