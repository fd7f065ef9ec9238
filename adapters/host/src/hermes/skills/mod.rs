//! The skills in a Hermes home. They are read from disk, because the gateway lists only the enabled ones, without their
//! text.

mod bundle;
mod clawhub;
mod github;
pub mod listing;
mod manifest;
mod registries;
mod search;

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use studio_domain::problem;

pub use self::bundle::{Bundle, MANIFEST};
pub use self::manifest::{Manifest, warnings};
pub use self::registries::{Registries, Registry, RegistrySkill};
use super::home::HermesHome;
use super::{config, memory, tracked};
use crate::digest;
use crate::fs::root::{
    FileInfo, MAX_TEXT_BYTES, Root, Text, invalid, is_skipped_in_walks, normalize_relative, optional,
};
use crate::fs::text;

pub const FOLDER: &str = "skills";
const MAX_FILES: usize = 50_000;
const SCANNED_FILES: usize = 500;
const SCANNED_BYTES: u64 = 256 << 10;
/// This is beside `skills`, so that Hermes never sees half a skill and a rename can still move one there.
const STAGING: &str = ".studio-staging";
const DISABLED: [&str; 2] = ["skills", "disabled"];
const DISABLED_FOR_API_SERVER: [&str; 3] = ["skills", "platform_disabled", "api_server"];

pub struct Skills(pub Root);

pub struct Skill {
    /// The skill's folder within `skills`. For a skill in one of `skills.external_dirs`, it is prefixed with
    /// `external-` and a hash.
    pub id: String,
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub enabled: bool,
    /// The skill came with Hermes.
    pub built_in: bool,
    /// The skill is in an external or hidden folder, or behind a link, so Studio neither edits nor removes it.
    pub read_only: bool,
}

impl Skill {
    /// The name of the skill's folder.
    pub fn slug(&self) -> &str {
        self.folder.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// The name that Hermes knows the skill by.
    pub fn name(&self) -> String {
        self.manifest.name().unwrap_or_else(|| self.slug().to_owned())
    }

    /// The skill's files, with paths relative to its folder.
    pub fn files(&self) -> Vec<FileInfo> {
        Root::open(&self.folder).map(|root| root.files_under("", MAX_FILES)).unwrap_or_default()
    }

    /// The skill's first text files, joined into one text.
    pub fn text(&self) -> String {
        let Ok(root) = Root::open(&self.folder) else { return String::new() };
        let texts = self.files().into_iter().take(SCANNED_FILES).filter(|file| file.size <= SCANNED_BYTES);
        texts.filter_map(|file| root.read_text(&file.path).ok()).map(|text| text.content + "\n").collect()
    }
}

pub fn checked_id(id: &str) -> io::Result<String> {
    match normalize_relative(id.trim()) {
        Ok(id) if id.is_empty() => Err(invalid(problem::is_required("skillId"))),
        Ok(id) => Ok(id),
        Err(_) => Err(invalid(problem::bad_skill_id())),
    }
}

fn read_manifest(file: &Path) -> Manifest {
    let read = || {
        // The manifest may be a link, which Hermes follows.
        let target = file.canonicalize()?;
        if !memory::is_markdown(&target.to_string_lossy()) {
            return Err(invalid(problem::skill_link(MANIFEST)));
        }
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        Root::open(target.parent().unwrap_or(&target))?.read(&name, MAX_TEXT_BYTES)
    };
    let bytes = match read() {
        Ok(bytes) => bytes,
        Err(error) => return Manifest { problem: Some(error.to_string()), ..Manifest::of("") },
    };
    let mut manifest = Manifest::of(&text::decode(&bytes).unwrap_or_default());
    manifest.problem = if str::from_utf8(&bytes).is_err() {
        Some(problem::skill_encoding().to_string())
    } else if !file.ends_with(MANIFEST) {
        Some(problem::skill_file_name(MANIFEST).to_string())
    } else {
        manifest.platform_problem()
    };
    manifest
}

fn require_writable(skill: &Skill) -> io::Result<()> {
    let why = || problem::skill_read_only(skill.folder.display());
    if skill.read_only { Err(io::Error::other(why())) } else { Ok(()) }
}

fn disabled_names(files: &HermesHome) -> HashSet<String> {
    search::names(files.value(&DISABLED))
        .into_iter()
        .chain(search::names(files.value(&DISABLED_FOR_API_SERVER)))
        .collect()
}

impl Skills {
    pub fn in_home(home: &Path) -> io::Result<Self> {
        tracked::open_home(home).map(Self)
    }

