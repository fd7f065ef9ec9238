//! Markdown as plain text with styled ranges. Unlike markup, that needs no escapes and can be split anywhere.

use std::ops::Range;

use frankenstein::types::{MessageEntity, MessageEntityType as Style};
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use crate::{OutgoingPost, first_part, length};

const LIMIT: usize = 4096;

/// A styled range of the text, in bytes.
struct Span {
    range: Range<usize>,
    style: Style,
    /// A link's address, or a block's language.
    detail: Option<String>,
}

#[derive(Default)]
struct StyledText {
    text: String,
    spans: Vec<Span>,
    /// The tags that are open, each with its span if it has one.
    open: Vec<Option<Span>>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    is_at_bullet: bool,
}

impl StyledText {
    fn ensure_newlines(&mut self, lines: usize) {
        if !self.text.is_empty() && !self.is_at_bullet {
            let ended = self.text.len() - self.text.trim_end_matches('\n').len();
            self.text += &"\n".repeat(lines.saturating_sub(ended));
        }
    }

    fn write(&mut self, text: &str, style: Option<Style>) {
        let start = self.text.len();
        self.text += text;
        if let Some(style) = style {
            self.spans.push(Span { range: start..self.text.len(), style, detail: None });
        }
        self.is_at_bullet = false;
    }

    fn begin(&mut self, tag: Tag) {
        match tag {
            Tag::Paragraph | Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::BlockQuote(_) => {
                self.ensure_newlines(2)
            }
            Tag::List(first) => {
                self.ensure_newlines(if self.lists.is_empty() { 2 } else { 1 });
                self.lists.push(first);
            }
            Tag::Item => {
                self.ensure_newlines(1);
                self.text += &"  ".repeat(self.lists.len().clamp(1, 8) - 1);
                let number =
                    self.lists.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                self.text += &number.map_or("• ".into(), |number| format!("{number}. "));
                self.is_at_bullet = true;
            }
            _ => {}
        }
        let is_quoted = || self.open.iter().flatten().any(|span| span.style == Style::Blockquote);
        let styled = match tag {
            Tag::Heading { .. } | Tag::Strong => Some((Style::Bold, None)),
            Tag::Emphasis => Some((Style::Italic, None)),
            Tag::Strikethrough => Some((Style::Strikethrough, None)),
            Tag::BlockQuote(_) if !is_quoted() => Some((Style::Blockquote, None)),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                Some((Style::Pre, info.split_whitespace().next().map(str::to_owned)))
            }
            Tag::CodeBlock(_) => Some((Style::Pre, None)),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                Some((Style::TextLink, Some(dest_url.to_string())))
            }
            _ => None,
        };
        self.open.push(styled.map(|(style, detail)| Span { range: self.text.len()..0, style, detail }));
    }

    fn end(&mut self, tag: TagEnd) {
        if matches!(tag, TagEnd::List(_)) {
            self.lists.pop();
        }
        let Some(mut span) = self.open.pop().flatten() else { return };
        span.range.end = self.text.trim_end_matches('\n').len().max(span.range.start);
        // Telegram refuses a message with a bad address, and `tg:` could mention somebody.
        let is_web_url = |address: &str| {
            reqwest::Url::parse(address).is_ok_and(|url| {
                url.scheme().starts_with("http") && url.domain().is_some_and(|host| host.contains('.'))
            })
        };
        match &span.detail {
            Some(address) if span.style == Style::TextLink && !is_web_url(address) => {
                self.write(&format!(" ({address})"), Some(Style::Code))
            }
            _ => self.spans.push(span),
        }
    }

    /// Styles each `@name` as code, because Telegram notifies whoever is named anywhere else.
    fn silence_mentions(&mut self) {
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        for (at, _) in self.text.match_indices('@').filter(|(at, _)| !self.text[..*at].ends_with(is_word)) {
            let end = self.text.len() - self.text[at + 1..].trim_start_matches(is_word).len();
            let is_code = |span: &Span| matches!(span.style, Style::Code | Style::Pre) && span.range.contains(&at);
            if end > at + 1 && !self.spans.iter().any(is_code) {
                self.spans.push(Span { range: at..end, style: Style::Code, detail: None });
            }
        }
    }

    fn post(&self, part: Range<usize>) -> OutgoingPost {
        let style = |Span { range, style, detail }: &Span| {
            let start = range.start.max(part.start);
            let end = range.end.min(part.end);
            let detail = |wanted| detail.clone().filter(|_| *style == wanted);
            (start < end).then(|| {
                MessageEntity::builder()
                    .type_field(*style)
                    .offset(length(&self.text[part.start..start]) as u16)
                    .length(length(&self.text[start..end]) as u16)
                    .maybe_url(detail(Style::TextLink))
                    .maybe_language(detail(Style::Pre))
                    .build()
            })
        };
        OutgoingPost {
            text: self.text[part.clone()].to_owned(),
            styles: self.spans.iter().filter_map(style).collect(),
            buttons: Vec::new(),
        }
    }
}

pub(super) fn split(markdown: &str) -> Vec<OutgoingPost> {
    let mut styled_text = StyledText::default();
    for event in crate::markdown::events(markdown) {
        match event {
            Event::Start(tag) => styled_text.begin(tag),
            Event::End(tag) => styled_text.end(tag),
            Event::Code(text) => styled_text.write(&text, Some(Style::Code)),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => styled_text.write(&text, None),
            Event::Rule => {
                styled_text.ensure_newlines(2);
                styled_text.write("———", None);
            }
            _ => styled_text.write("\n", None),
        }
    }
    styled_text.silence_mentions();
    let mut posts = Vec::new();
    let mut start = 0;
    while start < styled_text.text.len() {
        let part = first_part(&styled_text.text[start..], LIMIT);
        if !part.trim().is_empty() {
            posts.push(styled_text.post(start..start + part.trim_end_matches('\n').len()));
        }
        start += part.len();
    }
    posts
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn markup_becomes_ranges_and_nobody_is_mentioned() {
        let [post] = &split("# 😀 Hi\n1. **a** <b>\n2. @everyone [x](tg://user?id=1)")[..] else { panic!() };
        assert_eq!(post.text, "😀 Hi\n\n1. a <b>\n2. @everyone x (tg://user?id=1)");
        let styles: Vec<_> = post.styles.iter().map(|style| (style.type_field, style.offset, style.length)).collect();
        assert_eq!(styles, [(Style::Bold, 0, 5), (Style::Bold, 10, 1), (Style::Code, 30, 17), (Style::Code, 19, 9)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn every_part_is_valid_alone_and_no_word_is_lost(
            pieces in prop::collection::vec(("[*>_@ \n-]{0,5}|`|\n```\n", "[w😀字]", 1..3000usize), 0..8),
        ) {
            let markdown: String =
                pieces.iter().map(|(marks, word, count)| format!("{marks}{}", word.repeat(*count))).collect();
            let posts = split(&markdown);
            for OutgoingPost { text, styles, .. } in &posts {
                prop_assert!(!text.trim().is_empty() && length(text) <= LIMIT);
                for style in styles {
                    prop_assert!(style.length > 0 && usize::from(style.offset + style.length) <= length(text));
                }
            }
            let kept: usize = posts.iter().map(|post| post.text.matches(['w', '😀', '字']).count()).sum();
            prop_assert_eq!(kept, markdown.matches(['w', '😀', '字']).count());
        }
    }
}
