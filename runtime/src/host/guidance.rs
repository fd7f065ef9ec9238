//! What the Hermes home adds to a turn's instructions: `persona.md`, corrections, and the session's patterns.

use std::io::ErrorKind;

use studio_domain::run::Prompt;
use studio_domain::{Refusal, backend};
use studio_host::memory::{self, Entry, Memory};

use super::Home;
use crate::{Error, Result, Studio};

fn listed<'a>(heading: &str, entries: impl Iterator<Item = &'a Entry>) -> Option<String> {
    let items: String = entries.map(|entry| format!("\n- {}", entry.text.replace('\n', "\n  "))).collect();
    (!items.is_empty()).then(|| format!("{heading}\n{items}"))
}

impl Studio {
    /// An agent of the library takes the place of `persona.md`. A summary is given nothing.
    pub(crate) async fn guidance(
        &self,
        backend: &str,
        prompt: &Prompt,
        patterns: Vec<String>,
    ) -> Result<Option<String>> {
        let home = match self.home(backend::profile_of(backend)).await {
            Ok(home) if prompt.summary_through.is_none() => home,
            Ok(_) | Err(Error::NoHome | Error::Store(studio_store::Error::Refused(Refusal::NotFound(_)))) => {
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        let has_agent = prompt.agent.is_some();
        let read = move |home: &Home| {
            let memory = Memory::in_home(&home.folder)?;
            let persona = match memory.read(memory::PERSONA) {
                Ok(text) => Some(text.content.trim().to_owned()).filter(|text| !text.is_empty() && !has_agent),
                Err(error) if error.kind() == ErrorKind::NotFound || has_agent => None,
                Err(error) => return Err(error),
            };
            let entries = memory::entries(&memory.notes()?);
            let applied = entries.iter().filter(|entry| !entry.is_correction && patterns.contains(&entry.id));
            let parts = [
                persona,
                listed("In this conversation, follow these patterns:", applied),
                listed(
                    "The user has made these corrections. They override your usual behaviour:",
                    entries.iter().filter(|entry| entry.is_correction),
                ),
            ];
            Ok(parts.into_iter().flatten().reduce(|all, part| format!("{all}\n\n{part}")))
        };
        home.look(read).await
    }
}
