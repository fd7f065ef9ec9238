//! Templates for crews and missions.

use axum::Json;
use axum::http::StatusCode;
use serde::Serialize;
use studio_domain::teams::template::{self, Category, TemplateSpec};
use studio_domain::{Millis, TemplateId};
use studio_projections::teams::templates::TemplateRow;
use studio_runtime::Context;
use studio_runtime::teams::templates;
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
        .routes(routes!(list_templates => Read, create_template => Admin))
        .routes(routes!(delete_template => Admin))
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
    spec: TemplateSpec,
    template_type: TemplateType,
    is_built_in: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_at: Option<Millis>,
}

impl From<TemplateRow> for Template {
    fn from(TemplateRow { id, spec, created_at, .. }: TemplateRow) -> Self {
        let template_type =
            if spec.category == Category::Conductor { TemplateType::Conductor } else { TemplateType::Crew };
        Self { id, spec, template_type, is_built_in: created_at.is_none(), created_at }
    }
}

#[derive(Serialize, ToSchema)]
struct TemplateList {
    ok: bool,
    templates: Vec<Template>,
}

/// List the built-in templates, and then the others with the newest first
#[utoipa::path(
    get, path = "/api/crews/templates", tag = "Crews",
    params(AsOfQuery),
    responses((status = OK, body = TemplateList)),
)]
async fn list_templates(ctx: Context, as_of: AsOf) -> Result<Json<TemplateList>> {
    let rows = as_of.reader(&ctx).await?.templates().await?;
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
#[utoipa::path(
    post, path = "/api/crews/templates", tag = "Crews",
    request_body = TemplateSpec,
    responses((status = CREATED, body = OneTemplate)),
)]
async fn create_template(ctx: Context, command: Command<TemplateSpec>) -> Result<(StatusCode, Committed<OneTemplate>)> {
    let commit = templates::create(&ctx, &command.origin, command.body).await?;
    let row: Option<TemplateRow> = studio_projections::row_from_commit(&commit)?;
    let template = row.ok_or_else(template::Template::not_found)?.into();
    Ok((StatusCode::CREATED, Committed(commit.position, OneTemplate { ok: true, template })))
}

/// Delete a template
///
/// A built-in one is a 403.
#[utoipa::path(
    delete, path = "/api/crews/templates/{id}", tag = "Crews",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn delete_template(
    ctx: Context,
    Path(id): Path<TemplateId>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(templates::delete(&ctx, &command.origin, &id).await?.position, OK))
}
