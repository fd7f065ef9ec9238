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
use crate::root::{Found, Root, Text, invalid, optional, relative};

pub const FOLDER: &str = "skills";
const MAX_FILES: usize = 50_000;
/// Beside `skills`, so that Hermes never sees half a skill and a rename still reaches it.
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
        self.manifest.front.text("name").unwrap_or_else(|| self.slug().to_owned())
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
        Root::open(home).map(Self)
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
            if found.name() != MANIFEST {
                manifest.problem = Some(format!("Hermes reads only a file named {MANIFEST}, in these letters"));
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
            skill.enabled = !is_disabled(&skill.name()) && !is_disabled(skill.slug());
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
        let own = Root { dir: self.0.dir.open_dir(&folder)?, path: self.0.path.join(&folder) };
        Ok((format!("{folder}/{path}"), own.read_text(&path)?))
    }

    /// Hermes reads its list from the config.
    pub fn set_enabled(&self, skill: &Skill, enabled: bool) -> io::Result<()> {
        config::edit(&self.0.path, |config| {
            config.set_listed(&["skills", "disabled"], &skill.name(), !enabled)?;
            for name in [&skill.name(), skill.slug()].into_iter().filter(|_| enabled) {
                config.set_listed(&["skills", "disabled"], name, false)?;
                config.set_listed(&["skills", "platform_disabled", "api_server"], name, false)?;
            }
            Ok(())
        })
        .map(drop)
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
        let (place, new, old) = (format!("{FOLDER}/{id}"), format!("{STAGING}/new"), format!("{STAGING}/old"));
        let move_in = || {
            for (path, file) in &bundle.files {
                let path = format!("{new}/{path}");
                self.0.write(&path, &file.bytes)?;
                #[cfg(unix)]
                if file.is_executable {
                    self.0.dir.set_permissions(&path, cap_std::fs::PermissionsExt::from_mode(0o755))?;
                }
            }
            if existing.is_none() {
                return self.0.rename(&new, &place);
            }
            self.0.rename(&place, &old)?;
            self.0.rename(&new, &place).or_else(|error| self.0.rename(&old, &place).and(Err(error)))
        };
        self.sweep()?;
        let outcome = move_in();
        self.sweep()?;
        outcome.map(|()| id)
    }

    pub fn uninstall(&self, skill: &Skill) -> io::Result<()> {
        self.sweep()?;
        self.0.rename(&format!("{FOLDER}/{}", skill.id), &format!("{STAGING}/old"))?;
        self.sweep()
    }

    /// Removes what an install that died has left.
    pub fn sweep(&self) -> io::Result<()> {
        optional(self.0.remove(STAGING)).map(drop)
    }
}
