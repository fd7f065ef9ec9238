//! Flags and variables. A variable that is set but empty counts as unset.

use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use clap::{Parser, Subcommand, ValueEnum};
use ipnet::IpNet;
use studio_runtime::{Config, Endpoint};
use studio_store::{Location, Store};

use crate::app::Site;

/// A self-hosted control plane for AI agents. With no command, it serves.
#[derive(Parser)]
#[command(name = "hermes-studio", version)]
pub struct Cli {
    #[command(subcommand)]
    pub task: Option<Task>,

    /// Address to listen on. Any but loopback needs a password [default: 127.0.0.1]
    #[arg(long, env = "HOST")]
    host: Option<String>,

    /// Port to listen on; 0 picks a free one [default: 3000]
    #[arg(long, env = "PORT")]
    port: Option<String>,

    /// postgres://… or sqlite:PATH [default: studio.db in the data folder]
    #[arg(long, env = "DATABASE_URL", global = true, hide_env_values = true)]
    database_url: Option<String>,

    /// The data folder [default: hermes-studio in the platform's data folder]
    #[arg(long, env = "STUDIO_DATA_DIR", global = true)]
    data_dir: Option<String>,

    /// Serve under this path, such as /studio
    #[arg(long, env = "STUDIO_BASE_PATH")]
    base_path: Option<String>,

    /// Turns on the login screen
    #[arg(long, env = "HERMES_PASSWORD", hide_env_values = true)]
    password: Option<String>,

    /// Host names besides loopback that browsers use to reach Studio, separated by commas
    #[arg(long, env = "STUDIO_ALLOWED_HOSTS", value_delimiter = ',')]
    allowed_hosts: Vec<String>,

    /// Addresses or networks of proxies whose X-Forwarded headers are believed, separated by commas
    #[arg(long, env = "STUDIO_TRUSTED_PROXIES", value_delimiter = ',')]
    trusted_proxies: Vec<String>,

    /// The Hermes home [default: ~/.hermes]
    #[arg(long, env = "HERMES_HOME")]
    hermes_home: Option<String>,

    /// The gateway, or any OpenAI-compatible server [default: the Hermes home's gateway]
    #[arg(long, env = "HERMES_API_URL")]
    hermes_api_url: Option<String>,

    /// The gateway's key [default: the one in Settings, else the Hermes home's]
    #[arg(long, env = "HERMES_API_TOKEN", hide_env_values = true)]
    hermes_api_token: Option<String>,

    /// The model to ask an OpenAI-compatible server for [default: the first that it lists]
    #[arg(long, env = "HERMES_DEFAULT_MODEL")]
    default_model: Option<String>,

    /// The model's context window in tokens [default: the Hermes home's or the server's, else a guess from its name]
    #[arg(long, env = "STUDIO_CONTEXT_WINDOW")]
    context_window: Option<String>,

    /// `off` leaves out the conversations that Hermes has without Studio [default: on]
    #[arg(long, env = "STUDIO_IMPORT_CONVERSATIONS")]
    import_conversations: Option<String>,

    /// How many turns the gateway runs at once. The rest wait [default: 4]
    #[arg(long, env = "STUDIO_MAX_RUNS")]
    max_runs: Option<String>,
}

#[derive(Subcommand)]
pub enum Task {
    /// Rebuild the projections from the log
    Rebuild {
        /// Only this one
        projection: Option<String>,
    },
    /// Check the hash chain, and name the first event that is altered, missing or out of place
    Verify {
        /// Also check against a head that an earlier run printed
        #[arg(long, value_name = "POSITION:HASH")]
        anchor: Option<String>,
    },
    /// Print events as JSON Lines, and wait for more
    Tail {
        /// Start after this position [default: ten before the head]
        #[arg(long)]
        after: Option<u64>,
        /// Only this session's
        #[arg(long)]
        session: Option<String>,
    },
    /// Run one read-only query over the analytics views
    Sql {
        /// The query, or - to read it from standard input
        query: String,
        #[arg(long, value_enum, default_value_t)]
        format: TableFormat,
    },
    /// Print the OpenAPI document
    Openapi,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum TableFormat {
    #[default]
    Table,
    Csv,
    Json,
}

fn given(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

fn listed(setting: &[String]) -> impl Iterator<Item = &str> {
    setting.iter().map(|item| item.trim()).filter(|item| !item.is_empty())
}

/// Service managers and `.env` files pass `~` on as it is.
fn folder(path: &str) -> anyhow::Result<PathBuf> {
    match std::path::Path::new(path).strip_prefix("~") {
        Ok(rest) => Ok(dirs::home_dir().with_context(|| format!("there is no home folder for {path}"))?.join(rest)),
        Err(_) => Ok(path.into()),
    }
}

impl Cli {
    pub fn address(&self) -> anyhow::Result<(&str, u16)> {
        let port = given(&self.port).unwrap_or("3000");
        let port = port.parse().map_err(|_| anyhow!("PORT must be a number up to 65535, not {port:?}"))?;
        Ok((given(&self.host).unwrap_or("127.0.0.1").trim_matches(['[', ']']), port))
    }

    pub fn location(&self) -> anyhow::Result<Location> {
        Ok(match (given(&self.database_url), given(&self.data_dir)) {
            (Some(url), _) => Location::parse(url).context("DATABASE_URL cannot be used")?,
            (None, Some(data)) => Location::Sqlite(folder(data)?.join("studio.db")),
            (None, None) => {
                let data = dirs::data_dir().context("this system has no data folder; set STUDIO_DATA_DIR")?;
                Location::Sqlite(data.join("hermes-studio/studio.db"))
            }
        })
    }

    pub async fn open_store(&self) -> anyhow::Result<Store> {
        let location = self.location()?;
        let store = Store::open(&location).await.with_context(|| format!("{location} cannot be opened"))?;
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
        let import_conversations = match given(&self.import_conversations).unwrap_or("on").to_lowercase().as_str() {
            "on" | "true" | "yes" | "1" => true,
            "off" | "false" | "no" | "0" => false,
            other => bail!("STUDIO_IMPORT_CONVERSATIONS must be on or off, not {other:?}"),
        };
        Ok(Config {
            context_window: given(&self.context_window).map(window).transpose()?,
            import_conversations,
            hermes_home: folder(given(&self.hermes_home).unwrap_or("~/.hermes"))?,
            gateway_url: gateway_url.map_err(|why| anyhow!("HERMES_API_URL {why}"))?,
            gateway_token: given(&self.hermes_api_token).map(str::to_owned),
            default_model: given(&self.default_model).map(str::to_owned),
            password: given(&self.password).and(self.password.clone()),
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
            base_path: segments.iter().map(|part| format!("/{part}")).collect(),
            allowed_hosts: listed(&self.allowed_hosts).map(host).collect(),
            trusted_proxies: listed(&self.trusted_proxies).map(network).collect::<Result<_, _>>()?,
        })
    }
}
