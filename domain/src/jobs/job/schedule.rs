//! When a job is due.

use chrono::{DateTime, MappedLocalTime, NaiveDateTime, Offset, SecondsFormat, TimeDelta, TimeZone};
use chrono_tz::Tz;
use croner::Cron;
use croner::parser::CronParser;
use serde::{Deserialize, Serialize};

use super::phrase;
use crate::aggregate::check_length;
use crate::{CommandError, Millis, Problem, problem};

const MAX_TEXT: usize = 500;
const MAX_MINUTES: u32 = 10 * 366 * 24 * 60;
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

pub fn parse_timezone(name: &str) -> Result<Tz, CommandError> {
    Tz::from_str_insensitive(name.trim())
        .map_err(|_| CommandError::Invalid(problem::unknown_timezone(format!("{name:.60}")).about("timezone")))
}

/// A zone that has this offset from UTC at time `at`. It prefers `likely`, and then a zone with a fixed offset.
pub fn timezone_with_offset(seconds_east: i32, at: Millis, likely: Tz) -> Tz {
    let fits = |zone: &Tz| utc_offset(*zone, to_utc(at)).num_seconds() == i64::from(seconds_east);
    let fixed = parse_timezone(&format!("Etc/GMT{:+}", -seconds_east / 3600)).ok();
    [likely, Tz::UTC].into_iter().chain(fixed).chain(chrono_tz::TZ_VARIANTS).find(fits).unwrap_or(likely)
}

impl Schedule {
    /// Parses a schedule. A time without an offset is in `zone`. A bare duration such as `30m` means once, that long
    /// after `now`.
    pub fn parse(text: &str, zone: Tz, now: Millis) -> Result<Self, CommandError> {
        check_length("schedule", text, MAX_TEXT)?;
        let text = text.split(|c: char| c.is_whitespace() || c == '\u{feff}').filter(|word| !word.is_empty());
        let text = text.collect::<Vec<_>>().join(" ");
        let lower = text.to_lowercase();
        let interval = lower.strip_prefix("every ");
        if let Some(minutes) = interval.or((lower == "hourly").then_some("hour")).and_then(parse_minutes) {
            return Ok(Self::Interval { minutes });
        }
        let span = lower.strip_prefix("in ").unwrap_or(&lower);
        let later = || Some(now + std::time::Duration::from_secs(60 * u64::from(parse_minutes(span)?)));
        if let Some(at) = parse_time(&text.to_uppercase(), zone).or_else(later) {
            return Ok(Self::Once { at });
        }
        if let Some(schedule) = phrase::parse(&lower, zone, now) {
            return schedule.map_err(|why| CommandError::Invalid(why.about("schedule")));
        }
        if let Some(span) = interval.filter(|span| span.split(' ').count() <= 2) {
            return Err(CommandError::Invalid(problem::bad_interval(format!("{span:.40}")).about("schedule")));
        }
        let is_phrase = lower.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
        let expr = NICKNAMES.iter().find(|(name, _)| *name == lower).map_or(text, |(_, expr)| (*expr).to_owned());
        match expr.split(' ').count() {
            _ if expr.is_empty() => {
                Err(CommandError::Invalid(problem::schedule_required(problem::schedule_forms()).about("schedule")))
            }
            count if count <= 2 || is_phrase => Err(CommandError::Invalid(
                problem::schedule_not_understood(format!("{expr:.40}"), problem::schedule_forms()).about("schedule"),
            )),
            5 if ZonedCron::parse(&expr, zone)?.next(now).is_none() => {
                Err(CommandError::Invalid(problem::no_such_date().about("schedule")))
            }
            5 => Ok(Self::Cron { expr }),
            count => Err(CommandError::Invalid(problem::cron_field_count(count).about("schedule"))),
        }
    }

