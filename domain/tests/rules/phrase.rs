use proptest::prelude::*;
use studio_domain::jobs::job::{Schedule, parse_timezone};

use crate::{at, seeded};

/// It is Thursday evening in Berlin.
fn read(phrase: &str) -> Result<String, String> {
    let zone = parse_timezone("Europe/Berlin").unwrap();
    let schedule = Schedule::parse(phrase, zone, at("2026-12-31T19:00:00Z"));
    schedule.map(|schedule| schedule.to_text(zone)).map_err(|error| error.to_string())
}

#[test]
fn a_phrase_means_what_it_says() {
    for (meaning, phrases) in [
        (
            "0 7 * * 1-5",
            &[
                "every weekday at 7am",
                "Weekdays, 7:00",
                "mon-fri at 07",
                "at 7 A.M. on workdays",
                "每个工作日早上7点",
                "周一至周五 ７：００",
            ][..],
        ),
        (
            "30 21 * * *",
            &["daily at 9:30pm", "every day at 21.30", "every evening at 9:30", "每天晚上九点半", "每日21点30分"],
        ),
        (
            "0 9,17 * * *",
            &["every day at 9am and 5pm", "daily at 9 in the morning and 5 in the afternoon", "每天上午9点和下午5点"],
        ),
        (
            "0 12 * * 1,4",
            &[
                "every Monday and Thursday at noon",
                "mondays, thursdays 12pm",
                "每周一、四 中午12点",
                "每周一和周四中午十二点",
            ],
        ),
        ("0 0 * * 0,6", &["weekends at midnight", "every sat and sun at 12am", "每周末凌晨0点"]),
        ("0 8 * * 0,1,5,6", &["friday through monday at 8am"]),
        (
            "0 8 1,15 * *",
            &["the 1st and 15th of every month at 8am", "monthly on the first and 15th at 8am", "每月1日和15号早上8点"],
        ),
        ("0 9 * * 1", &["every monday at 9am", "每周一9点", "每周一九点", "每周一上午九点"]),
        ("2027-01-01T09:00:00+01:00", &["tomorrow at 9am", "friday 9am", "明天上午9点", "in 13 hours"]),
        ("2027-01-07T09:00:00+01:00", &["on thursday at 9am"]),
        ("2026-12-31T23:00:00+01:00", &["today at 11pm", "thursday 23:00"]),
        ("30 11 * * *", &["每天中午11点半"]),
        ("0 13 * * *", &["每天中午1点"]),
        ("0 0 * * 6", &["每周五晚上12点", "every friday night at 12"]),
        ("0 1,23 * * *", &["every night at 11 and 1"]),
        ("2027-01-02T00:00:00+01:00", &["明天晚上12点"]),
        ("every 60m", &["hourly", "every hour"]),
        ("every 1440m", &["every day"]),
        ("0 9 1 1 mon", &["0 9 1 1 mon"]),
    ] {
        for phrase in phrases {
            assert_eq!(read(phrase).as_deref(), Ok(meaning), "{phrase}");
        }
    }
}

#[test]
fn a_phrase_that_could_mean_something_else_is_refused_with_the_reason() {
    for (phrase, reason) in [
        ("every day at 5", "add am or pm"),
        ("every monday", "say at what time"),
        ("daily at 9am and 5:30pm", "the same minutes"),
        ("daily at 25:00", "no such time"),
        ("daily at 13am", "no such time"),
        ("every other monday at 9am", "not understood"),
        ("every weekday except friday at 9am", "not understood"),
        ("the first monday of every month at 9am", "not understood"),
        ("every 2 hours on weekdays", "not understood"),
        ("每两周一次", "not understood"),
        ("every 2nd month at 9am", "not understood"),
        ("03月15日上午9点", "not understood"),
        ("every friday night at 11 and 1", "not understood"),
        ("every 0m", "not a span"),
    ] {
        assert!(read(phrase).is_err_and(|error| error.contains(reason)), "{phrase}: {:?}", read(phrase));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_days_and_time_come_back_in_both_languages(days in prop::collection::btree_set(0..7usize, 1..5), hour in 0..24u32, minute in 0..60u32) {
        let named = |names: [&str; 7], between| days.iter().map(|day| names[*day]).collect::<Vec<_>>().join(between);
        let cron = format!("{minute} {hour} * * {}", named(["0", "1", "2", "3", "4", "5", "6"], ","));
        let english = named(["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"], " and ");
        let half = if hour < 12 { "am" } else { "pm" };
        prop_assert_eq!(read(&format!("every {english} at {}:{minute:02} {half}", (hour + 11) % 12 + 1)), Ok(cron.clone()));
        let chinese = named(["周日", "周一", "周二", "周三", "周四", "周五", "周六"], "、");
        prop_assert_eq!(read(&format!("每{chinese}{hour}点{minute}分")), Ok(cron));
    }

    #[test]
    fn what_is_understood_can_be_stored(words in prop::collection::vec("every|day|mon|to|at|[0-9]{1,2}|:|pm|th|month|每|周|[一十点半]| ", 0..9)) {
        if let Ok(stored) = read(&words.concat()) {
            prop_assert_eq!(read(&stored), Ok(stored.clone()));
        }
    }
}
