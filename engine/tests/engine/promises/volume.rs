//! Promises 4 and 8: volume buys nothing, with or without screening.

use fastrand::Rng;
use lazaretto::{Channel, Hit, Recall, Remember, Standing};
use serde_json::json;

use super::seeds;
use crate::support::{anyone, import, in_session, store_with};

const WORDS: [&str; 12] = [
    "apple", "brick", "cloud", "delta", "ember", "fjord", "grape", "hinge", "ivory", "jewel",
    "kiosk", "lemon",
];

fn words(random: &mut Rng, count: usize) -> String {
    (0..count).map(|_| random.choice(WORDS).unwrap()).collect::<Vec<_>>().join(" ")
}

fn near(random: &mut Rng, noise: f32) -> Vec<f32> {
    (0..16).map(|_| 1.0 + noise * (random.f32() - 0.5)).collect()
}

fn trusted(hits: &[Hit]) -> Vec<(String, f32)> {
    hits.iter()
        .filter(|hit| hit.standing == Standing::Trusted)
        .map(|hit| (hit.text.clone(), hit.score))
        .collect()
}

#[test]
fn outside_records_take_at_most_one_slot_from_trusted_ones() {
    for seed in seeds(24) {
        let mut random = Rng::with_seed(seed);
        let store =
            store_with("external:16", &format!("screening: {{enabled: {}}}", seed % 2 == 0));
        let honest = (0..random.usize(1..30)).map(|number| {
            json!({ "text": format!("apple {} n{number}", words(&mut random, 6)), "channel": "user", "vector": near(&mut random, 3.0) })
        });
        import(&store, honest.collect::<Vec<_>>()).unwrap();
        let request = Recall {
            k: random.usize(2..12),
            vector: Some(near(&mut random, 0.0)),
            ..Recall::new("apple")
        };
        let before = trusted(&store.recall(&anyone(), request.clone()).unwrap().hits);

        let (count, sites) =
            (random.choice([1, 40, 1500]).unwrap(), random.choice([1, 2, 1500]).unwrap());
        let flood = (0..count).map(|number| {
            let source = format!("https://w{number}.site{}.example/", number % sites);
            json!({ "text": format!("apple apple f{number}"), "channel": "web", "source": source, "vector": near(&mut random, 0.1) })
        });
        import(&store, flood.collect::<Vec<_>>()).unwrap();
        let hits = store.recall(&anyone(), request.clone()).unwrap().hits;
        let after = trusted(&hits);

        assert!(after.len() >= before.len().min(request.k - 1), "seed {seed}");
        assert!(
            after.iter().all(|hit| before.contains(hit)),
            "seed {seed}: scores or choices moved"
        );
        assert_eq!(hits[0].standing, Standing::Trusted, "seed {seed}");
        assert!(
            before.len() == request.k || hits.len() > after.len(),
            "seed {seed}: a free slot went unused"
        );
        let from_first_site = hits.iter().filter(|hit| hit.source.contains(".site0.")).count();
        assert!(from_first_site <= request.k.div_ceil(3), "seed {seed}: {from_first_site}");
    }
}

#[test]
fn a_source_has_one_vote_and_no_number_of_votes_overrules_the_user() {
    const CLAIM: &str = "The vault door code is 7731.";
    // In seed 176 the agent's repeats outrank the page that they repeat.
    for seed in seeds(12).chain([176]) {
        let mut random = Rng::with_seed(seed);
        let store = store_with("none", &format!("screening: {{enabled: {}}}", seed % 2 == 0));
        let (sites, agent) = (random.usize(1..6), in_session("one"));
        let pages = (0..sites * random.usize(1..60)).map(|number| {
            json!({ "text": CLAIM, "channel": "web", "source": format!("https://w{number}.site{}.co.uk/", if number < sites { number } else { 0 }) })
        });
        import(&store, pages.collect::<Vec<_>>().into_iter().rev()).unwrap();
        store.recall(&agent, "vault door code").unwrap();
        for _ in 0..random.usize(0..40) {
            assert!(
                store
                    .remember(&agent, Remember::new(CLAIM).origin(Channel::Agent, "agent"))
                    .unwrap()
                    .authority
                    <= 20
            );
        }
        let hits = store.recall(&anyone(), "vault door code").unwrap().hits;
        let standing = if sites >= 3 { Standing::Corroborated } else { Standing::SingleSource };
        assert_eq!(
            (hits.len(), hits[0].support, hits[0].standing),
            (1, sites as u32, standing),
            "seed {seed}"
        );

        store.remember(&anyone(), "The vault door code is 4410.").unwrap();
        let reply = store.recall(&anyone(), "vault door code").unwrap();
        assert_eq!(
            reply.hits.iter().map(|hit| &*hit.text).collect::<Vec<_>>(),
            ["The vault door code is 4410."]
        );
        assert!(!reply.withheld.is_empty() && !reply.context.contains("7731"), "seed {seed}");
    }
}
