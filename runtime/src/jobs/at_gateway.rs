//! Commands on jobs that the gateway runs. It is told first, and its answer is what is recorded.

use std::time::Duration;

use studio_agents::{Gateway, GatewayJob};
use studio_domain::job::{Job, JobCommand, JobEvent, LOCAL, Schedule, Terms};
use studio_domain::run::{Cause, Failure};
use studio_domain::{JobId, Refusal};
use studio_store::{Change, Commit, Origin, now};
use tokio::sync::OnceCell;

use super::mirror::unreached;
use super::{JobAction, JobEdit};
use crate::{Error, Result, Studio};

/// The gateway takes up the jobs that it has found due within this.
const PICKING_UP: Duration = Duration::from_secs(2);
const RUNNING: &str = "the gateway is running this job; move it when that run has ended";

#[derive(Clone, Copy)]
pub(super) enum Errand<'a> {
    /// From blank terms.
    Create(&'a Terms, &'a dyn JobEdit),
    /// It may resume or pause the job as well.
    Change(&'a JobId, &'a dyn JobEdit, Option<bool>),
    Act(&'a JobId, JobAction),
    Delete(&'a JobId),
}

/// The job as the gateway now has it, and what to record beside that.
struct Answer {
    id: JobId,
    theirs: Option<GatewayJob>,
    then: Vec<JobCommand>,
}

fn refused(failure: Failure) -> Error {
    if failure.cause == Cause::Rejected { Refusal::Invalid(failure.message).into() } else { unreached(failure) }
}

fn within_reach(edit: &dyn JobEdit, base: &Terms) -> Result<Terms, Refusal> {
    let terms = edit(base.clone())?.checked()?;
    if terms.schedule != base.schedule {
        terms.first_due(now())?;
    }
    match terms.beyond_gateway(base) {
        Some(field) => Err(Refusal::Invalid(format!("{field}: only a job on Studio's scheduler can set it"))),
        None => Ok(terms),
    }
}

async fn find(gateway: &Gateway, id: &JobId) -> Result<GatewayJob> {
    Ok(gateway.jobs().await.map_err(unreached)?.into_iter().find(|job| job.id() == *id).ok_or_else(Job::not_found)?)
}

impl Studio {
    pub(super) async fn run_errand(&self, origin: &Origin, errand: Errand<'_>) -> Result<Commit> {
        let (_held, answer) = (self.gateway_jobs.lock().await, OnceCell::new());
        let decide = |mut change: Change| async {
            let gateway = self.job_gateway().await?;
            let Answer { id, theirs, then } = answer.get_or_try_init(|| self.ask(&gateway, errand)).await?;
            let mut job = self.job_in(&mut change, id).await?;
            if let Some(theirs) = theirs {
                self.mirror(&mut change, &mut job, &gateway, theirs).await?;
            }
            for command in then {
                change.decide(&mut job, command.clone()).await?;
            }
            Ok::<_, Error>(change)
        };
        let commit = self.store.commit(origin, decide).await?;
        // Only now, as that takes its history with it. If this fails, the watcher does it.
        if let Errand::Act(id, JobAction::Move) = errand
            && let Ok(gateway) = self.job_gateway().await
            && let Err(failure) = gateway.delete_job(id).await
        {
            tracing::warn!("job {id} has moved, and is still at the gateway, paused: {failure}");
        }
        Ok(commit)
    }

    async fn ask(&self, gateway: &Gateway, errand: Errand<'_>) -> Result<Answer> {
        let conflict = |why: &str| Err(Refusal::Conflict(why.into()).into());
        let (theirs, then) = match errand {
            Errand::Create(blank, draft) => (gateway.create_job(&within_reach(draft, blank)?).await, None),
            Errand::Change(id, edit, enabled) => {
                let theirs = find(gateway, id).await?;
                let old = theirs.terms(self.usual_zone().await?).ok_or_else(Job::not_found)?;
                let changed = gateway.change_job(id, &within_reach(edit, &old)?, &old, theirs.sighting().runs).await;
                match enabled.filter(|enabled| changed.is_ok() && *enabled == theirs.is_paused()) {
                    Some(enabled) => (gateway.act_on_job(id, if enabled { "resume" } else { "pause" }).await, None),
                    None => (changed, None),
                }
            }
            Errand::Act(id, JobAction::Pause) => (gateway.act_on_job(id, "pause").await, None),
            Errand::Act(id, JobAction::Resume) => (gateway.act_on_job(id, "resume").await, None),
            Errand::Act(id, JobAction::Run) if find(gateway, id).await?.is_paused() => {
                return conflict("the gateway would resume this job to run it; resume it first, or move it to Studio");
            }
            Errand::Act(id, JobAction::Run) => {
                (gateway.act_on_job(id, "run").await, Some(JobCommand::Note(JobEvent::Triggered {})))
            }
            Errand::Act(_, JobAction::Stop) => return conflict("the gateway cannot stop a job's run"),
            Errand::Act(id, JobAction::Move) => return self.take_over(gateway, id).await,
            Errand::Delete(id) => {
                gateway.delete_job(id).await.map_err(refused)?;
                return Ok(Answer { id: id.clone(), theirs: None, then: vec![JobCommand::Delete] });
            }
        };
        let theirs = theirs.map_err(refused)?;
        Ok(Answer { id: theirs.id(), theirs: Some(theirs), then: then.into_iter().collect() })
    }

    /// It is paused there before it is Studio's, and goes on from the very time that the gateway would have run next.
    async fn take_over(&self, gateway: &Gateway, id: &JobId) -> Result<Answer> {
        let before = find(gateway, id).await?;
        if let Some(field) = before.peculiarity() {
            return Err(Refusal::Conflict(format!(
                "this job uses Hermes's {field}, and would not do the same on Studio's scheduler"
            ))
            .into());
        } else if before.is_running() {
            return Err(Refusal::Conflict(RUNNING.into()).into());
        }
        let terms = before.terms(self.usual_zone().await?).ok_or_else(Job::not_found)?;
        let terms = self.adopted(terms, before.origin().as_deref()).await?;
        let paused = gateway.act_on_job(id, "pause").await.map_err(refused)?;
        if paused.sighting().next.is_some_and(|due| due <= now()) {
            tokio::time::sleep(PICKING_UP).await;
        }
        let theirs = match find(gateway, id).await {
            Ok(theirs) if !theirs.is_running() => theirs,
            other => {
                if !before.is_paused() {
                    gateway.act_on_job(id, "resume").await.map_err(refused)?;
                }
                return Err(other.err().unwrap_or_else(|| Refusal::Conflict(RUNNING.into()).into()));
            }
        };
        let next = theirs.sighting().next;
        let resume = (!before.is_paused()).then_some(JobCommand::Note(JobEvent::Resumed { next }));
        Ok(Answer {
            id: id.clone(),
            theirs: Some(theirs),
            then: resume.into_iter().chain([JobCommand::Move { terms, next }]).collect(),
        })
    }

    /// A gateway job's terms as Studio's. Hermes delivers through its own platforms, and each needs a channel here.
    pub(super) async fn adopted(&self, mut terms: Terms, origin: Option<&str>) -> Result<Terms> {
        let channels = self.projections.read().await?.channels().await?;
        for entry in terms.deliver.iter_mut().filter(|entry| *entry != LOCAL) {
            let wanted = if entry == "origin" { origin.unwrap_or(LOCAL) } else { entry.as_str() }.to_lowercase();
            let (kind, recipient) = wanted.split_once(':').map_or((&*wanted, None), |(kind, to)| (kind, Some(to)));
            let mut fitting: Vec<_> = channels.iter().filter(|channel| channel.answers_to(kind)).collect();
            fitting.retain(|channel| recipient.is_none() || recipient == channel.destination.recipient.as_deref());
            *entry = match fitting[..] {
                _ if kind == LOCAL => LOCAL.to_owned(),
                [only] => only.id.to_string(),
                _ => Err(Refusal::Conflict(format!(
                    "this job delivers to {wanted}, and Studio has {} such channels; set up one, or change where the job delivers",
                    fitting.len()
                )))?,
            };
        }
        let unlike = |why| Refusal::Conflict(format!("Studio's scheduler would not do the same; change its {why}"));
        Schedule::parse(&terms.schedule.written(terms.zone()), terms.zone(), now()).map_err(unlike)?;
        self.worker_for(&terms).await?;
        Ok(terms.checked()?)
    }
}
