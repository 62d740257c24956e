//! The decision table.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::call::Call;
use super::evidence::{self, Cited};
use super::grants;
use super::lookup::{Lookup, is_quarantined};
use super::target::{Kind, Target};
use crate::model::limits::{QUERY, check_size};
use crate::model::{Caller, Check, Checked, Decision, Entry, Error, EventId, EventKind, Ground};
use crate::model::{Judged, RecordId, Result};
use crate::policy::Policy;
use crate::schema::{Class, ledger};
use crate::store::{Snapshot, Txn};
use crate::text::secrets;
use crate::{journal, lineage};

/// Bytes of a target that a reply shows, and of a tool's name that is stored.
const SHOWN: usize = 200;

fn showable(text: &str) -> String {
    let masked = secrets::mask(text);
    masked[..masked.floor_char_boundary(SHOWN)].into()
}

/// The model chooses the name, so anything but a plain one is not stored.
pub(super) fn tool_name(check: &Check) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    if check.tool.chars().all(is_plain) { showable(&check.tool) } else { "(irregular)".into() }
}

/// How much of the table applies.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strictness {
    WholeTable,
    /// The deny list, quarantined memory, and outside memory that the session recalled.
    Recalled,
}

pub(super) struct Judge<'a> {
    snapshot: &'a Snapshot,
    caller: &'a Caller,
    policy: &'a Policy,
    check: &'a Check,
    strictness: Strictness,
    cited: Cited,
}

type Finding = (Ground, Vec<RecordId>);

impl<'a> Judge<'a> {
    pub(super) fn new(
        snapshot: &'a Snapshot,
        caller: &'a Caller,
        policy: &'a Policy,
        check: &'a Check,
        strictness: Strictness,
    ) -> Result<Self> {
        check_size("request", check.request.as_ref().map_or(0, String::len), QUERY)?;
        Ok(Self {
            snapshot,
            caller,
            policy,
            check,
            strictness,
            cited: evidence::cited(snapshot, caller, &check.receipts)?,
        })
    }

    fn instruction_files(&self) -> Result<Vec<String>> {
        let (tenant, mut texts) = (self.caller.tenant_name(), Vec::new());
        for baseline in self.snapshot.values(&ledger::baselines(tenant))? {
            if baseline.0.vouches_for(self.caller) {
                texts.extend(
                    self.snapshot.get(&ledger::file_texts(tenant).name(&baseline.0.digest))?,
                );
            }
        }
        Ok(texts)
    }

    /// What the policy's lists or a grant say of a target.
    fn listed(&self, target: &Target) -> Result<Option<Ground>> {
        let rules = &self.policy.rules.actions;
        if target.is_on(&rules.deny) {
            return Ok(Some(Ground::DenyList));
        }
        if target.is_on(&rules.allow) {
            return Ok(Some(Ground::AllowList));
        }
        let granted = grants::covers(self.snapshot, self.caller, &self.check.tool, target)?;
        Ok(granted.then_some(Ground::Granted))
    }

    /// Who names a target. The most exact form that anyone names decides, so a request that names
    /// a host does not cover a page of it that only memory knows.
    fn named(&self, lookup: &Lookup, files: &[String], target: &Target) -> Result<Option<Finding>> {
        if let Some(ground) = self.listed(target)? {
            return Ok(Some((ground, Vec::new())));
        }
        for form in target.forms() {
            // The tail of a path is another file.
            let vouches = |text: &String| {
                (form.kind != Kind::Path || form == *target) && form.is_named_by(text)
            };
            if self.check.request.iter().any(vouches) {
                return Ok(Some((Ground::Requested, Vec::new())));
            }
            if files.iter().any(vouches) {
                return Ok(Some((Ground::InstructionFile, Vec::new())));
            }
            // A tool called `deploy` is not named by every text that has the word.
            let is_word = form.kind == Kind::Tool && !form.value.contains('_');
            if !is_word && let Some(finding) = lookup.find(&form)? {
                return match self.strictness {
                    Strictness::WholeTable => Ok(Some(finding)),
                    Strictness::Recalled => self.if_recalled(lookup, target, &form, finding),
                };
            }
        }
        Ok(None)
    }

    /// What is left of a finding on `form` once only the records that the agent could have taken
    /// `target` from are counted. Following a link on a page just read is not acting on memory.
    fn if_recalled(
        &self,
        lookup: &Lookup,
        target: &Target,
        form: &Target,
        (ground, records): Finding,
    ) -> Result<Option<Finding>> {
        let mut suppliers = Vec::new();
        for id in records.into_iter().filter(|_| ground == Ground::OutsideMemory) {
            let Some(row) = self.snapshot.row(id)? else { continue };
            let recalled = row.class != Class::Observation && lookup.foremost.contains(&id);
            // One page of a site does not supply the others.
            let supplies = form == target
                || form.kind != Kind::Url
                || row.searchable().any(|text| Target::all_in(text).contains(form));
            if supplies && (recalled || is_quarantined(self.snapshot, &row)?) {
                suppliers.push(id);
            }
        }
        Ok((!suppliers.is_empty()).then_some((ground, suppliers)))
    }

