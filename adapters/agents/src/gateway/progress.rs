//! Combines the two sources of a turn. The live stream has the text as it is written, and says only that some tool
//! began or ended. The stored transcript has the rest, and may already be further on.

use std::collections::HashSet;

use serde_json::Value;
use studio_domain::Millis;
use studio_domain::approvals::approval::{ApprovalPrompt, ApprovalScope, CallRef, Verdict};
use studio_domain::chat::output::OutputCommand;
use studio_domain::gate::tool_call::describe;

use super::api::ApprovalRequest;

use super::transcript::{self, Call, Transcript, is_failure};
use crate::{Update, folder, masks};

const ONE_OF_THESE: &str = "one of these calls; the gateway no longer says which";
const INSIDE_A_SCRIPT: &str = "this script, or a command that it runs; the gateway no longer says which";

/// How much of a turn has been reported.
#[derive(Debug, Default)]
pub(super) struct TurnProgress {
    /// The number of messages that are complete. Deltas belong to the next one.
    closed: u32,
    /// Whether the next message has text yet.
    has_text: bool,
    /// Hermes trims what it stores. Whitespace is held back until text follows, so that the deltas add up to the stored
    /// text.
    held_space: String,
    /// Text of the next message that was not streamed. Hermes does not always store it.
    commentary: String,
    /// How many of the transcript's calls have started.
    started: usize,
    /// The indexes of the calls that have finished.
    finished: HashSet<usize>,
    pub asking: Option<ApprovalPrompt>,
}

impl TurnProgress {
    pub fn resuming(asking: Option<ApprovalPrompt>) -> Self {
        Self { asking, ..Self::default() }
    }

    pub fn awaits_results(&self) -> bool {
        !self.has_text && self.finished.len() < self.started
    }

    pub fn delta(&mut self, delta: &str) -> Option<Update> {
        let pending = std::mem::take(&mut self.held_space) + delta;
        let pending = if self.has_text { &pending } else { pending.trim_start() };
        let (text, space) = pending.split_at(pending.trim_end().len());
        self.held_space = space.to_owned();
        self.has_text |= !text.is_empty();
        (!text.is_empty())
            .then(|| Update::Output(OutputCommand::AppendText { message: self.closed + 1, text: text.to_owned() }))
    }

    pub fn commentary(&mut self, text: &str) -> Option<Update> {
        let paragraph = format!("\n\n{text}");
        self.commentary += &paragraph;
        self.delta(&paragraph)
    }

