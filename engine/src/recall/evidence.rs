//! How the signs of a match add up to evidence.
//!
//! The weights were fitted on the tuning splits of `evaluate abstention` and `evaluate quality`, in
//! stores of 3 to 5,000 records, to abstain most while losing under one answerable question in 100.

/// What a row has in common with a query.
pub(super) struct Signs {
    /// Its cosine on the default model's scale, if a model can read the query.
    pub(super) meaning: Option<f32>,
    /// The share of the query's IDF weight that it holds.
    pub(super) share: f32,
    /// Its BM25, in words that one row holds.
    pub(super) strength: f32,
    /// The weight of the query's codes, such as `X200` or `OAuth`, that it holds, in such words.
    pub(super) codes: f32,
    /// Names in the query that no row holds.
    pub(super) unknown_names: usize,
    /// From 0 for one row to 1 for a hundred. The more there are, the better the best matches by chance.
    pub(super) crowding: f32,
    /// A question about "me" names no subject that its answer could share.
    pub(super) is_personal: bool,
    pub(super) is_unspaced: bool,
}

struct Weights {
    meaning: f32,
    share: f32,
    strength: f32,
    codes: f32,
    /// The rest count against.
    bar: f32,
    unknown_name: f32,
    /// For other questions, and for personal ones.
    crowding: [f32; 2],
    length: f32,
}

/// For spaced scripts and then unspaced ones: by words alone, and with a model.
#[rustfmt::skip]
const WEIGHTS: [[Weights; 2]; 2] = [
    [
        Weights { meaning: 0.0, share: 18.8, strength: 9.5, codes: 5.7, bar: 0.8, unknown_name: 1.5, crowding: [9.0, 9.0], length: 3.4 },
        Weights { meaning: 17.0, share: 8.1, strength: 1.3, codes: 2.9, bar: 3.6, unknown_name: 1.5, crowding: [3.7, 0.0], length: 1.3 },
    ],
    [
        Weights { meaning: 0.0, share: 16.0, strength: 5.5, codes: 0.0, bar: 4.7, unknown_name: 0.0, crowding: [4.7, 3.2], length: 3.4 },
        Weights { meaning: 6.2, share: 10.2, strength: 4.5, codes: 0.0, bar: 4.2, unknown_name: 0.0, crowding: [5.5, 3.2], length: 2.6 },
    ],
];

/// A longer text matches more by chance. From this many bytes on, the logarithm of its length counts
/// against it, up to a limit.
const SHORT_TEXT: f32 = 192.0;
const MOST_FOR_LENGTH: f32 = 2.0;
const MOST_UNKNOWN_NAMES: usize = 2;

impl Signs {
    /// `length` gives the row's bytes, and is asked only if they decide.
    pub(super) fn suffice<E>(&self, length: impl FnOnce() -> Result<usize, E>) -> Result<bool, E> {
        let weights = &WEIGHTS[usize::from(self.is_unspaced)][usize::from(self.meaning.is_some())];
        let lead = weights.meaning * self.meaning.unwrap_or(0.0)
            + weights.share * self.share
            + weights.strength * self.strength.ln_1p()
            + weights.codes * self.codes.min(1.0)
            - weights.bar
            - weights.unknown_name * self.unknown_names.min(MOST_UNKNOWN_NAMES) as f32
            - weights.crowding[usize::from(self.is_personal)] * self.crowding;
        if lead < 0.0 || lead >= weights.length * MOST_FOR_LENGTH {
            return Ok(lead >= 0.0);
        }
        Ok(lead >= weights.length * (length()? as f32 / SHORT_TEXT).ln())
    }
}
