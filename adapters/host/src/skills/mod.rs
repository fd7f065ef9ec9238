//! The skills in a Hermes home. The gateway lists only enabled ones, and without their text.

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

pub use self::bundle::{Bundle, MANIFEST};
pub use self::manifest::{Manifest, warnings};
pub use self::registries::{Offer, Registries, Registry};
use crate::root::{Found, MAX_TEXT_BYTES, Root, Text, invalid, is_passed_over, optional, relative};
use crate::{HermesHome, config, digest, text};

pub const FOLDER: &str = "skills";
const MAX_FILES: usize = 50_000;
const SCANNED_FILES: usize = 500;
const SCANNED_BYTES: u64 = 256 << 10;
/// Beside `skills`, so that Hermes never sees half a skill and a rename still reaches it.
const STAGING: &str = ".studio-staging";
const DISABLED: [&str; 2] = ["skills", "disabled"];
const DISABLED_HERE: [&str; 3] = ["skills", "platform_disabled", "api_server"];

pub struct Skills(pub Root);

pub struct Skill {
    /// Its folder within `skills`. In one of `skills.external_dirs`, that follows `external-` and a hash.
    pub id: String,
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub enabled: bool,
    /// It came with Hermes.
    pub built_in: bool,
    /// It is in an external or hidden folder, or behind a link, so Studio neither edits nor removes it.
    pub read_only: bool,
}

impl Skill {
    /// Its folder's name.
    pub fn slug(&self) -> &str {
        self.folder.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// What Hermes calls it.
    pub fn name(&self) -> String {
        self.manifest.name().unwrap_or_else(|| self.slug().to_owned())
    }

    /// With their paths from its folder.
    pub fn files(&self) -> Vec<Found> {
        Root::open(&self.folder).map(|root| root.files_under("", MAX_FILES)).unwrap_or_default()
    }

    /// Its first files that are text, as one.
    pub fn text(&self) -> String {
        let Ok(root) = Root::open(&self.folder) else { return String::new() };
        let texts = self.files().into_iter().take(SCANNED_FILES).filter(|file| file.size <= SCANNED_BYTES);
        texts.filter_map(|file| root.read_text(&file.path).ok()).map(|text| text.content + "\n").collect()
    }
}

pub fn checked_id(id: &str) -> io::Result<String> {
    match relative(id.trim()) {
        Ok(id) if id.is_empty() => Err(invalid("skillId is required")),
        Ok(id) => Ok(id),
        Err(_) => Err(invalid("skillId must be a folder inside skills")),
    }
}

fn read_manifest(file: &Path) -> Manifest {
    let read = || {
        // It may be a link, which Hermes follows.
        let target = file.canonicalize()?;
        if !crate::memory::is_markdown(&target.to_string_lossy()) {
            return Err(invalid(format!("{MANIFEST} is a link to something other than a Markdown file")));
        }
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        Root::open(target.parent().unwrap_or(&target))?.read(&name, MAX_TEXT_BYTES)
    };
    let bytes = match read() {
        Ok(bytes) => bytes,
        Err(error) => return Manifest { problem: Some(error.to_string()), ..Manifest::of("") },
    };
    let mut manifest = Manifest::of(&text::decode(&bytes).unwrap_or_default());
    manifest.problem = match () {
        () if str::from_utf8(&bytes).is_err() => Some("Hermes reads only UTF-8; save it again in the editor".into()),
        () if !file.ends_with(MANIFEST) => Some(format!("Hermes reads only a file named {MANIFEST}, in these letters")),
        () => manifest.foreign_platforms(),
    };
    manifest
}

fn require_writable(skill: &Skill) -> io::Result<()> {
    let why =
        || format!("Studio does not change the skill in {}; change it there, or disable it", skill.folder.display());
    if skill.read_only { Err(io::Error::other(why())) } else { Ok(()) }
}

fn disabled_names(files: &HermesHome) -> HashSet<String> {
    search::names(files.value(&DISABLED)).into_iter().chain(search::names(files.value(&DISABLED_HERE))).collect()
}

impl Skills {
    pub fn in_home(home: &Path) -> io::Result<Self> {
        crate::tracked::open_home(home).map(Self)
    }

