//! An agent's updates as a turn's messages and tool calls.

use agent_client_protocol::v1::schema::{
    ContentBlock, SessionUpdate, ToolCallContent, ToolCallStatus, ToolCallUpdate, ToolKind,
};
use serde_json::{Map, Value, json};
use studio_domain::CallId;
use studio_domain::output::OutputCommand;
use studio_domain::run::CallRef;

use crate::folder;
use crate::lenient::plain;

/// All that has been said of one tool call.
#[derive(Debug, Clone, Default)]
pub(super) struct Call {
    id: String,
    title: String,
    kind: ToolKind,
    pub input: Value,
    path: Option<String>,
    /// The command, from an agent that gives it only as its first content, as Hermes does.
    pub typed: Option<String>,
    text: String,
    diff: String,
    /// The message that it has been reported in.
    message: Option<u32>,
    is_over: bool,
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
    fn take_in(&mut self, ToolCallUpdate { tool_call_id, fields, .. }: ToolCallUpdate) {
        self.id = tool_call_id.to_string();
        self.title = fields.title.unwrap_or(std::mem::take(&mut self.title));
        self.kind = fields.kind.unwrap_or(self.kind);
        self.input = fields.raw_input.unwrap_or(self.input.take());
        self.path =
            fields.locations.and_then(|places| Some(places.first()?.path.display().to_string())).or(self.path.take());
        let (mut texts, mut diffs) = (Vec::new(), String::new());
        for content in fields.content.iter().flatten() {
            match content {
                ToolCallContent::Content(content) => texts.push(text_of(&content.content)),
                ToolCallContent::Diff(edit) => {
                    let (path, old) = (edit.path.display().to_string(), edit.old_text.as_deref().unwrap_or_default());
                    let diff = similar::TextDiff::configure()
                        .timeout(std::time::Duration::from_secs(1))
                        .diff_lines(old, &edit.new_text);
                    diffs += &diff.unified_diff().missing_newline_hint(false).header(&path, &path).to_string();
                }
                _ => {}
            }
        }
        if let Some(text) =
            Some(texts.join("\n")).filter(|text| !text.is_empty()).or(fields.raw_output.as_ref().map(plain))
        {
            self.text = text;
        }
        if self.kind == ToolKind::Execute && self.message.is_none() {
            self.typed = self.text.strip_prefix("$ ").map(str::to_owned);
        }
        if !diffs.is_empty() {
            self.diff = diffs;
        }
    }

    /// What rules call it.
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

    /// Whether a command has a further field that could change what it does, such as another folder or an environment.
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
    pub fn in_words(&self) -> (String, String) {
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
        arguments.extend(self.path.iter().map(|path| ("path".to_owned(), json!(path))));
        arguments.extend(self.input.as_object().cloned().unwrap_or_default());
        arguments.into()
    }
}

#[derive(Default)]
pub(super) struct Report {
    /// Messages that are over.
    closed: u32,
    pub text: String,
    has_calls: bool,
    calls: Vec<Call>,
    plans: u32,
    said: Vec<OutputCommand>,
}

impl Report {
    /// What there is to record since the last time.
    pub fn drain(&mut self) -> Vec<OutputCommand> {
        std::mem::take(&mut self.said)
    }

