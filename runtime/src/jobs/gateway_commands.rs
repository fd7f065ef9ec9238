//! Commands on jobs that the gateway runs. The gateway is asked first, and its answer is what is recorded.

use std::time::Duration;

use studio_agents::{Gateway, GatewayJob};
use studio_domain::chat::run::{Failure, FailureCause};
use studio_domain::jobs::job::{Job, JobCommand, JobEvent, JobSpec, LOCAL_CHANNEL, Schedule};
use studio_domain::{CommandError, JobId, Problem, problem};
use studio_store::{Change, CommandOrigin, Commit, now};
use tokio::sync::OnceCell;

use super::commands::{self, JobAction, JobEdit};
use super::gateway_sync::{self, unavailable};
use super::runner;
use crate::{Context, Error, Result};

/// The gateway starts a job within this time of finding it due.
const GATEWAY_START_DELAY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(super) enum GatewayJobCommand<'a> {
    /// A blank spec, and the edit that fills it in.
    Create(&'a JobSpec, &'a dyn JobEdit),
    /// The last field, if set, also resumes or pauses the job.
    Change(&'a JobId, &'a dyn JobEdit, Option<bool>),
    Act(&'a JobId, JobAction),
    Delete(&'a JobId),
}

/// The job as the gateway now has it, and further commands to record after that.
struct GatewayJobReply {
    id: JobId,
    gateway_job: Option<GatewayJob>,
    commands: Vec<JobCommand>,
}

fn refusal_or_unavailable(failure: Failure) -> Error {
    if failure.cause == FailureCause::Rejected {
        CommandError::Invalid(Problem::from_text(failure.message)).into()
    } else {
        unavailable(failure)
    }
}

fn spec_for_gateway(edit: &dyn JobEdit, base: &JobSpec) -> Result<JobSpec, CommandError> {
    let spec = edit(base.clone())?.validated()?;
    if spec.schedule != base.schedule {
        spec.first_due(now())?;
    }
    match spec.unsupported_at_gateway(base) {
        Some(field) => Err(CommandError::Invalid(problem::only_for_studio_jobs().about(field))),
        None => Ok(spec),
    }
}

async fn find(gateway: &Gateway, id: &JobId) -> Result<GatewayJob> {
    Ok(gateway.jobs().await.map_err(unavailable)?.into_iter().find(|job| job.id() == *id).ok_or_else(Job::not_found)?)
}

pub(super) async fn run_command(
    ctx: &Context,
    origin: &CommandOrigin,
    job_command: GatewayJobCommand<'_>,
) -> Result<Commit> {
    // The gateway is told before anything is appended, so the check of the events would come too late.
    if !ctx.person().role.is_admin() {
        return Err(CommandError::Forbidden(problem::job_for_admins()).into());
    }
    let _held = ctx.state().gateway_jobs.lock().await;
    let answer = OnceCell::new();
    let decide = |mut change: Change| async {
        let gateway = gateway_sync::job_gateway(ctx).await?;
        let GatewayJobReply { id, gateway_job, commands: follow_ups } =
            answer.get_or_try_init(|| send_to_gateway(ctx, &gateway, job_command)).await?;
        let mut job = commands::load_job(ctx, &mut change, id).await?;
        if let Some(gateway_job) = gateway_job {
            gateway_sync::sync_job(ctx, &mut change, &mut job, &gateway, gateway_job).await?;
        }
        for command in follow_ups {
            change.decide(&mut job, command.clone()).await?;
        }
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    // A moved job is deleted at the gateway only after the commit, because its history there is deleted with it. If
    // this fails, the gateway sync deletes it later.
    if let GatewayJobCommand::Act(id, JobAction::Move) = job_command
        && let Ok(gateway) = gateway_sync::job_gateway(ctx).await
        && let Err(failure) = gateway.delete_job(id).await
    {
        tracing::warn!("job {id} has moved, and is still at the gateway, paused: {failure}");
    }
    Ok(commit)
}

async fn send_to_gateway(
    ctx: &Context,
    gateway: &Gateway,
    job_command: GatewayJobCommand<'_>,
) -> Result<GatewayJobReply> {
    let (gateway_job, follow_up) = match job_command {
        GatewayJobCommand::Create(blank, draft) => (gateway.create_job(&spec_for_gateway(draft, blank)?).await, None),
        GatewayJobCommand::Change(id, edit, enabled) => {
            let gateway_job = find(gateway, id).await?;
            let old = gateway_job.spec(commands::default_zone(ctx).await?).ok_or_else(Job::not_found)?;
            let changed =
                gateway.change_job(id, &spec_for_gateway(edit, &old)?, &old, gateway_job.observed().runs).await;
            match enabled.filter(|enabled| changed.is_ok() && *enabled == gateway_job.is_paused()) {
                Some(enabled) => (gateway.act_on_job(id, if enabled { "resume" } else { "pause" }).await, None),
                None => (changed, None),
            }
        }
        GatewayJobCommand::Act(id, JobAction::Pause) => (gateway.act_on_job(id, "pause").await, None),
        GatewayJobCommand::Act(id, JobAction::Resume) => (gateway.act_on_job(id, "resume").await, None),
        GatewayJobCommand::Act(id, JobAction::Run) if find(gateway, id).await?.is_paused() => {
            return Err(CommandError::Conflict(problem::job_paused_at_gateway()).into());
        }
        GatewayJobCommand::Act(id, JobAction::Run) => {
            (gateway.act_on_job(id, "run").await, Some(JobCommand::Record(JobEvent::Triggered {})))
        }
        GatewayJobCommand::Act(_, JobAction::Stop) => {
            return Err(CommandError::Conflict(problem::gateway_cannot_stop_job()).into());
        }
        GatewayJobCommand::Act(id, JobAction::Move) => return take_over(ctx, gateway, id).await,
        GatewayJobCommand::Delete(id) => {
            gateway.delete_job(id).await.map_err(refusal_or_unavailable)?;
            return Ok(GatewayJobReply { id: id.clone(), gateway_job: None, commands: vec![JobCommand::Delete] });
        }
    };
    let gateway_job = gateway_job.map_err(refusal_or_unavailable)?;
    Ok(GatewayJobReply {
        id: gateway_job.id(),
        gateway_job: Some(gateway_job),
        commands: follow_up.into_iter().collect(),
    })
}

/// Moves a job to Studio's scheduler. The job is paused at the gateway first, and next runs at exactly the time when
/// the gateway would have run it.
async fn take_over(ctx: &Context, gateway: &Gateway, id: &JobId) -> Result<GatewayJobReply> {
    let before = find(gateway, id).await?;
    if let Some(field) = before.unsupported_setting() {
        return Err(CommandError::Conflict(problem::job_uses_hermes_feature(field)).into());
    } else if before.is_running() {
        return Err(CommandError::Conflict(problem::job_running_at_gateway()).into());
    }
    let spec = before.spec(commands::default_zone(ctx).await?).ok_or_else(Job::not_found)?;
    let spec = spec_for_studio(ctx, spec, before.origin().as_deref()).await?;
    let paused = gateway.act_on_job(id, "pause").await.map_err(refusal_or_unavailable)?;
    if paused.observed().next.is_some_and(|due| due <= now()) {
        tokio::time::sleep(GATEWAY_START_DELAY).await;
    }
    let gateway_job = match find(gateway, id).await {
        Ok(gateway_job) if !gateway_job.is_running() => gateway_job,
        other => {
            if !before.is_paused() {
                gateway.act_on_job(id, "resume").await.map_err(refusal_or_unavailable)?;
            }
            return Err(other
                .err()
                .unwrap_or_else(|| CommandError::Conflict(problem::job_running_at_gateway()).into()));
        }
    };
    let next = gateway_job.observed().next;
    let resume = (!before.is_paused()).then_some(JobCommand::Record(JobEvent::Resumed { next }));
    Ok(GatewayJobReply {
        id: id.clone(),
        gateway_job: Some(gateway_job),
        commands: resume.into_iter().chain([JobCommand::Move { spec, next }]).collect(),
    })
}

/// Converts a gateway job's spec for Studio's scheduler. Hermes delivers through its own platforms, so each of those
/// must match one channel here.
pub(super) async fn spec_for_studio(ctx: &Context, mut spec: JobSpec, origin: Option<&str>) -> Result<JobSpec> {
    let channels = ctx.read().await?.channels().await?;
    for entry in spec.deliver.iter_mut().filter(|entry| *entry != LOCAL_CHANNEL) {
        let wanted = if entry == "origin" { origin.unwrap_or(LOCAL_CHANNEL) } else { entry.as_str() }.to_lowercase();
        let (kind, recipient) = wanted.split_once(':').map_or((&*wanted, None), |(kind, to)| (kind, Some(to)));
        let mut matching: Vec<_> = channels.iter().filter(|channel| channel.matches_entry(kind)).collect();
        matching.retain(|channel| recipient.is_none() || recipient == channel.destination.recipient.as_deref());
        *entry = match matching[..] {
            _ if kind == LOCAL_CHANNEL => LOCAL_CHANNEL.to_owned(),
            [only] => only.id.to_string(),
            _ => return Err(CommandError::Conflict(problem::job_channel_unclear(&wanted, matching.len())).into()),
        };
    }
    let would_differ = |why| CommandError::Conflict(problem::job_would_differ(&why));
    Schedule::parse(&spec.schedule.to_text(spec.zone()), spec.zone(), now()).map_err(would_differ)?;
    runner::resolve_target(ctx, &spec).await?;
    Ok(spec.validated()?)
}
