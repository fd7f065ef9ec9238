//! Undo against random edits by two writers: the agent's commands, and a person's editor.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};

use crate::support::*;

type Files = BTreeMap<String, String>;

const PATHS: [&str; 8] = ["a", "b", "c", "d/e", "d/f", "d/g/h", "i/j", "k"];

/// A shell script of a few edits. Each content is new, and begins with `writer`.
fn edits(random: &mut StdRng, writer: &str) -> String {
    let edit = |_| {
        let [one, other] = [(); 2].map(|()| PATHS.choose(random).unwrap());
        let content = format!("{writer}{}", random.random::<u32>());
        let make_room = match one.rsplit_once('/') {
            Some((folder, _)) => format!("mkdir -p {folder}; rm -f {one}"),
            None => format!("rm -f {one}"),
        };
        match random.random_range(0..8) {
            0 | 1 => format!("{make_room}; echo {content} > {one}"),
            2 | 3 => format!("[ -L {one} ] || echo {content} >> {one}"),
            4 => format!("rm -f {one}"),
            5 => format!("{make_room}; mv {other} {one}"),
            6 => format!("[ -L {one} ] || chmod +x {one}"),
            _ => format!("{make_room}; ln -s {content} {one}"),
        }
    };
    (0..3).map(edit).chain(["true".into()]).collect::<Vec<_>>().join("; ")
}

fn files(project: &Project) -> Files {
    project.snapshot().into_iter().filter(|(_, description)| description != "folder").collect()
}

fn edit_by_hand(project: &Project, random: &mut StdRng) {
    let mut editor = std::process::Command::new("sh");
    editor.args(["-c", &edits(random, "person")]).current_dir(project.folder()).output().unwrap();
}

/// `UNDO_ROUNDS` says how many rounds, and `UNDO_SEED` which.
#[tokio::test]
async fn an_undo_takes_back_its_turns_edits_and_nobody_elses() {
    let (seed, rounds) = (setting("UNDO_SEED", 1), setting("UNDO_ROUNDS", 4));
    eprintln!("UNDO_SEED={seed} UNDO_ROUNDS={rounds}");
    let (studio, mut random) = (Studio::start(Engine::Sqlite).await, StdRng::seed_from_u64(seed));
    let project = studio.add_project(&PATHS.map(|path| (path, path))).await;
    for _ in 0..rounds {
        let mut turns = Vec::new();
        for _ in 0..3 {
            let before = files(&project);
            let sent = studio.work_in(&project, &edits(&mut random, "agent")).await;
            turns.push((sent, before, files(&project)));
            if random.random_bool(0.5) {
                edit_by_hand(&project, &mut random);
            }
        }
        turns.shuffle(&mut random);
        for (sent, before, after) in turns {
            let now = files(&project);
            let (mut expected, mut restored, mut conflicts) = (now.clone(), BTreeSet::new(), BTreeSet::new());
            for path in PATHS.into_iter().filter(|path| before.get(*path) != after.get(*path)) {
                if now.get(path) == after.get(path) {
                    restored.insert(path);
                    expected.remove(path);
                    expected.extend(before.get(path).map(|old| (path.to_owned(), old.clone())));
                } else if now.get(path) != before.get(path) {
                    conflicts.insert(path);
                }
            }
            let undone = studio.undo(&sent, json!({})).await;
            assert_eq!([&undone["restored"], &undone["conflicts"]], [&json!(restored), &json!(conflicts)], "{undone}");
            assert_eq!(files(&project), expected);
            if random.random_bool(0.3) {
                studio.undo_again(&undone).await;
                assert_eq!(files(&project), now);
            }
        }
    }
}
