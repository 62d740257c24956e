//! Instants and durations, and how people write them.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, DateTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp, Unit};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::{Error, Result, text_or_inner};

/// An instant, to the microsecond. Written as RFC 3339; read also as a date, or a date and time,
/// in UTC, or as an age such as `3d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
pub struct Time(#[schemars(with = "String")] pub(crate) i64);

/// A length of time, such as `90s`, `12h` or `30d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
pub struct Duration(#[schemars(with = "String")] pub(crate) i64);

text_or_inner!(Time);
text_or_inner!(Duration);

const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;

impl Time {
    /// The system clock.
    pub fn now() -> Self {
        Self(Timestamp::now().as_microsecond())
    }

    /// From microseconds since 1970, held within the years -9999 to 9999.
    pub fn from_micros(micros: i64) -> Self {
        Self(micros.clamp(Timestamp::MIN.as_microsecond(), Timestamp::MAX.as_microsecond()))
    }

    /// Microseconds since 1970.
    pub fn micros(self) -> i64 {
        self.0
    }

    /// The day in UTC, as `2027-01-31`.
    pub fn date(self) -> impl fmt::Display {
        self.day()
    }

    pub(crate) fn day(self) -> Date {
        TimeZone::UTC.to_datetime(self.timestamp()).date()
    }

    pub(crate) fn start_of(day: Date) -> Self {
        Self(TimeZone::UTC.to_timestamp(day.into()).unwrap_or_default().as_microsecond())
    }

    /// Reads the end of a range, where a bare date includes its whole day.
    pub fn parse_end(text: &str) -> Result<Self> {
        let start: Self = text.parse()?;
        Ok(if is_bare_date(text.trim()) { start + Duration(DAY - 1) } else { start })
    }

    /// Reads a request's `until` as [`Self::parse_end`] does.
    pub(super) fn deserialize_end<'de, D: Deserializer<'de>>(
        from: D,
    ) -> std::result::Result<Option<Self>, D::Error> {
        if !from.is_human_readable() {
            return Option::deserialize(from);
        }
        let text = Option::<String>::deserialize(from)?;
        text.as_deref().map(Self::parse_end).transpose().map_err(Error::into_serde)
    }

    fn timestamp(self) -> Timestamp {
        Timestamp::from_microsecond(self.0).unwrap_or_default()
    }
}

impl std::ops::Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self::from_micros(self.0.saturating_add(duration.0))
    }
}

impl std::ops::Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        self + Duration(-duration.0)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.timestamp().fmt(f)
    }
}

/// Spellings with one reading: the year comes first, or the month is a word.
const DATES: [&str; 9] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
];
const CLOCKS: [&str; 5] = ["", " %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p"];

fn is_bare_date(text: &str) -> bool {
    match Pieces::parse(text) {
        Ok(iso) => iso.time().is_none(),
        Err(_) => DATES.iter().any(|format| Date::strptime(format, text).is_ok()),
    }
}

/// Reads one of [`DATES`], followed by one of [`CLOCKS`].
fn spelled(text: &str) -> Option<DateTime> {
    let formats = DATES.iter().flat_map(|date| CLOCKS.map(|clock| [date, clock].concat()));
    let mut readings = formats.filter_map(|it| jiff::fmt::strtime::parse(it, text).ok());
    readings.find_map(|it| {
        let date = it.to_date().ok().filter(|date| date.year() >= 1000)?;
        Some(date.to_datetime(it.to_time().unwrap_or_default()))
    })
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let instant = text.parse::<Timestamp>().ok().or_else(|| {
            let civil = text.parse::<DateTime>().ok().or_else(|| spelled(text))?;
            TimeZone::UTC.to_timestamp(civil).ok()
        });
        if let Some(instant) = instant {
            return Ok(Self(instant.as_microsecond()));
        }
        let age = text.trim_end_matches(" ago").parse::<Duration>().map_err(|_| {
            let like = "2027-01-31T09:30:00Z, 2027-01-31 or 3d (ago)";
            Error::invalid(
                "time",
                format!("{text:?} is ambiguous or not a time; write it like {like}"),
            )
        })?;
        Ok(Self::now() - age)
    }
}

impl Duration {
    /// So many days of 24 hours.
    pub const fn days(days: u32) -> Self {
        Self((days as i64).saturating_mul(DAY))
    }

    /// So many seconds.
    pub const fn seconds(seconds: u32) -> Self {
        Self(seconds as i64 * SECOND)
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(DAY, "d"), (3600 * SECOND, "h"), (60 * SECOND, "m"), (SECOND, "s")];
        let (size, unit) = units.into_iter().find(|it| self.0 % it.0 == 0).unwrap_or((1, "us"));
        write!(f, "{}{unit}", self.0 / size)
    }
}

impl FromStr for Duration {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let today = || SpanRelativeTo::from(TimeZone::UTC.to_datetime(Timestamp::now()));
        let micros =
            text.trim().parse::<Span>().and_then(|it| it.total((Unit::Microsecond, today())));
        let problem = || format!("{text:?} is not a positive length like 90s, 12h or 30d");
        let micros = micros.ok().filter(|&micros| micros >= 1.0);
        micros.map(|it| Self(it as i64)).ok_or_else(|| Error::invalid("duration", problem()))
    }
}
