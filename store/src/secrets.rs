//! Keys and addresses, encrypted under a key that is kept outside the database.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use studio_domain::backends::settings::Secret;

use crate::sql::{Db, Row, Sql};
use crate::write::appender::APPEND_LOCK;
use crate::{Change, Error, KeyFile, Result, Store};

const SELECT_SECRETS: &str = "SELECT id, value, is_encrypted FROM secrets";
const UPSERT_SECRET: &str = "INSERT INTO secrets (id, value, is_encrypted) VALUES ($1, $2, $3) \
    ON CONFLICT (id) DO UPDATE SET value = excluded.value, is_encrypted = excluded.is_encrypted";

/// The query for all secrets. A database that has not been migrated may lack `is_encrypted`.
pub(crate) fn select_secrets(schema_version: i64) -> Sql {
    Sql::new(if schema_version >= 2 { SELECT_SECRETS } else { "SELECT id, value, CAST(0 AS BIGINT) FROM secrets" })
}

/// A row of the table.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StoredSecret {
    pub id: String,
    value: String,
    is_encrypted: bool,
}

impl StoredSecret {
    pub fn upsert(&self) -> Sql {
        Sql::new(UPSERT_SECRET).bind(self.id.as_str()).bind(self.value.as_str()).bind(i64::from(self.is_encrypted))
    }
}

#[derive(Clone)]
pub enum SecretKey {
    Given(String),
    /// The file is created when the first secret is stored.
    InFile(KeyFile),
}

fn cipher(key: &str) -> Result<LessSafeKey> {
    let key = UnboundKey::new(&CHACHA20_POLY1305, &Sha256::digest(key)).map_err(|_| Error::Encryption)?;
    Ok(LessSafeKey::new(key))
}

impl SecretKey {
    /// Returns Base64 of a random nonce and the ciphertext. The id is authenticated, so a value can be decrypted only
    /// in its own row.
    fn encrypt(&self, id: &str, value: &str) -> Result<String> {
        let cipher = match self {
            Self::Given(key) => cipher(key)?,
            Self::InFile(file) => cipher(&file.read_or_create()?)?,
        };
        let nonce = rand::random::<[u8; NONCE_LEN]>();
        let mut bytes = value.as_bytes().to_vec();
        let sealed = cipher.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(id), &mut bytes);
        sealed.map_err(|_| Error::Encryption)?;
        Ok(BASE64_STANDARD.encode([&nonce[..], &bytes].concat()))
    }

    fn decrypt(&self, id: &str, stored: &str) -> Result<String> {
        let key = match self {
            Self::Given(key) => Some(key.clone()),
            Self::InFile(file) => file.read()?,
        };
        let open = || {
            let mut bytes = BASE64_STANDARD.decode(stored).ok()?;
            let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
            let value = cipher(&key?).ok()?.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(id), sealed);
            String::from_utf8(value.ok()?.to_vec()).ok()
        };
        open().ok_or_else(|| Error::UnreadableSecret(id.to_owned()))
    }

    /// The value in a row of [`select_secrets`].
    pub(crate) fn value_of(&self, row: &Row) -> Result<String> {
        if row.get::<i64>(2)? == 0 { row.get(1) } else { self.decrypt(row.get(0)?, row.get(1)?) }
    }

    /// A password is not encrypted: it is already a hash, and a lost key must not lock its owner out.
    fn to_stored(&self, id: &str, value: &str) -> Result<StoredSecret> {
        let is_encrypted = !id.starts_with(Secret::Password.id());
        let value = if is_encrypted { self.encrypt(id, value)? } else { value.to_owned() };
        Ok(StoredSecret { id: id.to_owned(), value, is_encrypted })
    }

    pub(crate) fn upsert(&self, id: &str, value: &str) -> Result<Sql> {
        Ok(self.to_stored(id, value)?.upsert())
    }

    /// A row of [`select_secrets`], encrypted if format 1 left it in the clear.
    pub(crate) fn stored_in(&self, row: &Row) -> Result<StoredSecret> {
        match row.get::<i64>(2)? {
            0 => self.to_stored(row.get(0)?, row.get(1)?),
            _ => Ok(StoredSecret { id: row.get(0)?, value: row.get(1)?, is_encrypted: true }),
        }
    }

    /// The same secret under this key. `None` if `earlier` cannot decrypt it.
    pub(crate) fn take_over(&self, secret: &StoredSecret, earlier: &Self) -> Result<Option<StoredSecret>> {
        let StoredSecret { id, value, is_encrypted } = secret;
        match if *is_encrypted { earlier.decrypt(id, value) } else { Ok(value.clone()) } {
            Err(Error::UnreadableSecret(_)) => Ok(None),
            value => self.to_stored(id, &value?).map(Some),
        }
    }
}

