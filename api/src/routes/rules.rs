//! Rules that allow, ask about or deny what a backend asks.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::RuleId;
use studio_domain::rule::{self, Effect, RuleCommand, Terms};
use studio_projections::rules::RuleRow;
use studio_runtime::connection::Connection;
use studio_runtime::{Enforcement, tools_for_rules};
use studio_store::new_id;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path};
use crate::error::Result;
use crate::moment::{At, Moment};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_rules, add_rule)).routes(routes!(get_rule, remove_rule))
}

#[derive(Serialize, ToSchema)]
struct Rule {
    id: RuleId,
    #[serde(flatten)]
    terms: Terms,
    removed: bool,
    enforcement: RuleEnforcement,
}

/// With today's backends. `partial` means that some calls are made without asking, and the rule does not see those.
/// `unconfirmed` is for a tool of an MCP server, whose tools the gateway does not list.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum RuleEnforcement {
    None,
    Partial,
    Unconfirmed,
    Full,
}

impl Rule {
    fn new(RuleRow { id, terms, removed, .. }: RuleRow, connections: &[Arc<Connection>]) -> Self {
        let enforcement = match Enforcement::of(&terms, connections) {
            Enforcement::Full if !removed => RuleEnforcement::Full,
            Enforcement::Partial if !removed => RuleEnforcement::Partial,
            Enforcement::Unconfirmed if !removed => RuleEnforcement::Unconfirmed,
            _ => RuleEnforcement::None,
        };
        Self { id, terms, removed, enforcement }
    }
}

#[derive(Serialize, ToSchema)]
struct RuleList {
    ok: bool,
    rules: Vec<Rule>,
    /// Those that a rule can name with today's backends.
    tools: BTreeSet<String>,
}

/// List the rules, newest first
#[utoipa::path(get, path = "/api/rules", tag = "Approvals", params(At), responses((status = OK, body = RuleList)))]
async fn list_rules(State(app): State<App>, moment: Moment) -> Result<Json<RuleList>> {
    let (rows, connections) = (moment.reader(&app).await?.rules().await?, app.studio.connections().await?);
    Ok(Json(RuleList {
        ok: true,
        rules: rows.into_iter().map(|row| Rule::new(row, &connections)).collect(),
        tools: tools_for_rules(&connections),
    }))
}

#[derive(Serialize, ToSchema)]
struct OneRule {
    ok: bool,
    rule: Rule,
}

async fn one(app: &App, row: Option<RuleRow>) -> Result<OneRule> {
    Ok(OneRule { ok: true, rule: Rule::new(row.ok_or_else(rule::Rule::not_found)?, &app.studio.connections().await?) })
}

/// Get a rule, even a removed one
#[utoipa::path(get, path = "/api/rules/{id}", tag = "Approvals", params(("id" = String, Path), At), responses((status = OK, body = OneRule)))]
async fn get_rule(State(app): State<App>, moment: Moment, Path(id): Path<RuleId>) -> Result<Json<OneRule>> {
    Ok(Json(one(&app, moment.reader(&app).await?.get(id.as_str()).await?).await?))
}

#[derive(Deserialize, ToSchema)]
struct NewRule {
    effect: Effect,
    /// `*` by default.
    tool: Option<String>,
    pattern: String,
}

/// Add a rule
///
/// Deny wins over ask, and ask over allow and over grants.
#[utoipa::path(post, path = "/api/rules", tag = "Approvals", request_body = NewRule, responses((status = CREATED, body = OneRule)))]
async fn add_rule(State(app): State<App>, command: Command<NewRule>) -> Result<(StatusCode, Done<OneRule>)> {
    let NewRule { effect, tool, pattern } = command.body;
    let add = RuleCommand::Add(Terms { effect, tool: tool.unwrap_or_default(), pattern });
    let commit = app.studio.change_rule(&command.origin, &RuleId::new(new_id()), add).await?;
    let row = studio_projections::created(&commit)?;
    Ok((StatusCode::CREATED, Done(commit.position, one(&app, row).await?)))
}

/// Remove a rule
#[utoipa::path(delete, path = "/api/rules/{id}", tag = "Approvals", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn remove_rule(State(app): State<App>, Path(id): Path<RuleId>, command: Command) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.change_rule(&command.origin, &id, RuleCommand::Remove).await?.position, OK))
}
