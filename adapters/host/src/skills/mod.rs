//! The skills in a Hermes home. The gateway lists only enabled ones, and without their text.

mod bundle;
mod github;
mod manifest;
mod registries;

use std::io;
use std::path::Path;

pub use self::bundle::{Bundle, MANIFEST};
pub use self::manifest::{Manifest, warnings};
pub use self::registries::{Offer, Registries, Registry};
use crate::config;
use crate::root::{Found, MAX_TEXT_BYTES, Root, Text, invalid, optional, relative};

pub const FOLDER: &str = "skills";
const MAX_FILES: usize = 50_000;
/// Beside `skills`, so that Hermes never sees half a skill and a rename still reaches it.
const SCANNED_FILES: usize = 500;
const SCANNED_BYTES: u64 = 256 << 10;
const STAGING: &str = ".studio-staging";

pub struct Skills(pub Root);

pub struct Skill {
    /// Its folder within `skills`.
    pub id: String,
    pub manifest: Manifest,
    pub files: Vec<Found>,
    pub enabled: bool,
    /// It came with Hermes.
    pub built_in: bool,
}

impl Skill {
    pub fn slug(&self) -> &str {
        self.id.rsplit('/').next().unwrap_or_default()
    }

    pub fn name(&self) -> String {
        self.manifest.front.text("name").unwrap_or_else(|| self.known_as().to_owned())
    }

    /// What Hermes calls it.
    fn known_as(&self) -> &str {
        self.manifest.exact_name.as_deref().unwrap_or(self.slug())
    }
}

pub fn checked_id(id: &str) -> io::Result<String> {
    match relative(id.trim()) {
        Ok(id) if id.is_empty() => Err(invalid("skillId is required")),
        Ok(id) if !id.split('/').any(|part| part.starts_with('.')) => Ok(id),
        _ => Err(invalid("skillId must be a folder inside skills")),
    }
}

impl Skills {
    pub fn in_home(home: &Path) -> io::Result<Self> {
        crate::tracked::open_home(home).map(Self)
    }

    pub fn list(&self) -> Vec<Skill> {
        let config = config::read(&self.0.path).unwrap_or_default();
        let lists = [&config["skills"]["disabled"], &config["skills"]["platform_disabled"]["api_server"]];
        let is_disabled = |name: &str| {
            lists.iter().any(|list| {
                *list == name || list.as_array().is_some_and(|names| names.iter().any(|listed| listed == name))
            })
        };
        let bundled = self.0.read_text("skills/.bundled_manifest").map(|text| text.content).unwrap_or_default();
        let files = self.0.files_under(FOLDER, MAX_FILES);
        let skill = |found: &Found| {
            let folder = found.path.rsplit_once('/').filter(|(_, name)| name.eq_ignore_ascii_case(MANIFEST))?.0;
            let mut manifest = match self.0.read_text(&found.path) {
                Ok(text) => Manifest::of(&text.content),
                Err(error) => Manifest { problem: Some(error.to_string()), ..Manifest::of("") },
            };
            manifest.problem = manifest.problem.take().or_else(|| manifest.foreign_platforms());
            if found.name() != MANIFEST {
                manifest.problem = Some(format!("Hermes reads only a file named {MANIFEST}, in these letters"));
            }
            if self.0.read(&found.path, MAX_TEXT_BYTES).is_ok_and(|bytes| str::from_utf8(&bytes).is_err()) {
                manifest.problem = Some("Hermes reads only UTF-8; save it again in the editor".into());
            }
            let prefix = format!("{folder}/");
            let own = files.iter().filter(|file| file.path.starts_with(&prefix)).cloned().collect();
            let mut skill = Skill {
                id: folder.strip_prefix("skills/")?.to_owned(),
                manifest,
                files: own,
                enabled: true,
                built_in: false,
            };
            skill.enabled = !is_disabled(skill.known_as()) && !is_disabled(skill.slug());
            skill.built_in = bundled.lines().any(|line| line.split(':').next() == Some(&skill.name()));
            Some(skill)
        };
        let mut skills: Vec<_> = files.iter().filter_map(skill).collect();
        skills.sort_by_cached_key(|skill| skill.name().to_lowercase());
        skills
    }

