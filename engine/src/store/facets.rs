//! For each value of each field, the rows of a shard that have it. Holds and filters read these.
//!
//! ```text
//! key   := shard:u32be facet:u8 value 0 (user 0 project)?    labels carry their writer
//! value := (start:u32 end:u32)*                              runs of rows
//! ```

use std::ops::Range;

use foldhash::HashMap;
use serde_json::{Number, Value};

use crate::model::{Field, Literal};
use crate::schema::{Filed, Label, LabelKind, Origin, Row};

/// Longer values are cut, and told apart by a digest of the whole.
const LONGEST_VALUE: usize = 256;

#[derive(Clone, Copy)]
pub(super) enum Facet {
    Field(Field),
    Meta,
    Root,
    Own(LabelKind),
    Inherited(LabelKind),
}

impl Facet {
    fn byte(self) -> u8 {
        match self {
            Self::Field(field) => field as u8,
            Self::Meta => 64,
            Self::Root => 65,
            Self::Own(kind) => 80 + kind as u8,
            Self::Inherited(kind) => 96 + kind as u8,
        }
    }
}

/// Whether a value of `length` bytes so far must be told apart by a digest once `more` is added.
fn needs_digest(length: usize, more: &str) -> bool {
    length + more.len() > LONGEST_VALUE || more.contains('\0')
}

/// A dotted path into metadata. A long one is hashed as it grows, and not again for each value under it.
#[derive(Clone, Default)]
struct MetaPath {
    start: smallvec::SmallVec<[u8; 64]>,
    whole: Option<Box<blake3::Hasher>>,
}

impl MetaPath {
    fn with(mut self, more: &str) -> Self {
        if self.whole.is_none() && needs_digest(self.start.len(), more) {
            self.whole.insert(Box::default()).update(&self.start);
        }
        if let Some(hasher) = &mut self.whole {
            hasher.update(more.as_bytes());
        }
        let room = LONGEST_VALUE - self.start.len();
        self.start.extend_from_slice(&more.as_bytes()[..more.len().min(room)]);
        self
    }
}

/// A facet key without its shard. Values of one kind sort as they compare.
#[derive(Default)]
pub(super) struct FacetKey(pub(super) Vec<u8>);

impl FacetKey {
    pub(super) fn start(&mut self, facet: Facet) -> &mut Self {
        self.0.clear();
        self.0.push(facet.byte());
        self
    }

    pub(super) fn new(facet: Facet) -> Self {
        Self(vec![facet.byte()])
    }

    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        let digest = needs_digest(0, text).then(|| blake3::hash(text.as_bytes()));
        self.value(&text.as_bytes()[..text.len().min(LONGEST_VALUE)], digest)
    }

    fn path(&mut self, path: &MetaPath) -> &mut Self {
        self.value(&path.start, path.whole.as_ref().map(|hasher| hasher.finalize()))
    }

    fn value(&mut self, start: &[u8], digest: Option<blake3::Hash>) -> &mut Self {
        match digest {
            None => self.0.extend_from_slice(start),
            Some(digest) => {
                self.0.extend(start.iter().map(|&byte| byte.max(1)));
                self.0.extend(digest.to_hex()[..32].bytes());
            }
        }
        self.0.push(0);
        self
    }

    pub(super) fn number(&mut self, number: &Number) -> &mut Self {
        let float = number.as_f64().unwrap_or_default() + 0.0;
        let bits = float.to_bits();
        self.0.extend(if float < 0.0 { !bits } else { bits | 1 << 63 }.to_be_bytes());
        // What rounding took from a large integer.
        let rest = number.as_i128().map_or(0, |exact| exact - float as i128);
        self.0.extend(((rest + 0x8000) as u16).to_be_bytes());
        self
    }

    /// Metadata of any type may share a path, so its values start with their type.
    pub(super) fn meta_type(&mut self, literal: &Literal) -> &mut Self {
        self.0.push(match literal {
            Literal::Text(_) => b's',
            Literal::Number(_) => b'n',
            Literal::Bool(_) => b'b',
        });
        self
    }

    pub(super) fn literal(&mut self, literal: &Literal) -> &mut Self {
        match literal {
            Literal::Text(text) => self.text(text),
            Literal::Number(number) => self.number(number),
            Literal::Bool(value) => self.number(&u8::from(*value).into()),
        }
    }

    /// What the keys of rows that carry `label` start with.
    pub(super) fn label(facet: fn(LabelKind) -> Facet, label: &Label) -> Self {
        let mut key = Self::new(facet(label.kind));
        key.text(&label.value);
        if label.kind == LabelKind::Host {
            key.0.pop();
        }
        key
    }

    pub(super) fn root(root: u64) -> Self {
        Self([&[Facet::Root.byte()][..], &root.to_be_bytes()].concat())
    }
}

/// The user and project that end a label's key.
pub(super) fn writer_of(key: &[u8]) -> (Option<&str>, Option<&str>) {
    let mut names = key.rsplit(|&byte| byte == 0).map(|it| str::from_utf8(it).ok());
    let mut next = || names.next().flatten().filter(|name| !name.is_empty());
    let project = next();
    (next(), project)
}

pub(super) fn runs(value: &[u8]) -> impl Iterator<Item = Range<u32>> + '_ {
    value.as_chunks::<8>().0.iter().map(|run| {
        let [start, end]: [u32; 2] = bytemuck::cast(*run);
        start..end
    })
}

