//! Listing skills, installed and on offer, and switching them.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_runtime::disk::secrets::mask;
use studio_runtime::disk::skills::{self, Skills};
use studio_runtime::host::Home;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Done, Query};
use crate::error::{ApiError, Result};
use crate::home::{InHome, InProfile};
use crate::wire::skill::{CATEGORIES, Skill, SkillRegistry};

const OFFERS: usize = 50;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_skills, toggle_skill))
        .routes(routes!(read_skill_file))
        .routes(routes!(search_hub))
        .routes(routes!(get_skill_settings, change_skill_settings, switch_skill))
}

async fn local(home: &Home) -> Result<Vec<skills::Skill>> {
    Ok(home.look(|home| Ok(Skills::in_home(&home.folder)?.list())).await?)
}

async fn offered(app: &App, home: &Home, registry: SkillRegistry, words: &str, limit: usize) -> Result<Vec<Skill>> {
    let (offers, local) = (app.studio.search_skills(registry.into(), words, limit).await?, local(home).await?);
    Ok(offers.into_iter().map(|offer| Skill::offered(offer, registry, &local)).collect())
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
struct Browsing {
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

/// Only those that are shown, as it reads their files.
fn scanned(mut shown: Vec<Skill>, home: &Home) -> std::io::Result<Vec<Skill>> {
    for found in Skills::in_home(&home.folder)?.list() {
        if let Some(skill) = shown.iter_mut().find(|skill| skill.id == found.id) {
            skill.add_files_of(&found);
        }
    }
    Ok(shown)
}

/// List skills
#[utoipa::path(get, path = "/api/skills", tag = "Skills", params(Browsing, InProfile), responses((status = OK, body = SkillList)))]
async fn list_skills(
    State(app): State<App>,
    InHome(home): InHome,
    Query(asked): Query<Browsing>,
) -> Result<Json<SkillList>> {
    let (tab, words) = (asked.tab.unwrap_or_default(), asked.search.unwrap_or_default());
    let mut skills = match tab {
        SkillTab::Installed => {
            let mut origins = app.studio.skill_origins(&home).await?;
            let describe = |skill| {
                let mut skill = Skill::installed(skill);
                (skill.installed_from, skill.hash) = origins.remove(&skill.id).unzip();
                skill
            };
            local(&home).await?.into_iter().map(describe).collect()
        }
        SkillTab::Marketplace => {
            offered(&app, &home, asked.source.unwrap_or(SkillRegistry::Clawhub), &words, OFFERS).await?
        }
        SkillTab::Featured => offered(&app, &home, SkillRegistry::Clawhub, "", OFFERS).await?,
    };
    let category = asked.category.filter(|category| category != "All");
    skills.retain(|skill| {
        (matches!(tab, SkillTab::Marketplace) || skill.mentions(&words))
            && category.as_ref().is_none_or(|category| category == skill.category)
    });
    skills.retain(|skill| asked.id.as_ref().is_none_or(|id| *id == skill.id));
    if let Some(order) = asked.sort {
        skills.sort_by_cached_key(|skill| {
            (matches!(order, SkillOrder::Category).then_some(skill.category), skill.name.to_lowercase())
        });
    }
    let (total, page, limit) = (skills.len(), asked.page.unwrap_or(1).max(1), asked.limit.unwrap_or(30).clamp(1, 60));
    let mut skills: Vec<_> = skills.into_iter().skip((page - 1).saturating_mul(limit)).take(limit).collect();
    if matches!(tab, SkillTab::Installed) {
        skills = home.look(|home| scanned(skills, home)).await?;
    }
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
struct InSkill {
    skill_id: String,
    /// Within the skill's folder. `SKILL.md` by default.
    path: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SkillText {
    ok: bool,
    /// From the home, as revisions and `/api/memory/write` name it.
    path: String,
    content: String,
    version: String,
}

/// Read one of an installed skill's files
#[utoipa::path(get, path = "/api/skills/file", tag = "Skills", params(InSkill, InProfile), responses((status = OK, body = SkillText)))]
async fn read_skill_file(InHome(home): InHome, Query(asked): Query<InSkill>) -> Result<Json<SkillText>> {
    let read = home.look(move |home| {
        let (path, text) =
            Skills::in_home(&home.folder)?.read(&asked.skill_id, asked.path.as_deref().unwrap_or(skills::MANIFEST))?;
        Ok(SkillText { ok: true, path, content: text.content, version: text.version })
    });
    Ok(Json(read.await?))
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
#[utoipa::path(post, path = "/api/skills", tag = "Skills", params(InProfile), request_body = SkillSwitch, responses((status = OK, body = SkillSwitched)))]
async fn toggle_skill(app: State<App>, home: InHome, command: Command<SkillSwitch>) -> Result<Done<SkillSwitched>> {
    match command.body.action.as_deref() {
        Some("toggle") => switch_skill(app, home, command).await,
        _ => Err(ApiError::invalid("action must be toggle")),
    }
}

/// The same as `POST /api/skills`, without `action`
#[utoipa::path(post, path = "/api/skills/settings", tag = "Skills", params(InProfile), request_body = SkillSwitch, responses((status = OK, body = SkillSwitched)))]
async fn switch_skill(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<SkillSwitch>,
) -> Result<Done<SkillSwitched>> {
    let SkillSwitch { skill_id, enabled, .. } = command.body;
    let commit = app.studio.switch_skill(&command.origin, &home, skill_id.clone(), enabled).await?;
    Ok(Done(commit.position, SkillSwitched { ok: true, skill_id, enabled }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HubSearch {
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
#[utoipa::path(get, path = "/api/skills/hub-search", tag = "Skills", params(HubSearch, InProfile), responses((status = OK, body = HubResults)))]
async fn search_hub(State(app): State<App>, InHome(home): InHome, Query(asked): Query<HubSearch>) -> Result<Response> {
    let (registry, words) = (asked.source.unwrap_or(SkillRegistry::Skillsmp), asked.q.unwrap_or_default());
    let none = |why: &str| Ok(Json(HubResults { results: Vec::new(), source: why.into() }).into_response());
    if words.trim().is_empty() {
        return none("idle");
    } else if registry == SkillRegistry::Skillsmp && app.studio.skillsmp_key().await?.is_none() {
        return none("no-api-key");
    }
    match offered(&app, &home, registry, &words, asked.limit.unwrap_or(20).clamp(1, OFFERS)).await {
        Ok(mut results) => {
            results.retain(|skill| {
                asked.category.as_ref().is_none_or(|category| category == "All" || category == skill.category)
            });
            if results.is_empty() {
                none("empty")
            } else {
                Ok(Json(HubResults { results, source: json!(registry) }).into_response())
            }
        }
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
async fn get_skill_settings(State(app): State<App>) -> Result<Json<SkillSettings>> {
    let key = app.studio.skillsmp_key().await?;
    Ok(Json(SkillSettings {
        ok: true,
        skillsmp_api_key_set: key.is_some(),
        skillsmp_api_key_masked: key.as_deref().map(mask).unwrap_or_default(),
        skillsmp_api_key_from_env: app.studio.config.skillsmp_key.is_some(),
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SkillKey {
    /// Empty to clear it.
    skillsmp_api_key: String,
}

/// Set the key for skillsmp
#[utoipa::path(patch, path = "/api/skills/settings", tag = "Skills", request_body = SkillKey, responses((status = OK, body = SkillSettings)))]
async fn change_skill_settings(app: State<App>, command: Command<SkillKey>) -> Result<Done<SkillSettings>> {
    let commit = app.studio.set_skillsmp_key(&command.origin, &command.body.skillsmp_api_key).await?;
    Ok(Done(commit.position, get_skill_settings(app).await?.0))
}
