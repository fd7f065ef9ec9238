//! Storing what reaches a trigger, and acting on it.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use studio_domain::history::redaction::{REDACTION_MARKER, RedactionEventType};
use studio_domain::triggers::payload::Payload;
use studio_domain::triggers::trigger::{MAX_PER_MINUTE, Trigger};
use studio_domain::triggers::trigger_delivery::{
    Arrival, DeclineCause, TriggerDelivery, TriggerDeliveryCommand, TriggerDeliveryEvent, TriggerDeliveryEventType,
};
use studio_domain::{Actor, CommandError, Event, Millis, Problem, TriggerDeliveryId, TriggerId, problem};
use studio_projections::triggers::trigger_deliveries::TriggerDeliveryRow;
use studio_projections::triggers::trigger_list::TriggerRow;
use studio_projections::{Page, Reader};
use studio_store::{Change, CommandOrigin, Commit, Entry, now};

use super::{commands, event_payload, work};
use crate::{Context, Error, Principal, Result};

const MINUTE: Duration = Duration::from_secs(60);
/// Past this many deliveries in a minute, a trigger's further ones are not even stored.
const MAX_STORED_A_MINUTE: i64 = 2 * MAX_PER_MINUTE as i64;

/// What a trigger has done in the last minute.
pub(super) struct Recent {
    pub started: u32,
    pub is_flooded: bool,
}

impl Recent {
    pub async fn of(reader: &Reader<'_>, trigger: &TriggerId) -> Result<Self> {
        // A time ahead of the clock was recorded before the clock was set back.
        let is_recent = |at: Millis| at.until(now()) < MINUTE && now().until(at) < MINUTE;
        let rows = reader.trigger_deliveries(trigger, Page::last(MAX_STORED_A_MINUTE)).await?;
        let started = rows.iter().flat_map(|row| &row.started).filter(|(_, at)| is_recent(*at)).count() as u32;
        Ok(Self {
            started,
            is_flooded: rows.iter().filter(|row| is_recent(row.at)).count() as i64 >= MAX_STORED_A_MINUTE,
        })
    }
}

/// `key` tells one delivery to this trigger from another.
pub(super) fn id_for(trigger: &TriggerId, key: &str) -> TriggerDeliveryId {
    TriggerDeliveryId::new(&studio_host::digest(format!("{trigger}/{key}").as_bytes())[..32])
}

/// One more than the depth of the nearest delivery among the causes.
async fn depth_after(ctx: &Context, cause: &Arc<Entry>) -> Result<u32> {
    let reader = ctx.read().await?.without_timeout();
    for entry in reader.causes(cause.clone()).await? {
        match entry.event() {
            Ok(Event::TriggerDelivery(TriggerDeliveryEvent::Received { depth, .. })) => return Ok(depth + 1),
            // A person or a sender has begun this chain anew.
            Ok(Event::TriggerDelivery(TriggerDeliveryEvent::Repeated { .. })) => return Ok(2),
            _ => {}
        }
    }
    Ok(1)
}

/// Stores a delivery unless it is a repeat, and acts on it. Returns whether it was new. `ctx` is the system's.
pub(super) async fn deliver(
    ctx: &Context,
    trigger: &TriggerRow,
    id: &TriggerDeliveryId,
    arrival: Arrival,
    cause: Option<&Arc<Entry>>,
) -> Result<bool> {
    let (origin, depth) = match cause {
        Some(cause) => (
            CommandOrigin::caused_by(Actor::trigger(), &cause.metadata.correlation_id, cause.position),
            depth_after(ctx, cause).await?,
        ),
        None => (CommandOrigin::new(Actor::trigger()), 1),
    };
    let receive = TriggerDeliveryCommand::Receive { trigger: trigger.id.clone(), arrival, depth };
    let commit = ctx.store().execute(&origin.on_behalf_of(&trigger.user), TriggerDelivery::stream(id), receive).await?;
    act_on(ctx, id).await?;
    Ok(!commit.entries.is_empty())
}

/// `None` if it has been erased, or if it is an event that `ctx` may not see.
async fn payload_of(ctx: &Context, arrival: &Arrival) -> Result<Option<Payload>> {
    Ok(match arrival {
        Arrival::Request { event, body, .. } => {
            serde_json::from_str(body).ok().map(|body| Payload::new(event.as_deref(), body))
        }
        Arrival::Event { position, .. } => match ctx.log().entry(*position).await? {
            Some(entry) => Some(event_payload::describe(ctx, &entry).await?.into_payload()),
            None => None,
        },
        Arrival::File { path, size } => (path != REDACTION_MARKER).then(|| file_payload(path, *size)),
    })
}

pub(super) fn file_payload(path: &str, size: u64) -> Payload {
    Payload::new(None, json!({ "path": path, "name": path.rsplit('/').next(), "size": size }))
}

