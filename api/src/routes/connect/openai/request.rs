//! A request for a chat completion, and the turn that it asks for.

use serde::Deserialize;
use serde_json::Value;
use studio_domain::chat::run::{HistoryMessage, MessageRole, Prompt};
use studio_domain::gate::mode::Mode;
use studio_domain::{Problem, SessionKey, problem};
use studio_runtime::Context;
use studio_runtime::chat::sessions::TargetRequest;
use studio_runtime::chat::turns::{Message, SessionTarget, Upload};
use studio_runtime::connect::{agent_names, client_history};

use crate::http::error::{ApiError, Result};
use crate::routes::chat::dto::attachment::NewAttachment;

const MAX_MESSAGES: usize = 10_000;

#[derive(Deserialize)]
pub struct CompletionRequest {
    pub model: String,
    messages: Vec<ClientMessage>,
    pub stream: Option<bool>,
    pub stream_options: Option<StreamOptions>,
    temperature: Option<f64>,
    n: Option<u64>,
    tool_choice: Option<Value>,
    response_format: Option<ResponseFormat>,
    /// This field and the next two are Studio's own. It is a project's name or id.
    project: Option<String>,
    mode: Option<Mode>,
    /// A chat to continue. Its own history is used if `messages` has none.
    session: Option<SessionKey>,
}

#[derive(Deserialize)]
pub struct StreamOptions {
    pub include_usage: Option<bool>,
}

#[derive(Deserialize)]
struct ResponseFormat {
    r#type: String,
}

#[derive(Deserialize)]
struct ClientMessage {
    role: Role,
    content: Option<Content>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    #[serde(alias = "developer")]
    System,
    User,
    Assistant,
    #[serde(alias = "function")]
    Tool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text, or a list of parts of the types text, image_url and file")]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part {
    Text { text: String },
    ImageUrl { image_url: Image },
    File { file: File },
}

#[derive(Deserialize)]
struct Image {
    url: String,
}

#[derive(Deserialize)]
struct File {
    filename: Option<String>,
    file_data: Option<String>,
}

fn refuse<T>(field: &str, why: Problem) -> Result<T> {
    Err(ApiError::invalid(why.about(field)))
}

impl ClientMessage {
    /// Its text, and its other parts.
    fn split(self) -> (String, Vec<Part>) {
        let parts = match self.content {
            Some(Content::Parts(parts)) => parts,
            Some(Content::Text(text)) => return (text, Vec::new()),
            None => Vec::new(),
        };
        let (mut texts, mut files) = (Vec::new(), Vec::new());
        for part in parts {
            match part {
                Part::Text { text } => texts.push(text),
                file => files.push(file),
            }
        }
        (texts.join("\n\n"), files)
    }
}

fn upload((index, part): (usize, Part)) -> Result<Upload> {
    match part {
        Part::ImageUrl { image_url: Image { url } } if url.starts_with("data:") => NewAttachment::new(None, url),
        Part::File { file: File { filename, file_data: Some(data) } } => NewAttachment::new(filename, data),
        _ => return refuse("messages", problem::link_not_fetched()),
    }
    .decode(index)
}

impl CompletionRequest {
    /// Refuses what a client would rely on and an agent cannot give. Offering tools is fine, as a model need not call any.
    fn check(&self) -> Result<()> {
        if self.n.is_some_and(|n| n != 1) {
            refuse("n", problem::one_choice_only())
        } else if self.tool_choice.as_ref().is_some_and(|choice| choice != "auto" && choice != "none") {
            refuse("tool_choice", problem::client_tools_unsupported())
        } else if self.response_format.as_ref().is_some_and(|format| format.r#type != "text") {
            refuse("response_format", problem::reply_format_unsupported())
        } else if self.messages.len() > MAX_MESSAGES {
            Err(ApiError::invalid(problem::too_many_items("messages", self.messages.len(), MAX_MESSAGES)))
        } else if self.messages.iter().any(|message| message.role == Role::Tool) {
            refuse("messages", problem::client_tools_unsupported())
        } else {
            Ok(())
        }
    }

    pub async fn into_message(self, ctx: &Context) -> Result<Message> {
        self.check()?;
        let (system, mut conversation): (Vec<_>, Vec<_>) =
            self.messages.into_iter().partition(|message| message.role == Role::System);
        let Some((text, files)) = conversation.pop().filter(|last| last.role == Role::User).map(ClientMessage::split)
        else {
            return refuse("messages", problem::last_message_not_users());
        };
        let earlier = |message: ClientMessage| {
            let role = if message.role == Role::User { MessageRole::User } else { MessageRole::Assistant };
            HistoryMessage { role, content: message.split().0 }
        };
        let history: Vec<_> =
            conversation.into_iter().map(earlier).filter(|it| !it.content.trim().is_empty()).collect();
        let instructions = system.into_iter().map(|message| message.split().0).reduce(|all, next| all + "\n\n" + &next);
        let target = TargetRequest {
            agent: agent_names::find(ctx, &self.model).await?.id.map(|id| id.to_string()),
            project: agent_names::project_id(ctx, self.project.as_deref()).await?,
            mode: self.mode.map(|mode| mode.as_str().to_owned()),
            ..TargetRequest::default()
        };
        let to = match self.session {
            Some(key) => SessionTarget::Existing(key),
            None => client_history::session_for(ctx, &history, &target).await?,
        };
        Ok(Message {
            to,
            prompt: Prompt { text, instructions, history, temperature: self.temperature, ..Prompt::default() },
            uploads: files.into_iter().enumerate().map(upload).collect::<Result<_>>()?,
            target,
            keeps_mode: true,
        })
    }
}