    /// The due times after `after`, in order. An interval counts from `after`.
    pub fn times_after(&self, after: Millis, zone: Tz) -> impl Iterator<Item = Millis> {
        let zoned_cron = if let Self::Cron { expr } = self { ZonedCron::parse(expr, zone).ok() } else { None };
        let next = move |after: &Millis| match self {
            Self::Cron { .. } => zoned_cron.as_ref()?.next(*after),
            Self::Interval { minutes } => Some(Millis(after.0 + i64::from(*minutes.max(&1)) * 60_000)),
            Self::Once { at } => (at > after).then_some(*at),
        };
        std::iter::successors(Some(after), next).skip(1)
    }

    /// The schedule as text that [`Self::parse`] accepts.
    pub fn to_text(&self, zone: Tz) -> String {
        match self {
            Self::Cron { expr } => expr.clone(),
            Self::Interval { minutes } => format!("every {minutes}m"),
            Self::Once { at } => zone.from_utc_datetime(&to_utc(*at)).to_rfc3339_opts(SecondsFormat::AutoSi, true),
        }
    }

    pub fn description(&self, zone: Tz) -> String {
        match self {
            Self::Cron { expr } => ZonedCron::parse(&expand_uneven_steps(expr), zone)
                .map_or(expr.clone(), |zoned_cron| zoned_cron.cron.describe()),
            Self::Interval { minutes } => {
                let (size, names) = UNITS.into_iter().find(|(size, _)| minutes % size == 0).unwrap_or(UNITS[2]);
                match minutes / size {
                    1 => format!("Every {}.", names[0]),
                    count => format!("Every {count} {}.", names[1]),
                }
            }
            Self::Once { at } => {
                zone.from_utc_datetime(&to_utc(*at)).format("Once, on %-d %B %Y at %H:%M.").to_string()
            }
        }
    }
}

/// Rewrites each uneven step of a cron expression as a list, because `*/45` does not mean every 45 minutes.
pub fn expand_uneven_steps(expr: &str) -> String {
    let spell = |(field, (low, high)): (&str, (usize, usize))| {
        let list = || {
            let (start, step) = field.split_once('/')?;
            let step: usize = step.parse().ok().filter(|step| *step > 0)?;
            let is_uneven = start != "*" || ((high == 59 || high == 23) && (high + 1) % step != 0);
            if !is_uneven {
                return None;
            }
            let start = if start == "*" { low } else { start.parse().ok()? };
            (start..=high).step_by(step).map(|value| value.to_string()).reduce(|all, value| all + "," + &value)
        };
        list().unwrap_or_else(|| field.to_owned())
    };
    expr.split(' ').zip([(0, 59), (0, 23), (1, 31), (1, 12), (0, 7)]).map(spell).collect::<Vec<_>>().join(" ")
}

fn parse_minutes(span: &str) -> Option<u32> {
    let (count, unit) = span.split_at(span.find(|c: char| !c.is_ascii_digit())?);
    let (size, names) = UNITS.into_iter().find(|(_, names)| names.contains(&unit.trim()))?;
    let count = if count.is_empty() && unit == names[0] { 1 } else { count.parse().ok()? };
    size.checked_mul(count).filter(|minutes| (1..=MAX_MINUTES).contains(minutes))
}

fn parse_time(text: &str, zone: Tz) -> Option<Millis> {
    let text = if text.len() == "2030-01-31".len() { format!("{text}T00:00") } else { text.replacen(' ', "T", 1) };
    let read = |form: &str| match DateTime::parse_from_str(&text, &format!("{form}%#z")) {
        Ok(time) => Some(time.naive_utc()),
        Err(_) => first_occurrence(zone, NaiveDateTime::parse_from_str(&text, form).ok()?),
    };
    let starts_with_year = text.bytes().take_while(u8::is_ascii_digit).count() == 4;
    ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"].into_iter().find_map(read).filter(|_| starts_with_year).map(to_millis)
}