/// Starts the work of a pending delivery, or records why not. `ctx` is the system's.
pub(super) async fn act_on(ctx: &Context, id: &TriggerDeliveryId) -> Result<()> {
    let reader = ctx.read().await?.without_timeout();
    let Some(row) = reader.get::<TriggerDeliveryRow>(id.as_str()).await?.filter(|row| row.is_pending) else {
        return Ok(());
    };
    let origin = CommandOrigin::caused_by(Actor::trigger(), &row.correlation_id, row.position);
    let why = match Box::pin(try_to_start(ctx, &row, origin.clone())).await {
        Err(Error::Refused(why)) => why.into_problem(),
        Err(Error::Overloaded(why)) => why,
        outcome => return outcome,
    };
    let decline = TriggerDeliveryCommand::Decline(DeclineCause::Failed, why);
    Ok(ctx.store().execute(&origin, TriggerDelivery::stream(id), decline).await.map(drop)?)
}

async fn try_to_start(ctx: &Context, row: &TriggerDeliveryRow, origin: CommandOrigin) -> Result<()> {
    let trigger = ctx.read().await?.without_timeout().trigger(&row.trigger).await?.ok_or_else(Trigger::not_found)?;
    let theirs = work::workers_context(ctx, &trigger).await?;
    let theirs = &theirs.ok_or(CommandError::Forbidden(problem::trigger_owner_lost_rights()))?;
    let decide = |mut change: Change| async {
        let reader = ctx.read().await?.without_timeout();
        // A trigger that has just been changed may be someone else's. The delivery then stays pending, and is tried anew.
        if reader.trigger(&row.trigger).await?.as_ref() != Some(&trigger) {
            return Ok(change);
        }
        // The prompt must not bring back what is being removed from the payload.
        change.expect_at_most(0, RedactionEventType::Redacted, reader.position);
        // The delivery is Studio's own record, whoever the work is for.
        let mut delivery = ctx.store().load(TriggerDelivery::stream(&row.id)).await?;
        change.expect(&delivery);
        let Some(arrival) = delivery.arrival.as_ref().filter(|_| delivery.is_pending) else { return Ok(change) };
        let payload = payload_of(theirs, arrival).await?.ok_or_else(payload_gone)?;
        let started = Recent::of(&reader, &trigger.id).await?.started;
        if let Some((cause, why)) = delivery.objection(&trigger.spec, &payload, started) {
            change.decide(&mut delivery, TriggerDeliveryCommand::Decline(cause, why)).await?;
            return Ok(change);
        }
        let room = i64::from(trigger.spec.per_minute.saturating_sub(started).max(1));
        change.expect_at_most(room - 1, TriggerDeliveryEventType::Started, reader.position);
        let (mut change, work) = work::start(theirs, change, &trigger.spec, &payload).await?;
        change.decide(&mut delivery, TriggerDeliveryCommand::Start(work)).await?;
        Ok::<_, Error>(change)
    };
    theirs.store().commit(&origin.on_behalf_of(&theirs.person().id), decide).await.map(drop)
}

fn payload_gone() -> CommandError {
    CommandError::Conflict(problem::delivery_payload_gone())
}

/// The delivery, and its payload if that can still be read.
pub async fn find(
    ctx: &Context,
    reader: &Reader<'_>,
    id: &TriggerDeliveryId,
) -> Result<(TriggerDeliveryRow, Option<Value>)> {
    let row = reader.get::<TriggerDeliveryRow>(id.as_str()).await?.ok_or_else(TriggerDelivery::not_found)?;
    let delivery = ctx.store().load(TriggerDelivery::stream(id)).await?;
    let payload = payload_of(ctx, delivery.arrival.as_ref().ok_or_else(TriggerDelivery::not_found)?).await?;
    Ok((row, payload.map(|payload| payload.body)))
}

/// Puts a delivery to its trigger as that is now.
pub async fn send_again(ctx: &Context, origin: &CommandOrigin, id: &TriggerDeliveryId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let reader = ctx.read().await?;
        let (row, payload) = find(ctx, &reader, id).await?;
        let trigger = reader.trigger(&row.trigger).await?.ok_or_else(Trigger::not_found)?;
        commands::require_own_or_admin(ctx, &trigger)?;
        commands::require_scopes(ctx, &trigger.spec)?;
        payload.ok_or_else(payload_gone)?;
        change.execute(TriggerDelivery::stream(id), TriggerDeliveryCommand::SendAgain).await?;
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    act_on(&ctx.acting_as(Principal::System), id).await?;
    Ok(commit)
}

/// The error for a sender whose delivery has started nothing, if it may try again.
pub(super) fn refusal_of(row: &TriggerDeliveryRow) -> Option<Error> {
    let (cause, reason) = row.declined.as_ref().filter(|_| row.started.is_empty())?;
    match cause {
        DeclineCause::RateLimited => Some(Error::Overloaded(Problem::from_text(reason))),
        DeclineCause::Paused | DeclineCause::Failed => Some(CommandError::Conflict(Problem::from_text(reason)).into()),
        DeclineCause::Filtered | DeclineCause::TooDeep => None,
    }
}
