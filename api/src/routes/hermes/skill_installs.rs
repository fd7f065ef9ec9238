//! Looking at a skill's files, installing it, and removing it.

use axum::Json;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use studio_domain::hermes::host_events::{HostEvent, HostEventType};
use studio_domain::{Event, problem};
use studio_runtime::Context;
use studio_runtime::hermes::skills::{self, SkillSource};
use studio_runtime::host::hermes::skills::checked_id;
use utoipa::ToSchema;

use super::dto::skill::SkillSecurity;
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::Command;
use crate::http::extract::profile::{ProfileHome, ProfileParam};
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

/// The largest archive fits, as Base64.
const MAX_BODY: usize = 30 << 20;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(preview_skill => Admin))
        .routes(routes!(install_skill => Admin))
        .routes(routes!(uninstall_skill => Admin))
}

/// The first of `content`, `archive`, `githubUrl` and `skillId` that is given says where the skill comes from.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct InstallSkillBody {
    /// A whole `SKILL.md`.
    content: Option<String>,
    /// A ZIP or tar file, or a `SKILL.md`, in Base64.
    archive: Option<String>,
    /// A repository, or a folder in one.
    github_url: Option<String>,
    /// By itself, a skill on ClawHub.
    skill_id: Option<String>,
    source: Option<String>,
    /// The `hash` from the preview. If the files have changed since, the reply is 409.
    hash: Option<String>,
    /// Takes the place of an installed skill with the same name.
    replace: Option<bool>,
}

impl InstallSkillBody {
    /// Where the skill comes from, and the reply's name for that.
    fn source(&self) -> Result<(SkillSource, &'static str)> {
        let id = self.skill_id.as_deref().map(checked_id).transpose().map_err(studio_runtime::Error::from)?;
        Ok(match (&self.content, &self.archive, &self.github_url, id) {
            (Some(text), ..) => (SkillSource::Editor(text.clone()), "editor"),
            (_, Some(archive), ..) => {
                let bytes = BASE64_STANDARD
                    .decode(archive.trim())
                    .map_err(|_| ApiError::invalid(problem::archive_not_base64()))?;
                (SkillSource::Archive(bytes), "upload")
            }
            (_, _, Some(address), id) => {
                let skill = id.and_then(|id| id.rsplit('/').next().map(str::to_owned));
                (SkillSource::GitHub { address: address.clone(), skill }, "github")
            }
            (.., None) => return Err(ApiError::invalid(problem::is_required("skillId"))),
            _ if matches!(self.source.as_deref(), Some("skillsmp" | "skills-sh")) => {
                return Err(ApiError::invalid(problem::required_for_source("githubUrl")));
            }
            (.., Some(id)) => (SkillSource::ClawHub(id), "clawhub"),
        })
    }
}

#[derive(Serialize, ToSchema)]
struct PreviewedFile {
    path: String,
    size: usize,
    executable: bool,
    /// Null if it is not text.
    #[schema(required)]
    text: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SkillPreview {
    ok: bool,
    name: String,
    description: String,
    hash: String,
    files: Vec<PreviewedFile>,
    security: SkillSecurity,
    /// A skill of this name is there already.
    installed: bool,
}

/// Fetch a skill and show its files, without installing it
#[utoipa::path(
    post, path = "/api/skills/preview", tag = "Skills",
    params(ProfileParam),
    request_body = InstallSkillBody,
    responses((status = OK, body = SkillPreview)),
)]
async fn preview_skill(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    command: Command<InstallSkillBody, MAX_BODY>,
) -> Result<Json<SkillPreview>> {
    let (source, _) = command.body.source()?;
    let preview = skills::preview(&ctx, &home, source).await?;
    let files = preview.files.into_iter().map(|file| PreviewedFile {
        path: file.path,
        size: file.size,
        executable: file.is_executable,
        text: file.text,
    });
    Ok(Json(SkillPreview {
        ok: true,
        name: preview.name,
        description: preview.description,
        hash: preview.hash,
        files: files.collect(),
        security: preview.risk.into(),
        installed: preview.is_installed,
    }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SkillInstalled {
    ok: bool,
    installed: bool,
    /// The `skillId` of the request, or else `id`.
    skill_id: String,
    /// Its folder within `skills`.
    id: String,
    /// `github`, `clawhub`, `upload` or `editor`.
    method: &'static str,
    hash: String,
    /// Always false, because the next session picks the skill up.
    needs_restart: bool,
}

/// Install a skill, whole or not at all
#[utoipa::path(
    post, path = "/api/skills/install", tag = "Skills",
    params(ProfileParam),
    request_body = InstallSkillBody,
    responses((status = OK, body = SkillInstalled)),
)]
async fn install_skill(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    command: Command<InstallSkillBody, MAX_BODY>,
) -> Result<Committed<SkillInstalled>> {
    let (source, method) = command.body.source()?;
    let InstallSkillBody { skill_id, hash, replace, .. } = command.body;
    let commit = skills::install(&ctx, &command.origin, &home, source, hash.as_deref(), replace == Some(true)).await?;
    let Some(Ok(Event::Host(HostEvent::SkillInstalled { skill, hash, .. }))) =
        commit.find(HostEventType::SkillInstalled).map(|entry| entry.event())
    else {
        return Err(ApiError::Internal("an install left no event".into()));
    };
    let skill_id = skill_id.unwrap_or_else(|| skill.clone());
    Ok(Committed(
        commit.position,
        SkillInstalled { ok: true, installed: true, skill_id, id: skill, method, hash, needs_restart: false },
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UninstallSkillBody {
    #[serde(default)]
    skill_id: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SkillUninstalled {
    ok: bool,
    uninstalled: bool,
    skill_id: String,
}

/// Remove a skill's files
#[utoipa::path(
    post, path = "/api/skills/uninstall", tag = "Skills",
    params(ProfileParam),
    request_body = UninstallSkillBody,
    responses((status = OK, body = SkillUninstalled)),
)]
async fn uninstall_skill(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    command: Command<UninstallSkillBody>,
) -> Result<Committed<SkillUninstalled>> {
    let commit = skills::uninstall(&ctx, &command.origin, &home, command.body.skill_id.clone()).await?;
    Ok(Committed(commit.position, SkillUninstalled { ok: true, uninstalled: true, skill_id: command.body.skill_id }))
}
