//! Trying a rule on the calls of the past, and finding rules that past approvals speak for.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use studio_domain::approvals::rule::RuleSpec;
use studio_domain::approvals::suggestion::{RuleSuggestion, suggest};
use studio_domain::chat::output::OutputEventType;
use studio_domain::chat::run::{RunEvent, RunEventType};
use studio_domain::gate::record::RecordEventType;
use studio_domain::gate::tool_call::ToolCall;
use studio_domain::{Event, EventType, Millis, Position, ProjectId, RunId, SessionKey};
use studio_projections::Page;
use studio_store::{Entry, Filter};
use tokio::task::{block_in_place, spawn_blocking};

use crate::{Context, Error, Result};

const MAX_LISTED: usize = 100;
const MAX_ACTION_CHARACTERS: usize = 2000;
/// Suggestions go by this many of the latest requests.
const LATEST_REQUESTS: Page = Page::last(5000);

pub struct MatchedCall {
    position: Position,
    pub run: RunId,
    pub session_key: SessionKey,
    pub tool: String,
    pub action: String,
    pub at: Millis,
}

#[derive(Default)]
pub struct RulePreview {
    /// How many calls were tried, and how many of them the rule matches.
    pub tried: usize,
    pub matched: usize,
    /// The latest of those, newest first.
    pub calls: Vec<MatchedCall>,
}

/// A rule, with what it needs to know about the turns that it is tried on.
struct Trial {
    rule: RuleSpec,
    /// By run, the folder of each turn that went through the gate.
    folders: HashMap<String, String>,
    testing: HashSet<String>,
    /// Set for a rule of one project.
    only_sessions: Option<HashSet<SessionKey>>,
}

impl Trial {
    fn on(&self, entries: &[Arc<Entry>]) -> RulePreview {
        /// What a call of the agent and one of a subagent or a script both have.
        #[derive(Deserialize)]
        struct Call {
            #[serde(alias = "name")]
            tool: String,
            arguments: Value,
        }
        let mut preview = RulePreview::default();
        for entry in entries.iter().rev() {
            let is_tried = |key: &&SessionKey| {
                !self.testing.contains(key.as_str())
                    && self.only_sessions.as_ref().is_none_or(|only| only.contains(key))
            };
            let Some(session) = entry.subject.as_ref().filter(is_tried) else { continue };
            // An erased call has no arguments left.
            let Some(call) =
                serde_json::from_str::<Call>(entry.payload.get()).ok().filter(|call| call.arguments.is_object())
            else {
                continue;
            };
            preview.tried += 1;
            let call = ToolCall::recorded(
                call.tool,
                call.arguments,
                self.folders.get(&entry.stream_id).map_or(".", String::as_str),
            );
            let prompt = call.prompt(call.outside_sandbox);
            if !self.rule.applies_to(&prompt) {
                continue;
            }
            preview.matched += 1;
            if preview.calls.len() < MAX_LISTED {
                preview.calls.push(MatchedCall {
                    position: entry.position,
                    run: RunId::new(&entry.stream_id),
                    session_key: session.clone(),
                    tool: call.tool,
                    action: format!("{:.MAX_ACTION_CHARACTERS$}", prompt.action),
                    at: entry.occurred_at(),
                });
            }
        }
        preview
    }
}

impl RulePreview {
    fn add(&mut self, more: Self) {
        self.tried += more.tried;
        self.matched += more.matched;
        self.calls.extend(more.calls);
        self.calls.sort_by_key(|call| std::cmp::Reverse(call.position));
        self.calls.truncate(MAX_LISTED);
    }
}

fn of_type(event_type: EventType<'_>) -> Filter {
    Filter { event_types: vec![event_type.into()], ..Filter::default() }
}

/// The calls that the caller may see, and that the rule would have matched. Those of replays are left out.
pub async fn of_rule(ctx: &Context, rule: RuleSpec, project: Option<&ProjectId>) -> Result<RulePreview> {
    let (rule, reader) = (rule.validated()?, ctx.read().await?);
    let only_sessions = if let Some(project) = project { Some(reader.session_keys_in(project).await?) } else { None };
    let mut trial =
        Trial { rule, folders: HashMap::new(), testing: reader.testing_session_keys().await?, only_sessions };
    let mut gated = ctx.log().pages(of_type(RunEventType::Gated)).await?;
    while let Some(entries) = gated.next().await? {
        for entry in entries {
            if let Event::Run(RunEvent::Gated { folder }) = entry.event()? {
                trial.folders.insert(entry.stream_id.clone(), folder);
            }
        }
    }
    let (trial, mut preview) = (Arc::new(trial), RulePreview::default());
    for event_type in [OutputEventType::ToolStarted, RecordEventType::CallRequested] {
        let mut pages = ctx.log().pages(of_type(event_type)).await?;
        let mut page = pages.next().await?;
        // One page is tried while the next is read.
        while let Some(entries) = page {
            let trial = trial.clone();
            let trying = spawn_blocking(move || trial.on(&entries));
            page = pages.next().await?;
            preview.add(trying.await.map_err(|error| Error::Internal(error.to_string()))?);
        }
    }
    Ok(preview)
}

pub async fn suggestions(ctx: &Context) -> Result<Vec<RuleSuggestion>> {
    let reader = ctx.read().await?;
    let (requests, rules) = (reader.approvals(None, None, LATEST_REQUESTS).await?, reader.rules().await?);
    let by_people = requests.iter().filter_map(|row| {
        let decision = &row.answer.as_ref()?.decision;
        (!decision.is_automatic()).then_some((&row.question, decision.verdict))
    });
    let rules: Vec<_> = rules.iter().map(|rule| &rule.spec).collect();
    Ok(block_in_place(|| suggest(&by_people.collect::<Vec<_>>(), &rules)))
}
