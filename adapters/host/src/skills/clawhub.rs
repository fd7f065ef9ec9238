//! ClawHub, which hosts skills and also lists those of skills.sh.

use std::collections::HashSet;
use std::io;

use reqwest::Method;
use serde_json::Value;

use super::bundle::MAX_BYTES;
use super::github::Place;
use super::registries::{joined, text};
use super::{Bundle, Offer, Registries};
use crate::web;

const SERVICE: &str = "ClawHub";
const MAX_PAGES: usize = 10;
const MAX_OFFERS: usize = 50;

impl Registries {
    async fn ask_clawhub(&self, path: &str, limit: usize, query: &[(&str, Option<&str>)]) -> io::Result<Value> {
        let request = web::request(Method::GET, &self.clawhub, ["api", "v1", path])?;
        web::json(SERVICE, request.query(&[("limit", limit)]).query(query)).await
    }

    fn clawhub_offer(&self, item: &Value) -> Option<Offer> {
        let (slug, author) = (text(&item["slug"]), text(&item["ownerHandle"]));
        let stats = item.get("stats").unwrap_or(&item["native"]["skill"]["stats"]);
        // One that it only lists is fetched from its repository, and cannot be if it has none.
        let github_url = match (item["source"] == "skills-sh", &item["sourceIdentity"]) {
            (true, from) => Some(format!("https://github.com/{}/{}", from["owner"].as_str()?, from["repo"].as_str()?)),
            (false, _) => None,
        };
        let page = || format!("{}/{author}/skills/{slug}", self.clawhub.as_str().trim_end_matches('/'));
        Some(Offer {
            id: joined(&author, &slug),
            name: item["displayName"].as_str().unwrap_or(&slug).to_owned(),
            description: text(&item["summary"]),
            stars: stats["stars"].as_u64(),
            installs: item["downloads"].as_u64().or(stats["downloads"].as_u64()),
            homepage: github_url.clone().or_else(|| (!author.is_empty()).then(page)),
            github_url,
            author,
        })
    }

    fn clawhub_offers(&self, list: &Value) -> Vec<Offer> {
        list.as_array().into_iter().flatten().filter_map(|item| self.clawhub_offer(item)).collect()
    }

    pub(super) async fn search_clawhub(&self, words: &str, limit: usize) -> io::Result<Vec<Offer>> {
        let query = [("q", Some(words)), ("nonSuspiciousOnly", Some("true"))];
        Ok(self.clawhub_offers(&self.ask_clawhub("search", limit, &query).await?["results"]))
    }

    /// These come without their owners.
    async fn most_downloaded(&self, limit: usize) -> io::Result<Vec<Offer>> {
        let (mut offers, mut cursor) = (Vec::new(), None::<String>);
        // A short page is not the end.
        for _ in 0..MAX_PAGES {
            let query = [("sort", Some("downloads")), ("cursor", cursor.as_deref())];
            let page = self.ask_clawhub("skills", limit, &query).await?;
            offers.extend(self.clawhub_offers(&page["items"]));
            cursor = page["nextCursor"].as_str().map(str::to_owned);
            if cursor.is_none() || offers.len() >= limit {
                break;
            }
        }
        Ok(offers)
    }

    /// The same skill as the search has it, with its owner. Of those with its slug and name, the downloads tell which.
    async fn with_owner(&self, listed: &Offer) -> io::Result<Option<Offer>> {
        let found = self.search_clawhub(&listed.id, MAX_OFFERS).await?.into_iter();
        let is_namesake = |offer: &Offer| {
            offer.github_url.is_none() && offer.id == joined(&offer.author, &listed.id) && offer.name == listed.name
        };
        let gap = |offer: &Offer| offer.installs.unwrap_or(0).abs_diff(listed.installs.unwrap_or(0));
        Ok(found.filter(is_namesake).min_by_key(gap).filter(|offer| gap(offer) <= listed.installs.unwrap_or(0) / 10))
    }

    /// A slug alone stands for the first that has it, so later ones are given their owners, or left out.
    pub(super) async fn browse_clawhub(&self, limit: usize) -> io::Result<Vec<Offer>> {
        let (mut offers, mut seen) = (Vec::new(), HashSet::new());
        for offer in self.most_downloaded(limit).await? {
            let is_first = seen.insert(offer.id.clone());
            offers.extend(if is_first { Some(offer) } else { self.with_owner(&offer).await.unwrap_or_default() });
        }
        Ok(offers)
    }

    async fn download(&self, id: &str) -> io::Result<Vec<u8>> {
        let (owner, slug) = id.rsplit_once('/').map_or((None, id), |(owner, slug)| (Some(owner), slug));
        let request = web::request(Method::GET, &self.clawhub, ["api", "v1", "download"])?;
        web::bytes(SERVICE, request.query(&[("slug", Some(slug)), ("ownerHandle", owner)]), MAX_BYTES).await
    }

    pub async fn fetch_from_clawhub(&self, id: &str) -> io::Result<Bundle> {
        let bytes = match self.download(id).await {
            // Several owners have this slug. Only if it is among the most downloaded is it known whose was meant.
            Err(conflict) if conflict.kind() == io::ErrorKind::Other && !id.contains('/') => {
                let Some(listed) = self.most_downloaded(MAX_OFFERS).await?.into_iter().find(|offer| offer.id == id)
                else {
                    return Err(conflict);
                };
                self.download(&self.with_owner(&listed).await?.ok_or(conflict)?.id).await?
            }
            downloaded => downloaded?,
        };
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
