//! Passing a caller's request on to the gateway, with Studio's key.

use studio_agents::Forwarded;
use studio_domain::chat::run::RunEventType;
use studio_domain::hermes::host_events::HostEvent;
use studio_domain::{CommandError, Problem, problem};
use studio_store::{CommandOrigin, Filter};

use crate::backends::connection::monitor;
use crate::effects::{self, EffectResult, RecordedEffect};
use crate::{Context, Error, Result};

/// A path that has one of these can read or continue a conversation, and the gateway does not know whose that is.
const ABOUT_CHATS: [&str; 6] = ["sessions", "search", "runs", "responses", "conversations", "studio"];

pub struct ProxyRequest {
    pub method: String,
    /// The path's segments, decoded.
    pub path: Vec<String>,
    pub query: Option<String>,
    pub headers: Vec<(String, Vec<u8>)>,
    pub body: Vec<u8>,
}

/// Sends a request to the gateway, and records it unless it only reads. Requests about Studio's own runs are refused,
/// because a run's events can be read only once and its approvals are answered in Studio.
pub async fn forward(
    ctx: &Context,
    origin: &CommandOrigin,
    ProxyRequest { method, path, query, headers, body }: ProxyRequest,
) -> Result<RecordedEffect<Forwarded>> {
    if path.iter().any(|part| matches!(part.as_str(), "." | "..")) {
        return Err(CommandError::Invalid(problem::dots_in_path()).into());
    }
    let names_session = headers.iter().any(|(name, _)| name.starts_with("x-hermes-session"));
    if ctx.is_restricted() && (names_session || path.iter().any(|part| ABOUT_CHATS.contains(&part.as_str()))) {
        return Err(CommandError::NotFound(problem::proxy_keeps_chats_private()).into());
    }
    for run in path.windows(2).filter(|pair| pair[0] == "runs").map(|pair| &pair[1]) {
        if is_studio_run(ctx, run).await? {
            return Err(CommandError::Forbidden(problem::studios_own_run("/api/runs and /api/approvals")).into());
        }
    }
    let endpoint = monitor::default_connection(ctx)
        .await
        .endpoint
        .clone()
        .map_err(|failure| Error::Unavailable(Problem::from_text(failure.message)))?;
    let send = async move {
        let reply = endpoint.forward(&method, &path, query.as_deref(), headers, body).await;
        let status = match &reply {
            Ok(reply) => Some(reply.status),
            Err((failure, false)) => return Err(Error::Unavailable(Problem::from_text(&failure.message))),
            Err((_, true)) => None,
        };
        let is_read = matches!(method.as_str(), "GET" | "HEAD" | "OPTIONS");
        let event =
            (!is_read).then(|| HostEvent::GatewayProxied { method, path: format!("/{}", path.join("/")), status });
        Ok(EffectResult::new(reply, event))
    };
    let RecordedEffect { commit, outcome } = effects::run_and_record(ctx, origin, None, send).await?;
    Ok(RecordedEffect {
        commit,
        outcome: outcome.transpose().map_err(|(failure, _)| Error::Unavailable(Problem::from_text(failure.message)))?,
    })
}

async fn is_studio_run(ctx: &Context, backend_run: &str) -> Result<bool> {
    let submissions = Filter {
        event_types: vec![RunEventType::Submitted.into()],
        contains: Some(backend_run.to_owned()),
        ..Filter::default()
    };
    let entries = ctx.store().read(&submissions, 100).await?;
    Ok(entries.iter().any(|entry| entry.json().is_ok_and(|payload| payload["backendRun"] == backend_run)))
}
