//! Reading a line from the terminal itself, which is still there when standard input is a pipe.

use std::fs::File;
use std::io::{ErrorKind, IsTerminal, Read, Write};
use std::time::Duration;

use anyhow::Result;
use rustix::fs::{Mode, OFlags};
use rustix::termios::{QueueSelector, tcflush, tcgetpgrp};

/// The terminal is polled, because macOS cannot wait on it, and a blocked read could not be called off.
const POLL_INTERVAL: Duration = Duration::from_millis(30);

pub struct Keyboard {
    terminal: File,
    typed: Vec<u8>,
}

impl Keyboard {
    /// `None` if nobody would see the question, or if this is a background job.
    pub fn open() -> Option<Self> {
        let terminal =
            rustix::fs::open("/dev/tty", OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty()).ok()?;
        let is_in_front = tcgetpgrp(&terminal).ok()? == rustix::process::getpgrp();
        (is_in_front && std::io::stderr().is_terminal()).then(|| Self { terminal: terminal.into(), typed: Vec::new() })
    }

    /// What was typed before is dropped, so that it cannot answer a question that was not yet shown.
    pub fn prompt(&mut self, prompt: &str) -> Result<()> {
        tcflush(&self.terminal, QueueSelector::IFlush)?;
        self.typed.clear();
        Ok(write!(std::io::stderr(), "{prompt}")?)
    }

    /// Ctrl-D gives an empty line. It is safe to cancel.
    pub async fn line(&mut self) -> Result<String> {
        let mut bytes = [0; 4096];
        loop {
            match self.terminal.read(&mut bytes) {
                Ok(length) => {
                    self.typed.extend(&bytes[..length]);
                    if length == 0 || self.typed.ends_with(b"\n") {
                        return Ok(String::from_utf8_lossy(&std::mem::take(&mut self.typed)).trim().to_owned());
                    }
                }
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    tokio::time::sleep(POLL_INTERVAL).await;
                }
                Err(error) => return Err(error.into()),
            }
        }
    }
}
