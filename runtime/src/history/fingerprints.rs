//! Finding a redacted text in what Studio does not store, such as a browser's drafts, without keeping that text.
//!
//! A fingerprint can confirm a guess at the text. So it is kept among the secrets, in no event, and only for a while.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use studio_domain::access::visibility::Resource;
use studio_domain::chat::session::Session;
use studio_domain::chat::session::SessionEventType;
use studio_domain::hermes::host_events::{Host, HostEvent};
use studio_domain::history::redaction::{Redaction, RedactionEvent, RedactionEventType};
use studio_domain::teams::dispatch::Dispatch;
use studio_domain::teams::task::Task;
use studio_domain::{Actor, Aggregate, Event, Millis, Position};
use studio_store::{Change, CommandOrigin, Entry, Filter, new_id, now};

use crate::effects::run_blocking;
use crate::{Context, Error, Result};

const SECRET_ID: &str = "fingerprints";
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const EXPIRY_INTERVAL: Duration = Duration::from_secs(600);
/// The rolling hash has to be cheap. A prime modulus keeps regular texts from all hashing alike.
const MODULUS: u64 = (1 << 31) - 1;

#[derive(Serialize, Deserialize)]
struct Fingerprint {
    /// In bytes.
    length: usize,
    /// The base of the rolling hash, which is also the salt of `hash`.
    base: u64,
    /// The low bits of the rolling hash. Only where these match is the costly `hash` computed.
    sieve: u16,
    hash: String,
}

fn roll_hash(hash: u64, base: u64, byte: u8) -> u64 {
    (hash * (base % MODULUS) + u64::from(byte)) % MODULUS
}

fn salted_hash(base: u64, text: &str) -> String {
    studio_host::digest(format!("{base} {text}").as_bytes())
}

impl Fingerprint {
    fn new(text: &str, base: u64) -> Self {
        let sieve = text.bytes().fold(0, |hash, byte| roll_hash(hash, base, byte)) as u16;
        Self { length: text.len(), base, sieve, hash: salted_hash(base, text) }
    }

    /// Finds the fingerprinted text in `text`.
    fn find_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        let bytes = text.as_bytes();
        let mut hash = 0;
        let weight = (0..self.length).fold(1, |weight, _| roll_hash(weight, self.base, 0));
        bytes.iter().enumerate().find_map(|(last, byte)| {
            let leaving = last.checked_sub(self.length).map_or(0, |at| u64::from(bytes[at]) * weight % MODULUS);
            hash = (roll_hash(hash, self.base, *byte) + MODULUS - leaving) % MODULUS;
            let start = (last + 1).checked_sub(self.length).filter(|_| hash as u16 == self.sieve)?;
            text.get(start..=last).filter(|found| salted_hash(self.base, found) == self.hash)
        })
    }
}

/// The fingerprints that one redaction left.
#[derive(Serialize, Deserialize)]
struct RedactionFingerprints {
    /// The position of the previous removal. The redaction's own is not known until it is appended.
    follows: Position,
    at: Millis,
    spellings: Vec<Fingerprint>,
}

/// What has been removed from the log since some position.
#[derive(Default)]
pub struct Removals {
    /// The position of the latest removal in the whole log.
    pub latest: Position,
    /// The redacted texts that occur in the caller's texts.
    pub found: Vec<String>,
    /// The sessions and dispatches that were erased, and the cards that were erased with them.
    pub erased: BTreeSet<String>,
    /// The time of the last redaction that has no fingerprint, and so could not be looked for.
    pub unknown_until: Option<Millis>,
}

fn removals_after(after: Position) -> Filter {
    Filter { after, event_types: vec![RedactionEventType::Redacted.into()], ..Filter::default() }
}

fn save_fingerprints(change: &mut Change, records: &[RedactionFingerprints]) -> Result<()> {
    Ok(change
        .set_secret(SECRET_ID, (!records.is_empty()).then(|| serde_json::json!(records).to_string()).as_deref())?)
}

async fn load_fingerprints(ctx: &Context) -> Result<Vec<RedactionFingerprints>> {
    let kept = match ctx.store().secret(SECRET_ID).await {
        // Fingerprints whose key is lost count as expired, because nobody could enter them again.
        Ok(None) | Err(studio_store::Error::UnreadableSecret(_)) => return Ok(Vec::new()),
        Ok(Some(kept)) => kept,
        Err(error) => return Err(error.into()),
    };
    serde_json::from_str(&kept).map_err(|error| Error::Internal(format!("the fingerprints are damaged: {error}")))
}

async fn latest_removal(ctx: &Context) -> Result<Position> {
    let newest = Filter { newest_first: true, ..removals_after(Position::START) };
    Ok(ctx.store().read(&newest, 1).await?.first().map(|entry| entry.position).unwrap_or_default())
}

