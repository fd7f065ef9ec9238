//! The sandbox on macOS: a profile for `sandbox-exec`, in which the last rule that matches holds.

use std::ffi::OsString;
use std::io;
use std::process::Command;

use studio_domain::gate::sandbox::SandboxSpec;

use super::paths::{Access, PathRule};

/// Paths are given as parameters, so that none has to be quoted inside the profile.
pub(super) fn confined_command(spec: &SandboxSpec, rules: &[PathRule], program: &OsString) -> io::Result<Command> {
    let mut command = Command::new("/usr/bin/sandbox-exec");
    let mut profile = String::from(
        "(version 1) (allow default) (deny file-write*) (deny appleevent-send) (deny lsopen) \
         (deny signal) (allow signal (target same-sandbox)) (deny network*)",
    );
    if spec.network {
        profile += r#" (allow network* (local ip "*:*")) (allow network* (remote ip "*:*"))"#;
        profile += r#" (allow network-outbound (literal "/private/var/run/mDNSResponder"))"#;
    }
    for (number, (path, access)) in rules.iter().enumerate() {
        let mut parameter = OsString::from(format!("PATH{number}="));
        parameter.push(path);
        command.arg("-D").arg(parameter);
        let below = format!(r#"(subpath (param "PATH{number}"))"#);
        profile += &match access {
            Access::Hidden => format!(" (deny file-read-data file-write* {below})"),
            Access::Read => format!(" (allow file-read-data {below}) (deny file-write* {below})"),
            Access::Write => format!(" (allow file-read-data file-write* network* {below})"),
        };
    }
    command.arg("-p").arg(profile).arg(program);
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_a_parameter_and_a_deeper_rule_comes_later() {
        let rules = [("/a \"b".into(), Access::Write), ("/a \"b/key".into(), Access::Hidden)];
        let command = confined_command(&SandboxSpec::default(), &rules, &"sh".into()).unwrap();
        let words: Vec<_> = command.get_args().map(|word| word.to_str().unwrap()).collect();
        assert_eq!(words[..5], ["-D", "PATH0=/a \"b", "-D", "PATH1=/a \"b/key", "-p"]);
        assert!(words[5].ends_with(r#"(deny file-read-data file-write* (subpath (param "PATH1")))"#));
    }
}
