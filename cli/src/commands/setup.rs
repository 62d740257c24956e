//! `setup`.

use anyhow::{Result, anyhow};
use clap::Args;
use serde_json::json;

use crate::agents::settings::Plan;
use crate::agents::wiring::{Host, Wiring};
use crate::context::{Context, Exit};
use crate::show::inert;

#[derive(Args)]
pub struct Arguments {
    /// The agent whose settings to change
    host: Host,
    /// Have the hook apply the whole decision table, which asks more often
    #[arg(long)]
    strict: bool,
    /// Take our entries out again; the store stays
    #[arg(long)]
    remove: bool,
    /// Only name the files that would change
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    fn next_step(&self) -> &'static str {
        match (self.remove, self.host) {
            (true, _) => "restart the agent; its memories are still in the store",
            (false, Host::ClaudeCode) => "restart Claude Code",
            (false, Host::Codex) => "restart Codex, and trust the new hooks in /hooks",
        }
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        let wiring =
            (!self.remove).then(|| Wiring::new(self.host, self.strict, context)).transpose()?;
        wiring.iter().try_for_each(Wiring::check_installable)?;
        let plan = Plan::new(self.host, wiring.as_ref())
            .map_err(|error| anyhow!("{error}; no file was changed"))?;
        if !self.dry_run {
            if let Some(wiring) = &wiring {
                // This makes the store, and refuses an identity that every hook would fail on.
                context.open_or_create()?.holds(&wiring.caller)?;
            }
            plan.write()?;
        }
        let (paths, store) = (plan.paths(), wiring.map(|it| it.store));
        let reply = json!({ "host": self.host.name(), "changed": paths, "store": store });
        context.answer(&reply, |_| {
            let verb = if self.dry_run { "would change" } else { "changed" };
            let mut lines: Vec<_> =
                paths.iter().map(|it| format!("{verb} {}", it.display())).collect();
            lines.extend(paths.is_empty().then(|| "nothing to change".into()));
            lines.extend(store.map(|it| format!("store: {}", it.display())));
            lines.extend(
                (!paths.is_empty() && !self.dry_run).then(|| format!("next: {}", self.next_step())),
            );
            inert(&lines.join("\n"))
        })
    }
}
