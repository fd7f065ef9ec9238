use proptest::prelude::*;
use serde_json::json;
use studio_domain::Event;
use studio_domain::history::redaction::{REDACTION_MARKER, RedactedText, erase, is_redaction_of};

use crate::seeded;

#[test]
fn every_event_can_still_be_read_once_it_is_erased() {
    for (stream, name, version, mut payload) in crate::golden::samples() {
        erase(&name, &mut payload);
        Event::decode(&stream, &name, &version.to_string(), payload).unwrap();
    }
}

#[test]
fn a_text_goes_from_free_text_however_it_is_escaped_and_from_nowhere_else() {
    let mut payload = json!({ "name": "密\"码", "result": r#"{"a": "密\"码", "b": "\u5bc6\"\u7801"} 密"码"# });
    RedactedText::new("密\"码").unwrap().remove_from("tool.finished", &mut payload);
    assert_eq!(payload, json!({ "name": "密\"码", "result": r#"{"a": "[redacted]", "b": "[redacted]"} [redacted]"# }));
}

#[test]
fn a_name_that_was_cut_in_the_middle_of_a_text_loses_that_start_too() {
    let name_after = |name: &str| {
        let mut payload = json!({ "terms": { "name": name } });
        RedactedText::new("sk-0123456789abcdefghijklmnopqrstuvwxyz").unwrap().remove_from("job.created", &mut payload);
        payload["terms"]["name"].take()
    };
    assert_eq!(name_after("Check the API with token sk-0123456789abcdefghijkl"), "Check the API with token [redacted]");
    assert_eq!(name_after("Not cut: sk-012"), "Not cut: sk-012");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn removing_across_deltas_is_removing_from_their_whole(mut parts in prop::collection::vec("[x你]{0,4}", 0..12)) {
        let expected = parts.concat().replace("x你x", REDACTION_MARKER);
        RedactedText::new("x你x").unwrap().remove_across(&mut parts);
        prop_assert_eq!(parts.concat(), expected);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_redacted_text_is_known_for_its_original(original in "[ab ]{0,30}", secret in "[ab]{4,5}") {
        let mut parts = [original.clone()];
        RedactedText::new(&secret).unwrap().remove_across(&mut parts);
        prop_assert_eq!(is_redaction_of(&parts[0], &original), parts[0] != original);
        prop_assert!(!is_redaction_of(&["c", &parts[0]].concat(), &original));
    }
}
