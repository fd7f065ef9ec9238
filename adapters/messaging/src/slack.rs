//! Markdown as Slack's own markup.

use pulldown_cmark::{Event, Options, Parser, Tag};

/// These three are all that Slack would read as a mention or a link.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub(crate) fn markup(markdown: &str) -> String {
    let (mut text, mut closers, mut lists) = (String::new(), Vec::new(), Vec::<Option<u64>>::new());
    for event in Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(tag) => {
                let (opener, closer) = match tag {
                    Tag::Paragraph | Tag::HtmlBlock => (String::new(), if lists.is_empty() { "\n\n" } else { "\n" }),
                    Tag::Heading { .. } => ("*".into(), "*\n"),
                    Tag::Strong => ("*".into(), "*"),
                    Tag::Emphasis => ("_".into(), "_"),
                    Tag::Strikethrough => ("~".into(), "~"),
                    Tag::CodeBlock(_) => ("```\n".into(), "```\n\n"),
                    Tag::BlockQuote(_) => ("> ".into(), ""),
                    Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } if dest_url.starts_with("http") => {
                        (format!("<{}|", escape(&dest_url).replace('|', "%7C")), ">")
                    }
                    Tag::List(first) => {
                        lists.push(first);
                        (String::new(), if lists.len() == 1 { "\n\n" } else { "" })
                    }
                    Tag::Item => {
                        let number = lists.last_mut().and_then(|next| next.replace((*next)? + 1));
                        let mark = number.map_or("•".into(), |number| format!("{number}."));
                        let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
                        (format!("{newline}{}{mark} ", "    ".repeat(lists.len() - 1)), "")
                    }
                    _ => (String::new(), ""),
                };
                text += &opener;
                closers.push(closer);
            }
            Event::End(tag) => {
                lists.pop_if(|_| matches!(tag, pulldown_cmark::TagEnd::List(_)));
                text += closers.pop().unwrap_or_default();
            }
            Event::Code(code) => text += &format!("`{}`", escape(&code)),
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => text += &escape(&words),
            Event::Rule => text += "———\n\n",
            _ => text.push('\n'),
        }
    }
    text.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::markup;

    #[test]
    fn markdown_keeps_its_shape_and_mentions_nobody() {
        let written =
            "# Tides\n\n**High** at [six](https://a.test/?a&b) <!channel> [x](!here)\n\n1. one\n   - `a<b`\n2. two";
        let sent =
            "*Tides*\n*High* at <https://a.test/?a&amp;b|six> &lt;!channel&gt; x\n\n1. one\n    • `a&lt;b`\n2. two";
        assert_eq!(markup(written), sent);
    }
}
