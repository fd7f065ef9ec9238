//! A Hermes home as another program writes it, and stand-ins for outside services.

use std::path::PathBuf;

use super::database::Engine;
use super::rig::Rig;
use super::studio::{Setup, Studio};

pub struct Home(pub PathBuf);

impl Home {
    pub fn at(folder: PathBuf) -> Self {
        std::fs::create_dir_all(&folder).unwrap();
        Self(folder)
    }

    /// An empty one, for a Studio that chats straight with the scripted model.
    pub async fn empty(engine: Engine) -> (Self, Setup) {
        let setup = Setup::new(engine, &Rig::shared()).await.portable();
        let user = setup.database.folder.path().to_owned();
        let home = Self::at(user.join("home"));
        let setup = setup.with("HOME", user.to_str().unwrap()).with("HERMES_HOME", home.0.to_str().unwrap());
        (home, setup.with("PATH", "/usr/bin:/bin"))
    }

    pub async fn with_studio() -> (Self, Studio) {
        let (home, setup) = Self::empty(Engine::Sqlite).await;
        (home, setup.start().await)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.0.join(path).parent().unwrap()).unwrap();
        std::fs::write(self.0.join(path), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.0.join(path)).unwrap()
    }

    /// Both are from the home.
    pub fn link(&self, path: &str, target: &str) {
        std::fs::create_dir_all(self.0.join(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.0.join(target), self.0.join(path)).unwrap();
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.join(path).exists()
    }
}

/// Gives its address.
pub async fn serve(routes: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    address
}
