//! Looking at a skill's files, installing it, and removing it.

use axum::Json;
use axum::extract::State;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use studio_runtime::decode_text;
use studio_runtime::disk::skills::{MANIFEST, Skills, checked_id};
use studio_runtime::host::SkillSource;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Done};
use crate::error::{ApiError, Result};
use crate::home::{InHome, InProfile};
use crate::wire::skill::SkillSecurity;

/// The largest archive fits, as Base64.
const MAX_BODY: usize = 30 << 20;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(preview_skill)).routes(routes!(install_skill)).routes(routes!(uninstall_skill))
}

/// One of `content`, `archive`, `githubUrl` and `skillId` says where it comes from, the earlier first.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct WantedSkill {
    /// A whole `SKILL.md`.
    content: Option<String>,
    /// A ZIP or tar file, or a `SKILL.md`, in Base64.
    archive: Option<String>,
    /// A repository, or a folder in one.
    github_url: Option<String>,
    /// By itself, a skill on ClawHub.
    skill_id: Option<String>,
    source: Option<String>,
    /// From the preview. If the files are others by now, the reply is 409.
    hash: Option<String>,
    /// Takes the place of an installed skill with the same name.
    replace: Option<bool>,
}

impl WantedSkill {
    fn source(&self) -> Result<(SkillSource, &'static str)> {
        let id = self.skill_id.as_deref().map(checked_id).transpose().map_err(studio_runtime::Error::from)?;
        Ok(match (&self.content, &self.archive, &self.github_url, id) {
            (Some(text), ..) => (SkillSource::Editor(text.clone()), "editor"),
            (_, Some(archive), ..) => {
                let bytes =
                    BASE64_STANDARD.decode(archive.trim()).map_err(|_| ApiError::invalid("archive is not Base64"))?;
                (SkillSource::Archive(bytes), "upload")
            }
            (_, _, Some(address), id) => {
                let skill = id.and_then(|id| id.rsplit('/').next().map(str::to_owned));
                (SkillSource::GitHub { address: address.clone(), skill }, "github")
            }
            (.., None) => return Err(ApiError::invalid("skillId is required")),
            _ if matches!(self.source.as_deref(), Some("skillsmp" | "skills-sh")) => {
                return Err(ApiError::invalid("githubUrl is required for this source"));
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
#[utoipa::path(post, path = "/api/skills/preview", tag = "Skills", params(InProfile), request_body = WantedSkill, responses((status = OK, body = SkillPreview)))]
async fn preview_skill(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<WantedSkill, MAX_BODY>,
) -> Result<Json<SkillPreview>> {
    let bundle = app.studio.fetch_skill(command.body.source()?.0).await?;
    let preview = home.look(move |home| {
        let (manifest, hash) = (bundle.manifest()?, bundle.hash());
        let (name, description) = (manifest.name().unwrap_or_default(), manifest.description());
        let mut files: Vec<_> = (bundle.files.into_iter())
            .map(|(path, file)| PreviewedFile {
                path,
                size: file.bytes.len(),
                executable: file.is_executable,
                text: decode_text(&file.bytes),
            })
            .collect();
        files.sort_by_key(|file| file.path != MANIFEST);
        let security =
            SkillSecurity::of(&files.iter().filter_map(|file| file.text.as_deref()).collect::<Vec<_>>().join("\n"));
        let installed = Skills::in_home(&home.folder)?.list().iter().any(|skill| skill.name() == name);
        Ok(SkillPreview { ok: true, name, description, hash, files, security, installed })
    });
    Ok(Json(preview.await?))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SkillInstalled {
    ok: bool,
    installed: bool,
    /// As it was asked for, or else `id`.
    skill_id: String,
    /// Its folder within `skills`.
    id: String,
    /// `github`, `clawhub`, `upload` or `editor`.
    method: &'static str,
    hash: String,
    /// Always false: the next session is told of it.
    needs_restart: bool,
}

/// Install a skill, whole or not at all
#[utoipa::path(post, path = "/api/skills/install", tag = "Skills", params(InProfile), request_body = WantedSkill, responses((status = OK, body = SkillInstalled)))]
async fn install_skill(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<WantedSkill, MAX_BODY>,
) -> Result<Done<SkillInstalled>> {
    let ((source, method), WantedSkill { skill_id, hash, replace, .. }) = (command.body.source()?, command.body);
    let commit =
        app.studio.install_skill(&command.origin, &home, source, hash.as_deref(), replace == Some(true)).await?;
    let Some(Ok(studio_domain::Event::Host(studio_domain::host::HostEvent::SkillInstalled { skill, hash, .. }))) =
        commit.find("skill.installed").map(|entry| entry.event())
    else {
        return Err(ApiError::Internal("an install left no event".into()));
    };
    let skill_id = skill_id.unwrap_or_else(|| skill.clone());
    Ok(Done(
        commit.position,
        SkillInstalled { ok: true, installed: true, skill_id, id: skill, method, hash, needs_restart: false },
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UnwantedSkill {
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
#[utoipa::path(post, path = "/api/skills/uninstall", tag = "Skills", params(InProfile), request_body = UnwantedSkill, responses((status = OK, body = SkillUninstalled)))]
async fn uninstall_skill(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<UnwantedSkill>,
) -> Result<Done<SkillUninstalled>> {
    let commit = app.studio.uninstall_skill(&command.origin, &home, command.body.skill_id.clone()).await?;
    Ok(Done(commit.position, SkillUninstalled { ok: true, uninstalled: true, skill_id: command.body.skill_id }))
}
