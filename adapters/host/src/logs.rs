//! The end of Hermes's log files.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use chrono::{Local, NaiveDateTime};

use crate::root::{Root, optional};

/// Hermes begins a new file at 5 MB.
const MAX_READ: u64 = 6 << 20;
const MAX_LINE: usize = 4000;
const LEVELS: [&str; 5] = ["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"];

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    /// In milliseconds since the epoch. A line of a traceback has the time and level of the one that began it.
    pub at: Option<i64>,
    pub level: &'static str,
    /// Without its time and level.
    pub text: String,
    pub whole: String,
}

fn rank(level: &str) -> Option<usize> {
    LEVELS.iter().position(|known| {
        known.eq_ignore_ascii_case(level) || (*known == "WARNING" && level.eq_ignore_ascii_case("warn"))
    })
}

/// Hermes writes this machine's local time, with no zone.
fn heading(line: &str) -> Option<(i64, usize, &str)> {
    let (time, rest) = NaiveDateTime::parse_and_remainder(line, "%Y-%m-%d %H:%M:%S,%3f").ok()?;
    let (level, text) = rest.trim_start().split_once(' ')?;
    Some((time.and_local_timezone(Local).earliest()?.timestamp_millis(), rank(level)?, text))
}

/// A read of the gateway's API that went well. Studio makes several a minute, so they are shown only if `DEBUG` is asked for.
fn is_routine(text: &str) -> bool {
    text.starts_with("aiohttp.access:") && text.contains("\"GET ") && text.contains("\" 200 ")
}

/// The last `count` lines of `least` level or above. `name` is such as `agent`.
pub fn tail(home: &Path, name: &str, least: Option<&str>, count: usize) -> io::Result<Vec<Line>> {
    let with_routine = least.and_then(rank) == Some(0);
    let least = least
        .map_or(Some(0), rank)
        .ok_or_else(|| crate::root::invalid(format!("level must be one of {}", LEVELS.join(", "))))?;
    let Some(mut file) = optional(Root::open(home)?.file(&format!("logs/{name}.log")))? else { return Ok(Vec::new()) };
    let (size, mut window) = (file.metadata()?.len(), 128 << 10);
    loop {
        let (start, mut bytes) = (size.saturating_sub(window), Vec::new());
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(window).read_to_end(&mut bytes)?;
        let (mut lines, mut last) = (Vec::new(), (None, 1));
        for whole in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines().skip((start > 0).into()) {
            let whole = &whole[..whole.floor_char_boundary(MAX_LINE)];
            let text = heading(whole).map_or(whole, |(at, level, text)| {
                last = (Some(at), level);
                text
            });
            if last.1 >= least && !whole.trim().is_empty() && (with_routine || !is_routine(text)) {
                lines.push(Line { at: last.0, level: LEVELS[last.1], text: text.to_owned(), whole: whole.to_owned() });
            }
        }
        if lines.len() > count || start == 0 || window >= MAX_READ {
            return Ok(lines.split_off(lines.len().saturating_sub(count)));
        }
        window = MAX_READ.min(window * 8);
    }
}
