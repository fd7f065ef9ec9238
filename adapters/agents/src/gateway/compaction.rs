//! When Hermes compacts a conversation, it stores its start and its end again, with a summary between them.
//! Where the originals are there too, that is taken out, so that each message is read once.

use serde_json::Value;

use super::PastTurn;
use super::transcript::{StoredMessage, text_of};

/// Where a summary of its own would put two messages of one role together, Hermes adds it to the next message.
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
    let (own, _) = text.strip_prefix(MERGED_HEADER)?.split_once(MERGED_SUMMARY)?;
    Some(StoredMessage { content: Value::from(own), ..message.clone() })
}

pub(super) fn without_copies(messages: Vec<StoredMessage>) -> Vec<StoredMessage> {
    let originals: Vec<_> = messages.iter().map(unmerged).collect();
    let identities: Vec<_> = originals
        .iter()
        .zip(&messages)
        .map(|(original, stored)| identity(original.as_ref().unwrap_or(stored)))
        .collect();
    let are_alike = |kept: &[usize], start: usize| {
        (start..).zip(kept).all(|(copy, original)| identities.get(copy) == Some(&identities[*original]))
    };
    let (mut kept, mut next) = (Vec::<usize>::new(), 0);
    while let Some(message) = messages.get(next) {
        if has_summary(message) {
            let head = (1..=kept.len() / 2).rfind(|count| are_alike(&kept[..*count], next - count)).unwrap_or(0);
            kept.truncate(kept.len() - head);
            let start = if originals[next].is_some() { next } else { next + 1 };
            let tail =
                (0..kept.len()).find(|first| are_alike(&kept[*first..], start)).map_or(0, |first| kept.len() - first);
            // With no originals before it, the summary is all that is left of them.
            if head + tail > 0 && start + tail > next {
                next = start + tail;
                continue;
            }
        }
        kept.push(next);
        next += 1;
    }
    messages.into_iter().enumerate().filter(|(index, _)| kept.binary_search(index).is_ok()).map(|(_, it)| it).collect()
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

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_number_of_compactions_leaves_what_was_said(
            rounds in prop::collection::vec((7..12usize, 0..4usize, 1..4usize, any::<bool>()), 1..4),
        ) {
            let (mut said, mut stored) = (Vec::<String>::new(), Vec::new());
            for (added, head, tail, is_merged) in rounds {
                for number in 0..added {
                    said.push(if number == 1 { "Go on.".into() } else { format!("Message {}", said.len()) });
                    stored.extend(said.last().cloned());
                }
                let mut end = said[said.len() - tail..].to_vec();
                if is_merged {
                    end[0] = format!("{MERGED_HEADER}{}{MERGED_SUMMARY}\n\n{SUMMARY}", end[0]);
                } else {
                    end.insert(0, SUMMARY.into());
                }
                stored.extend(said[..head].iter().cloned().chain(end));
            }
            prop_assert_eq!(read(&stored), said);
        }
    }
}
