//! The agent's tools for the cards of its chat's project. They have the rights of the turn's person.

use serde_json::{Value, json};
use studio_domain::gate::mode::Mode;
use studio_domain::gate::studio_tools::NewCard;
use studio_domain::teams::dispatch::{Dispatch, DispatchPurpose};
use studio_domain::teams::task::{
    AgentMark, AgentTurn, CardEdit, CardSource, Column, DetailCommand, SourceType, Task, TaskCommand, TaskEvent,
    TaskEventType,
};
use studio_domain::{CommandError, Event, ProjectId, TaskId, problem};
use studio_projections::Page;
use studio_projections::chat::runs::RunRow;
use studio_projections::teams::tasks::TaskRow;
use studio_store::{Change, CommandOrigin, Filter, Loaded};

use crate::access::chat_readers::OtherReaders;
use crate::chat::model_input::history::shorten;
use crate::teams::{columns, task_comments, tasks};
use crate::{Context, Error, Result};

const MAX_LISTED: usize = 100;
const MAX_COMMENTS_READ: i64 = 20;
const MAX_TEXT_BYTES: usize = 20_000;
const MAX_CHANGES_IN_TURN: usize = 50;

pub(super) struct CardTools<'a> {
    /// That of the turn's person.
    pub ctx: &'a Context,
    pub run: &'a RunRow,
    /// It is keyed by the call, so a call changes the board once.
    pub origin: CommandOrigin,
    pub mode: Mode,
    pub project: Option<ProjectId>,
}

fn summary(row: &TaskRow) -> Value {
    json!({
        "id": row.id,
        "title": row.card.title,
        "column": row.column,
        "priority": row.card.priority,
        "assignee": row.card.assignee,
        "due_date": row.card.due_date,
        "depends_on": row.details.depends_on,
    })
}

