//! Searching ClawHub, skillsmp and skills.sh.

use std::io;

use reqwest::Method;
use serde_json::Value;
use url::Url;

use crate::system::http;

const MAX_QUERY: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Registry {
    ClawHub,
    Skillsmp,
    SkillsSh,
}

/// The address of each registry.
#[derive(Debug, Clone)]
pub struct Registries {
    pub clawhub: Url,
    pub skillsmp: Url,
    pub skills_sh: Url,
    pub github_api: Url,
    pub github_files: Url,
    pub github_token: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct RegistrySkill {
    /// `OWNER/NAME`, or only the name if the registry does not give the owner.
    pub id: String,
    pub name: String,
    pub description: String,
    pub author: String,
    pub stars: Option<u64>,
    pub installs: Option<u64>,
    pub homepage: Option<String>,
    pub github_url: Option<String>,
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn link(value: &Value) -> Option<String> {
    value.as_str().filter(|link| link.starts_with("https://") || link.starts_with("http://")).map(str::to_owned)
}

pub(super) fn skill_id(owner: &str, name: &str) -> String {
    format!("{owner}/{name}").trim_start_matches('/').to_owned()
}

impl Registries {
    /// With no words, ClawHub returns its most downloaded skills, and the others nothing.
    pub async fn search(
        &self,
        registry: Registry,
        words: &str,
        limit: usize,
        key: Option<&str>,
    ) -> io::Result<Vec<RegistrySkill>> {
        let words: String = words.trim().chars().take(MAX_QUERY).collect();
        let count = limit.to_string();
        let get = |base, path: &str| {
            Ok::<_, io::Error>(http::request(Method::GET, base, path.split('/'))?.query(&[("limit", &count)]))
        };
        let parse_list = |list: &Value, parse: &dyn Fn(&Value) -> RegistrySkill| {
            list.as_array().into_iter().flatten().map(parse).collect::<Vec<_>>()
        };
        let mut skills = match registry {
            Registry::ClawHub if words.is_empty() => self.browse_clawhub(limit).await?,
            Registry::ClawHub => self.search_clawhub(&words, limit).await?,
            Registry::Skillsmp if !words.is_empty() => {
                let request = get(&self.skillsmp, "api/v1/skills/search")?.query(&[("q", &words)]);
                let request = if let Some(key) = key { request.bearer_auth(key) } else { request };
                parse_list(&http::json("skillsmp", request).await?["data"]["skills"], &parse_skillsmp_skill)
            }
            Registry::SkillsSh if words.chars().count() >= 2 => parse_list(
                &http::json("skills.sh", get(&self.skills_sh, "api/search")?.query(&[("q", &words)])).await?["skills"],
                &parse_skills_sh_skill,
            ),
            Registry::Skillsmp | Registry::SkillsSh => Vec::new(),
        };
        skills.retain(|skill| !skill.name.is_empty());
        skills.truncate(limit);
        Ok(skills)
    }
}

fn parse_skillsmp_skill(item: &Value) -> RegistrySkill {
    let name = text(&item["name"]);
    let author = text(&item["author"]);
    RegistrySkill {
        id: skill_id(&author, &name),
        description: text(&item["description"]),
        stars: item["stars"].as_u64(),
        installs: None,
        homepage: link(&item["skillUrl"]),
        github_url: link(&item["githubUrl"]),
        name,
        author,
    }
}

fn parse_skills_sh_skill(item: &Value) -> RegistrySkill {
    let repository = text(&item["source"]);
    let author = repository.split('/').next().unwrap_or_default();
    let address = format!("https://github.com/{repository}");
    RegistrySkill {
        id: skill_id(author, &text(&item["skillId"])),
        name: text(&item["name"]),
        author: author.to_owned(),
        installs: item["installs"].as_u64(),
        homepage: Some(address.clone()),
        github_url: Some(address),
        ..RegistrySkill::default()
    }
}
