//! A conversation as turns: each run with its messages and approvals.

use std::collections::HashMap;

use studio_domain::chat::output;
use studio_domain::{AgentId, Millis, Position, RunId, SessionKey};
use studio_store::sql::Sql;

use super::messages::MessageRow;
use super::runs::RunRow;
use super::sessions::{Fork, SessionRow};
use crate::approvals::requests::{ApprovalRow, ApprovalStatus};
use crate::framework::select::Select;
use crate::gate::questions::{QuestionRow, QuestionStatus};
use crate::gate::steers::SteerRow;
use crate::gate::subagents::SubagentRow;
use crate::projects::turn_changes::TurnChangesRow;
use crate::{Page, Projection, Reader, Result};

const PREVIEW_LENGTH: usize = 300;

#[derive(Debug, Clone)]
pub struct Turn {
    pub run: RunRow,
    /// The prompt, then the replies.
    pub messages: Vec<MessageRow>,
    pub approvals: Vec<ApprovalRow>,
    pub questions: Vec<QuestionRow>,
    pub steers: Vec<SteerRow>,
    pub subagents: Vec<SubagentRow>,
    pub changes: Option<TurnChangesRow>,
    /// The turn belongs to a session that this one was forked from, and is shown as it was at the fork.
    pub inherited: bool,
    /// The name of the person whose turn it is. `None` for someone who is alone.
    pub author: Option<String>,
    pub room: Option<RoomNames>,
}

/// For a turn in a room, the names of the agents that its run has by id.
#[derive(Debug, Clone)]
pub struct RoomNames {
    pub speaker: String,
    pub emoji: String,
    pub mentioned_by: Option<String>,
    pub unanswered: Vec<String>,
}

impl Turn {
    pub fn prompt(&self) -> Option<&MessageRow> {
        self.messages.first()
    }

    /// In a room, it has no message of a person: the word was passed on to its agent.
    pub fn is_handed_over(&self) -> bool {
        self.run.room.as_ref().is_some_and(|room| room.number > 1)
    }

    pub fn replies(&self) -> &[MessageRow] {
        self.messages.get(1..).unwrap_or_default()
    }

    /// All that the agent said.
    pub fn output(&self) -> String {
        output::join(self.replies().iter().map(|message| message.text.as_str()))
    }

    /// Why it failed, or else the end of what the agent said.
    pub fn preview(&self) -> Option<String> {
        let last_reply = self.replies().iter().rev().map(|message| message.text.trim()).find(|text| !text.is_empty());
        let text = self.run.failure.as_ref().map(|failure| failure.message.as_str()).or(last_reply)?;
        Some(
            text.char_indices()
                .nth_back(PREVIEW_LENGTH)
                .map_or(text.to_owned(), |(start, _)| format!("…{}", &text[start..])),
        )
    }

    pub fn last_active(&self) -> Millis {
        self.messages.iter().map(|message| message.updated_at).fold(self.run.updated_at, Millis::max)
    }
}

