//! Triggers. A secret is shown only when it is made.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::gate::mode::Mode;
use studio_domain::teams::dispatch::Strategy;
use studio_domain::triggers::event_types;
use studio_domain::triggers::filter::{FilterTest, PayloadFilter};
use studio_domain::triggers::trigger::{self, TriggerAction, TriggerSource, TriggerSpec};
use studio_domain::{AgentId, CrewId, Position, ProjectId, TriggerId, UserId, problem};
use studio_projections::Page;
use studio_projections::triggers::trigger_list::TriggerRow;
use studio_runtime::Context;
use studio_runtime::triggers::commands::{self, Saved};
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use super::trigger_deliveries::TriggerDelivery;
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::visit::Visit;
use crate::http::format::{non_blank, null_as_empty};
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_triggers => Read, create_trigger => Jobs))
        .routes(routes!(get_trigger => Read, change_trigger => Jobs, delete_trigger => Jobs))
        .routes(routes!(replace_trigger_secret => Jobs))
        .routes(routes!(list_event_types => Read))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Trigger {
    id: TriggerId,
    /// Where requests are sent, if they are its source.
    url: String,
    /// Only this machine can reach `url`.
    is_local_only: bool,
    /// Whoever last saved it. Its work is theirs.
    user_id: UserId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    #[serde(flatten)]
    spec: TriggerSpec,
    /// What keeps it from working. A command's reply and a read of the past leave it out.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "crate::http::language::optional_error")]
    obstacle: Option<String>,
    /// A command's reply leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_delivery: Option<TriggerDelivery>,
}

impl Trigger {
    fn new(TriggerRow { id, spec, user, .. }: TriggerRow, visit: &Visit) -> Self {
        Self {
            url: format!("{}api/hooks/{id}", visit.page_for_others),
            is_local_only: visit.is_local_only(),
            id,
            user_id: user,
            version: version_of(&spec),
            spec,
            obstacle: None,
            last_delivery: None,
        }
    }

    async fn at(ctx: &Context, id: &TriggerId, position: Position, visit: &Visit) -> Result<Self> {
        Ok(Self::new(ctx.row_at(id.as_str(), position).await?.ok_or_else(trigger::Trigger::not_found)?, visit))
    }

    async fn with_state(ctx: &Context, as_of: &AsOf, row: TriggerRow, visit: &Visit) -> Result<Self> {
        let last = as_of.reader(ctx).await?.trigger_deliveries(&row.id, Page::last(1)).await?.pop();
        let obstacle = if as_of.0.is_none() { commands::obstacle(ctx, &row).await? } else { None };
        let (obstacle, last_delivery) = (obstacle.map(|why| why.to_string()), last.map(Into::into));
        Ok(Self { obstacle, last_delivery, ..Self::new(row, visit) })
    }
}

#[derive(Serialize, ToSchema)]
struct TriggerList {
    ok: bool,
    triggers: Vec<Trigger>,
}

#[derive(Serialize, ToSchema)]
struct OneTrigger {
    ok: bool,
    trigger: Trigger,
}

#[derive(Serialize, ToSchema)]
struct TriggerWithSecret {
    ok: bool,
    trigger: Trigger,
    secret: String,
}

async fn with_secret(ctx: &Context, saved: Saved<TriggerId>, visit: &Visit) -> Result<Committed<TriggerWithSecret>> {
    let trigger = Trigger::at(ctx, &saved.id, saved.commit.position, visit).await?;
    Ok(Committed(saved.commit.position, TriggerWithSecret { ok: true, trigger, secret: saved.secret }))
}

/// List the triggers, newest first
#[utoipa::path(
    get, path = "/api/triggers", tag = "Triggers",
    params(AsOfQuery),
    responses((status = OK, body = TriggerList)),
)]
async fn list_triggers(ctx: Context, as_of: AsOf, visit: Visit) -> Result<Json<TriggerList>> {
    let mut triggers = Vec::new();
    for row in as_of.reader(&ctx).await?.triggers().await? {
        triggers.push(Trigger::with_state(&ctx, &as_of, row, &visit).await?);
    }
    Ok(Json(TriggerList { ok: true, triggers }))
}

/// Read a trigger
#[utoipa::path(
    get, path = "/api/triggers/{id}", tag = "Triggers",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = OneTrigger)),
)]
async fn get_trigger(ctx: Context, Path(id): Path<TriggerId>, as_of: AsOf, visit: Visit) -> Result<Json<OneTrigger>> {
    let row = as_of.reader(&ctx).await?.trigger(&id).await?.ok_or_else(trigger::Trigger::not_found)?;
    Ok(Json(OneTrigger { ok: true, trigger: Trigger::with_state(&ctx, &as_of, row, &visit).await? }))
}

#[derive(Clone, Deserialize, ToSchema)]
struct FilterFields {
    path: String,
    /// `equals` by default.
    test: Option<FilterTest>,
    /// A string, a number or a boolean.
    #[schema(value_type = Option<String>)]
    value: Option<serde_json::Value>,
}

impl From<FilterFields> for PayloadFilter {
    fn from(FilterFields { path, test, value }: FilterFields) -> Self {
        let value = value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        Self { path, test: test.unwrap_or_default(), value: value.unwrap_or_default() }
    }
}

