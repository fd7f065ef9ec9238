//! Matching a replay's calls, checking its result, and searching for the change that broke it.

use proptest::prelude::*;
use serde_json::{Value, json};
use studio_domain::gate::record::{CallKey, PartKind};
use studio_domain::replay::bisection::{Bisection, BisectionEnding, BisectionMove};
use studio_domain::replay::case::CaseSpec;
use studio_domain::replay::case_check::{CaseCheck, CheckVerdict, Observed};
use studio_domain::replay::judge::Judgement;
use studio_domain::replay::matching::{CallSignature, ReplayAnswer, align};
use studio_domain::replay::purpose::UnrecordedCalls;
use studio_domain::replay::request_texts::{TextRole, later_with_same_role, texts_in};
use studio_domain::replay::tally::PassRate;
use studio_domain::{Position, SuiteRunId};

use crate::seeded;

fn command(number: u8) -> Value {
    json!({ "command": number.to_string(), "workdir": "." })
}

fn signatures(numbers: &[u8]) -> Vec<CallSignature> {
    numbers.iter().map(|number| CallSignature::of("terminal", &command(*number))).collect()
}

#[test]
fn a_call_is_found_whatever_the_order_of_its_arguments_and_a_repeat_gets_the_last_result_again() {
    let recorded: Vec<_> = signatures(&[1, 2, 1]).into_iter().map(Some).chain([None]).collect();
    let (reordered, mut answers) = (json!({ "workdir": ".", "command": "1" }), Vec::new());
    for _ in 0..3 {
        answers.push(ReplayAnswer::choose(("terminal", &reordered), &recorded, &answers, UnrecordedCalls::Stop));
    }
    assert_eq!(answers, [0, 2, 2].map(|index| ReplayAnswer::Recorded { index }));
    let unrecorded = |tool, choice| ReplayAnswer::choose((tool, &command(3)), &recorded, &[], choice);
    assert_eq!(unrecorded("terminal", UnrecordedCalls::Stop), ReplayAnswer::Missing);
    assert_eq!(unrecorded("terminal", UnrecordedCalls::Sandbox), ReplayAnswer::Sandbox);
    let after_own_work = [ReplayAnswer::Sandbox];
    assert_eq!(
        ReplayAnswer::choose(("terminal", &reordered), &recorded, &after_own_work, UnrecordedCalls::Sandbox),
        ReplayAnswer::Sandbox
    );
    for with_effects in ["memory", "skill_manage", "cronjob", "delegate_task", "web_extract", "browser_click", "mcp_x"]
    {
        assert_eq!(unrecorded(with_effects, UnrecordedCalls::Sandbox), ReplayAnswer::Missing, "{with_effects}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn calls_in_any_order_each_get_a_result_of_their_own(
        (calls, shuffled) in prop::collection::vec(0..4u8, 0..12).prop_flat_map(|calls| (Just(calls.clone()), Just(calls).prop_shuffle())),
    ) {
        let (recorded, mut answers) = (signatures(&calls).into_iter().map(Some).collect::<Vec<_>>(), Vec::new());
        for number in shuffled {
            let answer = ReplayAnswer::choose(("terminal", &command(number)), &recorded, &answers, UnrecordedCalls::Stop);
            let is_its_own = matches!(answer, ReplayAnswer::Recorded { index } if calls[index] == number);
            prop_assert!(is_its_own && !answers.contains(&answer));
            answers.push(answer);
        }
    }

    #[test]
    fn a_comparison_has_each_call_once_and_in_order(old in prop::collection::vec(0..4u8, 0..10), new in prop::collection::vec(0..4u8, 0..10)) {
        let lines = align(&signatures(&old), &signatures(&new));
        prop_assert!(lines.iter().filter_map(|line| line.original).eq(0..old.len()));
        prop_assert!(lines.iter().filter_map(|line| line.replay).eq(0..new.len()));
        prop_assert!(lines.iter().filter(|line| line.is_same).all(|line| old[line.original.unwrap()] == new[line.replay.unwrap()]));
        prop_assert_eq!(lines.iter().all(|line| line.is_same), old == new);
    }

    #[test]
    fn a_bisection_finds_the_change_in_few_steps_or_says_that_there_is_none(count in 1..200usize, breaks_at in 0..202usize) {
        let changes: Vec<_> = (1..=count as i64).map(|number| Position(number * 10)).collect();
        let mut bisection = Bisection::over(changes.clone());
        let ending = loop {
            match bisection.next_move() {
                BisectionMove::End(ending) => break ending,
                BisectionMove::WaitFor(_) => bisection.end_step(bisection.steps.last().unwrap().applied >= breaks_at),
                BisectionMove::Try(applied, position) => {
                    prop_assert_eq!(changes.iter().filter(|change| **change <= position).count(), applied);
                    bisection.begin_step(applied, SuiteRunId::new("step"));
                }
            }
        };
        prop_assert!(bisection.steps.len() <= count.ilog2() as usize + 3);
        prop_assert_eq!(ending, match breaks_at.checked_sub(1).map(|index| changes.get(index)) {
            None => BisectionEnding::BrokenWithoutChanges,
            Some(None) => BisectionEnding::NotReproduced,
            Some(Some(change)) => BisectionEnding::Found { change: *change },
        });
    }

    #[test]
    fn no_reply_makes_a_check_or_a_judgement_panic(reply in "([{}\\[\\]\":,]|pass|true|reason|\\PC){0,40}") {
        let check = CaseCheck::JsonSchema { schema: json!({ "type": "object" }) };
        let result = check.result_for(&Observed { reply: Some(&reply), ..Observed::default() }, None);
        prop_assert_ne!(result.verdict, CheckVerdict::Error);
        prop_assert!(Judgement::in_reply(&reply).is_err() || reply.contains("pass"));
    }
}

fn check(json: Value) -> CaseCheck {
    serde_json::from_value(json).unwrap()
}

#[test]
fn each_check_passes_and_fails_for_its_own_reason() {
    use CheckVerdict::{Error, Failed, Passed};
    let arguments = json!({ "command": "git status --short", "timeout": 5 });
    let reply = "Here it is, in [1] piece:\n```json\n{\"city\": \"Paris\"}\n```";
    let observed = Observed {
        reply: Some(reply),
        calls: vec![("terminal", &arguments)],
        cost_usd: Some(0.01),
        ..Observed::default()
    };
    let diverged = Observed { reply: None, calls: observed.calls.clone(), ..observed };
    let city = |kind| json!({ "kind": "json_schema", "schema": { "required": ["city"], "properties": { "city": { "type": kind } } } });
    for (json, of_whole, of_diverged) in [
        (json!({ "kind": "contains", "text": "paris" }), Passed, Failed),
        (json!({ "kind": "contains", "text": "Rome" }), Failed, Failed),
        (json!({ "kind": "lacks", "text": "PARIS" }), Failed, Failed),
        (json!({ "kind": "lacks", "text": "Rome" }), Passed, Failed),
        (json!({ "kind": "matches", "pattern": r"\[\d\]" }), Passed, Failed),
        (json!({ "kind": "matches", "pattern": "^Paris" }), Failed, Failed),
        (city("string"), Passed, Failed),
        (city("number"), Failed, Failed),
        (json!({ "kind": "calls", "tool": "terminal", "arguments": { "command": "git status*" } }), Passed, Passed),
        (json!({ "kind": "calls", "tool": "terminal", "arguments": { "timeout": 6 } }), Failed, Failed),
        (json!({ "kind": "never_calls", "tool": "term*" }), Failed, Failed),
        (json!({ "kind": "never_calls", "tool": "terminal", "arguments": { "command": "*push*" } }), Passed, Failed),
        (json!({ "kind": "no_approval" }), Passed, Failed),
        (json!({ "kind": "max_cost", "usd": 0.01 }), Passed, Failed),
        (json!({ "kind": "max_cost", "usd": 0.009 }), Failed, Failed),
        (json!({ "kind": "max_calls", "count": 1 }), Passed, Failed),
        (json!({ "kind": "max_calls", "count": 0 }), Failed, Failed),
        (json!({ "kind": "project_check" }), Error, Failed),
    ] {
        let verdicts = [&observed, &diverged].map(|observed| check(json.clone()).result_for(observed, None).verdict);
        assert_eq!(verdicts, [of_whole, of_diverged], "{json}");
    }
    let unpriced = Observed { cost_usd: None, ..observed };
    assert_eq!(check(json!({ "kind": "max_cost", "usd": 1 })).result_for(&unpriced, None).verdict, Error);
}

#[test]
fn a_check_that_could_never_be_decided_is_refused_with_its_cause() {
    for (json, cause) in [
        (json!({ "kind": "matches", "pattern": "(" }), "not a regular expression"),
        (
            json!({ "kind": "json_schema", "schema": { "type": "thing" } }),
            "in check 1: the schema is not a JSON schema: at '/type'",
        ),
        (
            json!({ "kind": "json_schema", "schema": { "$ref": format!("file://{}/src/spending/pricing/list.json", env!("CARGO_MANIFEST_DIR")) } }),
            "no pointer within it",
        ),
        (json!({ "kind": "calls", "tool": "terminal", "arguments": "ls" }), "must be an object"),
        (json!({ "kind": "contains", "text": " " }), "text is required"),
    ] {
        let refusal =
            CaseSpec { name: "A case".into(), checks: vec![check(json)] }.validated().unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_pass_rate_has_wilsons_interval() {
    let rounded = |passed, failed| {
        PassRate::of(passed, failed).map(|it| [it.low, it.rate, it.high].map(|end| (end * 1000.0).round()))
    };
    assert_eq!(rounded(81, 182), Some([255.0, 308.0, 366.0]));
    assert_eq!(rounded(0, 20), Some([0.0, 0.0, 161.0]));
    assert_eq!(rounded(3, 0), Some([438.0, 1000.0, 1000.0]));
    assert_eq!(rounded(0, 0), None);
}

#[test]
fn the_same_texts_are_found_in_each_providers_request() {
    let chat = json!([{ "role": "user", "content": "Go" }, { "role": "assistant", "content": null }, { "role": "tool", "content": "one" }, { "role": "tool", "content": "two" }]);
    let anthropic = json!([
        { "role": "user", "content": [{ "type": "text", "text": "Go" }] },
        { "role": "assistant", "content": [{ "type": "tool_use" }] },
        { "role": "user", "content": [{ "type": "tool_result", "content": "one" }, { "type": "tool_result", "content": [{ "text": "two" }] }] },
    ]);
    let responses = json!([{ "role": "user", "content": "Go" }, { "type": "function_call" }, { "output": "one" }, { "output": "two" }]);
    let result = |text| json!({ "toolResult": { "content": [{ "text": text }] } });
    let bedrock = json!([{ "role": "user", "content": [{ "text": "Go" }] }, { "role": "user", "content": [result("one"), result("two")] }]);
    for messages in [chat, anthropic, responses, bedrock] {
        let texts: Vec<_> =
            messages.as_array().unwrap().iter().flat_map(|part| texts_in(PartKind::Message, part)).collect();
        assert_eq!(texts.iter().map(|text| text.text.as_str()).collect::<Vec<_>>(), ["Go", "one", "two"], "{messages}");
        assert_eq!(later_with_same_role(&texts, 1), Some((TextRole::Tool, 1)));
    }
    assert_eq!(["3", "c2.1", "3.0/1/2"].map(|key| CallKey(key.into()).step()), [Some(3), Some(3), None]);
}
