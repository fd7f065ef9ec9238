//! A reply that can only be added to.

use proptest::prelude::*;
use studio_domain::chat::output::{self, OutputEvent};
use studio_domain::connect::reply_text::ReplyText;

fn delta(message: u32, text: &str) -> OutputEvent {
    OutputEvent::Delta { message, part: 0, text: text.into() }
}

fn whole(message: u32, text: &str) -> OutputEvent {
    OutputEvent::Completed { message, text: text.into() }
}

fn given(events: &[OutputEvent]) -> String {
    let mut reply = ReplyText::default();
    events.iter().map(|event| reply.advance(event)).collect()
}

#[test]
fn the_whole_text_adds_only_what_was_not_streamed() {
    assert_eq!(given(&[delta(1, "One "), whole(1, "One two")]), "One two");
    assert_eq!(given(&[whole(1, ""), whole(2, "Only this")]), "Only this");
    assert_eq!(given(&[delta(1, "<think>Hm</think> Yes"), whole(1, "Yes")]), "<think>Hm</think> Yes");
    assert_eq!(given(&[delta(1, "One"), delta(2, "Two"), whole(1, "One"), whole(2, "Two")]), "One\n\nTwo");
}

#[test]
fn a_whole_text_that_contradicts_the_stream_follows_it() {
    assert_eq!(given(&[delta(1, "Cut o"), whole(1, "A second try")]), "Cut o\n\nA second try");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn however_it_is_cut_up_it_is_the_runs_output(
        messages in prop::collection::vec(prop::collection::vec("[ab记 \n]{0,3}", 0..6), 0..4),
    ) {
        let (mut events, mut texts) = (Vec::new(), Vec::new());
        for (message, pieces) in (1..).zip(&messages) {
            events.push(delta(message, "\n\nx"));
            events.extend(pieces.iter().map(|piece| delta(message, piece)));
            let text = format!("x{}", pieces.concat().trim_end());
            events.push(whole(message, &text));
            texts.push(text);
        }
        prop_assert_eq!(given(&events), output::join(texts.iter().map(String::as_str)));
    }
}
