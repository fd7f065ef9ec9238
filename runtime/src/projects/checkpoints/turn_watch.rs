//! Takes a checkpoint before and after each of a turn's tool calls that can change files. Whatever goes wrong here, the
//! turn goes on, and says that its changes were not all recorded.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::Value;
use studio_domain::chat::output::OutputCommand;
use studio_domain::gate::record::CallKey;
use studio_domain::projects::attribution::{Activity, Reach};
use studio_domain::projects::checkpoint::ChangeAuthor;
use studio_domain::projects::turn_changes::{TurnChanges, TurnChangesEvent};
use studio_domain::projects::write_targets::WriteTargets;
use studio_domain::{Actor, CallId, ProjectId, problem};
use studio_host::fs::root::resolved;
use studio_store::CommandOrigin;

use super::activities::Acting;
use super::{WatchedFolder, folder_id, recording};
use crate::chat::runner::execute::Runner;
use crate::projects::changes;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Work {
    Call(CallKey),
    /// An ACP agent or the command line, which does not wait for Studio between its calls.
    Program,
    /// A process that a call has left running.
    Background,
}

enum Stage {
    /// No tool that can change files has run yet.
    NotBegun,
    Watching(WatchedFolder),
    GivenUp,
}

pub(crate) struct TurnWatch<'a> {
    runner: &'a Runner,
    /// `None` if the turn's folder is not on this machine.
    pub folder: Option<PathBuf>,
    pub project: Option<ProjectId>,
    stage: Stage,
    underway: HashMap<Work, Acting>,
    /// The tool and the arguments of a program's calls since its last checkpoint. One that has finished has no id.
    program_calls: Vec<(Option<CallId>, String, Value)>,
}

impl<'a> TurnWatch<'a> {
    /// Goes on where an earlier owner of the turn left off, if there was one.
    pub async fn new(runner: &'a Runner) -> Result<Self> {
        let Runner { ctx, run } = runner;
        ctx.state().activities.followed.lock().insert(run.id.clone());
        let mut watch = Self {
            runner,
            folder: None,
            project: None,
            stage: Stage::NotBegun,
            underway: HashMap::new(),
            program_calls: Vec::new(),
        };
        if run.claim_number > 1
            && let Some(path) = &ctx.store().load(TurnChanges::stream(&run.id, &run.session_key)).await?.path
        {
            watch.folder = Some(path.into());
            watch.folder_to_watch().await?;
        }
        Ok(watch)
    }

    fn origin(&self) -> CommandOrigin {
        self.runner.origin(Actor::system())
    }

    async fn record(&self, event: TurnChangesEvent) -> Result<()> {
        let Runner { ctx, run } = self.runner;
        Ok(ctx
            .store()
            .execute(&self.origin(), TurnChanges::stream(&run.id, &run.session_key), event)
            .await
            .map(drop)?)
    }

    /// A failure of the log is the turn's own failure too.
    async fn give_up(&mut self, error: Error) -> Result<()> {
        let Error::Refused(why) = error else { return Err(error) };
        self.stage = Stage::GivenUp;
        self.record(TurnChangesEvent::Missed { reason: why.to_string() }).await
    }

    async fn folder_to_watch(&mut self) -> Result<Option<WatchedFolder>> {
        if let (Stage::NotBegun, Some(path)) = (&self.stage, self.folder.as_deref().map(resolved)) {
            let (folder, project) = (folder_id(&path), self.project.clone());
            self.record(TurnChangesEvent::Watched { folder, path: path.to_string_lossy().into(), project }).await?;
            match WatchedFolder::open(&self.runner.ctx, &path).await {
                Ok(folder) => self.stage = Stage::Watching(folder),
                Err(error) => self.give_up(error).await?,
            }
        }
        Ok(if let Stage::Watching(folder) = &self.stage { Some(folder.clone()) } else { None })
    }

    fn act(&mut self, work: Work, folder: WatchedFolder, reach: Reach) {
        let Runner { ctx, run } = self.runner;
        let (author, session) = (ChangeAuthor::Turn(run.id.clone()), Some(run.session_key.clone()));
        let activity = Activity::new(author, session, folder.path(), reach);
        self.underway.insert(work, ctx.state().activities.begin(activity, Some(folder)));
    }

