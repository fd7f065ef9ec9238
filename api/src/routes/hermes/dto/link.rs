//! A link in a knowledge page or a memory file.

use serde::Serialize;
use studio_runtime::hermes::knowledge::Link;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Wikilink {
    /// The target as it is written, without what follows `|` or `#`. An ordinary link's target is percent-decoded.
    target: String,
    /// The page or the memory entry that the link leads to. Null if the link is broken.
    #[schema(required)]
    path: Option<String>,
}

impl From<Link> for Wikilink {
    fn from(Link { target, path }: Link) -> Self {
        Self { target, path }
    }
}
