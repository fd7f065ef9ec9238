//! The files in `golden/` have a stored sample of every version of every event. Add to them; never change a line.

use serde_json::Value;
use studio_domain::Event;

pub fn samples() -> Vec<(String, String, usize, Value)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rules/golden")).unwrap();
    let mut files: Vec<_> = folder.map(|file| file.unwrap().path()).collect();
    files.sort();
    let texts: Vec<_> = files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    texts.iter().flat_map(|text| text.lines()).map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_stored_shape_is_still_read_and_the_current_one_is_still_written() {
    for (stream, name, version, payload) in samples() {
        let event = Event::decode(&stream, &name, &version.to_string(), &payload).unwrap();
        if Event::types().any(|(_, kind)| kind.name == name && kind.version() == version) {
            assert_eq!(event.payload().unwrap(), payload, "{name}");
        }
    }
}

#[test]
fn every_version_of_every_event_has_a_sample_with_its_free_text_fields() {
    let samples = samples();
    for (stream, kind) in Event::types() {
        let sample =
            |version| samples.iter().find(|(of, name, at, _)| of == stream && name == kind.name && *at == version);
        assert!((1..=kind.version()).all(|version| sample(version).is_some()), "{} needs a sample", kind.name);
        for path in kind.free_text {
            let has = |(_, name, _, payload): &(_, String, _, Value)| {
                let found = path.split('.').try_fold(payload, |value, field| value.get(0).unwrap_or(value).get(field));
                name == kind.name && found.is_some()
            };
            assert!(samples.iter().any(has), "no sample of {} has {path}", kind.name);
        }
    }
}
