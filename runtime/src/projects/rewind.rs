//! Going back to a point in a chat: forking it there, and undoing what its later turns did to files, memory and skills.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use studio_domain::chat::output::{OutputEvent, OutputEventType};
use studio_domain::chat::run::Run;
use studio_domain::chat::session::Session;
use studio_domain::gate::record::{RecordEvent, RecordEventType};
use studio_domain::gate::tool_call::describe;
use studio_domain::hermes::revision::{RevisionEvent, RevisionEventType, RevisionKind};
use studio_domain::projects::lasting_effect::{LastingEffect, lasting_effect};
use studio_domain::projects::net_change::ConflictReason;
use studio_domain::projects::undo::{UndoConflict, UndoPlan};
use studio_domain::{Actor, CommandError, Event, Position, RunId, SessionKey, problem};
use studio_projections::Page;
use studio_projections::chat::runs::RunRow;
use studio_projections::chat::turns::Turn;
use studio_store::{Change, CommandOrigin, Filter};

use super::changes;
use super::undo::apply::home_path;
use super::undo::plan::{PathChoice, plan_files};
use super::undo::{self, FinishedUndo};
use crate::chat::forks::{self, ForkPoint};
use crate::chat::sessions::TargetRequest;
use crate::hermes::restore::{self, Reversal};
use crate::hermes::{profiles, revisions};
use crate::{Context, Error, Result, effects};

const MAX_LASTING_CALLS: usize = 200;
const MAX_ACTION_CHARS: usize = 300;

pub struct LastingCall {
    pub run: RunId,
    pub effect: LastingEffect,
    pub tool: String,
    pub action: String,
}

pub struct RewindPreview {
    /// How many turns it goes back over.
    pub turns: usize,
    pub files: Vec<String>,
    /// The files of memory and skills.
    pub learned: Vec<String>,
    pub conflicts: Vec<UndoConflict>,
    /// Files of memory and skills that have changed since, in no turn that Studio could name. They are left alone.
    pub unattributed: Vec<String>,
    pub lasting_calls: Vec<LastingCall>,
    /// Why some changes are in no checkpoint.
    pub missed: Option<String>,
}

/// The part of a chat that a rewind goes back over.
struct Later {
    after: Position,
    turns: Vec<Turn>,
    runs: HashSet<RunId>,
}

impl Later {
    async fn find(ctx: &Context, key: &SessionKey, point: &ForkPoint) -> Result<Self> {
        let reader = ctx.read().await?;
        reader.session(key).await?.ok_or_else(Session::not_found)?;
        let mut turns = reader.turns(key, Page::ALL).await?;
        let after = match point {
            ForkPoint::At(at) => *at,
            ForkPoint::Redo { run, .. } => {
                turns.iter().find(|turn| turn.run.id == *run).ok_or_else(Run::not_found)?.run.position.previous()
            }
        };
        turns.retain(|turn| {
            turn.run.summary_through.is_none() && (turn.run.latest > after || turn.run.ended_at.is_none())
        });
        for turn in &turns {
            if reader.get::<RunRow>(turn.run.id.as_str()).await?.is_some_and(|run| run.ended_at.is_none()) {
                return Err(CommandError::Conflict(problem::turn_still_open()).into());
            }
        }
        Ok(Self { after, runs: turns.iter().map(|turn| turn.run.id.clone()).collect(), turns })
    }

    /// The later revisions of memory and skills, newest first: these turns' own, and the paths of those of no turn.
    async fn revisions(&self, ctx: &Context) -> Result<(Vec<Position>, BTreeSet<String>)> {
        for home in profiles::all_homes(ctx).await? {
            let mut homes = ctx.state().tracked_homes.lock().await;
            revisions::record_outside_changes(ctx, &mut homes, &home, Duration::ZERO).await?;
        }
        let (mut own, mut unattributed) = (Vec::new(), BTreeSet::new());
        let event_types = vec![RevisionEventType::Recorded.into()];
        let mut pages = ctx.store().pages(Filter { after: self.after, event_types, ..Filter::default() });
        while let Some(entries) = pages.next().await? {
            for entry in entries {
                let Event::Revisions(RevisionEvent::Recorded { revision }) = entry.event()? else { continue };
                match &revision.run_id {
                    _ if revision.kind == RevisionKind::Found => {}
                    Some(run) if self.runs.contains(run) => own.push(entry.position),
                    None if entry.metadata.actor == Actor::external("disk") => {
                        unattributed.insert(home_path(&revision.path));
                    }
                    _ => {}
                }
            }
        }
        own.reverse();
        Ok((own, unattributed))
    }

    async fn plan(
        &self,
        ctx: &Context,
        origin: &CommandOrigin,
        key: &SessionKey,
    ) -> Result<(UndoPlan, BTreeSet<String>)> {
        let (revisions, unattributed) = self.revisions(ctx).await?;
        let checkpoints = changes::checkpoints_of_turns(ctx, &ctx.read().await?, key, &self.runs, self.after).await?;
        let plan = plan_files(ctx, origin, checkpoints, &PathChoice::default()).await?;
        let runs = self.turns.iter().filter(|turn| turn.changes.is_some()).map(|turn| turn.run.id.clone()).collect();
        Ok((UndoPlan { runs, revisions, ..plan }, unattributed))
    }
}

