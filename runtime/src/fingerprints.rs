//! Finding a redacted text in what Studio does not store, such as a browser's drafts, without keeping that text.
//!
//! A fingerprint can confirm a guess at the text. So it is kept among the secrets, in no event, and only for a while.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use studio_domain::host::{Host, HostEvent};
use studio_domain::redaction::{Redaction, RedactionEvent};
use studio_domain::{Actor, Event, Millis, Position};
use studio_store::{Change, Entry, Filter, Origin, new_id, now};

use crate::host::on_disk;
use crate::{Error, Result, Studio};

const SECRET: &str = "fingerprints";
const KEPT: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const EXPIRY_INTERVAL: Duration = Duration::from_secs(600);
/// The rolling hash has to be cheap. A prime modulus keeps regular texts from all hashing alike.
const MODULUS: u64 = (1 << 31) - 1;

#[derive(Serialize, Deserialize)]
struct Fingerprint {
    /// In bytes.
    length: usize,
    /// Of the rolling hash, and the salt of the other.
    base: u64,
    /// The end of the rolling hash, which picks the few places that are worth the real one.
    sieve: u16,
    hash: String,
}

fn rolled(hash: u64, base: u64, byte: u8) -> u64 {
    (hash * (base % MODULUS) + u64::from(byte)) % MODULUS
}

fn salted(base: u64, text: &str) -> String {
    studio_host::digest(format!("{base} {text}").as_bytes())
}

impl Fingerprint {
    fn new(text: &str, base: u64) -> Self {
        let sieve = text.bytes().fold(0, |hash, byte| rolled(hash, base, byte)) as u16;
        Self { length: text.len(), base, sieve, hash: salted(base, text) }
    }

    /// The text that it was made of, if that is in this one.
    fn find_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        let (bytes, mut hash) = (text.as_bytes(), 0);
        let weight = (0..self.length).fold(1, |weight, _| rolled(weight, self.base, 0));
        bytes.iter().enumerate().find_map(|(last, byte)| {
            let leaving = last.checked_sub(self.length).map_or(0, |at| u64::from(bytes[at]) * weight % MODULUS);
            hash = (rolled(hash, self.base, *byte) + MODULUS - leaving) % MODULUS;
            let start = (last + 1).checked_sub(self.length).filter(|_| hash as u16 == self.sieve)?;
            text.get(start..=last).filter(|found| salted(self.base, found) == self.hash)
        })
    }
}

/// What one redaction of a text leaves.
#[derive(Serialize, Deserialize)]
struct Trace {
    /// The removal before it, as its own position is not known until it is appended.
    follows: Position,
    at: Millis,
    spellings: Vec<Fingerprint>,
}

/// What has been removed from the log since some position.
#[derive(Default)]
pub struct Removals {
    /// Of the last removal of all.
    pub latest: Position,
    /// The redacted texts that are in those that were asked about.
    pub found: Vec<String>,
    /// The sessions and dispatches that were erased, and the cards that were erased with them.
    pub erased: BTreeSet<String>,
    /// The time of the last redaction that has no fingerprint, and so could not be looked for.
    pub unknown_until: Option<Millis>,
}

fn removals_after(after: Position) -> Filter {
    Filter { after, event_types: vec!["log.redacted".into()], ..Filter::default() }
}

fn keep(change: &mut Change, traces: &[Trace]) -> Result<()> {
    Ok(change.set_secret(SECRET, (!traces.is_empty()).then(|| serde_json::json!(traces).to_string()).as_deref())?)
}

impl Studio {
    async fn traces(&self) -> Result<Vec<Trace>> {
        let kept = match self.store.secret(SECRET).await {
            // With their key lost, they count as expired. Nobody could enter them again.
            Ok(None) | Err(studio_store::Error::UnreadableSecret(_)) => return Ok(Vec::new()),
            Ok(Some(kept)) => kept,
            Err(error) => return Err(error.into()),
        };
        serde_json::from_str(&kept).map_err(|error| Error::Internal(format!("the fingerprints are damaged: {error}")))
    }

    pub async fn latest_removal(&self) -> Result<Position> {
        let newest = Filter { newest_first: true, ..removals_after(Position::START) };
        Ok(self.store.read(&newest, 1).await?.first().map(|entry| entry.position).unwrap_or_default())
    }

