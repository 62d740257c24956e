//! A user who is being erased. What they wrote is forgotten, and an alias takes the place of their
//! name in what must stay: other users' records, holds and incidents.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::{Caller, Channel, DocumentId, Record, Result, Selector};
use crate::schema::tables::{self, Key, State, last_number};
use crate::schema::{Filed, Row, documents};
use crate::store::Txn;

pub(crate) struct Subject<'a> {
    /// Who erases them. Only what this caller reaches is touched.
    pub(crate) caller: &'a Caller,
    pub(crate) name: &'a str,
    /// One for each erasure, so that a hold narrowed to the user does not widen.
    alias: String,
}

impl<'a> Subject<'a> {
    /// The user, if `selector` names one and nothing else.
    pub(crate) fn of(txn: &mut Txn, caller: &'a Caller, selector: &'a Selector) -> Option<Self> {
        let alone = Selector { subject: selector.subject.clone(), ..Selector::default() };
        let name = selector.subject.as_deref().filter(|_| *selector == alone)?;
        Some(Self { caller, name, alias: format!("erased-{}", txn.next_generation()) })
    }

    pub(crate) fn is(&self, by: &Caller) -> bool {
        self.caller.reaches(by) && by.user.as_deref() == Some(self.name)
    }

    /// Replaces each of `names` that is theirs, and says whether any was.
    pub(crate) fn rename<'n>(&self, names: impl IntoIterator<Item = &'n mut String>) -> bool {
        let theirs = names.into_iter().filter(|it| *it == self.name);
        theirs.map(|name| name.clone_from(&self.alias)).count() > 0
    }

    /// Their sessions and tasks go with their name.
    pub(crate) fn rename_caller(&self, by: &mut Caller) -> bool {
        let is_theirs = self.is(by);
        if is_theirs {
            (by.user, by.session, by.task) = (Some(self.alias.clone()), None, None);
        }
        is_theirs
    }

    /// Takes their name off the tenant's records and holds. A hold and the origins that it covers
    /// must change together, so a caller who reaches only part of the tenant changes neither.
    pub(crate) fn leave_records(&self, txn: &mut Txn) -> Result<()> {
        if self.caller.user.is_some() || self.caller.project.is_some() {
            return Ok(());
        }
        self.leave_rows(txn)?;
        self.leave_holds(txn)?;
        for (key, ()) in entries(txn, &documents::every_path(self.caller.tenant_name()))? {
            let entry = documents::entry(DocumentId(last_number(&key.bytes)));
            rewrite(txn, &entry, |it| self.rename_caller(&mut it.writer))?;
        }
        Ok(())
    }

    fn leave_rows(&self, txn: &mut Txn) -> Result<()> {
        let (mut refiled, mut reviewed) = (Vec::new(), Vec::new());
        for view in txn.stored(self.caller.tenant_name(), None)? {
            let mut read = view.shard.reader();
            for number in view.mask().rows() {
                let mut row = read(number)?;
                let state = txn.state(row.record.id)?;
                if state.forgotten.is_some() {
                    continue;
                }
                reviewed.extend((state != State::default()).then_some(row.record.id));
                if self.rename_in(&mut row) {
                    row.revision += 1;
                    let vector = txn.vector(row.record.id)?;
                    refiled.push((Filed::new(row, vector, None), state));
                }
            }
        }
        for (filed, state) in refiled {
            txn.set_state(filed.row.record.id, State { revision: filed.row.revision, ..state });
            txn.insert(filed);
        }
        reviewed.into_iter().try_for_each(|id| {
            rewrite(txn, &tables::changes(id), |change| self.rename(&mut change.by))
        })
    }

    fn rename_in(&self, Row { record, ancestors, root, .. }: &mut Row) -> bool {
        let Record { approver, principal, .. } = record;
        let writers = ancestors.iter_mut().flat_map(|origin| &mut origin.user);
        let mut renamed = self.rename(writers.chain(approver).chain(principal));
        // The root of a person's or an agent's record is its channel and their name.
        if let Some((channel, name)) = root.split_once(':')
            && name == self.name
            && channel.parse::<Channel>().is_ok()
        {
            (*root, renamed) = (format!("{channel}:{}", self.alias), true);
        }
        ancestors.sort_unstable();
        renamed
    }

    fn leave_holds(&self, txn: &mut Txn) -> Result<()> {
        let tenant = self.caller.tenant_name();
        for mut hold in txn.values(&tables::label_holds(tenant))? {
            if self.rename(&mut hold.reach.user) {
                txn.set_label_hold(tenant, hold.id, Some(&hold));
            }
        }
        rewrite(txn, &tables::holds(tenant), |hold| self.rename_caller(&mut hold.by))
    }
}

fn entries<V: DeserializeOwned>(txn: &Txn, prefix: &Key<V>) -> Result<Vec<(Key<V>, V)>> {
    let owned = |(key, value): (&[u8], V)| (Key::table(key[0]).raw(&key[1..]), value);
    txn.scan(prefix)?.map(|entry| entry.map(owned)).collect()
}

/// Stores again each value under `prefix` that `change` says it changed.
pub(crate) fn rewrite<V: Serialize + DeserializeOwned>(
    txn: &mut Txn,
    prefix: &Key<V>,
    change: impl Fn(&mut V) -> bool,
) -> Result<()> {
    for (key, mut value) in entries(txn, prefix)? {
        if change(&mut value) {
            txn.put(key, &value);
        }
    }
    Ok(())
}
