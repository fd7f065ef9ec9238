//! Whose a change is.

use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;
use serde_json::json;
use studio_domain::RunId;
use studio_domain::projects::attribution::{Activity, Reach, attribute};
use studio_domain::projects::checkpoint::ChangeAuthor;
use studio_domain::projects::write_targets::WriteTargets;

use crate::seeded;

fn running(command: &str, seconds: u64) -> Activity {
    let mut targets = WriteTargets::default();
    targets.add_call("terminal", &json!({ "command": command }));
    Activity {
        author: ChangeAuthor::Turn(RunId::new(command)),
        session: None,
        folder: "/p".into(),
        reach: Reach::Call(targets.into()),
        duration: Duration::from_secs(seconds),
    }
}

/// How many turns get the change, and whether it is uncertain.
fn of(path: &str, activities: &[Activity]) -> (usize, bool) {
    let attribution = attribute(Path::new("/p"), &Path::new("/p").join(path), activities);
    (attribution.authors.len(), attribution.uncertain)
}

#[test]
fn a_command_owns_what_it_says_that_it_writes_however_long_it_runs() {
    for (command, path) in [
        ("npm test >out/log.txt 2>&1", "out/log.txt"),
        ("mkdir -p a/b; sleep 60", "a"),
        ("cd src && sed -i s/a/b/ *.rs", "src/main.rs"),
        ("rm -rf build/", "build/deep/x.o"),
        ("cp -r ../assets logo.svg site 2>/dev/null", "site/assets/a.png"),
        ("cat > 'my notes.md' <<E\nwords\nE", "my notes.md"),
        ("if true; then mv /p/old \"docs/新 名.txt\"; fi", "docs/新 名.txt"),
    ] {
        assert_eq!(of(path, &[running(command, 60)]), (1, false), "{command}");
    }
}

#[test]
fn what_a_command_only_reads_or_does_not_name_may_be_a_persons() {
    for (command, seconds) in [
        ("sleep 1; echo x > other.txt", 1),
        ("cat src/mine.py; sed -n 1p src/mine.py 2>&1", 0),
        ("touch src/other.py", 0),
        ("cd src && pytest mine.py", 60),
        ("rm -rf dist/* && npm run build", 60),
        ("rm -rf dist/*; mkdir -p src; cp src/mine.py copy.py; mv other.py src/ 2>/dev/null", 1),
    ] {
        assert_eq!(of("src/mine.py", &[running(command, seconds)]), (1, true), "{command}");
    }
}

#[test]
fn a_brief_program_owns_what_changed_unless_another_ran_or_named_it() {
    let format = running("cargo fmt", 1);
    assert_eq!(of("a.rs", &[format.clone(), running("sleep 60", 60)]), (1, false));
    assert_eq!(of("a.rs", &[format.clone(), running("make", 1)]), (2, true));
    assert_eq!(of("a.rs", &[format, running("touch a.rs", 1)]), (1, false));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_long_command_owns_a_file_whose_name_it_lacks(command in "([a-c>&|;'\"$() /.\n]|rm |sed -i |é){0,30}") {
        prop_assert_eq!(of("mine", &[running(&command, 60)]), (1, true));
    }
}
