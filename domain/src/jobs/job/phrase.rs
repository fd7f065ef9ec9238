//! Schedules as people say them, in English or Chinese: "every weekday at 7am", "每月15日上午9点", "tomorrow at noon".
//!
//! A phrase is understood whole or not at all. A word that is skipped, such as "other", would change when the job runs.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use chrono::{Datelike, Days, NaiveTime, TimeZone, Timelike};
use chrono_tz::Tz;
use regex_lite::{Captures, Regex};

use super::schedule::{Schedule, first_occurrence, to_millis, to_utc};
use crate::{Millis, Problem, problem};

#[derive(Clone, Copy, PartialEq)]
enum DayHalf {
    Morning,
    /// From ten until about two.
    Noon,
    Afternoon,
    /// Twelve o'clock is midnight, and the small hours come after it.
    Night,
}

#[derive(Default)]
struct Phrase {
    is_recurring: bool,
    is_monthly: bool,
    /// Sunday is 0.
    weekdays: BTreeSet<u32>,
    days_of_month: BTreeSet<u32>,
    days_from_today: Option<u64>,
    /// Each time as it was written: its hour, its minutes, and its own half of the day.
    times: Vec<(u32, Option<u32>, Option<DayHalf>)>,
    /// The half of the day that was named apart from a time.
    half: Option<DayHalf>,
}

/// Adds what a pattern has matched to the phrase. `None` if that cannot be.
type Reading = fn(&mut Phrase, &Captures) -> Option<()>;

const WEEKDAY: &str =
    r"(?:sun|mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?)(?:day)?s?\b|(?:周|星期|礼拜)[一二三四五六日天]";
const NUMBER: &str = r"\d{1,2}|[零一二两三四五六七八九十]{1,3}";

static READINGS: LazyLock<Vec<(Regex, Reading)>> = LazyLock::new(|| {
    let readings: [(&str, Reading); 16] = [
        // "Every 2nd month" and "3月15日" name months, which a phrase cannot.
        (&format!(r"(?:\d\d?(?:st|nd|rd|th)|first) month\b|(?:{NUMBER})月"), |_, _| None),
        (r"(?:week|work|working |business )days?\b|工作日", |phrase, _| phrase.repeat_on(1..=5)),
        (r"weekends?\b|周末", |phrase, _| phrase.repeat_on([0, 6])),
        (r"(?:month(?:ly)?)\b|月", |phrase, _| phrase.note(|phrase| phrase.is_monthly = true)),
        (r"(?:daily|every ?day|each day)\b|每天|每日", |phrase, _| phrase.repeat_on(0..7)),
        (&format!(r"({WEEKDAY}) ?(?:to|through|-|–|到|至) ?({WEEKDAY})"), |phrase, found| {
            let (first, last) = (weekday(&found[1])?, weekday(&found[2])?);
            phrase.repeat_on((0..=(last + 7 - first) % 7).map(|later| (first + later) % 7))
        }),
        (
            r"(?:周|星期)([一二三四五六日](?:[、,和]?[一二三四五六日])+)(?:[ ,的]|$)",
            |phrase, found| phrase.repeat_on(found[1].chars().filter_map(|day| weekday(&day.to_string()))),
        ),
        (WEEKDAY, |phrase, found| {
            phrase.is_recurring |= found[0].ends_with("days");
            let day = weekday(&found[0])?;
            phrase.note(|phrase| phrase.weekdays.extend([day]))
        }),
        (&format!(r"(?:(\d\d?)(?:st|nd|rd|th)|first)\b(?: day\b)?|({NUMBER})[日号]"), |phrase, found| {
            let day = found.get(1).or(found.get(2)).map_or(Some(1), |day| number(day.as_str()))?;
            (1..=31).contains(&day).then(|| phrase.days_of_month.extend([day]))
        }),
        (r"(today\b|今天)|tomorrow\b|明天", |phrase, found| {
            phrase.days_from_today.replace(found.get(1).map_or(1, |_| 0)).is_none().then_some(())
        }),
        (r"(noon|midday)\b|midnight\b", |phrase, found| {
            phrase.note(|phrase| phrase.times.push((found.get(1).map_or(0, |_| 12), Some(0), None)))
        }),
        (
            r"(?:in the )?(?:(mornings?\b|早上|早晨|上午|凌晨)|(nights?\b|晚上|夜里)|(中午)|afternoons?\b|evenings?\b|下午|傍晚)",
            |phrase, found| {
                let half = [(1, DayHalf::Morning), (2, DayHalf::Night), (3, DayHalf::Noon)]
                    .into_iter()
                    .find(|(group, _)| found.get(*group).is_some());
                // "At 9 in the morning and 5 in the afternoon" names each half after its time, and Chinese names it before.
                let half = Some(half.map_or(DayHalf::Afternoon, |(_, half)| half));
                match phrase.times.last_mut() {
                    Some((.., own @ None)) if found[0].is_ascii() => *own = half,
                    _ => phrase.half = half,
                }
                Some(())
            },
        ),
        (&format!(r"({NUMBER})[点时](?:(半)|({NUMBER})分?|钟|整)?"), |phrase, found| {
            let minutes =
                found.get(3).map_or(Some(found.get(2).map_or(0, |_| 30)), |minutes| number(minutes.as_str()))?;
            let hour = number(&found[1])?;
            phrase.note(|phrase| phrase.times.push((hour, Some(minutes), phrase.half)))
        }),
        (r"(\d\d?)(?:[:.](\d\d))?(?: ?([ap])\.?m\b\.?|\b)", |phrase, found| {
            let half =
                found.get(3).map(|half| if half.as_str() == "a" { DayHalf::Morning } else { DayHalf::Afternoon });
            let minutes = found.get(2).and_then(|minutes| number(minutes.as_str()));
            // An hour with a leading zero is on the 24-hour clock.
            let time = (number(&found[1])?, minutes.or(found[1].starts_with('0').then_some(0)), half.or(phrase.half));
            phrase.note(|phrase| phrase.times.push(time))
        }),
        (r"(?:every|each|weekly)\b|每个?", |phrase, _| phrase.note(|phrase| phrase.is_recurring = true)),
        (r"(?:at|on|of|the|and|o['’]clock)\b|[ ,.&、。的和]", |_, _| Some(())),
    ];
    let compiled = |(pattern, reading)| Some((Regex::new(&format!("^(?:{pattern})")).ok()?, reading));
    readings.into_iter().filter_map(compiled).collect()
});

