//! Templates for crews and missions.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Serialize;
use studio_domain::template::{self, Blueprint, Category, TemplateCommand};
use studio_domain::{Millis, TemplateId};
use studio_projections::templates::TemplateRow;
use studio_store::new_id;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path};
use crate::error::Result;
use crate::moment::{At, Moment};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_templates, create_template)).routes(routes!(delete_template))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum TemplateType {
    Crew,
    Conductor,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Template {
    id: TemplateId,
    #[serde(flatten)]
    blueprint: Blueprint,
    template_type: TemplateType,
    is_built_in: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_at: Option<Millis>,
}

impl From<TemplateRow> for Template {
    fn from(TemplateRow { id, blueprint, created_at, .. }: TemplateRow) -> Self {
        let template_type =
            if blueprint.category == Category::Conductor { TemplateType::Conductor } else { TemplateType::Crew };
        Self { id, blueprint, template_type, is_built_in: created_at.is_none(), created_at }
    }
}

#[derive(Serialize, ToSchema)]
struct TemplateList {
    ok: bool,
    templates: Vec<Template>,
}

/// List the built-in templates, and then the others with the newest first
#[utoipa::path(get, path = "/api/crews/templates", tag = "Crews", params(At), responses((status = OK, body = TemplateList)))]
async fn list_templates(State(app): State<App>, moment: Moment) -> Result<Json<TemplateList>> {
    let rows = moment.reader(&app).await?.templates().await?;
    Ok(Json(TemplateList { ok: true, templates: rows.into_iter().map(Template::from).collect() }))
}

#[derive(Serialize, ToSchema)]
struct OneTemplate {
    ok: bool,
    template: Template,
}

/// Create a template
///
/// Only `name`, `category` and `defaultMembers` are needed.
#[utoipa::path(post, path = "/api/crews/templates", tag = "Crews", request_body = Blueprint, responses((status = CREATED, body = OneTemplate)))]
async fn create_template(
    State(app): State<App>,
    command: Command<Blueprint>,
) -> Result<(StatusCode, Done<OneTemplate>)> {
    let stream = template::Template::stream(&TemplateId::new(format!("user-{}", new_id())))?;
    let commit = app.studio.store.execute(&command.origin, stream, TemplateCommand::Create(command.body)).await?;
    let row: Option<TemplateRow> = studio_projections::created(&commit)?;
    let template = row.ok_or_else(template::Template::not_found)?.into();
    Ok((StatusCode::CREATED, Done(commit.position, OneTemplate { ok: true, template })))
}

/// Delete a template
///
/// A built-in one is a 403.
#[utoipa::path(delete, path = "/api/crews/templates/{id}", tag = "Crews", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn delete_template(
    State(app): State<App>,
    Path(id): Path<TemplateId>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    let stream = template::Template::stream(&id)?;
    Ok(Done(app.studio.store.execute(&command.origin, stream, TemplateCommand::Delete).await?.position, OK))
}
