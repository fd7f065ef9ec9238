//! Hermes masks secrets in a command that it asks about. Other commands then look the same, and a mask can swallow a chained one.

/// The command to put before the user and the rules: as Hermes shows it, unless a mask hides more than a word.
pub(crate) fn to_show(masked: String, whole: Option<&str>) -> String {
    let signs =
        |command: &str| command.matches(|c: char| c.is_whitespace() || ";&|$`()<>".contains(c)).collect::<String>();
    match whole {
        Some(whole) if signs(whole) != signs(&masked) => whole.to_owned(),
        _ => masked,
    }
}
