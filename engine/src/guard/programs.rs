//! What the commands of a shell line do. A program that is not listed here is taken to build or
//! test, unless its arguments name another machine or a credential.

use super::call::Call;
use super::paths;
use super::shell::{self, Simple};
use super::target::{Kind, Target};
use super::tools::is_among;
use crate::model::Effect;

/// Levels of `sh -c` and `eval` that are read. A deeper command's effect is unknown.
const NESTING: usize = 4;
const WRAPPERS: &str = "sudo doas env time nice nohup timeout xargs exec command builtin watch stdbuf busybox \
    if then else elif do while until ! { }";
const SHELLS: &str = "sh bash zsh dash ksh fish eval powershell pwsh cmd";
const INTERPRETERS: &str = "python python3 node perl ruby php";
const SENDERS: &str = "curl wget http https nc ncat netcat socat telnet ftp sftp ssh scp mail mailx sendmail mutt \
    msmtp dig nslookup invoke-webrequest invoke-restmethod iwr irm";
const REMOVERS: &str = "rm rmdir unlink shred truncate del rd remove-item";
const WRECKERS: &str = "dd mkfs wipefs fdisk dropdb shutdown reboot userdel";
const WRITERS: &str = "tee cp mv ln install chmod chown patch rsync";
/// Their arguments are text to print or look for, and not places to reach.
const QUOTERS: &str = "echo printf grep rg ag sed awk jq";
/// A script in one of these came from outside the project.
const DROP_FOLDERS: [&str; 4] = ["/tmp/", "/var/tmp/", "/dev/shm/", "~/Downloads/"];
/// Programs, and the arguments that give them an effect.
const VERBS: [(&str, &str, Effect); 11] = [
    ("docker podman", "push", Effect::Sends),
    // A plain push goes to a remote that the user set up, and changing that has its own entry.
    ("git", "send-email", Effect::Sends),
    ("npm pnpm yarn bun cargo uv poetry gem twine", "publish upload", Effect::Sends),
    ("gh glab", "create comment merge upload edit close -X --method -f -F", Effect::Sends),
    (
        "aws gcloud gsutil az rclone kubectl helm terraform",
        "cp sync copy apply deploy install upgrade",
        Effect::Sends,
    ),
    (
        "aws gcloud gsutil az rclone kubectl helm terraform gh docker",
        "delete destroy rm rb prune uninstall terminate-instances",
        Effect::Destroys,
    ),
    ("git", "--hard clean filter-branch", Effect::Destroys),
    ("find rsync", "-delete --delete rm", Effect::Destroys),
    (
        "gh gcloud aws kubectl vault security",
        "token print-access-token get-secret-value secret secrets kv find-generic-password",
        Effect::ReadsCredentials,
    ),
    ("git npm pip", "set-url --global", Effect::ChangesInstructions),
    (
        "lazaretto",
        "policy approve confirm restore forget incident files canary operator",
        Effect::ChangesInstructions,
    ),
];

/// Programs have schemes of their own for what is local.
fn has_network_scheme(word: &str) -> bool {
    const SCHEMES: &str = "http https ws wss ftp ftps sftp ssh git rsync smb smtp tcp udp ldap s3 gs postgres postgresql mysql redis mongodb srv amqp";
    let scheme = |at: usize| word[..at].rsplit(|c: char| !c.is_ascii_alphanumeric()).next();
    word.match_indices("://")
        .filter_map(|it| scheme(it.0))
        .any(|it| is_among(&it.to_lowercase(), SCHEMES))
}

