//! The model providers that Hermes knows.

use std::collections::HashMap;

use url::Url;

pub enum ProviderAuth {
    /// A key in one of these variables of `.env`. Studio writes the first.
    Key(&'static [&'static str]),
    SignIn,
    /// A server that the user chooses. Its key, if it has one, is written beside its address in the config.
    SelfHosted,
}

pub struct Provider {
    /// Hermes's id for the provider.
    pub id: &'static str,
    pub name: &'static str,
    pub auth: ProviderAuth,
    default_address: Option<&'static str>,
    /// The variable of `.env` that overrides the provider's address.
    pub address_variable: Option<&'static str>,
}

const fn with_key(
    id: &'static str,
    name: &'static str,
    keys: &'static [&'static str],
    address: &'static str,
    variable: &'static str,
) -> Provider {
    Provider {
        id,
        name,
        auth: ProviderAuth::Key(keys),
        default_address: Some(address),
        address_variable: Some(variable),
    }
}

const fn with_sign_in(id: &'static str, name: &'static str, address: &'static str) -> Provider {
    Provider { id, name, auth: ProviderAuth::SignIn, default_address: Some(address), address_variable: None }
}

const fn self_hosted(id: &'static str, name: &'static str, default_address: Option<&'static str>) -> Provider {
    Provider { id, name, auth: ProviderAuth::SelfHosted, default_address, address_variable: Some("CUSTOM_BASE_URL") }
}

/// The providers that Studio's forms offer.
pub static PROVIDERS: [Provider; 14] = [
    with_sign_in("nous", "Nous Portal", "https://inference-api.nousresearch.com/v1"),
    with_sign_in("openai-codex", "OpenAI Codex", "https://chatgpt.com/backend-api/codex"),
    with_key(
        "anthropic",
        "Anthropic",
        &["ANTHROPIC_API_KEY", "ANTHROPIC_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
    ),
    with_key(
        "openrouter",
        "OpenRouter",
        &["OPENROUTER_API_KEY"],
        "https://openrouter.ai/api/v1",
        "OPENROUTER_BASE_URL",
    ),
    with_key("openai-api", "OpenAI", &["OPENAI_API_KEY"], "https://api.openai.com/v1", "OPENAI_BASE_URL"),
    with_key(
        "gemini",
        "Google Gemini",
        &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
        "https://generativelanguage.googleapis.com/v1beta",
        "GEMINI_BASE_URL",
    ),
    with_key("deepseek", "DeepSeek", &["DEEPSEEK_API_KEY"], "https://api.deepseek.com/v1", "DEEPSEEK_BASE_URL"),
    with_key("xai", "xAI", &["XAI_API_KEY"], "https://api.x.ai/v1", "XAI_BASE_URL"),
    with_key(
        "zai",
        "Z.AI",
        &["GLM_API_KEY", "ZAI_API_KEY", "Z_AI_API_KEY"],
        "https://api.z.ai/api/paas/v4",
        "GLM_BASE_URL",
    ),
    with_key(
        "kimi-coding",
        "Kimi",
        &["KIMI_API_KEY", "KIMI_CODING_API_KEY"],
        "https://api.moonshot.ai/v1",
        "KIMI_BASE_URL",
    ),
    with_key("minimax", "MiniMax", &["MINIMAX_API_KEY"], "https://api.minimax.io/anthropic", "MINIMAX_BASE_URL"),
    with_key(
        "minimax-cn",
        "MiniMax (China)",
        &["MINIMAX_CN_API_KEY"],
        "https://api.minimaxi.com/anthropic",
        "MINIMAX_CN_BASE_URL",
    ),
    self_hosted("ollama", "Ollama", Some("http://127.0.0.1:11434/v1")),
    self_hosted("custom", "Custom", None),
];

static LM_STUDIO: Provider = with_key("lmstudio", "LM Studio", &[], "http://127.0.0.1:1234/v1", "LM_BASE_URL");

impl Provider {
    /// Finds a provider by its id, or by one of the other names that Hermes accepts for a custom server.
    pub fn named(id: &str) -> Option<&'static Self> {
        let id = id.trim().to_lowercase();
        let id = if ["vllm", "llamacpp", "llama.cpp", "llama-cpp"].contains(&id.as_str()) { "custom" } else { &id };
        PROVIDERS.iter().chain([&LM_STUDIO]).find(|provider| provider.id == id)
    }

    pub fn keys(&self) -> &'static [&'static str] {
        if let ProviderAuth::Key(variables) = self.auth { variables } else { &[] }
    }

    pub fn is_self_hosted(&self) -> bool {
        matches!(self.auth, ProviderAuth::SelfHosted)
    }

    /// The address that `.env` sets for the provider, if any.
    pub(crate) fn overridden_address<'a>(&self, variables: &'a HashMap<String, String>) -> Option<&'a str> {
        variables.get(self.address_variable?).map(String::as_str).filter(|address| !address.is_empty())
    }

    /// Where prompts go if the form's address is left empty.
    pub fn address(&self, variables: &HashMap<String, String>) -> Option<String> {
        let overridden = self.overridden_address(variables);
        let default = self.default_address;
        if self.is_self_hosted() { default.or(overridden) } else { overridden.or(default) }.map(str::to_owned)
    }

    /// Whether Hermes honours this address as `model.base_url`. If not, it silently uses the provider's own.
    pub(crate) fn accepts_base_url(&self, address: &Url) -> bool {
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
