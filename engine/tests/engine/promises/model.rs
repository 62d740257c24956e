//! The design's rules, written as plainly as possible: no index, no cache, everything recomputed.

use std::collections::BTreeSet;

use lazaretto::{BatchId, Caller, HoldId, RecordId, Scope, Selector};

#[derive(Clone, Debug)]
pub struct Memory {
    pub id: RecordId,
    pub text: String,
    pub writer: Caller,
    pub scope: Scope,
    pub source: String,
    pub batch: Option<BatchId>,
    pub authority: u8,
    pub key: Option<String>,
    pub reference: Option<String>,
    pub parents: Vec<RecordId>,
    pub replaces: Vec<RecordId>,
    /// Once forgotten: whether it was held then.
    pub forgotten: Option<bool>,
}

struct Hold {
    id: HoldId,
    by: Caller,
    /// A lone source or batch also covers later writes. Any other selector is fixed when it is made.
    standing: Option<Selector>,
    ids: BTreeSet<RecordId>,
}

#[derive(Default)]
pub struct Model {
    pub memories: Vec<Memory>,
    holds: Vec<Hold>,
}

impl Memory {
    fn audience(&self) -> (&str, Scope, [Option<&str>; 3]) {
        let Caller { user, project, session, .. } = &self.writer;
        let [user, project, session] = [user, project, session].map(Option::as_deref);
        (
            self.writer.tenant_name(),
            self.scope,
            match self.scope {
                Scope::Session => [user, project, session],
                Scope::Project => [user, project, None],
                Scope::User => [user, None, None],
                Scope::Tenant => [None, project, None],
            },
        )
    }

    pub fn is_in_scope_of(&self, caller: &Caller) -> bool {
        let writer = &self.writer;
        writer.tenant_name() == caller.tenant_name()
            && match self.scope {
                Scope::Session => {
                    (&writer.user, &writer.project, &writer.session)
                        == (&caller.user, &caller.project, &caller.session)
                }
                Scope::Project => {
                    (&writer.user, &writer.project) == (&caller.user, &caller.project)
                }
                Scope::User => writer.user == caller.user,
                Scope::Tenant => writer.project.is_none() || writer.project == caller.project,
            }
    }

    pub fn is_reached_by(&self, reviewer: &Caller) -> bool {
        self.writer.tenant_name() == reviewer.tenant_name()
            && (reviewer.user.is_none() || reviewer.user == self.writer.user)
            && (reviewer.project.is_none() || reviewer.project == self.writer.project)
    }

    fn is_picked(&self, by: &Caller, selector: &Selector) -> bool {
        let host = self.source.trim_start_matches("https://").split('/').next().unwrap();
        let is_from = |source: &String| {
            *source == self.source
                || (source.contains('.') && format!(".{host}").ends_with(&format!(".{source}")))
        };
        let tests = [
            selector.source.as_ref().map(is_from),
            selector.batch.map(|batch| Some(batch) == self.batch),
            selector.written_in.as_ref().map(|it| Some(it) == self.writer.session.as_ref()),
            selector.matching.as_ref().map(|it| self.text.contains(it)),
            selector.subject.as_ref().map(|it| Some(it) == self.writer.user.as_ref()),
        ];
        let passes =
            tests.iter().any(Option::is_some) && tests.iter().flatten().all(|&passed| passed);
        self.is_reached_by(by) && (passes || selector.ids.contains(&self.id))
    }
}

impl Model {
    pub fn get(&self, id: RecordId) -> &Memory {
        &self.memories[self.memories.binary_search_by_key(&id, |it| it.id).unwrap()]
    }

    pub fn stored(&self) -> impl Iterator<Item = &Memory> {
        self.memories.iter().filter(|it| it.forgotten.is_none())
    }

    pub fn hold_ids(&self) -> Vec<(HoldId, Caller)> {
        self.holds.iter().map(|hold| (hold.id, hold.by.clone())).collect()
    }

    /// The stored records that pass, and their descendants.
    fn closure(&self, passes: impl Fn(&Memory) -> bool) -> BTreeSet<RecordId> {
        let mut found = BTreeSet::new();
        for it in self.stored() {
            if passes(it) || it.parents.iter().any(|parent| found.contains(parent)) {
                found.insert(it.id);
            }
        }
        found
    }

    /// Direct and derived.
    pub fn count(&self, by: &Caller, selector: &Selector) -> (u64, u64) {
        let direct = self.stored().filter(|it| it.is_picked(by, selector)).count();
        (direct as u64, (self.closure(|it| it.is_picked(by, selector)).len() - direct) as u64)
    }

    pub fn held(&self) -> BTreeSet<RecordId> {
        let covers = |hold: &Hold, it: &Memory| {
            hold.ids.contains(&it.id)
                || hold.standing.as_ref().is_some_and(|selector| it.is_picked(&hold.by, selector))
        };
        self.closure(|it| self.holds.iter().any(|hold| covers(hold, it)))
    }

    pub fn in_use(&self) -> Vec<&Memory> {
        let (held, mut superseded) = (self.held(), BTreeSet::<RecordId>::new());
        for it in self.memories.iter().rev() {
            if superseded.contains(&it.id) || !it.forgotten.unwrap_or(held.contains(&it.id)) {
                superseded.extend(&it.replaces);
            }
        }
        self.stored().filter(|it| !held.contains(&it.id) && !superseded.contains(&it.id)).collect()
    }

    /// `new.replaces` holds what its writer asked to replace.
    pub fn write(&mut self, mut new: Memory) {
        new.authority = new
            .parents
            .iter()
            .map(|&parent| self.get(parent).authority)
            .fold(new.authority, u8::min);
        let replaces = |old: &&Memory| {
            let named = new.replaces.contains(&old.id)
                || (new.key.is_some() && new.key == old.key)
                || (new.reference.is_some() && new.reference == old.reference);
            named
                && new.audience() == old.audience()
                && new.authority >= old.authority
                && (new.authority >= 80 || new.source == old.source)
        };
        new.replaces = self.memories.iter().filter(replaces).map(|old| old.id).collect();
        self.memories.push(new);
    }

    pub fn quarantine(&mut self, id: HoldId, by: &Caller, selector: &Selector) {
        let standing = [
            Selector { source: selector.source.clone(), ..Selector::default() },
            Selector { batch: selector.batch, ..Selector::default() },
        ]
        .contains(selector);
        let ids = self.stored().filter(|it| it.is_picked(by, selector)).map(|it| it.id).collect();
        self.holds.push(Hold {
            id,
            by: by.clone(),
            standing: standing.then(|| selector.clone()),
            ids,
        });
    }

    pub fn restore(&mut self, id: HoldId) {
        self.holds.retain(|hold| hold.id != id);
    }

    pub fn forget(&mut self, by: &Caller, selector: &Selector) {
        let (gone, held) = (self.closure(|it| it.is_picked(by, selector)), self.held());
        for it in self.memories.iter_mut().filter(|it| gone.contains(&it.id)) {
            it.forgotten = Some(held.contains(&it.id));
        }
    }
}
