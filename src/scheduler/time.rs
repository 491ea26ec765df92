//! Seconds in, whole ticks inside.
//!
//! A tick is 2^-32 s, so every `float` of 2 ms or more and every dyadic time is held exactly.
//! Other times are rounded so that frames which add up to an interval on paper do reach it.

use crate::error::{Error, Result, Status};

pub type Ticks = u64;

/// Later than any clock.
pub const NEVER: Ticks = Ticks::MAX;

const TICKS_PER_SECOND: f64 = (1u64 << 32) as f64;

/// A length of time, kept in seconds too so that a callback gets back the number it was given.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub ticks: Ticks,
    pub seconds: f64,
}

impl Span {
    /// A time to wait for: rounded down, but never to nothing.
    #[inline(always)]
    pub fn to_wait(seconds: f64, parameter: &'static str) -> Result<Self> {
        if finite(seconds, parameter)? <= 0.0 {
            return Ok(Self::default());
        }
        Ok(Self { ticks: round_down(seconds).0.max(1), seconds })
    }

    /// A time that has passed, which is not negative: rounded up.
    #[inline(always)]
    pub fn elapsed(seconds: f64) -> Self {
        let (whole, has_fraction) = round_down(seconds);
        Self { ticks: whole + Ticks::from(has_fraction), seconds }
    }

    pub fn is_zero(self) -> bool {
        self.ticks == 0
    }
}

/// The whole ticks in a time that is not negative, and whether any of it is left over.
#[inline(always)]
fn round_down(seconds: f64) -> (Ticks, bool) {
    /// From here on an `f64` has no fraction.
    const WHOLE: f64 = (1u64 << 53) as f64;
    #[cold]
    fn convert_large(exact: f64) -> Ticks {
        exact as Ticks
    }
    let exact = seconds * TICKS_PER_SECOND;
    if exact < WHOLE {
        // SAFETY: it is a number, and in range. A checked cast would be a third of an idle frame.
        let whole: i64 = unsafe { exact.max(0.0).to_int_unchecked() };
        (whole as Ticks, (whole as f64) < exact)
    } else {
        (convert_large(exact), false)
    }
}

pub fn finite(value: f64, parameter: &'static str) -> Result<f64> {
    if value.is_finite() {
        Ok(value)
    } else {
        let text = "`{name}` is NaN or infinite; expected a finite number";
        Err(Error::invalid(text).naming(parameter.as_bytes()))
    }
}

/// Scaled time, as of the latest frame.
#[derive(Default)]
pub struct Clock {
    pub now: Ticks,
    pub delta: Span,
}

impl Clock {
    #[inline]
    pub fn advance(&mut self, delta: Span) -> Result<()> {
        let now = self.now.saturating_add(delta.ticks);
        if now == NEVER {
            let text = "would pass the end of its clock; expected under 136 years of scaled time";
            return Err(Error::new(Status::Limit, text));
        }
        *self = Self { now, delta };
        Ok(())
    }

    pub fn previous(&self) -> Ticks {
        self.now - self.delta.ticks
    }

    /// Whether the next frame will reach `deadline` if it is as long as the latest.
    pub fn is_near(&self, deadline: Ticks) -> bool {
        deadline.saturating_sub(self.now) <= self.delta.ticks
    }

    pub fn seconds_since(&self, time: Ticks) -> f64 {
        #[cold]
        fn to_seconds(ticks: Ticks) -> f64 {
            ticks as f64 / TICKS_PER_SECOND
        }
        if time == self.previous() { self.delta.seconds } else { to_seconds(self.now - time) }
    }
}
