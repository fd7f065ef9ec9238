//! Joins the two halves of a turn. The live stream has the text as it is written, and says that some
//! tool began or ended. The stored transcript has the rest, and may already be further on.

use std::collections::HashSet;

use serde_json::Value;
use studio_domain::output::OutputCommand;
use studio_domain::run::{CallRef, Question, Scope, Verdict};
use studio_domain::{CallId, Millis};

use super::api::ApprovalRequest;
use super::plugin::{Screened, spell_out};
use super::transcript::{Call, Transcript, failed};
use crate::{Update, folder, masks};

const ONE_OF_THESE: &str = "one of these calls; the gateway no longer says which";
const INSIDE_A_SCRIPT: &str = "this script, or a command that it runs; the gateway no longer says which";

/// How much of a turn has been reported.
#[derive(Debug, Default)]
pub(super) struct Progress {
    /// Messages that are over. Deltas belong to the next.
    closed: u32,
    /// Whether the next message has text yet.
    speaking: bool,
    /// Hermes trims what it stores. Space is held back until text follows, so that the deltas add up to that.
    held_space: String,
    /// What the next message has said without streaming it. Hermes does not always store that.
    commentary: String,
    /// How many of the transcript's calls have started, and which of them have finished.
    started: usize,
    finished: HashSet<usize>,
    /// Calls that the plugin asked about in vain. They never start.
    refused: HashSet<CallId>,
    pub asking: Option<Question>,
}

impl Progress {
    pub fn resuming(asking: Option<Question>) -> Self {
        Self { asking, ..Self::default() }
    }

    pub fn awaits_results(&self) -> bool {
        !self.speaking && self.finished.len() < self.started
    }

    pub fn delta(&mut self, delta: &str) -> Option<Update> {
        let pending = std::mem::take(&mut self.held_space) + delta;
        let pending = if self.speaking { &pending } else { pending.trim_start() };
        let (text, space) = pending.split_at(pending.trim_end().len());
        self.held_space = space.to_owned();
        self.speaking |= !text.is_empty();
        (!text.is_empty())
            .then(|| Update::Output(OutputCommand::Say { message: self.closed + 1, text: text.to_owned() }))
    }

    pub fn commentary(&mut self, text: &str) -> Option<Update> {
        let paragraph = format!("\n\n{text}");
        self.commentary += &paragraph;
        self.delta(&paragraph)
    }

    /// Calls that Hermes refuses have no live events, so the one that started is found by name.
    pub fn tool_started(&mut self, tool: &str, transcript: &Transcript) -> Vec<Update> {
        let is_it = |call: &Call| call.name == tool && !self.refused.contains(&call.id);
        let Some(skipped) = transcript.calls().skip(self.started).position(|(_, call)| is_it(call)) else {
            return Vec::new();
        };
        let earlier = self.started + skipped;
        let mut updates = self.advance(transcript, earlier, earlier);
        updates.extend(self.advance(transcript, earlier + 1, earlier));
        updates
    }

    /// Reports the results of calls that have started.
    pub fn results(&mut self, transcript: &Transcript) -> Vec<Update> {
        self.advance(transcript, self.started, self.started)
    }

    /// Reports everything up to the call that is running, for when there is no live stream.
    pub fn catch_up(&mut self, transcript: &Transcript) -> Vec<Update> {
        let calls = transcript.running().map_or(usize::MAX, |(index, _)| index + 1);
        self.advance(transcript, calls, calls)
    }

    /// Reports all that is left. `output` is the gateway's last word, which it does not always store.
    pub fn finish(&mut self, transcript: &Transcript, output: Option<&str>) -> Vec<Update> {
        let mut updates = self.advance(transcript, usize::MAX, usize::MAX);
        let unstored = transcript.replies.last().is_none_or(|last| !last.calls.is_empty()) && !self.speaking;
        updates.extend(self.close(transcript, u32::MAX));
        let is_said = |text: &str| transcript.replies.iter().any(|reply| reply.text == text);
        let output = output.map(str::trim).filter(|text| !text.is_empty() && !text.starts_with("⚠️ No reply"));
        if let Some(text) = output.filter(|text| unstored && *text != "(empty)" && !is_said(text)) {
            let close = OutputCommand::Close { message: self.closed + 1, text: text.to_owned(), reasoning: None };
            updates.push(Update::Output(close));
        }
        updates
    }

