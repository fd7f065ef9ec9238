//! The command `ask`, which sends a message and follows its turn to the end.

mod events;
mod input;
mod keyboard;
mod requests;
mod transcript;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::Method;
use serde_json::{Value, json};
use studio_domain::Event;
use studio_domain::chat::run::{RunEvent, RunOutcome};
use studio_domain::gate::mode::Mode;
use tokio::signal::unix::{SignalKind, signal};

use self::requests::Requests;
use self::transcript::Transcript;
use super::fields::text;
use super::project::ProjectFlags;
use crate::cli::remote::{Remote, RemoteFlags, segment};
use crate::cli::{Cli, print};
use crate::http::reply::POSITION_HEADER;

#[derive(clap::Args)]
pub struct AskFlags {
    /// The message. Piped input is attached to it, or is the message if there is none
    message: Vec<String>,
    /// Attach this file. Give it again for more
    #[arg(long = "file", short, value_name = "PATH")]
    files: Vec<PathBuf>,
    /// Do not read standard input
    #[arg(long)]
    no_stdin: bool,
    /// Continue this chat
    #[arg(long, short, value_name = "CHAT")]
    session: Option<String>,
    /// Continue your latest chat in the project, or your latest without one
    #[arg(long = "continue", short, conflicts_with = "session")]
    continues: bool,
    /// The agent that answers, by its name or id
    #[arg(long, short)]
    agent: Option<String>,
    /// The model, in place of the agent's or the default
    #[arg(long, short)]
    model: Option<String>,
    /// What the agent may do unasked. The chat keeps it
    #[arg(long, value_parser = Mode::ALL.map(Mode::as_str))]
    mode: Option<String>,
    #[command(flatten)]
    project: ProjectFlags,
    /// Wait for nobody: deny each request for approval, and stop the turn if a budget holds it
    #[arg(long)]
    unattended: bool,
    /// Stop the turn after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    /// Print the run as JSON when it has ended, in place of the reply
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    remote: RemoteFlags,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Interrupted(&'static str);

/// The turn that was started.
#[derive(Clone)]
struct SentTurn {
    remote: Remote,
    session: String,
    run: String,
    position: u64,
}

impl SentTurn {
    async fn stop(&self) -> Result<()> {
        let stopped = self.remote.post(&format!("runs/{}/stop", segment(&self.run)), &json!({})).await;
        stopped
            .map(drop)
            .with_context(|| format!("the turn could not be stopped, and goes on in the chat {}", self.session))
    }

    /// In a room, the turn of the next agent. It is requested together with this one's end.
    async fn handover(&self) -> Result<Option<Self>> {
        let requested = self.remote.get(&format!("runs/{}", segment(&self.run))).await?["run"]["position"].as_u64();
        let requested = requested.context("Studio did not say where the turn began")?;
        let path = format!("log?after={requested}&sessionKey={}&type=run.requested", segment(&self.session));
        let log = self.remote.get(&path).await?;
        let is_handover = |event: &&Value| {
            event["actor"] == "system"
                && event["payload"]["prompt"]["room"].is_object()
                && event["causationId"].as_str().and_then(|cause| cause.parse().ok()) == Some(requested)
        };
        Ok(log["events"].as_array().into_iter().flatten().find(is_handover).and_then(|event| {
            let run = event["stream"].as_str()?.strip_prefix("run/")?.to_owned();
            Some(Self { run, position: event["position"].as_u64()?, ..self.clone() })
        }))
    }
}

pub async fn ask(cli: &Cli, flags: &AskFlags) -> Result<()> {
    let remote = Remote::new(cli, &flags.remote)?;
    // Following the turn needs the scope `read`. A token without it must fail before anything is started.
    remote.get("sessions?limit=1").await?;
    let mut body = destination(&remote, flags).await?;
    (body["message"], body["attachments"]) = input::read(flags)?;

    // From here on, a signal has a turn to stop.
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut signalled = async || {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    };
    let mut turn = send(remote, &body).await?;
    let mut time_is_up = std::pin::pin!(async {
        match flags.timeout {
            Some(seconds) => tokio::time::sleep(Duration::from_secs(seconds.into())).await,
            None => std::future::pending().await,
        }
    });
    let (mut why_stopped, mut failure) = (None, None);
    loop {
        let current = turn.clone();
        let (stop, mut stop_reasons) = tokio::sync::mpsc::unbounded_channel();
        let mut following = std::pin::pin!(follow(&current, flags, stop));
        let mut outcome = None;
        if why_stopped.is_none() {
            tokio::select! {
                ended = &mut following => outcome = Some(ended?),
                () = signalled() => why_stopped = Some(anyhow::Error::from(Interrupted("the turn was stopped"))),
                () = &mut time_is_up => why_stopped = Some(anyhow::anyhow!("the turn was stopped, because its time was up")),
                Some(reason) = stop_reasons.recv() => why_stopped = Some(reason),
            }
        }
        let outcome = match outcome {
            Some(outcome) => outcome,
            None => tokio::select! {
                outcome = async { current.stop().await?; following.await } => outcome?,
                () = signalled() => return Err(Interrupted("left without waiting for the turn to stop").into()),
            },
        };
        if flags.json {
            print::json(&turn.remote.get(&format!("runs/{}", segment(&turn.run))).await?["run"])?;
        }
        let Some(next) = turn.handover().await? else {
            return finish(&turn, flags, failure.unwrap_or(outcome), why_stopped);
        };
        failure = failure.or(Some(outcome).filter(|outcome| *outcome != RunOutcome::Completed));
        print::note("The next agent of the room answers.");
        turn = next;
    }
}

/// The fields that say where the message goes, and who answers it.
async fn destination(remote: &Remote, flags: &AskFlags) -> Result<Value> {
    let agent = if let Some(name) = &flags.agent { Some(remote.id_of("agents", name).await?) } else { None };
    let mut body = json!({ "agentId": agent, "model": flags.model, "mode": flags.mode });
    if let Some(key) = &flags.session {
        // The API would take a blank key, as from an unset variable, for a new chat.
        studio_domain::SessionKey::parse(key).ok().with_context(|| format!("{key:?} is not the id of a chat"))?;
        body["sessionKey"] = json!(key);
        // A chat stays in its project, wherever it is continued from.
        if flags.project.project.is_some() {
            body["projectId"] = json!(flags.project.id(remote).await?);
        }
        return Ok(body);
    }
    let project = flags.project.id(remote).await?;
    if flags.continues {
        let filter = project.as_deref().map(|id| format!("&projectId={}", segment(id))).unwrap_or_default();
        let chats = remote.list(&format!("sessions?limit=200{filter}"), "sessions").await?;
        let is_it = |chat: &&Value| {
            chat["access"] == "manage" && chat["parent"].is_null() && chat["projectId"].as_str() == project.as_deref()
        };
        body["sessionKey"] = chats.iter().find(is_it).context("there is no chat here to continue")?["key"].clone();
    } else if project.is_none() && !flags.project.no_project && remote.is_local {
        print::note("No project has this folder, so the agent works in its own workspace.");
    } else {
        body["projectId"] = json!(project);
    }
    Ok(body)
}

async fn send(remote: Remote, body: &Value) -> Result<SentTurn> {
    let reply = remote.open(remote.request(Method::POST, "sessions/send").json(body)).await?;
    let position = reply.headers().get(POSITION_HEADER).and_then(|position| position.to_str().ok()?.parse().ok());
    let position = position.with_context(|| format!("{} gave no reply of Studio's", remote.url))?;
    let sent: Value = reply.json().await?;
    Ok(SentTurn { remote, session: text(&sent["sessionKey"]), run: text(&sent["runId"]), position })
}

/// Shows the turn until it ends. A reason that is sent to `stop` has the turn stopped.
async fn follow(
    turn: &SentTurn,
    flags: &AskFlags,
    stop: tokio::sync::mpsc::UnboundedSender<anyhow::Error>,
) -> Result<RunOutcome> {
    let mut events = std::pin::pin!(events::of(turn));
    let (mut transcript, mut requests) = (Transcript::new(!flags.json), Requests::new(turn, flags.unattended));
    loop {
        let event = tokio::select! {
            event = futures::StreamExt::next(&mut events) => event.context("the turn's events have ended")??,
            typed = requests.typed() => {
                requests.answer(&typed?).await?;
                continue;
            }
        };
        let reason_to_stop = match event {
            Event::Output(event) => (!transcript.show(&event)?).then(|| "nothing reads the reply any more".to_owned()),
            Event::Run(event) => {
                if let Some((outcome, _)) = event.ending() {
                    transcript.finish()?;
                    return Ok(outcome);
                }
                on_run_event(&event, &mut transcript, &mut requests, flags).await?
            }
            _ => None,
        };
        if let Some(reason) = reason_to_stop {
            stop.send(anyhow::anyhow!("the turn was stopped, because {reason}"))?;
        }
    }
}

/// Gives a reason if the turn is to be stopped.
async fn on_run_event(
    event: &RunEvent,
    transcript: &mut Transcript,
    requests: &mut Requests,
    flags: &AskFlags,
) -> Result<Option<String>> {
    match event {
        RunEvent::Held { hold } => {
            transcript.note(&hold.reason());
            return Ok(flags.unattended.then(|| "a budget holds it".into()));
        }
        RunEvent::Parked { cause: studio_domain::chat::run::ParkCause::GatewayLost } => {
            transcript.note("The gateway was lost. The turn goes on when it is back.");
        }
        _ if event.approval_id().is_some() || event.question_id().is_some() => {
            transcript.end_line();
            return requests.refresh().await;
        }
        _ => {}
    }
    Ok(None)
}

fn finish(turn: &SentTurn, flags: &AskFlags, outcome: RunOutcome, why_stopped: Option<anyhow::Error>) -> Result<()> {
    if !flags.json {
        print::note(&format!("To continue: hermes-studio ask --session {}", turn.session));
    }
    match (outcome, why_stopped) {
        (RunOutcome::Completed, _) => Ok(()),
        (RunOutcome::Failed(failure) | RunOutcome::Interrupted(failure), _) => bail!("{failure}"),
        (RunOutcome::Cancelled, Some(why)) => Err(why),
        (RunOutcome::Cancelled, None) => bail!("the turn was stopped in Studio"),
    }
}
