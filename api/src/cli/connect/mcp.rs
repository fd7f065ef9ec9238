//! The command `mcp`: the MCP server on standard input and output. It passes each call on to the running Studio's
//! `/mcp`, so both transports have the same tools and the same rights.

use anyhow::{Result, bail};
use reqwest::Method;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ResultType, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::cli::remote::Remote;
use crate::routes::connect::mcp::{PATH, server_config};

/// The version that is spoken to Studio, whichever the client speaks.
const PROTOCOL_VERSION: &str = "2025-11-25";

/// It starts even if Studio is down, because a client starts its servers only once.
pub async fn serve(remote: Remote) -> Result<()> {
    Relay(remote).serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}

struct Relay(Remote);

impl Relay {
    async fn pass_on<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T> {
        let request = self
            .0
            .request_outside_api(Method::POST, PATH)
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", PROTOCOL_VERSION)
            .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut reply = self.0.send(request).await?;
        if let Some(error) = reply["error"]["message"].as_str() {
            bail!("{error}");
        }
        Ok(serde_json::from_value(reply["result"].take())?)
    }
}

impl ServerHandler for Relay {
    fn get_info(&self) -> ServerConfig {
        server_config()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let listed = self.pass_on::<ListToolsResult>("tools/list", json!({})).await;
        let listed = listed.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(listed.tools).with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let params = json!({ "name": request.name, "arguments": request.arguments.unwrap_or_default() });
        // Dropping the request closes its connection, which cancels the call at Studio.
        let outcome = context.ct.run_until_cancelled(self.pass_on::<CallToolResult>("tools/call", params)).await;
        let outcome = outcome.ok_or_else(|| ErrorData::internal_error("the call was cancelled", None))?;
        let mut result =
            outcome.unwrap_or_else(|error| CallToolResult::error(vec![ContentBlock::text(error.to_string())]));
        // Later versions of the protocol require it.
        result.result_type = Some(ResultType::COMPLETE);
        Ok(result.into())
    }
}
