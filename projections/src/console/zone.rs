//! Makes a query's days those of a time zone. SQLite knows no zones, so both engines are given the offsets as numbers.

use chrono::{DateTime, Offset, TimeZone};
use studio_domain::Millis;
use studio_domain::job::Tz;
use studio_store::sql::Engine;

use super::{Field, Kind, VIEWS};

const QUARTER: i64 = 15 * 60_000;
const DAY: i64 = 96 * QUARTER;

/// Each offset in milliseconds that holds within the span, with when it ends. The last has no end.
fn offsets(zone: Tz, (first, last): (Millis, Millis)) -> Vec<(i64, Option<i64>)> {
    let offset = |time: i64| {
        let time = DateTime::from_timestamp_millis(time).unwrap_or_default().naive_utc();
        i64::from(zone.offset_from_utc_datetime(&time).fix().local_minus_utc()) * 1000
    };
    let (start, mut all) = (first.0.max(0) / DAY * DAY, Vec::new());
    for day in (start..=last.0).step_by(DAY as usize).filter(|day| offset(*day) != offset(day + DAY)) {
        all.push((offset(day), (day..=day + DAY).step_by(QUARTER as usize).find(|time| offset(*time) != offset(day))));
    }
    all.push((offset(last.0 / DAY * DAY + DAY), None));
    all
}

/// The checked `query`, behind definitions that hide the views which it names. `span` has all times in the log.
pub(super) fn in_zone(query: String, engine: Engine, zone: Tz, span: (Millis, Millis)) -> String {
    let (offsets, lower) = (offsets(zone, span), query.to_lowercase());
    let value = |field: &Field| {
        let time = format!("CAST({} AS BIGINT)", field.2);
        let shifted = |(offset, end): &(i64, Option<i64>)| match end {
            Some(end) => format!("WHEN {time} < {end} THEN {time} + {offset} "),
            None => format!("WHEN {time} IS NOT NULL THEN {time} + {offset} "),
        };
        match field.1 {
            Kind::Day => format!("CASE {}END", offsets.iter().map(shifted).collect::<String>()),
            _ => field.2.to_owned(),
        }
    };
    let named = VIEWS.iter().filter(|view| lower.contains(view.name));
    let views: Vec<_> =
        named.map(|view| format!("{} AS NOT MATERIALIZED ({})", view.name, view.select(engine, value))).collect();
    if views.is_empty() || offsets == [(0, None)] {
        return query;
    }
    format!("WITH {} SELECT * FROM ({query}) AS zoned", views.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_ends_when_the_clocks_change() {
        let at = |time: &str| DateTime::parse_from_rfc3339(time).map(|time| time.timestamp_millis()).unwrap();
        let span = (Millis(at("2026-03-01T00:00:00Z")), Millis(at("2026-03-29T00:30:00Z")));
        assert_eq!(
            offsets(Tz::Europe__Paris, span),
            [(3_600_000, Some(at("2026-03-29T01:00:00Z"))), (7_200_000, None)]
        );
    }
}
