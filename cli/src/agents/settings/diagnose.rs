//! Whether each host's settings, the program and the store agree.

use std::path::Path;

use anyhow::Result;
use lazaretto::Lazaretto;
use serde::Serialize;

use super::{Part, SettingsFile, json, toml};
use crate::agents::wiring::{Host, NAME, Wiring, quoted};
use crate::context::Context;

/// One thing that `doctor` looked at.
#[derive(Serialize)]
pub struct Diagnosis {
    pub subject: String,
    pub ok: bool,
    pub message: String,
}

/// A subject, and what is right or what is wrong with it.
type Finding = (&'static str, Result<String, String>);

fn is_same(a: &Path, b: &Path) -> bool {
    a == b || dunce::canonicalize(a).is_ok_and(|a| dunce::canonicalize(b).is_ok_and(|b| a == b))
}

fn setup_command(wiring: &Wiring) -> Result<String> {
    Ok(format!("lazaretto setup {}", quoted(&wiring.hook_arguments()?)?))
}

fn program(wiring: &Wiring, fix: &str) -> Result<Finding> {
    let path = wiring.program.display();
    let found = match is_same(&wiring.program, &std::env::current_exe()?) {
        true => Ok(format!("it runs {path}")),
        false if wiring.program.exists() => {
            Err(format!("it runs {path}, which is not this program; {fix}"))
        }
        false => Err(format!("it runs {path}, which is gone; {fix}")),
    };
    Ok(("program", found))
}

fn store(wiring: &Wiring, context: &Context, fix: &str) -> Result<Finding> {
    let (path, here) = (wiring.store.display(), context.folder()?);
    let found = match Lazaretto::policy_in(&wiring.store) {
        Err(error @ lazaretto::Error::NoStore(_)) => Err(format!("{error}; {fix}")),
        Err(error) => Err(format!("{path}: {error}; run `lazaretto doctor` on that store")),
        Ok(_) if is_same(&wiring.store, &here) => Ok(format!("it uses {path}")),
        // Asking after one store says nothing against using another.
        Ok(_) if context.named_store.is_some() => Ok(format!("it uses another store, {path}")),
        Ok(_) => Err(format!(
            "it uses {path}, but your commands use {}; set LAZARETTO_STORE, or run `lazaretto setup {}`",
            here.display(),
            wiring.host.name()
        )),
    };
    Ok(("store", found))
}

/// Whether the host will run its hooks at all.
fn switches(host: Host) -> Result<Finding> {
    let file = SettingsFile::read(Part::Variable.path(host)?)?;
    let off = |key| Err(format!("{key} in {} turns hooks off; remove it", file.path.display()));
    let found = if host == Host::ClaudeCode {
        let switch =
            json::parse(&file.text)?.object_value().and_then(|it| it.get("disableAllHooks"));
        match switch.and_then(|it| it.value()?.to_serde_value()).is_some_and(|it| it == true) {
            true => off("disableAllHooks"),
            false => Ok("hooks are on".into()),
        }
    } else {
        let config = toml::parse(&file.text)?;
        let is_off =
            |name| config.get("features").and_then(|it| it.get(name)?.as_bool()) == Some(false);
        match is_off("hooks") || is_off("codex_hooks") {
            true => off("features.hooks"),
            false => Ok("hooks are on; Codex runs those that you have trusted in /hooks".into()),
        }
    };
    Ok(("settings", found))
}

/// One of our entries, and the file that it belongs in.
struct Entry {
    part: Part,
    file: SettingsFile,
}

impl Entry {
    fn read(host: Host, part: Part) -> Result<Self> {
        Ok(Self { part, file: SettingsFile::read(part.path(host)?)? })
    }

    /// Whether removing it would change the file.
    fn is_present(&self, host: Host) -> Result<bool> {
        Ok(self.part.edit(host, &self.file, None)? != self.file.text)
    }

    fn compare(&self, wiring: &Wiring, is_present: bool, fix: &str) -> Result<Finding> {
        let path = self.file.path.display();
        let found = if self.part.edit(wiring.host, &self.file, Some(wiring))? == self.file.text {
            Ok(format!("in {path}"))
        } else if is_present {
            Err(format!("incomplete in {path}, or at odds with the other entries; {fix}"))
        } else {
            Err(format!("missing from {path}; {fix}"))
        };
        let subject = match self.part {
            Part::Hooks => "hooks",
            Part::Variable => "shell variable",
            Part::Server => "MCP server",
        };
        Ok((subject, found))
    }
}

fn examine(host: Host, context: &Context) -> Result<Vec<Finding>> {
    let hooks = Entry::read(host, Part::Hooks)?;
    let variable = Entry::read(host, Part::Variable)?;
    let server = Entry::read(host, Part::Server)?;
    let setup = format!("`lazaretto setup {}`", host.name());
    let absent = ("settings", Ok(format!("not set up; {setup} does that")));
    // Settings that we have no part in are not ours to find fault with.
    if ![&hooks, &variable, &server].iter().any(|it| it.file.text.to_lowercase().contains(NAME)) {
        return Ok(vec![absent]);
    }
    let has_hooks = hooks.is_present(host)?;
    let has_variable = variable.is_present(host)?;
    let has_server = server.is_present(host)?;
    let wiring = json::parse(&hooks.file.text)?.object_value().and_then(|it| json::installed(&it));
    let Some(wiring) = wiring.filter(|it| it.host == host) else {
        return Ok(vec![if has_hooks || has_variable {
            ("hooks", Err(format!("they are missing or unreadable; run {setup}")))
        } else if has_server {
            ("settings", Ok(format!("it has the MCP server but no hooks; {setup} adds them")))
        } else {
            absent
        }]);
    };
    let fix = format!("run `{}`", setup_command(&wiring)?);
    Ok(vec![
        program(&wiring, &fix)?,
        store(&wiring, context, &fix)?,
        switches(host)?,
        hooks.compare(&wiring, has_hooks, &fix)?,
        variable.compare(&wiring, has_variable, &fix)?,
        server.compare(&wiring, has_server, &fix)?,
    ])
}

pub fn diagnose(context: &Context) -> Vec<Diagnosis> {
    let of_host = |host: Host| {
        let findings =
            examine(host, context).unwrap_or_else(|it| vec![("settings", Err(it.to_string()))]);
        findings.into_iter().map(move |(subject, found)| Diagnosis {
            subject: format!("{} {subject}", host.name()),
            ok: found.is_ok(),
            message: found.unwrap_or_else(|problem| problem),
        })
    };
    [Host::ClaudeCode, Host::Codex].into_iter().flat_map(of_host).collect()
}
