//! A turn as a chat sees it.

use studio_domain::approvals::approval::ApprovalPrompt;
use studio_domain::problem::translate;
use studio_domain::spending::budget::BudgetHold;
use studio_domain::{Language, localized};
use studio_host::studio_yaml::OutputMode;
use studio_messaging::Button;
use studio_projections::approvals::requests::{ApprovalAnswer, ApprovalRow, ApprovalStatus};
use studio_projections::chat::messages::{MessageRow, ToolCall};
use studio_projections::chat::runs::RunStatus;
use studio_projections::chat::turns::Turn;

use super::outbound::Notice;
use super::questions;

const MAX_VISIBLE_LINES: usize = 5;
const MAX_VISIBLE_CHARACTERS: usize = 80;
const LONG_REASON: usize = 400;

/// Something to post, and later to edit.
pub(super) struct OutgoingMessage {
    pub name: String,
    pub notice: Notice,
    /// The message is out of date: it is edited if it has been posted, and otherwise left out.
    pub is_stale: bool,
}

/// A Markdown code block that the text cannot break out of.
fn code_block(text: &str) -> String {
    format!("```\n{}\n```", text.replace("``", "`\u{200b}`\u{200b}"))
}

/// Spells out characters that are invisible or that reorder text, so that the command in the chat is the one that runs.
fn reveal_hidden_chars(text: &str) -> String {
    let is_hidden = |c: char| {
        (c.is_control() && !"\n\t".contains(c))
            || matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
            || matches!(c, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}')
    };
    text.chars().map(|c| if is_hidden(c) { format!("⟨U+{:04X}⟩", u32::from(c)) } else { c.to_string() }).collect()
}

/// A warning that states the size of a long request. A chat can scroll a long line out of sight, and a long request
/// takes several messages, of which only the last has the buttons.
fn length_warning(ApprovalPrompt { action, reason, .. }: &ApprovalPrompt, language: Language) -> String {
    let lines = action.lines().count();
    let characters = action.chars().count();
    if lines <= MAX_VISIBLE_LINES && characters <= MAX_VISIBLE_CHARACTERS && reason.len() <= LONG_REASON {
        return String::new();
    }
    let lines = if lines > 1 { localized!(language, " on {lines} lines", lines) } else { String::new() };
    localized!(
        language,
        "⚠️ It has {characters} characters{lines}, and may take several messages. Read all of it before you answer.\n",
        characters,
        lines
    )
}

fn tool_line(ToolCall { name, arguments, outcome, .. }: &ToolCall, has_ended: bool) -> String {
    let main_argument = ["command", "path", "query", "url", "title"]
        .iter()
        .find_map(|field| arguments[field].as_str())
        .unwrap_or_default();
    // An agent does not always report how a call ended.
    let mark =
        outcome.as_ref().map_or(if has_ended { "–" } else { "⏳" }, |outcome| if outcome.failed { "✗" } else { "✓" });
    format!("{mark} `{}`", format!("{name:.40} {main_argument:.80}").trim().replace(['`', '\n', '\r'], " "))
}

fn reply(message: &MessageRow, mode: OutputMode, has_ended: bool) -> String {
    let tools: Vec<_> =
        message.tools.iter().filter(|_| mode == OutputMode::Full).map(|call| tool_line(call, has_ended)).collect();
    format!("{}\n\n{}", message.text, tools.join("\n"))
}

