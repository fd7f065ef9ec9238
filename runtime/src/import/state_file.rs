//! Bringing in the conversations of a Hermes `state.db`, under the keys that they would get from its gateway.

use std::path::Path;

use studio_agents::StateFile;
use studio_domain::backend;
use studio_domain::copies::Copies;

use super::{Standing, record, rejoin, standing};
use crate::{Error, Result, Studio};

impl Studio {
    /// Gives how many conversations had something new. `progress` is told how many have been read, and of how many.
    pub async fn import_state_file(&self, path: &Path, progress: impl Fn(usize, usize)) -> Result<usize> {
        let unreadable = |why| Error::from(studio_domain::Refusal::Invalid(why));
        let file = StateFile::open(path).map_err(unreadable)?;
        let (all, mut brought) = (file.conversations().map_err(unreadable)?, 0);
        // Once through first, so that a damaged file changes nothing.
        for listed in &all {
            file.conversation(listed, 0).map_err(unreadable)?;
        }
        for (number, listed) in all.iter().enumerate() {
            progress(number, all.len());
            let (head, read) = (self.store.head().await?, |after| file.conversation(listed, after).map_err(unreadable));
            match standing(self, listed).await? {
                Standing::Foreign(key) => {
                    let conversation = read(record::through(self, &key).await?)?;
                    record::write(self, backend::DEFAULT, listed, &key, conversation).await?;
                }
                Standing::Own(own) => {
                    let after = rejoin::through(self, listed, &own.key).await?;
                    let copies = self.store.load(Copies::stream(&own.key)).await?;
                    rejoin::write(self, backend::DEFAULT, listed, &own.key, (after, &copies), &read(after)?).await?;
                }
                Standing::Settled => {}
            }
            brought += usize::from(self.store.head().await? > head);
        }
        Ok(brought)
    }
}
