//! Parsing Markdown so that emphasis works beside Chinese, Japanese and Korean.
//!
//! CommonMark treats `**` between a punctuation mark and a letter as text, and these scripts have no space to put
//! there. So a placeholder letter is inserted between the two for the parser, and removed from its output.

use pulldown_cmark::{CowStr, Event, Options, Parser, Tag};

/// A noncharacter, which the parser treats as neither a space nor punctuation.
const PLACEHOLDER_LETTER: char = '\u{fdd0}';

fn is_cjk(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{a4cf}' | '\u{ac00}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{fe30}'..='\u{fe6f}'
        | '\u{ff00}'..='\u{ffef}' | '\u{20000}'..='\u{3ffff}')
}

fn padded(markdown: &str) -> String {
    let chars: Vec<_> = markdown.chars().filter(|c| *c != PLACEHOLDER_LETTER).collect();
    let runs: Vec<_> = chars.chunk_by(|one, next| one == next && "*~".contains(*one)).collect();
    let mut text = String::with_capacity(markdown.len());
    for (at, run) in runs.iter().enumerate() {
        let beside = |at: Option<usize>| runs.get(at?).map(|run| run[0]).filter(|c| !c.is_whitespace() && *c != '\\');
        let sides = beside(at.checked_sub(1)).zip(beside(Some(at + 1)));
        let sides = sides
            .filter(|(before, after)| matches!(run, ['*', ..] | ['~', '~']) && (is_cjk(*before) || is_cjk(*after)));
        let (before, after) =
            sides.map_or((false, false), |(before, after)| (!before.is_alphanumeric(), !after.is_alphanumeric()));
        if before && !after {
            text.push(PLACEHOLDER_LETTER);
        }
        text.extend(*run);
        if after && !before {
            text.push(PLACEHOLDER_LETTER);
        }
    }
    text
}

pub(crate) fn events(markdown: &str) -> Vec<Event<'static>> {
    let plain = |text: CowStr| CowStr::from(text.replace(PLACEHOLDER_LETTER, ""));
    let unpadded = |event: Event| match event.into_static() {
        Event::Text(text) => Event::Text(plain(text)),
        Event::Code(text) => Event::Code(plain(text)),
        Event::Html(text) => Event::Html(plain(text)),
        Event::InlineHtml(text) => Event::InlineHtml(plain(text)),
        Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link { link_type, dest_url: plain(dest_url), title, id })
        }
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Image { link_type, dest_url: plain(dest_url), title, id })
        }
        other => other,
    };
    Parser::new_ext(&padded(markdown), Options::ENABLE_STRIKETHROUGH).map(unpadded).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Style, markup};

    #[test]
    fn emphasis_that_touches_chinese_or_japanese_is_emphasis() {
        for (written, sent) in [
            ("**注意：**这是**“引号”**后", "*注意：*这是*“引号”*后"),
            ("これは*「強調」*です", "これは_「強調」_です"),
            ("他说~~（旧的）~~不对", "他说~（旧的）~不对"),
            ("使用**`ls`**命令", "使用*`ls`*命令"),
            ("`注意：**这`，2*(3+4)*5", "`注意：**这`，2*(3+4)*5"),
        ] {
            assert_eq!(markup(written, Style::Slack), sent);
        }
    }
}
