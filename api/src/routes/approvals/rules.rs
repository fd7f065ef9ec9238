//! Rules that allow, ask about or deny what a backend asks.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::access::role::Role;
use studio_domain::approvals::approver::Approver;
use studio_domain::approvals::rule::{self, RuleEffect, RuleSpec};
use studio_domain::{ProjectId, RuleId};
use studio_projections::approvals::rules::RuleRow;
use studio_runtime::Context;
use studio_runtime::approvals::rules::{self, Enforcement};
use studio_runtime::backends::connection::{Connection, monitor};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_rules => Read, add_rule => Admin))
        .routes(routes!(get_rule => Read, remove_rule => Admin))
}

#[derive(Serialize, ToSchema)]
struct Rule {
    id: RuleId,
    #[serde(flatten)]
    spec: RuleSpec,
    /// Null if it holds in every session.
    #[serde(rename = "projectId")]
    #[schema(required)]
    project: Option<ProjectId>,
    removed: bool,
    enforcement: RuleEnforcement,
}

/// How far the current backends enforce a rule. `partial` means that some calls are made without asking, so the rule
/// does not see them. `unconfirmed` is for a tool of an MCP server, whose tools the gateway does not list.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum RuleEnforcement {
    None,
    Partial,
    Unconfirmed,
    Full,
}

impl Rule {
    fn new(row: RuleRow, connections: &[Arc<Connection>]) -> Self {
        let enforcement = match Enforcement::of(&row, connections) {
            Enforcement::Full => RuleEnforcement::Full,
            Enforcement::Partial => RuleEnforcement::Partial,
            Enforcement::Unconfirmed => RuleEnforcement::Unconfirmed,
            Enforcement::None => RuleEnforcement::None,
        };
        Self { id: row.id, spec: row.spec, project: row.project, removed: row.removed, enforcement }
    }
}

#[derive(Serialize, ToSchema)]
struct RuleList {
    ok: bool,
    rules: Vec<Rule>,
    /// The tools that a rule can name with the current backends.
    tools: BTreeSet<String>,
}

/// List the rules, newest first
#[utoipa::path(
    get, path = "/api/rules", tag = "Approvals",
    params(AsOfQuery),
    responses((status = OK, body = RuleList)),
)]
async fn list_rules(ctx: Context, as_of: AsOf) -> Result<Json<RuleList>> {
    let rows = as_of.reader(&ctx).await?.rules().await?;
    let connections = monitor::all_connections(&ctx).await?;
    Ok(Json(RuleList {
        ok: true,
        rules: rows.into_iter().map(|row| Rule::new(row, &connections)).collect(),
        tools: rules::nameable_tools(&connections),
    }))
}

#[derive(Serialize, ToSchema)]
struct OneRule {
    ok: bool,
    rule: Rule,
}

async fn rule_reply(ctx: &Context, row: Option<RuleRow>) -> Result<OneRule> {
    Ok(OneRule {
        ok: true,
        rule: Rule::new(row.ok_or_else(rule::Rule::not_found)?, &monitor::all_connections(ctx).await?),
    })
}

/// Get a rule, even a removed one
#[utoipa::path(
    get, path = "/api/rules/{id}", tag = "Approvals",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = OneRule)),
)]
async fn get_rule(ctx: Context, as_of: AsOf, Path(id): Path<RuleId>) -> Result<Json<OneRule>> {
    Ok(Json(rule_reply(&ctx, as_of.reader(&ctx).await?.get(id.as_str()).await?).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewRule {
    effect: RuleEffect,
    /// `*` by default.
    tool: Option<String>,
    pattern: String,
    /// It then holds only in that project's sessions.
    project_id: Option<ProjectId>,
    /// For an `ask` rule: only someone with this role, or one above it, can approve.
    required_role: Option<Role>,
    /// For an `ask` rule: the person whose turn it is cannot approve.
    second_person: Option<bool>,
}

/// Add a rule
///
/// Deny wins over ask, and ask over allow and over grants.
#[utoipa::path(
    post, path = "/api/rules", tag = "Approvals",
    request_body = NewRule,
    responses((status = CREATED, body = OneRule)),
)]
async fn add_rule(ctx: Context, command: Command<NewRule>) -> Result<(StatusCode, Committed<OneRule>)> {
    let NewRule { effect, tool, pattern, project_id, required_role, second_person } = command.body;
    let approver = Approver { required_role, second_person: second_person == Some(true) };
    let commit = rules::add(
        &ctx,
        &command.origin,
        RuleSpec { effect, tool: tool.unwrap_or_default(), pattern, approver },
        project_id,
    )
    .await?;
    let row = studio_projections::row_from_commit(&commit)?;
    Ok((StatusCode::CREATED, Committed(commit.position, rule_reply(&ctx, row).await?)))
}

/// Remove a rule
#[utoipa::path(
    delete, path = "/api/rules/{id}", tag = "Approvals",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn remove_rule(ctx: Context, Path(id): Path<RuleId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(rules::remove(&ctx, &command.origin, &id).await?.position, OK))
}
