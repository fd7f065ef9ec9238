use proptest::prelude::*;
use studio_domain::ApprovalId;
use studio_domain::approvals::approval::ApprovalPrompt;
use studio_domain::approvals::grant::{Grant, GrantCommand, GrantCoverage, GrantEvent};

use crate::rule::question;
use crate::{rules, seeded};

#[test]
fn giving_a_revoked_grant_again_does_not_bring_it_back() {
    let backend = "gateway".to_owned();
    let approval_id = ApprovalId::new("a");
    let given = GrantEvent::Given {
        backend: Some(backend.clone()),
        patterns: vec![],
        session_key: None,
        approval_id: approval_id.clone(),
    };
    rules::<Grant>()
        .given(vec![given, GrantEvent::Revoked {}])
        .when(GrantCommand::Give { backend, session_key: None, approval_id })
        .then_expect_events(vec![]);
}

fn covers(shown: &str, pattern: Option<&str>, requested: &str) -> bool {
    GrantCoverage { shown: &question("terminal", shown), pattern }.covers(&question("terminal", requested))
}

#[test]
fn a_grant_covers_its_one_call_in_its_folder_and_a_star_in_that_is_only_a_star() {
    let shown = question("terminal", "rm -rf build/*");
    let coverage = GrantCoverage { shown: &shown, pattern: None };
    assert!(coverage.covers(&shown));
    for other in [
        question("terminal", "rm -rf build/out"),
        question("execute_code", "rm -rf build/*"),
        ApprovalPrompt { folder: Some("/srv/thesis".into()), ..shown.clone() },
        ApprovalPrompt { folder: None, ..shown.clone() },
    ] {
        assert!(!coverage.covers(&other), "{other:?}");
    }
    assert!(!covers("rm [redacted]", None, "rm [redacted]"));
}

#[test]
fn a_widened_grant_passes_nothing_that_hides_in_its_star() {
    assert!(covers("", Some("rm -rf build/*"), "rm -rf build/'out'"));
    for (pattern, requested) in [
        ("*", "ls; reboot"),
        ("rm -rf build/*", "rm -rf build/a thesis"),
        ("rm -rf build/*", "rm -rf build/.''./thesis"),
        ("rm -rf build/*", "rm -rf build/.{.,}/thesis"),
        ("echo a\necho *", "echo a echo\nreboot"),
        ("grep * 'a|reboot' *", "grep x' 'a|reboot' y'"),
    ] {
        assert!(!covers("", Some(pattern), requested), "{requested}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_pattern_passes_a_command_with_another_chained_to_it(
        pattern in "(rm |\\*|\\* |a|;){1,5}",
        filling in "[a ]{0,3}",
        link in ";|&&|\\|\\||\\||&|\n|\r|\\$\\(|`|>",
    ) {
        let chained = format!("{}{link}a", pattern.replace('*', &format!("a{filling}")));
        prop_assert!(!covers("", Some(&pattern), &chained));
    }
}
