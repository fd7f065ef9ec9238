//! Keeps removed content off the Logs screen. Hermes quotes messages and tool results in its log files.

use std::time::Duration;

use studio_domain::Event;
use studio_domain::copies::CopiesEvent;
use studio_domain::redaction::Needle;
use studio_domain::session::Session;
use studio_host::logs::{self, Withheld};
use studio_store::Filter;

use crate::host::on_disk;
use crate::{Result, Studio};

/// Hermes reviews a turn after it has ended, and may log some of it then.
const AFTERMATH: Duration = Duration::from_secs(60);

impl Studio {
    pub async fn withheld_log_lines(&self) -> Result<Withheld> {
        let mut withheld = Withheld::default();
        // Format 1 recorded an erased session only as the subject of its redaction.
        for kind in ["log.redacted", "copies.outdated"] {
            let mut pages = self.store.pages(Filter { event_types: vec![kind.into()], ..Filter::default() });
            while let Some(entries) = pages.next().await? {
                for (entry, key) in entries.iter().filter_map(|entry| Some((entry, entry.subject.as_ref()?))) {
                    let mut names = vec![key.to_string()];
                    if let Event::Copies(CopiesEvent::Outdated { copies }) = entry.event()? {
                        names.extend(copies.into_iter().map(|copy| copy.backend_session));
                        // An imported session goes by its original's name, unless another had that.
                        if uuid::Uuid::try_parse(key.as_str()).is_ok_and(|id| id.get_version_num() == 8) {
                            let session = self.store.load(Session::stream(key)).await?;
                            names.extend(session.origin().map(|(_, name)| name.to_owned()));
                        }
                    }
                    withheld.last_removal = withheld.last_removal.max(Some(entry.recorded_at.0));
                    withheld.sessions.extend(names.into_iter().map(|name| (name, (entry.recorded_at + AFTERMATH).0)));
                }
            }
        }
        Ok(withheld)
    }

    /// The text is known only during its request, so this comes before the commit.
    pub(super) async fn blot_out_in_logs(&self, needle: &Needle) -> Result<()> {
        let (root, texts) = (self.config.hermes_home.clone(), needle.spellings().to_vec());
        on_disk(move || {
            let profiles = std::fs::read_dir(root.join("profiles")).into_iter().flatten().flatten();
            let mut homes = profiles.map(|profile| profile.path()).chain([root]).filter(|home| home.is_dir());
            homes.try_for_each(|home| logs::blot_out(&home, &texts))
        })
        .await
    }
}
