//! docs/events.md is made from the events' declarations and their golden samples.

use std::collections::BTreeSet;

use serde_json::Value;
use studio_domain::{Event, EventDeclaration};

use crate::golden::samples;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/events.md");
const INTRODUCTION: &str = "# Events

Every event in [the log](api.md#following-the-log), by the type of its stream. Fields in **bold** hold what a person or an
agent wrote, and only they can be [erased](history.md#erasure). Times are milliseconds since 1970.
`domain/tests/rules/golden` has a sample of each payload. This page is [generated](developing.md#adding-a-feature).
";

/// The fields that any of these values has, with the fields inside them in brackets.
fn fields(values: &[&Value], path: &str, kind: &EventDeclaration) -> String {
    let items = values.iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(*value), Vec::as_slice));
    let objects: Vec<_> = items.filter_map(Value::as_object).collect();
    let describe = |name: &String| {
        let path = format!("{path}{name}");
        let inside: Vec<_> = objects.iter().filter_map(|object| object.get(name)).collect();
        match fields(&inside, &format!("{path}."), kind) {
            _ if kind.free_text.contains(&path.as_str()) => format!("**{name}**"),
            inner if inner.is_empty() => name.clone(),
            inner => format!("{name} ({inner})"),
        }
    };
    let names: BTreeSet<_> = objects.iter().flat_map(|object| object.keys()).collect();
    names.into_iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// Doc comments name fields as Rust does.
fn in_camel_case(note: &str) -> String {
    let mut parts = note.split('_');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + &part[..1].to_uppercase() + &part[1..])
}

fn page() -> String {
    let samples = samples();
    let mut page = INTRODUCTION.to_owned();
    let mut section = "";
    for (stream, kind) in Event::types() {
        if std::mem::replace(&mut section, stream) != stream {
            page += &format!("\n## {stream}\n\n| Event | Version | Payload | Notes |\n|---|---|---|---|\n");
        }
        let current = samples.iter().filter(|(_, name, version, _)| name == kind.name && *version == kind.version());
        let payload = fields(&current.map(|(.., payload)| payload).collect::<Vec<_>>(), "", kind);
        let notes = in_camel_case(&kind.notes.concat());
        page += &format!("| `{}` | {} | {payload} |{notes} |\n", kind.name, kind.version());
    }
    page
}

#[test]
fn the_catalogue_of_events_is_up_to_date() {
    if std::env::var_os("WRITE_CATALOGUE").is_some() {
        std::fs::write(PAGE, page()).unwrap();
    }
    assert!(std::fs::read_to_string(PAGE).unwrap() == page(), "Run: WRITE_CATALOGUE=1 cargo test catalogue");
}
