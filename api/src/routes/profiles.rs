//! Hermes's profiles.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use studio_domain::Position;
use studio_runtime::disk::profiles::{DEFAULT, Profiles};
use studio_runtime::disk::skills::Skills;
use studio_runtime::disk::{HermesHome, config, secrets};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Query};
use crate::error::Result;
use crate::wire::disk::when;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_profiles))
        .routes(routes!(read_profile))
        .routes(routes!(create_profile))
        .routes(routes!(rename_profile))
        .routes(routes!(activate_profile))
        .routes(routes!(delete_profile))
}

/// Hermes knows only lower case.
fn plain(name: &str) -> String {
    name.trim().to_lowercase()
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

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ProfileList {
    profiles: Vec<ProfileCard>,
    active_profile: String,
}

/// List the profiles, the active one first
#[utoipa::path(get, path = "/api/profiles/list", tag = "Profiles", responses((status = OK, body = ProfileList)))]
async fn list_profiles(State(app): State<App>) -> Result<Json<ProfileList>> {
    let list = app.studio.profiles(|all| {
        let active_profile = all.active();
        let card = |name: String| {
            let home = all.home(&name)?;
            let model = HermesHome::read(&home).model(None);
            Ok(ProfileCard {
                path: home.display().to_string(),
                active: name == active_profile,
                exists: true,
                model: model.name,
                provider: model.provider,
                skill_count: Skills::in_home(&home)?.list().len(),
                session_count: Profiles::session_count(&home),
                has_env: home.join(".env").is_file(),
                updated_at: home.join(config::FILE).metadata().and_then(|facts| facts.modified()).ok().map(when),
                name,
            })
        };
        let mut profiles = all.names().into_iter().map(card).collect::<std::io::Result<Vec<_>>>()?;
        profiles.sort_by_key(|card| !card.active);
        Ok(ProfileList { profiles, active_profile })
    });
    Ok(Json(list.await?))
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

async fn profile(app: &App, name: String) -> Result<OneProfile> {
    let read = app.studio.profiles(move |all| {
        let home = all.home(&name)?;
        let [env_path, sessions_dir, skills_dir] = [".env", "sessions", "skills"]
            .map(|part| Some(home.join(part)).filter(|path| path.exists()).map(|path| path.display().to_string()));
        let (path, active, config) =
            (home.display().to_string(), all.active() == name, secrets::masked(config::read(&home)?));
        Ok(Profile { name, path, active, config, has_env: env_path.is_some(), env_path, sessions_dir, skills_dir })
    });
    Ok(OneProfile { ok: true, profile: read.await? })
}

async fn saved(app: &App, position: Position, name: String) -> Result<Done<OneProfile>> {
    Ok(Done(position, profile(app, name).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ProfileQuery {
    /// `default` if left out.
    name: Option<String>,
}

/// Get a profile, with its config
#[utoipa::path(get, path = "/api/profiles/read", tag = "Profiles", params(ProfileQuery), responses((status = OK, body = OneProfile)))]
async fn read_profile(State(app): State<App>, Query(asked): Query<ProfileQuery>) -> Result<Json<OneProfile>> {
    Ok(Json(profile(&app, plain(asked.name.as_deref().unwrap_or(DEFAULT))).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewProfile {
    name: String,
    /// Copies its config, `SOUL.md` and keys, but not its gateway's address or its bots.
    clone_from: Option<String>,
    model: Option<String>,
    /// With another than its source's, a copy has none of that one's address, key or `api_mode`.
    provider: Option<String>,
    /// For a custom server.
    base_url: Option<String>,
}

/// Create a profile
#[utoipa::path(post, path = "/api/profiles/create", tag = "Profiles", request_body = NewProfile, responses((status = OK, body = OneProfile)))]
async fn create_profile(State(app): State<App>, command: Command<NewProfile>) -> Result<Done<OneProfile>> {
    let NewProfile { name, clone_from, model, provider, base_url } = command.body;
    let given = |(field, text): (&str, Option<String>)| {
        Some((field.to_owned(), json!(text.filter(|text| !text.trim().is_empty())?.trim())))
    };
    let model: serde_json::Map<_, _> =
        [("default", model), ("provider", provider), ("base_url", base_url)].into_iter().filter_map(given).collect();
    let (source, settings) = (
        clone_from.as_deref().map(plain).filter(|name| !name.is_empty()),
        if model.is_empty() { json!({}) } else { json!({ "model": model }) },
    );
    saved(
        &app,
        app.studio.create_profile(&command.origin, plain(&name), source, settings).await?.position,
        plain(&name),
    )
    .await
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
#[utoipa::path(post, path = "/api/profiles/rename", tag = "Profiles", request_body = ProfileRenaming, responses((status = OK, body = OneProfile)))]
async fn rename_profile(State(app): State<App>, command: Command<ProfileRenaming>) -> Result<Done<OneProfile>> {
    let (from, to) = (plain(&command.body.old_name), plain(&command.body.new_name));
    saved(&app, app.studio.rename_profile(&command.origin, from, to.clone()).await?.position, to).await
}

#[derive(Deserialize, ToSchema)]
struct ProfileName {
    name: String,
}

/// Make a profile the one that Hermes's command line and the file browser use
#[utoipa::path(post, path = "/api/profiles/activate", tag = "Profiles", request_body = ProfileName, responses((status = OK, body = Acknowledged)))]
async fn activate_profile(State(app): State<App>, command: Command<ProfileName>) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.activate_profile(&command.origin, plain(&command.body.name)).await?.position, OK))
}

/// Move a profile's folder to `trash` in the Hermes home
#[utoipa::path(post, path = "/api/profiles/delete", tag = "Profiles", request_body = ProfileName, responses((status = OK, body = Acknowledged)))]
async fn delete_profile(State(app): State<App>, command: Command<ProfileName>) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.delete_profile(&command.origin, plain(&command.body.name)).await?.position, OK))
}
