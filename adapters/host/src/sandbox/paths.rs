//! Which paths a confined program can read and write. Of the rules that cover a path, the one for the deepest folder
//! holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use studio_domain::gate::sandbox::SandboxSpec;

/// In a user's home folder.
const CREDENTIALS: [&str; 38] = [
    ".ssh",
    ".gnupg",
    ".netrc",
    ".git-credentials",
    ".pgpass",
    ".my.cnf",
    ".password-store",
    ".vault-token",
    ".aws",
    ".azure",
    ".oci",
    ".kube",
    ".config/gcloud",
    ".config/doctl",
    ".config/rclone",
    ".terraform.d",
    ".docker/config.json",
    ".config/containers/auth.json",
    ".config/gh",
    ".config/glab-cli",
    ".config/git/credentials",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".pypirc",
    ".gem/credentials",
    ".cache/huggingface/token",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".gemini/oauth_creds.json",
    ".hermes/.env",
    ".local/share/keyrings",
    ".mozilla",
    ".config/google-chrome",
    ".config/chromium",
    "Library/Keychains",
    ".bash_history",
    ".zsh_history",
    ".local/share/hermes-studio",
];
/// These hold settings that ordinary work needs, so each is hidden only if it has one of these signs of a login.
const SETTINGS_WITH_LOGINS: [(&str, &[&str]); 3] =
    [(".npmrc", &["_auth", "_password"]), (".yarnrc.yml", &["npmAuth"]), (".m2/settings.xml", &["<password>"])];
/// In a user's home folder, each with the folder that shows that its tool is in use. A cache that is missing then is
/// made, because a confined tool could not make it.
const CACHES: [(&str, &str); 15] = [
    (".npm", ""),
    (".cache/pip", ""),
    (".cache/uv", ""),
    (".cache/yarn", ".cache/yarn"),
    (".cache/pnpm", ".local/share/pnpm"),
    (".local/share/pnpm/store", ".local/share/pnpm"),
    (".bun/install/cache", ".bun"),
    (".cargo/registry", ".cargo"),
    (".cargo/git", ".cargo"),
    (".cache/go-build", "go"),
    ("go/pkg", "go"),
    (".m2/repository", ".m2"),
    (".gradle/caches", ".gradle"),
    ("Library/Caches/pip", "Library/Caches"),
    ("Library/Caches/go-build", "Library/Caches"),
];
const CARGO_LOCKS: [&str; 3] = [".cargo/.package-cache", ".cargo/.package-cache-mutate", ".cargo/.global-cache"];
/// What a tool may read in a Hermes home. Hermes's own installer puts its programs there.
const READABLE_IN_HERMES_HOME: [&str; 12] = [
    "skills",
    "optional-skills",
    "scripts",
    "knowledge",
    "memories",
    "bin",
    "node",
    "home",
    "workspace",
    "cache/images",
    "cache/documents",
    "cache/audio",
];
/// The part of those that a walled program may read. The rest holds what people's turns have left.
const SHARED_IN_HERMES_HOME: [&str; 4] = ["skills", "optional-skills", "bin", "node"];
/// Where people and their programs keep files. A walled program reads only what it is given in these.
const PERSONAL_FOLDERS: [&str; 9] =
    ["/home", "/root", "/Users", "/tmp", "/var/tmp", "/srv", "/mnt", "/media", "/Volumes"];
/// In a user's home folder: the programs that a walled one may still run.
const TOOLCHAINS: [&str; 16] = [
    ".gitconfig",
    ".local/bin",
    ".local/lib",
    ".local/share/uv",
    ".local/share/mise",
    ".cargo/bin",
    ".cargo/registry",
    ".rustup",
    ".nvm",
    ".volta",
    ".bun/bin",
    ".deno/bin",
    ".pyenv",
    ".asdf",
    ".sdkman",
    "go/bin",
];
const DEVICES: [&str; 9] = ["null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm"];
/// Hermes keeps the variables of its other shells in the temporary folder, under names that begin like this.
const SHELL_SNAPSHOT_PREFIX: &str = "hermes-snap-";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    Hidden,
    Read,
    Write,
}

/// A path without links, and the access to all that is below it. A folder's rule comes before those inside it.
pub(super) type PathRule = (PathBuf, Access);

#[derive(Default)]
struct Rules(BTreeMap<PathBuf, Access>);

impl Rules {
    fn access_to(&self, path: &Path) -> Access {
        path.ancestors().find_map(|folder| self.0.get(folder).copied()).unwrap_or(Access::Read)
    }

    fn set(&mut self, path: &Path, access: Access) {
        // A path that does not exist yet is kept, because a confined program must not be the one to make it.
        let resolved =
            path.canonicalize().ok().or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)));
        self.0.extend(resolved.map(|resolved| (resolved, access)));
    }

    /// For a folder that its person can replace with a link to anywhere. The rule then holds for nothing.
    fn set_as_written(&mut self, path: &Path, access: Access) {
        self.0.insert(path.to_owned(), access);
    }

    /// A link is left out. It may be in a folder that a confined program can write, and so may lead anywhere.
    fn let_read(&mut self, path: &Path) {
        if !path.is_symlink() && path.canonicalize().is_ok_and(|resolved| self.access_to(&resolved) == Access::Hidden) {
            self.set(path, Access::Read);
        }
    }
}

