//! Studio's own systemd service.

use studio_domain::hermes::host_events::{HostEvent, ServiceAction};
use studio_host::system::systemd;
use studio_store::CommandOrigin;

use crate::effects::{self, EffectResult, RecordedEffect};
use crate::{Context, Result};

/// Returns systemd's output. `settings` are the environment variables that the service is to run with.
pub async fn control(
    ctx: &Context,
    origin: &CommandOrigin,
    action: ServiceAction,
    settings: Vec<(String, String)>,
) -> Result<RecordedEffect<String>> {
    let control = async move {
        let output = match action {
            ServiceAction::Install => systemd::install(&settings).await,
            ServiceAction::Uninstall => systemd::uninstall().await,
            ServiceAction::Start => systemd::control("start").await,
            ServiceAction::Stop => systemd::control("stop").await,
            ServiceAction::Restart => systemd::control("restart").await,
            ServiceAction::Enable => systemd::control("enable").await,
            ServiceAction::Disable => systemd::control("disable").await,
        };
        Ok(EffectResult::new(output?, [HostEvent::ServiceControlled { action }]))
    };
    effects::run_and_record(ctx, origin, None, control).await
}
