//! Resolves a selector to records.

use std::collections::BTreeSet;

use crate::lineage;
use crate::model::limits::{self, NAME, SOURCE};
use crate::model::{Affected, Caller, Error, Expression, Field, Record, RecordId};
use crate::model::{Result, Selector};
use crate::schema::tables::Reach;
use crate::schema::{Class, Label, Row};
use crate::store::{Snapshot, View};
use crate::text;

/// A caller who reaches all of this one's tenant, and has no name.
pub(crate) fn whole_tenant(caller: &Caller) -> Caller {
    Caller { tenant: caller.tenant.clone(), ..Caller::default() }
}

/// Whether a reviewer who calls as `caller` may act on a record, whatever its scope and status.
pub(crate) fn is_reached(caller: &Caller, record: &Record) -> bool {
    record.tenant == caller.tenant_name()
        && Reach::of(caller).includes(record.user.as_deref(), record.project.as_deref())
}

pub(super) fn within_reach(snapshot: &Snapshot, caller: &Caller, id: RecordId) -> Result<Row> {
    let row = snapshot.row(id)?.filter(|row| is_reached(caller, &row.record));
    row.ok_or_else(|| Error::not_found("record", id))
}

/// Those of `ids` that are not forgotten.
pub(crate) fn surviving(
    snapshot: &Snapshot,
    ids: impl IntoIterator<Item = RecordId>,
) -> Result<Vec<RecordId>> {
    let mut found = Vec::new();
    for id in ids {
        found.extend(snapshot.place(id)?.map(|_| id));
    }
    Ok(found)
}

/// The records in `views` that carry a label themselves, and those that only inherit it.
pub(crate) fn labelled(
    views: &[View],
    caller: &Caller,
    label: &Label,
) -> Result<[Vec<RecordId>; 2]> {
    let (reach, mut found) = (Reach::of(caller), [Vec::new(), Vec::new()]);
    for view in views {
        for (rows, ids) in view.labelled(label, &reach)?.iter().zip(&mut found) {
            for row in rows.iter() {
                ids.push(view.shard.cell(row)?.record());
            }
        }
    }
    Ok(found)
}

/// The tenant's stored rows that pass `tests` and that the caller's user and project reach.
pub(crate) fn reached<'a>(
    snapshot: &'a Snapshot,
    caller: &Caller,
    mut tests: Vec<Expression>,
) -> Result<Vec<View<'a>>> {
    tests.extend(caller.user.iter().map(|user| Expression::equals(Field::User, user)));
    tests.extend(caller.project.iter().map(|project| Expression::equals(Field::Project, project)));
    let views = snapshot.stored(caller.tenant_name(), None)?;
    if tests.is_empty() {
        return Ok(views);
    }
    let all = Expression::All(tests);
    views.into_iter().map(|view| view.filtered(&all)).collect()
}

/// What a selector picks, and what derives from that.
pub(super) struct Selection {
    /// Set if the selector names one source or one batch and nothing narrows it but the caller.
    pub(super) label: Option<Label>,
    /// Those that the label does not stand for.
    pub(super) direct: BTreeSet<RecordId>,
    pub(super) derived: BTreeSet<RecordId>,
}

fn check(selector: &Selector) -> Result<()> {
    let Selector { source, written_in, matching, risk, subject, .. } = selector;
    if *selector == Selector::default() {
        return Err(Error::invalid(
            "selector",
            "name ids, a source, a batch, a session, a text, a risk tag or a subject",
        ));
    }
    for (field, name, limit) in [
        ("source", source, SOURCE),
        ("written_in", written_in, NAME),
        ("risk", risk, NAME),
        ("subject", subject, NAME),
    ] {
        name.iter().try_for_each(|name| limits::check_name(field, name, limit))?;
    }
    matching
        .iter()
        .try_for_each(|it| limits::check_text("matching", &text::fold(it), limits::QUERY))
}

