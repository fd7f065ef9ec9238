use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use studio_domain::RuleId;
use studio_domain::approvals::approval::Verdict;
use studio_domain::approvals::policy::ApprovalPolicy;
use studio_domain::approvals::rule::{RuleEffect, RuleSpec};
use studio_domain::gate::mode::{Mode, Safeguards};
use studio_domain::gate::record::CallKey;
use studio_domain::gate::sandbox::ProfileFolders;
use studio_domain::gate::tool_call::{CallDetails, Danger, ToolCall, ToolKind};
use studio_domain::gate::tool_policy::{Ruling, ToolPolicy};

use crate::seeded;

const TOOLS: [&str; 10] = [
    "read_file",
    "web_search",
    "terminal",
    "execute_code",
    "write_file",
    "memory",
    "cronjob",
    "browser_click",
    "mcp__a__b",
    "new_tool",
];

pub fn call(tool: &str, arguments: Value) -> ToolCall {
    ToolCall {
        key: CallKey("1.0".into()),
        subagent: None,
        in_transcript: None,
        is_own: true,
        tool: tool.into(),
        arguments,
        paths: Vec::new(),
        folder: "/srv/site".into(),
        dangers: Vec::new(),
        outside_sandbox: false,
        details: Some(CallDetails::default()),
    }
}

fn policy(mode: Mode) -> ToolPolicy<'static> {
    ToolPolicy {
        mode,
        has_sandbox: true,
        has_network: true,
        is_supervised: false,
        is_members: false,
        approvals: ApprovalPolicy::default(),
        secrets: Vec::new(),
    }
}

fn outcome(policy: &ToolPolicy, call: &ToolCall) -> &'static str {
    match policy.rule_on(call) {
        Ruling::Refuse(_) => "refused",
        Ruling::Ask { decision: None, .. } | Ruling::NeedsDetails => "asks",
        Ruling::Ask { decision: Some(decision), .. } if decision.verdict == Verdict::Deny => "refused",
        Ruling::Ask { decision, .. } if policy.is_sandboxed(call, decision.as_ref()) => "confined",
        Ruling::Run if policy.is_sandboxed(call, None) => "confined",
        _ => "runs",
    }
}

#[test]
fn each_mode_treats_each_kind_of_tool_as_the_manual_says() {
    for (mode, expected) in [
        (Mode::Plan, "confined runs confined confined refused refused refused refused refused refused"),
        (Mode::Ask, "confined runs asks asks asks asks asks asks asks asks"),
        (Mode::Workspace, "confined runs confined confined confined runs asks runs runs runs"),
        (Mode::Full, "runs runs runs runs runs runs runs runs runs runs"),
    ] {
        assert_eq!(TOOLS.map(|tool| outcome(&policy(mode), &call(tool, json!({})))).join(" "), expected, "{mode:?}");
    }
}

#[test]
fn without_a_sandbox_reading_a_secret_asks_and_a_plan_runs_no_command() {
    let unconfined = |mode| ToolPolicy { has_sandbox: false, secrets: vec!["/data".into()], ..policy(mode) };
    for (path, expected) in [("/data/token", "asks"), ("/", "asks"), ("/srv/notes", "runs")] {
        let read = ToolCall { paths: vec![path.into()], ..call("search_files", json!({})) };
        assert_eq!(outcome(&unconfined(Mode::Ask), &read), expected, "{path}");
    }
    assert_eq!(outcome(&unconfined(Mode::Plan), &call("terminal", json!({ "command": "ls" }))), "refused");
}

#[test]
fn a_sessions_folder_never_holds_the_users_home_or_hermess() {
    for (configured, expected) in [
        (None, "/home/a/.hermes/workspace"),
        (Some("/home/a"), "/home/a/.hermes/workspace"),
        (Some("/"), "/home/a/.hermes/workspace"),
        (Some("/home/a/.hermes"), "/home/a/.hermes/workspace"),
        (Some("/home/a/site"), "/home/a/site"),
    ] {
        let folders = ProfileFolders {
            hermes_home: "/home/a/.hermes".into(),
            user_home: "/home/a".into(),
            configured: configured.map(Into::into),
        };
        assert_eq!(folders.session_folder().to_str(), Some(expected));
    }
}

fn any_call() -> impl Strategy<Value = ToolCall> {
    (select(&TOOLS[..]), any::<[bool; 3]>()).prop_map(|(tool, [is_dangerous, outside_sandbox, is_waived])| ToolCall {
        dangers: Vec::from_iter(is_dangerous.then(|| Danger { pattern: "rm".into(), description: "deletes".into() })),
        outside_sandbox,
        details: Some(CallDetails { diff: None, is_waived }),
        ..call(tool, json!({ "command": "ls" }))
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_backend_never_holds_a_looser_mode_than_was_chosen(chosen in select(&Mode::ALL[..]), gate: bool, sandbox: bool) {
        let in_force = Safeguards { gate, sandbox }.in_force(chosen);
        prop_assert!(in_force.is_none_or(|mode| mode <= chosen));
    }

    #[test]
    fn no_rule_or_bot_lets_a_call_leave_the_sandbox_or_change_anything_in_a_plan(
        call in any_call(),
        mode in select(&Mode::ALL[..]),
        effect in prop::option::of(select(&[RuleEffect::Allow, RuleEffect::Ask, RuleEffect::Deny][..])),
        auto_approve: bool,
    ) {
        let id = RuleId::new("rule");
        let rule = effect.map(|effect| RuleSpec { effect, tool: "*".into(), pattern: "*".into(), approver: Default::default() });
        let rules = rule.iter().map(|rule| (&id, rule)).collect();
        let policy = ToolPolicy { approvals: ApprovalPolicy { rules, auto_approve, ..ApprovalPolicy::default() }, ..policy(mode) };
        let outcome = outcome(&policy, &call);
        let starts_programs = matches!(call.kind(), ToolKind::Command | ToolKind::Write);
        prop_assert!(effect != Some(RuleEffect::Deny) || outcome == "refused");
        prop_assert!(effect != Some(RuleEffect::Ask) || ["asks", "refused"].contains(&outcome));
        prop_assert!(mode == Mode::Full || outcome != "runs" || !(starts_programs || call.kind() == ToolKind::Scheduling));
        prop_assert!(!policy.may_review() || (mode >= Mode::Workspace && effect.is_none_or(|effect| effect == RuleEffect::Allow)));
prop_assert!(mode != Mode::Plan || outcome != "runs" || call.kind() == ToolKind::Fetch);
    }
}
