//! A project in a folder of its own, and what a user does with its turns' changes.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::chat::Sent;
use super::gate::shell;
use super::home::Home;
use super::studio::Studio;
use super::{items, text};

pub struct Project {
    pub id: String,
    files: Home,
    _parent: TempDir,
}

impl Deref for Project {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.files
    }
}

/// Runs `git` as the user would, and gives what it prints.
#[track_caller]
pub fn git(folder: &Path, arguments: &str) -> String {
    let identity = "-c user.name=Tester -c user.email=tester@example.com";
    let mut command = std::process::Command::new("sh");
    command.args(["-c", &format!("git {identity} {arguments}")]).current_dir(folder);
    let output = command.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
    assert!(output.status.success(), "git {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

impl Project {
    pub fn folder(&self) -> &Path {
        &self.files.0
    }

    pub fn route(&self, rest: &str) -> String {
        format!("/api/projects/{}{rest}", self.id)
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        git(self.folder(), arguments)
    }

    #[track_caller]
    pub fn commit_all(&self, message: &str) {
        self.git("add -A");
        self.git(&format!("commit -qm '{message}'"));
    }

    /// Each path outside `.git`, with its mode and its content or its target.
    pub fn snapshot(&self) -> BTreeMap<String, String> {
        let (mut found, mut folders) = (BTreeMap::new(), vec![self.folder().to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let metadata = path.symlink_metadata().unwrap();
                let description = if path.ends_with(".git") {
                    continue;
                } else if metadata.is_dir() {
                    folders.push(path.clone());
                    "folder".into()
                } else if metadata.is_symlink() {
                    format!("link to {}", path.read_link().unwrap().display())
                } else {
                    let content = std::fs::read(&path).unwrap();
                    format!("{:o} {}", metadata.permissions().mode() & 0o777, content.escape_ascii())
                };
                found.insert(path.strip_prefix(self.folder()).unwrap().display().to_string(), description);
            }
        }
        found
    }
}

/// Each change as its kind and its path.
pub fn outline(list: &Value) -> Vec<String> {
    items(&list["changes"])
        .iter()
        .map(|change| format!("{} {}", text(&change["kind"]), text(&change["path"])))
        .collect()
}

impl Studio {
    pub async fn add_project(&self, files: &[(&str, &str)]) -> Project {
        self.add_project_with(files, json!({})).await
    }

    pub async fn add_project_with(&self, files: &[(&str, &str)], mut fields: Value) -> Project {
        let parent = tempfile::tempdir().unwrap();
        let folder = Home::at(parent.path().canonicalize().unwrap().join("项目 one"));
        files.iter().for_each(|(path, content)| folder.write(path, content));
        fields.as_object_mut().unwrap().entry("name").or_insert(json!("Garden"));
        fields["path"] = json!(folder.0);
        let reply = self.post("/api/projects", fields).await;
        assert_eq!(reply.status, 201, "{}", reply.body);
        Project { id: text(&reply.body["project"]["id"]).into(), files: folder, _parent: parent }
    }

    /// Its files are committed on `main`.
    pub async fn add_repository(&self, files: &[(&str, &str)], fields: Value) -> Project {
        let project = self.add_project_with(files, fields).await;
        project.git("init -qb main");
        project.commit_all("First");
        project
    }

    pub async fn send_to(&self, project: &Project, message: &str) -> Sent {
        self.send_with(json!({ "projectId": project.id, "message": message })).await
    }

    /// A completed turn of a new session, in which the agent has run this command.
    pub async fn work_in(&self, project: &Project, command: &str) -> Sent {
        self.work(&self.create(json!({ "projectId": project.id })).await, command).await
    }

    pub async fn work(&self, session: &str, command: &str) -> Sent {
        let sent = self.send(session, &shell(command)).await;
        let results = self.results(&sent).await;
        assert!(results[0].contains(r#""exit_code": 0"#), "{command}: {results:?}");
        sent
    }

    pub async fn changes(&self, sent: &Sent) -> Value {
        self.get(&format!("/api/runs/{}/changes", sent.run)).await
    }

    pub async fn undo(&self, sent: &Sent, fields: Value) -> Value {
        self.post(&format!("/api/runs/{}/undo", sent.run), fields).await.ok()
    }

    pub async fn undo_again(&self, undone: &Value) -> Value {
        self.post(&format!("/api/undos/{}/undo", text(&undone["undoId"])), json!({})).await.ok()
    }

    /// Gives the card's attempts once its run has ended.
    pub async fn run_card(&self, card: &str, status: &str) -> Value {
        let started = self.post(&format!("/api/tasks/{card}/run"), json!({})).await.ok();
        self.finished(text(&started["dispatchId"]), status).await;
        self.attempts(card).await
    }

    pub async fn attempts(&self, card: &str) -> Value {
        self.get(&format!("/api/tasks/{card}/attempts")).await["attempts"].take()
    }
}