/// A field that is left out stays as it is, or has its default. Null clears an id, a backend or a model.
#[derive(Clone, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TriggerFields {
    name: Option<String>,
    /// `{{issue.title}}` is filled from the payload. Without any such field, the whole payload follows the prompt.
    prompt: Option<String>,
    enabled: Option<bool>,
    /// `request` by default.
    source: Option<TriggerSource>,
    /// Types of events, or groups such as `run.*`.
    event_types: Option<Vec<String>>,
    folder: Option<String>,
    filters: Option<Vec<FilterFields>>,
    /// 30 by default, and 300 at most.
    per_minute: Option<u32>,
    /// `turn` by default.
    starts: Option<TriggerAction>,
    /// `plan` by default.
    mode: Option<Mode>,
    #[serde(default, deserialize_with = "null_as_empty")]
    project_id: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    agent_id: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    backend_override: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    model: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    crew_id: Option<String>,
    strategy: Option<Strategy>,
    /// For a new trigger whose sender makes its own secret.
    secret: Option<String>,
    /// The `version` that was last read. If it has changed since, the reply is 409.
    version: Option<String>,
}

impl TriggerFields {
    fn applied_to(self, old: TriggerSpec) -> TriggerSpec {
        fn optional<T>(new: Option<String>, old: Option<T>, parse: fn(String) -> T) -> Option<T> {
            if new.is_some() { non_blank(new).map(parse) } else { old }
        }
        TriggerSpec {
            name: self.name.unwrap_or(old.name),
            prompt: self.prompt.unwrap_or(old.prompt),
            enabled: self.enabled.unwrap_or(old.enabled),
            source: self.source.unwrap_or(old.source),
            event_types: self.event_types.unwrap_or(old.event_types),
            folder: self.folder.unwrap_or(old.folder),
            filters: self.filters.map_or(old.filters, |filters| filters.into_iter().map(Into::into).collect()),
            per_minute: self.per_minute.unwrap_or(old.per_minute),
            starts: self.starts.unwrap_or(old.starts),
            mode: self.mode.unwrap_or(old.mode),
            project_id: optional(self.project_id, old.project_id, ProjectId::new),
            agent_id: optional(self.agent_id, old.agent_id, AgentId::new),
            backend_override: optional(self.backend_override, old.backend_override, String::from),
            model: optional(self.model, old.model, String::from),
            crew_id: optional(self.crew_id, old.crew_id, CrewId::new),
            strategy: self.strategy.unwrap_or(old.strategy),
        }
    }
}

/// Create a trigger
#[utoipa::path(
    post, path = "/api/triggers", tag = "Triggers",
    request_body = TriggerFields,
    responses((status = CREATED, body = TriggerWithSecret)),
)]
async fn create_trigger(
    ctx: Context,
    visit: Visit,
    command: Command<TriggerFields>,
) -> Result<(StatusCode, Committed<TriggerWithSecret>)> {
    let spec = command.body.clone().applied_to(TriggerSpec::default());
    let saved = commands::create(&ctx, &command.origin, &spec, command.body.secret.as_deref()).await?;
    Ok((StatusCode::CREATED, with_secret(&ctx, saved, &visit).await?))
}

/// Change a trigger
///
/// From then on its work is yours.
#[utoipa::path(
    patch, path = "/api/triggers/{id}", tag = "Triggers",
    params(("id" = String, Path)),
    request_body = TriggerFields,
    responses((status = OK, body = OneTrigger)),
)]
async fn change_trigger(
    ctx: Context,
    Path(id): Path<TriggerId>,
    visit: Visit,
    command: Command<TriggerFields>,
) -> Result<Committed<OneTrigger>> {
    if command.body.secret.is_some() {
        return Err(ApiError::invalid(problem::secret_not_changed_here().about("secret")));
    }
    let edit = |old| command.body.clone().applied_to(old);
    let commit = commands::change(&ctx, &command.origin, &id, &edit, command.body.version.as_deref()).await?;
    let trigger = Trigger::at(&ctx, &id, commit.position, &visit).await?;
    Ok(Committed(commit.position, OneTrigger { ok: true, trigger }))
}

#[derive(Deserialize, ToSchema)]
struct NewTriggerSecret {
    /// Without it, Studio makes one.
    secret: Option<String>,
}

/// Replace a trigger's secret
#[utoipa::path(
    post, path = "/api/triggers/{id}/secret", tag = "Triggers",
    params(("id" = String, Path)),
    request_body = NewTriggerSecret,
    responses((status = OK, body = TriggerWithSecret)),
)]
async fn replace_trigger_secret(
    ctx: Context,
    Path(id): Path<TriggerId>,
    visit: Visit,
    command: Command<NewTriggerSecret>,
) -> Result<Committed<TriggerWithSecret>> {
    let saved = commands::replace_secret(&ctx, &command.origin, &id, command.body.secret.as_deref()).await?;
    with_secret(&ctx, saved, &visit).await
}

/// Delete a trigger
#[utoipa::path(
    delete, path = "/api/triggers/{id}", tag = "Triggers",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn delete_trigger(ctx: Context, Path(id): Path<TriggerId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(commands::delete(&ctx, &command.origin, &id).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
struct EventTypeList {
    ok: bool,
    types: Vec<&'static str>,
}

/// List the types of events that a trigger or a webhook can listen to
#[utoipa::path(
    get, path = "/api/event-types", tag = "Triggers",
    responses((status = OK, body = EventTypeList)),
)]
async fn list_event_types() -> Json<EventTypeList> {
    let mut types: Vec<_> = event_types::offered().collect();
    types.sort_unstable();
    Json(EventTypeList { ok: true, types })
}
