//! An MCP server in 1.20's shape, and as Hermes's config has it.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use studio_runtime::disk::mcp::State;
use utoipa::ToSchema;

use crate::error::{ApiError, Result};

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
    pub name: String,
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
    pub fn read(name: &str, written: &Value) -> Self {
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
pub fn checked(servers: Vec<McpServer>) -> Result<Vec<McpServer>> {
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
pub fn section(servers: &[McpServer], old: &Value, replaces: Option<&[String]>) -> io::Result<Value> {
    let mut section: Map<_, _> = old.as_object().cloned().unwrap_or_default();
    let is_renamed = |name: &String| servers.iter().any(|server| server.previous_name.as_ref() == Some(name));
    section.retain(|name, _| replaces.is_some_and(|names| !names.contains(name)) && !is_renamed(name));
    let displaces = |server: &&McpServer| server.previous_name.is_some() && section.contains_key(&server.name);
    if let Some(McpServer { name, .. }) = servers.iter().find(displaces) {
        return Err(io::Error::other(format!("there is a server named {name:.100} already")));
    }
    let before = |server: &McpServer| &old[server.previous_name.as_ref().unwrap_or(&server.name)];
    section.extend(servers.iter().map(|server| (server.name.clone(), server.written(before(server)))));
    Ok(section.into())
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum McpState {
    Connected,
    /// It is connected, but the toolsets of Studio's turns leave it out.
    NotOffered,
    Connecting,
    Failed,
    Disabled,
    /// The gateway started before it was added or changed.
    NeedsRestart,
    /// No gateway reports on it.
    Unknown,
}

/// A server as the running gateway has it.
#[derive(Serialize, ToSchema)]
pub struct McpStatus {
    state: McpState,
    /// By the names that the model is given.
    tools: Vec<String>,
    #[serde(serialize_with = "crate::language::optional_error")]
    error: Option<String>,
}

impl From<State> for McpStatus {
    fn from(state: State) -> Self {
        let (state, tools, error) = match state {
            State::Connected(tools) => (McpState::Connected, tools, None),
            State::NotOffered(tools) => (McpState::NotOffered, tools, None),
            State::Connecting => (McpState::Connecting, Vec::new(), None),
            State::Failed(why) => (McpState::Failed, Vec::new(), Some(why)),
            State::Disabled => (McpState::Disabled, Vec::new(), None),
            State::NeedsRestart => (McpState::NeedsRestart, Vec::new(), None),
            State::Unknown => (McpState::Unknown, Vec::new(), None),
        };
        Self { state, tools, error }
    }
}