/// `text` is in lower case. `None` if it is no such phrase.
pub(super) fn parse(text: &str, zone: Tz, now: Millis) -> Option<Result<Schedule, Problem>> {
    let narrow = |sign: char| match sign {
        '！'..='～' => char::from_u32(sign as u32 - 0xFEE0).unwrap_or(sign),
        _ => sign,
    };
    let text: String = text.chars().map(narrow).collect();
    let is_cron = text.split(' ').take(2).all(|field| field.chars().all(|sign| "0123456789,-".contains(sign)));
    if is_cron {
        return None;
    }
    let mut phrase = Phrase::default();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let (found, reading) =
            READINGS.iter().find_map(|(pattern, reading)| Some((pattern.captures(rest)?, reading)))?;
        reading(&mut phrase, &found)?;
        rest = &rest[found[0].len()..];
    }
    phrase.move_small_hours_to_next_day()?;
    phrase.schedule(zone, now)
}

fn weekday(word: &str) -> Option<u32> {
    const NAMES: [(&str, &str); 7] =
        [("sun", "日天"), ("mon", "一"), ("tue", "二"), ("wed", "三"), ("thu", "四"), ("fri", "五"), ("sat", "六")];
    let is_named =
        |(english, chinese): &(&str, &str)| word.starts_with(english) || word.ends_with(|sign| chinese.contains(sign));
    NAMES.iter().position(is_named).map(|day| day as u32)
}

fn number(written: &str) -> Option<u32> {
    let digit =
        |sign: char| "零一二三四五六七八九".chars().position(|digit| digit == sign || (digit, sign) == ('二', '两'));
    let digits = |text: &str| text.chars().try_fold(0, |value, sign| Some(value * 10 + digit(sign)? as u32));
    written.parse().ok().or_else(|| match written.split_once('十') {
        Some((tens, ones)) => Some(digits(tens)?.max(1) * 10 + digits(ones)?),
        None => digits(written),
    })
}

fn list(values: impl IntoIterator<Item = u32>) -> String {
    values
        .into_iter()
        .map(|value| value.to_string())
        .reduce(|all, value| all + "," + &value)
        .unwrap_or_else(|| "*".into())
}

