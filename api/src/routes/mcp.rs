//! The MCP servers in Hermes's config.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use studio_runtime::disk::{config, secrets, yaml};
use studio_runtime::host::{GatewayState, Home};
use studio_store::Origin;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Done};
use crate::error::{ApiError, Result};
use crate::home::{InHome, InProfile};

const SECTION: &str = "mcp_servers";

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_servers, replace_servers, save_server))
        .routes(routes!(preview_servers))
        .routes(routes!(reload_servers))
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum McpTransport {
    Stdio,
    Http,
}

/// Secrets are read as masks, and a mask that is sent back leaves its secret as it is.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct McpServer {
    #[serde(default)]
    name: String,
    /// For a renaming, which keeps all else that the server had.
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_name: Option<String>,
    transport: Option<McpTransport>,
    command: Option<String>,
    args: Option<Vec<String>>,
    env: Option<BTreeMap<String, String>>,
    url: Option<String>,
    headers: Option<BTreeMap<String, String>>,
    /// In seconds.
    timeout: Option<u32>,
    connect_timeout: Option<u32>,
    /// Such as `oauth`.
    auth: Option<Value>,
}

impl McpServer {
    fn read(name: &str, written: &Value) -> Self {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let field = |name: &str| written.get(name).filter(|value| !value.is_null());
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
            timeout: seconds("timeout"),
            connect_timeout: seconds("connect_timeout"),
            auth: field("auth").cloned(),
        }
    }

    fn is_http(&self) -> bool {
        self.transport.map_or(self.url.is_some(), |transport| transport == McpTransport::Http)
    }

    fn fields(&self) -> [(&'static str, Value); 8] {
        let (local, remote) = ((!self.is_http()).then_some(self), self.is_http().then_some(self));
        [
            ("command", json!(local.map(|it| &it.command))),
            ("args", json!(local.map(|it| &it.args))),
            ("env", json!(local.map(|it| &it.env))),
            ("url", json!(remote.map(|it| &it.url))),
            ("headers", json!(remote.map(|it| &it.headers))),
            ("timeout", json!(self.timeout)),
            ("connect_timeout", json!(self.connect_timeout)),
            ("auth", json!(self.auth)),
        ]
    }

    /// What has not been changed stays as it was written, and so do the keys that this does not know.
    fn written(&self, old: &Value) -> Value {
        let mut written = old.as_object().cloned().unwrap_or_default();
        for ((name, value), (_, before)) in self.fields().into_iter().zip(Self::read("", old).fields()) {
            if value != before && [Value::Null, json!(""), json!([]), json!({})].contains(&value) {
                written.shift_remove(name);
            } else if value != before {
                written.insert(name.into(), value);
            }
        }
        written.into()
    }
}

/// Without the nameless ones.
fn checked(servers: Vec<McpServer>) -> Result<Vec<McpServer>> {
    let mut kept: Vec<McpServer> = Vec::new();
    for server in servers.into_iter().filter(|server| !server.name.trim().is_empty()) {
        let (name, (field, needed)) = (
            server.name.trim().to_owned(),
            if server.is_http() { ("url", &server.url) } else { ("command", &server.command) },
        );
        if needed.as_deref().is_none_or(|text| text.trim().is_empty()) {
            return Err(ApiError::invalid(format!("the server {name:.100} needs a {field}")));
        } else if kept.iter().any(|other| other.name == name) {
            return Err(ApiError::invalid(format!("two servers have the name {name:.100}")));
        }
        kept.push(McpServer { name, ..server });
    }
    Ok(kept)
}

/// `old` is the masked section. The servers take the place of those named in `replaces`, or else of all.
fn section(servers: &[McpServer], old: &Value, replaces: Option<&[String]>) -> Value {
    let mut section: Map<_, _> = old.as_object().cloned().unwrap_or_default();
    let is_renamed = |name: &String| servers.iter().any(|server| server.previous_name.as_ref() == Some(name));
    section.retain(|name, _| replaces.is_some_and(|names| !names.contains(name)) && !is_renamed(name));
    let before = |server: &McpServer| &old[server.previous_name.as_ref().unwrap_or(&server.name)];
    section.extend(servers.iter().map(|server| (server.name.clone(), server.written(before(server)))));
    section.into()
}

async fn masked_section(home: &Home) -> Result<Value> {
    Ok(secrets::masked(home.look(|home| config::read(&home.folder)).await?)[SECTION].take())
}