pub(super) fn to_utc(time: Millis) -> NaiveDateTime {
    DateTime::from_timestamp_millis(time.0).unwrap_or_default().naive_utc()
}

pub(super) fn to_millis(utc: NaiveDateTime) -> Millis {
    Millis(utc.and_utc().timestamp_millis())
}

fn utc_offset(zone: Tz, utc: NaiveDateTime) -> TimeDelta {
    TimeDelta::seconds(zone.offset_from_utc_datetime(&utc).fix().local_minus_utc().into())
}

/// The UTC time at which the zone's clocks first show `wall`. If a clock change skips `wall`, the time of that change.
pub(super) fn first_occurrence(zone: Tz, wall: NaiveDateTime) -> Option<NaiveDateTime> {
    let jump = || chrono_tz::GapInfo::new(&wall, &zone)?.end;
    Some(zone.from_local_datetime(&wall).earliest().or_else(jump)?.naive_utc())
}

/// A cron expression in a time zone. croner matches wall-clock times, and this type handles clock changes.
struct ZonedCron {
    cron: Cron,
    zone: Tz,
    /// The job is due in every hour, so it keeps its rhythm through an hour that is repeated or skipped.
    is_hourly: bool,
}

impl ZonedCron {
    fn parse(expr: &str, zone: Tz) -> Result<Self, CommandError> {
        let fields: Vec<_> = expr.split_whitespace().collect();
        for (index, (field, (name, range))) in fields.iter().zip(FIELDS).enumerate() {
            let only_this_field: Vec<_> =
                (0..FIELDS.len()).map(|other| if other == index { field } else { "*" }).collect();
            // croner has extensions, such as L and #, that cron lacks.
            let is_plain = |word: &str| {
                word.parse::<u8>().is_ok() || word == "*" || (word.len() >= 3 && word.chars().all(char::is_alphabetic))
            };
            if !field.split([',', '-', '/']).all(is_plain)
                || cron_parser(false).parse(&only_this_field.join(" ")).is_err()
            {
                return Err(CommandError::Invalid(
                    problem::bad_cron_field(name, format!("{field:.40}"), range).about("schedule"),
                ));
            }
        }
        // Cron matches either the day or the weekday. If one of them begins with a star, both must match.
        let needs_both = [2, 4].iter().any(|index| fields.get(*index).is_some_and(|field| field.starts_with('*')));
        let is_hourly = matches!(fields.get(1), Some(&("*" | "*/1" | "0-23")));
        let cron = cron_parser(needs_both)
            .parse(expr)
            .map_err(|error| CommandError::Invalid(Problem::from_text(format!("schedule: {error}"))))?;
        Ok(Self { cron, zone, is_hourly })
    }

    fn next(&self, after: Millis) -> Option<Millis> {
        let zone = self.zone;
        let after = to_utc(Millis(after.0 - after.0.rem_euclid(1000)));
        let following = |wall: &NaiveDateTime| self.cron.find_next_occurrence(wall, false).ok();
        let first = std::iter::successors(following(&(after + utc_offset(zone, after))), following)
            .filter(|wall| !self.is_hourly || zone.from_local_datetime(wall) != MappedLocalTime::None)
            .filter_map(|wall| first_occurrence(zone, wall))
            .find(|time| *time > after);
        let in_repeated_hour = || {
            // No zone puts its clocks back by this much.
            let later_offset = utc_offset(zone, after + TimeDelta::hours(3));
            let times =
                std::iter::successors(following(&(after + later_offset)), following).map(|wall| wall - later_offset);
            times
                .take_while(|time| first.is_some_and(|first| *time < first))
                .find(|time| utc_offset(zone, *time) == later_offset)
        };
        self.is_hourly.then(in_repeated_hour).flatten().or(first).map(to_millis)
    }
}

fn cron_parser(needs_both_days: bool) -> CronParser {
    CronParser::builder().dom_and_dow(needs_both_days).sloppy_ranges(true).build()
}
