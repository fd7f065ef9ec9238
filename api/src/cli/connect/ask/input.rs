//! The message and its attachments, from the arguments, the files and standard input.

use std::fs::File;
use std::io::{IsTerminal, Read};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use studio_runtime::host::fs::text;

use super::AskFlags;

/// For all attachments together. In base64 they must fit in one request.
const MAX_BYTES: usize = 50 << 20;

fn read_within(source: impl Read, room: &mut usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(*room as u64 + 1).read_to_end(&mut bytes)?;
    *room = room.checked_sub(bytes.len()).context("a message's attachments can have 50 MB in all")?;
    Ok(bytes)
}

/// The fields `message` and `attachments`.
pub fn read(flags: &AskFlags) -> Result<(Value, Value)> {
    let (mut message, mut attachments, mut room) = (flags.message.join(" "), Vec::new(), MAX_BYTES);
    let mut attach =
        |name: &str, bytes: &[u8]| attachments.push(json!({ "name": name, "content": BASE64_STANDARD.encode(bytes) }));
    for path in &flags.files {
        let bytes = File::open(path).map_err(Into::into).and_then(|file| read_within(file, &mut room));
        let bytes = bytes.with_context(|| format!("{} cannot be attached", path.display()))?;
        attach(&path.file_name().unwrap_or_default().to_string_lossy(), &bytes);
    }
    if !flags.no_stdin && !std::io::stdin().is_terminal() {
        let piped = read_within(std::io::stdin(), &mut room).context("standard input cannot be attached")?;
        if message.trim().is_empty() {
            message = text::decode(&piped).with_context(|| format!("standard input {}", text::NOT_TEXT))?;
        } else if !piped.is_empty() {
            attach("standard input", &piped);
        }
    }
    ensure!(
        !message.trim().is_empty() || !attachments.is_empty(),
        "give a message, as an argument or on standard input"
    );
    Ok((message.trim().into(), attachments.into()))
}
