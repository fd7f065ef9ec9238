//! What the gateway says of the MCP servers.

use std::collections::HashMap;

use studio_domain::backend;
use studio_host::{config, hook, mcp};

use super::Home;
use crate::{Result, Studio};

impl Studio {
    /// Of each server in this profile's config.
    pub async fn mcp_states(&self, home: &Home) -> Result<HashMap<String, mcp::State>> {
        let (root, is_running) =
            (self.config.hermes_home.clone(), self.reconnect_to(backend::DEFAULT).await.plugin.is_some());
        let read = move |home: &Home| {
            let reported = hook::report(&root).filter(|_| is_running).and_then(|mut report| {
                let is_served = || hook::serves_profiles(&config::read(&root).unwrap_or_default());
                report.remove(&home.profile).or_else(|| is_served().then(HashMap::new))
            });
            Ok(mcp::states(&config::read(&home.folder)?, reported.as_ref()))
        };
        home.look(read).await
    }
}
