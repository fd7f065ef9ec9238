//! Comparing and merging versions of a file as text.

use std::time::Duration;

use similar::{ChangeTag, TextDiff, TextMerge};

use crate::fs::text;

pub struct TextChange {
    /// In the unified format.
    pub diff: String,
    pub added_lines: usize,
    pub removed_lines: usize,
}

/// UTF-8 keeps its line ends, so that a change to them shows.
fn as_text(bytes: &[u8]) -> Option<String> {
    let decoded = text::decode(bytes)?;
    Some(str::from_utf8(bytes).map_or(decoded, str::to_owned))
}

/// Each side is a path with its content, or `None` where there is no file. The result is `None` if either is binary.
pub fn compare(before: Option<(&str, &[u8])>, after: Option<(&str, &[u8])>) -> Option<TextChange> {
    let side = |prefix, side: Option<(&str, &[u8])>| match side {
        Some((path, bytes)) => {
            Some((format!("{prefix}/{}", path.replace(char::is_control, "\u{fffd}")), as_text(bytes)?))
        }
        None => Some(("/dev/null".to_owned(), String::new())),
    };
    let ((old_name, old), (new_name, new)) = (side("a", before)?, side("b", after)?);
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&old, &new);
    let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
    Some(TextChange {
        diff: diff.unified_diff().header(&old_name, &new_name).to_string(),
        added_lines: count(ChangeTag::Insert),
        removed_lines: count(ChangeTag::Delete),
    })
}

/// The text `now` without the change from `before` to `after`, and whether that needed conflict markers.
pub fn without_change(before: &str, after: &str, now: &str) -> (String, bool) {
    let mut merge = TextMerge::from_lines(after, now, before);
    merge.labels("after", "now", "before");
    (merge.to_string(), merge.is_conflicted())
}
