//! Hermes's profiles.

use std::path::PathBuf;

use axum::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_runtime::Context;
use studio_runtime::hermes::profiles;
use studio_runtime::hermes::profiles::ProfileSummary;
use studio_runtime::host::hermes::profiles::DEFAULT;
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::query::Query;
use crate::http::format::iso_system_time;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_profiles => Read))
        .routes(routes!(read_profile => Admin))
        .routes(routes!(create_profile => Admin))
        .routes(routes!(rename_profile => Admin))
        .routes(routes!(activate_profile => Admin))
        .routes(routes!(delete_profile => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ProfileCard {
    name: String,
    path: String,
    active: bool,
    exists: bool,
    model: Option<String>,
    provider: Option<String>,
    skill_count: usize,
    /// Null if Hermes's database cannot be read.
    #[schema(required)]
    session_count: Option<u64>,
    has_env: bool,
    updated_at: Option<String>,
}

impl From<ProfileSummary> for ProfileCard {
    fn from(summary: ProfileSummary) -> Self {
        Self {
            name: summary.name,
            path: summary.folder.display().to_string(),
            active: summary.is_active,
            exists: true,
            model: summary.model,
            provider: summary.provider,
            skill_count: summary.skill_count,
            session_count: summary.session_count,
            has_env: summary.has_env,
            updated_at: summary.config_modified.map(iso_system_time),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ProfileList {
    profiles: Vec<ProfileCard>,
    active_profile: String,
}

/// List the profiles, the active one first
#[utoipa::path(get, path = "/api/profiles/list", tag = "Profiles", responses((status = OK, body = ProfileList)))]
async fn list_profiles(ctx: Context) -> Result<Json<ProfileList>> {
    let (summaries, active_profile) = profiles::list(&ctx).await?;
    Ok(Json(ProfileList { profiles: summaries.into_iter().map(ProfileCard::from).collect(), active_profile }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Profile {
    name: String,
    path: String,
    active: bool,
    /// With its secrets masked.
    #[schema(value_type = Object)]
    config: Value,
    has_env: bool,
    env_path: Option<String>,
    sessions_dir: Option<String>,
    skills_dir: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct OneProfile {
    ok: bool,
    profile: Profile,
}

async fn profile_reply(ctx: &Context, name: &str) -> Result<OneProfile> {
    let details = profiles::details(ctx, name).await?;
    let text = |path: PathBuf| path.display().to_string();
    let profile = Profile {
        name: details.name,
        path: text(details.folder),
        active: details.is_active,
        config: details.masked_config,
        has_env: details.env_file.is_some(),
        env_path: details.env_file.map(text),
        sessions_dir: details.sessions_folder.map(text),
        skills_dir: details.skills_folder.map(text),
    };
    Ok(OneProfile { ok: true, profile })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ProfileQuery {
    /// `default` if left out.
    name: Option<String>,
}

/// Get a profile, with its config
#[utoipa::path(
    get, path = "/api/profiles/read", tag = "Profiles",
    params(ProfileQuery),
    responses((status = OK, body = OneProfile)),
)]
async fn read_profile(ctx: Context, Query(request): Query<ProfileQuery>) -> Result<Json<OneProfile>> {
    Ok(Json(profile_reply(&ctx, request.name.as_deref().unwrap_or(DEFAULT)).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewProfile {
    name: String,
    /// The profile to copy. Its config, `SOUL.md` and keys are copied, but not its gateway's address or its bots.
    clone_from: Option<String>,
    model: Option<String>,
    /// If a copy gets a different provider from its source, the source's address, key and `api_mode` are not copied.
    provider: Option<String>,
    /// For a custom server.
    base_url: Option<String>,
}

/// Create a profile
#[utoipa::path(
    post, path = "/api/profiles/create", tag = "Profiles",
    request_body = NewProfile,
    responses((status = OK, body = OneProfile)),
)]
async fn create_profile(ctx: Context, command: Command<NewProfile>) -> Result<Committed<OneProfile>> {
    let NewProfile { name, clone_from, model, provider, base_url } = command.body;
    let profile = profiles::NewProfile { name: name.clone(), copy_of: clone_from, model, provider, base_url };
    let commit = profiles::create(&ctx, &command.origin, profile).await?;
    Ok(Committed(commit.position, profile_reply(&ctx, &name).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ProfileRenaming {
    old_name: String,
    new_name: String,
}

/// Rename a profile
///
/// Sessions that had it must choose it again.
#[utoipa::path(
    post, path = "/api/profiles/rename", tag = "Profiles",
    request_body = ProfileRenaming,
    responses((status = OK, body = OneProfile)),
)]
async fn rename_profile(ctx: Context, command: Command<ProfileRenaming>) -> Result<Committed<OneProfile>> {
    let ProfileRenaming { old_name, new_name } = command.body;
    let commit = profiles::rename(&ctx, &command.origin, &old_name, &new_name).await?;
    Ok(Committed(commit.position, profile_reply(&ctx, &new_name).await?))
}

#[derive(Deserialize, ToSchema)]
struct ProfileName {
    name: String,
}

/// Make a profile the one that Hermes's command line and the file browser use
#[utoipa::path(
    post, path = "/api/profiles/activate", tag = "Profiles",
    request_body = ProfileName,
    responses((status = OK, body = Acknowledged)),
)]
async fn activate_profile(ctx: Context, command: Command<ProfileName>) -> Result<Committed<Acknowledged>> {
    Ok(Committed(profiles::activate(&ctx, &command.origin, &command.body.name).await?.position, OK))
}

/// Move a profile's folder to `trash` in the Hermes home
#[utoipa::path(
    post, path = "/api/profiles/delete", tag = "Profiles",
    request_body = ProfileName,
    responses((status = OK, body = Acknowledged)),
)]
async fn delete_profile(ctx: Context, command: Command<ProfileName>) -> Result<Committed<Acknowledged>> {
    Ok(Committed(profiles::delete(&ctx, &command.origin, &command.body.name).await?.position, OK))
}
