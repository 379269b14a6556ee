//! One story a test, with time that jumps.

use std::time::Duration;

use knightwork_coordinator::ledger::{Caller, Effect, Ledger, Refusal, Settings, Time};
use knightwork_proto::wire::{
    self, Entry, Fault, JobStatus, Lease, Piece, Presence, Report, Routine, State, Verify,
};
use knightwork_search::job::Tally;

use crate::toy::{self, Toy};

const ARBITER: u64 = 99;

pub struct Table {
    pub ledger: Ledger,
    now: Time,
    toys: Vec<Toy>,
}

impl Table {
    pub fn new(toy: &Toy) -> Self {
        let mut table = Self::replaying(toy, &[]);
        table.ledger.handle_submit(table.now, toy.spec());
        table
    }

    pub fn replaying(toy: &Toy, entries: &[Entry]) -> Self {
        let mut ledger = Ledger::new(Settings::CLUSTER, entries.len() as u64);
        entries.iter().for_each(|entry| ledger.replay(entry));
        ledger.finish_replay();
        Self { ledger, now: Duration::ZERO, toys: vec![toy.clone()] }
    }

    fn call<T>(&mut self, worker: u64, call: impl FnOnce(&mut Ledger, Time, Caller) -> T) -> T {
        let result = call(
            &mut self.ledger,
            self.now,
            Caller { info: &toy::worker(worker), arbiter: worker == ARBITER },
        );
        self.ledger.check_invariants();
        result
    }

    fn lease(&mut self, worker: u64) -> Option<Lease> {
        self.call(worker, |ledger, now, caller| ledger.poll_lease(now, caller)).unwrap()
    }

    fn report(&mut self, worker: u64, report: &Report) -> Result<(), Refusal> {
        self.call(worker, |ledger, now, caller| ledger.handle_report(now, caller, report))
    }

    /// Whether the worker may go on with the lease.
    fn renew(&mut self, worker: u64, lease: &Lease) -> bool {
        let held = [lease.assignment.unwrap()];
        self.call(worker, |ledger, now, caller| ledger.handle_heartbeat(now, caller, &held, false))
            .unwrap()
            .stop
            .is_empty()
    }

    fn honest(&self, lease: &Lease) -> Report {
        self.toys[lease.assignment.unwrap().job as usize - 1].run(lease, usize::MAX, 10_000)
    }

    /// Has a worker do all that it is offered.
    pub fn drain(&mut self, worker: u64) {
        while let Some(lease) = self.lease(worker) {
            self.report(worker, &self.honest(&lease)).unwrap();
        }
    }

    fn fail(&mut self, worker: u64, fault: Fault) {
        let held = self.lease(worker).unwrap().assignment.unwrap();
        let failure =
            wire::Failure { fault: fault.into(), cause: "boom".into(), start: held.start, end: held.end };
        self.report(worker, &Report { assignment: Some(held), failure: Some(failure), ..Report::default() })
            .unwrap();
    }

    fn wait(&mut self, seconds: f64) {
        self.now += Duration::from_secs_f64(seconds);
        self.ledger.handle_tick(self.now);
    }

    fn status(&self) -> JobStatus {
        self.ledger.status(self.now, 1, true).unwrap()
    }

    #[track_caller]
    pub fn assert_right(&self) {
        assert_eq!(self.status().outcome, Some(self.toys[0].outcome()));
    }

    pub fn entries(&mut self) -> Vec<Entry> {
        let entry = |effect| if let Effect::Write(entry) = effect { Some(entry) } else { None };
        self.ledger.take_effects().into_iter().filter_map(entry).collect()
    }
}

#[test]
fn stopping_after_any_number_of_ranges_gives_the_same_total() {
    for uses_blocks in [false, true] {
        let toy = Toy { uses_blocks, verify: Verify::All, ..Toy::sum(&[40, 0, 30, 5]) };
        let mut table = Table::new(&toy);
        table.drain(1);
        let entries = table.entries();
        assert!(entries.len() > 20);
        for kept in 1..=entries.len() {
            let mut resumed = Table::replaying(&toy, &entries[..kept]);
            resumed.drain(2);
            resumed.assert_right();
        }
    }
}

#[test]
fn a_result_counts_once_though_it_comes_twice_or_late() {
    let mut table = Table::new(&Toy::sum(&[9]));
    let first = table.lease(1).unwrap();
    table.wait(11.0);
    let second = table.lease(2).unwrap();
    assert_eq!(first.assignment.unwrap().units(), second.assignment.unwrap().units());
    for (worker, lease) in [(1, &first), (1, &first), (2, &second)] {
        table.report(worker, &table.honest(lease)).unwrap();
        assert_eq!(table.status().units_done, 1);
    }
    table.drain(2);
    table.assert_right();
}

