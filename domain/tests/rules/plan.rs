use proptest::prelude::*;
use serde_json::json;
use studio_domain::CommandError;
use studio_domain::teams::agent::{AgentCatalog, built_in};
use studio_domain::teams::dispatch::{Step, Worker, find_plan, steps_for_plan};

use crate::seeded;

fn steps(reply: &str) -> Result<Vec<Step>, CommandError> {
    steps_for_plan(&find_plan(reply)?, &AgentCatalog(built_in().collect()))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_plan_is_found_amid_any_prose(
        before in "[a-z{}`:你\\[\\] \r\n]{0,40}",
        prompt in "[a-z][a-z{}\"`\\\\你\n]{0,20}[a-z]",
        after in "[a-z{}`\" \n]{0,40}",
    ) {
        let plan = json!({ "note": { "tasks": 1 }, "tasks": [{ "id": "a", "prompt": prompt }] });
        let bare = format!("\u{feff}{before}{plan}{after}");
        let fenced = format!("{before}\r\n```json\r\n{plan:#}\r\n```{after}");
        for reply in [bare, fenced] {
            prop_assert_eq!(steps(&reply).unwrap().remove(0).prompt, Some(prompt.clone()));
        }
    }
}

#[test]
fn the_last_plan_counts_and_a_bad_one_is_named_for_its_fault() {
    let twice = r#"First {"tasks":[{"id":"old","prompt":"x"}]} or rather {"tasks":[{"id":"new","prompt":"x"}]}"#;
    assert_eq!(steps(twice).unwrap()[0].id, "new");
    for (reply, why) in [
        ("I will do it myself.", "no JSON object"),
        (r#"{"tasks": [{"id": "a", "prompt": "cut of"#, "not valid JSON"),
        (r#"{"tasks": {}}"#, "not a list"),
        (r#"{"tasks": []}"#, "0 tasks"),
        (r#"{"tasks": [{"id": "a"}]}"#, "task 1: missing field `prompt`"),
        (r#"{"tasks": [{"id": 1, "prompt": "x"}, {"id": "1", "prompt": "x"}]}"#, "two tasks have the id 1"),
        (r#"{"tasks": [{"id": "a", "prompt": "x", "dependsOn": ["z"]}]}"#, "depends on z"),
        (r#"{"tasks": [{"id": "a", "prompt": "x", "dependsOn": ["a"]}]}"#, "cycle: a → a"),
        (&r#"{"a":"#.repeat(90_000), "no JSON object"),
        (&"x".repeat(500_001), "the limit is 500000"),
    ] {
        let error = steps(reply).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn tasks_go_to_the_agent_that_suits_them_and_otherwise_round_the_library() {
    let prompts = ["Testing and debugging", "A city tour", "Speed up the Docker CI build", "More", "Style the page"];
    let tasks: Vec<_> = prompts.iter().enumerate().map(|(id, prompt)| json!({ "id": id, "prompt": prompt })).collect();
    let workers = steps(&json!({ "tasks": tasks }).to_string()).unwrap().into_iter().map(|step| step.worker);
    let agents: Vec<_> =
        workers.filter_map(|worker| if let Worker::Agent(id) = worker { Some(id.to_string()) } else { None }).collect();
    assert_eq!(agents, ["ada", "sally", "max", "bill", "roger"].map(|name| format!("builtin-{name}")));
}
