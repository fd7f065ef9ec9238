//! Passing a caller's request on to the gateway, with Studio's key.

use studio_agents::Forwarded;
use studio_domain::Refusal;
use studio_domain::host::HostEvent;
use studio_store::{Filter, Origin};

use super::{Deed, Enacted};
use crate::{Error, Result, Studio};

pub struct Passage {
    pub method: String,
    /// Its segments, decoded.
    pub path: Vec<String>,
    pub query: Option<String>,
    pub headers: Vec<(String, Vec<u8>)>,
    pub body: Vec<u8>,
}

impl Studio {
    /// Studio's own runs are refused: their events can be read only once, and their approvals are answered here.
    pub async fn pass_on(
        &self,
        origin: &Origin,
        Passage { method, path, query, headers, body }: Passage,
    ) -> Result<Enacted<Forwarded>> {
        if path.iter().any(|part| matches!(part.as_str(), "." | "..")) {
            return Err(Refusal::Invalid("the path cannot have . or .. in it".into()).into());
        }
        for run in path.windows(2).filter(|pair| pair[0] == "runs").map(|pair| &pair[1]) {
            let ours =
                Filter { event_types: vec!["run.submitted".into()], contains: Some(run.clone()), ..Filter::default() };
            if self
                .store
                .read(&ours, 100)
                .await?
                .iter()
                .any(|entry| entry.json().is_ok_and(|told| told["backendRun"] == *run))
            {
                return Err(
                    Refusal::Forbidden("this run is Studio's own; use /api/runs and /api/approvals".into()).into()
                );
            }
        }
        let endpoint =
            self.connection().await.endpoint.clone().map_err(|failure| Error::Unavailable(failure.message))?;
        let send = async move {
            let reply = endpoint.forward(&method, &path, query.as_deref(), headers, body).await;
            let status = match &reply {
                Ok(reply) => Some(reply.status),
                Err((failure, false)) => return Err(Error::Unavailable(failure.message.clone())),
                Err((_, true)) => None,
            };
            let is_read = matches!(method.as_str(), "GET" | "HEAD" | "OPTIONS");
            let told =
                (!is_read).then(|| HostEvent::GatewayProxied { method, path: format!("/{}", path.join("/")), status });
            Ok(Deed::new(reply, told))
        };
        let Enacted { commit, outcome } = self.enact(origin, None, send).await?;
        Ok(Enacted {
            commit,
            outcome: outcome.transpose().map_err(|(failure, _)| Error::Unavailable(failure.message))?,
        })
    }
}