    /// Calls that Hermes refuses have no live events, so the one that started is found by name.
    pub fn tool_started(&mut self, tool: &str, transcript: &Transcript) -> Vec<Update> {
        let is_this_call = |call: &Call| call.name == tool;
        let Some(skipped) = transcript.calls().skip(self.started).position(|(_, call)| is_this_call(call)) else {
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

    /// Reports everything that is left. `output` is the gateway's final reply, which it does not always store.
    pub fn finish(&mut self, transcript: &Transcript, output: Option<&str>) -> Vec<Update> {
        let mut updates = self.advance(transcript, usize::MAX, usize::MAX);
        let unstored = transcript.replies.last().is_none_or(|last| !last.calls.is_empty()) && !self.has_text;
        updates.extend(self.close(transcript, u32::MAX));
        let is_stored = |text: &str| transcript.replies.iter().any(|reply| reply.text == text);
        let output = output.map(str::trim).filter(|text| !text.is_empty() && !text.starts_with("⚠️ No reply"));
        if let Some(text) = output.filter(|text| unstored && *text != "(empty)" && !is_stored(text)) {
            let close =
                OutputCommand::CompleteMessage { message: self.closed + 1, text: text.to_owned(), reasoning: None };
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
                let call_id = call_id.clone();
                let name = call.name.clone();
                let arguments = call.arguments.clone();
                updates.push(Update::Output(OutputCommand::StartTool { message, call_id, name, arguments }));
            }
            if index < finish
                && let Some(result) = &call.result
                && self.finished.insert(index)
            {
                let this = CallRef { message, id: call_id.clone() };
                if let Some(question) = self.asking.as_ref().filter(|question| question.call.as_ref() == Some(&this)) {
                    updates.extend(self.close_question(transcript.outcome_of_request(question).flatten()));
                }
                let failed = is_failure(result);
                let result = result.clone();
                updates.push(Update::Output(OutputCommand::FinishTool { message, call_id, result, failed }));
            }
        }
        updates
    }

    fn close(&mut self, transcript: &Transcript, through: u32) -> Vec<Update> {
        let open = (1..=through).zip(&transcript.replies).skip(self.closed as usize);
        let close = |(message, reply): (u32, &transcript::Reply)| {
            self.closed = message;
            self.has_text = false;
            self.held_space.clear();
            let commentary = std::mem::take(&mut self.commentary);
            Update::Output(OutputCommand::CompleteMessage {
                message,
                text: if reply.text.is_empty() { commentary.trim() } else { &reply.text }.to_owned(),
                reasoning: reply.reasoning.clone(),
            })
        };
        open.map(close).collect()
    }

    /// Opens the question for a request. A request names no call, so it is attributed to the running one, if there is
    /// one.
    pub fn question_from_request(
        &mut self,
        request: ApprovalRequest,
        mark: String,
        since: Option<Millis>,
        transcript: &Transcript,
    ) -> Update {
        let running = self.started.checked_sub(1).filter(|last| !self.finished.contains(last));
        let running = running.and_then(|index| transcript.calls().nth(index));
        let question = hermes_question(request, mark, running, transcript);
        self.asking = Some(question.clone());
        Update::ApprovalRequested { question, since }
    }

    /// Opens the question for a run that was found waiting. On Hermes 0.19 the status does not say what the run waits
    /// for, so the command is taken from the running call. Grants apply only if that is the only open call, because
    /// only then is it certain to be what runs.
    pub fn question_from_status(&mut self, transcript: &Transcript, mark: String, since: Millis) -> Option<Update> {
        let (_, (message, call)) = transcript.running()?;
        // A subagent's commands are not in this transcript. Nobody should approve what they cannot see.
        if call.name == "delegate_task" {
            return None;
        }
        // Hermes runs a command on its own. Other calls can run together, and any of them may be the one that asks.
        let alongside = transcript.calls().filter(|(number, other)| *number == message && other.result.is_none());
        let open: Vec<_> = alongside.map(|(_, other)| other).collect();
        let is_certain = open.len() == 1 || matches!(call.name.as_str(), "terminal" | "execute_code");
        let name_and_action = |call: &&Call| format!("{}\n{}", call.name, describe(&call.name, &call.arguments).0);
        let (action, reason) = match describe(&call.name, &call.arguments) {
            _ if !is_certain => {
                (open.iter().map(name_and_action).collect::<Vec<_>>().join("\n\n"), ONE_OF_THESE.to_owned())
            }
            (code, _) if call.name == "execute_code" => (code, INSIDE_A_SCRIPT.to_owned()),
            described => described,
        };
        let folder = (open.len() == 1 && call.name == "terminal").then(|| folder_of(call, transcript)).flatten();
        let question = ApprovalPrompt {
            call: Some(CallRef { message, id: call.id.clone() }),
            request_id: Some(mark),
            tool: is_certain.then(|| call.name.clone()),
            action,
            reason,
            from_plugin: false,
            gate: None,
            approver: Default::default(),
            patterns: Vec::new(),
            scopes: if folder.is_some() {
                vec![ApprovalScope::Once, ApprovalScope::Session, ApprovalScope::Always]
            } else {
                vec![ApprovalScope::Once]
            },
            folder,
        };
        self.asking = Some(question.clone());
        Some(Update::ApprovalRequested { question, since: Some(since) })
    }

    pub fn close_question(&mut self, verdict: Option<Verdict>) -> Option<Update> {
        self.asking.take().map(|_| Update::ApprovalClosed { verdict })
    }
}

/// The question for a request that Hermes itself raised. A lasting approval is offered only if the command and its
/// folder are known exactly.
fn hermes_question(
    request: ApprovalRequest,
    mark: String,
    running: Option<(u32, &Call)>,
    transcript: &Transcript,
) -> ApprovalPrompt {
    let unmasked = running.and_then(|(_, call)| unmasked_command(call, &request.command));
    let action = masks::command_to_show(request.command, unmasked.as_deref());
    let exact_call = running.map(|(_, call)| call).filter(|_| unmasked.as_ref() == Some(&action));
    let folder = exact_call.and_then(|call| folder_of(call, transcript));
    let mut scopes = vec![ApprovalScope::Once];
    if !request.pattern_keys.is_empty() && folder.is_some() {
        for (choice, scope) in [("session", ApprovalScope::Session), ("always", ApprovalScope::Always)] {
            if request.choices.iter().any(|offered| offered == choice) {
                scopes.push(scope);
            }
        }
    }
    ApprovalPrompt {
        call: running.map(|(message, call)| CallRef { message, id: call.id.clone() }),
        request_id: Some(mark),
        tool: running.map(|(_, call)| call.name.clone()),
        scopes,
        action,
        reason: request.description,
        patterns: request.pattern_keys,
        folder,
        from_plugin: false,
        gate: None,
        approver: Default::default(),
    }
}

/// What Hermes would have shown for this call without masks. `None` for a command that a script runs.
fn unmasked_command(call: &Call, shown: &str) -> Option<String> {
    const SCRIPT: &str = "execute_code <<'PY'\n";
    match call.name.as_str() {
        "terminal" => Some(call.arguments["command"].as_str()?.to_owned()),
        "execute_code" if shown.starts_with(SCRIPT) => {
            Some(format!("{SCRIPT}{}\nPY", call.arguments["code"].as_str()?))
        }
        _ => None,
    }
}

/// The folder that a call would run in, if the earlier calls show it. Each turn's shell starts afresh. A script's
/// commands share that shell, but are not in the transcript.
fn folder_of(asking: &Call, transcript: &Transcript) -> Option<String> {
    let earlier = transcript.calls().map(|(_, call)| call).take_while(|call| !std::ptr::eq(*call, asking));
    let mut shell = Some(".".to_owned());
    for Call { name, arguments, result, .. } in earlier {
        if name == "terminal" {
            let result: Value = serde_json::from_str(result.as_deref().unwrap_or_default()).unwrap_or_default();
            let succeeded = result["exit_code"] == 0 && arguments["background"] != true;
            shell =
                folder::after_command(shell, arguments["command"].as_str()?, arguments["workdir"].as_str(), succeeded);
        } else if name == "execute_code" && arguments["code"].as_str().is_none_or(|code| code.contains("terminal")) {
            shell = None;
        }
    }
    folder::for_command(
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
            Update::Output(OutputCommand::AppendText { message, text }) => format!("{message} say {text}"),
            Update::Output(OutputCommand::CompleteMessage { message, text, .. }) => {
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
        let mut progress = TurnProgress::default();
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
        let updates = TurnProgress::default().tool_started("read", &transcript);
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
            let updates = brief(TurnProgress::default().finish(&known, Some("Done.")));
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
            let mut progress = TurnProgress::default();
            let updates = brief(deltas.iter().filter_map(|delta| progress.delta(delta)));
            let streamed = updates.concat().replace("1 say ", "");
            let whole = deltas.concat();
            prop_assert_eq!(streamed, whole.trim());
        }
    }
}