    /// Starts the first `start` calls, and finishes those of the first `finish` that have results.
    fn advance(&mut self, transcript: &Transcript, start: usize, finish: usize) -> Vec<Update> {
        let mut updates = Vec::new();
        for (index, (message, call)) in transcript.calls().enumerate().take(start) {
            let call_id = call.id.clone();
            if index >= self.started {
                self.started = index + 1;
                updates.extend(self.close(transcript, message));
                let (call_id, name, arguments) = (call_id.clone(), call.name.clone(), call.arguments.clone());
                updates.push(Update::Output(OutputCommand::StartTool { message, call_id, name, arguments }));
            }
            if let Some(result) = call.result.as_ref().filter(|_| index < finish)
                && self.finished.insert(index)
            {
                let this = CallRef { message, id: call_id.clone() };
                if let Some(question) = self.asking.as_ref().filter(|question| question.call.as_ref() == Some(&this)) {
                    updates.extend(self.settle(transcript.settlement(question).flatten()));
                }
                let (failed, result) = (failed(result), result.clone());
                updates.push(Update::Output(OutputCommand::FinishTool { message, call_id, result, failed }));
            }
        }
        updates
    }

    fn close(&mut self, transcript: &Transcript, through: u32) -> Vec<Update> {
        let open = (1..=through).zip(&transcript.replies).skip(self.closed as usize);
        let close = |(message, reply): (u32, &super::transcript::Reply)| {
            (self.closed, self.speaking) = (message, false);
            self.held_space.clear();
            let commentary = std::mem::take(&mut self.commentary);
            Update::Output(OutputCommand::Close {
                message,
                text: if reply.text.is_empty() { commentary.trim() } else { &reply.text }.to_owned(),
                reasoning: reply.reasoning.clone(),
            })
        };
        open.map(close).collect()
    }

    /// A request names no call. It comes from the one that is running, if any is.
    pub fn asked(
        &mut self,
        request: ApprovalRequest,
        mark: String,
        since: Option<Millis>,
        transcript: &Transcript,
    ) -> Update {
        let running = self.started.checked_sub(1).filter(|last| !self.finished.contains(last));
        let running = running.and_then(|index| transcript.calls().nth(index));
        if let Some(Screened { tool, call, args, place }) = Screened::of(&request.pattern_keys) {
            // The plugin names its call, and asks before that starts. A script's calls have no id.
            let named = transcript.calls().filter(|(_, known)| known.id.as_str() == call).last();
            let (action, mut reason) = spell_out(&tool, &args);
            if !args.as_object().is_some_and(|fields| fields.values().any(|value| *value == place)) {
                reason = format!("{reason}\n{place}").trim().to_owned();
            }
            let question = Question {
                call: named
                    .or(running.filter(|_| call.is_empty()))
                    .map(|(message, call)| CallRef { message, id: call.id.clone() }),
                mark: Some(mark),
                tool: Some(tool),
                action,
                reason,
                patterns: Vec::new(),
                folder: None,
                scopes: vec![Scope::Once],
                screened: true,
            };
            self.asking = Some(question.clone());
            return Update::Asked { question, since };
        }
        let offered = |(choice, _): &(&str, Scope)| request.choices.iter().any(|offer| offer == choice);
        let lasting = [("session", Scope::Session), ("always", Scope::Always)].into_iter().filter(offered);
        let whole = running.and_then(|(_, call)| in_full(call, &request.command));
        let action = masks::to_show(request.command, whole.as_deref());
        let shown = running.map(|(_, call)| call).filter(|_| whole.as_ref() == Some(&action));
        let folder = shown.and_then(|call| folder_of(call, transcript));
        let lasting = lasting.filter(|_| !request.pattern_keys.is_empty() && folder.is_some()).map(|(_, scope)| scope);
        let question = Question {
            call: running.map(|(message, call)| CallRef { message, id: call.id.clone() }),
            mark: Some(mark),
            tool: running.map(|(_, call)| call.name.clone()),
            scopes: [Scope::Once].into_iter().chain(lasting).collect(),
            action,
            reason: request.description,
            patterns: request.pattern_keys,
            folder,
            screened: false,
        };
        self.asking = Some(question.clone());
        Update::Asked { question, since }
    }

