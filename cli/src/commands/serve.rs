//! `serve`.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Result;
use clap::Args;
use lazaretto::operations::{Access, Role};
use lazaretto::{Caller, Lazaretto, Options};
use serde::Serialize;

use super::token::Folder;
use crate::context::{Context, Exit};
use crate::server::{self, Settings, Tokens};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    tokens: Folder,
}

#[derive(Serialize)]
struct Listening {
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
}

fn for_people(Listening { url, token }: &Listening) -> String {
    match token {
        Some(token) => format!(
            "Serving at {url}. Ctrl-C stops it.\n\nConsole: {url}/#token={token}\n\n\
             The link holds an admin's token, which is shown only this once.\n\
             Give each agent its own: lazaretto token create NAME"
        ),
        None => format!(
            "Serving at {url}. Ctrl-C stops it.\n\nConsole: {url}/#token=TOKEN\n\n\
             For a new token: lazaretto token create NAME --role reviewer"
        ),
    }
}

/// If there are no tokens, makes one for an admin who calls as `owner`.
pub fn serve(
    context: &Context,
    owner: &Caller,
    store: Lazaretto,
    tokens: Tokens,
    settings: Settings,
) -> Result<Exit> {
    if !settings.bind.is_loopback() {
        context.notes(&["tokens cross the network in clear; put a TLS proxy in front".into()]);
    }
    server::run(store, tokens, settings, |address, tokens| {
        let first = || tokens.create(Access::new("admin", Role::Admin, owner)?);
        let token = tokens.list()?.is_empty().then(first).transpose()?.map(|it| it.0);
        let host = Some(address.ip()).filter(|it| !it.is_unspecified());
        let address = SocketAddr::new(host.unwrap_or(Ipv4Addr::LOCALHOST.into()), address.port());
        context.answer(&Listening { url: format!("http://{address}"), token }, for_people).map(drop)
    })?;
    Ok(Exit::Done)
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let store = Options { background: true, ..context.options() }.open(context.folder()?)?;
        serve(context, &context.caller, store, self.tokens.open(context)?, self.settings)
    }
}
