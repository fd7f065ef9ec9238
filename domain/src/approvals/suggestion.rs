//! Narrow rules that would have saved a person the most approvals. They are only ever offered.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::approval::{ApprovalPrompt, Verdict};
use super::approver::Approver;
use super::rule::{RuleEffect, RuleSpec};
use crate::history::redaction::REDACTION_MARKER;

const MIN_APPROVALS: usize = 3;
const MAX_SUGGESTIONS: usize = 5;
const MAX_PATTERN: usize = 500;
/// What these do depends wholly on their later words, so only the very command is suggested.
const RUN_ANYTHING: [&str; 26] = [
    "sh", "bash", "zsh", "sudo", "su", "env", "eval", "exec", "xargs", "ssh", "find", "timeout", "nohup", "time",
    "nice", "watch", "python", "python3", "node", "perl", "ruby", "curl", "wget", "rm", "awk", "sed",
];

#[derive(Debug, Clone, PartialEq)]
pub struct RuleSuggestion {
    pub rule: RuleSpec,
    /// How many approvals it would have saved.
    pub approvals: usize,
}

/// What requests must have in common to share a rule: their tool, and a command's first two words or a file's folder.
fn kind_of(prompt: &ApprovalPrompt) -> Option<(&str, String)> {
    let tool = prompt.tool.as_deref()?;
    if let Some([path]) = prompt.gate.as_ref().map(|gate| gate.paths.as_slice()) {
        return Some((tool, path.rsplit_once('/')?.0.to_owned()));
    }
    let words: Vec<_> = prompt.action.split_whitespace().collect();
    let program = words.first()?.rsplit('/').next()?;
    let can_widen = prompt.patterns.is_empty() && !RUN_ANYTHING.contains(&program) && !program.contains('=');
    (tool == "terminal")
        .then(|| (tool, if can_widen && words.len() > 1 { words[..2].join(" ") } else { words.join(" ") }))
}

/// The narrowest pattern for requests of one kind.
fn pattern_for(kind: &str, prompts: &[&ApprovalPrompt]) -> Option<String> {
    let target = |prompt: &&ApprovalPrompt| {
        prompt.gate.iter().flat_map(|gate| &gate.paths).next().unwrap_or(&prompt.action).clone()
    };
    let targets: Vec<_> = prompts.iter().map(target).collect();
    let first = targets.first()?;
    if targets.iter().any(|target| target.contains('*') || target.contains(REDACTION_MARKER)) {
        return None;
    } else if targets.iter().all(|target| target == first) {
        return Some(first.clone());
    } else if prompts[0].tool.as_deref() != Some("terminal") {
        return Some(format!("{kind}/*"));
    }
    let is_shared = |(place, word): &(usize, &str)| {
        targets.iter().all(|target| target.split_whitespace().nth(*place) == Some(*word))
    };
    let shared: Vec<_> = first.split_whitespace().enumerate().take_while(is_shared).map(|(_, word)| word).collect();
    Some(format!("{} *", shared.join(" ")))
}

/// `decided` are requests that a person answered. No suggestion would have allowed one that they denied.
pub fn suggest(decided: &[(&ApprovalPrompt, Verdict)], rules: &[&RuleSpec]) -> Vec<RuleSuggestion> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for (prompt, _) in decided.iter().filter(|(_, verdict)| *verdict == Verdict::Approve) {
        let leaves_sandbox = prompt.gate.as_ref().is_some_and(|gate| gate.leaves_sandbox);
        if let Some(kind) =
            kind_of(prompt).filter(|_| !leaves_sandbox && !rules.iter().any(|rule| rule.applies_to(prompt)))
        {
            kinds.entry(kind).or_default().push(*prompt);
        }
    }
    let suggestion = |((tool, kind), prompts): ((&str, String), Vec<&ApprovalPrompt>)| {
        let pattern = pattern_for(&kind, &prompts).filter(|pattern| pattern.len() <= MAX_PATTERN)?;
        let rule =
            RuleSpec { effect: RuleEffect::Allow, tool: tool.to_owned(), pattern, approver: Approver::default() };
        let approvals = prompts.iter().filter(|prompt| rule.applies_to(prompt)).count();
        let was_denied =
            || decided.iter().any(|(prompt, verdict)| *verdict == Verdict::Deny && rule.applies_to(prompt));
        (approvals >= MIN_APPROVALS && !was_denied()).then_some(RuleSuggestion { rule, approvals })
    };
    let mut suggestions: Vec<_> = kinds.into_iter().filter_map(suggestion).collect();
    suggestions.sort_by_key(|suggestion| Reverse(suggestion.approvals));
    suggestions.truncate(MAX_SUGGESTIONS);
    suggestions
}
