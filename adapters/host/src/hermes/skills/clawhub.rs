//! ClawHub, which hosts skills and also lists those of skills.sh.

use std::collections::HashSet;
use std::io;

use reqwest::Method;
use serde_json::Value;

use super::bundle::{Bundle, MAX_BYTES};
use super::github::GithubFolder;
use super::registries::{Registries, RegistrySkill, skill_id, text};
use crate::system::http;

const SERVICE: &str = "ClawHub";
const MAX_PAGES: usize = 10;
const MAX_RESULTS: usize = 50;

impl Registries {
    async fn get_from_clawhub(&self, path: &str, limit: usize, query: &[(&str, Option<&str>)]) -> io::Result<Value> {
        let request = http::request(Method::GET, &self.clawhub, ["api", "v1", path])?;
        http::json(SERVICE, request.query(&[("limit", limit)]).query(query)).await
    }

    fn parse_clawhub_skill(&self, item: &Value) -> Option<RegistrySkill> {
        let slug = text(&item["slug"]);
        let author = text(&item["ownerHandle"]);
        let stats = item.get("stats").unwrap_or(&item["native"]["skill"]["stats"]);
        // A skill that ClawHub only lists is fetched from its repository. Without one, it is left out.
        let github_url = match (item["source"] == "skills-sh", &item["sourceIdentity"]) {
            (true, from) => Some(format!("https://github.com/{}/{}", from["owner"].as_str()?, from["repo"].as_str()?)),
            (false, _) => None,
        };
        let page = || format!("{}/{author}/skills/{slug}", self.clawhub.as_str().trim_end_matches('/'));
        Some(RegistrySkill {
            id: skill_id(&author, &slug),
            name: item["displayName"].as_str().unwrap_or(&slug).to_owned(),
            description: text(&item["summary"]),
            stars: stats["stars"].as_u64(),
            installs: item["downloads"].as_u64().or(stats["downloads"].as_u64()),
            homepage: github_url.clone().or_else(|| (!author.is_empty()).then(page)),
            github_url,
            author,
        })
    }

    fn parse_clawhub_skills(&self, list: &Value) -> Vec<RegistrySkill> {
        list.as_array().into_iter().flatten().filter_map(|item| self.parse_clawhub_skill(item)).collect()
    }

    pub(super) async fn search_clawhub(&self, words: &str, limit: usize) -> io::Result<Vec<RegistrySkill>> {
        let query = [("q", Some(words)), ("nonSuspiciousOnly", Some("true"))];
        Ok(self.parse_clawhub_skills(&self.get_from_clawhub("search", limit, &query).await?["results"]))
    }

    /// This list does not name the skills' owners.
    async fn most_downloaded(&self, limit: usize) -> io::Result<Vec<RegistrySkill>> {
        let mut skills = Vec::new();
        let mut cursor = None::<String>;
        // A short page does not mean that the list has ended.
        for _ in 0..MAX_PAGES {
            let query = [("sort", Some("downloads")), ("cursor", cursor.as_deref())];
            let page = self.get_from_clawhub("skills", limit, &query).await?;
            skills.extend(self.parse_clawhub_skills(&page["items"]));
            cursor = page["nextCursor"].as_str().map(str::to_owned);
            if cursor.is_none() || skills.len() >= limit {
                break;
            }
        }
        Ok(skills)
    }

    /// Finds a listed skill through the search, which names its owner. Among skills with the same slug and name, the
    /// download count identifies it.
    async fn with_owner(&self, listed: &RegistrySkill) -> io::Result<Option<RegistrySkill>> {
        let found = self.search_clawhub(&listed.id, MAX_RESULTS).await?.into_iter();
        let has_same_name = |skill: &RegistrySkill| {
            skill.github_url.is_none() && skill.id == skill_id(&skill.author, &listed.id) && skill.name == listed.name
        };
        let download_difference =
            |skill: &RegistrySkill| skill.installs.unwrap_or(0).abs_diff(listed.installs.unwrap_or(0));
        Ok(found
            .filter(has_same_name)
            .min_by_key(download_difference)
            .filter(|skill| download_difference(skill) <= listed.installs.unwrap_or(0) / 10))
    }

    /// The most downloaded skills. A bare slug stands for the first skill that has it, so later ones are given their
    /// owners, or left out.
    pub(super) async fn browse_clawhub(&self, limit: usize) -> io::Result<Vec<RegistrySkill>> {
        let mut skills = Vec::new();
        let mut seen = HashSet::new();
        for skill in self.most_downloaded(limit).await? {
            let is_first = seen.insert(skill.id.clone());
            skills.extend(if is_first { Some(skill) } else { self.with_owner(&skill).await.unwrap_or_default() });
        }
        Ok(skills)
    }

    async fn download(&self, id: &str) -> io::Result<Vec<u8>> {
        let (owner, slug) = id.rsplit_once('/').map_or((None, id), |(owner, slug)| (Some(owner), slug));
        let request = http::request(Method::GET, &self.clawhub, ["api", "v1", "download"])?;
        http::bytes(SERVICE, request.query(&[("slug", Some(slug)), ("ownerHandle", owner)]), MAX_BYTES).await
    }

    pub async fn fetch_from_clawhub(&self, id: &str) -> io::Result<Bundle> {
        let bytes = match self.download(id).await {
            // Several owners have this slug. Which one was meant is known only if it is among the most downloaded.
            Err(conflict) if conflict.kind() == io::ErrorKind::Other && !id.contains('/') => {
                let Some(listed) = self.most_downloaded(MAX_RESULTS).await?.into_iter().find(|skill| skill.id == id)
                else {
                    return Err(conflict);
                };
                self.download(&self.with_owner(&listed).await?.ok_or(conflict)?.id).await?
            }
            downloaded => downloaded?,
        };
        // For a skill that is hosted on GitHub, the download is JSON that says where.
        let Ok(location) = serde_json::from_slice::<Value>(&bytes) else { return Bundle::unpack(&bytes) };
        self.fetch_github_folder(GithubFolder {
            repository: text(&location["repo"]),
            revision: text(&location["commit"]),
            folder: text(&location["path"]),
            skill: None,
        })
        .await
    }
}
