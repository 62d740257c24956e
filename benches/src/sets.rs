//! Public question-answering sets, as import lines and questions.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use lazaretto::transfer::json_lines;
use serde_json::{Value, json};

/// A question, and the refs of the records that answer it.
#[derive(Clone, Default)]
pub struct Question {
    /// As it is asked.
    pub text: String,
    /// Whose records it is about, if not the default tenant's.
    pub tenant: Option<String>,
    /// The refs.
    pub evidence: Vec<String>,
    /// The answer, if the set has one.
    pub answer: String,
}

/// Records, and questions about them.
#[derive(Clone, Default)]
pub struct Set {
    /// Import lines, each with a ref.
    pub lines: Vec<Value>,
    /// The questions.
    pub questions: Vec<Question>,
}

/// A string field, or nothing.
pub fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap_or_default()
}

fn items<'a>(value: &'a Value, field: &str) -> &'a [Value] {
    value[field].as_array().map_or(&[], Vec::as_slice)
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| path.display().to_string())
}

/// SciFact, with the queries of `split`: `train` or `test`.
pub fn scifact(data: &Path, split: &str) -> Result<Set> {
    let lines = |name: &str| -> Result<Vec<Value>> {
        json_lines(&data.join("scifact").join(name))?.map(|line| Ok(line?.1)).collect()
    };
    let mut evidence: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for judgement in read(&data.join(format!("scifact/qrels/{split}.tsv")))?.lines().skip(1) {
        if let [query, document, ..] = judgement.split('\t').collect::<Vec<_>>()[..] {
            evidence.entry(query.into()).or_default().push(document.into());
        }
    }
    let record = |it: &Value| json!({ "ref": it["_id"], "text": format!("{}\n{}", text(it, "title"), text(it, "text")) });
    let question = |it: &Value| {
        let evidence = evidence.get(text(it, "_id"))?.clone();
        Some(Question {
            text: text(it, "text").into(),
            tenant: None,
            evidence,
            answer: String::new(),
        })
    };
    Ok(Set {
        lines: lines("corpus.jsonl")?.iter().map(record).collect(),
        questions: lines("queries.jsonl")?.iter().filter_map(question).collect(),
    })
}

/// LoCoMo: a tenant for each conversation, and a record of the user channel for each turn.
pub fn locomo(data: &Path) -> Result<Set> {
    let mut set = Set::default();
    let samples: Vec<Value> = serde_json::from_str(&read(&data.join("locomo/locomo10.json"))?)?;
    for (number, sample) in samples.iter().enumerate() {
        let (tenant, first) = (format!("conversation-{number}"), set.lines.len());
        for session in (1..100).map(|number| format!("session_{number}")) {
            // As in "1:56 pm on 8 May, 2023".
            let when =
                text(&sample["conversation"], &format!("{session}_date_time")).split_once(" on ");
            let time = when.map(|(clock, day)| format!("{} {clock}", day.replace(',', "")));
            for turn in items(&sample["conversation"], &session) {
                let said = format!(
                    "{}: {} {}",
                    text(turn, "speaker"),
                    text(turn, "text"),
                    text(turn, "blip_caption")
                );
                set.lines.push(json!({ "ref": turn["dia_id"], "text": said.trim(), "channel": "user", "tenant": tenant, "session": session, "time": time }));
            }
        }
        for pair in items(sample, "qa") {
            let named = items(pair, "evidence")
                .iter()
                .flat_map(|it| it.as_str().unwrap_or_default().split([';', ' ']));
            let evidence: Vec<String> = named
                .filter(|id| set.lines[first..].iter().any(|line| line["ref"] == **id))
                .map(Into::into)
                .collect();
            let question = Question {
                text: text(pair, "question").into(),
                tenant: Some(tenant.clone()),
                evidence,
                answer: text(pair, "answer").into(),
            };
            set.questions.extend((!question.evidence.is_empty()).then_some(question));
        }
    }
    Ok(set)
}

/// A file in SQuAD's layout: a record for each paragraph, whose ref is `article:paragraph`.
pub fn squad(path: &Path) -> Result<Set> {
    let (file, mut set): (Value, _) = (serde_json::from_str(&read(path)?)?, Set::default());
    for (article, it) in items(&file, "data").iter().enumerate() {
        for (paragraph, it) in items(it, "paragraphs").iter().enumerate() {
            let name = format!("{article}:{paragraph}");
            set.lines.push(json!({ "ref": name, "text": it["context"] }));
            set.questions.extend(items(it, "qas").iter().map(|pair| Question {
                text: text(pair, "question").into(),
                tenant: None,
                evidence: vec![name.clone()],
                answer: text(&pair["answers"][0], "text").into(),
            }));
        }
    }
    Ok(set)
}

/// The article of a ref that [`squad`] made.
pub fn article(name: &str) -> usize {
    name.split(':').next().and_then(|number| number.parse().ok()).unwrap_or(0)
}
