//! Storing a version of a large file as what it changes in an earlier one.
//!
//! A patch is a series of steps. Each is a line `START LENGTH ADDED`, followed by ADDED bytes. It stands for LENGTH
//! bytes of the base from START, and then those bytes. They are not encoded, so a redaction can find a text in them.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

const TIME_LIMIT: Duration = Duration::from_millis(500);

/// The lines, and the offset at which each begins and the last ends.
fn lines(bytes: &[u8]) -> (Vec<&[u8]>, Vec<usize>) {
    let lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
    let ends = lines.iter().scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    let offsets = [0].into_iter().chain(ends).collect();
    (lines, offsets)
}

pub fn make(base: &[u8], new: &[u8]) -> Vec<u8> {
    let ((base_lines, base_offsets), (new_lines, new_offsets)) = (lines(base), lines(new));
    let deadline = Some(Instant::now() + TIME_LIMIT);
    let mut patch = Vec::new();
    for op in similar::capture_diff_slices_deadline(Algorithm::Myers, &base_lines, &new_lines, deadline) {
        let bytes = &new[new_offsets[op.new_range().start]..new_offsets[op.new_range().end]];
        match op {
            DiffOp::Equal { old_index, .. } => {
                patch.extend(format!("{} {} 0\n", base_offsets[old_index], bytes.len()).bytes());
            }
            DiffOp::Insert { .. } | DiffOp::Replace { .. } => {
                patch.extend(format!("0 0 {}\n", bytes.len()).bytes());
                patch.extend(bytes);
            }
            DiffOp::Delete { .. } => {}
        }
    }
    patch
}

/// `None` if the patch does not fit the base.
pub fn apply(base: &[u8], mut patch: &[u8]) -> Option<Vec<u8>> {
    let mut new = Vec::with_capacity(base.len());
    while !patch.is_empty() {
        let (line, rest) = patch.split_at(memchr::memchr(b'\n', patch)? + 1);
        let mut numbers = str::from_utf8(line).ok()?.split_whitespace().map(|number| number.parse::<usize>().ok());
        let (start, length, added) = (numbers.next()??, numbers.next()??, numbers.next()??);
        new.extend(base.get(start..)?.get(..length)?);
        new.extend(rest.get(..added)?);
        patch = &rest[added..];
    }
    Some(new)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(21), ..ProptestConfig::default() })]

        #[test]
        fn a_patch_turns_its_base_into_the_new_version(base in "[ab 0\n\0]{0,60}", new in "[ab 0\n\0]{0,60}") {
            let patch = make(base.as_bytes(), new.as_bytes());
            prop_assert_eq!(apply(base.as_bytes(), &patch), Some(new.into_bytes()));
        }
    }
}
