//! Hermes's profiles. Each is a whole home of its own, in the folder `profiles` of the default home.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use studio_domain::problem;

use super::home::{HermesHome, read_text};
use super::{config, routing};
use crate::fs::atomic_write;
use crate::fs::root::{invalid, optional};

pub const DEFAULT: &str = "default";
/// Where a profile's agent works, unless its config names another folder.
pub const WORKSPACE: &str = "workspace";
const MAX_NAME: usize = 64;
const RESERVED: [&str; 6] = ["hermes", DEFAULT, "test", "tmp", "root", "sudo"];
const FOLDERS: [&str; 6] = ["memories", "sessions", "skills", "logs", WORKSPACE, "cron"];

#[derive(Debug, Clone)]
pub struct Profiles {
    root: PathBuf,
}

fn is_valid_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.len() <= MAX_NAME && name.starts_with(is_plain) && name.chars().all(|c| is_plain(c) || "_-".contains(c))
}

/// Until it restarts, a gateway keeps writing the logs and job locks of a profile that was deleted or renamed, and so
/// creates its folder again. A folder with nothing else in it is not a profile.
fn is_leftover(folder: &Path) -> bool {
    let names: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.file_name()).collect();
    !names.is_empty()
        && names.iter().all(|name| name == "logs" || name == "cron")
        && !folder.join("cron/jobs.json").exists()
}

fn set_working_folder(config: &mut config::Config, folder: &Path) -> io::Result<()> {
    config.set(&["terminal", "cwd"], Some(&std::path::absolute(folder)?.to_string_lossy().into()))
}

impl Profiles {
    pub fn in_home(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    /// The active profile. If that no longer exists, the default.
    pub fn active(&self) -> String {
        let written = read_text(&self.root.join("active_profile")).ok().flatten().unwrap_or_default();
        let name = written.trim().to_lowercase();
        if self.home(&name).is_ok() { name } else { DEFAULT.into() }
    }

    /// The default, and then the others by name.
    pub fn names(&self) -> Vec<String> {
        let folders = std::fs::read_dir(self.root.join("profiles")).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            folders.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| name != DEFAULT).collect();
        names.sort();
        [DEFAULT.to_owned()].into_iter().chain(names).filter(|name| self.home(name).is_ok()).collect()
    }

    fn path_for_new(&self, name: &str) -> io::Result<PathBuf> {
        self.home(DEFAULT)?;
        if RESERVED.contains(&name) {
            return Err(invalid(problem::name_reserved(name)));
        }
        match optional(self.home(name))? {
            Some(_) => Err(io::Error::new(ErrorKind::AlreadyExists, problem::profile_exists(name))),
            None => Ok(self.root.join("profiles").join(name)),
        }
    }

    fn non_default_home(&self, name: &str) -> io::Result<PathBuf> {
        if name == DEFAULT { Err(invalid(problem::default_profile_fixed())) } else { self.home(name) }
    }

