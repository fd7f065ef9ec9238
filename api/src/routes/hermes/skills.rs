//! Listing skills, installed and on offer, and switching them.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::problem;
use studio_runtime::hermes::homes::Home;
use studio_runtime::hermes::skill_catalog::{self, CATEGORIES, MAX_OFFERS, SkillQuery};
use studio_runtime::host::hermes::secrets::mask;
use studio_runtime::{Context, hermes};
use utoipa::{IntoParams, ToSchema};

use super::dto::skill::{Skill, SkillRegistry};
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::Command;
use crate::http::extract::profile::{ProfileHome, ProfileParam};
use crate::http::extract::query::Query;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_skills => Read, toggle_skill => Admin))
        .routes(routes!(read_skill_file => Read))
        .routes(routes!(search_hub => Admin))
        .routes(routes!(get_skill_settings => Admin, change_skill_settings => Admin, switch_skill => Admin))
}

async fn offered(
    ctx: &Context,
    home: &Home,
    registry: SkillRegistry,
    search: &str,
    count: usize,
    query: SkillQuery,
) -> Result<(Vec<Skill>, usize)> {
    let page = skill_catalog::offered(ctx, home, registry.into(), search, count, query).await?;
    Ok((page.skills.into_iter().map(|skill| Skill::offered(skill, registry)).collect(), page.total))
}

