//! A session's title, as a model writes it.

pub const TITLE_PROMPT: &str = "Write a title for our conversation so far: three to six words, in the conversation's \
    language, with no quotation marks. Use no tools, and reply with the title alone.";

/// A longer line is an answer to something else.
const MAX_CHARACTERS: usize = 80;

/// The title in a model's reply, without the label, quotes and Markdown that models put around one.
pub fn title_in(reply: &str) -> Option<String> {
    let is_decoration = |sign: char| sign.is_whitespace() || "#*_`\"'“”‘’«»「」《》.。".contains(sign);
    let mut lines = reply.lines().map(|line| line.trim_matches(is_decoration));
    let line = lines.find(|line| !line.is_empty() && !line.ends_with([':', '：']))?;
    let unlabelled = ["Title:", "title:", "标题：", "标题:"].iter().find_map(|label| line.strip_prefix(label));
    let title = unlabelled.unwrap_or(line).trim_matches(is_decoration);
    (1..=MAX_CHARACTERS).contains(&title.chars().count()).then(|| title.to_owned())
}