#[derive(Serialize, ToSchema)]
struct McpServers {
    ok: bool,
    servers: Vec<McpServer>,
    message: Option<String>,
}

/// List the MCP servers
///
/// A config that cannot be read gives 200 with `ok: false`.
#[utoipa::path(get, path = "/api/mcp/servers", tag = "Hermes", params(InProfile), responses((status = OK, body = McpServers)))]
async fn list_servers(home: Result<InHome>) -> Json<McpServers> {
    Json(match async { masked_section(&home?.0).await }.await {
        Ok(section) => {
            let servers = section
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, written)| McpServer::read(name, written))
                .collect();
            McpServers { ok: true, servers, message: None }
        }
        Err(error) => McpServers { ok: false, servers: Vec::new(), message: Some(error.to_string()) },
    })
}

async fn save(
    app: &App,
    origin: &Origin,
    home: Home,
    servers: Vec<McpServer>,
    replaces: Option<Vec<String>>,
) -> Result<Done<McpServers>> {
    let servers = checked(servers)?;
    let edit = move |config: &mut config::Config| {
        let old = secrets::masked(json!({ SECTION: config.get(&[SECTION]) }));
        config.replace(SECTION, &section(&servers, &old[SECTION], replaces.as_deref()))
    };
    let commit = app.studio.configure(origin, &home, BTreeMap::new(), edit).await?;
    let message = Some("Saved. The gateway connects to them when it restarts.".into());
    Ok(Done(commit.position, McpServers { message, ..list_servers(Ok(InHome(home))).await.0 }))
}

#[derive(Deserialize, ToSchema)]
struct NewMcpServers {
    servers: Vec<McpServer>,
    /// The names in the list as it was read. Servers that have been added since are then kept.
    replaces: Option<Vec<String>>,
}

/// Replace the list of MCP servers
#[utoipa::path(put, path = "/api/mcp/servers", tag = "Hermes", params(InProfile), request_body = NewMcpServers, responses((status = OK, body = McpServers)))]
async fn replace_servers(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<NewMcpServers>,
) -> Result<Done<McpServers>> {
    save(&app, &command.origin, home, command.body.servers, command.body.replaces).await
}

/// Add or change one MCP server
#[utoipa::path(post, path = "/api/mcp/servers", tag = "Hermes", params(InProfile), request_body = McpServer, responses((status = OK, body = McpServers)))]
async fn save_server(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<McpServer>,
) -> Result<Done<McpServers>> {
    if command.body.name.trim().is_empty() {
        return Err(ApiError::invalid("name is required"));
    }
    save(&app, &command.origin, home, vec![command.body], Some(Vec::new())).await
}

#[derive(Serialize, ToSchema)]
struct McpYaml {
    ok: bool,
    yaml: String,
}

/// The YAML that these servers would make, without saving it
#[utoipa::path(post, path = "/api/mcp/preview", tag = "Hermes", params(InProfile), request_body = NewMcpServers, responses((status = OK, body = McpYaml)))]
async fn preview_servers(InHome(home): InHome, command: Command<NewMcpServers>) -> Result<Json<McpYaml>> {
    let section = section(&checked(command.body.servers)?, &masked_section(&home).await?, None);
    Ok(Json(McpYaml { ok: true, yaml: yaml::edited("", &[SECTION], Some(&section)).unwrap_or_default() }))
}

#[derive(Serialize, ToSchema)]
struct McpReloaded {
    ok: bool,
    message: &'static str,
}

/// Make the gateway connect to its MCP servers anew
///
/// Only a restart does that, so it is done only to a gateway that Studio started.
#[utoipa::path(post, path = "/api/mcp/reload", tag = "Hermes", responses((status = OK, body = McpReloaded)))]
async fn reload_servers(State(app): State<App>, command: Command) -> Result<Done<McpReloaded>> {
    if !app.studio.keeps_gateway().await? {
        let message = "This gateway cannot reload its MCP servers. Restart it.";
        return Ok(Done(app.studio.store.head().await?, McpReloaded { ok: false, message }));
    }
    let (commit, _, state) = app.studio.start_gateway(&command.origin, true).await?;
    let ok = state != GatewayState::Stopped;
    Ok(Done(
        commit.position,
        McpReloaded {
            ok,
            message: if ok { "The gateway has been restarted." } else { "The gateway did not start again." },
        },
    ))
}
