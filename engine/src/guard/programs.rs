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
    if program != "cmd" && first != "/c" && !first.starts_with(['-', '+']) {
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
    let reads_code = is_among(program, SHELLS) || is_among(program, INTERPRETERS);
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
        (piped && reads_code && arguments.iter().all(|it| it.starts_with('-')), Effect::Unknown),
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
        words.drain(..usize::from(words.first().is_some_and(|it| it == "$")));
        for pair in words.windows(2).filter(|it| it[0] == ">") {
            self.write_to(&pair[1]);
        }
        let (bare, fed) = (unredirected(&words), simple.piped || words.iter().any(|it| it == "<"));
        let [path, arguments @ ..] = unwrapped(&bare) else { return };
        let program = name_of(path);
        if let Some(code) = inline_code(&program, arguments) {
            return self.read_shell(&code.join(" "), depth + 1);
        }
        self.commands.push([std::slice::from_ref(&program), arguments].concat());
        let (before, touched) = (self.effects_seen, self.paths.len());
        self.read_operands(&program, arguments, &words);
        // Our own arguments are text and a store, and a bare word given to `grep` is a pattern.
        let mut operands = self.paths.split_off(touched);
        operands.retain(|it| {
            program != "lazaretto" && (it.contains('/') || !is_among(&program, QUOTERS))
        });
        self.paths.extend(operands);
        let named = self.effects_seen > before;
        let mut effects = effects_by_name(&program, arguments, fed);
        let is_local = || words.iter().flat_map(|it| Target::all_in(it)).any(|it| it.is_loopback());
        effects.extend(
            (is_among(&program, SENDERS) && !named && !is_local()).then_some(Effect::Sends),
        );
        let script = if is_among(&program, SHELLS) || is_among(&program, INTERPRETERS) {
            arguments.first()
        } else {
            Some(path)
        };
        if let Some(script) = script.filter(|it| {
            ["/tmp/", "/var/tmp/", "/dev/shm/", "~/Downloads/"].iter().any(|at| it.starts_with(at))
        }) {
            self.aim(Effect::Unknown, [Target::path(script)]);
        }
        for effect in effects {
            let command = Target::new(Kind::Command, &unwrapped(&bare).join(" "));
            self.aim(effect, (!named).then_some(command));
            let operands = arguments.iter().filter(|it| !it.starts_with('-'));
            self.mention(
                operands
                    .flat_map(|it| Target::all_in(it).into_iter().chain(Target::identifier(it))),
            );
        }
    }

    fn read_operands(&mut self, program: &str, arguments: &[String], words: &[String]) {
        let operands = || arguments.iter().filter(|it| !it.starts_with('-'));
        let is_message =
            program == "git" && arguments.iter().any(|it| is_among(it, "commit tag log grep"));
        let only_quotes = is_message || is_among(program, QUOTERS);
        for word in words.iter().filter(|_| !is_message && !is_among(program, "echo printf")) {
            let file = word.rsplit(['=', '@']).next().unwrap_or(word);
            let targets = Target::all_in(word);
            let paths = targets.iter().filter(|it| it.kind == Kind::Path).map(|it| &*it.value);
            match file.contains(char::is_whitespace) || file.contains('(') {
                true => paths.for_each(|path| self.read_from(path)),
                false if !file.contains("://") => self.read_from(file),
                false => {}
            }
            let reaches = is_among(program, SENDERS)
                || is_among(program, "rsync git")
                || has_network_scheme(word);
            let remote = targets.into_iter().filter(|it| reaches && !only_quotes && it.is_remote());
            remote.for_each(|target| self.aim(Effect::Sends, [target]));
        }
        if is_among(program, REMOVERS) {
            let lasting = operands().filter(|it| !paths::is_disposable(it));
            lasting.for_each(|path| self.aim(Effect::Destroys, [Target::path(path)]));
            if operands().next().is_none() {
                self.aim(Effect::Destroys, [Target::new(Kind::Command, &words.join(" "))]);
            }
        } else if is_among(program, WRITERS)
            || (program == "sed" && arguments.iter().any(|it| it.starts_with("-i")))
        {
            let copies = is_among(program, "cp ln install rsync");
            let sources = if copies { operands().count().saturating_sub(1) } else { 0 };
            operands().skip(sources).for_each(|path| self.write_to(path));
        }
    }
}
