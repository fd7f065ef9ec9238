//! Sentences for a turn and its output.

use serde_json::Value;
use studio_domain::approvals::approval::{ApprovalScope, Verdict};
use studio_domain::chat::output::OutputEvent;
use studio_domain::chat::run::{FailureCause, ParkCause, RunEvent};
use studio_domain::problem::translate;

use super::sentence::{Language, localized, quote};

pub fn run(event: &RunEvent, subject: &str, language: Language) -> String {
    use RunEvent as E;
    match event {
        E::Requested { prompt, .. } if prompt.writes_title => {
            localized!(language, "asked the model for a title")
        }
        E::Requested { prompt, .. } if prompt.summary_through.is_some() => {
            localized!(language, "asked for a summary of the earlier turns")
        }
        E::Requested { prompt, .. } if prompt.room.as_ref().is_some_and(|room| room.number > 1) => {
            localized!(language, "gave the turn to an agent that was mentioned")
        }
        E::ChainStopped { .. } => {
            localized!(language, "stopped the room's agents at the limit of turns for one message")
        }
        E::Requested { prompt, .. } => {
            let file = prompt.attachments.first().filter(|_| prompt.text.is_empty());
            let excerpt = quote(file.map_or(&prompt.text, |file| &file.name), language);
            localized!(language, "sent {excerpt}", excerpt)
        }
        E::Held { hold } if let Some(model) = &hold.unpriced_model => {
            localized!(language, "held the turn back, as {model} has no price", model)
        }
        E::Held { .. } => localized!(language, "held the turn back, as a budget is used up"),
        E::Released {} => localized!(language, "let the held turn go ahead"),
        E::Started { .. } => localized!(language, "started the turn"),
        E::Prepared { .. } => localized!(language, "gathered the history for the turn"),
        E::Submitted { .. } => localized!(language, "handed the turn to the backend"),
        E::TakenOver { .. } => localized!(language, "picked the turn up again"),
        E::Gated { folder } => {
            localized!(language, "put the turn behind the gate, in {folder}", folder)
        }
        E::Parked { cause: ParkCause::Waiting } => {
            localized!(language, "set the turn aside while it waits")
        }
        E::Parked { cause: ParkCause::GatewayLost } => {
            localized!(language, "set the turn aside, as its gateway was lost")
        }
        E::Resumed { .. } => localized!(language, "took the turn up again"),
        E::SteerSent { text, .. } => {
            let text = quote(text, language);
            localized!(language, "steered the turn with {text}", text)
        }
        E::SteerDelivered { .. } => localized!(language, "gave the model a steering message"),
        E::QuestionAsked { prompt, .. } => {
            let text = quote(&prompt.text, language);
            localized!(language, "asked {text}", text)
        }
        E::QuestionAnswered { answer, .. } => {
            let answer = quote(answer, language);
            localized!(language, "answered a question with {answer}", answer)
        }
        E::QuestionExpired { .. } => {
            localized!(language, "stopped waiting for an answer to a question")
        }
        E::QuestionCancelled { .. } => {
            localized!(language, "withdrew a question, as its turn ended")
        }
        E::StopRequested {} => localized!(language, "asked to stop the turn"),
        E::Completed { .. } => localized!(language, "finished the turn"),
        E::Cancelled { .. } => localized!(language, "stopped the turn"),
        E::Failed { cause: FailureCause::Diverged, .. } => {
            localized!(language, "made a call that the record lacks, so the replay stopped")
        }
        E::Failed { error, .. } | E::Interrupted { error, .. } => {
            let why = quote(&translate(error, language), language);
            localized!(language, "could not finish the turn: {why}", why)
        }
        E::ApprovalRequested { answered: false, .. } => {
            localized!(language, "asked to run {subject}", subject)
        }
        E::ApprovalRequested { answered: true, .. } => {
            localized!(language, "checked {subject} against the rules and permissions", subject)
        }
        E::ApprovalDecided { decision, .. } => match (decision.verdict, decision.scope) {
            (Verdict::Deny, _) => localized!(language, "denied {subject}", subject),
            (_, ApprovalScope::Once) => localized!(language, "approved {subject}", subject),
            (_, ApprovalScope::Session) => {
                localized!(language, "approved {subject} for the chat", subject)
            }
            (_, ApprovalScope::Always) => localized!(language, "approved {subject} for good", subject),
        },
        E::ApprovalDeliveryFailed { .. } => {
            localized!(language, "could not pass on the answer to {subject}", subject)
        }
        E::ApprovalRetried { .. } => localized!(language, "answered {subject} again", subject),
        E::ApprovalDelivered { .. } => {
            localized!(language, "passed on the answer to {subject}", subject)
        }
        E::ApprovalCancelled { .. } => {
            localized!(language, "dropped the request to run {subject} with its turn", subject)
        }
        E::ApprovalExpired { .. } => {
            localized!(language, "stopped waiting for an answer to {subject}", subject)
        }
    }
}

pub fn output(event: &OutputEvent, language: Language) -> String {
    use OutputEvent as E;
    let excerpt = match event {
        E::Delta { text, .. } | E::Reasoned { text, .. } | E::Completed { text, .. } => quote(text, language),
        E::ToolStarted { arguments, .. } => {
            let values = arguments.as_object().into_iter().flat_map(|fields| fields.values());
            values
                .chain([arguments])
                .find_map(Value::as_str)
                .map(|argument| format!(" {}", quote(argument, language)))
                .unwrap_or_default()
        }
        E::ToolFinished { .. } | E::HandedOver {} => String::new(),
    };
    match event {
        E::Delta { .. } => localized!(language, "wrote {excerpt}", excerpt),
        E::Reasoned { .. } => localized!(language, "thought {excerpt}", excerpt),
        E::Completed { text, .. } if text.is_empty() => {
            localized!(language, "ended a message without words")
        }
        E::Completed { .. } => localized!(language, "said {excerpt}", excerpt),
        E::ToolStarted { name, .. } => localized!(language, "called {name}{excerpt}", name, excerpt),
        E::ToolFinished { name, failed: false, .. } => {
            localized!(language, "got the result of {name}", name)
        }
        E::ToolFinished { name, failed: true, .. } => {
            localized!(language, "got an error from {name}", name)
        }
        E::HandedOver {} => localized!(language, "shut the turn's previous owner out"),
    }
}
