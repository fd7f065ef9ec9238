use proptest::prelude::*;
use serde_json::json;
use studio_domain::CallId;
use studio_domain::chat::output::{MAX_TEXT_BYTES, Output, OutputCommand as C, OutputEvent as E};

use crate::{handle, rules, seeded};

#[test]
fn sealing_closes_an_open_message_with_its_deltas() {
    let delta = |part, text: &str| E::Delta { message: 1, part, text: text.into() };
    rules::<Output>()
        .given(vec![delta(0, "So "), delta(1, "far")])
        .when(C::CompleteOpenMessages)
        .then_expect_events(vec![E::Completed { message: 1, text: "So far".into() }]);
}

#[test]
fn a_text_and_a_whole_turn_each_have_a_limit() {
    let mut output = Output::default();
    let text = |bytes| "a".repeat(bytes);
    let refusal = |output: &Output, command| output.check_size(&command, 0).err().map(|failure| failure.message);
    let result = |bytes| C::FinishTool { message: 1, call_id: CallId::new("0"), result: text(bytes), failed: false };
    assert_eq!(refusal(&output, result(MAX_TEXT_BYTES)), None);
    assert!(refusal(&output, result(MAX_TEXT_BYTES + 1)).unwrap().starts_with("A tool's result is larger"));
    for message in 1..16 {
        handle(&mut output, C::AppendReasoning { message, text: text(MAX_TEXT_BYTES) }).unwrap();
    }
    assert!(refusal(&output, C::AppendReasoning { message: 1, text: text(1) }).unwrap().contains("limit of 4 MB"));
    assert!(refusal(&output, result(MAX_TEXT_BYTES)).unwrap().contains("limit of 64 MB"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_recovery_that_reports_everything_again_records_each_fact_once(messages in 1..4u32, crash in 0..16usize) {
        // The provider here calls every tool call "0".
        let live: Vec<_> = (1..=messages).flat_map(|message| [
            C::AppendText { message, text: "par".into() },
            C::CompleteMessage { message, text: "partial".into(), reasoning: Some("why".into()) },
            C::StartTool { message, call_id: CallId::new("0"), name: "terminal".into(), arguments: json!({}) },
            C::FinishTool { message, call_id: CallId::new("0"), result: "ok".into(), failed: false },
        ]).collect();
        let record = |commands: Vec<&C>| {
            let mut output = Output::default();
            let events = commands.into_iter().flat_map(|command| handle(&mut output, command.clone()).unwrap());
            events.filter(|event| !matches!(event, E::Delta { .. })).collect::<Vec<_>>()
        };
        let recovery = live.iter().filter(|command| !matches!(command, C::AppendText { .. }));
        let recovered = record(live.iter().take(crash).chain(recovery).collect());
        prop_assert_eq!(recovered.len(), 4 * messages as usize);
        prop_assert_eq!(recovered, record(live.iter().collect()));
    }
}
