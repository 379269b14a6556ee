//! A picture of a job, of one size however many units the job has.

use std::collections::BTreeMap;
use std::ops::Range;

use rangemap::RangeSet;
use serde::Serialize;

use super::job::Job;
use super::{JobId, Ledger, Refusal};

/// An equal share of a job's estimated work. Cells follow the order of the stages and of their units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Cell {
    /// How much of it is done, from 0 to 1.
    pub done: f32,
    /// A worker holds some of it.
    pub leased: bool,
    /// Some of it waits for a recheck.
    pub checking: bool,
    /// Some of it has passed a recheck.
    pub rechecked: bool,
}

type ByStage = BTreeMap<usize, RangeSet<u64>>;

fn by_stage(ranges: impl Iterator<Item = (u32, Range<u64>)>) -> ByStage {
    let mut sets = ByStage::new();
    for (stage, range) in ranges.filter(|(_, range)| !range.is_empty()) {
        sets.entry(stage as usize).or_default().insert(range);
    }
    sets
}

/// Cuts a stage that lies on `span` at the cells' borders: each piece's cell, width and units.
fn pieces(span: Range<f64>, units: u64, cells: usize) -> impl Iterator<Item = (usize, f64, Range<u64>)> {
    let Range { start, end } = span;
    let unit_at = move |place: f64| (place - start) / (end - start) * units as f64;
    (start as usize..cells.min(end.ceil() as usize)).filter_map(move |cell| {
        let (from, to) = (start.max(cell as f64), end.min(cell as f64 + 1.0));
        let first = (unit_at(from) as u64).min(units - 1);
        (from < to).then(|| (cell, to - from, first..(unit_at(to) as u64).clamp(first + 1, units)))
    })
}

fn share_in(set: &RangeSet<u64>, range: &Range<u64>) -> f64 {
    let missing: u64 = set.gaps(range).map(|gap| gap.end - gap.start).sum();
    1.0 - missing as f64 / (range.end - range.start) as f64
}

impl Job {
    fn map(&self, cells: usize) -> Vec<Cell> {
        let held = self.leases.values().map(|lease| &lease.assignment).filter(|held| held.check == 0);
        let leased = by_stage(held.map(|held| (held.stage, held.units())));
        let checks = self.checks.open.values();
        let checking = by_stage(checks.map(|check| (check.stage, check.claim.start..check.claim.end)));
        let stages = || self.spec.stages.iter().enumerate().filter(|(_, stage)| stage.units > 0);
        let scale = cells as f64 / stages().map(|(_, stage)| stage.weight.max(1e-9)).sum::<f64>();

        let (mut map, mut start) = (vec![Cell::default(); cells], 0.0);
        for (index, stage) in stages() {
            let (progress, end) = (&self.progress.stages[index], start + stage.weight.max(1e-9) * scale);
            for (cell, width, units) in pieces(start..end, stage.units, cells) {
                let touches = |sets: &ByStage| sets.get(&index).is_some_and(|set| set.overlaps(&units));
                let cell = &mut map[cell];
                cell.done += (width * share_in(&progress.done, &units)) as f32;
                cell.leased |= touches(&leased);
                cell.checking |= touches(&checking);
                cell.rechecked |= progress.rechecked.overlaps(&units);
            }
            start = end;
        }
        map
    }

    /// Notes that the units of an open check have passed it.
    pub(super) fn mark_rechecked(&mut self, claim: u64) {
        if let Some(check) = self.checks.open.get(&claim).filter(|check| check.claim.start < check.claim.end)
        {
            self.progress.stages[check.stage as usize].rechecked.insert(check.claim.start..check.claim.end);
        }
    }
}

impl Ledger {
    /// A job as so many `cells`.
    pub fn map(&self, id: JobId, cells: usize) -> Result<Vec<Cell>, Refusal> {
        Ok(self.job(id)?.map(cells))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use knightwork_proto::wire::{Accepted, Claim, JobSpec, Stage};

    use super::*;

    fn job(stages: &[(u64, f64)]) -> Job {
        let stages = stages.iter().map(|&(units, weight)| Stage { units, weight, ..Stage::default() });
        let mut job =
            Job::new(1, JobSpec { stages: stages.collect(), ..JobSpec::default() }, 1, Duration::ZERO);
        job.restart_from_nothing(Duration::ZERO);
        job
    }

    fn accept(job: &mut Job, stage: u32, Range { start, end }: Range<u64>, claims: Vec<Claim>) {
        job.accept(Duration::ZERO, &Accepted { stage, start, end, claims, worker: 7, ..Accepted::default() });
    }

    fn done(job: &Job, cells: usize) -> Vec<f32> {
        job.map(cells).iter().map(|cell| cell.done).collect()
    }

    #[test]
    fn stages_share_the_cells_by_weight() {
        let mut job = job(&[(1, 1.0), (0, 9.0), (600, 3.0)]);
        accept(&mut job, 0, 0..1, Vec::new());
        accept(&mut job, 2, 300..600, Vec::new());
        assert_eq!(done(&job, 4), [1.0, 0.0, 0.5, 1.0]);
    }

    #[test]
    fn few_units_and_very_many_both_fill_the_map() {
        for units in [1, 3, u64::MAX] {
            let mut job = job(&[(units, 1.0)]);
            accept(&mut job, 0, 0..units, Vec::new());
            assert_eq!(done(&job, 8), [1.0; 8]);
        }
    }

    #[test]
    fn a_recheck_shows_until_its_result_is_taken_back() {
        let mut job = job(&[(100, 1.0)]);
        let marks =
            |job: &Job| job.map(2).iter().map(|cell| (cell.checking, cell.rechecked)).collect::<Vec<_>>();
        accept(&mut job, 0, 50..100, vec![Claim { id: 1, start: 60, end: 61, ..Claim::default() }]);
        assert_eq!(marks(&job), [(false, false), (true, false)]);
        job.confirm(Duration::ZERO, 1);
        assert_eq!(marks(&job), [(false, false), (false, true)]);
        job.void(Duration::ZERO, crate::ledger::WorkerId(7));
        assert_eq!(job.map(2), [Cell::default(); 2]);
    }
}
