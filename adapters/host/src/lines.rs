//! Finding the lines of a text that have some words.

pub const MAX_HITS: usize = 200;
const SHOWN: usize = 300;

#[derive(Debug, Clone, PartialEq)]
pub struct Hit {
    pub path: String,
    /// From 1.
    pub line: usize,
    pub text: String,
}

/// In any letter case.
pub struct Wanted {
    words: String,
    starts_a_word: bool,
}

impl Wanted {
    /// `None` if there is nothing to look for.
    pub fn new(words: &str, starts_a_word: bool) -> Option<Self> {
        Some(Self { words: words.trim().to_lowercase(), starts_a_word }).filter(|wanted| !wanted.words.is_empty())
    }

    /// How many characters in it is. Chinese has no gaps between its words.
    fn place_in(&self, line: &str) -> Option<usize> {
        let line = line.to_lowercase();
        let is_letter = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
        let is_inside =
            |at: usize| self.starts_a_word && self.words.starts_with(is_letter) && line[..at].ends_with(is_letter);
        line.match_indices(&self.words).find(|(at, _)| !is_inside(*at)).map(|(at, _)| line[..at].chars().count())
    }

    pub fn hits<'a>(&'a self, path: &'a str, text: &'a str) -> impl Iterator<Item = Hit> + 'a {
        (1..).zip(text.lines()).filter_map(move |(line, whole)| {
            let skipped = self.place_in(whole)?.saturating_sub(SHOWN / 2);
            Some(Hit { path: path.to_owned(), line, text: whole.chars().skip(skipped).take(SHOWN).collect() })
        })
    }
}
