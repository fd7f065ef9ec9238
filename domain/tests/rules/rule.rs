use proptest::prelude::*;
use studio_domain::grant::Coverage;
use studio_domain::rule::Effect::{self, Allow, Ask, Deny};
use studio_domain::rule::{Terms, deciding};
use studio_domain::run::{Question, Scope, Standing, Verdict};
use studio_domain::{GrantId, RuleId};

pub fn question(tool: &str, action: &str) -> Question {
    let (tool, action, patterns) = (Some(tool.into()), action.into(), vec!["danger".into()]);
    Question {
        call: None,
        mark: None,
        tool,
        action,
        reason: String::new(),
        patterns,
        folder: Some("/srv/site".into()),
        scopes: vec![],
        screened: false,
    }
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
    assert!(!allow.applies_to(&Question {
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
    let elsewhere =
        Question { screened: true, reason: "workdir: backups\n/srv/backups".into(), ..question("terminal", "rm *") };
    assert!(rule(Deny, "backup").applies_to(&elsewhere));
}

#[test]
fn rules_come_before_a_bots_approval_and_grants_and_supervision_leaves_the_answer_to_a_person() {
    let (id, grant) = (RuleId::new("r"), GrantId::new("g"));
    let asked = Question { scopes: vec![Scope::Session], ..question("terminal", "rm -rf a") };
    let verdict = |standing: Standing, asked| standing.decide(asked).map(|decision| decision.verdict);
    let granted = |scope| Standing {
        grants: vec![(&grant, scope, Coverage { shown: &asked, pattern: None })],
        ..Standing::default()
    };
    assert_eq!(verdict(granted(Scope::Session), &asked), Some(Verdict::Approve));
    assert_eq!(verdict(granted(Scope::Always), &asked), None);
    for (effect, has_just_allowed, expected) in
        [(Deny, true, Some(Verdict::Deny)), (Ask, false, None), (Ask, true, Some(Verdict::Approve))]
    {
        let terms = rule(effect, "rm *");
        let standing =
            Standing { rules: vec![(&id, &terms)], auto_approve: true, has_just_allowed, ..granted(Scope::Session) };
        assert_eq!(standing.decide(&asked).map(|decision| decision.verdict), expected);
    }
    let screened = Question { screened: true, ..asked.clone() };
    assert_eq!(verdict(Standing::default(), &screened), Some(Verdict::Approve));
    assert_eq!(
        verdict(Standing { is_supervised: true, auto_approve: true, ..granted(Scope::Session) }, &screened),
        None
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_deny_rule_is_found_whatever_stands_around_it(pattern in "[a-c重.;|-][a-c重 .;|/'-]{0,5}", before in "\\PC{0,4}", after in "\\PC{0,4}") {
        let action = format!("{before}{pattern}{after}");
        prop_assert!(rule(Deny, pattern.trim()).applies_to(&question("terminal", &action)));
    }

    #[test]
    fn whatever_a_pattern_would_allow_it_can_deny_and_deny_wins(pattern in "[ab*][ab* ;]{0,4}[ab*]", action in "[ab][ab ;]{0,5}[ab]") {
        let (asked, rules) = (question("terminal", &action), [Allow, Deny, Ask].map(|effect| rule(effect, &pattern)));
        let effect = deciding(&asked, &rules, |terms| terms).map(|terms| terms.effect);
        prop_assert!(effect.is_none() || rules[1].words().iter().all(|word| action.contains(word)));
        prop_assert!(effect == Some(Deny) || (effect.is_none() && !rules[0].applies_to(&asked)));
    }
}
