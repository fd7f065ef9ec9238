//! Hermes's log files: reading their ends, without what has been erased.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;

use chrono::{Local, NaiveDate, NaiveDateTime};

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

/// Which lines may quote content that has been removed. Times are in milliseconds.
#[derive(Default)]
pub struct Withheld {
    /// The sessions that had it, by Hermes's names for them, each with the time up to which its lines count.
    pub sessions: HashMap<String, i64>,
    pub last_removal: Option<i64>,
}

const WITHHELD: &str = "[redacted]";
/// These log messages and tools' arguments and results, and on some threads do not say for which session.
const QUOTING_LOGGERS: [&str; 4] = ["agent.", "tools.", "run_agent", "model_tools"];

impl Withheld {
    /// For a line that reads `[session] logger: message`, or has no session.
    fn covers(&self, at: i64, text: &str) -> bool {
        let (session, text) = text.strip_prefix('[').and_then(|text| text.split_once("] ")).unwrap_or(("", text));
        // Hermes names a subagent's session by the date, and its lines do not say whose it is.
        let may_be_anyones = session.is_empty() || NaiveDate::parse_and_remainder(session, "%Y%m%d_").is_ok();
        let quotes = QUOTING_LOGGERS.iter().any(|logger| text.starts_with(logger)) || text.contains(" msg=");
        self.sessions.get(session).is_some_and(|until| at <= *until)
            || (may_be_anyones && quotes && self.last_removal.is_some_and(|removal| at <= removal))
    }
}

/// Overwrites these texts with asterisks in every log file of a home. Hermes goes on appending meanwhile, so no byte moves.
pub fn blot_out(home: &Path, texts: &[String]) -> io::Result<()> {
    const STEP: u64 = 1 << 20;
    let overlap = texts.iter().map(String::len).max().unwrap_or(0) as u64;
    for entry in optional(std::fs::read_dir(home.join("logs")))?.into_iter().flatten() {
        let entry = entry?;
        if !entry.file_type()?.is_file() || !entry.file_name().to_string_lossy().contains(".log") {
            continue;
        }
        let Some(mut file) = optional(std::fs::File::open(entry.path()))? else { continue };
        for start in (0..file.metadata()?.len()).step_by(STEP as usize) {
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(start))?;
            file.by_ref().take(STEP + overlap).read_to_end(&mut bytes)?;
            for text in texts {
                let places: Vec<_> = memchr::memmem::find_iter(&bytes, text).collect();
                if !places.is_empty() {
                    let (writable, blot) =
                        (std::fs::File::options().write(true).open(entry.path())?, vec![b'*'; text.len()]);
                    places.into_iter().try_for_each(|at| writable.write_all_at(&blot, start + at as u64))?;
                }
            }
        }
    }
    Ok(())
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

/// A read of the gateway's API that was answered, if only with "not found". Studio asks such questions all the time,
/// so they are shown only if `DEBUG` is asked for.
fn is_routine(text: &str) -> bool {
    is_read(text) && ["200", "404", "405"].iter().any(|status| text.contains(&format!("\" {status} ")))
}

fn is_read(text: &str) -> bool {
    text.starts_with("aiohttp.access:") && text.contains("\"GET ")
}

/// A probe that fails is repeated every few seconds, and only its last time is kept.
fn without_repeated_probes(lines: Vec<Line>) -> Vec<Line> {
    let mut seen = HashSet::new();
    let is_news = |line: &Line| {
        let request = if is_read(&line.text) {
            line.text.split_once('"').map(|(_, request)| request)
        } else {
            Some(line.text.as_str()).filter(|text| text.contains("rejected invalid API key") && text.contains("'GET'"))
        };
        // The port that it came from is another each time.
        request.is_none_or(|request| {
            let status = request.split_once("\" ").and_then(|(_, rest)| rest.split(' ').next()).map(str::to_owned);
            seen.insert((request.replace(|c: char| c.is_ascii_digit(), ""), status))
        })
    };
    let mut kept: Vec<_> = lines.into_iter().rev().filter(is_news).collect();
    kept.reverse();
    kept
}

/// The last `count` lines of `least` level or above. `name` is such as `agent`.
pub fn tail(home: &Path, name: &str, least: Option<&str>, count: usize, withheld: &Withheld) -> io::Result<Vec<Line>> {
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
        // Lines before the first heading may go on from one that is withheld.
        let mut is_withheld = start > 0 && withheld.last_removal.is_some();
        for whole in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines().skip((start > 0).into()) {
            let whole = &whole[..whole.floor_char_boundary(MAX_LINE)];
            let text = match heading(whole) {
                Some((at, level, text)) => {
                    (last, is_withheld) = ((Some(at), level), withheld.covers(at, text));
                    text
                }
                None if is_withheld => continue,
                None => whole,
            };
            let before = &whole[..whole.len() - text.len()];
            let text = if is_withheld { WITHHELD } else { text };
            if last.1 >= least && !whole.trim().is_empty() && (with_routine || !is_routine(text)) {
                lines.push(Line {
                    at: last.0,
                    level: LEVELS[last.1],
                    text: text.to_owned(),
                    whole: [before, text].concat(),
                });
            }
        }
        if !with_routine {
            lines = without_repeated_probes(lines);
        }
        if lines.len() > count || start == 0 || window >= MAX_READ {
            return Ok(lines.split_off(lines.len().saturating_sub(count)));
        }
        window = MAX_READ.min(window * 8);
    }
}
