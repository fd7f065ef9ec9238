//! What the flags and variables come to. A variable that is set but empty counts as unset.

use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use clap::CommandFactory;
use ipnet::IpNet;
use studio_runtime::access::TokenFile;
use studio_runtime::disk::skills::Registries;
use studio_runtime::{Config, Endpoint};
use studio_store::{KeyFile, Location, MIN_KEY_LENGTH, SecretKey, Store};

use super::{Cli, Services};
use crate::app::Site;

/// Of Ollama, LM Studio, vLLM and llama.cpp.
const LOCAL_SERVERS: [&str; 4] = ["127.0.0.1:11434", "127.0.0.1:1234", "127.0.0.1:8000", "127.0.0.1:8080"];

pub fn given(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

pub fn switch(variable: &str, setting: &Option<String>, usual: bool) -> anyhow::Result<bool> {
    match given(setting).map(str::to_lowercase).as_deref() {
        None => Ok(usual),
        Some("on" | "true" | "yes" | "1") => Ok(true),
        Some("off" | "false" | "no" | "0") => Ok(false),
        Some(other) => bail!("{variable} must be on or off, not {other:?}"),
    }
}

fn count(variable: &str, setting: &Option<String>, usual: u32) -> anyhow::Result<u32> {
    given(setting)
        .map_or(Ok(usual), |text| text.parse().map_err(|_| anyhow!("{variable} must be a whole number, not {text:?}")))
}

fn listed(setting: &[String]) -> impl Iterator<Item = &str> {
    setting.iter().map(|item| item.trim()).filter(|item| !item.is_empty())
}

/// Service managers and `.env` files pass `~` on as it is.
pub fn folder(path: &str) -> anyhow::Result<PathBuf> {
    match std::path::Path::new(path).strip_prefix("~") {
        Ok(rest) => Ok(dirs::home_dir().with_context(|| format!("there is no home folder for {path}"))?.join(rest)),
        Err(_) => Ok(std::path::absolute(path)?),
    }
}

fn service(variable: &str, setting: &Option<String>, usual: &str) -> anyhow::Result<url::Url> {
    Endpoint::parse_url(given(setting).unwrap_or(usual)).map_err(|why| anyhow!("{variable} {why}"))
}

impl Services {
    fn registries(&self) -> anyhow::Result<Registries> {
        Ok(Registries {
            clawhub: service("STUDIO_CLAWHUB_URL", &self.clawhub_url, "https://clawhub.ai")?,
            skillsmp: service("STUDIO_SKILLSMP_URL", &self.skillsmp_url, "https://skillsmp.com")?,
            skills_sh: service("STUDIO_SKILLS_SH_URL", &self.skills_sh_url, "https://skills.sh")?,
            github_api: service("STUDIO_GITHUB_API_URL", &self.github_api_url, "https://api.github.com")?,
            github_files: service(
                "STUDIO_GITHUB_FILES_URL",
                &self.github_files_url,
                "https://raw.githubusercontent.com",
            )?,
            github_token: given(&self.github_token).map(str::to_owned),
        })
    }
}

impl Cli {
    pub fn address(&self) -> anyhow::Result<(&str, u16)> {
        let port = given(&self.port).unwrap_or("3000");
        let port = port.parse().map_err(|_| anyhow!("PORT must be a number up to 65535, not {port:?}"))?;
        Ok((given(&self.host).unwrap_or("127.0.0.1").trim_matches(['[', ']']), port))
    }

    pub fn drain_time(&self) -> anyhow::Result<std::time::Duration> {
        Ok(std::time::Duration::from_secs(count("STUDIO_DRAIN_SECONDS", &self.drain_seconds, 20)?.into()))
    }

    pub fn data_folder(&self) -> anyhow::Result<PathBuf> {
        let usual = || {
            Ok(dirs::data_dir().context("this system has no data folder; set STUDIO_DATA_DIR")?.join("hermes-studio"))
        };
        given(&self.data_dir).map_or_else(usual, folder)
    }

    pub fn location(&self) -> anyhow::Result<Location> {
        match given(&self.database_url) {
            Some(url) => Location::parse(url).context("DATABASE_URL cannot be used"),
            None => Ok(Location::Sqlite(self.data_folder()?.join("studio.db"))),
        }
    }

    pub fn secret_key(&self) -> anyhow::Result<SecretKey> {
        let Some(key) = given(&self.secret_key) else {
            return Ok(SecretKey::InFile(KeyFile(self.data_folder()?.join("secret.key"))));
        };
        ensure!(
            key.len() >= MIN_KEY_LENGTH,
            "STUDIO_SECRET_KEY must have at least {MIN_KEY_LENGTH} characters; `openssl rand -hex 32` makes one"
        );
        Ok(SecretKey::Given(key.to_owned()))
    }

    fn token_file(&self) -> anyhow::Result<Option<TokenFile>> {
        match given(&self.auth).map(str::to_lowercase).as_deref() {
            None | Some("token") => Ok(Some(TokenFile(KeyFile(self.data_folder()?.join("token"))))),
            Some("none") => Ok(None),
            Some(other) => bail!("STUDIO_AUTH must be token or none, not {other:?}"),
        }
    }

    /// The settings that this process was given, as variables, with those that libraries read.
    pub fn variables() -> Vec<(String, String)> {
        let (command, given) = (Self::command(), Self::command().get_matches());
        let variable = |setting: &clap::Arg| {
            let values: Vec<_> =
                given.get_raw(setting.get_id().as_str())?.map(|value| value.to_string_lossy()).collect();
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

    pub async fn open_store(&self) -> anyhow::Result<Store> {
        let location = self.location()?;
        let store =
            Store::open(&location, self.secret_key()?).await.with_context(|| format!("{location} cannot be opened"))?;
        tracing::info!("the log is in {location}");
        Ok(store)
    }

    pub fn config(&self) -> anyhow::Result<Config> {
        let max_runs = given(&self.max_runs).unwrap_or("4");
        let max_runs: NonZeroUsize =
            max_runs.parse().map_err(|_| anyhow!("STUDIO_MAX_RUNS must be a number from 1 up, not {max_runs:?}"))?;
        let gateway_url = given(&self.hermes_api_url).map(Endpoint::parse_url).transpose();
        let window = |tokens: &str| {
            let parsed = tokens.parse().ok().filter(|tokens| *tokens >= 1000);
            parsed.ok_or_else(|| anyhow!("STUDIO_CONTEXT_WINDOW must be a number from 1000 up, not {tokens:?}"))
        };
        let hermes_home = folder(given(&self.hermes_home).unwrap_or("~/.hermes"))?;
        let servers = Some(listed(&self.local_servers).collect::<Vec<_>>()).filter(|servers| !servers.is_empty());
        let servers = servers.unwrap_or(LOCAL_SERVERS.into()).into_iter().map(Endpoint::parse_url);
        Ok(Config {
            local_servers: servers.collect::<Result<_, _>>().map_err(|why| anyhow!("STUDIO_LOCAL_SERVERS {why}"))?,
            user_home: dirs::home_dir().unwrap_or_default(),
            workspace: given(&self.workspace_dir).map(folder).transpose()?,
            knowledge: given(&self.knowledge_dir).map(folder).transpose()?,
            hermes_checkout: given(&self.hermes_agent_path).map(folder).transpose()?,
            data_folder: self.data_folder()?,
            own_hermes: self.data_folder()?.join("hermes"),
            registries: self.services.registries()?,
            skillsmp_key: given(&self.services.skillsmp_api_key).map(str::to_owned),
            nous_portal: service(
                "STUDIO_NOUS_PORTAL_URL",
                &self.services.nous_portal_url,
                "https://portal.nousresearch.com",
            )?,
            context_window: given(&self.context_window).map(window).transpose()?,
            import_conversations: switch("STUDIO_IMPORT_CONVERSATIONS", &self.import_conversations, true)?,
            assistant: given(&self.config).map_or_else(|| Ok(self.data_folder()?.join("studio.yaml")), folder)?,
            command_line: self.command_line.backend(&hermes_home)?,
            hermes_home,
            gateway_url: gateway_url.map_err(|why| anyhow!("HERMES_API_URL {why}"))?,
            gateway_token: given(&self.hermes_api_token).map(str::to_owned),
            default_model: given(&self.default_model).map(str::to_owned),
            password: given(&self.password).and(self.password.clone()),
            token: self.token_file()?,
            max_runs: max_runs.get(),
        })
    }

    pub fn site(&self) -> anyhow::Result<Site> {
        let segments: Vec<_> =
            given(&self.base_path).unwrap_or_default().split('/').filter(|part| !part.is_empty()).collect();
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
            metrics_token: given(&self.metrics_token).map(str::to_owned),
            max_streams: count("STUDIO_MAX_STREAMS", &self.max_streams, 20_000)? as usize,
            base_path: segments.iter().map(|part| format!("/{part}")).collect(),
            allowed_hosts: listed(&self.allowed_hosts).map(host).collect(),
            trusted_proxies: listed(&self.trusted_proxies).map(network).collect::<Result<_, _>>()?,
        })
    }
}
