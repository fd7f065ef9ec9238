//! Reasoning that a server leaves in a reply's text, between tags such as `<think>`.
//!
//! Only a block at the very start counts, so a reply can talk about such tags. If a model's template has already opened
//! the block, the reply has only the closing tag. That is corrected once the reply is complete.

use studio_domain::chat::output::OutputCommand;

const TAGS: [(&str, &str); 4] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<thought>", "</thought>"), ("[THINK]", "[/THINK]")];
const LONE_CLOSING_TAG: &str = "\n</think>";
/// A longer reply is not searched for a lone closing tag, because that takes holding all of it in memory.
const MAX_HELD_BYTES: usize = 256 << 10;

#[derive(Default)]
enum SplitterStage {
    /// Nothing has arrived except whitespace, or the start of a tag.
    #[default]
    Start,
    Thinking {
        end: &'static str,
    },
    /// The answer has begun with no sign of reasoning.
    Unmarked,
    /// The whitespace after the reasoning is being skipped.
    AfterThinking,
    Answer,
}

/// Sorts the pieces of one streamed message into reasoning and answer.
#[derive(Default)]
pub(crate) struct Splitter {
    stage: SplitterStage,
    /// Text that cannot be sorted yet. For an unmarked answer, the whole text so far.
    held: String,
    has_thought: bool,
}

fn answer_text(text: String) -> Vec<OutputCommand> {
    if text.is_empty() { Vec::new() } else { vec![OutputCommand::AppendText { message: 1, text }] }
}

impl Splitter {
    pub fn push_reasoning(&mut self, text: String) -> Vec<OutputCommand> {
        let text = if self.has_thought { text } else { text.trim_start().to_owned() };
        self.has_thought |= !text.is_empty();
        if text.is_empty() { Vec::new() } else { vec![OutputCommand::AppendReasoning { message: 1, text }] }
    }

    pub fn push_text(&mut self, piece: String) -> Vec<OutputCommand> {
        let mut text = match self.stage {
            SplitterStage::Start | SplitterStage::Thinking { .. } if !self.held.is_empty() => {
                std::mem::take(&mut self.held) + &piece
            }
            _ => piece,
        };
        match self.stage {
            SplitterStage::Start => {
                let start = text.trim_start();
                if let Some((rest, end)) = TAGS.iter().find_map(|(tag, end)| Some((start.strip_prefix(tag)?, *end))) {
                    self.stage = SplitterStage::Thinking { end };
                    return self.push_text(rest.to_owned());
                } else if text.len() < MAX_HELD_BYTES && TAGS.iter().any(|(tag, _)| tag.starts_with(start)) {
                    self.held = text;
                    return Vec::new();
                }
                self.stage = if self.has_thought { SplitterStage::Answer } else { SplitterStage::Unmarked };
                self.push_text(text)
            }
            SplitterStage::Thinking { end } => {
                let Some((thought, rest)) = text.split_once(end) else {
                    let partial_tag_length =
                        (1..end.len()).rfind(|length| text.ends_with(&end[..*length])).unwrap_or(0);
                    self.held = text.split_off(text.len() - partial_tag_length);
                    return self.push_reasoning(text);
                };
                self.stage = SplitterStage::AfterThinking;
                [self.push_reasoning(thought.to_owned()), self.push_text(rest.to_owned())].concat()
            }
            SplitterStage::Unmarked if self.held.len() + text.len() > MAX_HELD_BYTES => {
                self.stage = SplitterStage::Answer;
                self.held = String::new();
                answer_text(text)
            }
            SplitterStage::Unmarked => {
                self.held += &text;
                answer_text(text)
            }
            SplitterStage::AfterThinking if text.trim().is_empty() => Vec::new(),
            SplitterStage::AfterThinking => {
                self.stage = SplitterStage::Answer;
                answer_text(text.trim_start().to_owned())
            }
            SplitterStage::Answer => answer_text(text),
        }
    }

    pub fn finish(mut self) -> Vec<OutputCommand> {
        let held = std::mem::take(&mut self.held);
        match self.stage {
            SplitterStage::Start => answer_text(held),
            SplitterStage::Thinking { .. } => self.push_reasoning(held),
            _ => Vec::from_iter(split_at_lone_closing_tag(&held).map(|(thought, answer)| {
                OutputCommand::CompleteMessage {
                    message: 1,
                    text: answer.to_owned(),
                    reasoning: Some(thought.to_owned()),
                }
            })),
        }
    }
}

/// The reasoning and the answer, if a closing tag stands on its own line, outside code, and has no opening tag.
fn split_at_lone_closing_tag(text: &str) -> Option<(&str, &str)> {
    let (thought, answer) = text.split_once(LONE_CLOSING_TAG)?;
    let is_quoted = thought.contains("<think>") || thought.matches("```").count() % 2 == 1;
    (!is_quoted && answer.starts_with('\n')).then(|| (thought.trim(), answer.trim_start()))
}

/// The answer in a whole message, such as one that an earlier release stored.
pub fn without_thinking(text: &str) -> &str {
    let after_block =
        |(tag, end): &(&str, &str)| Some(text.trim_start().strip_prefix(tag)?.split_once(end)?.1.trim_start());
    TAGS.iter().find_map(after_block).or_else(|| Some(split_at_lone_closing_tag(text)?.1)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const CASES: [(&str, &str, &str); 8] = [
        ("\n<think>\nIs a < b? 想</think>\n\nYes.", "Is a < b? 想", "Yes."),
        ("<think>\n\n</think>\n\nHi", "", "Hi"),
        ("[THINK]Hm.[/THINK]No. [/THINK]", "Hm.", "No. [/THINK]"),
        ("Hm.\n</think>\n\nNo.", "Hm.", "No."),
        ("Write <think>a\n</think>\nfirst.", "", "Write <think>a\n</think>\nfirst."),
        ("```\n</think>\n```", "", "```\n</think>\n```"),
        (" <thin ice", "", " <thin ice"),
        ("<th", "", "<th"),
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_split_does_not_depend_on_where_pieces_break(case in 0..CASES.len(), size in 1..40usize) {
            let (whole, thought, answer) = CASES[case];
            let mut splitter = Splitter::default();
            let characters: Vec<_> = whole.chars().collect();
            let outputs: Vec<_> =
                characters.chunks(size).flat_map(|piece| splitter.push_text(piece.iter().collect())).collect();
            let mut found = (String::new(), String::new());
            for output in outputs.into_iter().chain(splitter.finish()) {
                match output {
                    OutputCommand::AppendReasoning { text, .. } => found.0 += &text,
                    OutputCommand::AppendText { text, .. } => found.1 += &text,
                    OutputCommand::CompleteMessage { text, reasoning, .. } => found = (reasoning.unwrap(), text),
                    other => panic!("{other:?}"),
                }
            }
            prop_assert_eq!(found, (thought.to_owned(), answer.to_owned()));
            prop_assert_eq!(without_thinking(whole), answer);
        }
    }
}
