//! CSV that a spreadsheet opens as it was written.

use serde_json::Value;
use studio_runtime::log::QueryResult;

/// Without the byte order mark, Excel reads UTF-8 as the system's code page.
pub fn header(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("\u{feff}{}", line(&names.into_iter().map(|name| name.as_ref().into()).collect::<Vec<Value>>()))
}

/// Every text is quoted. A spreadsheet runs even a quoted cell that begins like a formula, so that gets an apostrophe.
pub fn line<'a>(cells: impl IntoIterator<Item = &'a Value>) -> String {
    let written = cells.into_iter().map(|value| {
        let cell = text(value);
        if matches!(value, Value::Null | Value::Number(_)) {
            return cell;
        }
        let is_formula = cell.starts_with(['\t', '\r'])
            || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("\"{}{}\"", if is_formula { "'" } else { "" }, cell.replace('"', "\"\""))
    });
    written.collect::<Vec<_>>().join(",") + "\r\n"
}

pub fn table(result: &QueryResult) -> String {
    header(&result.columns) + &result.rows.iter().map(line).collect::<String>()
}

pub fn text(cell: &Value) -> String {
    match cell {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
