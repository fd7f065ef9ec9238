//! A condition that a payload must meet for its trigger to start anything.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use wildmatch::WildMatch;

use super::payload::{Payload, text_of};
use crate::aggregate::{check_length, trimmed_name};
use crate::{CommandError, problem};

const MAX_TEXT: usize = 200;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FilterTest {
    #[default]
    Equals,
    /// It also holds if the field is missing.
    Differs,
    Contains,
    /// `*` stands for any text, and `?` for one character.
    Matches,
    Exists,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PayloadFilter {
    /// A field of the payload, such as `issue.labels.name`, or `$event`.
    pub path: String,
    pub test: FilterTest,
    /// A number or a boolean is compared as it is written in JSON.
    pub value: String,
}

impl PayloadFilter {
    pub(super) fn validated(self) -> Result<Self, CommandError> {
        check_length("filters", &self.value, MAX_TEXT)?;
        let path = trimmed_name("filters", Some(self.path), MAX_TEXT)?;
        let path = path.ok_or(CommandError::Invalid(problem::filter_without_path().about("filters")))?;
        Ok(Self { path, ..self })
    }

    /// Of several values, such as a list's items, one that passes is enough. For `differs`, all must.
    pub fn accepts(&self, payload: &Payload) -> bool {
        let items = |value| Value::as_array(value).map_or(std::slice::from_ref(value), Vec::as_slice);
        let mut texts = payload.find(&self.path).into_iter().flat_map(items).map(text_of);
        match self.test {
            FilterTest::Equals => texts.any(|text| text == self.value),
            FilterTest::Differs => texts.all(|text| text != self.value),
            FilterTest::Contains => texts.any(|text| text.contains(&self.value)),
            FilterTest::Matches => {
                let pattern = WildMatch::new(&self.value);
                texts.any(|text| pattern.matches(&text))
            }
            FilterTest::Exists => texts.next().is_some(),
        }
    }
}