/// Collects the facets of one shard.
#[derive(Default)]
pub(super) struct FacetBuilder {
    numbers: HashMap<Box<[u8]>, usize>,
    runs: Vec<smallvec::SmallVec<[[u32; 2]; 2]>>,
    key: FacetKey,
    /// The facets of the last row that rows alike in them share.
    shared: Vec<usize>,
}

/// Rows that are equal in this have the same shared facets.
fn shared_part(filed: &Filed) -> impl PartialEq {
    let it = &filed.row.record;
    let document = it.location.as_ref().map(|location| (location.document, &location.path));
    let writer = (&it.user, &it.project, &it.session, &it.task, filed.cell.root);
    (
        it.kind,
        it.channel,
        it.scope,
        it.sensitivity,
        it.authority,
        &it.tags,
        &it.meta,
        document,
        writer,
    )
}

impl FacetBuilder {
    /// `previous` is the shard's last row, if it is at hand.
    pub(super) fn add(&mut self, number: u32, filed: &Filed, previous: Option<&Filed>) {
        let alike =
            |it: &Filed| shared_part(it) == shared_part(filed) && it.row.has_origins_of(&filed.row);
        if !previous.is_some_and(alike) {
            self.shared.clear();
            self.intern_shared(filed);
        }
        let shared = self.shared.len();
        let record = &filed.row.record;
        self.texts(Field::Key, &record.key);
        self.texts(Field::Risk, &record.risk_tags);
        if let Some(location) = &record.location {
            self.numbers(Field::Page, location.page);
            self.numbers(Field::Article, location.article);
        }
        for &facet in &self.shared {
            match self.runs[facet].last_mut() {
                Some([_, end]) if *end >= number => *end = number + 1,
                _ => self.runs[facet].push([number, number + 1]),
            }
        }
        self.shared.truncate(shared);
    }

    fn intern_shared(&mut self, Filed { row, cell, .. }: &Filed) {
        let record = &row.record;
        self.texts(Field::Type, [record.kind.as_str()]);
        self.texts(Field::Channel, [record.channel.as_str()]);
        self.texts(Field::Scope, [record.scope.as_str()]);
        self.numbers(Field::Sensitivity, Some(record.sensitivity as u32));
        self.numbers(Field::Authority, Some(record.authority.into()));
        self.texts(Field::Tag, &record.tags);
        self.texts(Field::User, &record.user);
        self.texts(Field::Project, &record.project);
        self.texts(Field::Session, &record.session);
        self.texts(Field::Task, &record.task);
        if let Some(location) = &record.location {
            let name = location.path.rsplit(['/', '\\']).next().unwrap_or_default();
            self.texts(Field::Document, [&location.document.to_string(), &location.path, name]);
        }
        record
            .meta
            .0
            .iter()
            .for_each(|(name, value)| self.meta(&MetaPath::default().with(name), value));
        self.key = FacetKey::root(cell.root);
        self.intern();
        self.labels(row);
    }

    fn labels(&mut self, row: &Row) {
        let mut add = |facet: fn(LabelKind) -> Facet, origin: &Origin| {
            for label in origin.labels() {
                let [user, project] =
                    [&origin.user, &origin.project].map(|it| it.as_deref().unwrap_or(""));
                let key = self.key.start(facet(label.kind)).text(&label.value);
                key.0.extend(user.bytes().chain([0]).chain(project.bytes()));
                self.intern();
            }
        };
        row.own_origins().for_each(|origin| add(Facet::Own, &origin));
        row.ancestors.iter().for_each(|origin| add(Facet::Inherited, origin));
    }

    fn meta(&mut self, path: &MetaPath, value: &Value) {
        let literal = match value {
            Value::Null => return,
            Value::Array(items) => return items.iter().for_each(|item| self.meta(path, item)),
            Value::Object(fields) => {
                return fields
                    .iter()
                    .for_each(|(name, it)| self.meta(&path.clone().with(".").with(name), it));
            }
            Value::Bool(value) => Literal::Bool(*value),
            Value::Number(number) => Literal::Number(number.clone()),
            Value::String(text) => Literal::Text(text.clone()),
        };
        self.key.start(Facet::Meta).path(path).meta_type(&literal).literal(&literal);
        self.intern();
    }

    fn texts(&mut self, field: Field, texts: impl IntoIterator<Item: AsRef<str>>) {
        for text in texts {
            self.key.start(Facet::Field(field)).text(text.as_ref());
            self.intern();
        }
    }

    fn numbers(&mut self, field: Field, number: Option<u32>) {
        if let Some(number) = number {
            self.key.start(Facet::Field(field)).number(&number.into());
            self.intern();
        }
    }

    fn intern(&mut self) {
        let facet = self.numbers.get(&self.key.0[..]).copied().unwrap_or_else(|| {
            self.numbers.insert(self.key.0[..].into(), self.runs.len());
            self.runs.push(smallvec::SmallVec::new());
            self.runs.len() - 1
        });
        self.shared.push(facet);
    }

    /// Hands over each key and its runs, in order.
    pub(super) fn finish(self, mut emit: impl FnMut(&[u8], &[u8])) {
        let mut keys: Vec<_> = self.numbers.into_iter().collect();
        keys.sort_unstable();
        keys.iter().for_each(|(key, facet)| emit(key, bytemuck::cast_slice(&self.runs[*facet])));
    }
}
