//! Finding skills in registries, and installing, switching and removing them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use studio_domain::backends::settings::{Secret, Settings};
use studio_domain::hermes::host_events::{HostEvent, HostEventType};
use studio_domain::{CommandError, problem};
use studio_host::fs::root::Text;
use studio_host::fs::text::decode;
use studio_host::hermes::skills::{Bundle, MANIFEST, Registry, RegistrySkill, Skills};
use studio_store::{Change, CommandOrigin, Commit};

use super::homes::Home;
use super::skill_catalog::SkillRisk;
use crate::backends::settings::{check_token, non_empty, put_secret};
use crate::effects::{self, EffectResult, run_blocking};
use crate::{Context, Error, Result};

/// The registries allow few requests, so a search's results are kept this long.
const CACHE_LIFETIME: Duration = Duration::from_secs(600);

pub(crate) type RegistryCache = HashMap<(Registry, String, usize), (Instant, Vec<RegistrySkill>)>;

#[derive(Clone)]
pub enum SkillSource {
    ClawHub(String),
    /// `skill` names the skill if the address is that of a whole repository.
    GitHub {
        address: String,
        skill: Option<String>,
    },
    Archive(Vec<u8>),
    /// The text of its `SKILL.md`.
    Editor(String),
}

impl SkillSource {
    fn name(&self) -> String {
        match self {
            Self::ClawHub(id) => format!("clawhub:{id}"),
            // Anything before an `@` is a login, which must not be recorded.
            Self::GitHub { address, .. } => address.rsplit('@').next().unwrap_or_default().trim().to_owned(),
            Self::Archive(_) => "upload".into(),
            Self::Editor(_) => "editor".into(),
        }
    }
}

pub async fn skillsmp_key(ctx: &Context) -> Result<Option<String>> {
    Ok(ctx.config().skillsmp_key.clone().or(ctx.store().secret(Secret::SkillsmpKey.id()).await?))
}

/// An empty key removes the stored one.
pub async fn set_skillsmp_key(ctx: &Context, origin: &CommandOrigin, key: &str) -> Result<Commit> {
    let key = non_empty(check_token("skillsmpApiKey", key)?);
    let decide = |mut change: Change| async {
        let mut settings = change.load(Settings::stream()).await?;
        put_secret(&mut change, &mut settings, Secret::SkillsmpKey, key).await.map(|()| change)
    };
    ctx.store().commit(origin, decide).await
}

pub(super) async fn search(ctx: &Context, registry: Registry, words: &str, limit: usize) -> Result<Vec<RegistrySkill>> {
    let search = (registry, words.trim().to_lowercase(), limit);
    ctx.state().skill_searches.lock().retain(|_, (at, _)| at.elapsed() < CACHE_LIFETIME);
    if let Some((_, results)) = ctx.state().skill_searches.lock().get(&search) {
        return Ok(results.clone());
    }
    let results = ctx.config().registries.search(registry, words, limit, skillsmp_key(ctx).await?.as_deref()).await?;
    ctx.state().skill_searches.lock().insert(search, (Instant::now(), results.clone()));
    Ok(results)
}

/// Downloads or unpacks a skill's files, without writing them.
async fn fetch(ctx: &Context, source: SkillSource) -> Result<Bundle> {
    let registries = &ctx.config().registries;
    match source {
        SkillSource::ClawHub(id) => Ok(registries.fetch_from_clawhub(&id).await?),
        SkillSource::GitHub { address, skill } => Ok(registries.fetch_from_github(&address, skill.as_deref()).await?),
        SkillSource::Archive(bytes) => run_blocking(move || Bundle::unpack(&bytes)).await,
        SkillSource::Editor(text) => Ok(Bundle::unpack(text.as_bytes())?),
    }
}

pub struct PreviewedFile {
    pub path: String,
    pub size: usize,
    pub is_executable: bool,
    /// `None` if the file is not text.
    pub text: Option<String>,
}

pub struct SkillPreview {
    pub name: String,
    pub description: String,
    pub hash: String,
    /// `SKILL.md` comes first.
    pub files: Vec<PreviewedFile>,
    pub risk: SkillRisk,
    /// A skill with this name is already installed.
    pub is_installed: bool,
}

