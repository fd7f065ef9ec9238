//! Listing installed skills and those that registries offer, by category and search text.

use studio_host::hermes::skills::{MANIFEST, Registry, RegistrySkill, Skill, Skills, warnings};

use super::homes::Home;
use super::skills;
use crate::{Context, Result};

/// How many skills a registry is asked for at most.
pub const MAX_OFFERS: usize = 50;

/// Each category, with the words that put a skill in it. The last one takes all other skills.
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

/// The category that the first of these texts to match any points to.
fn category_of(texts: &[&str]) -> &'static str {
    let matching_category = |text: &&str| {
        let has = |word: &str| text.split(|c: char| !c.is_alphanumeric()).any(|known| known.eq_ignore_ascii_case(word));
        CATEGORIES.iter().find(|(name, words)| name.eq_ignore_ascii_case(text) || words.split_whitespace().any(has))
    };
    texts.iter().find_map(matching_category).unwrap_or(&CATEGORIES[CATEGORIES.len() - 1]).0
}

/// Suspicious phrases in a skill's text. Finding none does not prove that the skill is safe.
pub struct SkillRisk {
    pub flags: Vec<&'static str>,
    pub score: u32,
}

impl SkillRisk {
    pub fn of(text: &str) -> Self {
        let (flags, weights): (Vec<_>, Vec<u32>) = warnings(text).into_iter().unzip();
        Self { flags, score: weights.iter().sum() }
    }

    pub fn level(&self) -> &'static str {
        match self.score {
            0 => "safe",
            1..20 => "low",
            20..50 => "medium",
            _ => "high",
        }
    }
}

pub struct InstalledSkill {
    pub skill: Skill,
    pub category: &'static str,
    /// If Studio installed it: its source, and the hash that its files had then.
    pub origin: Option<(String, String)>,
    /// `SKILL.md` comes first.
    pub files: Vec<String>,
    pub risk: SkillRisk,
}

pub struct OfferedSkill {
    pub offer: RegistrySkill,
    pub slug: String,
    pub category: &'static str,
    pub is_installed: bool,
    pub is_enabled: bool,
    pub risk: SkillRisk,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SkillOrder {
    Name,
    Category,
}

/// Which skills to list. The default is all of them, in the order of their source.
#[derive(Default)]
pub struct SkillQuery {
    /// Words that must all occur in a skill's id, name, description, author or tags.
    pub words: String,
    pub category: Option<String>,
    pub id: Option<String>,
    pub order: Option<SkillOrder>,
    pub offset: usize,
    pub limit: Option<usize>,
}

pub struct SkillPage<T> {
    pub skills: Vec<T>,
    /// How many match on all pages together.
    pub total: usize,
}

/// What a skill is filtered and sorted by.
struct SkillFacts {
    id: String,
    name: String,
    category: &'static str,
    searchable_text: String,
}

impl SkillQuery {
    fn matches(&self, facts: &SkillFacts) -> bool {
        let text = facts.searchable_text.to_lowercase();
        self.words.to_lowercase().split_whitespace().all(|word| text.contains(word))
            && self.category.as_ref().is_none_or(|category| category == facts.category)
            && self.id.as_ref().is_none_or(|id| *id == facts.id)
    }

    fn select<T>(&self, skills: Vec<T>, facts_of: fn(&T) -> SkillFacts) -> SkillPage<T> {
        let mut skills: Vec<_> = skills.into_iter().filter(|skill| self.matches(&facts_of(skill))).collect();
        if let Some(order) = self.order {
            skills.sort_by_cached_key(|skill| {
                let SkillFacts { name, category, .. } = facts_of(skill);
                ((order == SkillOrder::Category).then_some(category), name.to_lowercase())
            });
        }
        SkillPage {
            total: skills.len(),
            skills: skills.into_iter().skip(self.offset).take(self.limit.unwrap_or(usize::MAX)).collect(),
        }
    }
}

fn installed_facts(skill: &Skill) -> SkillFacts {
    let Skill { id, manifest, .. } = skill;
    let name = skill.name();
    let description = manifest.description();
    let author = manifest.front_matter.text("author").unwrap_or_default();
    let tags = manifest.tags().join(" ");
    SkillFacts {
        id: id.clone(),
        category: category_of(&[&manifest.front_matter.text("category").unwrap_or_default(), id, &tags, &description]),
        searchable_text: format!("{id} {name} {description} {author} {tags}"),
        name,
    }
}

fn offered_facts(OfferedSkill { offer, category, .. }: &OfferedSkill) -> SkillFacts {
    let RegistrySkill { id, name, description, author, .. } = offer;
    SkillFacts {
        id: id.clone(),
        name: name.clone(),
        category,
        searchable_text: format!("{id} {name} {description} {author}"),
    }
}

pub async fn installed(ctx: &Context, home: &Home, query: SkillQuery) -> Result<SkillPage<InstalledSkill>> {
    let mut origins = skills::origins(ctx, home).await?;
    home.read(move |home| {
        let SkillPage { skills, total } = query.select(Skills::in_home(&home.folder)?.list(), installed_facts);
        // This reads a skill's files, so it is done only for the page.
        let describe = |skill: Skill| {
            let mut files: Vec<_> = skill.files().into_iter().map(|file| file.path).collect();
            files.sort_by_key(|path| (path != MANIFEST, path.clone()));
            InstalledSkill {
                category: installed_facts(&skill).category,
                origin: origins.remove(&skill.id),
                files,
                risk: SkillRisk::of(&skill.text()),
                skill,
            }
        };
        Ok(SkillPage { skills: skills.into_iter().map(describe).collect(), total })
    })
    .await
}

/// Asks a registry for up to `count` skills that match `search`, and applies `query` to those.
pub async fn offered(
    ctx: &Context,
    home: &Home,
    registry: Registry,
    search: &str,
    count: usize,
    query: SkillQuery,
) -> Result<SkillPage<OfferedSkill>> {
    let offers = skills::search(ctx, registry, search, count).await?;
    let local = home.read(|home| Ok(Skills::in_home(&home.folder)?.list())).await?;
    let describe = |offer: RegistrySkill| {
        let slug = offer.id.rsplit('/').next().unwrap_or_default().to_owned();
        let installed = local.iter().find(|skill| skill.slug() == slug || skill.name() == offer.name);
        OfferedSkill {
            category: category_of(&[&slug, &offer.description]),
            is_installed: installed.is_some(),
            is_enabled: installed.is_some_and(|skill| skill.enabled),
            risk: SkillRisk::of(&offer.description),
            offer,
            slug,
        }
    };
    Ok(query.select(offers.into_iter().map(describe).collect(), offered_facts))
}
