//! Solutions as they travel to their reader, in a fifth of the bytes of their lines.
//!
//! A run of solutions that begin alike is the length of that beginning's text in two bytes, the number of rows
//! that follow it in one, the number of solutions in four, the text, and then each solution's
//! [ending](super::columns::Endings) in eight. Numbers have their lowest byte first.

use super::columns::{Endings, ROW_BITS};
use super::placement::push_rows;
use crate::job::RunError;

const HEADER: usize = 7;

/// The most that a row of an ending takes as text, and one byte that it may overwrite.
const ROW_TEXT: usize = 4;

/// Appends the solutions that have these first `rows`, and `endings` of `ending_rows` more.
pub fn pack(packed: &mut Vec<u8>, rows: &[u32], ending_rows: usize, endings: &[u64]) {
    if endings.is_empty() {
        return;
    }
    let start = packed.len() + HEADER;
    packed.extend([0, 0, ending_rows as u8]);
    packed.extend((endings.len() as u32).to_le_bytes());
    push_rows(packed, rows);
    let text_len = (packed.len() - start) as u16;
    packed[start - HEADER..][..2].copy_from_slice(&text_len.to_le_bytes());
    packed.extend(endings.iter().flat_map(|ending| ending.to_le_bytes()));
}

/// The solutions as lines of text.
pub fn unpack(mut packed: &[u8]) -> Result<Vec<u8>, RunError> {
    let row_texts: [([u8; ROW_TEXT], usize); 1 << ROW_BITS] = std::array::from_fn(|row| {
        let mut text = Vec::new();
        push_rows(&mut text, &[row as u32]);
        (std::array::from_fn(|byte| text.get(byte).copied().unwrap_or(0)), text.len())
    });
    let mut lines = Vec::with_capacity(6 * packed.len());
    while !packed.is_empty() {
        let Run { beginning, ending_rows, endings } = take_run(&mut packed)
            .ok_or_else(|| RunError::Damaged("a record is not a run of solutions".into()))?;
        let mut end = lines.len();
        lines.resize(end + endings.len() * (beginning.len() + ending_rows * (ROW_TEXT - 1)) + 1, 0);
        for &ending in endings {
            lines[end..][..beginning.len()].copy_from_slice(beginning);
            end += beginning.len();
            for row in (0..ending_rows).rev() {
                let (text, len) =
                    row_texts[(u64::from_le_bytes(ending) >> (ROW_BITS * row)) as usize % row_texts.len()];
                lines[end..end + ROW_TEXT].copy_from_slice(&text);
                end += len;
            }
            // The line of no queens has no last space to replace.
            end += usize::from(beginning.len() + ending_rows == 0);
            lines[end - 1] = b'\n';
        }
        lines.truncate(end);
    }
    Ok(lines)
}

struct Run<'a> {
    beginning: &'a [u8],
    ending_rows: usize,
    endings: &'a [[u8; 8]],
}

fn take_run<'a>(packed: &mut &'a [u8]) -> Option<Run<'a>> {
    let &[low, high, ending_rows, ref count @ ..] = packed.split_off(..HEADER)?.first_chunk::<HEADER>()?;
    let (ending_rows, count) = (usize::from(ending_rows), u32::from_le_bytes(*count) as usize);
    let beginning = packed.split_off(..usize::from(u16::from_le_bytes([low, high])))?;
    let endings = packed.split_off(..count.checked_mul(8)?)?.as_chunks().0;
    let is_possible = if ending_rows == 0 {
        count == 1
    } else {
        ending_rows <= Endings::LONGEST && beginning.len() < ROW_TEXT << ROW_BITS
    };
    is_possible.then_some(Run { beginning, ending_rows, endings })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_become_lines_and_cut_ones_are_refused() {
        let mut packed = Vec::new();
        pack(&mut packed, &[999, 0], 0, &[0]);
        let whole = packed.len();
        pack(&mut packed, &[8, 9], 2, &[31, 31 << ROW_BITS | 4]);
        assert_eq!(unpack(&packed).unwrap(), b"1000 1\n9 10 1 32\n9 10 32 5\n");
        assert!((1..packed.len()).all(|len| unpack(&packed[..len]).is_ok() == (len == whole)));
    }
}
