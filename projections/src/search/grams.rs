//! The pieces by which texts are found. Both engines get them ready-made, so case is folded alike in every
//! script and locale, and no extension is needed.

use std::collections::HashSet;

const BITS: u32 = 22;
/// A longer text has so many pieces that indexing them would hold up every view. It is read by each search instead.
const MAX_INDEXED_BYTES: usize = 64 << 10;
/// The one piece of such a text. No hash is this large.
pub(super) const UNINDEXED: u32 = 1 << BITS;

/// The pieces under which a text is filed.
pub(super) fn indexed(folded: &str) -> Vec<u32> {
    if folded.len() > MAX_INDEXED_BYTES { vec![UNINDEXED] } else { grams(folded) }
}

fn folded(c: char) -> impl Iterator<Item = char> {
    c.to_lowercase().map(|c| if c == 'ς' { 'σ' } else { c })
}

pub(super) fn fold(text: &str) -> String {
    let mut all = String::with_capacity(text.len());
    all.extend(text.chars().flat_map(folded));
    all
}

fn hash(gram: &[char]) -> u32 {
    let mixed =
        gram.iter().fold(0_u64, |mixed, c| (mixed.rotate_left(23) ^ u64::from(*c)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    (mixed >> (64 - BITS)) as u32
}

/// Whatever is in a text has only pieces that the text has. The most telling kinds come first:
/// - five letters within a word, as a long message has nearly every three;
/// - alone, each character that is rare enough, so that `记忆` and `@` have pieces too;
/// - any three characters.
pub(super) fn grams(folded: &str) -> Vec<u32> {
    let chars: Vec<_> = folded.chars().collect();
    let long = chars.split(|c| !c.is_ascii_alphanumeric()).flat_map(|word| word.windows(5));
    let rare = chars.chunks(1).filter(|one| !one[0].is_ascii_alphanumeric() && one[0] != ' ');
    let mut seen = HashSet::new();
    long.chain(rare).chain(chars.windows(3)).map(hash).filter(|gram| seen.insert(*gram)).collect()
}

/// The first place where a text has the words, as it was written, with some of what is around it.
pub(super) fn snippet(text: &str, folded_words: &str) -> String {
    const BEFORE: usize = 40;
    const AFTER: usize = 120;
    let (found, mut passed) = (fold(text).find(folded_words).unwrap_or(0), 0);
    let reaches = |c: char| {
        passed += folded(c).map(char::len_utf8).sum::<usize>();
        passed > found
    };
    let at = text.chars().position(reaches).unwrap_or(0);
    let mut rest = text.chars().skip(at.saturating_sub(BEFORE));
    let shown: String = rest.by_ref().take(at.min(BEFORE) + folded_words.chars().count() + AFTER).collect();
    format!("{}{shown}{}", if at > BEFORE { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_part_of_a_text_is_found_and_shown(before in "[aBİς记 @]{0,90}", part in "[aBΣ记忆@\" ]{1,6}|[aB]{5,8}", after in "[aB记 ]{0,200}") {
            let (text, words) = (format!("{before}{part}{after}"), fold(&part.to_uppercase()));
            let indexed = grams(&fold(&text));
            prop_assert!(grams(&words).iter().all(|gram| indexed.contains(gram)));
            prop_assert!(fold(&snippet(&text, &words)).contains(&words));
        }
    }
}