    pub fn read(&mut self, update: SessionUpdate) {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                let (message, text) = (self.speaking(), text_of(&chunk.content));
                let text = if self.text.is_empty() { text.trim_start().to_owned() } else { text };
                self.text += &text;
                self.said.push(OutputCommand::Say { message, text });
            }
            SessionUpdate::AgentThoughtChunk(chunk) => {
                let message = self.speaking();
                self.said.push(OutputCommand::Think { message, text: text_of(&chunk.content) });
            }
            SessionUpdate::ToolCall(call) => self.update(call.into()),
            SessionUpdate::ToolCallUpdate(update) => self.update(update),
            SessionUpdate::Plan(plan) => {
                self.plans += 1;
                let (message, call_id) = (self.calling(), CallId::new(format!("plan-{}", self.plans)));
                let steps: Value = plan
                    .entries
                    .iter()
                    .map(|entry| json!({ "content": entry.content, "status": entry.status }))
                    .collect();
                self.said.push(OutputCommand::StartTool {
                    message,
                    call_id: call_id.clone(),
                    name: "plan".into(),
                    arguments: json!({ "steps": steps }),
                });
                self.said.push(OutputCommand::FinishTool { message, call_id, result: String::new(), failed: false });
            }
            _ => {}
        }
    }

    /// Text after a tool call is a new message.
    fn speaking(&mut self) -> u32 {
        if std::mem::take(&mut self.has_calls) {
            self.closed += 1;
        }
        self.closed + 1
    }

    fn calling(&mut self) -> u32 {
        let message = self.closed + 1;
        if !std::mem::replace(&mut self.has_calls, true) {
            self.said.push(OutputCommand::Close { message, text: std::mem::take(&mut self.text), reasoning: None });
        }
        message
    }

    fn announce(&mut self, place: usize) -> CallRef {
        let id = CallId::new(&self.calls[place].id);
        let message = self.calls[place].message.unwrap_or_else(|| {
            let (message, call) = (self.calling(), &self.calls[place]);
            self.said.push(OutputCommand::StartTool {
                message,
                call_id: id.clone(),
                name: call.name(),
                arguments: call.arguments(),
            });
            message
        });
        self.calls[place].message = Some(message);
        CallRef { message, id }
    }

    fn update(&mut self, update: ToolCallUpdate) {
        let known = self.calls.iter().rposition(|call| call.id == update.tool_call_id.to_string());
        let (place, status) = (known.unwrap_or(self.calls.len()), update.fields.status);
        self.calls.resize_with(self.calls.len().max(place + 1), Call::default);
        self.calls[place].take_in(update);
        // Some agents announce a call before the model has written its arguments.
        if self.calls[place].input == json!({}) && matches!(status, None | Some(ToolCallStatus::Pending)) {
            return;
        }
        self.announce(place);
        if let Some(ended @ (ToolCallStatus::Completed | ToolCallStatus::Failed)) = status {
            self.finish(place, ended == ToolCallStatus::Failed);
        }
    }

    fn finish(&mut self, place: usize, failed: bool) {
        let (CallRef { message, id: call_id }, call) = (self.announce(place), &mut self.calls[place]);
        call.is_over = true;
        let result = if call.diff.is_empty() || failed {
            call.text.clone()
        } else {
            json!({ "diff": call.diff, "output": call.text }).to_string()
        };
        self.said.push(OutputCommand::FinishTool { message, call_id, result, failed });
    }

    /// The call that a permission describes, and the reported one that waits for it. Hermes gives the two different ids.
    pub fn asking(&mut self, update: ToolCallUpdate) -> (Call, Option<CallRef>) {
        let named = self.calls.iter().rposition(|call| call.id == update.tool_call_id.to_string());
        let mut described = named.map(|place| self.calls[place].clone()).unwrap_or_default();
        described.take_in(update);
        let place = named.or_else(|| self.calls.iter().rposition(|call| !call.is_over && call.kind == described.kind));
        if let Some(waiting) = place.map(|place| &mut self.calls[place]) {
            described.typed.clone_from(&waiting.typed);
            *waiting = if named.is_some() {
                described.clone()
            } else {
                Call { diff: described.diff.clone(), ..waiting.clone() }
            };
        }
        (described, place.map(|place| self.announce(place)))
    }

    /// Whether a command of this turn, but for the one that waits, may have left the agent's shell in another folder.
    pub fn may_have_moved(&self, waiting: Option<&CallRef>) -> bool {
        let is_other =
            |call: &&Call| call.kind == ToolKind::Execute && waiting.is_none_or(|it| it.id.as_str() != call.id);
        let moves = |call: &Call| {
            folder::may_move(&call.command().or(call.typed.clone()).unwrap_or_else(|| call.title.clone()))
        };
        self.calls.iter().filter(is_other).any(moves)
    }

    pub fn is_over(&self, call: &CallRef) -> bool {
        self.calls.iter().any(|known| known.id == call.id.as_str() && known.is_over)
    }

    /// An agent need not say that a call which was denied is over.
    pub fn refuse(&mut self, call: &CallRef) {
        if let Some(place) = self.calls.iter().rposition(|known| known.id == call.id.as_str() && !known.is_over) {
            self.calls[place].text = "It was not allowed.".into();
            self.finish(place, true);
        }
    }
}
