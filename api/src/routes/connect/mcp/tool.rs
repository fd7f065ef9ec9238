//! What a tool of the MCP server is. Its type holds its arguments, and that type's comments are what the model reads.

use futures::future::BoxFuture;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use studio_domain::access::role::{Requirement, TokenScope};
use studio_runtime::Context;
use tokio_util::sync::CancellationToken;
use utoipa::PartialSchema;
use utoipa::openapi::{RefOr, Schema};

use crate::http::error::Result;
use crate::http::extract::body::name_field;

/// Results go into a model's context, so no text in them is longer.
const MAX_TEXT_CHARS: usize = 20_000;
const DEFAULT_PAGE: usize = 20;
const MAX_PAGE: usize = 100;

#[derive(Clone)]
pub struct Caller {
    pub ctx: Context,
    pub stopping: CancellationToken,
}

pub trait StudioTool: DeserializeOwned + PartialSchema + Send + 'static {
    const NAME: &'static str;
    const SCOPE: TokenScope;

    fn call(self, caller: Caller) -> impl Future<Output = Result<Value>> + Send;
}

/// A tool without its type.
pub struct ToolEntry {
    pub name: &'static str,
    scope: TokenScope,
    schema: fn() -> RefOr<Schema>,
    run: fn(Caller, Value) -> BoxFuture<'static, Result<Value>>,
}

fn parse_and_call<T: StudioTool>(caller: Caller, arguments: Value) -> BoxFuture<'static, Result<Value>> {
    Box::pin(async move {
        let tool: T = serde_path_to_error::deserialize(arguments).map_err(|error| name_field(&error))?;
        tool.call(caller).await
    })
}

impl ToolEntry {
    pub const fn of<T: StudioTool>() -> Self {
        Self { name: T::NAME, scope: T::SCOPE, schema: T::schema, run: parse_and_call::<T> }
    }

    pub fn require_scope(&self, caller: &Caller) -> Result<()> {
        Ok(caller.ctx.person().require(Requirement::Scope(self.scope))?)
    }

    pub fn describe(&self) -> Tool {
        let mut schema: JsonObject = serde_json::from_value(json!((self.schema)())).unwrap_or_default();
        let description = schema.shift_remove("description").unwrap_or_default();
        // Some models' APIs refuse an object without it.
        schema.entry("properties").or_insert(json!({}));
        // An agent that is asked can do anything that its mode allows.
        let runs_agent = self.scope == TokenScope::Chat;
        let hints = ToolAnnotations::new().read_only(self.scope == TokenScope::Read);
        Tool::new(self.name, description.as_str().unwrap_or_default().replace('\n', " "), schema)
            .with_annotations(hints.destructive(runs_agent).open_world(runs_agent))
    }

    pub async fn call(&self, caller: Caller, arguments: JsonObject) -> Result<Value> {
        self.require_scope(&caller)?;
        (self.run)(caller, arguments.into()).await
    }
}

pub fn page_size(limit: Option<usize>) -> usize {
    limit.unwrap_or(DEFAULT_PAGE).clamp(1, MAX_PAGE)
}

/// A text that is too long loses its middle.
pub fn shortened(text: &str) -> String {
    let left_out = text.chars().count().saturating_sub(MAX_TEXT_CHARS);
    if left_out == 0 {
        return text.to_owned();
    }
    let start: String = text.chars().take(MAX_TEXT_CHARS / 2).collect();
    let end: String = text.chars().skip(MAX_TEXT_CHARS / 2 + left_out).collect();
    format!("{start}\n[{left_out} characters are left out]\n{end}")
}
