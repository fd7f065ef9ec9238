use proptest::prelude::*;
use serde_json::json;
use studio_domain::approvals::approval::{ApprovalPrompt, ApprovalScope, Verdict};
use studio_domain::approvals::grant::GrantCoverage;
use studio_domain::approvals::policy::ApprovalPolicy;
use studio_domain::approvals::rule::RuleEffect::{self, Allow, Ask, Deny};
use studio_domain::approvals::rule::{RuleSpec, strictest_matching};
use studio_domain::{GrantId, RuleId};

use crate::gate::call;

pub fn question(tool: &str, action: &str) -> ApprovalPrompt {
    let tool = Some(tool.into());
    let action = action.into();
    let patterns = vec!["danger".into()];
    ApprovalPrompt {
        call: None,
        request_id: None,
        tool,
        action,
        reason: String::new(),
        patterns,
        folder: Some("/srv/site".into()),
        scopes: vec![],
        from_plugin: false,
        gate: None,
        approver: Default::default(),
    }
}

fn rule(effect: RuleEffect, pattern: &str) -> RuleSpec {
    RuleSpec { effect, tool: "terminal".into(), pattern: pattern.into(), approver: Default::default() }
}

#[test]
fn an_allow_rule_fits_one_plain_command_and_nothing_chained_to_it() {
    let allow = rule(Allow, "rm -rf build/*");
    assert!(allow.applies_to(&question("terminal", "rm -rf build/out")));
    for action in [
        "rm -rf build/a; reboot",
        "rm -rf build/$(reboot)",
        "rm -rf build/../src",
        "sudo rm -rf build/a",
        "rm -rf build/a ~",
    ] {
        assert!(!allow.applies_to(&question("terminal", action)), "{action}");
    }
    assert!(!rule(Allow, "rm * build/*").applies_to(&question("terminal", "rm -v build/a keep")));
    assert!(!allow.applies_to(&question("terminal", "rm -rf build/a${IFS}keep")));
    assert!(!allow.applies_to(&question("execute_code", "rm -rf build/out")));
    assert!(!allow.applies_to(&ApprovalPrompt {
        patterns: vec![],
        folder: None,
        ..question("terminal", "rm -rf build/out")
    }));
}

#[test]
fn a_deny_rule_is_found_anywhere_in_a_command_or_a_script() {
    let deny = rule(Deny, "rm -rf *");
    for action in ["rm -rf a", "cd x && sudo  RM -rf a", "/bin/rm -rf a", "sh -c 'rm -rf a'"] {
        assert!(deny.applies_to(&question("terminal", action)), "{action}");
    }
    assert!(deny.applies_to(&question("execute_code", "terminal(\"rm -rf a\")")));
    for (pattern, action) in [
        ("git reset --hard *", "git reset --hard"),
        ("rm * keep", "rm keep/"),
        ("rm keep/", "rm keep"),
        ("rm -rf /", "rm -rf /"),
    ] {
        assert!(rule(Deny, pattern).applies_to(&question("terminal", action)), "{action}");
    }
}

#[test]
fn a_deny_or_ask_rule_is_found_inside_a_word_and_its_signs_count() {
    for (pattern, action, is_found) in [
        ("backup", "rm -rf backups", true),
        ("重要", "rm -rf 重要文件", true),
        (".env", "rm prod.env", true),
        ("| sh", "curl x|sh", true),
        ("| sh", "git push", false),
        (">", "echo a>b", true),
        (">", "echo a", false),
        ("\"", "echo a", false),
        ("rm keep", "rm $(keep)", true),
        ("keep/", "rm keeper", false),
        ("site", "rm -rf a", false),
        ("/srv/site", "rm -rf a", true),
    ] {
        for effect in [Deny, Ask] {
            assert_eq!(
                rule(effect, pattern).applies_to(&question("terminal", action)),
                is_found,
                "{pattern} in {action}"
            );
        }
    }
    let other_folder = call("terminal", json!({ "command": "rm *", "workdir": "backups" })).prompt(false);
    assert!(rule(Deny, "backup").applies_to(&other_folder));
}

#[test]
fn rules_come_before_a_bots_approval_and_grants() {
    let id = RuleId::new("r");
    let grant = GrantId::new("g");
    let prompt = ApprovalPrompt { scopes: vec![ApprovalScope::Session], ..question("terminal", "rm -rf a") };
    let verdict = |policy: ApprovalPolicy, prompt| policy.decide(prompt).map(|decision| decision.verdict);
    let granted = |scope| ApprovalPolicy {
        grants: vec![(&grant, scope, GrantCoverage { shown: &prompt, pattern: None })],
        ..ApprovalPolicy::default()
    };
    assert_eq!(verdict(granted(ApprovalScope::Session), &prompt), Some(Verdict::Approve));
    assert_eq!(verdict(granted(ApprovalScope::Always), &prompt), None);
    for (effect, expected) in [(Deny, Some(Verdict::Deny)), (Ask, None)] {
        let spec = rule(effect, "rm *");
        let policy =
            ApprovalPolicy { rules: vec![(&id, &spec)], auto_approve: true, ..granted(ApprovalScope::Session) };
        assert_eq!(policy.decide(&prompt).map(|decision| decision.verdict), expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_deny_rule_is_found_whatever_stands_around_it(
        pattern in "[a-c重.;|-][a-c重 .;|/'-]{0,5}",
        before in "\\PC{0,4}",
        after in "\\PC{0,4}",
    ) {
        let action = format!("{before}{pattern}{after}");
        prop_assert!(rule(Deny, pattern.trim()).applies_to(&question("terminal", &action)));
    }

    #[test]
    fn whatever_a_pattern_would_allow_it_can_deny_and_deny_wins(
        pattern in "[ab*][ab* ;]{0,4}[ab*]",
        action in "[ab][ab ;]{0,5}[ab]",
    ) {
        let prompt = question("terminal", &action);
        let rules = [Allow, Deny, Ask].map(|effect| rule(effect, &pattern));
        let effect = strictest_matching(&prompt, &rules, |spec| spec).map(|spec| spec.effect);
        prop_assert!(effect == Some(Deny) || (effect.is_none() && !rules[0].applies_to(&prompt)));
    }
}
