//! When a job is due.

use chrono::{DateTime, MappedLocalTime, NaiveDateTime, Offset, SecondsFormat, TimeDelta, TimeZone};
use chrono_tz::Tz;
use croner::Cron;
use croner::parser::CronParser;
use serde::{Deserialize, Serialize};

use crate::aggregate::within;
use crate::{Millis, Refusal};

const MAX_TEXT: usize = 500;
const MAX_MINUTES: u32 = 10 * 366 * 24 * 60;
const FORMS: &str = "give five cron fields (0 9 * * MON), an interval (every 30m) or a time (2030-01-31T09:00)";
const FIELDS: [(&str, &str); 5] = [
    ("minute", "0 to 59"),
    ("hour", "0 to 23"),
    ("day", "1 to 31"),
    ("month", "1 to 12 or JAN to DEC"),
    ("weekday", "0 to 7 or SUN to SAT"),
];
const NICKNAMES: [(&str, &str); 7] = [
    ("@hourly", "0 * * * *"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@weekly", "0 0 * * 0"),
    ("@monthly", "0 0 1 * *"),
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
];
const UNITS: [(u32, &[&str]); 3] = [
    (24 * 60, &["day", "days", "d"]),
    (60, &["hour", "hours", "h", "hr", "hrs"]),
    (1, &["minute", "minutes", "m", "min", "mins"]),
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Schedule {
    Cron { expr: String },
    Interval { minutes: u32 },
    Once { at: Millis },
}

fn invalid(why: impl std::fmt::Display) -> Refusal {
    Refusal::Invalid(format!("schedule: {why}"))
}

pub fn zone(name: &str) -> Result<Tz, Refusal> {
    Tz::from_str_insensitive(name.trim())
        .map_err(|_| Refusal::Invalid(format!("timezone: {name:.60} is not a name such as Europe/Paris")))
}

/// A zone that is this far east of UTC at that time: the likely one, or else one with no other rule.
pub fn zone_with(seconds_east: i32, at: Millis, likely: Tz) -> Tz {
    let fits = |zone: &Tz| offset(*zone, instant(at)).num_seconds() == i64::from(seconds_east);
    let fixed = zone(&format!("Etc/GMT{:+}", -seconds_east / 3600)).ok();
    [likely, Tz::UTC].into_iter().chain(fixed).chain(chrono_tz::TZ_VARIANTS).find(fits).unwrap_or(likely)
}

impl Schedule {
    /// A time without an offset is in `zone`, and a bare `30m` is once, that long from `now`.
    pub fn parse(text: &str, zone: Tz, now: Millis) -> Result<Self, Refusal> {
        within("schedule", text, MAX_TEXT)?;
        let text = text.split(|c: char| c.is_whitespace() || c == '\u{feff}').filter(|word| !word.is_empty());
        let text = text.collect::<Vec<_>>().join(" ");
        let lower = text.to_lowercase();
        if let Some(span) = lower.strip_prefix("every ") {
            let unread =
                || invalid(format!("“{span:.40}” is not a span from a minute to ten years, such as 30m, 2h or 1d"));
            return Ok(Self::Interval { minutes: minutes(span).ok_or_else(unread)? });
        }
        let later = || Some(now + std::time::Duration::from_secs(60 * u64::from(minutes(&lower)?)));
        if let Some(at) = time(&text.to_uppercase(), zone).or_else(later) {
            return Ok(Self::Once { at });
        }
        let expr = NICKNAMES.iter().find(|(name, _)| *name == lower).map_or(text, |(_, expr)| (*expr).to_owned());
        match expr.split(' ').count() {
            _ if expr.is_empty() => Err(invalid(format!("it is required; {FORMS}"))),
            5 if Calendar::read(&expr, zone)?.next(now).is_none() => Err(invalid("there is no such date")),
            5 => Ok(Self::Cron { expr }),
            1 | 2 => Err(invalid(format!("“{expr:.40}” is not understood; {FORMS}"))),
            count => {
                Err(invalid(format!("it has {count} fields, and cron has five: minute, hour, day, month, weekday")))
            }
        }
    }

    /// In order. An interval counts from `after`.
    pub fn times_after(&self, after: Millis, zone: Tz) -> impl Iterator<Item = Millis> {
        let calendar = if let Self::Cron { expr } = self { Calendar::read(expr, zone).ok() } else { None };
        let next = move |after: &Millis| match self {
            Self::Cron { .. } => calendar.as_ref()?.next(*after),
            Self::Interval { minutes } => Some(Millis(after.0 + i64::from(*minutes.max(&1)) * 60_000)),
            Self::Once { at } => Some(*at).filter(|at| at > after),
        };
        std::iter::successors(Some(after), next).skip(1)
    }

    /// As [`Self::parse`] reads it back.
    pub fn written(&self, zone: Tz) -> String {
        match self {
            Self::Cron { expr } => expr.clone(),
            Self::Interval { minutes } => format!("every {minutes}m"),
            Self::Once { at } => zone.from_utc_datetime(&instant(*at)).to_rfc3339_opts(SecondsFormat::AutoSi, true),
        }
    }

    pub fn description(&self, zone: Tz) -> String {
        match self {
            Self::Cron { expr } => {
                Calendar::read(&spelt_out(expr), zone).map_or(expr.clone(), |calendar| calendar.cron.describe())
            }
            Self::Interval { minutes } => {
                let (size, names) = UNITS.into_iter().find(|(size, _)| minutes % size == 0).unwrap_or(UNITS[2]);
                match minutes / size {
                    1 => format!("Every {}.", names[0]),
                    count => format!("Every {count} {}.", names[1]),
                }
            }
            Self::Once { at } => {
                zone.from_utc_datetime(&instant(*at)).format("Once, on %-d %B %Y at %H:%M.").to_string()
            }
        }
    }
}

/// The same times, with each uneven step as a list: `*/45` is not every 45 minutes.
pub fn spelt_out(expr: &str) -> String {
    let spell = |(field, (low, high)): (&str, (usize, usize))| {
        let list = || {
            let (start, step) = field.split_once('/')?;
            let step = step
                .parse()
                .ok()
                .filter(|step| *step > 0 && (start != "*" || (high == 59 || high == 23) && (high + 1) % step != 0))?;
            let start = if start == "*" { low } else { start.parse().ok()? };
            (start..=high).step_by(step).map(|value| value.to_string()).reduce(|all, value| all + "," + &value)
        };
        list().unwrap_or_else(|| field.to_owned())
    };
    expr.split(' ').zip([(0, 59), (0, 23), (1, 31), (1, 12), (0, 7)]).map(spell).collect::<Vec<_>>().join(" ")
}

fn minutes(span: &str) -> Option<u32> {
    let (count, unit) = span.split_at(span.find(|c: char| !c.is_ascii_digit())?);
    let (size, names) = UNITS.into_iter().find(|(_, names)| names.contains(&unit.trim()))?;
    let count = if count.is_empty() && unit == names[0] { 1 } else { count.parse().ok()? };
    size.checked_mul(count).filter(|minutes| (1..=MAX_MINUTES).contains(minutes))
}

fn time(text: &str, zone: Tz) -> Option<Millis> {
    let text = if text.len() == "2030-01-31".len() { format!("{text}T00:00") } else { text.replacen(' ', "T", 1) };
    let read = |form: &str| match DateTime::parse_from_str(&text, &format!("{form}%#z")) {
        Ok(time) => Some(time.naive_utc()),
        Err(_) => first_pass(zone, NaiveDateTime::parse_from_str(&text, form).ok()?),
    };
    let starts_with_year = text.bytes().take_while(u8::is_ascii_digit).count() == 4;
    ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"].into_iter().find_map(read).filter(|_| starts_with_year).map(millis)
}

fn instant(time: Millis) -> NaiveDateTime {
    DateTime::from_timestamp_millis(time.0).unwrap_or_default().naive_utc()
}

fn millis(utc: NaiveDateTime) -> Millis {
    Millis(utc.and_utc().timestamp_millis())
}

fn offset(zone: Tz, utc: NaiveDateTime) -> TimeDelta {
    TimeDelta::seconds(zone.offset_from_utc_datetime(&utc).fix().local_minus_utc().into())
}

/// When the clocks first show this time, or else jump over it.
fn first_pass(zone: Tz, wall: NaiveDateTime) -> Option<NaiveDateTime> {
    let jump = || chrono_tz::GapInfo::new(&wall, &zone)?.end;
    Some(zone.from_local_datetime(&wall).earliest().or_else(jump)?.naive_utc())
}

/// An expression in a zone. croner matches the wall clock, and the changes of the clocks are dealt with here.
struct Calendar {
    cron: Cron,
    zone: Tz,
    /// It is due in every hour, and so keeps its rhythm through one that is repeated or skipped.
    is_hourly: bool,
}

impl Calendar {
    fn read(expr: &str, zone: Tz) -> Result<Self, Refusal> {
        let fields: Vec<_> = expr.split_whitespace().collect();
        for (place, (field, (name, range))) in fields.iter().zip(FIELDS).enumerate() {
            let alone: Vec<_> = (0..FIELDS.len()).map(|other| if other == place { field } else { "*" }).collect();
            // croner has extensions, such as L and #, that cron lacks.
            let is_plain = |word: &str| {
                word.parse::<u8>().is_ok() || word == "*" || (word.len() >= 3 && word.chars().all(char::is_alphabetic))
            };
            if !field.split([',', '-', '/']).all(is_plain) || parser(false).parse(&alone.join(" ")).is_err() {
                return Err(invalid(format!(
                    "the {name} is “{field:.40}”; it takes {range}, with * , / and ranges that rise"
                )));
            }
        }
        // Cron takes the day or the weekday, unless one of them begins with a star.
        let needs_both = [2, 4].iter().any(|place| fields.get(*place).is_some_and(|field| field.starts_with('*')));
        let is_hourly = matches!(fields.get(1), Some(&("*" | "*/1" | "0-23")));
        Ok(Self { cron: parser(needs_both).parse(expr).map_err(invalid)?, zone, is_hourly })
    }

    fn next(&self, after: Millis) -> Option<Millis> {
        let (zone, after) = (self.zone, instant(Millis(after.0 - after.0.rem_euclid(1000))));
        let following = |wall: &NaiveDateTime| self.cron.find_next_occurrence(wall, false).ok();
        let first = std::iter::successors(following(&(after + offset(zone, after))), following)
            .filter(|wall| !self.is_hourly || zone.from_local_datetime(wall) != MappedLocalTime::None)
            .filter_map(|wall| first_pass(zone, wall))
            .find(|time| *time > after);
        let second = || {
            // No zone puts its clocks back by this much.
            let soon = offset(zone, after + TimeDelta::hours(3));
            let times = std::iter::successors(following(&(after + soon)), following).map(|wall| wall - soon);
            times.take_while(|time| first.is_some_and(|first| *time < first)).find(|time| offset(zone, *time) == soon)
        };
        self.is_hourly.then(second).flatten().or(first).map(millis)
    }
}

fn parser(needs_both_days: bool) -> CronParser {
    CronParser::builder().dom_and_dow(needs_both_days).sloppy_ranges(true).build()
}
