//! What a timer does, and how that is packed beside its deadline.

use super::event::Callback;
use crate::dispatch::Selector;
use crate::host::{Cleanup, Context, HostCallback, HostFn};
use crate::object::{self, Holder, Ref};

#[derive(Clone, Copy)]
pub enum Action {
    Call(Callback),
    Send(&'static Selector),
}

#[derive(Clone, Copy)]
pub enum When {
    After(u64),
    At(u64),
}

impl When {
    /// The same moment, with a delay counted from `origin`.
    pub fn pinned(self, origin: u64) -> Self {
        match self {
            Self::After(delay) => Self::At(origin.saturating_add(delay)),
            Self::At(_) => self,
        }
    }
}

/// A request for a timer. Whoever makes one vouches that the action and the cleanup accept the
/// context.
#[derive(Clone, Copy)]
pub struct Spec {
    pub first_call: When,
    pub spreads: bool,
    /// 0 for one call.
    pub interval: u64,
    /// 0 for no limit.
    pub count: u64,
    pub catches_up: bool,
    pub target: Ref,
    pub retains_target: bool,
    pub action: Action,
    pub context: Context,
    pub cleanup: Option<HostFn>,
}

impl Spec {
    pub fn once(delay: u64, callback: Callback, context: Context) -> Self {
        Self {
            first_call: When::After(delay),
            spreads: false,
            interval: 0,
            count: 0,
            catches_up: false,
            target: Ref::NULL,
            retains_target: false,
            action: Action::Call(callback),
            context,
            cleanup: None,
        }
    }

    /// What is owed if the timer has been accepted and then cannot be started.
    pub fn remains(&self) -> Remains {
        let retained = if self.retains_target { self.target } else { Ref::NULL };
        // SAFETY: the spec's maker vouches for the pair.
        Remains {
            cleanup: unsafe { HostCallback::new((), self.context.0, self.cleanup).into_cleanup() },
            retained,
        }
    }
}

/// Each of the first four says that the queue's side array of that name has an entry.
pub mod flag {
    pub const REPEAT: u8 = 1;
    pub const CLEANUP: u8 = 1 << 1;
    pub const TARGET: u8 = 1 << 2;
    pub const TICKET: u8 = 1 << 3;
    pub const RETAINS: u8 = 1 << 4;
    pub const CATCHES_UP: u8 = 1 << 5;
    /// The timer is parked, with its remaining time as the note.
    pub const PAUSED: u8 = 1 << 6;
    /// Ending a timer with none of these only frees its slot.
    pub const OWES_AT_END: u8 = CLEANUP | TARGET | TICKET;
}

/// An interval up to this, about 18 minutes, fits in the task itself.
pub const SHORT_INTERVAL: u64 = (1 << 40) - 1;

/// Packed so that a whole slot takes 48 bytes.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
pub struct Task {
    /// `None` sends a selector.
    pub callback: Option<Callback>,
    pub context: Context,
    interval_low: u32,
    interval_high: u8,
    pub flags: u8,
}

impl Default for Task {
    fn default() -> Self {
        Self::new(None, Context::NULL, 0, 0)
    }
}

impl Task {
    #[inline(always)]
    pub fn new(callback: Option<Callback>, context: Context, interval: u64, flags: u8) -> Self {
        let (interval_low, interval_high) = (interval as u32, (interval >> 32) as u8);
        Self { callback, context, interval_low, interval_high, flags }
    }

    /// Meaningless with `flag::REPEAT`.
    #[inline(always)]
    pub fn short_interval(&self) -> u64 {
        u64::from(self.interval_high) << 32 | u64::from(self.interval_low)
    }

    #[inline(always)]
    pub fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }
}

/// The repetition of a timer with a count or a long interval.
#[derive(Clone, Copy, Default)]
pub struct Repeat {
    pub interval: u64,
    /// 0 for no limit.
    pub calls_left: u64,
}

/// What an ended timer still owes the host.
#[must_use]
pub struct Remains {
    pub cleanup: Cleanup,
    pub retained: Ref,
}

impl Remains {
    pub const NONE: Self = Self { cleanup: Cleanup::NONE, retained: Ref::NULL };

    /// Calls the host: hold no borrow. The cleanup comes first, so that it may use the target.
    #[inline(always)]
    pub fn settle(self) {
        self.cleanup.run();
        if !self.retained.is_null() {
            object::release_held(self.retained, Holder::Timer);
        }
    }
}