impl Change {
    /// Sets a secret, or with `None` removes it. The write commits together with the change's events.
    pub fn set_secret(&mut self, id: &str, value: Option<&str>) -> Result<()> {
        self.side_writes.push(match value {
            Some(value) => self.store.secret_key.upsert(id, value)?,
            None => Sql::new("DELETE FROM secrets WHERE id = $1").bind(id),
        });
        Ok(())
    }
}

impl Store {
    pub async fn secret(&self, id: &str) -> Result<Option<String>> {
        let row = self.log.first(&select_secrets(self.schema_version).push_bound("WHERE id =", Some(id))).await?;
        row.map(|row| self.secret_key.value_of(&row)).transpose()
    }

    pub async fn has_secret(&self, id: &str) -> Result<bool> {
        Ok(self.log.first(&Sql::new("SELECT 1 FROM secrets WHERE id = $1").bind(id)).await?.is_some())
    }

    /// The ids of the secrets that were encrypted under another key.
    pub async fn unreadable_secrets(&self) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for row in self.log.query(&select_secrets(self.schema_version).push("ORDER BY id")).await? {
            match self.secret_key.value_of(&row) {
                Err(Error::UnreadableSecret(id)) => ids.push(id),
                Err(error) => return Err(error),
                Ok(_) => {}
            }
        }
        Ok(ids)
    }

    /// Encrypts what format 1 stored in the clear, and drops the pages that held it.
    pub(crate) async fn encrypt_plain_secrets(&self) -> Result<()> {
        // `is_encrypted` is 2 until the old pages are gone, so that a start after a crash finishes the job.
        let unfinished = Sql::new(SELECT_SECRETS)
            .push("WHERE is_encrypted <> 1")
            .push_bound("AND id NOT LIKE", Some(format!("{}%", Secret::Password.id()).as_str()));
        if self.log.first(&unfinished).await?.is_none() {
            return Ok(());
        }
        let mut tx = self.log_writer.begin(APPEND_LOCK).await?;
        for row in tx.query(&unfinished).await? {
            if row.get::<i64>(2)? == 0 {
                tx.query(&self.secret_key.upsert(row.get(0)?, row.get(1)?)?).await?;
                tx.query(&Sql::new("UPDATE secrets SET is_encrypted = 2 WHERE id = $1").bind(row.get::<&str>(0)?))
                    .await?;
            }
        }
        tx.commit().await?;
        if let Db::Postgres(pool) = &self.log_writer {
            sqlx::raw_sql("VACUUM FULL secrets").execute(pool).await?;
        }
        if self.truncate_wal().await? {
            self.log_writer.query(&Sql::new("UPDATE secrets SET is_encrypted = 1 WHERE is_encrypted = 2")).await?;
        }
        if let SecretKey::InFile(KeyFile(path)) = &self.secret_key {
            tracing::warn!("stored keys are now encrypted under {}", path.display());
        }
        Ok(())
    }
}

impl Store {
    /// Encrypts a text for someone to bring back, to any node. It can be opened only for the same `purpose`.
    pub fn seal(&self, purpose: &str, text: &str) -> Result<String> {
        self.secret_key.encrypt(purpose, text)
    }

    pub fn unseal(&self, purpose: &str, sealed: &str) -> Option<String> {
        self.secret_key.decrypt(purpose, sealed).ok()
    }
}
