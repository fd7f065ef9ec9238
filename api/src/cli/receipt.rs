//! Checking a receipt, with nothing but the file and a public key.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use studio_runtime::history::receipts::{Receipt, ReceiptSubject};
use studio_runtime::host::fs::text;

use crate::http::format::iso;

fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("{} cannot be read", path.display()))?;
    text::decode(&bytes).with_context(|| format!("{} is not text", path.display()))
}

pub fn verify(path: &Path, key: &str) -> Result<()> {
    let key = if Path::new(key).is_file() { read_text(key.as_ref())? } else { key.to_owned() };
    let receipt: Receipt =
        serde_json::from_str(&read_text(path)?).with_context(|| format!("{} is not a receipt", path.display()))?;
    receipt.check(&key).map_err(|why| anyhow!(why))?;
    let statement = &receipt.statement;
    let subject = match &statement.subject {
        ReceiptSubject::Head => "the head of the log".to_owned(),
        ReceiptSubject::Approval(id) => format!("the approval {id}"),
        ReceiptSubject::Turn(id) => format!("the turn {id}"),
        ReceiptSubject::Period(since, until) => format!("the period from {} to {}", iso(*since), iso(*until)),
    };
    println!(
        "The receipt holds. Instance {} signed it at {}, for {subject}.",
        statement.instance,
        iso(statement.signed_at)
    );
    println!("Events: {}, of which erased: {}.", statement.events.len(), statement.erased.len());
    for (actor, name) in &statement.people {
        println!("The actor {actor} is {name}.");
    }
    println!("Anchor: {}:{}", statement.head, statement.head_hash);
    Ok(())
}
