//! Agents that make no session until the client has authenticated.

use agent_client_protocol::UntypedMessage;
use serde_json::{Value, json};

use super::link::{Link, explain};

const AUTH_REQUIRED: i32 = -32000;

pub(super) enum NotStarted {
    /// With what each way of signing in answered.
    SignedOut(String),
    Failed(String),
}

impl From<String> for NotStarted {
    fn from(why: String) -> Self {
        Self::Failed(why)
    }
}

/// Those that take a key from the agent's environment. Any other would open a browser on the server.
fn methods_by_key(link: &Link) -> Vec<String> {
    let is_by_key = |method: &&Value| {
        let id = method["id"].as_str().unwrap_or_default().replace('_', "-");
        method["type"] == "env_var" || id.ends_with("api-key")
    };
    let methods = json!(link.greeting.auth_methods);
    let by_key = methods.as_array().into_iter().flatten().filter(is_by_key);
    by_key.filter_map(|method| method["id"].as_str().map(str::to_owned)).collect()
}

/// An agent that is signed in already is left as it is.
pub(super) async fn first_session(link: &Link, place: Value) -> Result<Value, NotStarted> {
    let (mut methods, mut refusals) = (methods_by_key(link).into_iter(), Vec::new());
    loop {
        let request = UntypedMessage::new("session/new", &place).map_err(explain)?;
        match link.connection.send_request(request).block_task().await {
            Err(error) if i32::from(error.code) == AUTH_REQUIRED => {}
            made => return Ok(made.map_err(explain)?),
        }
        let Some(method) = methods.next() else { return Err(NotStarted::SignedOut(refusals.join(" "))) };
        refusals.extend(link.ask("authenticate", json!({ "methodId": method })).await.err());
    }
}