    /// Creates a profile, either completely or not at all. A copy has its source's settings, personality and keys. It
    /// does not get the gateway's address, the bots or the folder, which two profiles cannot share. `settings` are
    /// merged into its config.
    pub fn create(&self, name: &str, source: Option<&str>, settings: &serde_json::Value) -> io::Result<()> {
        let home = self.path_for_new(name)?;
        let source = source.map(|source| self.home(source)).transpose()?;
        std::fs::create_dir_all(self.root.join("profiles"))?;
        let draft = tempfile::Builder::new().prefix(".new-").tempdir_in(self.root.join("profiles"))?;
        FOLDERS.iter().try_for_each(|folder| std::fs::create_dir(draft.path().join(folder)))?;
        if let Some(source) = &source {
            for file in [config::FILE, ".env", "SOUL.md"] {
                optional(std::fs::copy(source.join(file), draft.path().join(file)))?;
            }
        }
        let runs_here = HermesHome::read(draft.path()).runs_commands_here();
        let is_unshared = |name: &String| {
            name.starts_with("API_SERVER_") || name.ends_with("_BOT_TOKEN") || (runs_here && name.ends_with("_CWD"))
        };
        let unshared =
            config::variables(draft.path())?.into_keys().filter(is_unshared).map(|name| (name, String::new()));
        config::set_variables(draft.path(), &unshared.collect())?;
        let variables = config::variables(draft.path())?;
        config::edit(draft.path(), |config| {
            config.set(&["platforms"], None)?;
            if runs_here {
                set_working_folder(config, &home.join(WORKSPACE))?;
            }
            routing::merge(config, settings, &variables)
        })?;
        self.clear_leftover(name)?;
        std::fs::rename(draft.path(), home).map(|()| drop(draft.keep()))
    }

    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let was_active = self.active() == from;
        let old = std::path::absolute(self.non_default_home(from)?)?;
        let new = self.path_for_new(to)?;
        let folder = HermesHome::read(&old).agent_folder();
        if let Some(inside) = folder.as_ref().and_then(|folder| folder.strip_prefix(&old).ok()) {
            config::edit(&old, |config| set_working_folder(config, &new.join(inside)))?;
        }
        self.clear_leftover(to)?;
        std::fs::rename(old, new)?;
        if was_active { self.activate(to) } else { Ok(()) }
    }

    /// Gives a profile its own gateway key. Its API server is turned off, because with a key it would try to open its
    /// own port.
    pub fn give_gateway_key(&self, name: &str) -> io::Result<()> {
        let home = self.home(name)?;
        config::edit(&home, |config| config.set(&["platforms", "api_server", "enabled"], Some(&false.into())))?;
        config::set_variables(&home, &[("API_SERVER_KEY".into(), hex::encode(rand::random::<[u8; 32]>()))].into())
            .map(drop)
    }

    pub fn activate(&self, name: &str) -> io::Result<()> {
        self.home(name)?;
        let marker = self.root.join("active_profile");
        if name == DEFAULT {
            optional(std::fs::remove_file(marker)).map(drop)
        } else {
            atomic_write::write(&marker, format!("{name}\n").as_bytes())
        }
    }

    /// Moves the profile's folder to `trash`.
    pub fn delete(&self, name: &str) -> io::Result<()> {
        self.non_default_home(name)?;
        if self.active() == name {
            return Err(io::Error::other(problem::profile_active()));
        }
        self.move_to_trash(name)
    }

    fn clear_leftover(&self, name: &str) -> io::Result<()> {
        if is_leftover(&self.root.join("profiles").join(name)) { self.move_to_trash(name) } else { Ok(()) }
    }

    fn move_to_trash(&self, name: &str) -> io::Result<()> {
        let trash = self.root.join("trash");
        std::fs::create_dir_all(&trash)?;
        let trashed = trash.join(format!("{name}-{}", chrono::Utc::now().timestamp_millis()));
        std::fs::rename(self.root.join("profiles").join(name), trashed)
    }

    /// The number of sessions in Hermes's own database. `None` if that cannot be read.
    pub fn session_count(home: &Path) -> Option<u64> {
        if !home.join("state.db").exists() {
            return Some(0);
        }
        let state =
            rusqlite::Connection::open_with_flags(home.join("state.db"), rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY)
                .ok()?;
        state.query_row("SELECT count(*) FROM sessions", [], |row| row.get(0)).ok()
    }

    pub fn home(&self, name: &str) -> io::Result<PathBuf> {
        if !is_valid_name(name) {
            return Err(invalid(problem::bad_profile_name(MAX_NAME)));
        }
        let (home, missing) = match name {
            DEFAULT => (self.root.clone(), problem::hermes_home_missing()),
            _ => (self.root.join("profiles").join(name), problem::no_such_profile(name)),
        };
        let exists = home.is_dir() && (name == DEFAULT || !is_leftover(&home));
        if exists { Ok(home) } else { Err(io::Error::new(ErrorKind::NotFound, missing)) }
    }
}