    /// `file` is a manifest in `searched`, which is one of the folders that Hermes searches.
    fn skill_at(&self, searched: &Path, file: &Path) -> Option<Skill> {
        let folder =
            file.parent().filter(|_| file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(MANIFEST)))?;
        let inside = folder.strip_prefix(searched).ok()?.to_str()?;
        let is_in_home = searched == self.0.path.join(FOLDER);
        let id = if is_in_home {
            (!inside.is_empty()).then(|| inside.to_owned())?
        } else {
            normalize_relative(&format!("external-{}/{inside}", &digest(searched.as_os_str().as_encoded_bytes())[..8]))
                .ok()?
        };
        let is_writable = is_in_home
            && !id.split('/').any(is_skipped_in_walks)
            && self.0.info(file.strip_prefix(&self.0.path).ok()?.to_str()?).is_ok();
        let folder = folder.to_owned();
        let manifest = read_manifest(file);
        Some(Skill { id, folder, manifest, enabled: true, built_in: false, read_only: !is_writable })
    }

    pub fn list(&self) -> Vec<Skill> {
        let files = HermesHome::read(&self.0.path);
        let bundled = self.0.read_text("skills/.bundled_manifest").map(|text| text.content).unwrap_or_default();
        let disabled = disabled_names(&files);
        let mut skills = Vec::new();
        let mut first_by_name = HashMap::new();
        for searched in search::folders(&self.0.path, &files) {
            for mut skill in search::index_files(&searched).iter().filter_map(|file| self.skill_at(&searched, file)) {
                let name = skill.name();
                skill.enabled = !disabled.contains(&name) && !disabled.contains(skill.slug());
                skill.built_in = bundled.lines().any(|line| line.split(':').next() == Some(&name));
                if skill.manifest.problem.is_none() {
                    let first: &PathBuf = first_by_name.entry(name).or_insert_with(|| skill.folder.clone());
                    let why = || problem::skill_name_shared(first.display()).to_string();
                    skill.manifest.problem = (*first != skill.folder).then(why);
                }
                skills.push(skill);
            }
        }
        skills.sort_by_cached_key(|skill| skill.name().to_lowercase());
        skills
    }