impl Selection {
    /// With `by_label`, a lone source or batch is kept as a label, which costs nothing to resolve.
    pub(super) fn new(
        snapshot: &Snapshot,
        caller: &Caller,
        selector: &Selector,
        by_label: bool,
    ) -> Result<Self> {
        check(selector)?;
        let mut direct = BTreeSet::new();
        for &id in &selector.ids {
            direct.insert(within_reach(snapshot, caller, id)?.record.id);
        }
        let Selector { source, batch, written_in, matching, risk, subject, .. } = selector;
        let batch_name = batch.map(|batch| batch.to_string());
        let fields = [
            (Field::Source, source),
            (Field::Batch, &batch_name),
            (Field::Session, written_in),
            (Field::Risk, risk),
            (Field::User, subject),
        ];
        let tests: Vec<_> = fields
            .iter()
            .filter_map(|(field, value)| Some(Expression::equals(*field, value.as_ref()?)))
            .collect();
        let label = source.as_deref().map(Label::selecting).or(batch.map(Label::batch));
        let lone_label = label.filter(|_| tests.len() == 1 && matching.is_none());
        let mut inheriting = BTreeSet::new();
        match &lone_label {
            Some(_) if by_label => {}
            // An ancestor that was an observation may have expired, so go by label and not by edge.
            Some(label) => {
                let views = snapshot.stored(caller.tenant_name(), None)?;
                let [own, inherited] = labelled(&views, caller, label)?;
                direct.extend(own);
                inheriting.extend(inherited);
            }
            None if tests.is_empty() && matching.is_none() => {}
            None => {
                add_matching(&reached(snapshot, caller, tests)?, matching.as_deref(), &mut direct)?
            }
        }
        let mut derived = lineage::descendants(snapshot, &direct)?;
        derived.extend(inheriting.difference(&direct));
        Ok(Self { label: lone_label.filter(|_| by_label), direct, derived })
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = RecordId> + '_ {
        self.direct.iter().chain(&self.derived).copied()
    }

    /// Observations are left out: they are not memories.
    pub(super) fn count(&self, snapshot: &Snapshot, caller: &Caller) -> Result<Affected> {
        let mut counts = [0, 0];
        let mut by_label = Vec::new();
        if let Some(label) = &self.label {
            let (views, reach) = (snapshot.stored(caller.tenant_name(), None)?, Reach::of(caller));
            for view in views.into_iter().filter(|view| view.shard.class != Class::Observation) {
                let sets = view.labelled(label, &reach)?;
                counts
                    .iter_mut()
                    .zip(&sets)
                    .for_each(|(count, rows)| *count += u64::from(rows.count()));
                by_label.push((view.shard, sets));
            }
        }
        for (count, ids) in counts.iter_mut().zip([&self.direct, &self.derived]) {
            for &id in ids {
                let Some(place) = snapshot.place(id)? else { continue };
                let counted = by_label.iter().any(|(shard, sets)| {
                    *shard == place.shard && sets.iter().any(|it| it.contains(place.row))
                });
                *count += u64::from(!counted && place.shard.class != Class::Observation);
            }
        }
        Ok(Affected { direct: counts[0], derived: counts[1] })
    }
}

fn add_matching(
    views: &[View],
    matching: Option<&str>,
    ids: &mut BTreeSet<RecordId>,
) -> Result<()> {
    let needle = matching.map(text::fold);
    for view in views {
        let mut read = view.shard.reader();
        for row in view.mask().rows() {
            let matches = match &needle {
                Some(needle) => text::fold(&read(row)?.record.text).contains(&**needle),
                None => true,
            };
            if matches {
                ids.insert(view.shard.cell(row)?.record());
            }
        }
    }
    Ok(())
}

/// How many records a quarantine or a forget would reach.
pub(crate) fn preview(
    snapshot: &Snapshot,
    caller: &Caller,
    selector: &Selector,
) -> Result<Affected> {
    Selection::new(snapshot, caller, selector, true)?.count(snapshot, caller)
}