pub(super) fn rules_for(spec: &SandboxSpec, home: Option<&Path>) -> Vec<PathRule> {
    let expand = |path: &PathBuf| match (path.strip_prefix("~"), spec.user_home.as_deref().or(home)) {
        (Ok(inside), Some(home)) => home.join(inside),
        _ => path.clone(),
    };
    let mut rules = Rules::default();
    rules.set(Path::new("/"), Access::Read);
    if spec.is_walled {
        let homes: Vec<_> =
            home.into_iter().chain(spec.user_home.as_deref()).filter(|home| home.parent().is_some()).collect();
        for folder in
            PERSONAL_FOLDERS.iter().map(Path::new).chain(homes.iter().copied()).filter(|folder| folder.exists())
        {
            rules.set(folder, Access::Hidden);
        }
        for toolchain in homes.iter().flat_map(|home| TOOLCHAINS.map(|name| home.join(name))) {
            rules.let_read(&toolchain);
        }
    }
    let writable: Vec<_> = spec.write.iter().chain(&spec.own_folders).chain(&spec.temp).map(expand).collect();
    // One that is inside another needs no rule, and may have been replaced by a link.
    let is_outermost = |path: &&PathBuf| {
        let resolved_parent = path.parent().and_then(|parent| parent.canonicalize().ok()).unwrap_or_default();
        let contains = |other: &PathBuf| {
            path.starts_with(other) || other.canonicalize().is_ok_and(|other| resolved_parent.starts_with(other))
        };
        !path.is_symlink() && path.canonicalize().is_ok_and(|resolved| resolved == **path)
            || !writable.iter().any(|other| other != *path && contains(other))
    };
    // A confined program could not make a folder that it is given. If this fails, it cannot write there either.
    for folder in spec.write.iter().map(expand).filter(|folder| is_outermost(&folder)) {
        std::fs::create_dir_all(folder).ok();
    }
    let caches = home.filter(|_| !spec.read_only && !spec.is_walled).map(package_caches).unwrap_or_default();
    for path in writable.iter().filter(is_outermost).chain(&caches) {
        if spec.is_walled && spec.write.contains(path) {
            rules.set_as_written(path, Access::Write);
        } else {
            rules.set(path, Access::Write);
        }
    }
    if cfg!(target_os = "linux") {
        rules.set(Path::new("/dev"), Access::Hidden);
    }
    for device in DEVICES {
        rules.set(&Path::new("/dev").join(device), Access::Write);
    }
    let credentials = home.into_iter().chain(spec.user_home.as_deref()).flat_map(credential_files);
    // An ACP agent needs its own login, which is directly in a folder that it is given.
    let is_own_login =
        |file: &PathBuf| spec.own_folders.iter().map(expand).any(|folder| file.parent() == Some(&folder));
    let credentials = credentials.filter(|file| !is_own_login(file));
    for path in spec.hide.iter().chain(&spec.hermes_homes).map(expand).chain(credentials).chain(shell_snapshots()) {
        rules.set(&path, Access::Hidden);
    }
    let readable: &[&str] = if spec.is_walled { &SHARED_IN_HERMES_HOME } else { &READABLE_IN_HERMES_HOME };
    let in_homes = spec.hermes_homes.iter().flat_map(|home| readable.iter().map(|name| home.join(name)));
    for path in spec.read.iter().map(expand).chain(in_homes) {
        if !(spec.is_walled && spec.read.contains(&path)) {
            rules.let_read(&path);
        } else if rules.access_to(&path) == Access::Hidden {
            rules.set_as_written(&path, Access::Read);
        }
    }
    for path in &spec.programs {
        rules.set(path, Access::Read);
    }
    rules.0.into_iter().collect()
}

fn credential_files(home: &Path) -> impl Iterator<Item = PathBuf> {
    let has_login = |(name, signs): &(&str, &[&str])| {
        std::fs::read_to_string(home.join(name)).is_ok_and(|text| signs.iter().any(|sign| text.contains(sign)))
    };
    let with_logins = SETTINGS_WITH_LOGINS.into_iter().filter(has_login).map(|(name, _)| name);
    CREDENTIALS.into_iter().chain(with_logins).map(|name| home.join(name))
}

fn package_caches(home: &Path) -> Vec<PathBuf> {
    let in_use = CACHES.into_iter().filter(|(_, sign)| home.join(sign).is_dir()).map(|(cache, _)| home.join(cache));
    let folders = in_use.filter(|cache| std::fs::create_dir_all(cache).is_ok());
    let can_open = |lock: &PathBuf| std::fs::File::options().append(true).create(true).open(lock).is_ok();
    folders.chain(CARGO_LOCKS.map(|name| home.join(name)).into_iter().filter(can_open)).collect()
}

fn shell_snapshots() -> Vec<PathBuf> {
    let entries = [std::env::temp_dir(), "/tmp".into()].into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let snapshots = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(SHELL_SNAPSHOT_PREFIX));
    snapshots.map(|entry| entry.path()).collect()
}

/// Where an ACP agent keeps its login and its sessions. `names` are its id, its command and its arguments.
pub fn state_folders_of_agent(id: &str, names: &[&str]) -> Vec<PathBuf> {
    const KNOWN_AGENTS: [&str; 7] = ["claude", "codex", "gemini", "opencode", "goose", "qwen", "kimi"];
    let known = KNOWN_AGENTS.into_iter().filter(|agent| *agent == id || names.iter().any(|name| name.contains(agent)));
    let folders = |agent| {
        ["~/.{}", "~/.{}.json", "~/.config/{}", "~/.cache/{}", "~/.local/share/{}", "~/.local/state/{}"]
            .map(|pattern| PathBuf::from(pattern.replace("{}", agent)))
    };
    known.flat_map(folders).collect()
}
