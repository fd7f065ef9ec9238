//! What an admitted user can ask of a bot: a turn, or one of the commands.

use studio_agents::AgentState;
use studio_domain::approvals::approval::{Approval, ApprovalScope, Decision, Verdict};
use studio_domain::backends::backend;
use studio_domain::bots::bot_chat::BotChatEvent;
use studio_domain::chat::run::{Prompt, RunEventType};
use studio_domain::chat::session::Session;
use studio_domain::gate::mode::Mode;
use studio_domain::{Actor, ApprovalId, CommandError, Language, SessionKey, localized, problem};
use studio_host::studio_yaml::{BotApprovalMode, DEFAULT_WORKSPACE};
use studio_messaging::{Button, IncomingMessage, telegram_command_name};
use studio_projections::Page;
use studio_projections::approvals::requests::ApprovalStatus;
use studio_projections::bots::bot_chats::BotChatRow;
use studio_projections::chat::runs::{RunRow, RunStatus};
use studio_projections::teams::waiting::WaitReason;
use studio_store::{CommandOrigin, Idempotency, Loaded};

use super::outbound::Notice;
use super::{Bot, modes, questions, render};
use crate::approvals::decisions;
use crate::backends::connection::monitor;
use crate::backends::{acp_session, studio_yaml};
use crate::chat::sessions::{self, SessionChanges, TargetRequest};
use crate::chat::turns::{self, Message, SessionTarget, Upload};
use crate::gate::confinement::Enforcement;
use crate::projects::placement;
use crate::{Context, Error, Result};

const MAX_BUTTONS: usize = 20;

pub(super) struct BotRequest<'a> {
    pub bot: &'a Bot,
    /// The sender's.
    pub ctx: &'a Context,
    pub incoming: &'a IncomingMessage,
    pub actor: Actor,
    pub row: Option<BotChatRow>,
}

const NO_PROJECT: &str = "none";

/// The name of the setting that a command changes.
fn setting_name(command: &str, language: Language) -> String {
    match command {
        "agent" => localized!(language, "agent"),
        "workspace" => localized!(language, "workspace"),
        "mode" => localized!(language, "mode"),
        "project" => localized!(language, "project"),
        _ => localized!(language, "model"),
    }
}

fn turn_state(run: &RunRow, language: Language) -> String {
    match run.status {
        _ if run.hold.is_some() => localized!(language, "held by a budget"),
        _ if run.wait_reason() == Some(WaitReason::Question) => {
            localized!(language, "waiting for an answer")
        }
        RunStatus::Queued => localized!(language, "queued"),
        RunStatus::WaitingForApproval => localized!(language, "waiting for approval"),
        _ => localized!(language, "running"),
    }
}

