//! A conversation as a Markdown document.

use studio_projections::turns::Turn;

use super::iso;

pub fn conversation(title: &str, turns: impl Iterator<Item = Turn>) -> String {
    let mut blocks = vec![format!("# {}", title.replace(['\n', '\r'], " "))];
    for turn in turns {
        let is_summary = turn.run.summary_through.is_some();
        if let Some(prompt) = turn.prompt().filter(|_| !is_summary) {
            blocks.extend([format!("## User · {}", iso(prompt.created_at)), prompt.text.clone()]);
            blocks.extend(
                prompt.attachments.iter().map(|file| format!("*Attached: {} ({} bytes)*", file.name, file.size)),
            );
        }
        blocks.push(if is_summary { "## Summary of the earlier turns" } else { "## Assistant" }.to_owned());
        for reply in turn.replies() {
            blocks.extend([
                reply.reasoning.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n"),
                reply.text.clone(),
            ]);
            for call in &reply.tools {
                blocks.extend([format!("**Tool: {}**", call.name), fenced("json", &format!("{:#}", call.arguments))]);
                blocks.extend(call.outcome.as_ref().map(|outcome| fenced("", &outcome.result)));
            }
        }
        for approval in &turn.approvals {
            blocks
                .extend([format!("**Approval: {}**", approval.status.as_str()), fenced("", &approval.question.action)]);
        }
        blocks.extend(turn.run.failure.as_ref().map(|failure| format!("*{failure}*")));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// The fence is longer than any inside.
fn fenced(language: &str, code: &str) -> String {
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}
