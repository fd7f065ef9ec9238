//! The flags, variables and subcommands.

mod backup;
mod connect;
mod doctor;
mod eval;
mod hermes_cli;
mod init;
mod inspect;
mod plugin;
mod print;
mod receipt;
mod remote;
mod resolve;
mod run;
mod sandbox;
mod serve;
mod single_sign_on;
mod token;
mod transfer;

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

use self::hermes_cli::CommandLineSettings;
pub use self::run::run;
use self::single_sign_on::SingleSignOnSettings;

/// A self-hosted control plane for AI agents. With no command, it serves.
#[derive(Parser)]
#[command(name = "hermes-studio", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,

    /// Address to listen on. Any but loopback needs a password [default: 127.0.0.1]
    #[arg(long, env = "HOST")]
    host: Option<String>,

    /// Port to listen on; 0 picks a free one [default: 3000]
    #[arg(long, env = "PORT")]
    port: Option<String>,

    /// postgres://… or sqlite:PATH [default: studio.db in the data folder]
    #[arg(long, env = "DATABASE_URL", global = true, hide_env_values = true)]
    database_url: Option<String>,

    /// The data folder [default: hermes-studio in the platform's data folder]
    #[arg(long, env = "STUDIO_DATA_DIR", global = true)]
    data_dir: Option<String>,

    /// The folder for backups [default: backups in the data folder]
    #[arg(long, env = "STUDIO_BACKUP_DIR", global = true)]
    backup_dir: Option<String>,

    /// The file that lists ACP agents, workspaces and bots [default: studio.yaml in the data folder]
    #[arg(long, env = "STUDIO_CONFIG", global = true)]
    config: Option<String>,

    /// Serve under this path, such as /studio
    #[arg(long, env = "STUDIO_BASE_PATH")]
    base_path: Option<String>,

    /// Without a password: `token` asks for the sign-in link or the token, and `none` lets any local program in
    /// [default: token]
    #[arg(long, env = "STUDIO_AUTH")]
    auth: Option<String>,

    /// Encrypts stored keys and addresses. Give all nodes the same one, of 32 characters or more [default: secret.key
    /// in the data folder]
    #[arg(long, env = "STUDIO_SECRET_KEY", global = true, hide_env_values = true)]
    secret_key: Option<String>,

    /// Asks for this password in place of the token
    #[arg(long, env = "HERMES_PASSWORD", hide_env_values = true)]
    password: Option<String>,

    /// Host names besides loopback that browsers use to reach Studio, separated by commas
    #[arg(long, env = "STUDIO_ALLOWED_HOSTS", value_delimiter = ',')]
    allowed_hosts: Vec<String>,

    /// Addresses or networks of proxies whose X-Forwarded headers are believed, separated by commas
    #[arg(long, env = "STUDIO_TRUSTED_PROXIES", value_delimiter = ',')]
    trusted_proxies: Vec<String>,

    /// A bearer token that can read /metrics and nothing else
    #[arg(long, env = "STUDIO_METRICS_TOKEN", hide_env_values = true)]
    metrics_token: Option<String>,

    /// How many event streams this node holds open [default: 20000]
    #[arg(long, env = "STUDIO_MAX_STREAMS")]
    max_streams: Option<String>,

    /// How long SIGTERM waits for turns that no other node could pick up [default: 20]
    #[arg(long, env = "STUDIO_DRAIN_SECONDS")]
    drain_seconds: Option<String>,

    /// The Hermes home [default: ~/.hermes]
    #[arg(long, env = "HERMES_HOME", global = true)]
    hermes_home: Option<String>,

    /// The gateway, or any OpenAI-compatible server [default: the Hermes home's gateway]
    #[arg(long, env = "HERMES_API_URL")]
    hermes_api_url: Option<String>,

    /// The gateway's key [default: the one in Settings, else the Hermes home's]
    #[arg(long, env = "HERMES_API_TOKEN", hide_env_values = true)]
    hermes_api_token: Option<String>,

    /// The model to ask an OpenAI-compatible server for [default: the first that it lists]
    #[arg(long, env = "HERMES_DEFAULT_MODEL")]
    default_model: Option<String>,

    /// The model's context window in tokens [default: the Hermes home's or the server's, else a guess from its name]
    #[arg(long, env = "STUDIO_CONTEXT_WINDOW")]
    context_window: Option<String>,

    /// `off` leaves out the conversations that Hermes has without Studio [default: on]
    #[arg(long, env = "STUDIO_IMPORT_CONVERSATIONS")]
    import_conversations: Option<String>,

    /// How many turns the gateway runs at once. The rest wait [default: 4]
    #[arg(long, env = "STUDIO_MAX_RUNS")]
    max_runs: Option<String>,

    /// The default profile's folder in the file browser [default: workspace in the Hermes home]
    #[arg(long, env = "HERMES_WORKSPACE_DIR")]
    workspace_dir: Option<String>,

    /// The knowledge pages [default: knowledge in the Hermes home, or ~/knowledge/wiki if only that exists]
    #[arg(long, env = "KNOWLEDGE_DIR")]
    knowledge_dir: Option<String>,

    /// The hermes program, or a checkout or virtualenv with it [default: Studio's own, else the one on the PATH]
    #[arg(long, env = "HERMES_AGENT_PATH")]
    hermes_agent_path: Option<String>,

    /// Where the first run looks for an OpenAI-compatible server, separated by commas [default: ports 11434, 1234, 8000
    /// and 8080]
    #[arg(long, env = "STUDIO_LOCAL_SERVERS", value_delimiter = ',')]
    local_servers: Vec<String>,

    /// Hosts of push services besides those of Chrome, Firefox, Safari and Edge, separated by commas
    #[arg(long, env = "STUDIO_PUSH_HOSTS", value_delimiter = ',')]
    push_hosts: Vec<String>,

    #[command(flatten)]
    single_sign_on: SingleSignOnSettings,

    #[command(flatten)]
    services: Services,

    #[command(flatten)]
    command_line: CommandLineSettings,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Outside services")]
