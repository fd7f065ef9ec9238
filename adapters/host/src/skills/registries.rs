//! Searching ClawHub, skillsmp and skills.sh.

use std::io;

use reqwest::Method;
use serde_json::Value;
use url::Url;

use crate::web;

const MAX_QUERY: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Registry {
    ClawHub,
    Skillsmp,
    SkillsSh,
}

/// Where each service is.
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
pub struct Offer {
    /// `OWNER/NAME`, or only the name where the owner is not told.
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

pub(super) fn joined(owner: &str, name: &str) -> String {
    format!("{owner}/{name}").trim_start_matches('/').to_owned()
}

impl Registries {
    /// With no words, ClawHub gives its most downloaded, and the others nothing.
    pub async fn search(
        &self,
        registry: Registry,
        words: &str,
        limit: usize,
        key: Option<&str>,
    ) -> io::Result<Vec<Offer>> {
        let (words, count): (String, _) = (words.trim().chars().take(MAX_QUERY).collect(), limit.to_string());
        let get = |base, path: &str| {
            Ok::<_, io::Error>(web::request(Method::GET, base, path.split('/'))?.query(&[("limit", &count)]))
        };
        let each = |list: &Value, offer: &dyn Fn(&Value) -> Offer| {
            list.as_array().into_iter().flatten().map(offer).collect::<Vec<_>>()
        };
        let mut offers = match registry {
            Registry::ClawHub if words.is_empty() => self.browse_clawhub(limit).await?,
            Registry::ClawHub => self.search_clawhub(&words, limit).await?,
            Registry::Skillsmp if !words.is_empty() => {
                let request = get(&self.skillsmp, "api/v1/skills/search")?.query(&[("q", &words)]);
                let request = if let Some(key) = key { request.bearer_auth(key) } else { request };
                each(&web::json("skillsmp", request).await?["data"]["skills"], &on_skillsmp)
            }
            Registry::SkillsSh if words.chars().count() >= 2 => each(
                &web::json("skills.sh", get(&self.skills_sh, "api/search")?.query(&[("q", &words)])).await?["skills"],
                &on_skills_sh,
            ),
            Registry::Skillsmp | Registry::SkillsSh => Vec::new(),
        };
        offers.retain(|offer| !offer.name.is_empty());
        offers.truncate(limit);
        Ok(offers)
    }
}

fn on_skillsmp(item: &Value) -> Offer {
    let (name, author) = (text(&item["name"]), text(&item["author"]));
    Offer {
        id: joined(&author, &name),
        description: text(&item["description"]),
        stars: item["stars"].as_u64(),
        installs: None,
        homepage: link(&item["skillUrl"]),
        github_url: link(&item["githubUrl"]),
        name,
        author,
    }
}

fn on_skills_sh(item: &Value) -> Offer {
    let repository = text(&item["source"]);
    let (author, address) =
        (repository.split('/').next().unwrap_or_default(), format!("https://github.com/{repository}"));
    Offer {
        id: joined(author, &text(&item["skillId"])),
        name: text(&item["name"]),
        author: author.to_owned(),
        installs: item["installs"].as_u64(),
        homepage: Some(address.clone()),
        github_url: Some(address),
        ..Offer::default()
    }
}