    /// On Hermes 0.19 a run's status says that it waits, but not for what. The running call tells the command. Grants
    /// apply only if that is the one call which is open, as only then is it certain to be what runs.
    pub fn found_waiting(&mut self, transcript: &Transcript, mark: String, since: Millis) -> Option<Update> {
        let (_, (message, call)) = transcript.running()?;
        // A subagent's commands are not in this transcript. Nobody should approve what they cannot see.
        if call.name == "delegate_task" {
            return None;
        }
        // Hermes runs a command by itself. Other calls can run together, and the plugin may be asking about any of them.
        let alongside = transcript.calls().filter(|(number, other)| *number == message && other.result.is_none());
        let open: Vec<_> = alongside.map(|(_, other)| other).collect();
        let is_certain = open.len() == 1 || matches!(call.name.as_str(), "terminal" | "execute_code");
        let in_words = |call: &&Call| format!("{}\n{}", call.name, spell_out(&call.name, &call.arguments).0);
        let (action, reason) = match spell_out(&call.name, &call.arguments) {
            _ if !is_certain => (open.iter().map(in_words).collect::<Vec<_>>().join("\n\n"), ONE_OF_THESE.to_owned()),
            (code, _) if call.name == "execute_code" => (code, INSIDE_A_SCRIPT.to_owned()),
            spelt => spelt,
        };
        let folder = (open.len() == 1 && call.name == "terminal").then(|| folder_of(call, transcript)).flatten();
        let question = Question {
            call: Some(CallRef { message, id: call.id.clone() }),
            mark: Some(mark),
            tool: is_certain.then(|| call.name.clone()),
            action,
            reason,
            screened: false,
            patterns: Vec::new(),
            scopes: if folder.is_some() { vec![Scope::Once, Scope::Session, Scope::Always] } else { vec![Scope::Once] },
            folder,
        };
        self.asking = Some(question.clone());
        Some(Update::Asked { question, since: Some(since) })
    }

    pub fn settle(&mut self, verdict: Option<Verdict>) -> Option<Update> {
        let Question { call, screened, .. } = self.asking.take()?;
        self.refused.extend(call.filter(|_| screened && verdict != Some(Verdict::Approve)).map(|call| call.id));
        Some(Update::NoLongerAsking { verdict })
    }
}

/// What Hermes would have shown for this call without masks. `None` for a command that a script runs.
fn in_full(call: &Call, shown: &str) -> Option<String> {
    const SCRIPT: &str = "execute_code <<'PY'\n";
    match call.name.as_str() {
        "terminal" => Some(call.arguments["command"].as_str()?.to_owned()),
        "execute_code" if shown.starts_with(SCRIPT) => {
            Some(format!("{SCRIPT}{}\nPY", call.arguments["code"].as_str()?))
        }
        _ => None,
    }
}

