//! A tenant's holds on sources and batches.

use foldhash::HashMap;

use crate::model::HoldId;
use crate::schema::Origin;
use crate::schema::tables::LabelHold;

#[derive(Default)]
pub(crate) struct LabelHolds(HashMap<String, Vec<LabelHold>>);

impl FromIterator<LabelHold> for LabelHolds {
    fn from_iter<I: IntoIterator<Item = LabelHold>>(holds: I) -> Self {
        let mut by_value: HashMap<_, Vec<_>> = HashMap::default();
        for hold in holds {
            by_value.entry(hold.label.value.clone()).or_default().push(hold);
        }
        Self(by_value)
    }
}

impl LabelHolds {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &LabelHold> {
        self.0.values().flatten()
    }

    /// The holds that cover a record with these origins, ascending.
    pub(crate) fn covering(&self, origins: impl Iterator<Item = Origin>) -> Vec<HoldId> {
        let mut found = Vec::new();
        for origin in origins.take_while(|_| !self.is_empty()) {
            for label in origin.labels() {
                let named = label.covering_values().filter_map(|value| self.0.get(value)).flatten();
                let covers = |hold: &&LabelHold| {
                    hold.label.kind == label.kind && hold.reach.includes_origin(&origin)
                };
                found.extend(named.filter(covers).map(|hold| hold.id));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
