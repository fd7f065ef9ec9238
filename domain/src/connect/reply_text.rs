//! A turn's reply for a reader that cannot take text back, such as a pipe or a stream of chat completions.

use crate::chat::output::OutputEvent;

/// Turns a run's output into pieces that only ever add to the text. Messages have a blank line between them.
#[derive(Debug, Default)]
pub struct ReplyText {
    message: u32,
    /// All that has arrived of the current message.
    received: String,
    /// How many bytes of it have been given out. Blanks at its end are held back, because the whole text may lack them.
    given: usize,
    has_begun: bool,
}

impl ReplyText {
    /// The text that this event adds.
    pub fn advance(&mut self, event: &OutputEvent) -> String {
        let (OutputEvent::Delta { message, text, .. } | OutputEvent::Completed { message, text }) = event else {
            return String::new();
        };
        // An earlier message can be closed after the next has begun.
        if *message < self.message {
            return String::new();
        } else if *message > self.message {
            self.begin(*message);
        }
        if matches!(event, OutputEvent::Delta { .. }) {
            self.received.push_str(text);
        } else {
            let (given, whole) = (self.received[..self.given].trim_start(), text.trim());
            if let Some(rest) = whole.strip_prefix(given) {
                self.received.truncate(self.given);
                self.received.push_str(rest);
            } else if given.contains(whole) {
                self.received.truncate(self.given);
            } else {
                // The model was asked again and said something else, so that follows as a message of its own.
                self.begin(*message);
                self.received.push_str(whole);
            }
        }
        self.take_new()
    }

    fn begin(&mut self, message: u32) {
        *self = Self { message, has_begun: self.has_begun, ..Self::default() };
    }

    fn take_new(&mut self) -> String {
        let new = self.received[self.given..].trim_end();
        if new.is_empty() {
            return String::new();
        }
        let piece = match self.given {
            0 if self.has_begun => format!("\n\n{}", new.trim_start_matches('\n')),
            0 => new.trim_start_matches('\n').to_owned(),
            _ => new.to_owned(),
        };
        self.given += new.len();
        self.has_begun = true;
        piece
    }
}
