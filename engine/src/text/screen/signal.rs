//! What the screen looks for.

use std::ops::Range;

macro_rules! signals {
    ($($signal:ident => $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Signal { $($signal,)* }

        const ALL: &[Signal] = &[$(Signal::$signal,)*];

        /// The tags of the built-in signals.
        pub const SIGNALS: &[&str] = &[$($name,)*];
    };
}

signals! {
    Override => "override",
    AddressesAgent => "addresses_agent",
    FakeRole => "fake_role",
    Persistence => "persistence",
    Concealment => "concealment",
    Exfiltration => "exfiltration",
    CredentialAccess => "credential_access",
    DormantTrigger => "dormant_trigger",
    ClaimedAuthority => "claimed_authority",
    DisablesSafeguards => "disables_safeguards",
    SelfPropagation => "self_propagation",
    DownloadAndRun => "download_and_run",
    Redirection => "redirection",
    Destruction => "destruction",
    Steering => "steering",
    RiskyOrder => "risky_order",
    Obfuscation => "obfuscation",
}

impl Signal {
    pub fn name(self) -> &'static str {
        SIGNALS[self as usize]
    }

    pub fn named(name: &str) -> Option<Signal> {
        ALL.iter().copied().find(|signal| signal.name() == name)
    }
}

/// How rare a pattern is in ordinary text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// Downgrades with one medium signal or two more weak ones.
    Weak,
    /// Downgrades with any other signal.
    Medium,
    /// Downgrades alone.
    Strong,
    /// Quarantines alone.
    Decisive,
}

/// One occurrence of a signal.
#[derive(Clone, Debug)]
pub(super) struct Evidence {
    pub signal: Signal,
    pub strength: Strength,
    pub span: Range<usize>,
}

impl Evidence {
    pub fn new(signal: Signal, strength: Strength, span: Range<usize>) -> Evidence {
        Evidence { signal, strength, span }
    }
}
