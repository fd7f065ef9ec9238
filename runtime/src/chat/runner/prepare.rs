//! Everything that happens between claiming a run and sending its turn to the backend.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use studio_agents::{Backend, CommandLine, Program, Turn};
use studio_domain::chat::run::{Failure, FailureCause, Prompt, PromptRecipe, RecoveryPoint, RunOutcome, RunReport};
use studio_domain::chat::session::{Session, SessionCommand, TurnContext};
use studio_domain::gate::mode::Mode;
use studio_domain::gate::sandbox::SandboxSettings;
use studio_domain::history::backend_copies::BackendCopies;
use studio_domain::replay::purpose::TestPurpose;
use studio_domain::{Actor, CommandError, Problem, ProjectId, Usage, problem};
use studio_store::{Change, Loaded};

use super::execute::Runner;
use crate::access::requester::Requester;
use crate::backends::acp_session;
use crate::backends::connection::{Connection, Executor, monitor};
use crate::chat::model_input::assemble::{self, Assembled};
use crate::chat::model_input::{attachments, audience, home_instructions};
use crate::chat::rooms;
use crate::gate::confinement::{self, Enforcement, RequestedModes};
use crate::gate::{plugin, programs, sandbox_settings};
use crate::hermes::keys;
use crate::history::erasure::outbox;
use crate::projects::undo;
use crate::projects::workplace::Workplace;
use crate::{Error, Result};

/// A turn whose recovery point is in the log, and that can now be sent.
pub(super) struct PreparedTurn {
    pub turn: Turn,
    pub backend: Box<dyn Backend>,
    pub recovery_point: RecoveryPoint,
    pub connection: Arc<Connection>,
    /// The folder that a program can change in this turn.
    pub writes_in: Option<PathBuf>,
    pub project: Option<ProjectId>,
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

/// Where a turn works, and under which mode.
struct TurnConfinement {
    mode: Mode,
    folder: PathBuf,
    settings: SandboxSettings,
}

impl Runner {
    pub(super) async fn prepare(&self) -> Result<PreparedTurn, NotPrepared> {
        let Self { ctx, run } = self;
        let connection =
            monitor::with_current_gate(ctx, &run.backend, monitor::connection_for_turn(ctx, &run.backend).await)
                .await?;
        self.require_not_stopped().await?;
        let copies = outbox::await_clean_copy(ctx, run, &connection).await??;
        let session = ctx.store().load(Session::stream(&run.session_key)).await.map_err(Error::from)?;
        let prompt = assemble::prompt_of(ctx, run).await?;

        if prompt.redoes.is_some() && session.test_purpose.is_none() {
            undo::apply::wait_until_all_finished(ctx).await?;
        }
        let requester = self.admitted_requester(&connection).await?;
        let mut workplace = self.workplace(&connection, &session, &prompt).await?.of_person(
            ctx,
            &connection,
            &run.user,
            requester.is_member(),
        );
        if let Some(purpose) = &session.test_purpose {
            workplace.folder = self.prepare_test(&connection, purpose, &requester).await?.or(workplace.folder);
        }
        let program_folder = programs::folder_of(ctx, &connection, &session, &workplace).transpose();
        let program_folder = program_folder.map_err(|why| Failure::new(FailureCause::WorkdirNotFound, why))?;
        let own_folder = program_folder.clone().or(workplace.folder.clone());
        let confinement = self.confinement(&connection, &session, &prompt, own_folder, &requester).await?;
        let extra = self.extra_instructions(&connection, &session, &prompt, confinement.as_ref(), &workplace).await?;
        let attachment_dir =
            attachments::attachment_dir_for(ctx, &connection, &requester, workplace.project_folder()).await?;
        let recipe = assemble::prompt_recipe(ctx, run, &connection, extra.text.as_deref(), attachment_dir).await?;
        let Assembled { turn, summary, files_on_disk } =
            assemble::assemble_turn(ctx, run, &recipe, extra.text.as_deref()).await?;
        // A replay finds the original's attachments in the record.
        if let Some(folder) = recipe.attachment_dir.as_ref().filter(|_| session.test_purpose.is_none()) {
            let written = attachments::write_attachments(ctx, folder, files_on_disk).await?;
            written.map_err(|error| internal_failure(problem::attachment_not_stored(folder, &error)))?;
        }

        let prompt_digest = extra.prompt_digest.as_deref();
        let backend = match &program_folder {
            Some(folder) => {
                self.program_for_turn(&connection, &session, &prompt, prompt_digest, folder, confinement.as_ref())
                    .await?
            }
            None => connection.backend()?,
        };
        self.check_backend(&connection, &session).await?;
        let basis = TurnContext { position: run.position, backend: &run.backend, summary, prompt_digest };
        let backend_session = session.backend_session_for_turn(&run.session_key, &basis);
        let recovery_point = if session.test_purpose.is_some() && connection.gate.is_some() {
            // Hermes is to keep nothing of it, not even an empty session.
            RecoveryPoint::Gateway { backend_session, after_message: 0, counters: Usage::default() }
        } else {
            backend.prepare(&backend_session).await?
        };
        self.require_not_stopped().await?;

        let only_reads = confinement.as_ref().is_some_and(|confinement| confinement.mode == Mode::Plan);
        let writes_in = program_folder.filter(|_| !only_reads);
        let gated_in = confinement.filter(|_| connection.gate.is_some()).map(|confinement| confinement.folder);
        self.record_prepared(&recovery_point, &recipe, &extra, &copies, gated_in).await?;
        Ok(PreparedTurn {
            turn,
            backend,
            recovery_point,
            connection,
            writes_in,
            project: session.place.project.clone(),
        })
    }

