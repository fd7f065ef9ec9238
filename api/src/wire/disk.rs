//! What several routes say about files.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use studio_domain::Millis;
use studio_runtime::disk::knowledge::{Knowledge, Note};
use studio_runtime::disk::lines::Hit;
use utoipa::{IntoParams, ToSchema};

pub fn when(time: SystemTime) -> String {
    super::iso(Millis(time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64))
}

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct OnePath {
    #[serde(default)]
    pub path: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Words {
    #[serde(default)]
    pub q: String,
}

#[derive(Serialize, ToSchema)]
pub struct FoundLine {
    path: String,
    /// Of a knowledge page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// From 1.
    line: usize,
    text: String,
}

impl From<Hit> for FoundLine {
    fn from(Hit { path, line, text }: Hit) -> Self {
        Self { path, title: None, line, text }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Wikilink {
    /// As it is written, without what follows `|` or `#`. That of an ordinary link is percent-decoded.
    target: String,
    /// The page or the entry in memory that it means. Null if it is broken.
    #[schema(required)]
    path: Option<String>,
}

impl Wikilink {
    pub fn all_in<'a>(note: &'a Note, knowledge: &'a Knowledge) -> impl Iterator<Item = Self> + 'a {
        note.links.iter().map(|(target, meant)| Self {
            target: target.clone(),
            path: meant.map(|note| knowledge.0[note].file.path.clone()),
        })
    }
}
