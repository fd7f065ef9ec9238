//! A skill's folder in a GitHub repository. One request lists the tree, which spares the API's small quota.

use std::io;

use futures::{StreamExt, TryStreamExt};
use reqwest::{Method, RequestBuilder};
use url::Url;

use super::bundle::{MAX_BYTES, MAX_FILES, too_large};
use super::{Bundle, MANIFEST, Registries};
use crate::root::invalid;
use crate::web;

#[derive(Debug, PartialEq)]
pub(super) struct Place {
    pub repository: String,
    pub revision: String,
    pub folder: String,
    /// The name of the folder, where its place in the repository is not known.
    pub skill: Option<String>,
}

impl Place {
    /// Such as `https://github.com/OWNER/REPO/tree/main/skills/pdf`, or that folder's `SKILL.md`.
    pub fn parse(address: &str) -> io::Result<Self> {
        let wrong = || invalid("githubUrl must be like https://github.com/OWNER/REPO/tree/main/FOLDER");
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

impl Registries {
    fn on_github<'a>(&self, base: &Url, path: impl IntoIterator<Item = &'a str>) -> io::Result<RequestBuilder> {
        let request = web::request(Method::GET, base, path)?;
        Ok(if let Some(token) = &self.github_token { request.bearer_auth(token) } else { request })
    }

    pub(super) async fn fetch_place(&self, Place { repository, revision, folder, skill }: Place) -> io::Result<Bundle> {
        let path = ["repos"].into_iter().chain(repository.split('/')).chain(["git", "trees", &revision]);
        let tree = web::json("GitHub", self.on_github(&self.github_api, path)?.query(&[("recursive", 1)])).await?;
        if tree["truncated"] == true {
            return Err(invalid("that repository is too large to list; download the skill and upload it"));
        }
        let blobs = tree["tree"].as_array().into_iter().flatten().filter(|item| item["type"] == "blob");
        let blobs: Vec<_> = blobs.filter_map(|item| Some((item["path"].as_str()?, item))).collect();
        let named = skill.and_then(|skill| {
            let has_it = |(path, _): &&(&str, _)| format!("/{path}").ends_with(&format!("/{skill}/{MANIFEST}"));
            blobs.iter().find(has_it).map(|(path, _)| path.trim_end_matches(MANIFEST).to_owned())
        });
        let prefix =
            named.unwrap_or_else(|| format!("{}/", folder.trim_matches('/')).trim_start_matches('/').to_owned());
        let wanted: Vec<_> = blobs.into_iter().filter(|(path, _)| path.starts_with(&prefix)).collect();
        if wanted.len() > MAX_FILES
            || wanted.iter().filter_map(|(_, item)| item["size"].as_u64()).fold(0, u64::saturating_add) > MAX_BYTES
        {
            return Err(too_large());
        }
        let mut downloads = Vec::new();
        for (path, item) in wanted {
            let request = self.on_github(
                &self.github_files,
                repository.split('/').chain([revision.as_str()]).chain(path.split('/')),
            )?;
            let mode = item["mode"].as_str().and_then(|mode| u32::from_str_radix(mode, 8).ok()).unwrap_or(0);
            let path = path[prefix.len()..].to_owned();
            downloads
                .push(async move { Ok::<_, io::Error>((path, mode, web::bytes("GitHub", request, MAX_BYTES).await?)) });
        }
        let (mut files, mut bundle) = (futures::stream::iter(downloads).buffer_unordered(6), Bundle::default());
        while let Some((path, mode, bytes)) = files.try_next().await? {
            bundle.add(&path, mode, &bytes[..])?;
        }
        bundle.finished()
    }

    pub async fn fetch_from_github(&self, address: &str, skill: Option<&str>) -> io::Result<Bundle> {
        let place = Place::parse(address)?;
        self.fetch_place(Place { skill: skill.filter(|_| place.folder.is_empty()).map(str::to_owned), ..place }).await
    }
}
