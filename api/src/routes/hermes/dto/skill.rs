//! A skill as 1.20 describes one, whether it is installed or on offer.

use serde::{Deserialize, Serialize};
use studio_runtime::hermes::skill_catalog::{InstalledSkill, OfferedSkill, SkillRisk};
use studio_runtime::host::hermes::skills::{Manifest, Registry, RegistrySkill};
use utoipa::ToSchema;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SkillRegistry {
    Clawhub,
    Skillsmp,
    SkillsSh,
}

impl From<SkillRegistry> for Registry {
    fn from(registry: SkillRegistry) -> Self {
        match registry {
            SkillRegistry::Clawhub => Self::ClawHub,
            SkillRegistry::Skillsmp => Self::Skillsmp,
            SkillRegistry::SkillsSh => Self::SkillsSh,
        }
    }
}

/// A rating from suspicious phrases in the skill's text. `safe` means only that none was found.
#[derive(Default, Serialize, ToSchema)]
pub struct SkillSecurity {
    level: &'static str,
    flags: Vec<&'static str>,
    score: u32,
}

impl From<SkillRisk> for SkillSecurity {
    fn from(risk: SkillRisk) -> Self {
        Self { level: risk.level(), flags: risk.flags, score: risk.score }
    }
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    /// Its folder within `skills` or after `external-HASH`, or on a registry `AUTHOR/NAME`.
    id: String,
    slug: String,
    name: String,
    description: String,
    author: String,
    triggers: Vec<String>,
    tags: Vec<String>,
    #[schema(required)]
    homepage: Option<String>,
    category: &'static str,
    icon: &'static str,
    /// The body of its `SKILL.md`.
    content: String,
    file_count: usize,
    files: Vec<String>,
    source_path: String,
    installed: bool,
    enabled: bool,
    builtin: bool,
    /// It is in an external or hidden folder, or behind a link, so Studio neither edits nor removes it.
    read_only: bool,
    security: SkillSecurity,
    /// Why Hermes cannot use it.
    #[serde(serialize_with = "crate::http::language::optional_error")]
    problem: Option<String>,
    /// Where Studio installed it from, and the hash of its files then.
    installed_from: Option<String>,
    hash: Option<String>,
    /// This field and the next three are set for a skill that a registry offers.
    source: Option<SkillRegistry>,
    github_url: Option<String>,
    stars: Option<u64>,
    installs: Option<u64>,
}

impl Skill {
    pub fn installed(InstalledSkill { skill, category, origin, files, risk }: InstalledSkill) -> Self {
        let (installed_from, hash) = origin.unzip();
        let slug = skill.slug().to_owned();
        let name = skill.name();
        let tags = skill.manifest.tags();
        let description = skill.manifest.description();
        let Manifest { front_matter, body, problem } = skill.manifest;
        Self {
            category,
            installed_from,
            hash,
            file_count: files.len(),
            files,
            security: risk.into(),
            author: front_matter.text("author").unwrap_or_default(),
            triggers: front_matter.list("triggers"),
            homepage: front_matter
                .text("homepage")
                .filter(|link| link.starts_with("https://") || link.starts_with("http://")),
            icon: "✨",
            content: body,
            source_path: skill.folder.display().to_string(),
            installed: true,
            enabled: skill.enabled,
            builtin: skill.built_in,
            read_only: skill.read_only,
            id: skill.id,
            slug,
            name,
            description,
            tags,
            problem,
            ..Self::default()
        }
    }

    pub fn offered(offered: OfferedSkill, source: SkillRegistry) -> Self {
        let OfferedSkill { offer, slug, category, is_installed, is_enabled, risk } = offered;
        let RegistrySkill { id, name, description, author, stars, installs, homepage, github_url } = offer;
        Self {
            category,
            icon: "✨",
            installed: is_installed,
            enabled: is_enabled,
            security: risk.into(),
            source: Some(source),
            id,
            slug,
            name,
            description,
            author,
            homepage,
            github_url,
            stars,
            installs,
            ..Self::default()
        }
    }
}
