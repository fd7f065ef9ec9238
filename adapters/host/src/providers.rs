//! The model providers that Hermes knows.

pub enum Access {
    /// In this variable of `.env`.
    Key(&'static str),
    SignIn,
    Open,
}

/// By Hermes's ids for them.
pub const PROVIDERS: [(&str, &str, Access); 14] = [
    ("nous", "Nous Portal", Access::SignIn),
    ("openai-codex", "OpenAI Codex", Access::SignIn),
    ("anthropic", "Anthropic", Access::Key("ANTHROPIC_API_KEY")),
    ("openrouter", "OpenRouter", Access::Key("OPENROUTER_API_KEY")),
    ("openai-api", "OpenAI", Access::Key("OPENAI_API_KEY")),
    ("gemini", "Google Gemini", Access::Key("GOOGLE_API_KEY")),
    ("deepseek", "DeepSeek", Access::Key("DEEPSEEK_API_KEY")),
    ("xai", "xAI", Access::Key("XAI_API_KEY")),
    ("zai", "Z.AI", Access::Key("GLM_API_KEY")),
    ("kimi-coding", "Kimi", Access::Key("KIMI_API_KEY")),
    ("minimax", "MiniMax", Access::Key("MINIMAX_API_KEY")),
    ("minimax-cn", "MiniMax (China)", Access::Key("MINIMAX_CN_API_KEY")),
    ("ollama", "Ollama", Access::Open),
    ("custom", "Custom", Access::Open),
];