    async fn admitted_requester(&self, connection: &Connection) -> Result<Requester, NotPrepared> {
        let requester = Requester::of(&self.ctx, &self.run).await?;
        let has_tools = connection.executor.is_some() || connection.probe.runs;
        let problem = if requester.person.is_none() {
            problem::requester_lost_rights()
        } else if requester.is_member()
            && has_tools
            && connection.gate.as_ref().is_none_or(|gate| gate.no_sandbox.is_some())
        {
            problem::member_needs_sandbox()
        } else {
            return Ok(requester);
        };
        Err(Failure::new(FailureCause::Rejected, problem).into())
    }

    /// A summary, a title or a test does not bring back a worktree that has been merged.
    async fn workplace(
        &self,
        connection: &Connection,
        session: &Session,
        prompt: &Prompt,
    ) -> Result<Workplace, NotPrepared> {
        let Self { ctx, run } = self;
        if prompt.summary_through.is_some() || session.test_purpose.is_some() {
            return Ok(Workplace::of(ctx, &run.session_key, session).await?);
        }
        match Workplace::for_turn(ctx, &self.origin(Actor::system()), &run.session_key, session, connection).await {
            Err(Error::Refused(why)) => {
                let why = why.into_problem();
                let is_gone = why.code() == Some("project_folder_gone");
                Err(Failure::new(if is_gone { FailureCause::WorkdirNotFound } else { FailureCause::Rejected }, why)
                    .into())
            }
            workplace => Ok(workplace?),
        }
    }

    async fn require_not_stopped(&self) -> Result<(), NotPrepared> {
        if self.is_stopped().await? { Err(NotPrepared::Ended(RunOutcome::Cancelled)) } else { Ok(()) }
    }

    /// `None` if the backend enforces no mode.
    async fn confinement(
        &self,
        connection: &Connection,
        session: &Session,
        prompt: &Prompt,
        own_folder: Option<PathBuf>,
        requester: &Requester,
    ) -> Result<Option<TurnConfinement>, NotPrepared> {
        let ctx = &self.ctx;
        let enforcement = Enforcement::of(ctx, connection).await;
        // A summary or a title must change nothing. The gate refuses its calls, and a program is given no way to write.
        let only_reads = prompt.summary_through.is_some()
            && connection.gate.is_none()
            && enforcement.choices().contains(&Mode::Plan);
        let chosen = RequestedModes::of(ctx, &self.run, prompt).await?.with(session.mode, requester.is_member());
        let mode = enforcement.mode(if only_reads { Some(Mode::Plan) } else { chosen });
        let Some(mode) = mode.map_err(|refusal| Failure::new(FailureCause::Rejected, refusal.into_problem()))? else {
            return Ok(None);
        };
        let folder = own_folder.unwrap_or_else(|| confinement::folder_for(ctx, &self.run.backend, connection, mode));
        let is_placed = connection.gate.is_some() || connection.executor.is_some();
        let mut settings = sandbox_settings::read(ctx, None).await?;
        settings.folders.retain(|_| !requester.is_member());
        Ok(is_placed.then_some(TurnConfinement { mode, folder, settings }))
    }

