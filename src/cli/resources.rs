//! The options that say what this process may use.

use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use knightwork::Resources;
use knightwork::search::Simd;
use knightwork::search::simd::Level;

use super::Error;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum SimdChoice {
    Auto,
    Avx512,
    Avx2,
    Portable,
}

/// What this process may use.
#[derive(Clone, Debug, Args)]
pub struct ResourceOptions {
    /// Threads to use [default: all that this process is allowed]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    pub threads: Option<usize>,
    /// Memory to stay under, such as 8GiB [default: 80% of the machine's or the cgroup's]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
    /// Vector instructions to use [default: auto]
    #[arg(long)]
    simd: Option<SimdChoice>,
}

fn parse_memory(text: &str) -> Result<u64, &'static str> {
    text.trim()
        .parse::<ByteSize>()
        .map(|size| size.as_u64())
        .map_err(|_| "expected a size such as 512MiB or 8GiB")
}

impl ResourceOptions {
    pub fn is_any_given(&self) -> bool {
        self.threads.is_some() || self.memory.is_some() || self.simd.is_some()
    }

    pub fn resolve(&self) -> Result<Resources, Error> {
        let level = match self.simd {
            None | Some(SimdChoice::Auto) => Simd::best().level(),
            Some(SimdChoice::Avx512) => Level::Avx512,
            Some(SimdChoice::Avx2) => Level::Avx2,
            Some(SimdChoice::Portable) => Level::Portable,
        };
        let simd =
            Simd::new(level).ok_or_else(|| Error::Usage(format!("this processor lacks {}", level.name())))?;
        Resources::new(self.threads, self.memory, Some(simd)).map_err(Error::usage)
    }
}
