use studio_domain::Millis;
use studio_domain::budget::{Budget, BudgetCommand, BudgetEvent, Cap, Period, Scope, Spent};

use crate::{at, handle};

fn cap(period: Period, timezone: &str) -> Cap {
    Cap {
        scope: Scope::Global,
        scope_id: None,
        period,
        timezone: timezone.into(),
        limit_usd: Some(0.3),
        limit_tokens: Some(100),
    }
}

#[test]
fn a_period_begins_at_midnight_in_its_zone() {
    for (period, zone, now, since) in [
        (Period::Day, "UTC", "2027-03-01T23:59:59Z", "2027-03-01T00:00:00Z"),
        (Period::Day, "Asia/Shanghai", "2027-03-01T16:00:00Z", "2027-03-02T00:00:00+08:00"),
        (Period::Month, "America/New_York", "2027-04-01T03:00:00Z", "2027-03-01T00:00:00-05:00"),
        // That day had no midnight there.
        (Period::Day, "America/Sao_Paulo", "2018-11-04T12:00:00Z", "2018-11-04T01:00:00-02:00"),
        (Period::Total, "UTC", "2027-03-01T00:00:00Z", "1970-01-01T00:00:00Z"),
    ] {
        assert_eq!(cap(period, zone).since(at(now)), at(since), "{zone} {now}");
    }
}

#[test]
fn each_level_is_told_once_a_period_by_whichever_limit_is_nearer() {
    let mut budget = Budget::default();
    handle(&mut budget, BudgetCommand::Create(cap(Period::Day, "utc"))).unwrap();
    let mut note = |tokens, usd, day| {
        handle(
            &mut budget,
            BudgetCommand::Note { spent: Spent { tokens, usd: Some(usd), uncosted_runs: 0 }, since: Millis(day) },
        )
        .unwrap()
    };
    assert_eq!(note(79, 0.0, 1), []);
    assert_eq!(note(80, 0.0, 1), [BudgetEvent::Warned { since: Millis(1) }]);
    assert_eq!(note(90, 0.0, 1), []);
    assert_eq!(note(90, 0.7 - 0.4, 1), [BudgetEvent::Exhausted { since: Millis(1) }]);
    assert_eq!(note(500, 0.0, 1), []);
    assert_eq!(note(80, 0.0, 2), [BudgetEvent::Warned { since: Millis(2) }]);
}
