//! A conversation as a Markdown document.

use studio_domain::chat::code_block::fenced;
use studio_projections::chat::runs::{RunRow, RunStatus};
use studio_projections::chat::turns::Turn;

use crate::http::format::iso;

pub fn conversation(title: &str, turns: impl Iterator<Item = Turn>) -> String {
    let mut blocks = vec![format!("# {}", title.replace(['\n', '\r'], " "))];
    for turn in turns.filter(|turn| !turn.run.writes_title) {
        let is_summary = turn.run.summary_through.is_some();
        if let Some(prompt) = turn.prompt().filter(|_| !is_summary && !turn.is_handed_over()) {
            let mark = if is_withdrawn(&turn.run) { " · withdrawn" } else { "" };
            blocks.extend([format!("## User · {}{mark}", iso(prompt.created_at)), prompt.text.clone()]);
            blocks.extend(
                prompt.attachments.iter().map(|file| format!("*Attached: {} ({} bytes)*", file.name, file.size)),
            );
        }
        if turn.run.status != RunStatus::Queued && !is_withdrawn(&turn.run) {
            let speaker = turn.room.as_ref().map_or("Assistant", |room| &room.speaker);
            blocks.push(format!("## {}", if is_summary { "Summary of the earlier turns" } else { speaker }));
        }
        for reply in turn.replies() {
            blocks.extend([
                reply.reasoning.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n"),
                reply.text.clone(),
            ]);
            for call in &reply.tools {
                blocks.extend([format!("**Tool: {}**", call.name), fenced("json", &format!("{:#}", call.arguments))]);
                blocks.extend(match &call.outcome {
                    Some(outcome) if outcome.failed => vec!["*It failed:*".into(), fenced("", &outcome.result)],
                    Some(outcome) => vec![fenced("", &outcome.result)],
                    None => vec!["*It has no result.*".into()],
                });
            }
        }
        for approval in &turn.approvals {
            blocks
                .extend([format!("**Approval: {}**", approval.status.as_str()), fenced("", &approval.question.action)]);
        }
        if let Some(note) = ending(&turn.run) {
            blocks.push(format!("*{note}*"));
        }
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn is_withdrawn(run: &RunRow) -> bool {
    run.status == RunStatus::Cancelled && run.started_at.is_none()
}

/// A note on how a turn ended, unless it simply completed.
fn ending(run: &RunRow) -> Option<String> {
    Some(match (run.status, &run.failure) {
        _ if is_withdrawn(run) => "This was withdrawn, and never sent.".into(),
        (RunStatus::Interrupted, Some(failure)) => format!("The reply was cut off: {failure}"),
        (_, Some(failure)) => format!("The turn failed: {failure}"),
        (RunStatus::Queued, _) => "This has not been sent yet.".into(),
        (RunStatus::Running | RunStatus::WaitingForApproval, _) => "The reply is not finished.".into(),
        (RunStatus::Cancelled, _) => "The reply was stopped here.".into(),
        (RunStatus::Completed | RunStatus::Failed | RunStatus::Interrupted | RunStatus::Diverged, None) => return None,
    })
}
