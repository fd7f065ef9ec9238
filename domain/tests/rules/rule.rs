use proptest::prelude::*;
use studio_domain::rule::Effect::{self, Allow, Ask, Deny};
use studio_domain::rule::{Terms, deciding};
use studio_domain::run::Question;

fn question(tool: &str, action: &str) -> Question {
    let (tool, action, patterns) = (Some(tool.into()), action.into(), vec!["danger".into()]);
    Question { call: None, mark: None, tool, action, reason: String::new(), patterns, scopes: vec![], screened: false }
}

fn rule(effect: Effect, pattern: &str) -> Terms {
    Terms { effect, tool: "terminal".into(), pattern: pattern.into() }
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
    assert!(!allow.applies_to(&Question { patterns: vec![], ..question("terminal", "rm -rf build/out") }));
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
    assert!(!deny.applies_to(&question("terminal", "confirm -rf a")));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whatever_a_pattern_would_allow_it_can_deny_and_deny_wins(pattern in "[ab*][ab* ;]{0,4}[ab*]", action in "[ab][ab ;]{0,5}[ab]") {
        let (asked, rules) = (question("terminal", &action), [Allow, Deny, Ask].map(|effect| rule(effect, &pattern)));
        let effect = deciding(&asked, &rules, |terms| terms).map(|terms| terms.effect);
        prop_assert!(effect.is_none() || rules[1].words().iter().all(|word| action.contains(word)));
        prop_assert!(effect == Some(Deny) || (effect.is_none() && !rules[0].applies_to(&asked)));
    }
}
