//! Trying budgets on the past, and the rules that past approvals speak for.

use proptest::prelude::*;
use serde_json::json;
use studio_domain::approvals::approval::{ApprovalPrompt, Verdict};
use studio_domain::approvals::suggestion::suggest;
use studio_domain::gate::tool_call::ToolCall;
use studio_domain::spending::budget::{BudgetLimit, BudgetPeriod, BudgetScope, BudgetUsage};
use studio_domain::spending::budget_preview::stops_among;

use crate::{at, seeded};

fn command(text: &str) -> ApprovalPrompt {
    ToolCall::recorded("terminal".into(), json!({ "command": text }), "/work").prompt(false)
}

fn suggested(approved: &[ApprovalPrompt], denied: &[ApprovalPrompt]) -> Vec<(String, usize)> {
    let decided = approved.iter().map(|it| (it, Verdict::Approve)).chain(denied.iter().map(|it| (it, Verdict::Deny)));
    suggest(&decided.collect::<Vec<_>>(), &[]).into_iter().map(|it| (it.rule.pattern, it.approvals)).collect()
}

#[test]
fn a_suggestion_is_as_narrow_as_its_approvals_allow() {
    let tests = ["npm run test a", "npm run test b", "npm run test", "npm run test c; rm x"].map(command);
    assert_eq!(suggested(&tests, &[]), [("npm run test *".into(), 3)]);
    assert_eq!(suggested(&tests, &[command("npm run test --prod")]), []);
    assert_eq!(suggested(&["make"; 4].map(command), &[]), [("make".into(), 4)]);
    for family in [["rm -rf a", "rm -rf b", "rm -rf c"], ["python3 -c a", "python3 -c b", "python3 -c c"], ["ls *"; 3]]
    {
        assert_eq!(suggested(&family.map(command), &[]), [], "{family:?}");
    }
    let write = |path| ToolCall::recorded("write_file".into(), json!({ "path": path }), "/work").prompt(false);
    assert_eq!(suggested(&["docs/a", "./docs/b", "src/../docs/c", "d"].map(write), &[]), [("/work/docs/*".into(), 3)]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_suggestion_allows_what_was_denied(history in prop::collection::vec(("(git|npm) (a|b)( c| d|; e){0,2}", prop::bool::weighted(0.9)), 0..40)) {
        let prompts: Vec<_> = history.iter().map(|(text, _)| command(text)).collect();
        let verdicts = history.iter().map(|(_, is_approved)| if *is_approved { Verdict::Approve } else { Verdict::Deny });
        let decided: Vec<_> = prompts.iter().zip(verdicts).collect();
        for suggestion in suggest(&decided, &[]) {
            let matched: Vec<_> = decided.iter().filter(|(prompt, _)| suggestion.rule.applies_to(prompt)).collect();
            prop_assert!(matched.len() >= suggestion.approvals && matched.iter().all(|(_, verdict)| *verdict == Verdict::Approve));
        }
    }
}

#[test]
fn a_budget_would_have_stopped_work_once_in_each_of_its_own_days_that_used_it_up() {
    let (scope, period, timezone) = (BudgetScope::Global, BudgetPeriod::Day, "Asia/Tokyo".into());
    let limit = BudgetLimit { scope, scope_id: None, period, timezone, limit_usd: Some(2.0), limit_tokens: None };
    let times = ["01T10:00", "01T11:00", "01T12:00", "01T14:59", "01T15:00", "03T01:00", "03T02:00"];
    let time = |time| at(&format!("2026-03-{time}:00Z"));
    let turns = times.map(|ended| (time(ended), BudgetUsage { usd: Some(1.0), ..BudgetUsage::default() }));
    let stops: Vec<_> =
        stops_among(&limit, &turns).iter().map(|stop| (stop.at, stop.held_turns, stop.held_usd)).collect();
    assert_eq!(stops, [(time("01T11:00"), 2, Some(2.0)), (time("03T02:00"), 0, None)]);
    assert_eq!(stops_among(&BudgetLimit { limit_usd: Some(0.0), ..limit }, &turns)[0].held_turns, 4);
}
