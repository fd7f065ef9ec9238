//! The contents of a `SKILL.md`, and the warning signs to look for in a skill.

use studio_domain::problem;

use crate::formats::front_matter::{self, FrontMatter};

const MAX_NAME: usize = 64;

#[derive(Debug)]
pub struct Manifest {
    pub front_matter: FrontMatter,
    pub body: String,
    pub problem: Option<String>,
}

impl Manifest {
    pub fn of(text: &str) -> Self {
        // Hermes needs a line end after the closing dashes.
        let fenced = front_matter::split_at_fences(text).filter(|(_, body)| !body.is_empty() || text.ends_with('\n'));
        let (inside, body) = fenced.unwrap_or(("", text));
        Self { front_matter: FrontMatter::lenient(inside), body: body.to_owned(), problem: None }
    }

    /// Hermes accepts this key only in lower case.
    pub fn name(&self) -> Option<String> {
        self.front_matter.text_exact("name")
    }

    /// The description, or else the first line that is not a heading, as in Hermes.
    pub fn description(&self) -> String {
        let first_line = || self.body.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        self.front_matter.text_exact("description").unwrap_or_else(|| first_line().unwrap_or_default().to_owned())
    }

    /// A skill that is to be installed needs a name for its folder.
    pub fn validated(self) -> Result<Self, String> {
        match self.name() {
            Some(name) if name.chars().count() <= MAX_NAME => Ok(self),
            _ => Err(problem::skill_front_matter("name", MAX_NAME).to_string()),
        }
    }

    /// The reason why Hermes skips the skill on this operating system, if it does.
    pub(super) fn platform_problem(&self) -> Option<String> {
        let platforms = self.front_matter.list("platforms");
        let is_ours = |name: &String| name.to_lowercase().replace("darwin", "macos") == std::env::consts::OS;
        (!platforms.is_empty() && !platforms.iter().any(is_ours))
            .then(|| problem::skill_other_platform(platforms.join(", ")).to_string())
    }

    pub fn tags(&self) -> Vec<String> {
        let tags = self.front_matter.list("tags");
        if tags.is_empty() { self.front_matter.list("metadata.hermes.tags") } else { tags }
    }
}

const WARNING_SIGNS: [(&str, u32, &[&str]); 6] = [
    ("pipes_to_shell", 50, &["| sh", "| bash", "|sh", "|bash", "| sudo"]),
    ("reads_credentials", 30, &[".ssh/", "id_rsa", ".aws/credentials", "/etc/shadow", ".hermes/.env", "auth.json"]),
    ("decodes_code", 30, &["base64 -d", "base64 --decode", "b64decode"]),
    ("uses_sudo", 20, &["sudo "]),
    ("deletes_files", 10, &["rm -rf", "rmtree("]),
    ("uses_network", 5, &["curl ", "wget ", "requests.post", "fetch("]),
];

/// The warning signs in a text, each with its weight. Finding none proves nothing.
pub fn warnings(text: &str) -> Vec<(&'static str, u32)> {
    let text = text.to_lowercase();
    let has = |phrase: &&str| {
        let is_whole = |(at, _): (usize, &str)| {
            !phrase.ends_with("sh") || !text[at + phrase.len()..].starts_with(char::is_alphanumeric)
        };
        text.match_indices(phrase).any(is_whole)
    };
    WARNING_SIGNS
        .iter()
        .filter(|(.., phrases)| phrases.iter().any(has))
        .map(|(name, weight, _)| (*name, *weight))
        .collect()
}
