//! Converting Markdown for chats that do not render it.

use pulldown_cmark::{Event, Tag, TagEnd};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Slack,
    Plain,
}

pub fn markup(markdown: &str, style: Style) -> String {
    let is_slack = style == Style::Slack;
    // Escaping these three is enough to keep Slack from reading a mention or a link.
    let escape = |text: &str| {
        if is_slack { text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;") } else { text.to_owned() }
    };
    let slack_only = |markup: &str| if is_slack { markup.to_owned() } else { String::new() };
    let mut text = String::new();
    let mut closers = Vec::new();
    let mut lists = Vec::<Option<u64>>::new();
    for event in crate::markdown::events(markdown) {
        match event {
            Event::Start(tag) => {
                let (opener, closer) = match tag {
                    Tag::Paragraph | Tag::HtmlBlock => {
                        (String::new(), if lists.is_empty() { "\n\n" } else { "\n" }.into())
                    }
                    Tag::Heading { .. } => (slack_only("*"), slack_only("*") + "\n"),
                    Tag::Strong => (slack_only("*"), slack_only("*")),
                    Tag::Emphasis => (slack_only("_"), slack_only("_")),
                    Tag::Strikethrough => ("~".into(), "~".into()),
                    Tag::CodeBlock(_) => (slack_only("```\n"), slack_only("```\n") + "\n"),
                    Tag::BlockQuote(_) => ("> ".into(), String::new()),
                    Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } if dest_url.starts_with("http") => {
                        match style {
                            Style::Slack => (format!("<{}|", escape(&dest_url).replace('|', "%7C")), ">".into()),
                            Style::Plain => (String::new(), format!(" ({dest_url})")),
                        }
                    }
                    Tag::List(first) => {
                        lists.push(first);
                        (String::new(), if lists.len() == 1 { "\n\n" } else { "" }.into())
                    }
                    Tag::Item => {
                        let number = lists.last_mut().and_then(|next| next.replace((*next)? + 1));
                        let bullet = number.map_or("•".into(), |number| format!("{number}."));
                        let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
                        (format!("{newline}{}{bullet} ", "    ".repeat(lists.len() - 1)), String::new())
                    }
                    _ => Default::default(),
                };
                text += &opener;
                closers.push(closer);
            }
            Event::End(tag) => {
                if matches!(tag, TagEnd::List(_)) {
                    lists.pop();
                }
                text += &closers.pop().unwrap_or_default();
            }
            Event::Code(code) => text += &(slack_only("`") + &escape(&code) + &slack_only("`")),
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => text += &escape(&words),
            Event::Rule => text += "———\n\n",
            _ => text.push('\n'),
        }
    }
    text.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_keeps_its_shape_and_mentions_nobody() {
        let written =
            "# Tides\n\n**High** at [six](https://a.test/?a&b) <!channel> [x](!here)\n\n1. one\n   - `a<b`\n2. two";
        let sent =
            "*Tides*\n*High* at <https://a.test/?a&amp;b|six> &lt;!channel&gt; x\n\n1. one\n    • `a&lt;b`\n2. two";
        assert_eq!(markup(written, Style::Slack), sent);
        assert_eq!(markup(r"**disk\_use** [log](https://a.test)", Style::Plain), "disk_use log (https://a.test)");
    }
}
