//! Commands on templates for crews and missions.

use studio_domain::TemplateId;
use studio_domain::teams::template::{Template, TemplateCommand, TemplateSpec};
use studio_store::{CommandOrigin, Commit, new_id};

use crate::{Context, Result};

pub async fn create(ctx: &Context, origin: &CommandOrigin, spec: TemplateSpec) -> Result<Commit> {
    let stream = Template::stream(&TemplateId::new(format!("user-{}", new_id())))?;
    Ok(ctx.store().execute(origin, stream, TemplateCommand::Create(spec)).await?)
}

pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &TemplateId) -> Result<Commit> {
    Ok(ctx.store().execute(origin, Template::stream(id)?, TemplateCommand::Delete).await?)
}
