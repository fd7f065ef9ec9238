//! A program in a pseudo-terminal. It outlives its watchers, and keeps only the end of its output.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use portable_pty::{ChildKiller, CommandBuilder, MasterPty, PtySize, native_pty_system};
use studio_domain::{Problem, problem};
use tokio::sync::{mpsc, watch};

use crate::fs::root::invalid;
use crate::system::child;

const SCROLLBACK_BYTES: usize = 1 << 20;
const CHUNK_BYTES: usize = 64 << 10;
/// How long output is still read after the program has ended, in case it left a child behind.
const DRAIN_TIMEOUT: std::time::Duration = std::time::Duration::from_millis(300);

#[derive(Debug, Clone, PartialEq)]
pub struct Exit {
    pub code: u32,
    pub signal: Option<String>,
}

#[derive(Default)]
struct Output {
    scrollback: VecDeque<u8>,
    /// How many bytes the program has written in all.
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
            return Err(invalid(problem::not_a_folder(folder.display()).about("cwd")));
        }
        let mut builder = match command {
            [] => CommandBuilder::new_default_prog(),
            words => CommandBuilder::from_argv(words.iter().map(Into::into).collect()),
        };
        builder.env_clear();
        for (name, value) in child::environment() {
            builder.env(name, value);
        }
        builder.env("TERM", "xterm-256color");
        builder.env("COLORTERM", "truecolor");
        builder.cwd(folder);
        let pair = native_pty_system().openpty(size(columns, rows)).map_err(io::Error::other)?;
        let reader = pair.master.try_clone_reader().map_err(io::Error::other)?;
        let writer = pair.master.take_writer().map_err(io::Error::other)?;
        let mut program = pair
            .slave
            .spawn_command(builder)
            .map_err(|error| invalid(Problem::from_text(format!("command: {error}"))))?;

        let (output_sender, output) = watch::channel(Output::default());
        let output_sender = Arc::new(output_sender);
        let (input, input_receiver) = mpsc::channel(64);
        let terminal = Self {
            master: Mutex::new(pair.master),
            killer: Mutex::new(program.clone_killer()),
            pid: program.process_id(),
            input,
            output,
        };
        let on_exit = output_sender.clone();
        std::thread::spawn(move || read_output(reader, &output_sender));
        std::thread::spawn(move || write_input(input_receiver, writer));
        std::thread::spawn(move || {
            let status = program.wait().ok();
            let ended = std::time::Instant::now();
            while !on_exit.borrow().is_drained && ended.elapsed() < DRAIN_TIMEOUT {
                std::thread::sleep(DRAIN_TIMEOUT / 60);
            }
            let exit =
                status.map(|status| Exit { code: status.exit_code(), signal: status.signal().map(str::to_owned) });
            on_exit.send_modify(|output| output.exit = exit.or(Some(Exit { code: 1, signal: None })));
        });
        Ok(terminal)
    }

    /// Sends input, waiting while the program is not reading. Returns false once the program has ended.
    pub async fn send_input(&self, bytes: Vec<u8>) -> bool {
        self.input.send(bytes).await.is_ok()
    }

    pub fn resize(&self, columns: u16, rows: u16) -> io::Result<()> {
        self.master.lock().resize(size(columns, rows)).map_err(io::Error::other)
    }

    /// Sends a hang-up, and kills the program if it has not ended two seconds later.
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

    /// A watcher that starts at the beginning of the scrollback.
    pub fn watch(&self) -> Watcher {
        Watcher { output: self.output.clone(), seen: 0 }
    }
}

fn read_output(mut reader: Box<dyn Read + Send>, output_sender: &watch::Sender<Output>) {
    let mut chunk = vec![0; CHUNK_BYTES];
    while let Ok(length @ 1..) = reader.read(&mut chunk)
        && !output_sender.is_closed()
    {
        output_sender.send_modify(|output| {
            output.scrollback.drain(..(output.scrollback.len() + length).saturating_sub(SCROLLBACK_BYTES));
            output.scrollback.extend(&chunk[..length]);
            output.total += length as u64;
        });
    }
    output_sender.send_modify(|output| output.is_drained = true);
}

fn write_input(mut input_receiver: mpsc::Receiver<Vec<u8>>, mut writer: Box<dyn Write + Send>) {
    while input_receiver.blocking_recv().is_some_and(|bytes| writer.write_all(&bytes).is_ok()) {}
}

pub struct Watcher {
    output: watch::Receiver<Output>,
    seen: u64,
}

impl Watcher {
    /// How many bytes this watcher has not read yet.
    pub fn backlog(&self) -> usize {
        let output = self.output.borrow();
        output.scrollback.len().min((output.total - self.seen) as usize)
    }

    /// The next bytes, or how the program ended. A watcher that falls behind skips what has left the scrollback. Safe
    /// to cancel.
    pub async fn next(&mut self) -> Result<Vec<u8>, Exit> {
        let unknown_exit = Exit { code: 1, signal: None };
        let seen = self.seen;
        let output = self
            .output
            .wait_for(|output| output.total > seen || output.exit.is_some())
            .await
            .map_err(|_| unknown_exit.clone())?;
        let waiting = output.scrollback.len().min((output.total - seen) as usize);
        let bytes: Vec<_> =
            output.scrollback.range(output.scrollback.len() - waiting..).take(CHUNK_BYTES).copied().collect();
        self.seen = output.total - (waiting - bytes.len()) as u64;
        if bytes.is_empty() { Err(output.exit.clone().unwrap_or(unknown_exit)) } else { Ok(bytes) }
    }
}
