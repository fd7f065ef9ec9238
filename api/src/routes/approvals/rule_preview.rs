//! Trying a rule on the past, and the rules that past approvals speak for.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::approvals::approver::Approver;
use studio_domain::approvals::rule::{RuleEffect, RuleSpec};
use studio_domain::approvals::suggestion::RuleSuggestion;
use studio_domain::{Millis, ProjectId, RunId, SessionKey};
use studio_runtime::Context;
use studio_runtime::approvals::rule_preview::{self, MatchedCall};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(preview_rule => Admin)).routes(routes!(suggest_rules => Admin))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TriedRule {
    effect: RuleEffect,
    /// `*` by default.
    tool: Option<String>,
    pattern: String,
    /// It is then tried only on that project's sessions.
    project_id: Option<ProjectId>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PastCall {
    run_id: RunId,
    session_key: SessionKey,
    tool: String,
    /// Its first 2,000 characters.
    action: String,
    at: Millis,
}

#[derive(Serialize, ToSchema)]
struct RulePreview {
    ok: bool,
    /// How many recorded calls there are, and how many of them the rule matches.
    tried: usize,
    matched: usize,
    /// The latest 100 of those, newest first.
    calls: Vec<PastCall>,
}

/// List the recorded calls that a rule would have matched
///
/// It covers the sessions that you see, without replays. The rule is not added.
#[utoipa::path(post, path = "/api/rules/preview", tag = "Approvals", request_body = TriedRule, responses((status = OK, body = RulePreview)))]
async fn preview_rule(ctx: Context, command: Command<TriedRule>) -> Result<Json<RulePreview>> {
    let TriedRule { effect, tool, pattern, project_id } = command.body;
    let rule = RuleSpec { effect, tool: tool.unwrap_or_default(), pattern, approver: Approver::default() };
    let preview = rule_preview::of_rule(&ctx, rule, project_id.as_ref()).await?;
    let call = |MatchedCall { run, session_key, tool, action, at, .. }| PastCall {
        run_id: run,
        session_key,
        tool,
        action,
        at,
    };
    Ok(Json(RulePreview {
        ok: true,
        tried: preview.tried,
        matched: preview.matched,
        calls: preview.calls.into_iter().map(call).collect(),
    }))
}

#[derive(Serialize, ToSchema)]
struct SuggestedRule {
    effect: RuleEffect,
    tool: String,
    pattern: String,
    /// How many approvals it would have saved.
    approvals: usize,
}

#[derive(Serialize, ToSchema)]
struct RuleSuggestions {
    ok: bool,
    suggestions: Vec<SuggestedRule>,
}

/// List up to five narrow rules that would have saved the most approvals
///
/// None would have allowed a call that someone denied. Studio never adds one by itself.
#[utoipa::path(get, path = "/api/rules/suggestions", tag = "Approvals", responses((status = OK, body = RuleSuggestions)))]
async fn suggest_rules(ctx: Context) -> Result<Json<RuleSuggestions>> {
    let suggested = |RuleSuggestion { rule: RuleSpec { effect, tool, pattern, .. }, approvals }| SuggestedRule {
        effect,
        tool,
        pattern,
        approvals,
    };
    Ok(Json(RuleSuggestions {
        ok: true,
        suggestions: rule_preview::suggestions(&ctx).await?.into_iter().map(suggested).collect(),
    }))
}
