//! What the words of tool calls say that they write. A checkpoint cannot see which process changed a file, so this is
//! what tells an agent's changes from those of a person's editor.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use crate::approvals::pattern;

/// They write only to the paths in their arguments.
const WRITERS: [&str; 11] = ["cp", "mv", "rm", "rmdir", "mkdir", "touch", "ln", "chmod", "tee", "truncate", "unlink"];
/// They write only where their output is sent.
const READERS: [&str; 26] = [
    "echo", "printf", "cat", "head", "tail", "grep", "rg", "ls", "wc", "seq", "diff", "sed", "date", "pwd", "cd",
    "sleep", "test", "[", "[[", "true", "false", ":", "dirname", "basename", "done", "fi",
];
/// A command follows each of these.
const KEYWORDS: [&str; 8] = ["if", "then", "else", "elif", "while", "until", "do", "!"];
const QUOTES: [char; 3] = ['\'', '"', '\\'];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct WriteTargets {
    /// The last part of each written path. A path is kept by its parts, because a command can change its folder.
    names: HashSet<String>,
    /// The other parts: folders that may have been made on the way.
    folders: HashSet<String>,
    /// Names with a `*`.
    patterns: Vec<String>,
    /// Something runs that can write to paths which are not named.
    pub has_others: bool,
}

impl WriteTargets {
    pub fn unknown() -> Self {
        Self { has_others: true, ..Self::default() }
    }

    /// `edit`, `delete` and `move` are an ACP agent's kinds of tool.
    pub fn add_call(&mut self, tool: &str, arguments: &Value) {
        match (tool, &arguments["command"]) {
            ("terminal", Value::String(command)) => self.add_command(command),
            // Such as `bash`, `-c` and a script.
            ("terminal", Value::Array(words)) => {
                words.iter().filter_map(Value::as_str).for_each(|word| self.add_command(word));
            }
            ("edit" | "delete" | "move", _) => {
                let listed = arguments["changes"].as_object().into_iter().flat_map(|changes| changes.keys());
                let paths = listed.map(String::as_str).chain(arguments["path"].as_str());
                paths.flat_map(str::split_whitespace).for_each(|path| self.add_path(path));
            }
            _ => self.has_others = true,
        }
    }

    /// Quotes are not parsed. A separator inside them makes what follows look like an unknown program.
    fn add_command(&mut self, command: &str) {
        for simple in command.replace(">&", "<").split([';', '&', '|', '\n', '(', ')', '`']) {
            let mut pieces = simple.split('>');
            let mut words: Vec<_> = pieces.next().unwrap_or_default().split_whitespace().collect();
            for redirection in pieces {
                let mut rest = redirection.split_whitespace();
                if let Some(target) = rest.next() {
                    self.add_path(target);
                    // A quoted name can have spaces.
                    rest.filter(|_| target.starts_with(QUOTES)).for_each(|word| self.add_path(word));
                }
            }
            words.drain(..words.iter().take_while(|word| KEYWORDS.contains(word)).count());
            let Some((program, arguments)) = words.split_first() else { continue };
            let edits_in_place = *program == "sed" && arguments.iter().any(|word| word.starts_with("-i"));
            if WRITERS.contains(program) || edits_in_place {
                arguments.iter().filter(|word| !word.starts_with('-')).for_each(|word| self.add_path(word));
            } else {
                self.has_others |= !READERS.contains(program);
            }
        }
    }

    fn add_path(&mut self, word: &str) {
        let word = word.replace(QUOTES, "");
        let mut parts: Vec<_> = word.split('/').filter(|part| !part.is_empty()).map(str::to_owned).collect();
        let Some(name) = parts.pop() else { return };
        self.has_others |= name.contains(['$', '?', '[', '{']) || [".", ".."].contains(&name.as_str());
        self.folders.extend(parts);
        if name.contains('*') {
            self.patterns.push(name);
        } else {
            self.names.insert(name);
        }
    }

    /// Whether this relative path is a target, is inside one, or is a folder on the way to one.
    pub fn has(&self, path: &Path) -> bool {
        let is_target = |name: &str| {
            let is_word = |word| self.names.contains(word) || self.folders.contains(word);
            self.patterns.iter().any(|glob| pattern::matches(glob, name))
                || (name.rsplit(' ').next().is_some_and(|last| self.names.contains(last))
                    && name.split_whitespace().all(is_word))
        };
        let mut names = path.iter().filter_map(|name| name.to_str());
        names.clone().any(is_target) || names.next_back().is_some_and(|last| self.folders.contains(last))
    }
}
