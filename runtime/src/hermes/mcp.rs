//! The MCP servers in Hermes's config: listing, testing, saving and reloading them.

use std::collections::{BTreeMap, HashMap};
use std::io;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use studio_domain::backends::backend;
use studio_domain::{CommandError, problem};
use studio_host::formats::yaml;
use studio_host::hermes::{config, hook, mcp, mcp_probe, secrets};
use studio_store::{CommandOrigin, Commit};
use tokio::sync::Semaphore;
use utoipa::ToSchema;

use super::gateway::{self, StartedGateway};
use super::homes::Home;
use crate::backends::connection::monitor;
use crate::{Context, Error, Result};

const SECTION: &str = "mcp_servers";
/// Each test is a Python process.
const MAX_TESTS_AT_ONCE: usize = 4;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum McpTransport {
    Stdio,
    Http,
}

/// Secrets are read as masks, and a mask that is sent back leaves its secret as it is.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct McpServer {
    #[serde(default)]
    name: String,
    /// The server's old name, when it is being renamed. It keeps all its other settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_name: Option<String>,
    transport: Option<McpTransport>,
    command: Option<String>,
    args: Option<Vec<String>>,
    env: Option<BTreeMap<String, String>>,
    url: Option<String>,
    headers: Option<BTreeMap<String, String>>,
    /// The address speaks the older transport, server-sent events. If it is left out, it stays as it is.
    sse: Option<bool>,
    /// In seconds.
    timeout: Option<u32>,
    connect_timeout: Option<u32>,
    /// Such as `oauth`.
    auth: Option<Value>,
}

impl McpServer {
    pub(super) fn from_config(name: &str, entry: &Value) -> Self {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let field = |name: &str| entry.get(name).filter(|value| !value.is_null());
        let pairs =
            |name| Some(field(name)?.as_object()?.iter().map(|(name, value)| (name.clone(), text(value))).collect());
        let seconds = |name| Some(field(name)?.as_f64()? as u32);
        Self {
            name: name.to_owned(),
            previous_name: None,
            transport: Some(if field("url").is_some() { McpTransport::Http } else { McpTransport::Stdio }),
            command: field("command").map(text),
            args: field("args").and_then(Value::as_array).map(|args| args.iter().map(text).collect()),
            env: pairs("env"),
            url: field("url").map(text),
            headers: pairs("headers"),
            sse: field("url").map(|_| entry["transport"] == "sse"),
            timeout: seconds("timeout"),
            connect_timeout: seconds("connect_timeout"),
            auth: field("auth").cloned(),
        }
    }

    fn is_http(&self) -> bool {
        self.transport.map_or(self.url.is_some(), |transport| transport == McpTransport::Http)
    }

