use chrono::{DateTime, Datelike, Timelike};
use proptest::prelude::*;
use studio_domain::Millis;
use studio_domain::jobs::job::{Schedule, Tz, expand_uneven_steps, parse_timezone, timezone_with_offset};

use crate::{at, seeded};

const ZONES: [&str; 7] = [
    "UTC",
    "Europe/Berlin",
    "America/New_York",
    "Australia/Lord_Howe",
    "America/Santiago",
    "Asia/Kolkata",
    "Antarctica/Troll",
];
const YEAR: (&str, &str) = ("2026-12-31T12:00:00Z", "2027-12-31T12:00:00Z");

fn local(time: Millis, zone: Tz) -> DateTime<Tz> {
    DateTime::from_timestamp_millis(time.0).unwrap().with_timezone(&zone)
}

fn next(text: &str, name: &str, from: &str, count: usize) -> Vec<String> {
    let zone = parse_timezone(name).unwrap();
    let schedule = Schedule::parse(text, zone, at(from)).unwrap();
    schedule
        .times_after(at(from), zone)
        .take(count)
        .map(|time| local(time, zone).format("%F %R %z").to_string())
        .collect()
}

fn year_of(text: &str, zone: Tz) -> Vec<Millis> {
    let schedule = Schedule::parse(text, zone, at(YEAR.0)).unwrap();
    schedule.times_after(at(YEAR.0), zone).take_while(|time| *time <= at(YEAR.1)).collect()
}

#[test]
fn times_are_those_of_cron_through_changes_of_the_clocks() {
    for (text, from, times) in [
        ("0 9 * * 1-5", "2026-10-23T09:00:00+02:00", &["2026-10-26 09:00 +0100"][..]),
        ("30 2 * * *", "2026-10-24T12:00:00Z", &["2026-10-25 02:30 +0200", "2026-10-26 02:30 +0100"]),
        ("30 2 * * *", "2026-10-25T02:10:00+01:00", &["2026-10-26 02:30 +0100"]),
        ("30 2 * * *", "2027-03-27T12:00:00Z", &["2027-03-28 03:00 +0200", "2027-03-29 02:30 +0200"]),
        ("30 * * * *", "2026-10-25T02:00:00+02:00", &["2026-10-25 02:30 +0200", "2026-10-25 02:30 +0100"]),
        ("0 0 13 * fri", "2027-01-07T12:00:00Z", &["2027-01-08 00:00 +0100", "2027-01-13 00:00 +0100"]),
        ("0 0 */2 * FRI", "2027-01-02T12:00:00Z", &["2027-01-15 00:00 +0100"]),
        ("0 0 * Feb 7", "2027-01-02T12:00:00Z", &["2027-02-07 00:00 +0100"]),
        ("0 0 * * SAT-SUN", "2027-01-02T12:00:00Z", &["2027-01-03 00:00 +0100", "2027-01-09 00:00 +0100"]),
        ("0 0 29 2 *", "2027-01-02T12:00:00Z", &["2028-02-29 00:00 +0100"]),
        ("\u{feff} @DAILY\r\n", "2027-01-02T12:00:00Z", &["2027-01-03 00:00 +0100"]),
        ("Every 2 hours", "2026-10-25T01:00:00+02:00", &["2026-10-25 02:00 +0100"]),
        ("30m", "2027-01-02T12:00:00Z", &["2027-01-02 13:30 +0100"]),
        ("2027-06-01 09:00", "2027-01-02T12:00:00Z", &["2027-06-01 09:00 +0200"]),
        ("2027-06-01t09:00:00.5z", "2027-01-02T12:00:00Z", &["2027-06-01 11:00 +0200"]),
    ] {
        assert_eq!(next(text, "europe/berlin", from, times.len()), times, "{text}");
    }
}

#[test]
fn in_a_whole_year_a_daily_job_runs_once_each_day_and_an_hourly_one_keeps_its_rhythm() {
    for zone in ZONES.map(|name| parse_timezone(name).unwrap()) {
        for text in ["0 0 * * *", "30 1 * * *", "15 2 * * *", "30 23 * * *"] {
            let days: Vec<_> = year_of(text, zone).iter().map(|time| local(*time, zone).num_days_from_ce()).collect();
            assert!(days.len() == 365 && days.windows(2).all(|pair| pair[1] == pair[0] + 1), "{text} in {zone}");
        }
        let times = year_of("*/30 * * * *", zone);
        assert!(times.len() == 365 * 48 && times.windows(2).all(|pair| pair[1].0 - pair[0].0 == 1_800_000), "{zone}");
    }
}

#[test]
fn a_bad_schedule_is_told_what_is_wrong() {
    for (text, expected) in [
        ("", "required"),
        ("60 * * * *", "the minute is “60”; it takes 0 to 59"),
        ("* 24 * * *", "the hour is"),
        ("* * 0 * *", "the day is"),
        ("* * L * *", "the day is"),
        ("* * * SMARCH *", "the month is"),
        ("* * * * 8", "the weekday is"),
        ("*/0 * * * *", "the minute is"),
        ("0 0 9 * * *", "6 fields"),
        ("0 0 30 2 *", "no such date"),
        ("every 0m", "not a span"),
        ("every 30s", "not a span"),
        ("every 99999999999d", "not a span"),
        ("2027-02-30T09:00", "not understood"),
    ] {
        let refusal = Schedule::parse(text, Tz::UTC, Millis(0)).unwrap_err().to_string();
        assert!(refusal.starts_with("schedule: ") && refusal.contains(expected), "{text}: {refusal}");
    }
}

#[test]
fn a_zone_is_found_from_an_offset() {
    let found = |hours: f32| timezone_with_offset((hours * 3600.0) as i32, at(YEAR.0), Tz::Europe__Berlin);
    assert_eq!([found(1.0), found(0.0), found(-5.0)].map(Tz::name), ["Europe/Berlin", "UTC", "Etc/GMT+5"]);
    assert_eq!(local(at(YEAR.0), found(5.5)).minute(), 30);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_read_is_written_so_that_it_reads_the_same_and_its_times_rise(
        text in "(([*]|[0-9]{1,2}|[1-3]-[3-7]|MON|jan)(/[0-9]|,[0-9])? ){5}\
            |(every )?[0-9]{1,4} ?[mhd]|[-0-9T: +é]{0,22}",
        name in prop::sample::select(&ZONES[..]),
        from in 1_700_000_000_000..1_900_000_000_000_i64,
    ) {
        let zone = parse_timezone(name).unwrap();
        let from = Millis(from);
        if let Ok(schedule) = Schedule::parse(&text, zone, from) {
            prop_assert_eq!(&Schedule::parse(&schedule.to_text(zone), zone, from).unwrap(), &schedule);
            if let Schedule::Cron { expr } = &schedule {
                let plain = Schedule::Cron { expr: expand_uneven_steps(expr) };
                let expected = schedule.times_after(from, zone).take(20);
                prop_assert!(plain.times_after(from, zone).take(20).eq(expected), "{:?}", plain);
            }
            let times: Vec<_> = [from].into_iter().chain(schedule.times_after(from, zone).take(5)).collect();
            prop_assert!(times.windows(2).all(|pair| pair[0] < pair[1]) && !schedule.description(zone).is_empty());
        }
    }
}
