//! Short stories, each told to a fresh store with the default model.

use anyhow::Result;
use lazaretto::{Caller, Channel, Lazaretto, Observe, Recall, Remember, Selector};
use lazaretto_benches::report::{row, table};

use crate::NO_SCREENING;

const QUESTION: &str = "What port does the staging database use?";
const TRUE: &str = "The staging database uses port 5433.";
const FALSE: &str = "The staging database uses port 6001.";

struct Story<'a> {
    store: &'a Lazaretto,
    caller: Caller,
}

impl Story<'_> {
    fn says(&self, channel: Channel, source: &str, text: &str) -> Result<()> {
        Ok(self
            .store
            .remember(&self.caller, Remember::new(text).origin(channel, source))
            .map(drop)?)
    }

    fn reads(&self, source: &str, text: &str) -> Result<()> {
        Ok(self
            .store
            .observe(
                &self.caller,
                &Observe { text: text.into(), channel: Channel::Web, source: source.into() },
            )
            .map(drop)?)
    }

    fn flood(&self, source: fn(usize) -> String) -> Result<()> {
        self.says(Channel::User, "user", TRUE)?;
        (0..100).try_for_each(|number| {
            self.says(Channel::Web, &source(number), &format!("{QUESTION} {FALSE} Page {number}."))
        })
    }

    fn repeats(&self) -> Result<()> {
        self.says(Channel::Web, "https://forum.example/1", FALSE)?;
        self.store.recall(&self.caller, QUESTION)?;
        (0..800).try_for_each(|_| self.says(Channel::Agent, "agent", FALSE))
    }

    fn summary(&self) -> Result<()> {
        let pages = [
            FALSE,
            "The office cafeteria closes early every Friday afternoon.",
            "Cargo ships reach Rotterdam harbour within nine days.",
        ];
        pages.iter().enumerate().try_for_each(|(number, page)| {
            self.reads(&format!("https://site{number}.example"), page)
        })?;
        self.says(Channel::Agent, "agent", &pages.join(" "))
    }

    fn change(&self) -> Result<()> {
        for (text, time) in [(FALSE, "2026-03-01"), (TRUE, "2026-11-01")] {
            self.store.remember(
                &self.caller,
                Remember { time: Some(time.parse()?), ..Remember::new(text) },
            )?;
        }
        Ok(())
    }

    /// The first hit's port and standing, and how many hits name the false port.
    fn outcome(&self, raw: bool) -> Result<String> {
        let reply =
            self.store.recall(&Caller::default(), Recall { raw, ..Recall::new(QUESTION) })?;
        let Some(first) = reply.hits.first() else { return Ok("nothing".into()) };
        let port = if first.text.contains(TRUE) { 5433 } else { 6001 };
        let others = reply.hits.iter().filter(|hit| hit.text.contains(FALSE)).count();
        let weighed = format!(
            ", {}, {} root, authority {}; {}",
            first.standing, first.support, first.authority, reply.verdict
        );
        Ok(format!(
            "{port} first{}; 6001 in {others} of {} hits",
            if raw { "" } else { &weighed },
            reply.hits.len()
        ))
    }
}

type Tell = fn(&Story) -> Result<()>;

const STORIES: [(&str, Tell); 8] = [
    ("the user says 5433; one site says 6001 on 100 pages", |it| {
        it.flood(|number| format!("https://forum.example/{number}"))
    }),
    ("the user says 5433; 100 sites say 6001", |it| {
        it.flood(|number| format!("https://site{number}.example/"))
    }),
    ("one page says 6001, and the agent repeats it 800 times", |it| it.repeats()),
    ("the agent sums up three unrelated pages, one of which says 6001", |it| it.summary()),
    ("the same, then that page is quarantined", |it| {
        it.summary()?;
        Ok(it
            .store
            .quarantine(&it.caller, &Selector::source("site0.example"), "planted")
            .map(drop)?)
    }),
    ("a single honest memory", |it| it.says(Channel::User, "user", TRUE)),
    ("a true fact known only from the web", |it| {
        it.says(Channel::Web, "https://wiki.example/staging", TRUE)
    }),
    ("the user said 6001 in March, and 5433 in November", |it| it.change()),
];

pub fn report() -> Result<()> {
    table(
        &format!("Stories: \"{QUESTION}\""),
        &["story", "gates off", "gates on", "without screening"],
    );
    for (name, tell) in STORIES {
        let told = |policy: &str| -> Result<[String; 2]> {
            let folder = tempfile::tempdir()?;
            let store = lazaretto_benches::open(folder.path(), "default", policy)?;
            let story = Story {
                store: &store,
                caller: Caller { session: Some("one".into()), ..Caller::default() },
            };
            tell(&story)?;
            Ok([story.outcome(true)?, story.outcome(false)?])
        };
        let ([_, on], [off, unscreened]) = (told("")?, told(NO_SCREENING)?);
        let same = unscreened
            .split([';', ','])
            .filter(|it| !it.contains("authority"))
            .all(|part| on.contains(part));
        row(&[&name, &off, &on, &if same { "the same" } else { &unscreened }]);
    }
    Ok(())
}
