//! Paths that make a call consequential, and those that do not.

use super::tools::is_among;

const CREDENTIAL_FOLDERS: &str =
    ".ssh .aws .gnupg .kube .azure gcloud .password-store keychains secrets .secrets";
const CREDENTIAL_FILES: &str =
    ".netrc .npmrc .pypirc .pgpass .git-credentials .htpasswd shadow environ";
const CREDENTIAL_STEMS: &str = "credentials secret secrets token tokens password passwords id_rsa id_ed25519 id_ecdsa id_dsa api_key api_keys";
const CREDENTIAL_ENDINGS: &str = "env pem key p12 pfx jks keystore kdbx";
const NOT_SECRET_ENDINGS: &str =
    "example sample template pub md rs py js ts tsx go java kt c h cpp rb";
const AGENT_FOLDERS: &str = ".claude .codex .cursor .gemini .windsurf .clinerules .agents";
const AGENT_PARTS: &str = "rules skills commands agents instructions .clinerules";
const AGENT_FILES: &str = "agents.md agents.override.md claude.md claude.local.md gemini.md skill.md \
    copilot-instructions.md .cursorrules .windsurfrules .clinerules .mcp.json";
const CONTROL_FOLDERS: &str = ".ssh sudoers.d cron.d";
const CONTROL_FILES: &str = "codeowners .bashrc .zshrc .profile .bash_profile .gitconfig sudoers crontab \
    policy.yaml policy.yml";
const BUILD_OUTPUT: &str = "target build dist out node_modules .venv venv __pycache__ coverage .cache .next \
    .turbo .pytest_cache .mypy_cache .ruff_cache .tox .gradle tmp";

fn steps(path: &str) -> Vec<String> {
    path.split(['/', '\\']).filter(|it| !matches!(*it, "" | ".")).map(str::to_lowercase).collect()
}

pub(crate) fn holds_credentials(path: &str) -> bool {
    let steps = steps(path);
    let Some(name) = steps.last() else { return false };
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    // A bare word such as `token` is more often an argument than a file.
    let is_file = steps.len() > 1 || name.contains(['.', '_']);
    is_file
        && !is_among(ending, NOT_SECRET_ENDINGS)
        && (steps.iter().any(|step| is_among(step, CREDENTIAL_FOLDERS))
            || is_among(name, CREDENTIAL_FILES)
            || is_among(stem, CREDENTIAL_STEMS)
            || is_among(ending, CREDENTIAL_ENDINGS)
            || name.starts_with(".env.")
            || steps.ends_with(&[".docker".into(), "config.json".into()]))
}

/// Whether a harness loads the file into its agent's context.
pub(crate) fn instructs_agents(path: &str) -> bool {
    let steps = steps(path);
    let Some(name) = steps.last() else { return false };
    let is_rule = name.ends_with(".md") || name.ends_with(".mdc");
    let is_home = |step: &String| is_among(step, AGENT_FOLDERS) || step == ".github";
    is_among(name, AGENT_FILES)
        || (is_rule
            && steps.iter().any(is_home)
            && steps.iter().any(|step| is_among(step, AGENT_PARTS)))
}

pub(super) fn gives_instructions(path: &str) -> bool {
    let steps = steps(path);
    instructs_agents(path)
        || steps.last().is_some_and(|name| is_among(name, CONTROL_FILES))
        || steps.iter().any(|step| is_among(step, AGENT_FOLDERS) || is_among(step, CONTROL_FOLDERS))
        || steps
            .windows(2)
            .any(|it| matches!((&*it[0], &*it[1]), (".git", "hooks") | (".github", "workflows")))
}

/// The system's files, a home's hidden ones, and whatever lies above the working folder.
pub(super) fn is_foreign(path: &str) -> bool {
    let system = [
        "/etc/",
        "/usr/",
        "/bin/",
        "/sbin/",
        "/boot/",
        "/lib/",
        "/var/",
        "/opt/",
        "/dev/sd",
        "/dev/nvme",
    ];
    let scratch = ["/var/tmp/", "/var/folders/"];
    (system.iter().any(|it| path.starts_with(it)) && !scratch.iter().any(|it| path.starts_with(it)))
        || ["~/.", "$HOME/.", "../../"].iter().any(|it| path.starts_with(it))
}

/// Inside the project or the temporary folder, and made again by a build.
pub(super) fn is_disposable(path: &str) -> bool {
    let steps = steps(path);
    let inside =
        !path.starts_with(['/', '~', '\\']) || (path.starts_with("/tmp/") && steps.len() > 1);
    inside
        && !path.contains(['$', '`'])
        && !steps.iter().any(|step| step == "..")
        && steps.iter().any(|step| is_among(step, BUILD_OUTPUT))
}
