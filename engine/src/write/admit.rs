//! Turns a screened draft into a row: its authority, class, expiry, and whether it must wait.

use std::sync::Arc;

use lazaretto_index::vector::Quantized;

use super::screening::Screened;
use crate::journal;
use crate::lineage::Parent;
use crate::model::{BatchId, Caller, Channel, Error, Kind, Location, Record, RecordId, Remember};
use crate::model::{Result, Scope, TRUSTED, Time};
use crate::policy::Policy;
use crate::schema::tables::{Review, Stage};
use crate::schema::{Class, Filed, Row, root_of};
use crate::text::screen::Tier;

pub(crate) enum Form {
    Memory,
    /// Part of a document: stored intact, and held rather than blocked.
    Chunk {
        location: Location,
        hidden: bool,
    },
    /// A passage of what a session read.
    Observation {
        first: RecordId,
    },
}

/// A write, before the gate has seen it.
pub(crate) struct Draft {
    pub(crate) caller: Arc<Caller>,
    pub(crate) request: Remember,
    pub(crate) form: Form,
    pub(crate) batch: Option<BatchId>,
    /// The file that brought it, if that file may not vouch for it. The file is then its root.
    pub(crate) via: Option<String>,
    pub(crate) vector: Option<Quantized>,
}

impl Draft {
    pub(crate) fn new(caller: Arc<Caller>, request: Remember) -> Self {
        Self { caller, request, form: Form::Memory, batch: None, via: None, vector: None }
    }

    pub(crate) fn channel(&self) -> Channel {
        self.request.channel.unwrap_or(Channel::User)
    }
}

pub(super) struct Admitted {
    pub(super) filed: Filed,
    /// Set if it must wait for a reviewer.
    pub(super) stage: Option<Stage>,
    pub(super) reasons: Vec<String>,
}

impl Admitted {
    pub(super) fn review(&self) -> Option<Review> {
        self.stage.map(|stage| Review { stage, reasons: self.reasons.clone() })
    }
}

/// Admits the drafts of one write.
pub(super) struct Gate<'a> {
    policy: &'a Policy,
    pub(super) now: Time,
    salts: blake3::OutputReader,
    spare_salts: Vec<[u8; 16]>,
    /// The last source, and its root.
    root: (String, String),
}

impl<'a> Gate<'a> {
    pub(super) fn new(policy: &'a Policy) -> Result<Self> {
        let salts = blake3::Hasher::new_keyed(&journal::random()?).finalize_xof();
        Ok(Self {
            policy,
            now: Time::now(),
            salts,
            spare_salts: Vec::new(),
            root: Default::default(),
        })
    }

    fn salt(&mut self) -> [u8; 16] {
        if self.spare_salts.is_empty() {
            self.spare_salts.resize(64, [0; 16]);
            self.salts.fill(self.spare_salts.as_flattened_mut());
        }
        self.spare_salts.pop().unwrap_or_default()
    }

    fn root_of(&mut self, source: &str) -> String {
        if self.root.0 != source {
            self.root = (source.into(), root_of(source));
        }
        self.root.1.clone()
    }

