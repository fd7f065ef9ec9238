//! Finding the lines of a text that contain some words.

pub const MAX_HITS: usize = 200;
const MAX_HIT_CHARS: usize = 300;

#[derive(Debug, Clone, PartialEq)]
pub struct LineHit {
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    pub text: String,
}

/// The words to search for, in any letter case.
pub struct SearchWords {
    words: String,
    starts_a_word: bool,
}

impl SearchWords {
    /// `None` if there is nothing to look for.
    pub fn new(words: &str, starts_a_word: bool) -> Option<Self> {
        let words = words.trim().to_lowercase();
        (!words.is_empty()).then_some(Self { words, starts_a_word })
    }

    /// The offset of the first match, in characters. CJK characters do not count as letters, because Chinese has no
    /// spaces between its words.
    fn char_offset_in(&self, line: &str) -> Option<usize> {
        let line = line.to_lowercase();
        let is_letter = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
        let is_inside =
            |at: usize| self.starts_a_word && self.words.starts_with(is_letter) && line[..at].ends_with(is_letter);
        line.match_indices(&self.words).find(|(at, _)| !is_inside(*at)).map(|(at, _)| line[..at].chars().count())
    }

    pub fn hits<'a>(&'a self, path: &'a str, text: &'a str) -> impl Iterator<Item = LineHit> + 'a {
        (1..).zip(text.lines()).filter_map(move |(line, whole)| {
            let skipped = self.char_offset_in(whole)?.saturating_sub(MAX_HIT_CHARS / 2);
            Some(LineHit {
                path: path.to_owned(),
                line,
                text: whole.chars().skip(skipped).take(MAX_HIT_CHARS).collect(),
            })
        })
    }
}
