//! What the words of tool calls say that they write. A checkpoint cannot see which process changed a file, so this is
//! what tells an agent's changes from those of a person's editor.

use std::path::Path;

use serde_json::Value;

use crate::approvals::pattern;

/// They write the files in their arguments.
const FILE_WRITERS: [&str; 6] = ["mkdir", "rmdir", "touch", "tee", "truncate", "unlink"];
/// They write only where their output is sent.
const READERS: [&str; 26] = [
    "echo", "printf", "cat", "head", "tail", "grep", "rg", "ls", "wc", "seq", "diff", "sed", "date", "pwd", "cd",
    "sleep", "test", "[", "[[", "true", "false", ":", "dirname", "basename", "done", "fi",
];
/// A command follows each of these.
const KEYWORDS: [&str; 8] = ["if", "then", "else", "elif", "while", "until", "do", "!"];
const MAX_TARGETS: usize = 200;

/// A path without its start, because a command can change its folder.
#[derive(Debug, Clone, PartialEq)]
struct Target {
    parts: Vec<String>,
    /// If it is a folder, what is in it is written too.
    with_contents: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct WriteTargets {
    targets: Vec<Target>,
    /// Something runs that can write to paths which are not named.
    pub has_others: bool,
}

impl WriteTargets {
    /// The tools other than `terminal` are an ACP agent's kinds.
    pub fn add_call(&mut self, tool: &str, arguments: &Value) {
        match (tool, &arguments["command"]) {
            ("terminal", Value::String(command)) => self.add_command(command),
            // Such as `bash`, `-c` and a script.
            ("terminal", Value::Array(words)) => {
                words.iter().filter_map(Value::as_str).for_each(|word| self.add_command(word));
            }
            ("edit" | "delete" | "move", _) => {
                let listed = arguments["changes"].as_object().into_iter().flat_map(|changes| changes.keys());
                listed.map(String::as_str).chain(arguments["path"].as_str()).for_each(|path| self.add(path, false));
            }
            ("read" | "search" | "fetch" | "think" | "plan", _) => {}
            _ => self.has_others = true,
        }
    }

    /// A separator inside quotes makes what follows it look like an unknown program.
    fn add_command(&mut self, command: &str) {
        let spaced = command.replace(">&", "<").replace(" 2>", " >").replace(">>", ">").replace('>', " > ");
        for simple in spaced.split([';', '&', '|', '\n', '(', ')', '`']) {
            let Some(words) = shlex::split(simple) else {
                self.has_others = true;
                continue;
            };
            let (mut words, mut rest) = (words.iter().map(String::as_str), Vec::new());
            while let Some(word) = words.next() {
                match word {
                    ">" => self.add(words.next().unwrap_or_default(), false),
                    _ if word.contains('<') || (rest.is_empty() && KEYWORDS.contains(&word)) => {}
                    _ => rest.push(word),
                }
            }
            if let Some((program, arguments)) = rest.split_first() {
                self.add_program(program, arguments);
            }
        }
    }

    fn add_program(&mut self, program: &str, arguments: &[&str]) {
        let paths: Vec<_> = arguments.iter().copied().filter(|word| !word.starts_with('-')).collect();
        let edits_in_place = program == "sed" && arguments.iter().any(|word| word.starts_with("-i"));
        match (program, paths.split_last()) {
            ("cp" | "mv" | "ln", Some((destination, sources))) => {
                for source in sources {
                    self.add(&format!("{destination}/{}", source.rsplit('/').next().unwrap_or_default()), true);
                    if program == "mv" {
                        self.add(source, true);
                    }
                }
                if sources.len() == 1 && !destination.ends_with('/') {
                    self.add(destination, true);
                }
            }
            ("rm" | "chmod", _) => paths.iter().for_each(|path| self.add(path, true)),
            _ if edits_in_place || FILE_WRITERS.contains(&program) => {
                paths.iter().for_each(|path| self.add(path, false))
            }
            _ => self.has_others |= !READERS.contains(&program),
        }
    }

    fn add(&mut self, path: &str, with_contents: bool) {
        let known = path.rsplit("../").next().unwrap_or_default();
        let parts: Vec<_> = known.split('/').filter(|part| !["", "."].contains(part)).map(str::to_owned).collect();
        self.has_others |= parts.is_empty() || path.contains(['$', '?', '[', '{', '~']);
        if self.targets.len() == MAX_TARGETS {
            self.has_others = true;
        } else if !parts.is_empty() {
            self.targets.push(Target { parts, with_contents });
        }
    }

    /// Whether a path inside `folder` is a target, or a folder on the way to one. Globs and the contents of a folder
    /// count only if nothing else runs, because beside a long program they would cover too much for too long.
    pub fn has(&self, folder: &Path, path: &Path) -> bool {
        let names: Vec<_> = path.iter().filter_map(|name| name.to_str()).collect();
        let fits = |(part, name): (&String, &&str)| part == name || (!self.has_others && pattern::matches(part, name));
        let ends_at = |parts: &[String], end: usize| {
            parts.len() <= end && parts.iter().rev().zip(names[..end].iter().rev()).all(fits)
        };
        self.targets.iter().any(|Target { parts, with_contents }| {
            let mut ends_above = folder.iter().count() + 1..names.len();
            (1..=parts.len()).any(|length| ends_at(&parts[..length], names.len()))
                || (*with_contents && !self.has_others && ends_above.any(|end| ends_at(parts, end)))
        })
    }
}
