//! Tells apart builds that must not share a job.

/// Raised whenever any plan would number its units, or fill its tallies or blocks, differently.
/// Builds that differ in it must not share a job.
pub const NUMBERING: u32 = 2;

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use bytes::Bytes;

    use super::NUMBERING;
    use crate::board::Size;
    use crate::job::{Blocks, Cancel, Context, Limits, Question, RunError, STOPPED_CLOCK, Scratch, Task};
    use crate::tours::{Ask, Counted, Tours};
    use crate::{Simd, queens, tours};

    /// An FNV-1a hash of all that the units of some plans give.
    struct Witness {
        hash: u64,
        stage: usize,
        blocks: HashMap<(usize, u64), Vec<Vec<u8>>>,
    }

    impl Witness {
        fn see(&mut self, bytes: impl AsRef<[u8]>) {
            let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            self.hash = bytes.as_ref().iter().fold(self.hash, mix);
        }

        fn see_plan(&mut self, question: &Question, run: bool) {
            let (plan, scratch) = (question.plan(&Limits::default()).unwrap(), &mut Scratch::default());
            for (stage, units) in plan.stages().iter().map(|stage| stage.units).enumerate() {
                self.stage = stage;
                self.see(units.to_le_bytes());
                for unit in (0..units).take_while(|_| run) {
                    let (simd, cancel) = (Simd::best(), &Cancel::default());
                    let mut context = Context { simd, cancel, blocks: self, scratch, clock: STOPPED_CLOCK };
                    let task = Task { stage, units: unit..unit + 1, cursor: Vec::new() };
                    let output = plan.run(&task, &mut context).unwrap();
                    self.see(format!("{:?}", output.tally.slots()));
                    self.see(output.records);
                }
            }
        }
    }

    impl Blocks for Witness {
        fn read(
            &mut self,
            unit: u64,
            visit: &mut dyn FnMut(Bytes) -> Result<(), RunError>,
        ) -> Result<(), RunError> {
            self.blocks
                .remove(&(self.stage, unit))
                .into_iter()
                .flatten()
                .try_for_each(|block| visit(block.into()))
        }

        fn write(&mut self, stage: usize, unit: u64, block: Vec<u8>) -> Result<(), RunError> {
            self.see(&block);
            self.blocks.entry((stage, unit)).or_default().push(block);
            Ok(())
        }
    }

    /// If this fails, stored progress and other builds no longer fit this one: raise `NUMBERING` with the hash.
    #[test]
    fn plans_change_only_with_the_numbering() {
        let mut witness = Witness { hash: 0, stage: 0, blocks: HashMap::new() };
        for size in [11, 12, 21, 28] {
            for method in queens::Method::ALL {
                let counting =
                    queens::Counting { method, ..queens::Counting::new(queens::Board::plain(size)) };
                witness.see_plan(&Question::Queens(queens::Question::Count(counting)), size <= 12);
            }
        }
        witness.see_plan(&Question::Queens(queens::Question::List(queens::Board::plain(9))), true);
        witness.see_plan(&Question::Queens(queens::Question::List(queens::Board::plain(27))), false);
        let count = |counted, method| Ask::Count { counted, method, stats: false };
        for (rows, cols, ask, run) in [
            (5, 6, Ask::List { undirected: true }, true),
            (5, 6, count(Counted::Plain, tours::Method::Backtrack), true),
            (5, 7, count(Counted::Unique, tours::Method::Auto), true),
            (5, 7, count(Counted::ByStart, tours::Method::Sweep), true),
            (6, 7, count(Counted::Plain, tours::Method::Sweep), true),
            (8, 8, count(Counted::Plain, tours::Method::Sweep), false),
        ] {
            witness.see_plan(&Tours::on(Size::new(rows, cols)).question(ask), run);
        }
        assert_eq!((NUMBERING, witness.hash), (2, 2_491_944_900_081_521_274));
    }
}
