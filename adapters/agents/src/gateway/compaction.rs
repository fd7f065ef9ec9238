//! When Hermes compacts a conversation, it stores the start and the end again, with a summary between them. If the
//! originals are still there, this removes the copies and the summary, so that each message is read once.

use std::collections::HashSet;

use serde_json::Value;

use super::transcript::{StoredMessage, text_of};
use crate::PastTurn;

/// If a separate summary would put two messages of one role next to each other, Hermes merges it into the next message.
const MERGED_HEADER: &str = "[PRIOR CONTEXT — for reference only; not a new message]\n";
const MERGED_SUMMARY: &str = "\n\n[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]";

/// What a copy has in common with its original. Compaction shortens tools' arguments and results.
fn identity(message: &StoredMessage) -> (String, String) {
    let first_call = message.tool_calls[0]["id"].as_str();
    let id = message.tool_call_id.as_deref().or(first_call);
    (message.role.clone(), id.map_or_else(|| text_of(&message.content).trim().to_owned(), str::to_owned))
}

pub(super) fn has_summary(message: &StoredMessage) -> bool {
    let text = text_of(&message.content);
    message.role != "tool" && (PastTurn::is_compaction_note(&text) || text.starts_with(MERGED_HEADER))
}

/// The message as it was before a summary was added to it.
fn unmerged(message: &StoredMessage) -> Option<StoredMessage> {
    let text = text_of(&message.content);
    let (original, _) = text.strip_prefix(MERGED_HEADER)?.split_once(MERGED_SUMMARY)?;
    Some(StoredMessage { content: Value::from(original), ..message.clone() })
}

/// Removes compaction's copies. A copy is recognised by its timestamp where Hermes keeps that, and otherwise by its
/// place beside the summary.
pub(super) fn without_copies(messages: Vec<StoredMessage>) -> Vec<StoredMessage> {
    if !messages.iter().any(has_summary) {
        return messages;
    }
    let originals: Vec<_> = messages.iter().map(unmerged).collect();
    let identities: Vec<_> = originals
        .iter()
        .zip(&messages)
        .map(|(original, stored)| identity(original.as_ref().unwrap_or(stored)))
        .collect();
    let mut seen = HashSet::new();
    let is_dated_copy: Vec<_> = messages
        .iter()
        .zip(&identities)
        .map(|(message, identity)| message.timestamp.is_some_and(|time| !seen.insert((identity, time.to_bits()))))
        .collect();
    let are_copied_at = |kept: &[usize], start: usize| {
        (start..).zip(kept).all(|(copy, original)| identities.get(copy) == Some(&identities[*original]))
    };

    let mut kept = Vec::<usize>::new();
    let mut next = 0;
    while let Some(message) = messages.get(next) {
        let is_merged = originals[next].is_some();
        if is_merged || (has_summary(message) && !is_dated_copy[next]) {
            let mut has_originals = next > 0 && is_dated_copy[next - 1];
            if !has_originals
                && let Some(head) = (1..=kept.len() / 2).rfind(|count| are_copied_at(&kept[..*count], next - count))
            {
                kept.truncate(kept.len() - head);
                has_originals = true;
            }
            let tail_start = if is_merged { next } else { next + 1 };
            let first_in_tail = (0..kept.len()).find(|first| are_copied_at(&kept[*first..], tail_start));
            let tail_end = tail_start + first_in_tail.map_or(0, |first| kept.len() - first);
            // If no originals precede the summary, it is all that is left of them, and is kept.
            if (has_originals || first_in_tail.is_some()) && tail_end > next {
                next = tail_end;
                continue;
            }
        }
        if !is_dated_copy[next] {
            kept.push(next);
        }
        next += 1;
    }
    messages
        .into_iter()
        .enumerate()
        .filter(|(index, _)| kept.binary_search(index).is_ok())
        .map(|(_, message)| message)
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SUMMARY: &str = "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns…";

    fn read(texts: &[String]) -> Vec<String> {
        let message = |text: &String| StoredMessage { content: text.as_str().into(), ..StoredMessage::default() };
        without_copies(texts.iter().map(message).collect()).iter().map(|kept| text_of(&kept.content)).collect()
    }

    #[test]
    fn a_summary_stays_when_what_it_stands_for_is_gone() {
        let active = ["first", SUMMARY, "last"].map(String::from);
        assert_eq!(read(&active), active);
    }

    #[test]
    fn a_later_compaction_may_copy_an_earlier_summary_and_what_follows_it() {
        let merged = format!("{MERGED_HEADER}d{MERGED_SUMMARY}\n\n{SUMMARY}");
        let first = [("a", 1), ("b", 2), ("c", 3), (SUMMARY, 4), ("b", 2), ("c", 3), ("x", 5), ("d", 6), ("e", 7)];
        let second = [(SUMMARY, 4), ("b", 2), (&merged, 6), ("e", 8), ("f", 9)];
        let message = |(text, time): (&str, u8)| StoredMessage {
            content: text.into(),
            timestamp: Some(time.into()),
            ..StoredMessage::default()
        };
        let kept = without_copies(first.into_iter().chain(second).map(message).collect());
        let texts: Vec<_> = kept.iter().map(|message| text_of(&message.content)).collect();
        assert_eq!(texts, ["a", "b", "c", "x", "d", "e", "f"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_number_of_compactions_leaves_what_was_said(
            rounds in prop::collection::vec((7..12usize, 0..4usize, 1..4usize, any::<bool>()), 1..4),
        ) {
            let mut originals = Vec::<String>::new();
            let mut stored = Vec::new();
            for (added, head, tail, is_merged) in rounds {
                for number in 0..added {
                    originals.push(if number == 1 { "Go on.".into() } else { format!("Message {}", originals.len()) });
                    stored.extend(originals.last().cloned());
                }
                let mut end = originals[originals.len() - tail..].to_vec();
                if is_merged {
                    end[0] = format!("{MERGED_HEADER}{}{MERGED_SUMMARY}\n\n{SUMMARY}", end[0]);
                } else {
                    end.insert(0, SUMMARY.into());
                }
                stored.extend(originals[..head].iter().cloned().chain(end));
            }
            prop_assert_eq!(read(&stored), originals);
        }
    }
}