    /// Finds a skill by its id, or else by its folder's name or its own name.
    pub fn find(&self, id: &str) -> io::Result<Skill> {
        let id = checked_id(id)?;
        let mut all = self.list();
        let exact = all.iter().position(|skill| skill.id == id);
        let index = exact.or_else(|| all.iter().position(|skill| skill.slug() == id || skill.name() == id));
        index
            .map(|index| all.swap_remove(index))
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, problem::no_such_skill(format!("{id:.200}"))))
    }

    /// Reads one of a skill's files. Also returns the file's path: relative to the home, or in full if it is elsewhere.
    pub fn read(&self, id: &str, path: &str) -> io::Result<(String, Text)> {
        let folder = self.find(id)?.folder;
        let path = normalize_relative(path)?;
        let shown = folder.strip_prefix(&self.0.path).unwrap_or(&folder).join(&path);
        Ok((shown.display().to_string(), Root::open(&folder)?.read_text(&path)?))
    }

    /// Edits the list of disabled skills in the config. Both the skill's name and its folder's are listed, so that it
    /// stays disabled when one of them changes.
    pub fn set_enabled(&self, skill: &Skill, enabled: bool) -> io::Result<()> {
        let shares_slug =
            |other: &Skill| other.id != skill.id && (other.slug() == skill.slug() || other.name() == skill.slug());
        let slug = (enabled || !self.list().iter().any(shares_slug)).then(|| skill.slug().to_owned());
        let names: Vec<_> = [skill.name()].into_iter().chain(slug).collect();
        let edit = |config: &mut config::Config| {
            for name in &names {
                config.set_listed(&DISABLED, name, !enabled)?;
                if enabled {
                    config.set_listed(&DISABLED_FOR_API_SERVER, name, false)?;
                }
            }
            Ok(())
        };
        config::edit(&self.0.path, edit).map(drop)
    }

    /// The names of skills that are disabled only by their folder's name. Hermes does not list such a skill, but still
    /// opens it.
    pub fn renamed_while_disabled(&self) -> Vec<String> {
        let disabled = disabled_names(&HermesHome::read(&self.0.path));
        if disabled.is_empty() {
            return Vec::new();
        }
        let names = self.list().into_iter().filter(|skill| !skill.enabled).map(|skill| skill.name());
        names.filter(|name| !disabled.contains(name)).collect()
    }

    /// Returns the config keys that this changed.
    pub fn disable_names(&self, names: &[String]) -> io::Result<Vec<String>> {
        config::edit(&self.0.path, |config| names.iter().try_for_each(|name| config.set_listed(&DISABLED, name, true)))
    }

    /// Runs `write`, which changes the file at `path` in the home. If that renames a disabled skill, the skill stays
    /// disabled.
    pub fn keeping_disabled<T>(&self, path: &str, write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let id = path.strip_prefix("skills/").and_then(|inside| inside.strip_suffix("/SKILL.md"));
        let before = id.and_then(|id| self.find(id).ok().filter(|skill| skill.id == id && !skill.enabled));
        let outcome = write()?;
        if let Some(before) = before
            && let Some(after) = self.find(&before.id).ok().filter(|after| after.name() != before.name())
        {
            self.set_enabled(&after, false)?;
        }
        Ok(outcome)
    }

    /// Installs a skill completely or not at all, by writing it elsewhere and renaming it into place. Returns its id.
    pub fn install(&self, bundle: &Bundle, replace: bool) -> io::Result<String> {
        let name = bundle.manifest()?.name().unwrap_or_default();
        let existing = self.list().into_iter().find(|skill| skill.name() == name);
        if existing.is_some() && !replace {
            return Err(io::Error::other(problem::skill_installed(&name)));
        }
        if let Some(existing) = &existing {
            require_writable(existing)?;
        }
        let slug: String =
            name.to_lowercase().chars().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect();
        let id = existing.as_ref().map_or_else(|| checked_id(slug.trim_matches('-')), |skill| Ok(skill.id.clone()))?;
        let destination = format!("{FOLDER}/{id}");
        let new = format!("{STAGING}/new");
        let move_in = || {
            for (path, file) in &bundle.files {
                let path = format!("{new}/{path}");
                self.0.write(&path, &file.bytes)?;
                if file.is_executable {
                    self.0.make_executable(&path)?;
                }
            }
            if existing.is_none() {
                // Remove what is left of a skill that has lost its manifest. A folder that is a category of other
                // skills stays.
                let files = self.0.files_under(&destination, MAX_FILES);
                if !files.iter().any(|file| file.name().eq_ignore_ascii_case(MANIFEST)) {
                    optional(self.move_to_trash(&id))?;
                }
                return self.0.rename(&new, &destination);
            }
            let old = self.move_to_trash(&id)?;
            self.0.rename(&new, &destination).or_else(|error| self.0.rename(&old, &destination).and(Err(error)))
        };
        self.clear_staging()?;
        let outcome = move_in();
        self.clear_staging()?;
        outcome.map(|()| id)
    }

    /// Moves the skill's folder to `trash`. A later skill with the same name does not arrive disabled.
    pub fn uninstall(&self, skill: &Skill) -> io::Result<()> {
        require_writable(skill)?;
        self.move_to_trash(&skill.id)?;
        if skill.enabled { Ok(()) } else { self.set_enabled(skill, true) }
    }

    /// Returns the skill's path in `trash`.
    fn move_to_trash(&self, id: &str) -> io::Result<String> {
        let name = format!("trash/skill-{}-{}", id.replace('/', "-"), chrono::Utc::now().timestamp_millis());
        self.0.rename(&format!("{FOLDER}/{id}"), &name).map(|()| name)
    }

    /// Removes what an interrupted install has left.
    fn clear_staging(&self) -> io::Result<()> {
        optional(self.0.remove(STAGING)).map(drop)
    }
}
