//! Patterns for commands, in which `*` is any text. Doubt counts against the agent: one that lets a command run must
//! fit all of it, and one that stops it need only be found somewhere.

/// What lets one line of shell run a second command, write a file, or become other words.
const CHAINING: [char; 13] = ['$', ';', '&', '|', '\n', '\r', '`', '(', ')', '<', '>', '{', '}'];
const QUOTING: [char; 3] = ['"', '\'', '\\'];

/// Whether the pattern fits the whole command, with no `*` standing for anything that chains or that climbs to a parent folder.
pub fn fits(pattern: &str, command: &str) -> bool {
    let (pattern, command) = (pattern.trim(), command.trim());
    // Where the pattern chains, a quote in place of a `*` could bring a quoted sign to life.
    let chains = pattern.contains(CHAINING);
    let signs =
        |text: &str| text.matches(|c| CHAINING.contains(&c) || (chains && QUOTING.contains(&c))).collect::<String>();
    let climbs = |text: &str| text.replace(QUOTING, "").matches("..").count();
    signs(pattern) == signs(command)
        && climbs(pattern) == climbs(command)
        && pattern
            .split('\n')
            .zip(command.split('\n'))
            .all(|(pattern, line)| matches_words(&words(pattern), &words(line)))
}

/// The same, and no `*` stands for the start of a path from the root or from a home, which would lead out of the folder.
pub fn fits_within_folder(pattern: &str, command: &str) -> bool {
    let rooted = |text: &str| {
        text.replace(QUOTING, "").split([' ', '\t', '=']).filter(|word| word.starts_with(['/', '~'])).count()
    };
    fits(pattern, command) && rooted(pattern) == rooted(command)
}

/// A shell parts words at no other kind of space.
fn words(line: &str) -> Vec<&str> {
    line.split([' ', '\t']).filter(|word| !word.is_empty()).collect()
}

/// Whether the pattern is anywhere in the text, also inside a word, whatever the letter case, spacing and quoting.
pub fn is_found(pattern: &str, text: &str) -> bool {
    // A shell reads `"back"ups` as one word, and `${HOME}` as `$HOME`.
    let joined = |text: &str| text.replace(QUOTING, "").replace(['{', '}'], "");
    let wanted = joined(pattern);
    let has_words = wanted.contains(char::is_alphanumeric);
    is_found_as_written(pattern, text) || (has_words && is_found_as_written(&wanted, &joined(text)))
}

fn is_found_as_written(pattern: &str, text: &str) -> bool {
    let loose = |text: &str, keeps_signs: bool| {
        let mut spaced = String::with_capacity(text.len());
        for c in text.chars() {
            match c {
                _ if c.is_whitespace() || "\"'".contains(c) => spaced.push(' '),
                _ if CHAINING.contains(&c) => spaced.extend([' ', if keeps_signs { c } else { ' ' }, ' ']),
                _ => spaced.extend(c.to_lowercase()),
            }
        }
        spaced.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let wanted = loose(pattern, true);
    if wanted.is_empty() {
        return text.contains(pattern);
    }
    // A lone `*` may stand for no word at all, and a folder's name needs no slash at its end.
    let wanted = wanted.trim_start_matches("* ").trim_end_matches(" *").replace(" * ", "* ");
    let bare = wanted.strip_suffix('/').filter(|rest| !rest.is_empty() && !rest.ends_with(' '));
    let spellings: Vec<_> = [format!("*{wanted}*")].into_iter().chain(bare.map(|bare| format!("*{bare} *"))).collect();
    let mut readings = [true, false].into_iter().map(|keeps_signs| loose(text, keeps_signs) + " ");
    readings.any(|text| spellings.iter().any(|wanted| matches(wanted, &text)))
}

/// A lone `*` stands for any number of words, and any other for part of one.
fn matches_words(pattern: &[&str], words: &[&str]) -> bool {
    let mut reached = vec![false; words.len() + 1];
    reached[0] = true;
    for wanted in pattern {
        let first = reached.iter().position(|is_reached| *is_reached).unwrap_or(usize::MAX);
        let follows = |end: usize| end > 0 && reached[end - 1] && matches(wanted, words[end - 1]);
        reached = (0..=words.len()).map(|end| if *wanted == "*" { end >= first } else { follows(end) }).collect();
    }
    reached[words.len()]
}

/// The whole text, as it is.
pub fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn within_a_folder_a_star_does_not_begin_a_path_from_elsewhere() {
        for outside in ["rm -rf /srv", "rm -rf a '/srv'", "rm -rf ~/thesis", "rm -rf --dir=/srv"] {
            assert!(!fits_within_folder("rm -rf *", outside), "{outside}");
        }
        assert!(
            fits_within_folder("rm -rf *", "rm -rf dist/a") && fits_within_folder("rm -rf /tmp/*", "rm -rf /tmp/a")
        );
    }

    #[test]
    fn a_pattern_is_found_through_quotes_and_braces_inside_a_word() {
        assert!(is_found("rm -rf $HOME/work", "rm -rf ${HOME}/work"));
        assert!(is_found("backup", r#"rm -rf "back"ups"#) && is_found("backup", r"rm -rf back\ups"));
        assert!(!is_found("backup", "rm -rf back up"));
    }
}
