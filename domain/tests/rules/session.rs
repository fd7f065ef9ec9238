use cqrs_es::Aggregate;
use studio_domain::chat::session::{Session, SessionCommand as C, SessionEvent as E, TurnContext};
use studio_domain::{Position, SessionKey};

use crate::rules;

fn created() -> E {
    E::Created { title: Some("Notes".into()), model: None, alias: None, backend: None }
}

#[test]
fn a_name_is_trimmed_and_a_blank_one_is_none() {
    let create = C::Create { title: Some(" Notes\n".into()), model: Some("  ".into()), alias: None, backend: None };
    rules::<Session>().given_no_previous_events().when(create).then_expect_events(vec![created()]);
}

#[test]
fn the_same_name_again_changes_nothing() {
    rules::<Session>()
        .given(vec![created()])
        .when(C::Rename { title: Some("Notes ".into()) })
        .then_expect_events(vec![]);
}

#[test]
fn a_deleted_session_cannot_be_renamed_and_its_key_is_not_reused() {
    let deleted = || rules::<Session>().given(vec![created(), E::Deleted {}]);
    deleted().when(C::Rename { title: None }).then_expect_error(Session::not_found());
    deleted()
        .when(C::Create { title: None, model: None, alias: None, backend: None })
        .then_expect_error_message("a session with this key exists, or once did; choose another");
}

#[test]
fn a_backend_session_is_bound_once() {
    let bound = E::Bound { backend: "gateway".into(), backend_session: "s".into(), prompt_digest: None };
    let bind = C::Bind { backend: "gateway".into(), backend_session: "s".into(), prompt_digest: None };
    rules::<Session>().given(vec![created(), bound]).when(bind).then_expect_events(vec![]);
}

#[test]
fn a_turn_goes_on_in_the_backends_last_session_until_a_summary_or_another_prompt() {
    let key = SessionKey::new("s");
    let mut session = Session::default();
    for (position, backend, summary, digest, expected) in [
        (10, "gateway", None, "a", "s"),
        (20, "gateway", None, "a", "s"),
        (30, "gateway", None, "b", "s.part-30"),
        (40, "other", None, "a", "s"),
        (50, "gateway", None, "b", "s.part-30"),
        (70, "gateway", Some(60), "b", "s.part-70"),
        (80, "gateway", Some(60), "b", "s.part-70"),
        (90, "gateway", Some(60), "a", "s.part-90"),
    ] {
        let turn = TurnContext {
            position: Position(position),
            backend,
            summary: summary.map(Position),
            prompt_digest: Some(digest),
        };
        let copy = session.backend_session_for_turn(&key, &turn);
        assert_eq!((copy.as_str(), Session::base_name_of(&copy)), (expected, "s"));
        session.apply(E::Bound { backend: backend.into(), backend_session: copy, prompt_digest: Some(digest.into()) });
    }
}