struct Services {
    /// For searching skillsmp [default: the one in Settings]
    #[arg(long, env = "SKILLSMP_API_KEY", hide_env_values = true)]
    skillsmp_api_key: Option<String>,

    /// For downloading skills from GitHub
    #[arg(long, env = "GITHUB_TOKEN", hide_env_values = true)]
    github_token: Option<String>,

    /// [default: https://clawhub.ai]
    #[arg(long, env = "STUDIO_CLAWHUB_URL")]
    clawhub_url: Option<String>,

    /// [default: https://skillsmp.com]
    #[arg(long, env = "STUDIO_SKILLSMP_URL")]
    skillsmp_url: Option<String>,

    /// [default: https://skills.sh]
    #[arg(long, env = "STUDIO_SKILLS_SH_URL")]
    skills_sh_url: Option<String>,

    /// [default: https://api.github.com]
    #[arg(long, env = "STUDIO_GITHUB_API_URL")]
    github_api_url: Option<String>,

    /// [default: https://raw.githubusercontent.com]
    #[arg(long, env = "STUDIO_GITHUB_FILES_URL")]
    github_files_url: Option<String>,

    /// [default: https://portal.nousresearch.com]
    #[arg(long, env = "STUDIO_NOUS_PORTAL_URL")]
    nous_portal_url: Option<String>,
}

#[derive(Subcommand)]
pub enum CliCommand {
    #[command(flatten)]
    Connect(connect::ConnectCommand),
    /// Ask a few questions, and write a config with an agent and a Telegram bot
    Init,
    /// Print the bearer token for scripts, which holds while no password is set
    Token {
        /// Print a link that signs a browser in, once and within a day
        #[arg(long)]
        link: bool,
        /// Make a new token first. The old one, its links and its logins end
        #[arg(long)]
        reset: bool,
    },
    /// Print a link with which someone chooses a new password. It works once, for seven days
    ResetPassword {
        /// Their name in Studio. The first owner's is `owner`, unless they have changed it
        name: String,
    },
    /// Check the database, the Hermes home and the gateway, and say what to mend
    Doctor,
    /// Install Studio's plugin in a Hermes home, such as that of a gateway on another machine
    Plugin {
        #[command(subcommand)]
        action: PluginAction,
    },
    /// Check that this machine has a sandbox
    Sandbox,
    /// Rebuild the projections from the log
    Rebuild {
        /// Only this one
        projection: Option<String>,
    },
    /// Check the hash chain, and name the first event that is altered, missing or out of place
    Verify {
        /// Check this receipt instead. It needs no database
        #[arg(requires = "key", conflicts_with = "anchor")]
        receipt: Option<PathBuf>,
        /// The public key of the instance that signed the receipt, or a file with it
        #[arg(long, requires = "receipt")]
        key: Option<String>,
        /// Also check against a head that an earlier run printed
        #[arg(long, value_name = "POSITION:HASH")]
        anchor: Option<String>,
    },
    /// Print events as JSON Lines, and wait for more
    Tail {
        /// Start after this position [default: ten before the head]
        #[arg(long)]
        after: Option<u64>,
        /// Only this session's
        #[arg(long)]
        session: Option<String>,
    },
    /// Run one read-only query over the analytics views
    Sql {
        /// The query, or - to read it from standard input
        query: String,
        #[arg(long, value_enum, default_value_t)]
        format: TableFormat,
    },
    /// Run a suite of tests in the Studio that is running, and fail if any case does
    Eval(eval::EvalFlags),
    /// Write the log, its files and its secrets to one file, and check it. The server can go on running
    Backup {
        /// A file or a folder [default: the folder for backups]
        path: Option<PathBuf>,
    },
    /// Load a backup into a database that no server is using, of either engine
    Restore {
        file: PathBuf,
        /// Only check the file. This changes nothing, and needs no database
        #[arg(long)]
        check: bool,
        /// If the database has a log already, back that up and replace it
        #[arg(long, conflicts_with = "check")]
        replace: bool,
    },
    /// Print the whole log and its blobs as JSON Lines
    Export {
        /// Also the passwords' hashes, keys and webhook addresses
        #[arg(long)]
        with_secrets: bool,
    },
    /// Take in an export, the .runtime folder of Hermes Studio 1.20, or a Hermes state.db
    Import {
        /// With -, an export on standard input
        path: PathBuf,
    },
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Print the OpenAPI document
    Openapi,
    /// Stand in for `hermes chat`, to check the hermes-runtime backend without Hermes
    SmokeRuntime {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

#[derive(Subcommand)]
pub enum PluginAction {
    /// Install it in HERMES_HOME, with this program as the sandbox's launcher
    Install,
    /// Print a shell script that installs it, for a machine that lacks this program and so has no sandbox
    Print,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum TableFormat {
    #[default]
    Table,
    Csv,
    Json,
}