/// 1.20's clients send the category `All` for no filter.
fn category_filter(category: Option<String>) -> Option<String> {
    category.filter(|category| category != "All")
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum SkillTab {
    #[default]
    Installed,
    Marketplace,
    /// The most downloaded on ClawHub.
    Featured,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum SkillOrder {
    Name,
    Category,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SkillListQuery {
    #[param(inline)]
    tab: Option<SkillTab>,
    search: Option<String>,
    /// Only the one with this id.
    id: Option<String>,
    /// The registry of the `marketplace`. ClawHub by default.
    #[param(inline)]
    source: Option<SkillRegistry>,
    category: Option<String>,
    /// Without it, offers stay in their registry's order.
    #[param(inline)]
    sort: Option<SkillOrder>,
    page: Option<usize>,
    /// 30 by default, and 60 at most.
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct SkillList {
    skills: Vec<Skill>,
    total: usize,
    page: usize,
    categories: Vec<&'static str>,
}

/// List skills
#[utoipa::path(
    get, path = "/api/skills", tag = "Skills",
    params(SkillListQuery, ProfileParam),
    responses((status = OK, body = SkillList)),
)]
async fn list_skills(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    Query(request): Query<SkillListQuery>,
) -> Result<Json<SkillList>> {
    let page = request.page.unwrap_or(1).max(1);
    let limit = request.limit.unwrap_or(30).clamp(1, 60);
    let mut query = SkillQuery {
        words: request.search.unwrap_or_default(),
        category: category_filter(request.category),
        id: request.id,
        order: request.sort.map(|order| match order {
            SkillOrder::Name => skill_catalog::SkillOrder::Name,
            SkillOrder::Category => skill_catalog::SkillOrder::Category,
        }),
        offset: (page - 1).saturating_mul(limit),
        limit: Some(limit),
    };
    let (skills, total) = match request.tab.unwrap_or_default() {
        SkillTab::Installed => {
            let installed = skill_catalog::installed(&ctx, &home, query).await?;
            (installed.skills.into_iter().map(Skill::installed).collect(), installed.total)
        }
        SkillTab::Marketplace => {
            // The registry does the searching.
            let search = std::mem::take(&mut query.words);
            offered(&ctx, &home, request.source.unwrap_or(SkillRegistry::Clawhub), &search, MAX_OFFERS, query).await?
        }
        SkillTab::Featured => offered(&ctx, &home, SkillRegistry::Clawhub, "", MAX_OFFERS, query).await?,
    };
    Ok(Json(SkillList {
        skills,
        total,
        page,
        categories: ["All"].into_iter().chain(CATEGORIES.map(|(name, _)| name)).collect(),
    }))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct SkillFileQuery {
    skill_id: String,
    /// Within the skill's folder. `SKILL.md` by default.
    path: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SkillText {
    ok: bool,
    /// The file's path in the home, as revisions and `/api/memory/write` name it.
    path: String,
    content: String,
    version: String,
}

/// Read one of an installed skill's files
#[utoipa::path(
    get, path = "/api/skills/file", tag = "Skills",
    params(SkillFileQuery, ProfileParam),
    responses((status = OK, body = SkillText)),
)]
async fn read_skill_file(
    ProfileHome(home): ProfileHome,
    Query(request): Query<SkillFileQuery>,
) -> Result<Json<SkillText>> {
    let (path, text) = hermes::skills::read_file(&home, request.skill_id, request.path).await?;
    Ok(Json(SkillText { ok: true, path, content: text.content, version: text.version }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SkillSwitch {
    /// `toggle`.
    action: Option<String>,
    #[serde(default)]
    skill_id: String,
    enabled: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SkillSwitched {
    ok: bool,
    skill_id: String,
    enabled: bool,
}

/// Enable or disable a skill in Hermes's config
///
/// It needs no restart.
#[utoipa::path(
    post, path = "/api/skills", tag = "Skills",
    params(ProfileParam),
    request_body = SkillSwitch,
    responses((status = OK, body = SkillSwitched)),
)]
async fn toggle_skill(
    ctx: Context,
    home: ProfileHome,
    command: Command<SkillSwitch>,
) -> Result<Committed<SkillSwitched>> {
    match command.body.action.as_deref() {
        Some("toggle") => switch_skill(ctx, home, command).await,
        _ => Err(ApiError::invalid(problem::action_not_toggle())),
    }
}

/// The same as `POST /api/skills`, without `action`
#[utoipa::path(
    post, path = "/api/skills/settings", tag = "Skills",
    params(ProfileParam),
    request_body = SkillSwitch,
    responses((status = OK, body = SkillSwitched)),
)]
async fn switch_skill(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    command: Command<SkillSwitch>,
) -> Result<Committed<SkillSwitched>> {
    let SkillSwitch { skill_id, enabled, .. } = command.body;
    let commit = hermes::skills::set_enabled(&ctx, &command.origin, &home, skill_id.clone(), enabled).await?;
    Ok(Committed(commit.position, SkillSwitched { ok: true, skill_id, enabled }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HubSearchQuery {
    q: Option<String>,
    /// skillsmp by default.
    #[param(inline)]
    source: Option<SkillRegistry>,
    category: Option<String>,
    /// 20 by default, and 50 at most.
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct HubResults {
    results: Vec<Skill>,
    /// The registry, or `idle`, `no-api-key` or `empty`.
    #[schema(value_type = String)]
    source: serde_json::Value,
}

/// Search a registry
///
/// If it fails, the reply is 500 with `source: "error"`.
#[utoipa::path(
    get, path = "/api/skills/hub-search", tag = "Skills",
    params(HubSearchQuery, ProfileParam),
    responses((status = OK, body = HubResults)),
)]
async fn search_hub(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    Query(request): Query<HubSearchQuery>,
) -> Result<Response> {
    let registry = request.source.unwrap_or(SkillRegistry::Skillsmp);
    let words = request.q.unwrap_or_default();
    let no_results = |why: &str| Ok(Json(HubResults { results: Vec::new(), source: why.into() }).into_response());
    if words.trim().is_empty() {
        return no_results("idle");
    } else if registry == SkillRegistry::Skillsmp && hermes::skills::skillsmp_key(&ctx).await?.is_none() {
        return no_results("no-api-key");
    }
    let count = request.limit.unwrap_or(20).clamp(1, MAX_OFFERS);
    let query = SkillQuery { category: category_filter(request.category), ..SkillQuery::default() };
    match offered(&ctx, &home, registry, &words, count, query).await {
        Ok((results, _)) if results.is_empty() => no_results("empty"),
        Ok((results, _)) => Ok(Json(HubResults { results, source: json!(registry) }).into_response()),
        Err(error) => {
            let failure = json!({ "ok": false, "error": error.to_string(), "results": [], "source": "error" });
            Ok((StatusCode::INTERNAL_SERVER_ERROR, Json(failure)).into_response())
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SkillSettings {
    ok: bool,
    skillsmp_api_key_set: bool,
    skillsmp_api_key_masked: String,
    skillsmp_api_key_from_env: bool,
}

/// Whether there is a key for skillsmp
#[utoipa::path(get, path = "/api/skills/settings", tag = "Skills", responses((status = OK, body = SkillSettings)))]
async fn get_skill_settings(ctx: Context) -> Result<Json<SkillSettings>> {
    let key = hermes::skills::skillsmp_key(&ctx).await?;
    Ok(Json(SkillSettings {
        ok: true,
        skillsmp_api_key_set: key.is_some(),
        skillsmp_api_key_masked: key.as_deref().map(mask).unwrap_or_default(),
        skillsmp_api_key_from_env: ctx.config().skillsmp_key.is_some(),
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SkillKey {
    /// Empty to clear it.
    skillsmp_api_key: String,
}

/// Set the key for skillsmp
#[utoipa::path(
    patch, path = "/api/skills/settings", tag = "Skills",
    request_body = SkillKey,
    responses((status = OK, body = SkillSettings)),
)]
async fn change_skill_settings(ctx: Context, command: Command<SkillKey>) -> Result<Committed<SkillSettings>> {
    let commit = hermes::skills::set_skillsmp_key(&ctx, &command.origin, &command.body.skillsmp_api_key).await?;
    Ok(Committed(commit.position, get_skill_settings(ctx).await?.0))
}
