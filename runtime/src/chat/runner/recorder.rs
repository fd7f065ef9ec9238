//! Writes a run's output to the log. Events are kept for ever, so tokens are batched into few events.

use std::time::Duration;

use studio_domain::chat::output::{Output, OutputCommand};
use studio_domain::chat::run::Failure;
use studio_store::{Change, CommandOrigin, Loaded, Result, Store};
use tokio::time::Instant;

const FLUSH_INTERVAL: Duration = Duration::from_millis(200);
const MAX_PENDING_BYTES: usize = 4096;
/// A large text that arrives at once is appended in pieces of this size, so that other commands can get in between.
const PIECE_BYTES: usize = 64 << 10;

pub(crate) struct Recorder {
    store: Store,
    /// Only this recorder writes to the stream, so its appends need no load.
    output: Loaded<Output>,
    origin: CommandOrigin,
    pending: Vec<OutputCommand>,
    pending_bytes: usize,
    /// Events that are decided, and wait for more to be committed with. They come before `pending`.
    staged: Option<Change>,
    has_staged_text: bool,
    /// Text is held back until this time. The first token after a pause arrives later than that, and is written at
    /// once.
    next_flush: Instant,
}

impl Recorder {
    pub fn new(store: Store, output: Loaded<Output>, origin: CommandOrigin) -> Self {
        Self {
            store,
            output,
            origin,
            pending: Vec::new(),
            pending_bytes: 0,
            staged: None,
            has_staged_text: false,
            next_flush: Instant::now(),
        }
    }

    pub fn check_size(&self, command: &OutputCommand) -> Result<(), Failure> {
        self.output.check_size(command, self.pending_bytes)
    }

    pub async fn record(&mut self, command: OutputCommand) -> Result<()> {
        use OutputCommand::{AppendReasoning, AppendText};
        let (mut rest, message, piece): (&str, _, fn(u32, String) -> OutputCommand) = match &command {
            AppendText { message, text } if text.len() > PIECE_BYTES => {
                (text, *message, |message, text| AppendText { message, text })
            }
            AppendReasoning { message, text } if text.len() > PIECE_BYTES => {
                (text, *message, |message, text| AppendReasoning { message, text })
            }
            _ => return self.buffer(command).await,
        };
        while !rest.is_empty() {
            let text;
            (text, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
            self.buffer(piece(message, text.to_owned())).await?;
        }
        Ok(())
    }

    async fn buffer(&mut self, command: OutputCommand) -> Result<()> {
        use OutputCommand::{AppendReasoning, AppendText};
        let (AppendText { text, .. } | AppendReasoning { text, .. }) = &command else {
            self.pending.push(command);
            return self.flush().await;
        };
        self.pending_bytes += text.len();
        match (self.pending.last_mut(), command) {
            (Some(AppendText { message, text }), AppendText { message: same, text: more })
            | (Some(AppendReasoning { message, text }), AppendReasoning { message: same, text: more })
                if *message == same =>
            {
                text.push_str(&more);
            }
            (_, command) => self.pending.push(command),
        }
        if self.pending_bytes >= MAX_PENDING_BYTES || Instant::now() >= self.next_flush {
            self.flush().await
        } else {
            Ok(())
        }
    }

    pub fn message_count(&self) -> usize {
        self.output.message_count()
    }

    /// Resolves when text that was held back should be flushed.
    pub async fn flush_due(&self) {
        if self.pending.is_empty() {
            std::future::pending().await
        } else {
            tokio::time::sleep_until(self.next_flush).await
        }
    }

    /// How many bytes of a message's text and of its reasoning are recorded or held back.
    pub fn lengths(&self, number: u32) -> (usize, usize) {
        self.pending.iter().fold(self.output.lengths(number), |(text_bytes, reasoning_bytes), command| match command {
            OutputCommand::AppendText { message, text } if *message == number => {
                (text_bytes + text.len(), reasoning_bytes)
            }
            OutputCommand::AppendReasoning { message, text } if *message == number => {
                (text_bytes, reasoning_bytes + text.len())
            }
            _ => (text_bytes, reasoning_bytes),
        })
    }

    pub async fn flush(&mut self) -> Result<()> {
        self.stage(Vec::new()).await?;
        self.commit_staged().await
    }

    /// Adds the text that was held back, and then `commands`, to the change that is being collected. Its commit
    /// conflicts if another node has taken the run over.
    pub async fn stage(&mut self, commands: Vec<OutputCommand>) -> Result<&mut Change> {
        let change = self.staged.get_or_insert_with(|| self.store.change());
        change.expect_once(&self.output);
        for command in std::mem::take(&mut self.pending).into_iter().chain(commands) {
            change.decide(&mut self.output, command).await?;
        }
        self.has_staged_text |= std::mem::take(&mut self.pending_bytes) > 0;
        Ok(change)
    }

    pub async fn commit_staged(&mut self) -> Result<()> {
        if let Some(change) = self.staged.take() {
            self.store.write(&self.origin, change).await?;
        }
        if std::mem::take(&mut self.has_staged_text) {
            self.next_flush = Instant::now() + FLUSH_INTERVAL;
        }
        Ok(())
    }
}
