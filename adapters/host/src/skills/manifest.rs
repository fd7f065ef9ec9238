//! What a `SKILL.md` says, and what a reader should look out for in a skill.

use crate::front_matter::{self, FrontMatter};

const MAX_NAME: usize = 64;

#[derive(Debug)]
pub struct Manifest {
    pub front: FrontMatter,
    pub body: String,
    pub problem: Option<String>,
}

impl Manifest {
    pub fn of(text: &str) -> Self {
        // Hermes needs a line end after the closing dashes.
        let fenced = front_matter::fenced(text).filter(|(_, body)| !body.is_empty() || text.ends_with('\n'));
        let (inside, body) = fenced.unwrap_or(("", text));
        Self { front: FrontMatter::lenient(inside), body: body.to_owned(), problem: None }
    }

    /// Hermes takes only a key in lower case.
    pub fn name(&self) -> Option<String> {
        self.front.exactly("name")
    }

    /// Or else its first line that is no heading, as in Hermes.
    pub fn description(&self) -> String {
        let first_line = || self.body.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        self.front.exactly("description").unwrap_or_else(|| first_line().unwrap_or_default().to_owned())
    }

    /// One that is to be installed needs a name, for its folder.
    pub fn checked(self) -> Result<Self, String> {
        match self.name() {
            Some(name) if name.chars().count() <= MAX_NAME => Ok(self),
            _ => Err(format!("its front matter needs a name of up to {MAX_NAME} characters")),
        }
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
