//! Undoing one change in a file that may have changed again since.

use std::io;

use studio_domain::problem;

use super::memory;

fn with_final_newline(text: &str) -> String {
    if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") }
}

/// The text `now`, without the change from `before` to `after`. It is an error if a later change touched the same
/// place.
pub fn without_change(path: &str, before: &str, after: &str, now: &str) -> io::Result<String> {
    let merged = if [memory::NOTES_PATH, memory::USER_PATH].contains(&path) {
        memory::without_change(before, after, now)
    } else {
        let [after, before, ours] = [after, before, now].map(with_final_newline);
        let merge = similar::TextMerge::from_lines(after.as_str(), ours.as_str(), before.as_str());
        let merged = (!merge.is_conflicted()).then(|| merge.to_string());
        merged.map(|text| if now.ends_with('\n') { text } else { text.strip_suffix('\n').unwrap_or(&text).to_owned() })
    };
    merged.ok_or_else(|| io::Error::other(problem::undo_conflict()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_changes_elsewhere_stay_and_one_in_the_same_place_stops_it() {
        let undo = |now| without_change("SOUL.md", "a\nb\nc\nd", "A\nb\nc\nd", now).ok();
        assert_eq!(undo("A\nb\nc\nd\ne").unwrap(), "a\nb\nc\nd\ne");
        assert_eq!(undo("Z\nb\nc\nd"), None);
    }

    #[test]
    fn the_agents_notes_are_undone_by_the_entry() {
        let notes = |entries: &str| entries.replace(' ', "\n§\n");
        let undo =
            |before, after, now| without_change(memory::NOTES_PATH, &notes(before), &notes(after), &notes(now)).ok();
        assert_eq!(undo("tea", "tea cat", "tea cat dog"), Some(notes("tea dog")));
        assert_eq!(undo("", "tea", "tea cat"), Some(notes("cat")));
        assert_eq!(undo("tea cat", "coffee cat", "coffee cat dog"), Some(notes("tea cat dog")));
        assert_eq!(undo("tea", "coffee", "cocoa"), None);
    }
}
