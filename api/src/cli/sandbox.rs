//! The `sandbox` command. With a spec and a program it is the sandbox's launcher, and alone it checks the sandbox.

use anyhow::{Context, Result};
use studio_runtime::host::sandbox;

/// `None` unless the command line is `sandbox SPEC PROGRAM…`. It returns only if the program could not be started.
pub fn launch_if_asked() -> Option<Result<()>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [subcommand, spec, program, rest @ ..] = &arguments[..] else { return None };
    (subcommand == sandbox::SUBCOMMAND && spec.as_encoded_bytes().starts_with(b"{")).then(|| {
        let spec = serde_json::from_slice(spec.as_encoded_bytes()).context("the sandbox's spec is malformed")?;
        let Err(error) = sandbox::launch(&spec, program, rest);
        Err(error).with_context(|| format!("{} was not started in the sandbox", program.display()))
    })
}

pub fn check() -> Result<()> {
    sandbox::check(&std::env::current_exe()?)?;
    println!("The sandbox works.");
    Ok(())
}
