//! Turns an agent's updates into a turn's messages and tool calls.

use agent_client_protocol::v1::schema::{
    ContentBlock, SessionUpdate, ToolCallContent, ToolCallStatus, ToolCallUpdate, ToolKind,
};
use serde_json::{Map, Value, json};
use studio_domain::CallId;
use studio_domain::approvals::approval::CallRef;
use studio_domain::chat::output::OutputCommand;

use crate::folder;
use crate::lenient_json::plain;

/// Everything that the agent has reported about one tool call.
#[derive(Debug, Clone, Default)]
pub(super) struct Call {
    id: String,
    title: String,
    kind: ToolKind,
    pub input: Value,
    path: Option<String>,
    /// The command, from an agent that gives it only as the call's first content, as Hermes does.
    pub shown_command: Option<String>,
    text: String,
    diff: String,
    /// The message that the call was recorded in, once it has been.
    message: Option<u32>,
    is_finished: bool,
}

fn text_of(block: &ContentBlock) -> String {
    match block {
        ContentBlock::Text(text) => text.text.clone(),
        ContentBlock::ResourceLink(link) => format!("[{}]({})", link.name, link.uri),
        ContentBlock::Image(_) => "(an image)".into(),
        _ => "(content that is not text)".into(),
    }
}

impl Call {
    fn apply_update(&mut self, ToolCallUpdate { tool_call_id, fields, .. }: ToolCallUpdate) {
        self.id = tool_call_id.to_string();
        self.title = fields.title.unwrap_or(std::mem::take(&mut self.title));
        self.kind = fields.kind.unwrap_or(self.kind);
        self.input = fields.raw_input.unwrap_or(self.input.take());
        self.path = fields
            .locations
            .and_then(|locations| Some(locations.first()?.path.display().to_string()))
            .or(self.path.take());
        let mut texts = Vec::new();
        let mut diffs = String::new();
        for content in fields.content.iter().flatten() {
            match content {
                ToolCallContent::Content(content) => texts.push(text_of(&content.content)),
                ToolCallContent::Diff(edit) => {
                    let path = edit.path.display().to_string();
                    let old = edit.old_text.as_deref().unwrap_or_default();
                    let diff = similar::TextDiff::configure()
                        .timeout(std::time::Duration::from_secs(1))
                        .diff_lines(old, &edit.new_text);
                    diffs += &diff.unified_diff().missing_newline_hint(false).header(&path, &path).to_string();
                }
                _ => {}
            }
        }
        let text = texts.join("\n");
        if !text.is_empty() {
            self.text = text;
        } else if let Some(output) = &fields.raw_output {
            self.text = plain(output);
        }
        if self.kind == ToolKind::Execute && self.message.is_none() {
            self.shown_command = self.text.strip_prefix("$ ").map(str::to_owned);
        }
        if !diffs.is_empty() {
            self.diff = diffs;
        }
    }

    /// The tool's name, as rules know it.
    pub fn name(&self) -> String {
        match self.kind {
            ToolKind::Execute => "terminal".into(),
            kind => json!(kind).as_str().unwrap_or("other").to_owned(),
        }
    }

    fn command(&self) -> Option<String> {
        match &self.input["command"] {
            Value::Null => None,
            Value::Array(words) => Some(words.iter().map(plain).collect::<Vec<_>>().join(" ")),
            command => Some(plain(command)),
        }
    }

    /// Whether a command has an unknown field that could change what it does, such as another folder or an environment.
    pub fn has_unknown_options(&self) -> bool {
        const KNOWN: [&str; 11] = [
            "command",
            "workdir",
            "cwd",
            "description",
            "reason",
            "justification",
            "timeout",
            "timeout_ms",
            "call_id",
            "turn_id",
            "parsed_cmd",
        ];
        let mut fields = self.input.as_object().into_iter().flatten();
        self.command().is_some() && fields.any(|(name, value)| !value.is_null() && !KNOWN.contains(&name.as_str()))
    }

    pub fn workdir(&self) -> Option<&str> {
        self.input["workdir"].as_str().or(self.input["cwd"].as_str())
    }

    /// What it would do, and why.
    pub fn action_and_reason(&self) -> (String, String) {
        let fields = self.input.as_object().into_iter().flatten().filter(|(name, _)| *name != "command");
        let rest = fields.map(|(name, value)| format!("{name}: {}", plain(value))).collect::<Vec<_>>().join("\n");
        match self.command() {
            Some(command) => (command, rest),
            None if !self.diff.is_empty() => (self.diff.clone(), self.title.clone()),
            None => (
                format!("{}\n{}", self.title, if rest.is_empty() { &self.text } else { &rest }).trim().to_owned(),
                String::new(),
            ),
        }
    }

    fn arguments(&self) -> Value {
        let mut arguments = Map::from_iter([("title".to_owned(), json!(self.title))]);
        if let Some(path) = &self.path {
            arguments.insert("path".to_owned(), json!(path));
        }
        arguments.extend(self.shown_command.as_ref().map(|command| ("command".to_owned(), json!(command))));
        arguments.extend(self.input.as_object().cloned().unwrap_or_default());
        arguments.into()
    }
}

/// Collects one turn's updates, and turns them into commands for its output.
#[derive(Default)]
pub(super) struct TurnUpdates {
    /// The number of messages that are complete.
    closed: u32,
    pub text: String,
    has_calls: bool,
    calls: Vec<Call>,
    plans: u32,
    commands: Vec<OutputCommand>,
}

impl TurnUpdates {
    /// Takes the commands that have been collected since the last call.
    pub fn drain(&mut self) -> Vec<OutputCommand> {
        std::mem::take(&mut self.commands)
    }

