//! Thumbs up and down on turns.

use studio_domain::RunId;
use studio_domain::chat::run::Run;
use studio_domain::chat::session::Session;
use studio_domain::replay::rating::{Rating, RatingEvent, Thumb};
use studio_projections::chat::runs::RunRow;
use studio_store::{Change, CommandOrigin, Commit};

use crate::{Context, Error, Result};

/// `None` takes the caller's rating back.
pub async fn rate(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &RunId,
    thumb: Option<Thumb>,
    note: Option<String>,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let run = ctx.read().await?.get::<RunRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
        change.load(Session::stream(&run.session_key)).await?.require_not_erased()?;
        let rated = RatingEvent::Rated { run: id.clone(), thumb, note: note.clone() };
        change.execute(Rating::stream(id, &run.session_key, &ctx.person().id), rated).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}