    /// By its id, or else by its folder's or its own name.
    pub fn find(&self, id: &str) -> io::Result<Skill> {
        let (id, mut all) = (checked_id(id)?, self.list());
        let exact = all.iter().position(|skill| skill.id == id);
        let place = exact.or_else(|| all.iter().position(|skill| skill.slug() == id || skill.name() == id));
        place
            .map(|place| all.swap_remove(place))
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, format!("there is no skill {id:.200}")))
    }

    /// With the file's path from the home.
    pub fn read(&self, id: &str, path: &str) -> io::Result<(String, Text)> {
        let (folder, path) = (format!("{FOLDER}/{}", self.find(id)?.id), relative(path)?);
        Ok((format!("{folder}/{path}"), self.0.inside(&folder)?.read_text(&path)?))
    }

    /// Hermes reads its list from the config.
    pub fn set_enabled(&self, skill: &Skill, enabled: bool) -> io::Result<()> {
        config::edit(&self.0.path, |config| {
            config.set_listed(&["skills", "disabled"], skill.known_as(), !enabled)?;
            for name in [skill.known_as(), skill.slug()].into_iter().filter(|_| enabled) {
                config.set_listed(&["skills", "disabled"], name, false)?;
                config.set_listed(&["skills", "platform_disabled", "api_server"], name, false)?;
            }
            Ok(())
        })
        .map(drop)
    }

    /// Its first files that are text, as one.
    pub fn text_of(&self, skill: &Skill) -> String {
        let texts = skill.files.iter().take(SCANNED_FILES).filter(|file| file.size <= SCANNED_BYTES);
        texts.filter_map(|file| self.0.read_text(&file.path).ok()).map(|text| text.content + "\n").collect()
    }

    /// All of it or nothing: it is written elsewhere, and then renamed into place. Gives its id.
    pub fn install(&self, bundle: &Bundle, replace: bool) -> io::Result<String> {
        let name = bundle.manifest()?.front.text("name").unwrap_or_default();
        let existing = self.list().into_iter().find(|skill| skill.name() == name);
        if existing.is_some() && !replace {
            return Err(io::Error::other(format!("a skill named {name} is installed already")));
        }
        let slug: String =
            name.to_lowercase().chars().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect();
        let id = existing.as_ref().map_or_else(|| checked_id(slug.trim_matches('-')), |skill| Ok(skill.id.clone()))?;
        let (place, new) = (format!("{FOLDER}/{id}"), format!("{STAGING}/new"));
        let move_in = || {
            for (path, file) in &bundle.files {
                let path = format!("{new}/{path}");
                self.0.write(&path, &file.bytes)?;
                if file.is_executable {
                    self.0.make_executable(&path)?;
                }
            }
            if existing.is_none() {
                // What is left of a skill without its manifest. A category of other skills stays.
                let files = self.0.files_under(&place, MAX_FILES);
                if !files.iter().any(|file| file.name().eq_ignore_ascii_case(MANIFEST)) {
                    optional(self.discard(&id))?;
                }
                return self.0.rename(&new, &place);
            }
            let old = self.discard(&id)?;
            self.0.rename(&new, &place).or_else(|error| self.0.rename(&old, &place).and(Err(error)))
        };
        self.sweep()?;
        let outcome = move_in();
        self.sweep()?;
        outcome.map(|()| id)
    }

    /// Its folder goes to `trash`. A later one of its name does not arrive disabled.
    pub fn uninstall(&self, skill: &Skill) -> io::Result<()> {
        self.discard(&skill.id)?;
        if skill.enabled { Ok(()) } else { self.set_enabled(skill, true) }
    }

    /// Gives its path in `trash`.
    fn discard(&self, id: &str) -> io::Result<String> {
        let name = format!("trash/skill-{}-{}", id.replace('/', "-"), chrono::Utc::now().timestamp_millis());
        self.0.rename(&format!("{FOLDER}/{id}"), &name).map(|()| name)
    }

    /// Removes what an install that died has left.
    fn sweep(&self) -> io::Result<()> {
        optional(self.0.remove(STAGING)).map(drop)
    }
}
