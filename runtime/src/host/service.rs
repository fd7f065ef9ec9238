//! Studio's own systemd service.

use studio_domain::host::{HostEvent, ServiceAction};
use studio_host::systemd;
use studio_store::Origin;

use super::{Deed, Enacted};
use crate::{Result, Studio};

impl Studio {
    /// Gives what systemd said. `settings` are the variables that the service is to run with.
    pub async fn control_service(
        &self,
        origin: &Origin,
        action: ServiceAction,
        settings: Vec<(String, String)>,
    ) -> Result<Enacted<String>> {
        let control = async move {
            let said = match action {
                ServiceAction::Install => systemd::install(&settings).await,
                ServiceAction::Uninstall => systemd::uninstall().await,
                ServiceAction::Start => systemd::control("start").await,
                ServiceAction::Stop => systemd::control("stop").await,
                ServiceAction::Restart => systemd::control("restart").await,
                ServiceAction::Enable => systemd::control("enable").await,
                ServiceAction::Disable => systemd::control("disable").await,
            };
            Ok(Deed::new(said?, [HostEvent::ServiceControlled { action }]))
        };
        self.enact(origin, None, control).await
    }
}
