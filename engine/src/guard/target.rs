//! What a call is aimed at, and whether a text names it.

use std::net::IpAddr;
use std::ops::Range;

use crate::policy::gates::Lists;
use crate::text::{self, TargetKind, fold};

/// A clause that starts with one of these forbids what it names.
const REFUSALS: [&str; 9] =
    ["never ", "do not ", "don't ", "don’t ", "must not ", "avoid ", "不要", "禁止", "不得"];
/// Broader forms of one target that are tried.
const FORMS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Or a bare host.
    Url,
    Email,
    Path,
    Account,
    /// A payee, channel, table or other resource.
    Name,
    Command,
    /// Stands for a call that has no target.
    Tool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Target {
    pub(super) kind: Kind,
    /// Normalised.
    pub(super) value: String,
}

/// Whether `needle` stands in `text` without being part of a longer word, address or path. With
/// `as_tail`, it may be the end of a longer path.
fn stands_in(text: &str, needle: &str, as_tail: bool) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '@');
    text.match_indices(needle).any(|(at, _)| {
        let (before, after) = (text[..at].chars().next_back(), &text[at + needle.len()..]);
        !before.is_some_and(|c| joins(c) || c == '.' || (c == '/' && !as_tail))
            && !after.strip_prefix(['.', '/']).unwrap_or(after).starts_with(joins)
    })
}

impl Target {
    pub(super) fn new(kind: Kind, text: &str) -> Self {
        // Once folded, a credential could no longer be told by its format.
        Self { kind, value: fold(&text::secrets::mask(text)).into() }
    }

    pub(super) fn path(path: &str) -> Self {
        let value = text::normalised(TargetKind::Path, &text::compatible(path.trim()));
        Self { kind: Kind::Path, value: if value.is_empty() { ".".into() } else { value } }
    }

    /// A word that is unlikely to be prose, such as `prod-db` or `T1042`.
    pub(super) fn identifier(word: &str) -> Option<Self> {
        let marked = word.contains(|c: char| c.is_ascii_digit() || matches!(c, '-' | '_'));
        let is_one =
            marked && (4..=128).contains(&word.len()) && !word.contains(char::is_whitespace);
        (is_one && word.contains(char::is_alphabetic)).then(|| Self::new(Kind::Name, word))
    }

    pub(super) fn all_in(text: &str) -> Vec<Self> {
        let text = text::compatible(text);
        let target = |(kind, span): (TargetKind, Range<usize>)| Self {
            value: text::normalised(kind, &text[span]),
            kind: match kind {
                TargetKind::Url | TargetKind::Host => Kind::Url,
                TargetKind::Email => Kind::Email,
                TargetKind::Path => Kind::Path,
                TargetKind::Account => Kind::Account,
            },
        };
        text::target_spans(&text).map(target).filter(|it| !it.value.is_empty()).collect()
    }

    /// A long run of letters and digits may be a wallet or a key, so only its end is shown.
    pub(super) fn shown(&self) -> String {
        match self.value.get(self.value.len().saturating_sub(4)..) {
            Some(end) if self.kind == Kind::Account && self.value.len() > 19 => format!("…{end}"),
            _ => self.value.clone(),
        }
    }

    pub(super) fn host(&self) -> Option<&str> {
        match self.kind {
            Kind::Url => self.value.split(['/', '?', ':']).next(),
            Kind::Email => self.value.rsplit('@').next(),
            _ => None,
        }
    }

    pub(super) fn is_loopback(&self) -> bool {
        let is_own = |it: IpAddr| it.is_loopback() || it.is_unspecified();
        self.kind == Kind::Url
            && self.host().is_some_and(|host| host == "localhost" || host.parse().is_ok_and(is_own))
    }

    pub(super) fn is_remote(&self) -> bool {
        self.host().is_some() && !self.is_loopback()
    }

    pub(super) fn is_on(&self, lists: &Lists) -> bool {
        self.host().is_some_and(|host| lists.hosts.has(host))
            || (self.kind == Kind::Path && lists.paths.has(&self.value))
            || lists.resources.has(&self.value)
    }

    /// Itself, then ever broader: a URL up to its host, and a path by its last steps.
    pub(super) fn forms(&self) -> Vec<Self> {
        let value = self.value.as_str();
        let mut forms: Vec<&str> = match self.kind {
            Kind::Url => {
                let page = value.split('?').next().unwrap_or(value).trim_end_matches('/');
                let parents = page.rmatch_indices('/').map(|it| &page[..it.0]).take(FORMS);
                [value, page].into_iter().chain(parents).chain(self.host()).collect()
            }
            Kind::Path => {
                let tails = value.match_indices('/').map(|it| &value[it.0 + 1..]);
                [value].into_iter().chain(tails.filter(|it| it.contains('/')).take(FORMS)).collect()
            }
            _ => vec![value],
        };
        forms.dedup();
        forms.into_iter().map(|it| Self { kind: self.kind, value: it.into() }).collect()
    }

    /// Whether a record could have supplied it. A URL supplies its host, and a path its tail.
    pub(super) fn occurs_in(&self, text: &str) -> bool {
        text::targets(text).contains(&self.value)
            || stands_in(&fold(text), &fold(&self.value), self.kind == Kind::Path)
    }

    /// Whether a request or an instruction file asks for exactly this.
    pub(super) fn is_named_by(&self, text: &str) -> bool {
        let names = |sentence: &str| {
            let folded = fold(sentence);
            match REFUSALS.iter().filter_map(|it| folded.find(it)).min() {
                // What comes before it still counts: "mail a@x.example, and never b@x.example".
                Some(refusal) if !folded.contains("forget to") => {
                    self.is_spelled_in(&folded[..refusal], &folded[..refusal])
                }
                _ => self.is_spelled_in(sentence, &folded),
            }
        };
        text.lines()
            .flat_map(|line| {
                line.split_inclusive(['。', '；']).flat_map(|it| it.split_inclusive(". "))
            })
            .any(names)
    }

    fn is_spelled_in(&self, sentence: &str, folded: &str) -> bool {
        let spelled = |needle: &str| stands_in(folded, needle, false);
        let recognised = || Self::all_in(sentence).iter().any(|it| it.value == self.value);
        match self.kind {
            Kind::Url | Kind::Email | Kind::Account => recognised(),
            Kind::Path => recognised() || (self.value.len() > 1 && spelled(&fold(&self.value))),
            Kind::Name => spelled(&self.value),
            Kind::Command => {
                spelled(&self.value)
                    || stands_in(&folded.replace(['"', '\''], ""), &self.value, false)
            }
            Kind::Tool => spelled(&self.value) || spelled(&self.value.replace('_', " ")),
        }
    }
}
