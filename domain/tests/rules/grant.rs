use proptest::prelude::*;
use studio_domain::grant::{Grant, GrantCommand, GrantEvent, covering};
use studio_domain::{ApprovalId, GrantId};

use crate::{rules, seeded};

#[test]
fn giving_a_revoked_grant_again_does_not_bring_it_back() {
    let (patterns, approval_id) = (vec!["delete".to_owned()], ApprovalId::new("a"));
    let given = GrantEvent::Given { patterns: patterns.clone(), session_key: None, approval_id: approval_id.clone() };
    rules::<Grant>()
        .given(vec![given, GrantEvent::Revoked {}])
        .when(GrantCommand::Give { patterns, session_key: None, approval_id })
        .then_expect_events(vec![]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_request_is_covered_only_if_it_has_patterns_and_each_is_granted(
        asked in prop::collection::vec("[a-d]", 0..4),
        held in prop::collection::vec(prop::collection::vec("[a-d]", 0..3), 0..4),
    ) {
        let ids: Vec<_> = (0..held.len()).map(|number| GrantId::new(number.to_string())).collect();
        let grants: Vec<_> = ids.iter().zip(held.iter().map(Vec::as_slice)).collect();
        let is_covered = !asked.is_empty() && asked.iter().all(|pattern| held.concat().contains(pattern));
        prop_assert_eq!(covering(&asked, &grants).is_some(), is_covered);
    }
}
