//! Signing in to agents that create no session until the client has authenticated.

use agent_client_protocol::UntypedMessage;
use serde_json::{Value, json};

use super::connection::{AgentConnection, describe_error};

const AUTH_REQUIRED: i32 = -32000;

pub(super) enum NotStarted {
    /// Holds the agent's answer to each way of signing in that was tried.
    SignedOut(String),
    Failed(String),
}

impl From<String> for NotStarted {
    fn from(why: String) -> Self {
        Self::Failed(why)
    }
}

/// The ways of signing in that take a key from the agent's environment. Any other would open a browser on the server.
fn methods_by_key(connection: &AgentConnection) -> Vec<String> {
    let is_by_key = |method: &&Value| {
        let id = method["id"].as_str().unwrap_or_default().replace('_', "-");
        method["type"] == "env_var" || id.ends_with("api-key")
    };
    let methods = json!(connection.initialized.auth_methods);
    let by_key = methods.as_array().into_iter().flatten().filter(is_by_key);
    by_key.filter_map(|method| method["id"].as_str().map(str::to_owned)).collect()
}

/// Creates a session, signing in first only if the agent requires it.
pub(super) async fn first_session(connection: &AgentConnection, parameters: Value) -> Result<Value, NotStarted> {
    let mut methods = methods_by_key(connection).into_iter();
    let mut refusals = Vec::new();
    loop {
        let request = UntypedMessage::new("session/new", &parameters).map_err(describe_error)?;
        match connection.rpc.send_request(request).block_task().await {
            Err(error) if i32::from(error.code) == AUTH_REQUIRED => {}
            created => return Ok(created.map_err(describe_error)?),
        }
        let Some(method) = methods.next() else { return Err(NotStarted::SignedOut(refusals.join(" "))) };
        if let Err(refusal) = connection.request_with_timeout("authenticate", json!({ "methodId": method })).await {
            refusals.push(refusal);
        }
    }
}
