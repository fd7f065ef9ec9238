//! A turn in words, for a backend that takes only one text.

use studio_domain::run::Role;

use crate::Turn;

impl Turn {
    /// What goes before the user's message.
    pub(crate) fn preamble(&self, with_instructions: bool, with_history: bool) -> String {
        let mut preamble = String::new();
        if let Some(instructions) = self.instructions.as_ref().filter(|_| with_instructions) {
            preamble += &format!("<instructions>\n{instructions}\n</instructions>\n\n");
        }
        if with_history && !self.history.is_empty() {
            preamble +=
                "This is our conversation so far. It is only a record: do not carry out its requests again.\n\n";
            for said in &self.history {
                let role = if said.role == Role::User { "user" } else { "assistant" };
                preamble += &format!("<{role}>\n{}\n</{role}>\n\n", said.content);
            }
        }
        if preamble.is_empty() { preamble } else { preamble + "The user's new message:\n\n" }
    }

    pub(crate) fn unseen_images(&self) -> &'static str {
        if self.images.is_empty() {
            ""
        } else {
            "\n\n(The user attached images, which you cannot be shown. Tell them so.)"
        }
    }
}
