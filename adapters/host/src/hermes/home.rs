//! What a Hermes home says about its gateway.

use std::collections::HashMap;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::config::OLDER_MODEL_KEYS;
use crate::formats::{dotenv, yaml};
use crate::fs::text;
use crate::system::child;

const MAX_FILE_BYTES: u64 = 4 << 20;
const DEFAULT_APPROVAL_TIMEOUT: Duration = Duration::from_secs(60);

/// The contents of a home's `.env` and `config.yaml`. Either may be missing.
#[derive(Debug, Default)]
pub struct HermesHome {
    pub(crate) env: HashMap<String, String>,
    config: Value,
    /// A sentence for each file that is there but could not be read.
    pub problems: Vec<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct ConfiguredModel {
    pub name: Option<String>,
    pub provider: Option<String>,
    /// In tokens.
    pub window: Option<u64>,
}

/// What Hermes does about a dangerous action before Studio is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ApprovalMode {
    Manual,
    /// A second model may allow it.
    Smart,
    Off,
}

#[derive(Debug, PartialEq)]
pub struct HermesApprovalSettings {
    pub mode: ApprovalMode,
    /// The commands that Hermes never asks about.
    pub allowlist: Vec<String>,
    /// Commands run on this machine. In a container, Hermes may skip its checks.
    pub runs_here: bool,
}

impl HermesHome {
    pub fn read(folder: &Path) -> Self {
        let mut home = Self::default();
        home.env = home.parse_file(&folder.join(".env"), |text| Ok(dotenv::parse(text)));
        home.config = home.parse_file(&folder.join("config.yaml"), yaml::parse);
        home.modernise_model();
        home
    }

    fn modernise_model(&mut self) {
        for (old, new) in OLDER_MODEL_KEYS {
            let Some(value) = self.value(old).filter(|_| self.setting(&["model", new]).is_none()).cloned() else {
                continue;
            };
            if !self.config["model"].is_object() {
                self.config["model"] = serde_json::json!({ "default": self.config["model"] });
            }
            self.config["model"][new] = value;
        }
    }

    fn parse_file<T: Default>(&mut self, path: &Path, parse: fn(&str) -> Result<T, String>) -> T {
        match read_text(path).and_then(|text| text.as_deref().map(parse).transpose()) {
            Ok(parsed) => parsed.unwrap_or_default(),
            Err(why) => {
                self.problems.push(format!("{} {why}", path.display()));
                T::default()
            }
        }
    }

    /// The host and port that the API server listens on, as far as they are set.
    pub fn gateway_address(&self) -> (Option<String>, Option<u16>) {
        let port = self.api_server("API_SERVER_PORT", "port").and_then(|port| port.parse().ok());
        (self.api_server("API_SERVER_HOST", "host"), port)
    }

    pub fn gateway_key(&self) -> Option<String> {
        self.setting(&["auth", "token"]).or_else(|| self.api_server("API_SERVER_KEY", "key"))
    }

    pub fn timezone(&self) -> Option<String> {
        self.env.get("HERMES_TIMEZONE").cloned().or_else(|| self.setting(&["timezone"]))
    }

    pub fn default_model(&self) -> Option<String> {
        self.as_written(&["model", "default"]).or_else(|| self.as_written(&["model"]))
    }

    pub fn has_alias(&self, alias: &str) -> bool {
        self.as_written(&["platforms", "api_server", "extra", "model_routes", alias, "model"]).is_some()
    }

    /// The model that a gateway alias stands for, or the default model.
    pub fn model(&self, alias: Option<&str>) -> ConfiguredModel {
        let route = |key| self.as_written(&["platforms", "api_server", "extra", "model_routes", alias?, key]);
        let name = route("model").or_else(|| self.default_model());
        ConfiguredModel {
            provider: route("provider")
                .or_else(|| self.setting(&["model", "provider"]))
                .or_else(|| self.variable("HERMES_INFERENCE_PROVIDER"))
                .map(|provider| provider.to_lowercase()),
            window: self
                .setting(&["model", "context_length"])
                .filter(|_| name == self.default_model())
                .and_then(|tokens| tokens.parse().ok()),
            name,
        }
    }

