//! The branch, the changed files, staging and committing.

use std::io;

use studio_domain::problem;

use super::{Repository, run};

#[derive(Debug, Default, PartialEq)]
pub struct Status {
    /// `None` if no branch is checked out.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub commit: Option<String>,
    pub upstream: Option<String>,
    pub ahead: u64,
    pub behind: u64,
    pub files: Vec<FileStatus>,
}

#[derive(Debug, PartialEq)]
pub struct FileStatus {
    pub path: String,
    /// It has changes that the next commit will take.
    pub staged: bool,
    /// It has changes that the next commit will not take.
    pub unstaged: bool,
    pub conflicted: bool,
}

impl Status {
    /// Reads `git status --porcelain=v2 --branch --no-renames -z`.
    fn parse(printed: &str) -> Self {
        let mut status = Self::default();
        for record in printed.split('\0') {
            let file = |fields, staged, unstaged| {
                let path = record.splitn(fields, ' ').nth(fields - 1)?.to_owned();
                Some(FileStatus { path, staged, unstaged, conflicted: record.starts_with('u') })
            };
            let unless = |value: &str, none| (value != none).then(|| value.to_owned());
            let count = |number: &str| number.trim_start_matches(['+', '-']).parse().unwrap_or(0);
            match record.splitn(4, ' ').collect::<Vec<_>>()[..] {
                ["#", "branch.oid", commit] => status.commit = unless(commit, "(initial)"),
                ["#", "branch.head", branch] => status.branch = unless(branch, "(detached)"),
                ["#", "branch.upstream", upstream] => status.upstream = Some(upstream.to_owned()),
                ["#", "branch.ab", ahead, behind] => (status.ahead, status.behind) = (count(ahead), count(behind)),
                ["1", sides, ..] => status.files.extend(file(9, !sides.starts_with('.'), !sides.ends_with('.'))),
                ["u", ..] => status.files.extend(file(11, false, true)),
                ["?", ..] => status.files.extend(file(2, false, true)),
                _ => {}
            }
        }
        status
    }
}

impl Repository {
    pub async fn status(&self) -> io::Result<Status> {
        let arguments = ["status", "--porcelain=v2", "--branch", "--no-renames", "--untracked-files=all", "-z"];
        Ok(Status::parse(&self.run(&arguments).await?))
    }

    /// Adds these paths' changes to the next commit, or takes them out of it. With no paths, it is all of them.
    pub async fn stage(&self, paths: &[String], staged: bool) -> io::Result<()> {
        let action = if staged { ["add", "--all"] } else { ["reset", "--quiet"] };
        let arguments = [&["--literal-pathspecs"][..], &action, &["--pathspec-from-file=-", "--pathspec-file-nul"]];
        let paths = if paths.is_empty() { ".".to_owned() } else { paths.join("\0") };
        run(self.command(&arguments.concat())?, paths.as_bytes()).await.map(drop)
    }

    /// Commits what is staged, and gives the commit's id. The repository's hooks run, in the sandbox.
    pub async fn commit(&self, message: &str) -> io::Result<String> {
        if !self.status().await?.files.iter().any(|file| file.staged) {
            return Err(io::Error::other(problem::nothing_staged()));
        }
        run(self.command(&["commit", "--quiet", "--file=-"])?, message.as_bytes()).await?;
        self.run(&["rev-parse", "HEAD"]).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_read_whole_whatever_is_in_it() {
        let printed = "# branch.oid (initial)\0# branch.head main\0# branch.ab +2 -1\0\
            1 M. N... 100644 100644 100644 a b two  words\0? # new\nline\0u UU N... 1 2 3 4 a b c 报告.md\0";
        let status = Status::parse(printed);
        assert_eq!((status.commit, status.branch.as_deref(), status.ahead, status.behind), (None, Some("main"), 2, 1));
        let files: Vec<_> = status.files.iter().map(|it| (&*it.path, it.staged, it.unstaged, it.conflicted)).collect();
        assert_eq!(
            files,
            [("two  words", true, false, false), ("# new\nline", false, true, false), ("报告.md", false, true, true)]
        );
    }
}
