//! What a `SKILL.md` says, and what a reader should look out for in a skill.

use crate::front_matter::{self, FrontMatter};

const MAX_NAME: usize = 64;
const MAX_DESCRIPTION: usize = 1024;

#[derive(Debug)]
pub struct Manifest {
    pub front: FrontMatter,
    /// Hermes takes only a key in lower case, and reads it line by line where the rest is not YAML.
    pub(super) exact_name: Option<String>,
    pub body: String,
    pub problem: Option<String>,
}

impl Manifest {
    pub fn of(text: &str) -> Self {
        let (front, body) = front_matter::split(text);
        let line = || text[..text.len() - body.len()].lines().find_map(|line| line.strip_prefix("name:"));
        let exact_name = match &front {
            Ok(front) => front.text("name").filter(|_| front.has_exactly("name")),
            Err(_) => line().map(|name| name.trim().to_owned()),
        };
        Self {
            exact_name,
            body: body.to_owned(),
            problem: front.as_ref().err().cloned(),
            front: front.unwrap_or_default(),
        }
    }

    pub fn checked(self) -> Result<Self, String> {
        self.problem.clone().map_or(Ok(()), Err)?;
        for (field, limit) in [("name", MAX_NAME), ("description", MAX_DESCRIPTION)] {
            if self.front.text(field).is_none_or(|text| text.chars().count() > limit) {
                return Err(format!("its front matter needs a {field} of up to {limit} characters"));
            }
        }
        Ok(self)
    }

    /// Why Hermes leaves it out on this machine.
    pub(super) fn foreign_platforms(&self) -> Option<String> {
        let platforms = self.front.list("platforms");
        let is_ours = |name: &String| name.to_lowercase().replace("darwin", "macos") == std::env::consts::OS;
        (!platforms.is_empty() && !platforms.iter().any(is_ours))
            .then(|| format!("Hermes offers it only on {}", platforms.join(", ")))
    }

    pub fn tags(&self) -> Vec<String> {
        Some(self.front.list("tags"))
            .filter(|tags| !tags.is_empty())
            .unwrap_or_else(|| self.front.list("metadata.hermes.tags"))
    }
}

const SIGNS: [(&str, u32, &[&str]); 6] = [
    ("pipes_to_shell", 50, &["| sh", "| bash", "|sh", "|bash", "| sudo"]),
    ("reads_credentials", 30, &[".ssh/", "id_rsa", ".aws/credentials", "/etc/shadow", ".hermes/.env", "auth.json"]),
    ("decodes_code", 30, &["base64 -d", "base64 --decode", "b64decode"]),
    ("uses_sudo", 20, &["sudo "]),
    ("deletes_files", 10, &["rm -rf", "rmtree("]),
    ("uses_network", 5, &["curl ", "wget ", "requests.post", "fetch("]),
];

/// Phrases that deserve a look, each with its weight. Finding none proves nothing.
pub fn warnings(text: &str) -> Vec<(&'static str, u32)> {
    let text = text.to_lowercase();
    let has = |phrase: &&str| {
        let is_whole = |(at, _): (usize, &str)| {
            !phrase.ends_with("sh") || !text[at + phrase.len()..].starts_with(char::is_alphanumeric)
        };
        text.match_indices(phrase).any(is_whole)
    };
    SIGNS.iter().filter(|(.., phrases)| phrases.iter().any(has)).map(|(name, weight, _)| (*name, *weight)).collect()
}
