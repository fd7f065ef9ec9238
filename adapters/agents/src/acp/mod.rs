//! Any agent that speaks the Agent Client Protocol. One process serves all its conversations, each in a session of its own.

mod link;
mod meter;
mod offer;
mod permission;
mod prompt;
mod report;
mod seat;

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use studio_domain::run::{Cause, Failure};
use tokio::sync::{Notify, watch};

use self::link::Link;
pub use self::offer::Offer;
pub use self::seat::{Earlier, McpServer, Seat};
use crate::process::Program;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// `npx` may have to download the agent first.
const START_TIME: Duration = Duration::from_secs(120);

#[derive(Clone, Default)]
enum Life {
    #[default]
    Starting,
    Running(Arc<Link>),
    /// It is started again after a pause.
    Down(Failure),
}

pub struct Agent {
    pub id: String,
    pub program: Program,
    life: watch::Sender<Life>,
    last_error: parking_lot::Mutex<Option<String>>,
    offer: Arc<watch::Sender<Offer>>,
    started_at: parking_lot::Mutex<SystemTime>,
    renewal: Notify,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AgentState {
    Starting,
    Running,
    Down,
}

impl Agent {
    pub fn new(id: String, program: Program) -> Self {
        Self {
            id,
            program,
            life: watch::Sender::default(),
            last_error: None.into(),
            offer: Arc::default(),
            started_at: SystemTime::now().into(),
            renewal: Notify::new(),
        }
    }

    pub fn state(&self) -> AgentState {
        match *self.life.borrow() {
            Life::Starting => AgentState::Starting,
            Life::Running(_) => AgentState::Running,
            Life::Down(_) => AgentState::Down,
        }
    }

    pub fn last_error(&self) -> Option<String> {
        self.last_error.lock().clone()
    }

    /// Why it cannot be chosen. One that has only crashed will be back.
    pub fn obstacle(&self) -> Option<Failure> {
        match &*self.life.borrow() {
            Life::Down(failure) if failure.cause != Cause::BackendLost => Some(failure.clone()),
            _ => None,
        }
    }

    /// What it last said that it has.
    pub fn offer(&self) -> Offer {
        self.offer.borrow().clone()
    }

    /// Of its present process.
    pub fn started_at(&self) -> SystemTime {
        *self.started_at.lock()
    }

    /// Ends its process, with any turn that it has, and starts another.
    pub fn restart(&self) {
        if self.state() == AgentState::Running {
            self.life.send_replace(Life::Starting);
            self.renewal.notify_one();
        }
    }

    /// Keeps its process running. Dropping this ends the process, and all that it has started.
    pub async fn supervise(&self) {
        let mut pause = FIRST_PAUSE;
        loop {
            let began = Instant::now();
            *self.started_at.lock() = SystemTime::now();
            let failure = match Link::start(&self.id, &self.program, self.offer.clone()) {
                Ok((linking, running)) => {
                    let serve = async {
                        let link = tokio::time::timeout(START_TIME, linking)
                            .await
                            .map_err(|_| "It did not answer in time.".to_owned())??;
                        self.life.send_replace(Life::Running(link));
                        std::future::pending::<Result<(), String>>().await
                    };
                    let mut running = std::pin::pin!(running);
                    let why = tokio::select! {
                        why = &mut running => why,
                        () = self.renewal.notified() => continue,
                        // Its last words say more than a broken pipe does.
                        Err(why) = serve => tokio::time::timeout(FIRST_PAUSE, running).await.unwrap_or(why),
                    };
                    match self.state() {
                        AgentState::Running => {
                            Failure::new(Cause::BackendLost, format!("The agent {} has ended. {why}", self.id))
                        }
                        _ => Failure::new(Cause::Unreachable, format!("The agent {} did not start. {why}", self.id)),
                    }
                }
                Err(failure) => failure,
            };
            tracing::warn!("{failure}");
            *self.last_error.lock() = Some(failure.message.clone());
            self.life.send_replace(Life::Down(failure));
            pause = if began.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { pause };
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
            self.life.send_replace(Life::Starting);
        }
    }

    /// Waits for one that is starting, or is about to again.
    async fn link(&self) -> Result<Arc<Link>, Failure> {
        let mut life = self.life.subscribe();
        let settled = life.wait_for(|life| match life {
            Life::Starting => false,
            Life::Running(link) => !link.has_ended(),
            Life::Down(failure) => failure.cause != Cause::BackendLost,
        });
        match tokio::time::timeout(START_TIME + LONGEST_PAUSE, settled)
            .await
            .ok()
            .and_then(|life| Some(life.ok()?.clone()))
        {
            Some(Life::Running(link)) => Ok(link),
            Some(Life::Down(failure)) => Err(failure),
            _ => Err(Failure::new(Cause::Unreachable, format!("The agent {} is not running.", self.id))),
        }
    }

    /// Waits until it has said what it offers, or has failed.
    pub async fn settled(&self) {
        self.link().await.ok();
    }
}
