//! The n-grams by which texts are indexed. They are computed here for both engines, so case is folded alike in every
//! script and locale, and no database extension is needed.

use std::collections::HashSet;

const HASH_BITS: u32 = 22;
/// A longer text has so many grams that indexing them would hold up every projection. Each search scans it instead.
const MAX_INDEXED_BYTES: usize = 64 << 10;
/// The only gram of such a text. No hash is this large.
pub(super) const UNINDEXED: u32 = 1 << HASH_BITS;

/// The grams under which a text is indexed.
pub(super) fn grams_to_index(folded: &str) -> Vec<u32> {
    if folded.len() > MAX_INDEXED_BYTES { vec![UNINDEXED] } else { grams(folded) }
}

fn fold_char(c: char) -> impl Iterator<Item = char> {
    c.to_lowercase().map(|c| if c == 'ς' { 'σ' } else { c })
}

pub(super) fn fold(text: &str) -> String {
    let mut all = String::with_capacity(text.len());
    all.extend(text.chars().flat_map(fold_char));
    all
}

fn hash(gram: &[char]) -> u32 {
    let mixed =
        gram.iter().fold(0_u64, |mixed, c| (mixed.rotate_left(23) ^ u64::from(*c)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    (mixed >> (64 - HASH_BITS)) as u32
}

/// The hashed grams of a folded text. Any substring's grams are a subset of the whole text's. The most selective kinds
/// come first:
/// - five letters within a word, because a long message contains nearly every three;
/// - each rare character on its own, so that `记忆` and `@` have grams too;
/// - any three characters.
pub(super) fn grams(folded: &str) -> Vec<u32> {
    let chars: Vec<_> = folded.chars().collect();
    let long = chars.split(|c| !c.is_ascii_alphanumeric()).flat_map(|word| word.windows(5));
    let rare = chars.chunks(1).filter(|one| !one[0].is_ascii_alphanumeric() && one[0] != ' ');
    let mut seen = HashSet::new();
    long.chain(rare).chain(chars.windows(3)).map(hash).filter(|gram| seen.insert(*gram)).collect()
}

/// The first match in `text`, in its original case, with some context on both sides.
pub(super) fn snippet(text: &str, folded_words: &str) -> String {
    const BEFORE: usize = 40;
    const AFTER: usize = 120;
    let found = fold(text).find(folded_words).unwrap_or(0);
    let mut folded_bytes = 0;
    let reaches_match = |c: char| {
        folded_bytes += fold_char(c).map(char::len_utf8).sum::<usize>();
        folded_bytes > found
    };
    let at = text.chars().position(reaches_match).unwrap_or(0);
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
        fn any_part_of_a_text_is_found_and_shown(
            before in "[aBİς记 @]{0,90}",
            part in "[aBΣ记忆@\" ]{1,6}|[aB]{5,8}",
            after in "[aB记 ]{0,200}",
        ) {
            let text = format!("{before}{part}{after}");
            let words = fold(&part.to_uppercase());
            let indexed = grams(&fold(&text));
            prop_assert!(grams(&words).iter().all(|gram| indexed.contains(gram)));
            prop_assert!(fold(&snippet(&text, &words)).contains(&words));
        }
    }
}