    /// `None` if there is no config.
    pub fn approval_settings(&self) -> Option<HermesApprovalSettings> {
        let written =
            self.value(&["approvals", "mode"]).map(|mode| mode.to_string().trim_matches(['"', ' ']).to_lowercase());
        let is_yolo = self
            .env
            .get("HERMES_YOLO_MODE")
            .is_some_and(|set| ["1", "true", "yes", "on"].contains(&set.to_lowercase().as_str()));
        let mode = match written.as_deref() {
            _ if is_yolo => ApprovalMode::Off,
            // In Hermes's YAML, a bare `off` or `no` is false.
            Some("off" | "false" | "no") => ApprovalMode::Off,
            None | Some("smart") => ApprovalMode::Smart,
            Some(_) => ApprovalMode::Manual,
        };
        let listed = self.value(&["command_allowlist"]).and_then(Value::as_array).into_iter().flatten();
        self.config.is_object().then(|| HermesApprovalSettings {
            mode,
            allowlist: listed.filter_map(Value::as_str).map(str::to_owned).collect(),
            runs_here: self.runs_commands_here(),
        })
    }

    /// The folder that the agent's commands run in, as the home names it.
    pub fn start_folder(&self) -> Option<String> {
        let candidates =
            [self.setting(&["terminal", "cwd"]), self.variable("TERMINAL_CWD"), self.variable("MESSAGING_CWD")];
        candidates.into_iter().flatten().find(|folder| folder.starts_with(['/', '~']))
    }

    /// Whether commands run on this machine, rather than in a container or on another machine.
    pub fn runs_commands_here(&self) -> bool {
        let backend = self.setting(&["terminal", "backend"]).or_else(|| self.variable("TERMINAL_ENV"));
        backend.is_none_or(|backend| backend == "local")
    }

    /// The full path of [`Self::start_folder`], if it is on this machine.
    pub fn agent_folder(&self) -> Option<PathBuf> {
        with_user_home(&self.start_folder().filter(|_| self.runs_commands_here())?)
    }

