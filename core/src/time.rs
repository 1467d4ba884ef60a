//! Instants. The core has no clock: every time is an argument.

use core::{fmt, str::FromStr, time::Duration};

use chrono::{DateTime, Datelike, Timelike};

use crate::{prelude::*, text::quoted};

/// How far a node's or a kubelet's clock may differ from ours.
pub(crate) const CLOCK_SKEW: Duration = Duration::from_secs(5);

/// Why an answer or a sample says nothing about the present.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Staleness {
    /// It is too old.
    TooOld,
    /// It is dated in the future.
    Ahead,
    /// It is from before the member's container started.
    BeforeStart,
}

/// An instant, to the millisecond. In JSON it is an RFC 3339 string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String"))]
#[serde(into = "String", try_from = "String")]
pub struct Timestamp(i64);

impl Timestamp {
    /// From milliseconds since the Unix epoch, held to the years 0 to 9999 that RFC 3339 can write.
    pub fn from_millis(millis: i64) -> Self {
        Self(millis.clamp(-62_167_219_200_000, 253_402_300_799_999))
    }

    /// Milliseconds since the Unix epoch.
    pub fn as_millis(self) -> i64 {
        self.0
    }

    /// The instant that is `duration` later.
    pub fn plus(self, duration: Duration) -> Self {
        Self::from_millis(self.0.saturating_add(millis(duration)))
    }

    /// The instant that is `duration` earlier.
    pub fn minus(self, duration: Duration) -> Self {
        Self::from_millis(self.0.saturating_sub(millis(duration)))
    }

    /// Whether this instant lies over `max_age` before `now`, or over `max_lead` after it.
    pub(crate) fn staleness(
        self,
        now: Self,
        max_age: Duration,
        max_lead: Duration,
    ) -> Option<Staleness> {
        if self < now.minus(max_age) {
            Some(Staleness::TooOld)
        } else {
            (self > now.plus(max_lead)).then_some(Staleness::Ahead)
        }
    }

    /// Without the fraction, as Kubernetes writes its times.
    pub(crate) fn whole_seconds(self) -> Self {
        Self(self.0.saturating_sub(self.0.rem_euclid(1000)))
    }
}

fn millis(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}

/// Text that is not an RFC 3339 time.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not an RFC 3339 time")]
pub struct TimestampError(String);

impl FromStr for Timestamp {
    type Err = TimestampError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let time = DateTime::parse_from_rfc3339(text).map_err(|_| TimestampError(quoted(text)))?;
        Ok(Self::from_millis(time.timestamp_millis()))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let t = DateTime::from_timestamp_millis(self.0).ok_or(fmt::Error)?.naive_utc();
        write!(f, "{:04}-{:02}-{:02}", t.year(), t.month(), t.day())?;
        write!(f, "T{:02}:{:02}:{:02}", t.hour(), t.minute(), t.second())?;
        match self.0.rem_euclid(1000) {
            0 => f.write_str("Z"),
            fraction => write!(f, ".{fraction:03}Z"),
        }
    }
}

impl TryFrom<String> for Timestamp {
    type Error = TimestampError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Timestamp> for String {
    fn from(time: Timestamp) -> Self {
        time.to_string()
    }
}
