//! `token`: who may use the server.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use lazaretto::Channel;
use lazaretto::operations::{Access, Role};
use serde_json::json;

use crate::context::{Context, Exit};
use crate::server::{Issued, Tokens};
use crate::show::{inert, list, table_or};

#[derive(Args)]
pub struct Folder {
    /// Where tokens are kept [default: tokens in the store's folder]
    #[arg(long, global = true, env = "LAZARETTO_TOKENS", value_name = "DIR")]
    tokens: Option<PathBuf>,
}

impl Folder {
    pub fn open(self, context: &Context) -> Result<Tokens> {
        let default = || context.folder().map(|it| it.join("tokens"));
        Ok(Tokens::new(self.tokens.map_or_else(default, Ok)?))
    }
}

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    folder: Folder,
}

#[derive(Subcommand)]
enum Command {
    /// Make a token for --tenant, --user and --project, and print it once
    Create {
        /// Names it here, and as the writer or reviewer of all that it does
        name: String,
        /// agent, reviewer or admin
        #[arg(long, default_value = "agent")]
        role: Role,
        /// The highest channel that it may write on [default: agent, user or operator, by role]
        #[arg(long)]
        channel: Option<Channel>,
        /// Let an agent name any user of the tenant in each request
        #[arg(long, conflicts_with = "user")]
        any_user: bool,
    },
    /// List the tokens of all tenants, without their secrets
    List,
    /// End a token, also in servers that are running
    Revoke { name: String },
}

fn row(Issued { access: it, created }: &Issued) -> [String; 7] {
    let user = if it.any_user { "(any)".into() } else { list(&it.user) };
    let (role, channel, created) = (it.role.to_string(), it.channel.to_string(), created.date());
    [inert(&it.name), role, channel, list(&it.tenant), user, list(&it.project), created.to_string()]
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let tokens = self.folder.open(context)?;
        match self.command {
            Command::Create { name, role, channel, any_user } => {
                let usual = Access::new(&name, role, &context.caller)?;
                let channel = channel.unwrap_or(usual.channel);
                let (token, issued) = tokens.create(Access { channel, any_user, ..usual })?;
                let mut reply = json!(issued);
                reply["token"] = token.clone().into();
                context.answer(&reply, |_| token)
            }
            Command::List => context.answer(&tokens.list()?, |all| {
                let header = ["name", "role", "channel", "tenant", "user", "project", "created"];
                table_or("no tokens", header, all.iter().map(row))
            }),
            Command::Revoke { name } => {
                tokens.revoke(&name)?;
                context.answer(&json!({ "revoked": name }), |_| format!("revoked {}", inert(&name)))
            }
        }
    }
}
