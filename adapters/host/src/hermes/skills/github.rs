//! A skill's folder in a GitHub repository. One request lists the whole tree, which spares the API's small quota.

use std::io;

use futures::{StreamExt, TryStreamExt};
use reqwest::{Method, RequestBuilder};
use studio_domain::problem;
use url::Url;

use super::bundle::{Bundle, MANIFEST, MAX_BYTES, MAX_FILES, too_large};
use super::manifest::Manifest;
use super::registries::Registries;
use crate::fs::root::{MAX_TEXT_BYTES, invalid};
use crate::fs::text;
use crate::system::http;

const CONCURRENT_DOWNLOADS: usize = 6;

#[derive(Debug, PartialEq)]
pub(super) struct GithubFolder {
    pub repository: String,
    pub revision: String,
    pub folder: String,
    /// The skill's name, if its folder in the repository is not known.
    pub skill: Option<String>,
}

impl GithubFolder {
    /// Such as `https://github.com/OWNER/REPO/tree/main/skills/pdf`, or that folder's `SKILL.md`.
    pub fn parse(address: &str) -> io::Result<Self> {
        let wrong = || invalid(problem::bad_github_address("https://github.com/OWNER/REPO/tree/main/FOLDER"));
        let address = address.trim();
        let url = Url::parse(address).or_else(|_| Url::parse(&format!("https://{address}"))).map_err(|_| wrong())?;
        let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
        let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
        let (owner, name, revision, folder) = match (url.host_str(), &parts[..]) {
            (Some("github.com" | "www.github.com"), [owner, name]) => (owner, name, &"HEAD", &[][..]),
            (Some("github.com" | "www.github.com"), [owner, name, "tree", revision, folder @ ..]) => {
                (owner, name, revision, folder)
            }
            (Some("github.com" | "www.github.com"), [owner, name, "blob", revision, folder @ .., _]) => {
                (owner, name, revision, folder)
            }
            _ => return Err(wrong()),
        };
        let repository = format!("{owner}/{}", name.trim_end_matches(".git"));
        Ok(Self { repository, revision: (*revision).to_owned(), folder: folder.join("/"), skill: None })
    }
}

/// A name without its case and punctuation, in which registries differ.
fn slug(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

impl Registries {
    fn github_request<'a>(&self, base: &Url, path: impl IntoIterator<Item = &'a str>) -> io::Result<RequestBuilder> {
        let request = http::request(Method::GET, base, path)?;
        Ok(if let Some(token) = &self.github_token { request.bearer_auth(token) } else { request })
    }

    fn raw_file_request(&self, source: &GithubFolder, path: &str) -> io::Result<RequestBuilder> {
        let parts = source.repository.split('/').chain([source.revision.as_str()]).chain(path.split('/'));
        self.github_request(&self.github_files, parts)
    }

    /// The folder of the skill with this name, ending in `/` unless it is the root. The name is the one in its
    /// front matter, which need not be its folder's.
    async fn folder_of(&self, source: &GithubFolder, name: &str, paths: Vec<&str>) -> io::Result<String> {
        let folders = paths.into_iter().filter_map(|path| path.strip_suffix(MANIFEST));
        let mut folders: Vec<_> = folders.filter(|folder| folder.is_empty() || folder.ends_with('/')).collect();
        let wanted = slug(name);
        let slug_of = |folder: &str| slug(folder.rsplit('/').nth(1).unwrap_or_default());
        // Try the likeliest folders first.
        folders
            .sort_by_cached_key(|folder| (slug_of(folder) != wanted, !wanted.contains(&slug_of(folder)), folder.len()));
        let mut read_error = None;
        for batch in folders[..folders.len().min(MAX_FILES)].chunks(CONCURRENT_DOWNLOADS) {
            let mut reads = Vec::new();
            for folder in batch {
                reads.push(http::bytes(
                    "GitHub",
                    self.raw_file_request(source, &format!("{folder}{MANIFEST}"))?,
                    MAX_TEXT_BYTES,
                ));
            }
            for (folder, bytes) in batch.iter().zip(futures::future::join_all(reads).await) {
                match bytes.map(|bytes| Manifest::of(&text::decode(&bytes).unwrap_or_default()).name()) {
                    Ok(Some(name)) if slug(&name) == wanted => return Ok((*folder).to_owned()),
                    Ok(_) => {}
                    Err(error) => read_error = Some(error),
                }
            }
        }
        let missing = || {
            io::Error::new(
                io::ErrorKind::NotFound,
                problem::skill_not_in_repository(&source.repository, format!("{name:.100}")),
            )
        };
        let by_folder = folders.first().filter(|first| folders.len() == 1 || slug_of(first) == wanted);
        by_folder.map(|folder| (*folder).to_owned()).ok_or_else(|| read_error.unwrap_or_else(missing))
    }

    pub(super) async fn fetch_github_folder(&self, source: GithubFolder) -> io::Result<Bundle> {
        let GithubFolder { repository, revision, folder, skill } = &source;
        let path = ["repos"].into_iter().chain(repository.split('/')).chain(["git", "trees", revision.as_str()]);
        let tree =
            http::json("GitHub", self.github_request(&self.github_api, path)?.query(&[("recursive", 1)])).await?;
        if tree["truncated"] == true {
            return Err(invalid(problem::repository_too_large()));
        }
        let blobs = tree["tree"].as_array().into_iter().flatten().filter(|item| item["type"] == "blob");
        let blobs: Vec<_> = blobs.filter_map(|item| Some((item["path"].as_str()?, item))).collect();
        let prefix = match skill {
            Some(name) => self.folder_of(&source, name, blobs.iter().map(|(path, _)| *path).collect()).await?,
            None => format!("{}/", folder.trim_matches('/')).trim_start_matches('/').to_owned(),
        };
        let wanted: Vec<_> = blobs.into_iter().filter(|(path, _)| path.starts_with(&prefix)).collect();
        if wanted.len() > MAX_FILES
            || wanted.iter().filter_map(|(_, item)| item["size"].as_u64()).fold(0, u64::saturating_add) > MAX_BYTES
        {
            return Err(too_large());
        }
        let mut downloads = Vec::new();
        for (path, item) in wanted {
            let request = self.raw_file_request(&source, path)?;
            let mode = item["mode"].as_str().and_then(|mode| u32::from_str_radix(mode, 8).ok()).unwrap_or(0);
            let path = path[prefix.len()..].to_owned();
            downloads.push(async move {
                Ok::<_, io::Error>((path, mode, http::bytes("GitHub", request, MAX_BYTES).await?))
            });
        }
        let mut files = futures::stream::iter(downloads).buffer_unordered(CONCURRENT_DOWNLOADS);
        let mut bundle = Bundle::default();
        while let Some((path, mode, bytes)) = files.try_next().await? {
            bundle.add(&path, mode, &bytes[..])?;
        }
        bundle.rooted_at_manifest()
    }

    pub async fn fetch_from_github(&self, address: &str, skill: Option<&str>) -> io::Result<Bundle> {
        let source = GithubFolder::parse(address)?;
        self.fetch_github_folder(GithubFolder {
            skill: skill.filter(|_| source.folder.is_empty()).map(str::to_owned),
            ..source
        })
        .await
    }
}
