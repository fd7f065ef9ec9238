//! The request and reply types that the routes for files, memory and knowledge share.

use serde::{Deserialize, Serialize};
use studio_runtime::host::fs::line_search::LineHit;
use utoipa::{IntoParams, ToSchema};

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct PathQuery {
    #[serde(default)]
    pub path: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SearchWordsQuery {
    #[serde(default)]
    pub q: String,
}

#[derive(Serialize, ToSchema)]
pub struct FoundLine {
    path: String,
    /// The title, if the file is a knowledge page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The line's number, from 1.
    line: usize,
    text: String,
}

impl From<LineHit> for FoundLine {
    fn from(LineHit { path, line, text }: LineHit) -> Self {
        Self { path, title: None, line, text }
    }
}
