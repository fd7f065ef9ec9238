//! Hermes masks secrets in a command that it asks about. Different commands can then look the same, and a mask can hide
//! a chained command.

/// The command to show to the user and the rules: the masked one, unless a mask hides more than a single word.
pub(crate) fn command_to_show(masked: String, unmasked: Option<&str>) -> String {
    let separators =
        |command: &str| command.matches(|c: char| c.is_whitespace() || ";&|$`()<>".contains(c)).collect::<String>();
    match unmasked {
        Some(unmasked) if separators(unmasked) != separators(&masked) => unmasked.to_owned(),
        _ => masked,
    }
}
