//! A skill as 1.20 describes one, whether it is installed or on offer.

use serde::{Deserialize, Serialize};
use studio_runtime::disk::skills::{self, Manifest, Offer, Registry, warnings};
use utoipa::ToSchema;

/// Each with the words that put a skill in it. The last takes the rest.
pub const CATEGORIES: [(&str, &str); 13] = [
    ("Git & GitHub", "git github gitlab commit"),
    ("Web & Frontend", "frontend react css html ui vue website"),
    ("Coding Agents", "coding code codex programming debugging refactor development"),
    ("DevOps & Cloud", "devops docker kubernetes cloud aws deploy terraform"),
    ("Browser & Automation", "browser automation playwright scraping"),
    ("Image & Video", "image images video photo media audio"),
    ("Search & Research", "search research arxiv papers"),
    ("AI & LLMs", "ai llm llms mlops prompt inference"),
    ("Marketing & Sales", "marketing sales seo crm"),
    ("Communication", "communication email slack discord telegram"),
    ("Data & Analytics", "data analytics sql csv database"),
    ("Finance & Crypto", "finance crypto trading stocks"),
    ("Productivity", ""),
];

/// The earlier of the texts decides.
pub fn category(texts: &[&str]) -> &'static str {
    let suiting = |text: &&str| {
        let has = |word: &str| text.split(|c: char| !c.is_alphanumeric()).any(|known| known.eq_ignore_ascii_case(word));
        CATEGORIES.iter().find(|(name, words)| name.eq_ignore_ascii_case(text) || words.split_whitespace().any(has))
    };
    texts.iter().find_map(suiting).unwrap_or(&CATEGORIES[CATEGORIES.len() - 1]).0
}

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

/// From phrases in its text. `safe` means only that none was found.
#[derive(Default, Serialize, ToSchema)]
pub struct SkillSecurity {
    level: &'static str,
    flags: Vec<&'static str>,
    score: u32,
}

impl SkillSecurity {
    pub fn of(text: &str) -> Self {
        let (flags, weights): (Vec<_>, Vec<u32>) = warnings(text).into_iter().unzip();
        let score = weights.iter().sum();
        let level = match score {
            0 => "safe",
            1..20 => "low",
            20..50 => "medium",
            _ => "high",
        };
        Self { level, flags, score }
    }
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    /// Its folder within `skills` or after `external-HASH`, or on a registry `AUTHOR/NAME`.
    pub id: String,
    slug: String,
    pub name: String,
    description: String,
    author: String,
    triggers: Vec<String>,
    tags: Vec<String>,
    #[schema(required)]
    homepage: Option<String>,
    pub category: &'static str,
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
    #[serde(serialize_with = "crate::language::optional_error")]
    problem: Option<String>,
    /// Where Studio installed it from, and the hash of its files then.
    pub installed_from: Option<String>,
    pub hash: Option<String>,
    /// These four are of one on offer.
    source: Option<SkillRegistry>,
    github_url: Option<String>,
    stars: Option<u64>,
    installs: Option<u64>,
}

impl Skill {
    pub fn installed(skill: skills::Skill) -> Self {
        let (slug, name) = (skill.slug().to_owned(), skill.name());
        let (tags, description) = (skill.manifest.tags(), skill.manifest.description());
        let Manifest { front, body, problem } = skill.manifest;
        Self {
            category: category(&[
                &front.text("category").unwrap_or_default(),
                &skill.id,
                &tags.join(" "),
                &description,
            ]),
            author: front.text("author").unwrap_or_default(),
            triggers: front.list("triggers"),
            homepage: front.text("homepage").filter(|link| link.starts_with("https://") || link.starts_with("http://")),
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

    /// Adds what takes reading the skill's folder.
    pub fn add_files_of(&mut self, skill: &skills::Skill) {
        self.files = skill.files().into_iter().map(|file| file.path).collect();
        self.files.sort_by_key(|path| (path != skills::MANIFEST, path.clone()));
        self.file_count = self.files.len();
        self.security = SkillSecurity::of(&skill.text());
    }

    pub fn offered(offer: Offer, source: SkillRegistry, local: &[skills::Skill]) -> Self {
        let Offer { id, name, description, author, stars, installs, homepage, github_url } = offer;
        let slug = id.rsplit('/').next().unwrap_or_default().to_owned();
        let own = local.iter().find(|skill| skill.slug() == slug || skill.name() == name);
        Self {
            category: category(&[&slug, &description]),
            icon: "✨",
            installed: own.is_some(),
            enabled: own.is_some_and(|skill| skill.enabled),
            security: SkillSecurity::of(&description),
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

    pub fn mentions(&self, words: &str) -> bool {
        let text = format!("{} {} {} {} {}", self.id, self.name, self.description, self.author, self.tags.join(" "))
            .to_lowercase();
        words.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}
