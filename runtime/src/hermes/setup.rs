//! The first run: seeing what this machine has, installing Hermes, and setting it up for Studio.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::PathBuf;

use serde_json::{Value, json};
use studio_agents::{Endpoint, probe};
use studio_domain::hermes::host_events::HostEvent;
use studio_domain::{CommandError, problem};
use studio_host::hermes::home::HermesHome;
use studio_host::hermes::profiles::DEFAULT;
use studio_host::hermes::providers::{PROVIDERS, ProviderAuth};
use studio_host::hermes::{self, config, install};
use studio_store::{CommandOrigin, Commit};

use super::gateway::{self, GatewayState};
use super::homes;
use crate::backends::connection::locate::DEFAULT_PORT;
use crate::backends::settings::{check_token, check_url};
use crate::effects::{self, EffectResult, run_blocking};
use crate::gate::plugin;
use crate::workspace::files;
use crate::{Context, Result};

const KEPT_LINES: usize = 200;
/// With a shorter key, the gateway never listens.
const MIN_KEY: usize = 16;
/// Hermes's own minute is too short for a person who is away.
const APPROVAL_SECONDS: u64 = 3600;

#[derive(Debug, Clone, Default)]
pub struct Installation {
    /// The last lines that the installer printed.
    pub lines: VecDeque<String>,
    /// `None` while the installer is running.
    pub outcome: Option<Result<(), String>>,
}

pub struct LocalServer {
    pub url: String,
    pub models: Vec<String>,
}

pub struct SetupStatus {
    pub program: Option<PathBuf>,
    /// Hermes is missing, and there is a Python that it runs on.
    pub can_install: bool,
    pub installation: Option<Installation>,
    pub has_home: bool,
    pub has_key: bool,
    pub model: Option<String>,
    /// A mask for each variable in `.env`.
    pub keys: BTreeMap<String, String>,
    pub gateway: GatewayState,
    pub is_supervised: bool,
    /// The last output of a supervised gateway that does not answer.
    pub last_output: String,
    pub servers: Vec<LocalServer>,
}

/// With no provider, the home's model stays as it is.
#[derive(Default)]
pub struct ModelChoice {
    pub provider: Option<String>,
    pub model: Option<String>,
    pub key: Option<String>,
    pub address: Option<String>,
}

impl ModelChoice {
    /// The value for the config's `model`, and the variables for `.env`.
    fn settings(&self) -> Result<(Option<Value>, BTreeMap<String, String>), CommandError> {
        let required = |field: &str| CommandError::Invalid(problem::required_for_provider(field));
        let Some(provider) = self.provider.as_deref().or(self.address.as_ref().map(|_| "custom")) else {
            return Ok((None, BTreeMap::new()));
        };
        let unknown = || CommandError::Invalid(problem::unknown_provider("GET /api/hermes-config"));
        let known = PROVIDERS.iter().find(|known| known.id == provider).ok_or_else(unknown)?;
        let model = self.model.as_ref().ok_or_else(|| required("model"))?;
        let key = self.key.as_deref().map(|key| check_token("apiKey", key)).transpose()?;
        let mut settings = json!({ "provider": provider, "default": model, "base_url": null });
        let variable = match known.auth {
            ProviderAuth::Key(variables) => variables.first().copied().zip(key),
            ProviderAuth::SignIn => None,
            ProviderAuth::SelfHosted => {
                let address = self
                    .address
                    .clone()
                    .or_else(|| known.address(&HashMap::new()))
                    .ok_or_else(|| required("baseUrl"))?;
                let address = address.trim().trim_end_matches('/');
                let checked = check_url("baseUrl", address)?;
                let has_path = !address.ends_with("/v1") && checked.matches('/').count() > 2;
                settings["base_url"] = if has_path { checked } else { format!("{checked}/v1") }.into();
                settings["provider"] = "custom".into();
                // The key goes in the config, which a gateway reads before each turn. It reads `.env` only afterwards,
                // so with a variable it would send the previous key once more.
                settings["api_key"] = key.into();
                None
            }
        };
        Ok((Some(settings), variable.map(|(name, key)| (name.to_owned(), key.to_owned())).into_iter().collect()))
    }
}

async fn local_server(url: &url::Url) -> Option<LocalServer> {
    let endpoint = Endpoint::new(url.clone(), None).ok()?;
    let models = probe(&endpoint).await.models.filter(|models| !models.is_empty())?;
    Some(LocalServer { url: endpoint.address().to_owned(), models: models.into_iter().map(|model| model.id).collect() })
}

