//! How an agent says that a job run has nothing to deliver.

/// Whether Hermes's scheduler would take this reply to mean that there is nothing to deliver.
pub fn is_silent_reply(reply: &str) -> bool {
    let is_token = |text: &str| {
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase();
        matches!(words.as_str(), "[SILENT]" | "SILENT" | "NO_REPLY" | "NO REPLY")
    };
    let reply = reply.trim();
    [Some(reply), reply.lines().next(), reply.lines().next_back()].into_iter().flatten().any(is_token)
        || reply.to_uppercase().starts_with("[SILENT]")
}