    pub fn read(&mut self, update: SessionUpdate) {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                let message = self.message_for_text();
                let text = text_of(&chunk.content);
                let text = if self.text.is_empty() { text.trim_start().to_owned() } else { text };
                self.text += &text;
                self.commands.push(OutputCommand::AppendText { message, text });
            }
            SessionUpdate::AgentThoughtChunk(chunk) => {
                let message = self.message_for_text();
                self.commands.push(OutputCommand::AppendReasoning { message, text: text_of(&chunk.content) });
            }
            SessionUpdate::ToolCall(call) => self.update(call.into()),
            SessionUpdate::ToolCallUpdate(update) => self.update(update),
            SessionUpdate::Plan(plan) => {
                self.plans += 1;
                let message = self.message_for_call();
                let call_id = CallId::new(format!("plan-{}", self.plans));
                let steps: Value = plan
                    .entries
                    .iter()
                    .map(|entry| json!({ "content": entry.content, "status": entry.status }))
                    .collect();
                self.commands.push(OutputCommand::StartTool {
                    message,
                    call_id: call_id.clone(),
                    name: "plan".into(),
                    arguments: json!({ "steps": steps }),
                });
                self.commands.push(OutputCommand::FinishTool {
                    message,
                    call_id,
                    result: String::new(),
                    failed: false,
                });
            }
            _ => {}
        }
    }

    /// The number of the message that new text belongs to. Text after a tool call starts a new message.
    fn message_for_text(&mut self) -> u32 {
        if std::mem::take(&mut self.has_calls) {
            self.closed += 1;
        }
        self.closed + 1
    }

    /// The number of the message that a new tool call belongs to. Its first call completes the message's text.
    fn message_for_call(&mut self) -> u32 {
        let message = self.closed + 1;
        if !std::mem::replace(&mut self.has_calls, true) {
            self.commands.push(OutputCommand::CompleteMessage {
                message,
                text: std::mem::take(&mut self.text),
                reasoning: None,
            });
        }
        message
    }

    /// Records the start of a call, unless that has been done.
    fn ensure_started(&mut self, index: usize) -> CallRef {
        let id = CallId::new(&self.calls[index].id);
        let message = self.calls[index].message.unwrap_or_else(|| {
            let message = self.message_for_call();
            let call = &self.calls[index];
            self.commands.push(OutputCommand::StartTool {
                message,
                call_id: id.clone(),
                name: call.name(),
                arguments: call.arguments(),
            });
            message
        });
        self.calls[index].message = Some(message);
        CallRef { message, id }
    }

    fn update(&mut self, update: ToolCallUpdate) {
        let known = self.calls.iter().rposition(|call| call.id == update.tool_call_id.to_string());
        let index = known.unwrap_or(self.calls.len());
        let status = update.fields.status;
        self.calls.resize_with(self.calls.len().max(index + 1), Call::default);
        self.calls[index].apply_update(update);
        // Some agents announce a call before the model has written its arguments.
        if self.calls[index].input == json!({}) && matches!(status, None | Some(ToolCallStatus::Pending)) {
            return;
        }
        self.ensure_started(index);
        if let Some(ended @ (ToolCallStatus::Completed | ToolCallStatus::Failed)) = status {
            self.finish(index, ended == ToolCallStatus::Failed);
        }
    }

    fn finish(&mut self, index: usize, failed: bool) {
        let CallRef { message, id: call_id } = self.ensure_started(index);
        let call = &mut self.calls[index];
        call.is_finished = true;
        let result = if call.diff.is_empty() || failed {
            call.text.clone()
        } else {
            json!({ "diff": call.diff, "output": call.text }).to_string()
        };
        self.commands.push(OutputCommand::FinishTool { message, call_id, result, failed });
    }

    /// The call that a permission describes, and the recorded call that is waiting for it. Hermes gives the two
    /// different ids.
    pub fn match_permission(&mut self, update: ToolCallUpdate) -> (Call, Option<CallRef>) {
        let named = self.calls.iter().rposition(|call| call.id == update.tool_call_id.to_string());
        let mut described = named.map(|index| self.calls[index].clone()).unwrap_or_default();
        described.apply_update(update);
        let index =
            named.or_else(|| self.calls.iter().rposition(|call| !call.is_finished && call.kind == described.kind));
        if let Some(waiting) = index.map(|index| &mut self.calls[index]) {
            described.shown_command.clone_from(&waiting.shown_command);
            *waiting = if named.is_some() {
                described.clone()
            } else {
                Call { diff: described.diff.clone(), ..waiting.clone() }
            };
        }
        (described, index.map(|index| self.ensure_started(index)))
    }

    /// Whether a command of this turn, other than the waiting one, may have left the agent's shell in another folder.
    pub fn may_have_changed_folder(&self, waiting: Option<&CallRef>) -> bool {
        let is_other = |call: &&Call| {
            call.kind == ToolKind::Execute && waiting.is_none_or(|waiting_call| waiting_call.id.as_str() != call.id)
        };
        let moves = |call: &Call| {
            folder::may_change_folder(
                &call.command().or(call.shown_command.clone()).unwrap_or_else(|| call.title.clone()),
            )
        };
        self.calls.iter().filter(is_other).any(moves)
    }

    pub fn is_finished(&self, call: &CallRef) -> bool {
        self.calls.iter().any(|known| known.id == call.id.as_str() && known.is_finished)
    }

    /// Finishes a call that was denied, because an agent need not report its end.
    pub fn finish_denied(&mut self, call: &CallRef) {
        if let Some(index) = self.calls.iter().rposition(|known| known.id == call.id.as_str() && !known.is_finished) {
            self.calls[index].text = "It was not allowed.".into();
            self.finish(index, true);
        }
    }
}
