//! Searching ClawHub, skillsmp and skills.sh.

use std::io;

use reqwest::Method;
use serde_json::Value;
use url::Url;

use super::Bundle;
use super::bundle::MAX_BYTES;
use super::github::Place;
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

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn link(value: &Value) -> Option<String> {
    value.as_str().filter(|link| link.starts_with("https://") || link.starts_with("http://")).map(str::to_owned)
}

fn joined(owner: &str, name: &str) -> String {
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
            Registry::ClawHub if words.is_empty() => {
                let (mut offers, mut cursor) = (Vec::new(), None::<String>);
                // A short page is not the end.
                for _ in 0..10 {
                    let request = get(&self.clawhub, "api/v1/skills")?
                        .query(&[("sort", Some("downloads")), ("cursor", cursor.as_deref())]);
                    let page = web::json("ClawHub", request).await?;
                    offers.extend(each(&page["items"], &|item| self.on_clawhub(item)));
                    cursor = page["nextCursor"].as_str().map(str::to_owned);
                    if cursor.is_none() || offers.len() >= limit {
                        break;
                    }
                }
                offers
            }
            Registry::ClawHub => {
                let request =
                    get(&self.clawhub, "api/v1/search")?.query(&[("q", &*words), ("nonSuspiciousOnly", "true")]);
                each(&web::json("ClawHub", request).await?["results"], &|item| self.on_clawhub(item))
            }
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

    fn on_clawhub(&self, item: &Value) -> Offer {
        let (slug, author) = (text(&item["slug"]), text(&item["ownerHandle"]));
        Offer {
            id: joined(&author, &slug),
            name: item["displayName"].as_str().unwrap_or(&slug).to_owned(),
            description: text(&item["summary"]),
            stars: item["stats"]["stars"].as_u64(),
            installs: item["stats"]["downloads"].as_u64(),
            homepage: (!author.is_empty())
                .then(|| format!("{}/{author}/skills/{slug}", self.clawhub.as_str().trim_end_matches('/'))),
            github_url: None,
            author,
        }
    }

    pub async fn fetch_from_clawhub(&self, id: &str) -> io::Result<Bundle> {
        let (owner, slug) = id.rsplit_once('/').map_or((None, id), |(owner, slug)| (Some(owner), slug));
        let request = web::request(Method::GET, &self.clawhub, ["api", "v1", "download"])?
            .query(&[("slug", Some(slug)), ("ownerHandle", owner)]);
        let bytes = web::bytes("ClawHub", request, MAX_BYTES).await?;
        // For a skill that is kept on GitHub, it says where.
        let Ok(kept) = serde_json::from_slice::<Value>(&bytes) else { return Bundle::unpack(&bytes) };
        self.fetch_place(Place {
            repository: text(&kept["repo"]),
            revision: text(&kept["commit"]),
            folder: text(&kept["path"]),
            skill: None,
        })
        .await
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
