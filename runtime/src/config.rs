//! The settings that a node is started with.

use std::path::PathBuf;

use studio_agents::CommandLine;
use studio_host::hermes::skills;
use studio_store::backup::BackupFolder;

use crate::access::single_sign_on::SingleSignOn;
use crate::access::token;

pub struct Config {
    pub data_folder: PathBuf,
    pub backups: BackupFolder,
    pub hermes_home: PathBuf,
    /// Studio's own binary, which starts programs in the sandbox.
    pub launcher: PathBuf,
    /// The file that lists ACP agents and bots.
    pub studio_yaml: PathBuf,
    pub command_line: CommandLine,
    /// The home folder of the user that Studio runs as.
    pub user_home: PathBuf,
    pub workspace: Option<PathBuf>,
    pub knowledge: Option<PathBuf>,
    /// The `hermes` program, or a checkout with it.
    pub hermes_checkout: Option<PathBuf>,
    /// The virtualenv that Studio installs Hermes in.
    pub hermes_install_folder: PathBuf,
    /// Where the first run looks for an OpenAI-compatible server.
    pub local_servers: Vec<url::Url>,
    pub registries: skills::Registries,
    pub skillsmp_key: Option<String>,
    pub nous_portal: url::Url,
    pub gateway_url: Option<url::Url>,
    pub gateway_token: Option<String>,
    pub default_model: Option<String>,
    pub context_window: Option<u64>,
    pub import_conversations: bool,
    pub password: Option<String>,
    /// The token that authenticates a caller while no password is set. With `None`, everyone is let in until one is.
    pub token: Option<token::TokenFile>,
    pub single_sign_on: Option<SingleSignOn>,
    /// The hosts of push services, besides those of the usual browsers.
    pub push_hosts: Vec<String>,
    /// How many turns the default backend is given at once.
    pub max_runs: usize,
}
