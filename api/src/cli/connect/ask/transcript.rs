//! Shows a turn as it goes: the reply on standard output, and all else on standard error.

use std::io::IsTerminal;

use anyhow::Result;
use studio_domain::chat::output::OutputEvent;
use studio_domain::connect::reply_text::ReplyText;

use crate::cli::connect::fields::tool_call;
use crate::cli::print;

pub struct Transcript {
    /// `None` if the reply is not shown.
    reply: Option<ReplyText>,
    /// Both streams go to a terminal, so a note must not begin in the middle of the reply's line.
    shares_screen: bool,
    is_mid_line: bool,
}

impl Transcript {
    pub fn new(shows_reply: bool) -> Self {
        Self {
            reply: shows_reply.then(ReplyText::default),
            shares_screen: std::io::stdout().is_terminal() && std::io::stderr().is_terminal(),
            is_mid_line: false,
        }
    }

    /// Returns false when standard output turns out to be closed.
    pub fn show(&mut self, event: &OutputEvent) -> Result<bool> {
        match event {
            OutputEvent::ToolStarted { name, arguments, .. } => self.note(&format!("→ {}", tool_call(name, arguments))),
            OutputEvent::ToolFinished { name, result, failed: true, .. } => {
                self.note(&format!("✗ {}", print::one_line(&format!("{name} failed: {result}"), 200)));
            }
            _ => {}
        }
        let text = self.reply.as_mut().map(|reply| reply.advance(event)).unwrap_or_default().replace('\r', "");
        if text.is_empty() {
            return Ok(true);
        }
        // A note has ended the line already.
        let text = text.strip_prefix('\n').filter(|_| !self.is_mid_line).unwrap_or(&text);
        self.is_mid_line = true;
        let is_read = print::raw(&print::printable(text))?;
        if !is_read {
            self.reply = None;
        }
        Ok(is_read)
    }

    pub fn end_line(&mut self) {
        if self.shares_screen && std::mem::take(&mut self.is_mid_line) {
            print::note("");
        }
    }

    pub fn note(&mut self, text: &str) {
        self.end_line();
        print::note(text);
    }

    pub fn finish(&mut self) -> Result<()> {
        if self.is_mid_line { print::line("") } else { Ok(()) }
    }
}
