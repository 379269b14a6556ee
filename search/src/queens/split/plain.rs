//! A unit's sum by plain depth-first search on the whole board, for rechecking.

use super::quarter::{Lines, Set};
use super::unit::Unit;
use crate::job::{Cancel, RunError};
use crate::queens::board::{Masks, bits};

const ODD_COLUMNS: u32 = 0xAAAA_AAAA;

/// Counts one colour's placements, by the odd columns that they take.
struct Colour<'a> {
    masks: &'a Masks,
    cancel: &'a Cancel,
    /// Each row to fill, with the columns that its queen may take.
    rows: Vec<(usize, u32)>,
    counts: Vec<u64>,
}

impl<'a> Colour<'a> {
    fn new(masks: &'a Masks, cancel: &'a Cancel) -> Self {
        Self { masks, cancel, rows: Vec::new(), counts: vec![0; 1 << (masks.size / 2)] }
    }

    /// `near` rows take exactly the even columns `cols`, and `far` rows any odd ones.
    fn count(&mut self, near_lines: Lines, near: Set, cols: Set, far: Set) -> Result<(), RunError> {
        let cols = bits(cols).fold(0, |mask, index| mask | 1 << (2 * index));
        self.rows.clear();
        self.rows.extend(bits(near).map(|index| (near_lines.line(index), cols)));
        self.rows.extend(bits(far).map(|index| (near_lines.other().line(index), ODD_COLUMNS)));
        self.rows.sort_by_key(|&(row, cols)| (cols == ODD_COLUMNS, (2 * row + 1).abs_diff(self.masks.size)));
        self.counts.fill(0);
        self.fill(0, 0, 0, 0, 0)
    }

    fn fill(
        &mut self,
        done: usize,
        cols: u32,
        odd: usize,
        sums: u64,
        differences: u64,
    ) -> Result<(), RunError> {
        let Some(&(row, allowed)) = self.rows.get(done) else {
            self.counts[odd] += 1;
            return Ok(());
        };
        self.cancel.check()?;
        let attacked = cols | (sums >> row) as u32 | (differences >> (31 - row)) as u32;
        for col in bits(allowed & self.masks.open[row] & !attacked) {
            let (sums, differences) = (sums | 1 << (col + row), differences | 1 << (col + 31 - row));
            self.fill(done + 1, cols | 1 << col, odd | (col % 2) << (col / 2), sums, differences)?;
        }
        Ok(())
    }
}

/// Each image of a folded term is searched by itself, on the board as it is.
pub fn count(masks: &Masks, unit: &Unit, cancel: &Cancel) -> Result<u128, RunError> {
    let [even, odd] = [0, 1].map(|parity| Lines { size: masks.size, parity });
    let (near_lines, far_lines) = (unit.near_lines, unit.near_lines.other());
    let image = |lines: Lines, set, image| if image == 0 { set } else { lines.mirror(set) };
    let (mut major, mut minor, mut total) = (Colour::new(masks, cancel), Colour::new(masks, cancel), 0);
    for far in &unit.fars {
        let lanes = unit.lanes.iter().filter(|lane| far.counts_with(lane));
        for (lane, images) in
            lanes.flat_map(|lane| (0..unit.images().pow(2)).map(move |images| (lane, images)))
        {
            let weights = far.weights(lane);
            let (near, far) =
                (image(near_lines, unit.near_rows, images / 2), image(far_lines, far.rows, images / 2));
            let near_cols = image(even, lane.cols, images % 2);
            major.count(near_lines, near, near_cols, far)?;
            minor.count(
                far_lines,
                far_lines.complement(far),
                even.complement(near_cols),
                near_lines.complement(near),
            )?;
            for (class, &cols) in unit.block[..unit.classes].iter().enumerate() {
                let (cols, weight) = (image(odd, cols, images % 2), weights[usize::from(class >= unit.ties)]);
                let (major, minor) =
                    (major.counts[cols as usize], minor.counts[odd.complement(cols) as usize]);
                total += u128::from(major) * u128::from(minor) * u128::from(weight);
            }
        }
    }
    Ok(total / unit.images().pow(2) as u128)
}
