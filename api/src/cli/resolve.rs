//! Turns flags and environment variables into settings. A variable that is set but empty counts as unset.

use std::ffi::OsString;
use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use clap::{CommandFactory, FromArgMatches};
use ipnet::IpNet;
use studio_runtime::access::token::TokenFile;
use studio_runtime::host::hermes::skills::Registries;
use studio_runtime::log::backup::BackupFolder;
use studio_runtime::log::{KeyFile, Location, MIN_KEY_LENGTH, SecretKey};
use studio_runtime::{Config, Database, Endpoint, Principal, Studio};

use super::{Cli, Services};
use crate::http::app::Site;

/// The default addresses of Ollama, LM Studio, vLLM and llama.cpp.
const LOCAL_SERVERS: [&str; 4] = ["127.0.0.1:11434", "127.0.0.1:1234", "127.0.0.1:8000", "127.0.0.1:8080"];

pub fn non_blank(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

pub fn parse_switch(variable: &str, setting: &Option<String>, default: bool) -> anyhow::Result<bool> {
    match non_blank(setting).map(str::to_lowercase).as_deref() {
        None => Ok(default),
        Some("on" | "true" | "yes" | "1") => Ok(true),
        Some("off" | "false" | "no" | "0") => Ok(false),
        Some(other) => bail!("{variable} must be on or off, not {other:?}"),
    }
}

fn parse_count(variable: &str, setting: &Option<String>, default: u32) -> anyhow::Result<u32> {
    non_blank(setting).map_or(Ok(default), |text| {
        text.parse().map_err(|_| anyhow!("{variable} must be a whole number, not {text:?}"))
    })
}

fn non_blank_items(setting: &[String]) -> impl Iterator<Item = &str> {
    setting.iter().map(|item| item.trim()).filter(|item| !item.is_empty())
}

/// Makes a path absolute and expands `~`, which service managers and `.env` files pass on unexpanded.
pub fn expand_path(path: &str) -> anyhow::Result<PathBuf> {
    match std::path::Path::new(path).strip_prefix("~") {
        Ok(rest) => Ok(dirs::home_dir().with_context(|| format!("there is no home folder for {path}"))?.join(rest)),
        Err(_) => Ok(std::path::absolute(path)?),
    }
}

fn parse_service_url(variable: &str, setting: &Option<String>, default: &str) -> anyhow::Result<url::Url> {
    Endpoint::parse_url(non_blank(setting).unwrap_or(default)).map_err(|why| anyhow!("{variable} {why}"))
}

impl Services {
    fn registries(&self) -> anyhow::Result<Registries> {
        Ok(Registries {
            clawhub: parse_service_url("STUDIO_CLAWHUB_URL", &self.clawhub_url, "https://clawhub.ai")?,
            skillsmp: parse_service_url("STUDIO_SKILLSMP_URL", &self.skillsmp_url, "https://skillsmp.com")?,
            skills_sh: parse_service_url("STUDIO_SKILLS_SH_URL", &self.skills_sh_url, "https://skills.sh")?,
            github_api: parse_service_url("STUDIO_GITHUB_API_URL", &self.github_api_url, "https://api.github.com")?,
            github_files: parse_service_url(
                "STUDIO_GITHUB_FILES_URL",
                &self.github_files_url,
                "https://raw.githubusercontent.com",
            )?,
            github_token: non_blank(&self.github_token).map(str::to_owned),
        })
    }
}

impl Cli {
    pub fn address(&self) -> anyhow::Result<(&str, u16)> {
        let port = non_blank(&self.port).unwrap_or("3000");
        let port = port.parse().map_err(|_| anyhow!("PORT must be a number up to 65535, not {port:?}"))?;
        Ok((non_blank(&self.host).unwrap_or("127.0.0.1").trim_matches(['[', ']']), port))
    }

    pub fn drain_time(&self) -> anyhow::Result<std::time::Duration> {
        Ok(std::time::Duration::from_secs(parse_count("STUDIO_DRAIN_SECONDS", &self.drain_seconds, 20)?.into()))
    }

    pub fn data_folder(&self) -> anyhow::Result<PathBuf> {
        let default = || {
            Ok(dirs::data_dir().context("this system has no data folder; set STUDIO_DATA_DIR")?.join("hermes-studio"))
        };
        non_blank(&self.data_dir).map_or_else(default, expand_path)
    }

    pub fn backup_folder(&self) -> anyhow::Result<BackupFolder> {
        non_blank(&self.backup_dir)
            .map_or_else(|| Ok(self.data_folder()?.join("backups")), expand_path)
            .map(BackupFolder)
    }

    pub fn location(&self) -> anyhow::Result<Location> {
        match non_blank(&self.database_url) {
            Some(url) => Location::parse(url).context("DATABASE_URL cannot be used"),
            None => Ok(Location::Sqlite(self.data_folder()?.join("studio.db"))),
        }
    }

    pub fn secret_key(&self) -> anyhow::Result<SecretKey> {
        let Some(key) = non_blank(&self.secret_key) else {
            return Ok(SecretKey::InFile(KeyFile(self.data_folder()?.join("secret.key"))));
        };
        ensure!(
            key.len() >= MIN_KEY_LENGTH,
            "STUDIO_SECRET_KEY must have at least {MIN_KEY_LENGTH} characters; `openssl rand -hex 32` makes one"
        );
        Ok(SecretKey::Given(key.to_owned()))
    }

    fn token_file(&self) -> anyhow::Result<Option<TokenFile>> {
        match non_blank(&self.auth).map(str::to_lowercase).as_deref() {
            None | Some("token") => Ok(Some(TokenFile(KeyFile(self.data_folder()?.join("token"))))),
            Some("none") => Ok(None),
            Some(other) => bail!("STUDIO_AUTH must be token or none, not {other:?}"),
        }
    }

    /// This process's settings as environment variables, plus the variables that its libraries read.
    pub fn variables() -> Vec<(String, String)> {
        let command = Self::command();
        let matches = Self::command().get_matches();
        let variable = |setting: &clap::Arg| {
            let values: Vec<_> =
                matches.get_raw(setting.get_id().as_str())?.map(|value| value.to_string_lossy()).collect();
            Some((setting.get_env()?.to_string_lossy().into_owned(), values.join(",")))
        };
        let is_for_library = |name: &str| {
            matches!(name, "PATH" | "RUST_LOG") || name.starts_with("OTEL_") || name.to_lowercase().ends_with("_proxy")
        };
        let all = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let others = all.filter(|(name, _)| is_for_library(name));
        command
            .get_arguments()
            .filter(|setting| setting.get_env().is_some())
            .filter_map(variable)
            .chain(others)
            .collect()
    }

    pub fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::command(), "hermes-studio", &mut script);
        Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?)
    }

    pub async fn open_database(&self) -> anyhow::Result<Database> {
        let location = self.location()?;
        let database = Database::open(&location, self.secret_key()?, &self.backup_folder()?).await;
        let database = database.with_context(|| format!("{location} cannot be opened"))?;
        tracing::info!("the log is in {location}");
        Ok(database)
    }

    /// For a subcommand that sends commands.
    pub async fn open_context(&self) -> anyhow::Result<studio_runtime::Context> {
        Ok(Studio::open(self.open_database().await?, self.config()?).await?.context(Principal::CommandLine))
    }

    /// For a subcommand that only reads the log, and so works beside a running server.
    pub async fn open_read_only(&self) -> anyhow::Result<studio_runtime::Context> {
        let location = self.location()?;
        let database = Database::open_read_only(&location, self.secret_key()?).await;
        let database = database.with_context(|| format!("{location} cannot be read"))?;
        Ok(Studio::without_projections(database, self.config_without_server_settings()?)
            .context(Principal::CommandLine))
    }

    /// For a subcommand that works on the database alone. A mistake in the server's settings must not prevent a backup.
    pub fn config_without_server_settings(&self) -> anyhow::Result<Config> {
        Self {
            data_dir: self.data_dir.clone(),
            backup_dir: self.backup_dir.clone(),
            ..Self::from_flags_alone(["hermes-studio"])?
        }
        .config()
    }

    /// Reads these arguments, and no variables.
    pub fn from_flags_alone(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> anyhow::Result<Self> {
        let command = Self::command().mut_args(|setting| setting.env(None));
        Ok(Self::from_arg_matches(&command.try_get_matches_from(arguments)?)?)
    }

    pub fn config(&self) -> anyhow::Result<Config> {
        let max_runs = non_blank(&self.max_runs).unwrap_or("4");
        let max_runs: NonZeroUsize =
            max_runs.parse().map_err(|_| anyhow!("STUDIO_MAX_RUNS must be a number from 1 up, not {max_runs:?}"))?;
        let gateway_url = non_blank(&self.hermes_api_url).map(Endpoint::parse_url).transpose();
        let window = |tokens: &str| {
            let parsed = tokens.parse().ok().filter(|tokens| *tokens >= 1000);
            parsed.ok_or_else(|| anyhow!("STUDIO_CONTEXT_WINDOW must be a number from 1000 up, not {tokens:?}"))
        };
        let hermes_home = expand_path(non_blank(&self.hermes_home).unwrap_or("~/.hermes"))?;
        let mut servers: Vec<_> = non_blank_items(&self.local_servers).collect();
        if servers.is_empty() {
            servers = LOCAL_SERVERS.into();
        }
        let servers = servers.into_iter().map(Endpoint::parse_url);
        Ok(Config {
            local_servers: servers.collect::<Result<_, _>>().map_err(|why| anyhow!("STUDIO_LOCAL_SERVERS {why}"))?,
            user_home: dirs::home_dir().unwrap_or_default(),
            workspace: non_blank(&self.workspace_dir).map(expand_path).transpose()?,
            knowledge: non_blank(&self.knowledge_dir).map(expand_path).transpose()?,
            hermes_checkout: non_blank(&self.hermes_agent_path).map(expand_path).transpose()?,
            data_folder: self.data_folder()?,
            backups: self.backup_folder()?,
            launcher: std::env::current_exe()?,
            hermes_install_folder: self.data_folder()?.join("hermes"),
            registries: self.services.registries()?,
            skillsmp_key: non_blank(&self.services.skillsmp_api_key).map(str::to_owned),
            nous_portal: parse_service_url(
                "STUDIO_NOUS_PORTAL_URL",
                &self.services.nous_portal_url,
                "https://portal.nousresearch.com",
            )?,
            context_window: non_blank(&self.context_window).map(window).transpose()?,
            import_conversations: parse_switch("STUDIO_IMPORT_CONVERSATIONS", &self.import_conversations, true)?,
            studio_yaml: non_blank(&self.config)
                .map_or_else(|| Ok(self.data_folder()?.join("studio.yaml")), expand_path)?,
            command_line: self.command_line.backend(&hermes_home)?,
            hermes_home,
            gateway_url: gateway_url.map_err(|why| anyhow!("HERMES_API_URL {why}"))?,
            gateway_token: non_blank(&self.hermes_api_token).map(str::to_owned),
            default_model: non_blank(&self.default_model).map(str::to_owned),
            password: non_blank(&self.password).and(self.password.clone()),
            token: self.token_file()?,
            single_sign_on: self.single_sign_on.resolve()?,
            push_hosts: non_blank_items(&self.push_hosts).map(str::to_owned).collect(),
            max_runs: max_runs.get(),
        })
    }

    pub fn site(&self) -> anyhow::Result<Site> {
        let segments: Vec<_> =
            non_blank(&self.base_path).unwrap_or_default().split('/').filter(|part| !part.is_empty()).collect();
        let is_plain = |part: &&str| {
            !part.starts_with('.') && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.~".contains(c))
        };
        ensure!(segments.iter().all(is_plain), "STUDIO_BASE_PATH may hold only letters, digits and - _ . ~ /");
        let network = |proxy: &str| {
            let parsed = proxy.parse::<IpNet>().or_else(|_| proxy.parse::<IpAddr>().map(IpNet::from));
            parsed.map_err(|_| anyhow!("STUDIO_TRUSTED_PROXIES: {proxy:?} is neither an IP address nor a network"))
        };
        // People paste whole addresses here.
        let host = |host: &str| host.rsplit("://").next().unwrap_or(host).trim_end_matches('/').to_ascii_lowercase();
        Ok(Site {
            metrics_token: non_blank(&self.metrics_token).map(str::to_owned),
            max_streams: parse_count("STUDIO_MAX_STREAMS", &self.max_streams, 20_000)? as usize,
            base_path: segments.iter().map(|part| format!("/{part}")).collect(),
            allowed_hosts: non_blank_items(&self.allowed_hosts).map(host).collect(),
            trusted_proxies: non_blank_items(&self.trusted_proxies).map(network).collect::<Result<_, _>>()?,
        })
    }
}
