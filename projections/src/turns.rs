//! A conversation as turns: each run with its messages and approvals.

use std::collections::HashMap;

use serde_json::json;
use studio_domain::{RunId, SessionKey, output};
use studio_store::sql::Sql;

use crate::approvals::ApprovalRow;
use crate::messages::MessageRow;
use crate::runs::RunRow;
use crate::{Page, Projection, Reader, Result};

#[derive(Debug, Clone)]
pub struct Turn {
    pub run: RunRow,
    /// The prompt, then the replies.
    pub messages: Vec<MessageRow>,
    pub approvals: Vec<ApprovalRow>,
}

impl Turn {
    pub fn prompt(&self) -> Option<&MessageRow> {
        self.messages.first()
    }

    pub fn replies(&self) -> &[MessageRow] {
        self.messages.get(1..).unwrap_or_default()
    }

    /// All that the agent said.
    pub fn output(&self) -> String {
        output::join(self.replies().iter().map(|message| message.text.as_str()))
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn turns(&self, session: &SessionKey, page: Page) -> Result<Vec<Turn>> {
        self.fill(self.runs(session, page).await?).await
    }

    pub async fn turn(&self, run: &RunId) -> Result<Option<Turn>> {
        let run = self.get::<RunRow>(run.as_str()).await?;
        Ok(self.fill(run.into_iter().collect()).await?.pop())
    }

    /// The runs were read first, so one that has ended has all its messages.
    async fn fill(&self, runs: Vec<RunRow>) -> Result<Vec<Turn>> {
        let mut messages = self.by_run(&runs, |message: &MessageRow| &message.run_id).await?;
        let mut approvals = self.by_run(&runs, |approval: &ApprovalRow| &approval.run_id).await?;
        let turn = |run: RunRow| {
            let mut messages = messages.remove(&run.id).unwrap_or_default();
            let mut approvals = approvals.remove(&run.id).unwrap_or_default();
            messages.sort_by_key(|message| message.number);
            approvals.retain(|approval| !approval.is_being_granted());
            approvals.sort_by_key(|approval| approval.position);
            Turn { run, messages, approvals }
        };
        Ok(runs.into_iter().map(turn).collect())
    }

    async fn by_run<P: Projection>(&self, runs: &[RunRow], run: fn(&P) -> &RunId) -> Result<HashMap<RunId, Vec<P>>> {
        let select = format!("SELECT doc FROM {} WHERE run_id IN (SELECT value ->> 0 FROM {{rows}})", P::NAME);
        let mut grouped = HashMap::<_, Vec<_>>::new();
        for row in self.rows(Sql::over(select, runs.iter().map(|run| vec![json!(run.id)]))).await? {
            grouped.entry(run(&row).clone()).or_default().push(row);
        }
        Ok(grouped)
    }
}