impl Phrase {
    fn note(&mut self, change: impl FnOnce(&mut Self)) -> Option<()> {
        change(self);
        Some(())
    }

    fn repeat_on(&mut self, weekdays: impl IntoIterator<Item = u32>) -> Option<()> {
        self.is_recurring = true;
        self.note(|phrase| phrase.weekdays.extend(weekdays))
    }

    /// One o'clock on Friday night is on Saturday. `None` if the days cannot simply be moved.
    fn move_small_hours_to_next_day(&mut self) -> Option<()> {
        let late = self.times.iter().filter(|time| matches!(time, (0..=5 | 12, _, Some(DayHalf::Night)))).count();
        let is_daily = matches!(self.weekdays.len(), 0 | 7) && !self.is_monthly && self.days_from_today.is_none();
        if late == 0 || is_daily {
            return Some(());
        }
        self.weekdays = self.weekdays.iter().map(|day| (day + 1) % 7).collect();
        self.days_from_today = self.days_from_today.map(|days| days + 1);
        (late == self.times.len() && !self.is_monthly).then_some(())
    }

    fn clock_times(&self) -> Result<BTreeSet<NaiveTime>, Problem> {
        let on_clock = |&(written, minutes, half): &(u32, Option<u32>, Option<DayHalf>)| {
            let hour = match (written, half) {
                (1..=12, None) if minutes.is_none() => return Err(problem::ambiguous_hour(written)),
                (1..=12, Some(DayHalf::Morning)) | (1..=5 | 12, Some(DayHalf::Night)) => written % 12,
                (10..=12, Some(DayHalf::Noon)) => written,
                (1..=12, Some(_)) => written % 12 + 12,
                (13.., Some(DayHalf::Morning)) => return Err(problem::no_such_time()),
                _ => written,
            };
            NaiveTime::from_hms_opt(hour, minutes.unwrap_or(0), 0).ok_or_else(problem::no_such_time)
        };
        let times = self.times.iter().map(on_clock).collect::<Result<BTreeSet<_>, _>>()?;
        match times.first() {
            None => Err(problem::time_of_day_missing()),
            Some(first) if times.iter().any(|time| time.minute() != first.minute()) => Err(problem::minutes_differ()),
            Some(_) => Ok(times),
        }
    }

    fn schedule(&self, zone: Tz, now: Millis) -> Option<Result<Schedule, Problem>> {
        let names_days = [!self.weekdays.is_empty(), !self.days_of_month.is_empty(), self.days_from_today.is_some()];
        let is_recurring = self.is_recurring || self.is_monthly || self.weekdays.len() > 1;
        let is_whole = match names_days {
            [true, false, false] => !self.is_monthly,
            [false, true, false] => self.is_monthly,
            [false, false, true] => !is_recurring,
            // "Every morning at 7" is daily, but "every 7" is not.
            [false, false, false] => self.is_recurring && !self.is_monthly && self.half.is_some(),
            _ => false,
        };
        if !is_whole || (!is_recurring && self.times.len() > 1) {
            return None;
        }
        let times = match self.clock_times() {
            Ok(times) => times,
            Err(why) => return Some(Err(why)),
        };
        let time = *times.first()?;
        if is_recurring {
            let weekdays = match list(self.weekdays.iter().copied()).as_str() {
                "0,1,2,3,4,5,6" => "*".to_owned(),
                "1,2,3,4,5" => "1-5".to_owned(),
                others => others.to_owned(),
            };
            let (hours, days) = (list(times.iter().map(Timelike::hour)), list(self.days_of_month.iter().copied()));
            return Some(Ok(Schedule::Cron { expr: format!("{} {hours} {days} * {weekdays}", time.minute()) }));
        }
        let today = zone.from_utc_datetime(&to_utc(now)).date_naive();
        let on = |days: u64| Some(to_millis(first_occurrence(zone, (today + Days::new(days)).and_time(time))?));
        let is_weekday =
            |days: &u64| self.weekdays.contains(&(today + Days::new(*days)).weekday().num_days_from_sunday());
        let next_weekday = || (0..=7).filter(is_weekday).filter_map(on).find(|at| *at > now);
        self.days_from_today.map_or_else(next_weekday, on).map(|at| Ok(Schedule::Once { at }))
    }
}
