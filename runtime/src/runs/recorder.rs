//! Writes a run's output to the log. An event is kept for ever, so tokens are gathered into few.

use std::time::Duration;

use studio_domain::output::{Output, OutputCommand};
use studio_domain::run::Failure;
use studio_store::{Origin, Result, Writer};
use tokio::time::Instant;

const INTERVAL: Duration = Duration::from_millis(200);
const MAX_BYTES: usize = 4096;
/// A text that comes all at once is appended in pieces of this size, with other commands between them.
const PIECE_BYTES: usize = 64 << 10;

pub(super) struct Recorder {
    writer: Writer<Output>,
    origin: Origin,
    pending: Vec<OutputCommand>,
    pending_bytes: usize,
    /// Until then, text is held back. The first token after a pause is past it, and goes out at once.
    quiet_until: Instant,
}

impl Recorder {
    pub fn new(writer: Writer<Output>, origin: Origin) -> Self {
        Self { writer, origin, pending: Vec::new(), pending_bytes: 0, quiet_until: Instant::now() }
    }

    pub fn check_size(&self, command: &OutputCommand) -> Result<(), Failure> {
        self.writer.state().check_size(command, self.pending_bytes)
    }

    pub async fn record(&mut self, command: OutputCommand) -> Result<()> {
        use OutputCommand::{Say, Think};
        let (mut rest, message, piece): (&str, _, fn(u32, String) -> OutputCommand) = match &command {
            Say { message, text } if text.len() > PIECE_BYTES => {
                (text, *message, |message, text| Say { message, text })
            }
            Think { message, text } if text.len() > PIECE_BYTES => {
                (text, *message, |message, text| Think { message, text })
            }
            _ => return self.gather(command).await,
        };
        while !rest.is_empty() {
            let text;
            (text, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
            self.gather(piece(message, text.to_owned())).await?;
        }
        Ok(())
    }

    async fn gather(&mut self, command: OutputCommand) -> Result<()> {
        use OutputCommand::{Say, Think};
        let (Say { text, .. } | Think { text, .. }) = &command else {
            self.pending.push(command);
            return self.flush().await;
        };
        self.pending_bytes += text.len();
        match (self.pending.last_mut(), command) {
            (Some(Say { message, text }), Say { message: same, text: more })
            | (Some(Think { message, text }), Think { message: same, text: more })
                if *message == same =>
            {
                text.push_str(&more);
            }
            (_, command) => self.pending.push(command),
        }
        if self.pending_bytes >= MAX_BYTES || Instant::now() >= self.quiet_until { self.flush().await } else { Ok(()) }
    }

    pub fn message_count(&self) -> usize {
        self.writer.state().message_count()
    }

    /// Resolves when text that was held back should be flushed.
    pub async fn due(&self) {
        if self.pending.is_empty() {
            std::future::pending().await
        } else {
            tokio::time::sleep_until(self.quiet_until).await
        }
    }

    pub async fn flush(&mut self) -> Result<()> {
        let had_text = std::mem::take(&mut self.pending_bytes) > 0;
        self.writer.write(&self.origin, std::mem::take(&mut self.pending)).await?;
        if had_text {
            self.quiet_until = Instant::now() + INTERVAL;
        }
        Ok(())
    }
}
