//! The `audit` command.

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;

use clap::Args;
use knightwork::record::{AuditError, Record, VERSION};

use super::{Error, input, output};

const MAX_BYTES: u64 = 16 << 30;

#[derive(Args)]
pub struct Arguments {
    /// What `jobs export` wrote; - is standard input
    file: PathBuf,
    /// Also compute this many ranges again, chosen at random
    #[arg(long, value_name = "K", default_value_t = 0)]
    recompute: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(self) -> Result<(), Error> {
        let record = read(input::open(&self.file)?).map_err(|error| Error::file(&self.file, error))?;
        if record.knightwork_record > VERSION {
            return Err(Error::file(&self.file, "this record was written by a newer Knightwork"));
        }
        let recomputed = record.audit(self.recompute).map_err(|error| match error {
            AuditError::Fault(fault) => Error::Negative(format!("fault: {fault}")),
            error => Error::file(&self.file, error),
        })?;
        let (ranges, counts) = (record.ranges.len(), &record.counts);
        let asked = output::one_line(&record.asked().map_err(|error| Error::file(&self.file, error))?);
        if self.json {
            return output::print_json(
                &serde_json::json!({ "question": asked, "ranges": ranges, "recomputed": recomputed, "counts": counts }),
            );
        }
        let total = if let [count] = &counts[..] { format!(" to {}", count.0) } else { String::new() };
        output::print(format!(
            "ok: {asked}: {ranges} ranges cover every unit once and add up{total}; {recomputed} recomputed"
        ))
    }
}

fn read(source: impl Read) -> io::Result<Record> {
    let mut reader = BufReader::new(source.take(MAX_BYTES));
    if reader.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
        reader.consume(3);
    }
    serde_json::from_reader(reader).map_err(|error| match error.is_io() {
        true => error.into(),
        false => io::Error::other(format!("not the record of a job, as UTF-8 JSON: {error}")),
    })
}
