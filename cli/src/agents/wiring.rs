//! What `setup` fixes for a host: the program, the store, the identity and how strict its hook is.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use clap::{Parser, ValueEnum};
use lazaretto::Caller;

use crate::context::{Context, Global};

/// Marks an agent's shell. Its value is the arguments of that agent's hook.
pub const AGENT_VARIABLE: &str = "LAZARETTO_AGENT";
/// Set in an agent's shell but not for its hooks, so a hook that sees it serves an agent that a
/// model started.
pub const NESTED_VARIABLE: &str = "LAZARETTO_NESTED";
/// The program's name, and the MCP server's in a host's settings.
pub const NAME: &str = "lazaretto";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Host {
    ClaudeCode,
    Codex,
}

impl Host {
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
        }
    }

    /// The folder of the user's own settings.
    pub fn home(self) -> Result<PathBuf> {
        let name = if self == Self::Codex { ".codex" } else { ".claude" };
        let default = || dirs::home_dir().map(|home| home.join(name));
        self.chosen_home().or_else(default).context("you have no home folder")
    }

    pub fn chosen_home(self) -> Option<PathBuf> {
        let variable = if self == Self::Codex { "CODEX_HOME" } else { "CLAUDE_CONFIG_DIR" };
        std::env::var_os(variable).filter(|it| !it.is_empty()).map(Into::into)
    }

    /// The live session, as the host tells it to each command of its shell.
    pub fn shell_session(self) -> Option<String> {
        let name = if self == Self::Codex { "CODEX_SESSION_ID" } else { "CLAUDE_CODE_SESSION_ID" };
        std::env::var(name).ok().filter(|it| !it.is_empty())
    }
}

pub struct Wiring {
    pub host: Host,
    pub strict: bool,
    pub program: PathBuf,
    pub store: PathBuf,
    pub caller: Caller,
}

#[derive(Parser)]
struct HookArguments {
    host: Host,
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    global: Global,
}

fn text(path: &Path) -> Result<String> {
    Ok(path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?.into())
}

/// A line that a shell splits into `words` again.
pub fn quoted(words: &[String]) -> Result<String> {
    Ok(shlex::try_join(words.iter().map(String::as_str))?)
}

impl Wiring {
    /// For this program, and the store and identity that it was given.
    pub fn new(host: Host, strict: bool, context: &Context) -> Result<Self> {
        let (program, store) = (std::env::current_exe()?, std::path::absolute(context.folder()?)?);
        let caller = Caller { session: None, ..context.caller.clone() };
        Ok(Self { host, strict, program, store, caller })
    }

    /// The inverse of [`Self::hook_arguments`].
    pub fn parse(program: &str, arguments: &[String]) -> Option<Self> {
        let words = [program].into_iter().chain(arguments.iter().map(String::as_str));
        let HookArguments { host, strict, global } = HookArguments::try_parse_from(words).ok()?;
        let wiring = Self::new(host, strict, &Context::new(global)).ok()?;
        Some(Self { program: program.into(), ..wiring })
    }

    /// The flags that name the store and the caller.
    pub fn flags(&self) -> Result<Vec<String>> {
        let Caller { tenant, user, project, session, task } = &self.caller;
        let store = Some(text(&self.store)?);
        let named = [&store, tenant, user, project, session, task];
        let mut flags = Vec::new();
        for (flag, value) in
            ["--store", "--tenant", "--user", "--project", "--session", "--task"].iter().zip(named)
        {
            match value {
                Some(value) if value.starts_with('-') => flags.push(format!("{flag}={value}")),
                Some(value) => flags.extend([flag.to_string(), value.clone()]),
                None => {}
            }
        }
        Ok(flags)
    }

    pub fn hook_arguments(&self) -> Result<Vec<String>> {
        let strict = self.strict.then(|| "--strict".into());
        Ok([self.host.name().into()].into_iter().chain(strict).chain(self.flags()?).collect())
    }

    /// The program, then `command` and its arguments.
    pub fn command(&self, command: &str, arguments: Vec<String>) -> Result<Vec<String>> {
        Ok([text(&self.program)?, command.into()].into_iter().chain(arguments).collect())
    }

    pub fn check_installable(&self) -> Result<()> {
        for word in self.command("hook", self.hook_arguments()?)? {
            ensure!(!word.contains("${"), "{word} holds \"${{\", which a host would expand");
        }
        Ok(())
    }
}
