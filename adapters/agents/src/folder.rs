//! The folder that a command would run in. An agent's shell stays wherever an earlier command left it, and no backend
//! reports where that is. So the folder is known only as far as those commands show it.

/// Whether a command may leave its shell in another folder. A command name that is built at run time could be anything.
pub(crate) fn may_change_folder(command: &str) -> bool {
    let plain = command.replace(['"', '\'', '\\'], "");
    plain.split([';', '&', '|', '\n', '(', ')', '{', '}']).any(|part| {
        let first = part.split_whitespace().find(|word| !word.contains('=') && !KEYWORDS.contains(word));
        first.is_some_and(|word| word == "." || word.contains(['$', '`']))
            || part.split_whitespace().any(|word| ["cd", "pushd", "popd", "source", "eval"].contains(&word))
    })
}

const KEYWORDS: [&str; 11] = ["if", "then", "else", "elif", "while", "until", "do", "!", "time", "builtin", "command"];

/// The folder of a command that begins with `cd /path`, if the rest of the command either runs there or does not run.
fn leading_cd(command: &str) -> Option<String> {
    let (first, rest) = command.split_once("&&").unwrap_or((command, ""));
    let path = first.trim().strip_prefix("cd ")?.trim();
    let is_plain = path.starts_with('/') && path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    let goes_on_regardless = rest.contains("||") || rest.replace("&&", "").replace(">&", "").contains([';', '\n', '&']);
    (is_plain && !goes_on_regardless && !may_change_folder(rest)).then(|| path.to_owned())
}

/// Where a command runs, given where the shell is and the folder that its call names.
pub(crate) fn for_command(shell: Option<&str>, command: &str, workdir: Option<&str>) -> Option<String> {
    if let Some(path) = leading_cd(command) {
        return Some(path);
    }
    match workdir.map(|folder| folder.trim_start_matches("./")).filter(|folder| !["", "."].contains(folder)) {
        Some(folder) if folder.starts_with(['/', '~']) => Some(folder.to_owned()),
        Some(inner) => Some(format!("{}/{inner}", shell?.trim_end_matches('/'))),
        None => shell.map(str::to_owned),
    }
}

/// Where the shell is after a call. One that did not succeed may not have run at all.
pub(crate) fn after_command(
    shell: Option<String>,
    command: &str,
    workdir: Option<&str>,
    succeeded: bool,
) -> Option<String> {
    let left_in =
        if may_change_folder(command) { leading_cd(command) } else { for_command(shell.as_deref(), command, workdir) };
    left_in.filter(|folder| succeeded || Some(folder) == shell.as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shells_folder_is_known_only_while_no_command_may_have_changed_it() {
        let left_in = |command, workdir, succeeded| after_command(Some(".".into()), command, workdir, succeeded);
        for command in ["ls .", "git add . && echo $HOME", "rm -rf abcd"] {
            assert_eq!(left_in(command, None, false).as_deref(), Some("."), "{command}");
        }
        for command in
            ["cd thesis", "true; c''d ..", "if x; then . ./env; fi", "$GO up", "cd /a && cd b", "cd /a && x || true"]
        {
            assert_eq!(left_in(command, None, true), None, "{command}");
        }
        assert_eq!(left_in("cd /srv/site && make", None, true).as_deref(), Some("/srv/site"));
        assert_eq!(left_in("ls", Some("site"), true).as_deref(), Some("./site"));
        assert_eq!([left_in("cd /srv", None, false), left_in("ls", Some("/srv"), false)], [None, None]);
    }
}
