//! Records, requests, replies and errors: the words that every interface shares.

mod action;
mod audit;
mod baseline;
mod caller;
mod error;
mod filter;
mod ids;
mod incident;
pub mod limits;
mod recall;
mod record;
mod sources;
mod status;
mod time;
mod write;

pub use action::*;
pub use audit::*;
pub use baseline::*;
pub use caller::Caller;
pub use error::{Error, ErrorKind, Result};
pub use filter::Filter;
pub(crate) use filter::{Comparison, Expression, Field, Literal};
pub use ids::{BatchId, DocumentId, EventId, HoldId, IncidentId, ReceiptId, RecordId};
pub use incident::*;
pub use recall::{
    Explanation, Hit, Mode, Recall, Recalled, Receipt, Standing, Verdict, Withheld, WithheldReason,
};
pub use record::{Channel, Kind, Location, Meta, Record, Scope, Sensitivity, Status, TRUSTED};
pub use sources::{AskSources, Source, Sources};
pub use status::{
    Affected, Approve, Change, ChangeKind, Forgotten, History, Hold, Lifted, List, Page,
    Quarantined, Recollection, Restored, Selector, Shown, Stats, Verified,
};
pub use time::{Duration, Time};
pub use write::{Observe, Observed, Progress, Remember, Remembered};

/// Defines a fieldless enum whose variants are spelled the same in every interface. Stored records
/// hold a variant's place in the list, so new ones go last.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident, $what:literal {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// How it is spelled.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::model::Error;

            fn from_str(word: &str) -> $crate::model::Result<Self> {
                let found = Self::ALL.iter().find(|it| it.as_str().eq_ignore_ascii_case(word.trim()));
                found.copied().ok_or_else(|| {
                    let known = [$($word),*].join(", ");
                    Self::Err::invalid($what, format!("{word:?} is not one of {known}"))
                })
            }
        }
    };
}
pub(crate) use words;

/// Gives a newtype its text form in JSON and YAML, and its inner form in stored records.
macro_rules! text_or_inner {
    ($name:ident) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(
                &self,
                to: S,
            ) -> std::result::Result<S::Ok, S::Error> {
                if to.is_human_readable() { to.collect_str(self) } else { self.0.serialize(to) }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(
                from: D,
            ) -> std::result::Result<Self, D::Error> {
                if !from.is_human_readable() {
                    return serde::Deserialize::deserialize(from).map(Self);
                }
                let text = <String as serde::Deserialize>::deserialize(from)?;
                text.parse().map_err($crate::model::Error::into_serde)
            }
        }
    };
}
use text_or_inner;
