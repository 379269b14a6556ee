//! A state directory from a build that numbered its units differently.

use std::path::Path;

use knightwork_coordinator::Journal;
use knightwork_proto::wire::Submitted;
use knightwork_proto::wire::entry::Event;

use super::{ENDLESS, detach, wait_until};
use crate::harness::{Cluster, run, run_with_input};

/// A cluster with no workers, on a copy of the ledger in `state` in which every job has another numbering.
fn upgraded(state: &Path) -> Cluster {
    let (mut entries, cluster) = (Vec::new(), Cluster::unstarted());
    Journal::open(state, |entry| entries.push(entry.clone())).unwrap();
    for entry in &mut entries {
        if let Some(Event::Submitted(Submitted { spec: Some(spec), .. })) = &mut entry.event {
            spec.numbering = 0;
        }
    }
    Journal::open(&cluster.state(), |_| ()).unwrap().append(entries.iter()).unwrap();
    cluster.with_workers(0, "")
}

#[test]
fn finished_counts_print_and_export_as_they_did() {
    let mut old = Cluster::start(1);
    let questions = [
        "queens count 9 --stats",
        "queens count 4..8 --method levels --stats --json",
        "tours count 5 --by-start",
        "tours count 3x60 --closed",
    ];
    let printed = questions.map(|question| old.run(question));
    (1..=4).for_each(|job| drop(wait_until(&old, job, |status| status.answer.is_some())));
    let (record, unfinished) = (old.run("jobs export 1").json(), detach(&old, ENDLESS));
    old.coordinator = None;

    let new = upgraded(&old.state());
    for (job, before) in (1..).zip(printed) {
        let after = new.run(&format!("jobs wait {job}"));
        assert_eq!((after.answer(), &after.stderr), (before.answer(), &before.stderr));
    }
    assert_eq!(new.run("jobs show 1 --json").json()["count"], "352");
    let exported = new.run("jobs export 1").json();
    assert_eq!((&exported["counts"], &exported["ranges"]), (&record["counts"], &record["ranges"]));
    run_with_input("audit -", exported.to_string()).fails(2, "cover its stages once and add up");
    new.run(&format!("jobs wait {unfinished}")).fails(2, "numbers its units differently");
}

#[test]
fn local_mode_stores_its_counts_too() {
    let state = tempfile::tempdir().unwrap();
    assert_eq!(run(&format!("tours count 6 --closed --state {}", state.path().display())).answer(), "9862");
    assert_eq!(upgraded(state.path()).run("jobs wait 1").answer(), "9862");
}