/// Each turn's shell starts afresh. A script's commands share it, and are not in the transcript.
fn folder_of(asking: &Call, transcript: &Transcript) -> Option<String> {
    let earlier = transcript.calls().map(|(_, call)| call).take_while(|call| !std::ptr::eq(*call, asking));
    let mut shell = Some(".".to_owned());
    for Call { name, arguments, result, .. } in earlier {
        if name == "terminal" {
            let result: Value = serde_json::from_str(result.as_deref().unwrap_or_default()).unwrap_or_default();
            let succeeded = result["exit_code"] == 0 && arguments["background"] != true;
            shell = folder::after(shell, arguments["command"].as_str()?, arguments["workdir"].as_str(), succeeded);
        } else if name == "execute_code" && arguments["code"].as_str().is_none_or(|code| code.contains("terminal")) {
            shell = None;
        }
    }
    folder::of(
        shell.as_deref(),
        asking.arguments["command"].as_str().unwrap_or_default(),
        asking.arguments["workdir"].as_str(),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn stored(messages: Value) -> Transcript {
        Transcript::of(serde_json::from_value(messages).unwrap(), -1)
    }

    fn calls(text: &str, names: &[&str]) -> Value {
        let call = |name: &&str| json!({ "id": name, "function": { "name": name, "arguments": "{}" } });
        json!({ "role": "assistant", "content": text, "tool_calls": names.iter().map(call).collect::<Value>() })
    }

    fn result(call: &str) -> Value {
        json!({ "role": "tool", "tool_call_id": call, "content": "{}" })
    }

    fn brief(updates: impl IntoIterator<Item = Update>) -> Vec<String> {
        let line = |update| match update {
            Update::Output(OutputCommand::Say { message, text }) => format!("{message} say {text}"),
            Update::Output(OutputCommand::Close { message, text, .. }) => {
                format!("{message} close {text}")
            }
            Update::Output(OutputCommand::StartTool { message, name, .. }) => {
                format!("{message} start {name}")
            }
            Update::Output(OutputCommand::FinishTool { message, call_id, .. }) => {
                format!("{message} finish {call_id}")
            }
            other => format!("{other:?}"),
        };
        updates.into_iter().map(line).collect()
    }

    #[test]
    fn a_transcript_that_is_ahead_of_the_stream_does_not_double_the_text() {
        let last = json!({ "role": "assistant", "content": "Done.", "finish_reason": "stop" });
        let whole = stored(json!([{ "role": "user" }, calls("Looking.", &["read"]), result("read"), last]));
        let mut progress = Progress::default();
        assert_eq!(brief(progress.delta("Looking.")), ["1 say Looking."]);
        assert_eq!(brief(progress.tool_started("read", &whole)), ["1 close Looking.", "1 start read"]);
        assert_eq!(brief(progress.results(&whole)), ["1 finish read"]);
        assert_eq!(brief(progress.delta("\n\nDone.")), ["2 say Done."]);
        assert_eq!(brief(progress.finish(&whole, Some("Done."))), ["2 close Done."]);
    }

    #[test]
    fn a_call_with_no_live_events_is_reported_when_the_next_one_starts() {
        let transcript =
            stored(json!([{ "role": "user" }, calls("a", &["nope"]), result("nope"), calls("b", &["read"])]));
        let updates = Progress::default().tool_started("read", &transcript);
        assert_eq!(brief(updates), ["1 close a", "1 start nope", "1 finish nope", "2 close b", "2 start read"]);
    }

    #[test]
    fn compaction_in_mid_turn_does_not_renumber_messages_even_for_a_new_owner() {
        let summary = json!({ "role": "assistant", "content": "[CONTEXT COMPACTION] Earlier turns…" });
        let last = json!({ "role": "assistant", "content": "Done.", "finish_reason": "stop" });
        let compacted = stored(json!([{ "role": "user" }, summary, calls("b", &["two"]), result("two"), last]));
        let before = stored(json!([{ "role": "user" }, calls("a", &["one"]), result("one"), calls("b", &["two"])]));
        let recorded = before.calls().map(|(message, call)| CallRef { message, id: call.id.clone() }).collect();

        for mut known in [Transcript::outline(recorded), before] {
            known.absorb(compacted.clone());
            let updates = brief(Progress::default().finish(&known, Some("Done.")));
            assert_eq!(updates[updates.len() - 2..], ["2 finish two", "3 close Done."]);
        }
    }

    #[test]
    fn arguments_nested_too_deeply_for_the_log_stay_text() {
        let deep = format!("{}{}", "[".repeat(120), "]".repeat(120));
        let call = json!({ "id": "c", "function": { "name": "t", "arguments": deep } });
        let transcript = stored(json!([{ "role": "user" }, { "role": "assistant", "tool_calls": [call] }]));
        assert_eq!(transcript.replies[0].calls[0].arguments, json!(deep));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn deltas_add_up_to_the_trimmed_text(deltas in prop::collection::vec("[a你 \n]{0,4}", 0..12)) {
            let mut progress = Progress::default();
            let said = brief(deltas.iter().filter_map(|delta| progress.delta(delta))).concat().replace("1 say ", "");
            let whole = deltas.concat();
            prop_assert_eq!(said, whole.trim());
        }
    }
}
