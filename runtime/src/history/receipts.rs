//! Signed excerpts of the log, which anyone can check with only the instance's public key.

use std::collections::BTreeMap;

use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};
use studio_domain::approvals::approval::Approval;
use studio_domain::backends::settings::Secret;
use studio_domain::chat::output::OutputEventType;
use studio_domain::chat::run::{Run, RunEvent};
use studio_domain::{
    Actor, Aggregate, ApprovalId, CommandError, Event, EventType, Millis, Position, RunId, StoredEvent, problem,
};
use studio_projections::approvals::requests::ApprovalRow;
use studio_projections::chat::runs::RunRow;
use studio_store::{ChainedEvent, Filter, Metadata, now};

use crate::access::instance_keys;
use crate::{Context, Error, Result};

const FORMAT: &str = "hermes-studio-receipt-1";
const MAX_MEGABYTES: usize = 64;
const PAGE_ROWS: i64 = 200;
/// Any role can ask for a receipt, so these checks take turns.
static WHOLE_LOG_CHECK: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum ReceiptSubject {
    /// The head alone.
    Head,
    Approval(ApprovalId),
    Turn(RunId),
    /// From the first time up to the second: the events that the person who asked for it may see.
    Period(Millis, Millis),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Statement {
    format: String,
    pub instance: String,
    pub signed_at: Millis,
    pub head: Position,
    pub head_hash: String,
    pub subject: ReceiptSubject,
    /// The names that the events' actors had when it was signed.
    pub people: BTreeMap<Actor, String>,
    pub events: Vec<ChainedEvent>,
    /// The positions of those whose payloads have been erased or redacted.
    pub erased: Vec<Position>,
}

/// The signature is over the statement as compact JSON, so a file that has been reformatted still holds.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Receipt {
    pub statement: Statement,
    /// It says which key to look for. A check must get the key from somewhere that it trusts.
    pub public_key: String,
    signature: String,
}

async fn signing_key(ctx: &Context) -> Result<Ed25519KeyPair> {
    let seed =
        instance_keys::read_or_create(ctx, Secret::SigningKey, || Ok(hex::encode(rand::random::<[u8; 32]>()))).await?;
    let key = hex::decode(seed).ok().and_then(|seed| Ed25519KeyPair::from_seed_unchecked(&seed).ok());
    key.ok_or_else(|| Error::Internal("the signing key is malformed".into()))
}

/// An Ed25519 key, in hex.
pub async fn public_key(ctx: &Context) -> Result<String> {
    Ok(hex::encode(signing_key(ctx).await?.public_key()))
}

/// The filter for a subject's events. The pieces of messages are left out, because each message ends with its whole text.
async fn filter_for(ctx: &Context, subject: &ReceiptSubject) -> Result<Filter> {
    let reader = ctx.read().await?;
    let is_whole = |name: &&str| !matches!(EventType(name), OutputEventType::Delta | OutputEventType::Reasoned);
    let event_types = Event::types().map(|(_, kind)| kind.name).filter(is_whole).map(str::to_owned).collect();
    let all = Filter { until: Some(reader.position), event_types, ..Filter::default() };
    Ok(match subject {
        ReceiptSubject::Head => Filter { after: reader.position, ..all },
        ReceiptSubject::Approval(id) => {
            let row = reader.get::<ApprovalRow>(id.as_str()).await?.ok_or_else(Approval::not_found)?;
            let event_types = RunEvent::TYPES
                .iter()
                .map(|kind| kind.name.to_owned())
                .filter(|name| name.starts_with("approval."))
                .collect();
            Filter { stream_type: Some(Run::TYPE.into()), stream_id: Some(row.run_id.to_string()), event_types, ..all }
        }
        ReceiptSubject::Turn(id) => {
            let run = reader.get::<RunRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
            Filter { subject: Some(run.session_key), stream_id: Some(id.to_string()), ..all }
        }
        ReceiptSubject::Period(since, until) => {
            let after = ctx.store().position_at(Millis(since.0.saturating_sub(1))).await?;
            let until = Some(ctx.store().position_at(*until).await?.min(reader.position));
            reader.narrowed(Filter { after, until, ..all }).await?
        }
    })
}