pub(super) fn approval(
    ApprovalRow { id, question, status, answer, .. }: &ApprovalRow,
    prefix: char,
    language: Language,
) -> OutgoingMessage {
    let by = match answer {
        Some(answer) if answer.decision.is_automatic() => {
            localized!(language, " by a rule or a permission")
        }
        Some(answer) if answer.by.user_id().is_some() && answer.by.platform().is_none() => {
            localized!(language, " in Studio")
        }
        Some(ApprovalAnswer { by, .. }) => localized!(language, " by `{by}`", by),
        None => String::new(),
    };
    let state = match status {
        ApprovalStatus::Pending => {
            length_warning(question, language)
                + &localized!(language, "Press a button, or send `{prefix}approve` or `{prefix}deny`.", prefix)
        }
        ApprovalStatus::Approved => localized!(language, "Approved{by}.", by),
        ApprovalStatus::Denied => localized!(language, "Denied{by}.", by),
        ApprovalStatus::Cancelled => localized!(language, "It was cancelled with its turn."),
        ApprovalStatus::Expired => localized!(language, "It has lapsed without an answer."),
    };
    let is_open = *status == ApprovalStatus::Pending;
    let button = |command: &str, label: String| Button { label, command: format!("{command} {id}") };
    let reason = match question.reason.trim() {
        "" => String::new(),
        reason => code_block(&reveal_hidden_chars(reason)) + "\n",
    };
    let outside = match question.gate.as_ref().is_some_and(|gate| gate.leaves_sandbox) {
        true => localized!(language, "⚠️ It would run outside the sandbox.\n"),
        false => String::new(),
    };
    let text = format!(
        "**{}**\n{}\n{}{outside}{state}",
        localized!(language, "The agent asks for permission"),
        code_block(&reveal_hidden_chars(&question.action)),
        reason
    );
    let buttons = if is_open {
        vec![button("approve", localized!(language, "Approve")), button("deny", localized!(language, "Deny"))]
    } else {
        Vec::new()
    };
    OutgoingMessage { name: id.to_string(), notice: Notice { text, buttons }, is_stale: !is_open }
}

/// A turn's messages, in the order to post them. `is_from_elsewhere` means that the prompt was not sent from this chat.
pub(super) fn render_turn(
    turn: &Turn,
    mode: OutputMode,
    prefix: char,
    language: Language,
    is_from_elsewhere: bool,
) -> Vec<OutgoingMessage> {
    let message =
        |name: &str, text: String| OutgoingMessage { name: name.into(), notice: Notice::plain(text), is_stale: false };
    let run = &turn.run;
    let mut messages = Vec::new();
    // A summary is not posted, but the approvals that the agent asks for during one are.
    if run.summary_through.is_some() {
        return turn.approvals.iter().map(|row| approval(row, prefix, language)).collect();
    }
    if let Some(prompt) = turn.prompt()
        && is_from_elsewhere
    {
        let heading = localized!(language, "Sent from Studio");
        messages.push(message("prompt", format!("**{heading}**\n\n{:.1000}", prompt.text)));
    }
    if let Some(hold) = &run.hold {
        messages.push(message("hold", hold_reason(hold, language)));
    }
    let last =
        turn.replies().iter().rfind(|message| !message.text.trim().is_empty()).filter(|_| run.ended_at.is_some());
    let shown = turn.replies().iter().filter(|message| mode != OutputMode::LastText || Some(*message) == last);
    messages.extend(shown.map(|row| message(&row.number.to_string(), reply(row, mode, run.ended_at.is_some()))));
    messages.extend(turn.approvals.iter().map(|row| approval(row, prefix, language)));
    messages.extend(turn.questions.iter().map(|row| questions::render(row, language)));
    let ending = match (&run.failure, run.status) {
        (Some(failure), _) => Some(format!("⚠️ {}", translate(&failure.message, language))),
        (_, RunStatus::Cancelled) => Some(localized!(language, "Stopped.")),
        (_, RunStatus::Completed) if last.is_none() => {
            Some(localized!(language, "The turn has ended without a reply."))
        }
        _ => None,
    };
    if let Some(text) = ending {
        messages.push(message("end", text));
    }
    messages
}

fn hold_reason(hold: &BudgetHold, language: Language) -> String {
    if hold.unpriced_model.is_some() {
        localized!(language, "This waits, as a budget cannot count its model. Give it a price in Studio.")
    } else {
        localized!(language, "This waits, as a budget is used up. Raise it in Studio.")
    }
}
