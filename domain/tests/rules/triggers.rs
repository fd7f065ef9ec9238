//! Filling a trigger's prompt, its filters, and a webhook's pauses.

use std::time::Duration;

use proptest::prelude::*;
use serde_json::{Value, json};
use studio_domain::triggers::filter::{FilterTest, PayloadFilter};
use studio_domain::triggers::payload::Payload;
use studio_domain::triggers::template::{MAX_FILLED, Template};
use studio_domain::triggers::webhook_delivery::{MAX_FAILURES, pause_after};

fn filled(template: &str, body: Value) -> String {
    Template::parse(template).unwrap().fill(&Payload::new(Some("issues"), body), "n")
}

#[test]
fn a_filter_looks_into_lists_and_treats_a_missing_field_as_different() {
    let body = json!({ "labels": [{ "name": "bug" }, { "name": "ui" }], "tags": ["a"], "number": 7, "closed": null });
    let payload = Payload::new(Some("issues"), body);
    for (path, test, value, accepts) in [
        ("$event", FilterTest::Equals, "issues", true),
        ("labels.name", FilterTest::Equals, "ui", true),
        ("labels.0.name", FilterTest::Equals, "ui", false),
        ("labels.name", FilterTest::Differs, "ui", false),
        ("tags", FilterTest::Equals, "a", true),
        ("number", FilterTest::Equals, "7", true),
        ("labels.name", FilterTest::Matches, "b*g", true),
        ("labels.name", FilterTest::Contains, "ug", true),
        ("gone.name", FilterTest::Differs, "x", true),
        ("closed", FilterTest::Exists, "", false),
    ] {
        let filter = PayloadFilter { path: path.into(), test, value: value.into() };
        assert_eq!(filter.accepts(&payload), accepts, "{filter:?}");
    }
}

#[test]
fn a_prompt_without_fields_is_followed_by_the_whole_payload() {
    assert!(filled("Go", json!({ "a": 1 })).starts_with("Go\n\n<data-n>{\"a\":1}</data-n>\n\n"));
    assert_eq!(filled("#{{a}} {{b}}.", json!({ "a": 1 })), "#1 (missing).");
}

#[test]
fn a_long_field_is_cut_says_so_and_leaves_room_for_the_next() {
    let prompt = filled("{{long}} {{short}}", json!({ "long": "长".repeat(200_000), "short": "kept" }));
    assert!(prompt.contains("more characters) <data-n>kept</data-n>") && prompt.chars().count() < MAX_FILLED + 1000);
}

#[test]
fn a_webhook_is_tried_for_about_five_days() {
    let total: Duration = (1..MAX_FAILURES).map(|failures| pause_after(failures, None)).sum();
    assert_eq!((total.as_secs() + 43_200) / 86_400, 5);
    assert_eq!(pause_after(1, Some(Duration::from_secs(30))).as_secs(), 30);
    assert_eq!(pause_after(1, Some(Duration::MAX)).as_secs(), 3600);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_payloads_text_is_only_ever_inside_the_tags_and_is_not_filled_again(
        template in r"(\{\{ ?[ab] ?\}\}|[xy }\n]|\{){0,12}",
        value in r"(Z|\{\{b\}\}|</data>|\n){1,6}",
    ) {
        let Ok(parsed) = Template::parse(&template) else { return Ok(()) };
        let prompt = parsed.fill(&Payload::new(None, json!({ "a": value, "b": "Q" })), "n");
        let outside: String = prompt.split("<data-n>").map(|part| part.split_once("</data-n>").map_or(part, |it| it.1)).collect();
        prop_assert!(!outside.contains(['Z', 'Q']), "{prompt}");
        let names_a = template.replace(' ', "").contains("{{a}}");
        let marked = format!("<data-n>{value}</data-n>");
        prop_assert!(!names_a || prompt.contains(&marked), "{prompt}");
    }
}
