//! The first run: seeing what this machine has, installing Hermes, and setting it up for Studio.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::PathBuf;

use serde_json::{Value, json};
use studio_agents::{Endpoint, probe};
use studio_domain::Refusal;
use studio_domain::host::HostEvent;
use studio_host::profiles::DEFAULT;
use studio_host::providers::{Access, PROVIDERS};
use studio_host::{HermesHome, config, hermes};
use studio_store::{Commit, Origin};

use super::{Deed, GatewayState, on_disk};
use crate::connection::locate::DEFAULT_PORT;
use crate::settings::{check_token, check_url};
use crate::{Result, Studio};

const KEPT_LINES: usize = 200;
/// With a shorter key, the gateway never listens.
const MIN_KEY: usize = 16;
/// Hermes's own minute is too short for a person who is away.
const APPROVAL_SECONDS: u64 = 3600;

#[derive(Debug, Clone, Default)]
pub struct Installation {
    /// The last that the installer printed.
    pub lines: VecDeque<String>,
    /// `None` while it goes on.
    pub outcome: Option<Result<(), String>>,
}

pub struct LocalServer {
    pub url: String,
    pub models: Vec<String>,
}

pub struct Survey {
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
    pub is_kept: bool,
    /// Of a gateway that Studio started and that does not answer.
    pub last_words: String,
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
    /// As the config's `model`, and the variables for `.env`.
    fn settings(&self) -> Result<(Option<Value>, BTreeMap<String, String>), Refusal> {
        let required = |field: &str| Refusal::Invalid(format!("{field} is required for this provider"));
        let Some(provider) = self.provider.as_deref().or(self.address.as_ref().map(|_| "custom")) else {
            return Ok((None, BTreeMap::new()));
        };
        let unknown = || Refusal::Invalid("provider must be one of those in GET /api/hermes-config".into());
        let known = PROVIDERS.iter().find(|known| known.id == provider).ok_or_else(unknown)?;
        let (model, key) = (
            self.model.as_ref().ok_or_else(|| required("model"))?,
            self.key.as_deref().map(|key| check_token("apiKey", key)).transpose()?,
        );
        let mut settings = json!({ "provider": provider, "default": model, "base_url": null });
        let variable = match known.access {
            Access::Key(variables) => variables.first().copied().zip(key),
            Access::SignIn => None,
            Access::Open => {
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
                // A gateway reads the config before each turn, but `.env` only after, so a variable would send the last key.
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

impl Studio {
    /// It changes nothing.
    pub async fn survey(&self) -> Result<Survey> {
        let servers = futures::future::join_all(self.config.local_servers.iter().map(local_server));
        let (servers, gateway) = tokio::join!(servers, self.gateway_state());
        let (gateway, folder, program) = (gateway?, self.config.hermes_home.clone(), self.hermes_program().await?);
        let is_kept = self.keeps_gateway().await?;
        let (has_home, files, keys, last_words) = on_disk(move || {
            let is_ailing = is_kept && gateway != GatewayState::Running;
            Ok((
                folder.is_dir(),
                HermesHome::read(&folder),
                config::masks(&folder).unwrap_or_default(),
                if is_ailing { studio_host::gateway::last_words(&folder) } else { String::new() },
            ))
        })
        .await?;
        let installation = self.machine.installation.lock().clone();
        Ok(Survey {
            can_install: program.is_none() && (installation.is_some() || hermes::python().await.is_some()),
            has_key: files.gateway_key().is_some_and(|key| key.len() >= MIN_KEY),
            model: files.default_model(),
            servers: servers.into_iter().flatten().collect(),
            program,
            installation,
            has_home,
            keys,
            gateway,
            is_kept,
            last_words,
        })
    }

    /// It goes on in the background, and [`Self::survey`] tells how far it is.
    pub async fn install_hermes(&self, origin: &Origin) -> Result<()> {
        if let Some(program) = self.hermes_program().await? {
            return Err(Refusal::Conflict(format!("Hermes is installed already, at {}", program.display())).into());
        }
        let mut installation = self.machine.installation.lock();
        if installation.as_ref().is_some_and(|installation| installation.outcome.is_none()) {
            return Ok(());
        }
        *installation = Some(Installation::default());
        let (studio, origin, installer) = (self.clone(), origin.clone(), self.clone());
        let install = async move {
            let note = |line| {
                let mut installation = installer.machine.installation.lock();
                let lines = &mut installation.get_or_insert_default().lines;
                lines.push_back(line);
                lines.drain(..lines.len().saturating_sub(KEPT_LINES));
            };
            hermes::install(&installer.config.own_hermes, note).await?;
            Ok(Deed::new((), [HostEvent::HermesInstalled { version: hermes::VERSION.into() }]))
        };
        tokio::spawn(async move {
            let outcome = studio.enact(&origin, None, install).await.map(drop).map_err(|error| error.to_string());
            studio.machine.installation.lock().get_or_insert_default().outcome = Some(outcome);
        });
        Ok(())
    }

    /// Makes the home if there is none, turns on the API server and manual approvals, and sets the model and the folder.
    /// A key, an address, a folder or a longer timeout that is there already is kept.
    pub async fn prepare_hermes(&self, origin: &Origin, choice: &ModelChoice, port: Option<u16>) -> Result<Commit> {
        let ((model, mut variables), folder) = (choice.settings()?, self.config.hermes_home.clone());
        let files = on_disk(move || hermes::make_home(&folder).map(|()| HermesHome::read(&folder))).await?;
        let key = files.gateway_key().filter(|key| key.len() >= MIN_KEY);
        let free = |port| Some(std::net::TcpListener::bind(("127.0.0.1", port)).ok()?.local_addr().ok()?.port());
        let is_set_up = key.is_some() || files.gateway_address().1.is_some();
        let port = port.or_else(|| (!is_set_up).then(|| free(DEFAULT_PORT).or_else(|| free(0))).flatten());
        variables.insert("API_SERVER_ENABLED".into(), "true".into());
        variables.extend(key.is_none().then(|| ("API_SERVER_KEY".into(), hex::encode(rand::random::<[u8; 32]>()))));
        variables.extend(port.map(|port| ("API_SERVER_PORT".into(), port.to_string())));
        let timeout = files.approval_timeout().unwrap_or_default().as_secs().max(APPROVAL_SECONDS);
        let mut patch = json!({ "approvals": { "mode": "manual", "timeout": timeout } });
        // Without one, the agent would work in the user's own folder.
        if files.start_folder().is_none() && files.runs_commands_here() {
            let workspace = self.workspace(Some(DEFAULT)).await?.path;
            patch["terminal"] = json!({ "cwd": workspace.to_string_lossy() });
            on_disk(move || std::fs::create_dir_all(workspace)).await?;
        }
        if let Some(model) = model {
            patch["model"] = model;
        }
        self.patch_config(origin, &self.home(None).await?, variables, patch, Default::default()).await
    }
}
