//! The sentences for a turn's record and for the sandbox.

use studio_domain::gate::record::{CallPurpose, RecordEvent, SubagentOutcome};
use studio_domain::gate::sandbox::SandboxEvent;
use studio_domain::replay::matching::ReplayAnswer;

use super::sentence::{Language, localized, quote};

pub(super) fn record(event: &RecordEvent, language: Language) -> String {
    match event {
        RecordEvent::ModelCallStarted { purpose: CallPurpose::Compaction, model, .. } => {
            localized!(language, "asked {model} to compact the chat", model)
        }
        RecordEvent::ModelCallStarted { purpose: CallPurpose::Review, model, .. } => {
            localized!(language, "asked {model} what to keep in memory and skills", model)
        }
        RecordEvent::ModelCallStarted { model, .. } => {
            localized!(language, "called the model {model}", model)
        }
        RecordEvent::ModelCallFinished { spend: Some(spend), .. } => {
            let tokens = spend.usage.total();
            localized!(language, "got the model's reply, for {tokens} tokens", tokens)
        }
        RecordEvent::ModelCallFinished { .. } => localized!(language, "got the model's reply"),
        RecordEvent::ModelCallFailed { error, .. } => {
            let error = quote(error, language);
            localized!(language, "got no reply from the model: {error}", error)
        }
        RecordEvent::CallRequested { tool, key, .. } if key.is_of_review() => {
            localized!(language, "called {tool} while reviewing memory and skills", tool)
        }
        RecordEvent::CallRequested { tool, subagent: Some(_), .. } => {
            localized!(language, "called {tool} from a subagent", tool)
        }
        RecordEvent::CallRequested { tool, .. } => {
            localized!(language, "called {tool} from another call", tool)
        }
        RecordEvent::CallAllowed { tool, sandboxed: true, .. } => {
            localized!(language, "ran {tool} in the sandbox", tool)
        }
        RecordEvent::CallAllowed { tool, .. } => {
            localized!(language, "ran {tool} without the sandbox", tool)
        }
        RecordEvent::CallFinished { tool, failed: true, .. } => {
            localized!(language, "recorded that {tool} failed", tool)
        }
        RecordEvent::CallFinished { tool, .. } => {
            localized!(language, "recorded the result of {tool}", tool)
        }
        RecordEvent::CallReplayed { answer: ReplayAnswer::Missing, .. } => {
            localized!(language, "made a call that the replay's record lacks")
        }
        RecordEvent::CallReplayed { answer: ReplayAnswer::Sandbox, .. } => {
            localized!(language, "made a call in the replay's copy of the folder")
        }
        RecordEvent::CallReplayed { .. } => {
            localized!(language, "had a call answered without running it")
        }
        RecordEvent::CopyChanged { files } => {
            let count = files.len();
            localized!(language, "left the replay's copy of the folder (files changed: {count})", count)
        }
        RecordEvent::SubagentStarted { goal, .. } => {
            let goal = quote(goal, language);
            localized!(language, "started a subagent for {goal}", goal)
        }
        RecordEvent::SubagentFinished { outcome: SubagentOutcome::Completed, .. } => {
            localized!(language, "got a subagent's result")
        }
        RecordEvent::SubagentFinished { .. } => localized!(language, "saw a subagent fail"),
    }
}

pub(super) fn sandbox(SandboxEvent::Changed { settings }: &SandboxEvent, language: Language) -> String {
    let network = if settings.network { localized!(language, "on") } else { localized!(language, "off") };
    match settings.folders.join(", ") {
        folders if folders.is_empty() => {
            localized!(language, "set the sandbox's network {network}, with no extra folders", network)
        }
        folders => {
            localized!(language, "set the sandbox's network {network}, and let it write to {folders}", network, folders)
        }
    }
}
