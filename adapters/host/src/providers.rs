//! The model providers that Hermes knows.

use std::collections::HashMap;

use url::Url;

pub enum Access {
    /// In one of these variables of `.env`. Studio writes the first.
    Key(&'static [&'static str]),
    SignIn,
    /// A server of the user's own choosing. Its key, if it has one, is written beside its address.
    Open,
}

pub struct Provider {
    /// Hermes's.
    pub id: &'static str,
    pub name: &'static str,
    pub access: Access,
    usual_address: Option<&'static str>,
    /// The variable of `.env` that moves it elsewhere.
    pub address_variable: Option<&'static str>,
}

const fn keyed(
    id: &'static str,
    name: &'static str,
    keys: &'static [&'static str],
    address: &'static str,
    variable: &'static str,
) -> Provider {
    Provider { id, name, access: Access::Key(keys), usual_address: Some(address), address_variable: Some(variable) }
}

const fn signed_in(id: &'static str, name: &'static str, address: &'static str) -> Provider {
    Provider { id, name, access: Access::SignIn, usual_address: Some(address), address_variable: None }
}

const fn open(id: &'static str, name: &'static str, usual_address: Option<&'static str>) -> Provider {
    Provider { id, name, access: Access::Open, usual_address, address_variable: Some("CUSTOM_BASE_URL") }
}

/// Those that the forms offer.
#[rustfmt::skip]
pub static PROVIDERS: [Provider; 14] = [
    signed_in("nous", "Nous Portal", "https://inference-api.nousresearch.com/v1"),
    signed_in("openai-codex", "OpenAI Codex", "https://chatgpt.com/backend-api/codex"),
    keyed("anthropic", "Anthropic", &["ANTHROPIC_API_KEY", "ANTHROPIC_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"], "https://api.anthropic.com", "ANTHROPIC_BASE_URL"),
    keyed("openrouter", "OpenRouter", &["OPENROUTER_API_KEY"], "https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL"),
    keyed("openai-api", "OpenAI", &["OPENAI_API_KEY"], "https://api.openai.com/v1", "OPENAI_BASE_URL"),
    keyed("gemini", "Google Gemini", &["GOOGLE_API_KEY", "GEMINI_API_KEY"], "https://generativelanguage.googleapis.com/v1beta", "GEMINI_BASE_URL"),
    keyed("deepseek", "DeepSeek", &["DEEPSEEK_API_KEY"], "https://api.deepseek.com/v1", "DEEPSEEK_BASE_URL"),
    keyed("xai", "xAI", &["XAI_API_KEY"], "https://api.x.ai/v1", "XAI_BASE_URL"),
    keyed("zai", "Z.AI", &["GLM_API_KEY", "ZAI_API_KEY", "Z_AI_API_KEY"], "https://api.z.ai/api/paas/v4", "GLM_BASE_URL"),
    keyed("kimi-coding", "Kimi", &["KIMI_API_KEY", "KIMI_CODING_API_KEY"], "https://api.moonshot.ai/v1", "KIMI_BASE_URL"),
    keyed("minimax", "MiniMax", &["MINIMAX_API_KEY"], "https://api.minimax.io/anthropic", "MINIMAX_BASE_URL"),
    keyed("minimax-cn", "MiniMax (China)", &["MINIMAX_CN_API_KEY"], "https://api.minimaxi.com/anthropic", "MINIMAX_CN_BASE_URL"),
    open("ollama", "Ollama", Some("http://127.0.0.1:11434/v1")),
    open("custom", "Custom", None),
];

static LM_STUDIO: Provider = keyed("lmstudio", "LM Studio", &[], "http://127.0.0.1:1234/v1", "LM_BASE_URL");

impl Provider {
    /// Also by the other names that Hermes takes for a custom server.
    pub fn named(id: &str) -> Option<&'static Self> {
        let id = id.trim().to_lowercase();
        let id = if ["vllm", "llamacpp", "llama.cpp", "llama-cpp"].contains(&id.as_str()) { "custom" } else { &id };
        PROVIDERS.iter().chain([&LM_STUDIO]).find(|provider| provider.id == id)
    }

    pub fn keys(&self) -> &'static [&'static str] {
        if let Access::Key(variables) = self.access { variables } else { &[] }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.access, Access::Open)
    }

    /// Where `.env` has moved it to.
    pub(crate) fn moved_to<'a>(&self, variables: &'a HashMap<String, String>) -> Option<&'a str> {
        Some(variables.get(self.address_variable?)?.as_str()).filter(|address| !address.is_empty())
    }

    /// Where its prompts go if the form's address is left empty.
    pub fn address(&self, variables: &HashMap<String, String>) -> Option<String> {
        let (moved, usual) = (self.moved_to(variables), self.usual_address);
        if self.is_open() { usual.or(moved) } else { moved.or(usual) }.map(str::to_owned)
    }

    /// Whether Hermes heeds this as `model.base_url`. It passes over one that it does not, and uses the provider's own.
    pub(crate) fn takes(&self, address: &Url) -> bool {
        let host = address.host_str().unwrap_or_default();
        match self.id {
            "nous" | "openai-codex" | "openrouter" | "xai" => false,
            "anthropic" => {
                [".anthropic.com", ".claude.com", ".azure.com"].iter().any(|domain| host.ends_with(domain))
                    || address.path().trim_end_matches('/').trim_end_matches("/v1").ends_with("/anthropic")
            }
            _ => true,
        }
    }
}
