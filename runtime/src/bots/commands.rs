//! What an admitted user can ask of a bot: a turn, or one of the commands.

use std::time::Duration;

use studio_agents::AgentState;
use studio_domain::chat::ChatEvent;
use studio_domain::run::{Approval, Decision, Prompt, Scope, Verdict};
use studio_domain::session::Session;
use studio_domain::{Actor, ApprovalId, Language, Refusal, SessionKey, backend, say};
use studio_host::assistant::{Approving, DEFAULT_WORKSPACE};
use studio_messaging::{Button, Heard, alias};
use studio_projections::Page;
use studio_projections::approvals::ApprovalStatus;
use studio_projections::chats::ChatRow;
use studio_projections::runs::{RunRow, RunStatus};
use studio_store::{Idempotency, Loaded, Origin};

use super::courier::Notice;
use super::{Bot, FIRST_PAUSE, LONGEST_PAUSE};
use crate::{Addressee, Choice, Error, Message, Result, SessionChanges, Upload};

/// Each with what it does, in English and in Chinese.
const BUILT_IN: [(&str, &str, &str); 13] = [
    ("new", "Stop the turn, and begin a new session", "停止本轮，并开始新会话"),
    ("status", "Show the agent, the session and the turn", "显示智能体、会话和本轮状态"),
    ("cancel", "Stop the turn", "停止本轮"),
    ("approve", "Allow what the agent asks", "批准智能体的请求"),
    ("deny", "Refuse what the agent asks", "拒绝智能体的请求"),
    ("agents", "List the agents", "列出智能体"),
    ("agent", "Switch to an agent", "切换智能体"),
    ("workspace", "Switch the workspace", "切换工作区"),
    ("modes", "List the modes", "列出模式"),
    ("mode", "Switch to a mode", "切换模式"),
    ("models", "List the models", "列出模型"),
    ("model", "Switch to a model", "切换模型"),
    ("help", "List the commands", "列出命令"),
];
const MENU_INTERVAL: Duration = Duration::from_secs(2);
const MAX_BUTTONS: usize = 20;

impl Bot {
    fn agents(&self) -> Result<Vec<String>> {
        Ok(self.studio.lineup().assistant.agents_of(&self.settings()?.1))
    }

    /// With their descriptions. An agent's own are named `agent:command`.
    fn commands(&self) -> Result<Vec<(String, String)>> {
        let (lineup, mut all) = (
            self.studio.lineup(),
            Vec::from(
                BUILT_IN
                    .map(|(name, english, chinese)| (name.to_owned(), say!(self.language(), "{english}", "{chinese}"))),
            ),
        );
        for agent in self.agents()?.iter().filter_map(|id| lineup.agent(id)) {
            all.extend(
                agent
                    .offer()
                    .commands
                    .into_iter()
                    .map(|command| (format!("{}:{}", agent.id, command.id), command.description)),
            );
        }
        Ok(all)
    }
}

pub(super) async fn keep_published(bot: &Bot) {
    let (mut published, mut pause) = (Vec::new(), FIRST_PAUSE);
    loop {
        let commands = bot.commands().unwrap_or_default();
        if commands != published {
            match bot.platform.publish(&commands).await {
                Ok(()) => (published, pause) = (commands, FIRST_PAUSE),
                Err(fault) => {
                    bot.complain(fault);
                    pause = LONGEST_PAUSE.min(pause * 2);
                    tokio::time::sleep(pause).await;
                }
            }
        }
        tokio::time::sleep(MENU_INTERVAL).await;
    }
}

pub(super) struct Request<'a> {
    pub bot: &'a Bot,
    pub heard: &'a Heard,
    pub actor: Actor,
    pub row: Option<ChatRow>,
}

fn invalid(why: String) -> Error {
    Refusal::Invalid(why).into()
}

/// Of the command that chooses it.
fn setting_name(command: &str, language: Language) -> String {
    match command {
        "agent" => say!(language, "agent", "智能体"),
        "workspace" => say!(language, "workspace", "工作区"),
        "mode" => say!(language, "mode", "模式"),
        _ => say!(language, "model", "模型"),
    }
}

fn turn_state(run: &RunRow, language: Language) -> String {
    match run.status {
        _ if run.hold.is_some() => say!(language, "held by a budget", "被预算暂缓"),
        RunStatus::Queued => say!(language, "queued", "排队中"),
        RunStatus::WaitingForApproval => say!(language, "waiting for approval", "等待批准"),
        _ => say!(language, "running", "运行中"),
    }
}

