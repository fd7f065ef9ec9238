//! Reading the ends of Hermes's log files, without the content that has been erased.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;

use chrono::{Local, NaiveDate, NaiveDateTime};
use studio_domain::problem;

use crate::fs::root::{self, Root, optional};

/// Hermes begins a new file at 5 MB.
const MAX_READ_BYTES: u64 = 6 << 20;
const MAX_LINE_BYTES: usize = 4000;
const LEVELS: [&str; 5] = ["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"];

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    /// In milliseconds since the epoch. A line of a traceback takes the time and level of the line that began it.
    pub at: Option<i64>,
    pub level: &'static str,
    /// The line without its time and level.
    pub text: String,
    pub whole: String,
}

/// Which lines may quote content that has been removed. Times are in milliseconds.
#[derive(Default)]
pub struct HiddenLogText {
    /// The sessions that had the content, by Hermes's names for them, each with the time up to which its lines are
    /// hidden.
    pub sessions: HashMap<String, i64>,
    pub last_removal: Option<i64>,
}

const WITHHELD: &str = "[redacted]";
/// These loggers print messages and tools' arguments and results, and on some threads they do not name the session.
const QUOTING_LOGGERS: [&str; 4] = ["agent.", "tools.", "run_agent", "model_tools"];

impl HiddenLogText {
    /// Whether a line must be hidden. `text` reads `[session] logger: message`, or has no session.
    fn covers(&self, at: i64, text: &str) -> bool {
        let (session, text) = text.strip_prefix('[').and_then(|text| text.split_once("] ")).unwrap_or(("", text));
        // Hermes names a subagent's session by the date, and its lines do not name the parent session.
        let may_be_any_session = session.is_empty() || NaiveDate::parse_and_remainder(session, "%Y%m%d_").is_ok();
        let quotes = QUOTING_LOGGERS.iter().any(|logger| text.starts_with(logger)) || text.contains(" msg=");
        self.sessions.get(session).is_some_and(|until| at <= *until)
            || (may_be_any_session && quotes && self.last_removal.is_some_and(|removal| at <= removal))
    }
}

/// Overwrites these texts with asterisks in every log file of a home. Hermes keeps appending meanwhile, so no byte may
/// move.
pub fn hide(home: &Path, texts: &[String]) -> io::Result<()> {
    const CHUNK_BYTES: u64 = 1 << 20;
    let overlap = texts.iter().map(String::len).max().unwrap_or(0) as u64;
    for entry in optional(std::fs::read_dir(home.join("logs")))?.into_iter().flatten() {
        let entry = entry?;
        if !entry.file_type()?.is_file() || !entry.file_name().to_string_lossy().contains(".log") {
            continue;
        }
        let Some(mut file) = optional(std::fs::File::open(entry.path()))? else { continue };
        for start in (0..file.metadata()?.len()).step_by(CHUNK_BYTES as usize) {
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(start))?;
            file.by_ref().take(CHUNK_BYTES + overlap).read_to_end(&mut bytes)?;
            for text in texts {
                let offsets: Vec<_> = memchr::memmem::find_iter(&bytes, text).collect();
                if !offsets.is_empty() {
                    let writable = std::fs::File::options().write(true).open(entry.path())?;
                    let asterisks = vec![b'*'; text.len()];
                    for at in offsets {
                        writable.write_all_at(&asterisks, start + at as u64)?;
                    }
                }
            }
        }
    }
    Ok(())
}

fn level_index(level: &str) -> Option<usize> {
    LEVELS.iter().position(|known| {
        known.eq_ignore_ascii_case(level) || (*known == "WARNING" && level.eq_ignore_ascii_case("warn"))
    })
}

/// A line's time, level and remaining text. Hermes writes this machine's local time, with no zone.
fn parse_heading(line: &str) -> Option<(i64, usize, &str)> {
    let (time, rest) = NaiveDateTime::parse_and_remainder(line, "%Y-%m-%d %H:%M:%S,%3f").ok()?;
    let (level, text) = rest.trim_start().split_once(' ')?;
    Some((time.and_local_timezone(Local).earliest()?.timestamp_millis(), level_index(level)?, text))
}

/// Whether the line is a read of the gateway's API that was answered, even with "not found". Studio makes such requests
/// all the time, so they are shown only at the level `DEBUG`.
fn is_routine(text: &str) -> bool {
    is_read(text) && ["200", "404", "405"].iter().any(|status| text.contains(&format!("\" {status} ")))
}

fn is_read(text: &str) -> bool {
    text.starts_with("aiohttp.access:") && text.contains("\"GET ")
}

/// A failing probe is repeated every few seconds. This keeps only its last line.
fn without_repeated_probes(lines: Vec<Line>) -> Vec<Line> {
    let mut seen = HashSet::new();
    let is_first_seen = |line: &Line| {
        let request = if is_read(&line.text) {
            line.text.split_once('"').map(|(_, request)| request)
        } else {
            let is_rejected_read = line.text.contains("rejected invalid API key") && line.text.contains("'GET'");
            is_rejected_read.then_some(line.text.as_str())
        };
        // Ignore digits, because the client's port differs each time.
        request.is_none_or(|request| {
            let status = request.split_once("\" ").and_then(|(_, rest)| rest.split(' ').next()).map(str::to_owned);
            seen.insert((request.replace(|c: char| c.is_ascii_digit(), ""), status))
        })
    };
    let mut kept: Vec<_> = lines.into_iter().rev().filter(is_first_seen).collect();
    kept.reverse();
    kept
}

/// The last `count` lines of `min_level` or above. `name` is a log's name, such as `agent`.
pub fn tail(
    home: &Path,
    name: &str,
    min_level: Option<&str>,
    count: usize,
    withheld: &HiddenLogText,
) -> io::Result<Vec<Line>> {
    let with_routine = min_level.and_then(level_index) == Some(0);
    let min_level = min_level
        .map_or(Some(0), level_index)
        .ok_or_else(|| root::invalid(problem::bad_log_level(LEVELS.join(", "))))?;
    let Some(mut file) = optional(Root::open(home)?.open_file(&format!("logs/{name}.log")))? else {
        return Ok(Vec::new());
    };
    let size = file.metadata()?.len();
    let mut window = 128 << 10;
    loop {
        let start = size.saturating_sub(window);
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(window).read_to_end(&mut bytes)?;
        let mut lines = Vec::new();
        let mut last_time = None;
        let mut last_level = 1;
        // Lines before the first heading may continue a line that is withheld.
        let mut is_withheld = start > 0 && withheld.last_removal.is_some();
        for whole in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines().skip((start > 0).into()) {
            let whole = &whole[..whole.floor_char_boundary(MAX_LINE_BYTES)];
            let text = match parse_heading(whole) {
                Some((at, level, text)) => {
                    last_time = Some(at);
                    last_level = level;
                    is_withheld = withheld.covers(at, text);
                    text
                }
                None if is_withheld => continue,
                None => whole,
            };
            let before = &whole[..whole.len() - text.len()];
            let text = if is_withheld { WITHHELD } else { text };
            if last_level >= min_level && !whole.trim().is_empty() && (with_routine || !is_routine(text)) {
                lines.push(Line {
                    at: last_time,
                    level: LEVELS[last_level],
                    text: text.to_owned(),
                    whole: [before, text].concat(),
                });
            }
        }
        if !with_routine {
            lines = without_repeated_probes(lines);
        }
        if lines.len() > count || start == 0 || window >= MAX_READ_BYTES {
            return Ok(lines.split_off(lines.len().saturating_sub(count)));
        }
        window = MAX_READ_BYTES.min(window * 8);
    }
}
