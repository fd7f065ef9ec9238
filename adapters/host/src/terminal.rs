//! A program in a pseudo-terminal. It outlives whoever watches it, and keeps only the end of its output.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use portable_pty::{ChildKiller, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tokio::sync::{mpsc, watch};

use crate::child;
use crate::root::invalid;

const SCROLLBACK: usize = 1 << 20;
const CHUNK: usize = 64 << 10;
/// How long output may go on after the program has ended, from something that it left behind.
const LAST_WORDS: std::time::Duration = std::time::Duration::from_millis(300);

#[derive(Debug, Clone, PartialEq)]
pub struct Exit {
    pub code: u32,
    pub signal: Option<String>,
}

#[derive(Default)]
struct Output {
    kept: VecDeque<u8>,
    /// How many bytes there have been.
    total: u64,
    is_drained: bool,
    exit: Option<Exit>,
}

pub struct Terminal {
    master: Mutex<Box<dyn MasterPty + Send>>,
    killer: Mutex<Box<dyn ChildKiller + Send + Sync>>,
    pid: Option<u32>,
    input: mpsc::Sender<Vec<u8>>,
    output: watch::Receiver<Output>,
}

fn size(columns: u16, rows: u16) -> PtySize {
    PtySize { cols: columns.clamp(20, 500), rows: rows.clamp(5, 300), ..PtySize::default() }
}

impl Terminal {
    /// With no command, it runs the user's shell.
    pub fn open(command: &[String], folder: &Path, (columns, rows): (u16, u16)) -> io::Result<Self> {
        if !folder.is_dir() {
            return Err(invalid(format!("cwd: {} is not a folder", folder.display())));
        }
        let mut builder = match command {
            [] => CommandBuilder::new_default_prog(),
            words => CommandBuilder::from_argv(words.iter().map(Into::into).collect()),
        };
        builder.env_clear();
        child::environment().for_each(|(name, value)| builder.env(name, value));
        builder.env("TERM", "xterm-256color");
        builder.env("COLORTERM", "truecolor");
        builder.cwd(folder);
        let pair = native_pty_system().openpty(size(columns, rows)).map_err(io::Error::other)?;
        let (reader, writer) = (
            pair.master.try_clone_reader().map_err(io::Error::other)?,
            pair.master.take_writer().map_err(io::Error::other)?,
        );
        let mut program = pair.slave.spawn_command(builder).map_err(|error| invalid(format!("command: {error}")))?;

        let (publish, output) = watch::channel(Output::default());
        let (publish, (input, typed)) = (Arc::new(publish), mpsc::channel(64));
        let terminal = Self {
            master: Mutex::new(pair.master),
            killer: Mutex::new(program.clone_killer()),
            pid: program.process_id(),
            input,
            output,
        };
        let on_exit = publish.clone();
        std::thread::spawn(move || keep_output(reader, &publish));
        std::thread::spawn(move || pass_input(typed, writer));
        std::thread::spawn(move || {
            let status = program.wait().ok();
            let ended = std::time::Instant::now();
            while !on_exit.borrow().is_drained && ended.elapsed() < LAST_WORDS {
                std::thread::sleep(LAST_WORDS / 60);
            }
            let exit =
                status.map(|status| Exit { code: status.exit_code(), signal: status.signal().map(str::to_owned) });
            on_exit.send_modify(|output| output.exit = exit.or(Some(Exit { code: 1, signal: None })));
        });
        Ok(terminal)
    }

    /// It waits while the program is not reading. False once that has ended.
    pub async fn type_in(&self, bytes: Vec<u8>) -> bool {
        self.input.send(bytes).await.is_ok()
    }

    pub fn resize(&self, columns: u16, rows: u16) -> io::Result<()> {
        self.master.lock().resize(size(columns, rows)).map_err(io::Error::other)
    }

    /// Hangs up, and kills what will not take that.
    pub async fn close(&self) {
        if self.output.borrow().exit.is_none() && self.killer.lock().kill().is_ok() {
            tokio::time::timeout(std::time::Duration::from_secs(2), self.exit()).await.ok();
        }
        if let Some(group) = self
            .pid
            .filter(|_| self.output.borrow().exit.is_none())
            .and_then(|pid| rustix::process::Pid::from_raw(pid as i32))
        {
            rustix::process::kill_process_group(group, rustix::process::Signal::KILL).ok();
        }
    }

    pub async fn exit(&self) -> Exit {
        let mut output = self.output.clone();
        let ended = output.wait_for(|output| output.exit.is_some()).await;
        ended.ok().and_then(|output| output.exit.clone()).unwrap_or(Exit { code: 1, signal: None })
    }

    /// From the start of what is kept.
    pub fn watch(&self) -> Watcher {
        Watcher { output: self.output.clone(), seen: 0 }
    }
}

fn keep_output(mut reader: Box<dyn Read + Send>, publish: &watch::Sender<Output>) {
    let mut chunk = vec![0; CHUNK];
    while let Ok(length @ 1..) = reader.read(&mut chunk)
        && !publish.is_closed()
    {
        publish.send_modify(|output| {
            output.kept.drain(..(output.kept.len() + length).saturating_sub(SCROLLBACK));
            output.kept.extend(&chunk[..length]);
            output.total += length as u64;
        });
    }
    publish.send_modify(|output| output.is_drained = true);
}

fn pass_input(mut typed: mpsc::Receiver<Vec<u8>>, mut writer: Box<dyn Write + Send>) {
    while typed.blocking_recv().is_some_and(|bytes| writer.write_all(&bytes).is_ok()) {}
}

pub struct Watcher {
    output: watch::Receiver<Output>,
    seen: u64,
}

impl Watcher {
    /// How many bytes are waiting for it.
    pub fn backlog(&self) -> usize {
        let output = self.output.borrow();
        output.kept.len().min((output.total - self.seen) as usize)
    }

    /// The next bytes, or how the program ended. One that falls behind skips what is no longer kept. Safe to cancel.
    pub async fn next(&mut self) -> Result<Vec<u8>, Exit> {
        let (lost, seen) = (Exit { code: 1, signal: None }, self.seen);
        let output = self
            .output
            .wait_for(|output| output.total > seen || output.exit.is_some())
            .await
            .map_err(|_| lost.clone())?;
        let waiting = output.kept.len().min((output.total - seen) as usize);
        let bytes: Vec<_> = output.kept.range(output.kept.len() - waiting..).take(CHUNK).copied().collect();
        self.seen = output.total - (waiting - bytes.len()) as u64;
        if bytes.is_empty() { Err(output.exit.clone().unwrap_or(lost)) } else { Ok(bytes) }
    }
}