impl Request<'_> {
    /// Gives what to answer at once, if anything.
    pub async fn carry_out(&self) -> Result<Option<Notice>> {
        let (studio, text, prefix) = (&self.bot.studio, self.heard.text.trim(), self.bot.platform.prefix());
        let command = text.strip_prefix(prefix).filter(|_| self.heard.files.is_empty()).unwrap_or_default();
        let (name, argument) =
            command.split_once(char::is_whitespace).map_or((command, ""), |(name, rest)| (name, rest.trim()));
        let (name, language) = (name.to_lowercase(), self.bot.language());
        let (key, session) = match self.session().await? {
            Some(known) if name != "new" => known,
            earlier => {
                self.stop_turns().await?;
                self.begin(earlier.as_ref().map(|(_, session)| &**session)).await?
            }
        };
        let (lineup, connection) = (studio.lineup(), studio.connection_to(session.backend()).await);
        let agent = backend::agent_of(session.backend()).unwrap_or(session.backend());
        let (offer, workspace) =
            (connection.offer(), session.workplace.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE));
        let (mode, model) = (
            session.workplace.mode.as_deref().or(offer.modes.usual.as_deref()),
            session.model().or(connection.default_model.as_deref()),
        );
        let chosen = Some(argument.to_owned());
        let choice = match (name.as_str(), argument) {
            ("new", _) => {
                return Ok(Some(Notice::plain(say!(
                    language,
                    "A new session has begun with `{agent}`, in the workspace `{workspace}`.",
                    "已在工作区 `{workspace}` 中与 `{agent}` 开始新会话。"
                ))));
            }
            ("help" | "start", _) => {
                let lines: String =
                    self.bot.commands()?.iter().map(|(name, about)| format!("\n- `{prefix}{name}` {about}")).collect();
                return Ok(Some(Notice::plain(say!(
                    language,
                    "Send a message to talk to `{agent}`.\n{lines}",
                    "发送消息即可与 `{agent}` 对话。\n{lines}"
                ))));
            }
            ("status", _) => {
                return self.status(&key, &session, [Some(agent), Some(workspace), mode, model]).await.map(Some);
            }
            ("cancel", _) => {
                let is_idle =
                    studio.stop_session(&self.origin("cancel"), &key).await?.find("run.stop_requested").is_none();
                return Ok(
                    is_idle.then(|| Notice::plain(say!(language, "No turn is under way.", "没有进行中的轮次。")))
                );
            }
            ("approve", id) => return self.decide(id, Verdict::Approve).await.map(|()| None),
            ("deny", id) => return self.decide(id, Verdict::Deny).await.map(|()| None),
            ("agents", _) | ("agent", "") => {
                let mut listed = Vec::new();
                for id in self.bot.agents()? {
                    let connection = studio.connection_to(&lineup.backend_for(&id)).await;
                    let is_up = connection.findings.problem.is_none()
                        && connection.agent().is_none_or(|it| it.state() == AgentState::Running);
                    listed.push((
                        id,
                        if is_up {
                            say!(language, "running", "运行中")
                        } else {
                            say!(language, "not running", "未运行")
                        },
                    ));
                }
                return Ok(Some(self.picker("agent", listed, Some(agent))));
            }
            ("workspace" | "workspaces", "") => {
                return Ok(Some(self.picker(
                    "workspace",
                    lineup.workspace_ids().into_iter().map(|id| (id, String::new())).collect(),
                    Some(workspace),
                )));
            }
            ("modes", _) | ("mode", "") => {
                return Ok(Some(self.picker(
                    "mode",
                    offer.modes.choices.iter().map(|it| (it.id.clone(), it.description.clone())).collect(),
                    mode,
                )));
            }
            ("models", _) | ("model", "") => {
                return Ok(Some(self.picker(
                    "model",
                    connection.findings.models.iter().flatten().map(|it| (it.id.clone(), String::new())).collect(),
                    model,
                )));
            }
            ("agent", id) => Choice { backend: Some(self.enabled(id)?), ..Choice::default() },
            ("workspace", _) => Choice { workspace: chosen, ..Choice::default() },
            ("mode", _) => Choice { mode: chosen, ..Choice::default() },
            ("model", _) => Choice { model: chosen, ..Choice::default() },
            _ => {
                return self
                    .send(key, &session, self.agent_command(&name, argument, agent)?.unwrap_or(text.to_owned()))
                    .await
                    .map(|()| None);
            }
        };
        studio
            .change_session(&self.origin("choose"), &key, &SessionChanges { choice, ..SessionChanges::default() })
            .await?;
        let name = setting_name(&name, language);
        Ok(Some(Notice::plain(say!(language, "The {name} is now `{argument}`.", "{name}已切换为 `{argument}`。"))))
    }

    fn origin(&self, step: &str) -> Origin {
        let key = format!("{}/{}/{}/{step}", self.bot.account, self.heard.chat, self.heard.id);
        Origin::new(self.actor.clone()).once(Idempotency::new(key.as_bytes(), &[]))
    }

    async fn session(&self) -> Result<Option<(SessionKey, Loaded<Session>)>> {
        let Some(row) = &self.row else { return Ok(None) };
        let session = self.bot.studio.store.load(Session::stream(&row.session)).await?;
        Ok((!session.is_deleted()).then(|| (row.session.clone(), session)))
    }

    /// Replies are posted in order, so one that is stuck would hold up a new session's.
    async fn stop_turns(&self) -> Result<()> {
        let (studio, Some(row)) = (&self.bot.studio, &self.row) else { return Ok(()) };
        for run in studio.projections.read().await?.open_runs(Some(&row.session)).await? {
            studio.stop_run(&Origin::new(self.actor.clone()), &run.id).await?;
        }
        Ok(())
    }

    /// The chat keeps its agent and its workspace, while there still are such.
    async fn begin(&self, earlier: Option<&Session>) -> Result<(SessionKey, Loaded<Session>)> {
        let (studio, (settings, profile)) = (&self.bot.studio, self.bot.settings()?);
        let lineup = studio.lineup();
        let backends: Vec<_> = self.bot.agents()?.iter().map(|id| lineup.backend_for(id)).collect();
        let backend = earlier
            .map(|session| session.backend().to_owned())
            .filter(|id| backends.contains(id))
            .or(backends.first().cloned());
        let workspace = earlier.map(|session| session.workplace.workspace.clone().unwrap_or(DEFAULT_WORKSPACE.into()));
        let choice = Choice {
            mode: settings.default_mode.filter(|_| backend.as_ref() == backends.first()),
            workspace: workspace.filter(|id| lineup.workspace_ids().contains(id)).or(settings.default_workspace_id),
            profile: Some(profile.id),
            backend,
            ..Choice::default()
        };
        let created = studio.create_session(&self.origin("begin"), None, None, None, &choice).await;
        let created = created.inspect_err(|error| {
            self.bot.complain(format!("A session could not begin; see its defaultMode and defaultWorkspaceId. {error}"))
        })?;
        let key =
            created.find("session.created").and_then(|entry| entry.subject.clone()).ok_or_else(Session::not_found)?;
        let bound = ChatEvent::Bound {
            account: self.bot.account.clone(),
            chat: self.heard.chat.clone(),
            session_key: key.clone(),
        };
        self.bot.record(&self.origin("bind"), &self.heard.chat, bound).await?;
        let session = studio.store.load(Session::stream(&key)).await?;
        Ok((key, session))
    }

    /// Its backend.
    fn enabled(&self, agent: &str) -> Result<String> {
        match self.bot.agents()? {
            ids if ids.iter().any(|id| id == agent) => Ok(self.bot.studio.lineup().backend_for(agent)),
            ids => Err(invalid(format!("This bot has no agent {agent:.60}. It has {}.", ids.join(", ")))),
        }
    }

    /// As the web app writes it, whichever of its names was typed.
    fn agent_command(&self, typed: &str, argument: &str, current: &str) -> Result<Option<String>> {
        let Some((name, _)) = self.bot.commands()?.into_iter().find(|(name, _)| alias(name) == alias(typed)) else {
            return Ok(None);
        };
        match name.split_once(':') {
            Some((agent, _)) if agent != current => {
                Err(invalid(format!("Switch first, with `{}agent {agent}`.", self.bot.platform.prefix())))
            }
            _ => Ok(Some(format!("/{name} {argument}").trim_end().to_owned())),
        }
    }

    async fn send(&self, key: SessionKey, session: &Session, text: String) -> Result<()> {
        // The profile may have lost it since, or the web app may have chosen it.
        self.enabled(backend::agent_of(session.backend()).unwrap_or(session.backend()))?;
        let mut uploads = Vec::new();
        for file in &self.heard.files {
            let lost = |fault| {
                Error::Unavailable(format!("{:.100} could not be fetched, so nothing was sent. {fault}", file.name))
            };
            let bytes = self.bot.platform.download(file).await.map_err(lost)?;
            uploads.push(Upload {
                name: file.name.clone(),
                content_type: file.content_type.clone(),
                bytes: bytes.into(),
            });
        }
        let prompt = Prompt {
            text,
            auto_approve: self.bot.settings()?.1.tools.approval_mode == Approving::Auto,
            ..Prompt::default()
        };
        let message = Message { to: Addressee::Existing(key), prompt, uploads, choice: Choice::default() };
        self.bot.studio.send(&self.origin("send"), &message).await.map(drop)
    }

    /// Only a request of this chat's own. With no id, it is the one that the chat has been shown.
    async fn decide(&self, id: &str, verdict: Verdict) -> Result<()> {
        let (reader, mut asked) = (self.bot.studio.projections.read().await?, Vec::new());
        for key in self.row.iter().flat_map(ChatRow::sessions) {
            asked.extend(reader.turns(key, Page::last(20)).await?.into_iter().flat_map(|turn| turn.approvals));
        }
        let is_shown =
            |id: &ApprovalId| self.row.as_ref().is_some_and(|row| row.posted.contains_key(&format!("{id}/0")));
        let meant = asked.iter().find(|row| {
            row.id.as_str() == id || (id.is_empty() && row.status == ApprovalStatus::Pending && is_shown(&row.id))
        });
        let meant = meant.ok_or_else(|| {
            if id.is_empty() {
                Refusal::NotFound("Nothing is waiting for an answer.".into())
            } else {
                Approval::not_found()
            }
        })?;
        let platform = &self.bot.platform;
        let parts =
            platform.split(&super::wording::approval(meant, platform.prefix(), self.bot.language()).notice.text).len();
        // A button is on the last part, which can be pressed before it is noted as posted.
        let mut needed = 0..parts.saturating_sub(usize::from(!id.is_empty()));
        let is_posted =
            |part| self.row.as_ref().is_some_and(|row| row.posted.contains_key(&format!("{}/{part}", meant.id)));
        if verdict == Verdict::Approve && meant.status == ApprovalStatus::Pending && !needed.all(is_posted) {
            let why = "This chat has not been shown all of that request. Wait for the rest, or answer it in Studio.";
            return Err(Refusal::Conflict(why.into()).into());
        }
        self.bot
            .studio
            .decide(&Origin::new(self.actor.clone()), &meant.id, Decision::new(verdict, Scope::Once))
            .await
            .map(drop)
    }

    async fn status(
        &self,
        key: &SessionKey,
        session: &Session,
        [agent, workspace, mode, model]: [Option<&str>; 4],
    ) -> Result<Notice> {
        let open = self.bot.studio.projections.read().await?.open_runs(Some(key)).await?;
        let language = self.bot.language();
        let turn = open.first().map(|run| turn_state(run, language));
        let servers = self.bot.studio.mcp_servers(&session.workplace).into_iter().map(|server| server.name);
        let servers = Some(servers.collect::<Vec<_>>().join(", "))
            .filter(|names| !names.is_empty() && backend::agent_of(session.backend()).is_some());
        let facts = [
            (say!(language, "Agent", "智能体"), agent),
            (say!(language, "Session", "会话"), Some(key.as_str())),
            (say!(language, "Turn", "本轮"), turn.as_deref()),
            (say!(language, "Workspace", "工作区"), workspace),
            (say!(language, "Mode", "模式"), mode),
            (say!(language, "Model", "模型"), model),
            (say!(language, "MCP servers", "MCP 服务器"), servers.as_deref()),
        ];
        let none = say!(language, "none", "无");
        Ok(Notice::plain(facts.map(|(name, value)| format!("{name}: `{}`", value.unwrap_or(&none))).join("\n")))
    }

    fn picker(&self, command: &str, choices: Vec<(String, String)>, current: Option<&str>) -> Notice {
        let (language, prefix) = (self.bot.language(), self.bot.platform.prefix());
        if choices.is_empty() {
            let name = setting_name(command, language);
            return Notice::plain(say!(
                language,
                "This agent has no {name}s to choose from.",
                "此智能体没有可选的{name}。"
            ));
        }
        let line = |(id, about): &(String, String)| {
            format!(
                "\n- `{id}` {about}{}",
                if current == Some(id) { say!(language, " (current)", "（当前）") } else { String::new() }
            )
        };
        let button = |(id, _): &(String, String)| Button { label: id.clone(), command: format!("{command} {id}") };
        Notice {
            text: say!(
                language,
                "Choose one, or send `{prefix}{command} ID`.\n",
                "请选择一个，或发送 `{prefix}{command} ID`。\n"
            ) + &choices.iter().map(line).collect::<String>(),
            buttons: choices.iter().take(MAX_BUTTONS).map(button).collect(),
        }
    }
}
