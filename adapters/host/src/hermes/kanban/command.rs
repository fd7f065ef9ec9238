//! Changing a board through `hermes kanban`.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use studio_domain::hermes::kanban::{KanbanChange, NewKanbanCard};
use studio_domain::problem;

use super::{HOME_VARIABLE, KanbanBoard};
use crate::system::child::command;

const TIMEOUT: Duration = Duration::from_secs(60);
/// These are set for Hermes's workers, and would send the change to another board or make it a worker's.
const WORKER_VARIABLES: [&str; 4] =
    ["HERMES_KANBAN_DB", "HERMES_KANBAN_BOARD", "HERMES_KANBAN_TASK", "HERMES_KANBAN_RUN_ID"];

pub struct KanbanCommand {
    pub program: PathBuf,
    pub home: PathBuf,
    pub board: KanbanBoard,
    /// The name that Hermes records for a card or a comment.
    pub author: String,
}

#[derive(Deserialize)]
struct Created {
    id: String,
}

impl KanbanCommand {
    /// Returns the card's id. For a `key` that it has seen, Hermes gives the card that it made then.
    pub async fn create(&self, card: &NewKanbanCard, key: &str) -> io::Result<String> {
        let mut options =
            vec!["--json".to_owned(), format!("--idempotency-key={key}"), format!("--created-by={}", self.author)];
        options.extend(card.description.iter().map(|text| format!("--body={text}")));
        options.extend(card.assignee.iter().map(|profile| format!("--assignee={profile}")));
        let id_in =
            |printed: &str| serde_json::from_str::<Created>(&printed[printed.find('{')?..]).ok().map(|it| it.id);
        self.run("create", &options, &[&card.title], id_in).await
    }

    pub async fn change(&self, id: &str, change: &KanbanChange) -> io::Result<()> {
        let (verb, options, text) = match change {
            KanbanChange::Comment { text } => {
                ("comment", vec![format!("--author={}", self.author)], Some(text.as_str()))
            }
            KanbanChange::Assign { assignee } => ("assign", Vec::new(), Some(assignee.as_deref().unwrap_or("none"))),
            KanbanChange::Promote => ("promote", Vec::new(), None),
            KanbanChange::Block => ("block", Vec::new(), None),
            KanbanChange::Unblock => ("unblock", Vec::new(), None),
            KanbanChange::Complete => ("complete", Vec::new(), None),
            KanbanChange::Archive => ("archive", Vec::new(), None),
        };
        let operands: Vec<_> = [id].into_iter().chain(text).collect();
        self.run(verb, &options, &operands, |printed| printed.contains(id).then_some(())).await
    }

    /// Hermes 0.19 exits with 0 when it refuses a change. It names the card on its standard output only after a success,
    /// so `confirmation` must find that there.
    async fn run<T>(
        &self,
        verb: &str,
        options: &[String],
        operands: &[&str],
        confirmation: impl FnOnce(&str) -> Option<T>,
    ) -> io::Result<T> {
        let mut hermes = command(&self.program);
        hermes.args(["--profile", "default", "kanban"]).arg(format!("--board={}", self.board.slug));
        hermes.arg(verb).args(options).arg("--").args(operands);
        hermes.env("HERMES_HOME", std::path::absolute(&self.home)?).env(HOME_VARIABLE, &self.board.root);
        for name in WORKER_VARIABLES {
            hermes.env_remove(name);
        }
        let output = tokio::time::timeout(TIMEOUT, hermes.kill_on_drop(true).output())
            .await
            .map_err(|_| io::Error::other(problem::kanban_timed_out(TIMEOUT.as_secs())))?
            .map_err(|error| io::Error::other(problem::cannot_run(self.program.display(), &error)))?;
        confirmation(&String::from_utf8_lossy(&output.stdout)).filter(|_| output.status.success()).ok_or_else(|| {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let why = complaint.trim().lines().next_back().map_or_else(|| output.status.to_string(), str::to_owned);
            io::Error::other(problem::kanban_refused(format!("{why:.300}")))
        })
    }
}
