//! What one method did on one board: a line of the table, a row of the CSV, a point of the plots.

use knightwork::Job;
use knightwork::search::BigUint;
use knightwork::search::job::{Count, Work};
use knightwork::search::trials::{Experiment, Heuristic};
use serde::Serialize;

use super::Strategy;
use crate::cli::trials::asked;
use crate::cli::trials::words::{counted, time};
use crate::cli::{Error, output};

/// The fields are the columns of the CSV. Exact counts are digits, as in every JSON answer.
#[derive(Serialize)]
pub struct Entry {
    pub n: u32,
    pub method: String,
    count: Option<String>,
    pub trials: Option<u64>,
    solved: Option<u64>,
    pub success_rate: Option<f64>,
    pub success_low: Option<f64>,
    pub success_high: Option<f64>,
    pub work: String,
    pub measure: String,
    boards_held: String,
    seconds: f64,
    seconds_per_solution: Option<f64>,
    seed: Option<u64>,
    #[serde(skip)]
    pub(super) strategy: Strategy,
    #[serde(skip)]
    pub experiment: Option<Experiment>,
}

impl Entry {
    pub(super) fn measure(strategy: Strategy, mut job: Job) -> Result<Self, Error> {
        if strategy.heuristic().is_some() {
            return Self::of_trials(strategy, job);
        }
        let Some(Count { index, value, work: Some(work), .. }) = job.counts()?.pop() else {
            return Err(Error::Failed(format!("{} gave no measure of its work", job.question().title())));
        };
        let (work, measure, held) = match work {
            Work::Total { measure, amount } => (amount, measure.into_owned(), None),
            Work::Levels(sizes) => (sizes.iter().sum(), "partial boards".into(), sizes.into_iter().max()),
        };
        let (seconds, solutions) =
            (job.core_time().as_secs_f64(), u128::try_from(&value).unwrap_or(u128::MAX));
        Ok(Self {
            n: index as u32,
            method: job.plan().method().into(),
            count: Some(value.to_string()),
            trials: None,
            solved: None,
            success_rate: None,
            success_low: None,
            success_high: None,
            work: work.to_string(),
            measure,
            boards_held: held.unwrap_or(BigUint::from(1u8)).to_string(),
            seconds,
            seconds_per_solution: (solutions > 0).then(|| seconds / solutions as f64),
            seed: None,
            strategy,
            experiment: None,
        })
    }

    fn of_trials(strategy: Strategy, mut job: Job) -> Result<Self, Error> {
        let question = asked(&job)?;
        let (summary, Experiment { n, heuristic, seed }) =
            (question.summary(&job.outcome()?)?, question.experiment);
        let [success_low, success_high] = summary.confidence_interval().map(Some);
        let held = if let Heuristic::Genetic(settings) = heuristic { settings.population } else { 1 };
        Ok(Self {
            n,
            method: heuristic.name().into(),
            count: None,
            trials: Some(question.trials),
            solved: Some(summary.successes.trials as u64),
            success_rate: Some(summary.success_rate()),
            success_low,
            success_high,
            work: summary.all().mean_work().unwrap_or_default().to_string(),
            measure: heuristic.measure().into(),
            boards_held: held.to_string(),
            seconds: summary.all().mean_seconds().unwrap_or_default(),
            seconds_per_solution: summary.seconds_per_solution(),
            seed: Some(seed),
            strategy,
            experiment: Some(question.experiment),
        })
    }

    pub fn approximate_work(&self) -> f64 {
        self.work.parse().unwrap_or_default()
    }

    fn cells(&self) -> [String; 7] {
        let (result, work) = match (&self.count, self.solved.zip(self.trials)) {
            (_, Some((solved, trials))) => {
                let percent = 100.0 * solved as f64 / trials as f64;
                (
                    format!("solved {solved} of {trials}, {percent:.1}%"),
                    output::figure(self.approximate_work()),
                )
            }
            (count, None) => (counted(count.as_deref().unwrap_or_default(), "solutions"), self.work.clone()),
        };
        let [whole, each] = [Some(self.seconds), self.seconds_per_solution].map(time);
        let work = counted(work, &self.measure);
        [self.n.to_string(), self.method.clone(), result, work, whole, each, self.boards_held.clone()]
    }
}

pub fn table(entries: &[Entry]) -> String {
    let header =
        ["n", "method", "result", "work", "time", "time a solution", "boards held"].map(String::from);
    output::table(std::iter::once(header).chain(entries.iter().map(Entry::cells)))
}
