//! Splitting Markdown into messages. A code block that is split is closed, and opened again in the next message.

use crate::first_part;

const LIMIT: usize = 2000;
const FENCE: &str = "```";
const MAX_LANGUAGE: usize = 20;
/// The space kept free for two fences and a language.
const FENCE_OVERHEAD: usize = 2 * (FENCE.len() + 1) + MAX_LANGUAGE;

pub(crate) fn split(markdown: &str) -> Vec<String> {
    let mut parts = Vec::new();
    let mut rest = markdown;
    let mut language = None::<&str>;
    while !rest.trim().is_empty() {
        let mut part = first_part(rest, LIMIT - FENCE_OVERHEAD);
        if rest[part.len()..].starts_with('`') && !part.trim_end_matches('`').is_empty() {
            part = part.trim_end_matches('`');
        }
        let opening = language.map(|language| format!("{FENCE}{language}\n")).unwrap_or_default();
        for (at, _) in part.match_indices(FENCE) {
            let line = rest[at + FENCE.len()..].lines().next().unwrap_or_default();
            let is_name = line.len() <= MAX_LANGUAGE && line.chars().all(|c| c.is_ascii_alphanumeric());
            language = language.is_none().then_some(if is_name { line } else { "" });
        }
        if !part.trim().is_empty() {
            let closing = language.map(|_| format!("\n{FENCE}")).unwrap_or_default();
            parts.push(format!("{opening}{}{closing}", part.trim_end_matches('\n')));
        }
        rest = &rest[part.len()..];
    }
    parts
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn every_part_fits_with_its_blocks_closed_and_nothing_is_lost(
            pieces in prop::collection::vec(("|\n| |\n```rust\n|```", "[!😀字]", 1..2500usize), 0..8),
        ) {
            let markdown: String =
                pieces.iter().map(|(marks, word, count)| format!("{marks}{}", word.repeat(*count))).collect();
            let parts = split(&markdown);
            prop_assert!(
                parts.iter().all(|part| crate::length(part) <= LIMIT && part.matches(FENCE).count() % 2 == 0)
            );
            prop_assert_eq!(
                parts.concat().matches(['!', '😀', '字']).count(),
                markdown.matches(['!', '😀', '字']).count()
            );
        }
    }
}