impl BotRequest<'_> {
    /// Runs the command, or sends the message to the agent. Returns the notice to post at once, if there is one.
    pub async fn execute(&self) -> Result<Option<Notice>> {
        let text = self.incoming.text.trim();
        let prefix = self.bot.platform.prefix();
        let command = text.strip_prefix(prefix).filter(|_| self.incoming.files.is_empty()).unwrap_or_default();
        let (name, argument) =
            command.split_once(char::is_whitespace).map_or((command, ""), |(name, rest)| (name, rest.trim()));
        let name = name.to_lowercase();
        let language = self.bot.language();
        let (key, session) = match self.session().await? {
            Some((_, session)) if name != "new" && !session.exists() => {
                return Err(CommandError::Forbidden(problem::bot_chat_of_another()).into());
            }
            Some(current) if name != "new" => current,
            earlier => {
                self.stop_turns().await?;
                self.create_session(earlier.as_ref().map(|(_, session)| &**session).filter(|session| session.exists()))
                    .await?
            }
        };
        let connection = monitor::connection_to(self.ctx, session.backend()).await;
        let capabilities = connection.capabilities();
        let agent = backend::agent_of(session.backend()).unwrap_or(session.backend());
        let workspace = session.acp_settings.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE);
        let enforcement = Enforcement::of(self.ctx, &connection).await;
        let in_force = enforcement.mode(session.mode.or(self.mode().await?)).ok().flatten();
        let mode = (session.acp_settings.mode.as_deref().or(session.mode.map(Mode::as_str)))
            .or(capabilities.modes.default.as_deref())
            .or(in_force.map(Mode::as_str));
        let model = session.model().or(connection.default_model.as_deref());

        let notice = match (name.as_str(), argument) {
            ("new", _) => Notice::plain(localized!(
                language,
                "A new chat has begun with `{agent}`, in the workspace `{workspace}`.",
                agent,
                workspace
            )),
            ("help" | "start", _) => self.help(agent)?,
            ("status", _) => self.status(&key, &session, [Some(agent), Some(workspace), mode, model]).await?,
            ("cancel", _) => return self.cancel(&key).await,
            ("approve", id) => return self.decide(id, Verdict::Approve).await.map(|()| None),
            ("deny", id) => return self.decide(id, Verdict::Deny).await.map(|()| None),
            (questions::CHOICE_COMMAND, choice) => return self.answer_with_choice(choice).await.map(|()| None),
            ("agents", _) | ("agent", "") => self.picker("agent", self.agent_states().await?, Some(agent)),
            ("workspace" | "workspaces", "") => {
                let ids = studio_yaml::current(self.ctx).workspace_ids();
                self.picker("workspace", ids.into_iter().map(|id| (id, String::new())).collect(), Some(workspace))
            }
            ("project" | "projects", "") => self.project_picker(&session).await?,
            ("modes", _) | ("mode", "") => {
                let mut modes: Vec<_> =
                    capabilities.modes.choices.iter().map(|mode| (mode.id.clone(), mode.description.clone())).collect();
                for offered in enforcement.choices().into_iter().map(Mode::as_str) {
                    if modes.iter().all(|(id, _)| id != offered) {
                        modes.push((offered.to_owned(), String::new()));
                    }
                }
                self.picker("mode", modes, mode)
            }
            ("models", _) | ("model", "") => {
                let models = connection.models().await.into_iter().flatten();
                self.picker("model", models.map(|model| (model.id, String::new())).collect(), model)
            }
            ("agent" | "workspace" | "project" | "mode" | "model", value) => {
                self.change_setting(&key, &name, value).await?
            }
            _ if self.answer_with_text(text).await? => return Ok(None),
            _ => {
                let text = self.agent_command(&name, argument, agent)?.unwrap_or(text.to_owned());
                return self.send(key, &session, text).await.map(|()| None);
            }
        };
        Ok(Some(notice))
    }

    async fn mode(&self) -> Result<Option<Mode>> {
        let chats = self.bot.ctx.read().await?.bot_chats(&self.bot.account).await?;
        Ok(modes::mode_of(&self.bot.settings()?.0, &chats))
    }

    fn help(&self, agent: &str) -> Result<Notice> {
        let prefix = self.bot.platform.prefix();
        let lines: String =
            self.bot.commands()?.iter().map(|(name, about)| format!("\n- `{prefix}{name}` {about}")).collect();
        Ok(Notice::plain(localized!(
            self.bot.language(),
            "Send a message to talk to `{agent}`.\n{lines}",
            agent,
            lines
        )))
    }

    /// A stopped turn posts its own ending, so there is a notice only if no turn was running.
    async fn cancel(&self, key: &SessionKey) -> Result<Option<Notice>> {
        let commit = turns::stop_session(self.ctx, &self.origin("cancel"), key).await?;
        if commit.find(RunEventType::StopRequested).is_some() {
            return Ok(None);
        }
        Ok(Some(Notice::plain(localized!(self.bot.language(), "No turn is under way."))))
    }

    /// Each of the bot's agents, with a word on whether it is running.
    async fn agent_states(&self) -> Result<Vec<(String, String)>> {
        let ctx = self.ctx;
        let language = self.bot.language();
        let loaded_yaml = studio_yaml::current(ctx);
        let mut states = Vec::new();
        for id in self.bot.agents()? {
            let connection = monitor::connection_to(ctx, &loaded_yaml.backend_for(&id)).await;
            let is_running = connection.probe.problem.is_none()
                && connection.agent().is_none_or(|agent| agent.state() == AgentState::Running);
            let state = if is_running { localized!(language, "running") } else { localized!(language, "not running") };
            states.push((id, state));
        }
        Ok(states)
    }

    async fn project_picker(&self, session: &Session) -> Result<Notice> {
        let projects = self.ctx.read().await?.projects().await?;
        let current = projects.iter().find(|row| Some(&row.id) == session.place.project.as_ref());
        let names = projects.iter().filter(|row| !row.archived).map(|row| row.spec.name.as_str()).chain([NO_PROJECT]);
        let choices = names.map(|name| (name.to_owned(), String::new())).collect();
        Ok(self.picker("project", choices, Some(current.map_or(NO_PROJECT, |row| &row.spec.name))))
    }

    async fn change_setting(&self, key: &SessionKey, command: &str, argument: &str) -> Result<Notice> {
        let mut target = TargetRequest::default();
        match command {
            "agent" => target.backend = Some(self.backend_of_allowed_agent(argument)?),
            "workspace" => target.workspace = Some(argument.to_owned()),
            "project" if argument == NO_PROJECT => target.project = Some(String::new()),
            "project" => target.project = Some(placement::id_by_name(self.ctx, argument).await?),
            "mode" => target.mode = Some(argument.to_owned()),
            _ => target.model = Some(argument.to_owned()),
        }
        let changes = SessionChanges { target, ..SessionChanges::default() };
        sessions::change(self.ctx, &self.origin("choose"), key, &changes).await?;
        let language = self.bot.language();
        let name = setting_name(command, language);
        Ok(Notice::plain(localized!(language, "The {name} is now `{argument}`.", name, argument)))
    }

    /// The origin of one step in handling the message. Its idempotency key makes a redelivered message harmless.
    pub(super) fn origin(&self, step: &str) -> CommandOrigin {
        let key = format!("{}/{}/{}/{step}", self.bot.account, self.incoming.chat, self.incoming.id);
        CommandOrigin::new(self.actor.clone()).with_idempotency(Idempotency::new(key.as_bytes(), &[]))
    }

    async fn session(&self) -> Result<Option<(SessionKey, Loaded<Session>)>> {
        let Some(row) = &self.row else { return Ok(None) };
        let session = self.ctx.store().load(Session::stream(&row.session)).await?;
        Ok((!session.is_deleted()).then(|| (row.session.clone(), session)))
    }

    /// Stops the session's turns. Replies are posted in order, so a stuck turn would hold up those of a new session.
    async fn stop_turns(&self) -> Result<()> {
        let Some(row) = &self.row else { return Ok(()) };
        let ctx = self.ctx;
        for run in ctx.read().await?.open_runs(Some(&row.session)).await? {
            turns::stop_run(ctx, &CommandOrigin::new(self.actor.clone()), &run.id).await?;
        }
        Ok(())
    }

    /// Creates a session for the chat. It keeps the agent, the workspace and the project of the `earlier` one, if those still exist.
    async fn create_session(&self, earlier: Option<&Session>) -> Result<(SessionKey, Loaded<Session>)> {
        let ctx = self.ctx;
        let (settings, profile) = self.bot.settings()?;
        let loaded_yaml = studio_yaml::current(ctx);
        let backends: Vec<_> = self.bot.agents()?.iter().map(|id| loaded_yaml.backend_for(id)).collect();
        let backend = earlier
            .map(|session| session.backend().to_owned())
            .filter(|id| backends.contains(id))
            .or(backends.first().cloned());
        let workspace =
            earlier.map(|session| session.acp_settings.workspace.clone().unwrap_or(DEFAULT_WORKSPACE.into()));
        let project = match (earlier, &settings.default_project) {
            (Some(earlier), _) => {
                let project = ctx.read().await?.project(earlier.place.project.as_ref()).await?;
                project.filter(|row| !row.archived).map(|row| row.id.to_string())
            }
            (None, Some(name)) => Some(placement::id_by_name(ctx, name).await?),
            (None, None) => None,
        };
        let target = TargetRequest {
            project,
            agent_mode: settings.default_mode.filter(|_| backend.as_ref() == backends.first()),
            workspace: workspace
                .filter(|id| loaded_yaml.workspace_ids().contains(id))
                .or(settings.default_workspace_id),
            profile: Some(profile.id),
            backend,
            ..TargetRequest::default()
        };
        let created = sessions::create(ctx, &self.origin("begin"), None, None, None, &target).await;
        let (key, _) = created.inspect_err(|error| {
            self.bot.report_error(format!(
                "A session could not begin; see its defaultMode, defaultWorkspaceId and defaultProject. {error}"
            ))
        })?;
        let bound = BotChatEvent::Bound {
            account: self.bot.account.clone(),
            chat: self.incoming.chat.clone(),
            session_key: key.clone(),
            keeps_full_mode: false,
        };
        self.bot.record(&self.origin("bind"), &self.incoming.chat, bound).await?;
        let session = ctx.store().load(Session::stream(&key)).await?;
        Ok((key, session))
    }

    /// Fails if the bot's profile does not list this agent.
    fn backend_of_allowed_agent(&self, agent: &str) -> Result<String> {
        match self.bot.agents()? {
            ids if ids.iter().any(|id| id == agent) => Ok(studio_yaml::current(self.ctx).backend_for(agent)),
            ids => Err(CommandError::Invalid(problem::bot_lacks_agent(format!("{agent:.60}"), ids.join(", "))).into()),
        }
    }

    /// If `typed` is any of the names of an agent's own command, returns that command as the web app would send it.
    fn agent_command(&self, typed: &str, argument: &str, current: &str) -> Result<Option<String>> {
        let Some((name, _)) = self
            .bot
            .commands()?
            .into_iter()
            .find(|(name, _)| telegram_command_name(name) == telegram_command_name(typed))
        else {
            return Ok(None);
        };
        match name.split_once(':') {
            Some((agent, _)) if agent != current => Err(CommandError::Invalid(problem::bot_switch_first(format!(
                "`{}agent {agent}`",
                self.bot.platform.prefix()
            )))
            .into()),
            _ => Ok(Some(format!("/{name} {argument}").trim_end().to_owned())),
        }
    }

    async fn send(&self, key: SessionKey, session: &Session, text: String) -> Result<()> {
        // The agent may have been removed from the profile since, or have been chosen in the web app.
        self.backend_of_allowed_agent(backend::agent_of(session.backend()).unwrap_or(session.backend()))?;
        let mut uploads = Vec::new();
        for file in &self.incoming.files {
            let lost =
                |send_error| Error::Unavailable(problem::bot_file_lost(format!("{:.100}", file.name), &send_error));
            let bytes = self.bot.platform.download(file).await.map_err(lost)?;
            uploads.push(Upload {
                name: file.name.clone(),
                content_type: file.content_type.clone(),
                bytes: bytes.into(),
            });
        }
        let prompt = Prompt {
            text,
            auto_approve: self.bot.settings()?.1.tools.approval_mode == BotApprovalMode::Auto,
            mode: self.mode().await?,
            ..Prompt::default()
        };
        let message = Message {
            to: SessionTarget::Existing(key),
            prompt,
            uploads,
            target: TargetRequest::default(),
            keeps_mode: false,
        };
        turns::send(self.ctx, &self.origin("send"), &message).await.map(drop)
    }

    /// Answers an approval request, which must belong to this chat. An empty `id` means the one that the chat was
    /// shown.
    async fn decide(&self, id: &str, verdict: Verdict) -> Result<()> {
        let reader = self.ctx.read().await?;
        let mut approvals = Vec::new();
        for key in self.row.iter().flat_map(BotChatRow::sessions) {
            approvals.extend(reader.turns(key, Page::last(20)).await?.into_iter().flat_map(|turn| turn.approvals));
        }
        let is_shown =
            |id: &ApprovalId| self.row.as_ref().is_some_and(|row| row.posted.contains_key(&format!("{id}/0")));
        let approval = approvals.iter().find(|row| {
            row.id.as_str() == id || (id.is_empty() && row.status == ApprovalStatus::Pending && is_shown(&row.id))
        });
        let approval = approval.ok_or_else(|| {
            if id.is_empty() { CommandError::NotFound(problem::bot_nothing_waiting()) } else { Approval::not_found() }
        })?;
        let platform = &self.bot.platform;
        let parts =
            platform.split(&render::approval(approval, platform.prefix(), self.bot.language()).notice.text).len();
        // Approving requires that the whole request was posted. The buttons are on the last part, and can be pressed
        // before that part is recorded as posted.
        let mut needed = 0..parts.saturating_sub(usize::from(!id.is_empty()));
        let is_posted =
            |part| self.row.as_ref().is_some_and(|row| row.posted.contains_key(&format!("{}/{part}", approval.id)));
        if verdict == Verdict::Approve && approval.status == ApprovalStatus::Pending && !needed.all(is_posted) {
            return Err(CommandError::Conflict(problem::bot_not_shown_all()).into());
        }
        decisions::decide(
            self.ctx,
            &CommandOrigin::new(self.actor.clone()),
            &approval.id,
            Decision::new(verdict, ApprovalScope::Once),
        )
        .await
        .map(drop)
    }

    async fn status(
        &self,
        key: &SessionKey,
        session: &Session,
        [agent, workspace, mode, model]: [Option<&str>; 4],
    ) -> Result<Notice> {
        let open_runs = self.ctx.read().await?.open_runs(Some(key)).await?;
        let language = self.bot.language();
        let turn = open_runs.first().map(|run| turn_state(run, language));
        let servers = acp_session::mcp_servers(self.ctx, &session.acp_settings);
        let names = servers.into_iter().map(|server| server.name).collect::<Vec<_>>().join(", ");
        let is_acp_agent = backend::agent_of(session.backend()).is_some();
        let servers = (is_acp_agent && !names.is_empty()).then_some(names);
        let fields = [
            (localized!(language, "Agent"), agent),
            (localized!(language, "Chat"), Some(key.as_str())),
            (localized!(language, "Turn"), turn.as_deref()),
            (localized!(language, "Workspace"), workspace),
            (localized!(language, "Mode"), mode),
            (localized!(language, "Model"), model),
            (localized!(language, "MCP servers"), servers.as_deref()),
        ];
        let none = localized!(language, "none");
        Ok(Notice::plain(fields.map(|(name, value)| format!("{name}: `{}`", value.unwrap_or(&none))).join("\n")))
    }

    fn picker(&self, command: &str, choices: Vec<(String, String)>, current: Option<&str>) -> Notice {
        let language = self.bot.language();
        let prefix = self.bot.platform.prefix();
        if choices.is_empty() {
            let name = setting_name(command, language);
            return Notice::plain(localized!(language, "This agent has no {name}s to choose from.", name));
        }
        let line = |(id, about): &(String, String)| {
            format!(
                "\n- `{id}` {about}{}",
                if current == Some(id) { localized!(language, " (current)") } else { String::new() }
            )
        };
        let button = |(id, _): &(String, String)| Button { label: id.clone(), command: format!("{command} {id}") };
        Notice {
            text: localized!(language, "Choose one, or send `{prefix}{command} ID`.\n", prefix, command)
                + &choices.iter().map(line).collect::<String>(),
            buttons: choices.iter().take(MAX_BUTTONS).map(button).collect(),
        }
    }
}