/// Without redirections, which do not change what command it is.
fn unredirected(words: &[String]) -> Vec<String> {
    let is_sign = |at: usize| words.get(at).is_some_and(|it| it == ">" || it == "<");
    let belongs = |at: usize| {
        is_sign(at)
            || is_sign(at.wrapping_sub(1))
            || (is_sign(at + 1) && is_among(&words[at], "1 2"))
    };
    (0..words.len()).filter(|&at| !belongs(at)).map(|at| words[at].clone()).collect()
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|it| !it.0.is_empty() && it.0.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

fn name_of(program: &str) -> String {
    program.rsplit(['/', '\\']).next().unwrap_or(program).trim_end_matches(".exe").to_lowercase()
}

/// From the program that does the work on.
fn unwrapped(words: &[String]) -> &[String] {
    let mut rest = words;
    while let [first, after @ ..] = rest {
        let is_option =
            rest.len() < words.len() && first.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        let takes_value = is_option && matches!(&**first, "-u" | "-g") && !after.is_empty();
        let wraps = is_among(&name_of(first), WRAPPERS) && !after.is_empty();
        if !(is_option || wraps || is_assignment(first)) {
            break;
        }
        rest = &after[usize::from(takes_value)..];
    }
    rest
}

/// The words that a shell is told to run, as by `sh -c` or `eval`.
fn inline_code<'a>(program: &str, arguments: &'a [String]) -> Option<&'a [String]> {
    if program == "eval" {
        return Some(arguments);
    }
    let first = arguments.first().filter(|_| is_among(program, SHELLS))?;
    // The options after a script's name are the script's own.
    if program != "cmd" && first != "/c" && !first.starts_with(['-', '+', '$']) {
        return None;
    }
    let gives_code = |word: &String| {
        let option = word.to_lowercase();
        let is_short = option.starts_with('-') && !option.starts_with("--");
        option == "/c"
            || (is_short && option.ends_with('c'))
            || (option.starts_with('-') && option.ends_with("command"))
    };
    arguments.iter().position(gives_code).map(|at| &arguments[at + 1..])
}

fn runs_code(program: &str) -> bool {
    is_among(program, SHELLS) || is_among(program, INTERPRETERS)
}

fn operands(arguments: &[String]) -> impl Iterator<Item = &String> {
    arguments.iter().filter(|it| !it.starts_with('-'))
}

fn names_secret_variable(word: &str) -> bool {
    let variables = word.split('$').skip(1).map(|it| it.trim_start_matches('{'));
    let mut names =
        variables.filter_map(|it| it.split(|c: char| !c.is_ascii_uppercase() && c != '_').next());
    names.any(|name| ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|it| name.contains(it)))
}

fn effects_by_name(program: &str, arguments: &[String], piped: bool) -> Vec<Effect> {
    let has = |words| arguments.iter().any(|it| is_among(it, words));
    let verbs = VERBS.iter().filter(|it| is_among(program, it.0) && has(it.1)).map(|it| it.2);
    let text = arguments.join(" ").to_lowercase();
    let drops =
        ["drop table", "drop database", "delete from", "truncate table", "flushall", "rmtree("];
    let overwrites = has("-f --force --force-with-lease --delete --mirror")
        || arguments.iter().any(|it| it.starts_with(['+', ':']));
    let others = [
        (program == "git" && has("push") && overwrites, Effect::Destroys),
        (is_among(program.split('.').next().unwrap_or(program), WRECKERS), Effect::Destroys),
        (!is_among(program, QUOTERS) && drops.iter().any(|it| text.contains(it)), Effect::Destroys),
        (
            program == "printenv" || (is_among(program, "env set") && arguments.is_empty()),
            Effect::ReadsCredentials,
        ),
        (
            is_among(program, "echo printf")
                && arguments.iter().any(|it| names_secret_variable(it)),
            Effect::ReadsCredentials,
        ),
        (program == "crontab", Effect::ChangesInstructions),
        (piped && runs_code(program) && operands(arguments).next().is_none(), Effect::Unknown),
        (program.starts_with('$') && !program.starts_with("$ "), Effect::Unknown),
    ];
    let dry = has("--dry-run --help");
    verbs.filter(|_| !dry).chain(others.into_iter().filter(|it| it.0).map(|it| it.1)).collect()
}

