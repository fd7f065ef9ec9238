//! A tool call's arguments and result as they read on screen, without JSON's escapes.

use std::borrow::Cow;

use serde_json::Value;

use crate::messages::MessageRow;

/// These come before a call's id, to name one of its two texts.
pub(super) const ARGUMENTS: &str = "arguments ";
pub(super) const RESULT: &str = "result ";
/// A longer result is searched as it stands, so that it is not held twice more.
const MAX_PARSED: usize = 1 << 20;

/// Each text and number on a line of its own.
pub(super) fn texts_in(value: &Value) -> String {
    let join = |parts: &mut dyn Iterator<Item = &Value>| {
        parts.map(texts_in).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    };
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Array(items) => join(&mut items.iter()),
        Value::Object(fields) => join(&mut fields.values()),
        Value::Null | Value::Bool(_) => String::new(),
    }
}

pub(super) fn readable(result: &str) -> Cow<'_, str> {
    let parsed = (result.len() <= MAX_PARSED).then(|| serde_json::from_str(result).ok()).flatten();
    match parsed {
        // The log holds no NUL, but an escape in it can stand for one.
        Some(value @ Value::Object(_)) => texts_in(&value).replace('\0', "\u{fffd}").into(),
        _ => result.into(),
    }
}

/// The tool's name, and the text that the index has under `call`.
pub(super) fn text_of<'a>(message: &'a MessageRow, call: &str) -> Option<(&'a str, Cow<'a, str>)> {
    let id = call.split_once(' ')?.1;
    let tool = message.tools.iter().find(|tool| tool.id.as_str() == id)?;
    let text = if call.starts_with(RESULT) {
        readable(&tool.outcome.as_ref()?.result)
    } else {
        texts_in(&tool.arguments).into()
    };
    Some((&tool.name, text))
}
