//! A turn as a chat sees it.

use studio_domain::problem::in_plain_words;
use studio_domain::run::Question;
use studio_domain::{Actor, Language, say};
use studio_host::assistant::OutputMode;
use studio_messaging::Button;
use studio_projections::approvals::{Answer, ApprovalRow, ApprovalStatus};
use studio_projections::messages::{MessageRow, ToolCall};
use studio_projections::runs::RunStatus;
use studio_projections::turns::Turn;

use super::courier::Notice;

const LINES_IN_SIGHT: usize = 5;
const CHARACTERS_IN_SIGHT: usize = 80;
const LONG_REASON: usize = 400;

/// Something to post, and later to edit.
pub(super) struct Piece {
    pub name: String,
    pub notice: Notice,
    /// Unless it has been posted, it is no longer worth posting.
    pub is_stale: bool,
}

/// Whatever it holds is shown as it is.
fn block(text: &str) -> String {
    format!("```\n{}\n```", text.replace("``", "`\u{200b}`\u{200b}"))
}

/// Spells out characters that are invisible or that reorder text, so that the command in the chat is the one that runs.
fn exact(text: &str) -> String {
    let is_hidden = |c: char| {
        (c.is_control() && !"\n\t".contains(c))
            || matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
            || matches!(c, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}')
    };
    text.chars().map(|c| if is_hidden(c) { format!("⟨U+{:04X}⟩", u32::from(c)) } else { c.to_string() }).collect()
}

/// A chat can scroll a long line out of sight, and a long request takes several messages. So the last says how much there is.
fn extent(Question { action, reason, .. }: &Question, language: Language) -> String {
    let (lines, characters) = (action.lines().count(), action.chars().count());
    if lines <= LINES_IN_SIGHT && characters <= CHARACTERS_IN_SIGHT && reason.len() <= LONG_REASON {
        return String::new();
    }
    let lines = if lines > 1 { say!(language, " on {lines} lines", "（{lines} 行）") } else { String::new() };
    say!(
        language,
        "⚠️ It has {characters} characters{lines}, and may take several messages. Read all of it before you answer.\n",
        "⚠️ 它有 {characters} 个字符{lines}，可能分成多条消息。请全部读完再答复。\n"
    )
}

fn tool_line(ToolCall { name, arguments, outcome, .. }: &ToolCall, is_over: bool) -> String {
    let gist = ["command", "path", "query", "url", "title"]
        .iter()
        .find_map(|field| arguments[field].as_str())
        .unwrap_or_default();
    // An agent need not tell how each call ended.
    let mark =
        outcome.as_ref().map_or(if is_over { "–" } else { "⏳" }, |outcome| if outcome.failed { "✗" } else { "✓" });
    format!("{mark} `{}`", format!("{name:.40} {gist:.80}").trim().replace(['`', '\n', '\r'], " "))
}

fn reply(message: &MessageRow, mode: OutputMode, is_over: bool) -> String {
    let tools: Vec<_> =
        message.tools.iter().filter(|_| mode == OutputMode::Full).map(|call| tool_line(call, is_over)).collect();
    format!("{}\n\n{}", message.text, tools.join("\n"))
}

pub(super) fn approval(
    ApprovalRow { id, question, status, answer, .. }: &ApprovalRow,
    prefix: char,
    language: Language,
) -> Piece {
    let by = match answer {
        Some(answer) if answer.decision.is_standing() => say!(language, " by a rule or a permission", "由规则或授权"),
        Some(answer) if answer.by == Actor::user() => say!(language, " in Studio", "在 Studio 中"),
        Some(Answer { by, .. }) => say!(language, " by `{by}`", "由 `{by}` "),
        None => String::new(),
    };
    let state = match status {
        ApprovalStatus::Pending => {
            extent(question, language)
                + &say!(
                    language,
                    "Press a button, or send `{prefix}approve` or `{prefix}deny`.",
                    "请按下按钮，或发送 `{prefix}approve` 或 `{prefix}deny`。"
                )
        }
        ApprovalStatus::Approved => say!(language, "Approved{by}.", "已{by}批准。"),
        ApprovalStatus::Denied => say!(language, "Denied{by}.", "已{by}拒绝。"),
        ApprovalStatus::Cancelled => say!(language, "It was cancelled with its turn.", "已随本轮取消。"),
        ApprovalStatus::Expired => say!(language, "It has lapsed without an answer.", "无人答复，已过期。"),
    };
    let is_open = *status == ApprovalStatus::Pending;
    let button = |command: &str, label: String| Button { label, command: format!("{command} {id}") };
    let reason =
        Some(question.reason.trim()).filter(|reason| !reason.is_empty()).map(|reason| block(&exact(reason)) + "\n");
    let text = format!(
        "**{}**\n{}\n{}{state}",
        say!(language, "The agent asks for permission", "智能体请求许可"),
        block(&exact(&question.action)),
        reason.unwrap_or_default()
    );
    let buttons = if is_open {
        vec![button("approve", say!(language, "Approve", "批准")), button("deny", say!(language, "Deny", "拒绝"))]
    } else {
        Vec::new()
    };
    Piece { name: id.to_string(), notice: Notice { text, buttons }, is_stale: !is_open }
}

/// In the order to post them. `is_from_elsewhere` if the chat has not seen the prompt.
pub(super) fn pieces(
    turn: &Turn,
    mode: OutputMode,
    prefix: char,
    language: Language,
    is_from_elsewhere: bool,
) -> Vec<Piece> {
    let piece = |name: &str, text: String| Piece { name: name.into(), notice: Notice::plain(text), is_stale: false };
    let (run, mut pieces) = (&turn.run, Vec::new());
    // A summary is not for the chat, though what the agent asks during one is.
    if run.summary_through.is_some() {
        return turn.approvals.iter().map(|row| approval(row, prefix, language)).collect();
    }
    let prompt = turn.prompt().filter(|_| is_from_elsewhere);
    pieces.extend(prompt.map(|prompt| {
        piece("prompt", format!("**{}**\n\n{:.1000}", say!(language, "Sent from Studio", "发自 Studio"), prompt.text))
    }));
    pieces.extend(run.hold.as_ref().map(|hold| match hold.unpriced_model {
        Some(_) => piece(
            "hold",
            say!(
                language,
                "This waits, as a budget cannot count its model. Give it a price in Studio.",
                "预算无法统计其模型，因此正在等待。请在 Studio 中为它设置价格。"
            ),
        ),
        None => piece(
            "hold",
            say!(
                language,
                "This waits, as a budget is used up. Raise it in Studio.",
                "预算已用尽，因此正在等待。请在 Studio 中提高上限。"
            ),
        ),
    }));
    let last =
        turn.replies().iter().rfind(|message| !message.text.trim().is_empty()).filter(|_| run.ended_at.is_some());
    let shown = turn.replies().iter().filter(|message| mode != OutputMode::LastText || Some(*message) == last);
    pieces
        .extend(shown.map(|message| piece(&message.number.to_string(), reply(message, mode, run.ended_at.is_some()))));
    pieces.extend(turn.approvals.iter().map(|row| approval(row, prefix, language)));
    let ending = match (&run.failure, run.status) {
        (Some(failure), _) => Some(format!("⚠️ {}", in_plain_words(&failure.message, language))),
        (_, RunStatus::Cancelled) => Some(say!(language, "Stopped.", "已停止。")),
        (_, RunStatus::Completed) if last.is_none() => {
            Some(say!(language, "The turn has ended without a reply.", "本轮已结束，没有回复。"))
        }
        _ => None,
    };
    pieces.extend(ending.map(|text| piece("end", text)));
    pieces
}
