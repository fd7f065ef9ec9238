//! The languages that Studio speaks to people in.

use serde::Deserialize;
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, ToSchema)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh-CN", alias = "zh-cn", alias = "zh")]
    Chinese,
}

/// Formats one of two texts, so that neither language can be left out.
#[macro_export]
macro_rules! localized {
    ($language:expr, $english:literal, $chinese:literal) => {
        match $language {
            $crate::Language::English => format!($english),
            $crate::Language::Chinese => format!($chinese),
        }
    };
}