#[test]
fn tallies_merge_past_64_bits() {
    let mut table = Table::new(&Toy::sum(&[2]));
    for (worker, amount) in [(1, u64::MAX), (2, 1)] {
        let lease = table.lease(worker).unwrap();
        let mut report = table.honest(&lease);
        report.parts[0].tally = Some((&Tally::from_iter([amount])).into());
        table.report(worker, &report).unwrap();
    }
    assert_eq!(
        Tally::from(&table.status().outcome.unwrap().tallies[0]).get(0).to_string(),
        "18446744073709551616"
    );
}

#[test]
fn preemption_is_not_failure() {
    let mut table = Table::new(&Toy::sum(&[1]));
    for worker in 1..=10 {
        table.lease(worker).unwrap();
        table.wait(11.0);
    }
    table.drain(11);
    table.assert_right();
}

#[test]
fn a_long_unit_outlives_a_restart_of_the_coordinator() {
    let toy = Toy::sum(&[1]);
    let mut table = Table::new(&toy);
    let lease = table.lease(1).unwrap();
    let mut table = Table::replaying(&toy, &table.entries());
    assert!(table.renew(1, &lease));
    assert_eq!(table.lease(2), None);
    table.report(1, &table.honest(&lease)).unwrap();
    table.assert_right();
}

#[test]
fn a_slow_worker_does_not_hold_up_the_end() {
    let mut table = Table::new(&Toy::sum(&[50]));
    let slow = table.lease(1).unwrap();
    table.drain(2);
    table.wait(2.0);
    assert!(table.renew(1, &slow));
    table.drain(2);
    table.assert_right();
    assert!(!table.renew(1, &slow));
}

#[test]
fn a_small_job_does_not_wait_behind_an_endless_unit() {
    let mut table = Table::new(&Toy::sum(&[50]));
    let endless = table.lease(1).unwrap();
    table.toys.push(Toy { salt: 2, ..Toy::sum(&[1]) });
    table.ledger.handle_submit(table.now, table.toys[1].spec());
    table.wait(1.0);
    assert!(!table.renew(1, &endless));
    table.report(1, &Report { assignment: endless.assignment, ..Report::default() }).unwrap();
    assert_eq!(table.lease(1).unwrap().assignment.unwrap().job, 2);
}

#[test]
fn tiny_jobs_finish_in_the_order_of_their_arrival() {
    let mut table = Table::new(&Toy::sum(&[4]));
    for salt in 2..=3 {
        table.toys.push(Toy { salt, ..Toy::sum(&[4]) });
        table.ledger.handle_submit(table.now, table.toys[salt as usize - 1].spec());
    }
    let mut served = Vec::new();
    while let Some(lease) = table.lease(1) {
        table.wait(0.001);
        table.report(1, &table.honest(&lease)).unwrap();
        served.push(lease.assignment.unwrap().job);
    }
    assert!(served.len() > 3 && served.is_sorted(), "{served:?}");
}

/// The units in each of a worker's leases, when those of one lease after another take these microseconds.
fn lease_sizes(micros_per_unit: &[u64]) -> Vec<u64> {
    let mut table = Table::new(&Toy::sum(&[10_000_000]));
    let size = |&micros| {
        let lease = table.lease(1).unwrap();
        table.report(1, &table.toys[0].run(&lease, usize::MAX, micros)).unwrap();
        lease.assignment.unwrap().units().count() as u64
    };
    micros_per_unit.iter().map(size).collect()
}

#[test]
fn a_run_of_empty_units_does_not_blow_up_the_leases() {
    // A lease of a second has 100 of the slow units.
    let sizes = lease_sizes(&[[10_000; 50].as_slice(), &[0; 6]].concat());
    assert!((99..=100).contains(&sizes[49]) && sizes[55] < 500, "{sizes:?}");
    let sizes = lease_sizes(&[0, 0, 0, 0, 10_000, 10_000]);
    assert!(sizes[4] > 10_000 && sizes[5] <= 100, "{sizes:?}");
}

#[test]
fn a_tiny_sample_does_not_make_the_plain_routine_seem_cheap() {
    let toy = Toy { verify: Verify::Sample, ..Toy::sum(&[1000]) };
    let (mut table, mut routines) = (Table::new(&toy), Vec::new());
    table.drain(ARBITER);
    for micros_per_unit in [1].into_iter().chain([10_000; 9]) {
        let lease = table.lease(1).unwrap();
        table.report(1, &toy.run(&lease, usize::MAX, micros_per_unit)).unwrap();
        while let Some(check) = table.lease(ARBITER) {
            routines.push(check.routine());
            table.report(ARBITER, &toy.run(&check, usize::MAX, micros_per_unit)).unwrap();
        }
    }
    assert!(routines.len() > 2 && routines[0] == Routine::Plain, "{routines:?}");
    assert!(routines[1..].iter().all(|&routine| routine == Routine::Fast), "{routines:?}");
}

#[test]
fn only_a_young_job_writes_blocks_without_waiting_for_the_disk() {
    let mut table = Table::new(&Toy { uses_blocks: true, ..Toy::sum(&[5, 5]) });
    assert!(table.lease(1).unwrap().lazy);
    table.wait(61.0);
    assert!(!table.lease(1).unwrap().lazy);
}

