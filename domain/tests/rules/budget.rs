use studio_domain::Millis;
use studio_domain::spending::budget::{
    Budget, BudgetCommand, BudgetEvent, BudgetLimit, BudgetPeriod, BudgetScope, BudgetUsage,
};

use crate::{at, handle};

fn budget_limit(period: BudgetPeriod, timezone: &str) -> BudgetLimit {
    BudgetLimit {
        scope: BudgetScope::Global,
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
        (BudgetPeriod::Day, "UTC", "2027-03-01T23:59:59Z", "2027-03-01T00:00:00Z"),
        (BudgetPeriod::Day, "Asia/Shanghai", "2027-03-01T16:00:00Z", "2027-03-02T00:00:00+08:00"),
        (BudgetPeriod::Month, "America/New_York", "2027-04-01T03:00:00Z", "2027-03-01T00:00:00-05:00"),
        // That day had no midnight there.
        (BudgetPeriod::Day, "America/Sao_Paulo", "2018-11-04T12:00:00Z", "2018-11-04T01:00:00-02:00"),
        (BudgetPeriod::Total, "UTC", "2027-03-01T00:00:00Z", "1970-01-01T00:00:00Z"),
    ] {
        assert_eq!(budget_limit(period, zone).period_start(at(now)), at(since), "{zone} {now}");
    }
}

#[test]
fn each_level_is_told_once_a_period_by_whichever_limit_is_nearer() {
    let mut budget = Budget::default();
    handle(&mut budget, BudgetCommand::Create(budget_limit(BudgetPeriod::Day, "utc"))).unwrap();
    let mut check_usage = |tokens, usd, day| {
        handle(
            &mut budget,
            BudgetCommand::CheckUsage {
                spent: BudgetUsage { tokens, usd: Some(usd), uncosted_runs: 0 },
                since: Millis(day),
            },
        )
        .unwrap()
    };
    assert_eq!(check_usage(79, 0.0, 1), []);
    assert_eq!(check_usage(80, 0.0, 1), [BudgetEvent::Warned { since: Millis(1) }]);
    assert_eq!(check_usage(90, 0.0, 1), []);
    assert_eq!(check_usage(90, 0.7 - 0.4, 1), [BudgetEvent::Exhausted { since: Millis(1) }]);
    assert_eq!(check_usage(500, 0.0, 1), []);
    assert_eq!(check_usage(80, 0.0, 2), [BudgetEvent::Warned { since: Millis(2) }]);
}
