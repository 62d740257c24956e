//! Our entries in a host's settings: where each lives, and how all are put in or taken out.

pub(super) mod diagnose;
mod file;
mod json;
mod toml;

use std::path::PathBuf;

use anyhow::Result;

use self::file::SettingsFile;
use super::wiring::{Host, Wiring};
use crate::input::in_file;

#[derive(Clone, Copy)]
enum Part {
    Hooks,
    Variable,
    Server,
}

impl Part {
    const ALL: [Self; 3] = [Self::Hooks, Self::Variable, Self::Server];

    fn path(self, host: Host) -> Result<PathBuf> {
        let home = host.home()?;
        Ok(match (host, self) {
            (Host::ClaudeCode, Self::Server) if host.chosen_home().is_some() => {
                home.join(".claude.json")
            }
            (Host::ClaudeCode, Self::Server) => home.with_file_name(".claude.json"),
            (Host::ClaudeCode, _) => home.join("settings.json"),
            (Host::Codex, Self::Hooks) => home.join("hooks.json"),
            (Host::Codex, _) => home.join("config.toml"),
        })
    }

    /// The file's text with this part as `wiring` has it, or for `None`, without this part.
    fn edit(self, host: Host, file: &SettingsFile, wiring: Option<&Wiring>) -> Result<String> {
        let text = &file.text;
        let edited = match (host, self) {
            (_, Self::Hooks) => json::edit(text, |root| json::hooks(root, wiring)),
            (Host::ClaudeCode, Self::Variable) => {
                json::edit(text, |root| json::variable(root, wiring))
            }
            (Host::ClaudeCode, Self::Server) => json::edit(text, |root| json::server(root, wiring)),
            (Host::Codex, Self::Variable) => toml::edit(text, |root| toml::variables(root, wiring)),
            (Host::Codex, Self::Server) => toml::edit(text, |root| toml::server(root, wiring)),
        };
        edited.map_err(in_file(&file.path))
    }
}

/// Changes to a host's settings, of which none is written yet.
pub struct Plan(Vec<SettingsFile>);

impl Plan {
    /// Installs `wiring`, or for `None`, removes whatever is installed.
    pub fn new(host: Host, wiring: Option<&Wiring>) -> Result<Self> {
        let mut files: Vec<SettingsFile> = Vec::new();
        for part in Part::ALL {
            let path = part.path(host)?;
            let mut file =
                files.pop_if(|it| it.path == path).map_or_else(|| SettingsFile::read(path), Ok)?;
            file.text = part.edit(host, &file, wiring)?;
            files.push(file);
        }
        files.retain(SettingsFile::is_changed);
        Ok(Self(files))
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.iter().map(|it| it.path.clone()).collect()
    }

    /// Every file is drafted before any is replaced.
    pub fn write(&self) -> Result<()> {
        let drafts = self.0.iter().map(SettingsFile::draft).collect::<Result<Vec<_>>>()?;
        drafts.into_iter().try_for_each(file::Draft::install)
    }
}