impl Reader<'_> {
    /// A page of the session's turns, newest first. It continues into the sessions that this one was forked from.
    pub async fn turns(&self, session: &SessionKey, page: Page) -> Result<Vec<Turn>> {
        let mut turns = self.with_their_rows(self.runs(session, page).await?).await?;
        let mut reader = self.unrestricted().rewound(self.position);
        let mut forks = *self;
        let mut child = session.clone();
        let mut before = page.before;
        while (turns.len() as i64) < page.limit
            && let Some(SessionRow { fork: Some(Fork { parent, at, before: cut }), .. }) =
                forks.latest(child.as_str()).await?
        {
            // Whoever may see a fork may see what it inherits.
            forks = self.unrestricted();
            reader = reader.rewound(at);
            before = before.into_iter().chain(cut).min();
            let runs = reader.runs(&parent, Page { before, limit: page.limit - turns.len() as i64 }).await?;
            for mut turn in reader.with_their_rows(runs).await? {
                // Nothing can be answered from a fork.
                turn.approvals.retain(|approval| approval.status != ApprovalStatus::Pending);
                turn.questions.retain(|question| question.status != QuestionStatus::Pending);
                turns.push(Turn { inherited: true, ..turn });
            }
            child = parent;
        }
        self.with_names(turns).await
    }

    /// The `limit` turns that follow a position, newest first, and whether there are later ones.
    pub async fn turns_after(&self, session: &SessionKey, after: Position, limit: i64) -> Result<(Vec<Turn>, bool)> {
        let next = "SELECT position FROM runs WHERE session_key = $1 AND position > $2 AND position <= $3 \
            ORDER BY position LIMIT $4";
        let next = Sql::new(next).bind(session.as_str()).bind(after.0).bind(self.position.0).bind(limit + 1);
        let following = self.query::<RunRow>(&next).await?;
        let before = following.get(limit as usize).map(|row| row.get(0).map(Position)).transpose()?;
        let mut turns = self.turns(session, Page { before, limit }).await?;
        turns.retain(|turn| turn.run.position > after);
        Ok((turns, before.is_some()))
    }

    pub async fn turn(&self, run: &RunId) -> Result<Option<Turn>> {
        let run = self.get::<RunRow>(run.as_str()).await?;
        Ok(self.with_names(self.with_their_rows(run.into_iter().collect()).await?).await?.pop())
    }

    pub async fn turns_of(&self, runs: Vec<&RunId>) -> Result<HashMap<RunId, Turn>> {
        let ids: Vec<_> = runs.into_iter().map(ToString::to_string).collect();
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let runs = self.select(Select::new(Page::ALL).where_in("id", Some(ids))).await?;
        Ok(self.with_their_rows(runs).await?.into_iter().map(|turn| (turn.run.id.clone(), turn)).collect())
    }

    async fn with_names(&self, mut turns: Vec<Turn>) -> Result<Vec<Turn>> {
        let deciders = turns.iter().flat_map(|turn| &turn.approvals).filter_map(ApprovalRow::decider);
        let people: Vec<_> = turns.iter().map(|turn| turn.run.user.clone()).chain(deciders).collect();
        let names = self.names_of(people).await?;
        for turn in &mut turns {
            turn.author = names.get(&turn.run.user).cloned();
            turn.approvals.iter_mut().for_each(|approval| approval.name_decider(&names));
        }
        self.name_agents_in_rooms(&mut turns).await.map(|()| turns)
    }

    /// An agent that has been deleted keeps its name here.
    async fn name_agents_in_rooms(&self, turns: &mut [Turn]) -> Result<()> {
        let mut personas = HashMap::new();
        for id in turns.iter().filter_map(|turn| turn.run.room.as_ref()).flat_map(|room| &room.agents) {
            if !personas.contains_key(id) {
                personas.insert(id.clone(), self.agent(id).await?.map(|row| row.persona).unwrap_or_default());
            }
        }
        let name = |id: &AgentId| personas.get(id).map(|persona| persona.name.clone());
        for turn in turns {
            let speaker = turn.run.agent.as_ref().and_then(|id| personas.get(id));
            turn.room = turn.run.room.as_ref().zip(speaker).map(|(room, speaker)| RoomNames {
                speaker: speaker.name.clone(),
                emoji: speaker.emoji.clone(),
                mentioned_by: room.mentioned_by.as_ref().and_then(name),
                unanswered: turn.run.unanswered.iter().filter_map(name).collect(),
            });
        }
        Ok(())
    }

    /// The runs must have been read before this call, so that a run that has ended has all its messages.
    async fn with_their_rows(&self, runs: Vec<RunRow>) -> Result<Vec<Turn>> {
        // The rest of a run is as visible as the run.
        let reader = self.unrestricted();
        let all: Vec<_> = runs.iter().collect();
        let with_gate_rows: Vec<_> = runs.iter().filter(|run| run.has_gate_rows).collect();
        let mut messages = reader.by_run(&all, |message: &MessageRow| &message.run_id).await?;
        let mut approvals = reader.by_run(&all, |approval: &ApprovalRow| &approval.run_id).await?;
        let mut questions = reader.by_run(&with_gate_rows, |question: &QuestionRow| &question.run_id).await?;
        let mut steers = reader.by_run(&with_gate_rows, |steer: &SteerRow| &steer.run_id).await?;
        let mut subagents = reader.by_run(&with_gate_rows, |subagent: &SubagentRow| &subagent.run_id).await?;
        let mut changes = reader.by_run(&all, |changes: &TurnChangesRow| &changes.run_id).await?;
        let turn = |run: RunRow| {
            let mut messages = messages.remove(&run.id).unwrap_or_default();
            let mut approvals = approvals.remove(&run.id).unwrap_or_default();
            messages.sort_by_key(|message| message.number);
            approvals.retain(|approval| approval.is_shown());
            Turn {
                messages,
                approvals,
                questions: questions.remove(&run.id).unwrap_or_default(),
                steers: steers.remove(&run.id).unwrap_or_default(),
                subagents: subagents.remove(&run.id).unwrap_or_default(),
                changes: changes.remove(&run.id).and_then(|mut rows| rows.pop()),
                run,
                inherited: false,
                author: None,
                room: None,
            }
        };
        Ok(runs.into_iter().map(turn).collect())
    }

    /// Each run's rows, oldest first.
    async fn by_run<P: Projection>(&self, runs: &[&RunRow], run: fn(&P) -> &RunId) -> Result<HashMap<RunId, Vec<P>>> {
        let mut grouped = HashMap::<_, Vec<_>>::new();
        if runs.is_empty() {
            return Ok(grouped);
        }
        let ids = runs.iter().map(|run| run.id.to_string()).collect();
        for row in self.select(Select::new(Page::ALL).where_in("run_id", Some(ids))).await?.into_iter().rev() {
            grouped.entry(run(&row).clone()).or_default().push(row);
        }
        Ok(grouped)
    }
}
