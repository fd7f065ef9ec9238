//! Files that arrive in a project's folder.

use crate::support::*;

#[tokio::test]
async fn each_new_file_starts_work_once_also_if_it_came_while_studio_was_down() {
    let mut studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[("inbox/earlier.csv", "1"), ("elsewhere.csv", "2")]).await;
    let fields = json!({
        "prompt": "Read {{path}}", "starts": "card", "source": "file", "projectId": project.id, "folder": "./inbox/",
        "filters": [{ "path": "name", "test": "matches", "value": "*.csv*" }],
    });
    let trigger = studio.add_trigger(fields).await;
    for ignored in ["inbox/notes.txt", "inbox/.hidden.csv", "inbox/big.csv.part", "inbox/deeper/a.csv"] {
        project.write(ignored, "x");
    }
    project.write("inbox/账单.csv", "3");
    studio.deliveries(&trigger, 1).await;
    studio.kill().await;
    std::fs::rename(project.folder().join("elsewhere.csv"), project.folder().join("inbox/moved.csv")).unwrap();
    let studio = studio.setup.start().await;
    studio.deliveries(&trigger, 2).await;
    project.write("inbox/last.csv", "4");
    let labels = each(&studio.deliveries(&trigger, 3).await, "label");
    assert_eq!(labels, json!(["inbox/账单.csv", "inbox/moved.csv", "inbox/last.csv"]));

    std::fs::remove_dir_all(project.folder().join("inbox")).unwrap();
    assert_eq!(studio.get(&trigger.route("")).await["trigger"]["obstacle"], "the project has no folder inbox");
}

#[tokio::test]
async fn a_file_that_the_triggers_own_work_writes_is_part_of_its_chain() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[("inbox/.keep", "")]).await;
    // The call outlasts two looks at the folder.
    let prompt = shell("[ -e inbox/reply ] || { echo read >> inbox/first; touch inbox/reply; sleep 5; }");
    let fields =
        json!({ "prompt": prompt, "mode": "workspace", "source": "file", "projectId": project.id, "folder": "inbox" });
    let trigger = studio.add_trigger(fields).await;
    project.write("inbox/first", "x");
    let deliveries = studio.deliveries(&trigger, 2).await;
    assert_eq!(
        [each(&deliveries, "label"), each(&deliveries, "depth")],
        [json!(["inbox/first", "inbox/reply"]), json!([1, 2])]
    );
}
