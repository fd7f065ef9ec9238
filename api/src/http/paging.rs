//! Lists that are read a page at a time.

use serde::Deserialize;
use studio_domain::Position;
use studio_projections::Page;
use utoipa::IntoParams;

use super::sse::position;

pub(crate) const MAX_PAGE: u64 = 1000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `nextBefore` of the previous page.
    pub before: Option<u64>,
    /// 50 by default, and 1000 at most.
    pub limit: Option<u64>,
}

pub(crate) fn page_size(limit: Option<u64>, default: u64) -> usize {
    limit.unwrap_or(default).clamp(1, MAX_PAGE) as usize
}

/// Runs a query for one page, and says what to pass as `before` for the next if there is one.
/// The query gives the newest first.
pub(crate) async fn paged<T, E, F: Future<Output = Result<Vec<T>, E>>>(
    before: Option<u64>,
    size: usize,
    query: impl FnOnce(Page) -> F,
    position_of: fn(&T) -> Position,
) -> Result<(Vec<T>, Option<Position>), E> {
    let mut rows = query(Page { before: before.map(position), limit: size as i64 + 1 }).await?;
    let has_more = rows.len() > size;
    rows.truncate(size);
    let next = rows.last().filter(|_| has_more).map(position_of);
    Ok((rows, next))
}
