//! The views as one person has them. SQLite knows no time zones, so both engines are given the offsets as numbers.

use chrono::{DateTime, Offset, TimeZone};
use studio_domain::Millis;
use studio_domain::jobs::job::Tz;
use studio_store::sql::Engine;

use super::view::{Field, FieldType};
use super::views::VIEWS;
use crate::access::sight::Sight;

const QUARTER_HOUR_MS: i64 = 15 * 60_000;
const DAY_MS: i64 = 96 * QUARTER_HOUR_MS;

/// Each UTC offset in milliseconds that applies within the span, with the time at which it ends. The last has no end.
fn offsets(zone: Tz, (first, last): (Millis, Millis)) -> Vec<(i64, Option<i64>)> {
    let offset = |time: i64| {
        let time = DateTime::from_timestamp_millis(time).unwrap_or_default().naive_utc();
        i64::from(zone.offset_from_utc_datetime(&time).fix().local_minus_utc()) * 1000
    };
    let start = first.0.max(0) / DAY_MS * DAY_MS;
    let mut offsets = Vec::new();
    for day in (start..=last.0).step_by(DAY_MS as usize).filter(|day| offset(*day) != offset(day + DAY_MS)) {
        offsets.push((
            offset(day),
            (day..=day + DAY_MS).step_by(QUARTER_HOUR_MS as usize).find(|time| offset(*time) != offset(day)),
        ));
    }
    offsets.push((offset(last.0 / DAY_MS * DAY_MS + DAY_MS), None));
    offsets
}

/// Wraps the checked `query` in `WITH` definitions that shadow the views. They have their days in the zone, and only the
/// rows that `sight` may see. The span covers all times in the log.
pub(super) fn with_own_views(
    query: String,
    engine: Engine,
    zone: Option<(Tz, (Millis, Millis))>,
    sight: Option<&Sight>,
) -> String {
    let offsets = zone.map_or(vec![(0, None)], |(zone, span)| offsets(zone, span));
    let lower = query.to_lowercase();
    let value = |field: &Field| {
        let time = format!("CAST({} AS BIGINT)", field.2);
        let shifted = |(offset, end): &(i64, Option<i64>)| match end {
            Some(end) => format!("WHEN {time} < {end} THEN {time} + {offset} "),
            None => format!("WHEN {time} IS NOT NULL THEN {time} + {offset} "),
        };
        match field.1 {
            FieldType::Day => format!("CASE {}END", offsets.iter().map(shifted).collect::<String>()),
            _ => field.2.to_owned(),
        }
    };
    let used = VIEWS.iter().filter(|view| sight.is_some() || lower.contains(view.name));
    let views: Vec<_> =
        used.map(|view| format!("{} AS NOT MATERIALIZED ({})", view.name, view.select(engine, sight, value))).collect();
    if views.is_empty() || (offsets == [(0, None)] && sight.is_none()) {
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
