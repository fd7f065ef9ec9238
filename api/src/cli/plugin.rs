//! The `plugin` command, for a gateway whose Hermes home Studio cannot reach.

use anyhow::{Context, Result, ensure};
use studio_runtime::host::hermes::plugin::{FILES, NAME, Plugin};

use super::{Cli, PluginAction};

const RESTART_ADVICE: &str = "Restart the gateway to load it: hermes gateway restart";

pub fn run(cli: &Cli, action: &PluginAction) -> Result<()> {
    match action {
        PluginAction::Install => install(cli),
        PluginAction::Print => {
            print!("{}", install_script());
            Ok(())
        }
    }
}

fn install(cli: &Cli) -> Result<()> {
    let config = cli.config()?;
    let home = config.hermes_home.display();
    ensure!(config.hermes_home.is_dir(), "{home} does not exist. Set HERMES_HOME to the gateway's home.");
    let plugin = Plugin::in_home(&config.hermes_home);
    plugin
        .install()
        .and_then(|()| plugin.link_launcher(&config.launcher))
        .with_context(|| format!("the plugin was not installed in {home}"))?;
    println!("The plugin is installed in {home}. {RESTART_ADVICE}");
    Ok(())
}

fn install_script() -> String {
    let write_file =
        |(name, text): &(&str, &str)| format!("cat > \"$folder/{name}\" <<'END_OF_FILE'\n{text}END_OF_FILE\n");
    format!(
        "#!/bin/sh\nset -eu\nfolder=\"${{HERMES_HOME:-$HOME/.hermes}}/plugins/{NAME}\"\nmkdir -p \"$folder\"\n{}\
         hermes plugins enable {NAME} < /dev/null\necho '{RESTART_ADVICE}'\n",
        FILES.iter().map(write_file).collect::<String>()
    )
}