#[test]
fn a_worker_runs_no_more_units_than_fit_its_memory() {
    let mut table = Table::new(&Toy::sum(&[50]));
    assert_eq!((0..9).filter_map(|_| table.lease(1)).count(), 3);
}

#[test]
fn a_unit_that_fails_on_several_workers_fails_its_job_until_it_is_resumed() {
    let mut table = Table::new(&Toy::sum(&[5]));
    for worker in 1..=3 {
        assert_eq!(table.status().state(), State::Running);
        table.fail(worker, Fault::Unit);
    }
    assert_eq!(
        (table.status().state(), &*table.status().reason),
        (State::Failed, "units 0..1 of stage 0 failed: boom")
    );
    table.ledger.handle_resume(table.now, 1).unwrap();
    table.drain(1);
    table.assert_right();
}

#[test]
fn one_broken_worker_fails_no_job() {
    let mut table = Table::new(&Toy::sum(&[5]));
    let held = table.lease(2).unwrap();
    for _ in 0..5 {
        table.fail(1, Fault::Store);
        table.wait(5.0);
        table.renew(2, &held);
    }
    table.report(2, &table.honest(&held)).unwrap();
    table.drain(2);
    table.assert_right();
}

#[test]
fn a_liar_is_shut_out_and_even_its_finished_jobs_are_done_again() {
    let mut table = Table::new(&Toy::sum(&[1]));
    table.toys.push(Toy { salt: 2, verify: Verify::Sample, ..Toy::sum(&[1]) });
    table.ledger.handle_submit(table.now, table.toys[1].spec());
    table.drain(ARBITER);
    for _ in 0..2 {
        let lease = table.lease(1).unwrap();
        let mut report = table.honest(&lease);
        toy::falsify(&mut report, 1);
        table.report(1, &report).unwrap();
    }
    assert!(table.status().outcome.is_some() && table.ledger.is_running(2));
    let (wrong, answer) = (table.ledger.unanswered().unwrap().outcome, wire::Answer::default());
    table.ledger.handle_answer(table.now, 1, &wrong, answer.clone()).unwrap();
    assert!(table.status().answer.is_some());
    table.drain(2);
    table.drain(ARBITER);
    table.drain(2);
    table.assert_right();
    // An answer to the false tally is gone, and is not taken again, even from the journal.
    table.ledger.handle_answer(table.now, 1, &wrong, answer).unwrap();
    let restarted = Table::replaying(&Toy::sum(&[1]), &table.entries());
    assert_eq!((table.status().answer, restarted.status().answer), (None, None));
    let presence: Vec<_> = table.ledger.workers(table.now).iter().map(|worker| worker.presence()).collect();
    assert_eq!(presence, [Presence::ShutOut, Presence::Live]);
}

#[test]
fn builds_that_number_units_differently_never_mix() {
    let toy = Toy::sum(&[5]);
    let mut table = Table::new(&toy);
    let info = wire::WorkerInfo { numbering: 0, ..toy::worker(1) };
    assert_eq!(
        table.ledger.poll_lease(table.now, Caller { info: &info, arbiter: false }),
        Err(Refusal::OtherNumbering(0))
    );

    let mut other = Table::replaying(&toy, &[]);
    other.ledger.handle_submit(other.now, wire::JobSpec { numbering: 0, ..toy.spec() });
    let mut table = Table::replaying(&toy, &other.entries());
    assert_eq!((table.lease(1), table.status().state()), (None, State::Failed));
    assert!(table.ledger.handle_resume(table.now, 1).is_err());
}

#[test]
fn a_malformed_report_is_refused_and_changes_nothing() {
    let mut table = Table::new(&Toy { uses_blocks: true, ..Toy::sum(&[5, 5]) });
    let lease = table.lease(1).unwrap();
    let (honest, before) = (table.honest(&lease), table.status());
    table.entries();
    let faults: [fn(&mut Report); 11] = [
        |report| report.assignment = None,
        |report| report.assignment.as_mut().unwrap().job = 7,
        |report| report.assignment.as_mut().unwrap().stage = 2,
        |report| report.assignment.as_mut().unwrap().end = 6,
        |report| report.assignment.as_mut().unwrap().end = 2,
        |report| report.parts[0].end = u64::MAX,
        |report| report.parts.push(report.parts[0].clone()),
        |report| report.micros = u64::MAX,
        |report| report.cursor = vec![1],
        |report| report.outputs.push(Piece::default()),
        |report| report.outputs[0].unit = 5,
    ];
    for fault in faults {
        let mut report = honest.clone();
        fault(&mut report);
        assert!(table.report(1, &report).is_err(), "{report:?}");
    }
    assert!(table.report(2, &honest).is_err());
    assert_eq!((table.status(), table.entries()), (before, Vec::new()));
}