    fn fields(&self) -> [(&'static str, Value); 8] {
        let local = (!self.is_http()).then_some(self);
        let remote = self.is_http().then_some(self);
        [
            ("command", json!(local.map(|server| &server.command))),
            ("args", json!(local.map(|server| &server.args))),
            ("env", json!(local.map(|server| &server.env))),
            ("url", json!(remote.map(|server| &server.url))),
            ("headers", json!(remote.map(|server| &server.headers))),
            ("timeout", json!(self.timeout)),
            ("connect_timeout", json!(self.connect_timeout)),
            ("auth", json!(self.auth)),
        ]
    }

    /// The server's entry in the config. Unchanged values stay exactly as they were written, and so do unknown keys.
    fn to_config(&self, old: &Value) -> Value {
        let mut entry = old.as_object().cloned().unwrap_or_default();
        for ((name, value), (_, before)) in self.fields().into_iter().zip(Self::from_config("", old).fields()) {
            if value != before && [Value::Null, json!(""), json!([]), json!({})].contains(&value) {
                entry.shift_remove(name);
            } else if value != before {
                entry.insert(name.into(), value);
            }
        }
        if self.is_http() && self.sse == Some(true) {
            entry.insert("transport".into(), json!("sse"));
        } else if (self.sse.is_some() || !self.is_http()) && old["transport"] == "sse" {
            entry.shift_remove("transport");
        }
        entry.into()
    }
}

/// Checks that each server is complete and has a name of its own. Servers without a name are dropped.
fn checked(servers: Vec<McpServer>) -> Result<Vec<McpServer>, CommandError> {
    let mut kept: Vec<McpServer> = Vec::new();
    for server in servers.into_iter().filter(|server| !server.name.trim().is_empty()) {
        let name = server.name.trim().to_owned();
        let (field, needed) = if server.is_http() { ("url", &server.url) } else { ("command", &server.command) };
        if needed.as_deref().is_none_or(|text| text.trim().is_empty()) {
            return Err(CommandError::Invalid(problem::mcp_server_incomplete(format!("{name:.100}"), field)));
        } else if kept.iter().any(|other| other.name == name) {
            return Err(CommandError::Invalid(problem::mcp_name_twice(format!("{name:.100}"))));
        }
        kept.push(McpServer { name, ..server });
    }
    Ok(kept)
}

/// The config's new section. `old` is the current one, masked. The servers replace those named in `replaces`, or else
/// all.
fn new_section(servers: &[McpServer], old: &Value, replaces: Option<&[String]>) -> io::Result<Value> {
    let mut section: Map<_, _> = old.as_object().cloned().unwrap_or_default();
    let is_renamed = |name: &String| servers.iter().any(|server| server.previous_name.as_ref() == Some(name));
    section.retain(|name, _| replaces.is_some_and(|names| !names.contains(name)) && !is_renamed(name));
    let displaces = |server: &&McpServer| server.previous_name.is_some() && section.contains_key(&server.name);
    if let Some(McpServer { name, .. }) = servers.iter().find(displaces) {
        return Err(io::Error::other(problem::mcp_name_taken(format!("{name:.100}"))));
    }
    let before = |server: &McpServer| &old[server.previous_name.as_ref().unwrap_or(&server.name)];
    section.extend(servers.iter().map(|server| (server.name.clone(), server.to_config(before(server)))));
    Ok(section.into())
}

async fn masked_section(home: &Home) -> Result<Value> {
    Ok(secrets::masked(home.read(|home| config::read(&home.folder)).await?)[SECTION].take())
}

pub async fn list(home: &Home) -> Result<Vec<McpServer>> {
    let section = masked_section(home).await?;
    Ok(section.as_object().into_iter().flatten().map(|(name, entry)| McpServer::from_config(name, entry)).collect())
}

/// Saves these servers in place of those named in `replaces`, or else of all.
pub async fn replace(
    ctx: &Context,
    origin: &CommandOrigin,
    home: &Home,
    servers: Vec<McpServer>,
    replaces: Option<Vec<String>>,
) -> Result<Commit> {
    let servers = checked(servers)?;
    let edit = move |config: &mut config::Config| {
        let old = secrets::masked(json!({ SECTION: config.get(&[SECTION]) }));
        config.replace(SECTION, &new_section(&servers, &old[SECTION], replaces.as_deref())?)
    };
    super::config::edit(ctx, origin, home, BTreeMap::new(), edit).await
}

/// Adds or changes one server, and keeps the others.
pub async fn save(ctx: &Context, origin: &CommandOrigin, home: &Home, server: McpServer) -> Result<Commit> {
    if server.name.trim().is_empty() {
        return Err(CommandError::Invalid(problem::is_required("name")).into());
    }
    replace(ctx, origin, home, vec![server], Some(Vec::new())).await
}

/// The YAML that [`replace`] would write.
pub async fn preview(home: &Home, servers: Vec<McpServer>, replaces: Option<&[String]>) -> Result<String> {
    let section = new_section(&checked(servers)?, &masked_section(home).await?, replaces)?;
    Ok(yaml::with_value("", &[SECTION], Some(&section)).unwrap_or_default())
}

/// Connects to a server, saved or not, and lists its tools. It saves nothing, and leaves the gateway alone.
pub async fn test(ctx: &Context, home: &Home, server: McpServer) -> Result<mcp_probe::Probed> {
    static TESTS: Semaphore = Semaphore::const_new(MAX_TESTS_AT_ONCE);
    let server = checked(vec![server])?.pop().ok_or(CommandError::Invalid(problem::is_required("name")))?;
    let program = gateway::hermes_program(ctx).await?.ok_or(CommandError::Conflict(problem::hermes_not_installed()))?;
    let _permit = TESTS.try_acquire().map_err(|_| Error::Overloaded(problem::mcp_tests_busy()))?;
    let saved_name = server.previous_name.clone().unwrap_or_else(|| server.name.clone());
    let masked = server.to_config(&masked_section(home).await?[&saved_name]);
    let root = ctx.config().hermes_home.clone();
    let prepare = move |home: &Home| {
        Ok((mcp_probe::python_of(&program, &root)?, mcp_probe::unmasked_entry(&home.folder, &saved_name, masked)?))
    };
    let (python, entry) = home.read(prepare).await?;
    Ok(mcp_probe::probe(&python, &home.folder, &server.name, &entry).await?)
}

pub struct Reloaded {
    pub gateway: StartedGateway,
    /// The name of each server that did not connect, with the reason.
    pub failures: Vec<(String, String)>,
}

/// Restarts the gateway, which is the only way to make it connect to its MCP servers again.
pub async fn reload(ctx: &Context, origin: &CommandOrigin, home: &Home) -> Result<Reloaded> {
    let gateway = gateway::restart(ctx, origin).await?;
    let failures = server_states(ctx, home).await?.into_iter().filter_map(|(name, state)| match state {
        mcp::McpServerState::Failed(why) => Some((name, why)),
        _ => None,
    });
    Ok(Reloaded { gateway, failures: failures.collect() })
}

/// The state of each server in this profile's config, as the running gateway reports it.
pub async fn server_states(ctx: &Context, home: &Home) -> Result<HashMap<String, mcp::McpServerState>> {
    let root = ctx.config().hermes_home.clone();
    let is_running = monitor::reconnect_to(ctx, backend::DEFAULT).await.is_of_home();
    let read = move |home: &Home| {
        let reported = hook::report(&root).filter(|_| is_running).and_then(|mut report| {
            let is_served = || hook::serves_profiles(&config::read(&root).unwrap_or_default());
            report.remove(&home.profile).or_else(|| is_served().then(HashMap::new))
        });
        Ok(mcp::states(&config::read(&home.folder)?, reported.as_ref()))
    };
    home.read(read).await
}
