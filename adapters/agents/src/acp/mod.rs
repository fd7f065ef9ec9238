//! Any agent that speaks the Agent Client Protocol. One process serves all of an agent's conversations, each in its own
//! session.

pub(crate) mod capabilities;
mod connection;
mod permission;
mod prompt;
pub(crate) mod session;
mod sign_in;
mod updates;
mod usage;

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use studio_domain::chat::run::{Failure, FailureCause};
use studio_domain::problem;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;

pub use self::capabilities::AgentCapabilities;
use self::connection::AgentConnection;
use self::sign_in::NotStarted;
use crate::Program;

const FIRST_RESTART_PAUSE: Duration = Duration::from_secs(1);
const MAX_RESTART_PAUSE: Duration = Duration::from_secs(60);
const MAX_CONFINED_PROCESSES: usize = 4;
/// `npx` may have to download the agent first.
const START_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Default)]
enum ProcessState {
    #[default]
    Starting,
    Running(Arc<AgentConnection>),
    /// The process is restarted after a pause. An agent that is signed out is restarted only when it is next needed.
    Down(Failure),
}

pub struct Agent {
    pub id: String,
    pub program: Program,
    process: watch::Sender<ProcessState>,
    last_error: Arc<parking_lot::Mutex<Option<String>>>,
    capabilities: Arc<watch::Sender<AgentCapabilities>>,
    started_at: parking_lot::Mutex<SystemTime>,
    restart_requested: Notify,
    /// A sandbox holds for a whole process, so the agent has another process for each one that its sessions use.
    confined: parking_lot::Mutex<Vec<(Arc<Self>, JoinSet<()>)>>,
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
            process: watch::Sender::default(),
            last_error: Arc::default(),
            capabilities: Arc::default(),
            started_at: SystemTime::now().into(),
            restart_requested: Notify::new(),
            confined: Vec::new().into(),
        }
    }

    /// This agent as another process, which `program` starts inside a sandbox.
    pub fn confined(&self, program: Program) -> Arc<Self> {
        let mut confined = self.confined.lock();
        let (agent, task) = match confined.iter().position(|(agent, _)| agent.program == program) {
            Some(index) => confined.remove(index),
            None => {
                let agent = Arc::new(Self {
                    capabilities: self.capabilities.clone(),
                    last_error: self.last_error.clone(),
                    ..Self::new(self.id.clone(), program)
                });
                let supervised = agent.clone();
                (agent, JoinSet::from_iter([async move { supervised.supervise().await }]))
            }
        };
        // Only this list and its own task refer to a process that no turn is using.
        if confined.len() >= MAX_CONFINED_PROCESSES
            && let Some(idle) = confined.iter().position(|(agent, _)| Arc::strong_count(agent) == 2)
        {
            confined.remove(idle);
        }
        confined.push((agent.clone(), task));
        agent
    }

    pub fn state(&self) -> AgentState {
        match *self.process.borrow() {
            ProcessState::Starting => AgentState::Starting,
            ProcessState::Running(_) => AgentState::Running,
            ProcessState::Down(_) => AgentState::Down,
        }
    }

    pub fn last_error(&self) -> Option<String> {
        self.last_error.lock().clone()
    }

    /// Why the agent cannot be chosen, if it cannot. A crash does not count, because the agent will be restarted. Nor
    /// does being signed out, because that may have been fixed since.
    pub fn unavailable_reason(&self) -> Option<Failure> {
        match &*self.process.borrow() {
            ProcessState::Down(failure)
                if !matches!(failure.cause, FailureCause::BackendLost | FailureCause::KeyRefused) =>
            {
                Some(failure.clone())
            }
            _ => None,
        }
    }

    /// What the agent last reported that it offers.
    pub fn capabilities(&self) -> AgentCapabilities {
        self.capabilities.borrow().clone()
    }

    /// When the current process was started.
    pub fn started_at(&self) -> SystemTime {
        *self.started_at.lock()
    }

    /// Ends the process, along with any turn in it, and starts another.
    pub fn restart(&self) {
        self.confined.lock().iter().for_each(|(agent, _)| agent.restart());
        if self.state() == AgentState::Running {
            self.process.send_replace(ProcessState::Starting);
            self.restart_requested.notify_one();
        }
    }

    /// Keeps the process running. Dropping this future ends the process and all its children.
    pub async fn supervise(&self) {
        let mut pause = FIRST_RESTART_PAUSE;
        loop {
            let began = Instant::now();
            *self.started_at.lock() = SystemTime::now();
            let failure = match AgentConnection::start(&self.id, &self.program, self.capabilities.clone()) {
                Ok((connecting, running)) => {
                    let serve = async {
                        let connection = tokio::time::timeout(START_TIMEOUT, connecting)
                            .await
                            .map_err(|_| problem::process_silent().to_string())??;
                        self.process.send_replace(ProcessState::Running(connection));
                        std::future::pending::<Result<(), NotStarted>>().await
                    };
                    let mut running = std::pin::pin!(running);
                    let ending = tokio::select! {
                        why = &mut running => NotStarted::Failed(why),
                        () = self.restart_requested.notified() => continue,
                        Err(ending) = serve => match ending {
                            // The process's last output says more than a broken pipe does.
                            NotStarted::Failed(why) => {
                                tokio::time::timeout(FIRST_RESTART_PAUSE, running).await.unwrap_or(why).into()
                            }
                            signed_out => signed_out,
                        },
                    };
                    self.failure(ending)
                }
                Err(failure) => failure,
            };
            tracing::warn!("{failure}");
            *self.last_error.lock() = Some(failure.message.clone());
            let is_signed_out = failure.cause == FailureCause::KeyRefused;
            self.process.send_replace(ProcessState::Down(failure));
            if is_signed_out {
                self.process.subscribe().wait_for(|process| matches!(process, ProcessState::Starting)).await.ok();
                continue;
            }
            if began.elapsed() > MAX_RESTART_PAUSE {
                pause = FIRST_RESTART_PAUSE;
            }
            tokio::time::sleep(pause).await;
            pause = MAX_RESTART_PAUSE.min(pause * 2);
            self.process.send_replace(ProcessState::Starting);
        }
    }

    fn failure(&self, ending: NotStarted) -> Failure {
        let id = &self.id;
        let (cause, problem) = match ending {
            NotStarted::SignedOut(answers) => {
                (FailureCause::KeyRefused, problem::agent_signed_out(id, self.program.mask(&answers)))
            }
            NotStarted::Failed(why) if self.state() == AgentState::Running => {
                (FailureCause::BackendLost, problem::agent_ended(id, &why))
            }
            NotStarted::Failed(why) => (FailureCause::Unreachable, problem::agent_did_not_start(id, &why)),
        };
        // The agent may have said nothing.
        Failure { cause, message: problem.to_string().trim_end().to_owned() }
    }

    /// The connection to the process. It waits for a process that is starting or about to restart, and wakes an agent
    /// that was signed out.
    async fn connection(&self) -> Result<Arc<AgentConnection>, Failure> {
        self.process.send_if_modified(|process| {
            let was_signed_out =
                matches!(process, ProcessState::Down(failure) if failure.cause == FailureCause::KeyRefused);
            if was_signed_out {
                *process = ProcessState::Starting;
            }
            was_signed_out
        });
        let mut process = self.process.subscribe();
        let settled = process.wait_for(|process| match process {
            ProcessState::Starting => false,
            ProcessState::Running(connection) => !connection.has_ended(),
            ProcessState::Down(failure) => failure.cause != FailureCause::BackendLost,
        });
        match tokio::time::timeout(START_TIMEOUT + MAX_RESTART_PAUSE, settled)
            .await
            .ok()
            .and_then(|process| Some(process.ok()?.clone()))
        {
            Some(ProcessState::Running(connection)) => Ok(connection),
            Some(ProcessState::Down(failure)) => Err(failure),
            _ => Err(Failure::new(FailureCause::Unreachable, problem::agent_not_running(&self.id))),
        }
    }

    /// Waits until the agent has reported what it offers, or has failed to start.
    pub async fn wait_until_started(&self) {
        self.connection().await.ok();
    }
}
