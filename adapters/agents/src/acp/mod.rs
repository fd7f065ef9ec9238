//! Any agent that speaks the Agent Client Protocol. One process serves all its conversations, each in a session of its own.

mod link;
mod meter;
mod offer;
mod permission;
mod prompt;
mod report;
mod seat;
mod sign_in;

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use studio_domain::run::{Cause, Failure};
use tokio::sync::{Notify, watch};

use self::link::Link;
pub use self::offer::Offer;
pub use self::seat::{Earlier, McpServer, Seat};
use self::sign_in::NotStarted;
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
    /// It is started again after a pause. One that is signed out waits until it is wanted.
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

    /// Why it cannot be chosen. One that has only crashed will be back, and one that was signed out may not be now.
    pub fn obstacle(&self) -> Option<Failure> {
        match &*self.life.borrow() {
            Life::Down(failure) if !matches!(failure.cause, Cause::BackendLost | Cause::KeyRefused) => {
                Some(failure.clone())
            }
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
                        std::future::pending::<Result<(), NotStarted>>().await
                    };
                    let mut running = std::pin::pin!(running);
                    let ending = tokio::select! {
                        why = &mut running => NotStarted::Failed(why),
                        () = self.renewal.notified() => continue,
                        Err(ending) = serve => match ending {
                            // Its last words say more than a broken pipe does.
                            NotStarted::Failed(why) => tokio::time::timeout(FIRST_PAUSE, running).await.unwrap_or(why).into(),
                            signed_out => signed_out,
                        },
                    };
                    self.failure(ending)
                }
                Err(failure) => failure,
            };
            tracing::warn!("{failure}");
            *self.last_error.lock() = Some(failure.message.clone());
            let is_signed_out = failure.cause == Cause::KeyRefused;
            self.life.send_replace(Life::Down(failure));
            if is_signed_out {
                self.life.subscribe().wait_for(|life| matches!(life, Life::Starting)).await.ok();
                continue;
            }
            pause = if began.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { pause };
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
            self.life.send_replace(Life::Starting);
        }
    }

    fn failure(&self, ending: NotStarted) -> Failure {
        let (cause, what) = match ending {
            NotStarted::SignedOut(said) => {
                let advice = "Sign it in with its own command line, or give its API key under env in its entry.";
                (Cause::KeyRefused, format!("is not signed in. {advice} {}", self.program.mask(&said)))
            }
            NotStarted::Failed(why) if self.state() == AgentState::Running => {
                (Cause::BackendLost, format!("has ended. {why}"))
            }
            NotStarted::Failed(why) => (Cause::Unreachable, format!("did not start. {why}")),
        };
        Failure::new(cause, format!("The agent {} {}", self.id, what.trim_end()))
    }

    /// Waits for one that is starting, or is about to again.
    async fn link(&self) -> Result<Arc<Link>, Failure> {
        self.life.send_if_modified(|life| {
            let was_signed_out = matches!(life, Life::Down(failure) if failure.cause == Cause::KeyRefused);
            if was_signed_out {
                *life = Life::Starting;
            }
            was_signed_out
        });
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