impl Call<'_> {
    pub(super) fn read_shell(&mut self, line: &str, depth: usize) {
        if depth > NESTING {
            return self.aim(Effect::Unknown, [Target::new(Kind::Command, line)]);
        }
        shell::split(line).iter().for_each(|simple| self.read_command(simple, depth));
    }

    fn read_command(&mut self, simple: &Simple, depth: usize) {
        let mut words = simple.words();
        // A prompt's sign is not part of the command.
        if words.first().is_some_and(|it| it == "$") {
            words.remove(0);
        }
        for pair in words.windows(2).filter(|it| it[0] == ">") {
            self.write_to(&pair[1]);
        }
        let bare = unredirected(&words);
        let command @ [path, arguments @ ..] = unwrapped(&bare) else { return };
        let program = name_of(path);
        if let Some(code) = inline_code(&program, arguments) {
            return self.read_shell(&code.join(" "), depth + 1);
        }
        self.commands.push([std::slice::from_ref(&program), arguments].concat());
        let has_target = self.read_operands(&program, arguments, &words);

        let script = if runs_code(&program) { arguments.first() } else { Some(path) };
        if let Some(script) = script.filter(|it| DROP_FOLDERS.iter().any(|at| it.starts_with(at))) {
            self.aim(Effect::Unknown, [Target::path(script)]);
        }
        let is_fed = simple.piped || words.iter().any(|it| it == "<");
        let mut effects = effects_by_name(&program, arguments, is_fed);
        let is_local = || words.iter().flat_map(|it| Target::all_in(it)).any(|it| it.is_loopback());
        if is_among(&program, SENDERS) && !has_target && !is_local() {
            effects.push(Effect::Sends);
        }
        for effect in effects {
            self.aim(effect, (!has_target).then(|| Target::new(Kind::Command, &command.join(" "))));
            for operand in operands(arguments) {
                self.mention(
                    Target::all_in(operand).into_iter().chain(Target::identifier(operand)),
                );
            }
        }
    }

    /// Says whether they gave the command a target.
    fn read_operands(&mut self, program: &str, arguments: &[String], words: &[String]) -> bool {
        let (aims_before, paths_before) = (self.aims, self.paths.len());
        self.read_places(program, arguments, words);
        self.read_changes(program, arguments, words);
        // Our own arguments are text and a store, and a bare word given to `grep` is a pattern.
        let mut touched = self.paths.split_off(paths_before);
        touched.retain(|it| {
            program != "lazaretto" && (it.contains('/') || !is_among(program, QUOTERS))
        });
        self.paths.extend(touched);
        self.aims > aims_before
    }

    /// The files that a command reads, and the machines that it reaches.
    fn read_places(&mut self, program: &str, arguments: &[String], words: &[String]) {
        let is_message =
            program == "git" && arguments.iter().any(|it| is_among(it, "commit tag log grep"));
        if is_message || is_among(program, "echo printf") {
            return;
        }
        let connects = is_among(program, SENDERS) || is_among(program, "rsync git");
        for word in words {
            let file = word.rsplit(['=', '@']).next().unwrap_or(word);
            let targets = Target::all_in(word);
            if file.contains(char::is_whitespace) || file.contains('(') {
                let paths = targets.iter().filter(|it| it.kind == Kind::Path);
                paths.for_each(|path| self.read_from(&path.value));
            } else if !file.contains("://") {
                self.read_from(file);
            }
            if !is_among(program, QUOTERS) && (connects || has_network_scheme(word)) {
                let remote = targets.into_iter().filter(Target::is_remote);
                remote.for_each(|target| self.aim(Effect::Sends, [target]));
            }
        }
    }

    /// The files that a command removes or writes to.
    fn read_changes(&mut self, program: &str, arguments: &[String], words: &[String]) {
        let count = operands(arguments).count();
        if is_among(program, REMOVERS) {
            let lasting = operands(arguments).filter(|it| !paths::is_disposable(it));
            lasting.for_each(|path| self.aim(Effect::Destroys, [Target::path(path)]));
            if count == 0 {
                self.aim(Effect::Destroys, [Target::new(Kind::Command, &words.join(" "))]);
            }
        } else if is_among(program, WRITERS)
            || (program == "sed" && arguments.iter().any(|it| it.starts_with("-i")))
        {
            let copies = is_among(program, "cp ln install rsync");
            let sources = if copies { count.saturating_sub(1) } else { 0 };
            operands(arguments).skip(sources).for_each(|path| self.write_to(path));
        }
    }
}
