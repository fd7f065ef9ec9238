//! The rules for a session's tags.

use crate::aggregate::trimmed_name;
use crate::{CommandError, problem};

const MAX_TAGS: usize = 20;
const MAX_TAG: usize = 50;

/// Tags that differ only in case are one tag.
pub fn is_same_tag(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

pub(super) fn clean_tags(written: Vec<String>) -> Result<Vec<String>, CommandError> {
    let mut tags = Vec::<String>::new();
    for tag in written {
        let tag = trimmed_name("tags", Some(tag), MAX_TAG)?;
        match tag.filter(|tag| !tags.iter().any(|known| is_same_tag(known, tag))) {
            Some(tag) if tags.len() == MAX_TAGS => {
                return Err(CommandError::Invalid(problem::too_many_tags(MAX_TAGS, tag).about("tags")));
            }
            new => tags.extend(new),
        }
    }
    Ok(tags)
}
