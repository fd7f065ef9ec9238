//! What a crew's members have used.

use std::collections::BTreeMap;

use studio_domain::spending::pricing::{Pricing, ServedModel};
use studio_domain::teams::crew::{Crew, CrewCommand, UsageReport};
use studio_domain::{CrewId, Millis, Usage};
use studio_projections::Reader;
use studio_projections::teams::crews::MemberUsage;
use studio_store::{Change, CommandOrigin, Commit, now};

use crate::{Context, Error, Result};

pub struct CrewTotals {
    /// By each member's current session key.
    pub members: BTreeMap<String, MemberUsage>,
    pub usage: Usage,
    pub cost_usd: f64,
    pub updated_at: Millis,
}

/// The usage since it was last cleared. `None` if there has been none.
pub async fn totals(reader: &Reader<'_>, id: &CrewId) -> Result<Option<CrewTotals>> {
    let crew = reader.crew(id).await?.ok_or_else(Crew::not_found)?;
    let members = reader.crew_usage(&crew).await?;
    let Some(updated_at) = members.values().map(|member| member.updated_at).max() else { return Ok(None) };
    Ok(Some(CrewTotals {
        usage: members.values().fold(Usage::default(), |total, member| total.plus(member.usage)),
        cost_usd: members.values().map(|member| member.cost_usd).sum(),
        updated_at,
        members,
    }))
}

/// Replaces one session's totals. They are priced as a run on the reported model would be.
pub async fn report(ctx: &Context, origin: &CommandOrigin, id: &CrewId, reported: UsageReport) -> Result<Commit> {
    let served = ServedModel { names: Vec::from_iter(reported.model.clone()), ..ServedModel::default() };
    let price = ctx.store().load(Pricing::stream()).await?.quote(&served, None, now(), 0).price;
    Ok(ctx
        .store()
        .execute(origin, Crew::stream(id), CrewCommand::ReportUsage(UsageReport { price, ..reported }))
        .await?)
}

/// Starts counting from zero again. It succeeds even if there is no such crew.
pub async fn clear(ctx: &Context, origin: &CommandOrigin, id: &CrewId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut crew = change.load(Crew::stream(id)).await?;
        if crew.spec().is_ok() {
            change.decide(&mut crew, CrewCommand::ClearUsage).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}
