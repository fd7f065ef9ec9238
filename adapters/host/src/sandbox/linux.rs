//! The sandbox on Linux: Landlock for files and signals, and seccomp for the little that Landlock cannot hold.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, CompatLevel, Compatible, LandlockStatus, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, Scope,
};
use rustix::fs::{CWD, ResolveFlags};
use rustix::fs::{FileType, Mode, OFlags};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};
use studio_domain::gate::sandbox::SandboxSpec;
use studio_domain::problem;

use super::paths::{Access, PathRule};

/// The first version that can keep a file from being truncated.
const REQUIRED: ABI = ABI::V3;
/// The first version that can keep a program from a service's socket, such as Docker's.
const WANTED: ABI = ABI::V9;

/// Confines this process, and returns the command for it to become.
pub(super) fn confined_command(spec: &SandboxSpec, rules: &[PathRule], program: &OsString) -> io::Result<Command> {
    let version = restrict_files(rules, !spec.is_walled)?;
    drop_capabilities()?;
    restrict_system_calls(spec, version >= WANTED).map_err(io::Error::other)?;
    Ok(Command::new(program))
}

/// With `lists_hidden`, the names in a hidden folder can be listed. That is the price of listing the folders above it.
fn restrict_files(rules: &[PathRule], lists_hidden: bool) -> io::Result<ABI> {
    let required =
        Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::from_all(REQUIRED));
    let required = required.map_err(|_| io::Error::other(problem::sandbox_needs_landlock()))?;
    let create = || {
        let wanted = required.set_compatibility(CompatLevel::BestEffort).handle_access(AccessFs::from_all(WANTED))?;
        wanted.scope(Scope::from_all(WANTED))?.create()
    };
    let mut ruleset = create().map_err(io::Error::other)?;
    allow(&mut ruleset, Path::new("/"), Access::Read, rules, lists_hidden)?;
    match ruleset.restrict_self().map_err(io::Error::other)?.landlock {
        LandlockStatus::Available { effective_abi, .. } => Ok(effective_abi),
        _ => Err(io::Error::other(problem::sandbox_needs_landlock())),
    }
}

/// Adds the rules for a path and all that is below it. `rules` are those for that part of the tree.
///
/// Landlock can only add to what a folder allows. So a folder that holds something with less access gets only that
/// much, and each of its entries gets a rule of its own.
fn allow(
    ruleset: &mut RulesetCreated,
    path: &Path,
    inherited: Access,
    rules: &[PathRule],
    lists_hidden: bool,
) -> io::Result<()> {
    let (access, inside) = match rules {
        [(first, access), inside @ ..] if first == path => (*access, inside),
        _ => (inherited, rules),
    };
    // What is missing cannot be read, but could be made.
    let counts = |(path, _): &&PathRule| access == Access::Write || path.exists();
    let least = inside.iter().filter(counts).map(|(_, access)| *access).fold(access, Access::min);
    let listing = if access > Access::Hidden && lists_hidden { AccessFs::ReadDir.into() } else { BitFlags::EMPTY };
    add_rule(ruleset, path, rights(least) | listing)?;
    let mut entries: Vec<_> =
        inside.iter().filter_map(|(inner, _)| Some(path.join(inner.strip_prefix(path).ok()?.iter().next()?))).collect();
    if least < access {
        entries.extend(std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path()));
    }
    entries.sort();
    entries.dedup();
    for entry in entries {
        let from_entry = &inside[inside.partition_point(|(inner, _)| *inner < entry)..];
        allow(
            ruleset,
            &entry,
            access,
            &from_entry[..from_entry.partition_point(|(inner, _)| inner.starts_with(&entry))],
            lists_hidden,
        )?;
    }
    Ok(())
}

fn rights(access: Access) -> BitFlags<AccessFs> {
    match access {
        Access::Hidden => BitFlags::EMPTY,
        Access::Read => AccessFs::from_read(WANTED),
        Access::Write => AccessFs::from_all(WANTED) & !(AccessFs::MakeBlock | AccessFs::MakeChar),
    }
}

