//! Reasoning that a server leaves in a reply's text, between tags such as `<think>`.
//!
//! Only a block at the very start counts, so a reply can talk about such tags. Where a model's template has opened
//! the block already, the reply shows only its end, and is put right when it is whole.

use studio_domain::output::OutputCommand;

const TAGS: [(&str, &str); 4] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<thought>", "</thought>"), ("[THINK]", "[/THINK]")];
const LONE_END: &str = "\n</think>";
/// A longer reply is not searched for a lone end, which takes holding all of it.
const MAX_HELD: usize = 256 << 10;

#[derive(Default)]
enum Stage {
    /// Nothing has come but space, or the start of a tag.
    #[default]
    Start,
    Thinking {
        end: &'static str,
    },
    /// The answer has begun with no sign of reasoning.
    Unmarked,
    /// The space after the reasoning is passed over.
    AfterThinking,
    Answer,
}

/// Sorts the pieces of one streamed message into reasoning and answer.
#[derive(Default)]
pub(crate) struct Splitter {
    stage: Stage,
    /// What cannot be sorted yet. Of an unmarked answer, all of it.
    held: String,
    has_thought: bool,
}

fn say(text: String) -> Vec<OutputCommand> {
    Vec::from_iter((!text.is_empty()).then_some(OutputCommand::Say { message: 1, text }))
}

impl Splitter {
    pub fn thought(&mut self, text: String) -> Vec<OutputCommand> {
        let text = if self.has_thought { text } else { text.trim_start().to_owned() };
        self.has_thought |= !text.is_empty();
        Vec::from_iter((!text.is_empty()).then_some(OutputCommand::Think { message: 1, text }))
    }

    pub fn said(&mut self, piece: String) -> Vec<OutputCommand> {
        let mut text = match self.stage {
            Stage::Start | Stage::Thinking { .. } if !self.held.is_empty() => std::mem::take(&mut self.held) + &piece,
            _ => piece,
        };
        match self.stage {
            Stage::Start => {
                let start = text.trim_start();
                if let Some((rest, end)) = TAGS.iter().find_map(|(tag, end)| Some((start.strip_prefix(tag)?, *end))) {
                    self.stage = Stage::Thinking { end };
                    return self.said(rest.to_owned());
                } else if text.len() < MAX_HELD && TAGS.iter().any(|(tag, _)| tag.starts_with(start)) {
                    self.held = text;
                    return Vec::new();
                }
                self.stage = if self.has_thought { Stage::Answer } else { Stage::Unmarked };
                self.said(text)
            }
            Stage::Thinking { end } => {
                let Some((thought, rest)) = text.split_once(end) else {
                    let begun = (1..end.len()).rfind(|length| text.ends_with(&end[..*length])).unwrap_or(0);
                    self.held = text.split_off(text.len() - begun);
                    return self.thought(text);
                };
                self.stage = Stage::AfterThinking;
                [self.thought(thought.to_owned()), self.said(rest.to_owned())].concat()
            }
            Stage::Unmarked if self.held.len() + text.len() > MAX_HELD => {
                (self.stage, self.held) = (Stage::Answer, String::new());
                say(text)
            }
            Stage::Unmarked => {
                self.held += &text;
                say(text)
            }
            Stage::AfterThinking if text.trim().is_empty() => Vec::new(),
            Stage::AfterThinking => {
                self.stage = Stage::Answer;
                say(text.trim_start().to_owned())
            }
            Stage::Answer => say(text),
        }
    }

    pub fn finish(mut self) -> Vec<OutputCommand> {
        let held = std::mem::take(&mut self.held);
        match self.stage {
            Stage::Start => say(held),
            Stage::Thinking { .. } => self.thought(held),
            _ => Vec::from_iter(at_lone_end(&held).map(|(thought, answer)| OutputCommand::Close {
                message: 1,
                text: answer.to_owned(),
                reasoning: Some(thought.to_owned()),
            })),
        }
    }
}

/// The reasoning and the answer, if the end of a block stands on a line of its own, outside code, with no start.
fn at_lone_end(text: &str) -> Option<(&str, &str)> {
    let (thought, answer) = text.split_once(LONE_END)?;
    let is_quoted = thought.contains("<think>") || thought.matches("```").count() % 2 == 1;
    (!is_quoted && answer.starts_with('\n')).then(|| (thought.trim(), answer.trim_start()))
}

/// The answer in a whole message, such as one that an earlier release stored.
pub fn without_thinking(text: &str) -> &str {
    let after_block =
        |(tag, end): &(&str, &str)| Some(text.trim_start().strip_prefix(tag)?.split_once(end)?.1.trim_start());
    TAGS.iter().find_map(after_block).or_else(|| Some(at_lone_end(text)?.1)).unwrap_or(text)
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
            let (mut splitter, characters) = (Splitter::default(), whole.chars().collect::<Vec<_>>());
            let outputs: Vec<_> = characters.chunks(size).flat_map(|piece| splitter.said(piece.iter().collect())).collect();
            let mut found = (String::new(), String::new());
            for output in outputs.into_iter().chain(splitter.finish()) {
                match output {
                    OutputCommand::Think { text, .. } => found.0 += &text,
                    OutputCommand::Say { text, .. } => found.1 += &text,
                    OutputCommand::Close { text, reasoning, .. } => found = (reasoning.unwrap(), text),
                    other => panic!("{other:?}"),
                }
            }
            prop_assert_eq!(found, (thought.to_owned(), answer.to_owned()));
            prop_assert_eq!(without_thinking(whole), answer);
        }
    }
}