impl CardTools<'_> {
    pub async fn list(&self, column: Option<Column>, query: &str) -> Result<Value> {
        let query = query.to_lowercase();
        let mut rows = self.board(column).await?;
        rows.retain(|row| [&row.card.title, &row.card.description].iter().any(|it| it.to_lowercase().contains(&query)));
        Ok(json!({ "total": rows.len(), "cards": rows.iter().take(MAX_LISTED).map(summary).collect::<Vec<_>>() }))
    }

    pub async fn read(&self, card: Option<&str>) -> Result<Value> {
        let reader = self.ctx.read().await?;
        let (row, result) = tasks::find_with_result(&reader, &self.find(card).await?.id).await?;
        let comments = task_comments::list(&reader, &row.id, Page::last(MAX_COMMENTS_READ)).await?;
        let comments = comments.iter().rev().map(|comment| {
            let by = if comment.session_key.is_some() { "an agent" } else { "the user" };
            json!({ "by": comment.actor_name.as_deref().unwrap_or(by), "text": comment.text })
        });
        let mut card = summary(&row);
        card["description"] = shorten(&row.card.description, MAX_TEXT_BYTES).into();
        card["tags"] = json!(row.card.tags);
        card["links"] = json!(row.card.source_links);
        card["checklist"] = json!(row.details.checklist);
        card["attachments"] = row.details.attachments.iter().map(|it| it.file.name.as_str()).collect();
        card["comments"] = comments.collect();
        card["result"] = json!(result.map(|result| shorten(&result, MAX_TEXT_BYTES)));
        Ok(card)
    }

    pub async fn create(&self, new: &NewCard) -> Result<Value> {
        let column = new.column.unwrap_or_default();
        let edit = CardEdit {
            title: Some(new.title.clone()),
            description: new.description.clone(),
            priority: new.priority,
            assignee: Some(new.assignee.clone()),
            due_date: Some(new.due_date.clone()),
            project_id: Some(self.project.clone()),
            ..CardEdit::default()
        };
        let source = CardSource { source_type: SourceType::Manual, source_id: None, created_by: "agent".into() };
        let decide = |mut change: Change| async {
            let mark = self.mark(true).await?;
            let mut task = tasks::add_card(self.ctx, &mut change, edit.clone(), column, source.clone()).await?;
            for text in new.checklist.iter().flatten() {
                change.decide(&mut task, TaskCommand::Detail(DetailCommand::AddItem(text.clone()))).await?;
            }
            // Nothing depends on a new card, so it closes no cycle.
            for name in new.depends_on.iter().flatten() {
                let on = self.find(Some(name)).await?.id;
                change.decide(&mut task, TaskCommand::Detail(DetailCommand::AddDependency(on))).await?;
            }
            change.decide(&mut task, mark).await?;
            Ok::<_, Error>(change)
        };
        let commit = self.ctx.store().commit(&self.origin, decide).await?;
        let created = commit.find(TaskEventType::Created).ok_or_else(Task::not_found)?;
        Ok(json!({ "success": true, "id": created.stream_id, "column": column }))
    }

    pub async fn move_to(&self, card: Option<&str>, column: Column) -> Result<Value> {
        let decide = |mut change: Change| async {
            let mut task = self.load(&mut change, card).await?;
            if task.column()? != column {
                columns::require_room_for(self.ctx, &mut change, &task, column).await?;
                change.decide(&mut task, TaskCommand::Move { column, order: None }).await?;
                change.decide(&mut task, self.mark(false).await?).await?;
            }
            Ok::<_, Error>(change)
        };
        self.ctx.store().commit(&self.origin, decide).await?;
        Ok(json!({ "success": true, "column": column }))
    }

    pub async fn comment(&self, card: Option<&str>, text: &str) -> Result<Value> {
        let decide = |mut change: Change| async {
            let mut task = self.load(&mut change, card).await?;
            let comment = DetailCommand::Comment { text: text.to_owned(), turn: Some(self.turn()), sends_back: false };
            change.decide(&mut task, TaskCommand::Detail(comment)).await?;
            Ok::<_, Error>(change)
        };
        self.ctx.store().commit(&self.origin, decide).await?;
        Ok(json!({ "success": true }))
    }

    fn turn(&self) -> AgentTurn {
        AgentTurn { run_id: self.run.id.clone(), session_key: self.run.session_key.clone() }
    }

    /// Fails if the turn has left too many.
    async fn mark(&self, is_new: bool) -> Result<TaskCommand> {
        let earlier = Filter {
            after: self.run.position,
            event_types: vec![TaskEventType::Marked.into()],
            contains: Some(self.run.id.to_string()),
            ..Filter::default()
        };
        // The marks of later turns in its chain name it too.
        let is_own =
            |event: &Event| matches!(event, Event::Task(TaskEvent::Marked { turn, .. }) if turn.run_id == self.run.id);
        let entries = self.ctx.store().read(&earlier, usize::MAX).await?;
        if entries.iter().flat_map(|entry| entry.event()).filter(is_own).count() >= MAX_CHANGES_IN_TURN {
            return Err(CommandError::Conflict(problem::too_many_card_changes(MAX_CHANGES_IN_TURN)).into());
        }
        // The mark holds even if the card has been deleted.
        let own = match self.own_card().await? {
            Some(id) => self.ctx.unrestricted().read().await?.get::<TaskRow>(id.as_str()).await?,
            None => None,
        };
        let mark = AgentMark::left_by(&self.run.id, self.mode, own.as_ref().and_then(|row| row.start.mark.as_ref()));
        Ok(TaskCommand::Mark { turn: self.turn(), mark, is_new })
    }

    /// The card that the turn works on.
    async fn own_card(&self) -> Result<Option<TaskId>> {
        let Some(id) = &self.run.dispatch else { return Ok(None) };
        let dispatch = self.ctx.store().load(Dispatch::stream(id)).await?;
        Ok(if let DispatchPurpose::Card { task } = &dispatch.spec()?.purpose { Some(task.clone()) } else { None })
    }

    /// Cards without a project are private, so a chat that others can read is not shown them.
    async fn require_board(&self) -> Result<()> {
        if self.project.is_none() && !OtherReaders::of(self.ctx, self.run).await?.is_empty() {
            return Err(CommandError::Forbidden(problem::board_is_private()).into());
        }
        Ok(())
    }

    async fn board(&self, only: Option<Column>) -> Result<Vec<TaskRow>> {
        self.require_board().await?;
        let reader = self.ctx.read().await?;
        let mut rows = Vec::new();
        for column in Column::ALL.into_iter().filter(|column| only.is_none_or(|only| only == *column)) {
            rows.extend(reader.tasks_in(self.project.as_ref(), column).await?);
        }
        Ok(rows)
    }

    async fn find(&self, name: Option<&str>) -> Result<TaskRow> {
        let (reader, own) = (self.ctx.read().await?, self.own_card().await?);
        let name = name.map(str::trim).filter(|name| !name.is_empty()).or(own.as_ref().map(TaskId::as_str));
        let name = name.ok_or(CommandError::Invalid(problem::is_required("card")))?;
        match reader.task(&TaskId::new(name)).await? {
            Some(row) if own.as_ref() == Some(&row.id) => return Ok(row),
            Some(row) if row.card.project_id == self.project => return self.require_board().await.map(|()| row),
            _ => {}
        }
        let mut named = self.board(None).await?.into_iter().filter(|row| row.card.title == name);
        match (named.next(), named.next()) {
            (Some(row), None) => Ok(row),
            (Some(_), Some(_)) => Err(CommandError::Invalid(problem::card_title_ambiguous()).into()),
            (None, _) => Err(Task::not_found().into()),
        }
    }

    async fn load(&self, change: &mut Change, name: Option<&str>) -> Result<Loaded<Task>> {
        Ok(change.load(Task::stream(&self.find(name).await?.id)).await?)
    }
}
