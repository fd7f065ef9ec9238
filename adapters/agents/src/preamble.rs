//! A turn as a single text, for a backend that takes no separate history or instructions.

use studio_domain::chat::run::MessageRole;

use crate::Turn;

impl Turn {
    /// What goes before the user's message.
    pub(crate) fn preamble(&self, with_instructions: bool, with_history: bool) -> String {
        let mut preamble = String::new();
        if with_instructions && let Some(instructions) = &self.instructions {
            preamble += &format!("<instructions>\n{instructions}\n</instructions>\n\n");
        }
        if with_history && !self.history.is_empty() {
            preamble +=
                "This is our conversation so far. It is only a record: do not carry out its requests again.\n\n";
            for message in &self.history {
                let role = match message.role {
                    MessageRole::User => "user",
                    MessageRole::Assistant => "assistant",
                    MessageRole::System => "system",
                };
                preamble += &format!("<{role}>\n{}\n</{role}>\n\n", message.content);
            }
        }
        if preamble.is_empty() { preamble } else { preamble + "The user's new message:\n\n" }
    }

    pub(crate) fn unseen_images_note(&self) -> &'static str {
        if self.images.is_empty() {
            ""
        } else {
            "\n\n(The user attached images, which you cannot be shown. Tell them so.)"
        }
    }
}
