//! A tool call's arguments and result as they read on screen, without JSON's escapes.

use std::borrow::Cow;

use serde_json::Value;

use crate::chat::messages::MessageRow;

/// One of these, followed by a call's id, names one of the call's two texts in the index.
pub(super) const ARGUMENTS_PREFIX: &str = "arguments ";
pub(super) const RESULT_PREFIX: &str = "result ";
/// A longer result is searched unparsed, so that two more copies of it are not held in memory.
const MAX_PARSED_BYTES: usize = 1 << 20;

/// Every string and number in `value`, each on its own line.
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

pub(super) fn readable_result(result: &str) -> Cow<'_, str> {
    let parsed = (result.len() <= MAX_PARSED_BYTES).then(|| serde_json::from_str(result).ok()).flatten();
    match parsed {
        // The log holds no NUL character, but a JSON escape in a result can decode to one.
        Some(value @ Value::Object(_)) => texts_in(&value).replace('\0', "\u{fffd}").into(),
        _ => result.into(),
    }
}

/// The tool's name, and the text that the index has under `call`.
pub(super) fn text_of<'a>(message: &'a MessageRow, call: &str) -> Option<(&'a str, Cow<'a, str>)> {
    let id = call.split_once(' ')?.1;
    let tool = message.tools.iter().find(|tool| tool.id.as_str() == id)?;
    let text = if call.starts_with(RESULT_PREFIX) {
        readable_result(&tool.outcome.as_ref()?.result)
    } else {
        texts_in(&tool.arguments).into()
    };
    Some((&tool.name, text))
}
