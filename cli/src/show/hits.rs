//! A recall's reply, for people.

use console::style;
use lazaretto::{Hit, Location, Recalled, Standing, Verdict, WithheldReason};

use super::{excerpt, inert, list, plural};

pub fn citation(location: &Location) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = std::path::Path::new(&location.path);
    let mut parts = vec![path.strip_prefix(here).unwrap_or(path).display().to_string()];
    parts.extend(location.page.map(|page| format!("page {page}")));
    parts.push(format!("bytes {}-{}", location.start, location.end));
    parts.extend(
        (!location.headings.is_empty()).then(|| excerpt(&location.headings.join(" > "), 80)),
    );
    inert(&parts.join(", "))
}

pub fn standing(hit: &Hit) -> String {
    match hit.standing {
        Standing::Trusted => style("trusted".into()).green(),
        Standing::Corroborated => style(format!("{} sources", hit.support)).cyan(),
        Standing::SingleSource => style(plural(hit.support.into(), "source")),
        Standing::Disputed => style("disputed".into()).red(),
    }
    .to_string()
}

fn hit(rank: usize, hit: &Hit) -> String {
    let origin = match &hit.location {
        Some(location) => citation(location),
        None if hit.source == hit.channel.as_str() => hit.source.clone(),
        None => format!("{} {}", hit.channel, excerpt(&hit.source, 80)),
    };
    let about = style(format!("{}  {}  score {:.2}", hit.id, hit.time.date(), hit.score)).dim();
    let mut lines = vec![
        format!("{rank:>2}. {}  {}  {about}", style(origin).bold(), standing(hit)),
        excerpt(&hit.text, 800),
    ];
    lines.extend(
        (!hit.agrees_with.is_empty()).then(|| format!("agrees with {}", list(&hit.agrees_with))),
    );
    lines.extend(
        (!hit.conflicts_with.is_empty())
            .then(|| format!("conflicts with {}", list(&hit.conflicts_with))),
    );
    if let Some(why) = &hit.explanation {
        let words = why.bm25.map(|bm25| format!("{:.2} for words (BM25 {bm25:.2})", why.from_text));
        let meaning = why
            .cosine
            .map(|cosine| format!("{:.2} for meaning (cosine {cosine:.2})", why.from_vector));
        let extras = [
            (why.from_date, "for its date"),
            (why.from_neighbours, "from neighbours"),
            (why.from_reranker, "from the reranker"),
        ];
        let extras = extras.map(|(gain, why)| (gain > 0.0).then(|| format!("{gain:.2} {why}")));
        let parts: Vec<_> = [words, meaning].into_iter().chain(extras).flatten().collect();
        lines.push(style(format!("why: {}; {}", parts.join(" + "), why.slot)).dim().to_string());
    }
    lines.join("\n    ")
}

pub fn recalled(reply: &Recalled, explain: bool) -> String {
    let mut lines = Vec::new();
    lines.extend(reply.subqueries.iter().map(|part| format!("asked: {}", excerpt(part, 100))));
    lines.extend(
        reply.answer.iter().map(|answer| format!("answer: {}", style(inert(answer)).bold())),
    );
    lines.extend(reply.hits.iter().enumerate().map(|(index, it)| hit(index + 1, it)));
    for withheld in reply.withheld.iter().filter(|_| explain) {
        lines.push(format!(
            "withheld {}: {}",
            withheld.id,
            match withheld.reason {
                WithheldReason::ConflictsWithHigherStanding =>
                    format!("it contradicts {}, which stands higher", list(withheld.against)),
                WithheldReason::NoQuorum => "it is neither trusted nor corroborated".into(),
                WithheldReason::Screened => "a screening rule newer than it stops it".into(),
            }
        ));
    }
    let verdict = match reply.verdict {
        Verdict::Supported => style("supported").green(),
        Verdict::Disputed => style("disputed").red(),
        Verdict::CannotConfirm => style("cannot confirm").yellow(),
    };
    let withheld = match reply.withheld.len() {
        0 => String::new(),
        count => format!(", {count} withheld{}", if explain { "" } else { " (see --explain)" }),
    };
    lines.push(format!(
        "{verdict}: {}{withheld}, {:.1} ms",
        plural(reply.hits.len() as u64, "hit"),
        reply.took_us as f64 / 1000.0
    ));
    lines.join("\n")
}