pub async fn issue(ctx: &Context, subject: ReceiptSubject) -> Result<Receipt> {
    let key = signing_key(ctx).await?;
    let mut filter = filter_for(ctx, &subject).await?;
    let (mut events, mut bytes) = (Vec::new(), 0);
    loop {
        let page = ctx.store().excerpt(&filter, PAGE_ROWS).await?;
        let Some(last) = page.last() else { break };
        filter.after = last.position();
        bytes += page
            .iter()
            .map(|event| size_of::<ChainedEvent>() + event.payload().len() + event.metadata().len())
            .sum::<usize>();
        if bytes > MAX_MEGABYTES << 20 {
            return Err(CommandError::Invalid(problem::receipt_too_large(MAX_MEGABYTES)).into());
        }
        events.extend(page);
    }
    if let ReceiptSubject::Approval(id) = &subject {
        let is_its = |event: &ChainedEvent| {
            serde_json::from_str::<serde_json::Value>(event.payload()).is_ok_and(|it| it["approvalId"] == id.as_str())
        };
        events.retain(is_its);
    }
    let erased = vouched_replacements(ctx, &events).await?;
    let actors = events.iter().filter_map(|event| Some(serde_json::from_str::<Metadata>(event.metadata()).ok()?.actor));
    let actors: BTreeMap<_, _> = actors.filter_map(|actor| Some((actor.clone(), actor.user_id()?))).collect();
    let names = ctx.read().await?.names_of(actors.values().cloned().collect::<Vec<_>>()).await?;
    let head = ctx.store().head().await?;
    let statement = Statement {
        format: FORMAT.into(),
        instance: ctx.store().instance_id().await?,
        signed_at: now(),
        head,
        head_hash: ctx.store().hash_at(head).await?.unwrap_or_default(),
        subject,
        people: actors.into_iter().filter_map(|(actor, user)| Some((actor, names.get(&user)?.clone()))).collect(),
        events,
        erased,
    };
    let signed = serde_json::to_vec(&statement).map_err(|error| Error::Internal(error.to_string()))?;
    Ok(Receipt { statement, public_key: hex::encode(key.public_key()), signature: hex::encode(key.sign(&signed)) })
}

/// The events whose payloads an erasure has replaced. Studio does not sign an event that was changed in any other way.
async fn vouched_replacements(ctx: &Context, events: &[ChainedEvent]) -> Result<Vec<Position>> {
    let replaced: Vec<_> =
        events.iter().filter(|event| !event.has_original_payload()).map(ChainedEvent::position).collect();
    let mut bad = events.iter().find(|event| !event.has_right_hash()).map(ChainedEvent::position);
    if bad.is_none() && !replaced.is_empty() {
        let _alone = WHOLE_LOG_CHECK.lock().await;
        bad = ctx.store().verify(drop).await?.first_bad;
    }
    bad.map_or(Ok(replaced), |position| Err(CommandError::Conflict(problem::log_altered(position)).into()))
}

impl Receipt {
    /// The error says what is wrong.
    pub fn check(&self, public_key: &str) -> Result<(), String> {
        let key =
            hex::decode(public_key.trim()).ok().filter(|key| key.len() == 32).ok_or("the key must be 64 hex digits")?;
        if self.statement.format != FORMAT {
            return Err(format!("this release cannot check the format {:.60}", self.statement.format));
        } else if !self.public_key.eq_ignore_ascii_case(public_key.trim()) {
            return Err("the receipt was signed with another key".into());
        }
        let is_altered = |event: &&ChainedEvent| {
            !event.has_right_hash()
                || !(event.has_original_payload() || self.statement.erased.contains(&event.position()))
        };
        if let Some(event) = self.statement.events.iter().find(is_altered) {
            return Err(format!("event {} has been altered", event.position()));
        }
        let signed = serde_json::to_vec(&self.statement).map_err(|error| error.to_string())?;
        let signature = hex::decode(&self.signature).unwrap_or_default();
        UnparsedPublicKey::new(&ED25519, key)
            .verify(&signed, &signature)
            .map_err(|_| "the receipt has been altered since it was signed".into())
    }
}
