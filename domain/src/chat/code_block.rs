//! Putting any text into Markdown as code.

/// Its fence is longer than any run of backticks in the text, so the text cannot end the block.
pub fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|sign| sign != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
