//! Patterns for commands, in which `*` stands for any text. Matching errs on the safe side: a pattern that allows a
//! command must fit all of it, while a pattern that stops a command only has to occur somewhere in it.

/// The characters that let a line of shell run a second command, write a file, or expand into other words.
const CHAINING: [char; 13] = ['$', ';', '&', '|', '\n', '\r', '`', '(', ')', '<', '>', '{', '}'];
const QUOTING: [char; 3] = ['"', '\'', '\\'];

/// Whether the pattern fits the whole command. A `*` may not stand for a chaining character or for `..`.
pub fn fits(pattern: &str, command: &str) -> bool {
    let pattern = pattern.trim();
    let command = command.trim();
    // If the pattern has a chaining character inside quotes, a `*` that matched a quote could unquote it.
    let pattern_chains = pattern.contains(CHAINING);
    let special_chars = |text: &str| {
        text.matches(|c| CHAINING.contains(&c) || (pattern_chains && QUOTING.contains(&c))).collect::<String>()
    };
    let parent_steps = |text: &str| text.replace(QUOTING, "").matches("..").count();
    special_chars(pattern) == special_chars(command)
        && parent_steps(pattern) == parent_steps(command)
        && pattern
            .split('\n')
            .zip(command.split('\n'))
            .all(|(pattern, line)| matches_words(&words(pattern), &words(line)))
}

/// Like [`fits`], but a `*` also may not stand for the `/` or `~` that starts a path outside the folder.
pub fn fits_within_folder(pattern: &str, command: &str) -> bool {
    let absolute_paths = |text: &str| {
        text.replace(QUOTING, "").split([' ', '\t', '=']).filter(|word| word.starts_with(['/', '~'])).count()
    };
    fits(pattern, command) && absolute_paths(pattern) == absolute_paths(command)
}

/// Splits at spaces and tabs only, as a shell does.
fn words(line: &str) -> Vec<&str> {
    line.split([' ', '\t']).filter(|word| !word.is_empty()).collect()
}

/// Whether the pattern occurs anywhere in the text, even inside a word. Letter case, spacing and quoting are ignored.
pub fn is_found(pattern: &str, text: &str) -> bool {
    // A shell reads `"back"ups` as one word, and `${HOME}` as `$HOME`.
    let unquote = |text: &str| text.replace(QUOTING, "").replace(['{', '}'], "");
    let needle = unquote(pattern);
    let has_words = needle.contains(char::is_alphanumeric);
    is_found_as_written(pattern, text) || (has_words && is_found_as_written(&needle, &unquote(text)))
}

fn is_found_as_written(pattern: &str, text: &str) -> bool {
    let normalize = |text: &str, keep_chaining: bool| {
        let mut spaced = String::with_capacity(text.len());
        for c in text.chars() {
            match c {
                _ if c.is_whitespace() || "\"'".contains(c) => spaced.push(' '),
                _ if CHAINING.contains(&c) => spaced.extend([' ', if keep_chaining { c } else { ' ' }, ' ']),
                _ => spaced.extend(c.to_lowercase()),
            }
        }
        spaced.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let needle = normalize(pattern, true);
    if needle.is_empty() {
        return text.contains(pattern);
    }
    // A lone `*` may stand for no word at all, and a folder's name needs no slash at its end.
    let needle = needle.trim_start_matches("* ").trim_end_matches(" *").replace(" * ", "* ");
    let without_slash = needle.strip_suffix('/').filter(|rest| !rest.is_empty() && !rest.ends_with(' '));
    let globs: Vec<_> = [format!("*{needle}*")]
        .into_iter()
        .chain(without_slash.map(|without_slash| format!("*{without_slash} *")))
        .collect();
    let mut haystacks = [true, false].into_iter().map(|keep_chaining| normalize(text, keep_chaining) + " ");
    haystacks.any(|haystack| globs.iter().any(|glob| matches(glob, &haystack)))
}

/// A lone `*` stands for any number of words. Any other `*` stands for part of one word.
fn matches_words(pattern: &[&str], words: &[&str]) -> bool {
    // `reached[n]` is true if the pattern's words so far can match exactly the first `n` words.
    let mut reached = vec![false; words.len() + 1];
    reached[0] = true;
    for pattern_word in pattern {
        let first = reached.iter().position(|is_reached| *is_reached).unwrap_or(usize::MAX);
        let follows = |end: usize| end > 0 && reached[end - 1] && matches(pattern_word, words[end - 1]);
        reached = (0..=words.len()).map(|end| if *pattern_word == "*" { end >= first } else { follows(end) }).collect();
    }
    reached[words.len()]
}

/// Whether the pattern matches the whole text, with no special treatment of shell syntax.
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
