//! Where each value of a YAML document is in its text.

use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, StructureStyle};

const MAX_DEPTH: usize = 64;

pub(crate) struct Node {
    /// In bytes, without the whitespace and comments that follow. It is empty for a key that has no value.
    pub span: Range<usize>,
    pub shape: Shape,
    /// The value is written with brackets, or is a scalar on its key's line.
    pub is_inline: bool,
}

pub(crate) enum Shape {
    Scalar(String),
    Alias,
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// `None` for an empty document, and for one that is not YAML.
pub(crate) fn outline(text: &str) -> Option<Node> {
    let mut events = Parser::new_from_str(text)
        .map_while(|item| item.ok().and_then(|(event, span)| Some((event, span.byte_range()?))));
    next_node(text, &mut events, 0)?.ok().filter(|root| !root.span.is_empty())
}

/// Reads the next node. At the end of the enclosing collection, it returns `Err` with the offset of that end.
fn next_node<'a>(
    text: &str,
    events: &mut dyn Iterator<Item = (Event<'a>, Range<usize>)>,
    depth: usize,
) -> Option<Result<Node, usize>> {
    loop {
        let (event, span) = events.next().filter(|_| depth < MAX_DEPTH)?;
        let (is_map, style) = match event {
            Event::Scalar { value, style, .. } => {
                let is_absent = matches!(style, ScalarStyle::Plain { .. })
                    && text.get(span.clone())? != value
                    && matches!(&*value, "" | "~");
                let end = if is_absent { span.start } else { span.start + text.get(span.clone())?.trim_end().len() };
                let is_inline =
                    !is_absent && !matches!(style, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. });
                return Some(Ok(Node { span: span.start..end, shape: Shape::Scalar(value.into_owned()), is_inline }));
            }
            Event::Alias { .. } => return Some(Ok(Node { span, shape: Shape::Alias, is_inline: true })),
            Event::MappingStart { style, .. } => (true, style),
            Event::SequenceStart { style, .. } => (false, style),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => return Some(Err(span.start + 1)),
            _ => continue,
        };
        let mut items = Vec::<Node>::new();
        let is_inline = style == StructureStyle::Flow;
        let bracket = loop {
            match next_node(text, events, depth + 1)? {
                Ok(mut item) if item.span.is_empty() && is_map && items.len() % 2 == 1 => {
                    let after_colon = colon_after(text, items.last()?.span.end);
                    item.span = after_colon..after_colon;
                    items.push(item);
                }
                Ok(item) => items.push(item),
                Err(end) => break end,
            }
        };
        let end = if is_inline { bracket } else { items.last()?.span.end };
        let shape = if is_map {
            let mut items = items.into_iter();
            Shape::Map(std::iter::from_fn(|| items.next().zip(items.next())).collect())
        } else {
            Shape::List(items)
        };
        return Some(Ok(Node { span: span.start..end, shape, is_inline }));
    }
}

/// The offset just after the colon of a key that ends at `key_end`.
pub(crate) fn colon_after(text: &str, key_end: usize) -> usize {
    let rest = &text[key_end..];
    rest.trim_start_matches([' ', '\t']).strip_prefix(':').map_or(key_end, |after| text.len() - after.len())
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.shape {
            Shape::Scalar(text) => Some(text),
            _ => None,
        }
    }

    /// A map's key and value. If the key is repeated the last one counts, as it does for Hermes.
    pub fn entry(&self, name: &str) -> Option<&(Node, Node)> {
        let Shape::Map(entries) = &self.shape else { return None };
        entries.iter().rfind(|(key, _)| key.text() == Some(name))
    }
}
