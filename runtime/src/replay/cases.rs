//! Saving a turn as a case of a suite, and changing or deleting the case.

use std::collections::BTreeSet;

use studio_domain::chat::session::Session;
use studio_domain::replay::case::{Case, CaseEvent, CaseEventType, CaseSpec};
use studio_domain::replay::case_check::CaseCheck;
use studio_domain::replay::suite::MAX_CASES;
use studio_domain::{CaseId, CommandError, RunId, SessionKey, SuiteId, problem};
use studio_projections::replay::cases::CaseRow;
use studio_store::{Change, CommandOrigin, Commit, Filter, new_id};

use super::replays;
use super::suites::{self, is_same_name};
use crate::chat::model_input::assemble;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

/// `None` leaves a field as it is.
pub struct CaseChanges {
    pub name: Option<String>,
    pub checks: Option<Vec<CaseCheck>>,
    /// The version that the edit began from.
    pub version: Option<String>,
}

/// The suite's cases. The change conflicts if another is saved meanwhile.
pub(super) async fn cases_in(ctx: &Context, change: &mut Change, suite: &SuiteId) -> Result<Vec<CaseRow>> {
    let reader = ctx.read().await?;
    change.expect_at_most(0, CaseEventType::Saved, reader.position);
    Ok(reader.cases_of(suite).await?)
}

pub(super) fn require_room(count: usize) -> Result<(), CommandError> {
    if count > MAX_CASES { Err(CommandError::Conflict(problem::too_many(MAX_CASES, "cases"))) } else { Ok(()) }
}

fn require_free_name(name: &str, others: &[CaseRow]) -> Result<(), CommandError> {
    let is_taken = others.iter().any(|other| is_same_name(&other.spec.name, name));
    if is_taken { Err(CommandError::Conflict(problem::case_name_taken(name.trim()).about("name"))) } else { Ok(()) }
}

/// Without a name, the case is named by the start of the turn's message.
pub async fn save(
    ctx: &Context,
    origin: &CommandOrigin,
    suite: &SuiteId,
    run: &RunId,
    fields: &CaseChanges,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        suites::require_may_edit_cases(ctx, suite).await?;
        let (turn, _) = replays::find_replayable(ctx, run).await?;
        change.load(Session::stream(&turn.session_key)).await?.require_not_erased()?;
        let others = cases_in(ctx, &mut change, suite).await?;
        require_room(others.len() + 1)?;
        let name = match fields.name.clone().filter(|name| !name.trim().is_empty()) {
            Some(name) => require_free_name(&name, &others).map(|()| name)?,
            None => free_name(&assemble::prompt_of(ctx, &turn).await?.text, &others),
        };
        let spec = CaseSpec { name, checks: fields.checks.clone().unwrap_or_default() };
        let mut case = change.create(Case::stream(&CaseId::new(new_id()), &turn.session_key));
        change.decide(&mut case, CaseEvent::Saved { suite: suite.clone(), run: run.clone(), spec }).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// It is cut between words, because a redaction would not find a secret that was cut in two.
fn free_name(message: &str, others: &[CaseRow]) -> String {
    const MAX_CHARACTERS: usize = 60;
    let mut length = 0;
    let fits = |word: &&str| {
        length += word.chars().count();
        length <= MAX_CHARACTERS
    };
    let start = message.split_inclusive(|sign: char| !sign.is_ascii_graphic()).take_while(fits).collect::<String>();
    let start = start.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut numbered = (1..).map(|number| {
        if number == 1 && !start.is_empty() { start.clone() } else { format!("{start} ({number})").trim().to_owned() }
    });
    numbered.find(|name| require_free_name(name, others).is_ok()).unwrap_or_default()
}

async fn find_managed(ctx: &Context, id: &CaseId) -> Result<CaseRow> {
    let row = ctx.read().await?.case(id).await?.ok_or_else(Case::not_found)?;
    suites::require_may_edit_cases(ctx, &row.suite).await.map(|()| row)
}

pub async fn change(ctx: &Context, origin: &CommandOrigin, id: &CaseId, changes: &CaseChanges) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let row = find_managed(ctx, id).await?;
        change.load(Session::stream(&row.session_key)).await?.require_not_erased()?;
        let mut case = change.load(Case::stream(id, &row.session_key)).await?;
        let old = case.spec()?.clone();
        require_version(changes.version.as_deref(), &version_of(&old), "case")?;
        if let Some(name) = changes.name.as_ref().filter(|name| !is_same_name(name, &old.name)) {
            require_free_name(name, &cases_in(ctx, &mut change, &row.suite).await?)?;
        }
        let spec = CaseSpec {
            name: changes.name.clone().unwrap_or(old.name),
            checks: changes.checks.clone().unwrap_or(old.checks),
        };
        change.decide(&mut case, CaseEvent::Changed { spec }).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &CaseId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let row = find_managed(ctx, id).await?;
        change.execute(Case::stream(id, &row.session_key), CaseEvent::Deleted {}).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// For an erasure that takes single turns out of a chat. `erased` are the streams that it empties.
pub(crate) async fn delete_erased(
    ctx: &Context,
    change: &mut Change,
    key: &SessionKey,
    erased: &BTreeSet<String>,
) -> Result<()> {
    let saved =
        Filter { subject: Some(key.clone()), event_types: vec![CaseEventType::Saved.into()], ..Filter::default() };
    for entry in ctx.store().read(&saved, usize::MAX).await?.iter().filter(|entry| erased.contains(&entry.stream_id)) {
        let mut case = change.load(Case::stream(&CaseId::new(&entry.stream_id), key)).await?;
        if case.spec().is_ok() {
            change.decide(&mut case, CaseEvent::Deleted {}).await?;
        }
    }
    Ok(())
}