/// Fetches a skill so that the user can read it before installing it.
pub async fn preview(ctx: &Context, home: &Home, source: SkillSource) -> Result<SkillPreview> {
    let bundle = fetch(ctx, source).await?;
    home.read(move |home| {
        let manifest = bundle.manifest()?;
        let hash = bundle.hash();
        let name = manifest.name().unwrap_or_default();
        let files = bundle.files.into_iter().map(|(path, file)| PreviewedFile {
            path,
            size: file.bytes.len(),
            is_executable: file.is_executable,
            text: decode(&file.bytes),
        });
        let mut files: Vec<_> = files.collect();
        files.sort_by_key(|file| file.path != MANIFEST);
        let texts: Vec<_> = files.iter().filter_map(|file| file.text.as_deref()).collect();
        let risk = SkillRisk::of(&texts.join("\n"));
        let is_installed = Skills::in_home(&home.folder)?.list().iter().any(|skill| skill.name() == name);
        Ok(SkillPreview { name, description: manifest.description(), hash, files, risk, is_installed })
    })
    .await
}

/// One file of an installed skill, by default its `SKILL.md`. Returns its path in the home, and its text.
pub async fn read_file(home: &Home, id: String, path: Option<String>) -> Result<(String, Text)> {
    home.read(move |home| Skills::in_home(&home.folder)?.read(&id, path.as_deref().unwrap_or(MANIFEST))).await
}

/// With `previewed_hash`, it is refused if the skill's files have changed since the preview.
pub async fn install(
    ctx: &Context,
    origin: &CommandOrigin,
    home: &Home,
    from: SkillSource,
    previewed_hash: Option<&str>,
    replace: bool,
) -> Result<Commit> {
    let source = from.name();
    let bundle = fetch(ctx, from).await?;
    let hash = bundle.hash();
    if previewed_hash.is_some_and(|previewed_hash| previewed_hash != hash) {
        return Err(Error::from(CommandError::Conflict(problem::skill_changed())));
    }
    let install = move |home: &Home| {
        let skill = Skills::in_home(&home.folder)?.install(&bundle, replace)?;
        Ok(EffectResult::new(
            (),
            [HostEvent::SkillInstalled {
                profile: home.profile.clone(),
                lineage: home.lineage.clone(),
                skill,
                source,
                hash,
            }],
        ))
    };
    Ok(effects::change_home(ctx, origin, home, install).await?.commit)
}

pub async fn set_enabled(
    ctx: &Context,
    origin: &CommandOrigin,
    home: &Home,
    id: String,
    enabled: bool,
) -> Result<Commit> {
    let switch = move |home: &Home| {
        let skills = Skills::in_home(&home.folder)?;
        let skill = skills.find(&id)?;
        skills.set_enabled(&skill, enabled)?;
        let switched = HostEvent::SkillSwitched { profile: home.profile.clone(), skill: skill.id, enabled };
        Ok(EffectResult::new((), (skill.enabled != enabled).then_some(switched)))
    };
    Ok(effects::change_home(ctx, origin, home, switch).await?.commit)
}

pub async fn uninstall(ctx: &Context, origin: &CommandOrigin, home: &Home, id: String) -> Result<Commit> {
    let remove = move |home: &Home| {
        let skills = Skills::in_home(&home.folder)?;
        let skill = skills.find(&id)?;
        skills.uninstall(&skill)?;
        Ok(EffectResult::new(
            (),
            [HostEvent::SkillRemoved { profile: home.profile.clone(), lineage: home.lineage.clone(), skill: skill.id }],
        ))
    };
    Ok(effects::change_home(ctx, origin, home, remove).await?.commit)
}

/// By id, the source and the hash of each skill that Studio installed.
pub(super) async fn origins(ctx: &Context, home: &Home) -> Result<HashMap<String, (String, String)>> {
    let mut origins = HashMap::new();
    let types = [HostEventType::SkillInstalled, HostEventType::SkillRemoved];
    for event in effects::host_events(ctx, &types, usize::MAX).await?.into_iter().rev() {
        match event {
            HostEvent::SkillInstalled { lineage, skill, source, hash, .. } if lineage == home.lineage => {
                origins.insert(skill, (source, hash))
            }
            HostEvent::SkillRemoved { lineage, skill, .. } if lineage == home.lineage => origins.remove(&skill),
            _ => None,
        };
    }
    Ok(origins)
}