    /// The prefix that Hermes gives to the tools of each MCP server.
    pub fn mcp_prefixes(&self) -> Vec<String> {
        let servers = self.value(&["mcp_servers"]).and_then(Value::as_object).into_iter().flatten();
        servers.map(|(name, _)| format!("mcp__{}__", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))).collect()
    }

    pub fn enables_plugin(&self, name: &str) -> bool {
        let lists = |list| {
            self.value(&["plugins", list])
                .and_then(Value::as_array)
                .is_some_and(|names| names.iter().any(|listed| listed == name))
        };
        lists("enabled") && !lists("disabled")
    }

    /// How long the agent waits for an answer. `None` if there is no config.
    pub fn approval_timeout(&self) -> Option<Duration> {
        let set = self.setting(&["approvals", "timeout"]).and_then(|seconds| seconds.parse().ok());
        self.config.is_object().then(|| set.map_or(DEFAULT_APPROVAL_TIMEOUT, Duration::from_secs))
    }

    fn api_server(&self, variable: &str, key: &str) -> Option<String> {
        self.variable(variable).or_else(|| self.setting(&["platforms", "api_server", "extra", key]))
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.env.get(name).filter(|value| !value.is_empty()).cloned()
    }

    pub(crate) fn value(&self, path: &[&str]) -> Option<&Value> {
        yaml::at(&self.config, path)
    }

    /// The text with each `${NAME}` replaced, if that variable is set.
    pub(crate) fn expanded(&self, mut text: &str) -> String {
        let mut result = String::new();
        while let Some((before, (name, after))) =
            text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            let value = self.env.get(name).cloned().or_else(|| child::variable(name));
            result.extend([before, &value.unwrap_or_else(|| format!("${{{name}}}"))]);
            text = after;
        }
        result + text
    }

    pub(crate) fn setting(&self, path: &[&str]) -> Option<String> {
        self.as_written(path).map(|text| self.expanded(&text))
    }

    /// A setting without its variables expanded. The gateway expands none in a model's name or an alias.
    pub(crate) fn as_written(&self, path: &[&str]) -> Option<String> {
        match self.value(path)? {
            Value::String(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }
}

/// Replaces a leading `~` with the user's home folder.
pub(crate) fn with_user_home(path: &str) -> Option<PathBuf> {
    match Path::new(path).strip_prefix("~") {
        Ok(inside) => Some(dirs::home_dir()?.join(inside).components().collect()),
        Err(_) => (!path.starts_with('~')).then(|| Path::new(path).components().collect()),
    }
}

pub(crate) fn read_text(path: &Path) -> Result<Option<String>, String> {
    let mut bytes = Vec::new();
    match std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(format!("cannot be read: {error}")),
        Ok(size) if size as u64 > MAX_FILE_BYTES => Err("is larger than the limit of 4 MB".into()),
        Ok(_) => text::decode(&bytes).map(Some).ok_or_else(|| text::NOT_TEXT.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn home(env: &str, config: &str) -> HermesHome {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(".env"), env).unwrap();
        std::fs::write(folder.path().join("config.yaml"), config).unwrap();
        HermesHome::read(folder.path())
    }

    #[test]
    fn the_env_file_beats_the_platform_section_and_auth_token_beats_both() {
        let platform = "platforms: {api_server: {extra: {key: from-platform, port: 9001, host: 0.0.0.0}}}\n";
        assert_eq!(home("", platform).gateway_key().unwrap(), "from-platform");
        let both = home("\u{feff}API_SERVER_KEY=from-env\r\nAPI_SERVER_PORT=9002\r\n", platform);
        assert_eq!(both.gateway_key().unwrap(), "from-env");
        assert_eq!(both.gateway_address(), (Some("0.0.0.0".into()), Some(9002)));
        assert_eq!(home("API_SERVER_KEY=from-env", "auth: {token: from-auth}").gateway_key().unwrap(), "from-auth");
    }

    #[test]
    fn an_alias_names_its_own_model_and_any_other_name_the_default() {
        let routes = "platforms: {api_server: {extra: {model_routes: {fast: {model: small, provider: local}}}}}";
        let home = home("", &format!("model: {{default: big, provider: far, context_length: 9000}}\n{routes}"));
        let model = |name: &str, provider: &str, window| ConfiguredModel {
            name: Some(name.into()),
            provider: Some(provider.into()),
            window,
        };
        assert_eq!(home.model(Some("fast")), model("small", "local", None));
        assert_eq!(home.model(Some("hermes-agent")), model("big", "far", Some(9000)));
    }

    #[test]
    fn the_approval_mode_is_read_as_hermes_reads_it() {
        use ApprovalMode::{Manual, Off, Smart};
        for (config, mode) in [
            ("model: m", Smart),
            ("approvals: {mode: off}", Off),
            ("approvals: {mode: MANUAL}", Manual),
            ("approvals: {mode: auto}", Manual),
        ] {
            assert_eq!(home("", config).approval_settings().unwrap().mode, mode, "{config}");
        }
    }

    #[test]
    fn a_repeated_key_takes_its_last_value() {
        let home = home("", "approvals: {timeout: 5}\napprovals: {timeout: 90}\n");
        assert_eq!(home.approval_timeout(), Some(Duration::from_secs(90)));
    }

    #[test]
    fn a_broken_config_is_named_without_its_content_and_the_env_file_still_counts() {
        let home = home("API_SERVER_KEY=kept", "model: ok\nauth: {token: hunter2\n");
        assert_eq!(home.gateway_key().unwrap(), "kept");
        let [problem] = &home.problems[..] else { panic!("{:?}", home.problems) };
        assert!(problem.contains("config.yaml is not valid YAML at line") && !problem.contains("hunter2"), "{problem}");
    }

    #[test]
    fn a_missing_home_says_nothing_and_is_no_problem() {
        let home = HermesHome::read(&tempfile::tempdir().unwrap().path().join("absent"));
        assert_eq!((home.gateway_key(), home.approval_timeout(), home.problems.len()), (None, None, 0));
    }
}
