//! Where and how an ACP agent works for a session, and whether its own session can go on.

use std::path::PathBuf;

use studio_agents::{AcpAgent, Earlier, McpServer, Seat};
use studio_domain::Refusal;
use studio_domain::run::{Bookmark, Cause, Failure, Prompt, Run};
use studio_domain::session::{Session, SessionCommand, Workplace};
use studio_host::assistant::{self, DEFAULT_WORKSPACE};
use studio_projections::Page;
use studio_projections::runs::{RunRow, RunStatus};
use studio_store::{Change, Filter, Loaded};

use crate::{Choice, Result, Studio};

/// Enough to look past the summaries between two turns.
const LOOK_BACK: i64 = 5;

fn one_of(field: &str, wanted: &str, known: &[String]) -> Result<Option<String>, Refusal> {
    match wanted.trim() {
        "" => Ok(None),
        id if known.iter().any(|known| known == id) => Ok(Some(id.to_owned())),
        _ if known.is_empty() => Err(Refusal::Invalid(format!("{field}: this backend has none"))),
        id => Err(Refusal::Invalid(format!("{field}: {id:.60} is none of {}", known.join(", ")))),
    }
}

fn described(server: &assistant::McpServer) -> McpServer {
    let assistant::McpServer { name, command, args, env, url, headers } = server.clone();
    match url {
        Some(url) => McpServer::Http { name, url, headers },
        None => McpServer::Program { name, command: command.unwrap_or_default(), arguments: args, environment: env },
    }
}

impl Studio {
    pub(crate) async fn place(
        &self,
        change: &mut Change,
        session: &mut Loaded<Session>,
        choice: &Choice,
    ) -> Result<()> {
        let mut workplace = session.workplace.clone();
        if let Some(id) = &choice.workspace {
            workplace.workspace =
                one_of("workspace", id, &self.lineup().workspace_ids())?.filter(|id| id != DEFAULT_WORKSPACE);
        }
        if let Some(id) = &choice.mode {
            workplace.mode = one_of("mode", id, &self.settled_connection(session.backend()).await.offer().modes.ids())?;
        }
        workplace.profile = choice.profile.clone().or(workplace.profile);
        Ok(change.decide(session, SessionCommand::Settle(workplace)).await?)
    }

    /// A session that no bot began has those of the profile `default`.
    pub(crate) fn mcp_servers(&self, workplace: &Workplace) -> Vec<assistant::McpServer> {
        let assistant = &self.lineup().assistant;
        let names = assistant
            .profile(workplace.profile.as_deref().unwrap_or("default"))
            .map(|profile| &profile.mcp_server_names);
        assistant
            .mcp_servers
            .iter()
            .filter(|server| names.is_some_and(|names| names.contains(&server.name)))
            .cloned()
            .collect()
    }

    pub(crate) fn folder(&self, workplace: &Workplace) -> Result<PathBuf, String> {
        let (lineup, id) = (self.lineup(), workplace.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE));
        let listed = lineup
            .assistant
            .workspaces
            .iter()
            .find(|workspace| workspace.id == id)
            .map(|workspace| workspace.path.clone());
        match listed.or_else(|| (id == DEFAULT_WORKSPACE).then(|| self.config.default_workspace())) {
            Some(folder) if folder.is_dir() => Ok(folder),
            Some(folder) => Err(format!("The workspace {id}, {}, is not a folder.", folder.display())),
            None => Err(format!("The workspace {id} is no longer in {}.", lineup.path.display())),
        }
    }

    pub(crate) async fn seat(
        &self,
        agent: &AcpAgent,
        run: &RunRow,
        prompt: &Prompt,
        session: &Session,
        prompt_digest: Option<&str>,
    ) -> Result<Result<Seat, Failure>> {
        let folder = match self.folder(&session.workplace) {
            Ok(folder) => folder,
            Err(why) => return Ok(Err(Failure::new(Cause::WorkdirNotFound, why))),
        };
        let is_aside = prompt.summary_through.is_some() || !prompt.history.is_empty();
        let mut seat = Seat {
            earlier: None,
            folder,
            mcp_servers: self.mcp_servers(&session.workplace).iter().map(described).collect(),
            // One turn can be sent to another agent than the session's.
            mode: session.workplace.mode.clone().filter(|_| run.backend == session.backend()),
            model: run.model.clone(),
            command: agent.command_in(&prompt.text).filter(|_| !is_aside),
        };
        if !is_aside {
            let earlier = self.earlier(run, &seat.place()).await?;
            seat.earlier = earlier.filter(|earlier| session.copy_has_prompt(&earlier.session, prompt_digest));
        }
        Ok(Ok(seat))
    }

    /// The agent's session, if it has had all of the conversation and nothing that is gone from it. Else a new one is told the history.
    async fn earlier(&self, run: &RunRow, wanted: &str) -> Result<Option<Earlier>> {
        let page = Page { before: Some(run.position), limit: LOOK_BACK };
        let runs = self.projections.read().await?.patiently().runs(&run.session_key, page).await?;
        let is_in_history = |run: &RunRow| run.summary_through.is_none() && !run.is_withdrawn();
        let Some(last) = runs.into_iter().find(is_in_history) else { return Ok(None) };
        let redactions = Filter { after: last.position, event_types: vec!["log.redacted".into()], ..Filter::default() };
        if last.backend != run.backend
            || !matches!(last.status, RunStatus::Completed | RunStatus::Cancelled)
            || !self.store.read(&redactions, 1).await?.is_empty()
            || !self.prompt_of(&last).await?.history.is_empty()
        {
            return Ok(None);
        }
        Ok(match self.store.load(Run::stream(&last.id, &last.session_key)).await?.bookmark.clone() {
            Some(Bookmark::Acp { backend_session: session, place, has_history, .. }) if place == wanted => {
                Some(Earlier { session, has_history })
            }
            _ => None,
        })
    }
}
