//! A request to a trigger's address. It needs no login, because it proves that its sender has the trigger's secret.

use serde_json::Value;
use studio_domain::triggers::trigger::{Trigger, TriggerSource};
use studio_domain::triggers::trigger_delivery::{Arrival, TriggerDelivery};
use studio_domain::{CommandError, Problem, TriggerId, problem};
pub use studio_messaging::signature::SignedRequest;
use studio_projections::triggers::trigger_deliveries::TriggerDeliveryRow;
use studio_projections::triggers::trigger_list::TriggerRow;
use studio_store::new_id;

use super::deliveries::{self, Recent};
use crate::{Context, Error, Result};

const MAX_HEADER: usize = 200;

pub struct Received {
    pub delivery: TriggerDeliveryRow,
    /// Its delivery id had been seen before, so it has started nothing.
    pub is_repeat: bool,
}

/// The inner error does not tell a trigger that does not exist from a wrong secret. `ctx` is the system's.
pub async fn authenticate(
    ctx: &Context,
    id: &TriggerId,
    request: &SignedRequest<'_>,
) -> Result<Result<TriggerRow, Problem>> {
    if !request.has_proof() {
        return Ok(Err(problem::trigger_proof_missing()));
    }
    let secret = ctx.store().secret(&Trigger::secret_id(id)).await?;
    let trigger = match secret {
        Some(secret) if request.is_from_holder_of(&secret) => ctx.read().await?.trigger(id).await?,
        _ => None,
    };
    Ok(trigger.filter(|row| row.spec.source == TriggerSource::Request).ok_or_else(problem::trigger_proof_wrong))
}

/// GitHub sends a form with the JSON in its field `payload`, unless it is told otherwise. `curl -d` calls JSON a form, so
/// the type that a request names is no guide.
fn json_in(body: &[u8]) -> Result<Value, CommandError> {
    let parsed = match body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii() {
        [] => serde_json::from_str("{}"),
        form if form.starts_with(b"payload=") => {
            serde_json::from_str(&url::form_urlencoded::parse(form).next().unwrap_or_default().1)
        }
        json => serde_json::from_slice(json),
    };
    parsed.map_err(|error| CommandError::Invalid(problem::body_not_json(error)))
}

pub async fn receive(ctx: &Context, trigger: &TriggerRow, request: &SignedRequest<'_>) -> Result<Received> {
    let shortened = |header: &str| format!("{header:.MAX_HEADER$}");
    let arrival = Arrival::Request {
        sender_id: request.delivery_id().map(shortened),
        event: request.event_name().map(shortened),
        body: json_in(request.body)?.to_string(),
    };
    if Recent::of(&ctx.read().await?, &trigger.id).await?.is_flooded {
        return Err(Error::Overloaded(problem::trigger_rate_limited(trigger.spec.per_minute)));
    }
    let id = deliveries::id_for(&trigger.id, &request.delivery_id().map_or_else(new_id, |id| format!("request/{id}")));
    let is_new = deliveries::deliver(ctx, trigger, &id, arrival, None).await?;
    let delivery = ctx.read().await?.get::<TriggerDeliveryRow>(id.as_str()).await?;
    let delivery = delivery.ok_or_else(TriggerDelivery::not_found)?;
    deliveries::refusal_of(&delivery).map_or(Ok(Received { delivery, is_repeat: !is_new }), Err)
}