/// What this machine has of Hermes. It changes nothing.
pub async fn status(ctx: &Context) -> Result<SetupStatus> {
    let servers = futures::future::join_all(ctx.config().local_servers.iter().map(local_server));
    let (servers, gateway) = tokio::join!(servers, gateway::state(ctx));
    let gateway = gateway?;
    let folder = ctx.config().hermes_home.clone();
    let program = gateway::hermes_program(ctx).await?;
    let is_supervised = gateway::is_supervised(ctx).await?;
    let (has_home, files, keys, last_output) = run_blocking(move || {
        let is_failing = is_supervised && gateway != GatewayState::Running;
        Ok((
            folder.is_dir(),
            HermesHome::read(&folder),
            config::masked_variables(&folder).unwrap_or_default(),
            if is_failing { hermes::gateway::last_output(&folder) } else { String::new() },
        ))
    })
    .await?;
    let installation = ctx.state().hermes_installation.lock().clone();
    Ok(SetupStatus {
        can_install: program.is_none() && (installation.is_some() || install::python().await.is_some()),
        has_key: files.gateway_key().is_some_and(|key| key.len() >= MIN_KEY),
        model: files.default_model(),
        servers: servers.into_iter().flatten().collect(),
        program,
        installation,
        has_home,
        keys,
        gateway,
        is_supervised,
        last_output,
    })
}

/// Starts installing Hermes in the background. [`status`] reports the progress.
pub async fn install_hermes(ctx: &Context, origin: &CommandOrigin) -> Result<()> {
    if let Some(program) = gateway::hermes_program(ctx).await? {
        return Err(CommandError::Conflict(problem::hermes_installed(program.display())).into());
    }
    let mut installation = ctx.state().hermes_installation.lock();
    if installation.as_ref().is_some_and(|installation| installation.outcome.is_none()) {
        return Ok(());
    }
    *installation = Some(Installation::default());
    tokio::spawn(run_installation(ctx.clone(), origin.clone()));
    Ok(())
}

async fn run_installation(ctx: Context, origin: CommandOrigin) {
    let recorded = effects::run_and_record(&ctx, &origin, None, run_installer(ctx.clone())).await;
    let outcome = recorded.map(drop).map_err(|error| error.to_string());
    ctx.state().hermes_installation.lock().get_or_insert_default().outcome = Some(outcome);
}

async fn run_installer(ctx: Context) -> Result<EffectResult<()>> {
    let keep_line = |line| {
        let mut installation = ctx.state().hermes_installation.lock();
        let lines = &mut installation.get_or_insert_default().lines;
        lines.push_back(line);
        lines.drain(..lines.len().saturating_sub(KEPT_LINES));
    };
    install::install(&ctx.config().hermes_install_folder, keep_line).await?;
    Ok(EffectResult::new((), [HostEvent::HermesInstalled { version: install::VERSION.into() }]))
}

/// Makes the home if there is none, turns on the API server and manual approvals, and sets the model and the folder.
/// A key, an address, a folder or a longer timeout that is there already is kept.
pub async fn prepare_hermes(
    ctx: &Context,
    origin: &CommandOrigin,
    choice: &ModelChoice,
    port: Option<u16>,
) -> Result<Commit> {
    let (model, mut variables) = choice.settings()?;
    let folder = ctx.config().hermes_home.clone();
    let files = run_blocking(move || install::make_home(&folder).map(|()| HermesHome::read(&folder))).await?;
    let key = files.gateway_key().filter(|key| key.len() >= MIN_KEY);
    let free_port = |port| Some(std::net::TcpListener::bind(("127.0.0.1", port)).ok()?.local_addr().ok()?.port());
    let is_set_up = key.is_some() || files.gateway_address().1.is_some();
    let port = port.or_else(|| (!is_set_up).then(|| free_port(DEFAULT_PORT).or_else(|| free_port(0))).flatten());
    variables.insert("API_SERVER_ENABLED".into(), "true".into());
    if key.is_none() {
        variables.insert("API_SERVER_KEY".into(), hex::encode(rand::random::<[u8; 32]>()));
    }
    if let Some(port) = port {
        variables.insert("API_SERVER_PORT".into(), port.to_string());
    }
    let timeout = files.approval_timeout().unwrap_or_default().as_secs().max(APPROVAL_SECONDS);
    let mut patch = json!({ "approvals": { "mode": "manual", "timeout": timeout } });
    // Without a start folder, the agent would work in the user's home folder.
    if files.start_folder().is_none() && files.runs_commands_here() {
        let workspace = files::find_folder(ctx, Some(DEFAULT)).await?.path;
        patch["terminal"] = json!({ "cwd": workspace.to_string_lossy() });
        run_blocking(move || std::fs::create_dir_all(workspace)).await?;
    }
    if let Some(model) = model {
        patch["model"] = model;
    }
    let home = homes::find(ctx, None).await?;
    plugin::install(ctx, &ctx.origin()).await?;
    super::config::patch(ctx, origin, &home, variables, patch, BTreeMap::new()).await
}
