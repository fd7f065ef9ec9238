//! `[[Wikilinks]]` and relative links: finding them in Markdown, and finding the notes that they point to.

use std::collections::HashMap;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use crate::hermes::memory;

/// Each wikilink's target, once and in order, without what follows `|` or `#`. Links inside code are ignored.
pub fn wikilinks(markdown: &str) -> Vec<String> {
    let mut targets = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_WIKILINKS) {
        let (Event::Start(Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. })
        | Event::Start(Tag::Image { link_type: LinkType::WikiLink { .. }, dest_url, .. })) = event
        else {
            continue;
        };
        // In a table, the bar is escaped.
        let target = dest_url.split(['#', '|']).next().unwrap_or_default().trim_end_matches('\\').trim();
        if !target.is_empty() && seen.insert(target.to_owned()) {
            targets.push(target.to_owned());
        }
    }
    targets
}

/// The Markdown files that ordinary links point at, each once, decoded and without what follows `#`.
pub fn relative_links(markdown: &str) -> Vec<String> {
    let mut targets = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for event in Parser::new(markdown) {
        let Event::Start(Tag::Link { dest_url, link_type, .. }) = event else { continue };
        let path = dest_url.split('#').next().unwrap_or_default();
        let target = percent_encoding::percent_decode_str(path).decode_utf8_lossy().trim().to_owned();
        let is_external = link_type == LinkType::Email || path.starts_with("//") || url::Url::parse(path).is_ok();
        let is_page = memory::is_markdown(&target) || std::path::Path::new(&target).extension().is_none();
        if !is_external && is_page && !target.is_empty() && seen.insert(target.clone()) {
            targets.push(target);
        }
    }
    targets
}

fn normalize(path: &str) -> String {
    let path = path.trim().replace('\\', "/").to_lowercase();
    let mut parts = Vec::new();
    for part in path.strip_suffix(".md").unwrap_or(&path).split('/') {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop();
            }
            part => parts.push(part),
        }
    }
    parts.join("/")
}

pub(super) struct Index {
    paths: HashMap<String, usize>,
    names: HashMap<String, usize>,
}

impl Index {
    /// If two notes have the same name, the earlier one wins.
    pub fn of<'a>(paths: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self { paths: HashMap::new(), names: HashMap::new() };
        for (number, path) in paths.map(normalize).enumerate() {
            index.names.entry(path.rsplit('/').next().unwrap_or_default().to_owned()).or_insert(number);
            index.paths.entry(path).or_insert(number);
        }
        index
    }

    /// Finds a link's target: as a path from the note's own folder, then from the root, and then by its bare name.
    pub fn resolve(&self, from: &str, target: &str) -> Option<usize> {
        let beside = normalize(&format!("{from}/../{target}"));
        let target = normalize(target);
        let by_name = || self.names.get(target.rsplit('/').next()?);
        self.paths.get(&beside).or_else(|| self.paths.get(&target)).or_else(by_name).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_and_headings_are_dropped_and_code_has_no_links() {
        let note = "[[Plan|the plan]] [[plan.MD#Risks]] [[#Here]] `[[a]]`\n\n\
            ```sh\n[[ -z \"$x\" ]]\n```\n\n| [[b\\|c]] |\n\n    [[d]]";
        assert_eq!(wikilinks(note), ["Plan", "plan.MD", "b"]);
    }

    #[test]
    fn only_a_link_to_a_page_is_a_relative_link() {
        let note = "[a](../My%20Plan.md#risks) [b](<two words.md>) [c][r] [d](https://a.test/x.md) [e](#here) \
            [f](map.pdf) <me@a.test> ![g](g.md) `[h](h.md)`\n\n[r]: roses";
        assert_eq!(relative_links(note), ["../My Plan.md", "two words.md", "roses"]);
    }

    #[test]
    fn a_path_is_tried_before_a_bare_name() {
        let index = Index::of(["Plan.md", "work/plan.md", "work/Only.MD"].into_iter());
        let tried = [
            ("a.md", "PLAN.md"),
            ("work/a.md", "plan"),
            ("a.md", "Work/Plan"),
            ("work/a.md", "../plan"),
            ("a.md", "x/only"),
            ("a.md", "no"),
        ];
        assert_eq!(
            tried.map(|(from, target)| index.resolve(from, target)),
            [Some(0), Some(1), Some(1), Some(0), Some(2), None]
        );
    }
}
