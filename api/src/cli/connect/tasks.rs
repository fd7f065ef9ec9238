//! The command `tasks`. A card is given by its id or its title.

use anyhow::Result;
use reqwest::Method;
use serde_json::{Value, json};

use super::Shown;
use super::fields::{items, text};
use super::project::ProjectFlags;
use crate::cli::print;
use crate::cli::remote::{Remote, segment};

const COLUMNS: [&str; 5] = ["backlog", "todo", "in_progress", "review", "done"];

#[derive(clap::Subcommand)]
pub enum Action {
    /// List the cards, in the order of the board
    List {
        #[arg(long, value_parser = COLUMNS)]
        column: Option<String>,
        /// Only this project's
        #[arg(long)]
        project: Option<String>,
    },
    /// Print a card, with its last result and its latest comments
    Show { card: String },
    /// Add a card, and print its id
    Add {
        title: String,
        #[arg(long, short)]
        description: Option<String>,
        #[arg(long, value_parser = COLUMNS)]
        column: Option<String>,
        #[arg(long, value_parser = ["low", "medium", "high", "critical"])]
        priority: Option<String>,
        /// The agent or crew that is to do it
        #[arg(long)]
        assignee: Option<String>,
        #[command(flatten)]
        project: ProjectFlags,
    },
    /// Move a card to another column
    Move {
        card: String,
        #[arg(value_parser = COLUMNS)]
        column: String,
    },
    /// Add a comment to a card
    Comment {
        card: String,
        text: String,
        /// Also give it to the card's agent, who then works on the card again
        #[arg(long)]
        send_back: bool,
    },
    /// Have a card's assignee do it
    Run { card: String },
}

impl Default for Action {
    fn default() -> Self {
        Self::List { column: None, project: None }
    }
}

fn in_words(card: &Value, comments: &[Value]) -> String {
    let mut lines = vec![print::one_line(&text(&card["title"]), usize::MAX)];
    let facts = [
        ("Column", "column"),
        ("Priority", "priority"),
        ("Assignee", "assignee"),
        ("Due", "dueDate"),
        ("Chat", "sessionKey"),
        ("Not started", "startRefusal"),
    ];
    lines.extend(facts.iter().filter_map(|(label, field)| Some(format!("{label}: {}", card[field].as_str()?))));
    for (label, field) in [("Description", "description"), ("Result", "result")] {
        if let Some(words) = card[field].as_str().filter(|words| !words.is_empty()) {
            lines.push(format!("{label}:\n{}", print::quoted(words)));
        }
    }
    let one_line = |words: &Value| print::one_line(&text(words), usize::MAX);
    lines.extend(items(&card["dependsOn"]).iter().map(|id| format!("Depends on: {}", text(id))));
    lines.extend(items(&card["attachments"]).iter().map(|file| format!("File: {}", one_line(&file["name"]))));
    for item in items(&card["checklist"]) {
        lines.push(format!("[{}] {}", if item["done"] == true { 'x' } else { ' ' }, one_line(&item["text"])));
    }
    for comment in comments {
        let author = one_line(comment.get("actorName").unwrap_or(&comment["actor"]));
        lines.push(format!("Comment by {author}:\n{}", print::quoted(&text(&comment["text"]))));
    }
    lines.join("\n")
}

pub(super) async fn act(remote: &Remote, action: &Action) -> Result<Shown> {
    let path_of = async |card: &str| anyhow::Ok(format!("tasks/{}", segment(&remote.id_of("tasks", card).await?)));
    Ok(match action {
        Action::List { column, project } => {
            let project = if let Some(name) = project { Some(remote.id_of("projects", name).await?) } else { None };
            let request = remote.request(Method::GET, "tasks").query(&[("column", column), ("projectId", &project)]);
            let mut cards = items(&remote.send(request).await?["tasks"]).to_vec();
            let column_of = |card: &Value| COLUMNS.iter().position(|column| card["column"] == *column);
            let place_of = |card: &Value| card["position"].as_f64().unwrap_or_default();
            cards.sort_by(|a, b| column_of(a).cmp(&column_of(b)).then(place_of(a).total_cmp(&place_of(b))));
            let row = |card: &Value| ["id", "column", "priority", "assignee", "title"].map(|field| text(&card[field]));
            Shown::table(cards, ["CARD", "COLUMN", "PRIORITY", "ASSIGNEE", "TITLE"], row, "There are no such cards.")
        }
        Action::Show { card } => {
            let path = path_of(card).await?;
            let card = remote.get(&path).await?["task"].take();
            let mut comments = items(&remote.get(&format!("{path}/comments")).await?["comments"]).to_vec();
            comments.sort_by_key(|comment| comment["id"].as_u64());
            let words = in_words(&card, &comments);
            Shown::text(card, words)
        }
        Action::Add { title, description, column, priority, assignee, project } => {
            let fields = json!({
                "title": title, "description": description, "column": column, "priority": priority,
                "assignee": assignee, "projectId": project.id(remote).await?,
            });
            let card = remote.post("tasks", &fields).await?["task"].take();
            let id = text(&card["id"]);
            Shown::text(card, id)
        }
        Action::Move { card, column } => {
            let mut moved =
                remote.post(&format!("{}/move", path_of(card).await?), &json!({ "column": column })).await?;
            Shown::text(moved["task"].take(), format!("Moved to {column}."))
        }
        Action::Comment { card, text, send_back } => {
            let fields = json!({ "text": text, "sendBack": send_back });
            let mut added = remote.post(&format!("{}/comments", path_of(card).await?), &fields).await?;
            Shown::text(added["comment"].take(), if *send_back { "Sent to the card's agent." } else { "Added." }.into())
        }
        Action::Run { card } => {
            let started = remote.post(&format!("{}/run", path_of(card).await?), &json!({})).await?;
            Shown::text(started, "Started. The card moves to review with the result.".into())
        }
    })
}