    /// `file` is a manifest in `searched`, which is one of the folders that Hermes searches.
    fn skill_at(&self, searched: &Path, file: &Path) -> Option<Skill> {
        let folder =
            file.parent().filter(|_| file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(MANIFEST)))?;
        let (inside, is_own) = (folder.strip_prefix(searched).ok()?.to_str()?, searched == self.0.path.join(FOLDER));
        let id = match is_own {
            true => Some(inside.to_owned()).filter(|id| !id.is_empty())?,
            false => relative(&format!("external-{}/{inside}", &digest(searched.as_os_str().as_encoded_bytes())[..8]))
                .ok()?,
        };
        let is_writable = is_own
            && !id.split('/').any(is_passed_over)
            && self.0.find(file.strip_prefix(&self.0.path).ok()?.to_str()?).is_ok();
        let (folder, manifest) = (folder.to_owned(), read_manifest(file));
        Some(Skill { id, folder, manifest, enabled: true, built_in: false, read_only: !is_writable })
    }

    pub fn list(&self) -> Vec<Skill> {
        let files = HermesHome::read(&self.0.path);
        let bundled = self.0.read_text("skills/.bundled_manifest").map(|text| text.content).unwrap_or_default();
        let (disabled, mut skills, mut first_by_name) = (disabled_names(&files), Vec::new(), HashMap::new());
        for searched in search::folders(&self.0.path, &files) {
            for mut skill in search::index_files(&searched).iter().filter_map(|file| self.skill_at(&searched, file)) {
                let name = skill.name();
                skill.enabled = !disabled.contains(&name) && !disabled.contains(skill.slug());
                skill.built_in = bundled.lines().any(|line| line.split(':').next() == Some(&name));
                if skill.manifest.problem.is_none() {
                    let first: &PathBuf = first_by_name.entry(name).or_insert_with(|| skill.folder.clone());
                    let why = || format!("The skill in {} has the same name; rename one of them", first.display());
                    skill.manifest.problem = (*first != skill.folder).then(why);
                }
                skills.push(skill);
            }
        }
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

    /// With the file's path from the home, or in full if it is elsewhere.
    pub fn read(&self, id: &str, path: &str) -> io::Result<(String, Text)> {
        let (folder, path) = (self.find(id)?.folder, relative(path)?);
        let shown = folder.strip_prefix(&self.0.path).unwrap_or(&folder).join(&path);
        Ok((shown.display().to_string(), Root::open(&folder)?.read_text(&path)?))
    }

    /// Hermes reads its list from the config. That gets the skill's name and its folder's, so that the skill stays
    /// disabled when one of them changes.
    pub fn set_enabled(&self, skill: &Skill, enabled: bool) -> io::Result<()> {
        let is_anothers =
            |other: &Skill| other.id != skill.id && (other.slug() == skill.slug() || other.name() == skill.slug());
        let slug = (enabled || !self.list().iter().any(is_anothers)).then(|| skill.slug().to_owned());
        let names: Vec<_> = [skill.name()].into_iter().chain(slug).collect();
        let edit = |config: &mut config::Config| {
            for name in &names {
                config.set_listed(&DISABLED, name, !enabled)?;
                if enabled {
                    config.set_listed(&DISABLED_HERE, name, false)?;
                }
            }
            Ok(())
        };
        config::edit(&self.0.path, edit).map(drop)
    }

    /// The names of skills that are disabled only by their folder's name. Hermes does not list those, but opens them.
    pub fn renamed_while_disabled(&self) -> Vec<String> {
        let disabled = disabled_names(&HermesHome::read(&self.0.path));
        if disabled.is_empty() {
            return Vec::new();
        }
        let names = self.list().into_iter().filter(|skill| !skill.enabled).map(|skill| skill.name());
        names.filter(|name| !disabled.contains(name)).collect()
    }

    /// Gives the config's keys that this has changed.
    pub fn disable_names(&self, names: &[String]) -> io::Result<Vec<String>> {
        config::edit(&self.0.path, |config| names.iter().try_for_each(|name| config.set_listed(&DISABLED, name, true)))
    }

    /// Runs `write`, which changes the file at `path` from the home. A disabled skill that it renames stays disabled.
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

    /// All of it or nothing: it is written elsewhere, and then renamed into place. Gives its id.
    pub fn install(&self, bundle: &Bundle, replace: bool) -> io::Result<String> {
        let name = bundle.manifest()?.name().unwrap_or_default();
        let existing = self.list().into_iter().find(|skill| skill.name() == name);
        if existing.is_some() && !replace {
            return Err(io::Error::other(format!("a skill named {name} is installed already")));
        }
        existing.as_ref().map_or(Ok(()), require_writable)?;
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
        require_writable(skill)?;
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