/// The calls of a turn that ran after a position, and whose effect no undo reaches.
async fn lasting_calls(ctx: &Context, run: &RunRow, after: Position) -> Result<Vec<LastingCall>> {
    let folder = PathBuf::from(
        ctx.store().load(Run::stream(&run.id, &run.session_key)).await?.gated_in.clone().unwrap_or_default(),
    );
    let event_types = [
        OutputEventType::ToolStarted,
        OutputEventType::ToolFinished,
        RecordEventType::CallRequested,
        RecordEventType::CallAllowed,
    ];
    let mut pages = ctx.store().pages(Filter {
        after: run.position,
        subject: Some(run.session_key.clone()),
        stream_id: Some(run.id.to_string()),
        event_types: event_types.map(String::from).into(),
        ..Filter::default()
    });
    let (mut own_calls, mut other_calls, mut calls) = (Vec::new(), HashMap::new(), Vec::new());
    while let Some(entries) = pages.next().await? {
        for entry in entries {
            let ran = match entry.event()? {
                // Without the gate, a call is not known to have been refused or confined.
                Event::Output(OutputEvent::ToolStarted { name, arguments, .. }) if !run.is_gated => {
                    Some((name, arguments, false))
                }
                Event::Output(OutputEvent::ToolStarted { call_id, name, arguments, .. }) => {
                    own_calls.push((call_id, name, arguments));
                    None
                }
                Event::Output(OutputEvent::ToolFinished { call_id, .. }) => {
                    own_calls.retain(|(id, ..)| *id != call_id);
                    None
                }
                Event::Record(RecordEvent::CallRequested { key, arguments, .. }) => {
                    other_calls.insert(key, arguments).and(None)
                }
                Event::Record(RecordEvent::CallAllowed { key, tool, sandboxed, .. }) => {
                    let mut own =
                        || own_calls.iter().position(|(_, name, _)| *name == tool).map(|at| own_calls.remove(at).2);
                    other_calls.remove(&key).or_else(&mut own).map(|arguments| (tool, arguments, sandboxed))
                }
                _ => None,
            };
            calls.extend(ran.filter(|_| entry.position > after).and_then(|call| as_lasting(&run.id, &folder, call)));
        }
    }
    Ok(calls)
}

fn as_lasting(run: &RunId, folder: &Path, (tool, arguments, sandboxed): (String, Value, bool)) -> Option<LastingCall> {
    let effect = lasting_effect(&tool, &arguments, sandboxed, folder)?;
    let action = arguments["path"].as_str().map_or_else(|| describe(&tool, &arguments).0, str::to_owned);
    Some(LastingCall { run: run.clone(), effect, action: action.chars().take(MAX_ACTION_CHARS).collect(), tool })
}

pub async fn preview(ctx: &Context, key: &SessionKey, point: &ForkPoint) -> Result<RewindPreview> {
    let later = Later::find(ctx, key, point).await?;
    let (plan, unattributed) = later.plan(ctx, &ctx.origin(), key).await?;
    let mut conflicts = plan.conflicts;
    let (mut seen, mut learned) = (HashSet::new(), Vec::new());
    for revision in plan.revisions {
        // Only a file's newest revision can be tried against the file as it is.
        let row = restore::find(ctx, revision).await?;
        let path = home_path(&row.revision.path);
        if seen.insert(path.clone()) {
            match restore::try_reversal(ctx, &row, Reversal::Undo).await {
                Ok(_) => learned.push(path),
                Err(Error::Refused(why)) if restore::is_nothing_to_do(&why) => drop(seen.remove(&path)),
                Err(_) => conflicts.push(UndoConflict { path, reason: ConflictReason::ChangedSince }),
            }
        }
    }
    let mut calls = Vec::new();
    for turn in later.turns.iter().rev() {
        calls.extend(lasting_calls(ctx, &turn.run, later.after).await?);
    }
    calls.sort_by_key(|call| call.effect as u8);
    calls.truncate(MAX_LASTING_CALLS);
    Ok(RewindPreview {
        turns: later.turns.len(),
        files: plan.files.into_iter().filter(|file| !file.is_folder).map(|file| file.path).collect(),
        learned,
        conflicts,
        unattributed: unattributed.into_iter().collect(),
        lasting_calls: calls,
        missed: later.turns.into_iter().find_map(|turn| turn.changes?.missed),
    })
}

/// A point among the turns that a fork has inherited lies in the session that it has them from.
async fn inherited_point(
    ctx: &Context,
    key: &SessionKey,
    point: &ForkPoint,
) -> Result<Option<(SessionKey, ForkPoint)>> {
    let ForkPoint::At(mut at) = *point else { return Ok(None) };
    for row in ctx.read().await?.lineage(key).await? {
        if ctx.read_at(at).session(&row.key).await?.is_some() {
            return Ok(Some((row.key, ForkPoint::At(at))));
        }
        if let Some(fork) = row.fork {
            at = at.min(fork.before.map_or(fork.at, Position::previous));
        }
    }
    Ok(None)
}

/// The fork and the undo's plan are one commit, so there is never one without the other.
pub async fn rewind(
    ctx: &Context,
    origin: &CommandOrigin,
    key: SessionKey,
    point: ForkPoint,
    requested: TargetRequest,
) -> Result<FinishedUndo> {
    let (ctx, origin) = (ctx.clone(), origin.clone());
    effects::run_to_end(async move {
        let _one_at_a_time = ctx.state().undoing.lock().await;
        let decide = |change: Change| async {
            let later = Later::find(&ctx, &key, &point).await?;
            ctx.store().load(Session::stream(&key)).await?.require_not_for_testing()?;
            let inherited = inherited_point(&ctx, &key, &point).await?;
            let (parent, point) = inherited.as_ref().map_or((&key, &point), |(parent, point)| (parent, point));
            let mut change = forks::add_fork(&ctx, change, parent, point, &requested).await?;
            undo::start(&ctx, &mut change, Some(&key), later.plan(&ctx, &origin, &key).await?.0).await?;
            Ok::<_, Error>(change)
        };
        undo::finish_started(&ctx, ctx.store().commit(&origin, decide).await?).await
    })
    .await
}
