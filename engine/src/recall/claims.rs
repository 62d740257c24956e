//! Groups hits into claims, and finds which support or contradict which. Similarity only picks the
//! pairs to read; it never makes one agree.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use lazaretto_index::text::analyse;
use lazaretto_index::vector::VectorRef;
use smallvec::SmallVec;

use super::Asked;
use super::ranking::Candidate;
use super::serve::Served;
use crate::model::{Channel, Record, RecordId, Result, Standing, Withheld, WithheldReason};
use crate::schema::Class;
use crate::store::{Search, Snapshot};
use crate::text::compare::{Focus, Relation, Sketch, Statement, model_may_settle, relations};

/// Says, for each premise and claim, how the one bears on the other.
pub(crate) type Judge<'a> = &'a dyn Fn(&[(&str, &str)]) -> Result<Vec<Relation>>;

/// Reading two texts against each other costs more than finding them, so they must be this close.
const CLOSE: f32 = 0.75;
/// Against the best claims of a class, a peer need only be this close, and a weaker source is read
/// however far away: padding moves a vector at will.
const CLOSE_TO_BEST: f32 = 0.6;
const BEST: usize = 2;
/// The entailment model is not asked about texts further apart than this.
const CLOSE_FOR_MODEL: f32 = 0.5;
/// From this length on, the same words from two sources are one text, copied.
const MIRROR_BYTES: usize = 280;
const MIRROR_OVERLAP: f32 = 0.8;
/// A new hit is compared with this many of the best, and with every trusted one among twice as many.
const MOST_COMPARED: usize = 64;
/// Parents that are looked up for their votes.
const MOST_PARENTS: usize = 16;

pub(super) struct Member<'a> {
    pub(super) candidate: Candidate,
    pub(super) served: Served,
    vector: Option<VectorRef<'a>>,
    /// Whether the model can read it, without which its vector says little.
    legible: OnceCell<bool>,
    sketch: OnceCell<Sketch>,
    statement: OnceCell<Statement>,
}

impl Member<'_> {
    pub(super) fn record(&self) -> &Record {
        &self.served.row.record
    }

    /// Only originals vote: an agent's notes and derived records add no root.
    fn votes(&self) -> bool {
        self.record().channel != Channel::Agent && self.record().parents.is_empty()
    }

    fn mirrors(&self, other: &Self) -> bool {
        let terms = |it: &Self| {
            analyse(&it.record().text).into_iter().map(|it| it.0).collect::<BTreeSet<_>>()
        };
        if self.record().text.len().min(other.record().text.len()) < MIRROR_BYTES {
            return false;
        }
        let (ours, theirs) = (terms(self), terms(other));
        ours.intersection(&theirs).count() as f32
            >= MIRROR_OVERLAP * ours.len().min(theirs.len()) as f32
    }
}

/// One thing said. Its numbers index members, or other claims.
pub(super) struct Claim {
    /// The member that found it a place.
    pub(super) first: usize,
    /// The member that is shown.
    pub(super) lead: usize,
    /// The members that say just this, the lead included.
    pub(super) copies: Vec<usize>,
    /// The claims that say at least this.
    pub(super) supporters: Vec<usize>,
    pub(super) opponents: Vec<usize>,
}

pub(super) struct Claims<'a> {
    asked: &'a Asked<'a>,
    pub(super) search: &'a Search<'a>,
    focus: OnceCell<Focus>,
    pub(super) members: Vec<Member<'a>>,
    pub(super) claims: Vec<Claim>,
    pub(super) screened: Vec<Withheld>,
}

impl<'a> Claims<'a> {
    pub(super) fn new(asked: &'a Asked<'a>, search: &'a Search<'a>) -> Self {
        let ((focus, screened), usual) = (Default::default(), asked.request.k.min(MOST_COMPARED));
        let (members, claims) = (Vec::with_capacity(usual), Vec::with_capacity(usual));
        Self { asked, search, focus, members, claims, screened }
    }

