//! A tool call that waits at the gate: what kind of thing it does, and how it is shown to a person.

use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::record::{CallKey, DELEGATE_TOOL};
use super::studio_tools::{CHANGING_TOOLS, READING_TOOLS};
use crate::approvals::approval::{ApprovalPrompt, ApprovalScope, CallRef, GatedCall};
use crate::approvals::approver::Approver;
use crate::projects::attribution::Reach;
use crate::projects::write_targets::WriteTargets;

pub const QUESTION_TOOL: &str = "ask_user";

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    pub key: CallKey,
    pub subagent: Option<CallKey>,
    /// The agent's own call that this is, or that it is a part of.
    pub in_transcript: Option<CallRef>,
    /// It is the agent's own call, and not a subagent's or a script's.
    pub is_own: bool,
    pub tool: String,
    pub arguments: Value,
    /// The resolved paths of the files that it names.
    pub paths: Vec<String>,
    /// The folder that it runs in.
    pub folder: String,
    /// What Hermes finds dangerous in it.
    pub dangers: Vec<Danger>,
    /// The model asks for it to run outside the sandbox.
    pub outside_sandbox: bool,
    /// These cost time or money to find out, so the plugin gives them only when asked.
    pub details: Option<CallDetails>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Danger {
    pub pattern: String,
    pub description: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallDetails {
    /// What a write would change, as a unified diff.
    pub diff: Option<String>,
    /// Hermes's own approval settings would let it run unasked.
    pub is_waived: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ToolKind {
    /// It reads files, or works within the conversation.
    Read,
    /// It reads from another machine.
    Fetch,
    /// It runs a program, which the sandbox can confine.
    Command,
    /// It changes a file or a process, which the sandbox can confine.
    Write,
    /// It changes the agent's memory or skills. Each such change is a revision, and can be taken back.
    Learning,
    /// It changes a card. Studio carries it out, with the rights of the turn's person.
    Board,
    /// It arranges for work that would run outside the gate.
    Scheduling,
    /// It acts inside Hermes or another program, such as the browser or an MCP server. Only a rule can hold it back.
    Unconfined,
}

impl ToolKind {
    pub fn of(tool: &str, arguments: &Value) -> Self {
        let action = arguments["action"].as_str().unwrap_or_default();
        match (tool, action) {
            ("read_file" | "search_files" | "skills_list" | "skill_view" | "session_search" | "todo", _)
            | (DELEGATE_TOOL | QUESTION_TOOL, _)
            | ("process", "list" | "poll" | "log" | "wait")
            | ("cronjob", "list") => ToolKind::Read,

            ("web_search" | "web_extract" | "x_search" | "vision_analyze", _) => ToolKind::Fetch,
            ("terminal" | "execute_code", _) => ToolKind::Command,
            ("write_file" | "patch" | "process", _) => ToolKind::Write,
            ("memory" | "skill_manage", _) => ToolKind::Learning,
            ("cronjob", _) => ToolKind::Scheduling,
            _ if READING_TOOLS.contains(&tool) => ToolKind::Read,
            _ if CHANGING_TOOLS.contains(&tool) => ToolKind::Board,
            _ => ToolKind::Unconfined,
        }
    }
}

impl ToolCall {
    /// A call from the log, which has only its tool and arguments. Its paths are resolved against the turn's `folder`
    /// by their names alone, so a link or an earlier `cd` is not followed.
    pub fn recorded(tool: String, arguments: Value, folder: &str) -> Self {
        let inside = |path: &str| {
            let mut resolved = PathBuf::new();
            for part in Path::new(folder).join(path).components() {
                if part == Component::ParentDir {
                    resolved.pop();
                } else {
                    resolved.push(part);
                }
            }
            resolved.to_string_lossy().into_owned()
        };
        let in_patch = arguments["patch"].as_str().unwrap_or_default().lines().filter(|line| line.starts_with("***"));
        let in_patch = in_patch.filter_map(|line| line.split_once("File:")).flat_map(|(_, paths)| paths.split("->"));
        let paths = match tool.as_str() {
            "read_file" | "write_file" | "patch" => {
                arguments["path"].as_str().into_iter().chain(in_patch.map(str::trim)).map(inside).collect()
            }
            "search_files" => vec![inside(arguments["path"].as_str().unwrap_or("."))],
            _ => Vec::new(),
        };
        Self {
            key: CallKey(String::new()),
            subagent: None,
            in_transcript: None,
            is_own: true,
            paths,
            folder: arguments["workdir"].as_str().map_or_else(|| folder.to_owned(), inside),
            dangers: Vec::new(),
            outside_sandbox: arguments["outside_sandbox"] == true,
            details: None,
            tool,
            arguments,
        }
    }

    pub fn kind(&self) -> ToolKind {
        let looks_at_file = self.tool == "vision_analyze" && !self.paths.is_empty();
        if looks_at_file { ToolKind::Read } else { ToolKind::of(&self.tool, &self.arguments) }
    }

    /// The files that it can change. `None` if it changes none.
    pub fn reach(&self) -> Option<Reach> {
        match self.kind() {
            ToolKind::Write if !self.paths.is_empty() => {
                Some(Reach::Paths(self.paths.iter().map(Into::into).collect()))
            }
            ToolKind::Write | ToolKind::Command | ToolKind::Unconfined => {
                let mut targets = WriteTargets::default();
                targets.add_call(&self.tool, &self.arguments);
                Some(Reach::Call(targets.into()))
            }
            ToolKind::Read | ToolKind::Fetch | ToolKind::Learning | ToolKind::Board | ToolKind::Scheduling => None,
        }
    }

    /// Whether it leaves a process running, which can go on changing files.
    pub fn starts_background_process(&self) -> bool {
        self.tool == "terminal" && self.arguments["background"] == true
    }

    /// Whether the browser is to open something other than a web page, such as a file that the sandbox hides.
    pub(super) fn opens_local_address(&self) -> bool {
        let address = self.arguments["url"].as_str().unwrap_or_default().trim().to_lowercase();
        self.tool.starts_with("browser_") && (address.contains("file:") || address.starts_with(['/', '~']))
    }

    /// The call as a person reads it and a rule matches it.
    pub fn prompt(&self, leaves_sandbox: bool) -> ApprovalPrompt {
        let (action, other_arguments) = describe(&self.tool, &self.arguments);
        let is_named = |path: &&String| self.arguments.get("path").is_some_and(|named| named == *path);
        let dangers = self.dangers.iter().map(|danger| danger.description.as_str());
        let paths = self.paths.iter().filter(|path| !is_named(path)).map(String::as_str);
        let reason: Vec<_> = dangers.chain(other_arguments.lines()).chain(paths).collect();
        let can_be_granted = !leaves_sandbox && self.kind() != ToolKind::Scheduling;
        let lasting = [ApprovalScope::Session, ApprovalScope::Always].into_iter().filter(|_| can_be_granted);
        ApprovalPrompt {
            call: self.in_transcript.clone(),
            request_id: None,
            tool: Some(self.tool.clone()),
            action,
            reason: reason.join("\n"),
            patterns: self.dangers.iter().map(|danger| danger.pattern.clone()).collect(),
            folder: Some(self.folder.clone()),
            scopes: [ApprovalScope::Once].into_iter().chain(lasting).collect(),
            from_plugin: self.dangers.is_empty(),
            approver: Approver::default(),
            gate: Some(GatedCall {
                key: self.key.clone(),
                subagent: self.subagent.clone(),
                diff: self.details.as_ref().and_then(|details| details.diff.clone()),
                paths: self.paths.clone(),
                leaves_sandbox,
            }),
        }
    }
}

/// A call's command or code if it has one, and then its other arguments. Strings are given without JSON's escapes.
pub fn describe(tool: &str, arguments: &Value) -> (String, String) {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let Some(fields) = arguments.as_object() else { return (arguments.to_string(), String::new()) };
    let main_field = match tool {
        "terminal" => Some("command"),
        "execute_code" => Some("code"),
        _ => None,
    };
    let others = fields.iter().filter(|(name, _)| Some(name.as_str()) != main_field);
    let others = others.map(|(name, value)| format!("{name}: {}", plain(value))).collect::<Vec<_>>().join("\n");
    match main_field.and_then(|name| fields.get(name)) {
        Some(command) => (plain(command), others),
        None if others.is_empty() => (tool.to_owned(), others),
        None => (others, String::new()),
    }
}
