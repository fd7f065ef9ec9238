//! Printing text that an agent may have written, so that it cannot send commands to the terminal. Pipes get the same
//! text, because most of them end at a terminal.

use std::io::{IsTerminal, Write};

use anyhow::Result;
use comfy_table::{Table, presets};
use serde_json::Value;

const MAX_CELL_CHARS: usize = 60;

/// Control characters, and those that reorder the text around them.
fn is_unsafe(sign: char) -> bool {
    (sign.is_control() && !matches!(sign, '\n' | '\t'))
        || matches!(sign, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn printable(text: &str) -> String {
    text.replace(is_unsafe, "\u{fffd}")
}

/// The text on one line, cut after `limit` characters.
pub fn one_line(text: &str, limit: usize) -> String {
    let line = printable(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    line.char_indices().nth(limit).map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

/// Marks each line, so that none can pass for one of Studio's own.
pub fn quoted(text: &str) -> String {
    text.split('\n').map(|line| format!("  │ {line}")).collect::<Vec<_>>().join("\n")
}

/// Writes to standard output as it is. Returns false if the pipe has been closed, as `head` does.
pub fn raw(text: &str) -> Result<bool> {
    let mut output = std::io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(false),
        written => Ok(written.map(|()| true)?),
    }
}

pub fn line(text: &str) -> Result<()> {
    raw(&format!("{}\n", printable(text))).map(drop)
}

/// A line on standard error. If that is closed, there is nobody to tell.
pub fn note(text: &str) {
    writeln!(std::io::stderr(), "{}", printable(text)).unwrap_or_default();
}

/// Nothing is lost here, because JSON can escape any character.
pub fn json(value: &Value) -> Result<()> {
    let mut text = String::new();
    for sign in serde_json::to_string_pretty(value)?.chars() {
        if is_unsafe(sign) { text += &format!("\\u{:04x}", u32::from(sign)) } else { text.push(sign) }
    }
    raw(&(text + "\n")).map(drop)
}

/// At a terminal it has a header and aligned columns. A pipe gets whole cells, with tabs between them.
pub fn table<const N: usize>(header: [&str; N], rows: Vec<[String; N]>, if_empty: &str) -> Result<()> {
    if !std::io::stdout().is_terminal() {
        let lines = rows.into_iter().map(|row| row.map(|cell| one_line(&cell, usize::MAX)).join("\t") + "\n");
        return raw(&lines.collect::<String>()).map(drop);
    } else if rows.is_empty() {
        note(if_empty);
        return Ok(());
    }
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header);
    // The first column has the ids, which must stay whole.
    let cut = |(column, cell): (usize, &String)| one_line(cell, if column == 0 { usize::MAX } else { MAX_CELL_CHARS });
    table.add_rows(rows.iter().map(|row| row.iter().enumerate().map(cut)));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    line(&table.trim_fmt())
}
