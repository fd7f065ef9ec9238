//! Keeps removed content off the Logs screen. Hermes quotes messages and tool results in its log files.

use std::time::Duration;

use studio_domain::Event;
use studio_domain::chat::session::Session;
use studio_domain::history::backend_copies::{BackendCopiesEvent, BackendCopiesEventType};
use studio_domain::history::redaction::{RedactedText, RedactionEventType};
use studio_host::hermes::logs::{self, HiddenLogText};
use studio_store::Filter;

use crate::effects::run_blocking;
use crate::{Context, Result};

/// Hermes reviews a turn after it has ended, and may log some of it then.
const LATE_LOGGING_TIME: Duration = Duration::from_secs(60);

pub(crate) async fn hidden_log_text(ctx: &Context) -> Result<HiddenLogText> {
    let mut hidden = HiddenLogText::default();
    // Format 1 recorded an erased session only as the subject of its redaction.
    for kind in [RedactionEventType::Redacted, BackendCopiesEventType::Outdated] {
        let mut pages = ctx.store().pages(Filter { event_types: vec![kind.into()], ..Filter::default() });
        while let Some(entries) = pages.next().await? {
            for (entry, key) in entries.iter().filter_map(|entry| Some((entry, entry.subject.as_ref()?))) {
                let mut names = vec![key.to_string()];
                if let Event::BackendCopies(BackendCopiesEvent::Outdated { copies }) = entry.event()? {
                    names.extend(copies.into_iter().map(|copy| copy.backend_session));
                    // An imported session's key is normally its original's id. If that was taken, the key is a version
                    // 8 UUID, and the original's id has to be looked up.
                    if uuid::Uuid::try_parse(key.as_str()).is_ok_and(|id| id.get_version_num() == 8) {
                        let session = ctx.store().load(Session::stream(key)).await?;
                        names.extend(session.origin().map(|(_, name)| name.to_owned()));
                    }
                }
                hidden.last_removal = hidden.last_removal.max(Some(entry.recorded_at.0));
                hidden.sessions.extend(names.into_iter().map(|name| (name, (entry.recorded_at + LATE_LOGGING_TIME).0)));
            }
        }
    }
    Ok(hidden)
}

/// Hides the text in every profile's logs. It runs before the commit, because the text is known only during its
/// request.
pub(super) async fn hide_in_logs(ctx: &Context, redacted_text: &RedactedText) -> Result<()> {
    let root = ctx.config().hermes_home.clone();
    let texts = redacted_text.spellings().to_vec();
    run_blocking(move || {
        let profiles = std::fs::read_dir(root.join("profiles")).into_iter().flatten().flatten();
        let mut homes = profiles.map(|profile| profile.path()).chain([root]).filter(|home| home.is_dir());
        homes.try_for_each(|home| logs::hide(&home, &texts))
    })
    .await
}