/// Adds the fingerprints of `text` to the change that redacts it. That change extends the stream of redactions, so no
/// other redaction can come in between.
pub(crate) async fn store_fingerprint(ctx: &Context, mut change: Change, text: &str) -> Result<Change> {
    let text = text.trim();
    let mut records = load_fingerprints(ctx).await?;
    // The text is looked for as it is, and as it would be written inside SQL's quotes.
    let mut spellings = vec![text.to_owned(), text.replace('\'', "''")];
    spellings.dedup();
    let spellings = spellings.iter().map(|spelling| Fingerprint::new(spelling, rand::random())).collect();
    records.push(RedactionFingerprints { follows: latest_removal(ctx).await?, at: now(), spellings });
    save_fingerprints(&mut change, &records)?;
    Ok(change)
}

/// The earlier redactions of this text, as far back as fingerprints are kept.
pub(crate) async fn earlier_redactions_of(ctx: &Context, text: &str) -> Result<Vec<Arc<Entry>>> {
    let mut redactions = Vec::new();
    for record in load_fingerprints(ctx).await? {
        if record.spellings.iter().any(|fingerprint| fingerprint.find_in(text) == Some(text.trim())) {
            redactions.extend(ctx.store().read(&removals_after(record.follows), 1).await?);
        }
    }
    Ok(redactions)
}

/// What has been removed since `after`, which is the position of a removal or the start of the log.
/// Without `after`, only the position of the latest removal is returned.
pub async fn find_removals(ctx: &Context, after: Option<Position>, texts: Vec<String>) -> Result<Removals> {
    let latest = latest_removal(ctx).await?;
    let Some(after) = after else { return Ok(Removals { latest, ..Removals::default() }) };
    let entries = ctx.store().read(&Filter { until: Some(latest), ..removals_after(after) }, usize::MAX).await?;
    let mut records = load_fingerprints(ctx).await?;
    let mut removals = Removals { latest, ..Removals::default() };
    let mut previous = after;
    records.retain(|record| record.follows >= after);
    for entry in entries {
        let Event::Redaction(RedactionEvent::Redacted { session_key, dispatch, requests_before, .. }) =
            entry.event()?
        else {
            continue;
        };
        if let Some(dispatch) = dispatch {
            removals.erased.insert(dispatch.to_string());
            let changed = ctx.store().replaced_by(&entry).await?;
            let cards = changed.iter().filter(|entry| entry.stream_type == Task::TYPE);
            removals.erased.extend(cards.map(|entry| entry.stream_id.clone()));
        } else if let Some(session) = session_key {
            removals.erased.insert(session.to_string());
        } else if requests_before.is_none() && records.iter().all(|record| record.follows != previous) {
            removals.unknown_until = Some(entry.recorded_at);
        }
        previous = entry.position;
    }
    // A removal names one session, and may have taken others with it.
    let sessions = Filter { after, event_types: vec![SessionEventType::Erased.into()], ..Filter::default() };
    removals.erased.extend(ctx.store().read(&sessions, usize::MAX).await?.iter().map(|entry| entry.stream_id.clone()));
    if ctx.is_restricted() {
        let kinds = [Session::TYPE, Dispatch::TYPE, Task::TYPE];
        let resources: Vec<_> =
            removals.erased.iter().flat_map(|id| kinds.map(|kind| Resource::new(kind, id))).collect();
        let visible =
            ctx.read().await?.access_to_all(&resources).await?.into_iter().filter(|(_, access)| access.is_some());
        removals.erased = visible.map(|(resource, _)| resource.id().to_owned()).collect();
    }
    let search = move || {
        let fingerprints = records.iter().flat_map(|record| &record.spellings);
        let found = fingerprints.filter_map(|fingerprint| texts.iter().find_map(|text| fingerprint.find_in(text)));
        Ok(found.map(str::to_owned).collect())
    };
    Ok(Removals { found: run_blocking(search).await?, ..removals })
}

async fn expire_fingerprints(ctx: &Context) -> Result<()> {
    let decide = |mut change: Change| async {
        // This conflicts with a concurrent redaction, whose new fingerprints would otherwise be overwritten.
        change.extend(Redaction::stream(None)).await?;
        let (expired, kept): (Vec<_>, Vec<_>) =
            load_fingerprints(ctx).await?.into_iter().partition(|record| record.at + LIFETIME <= now());
        if !expired.is_empty() || (kept.is_empty() && ctx.store().has_secret(SECRET_ID).await?) {
            save_fingerprints(&mut change, &kept)?;
            change.execute(Host::stream(&new_id()), HostEvent::FingerprintsExpired { count: expired.len() }).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&CommandOrigin::new(Actor::system()), decide).await.map(drop)
}

pub(crate) async fn run_fingerprint_expiry(ctx: Context) {
    loop {
        if let Err(error) = expire_fingerprints(&ctx).await {
            tracing::warn!("old fingerprints were not dropped: {error}");
        }
        tokio::time::sleep(EXPIRY_INTERVAL).await;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn a_fingerprint_finds_its_text_exactly_where_a_search_would(
            wanted in "[ab密]{1,5}",
            text in "[ab密 ]{0,60}",
            base: u64,
        ) {
            let found = Fingerprint::new(&wanted, base).find_in(&text);
            prop_assert_eq!(found, text.contains(&wanted).then_some(wanted.as_str()));
        }
    }
}