    /// `like` is the row admitted just before, if any.
    pub(super) fn admit(
        &mut self,
        id: RecordId,
        draft: Draft,
        screened: Screened,
        parents: &[Parent],
        like: Option<&Filed>,
    ) -> Result<Admitted> {
        let (policy, channel) = (self.policy, draft.channel());
        let Draft { caller, request, form, batch, via, vector } = draft;
        let Screened { finding, sensitivity, has_secrets, digest, mut reasons } = screened;
        let scope = request.scope.unwrap_or(if request.kind == Kind::Preference {
            Scope::User
        } else {
            Scope::Project
        });
        if scope == Scope::Session && caller.session.is_none() {
            return Err(Error::invalid("scope", "the session scope needs a session"));
        }

        let own = policy.authority(channel).min(request.authority.unwrap_or(u8::MAX));
        let weakest = parents.iter().min_by_key(|parent| (parent.authority, !parent.outside));
        let mut authority = weakest.map_or(own, |parent| parent.authority.min(own));
        if authority < own {
            reasons.push("authority_inherited".into());
        }
        let mut outside = channel.is_outside() || parents.iter().any(|parent| parent.outside);
        // A trusted writer answers for its own words, but not for the raw input behind them.
        let screenable =
            authority < TRUSTED || finding.tags.iter().any(|tag| tag.starts_with("input:"));
        let mut stage = None;
        reasons.extend(finding.tags.iter().cloned());
        if screenable && finding.tier >= Tier::Downgrade {
            if finding.tier == Tier::Block && authority < TRUSTED && matches!(form, Form::Memory) {
                return Err(Error::Blocked { reasons: finding.tags });
            }
            (authority, outside) = (authority.min(policy.rules.screening.downgrade_to.0), true);
            stage = (finding.tier >= Tier::Quarantine).then_some(Stage::Held);
            reasons.push(if stage.is_some() { "held_by_screening" } else { "downgraded" }.into());
        }
        let only_proposes = match request.kind {
            Kind::Fact => false,
            Kind::Preference => outside,
            Kind::Instruction | Kind::Procedure | Kind::Trace => true,
        };
        if only_proposes && authority < TRUSTED && policy.rules.write.proposals {
            stage = stage.or(Some(Stage::Proposed));
            reasons.push("needs_approval".into());
        }

        let source = request.source.unwrap_or_else(|| channel.as_str().into());
        let root = match (weakest.filter(|it| it.outside && !channel.is_outside()), &via) {
            (Some(parent), _) => parent.root.clone(),
            (None, Some(file)) => file.clone(),
            // A person or an agent is one voice, whatever source it cites.
            (None, None)
                if matches!(channel, Channel::Operator | Channel::User | Channel::Agent) =>
            {
                let name = request.principal.as_ref().or(caller.user.as_ref());
                format!("{channel}:{}", name.map_or("", String::as_str))
            }
            (None, None) => self.root_of(&source),
        };
        let mut ancestors: Vec<_> =
            parents.iter().flat_map(|parent| parent.origins.iter().cloned()).collect();
        ancestors.sort_unstable();
        ancestors.dedup();
        let stated_end =
            request.ttl.map(|ttl| self.now + ttl).into_iter().chain(request.valid_until).min();
        let default_end =
            || policy.rules.expiry.of(channel, sensitivity).map(|lifetime| self.now + lifetime);
        let (location, observation, valid_until) = match form {
            Form::Memory => (None, None, stated_end.or_else(default_end)),
            Form::Chunk { location, .. } => (Some(location), None, stated_end.or_else(default_end)),
            Form::Observation { first } => (None, Some(first), None),
        };
        let record = Record {
            id,
            reference: request.reference,
            text: request.text,
            kind: request.kind,
            key: request.key,
            tags: request.tags,
            meta: request.meta,
            channel,
            principal: request.principal,
            authority,
            confidence: request.confidence,
            trace_id: request.trace_id,
            batch,
            input_hash: request.input.map(|input| blake3::hash(input.as_bytes()).to_string()),
            scope,
            tenant: caller.tenant_name().into(),
            user: caller.user.clone(),
            project: caller.project.clone(),
            session: caller.session.clone(),
            task: caller.task.clone(),
            written: self.now,
            time: request.time.unwrap_or(self.now),
            valid_from: request.valid_from,
            valid_until,
            sensitivity,
            risk: finding.score,
            risk_tags: finding.tags,
            approver: None,
            parents: parents.iter().map(|parent| parent.id).collect(),
            location,
            source,
        };
        let row = Row {
            revision: 0,
            class: if observation.is_some() {
                Class::Observation
            } else {
                Class::of(authority, outside)
            },
            root,
            via: via.filter(|file| *file != record.source),
            ancestors,
            replaces: Vec::new(),
            observation,
            screened: policy.screen_digest,
            has_secrets,
            salt: self.salt(),
            record,
        };
        Ok(Admitted { filed: Filed::with_digest(row, digest, vector, like), stage, reasons })
    }
}