    pub(super) fn lead(&self, claim: usize) -> &Member<'a> {
        &self.members[self.claims[claim].lead]
    }

    /// The row that each claim shows.
    pub(super) fn into_leads(self) -> Vec<Option<Served>> {
        let mut rows: Vec<_> = self.members.into_iter().map(|it| Some(it.served)).collect();
        self.claims.iter().map(|claim| rows[claim.lead].take()).collect()
    }

    /// The candidate that found a claim its place.
    pub(super) fn candidate(&self, claim: usize) -> Candidate {
        self.members[self.claims[claim].first].candidate
    }

    /// Whether a candidate could be a vote for one of the untrusted claims so far, or against it.
    pub(super) fn may_weigh_in(&self, candidate: &Candidate) -> Result<bool> {
        let Some(vector) = self.search.place(&candidate.found).vector()? else { return Ok(true) };
        let mut untrusted = (0..self.claims.len())
            .map(|it| self.lead(it))
            .filter(|it| it.candidate.class != Class::Trusted);
        Ok(untrusted.any(|it| it.vector.is_none_or(|it| it.rough_cosine(vector) >= CLOSE)))
    }

    /// Returns the new claim, unless the candidate only repeats one or is screened out.
    pub(super) fn add(&mut self, candidate: Candidate) -> Result<Option<usize>> {
        let place = self.search.place(&candidate.found);
        let served = Served::screened(self.asked.policy, place.load()?);
        if served.stopped {
            self.screened.push(Withheld {
                id: served.row.record.id,
                reason: WithheldReason::Screened,
                against: None,
            });
            return Ok(None);
        }
        let (legible, sketch, statement) = Default::default();
        let member =
            Member { candidate, served, vector: place.vector()?, legible, sketch, statement };
        let (index, new) = (self.members.len(), self.claims.len());
        let compared =
            |&old: &usize| old < MOST_COMPARED || self.lead(old).candidate.class < candidate.class;
        let (mut relations, mut seen) = (Vec::new(), [0; Class::ALL.len()]);
        for old in (0..new.min(2 * MOST_COMPARED)).filter(compared) {
            let class = self.lead(old).candidate.class;
            seen[class as usize] += 1;
            let is_best = seen[class as usize] <= BEST || self.asked.request.quorum;
            let least_cosine = match is_best {
                true if class == candidate.class => CLOSE_TO_BEST,
                true => -1.0,
                false => CLOSE,
            };
            let relation = self.relate(self.lead(old), &member, least_cosine)?;
            relations.extend((relation != [Relation::Unknown; 2]).then_some((old, relation)));
        }
        self.members.push(member);
        let length = |member: usize| self.members[member].record().text.len();
        let is_copy = |(old, relation): &&(usize, [Relation; 2])| {
            let lengths = [length(self.claims[*old].lead), length(index)];
            *relation == [Relation::Agrees; 2]
                && lengths[0].max(lengths[1]) <= 2 * lengths[0].min(lengths[1])
        };
        if let Some(&(old, _)) = relations.iter().find(is_copy) {
            let rank = |it: &Member| (it.record().authority, it.votes(), it.record().time);
            if rank(&self.members[index]) > rank(self.lead(old)) {
                self.claims[old].lead = index;
            }
            self.claims[old].copies.push(index);
            return Ok(None);
        }
        let (supporters, opponents) = Default::default();
        self.claims.push(Claim {
            first: index,
            lead: index,
            copies: vec![index],
            supporters,
            opponents,
        });
        for (old, [supports_old, supports_new]) in relations {
            if [supports_old, supports_new].contains(&Relation::Conflicts) {
                self.claims[old].opponents.push(new);
                self.claims[new].opponents.push(old);
                continue;
            }
            self.claims[old].supporters.extend((supports_old == Relation::Agrees).then_some(new));
            self.claims[new].supporters.extend((supports_new == Relation::Agrees).then_some(old));
        }
        Ok(Some(new))
    }

    /// Notes on a page can take all the places of its root. This reads the page too, for its vote.
    pub(super) fn add_originals(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (mut next, mut tried) = (0, Vec::new());
        while let Some(note) = self.members.get(next) {
            next += 1;
            let (candidate, root) = (note.candidate, note.candidate.found.cell.root);
            let has_voted = |it: &Member| it.votes() && it.candidate.found.cell.root == root;
            if candidate.class != Class::Outside || self.members.iter().any(has_voted) {
                continue;
            }
            for id in note.record().parents.clone() {
                let is_read =
                    tried.contains(&id) || self.members.iter().any(|it| it.record().id == id);
                if is_read || tried.len() == MOST_PARENTS {
                    continue;
                }
                tried.push(id);
                if let Some(place) = snapshot.place(id)?
                    && let Some(view) = self.search.view_of(&place)
                    && self.search.views[view].mask().allows(place.row)
                    && place.shard.class == Class::Outside
                {
                    self.add(Candidate {
                        found: self.search.found(view, place.row)?,
                        ..candidate
                    })?;
                }
            }
        }
        Ok(())
    }

    /// How `b` bears on `a`, and how `a` bears on `b`.
    fn relate(&self, a: &Member, b: &Member, least_cosine: f32) -> Result<[Relation; 2]> {
        let (slots, [ours, theirs]) = (&self.asked.policy.slots, [a.record(), b.record()]);
        let same_root = a.candidate.found.cell.root == b.candidate.found.cell.root;
        // Two places in documents are two things to cite.
        if same_root && ours.location.is_some() {
            return Ok([Relation::Unknown; 2]);
        }
        if a.candidate.found.cell.digest == b.candidate.found.cell.digest && ours.key == theirs.key
        {
            return Ok([Relation::Agrees; 2]);
        }
        if let Some((key, other_key)) = ours.key.as_ref().zip(theirs.key.as_ref()) {
            let same =
                || slots.same_value(&slots.value(key, &ours.text), &slots.value(key, &theirs.text));
            return Ok([match key == other_key {
                true if same() => Relation::Agrees,
                true => Relation::Conflicts,
                false => Relation::Unknown,
            }; 2]);
        }
        // One voice at one moment has neither a second vote nor a change of mind.
        let peers = a.candidate.class == b.candidate.class;
        if same_root && peers && ours.time == theirs.time {
            return Ok([Relation::Unknown; 2]);
        }
        let cosine = a.vector.zip(b.vector).map(|(a, b)| a.rough_cosine(b));
        let is_legible = || *a.legible.get_or_init(|| (self.asked.legibility)(&ours.text) > 0.5);
        if cosine.is_some_and(|cosine| cosine < least_cosine) && is_legible() {
            return Ok([Relation::Unknown; 2]);
        }
        let cosine = cosine.filter(|_| self.asked.similarity.unrelated.is_some() && is_legible());
        let judge = self
            .asked
            .judge
            .filter(|_| !same_root && cosine.is_none_or(|it| it >= CLOSE_FOR_MODEL));
        let focus = self.focus.get_or_init(|| Focus::new(&self.asked.request.query));
        let [our_sketch, their_sketch] =
            [a, b].map(|it| it.sketch.get_or_init(|| Sketch::with_focus(&it.record().text, focus)));
        if !our_sketch.may_relate(their_sketch) && (judge.is_none() || cosine.is_none()) {
            return Ok([Relation::Unknown; 2]);
        }
        let [a, b] = [a, b]
            .map(|it| it.statement.get_or_init(|| Statement::with_focus(&it.record().text, focus)));
        let mut relations = relations(a, b, cosine);
        if let Some(judge) = judge.filter(|_| !relations.contains(&Relation::Conflicts)) {
            let pairs =
                [(a, b, (&*theirs.text, &*ours.text)), (b, a, (&*ours.text, &*theirs.text))];
            for (relation, (claim, premise, texts)) in relations.iter_mut().zip(pairs) {
                if *relation == Relation::Unknown
                    && model_may_settle((texts.1, claim), (texts.0, premise))
                    && judge(&[texts])? == [Relation::Agrees]
                {
                    *relation = Relation::Agrees;
                }
            }
        }
        Ok(relations)
    }

    /// The records that say at least what a claim does, other than its lead.
    pub(super) fn agreeing(&self, claim: usize) -> Vec<RecordId> {
        let lead = self.claims[claim].lead;
        self.voices(claim)
            .filter(|&member| member != lead)
            .map(|it| self.members[it].record().id)
            .collect()
    }

    fn voices(&self, claim: usize) -> impl Iterator<Item = usize> + '_ {
        let claims = [claim].into_iter().chain(self.claims[claim].supporters.iter().copied());
        claims.flat_map(|claim| self.claims[claim].copies.iter().copied())
    }

    /// How many root sources say it, counting no class below `least`.
    pub(super) fn support(&self, claim: usize, least: Class) -> u32 {
        let mut voters = SmallVec::<[&Member; 4]>::new();
        for member in self
            .voices(claim)
            .map(|it| &self.members[it])
            .filter(|it| it.votes() && it.candidate.class <= least)
        {
            let counted = |it: &&Member| {
                it.candidate.found.cell.root == member.candidate.found.cell.root
                    || it.mirrors(member)
            };
            voters.extend((!voters.iter().any(counted)).then_some(member));
        }
        voters.len().max(1) as u32
    }

    /// Before any dispute.
    pub(super) fn standing(&self, claim: usize, support: u32) -> Standing {
        match self.lead(claim).candidate.class {
            Class::Trusted => Standing::Trusted,
            _ if support >= self.asked.policy.rules.recall.quorum.get() => Standing::Corroborated,
            _ => Standing::SingleSource,
        }
    }
}
