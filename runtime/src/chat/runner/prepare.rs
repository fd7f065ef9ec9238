//! Everything that happens between claiming a run and sending its turn to the backend.

use std::sync::Arc;

use studio_agents::{Backend, Turn};
use studio_domain::chat::run::{Failure, FailureCause, Prompt, PromptRecipe, RecoveryPoint, RunOutcome, RunReport};
use studio_domain::chat::session::{Session, SessionCommand, TurnContext};
use studio_domain::history::backend_copies::BackendCopies;
use studio_domain::{Actor, CommandError, Problem, problem};
use studio_store::{Change, Loaded};

use super::execute::Runner;
use crate::approvals::plugin;
use crate::backends::acp_session;
use crate::backends::connection::{Connection, monitor};
use crate::chat::model_input::assemble::{self, Assembled};
use crate::chat::model_input::{attachments, audience, home_instructions};
use crate::hermes::keys;
use crate::history::erasure::outbox;
use crate::{Error, Result};

/// A turn whose recovery point is in the log, and that can now be sent.
pub(super) struct PreparedTurn {
    pub turn: Turn,
    pub backend: Box<dyn Backend>,
    pub recovery_point: RecoveryPoint,
    pub connection: Arc<Connection>,
}

pub(super) enum NotPrepared {
    /// The run ends with this outcome, without having been sent.
    Ended(RunOutcome),
    /// This node could not go on. The run stays open, and is claimed again.
    Error(Error),
}

impl From<Failure> for NotPrepared {
    fn from(failure: Failure) -> Self {
        Self::Ended(RunOutcome::Failed(failure))
    }
}

impl From<Error> for NotPrepared {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// What Studio adds to a prompt's own instructions.
struct ExtraInstructions {
    text: Option<String>,
    /// See [`home_instructions::prompt_digest`].
    prompt_digest: Option<String>,
}

impl Runner {
    pub(super) async fn prepare(&self) -> Result<PreparedTurn, NotPrepared> {
        let Self { ctx, run } = self;
        let connection = monitor::connection_for_turn(ctx, &run.backend).await;
        self.require_not_stopped().await?;
        let copies = outbox::await_clean_copy(ctx, run, &connection).await??;
        let session = ctx.store().load(Session::stream(&run.session_key)).await.map_err(Error::from)?;
        let prompt = assemble::prompt_of(ctx, run).await?;

        let extra = self.extra_instructions(&connection, &session, &prompt).await?;
        let recipe = assemble::prompt_recipe(ctx, run, &connection, extra.text.as_deref()).await?;
        let Assembled { turn, summary, files_on_disk } =
            assemble::assemble_turn(ctx, run, &recipe, extra.text.as_deref()).await?;
        if let Some(folder) = &recipe.attachment_dir {
            let written = attachments::write_attachments(ctx, folder, files_on_disk).await?;
            written.map_err(|error| internal_failure(problem::attachment_not_stored(folder, &error)))?;
        }

        let prompt_digest = extra.prompt_digest.as_deref();
        let backend = self.backend_for_turn(&connection, &session, &prompt, prompt_digest).await?;
        self.check_backend(&connection, &session).await?;
        let basis = TurnContext { position: run.position, backend: &run.backend, summary, prompt_digest };
        let recovery_point = backend.prepare(&session.backend_session_for_turn(&run.session_key, &basis)).await?;
        self.require_not_stopped().await?;

        self.record_prepared(&recovery_point, &recipe, &extra, &copies).await?;
        if connection.plugin.is_some() {
            let synced = plugin::sync_plugin_filters(ctx, &recovery_point).await;
            synced.map_err(|error| internal_failure(problem::rules_not_given(&error)))?;
        }
        Ok(PreparedTurn { turn, backend, recovery_point, connection })
    }

    async fn require_not_stopped(&self) -> Result<(), NotPrepared> {
        if self.is_stopped().await? { Err(NotPrepared::Ended(RunOutcome::Cancelled)) } else { Ok(()) }
    }