/// A link gets no rule, because Landlock checks what it leads to. Nor does a path that has gone, or that leads through a
/// link.
fn add_rule(ruleset: &mut RulesetCreated, path: &Path, rights: BitFlags<AccessFs>) -> io::Result<()> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let Ok(opened) = rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS) else {
        return Ok(());
    };
    let rights = match rustix::fs::fstat(&opened).map(|status| FileType::from_raw_mode(status.st_mode)) {
        Ok(FileType::Directory) => rights,
        Ok(FileType::Symlink) | Err(_) => BitFlags::EMPTY,
        Ok(_) => rights & AccessFs::from_file(WANTED),
    };
    if !rights.is_empty() {
        ruleset.add_rule(PathBeneath::new(opened, rights)).map_err(io::Error::other)?;
    }
    Ok(())
}

/// Root keeps only what it needs to work with files and its own processes. It cannot regain the rest, because Landlock
/// has set `no_new_privs`.
fn drop_capabilities() -> io::Result<()> {
    let kept = CapabilitySet::CHOWN
        | CapabilitySet::DAC_OVERRIDE
        | CapabilitySet::FOWNER
        | CapabilitySet::FSETID
        | CapabilitySet::SETUID
        | CapabilitySet::SETGID
        | CapabilitySet::NET_BIND_SERVICE;
    let mut sets = capabilities(None)?;
    for set in [&mut sets.effective, &mut sets.permitted, &mut sets.inheritable] {
        *set &= kept;
    }
    Ok(set_capabilities(None, sets)?)
}

/// The calls that change a file without writing to it. Landlock does not see them.
fn metadata_calls() -> Vec<i64> {
    /// `fchmodat2`, `setxattrat` and `removexattrat`, which have these numbers on every architecture.
    const NEWER: [i64; 3] = [452, 463, 466];
    use libc::{SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat};
    let attributes = [libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_fsetxattr];
    let removals = [libc::SYS_removexattr, libc::SYS_lremovexattr, libc::SYS_fremovexattr];
    #[cfg(target_arch = "x86_64")]
    let older =
        [libc::SYS_chmod, libc::SYS_chown, libc::SYS_lchown, libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat];
    #[cfg(not(target_arch = "x86_64"))]
    let older = [];
    [&[SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat][..], &attributes, &removals, &older, &NEWER]
        .concat()
}

fn restrict_system_calls(spec: &SandboxSpec, has_socket_rules: bool) -> Result<(), seccompiler::Error> {
    let family = |test, family: i32| {
        SeccompRule::new(vec![SeccompCondition::new(0, SeccompCmpArgLen::Dword, test, family.unsigned_abs().into())?])
    };
    let mut sockets = Vec::new();
    if !spec.network {
        sockets.push(family(SeccompCmpOp::Ne, libc::AF_UNIX)?);
    }
    if !has_socket_rules {
        sockets.push(family(SeccompCmpOp::Eq, libc::AF_UNIX)?);
    }
    // io_uring can do what the other calls do, without this filter seeing it.
    let mut refused = BTreeMap::from([(libc::SYS_io_uring_setup, Vec::new())]);
    if !sockets.is_empty() {
        refused.insert(libc::SYS_socket, sockets);
    }
    if spec.read_only && spec.own_folders.is_empty() {
        refused.extend(metadata_calls().into_iter().map(|call| (call, Vec::new())));
    }
    let refusal = SeccompAction::Errno(libc::EPERM.unsigned_abs());
    let filter = SeccompFilter::new(refused, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A filter holds for the thread that applies it, so the other tests are not confined.
    #[test]
    fn a_kernel_without_rules_for_sockets_refuses_every_unix_socket() {
        let confined = std::thread::spawn(|| {
            restrict_system_calls(&SandboxSpec { network: true, ..SandboxSpec::default() }, false).unwrap();
            let unix = std::os::unix::net::UnixDatagram::unbound().map(drop).map_err(|error| error.kind());
            (unix, std::os::unix::net::UnixStream::pair().is_ok(), std::net::TcpListener::bind("127.0.0.1:0").is_ok())
        });
        assert_eq!(confined.join().unwrap(), (Err(io::ErrorKind::PermissionDenied), true, true));
    }
}
