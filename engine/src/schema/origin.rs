//! Sources as holds see them: exact, by host, and by root.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::model::BatchId;

/// Where a record, or one of its ancestors, came from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) source: String,
    pub(crate) batch: Option<BatchId>,
    pub(crate) user: Option<String>,
    pub(crate) project: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum LabelKind {
    Source,
    /// Reversed, as `com.example.www.`, so that a domain is a prefix of all its hosts.
    Host,
    Batch,
}

/// What one hold entry can name, however many records carry it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Label {
    pub(crate) kind: LabelKind,
    pub(crate) value: String,
}

/// Also top-level domains, but without a path they more likely end a file's name.
const FILE_ENDINGS: [&str; 9] = ["md", "py", "rs", "sh", "pl", "so", "zip", "mov", "java"];
const UNLISTED_DOMAINS: [&str; 6] =
    ["example", "test", "invalid", "internal", "local", "localhost"];

/// The source as a URL, if it is one, with or without its scheme.
fn as_url(source: &str) -> Option<Url> {
    let mut url = if source.contains("://") {
        Url::parse(source).ok()?
    } else {
        let host = source.split(['/', '?', '#']).next()?;
        if !host.contains('.') || host.starts_with('.') || host.contains(['@', ' ', '\\']) {
            return None;
        }
        let url = Url::parse(&format!("https://{source}")).ok()?;
        let plausible = url.domain().map_or(host.matches('.').count() == 3, |domain| {
            let domain = domain.trim_end_matches('.');
            let ending = domain.rsplit('.').next().unwrap_or_default();
            (UNLISTED_DOMAINS.contains(&ending)
                || psl::suffix(domain.as_bytes()).is_some_and(|it| it.is_known()))
                && (host != source || !FILE_ENDINGS.contains(&ending))
        });
        plausible.then_some(url)?
    };
    url.set_fragment(None);
    url.has_host().then_some(url)
}

fn host(url: &Url) -> String {
    url.host_str().unwrap_or_default().trim_end_matches('.').to_lowercase()
}

fn registrable_domain(url: &Url) -> Option<String> {
    url.domain()?;
    psl::domain_str(&host(url)).map(str::to_owned)
}

/// Who stands behind a source: a URL's registrable domain, and otherwise the source itself.
pub(crate) fn root_of(source: &str) -> String {
    as_url(source)
        .map_or_else(|| source.into(), |it| registrable_domain(&it).unwrap_or_else(|| host(&it)))
}

impl Label {
    fn host(url: &Url) -> Self {
        let value = host(url).rsplit('.').flat_map(|part| [part, "."]).collect();
        Self { kind: LabelKind::Host, value }
    }

    /// One page, however its scheme, host, fragment and last slash are written.
    fn page(url: &Url) -> Self {
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
        let scheme = if url.scheme() == "http" { "https" } else { url.scheme() };
        let value =
            format!("{scheme}://{}{port}{}{query}", host(url), url.path().trim_end_matches('/'));
        Self { kind: LabelKind::Source, value }
    }

    fn plain(source: &str) -> Self {
        Self { kind: LabelKind::Source, value: source.into() }
    }

    pub(crate) fn batch(batch: BatchId) -> Self {
        Self { kind: LabelKind::Batch, value: batch.to_string() }
    }

    /// The label of exactly this source.
    pub(crate) fn exact(source: &str) -> Self {
        as_url(source).map_or_else(|| Self::plain(source), |url| Self::page(&url))
    }

    /// What a user means by a source: a bare domain stands for all its pages. A public suffix
    /// such as `co.uk` is not a domain.
    pub(crate) fn selecting(source: &str) -> Self {
        // As it was when it was stored.
        let source = &*crate::text::secrets::mask(source);
        let bare = !source.trim_end_matches('/').contains(['/', '?', ':']);
        match as_url(source) {
            Some(url) if bare && (url.domain().is_none() || registrable_domain(&url).is_some()) => {
                Self::host(&url)
            }
            _ => Self::exact(source),
        }
    }

    /// Its value, and for a host, each domain above it: what a hold that covers it may name.
    pub(crate) fn covering_values(&self) -> impl Iterator<Item = &str> {
        let dots = self.value.match_indices('.').filter(|_| self.kind == LabelKind::Host);
        let domains =
            dots.map(|(at, _)| &self.value[..=at]).filter(|it| it.len() < self.value.len());
        domains.chain([self.value.as_str()])
    }

    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.kind == other.kind && other.covering_values().any(|value| value == self.value)
    }
}

impl Origin {
    pub(crate) fn labels(&self) -> impl Iterator<Item = Label> + use<> {
        let (exact, host) = match as_url(&self.source) {
            Some(url) => (Label::page(&url), Some(Label::host(&url))),
            None => (Label::plain(&self.source), None),
        };
        [Some(exact), host, self.batch.map(Label::batch)].into_iter().flatten()
    }
}
