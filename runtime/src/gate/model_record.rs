//! A model call as it was sent, put together again from its parts.

use std::collections::HashSet;

use serde_json::Value;
use studio_domain::gate::record::{PartKind, RequestPart};
use studio_domain::{CommandError, ContextUse, RunId, problem};
use studio_projections::Reader;
use studio_projections::gate::model_calls::ModelCallRow;

use crate::access::people;
use crate::chat::turns;
use crate::{Context, Result};

pub struct SentCall {
    pub call: ModelCallRow,
    /// The number of the call that this one is compared with: the same agent's last one for the same purpose.
    pub previous: Option<u32>,
    pub parts: Vec<SentPart>,
    /// The parts of the previous call that this one lacks, as after a compaction.
    pub dropped: Vec<SentPart>,
}

pub struct SentPart {
    pub kind: PartKind,
    /// `None` if it has been erased.
    pub content: Option<Value>,
    /// Its share of the call's prompt tokens, by size. A provider counts only the whole prompt.
    pub tokens: u64,
    /// The previous call did not have it.
    pub is_new: bool,
}

pub async fn list(reader: &Reader<'_>, run: &RunId) -> Result<Vec<ModelCallRow>> {
    turns::find(reader, run).await?;
    Ok(reader.model_calls(run).await?)
}

pub async fn sent_call(ctx: &Context, reader: &Reader<'_>, run: &RunId, number: u32) -> Result<SentCall> {
    people::require_own_request(ctx, &turns::find(reader, run).await?.run.user)?;
    let calls = reader.model_calls(run).await?;
    let call = calls.iter().find(|call| call.number == number);
    let call = call.ok_or_else(|| CommandError::NotFound(problem::no_such_model_call()))?.clone();
    let (mut parts, mut previous_parts, mut previous) = (Vec::new(), Vec::new(), None);
    let is_in_series = |other: &&ModelCallRow| (&other.subagent, other.purpose) == (&call.subagent, call.purpose);
    for earlier in calls.iter().filter(is_in_series).take_while(|earlier| earlier.number <= number) {
        if earlier.number == number {
            previous_parts.clone_from(&parts);
        } else {
            previous = Some(earlier.number);
        }
        parts.truncate(earlier.request.kept);
        parts.extend(&earlier.request.added);
    }
    let mut sent = load_parts(ctx, &parts).await?;
    let mut before = load_parts(ctx, &previous_parts).await?;
    let size = |parts: &[LoadedPart]| parts.iter().map(|part| part.size).sum::<usize>().max(1);
    let is_whole = sent.iter().all(|part| part.content.is_some());
    let counted = call.spend.as_ref().map(|spend| spend.usage.prompt_tokens()).filter(|tokens| *tokens > 0 && is_whole);
    let tokens_per_byte = counted.unwrap_or_else(|| ContextUse::estimate(size(&sent))) as f64 / size(&sent) as f64;
    let meanings = |parts: &[LoadedPart]| parts.iter().map(|part| part.meaning.clone()).collect::<HashSet<_>>();
    let (sent_meanings, earlier_meanings) = (meanings(&sent), meanings(&before));
    before.retain(|part| !sent_meanings.contains(&part.meaning));
    let describe = |part: LoadedPart| SentPart {
        kind: part.kind,
        is_new: !earlier_meanings.contains(&part.meaning),
        tokens: (part.size as f64 * tokens_per_byte).round() as u64,
        content: part.content,
    };
    Ok(SentCall {
        call,
        previous,
        parts: sent.drain(..).map(describe).collect(),
        dropped: before.into_iter().map(describe).collect(),
    })
}

struct LoadedPart {
    kind: PartKind,
    content: Option<Value>,
    size: usize,
    /// A hash of what it says.
    meaning: String,
}

async fn load_parts(ctx: &Context, parts: &[&RequestPart]) -> Result<Vec<LoadedPart>> {
    let mut loaded = Vec::new();
    for RequestPart { kind, blob } in parts {
        let bytes = ctx.store().blob(blob).await?;
        let parse =
            |bytes: &Vec<u8>| serde_json::from_slice(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into());
        let content: Option<Value> = bytes.as_ref().map(parse);
        let mut text = String::new();
        content.iter().for_each(|content| push_meaning(content, &mut text));
        let size = if *kind == PartKind::Settings { 0 } else { bytes.map_or(0, |bytes| bytes.len()) };
        loaded.push(LoadedPart { kind: *kind, content, size, meaning: studio_host::digest(text.as_bytes()) });
    }
    Ok(loaded)
}

/// Leaves out the marks for a provider's cache, and the lists that carry them. Hermes moves those with every call.
fn push_meaning(value: &Value, text: &mut String) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| push_meaning(item, text)),
        Value::Object(fields) => {
            let fields =
                fields.iter().filter(|(name, _)| !["cache_control", "cachePoint", "type"].contains(&name.as_str()));
            fields.for_each(|(_, field)| push_meaning(field, text));
        }
        other => text.push_str(&other.to_string()),
    }
}