    /// For the change that redacts `text`. That holds the stream of redactions, so no other comes in between.
    pub(crate) async fn leave_fingerprint(&self, mut change: Change, text: &str) -> Result<Change> {
        let (text, mut traces) = (text.trim(), self.traces().await?);
        // As it is written, and as it is written in SQL's quotes.
        let mut spellings = vec![text.to_owned(), text.replace('\'', "''")];
        spellings.dedup();
        let spellings = spellings.iter().map(|spelling| Fingerprint::new(spelling, rand::random())).collect();
        traces.push(Trace { follows: self.latest_removal().await?, at: now(), spellings });
        keep(&mut change, &traces)?;
        Ok(change)
    }

    /// As far back as fingerprints are kept.
    pub(crate) async fn earlier_redactions_of(&self, text: &str) -> Result<Vec<Arc<Entry>>> {
        let mut redactions = Vec::new();
        for trace in self.traces().await? {
            if trace.spellings.iter().any(|fingerprint| fingerprint.find_in(text) == Some(text.trim())) {
                redactions.extend(self.store.read(&removals_after(trace.follows), 1).await?);
            }
        }
        Ok(redactions)
    }

    /// `after` is the position of a removal, or the start.
    pub async fn removals(&self, after: Position, texts: Vec<String>) -> Result<Removals> {
        let latest = self.latest_removal().await?;
        let entries = self.store.read(&Filter { until: Some(latest), ..removals_after(after) }, usize::MAX).await?;
        let (mut traces, mut removals, mut previous) =
            (self.traces().await?, Removals { latest, ..Removals::default() }, after);
        traces.retain(|trace| trace.follows >= after);
        for entry in entries {
            let Event::Redaction(RedactionEvent::Redacted { session_key, dispatch, .. }) = entry.event()? else {
                continue;
            };
            if let Some(dispatch) = dispatch {
                removals.erased.insert(dispatch.to_string());
                let changed = self.store.replaced_by(&entry).await?;
                let cards = changed.iter().filter(|entry| entry.stream_type == "task");
                removals.erased.extend(cards.map(|entry| entry.stream_id.clone()));
            } else if let Some(session) = session_key {
                removals.erased.insert(session.to_string());
            } else if traces.iter().all(|trace| trace.follows != previous) {
                removals.unknown_until = Some(entry.recorded_at);
            }
            previous = entry.position;
        }
        // A removal names one session, and may have taken others with it.
        let sessions = Filter { after, event_types: vec!["session.erased".into()], ..Filter::default() };
        removals
            .erased
            .extend(self.store.read(&sessions, usize::MAX).await?.iter().map(|entry| entry.stream_id.clone()));
        let search = move || {
            let fingerprints = traces.iter().flat_map(|trace| &trace.spellings);
            let found = fingerprints.filter_map(|fingerprint| texts.iter().find_map(|text| fingerprint.find_in(text)));
            Ok(found.map(str::to_owned).collect())
        };
        Ok(Removals { found: on_disk(search).await?, ..removals })
    }

    async fn expire_fingerprints(&self) -> Result<()> {
        let decide = |mut change: Change| async {
            // So that a redaction meanwhile does not lose its own.
            change.extend(Redaction::stream(None)).await?;
            let (expired, kept): (Vec<_>, Vec<_>) =
                self.traces().await?.into_iter().partition(|trace| trace.at + KEPT <= now());
            if !expired.is_empty() || (kept.is_empty() && self.store.has_secret(SECRET).await?) {
                keep(&mut change, &kept)?;
                change
                    .execute(Host::stream(&new_id()), HostEvent::FingerprintsExpired { count: expired.len() })
                    .await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(&Origin::new(Actor::system()), decide).await.map(drop)
    }
}

pub(crate) async fn expire(studio: Studio) {
    loop {
        if let Err(error) = studio.expire_fingerprints().await {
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
        fn a_fingerprint_finds_its_text_exactly_where_a_search_would(wanted in "[ab密]{1,5}", text in "[ab密 ]{0,60}", base: u64) {
            let found = Fingerprint::new(&wanted, base).find_in(&text);
            prop_assert_eq!(found, text.contains(&wanted).then_some(wanted.as_str()));
        }
    }
}
