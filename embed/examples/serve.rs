//! Answers requests on standard input, one JSON value a line, so that a script can time and check
//! a model beside its peers: `serve MODEL`, or `serve MODEL --entailment`.

use std::error::Error;
use std::time::Instant;
use std::{env, io};

use lazaretto_embed::{Embedder, Entailment, LocalModel, Role};
use serde::Deserialize;
use serde_json::{Value, json};

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    /// The token ids of each text.
    Tokens(Vec<String>),
    /// The vectors of the texts, end to end.
    Embed(Vec<String>),
    /// The seconds that embedding the texts takes.
    Time(Vec<String>),
}

fn main() -> Outcome<()> {
    let spec = env::args().nth(1).unwrap_or_else(|| "default".into());
    if env::args().any(|argument| argument == "--entailment") {
        let model = Entailment::load(&spec, &|_| ())?;
        serve(|line| judge(&model, line))
    } else {
        let model = LocalModel::load(&spec.parse()?, &|_| ())?;
        serve(|line| embed(&model, line))
    }
}

fn serve(answer: impl Fn(&str) -> Outcome<Value>) -> Outcome<()> {
    for line in io::stdin().lines() {
        println!("{}", answer(&line?)?);
    }
    Ok(())
}

fn embed(model: &LocalModel, line: &str) -> Outcome<Value> {
    let request = serde_json::from_str(line)?;
    let (Request::Tokens(texts) | Request::Embed(texts) | Request::Time(texts)) = &request;
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    Ok(match request {
        Request::Tokens(_) => {
            let ids = texts.iter().map(|text| model.token_ids(text, Role::Passage));
            json!(ids.collect::<Result<Vec<_>, _>>()?)
        }
        Request::Embed(_) => json!(model.embed(&texts, Role::Passage)?),
        Request::Time(_) => {
            let start = Instant::now();
            model.embed(&texts, Role::Passage)?;
            json!(start.elapsed().as_secs_f64())
        }
    })
}

/// Takes a list of pairs.
fn judge(model: &Entailment, line: &str) -> Outcome<Value> {
    let pairs: Vec<[String; 2]> = serde_json::from_str(line)?;
    let pairs: Vec<_> = pairs.iter().map(|[a, b]| (a.as_str(), b.as_str())).collect();
    Ok(model
        .judge(&pairs)?
        .iter()
        .map(|it| json!([it.entails, it.neutral, it.contradicts]))
        .collect())
}
