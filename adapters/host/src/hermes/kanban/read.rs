//! Reading a board's SQLite file, which Hermes may be writing to.

use std::io;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension, Row};
use studio_domain::{Millis, problem};

use super::KanbanBoard;

const BUSY_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_CARDS: usize = 1000;
const MAX_COMMENTS: usize = 200;
const CARD_COLUMNS: &str = "id, substr(title, 1, 1000), status, assignee, CAST(created_at AS INTEGER), \
    (SELECT count(*) FROM task_comments WHERE task_id = tasks.id)";

pub struct KanbanCard {
    pub id: String,
    pub title: String,
    /// In Hermes's words, such as `ready`. Its releases differ in which there are.
    pub status: String,
    pub assignee: Option<String>,
    pub created_at: Millis,
    pub comment_count: u32,
}

pub struct KanbanComment {
    pub id: i64,
    pub author: String,
    pub text: String,
    pub created_at: Millis,
}

pub struct KanbanCardDetails {
    pub card: KanbanCard,
    pub description: Option<String>,
    /// Its result, or else its last run's summary.
    pub result: Option<String>,
    pub depends_on: Vec<KanbanCard>,
    /// The newest, in the order in which they were written.
    pub comments: Vec<KanbanComment>,
}

fn time_in(row: &Row<'_>, index: usize) -> rusqlite::Result<Millis> {
    Ok(Millis(row.get::<_, i64>(index)?.saturating_mul(1000)))
}

fn card_in(row: &Row<'_>) -> rusqlite::Result<KanbanCard> {
    Ok(KanbanCard {
        id: row.get(0)?,
        title: row.get(1)?,
        status: row.get(2)?,
        assignee: row.get(3)?,
        created_at: time_in(row, 4)?,
        comment_count: row.get(5)?,
    })
}

fn comment_in(row: &Row<'_>) -> rusqlite::Result<KanbanComment> {
    Ok(KanbanComment { id: row.get(0)?, author: row.get(1)?, text: row.get(2)?, created_at: time_in(row, 3)? })
}

impl KanbanBoard {
    /// Runs queries on one snapshot. A board that Hermes has not written yet gives the default.
    fn query<T: Default>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> io::Result<T> {
        if !self.file.is_file() {
            return Ok(T::default());
        }
        let open_and_read = || {
            let connection = Connection::open_with_flags(&self.file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            connection.execute_batch("BEGIN")?;
            let tables = "SELECT count(*) FROM sqlite_master WHERE name IN ('tasks', 'task_comments')";
            let is_set_up = connection.query_row(tables, [], |row| row.get::<_, i64>(0))? == 2;
            if is_set_up { read(&connection) } else { Ok(T::default()) }
        };
        open_and_read().map_err(|error: rusqlite::Error| io::Error::other(problem::kanban_unreadable(error)))
    }

    /// The cards that are not archived, and how many there are. Of too many, those that are done are left out first.
    pub fn cards(&self) -> io::Result<(Vec<KanbanCard>, u32)> {
        let select = format!(
            "SELECT {CARD_COLUMNS} FROM tasks WHERE status <> 'archived' \
             ORDER BY status = 'done', priority DESC, created_at DESC, id LIMIT {MAX_CARDS}"
        );
        self.query(|connection| {
            let cards = connection.prepare(&select)?.query_map([], card_in)?.collect::<Result<_, _>>()?;
            let count = "SELECT count(*) FROM tasks WHERE status <> 'archived'";
            Ok((cards, connection.query_row(count, [], |row| row.get(0))?))
        })
    }

    pub fn card(&self, id: &str) -> io::Result<KanbanCardDetails> {
        let select = format!(
            "SELECT {CARD_COLUMNS}, substr(body, 1, 100000), substr(coalesce(result, \
             (SELECT summary FROM task_runs WHERE task_id = tasks.id ORDER BY id DESC LIMIT 1)), 1, 100000) \
             FROM tasks WHERE id = ?1"
        );
        let select_parents = format!(
            "SELECT {CARD_COLUMNS} FROM tasks WHERE id IN (SELECT parent_id FROM task_links WHERE child_id = ?1) \
             LIMIT {MAX_CARDS}"
        );
        let select_comments = format!(
            "SELECT id, author, substr(body, 1, 20000), CAST(created_at AS INTEGER) FROM task_comments \
             WHERE task_id = ?1 ORDER BY id DESC LIMIT {MAX_COMMENTS}"
        );
        let found = self.query(|connection| {
            let row = connection.query_row(&select, [id], |row| Ok((card_in(row)?, row.get(6)?, row.get(7)?)));
            let Some((card, description, result)) = row.optional()? else { return Ok(None) };
            let depends_on =
                connection.prepare(&select_parents)?.query_map([id], card_in)?.collect::<Result<_, _>>()?;
            let mut comments: Vec<_> =
                connection.prepare(&select_comments)?.query_map([id], comment_in)?.collect::<Result<_, _>>()?;
            comments.reverse();
            Ok(Some(KanbanCardDetails { card, description, result, depends_on, comments }))
        })?;
        found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, problem::no_such_thing("card")))
    }
}
