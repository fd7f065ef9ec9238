//! A program at a terminal, as a person runs it.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use portable_pty::{Child, CommandBuilder, PtySize, native_pty_system};

use super::eventually;

pub struct Terminal {
    program: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    screen: Arc<Mutex<Vec<u8>>>,
}

impl Terminal {
    pub fn run(program: &str, arguments: &[&str], variables: &BTreeMap<String, String>) -> Self {
        let (pty, mut command) =
            (native_pty_system().openpty(PtySize::default()).unwrap(), CommandBuilder::new(program));
        command.args(arguments);
        command.env_clear();
        variables.iter().for_each(|(name, value)| command.env(name, value));
        let (mut output, screen) = (pty.master.try_clone_reader().unwrap(), Arc::<Mutex<Vec<u8>>>::default());
        let shown = screen.clone();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                shown.lock().extend(&bytes[..length]);
            }
        });
        Self { program: pty.slave.spawn_command(command).unwrap(), keyboard: pty.master.take_writer().unwrap(), screen }
    }

    /// All that it has shown, once that has these words.
    pub async fn showing(&self, words: &str) -> String {
        let screen = || String::from_utf8_lossy(&self.screen.lock()).into_owned();
        eventually(words, async || Some(screen()).filter(|screen| screen.contains(words))).await
    }

    pub async fn answer(&mut self, question: &str, answer: &str) {
        self.showing(question).await;
        writeln!(self.keyboard, "{answer}").unwrap();
    }

    pub fn press(&mut self, keys: &str) {
        write!(self.keyboard, "{keys}").unwrap();
    }

    pub async fn exit_code(&mut self) -> u32 {
        eventually("the program has ended", async || self.program.try_wait().unwrap()).await.exit_code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.program.kill().ok();
        self.program.wait().unwrap();
    }
}