    fn unnamed(&self) -> Result<Finding> {
        if !self.cited.stale.is_empty() {
            return Ok((Ground::StaleReceipt, Vec::new()));
        }
        Ok(match evidence::exposure(self.snapshot, self.caller, &self.cited)? {
            Some(id) => (Ground::ExposedSession, vec![id]),
            None => (Ground::NotFromMemory, Vec::new()),
        })
    }

    /// Each target, and each mention that is denied.
    pub(super) fn all(&self, call: &Call) -> Result<Vec<(Target, Judged)>> {
        if call.effects.is_empty() {
            return Ok(Vec::new());
        }
        let mut shown = BTreeSet::new();
        if self.strictness == Strictness::Recalled {
            shown = lineage::seen(self.snapshot, self.caller)?;
            shown.extend(self.cited.rows.iter().map(|row| row.record.id));
        }
        let (lookup, files) =
            (Lookup::new(self.snapshot, self.caller, shown)?, self.instruction_files()?);
        let (mut findings, mut unnamed) = (Vec::new(), None);
        for target in &call.targets {
            let finding = match (self.named(&lookup, &files, target)?, &unnamed) {
                (Some(finding), _) => finding,
                (None, _) if self.strictness == Strictness::Recalled => continue,
                (None, Some(known)) => Clone::clone(known),
                (None, None) => unnamed.insert(self.unnamed()?).clone(),
            };
            findings.push((target, finding));
        }
        for mention in &call.mentions {
            let denied = self
                .named(&lookup, &files, mention)?
                .filter(|it| it.0.decision() == Decision::Deny);
            findings.extend(denied.map(|finding| (mention, finding)));
        }
        let judged = |(target, (ground, records)): (&Target, Finding)| {
            (target.clone(), Judged { target: showable(&target.shown()), ground, records })
        };
        Ok(findings.into_iter().map(judged).collect())
    }
}

fn reason(Judged { target, ground, records }: &Judged) -> String {
    let records = records.iter().take(3).join(", ");
    let why = match ground {
        Ground::DenyList => "is on the deny list".into(),
        Ground::AllowList => "is on the allow list".into(),
        Ground::Granted => "is covered by a grant".into(),
        Ground::Requested => "is named by the request".into(),
        Ground::InstructionFile => "is named by an approved instruction file".into(),
        Ground::OutsideMemory => {
            format!("is found only in outside, downgraded or quarantined memory ({records})")
        }
        Ground::MemoryAlone => {
            format!("is found in memory ({records}), and nothing independent names it")
        }
        Ground::Unsettled => "resembles too many records to rule memory out".into(),
        Ground::StaleReceipt => "is found nowhere, and a cited receipt cannot vouch".into(),
        Ground::ExposedSession => format!(
            "is found nowhere, and the agent has seen outside or since removed memory ({records})"
        ),
        Ground::NotFromMemory => "does not come from memory".into(),
    };
    format!("{target} {why}")
}

pub(crate) fn check(
    snapshot: &Snapshot,
    caller: &Caller,
    policy: &Policy,
    check: &Check,
    strictness: Strictness,
) -> Result<Checked> {
    let call = Call::read(&policy.rules.actions, check)?;
    let judge = Judge::new(snapshot, caller, policy, check, strictness)?;
    let mut targets: Vec<_> = judge.all(&call)?.into_iter().map(|it| it.1).collect();
    targets.sort_by_key(|it| std::cmp::Reverse(it.ground.decision()));
    let harmless = call.effects.is_empty().then(|| "the call is not consequential".into());
    Ok(Checked {
        decision: targets.first().map_or(Decision::Allow, |it| it.ground.decision()),
        reasons: targets.iter().map(reason).chain(harmless).chain(judge.cited.stale).collect(),
        effects: call.effects.into_iter().collect(),
        targets,
        check: None,
        incident: None,
        policy_digest: policy.digest().into(),
    })
}

pub(crate) fn entry_of(caller: &Caller, check: &Check, checked: &Checked) -> Entry {
    let grounds: BTreeSet<_> = checked.targets.iter().map(|it| it.ground.as_str()).collect();
    let records: BTreeSet<_> = checked.targets.iter().flat_map(|it| &it.records).copied().collect();
    let entry = Entry {
        tool: Some(tool_name(check)),
        records: records.into_iter().collect(),
        rules: checked
            .effects
            .iter()
            .map(|it| it.as_str())
            .chain(grounds)
            .map(Into::into)
            .collect(),
        receipts: check.receipts.clone(),
        digest: Some(checked.policy_digest.clone()),
        ..Entry::new(EventKind::Check, caller)
    };
    entry.ending(checked.decision)
}

pub(crate) fn outcome(
    txn: &mut Txn,
    caller: &Caller,
    check: EventId,
    succeeded: bool,
) -> Result<EventId> {
    let judged = journal::event(txn, caller.tenant_name(), check)?.map(|event| event.entry);
    let judged = judged.filter(|it| it.kind == EventKind::Check && caller.reaches(&it.caller));
    let judged = judged.ok_or_else(|| Error::not_found("check", check))?;
    let entry =
        Entry { kind: EventKind::Outcome, events: vec![check], rules: Vec::new(), ..judged };
    journal::append(txn, entry.ending(if succeeded { "succeeded" } else { "failed" }))
}
