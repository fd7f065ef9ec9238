//! This node's terminals. Their opening and closing is recorded, and nothing that passes through them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use studio_domain::host::HostEvent;
use studio_domain::{Actor, Event, Position, Refusal, TerminalId};
use studio_host::terminal::Terminal;
use studio_store::{Origin, new_id};
use tokio::sync::watch;

use super::{Deed, on_disk};
use crate::{Error, Result, Studio};

const MAX_TERMINALS: usize = 32;

pub struct OpenTerminal {
    pub id: TerminalId,
    pub terminal: Terminal,
    pub command: Vec<String>,
    pub folder: PathBuf,
    /// The user has asked for its end.
    is_closing: AtomicBool,
}

/// In the order of their opening, as ids rise with time.
#[derive(Default)]
pub(super) struct Terminals(watch::Sender<BTreeMap<TerminalId, Arc<OpenTerminal>>>);

impl Studio {
    pub fn terminals(&self) -> Vec<Arc<OpenTerminal>> {
        self.machine.terminals.0.borrow().values().cloned().collect()
    }

    pub fn terminal(&self, id: &TerminalId) -> Result<Arc<OpenTerminal>, Refusal> {
        let known = self.machine.terminals.0.borrow().get(id).cloned();
        known.ok_or_else(|| Refusal::NotFound("there is no such terminal; it may have ended".into()))
    }

    /// `folder` may begin with `~`. With no command, it runs the user's shell.
    pub async fn open_terminal(
        &self,
        origin: &Origin,
        command: Vec<String>,
        folder: &str,
        size: (u16, u16),
    ) -> Result<(Position, Arc<OpenTerminal>)> {
        // One at a time, so that the count holds.
        let _opening = self.machine.opening_terminal.lock().await;
        if self.terminals().len() >= MAX_TERMINALS {
            return Err(crate::Error::Overloaded(format!("{MAX_TERMINALS} terminals are open already; close one")));
        }
        let home = &self.config.user_home;
        let folder: PathBuf = std::path::Path::new(folder)
            .strip_prefix("~")
            .map_or_else(|_| home.join(folder), |rest| home.join(rest))
            .components()
            .collect();
        let open = on_disk(move || {
            let (id, terminal) = (TerminalId::new(new_id()), Terminal::open(&command, &folder, size)?);
            let opened = HostEvent::TerminalOpened {
                terminal: id.clone(),
                command: command.clone(),
                folder: folder.display().to_string(),
            };
            Ok(Deed::new(Arc::new(OpenTerminal { id, terminal, command, folder, is_closing: false.into() }), [opened]))
        });
        let enacted = self.enact(origin, None, open).await?;
        let position = enacted.commit.position;
        let Some(open) = enacted.outcome else {
            return match enacted.commit.find("terminal.opened").map(|entry| entry.event()).transpose()? {
                Some(Event::Host(HostEvent::TerminalOpened { terminal, .. })) => {
                    Ok((position, self.terminal(&terminal)?))
                }
                _ => Err(Error::Internal("opening a terminal left no event".into())),
            };
        };
        self.machine.terminals.0.send_modify(|all| drop(all.insert(open.id.clone(), open.clone())));
        tokio::spawn(self.clone().see_out(open.clone()));
        Ok((position, open))
    }

    async fn see_out(self, open: Arc<OpenTerminal>) {
        let exit_code = open.terminal.exit().await.code;
        let actor = if open.is_closing.load(Ordering::Relaxed) { Actor::user() } else { Actor::system() };
        if let Err(error) =
            self.tell(&Origin::new(actor), HostEvent::TerminalClosed { terminal: open.id.clone(), exit_code }).await
        {
            tracing::warn!("the end of terminal {} was not recorded: {error}", open.id);
        }
        self.machine.terminals.0.send_modify(|all| drop(all.remove(&open.id)));
    }

    async fn end_terminal(&self, open: Arc<OpenTerminal>) {
        open.terminal.close().await;
        let mut all = self.machine.terminals.0.subscribe();
        tokio::time::timeout(std::time::Duration::from_secs(2), all.wait_for(|all| !all.contains_key(&open.id)))
            .await
            .ok();
    }

    /// One that has ended already is no error.
    pub async fn close_terminal(&self, id: &TerminalId) -> Result<Position> {
        if let Ok(open) = self.terminal(id) {
            open.is_closing.store(true, Ordering::Relaxed);
            self.end_terminal(open).await;
        }
        Ok(self.store.head().await?)
    }

    pub(crate) async fn close_terminals(&self) {
        futures::future::join_all(self.terminals().into_iter().map(|open| self.end_terminal(open))).await;
    }
}
