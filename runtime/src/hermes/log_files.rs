//! Reading Hermes's log files.

use studio_host::hermes::logs::{self, Line};

use super::homes::Home;
use crate::history::erasure::log_files::hidden_log_text;
use crate::{Context, Result};

const DEFAULT_LINES: usize = 500;
const MAX_LINES: usize = 5000;

/// The last lines of the named log that are at `level` or above. Content that has been erased or redacted is hidden.
pub async fn tail(
    ctx: &Context,
    home: &Home,
    name: &'static str,
    level: Option<String>,
    count: Option<usize>,
) -> Result<Vec<Line>> {
    let hidden = hidden_log_text(ctx).await?;
    let count = count.unwrap_or(DEFAULT_LINES).min(MAX_LINES);
    let mut lines = home.read(move |home| logs::tail(&home.folder, name, level.as_deref(), count, &hidden)).await?;
    if !ctx.person().is_alone {
        // Hermes logs the start of each message, which may be from a private chat.
        for text in lines.iter_mut().flat_map(|line| [&mut line.text, &mut line.whole]) {
            text.truncate(text.find(" msg=").unwrap_or(text.len()));
        }
    }
    Ok(lines)
}