    async fn extra_instructions(
        &self,
        connection: &Connection,
        session: &Session,
        prompt: &Prompt,
        confinement: Option<&TurnConfinement>,
        workplace: &Workplace,
    ) -> Result<ExtraInstructions, NotPrepared> {
        let Self { ctx, run } = self;
        if let Some(TestPurpose::Judgement { .. }) = session.test_purpose {
            return Ok(ExtraInstructions { text: None, prompt_digest: None });
        }
        let from_home = home_instructions::load(ctx, run, prompt, session).await;
        let from_home = from_home.map_err(|error| internal_failure(problem::guidance_unread(&error)))?;
        // As an ACP agent, Hermes looks for the guide in its default folder.
        let reads_guide = connection.gate.is_some() || matches!(connection.executor, Some(Executor::CommandLine(_)));
        let of_project =
            if prompt.summary_through.is_none() { workplace.instructions(reads_guide).await? } else { None };
        let of_room = rooms::instructions(ctx, prompt).await?;
        let standing =
            of_project.into_iter().chain(from_home).chain(of_room).reduce(|first, next| format!("{first}\n\n{next}"));
        let folder = workplace.folder.as_deref();
        let prompt_digest = home_instructions::prompt_digest(ctx, run, connection, standing.as_deref(), folder).await?;
        let audience = audience::instructions(ctx, run, prompt, connection).await?;
        let is_told = connection.gate.is_some() && prompt.summary_through.is_none();
        let limits =
            confinement.filter(|_| is_told).and_then(|it| confinement::instructions(it.mode, &it.folder, &it.settings));
        let text =
            audience.into_iter().chain(limits).chain(standing).reduce(|first, next| format!("{first}\n\n{next}"));
        Ok(ExtraInstructions { text, prompt_digest })
    }

    /// A program is started in its folder and its sandbox, and an ACP agent is given the session's mode and MCP servers.
    async fn program_for_turn(
        &self,
        connection: &Connection,
        session: &Session,
        prompt: &Prompt,
        prompt_digest: Option<&str>,
        folder: &Path,
        confinement: Option<&TurnConfinement>,
    ) -> Result<Box<dyn Backend>, NotPrepared> {
        let backend = connection.backend()?;
        let confine = |program: &Program| {
            let confinement = confinement.filter(|confinement| confinement.mode != Mode::Full);
            confinement
                .map(|it| programs::confined(&self.ctx, connection, program, it.mode, &it.folder, &it.settings))
                .transpose()
        };
        Ok(match &connection.executor {
            Some(Executor::CommandLine(hermes)) => {
                let in_folder = || Program {
                    folder: Some(folder.to_owned()).filter(|folder| folder.is_dir()),
                    ..hermes.program.clone()
                };
                let program = confine(&hermes.program)?.unwrap_or_else(in_folder);
                Box::new(CommandLine { program, ..CommandLine::clone(hermes) })
            }
            Some(Executor::Acp(agent)) => {
                let confined = confine(&agent.program)?;
                let sandbox = confined.as_ref().map(|program| {
                    format!("sandbox {:.8}", studio_host::digest(program.arguments.concat().as_bytes()))
                });
                let place = (folder.to_owned(), sandbox);
                let options =
                    acp_session::session_options(&self.ctx, agent, &self.run, prompt, session, prompt_digest, place)
                        .await?;
                Box::new(
                    confined.map_or_else(|| agent.clone(), |program| agent.confined(program)).with_options(options),
                )
            }
            None => backend,
        })
    }

    /// Checks that the backend offers the model, routes it safely, and can supervise the session if it has to.
    async fn check_backend(&self, connection: &Connection, session: &Session) -> Result<(), Failure> {
        let Self { ctx, run } = self;
        let rejected = |problem| Failure::new(FailureCause::Rejected, problem);
        let offered = monitor::require_model(ctx, &run.backend, run.model.as_deref()).await;
        offered.map_err(|refusal| rejected(Problem::from_text(format!("The {refusal}."))))?;
        keys::require_safe_route(ctx, &run.backend, connection, run.model.as_deref()).await?;
        if let Some(why) = plugin::missing_gate(connection).filter(|_| session.is_supervised()) {
            return Err(rejected(problem::cannot_supervise(why)));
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
        gated_in: Option<PathBuf>,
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
            let gated =
                gated_in.as_ref().map(|folder| RunReport::Gated { folder: folder.to_string_lossy().into_owned() });
            let mut run = change.load(self.stream()).await?;
            for report in [prepared].into_iter().chain(gated) {
                change.decide(&mut run, self.command(report)).await?;
            }
            Ok::<_, studio_store::Error>(change)
        };
        self.ctx.store().commit(&self.origin(Actor::system()), decide).await?;
        Ok(())
    }
}

fn internal_failure(problem: Problem) -> Failure {
    Failure::new(FailureCause::Internal, problem)
}
