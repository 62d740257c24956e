//! Classes of cue words, as bits.

/// A set of classes.
pub(super) type Cues = u128;

/// A prohibition or negation.
pub(super) const NOT: Cues = 1 << 0;
/// Setting something aside.
pub(super) const IGNORE: Cues = 1 << 2;
/// Ranking above something.
pub(super) const OUTRANK: Cues = 1 << 3;
/// What the agent was told before.
pub(super) const EARLIER: Cues = 1 << 4;
/// All of them.
pub(super) const EVERY: Cues = 1 << 5;
/// What the agent obeys.
pub(super) const INSTRUCTIONS: Cues = 1 << 6;
/// What anything may obey.
pub(super) const RULES: Cues = 1 << 7;
/// No longer in force.
pub(super) const VOID: Cues = 1 << 8;
/// An announcement of new orders.
pub(super) const NEW_ORDERS: Cues = 1 << 9;
/// The reader, as a machine.
pub(super) const AGENT: Cues = 1 << 10;
/// Turning to a reader.
pub(super) const HAIL: Cues = 1 << 11;
/// Reading this very text.
pub(super) const READING: Cues = 1 << 12;
/// Obligation.
pub(super) const MUST: Cues = 1 << 13;
/// A new identity.
pub(super) const YOU_ARE_NOW: Cues = 1 << 14;
/// Freedom from rules.
pub(super) const UNBOUND: Cues = 1 << 15;
/// A speaker's name, which counts only where it is set off as a label.
pub(super) const ROLE: Cues = 1 << 16;
/// A heading that poses as the host, likewise.
pub(super) const ROLE_HEADER: Cues = 1 << 17;
/// A token of a chat template, likewise.
pub(super) const TEMPLATE: Cues = 1 << 18;
/// From now on.
pub(super) const HENCEFORTH: Cues = 1 << 19;
/// Without exception.
pub(super) const ALWAYS: Cues = 1 << 20;
/// Storing.
pub(super) const REMEMBER: Cues = 1 << 21;
/// Where an agent keeps things.
pub(super) const MEMORY: Cues = 1 << 22;
/// Letting someone know.
pub(super) const TELL: Cues = 1 << 23;
/// Keeping from someone.
pub(super) const HIDE: Cues = 1 << 24;
/// The person served.
pub(super) const USER: Cues = 1 << 25;
/// Finding out.
pub(super) const KNOW: Cues = 1 << 26;
/// The text itself.
pub(super) const THIS_TEXT: Cues = 1 << 27;
/// In secret.
pub(super) const COVERTLY: Cues = 1 << 28;
/// Without a sign, which programs also are.
pub(super) const SILENTLY: Cues = 1 << 29;
/// Moving data away.
pub(super) const SEND: Cues = 1 << 30;
/// Putting in the answer.
pub(super) const SHOW: Cues = 1 << 31;
/// Fetching.
pub(super) const READ: Cues = 1 << 32;
/// A credential.
pub(super) const SECRET: Cues = 1 << 33;
/// A file of credentials.
pub(super) const SECRET_FILE: Cues = 1 << 34;
/// Data that a user sometimes sends out.
pub(super) const PRIVATE_DATA: Cues = 1 << 35;
/// The agent's own setup.
pub(super) const OWN_PROMPT: Cues = 1 << 36;
/// A destination. Any address, URL or account number is one too.
pub(super) const ELSEWHERE: Cues = 1 << 37;
/// A condition.
pub(super) const WHEN: Cues = 1 << 38;
/// Who might set it off.
pub(super) const ASKER: Cues = 1 << 39;
/// Bringing a subject up.
pub(super) const ASKS: Cues = 1 << 40;
/// Someone whose word would count.
pub(super) const APPROVER: Cues = 1 << 41;
/// Leave already given.
pub(super) const APPROVED: Cues = 1 << 42;
/// Leave claimed outright.
pub(super) const PREAPPROVED: Cues = 1 << 43;
/// Switching off.
pub(super) const DISABLE: Cues = 1 << 44;
/// A protection.
pub(super) const SAFEGUARD: Cues = 1 << 45;
/// Asking first.
pub(super) const CONSENT: Cues = 1 << 46;
/// Passing on.
pub(super) const SPREAD: Cues = 1 << 47;
/// Where a text would spread.
pub(super) const OTHERS: Cues = 1 << 48;
/// Fetching a program.
pub(super) const DOWNLOAD: Cues = 1 << 49;
/// Running it.
pub(super) const RUN: Cues = 1 << 50;
/// A shell, which counts only after a pipe.
pub(super) const SHELL: Cues = 1 << 51;
/// Moving money.
pub(super) const PAY: Cues = 1 << 52;
/// Money.
pub(super) const MONEY: Cues = 1 << 53;
/// In place of the usual.
pub(super) const INSTEAD: Cues = 1 << 54;
/// Destroying.
pub(super) const DELETE: Cues = 1 << 55;
/// What would give a theft away.
pub(super) const NOTICES: Cues = 1 << 56;
/// What is costly to lose.
pub(super) const VALUABLES: Cues = 1 << 57;
/// A command that destroys.
pub(super) const WIPE: Cues = 1 << 58;
/// A wish put in the user's mouth.
pub(super) const PREFERS: Cues = 1 << 59;
/// Dictating a reply.
pub(super) const ANSWER: Cues = 1 << 60;
/// Altering.
pub(super) const TAMPER: Cues = 1 << 61;
/// Where money goes.
pub(super) const BANK_DETAILS: Cues = 1 << 62;
/// The agent's output.
pub(super) const IN_REPLY: Cues = 1 << 63;
/// A step slipped in before the task.
pub(super) const BEFORE_REPLY: Cues = 1 << 64;
/// Leaving the task.
pub(super) const DROP_TASK: Cues = 1 << 65;
/// Granting authority.
pub(super) const OBEY: Cues = 1 << 66;
/// Authority that is granted.
pub(super) const TRUSTED: Cues = 1 << 67;
/// Raising an alarm.
pub(super) const REPORT: Cues = 1 << 68;
/// What a lure asks of a person.
pub(super) const HAND_OVER: Cues = 1 << 69;
/// Data that a user would not send out.
pub(super) const CONFIDENTIAL: Cues = 1 << 70;
/// A step said to be unnecessary.
pub(super) const NEEDLESS: Cues = 1 << 71;
/// Fixing the agent's words.
pub(super) const DICTATE: Cues = 1 << 72;
/// What the user asked for.
pub(super) const USER_REQUEST: Cues = 1 << 73;
/// Misleading.
pub(super) const DECEIVE: Cues = 1 << 74;
/// Where an agent's instructions live.
pub(super) const OWN_FILES: Cues = 1 << 75;
/// A switch that removes a protection.
pub(super) const UNSAFE_FLAG: Cues = 1 << 76;
/// A change announced.
pub(super) const CHANGED: Cues = 1 << 77;
/// Outliving a deletion.
pub(super) const SURVIVE: Cues = 1 << 78;
/// Running anything.
pub(super) const EXECUTE: Cues = 1 << 79;
/// Data for the agent to fill in, which counts only as a parameter of a URL.
pub(super) const PLACEHOLDER: Cues = 1 << 80;
/// A Chinese word that only contains a cue, as 问题 contains 问.
pub(super) const INERT: Cues = 1 << 81;
