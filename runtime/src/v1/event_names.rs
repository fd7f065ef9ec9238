//! 1.20's names for the types of events.

use studio_domain::EventType;
use studio_domain::chat::output::OutputEventType;
use studio_domain::chat::run::RunEventType;

/// What 1.20 calls a type of the log, if it has one like it.
pub fn legacy_name(event_type: &str) -> Option<&'static str> {
    Some(match EventType(event_type) {
        RunEventType::Requested => "user_message",
        RunEventType::Started => "started",
        RunEventType::Prepared => "message",
        OutputEventType::Delta => "chunk",
        OutputEventType::Reasoned => "thinking",
        OutputEventType::ToolStarted | OutputEventType::ToolFinished => "tool",
        RunEventType::ApprovalRequested => "approval",
        RunEventType::Completed | RunEventType::Cancelled => "done",
        RunEventType::Failed | RunEventType::Interrupted => "error",
        _ => return None,
    })
}
