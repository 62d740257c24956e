//! Ids: a letter for the kind, then a number that is never used again.

use std::fmt;
use std::str::FromStr;

use super::{Error, Result, text_or_inner};

macro_rules! id {
    ($(#[$meta:meta])* $name:ident, $letter:literal, $what:literal) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, schemars::JsonSchema)]
        pub struct $name(#[schemars(with = "String")] pub(crate) u64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match f.width() {
                    None => write!(f, "{}{}", $letter, self.0),
                    Some(_) => f.pad(&format!("{}{}", $letter, self.0)),
                }
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let number = text.trim().strip_prefix($letter).and_then(|it| it.parse().ok());
                let problem = || format!("{text:?} is not like {}42", $letter);
                number.map(Self).ok_or_else(|| Error::invalid($what, problem()))
            }
        }

        text_or_inner!($name);
    };
}

id!(
    /// A record, such as `m42`. Later records have higher numbers.
    RecordId, 'm', "record id"
);
id!(
    /// One quarantine, such as `h42`.
    HoldId, 'h', "hold id"
);
id!(
    /// The records of one import or ingest, such as `b42`.
    BatchId, 'b', "batch id"
);
id!(
    /// A document through all its versions, such as `d42`.
    DocumentId, 'd', "document id"
);
id!(
    /// What a quarantine opens, such as `i42`.
    IncidentId, 'i', "incident id"
);
id!(
    /// What a recall leaves behind.
    ReceiptId, 'r', "receipt id"
);
id!(
    /// An event of a tenant's journal, such as `e42`.
    EventId, 'e', "event id"
);