    async fn extra_instructions(
        &self,
        connection: &Connection,
        session: &Session,
        prompt: &Prompt,
    ) -> Result<ExtraInstructions, NotPrepared> {
        let Self { ctx, run } = self;
        let from_home = home_instructions::load(ctx, &run.backend, prompt, session.patterns.clone()).await;
        let from_home = from_home.map_err(|error| internal_failure(problem::guidance_unread(&error)))?;
        let prompt_digest =
            home_instructions::prompt_digest(ctx, &run.backend, connection, from_home.as_deref()).await?;
        let audience = audience::instructions(ctx, run, prompt, connection).await?;
        let text = audience.into_iter().chain(from_home).reduce(|first, next| format!("{first}\n\n{next}"));
        Ok(ExtraInstructions { text, prompt_digest })
    }

    /// The connection's client. An ACP agent's is given the session's folder, mode and MCP servers.
    async fn backend_for_turn(
        &self,
        connection: &Connection,
        session: &Session,
        prompt: &Prompt,
        prompt_digest: Option<&str>,
    ) -> Result<Box<dyn Backend>, NotPrepared> {
        let backend = connection.backend()?;
        let Some(agent) = connection.agent() else { return Ok(backend) };
        let options =
            acp_session::session_options(&self.ctx, agent, &self.run, prompt, session, prompt_digest).await??;
        Ok(Box::new(agent.clone().with_options(options)))
    }

    /// Checks that the backend offers the model, routes it safely, and can supervise the session if it has to.
    async fn check_backend(&self, connection: &Connection, session: &Session) -> Result<(), Failure> {
        let Self { ctx, run } = self;
        let rejected = |problem| Failure::new(FailureCause::Rejected, problem);
        let offered = monitor::require_model(ctx, &run.backend, run.model.as_deref()).await;
        offered.map_err(|refusal| rejected(Problem::from_text(format!("The {refusal}."))))?;
        keys::require_safe_route(ctx, &run.backend, connection, run.model.as_deref()).await?;
        if session.is_supervised() {
            plugin::require_supervision(ctx, &run.backend).await.map_err(|refusal| rejected(refusal.into_problem()))?;
        }
        Ok(())
    }

    /// Records the recovery point and the recipe, and binds the session to its copy at the backend.
    /// It is refused if content has been removed from the session since `copies` were loaded.
    async fn record_prepared(
        &self,
        recovery_point: &RecoveryPoint,
        recipe: &PromptRecipe,
        extra: &ExtraInstructions,
        copies: &Loaded<BackendCopies>,
    ) -> Result<()> {
        let key = &self.run.session_key;
        let decide = |mut change: Change| async {
            if change.load(BackendCopies::stream(key)).await?.version() != copies.version() {
                return Err(CommandError::Conflict(problem::removed_during_assembly()).into());
            }
            if let RecoveryPoint::Gateway { backend_session, .. }
            | RecoveryPoint::Acp { backend_session, .. }
            | RecoveryPoint::CommandLine { source: backend_session } = recovery_point
            {
                let bind = SessionCommand::Bind {
                    backend: self.run.backend.clone(),
                    backend_session: backend_session.clone(),
                    prompt_digest: extra.prompt_digest.clone(),
                };
                change.execute(Session::stream(key), bind).await?;
            }
            let blob = extra.text.as_ref().map(|text| change.put_blob(text.as_bytes().into()));
            let prepared = RunReport::Prepared {
                recovery_point: recovery_point.clone(),
                recipe: PromptRecipe { blob, ..recipe.clone() },
            };
            change.execute(self.stream(), self.command(prepared)).await?;
            Ok::<_, studio_store::Error>(change)
        };
        self.ctx.store().commit(&self.origin(Actor::system()), decide).await?;
        Ok(())
    }
}

fn internal_failure(problem: Problem) -> Failure {
    Failure::new(FailureCause::Internal, problem)
}