    /// Call this before the work can change anything.
    pub async fn begin(&mut self, work: Work, reach: Reach) -> Result<()> {
        if self.underway.contains_key(&work) {
            return Ok(());
        }
        let Some(folder) = self.folder_to_watch().await? else { return Ok(()) };
        match recording::checkpoint(&self.runner.ctx, &self.origin(), &folder).await {
            Ok(_locked) => self.act(work, folder, reach),
            Err(error) => self.give_up(error).await?,
        }
        Ok(())
    }

    /// Call this whenever a program shows that it is at work, with what it has reported. The program does not wait, so a
    /// call may have written already when it is reported. A finished call's checkpoint is taken at the next report.
    pub async fn follow_program(&mut self, output: Option<&OutputCommand>) -> Result<()> {
        match output {
            Some(OutputCommand::StartTool { call_id, name, arguments, .. }) => {
                self.program_calls.push((Some(call_id.clone()), name.clone(), arguments.clone()));
                if let Some(acting) = self.underway.get(&Work::Program) {
                    acting.set_reach(self.program_reach());
                }
            }
            Some(OutputCommand::FinishTool { call_id, .. }) => {
                self.program_calls.iter_mut().for_each(|(open, ..)| drop(open.take_if(|id| id == call_id)));
                return Ok(());
            }
            _ => {}
        }
        if self.program_calls.iter().any(|(open, ..)| open.is_none()) {
            self.program_calls.retain(|(open, ..)| open.is_some());
            self.end(&Work::Program).await?;
            // Another checkpoint now would take what an open call has just written for someone else's.
            if let Stage::Watching(folder) = &self.stage {
                self.act(Work::Program, folder.clone(), self.program_reach());
            }
        }
        if self.underway.contains_key(&Work::Program) {
            Ok(())
        } else {
            self.begin(Work::Program, self.program_reach()).await
        }
    }

    fn program_reach(&self) -> Reach {
        let mut targets = WriteTargets::default();
        self.program_calls.iter().for_each(|(_, tool, arguments)| targets.add_call(tool, arguments));
        Reach::Call(targets.into())
    }

    /// Takes on work that began before this node had the turn. Anyone may have written in the meantime.
    pub fn adopt(&mut self, works: Vec<Work>) {
        let Stage::Watching(folder) = &self.stage else { return };
        let folder = folder.clone();
        works.into_iter().for_each(|work| self.act(work, folder.clone(), Reach::Doubtful));
    }

    pub async fn end(&mut self, work: &Work) -> Result<()> {
        let acting = self.underway.remove(work);
        self.record_changes_of(Vec::from_iter(acting)).await
    }

    pub async fn end_all(&mut self) -> Result<()> {
        let all = self.underway.drain().map(|(_, acting)| acting).collect();
        self.record_changes_of(all).await
    }

    async fn record_changes_of(&mut self, ended: Vec<Acting>) -> Result<()> {
        let (Stage::Watching(folder), false) = (&self.stage, ended.is_empty()) else { return Ok(()) };
        match recording::checkpoint(&self.runner.ctx, &self.origin(), folder).await {
            Ok(checked) if checked.is_first => {
                self.record(TurnChangesEvent::Missed { reason: problem::first_checkpoint_late().to_string() }).await?;
            }
            Ok(checked) => ended.into_iter().for_each(|acting| checked.end(acting)),
            Err(error) => self.give_up(error).await?,
        }
        Ok(())
    }

    /// The turn is about to end.
    pub async fn finish(mut self) -> Result<()> {
        self.end_all().await?;
        if matches!(self.stage, Stage::NotBegun) {
            return Ok(());
        }
        let totals = changes::count(&self.runner.ctx, &self.runner.run).await?;
        self.record(TurnChangesEvent::Counted { totals }).await
    }
}

impl Drop for TurnWatch<'_> {
    fn drop(&mut self) {
        self.runner.ctx.state().activities.followed.lock().remove(&self.runner.run.id);
    }
}
