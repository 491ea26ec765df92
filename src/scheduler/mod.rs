//! Frames: updates by priority, timers by target and key, and posted work.
//!
//! # Ground rules
//!
//! - `state` holds the edits and `frame` the loop. Neither calls the host while the state is
//!   borrowed: an edit collects its pending cleanups, and a frame asks for one call at a time.
//! - A cleanup runs once, as soon as its entry has ended and its callback is not running.
//! - A frame costs what is due in it. Removing never needs memory.
//!
//! # The states of a timer
//!
//! | State | Where it waits | Left by |
//! |---|---|---|
//! | Listed | In the agenda: it is new, due, or will be in the next frame | Its turn |
//! | Waiting | In the wheel | Its deadline, a restart or a pause |
//! | Frozen | Nowhere: its target is paused | The resume |

mod agenda;
mod callback;
mod countdown;
mod frame;
mod key;
mod pace;
mod slab;
mod state;
mod targets;
mod time;
mod timers;
mod updates;

pub use callback::FrameFn;
pub use countdown::Timing;
pub use frame::advance;
pub use state::{NewEntry, Scheduler};
pub use targets::{Address, Owner};

use crate::error::Result;
use crate::host::Cleanup;
use crate::mailbox::{Mailbox, Post};
use crate::object::{Kind, Ref};
use crate::ownership::{self, CallGuard, ThreadBound};
use callback::PendingCleanups;
use time::Span;

// SAFETY: nothing else is of this kind.
unsafe impl ThreadBound for Scheduler {
    const KIND: Kind = Kind::Scheduler;
    type Shared = Mailbox<Post>;

    fn finish(&mut self, posts: &Mailbox<Post>) {
        self.targets.end_watches();
        self.cleanups.take_all().for_each(Cleanup::run);
        discard(posts);
    }

    fn for_each_held(&self, _: &mut dyn FnMut(Ref)) {}
}

pub fn create() -> Result<Ref> {
    ownership::create(Scheduler::new(), Mailbox::new(usize::MAX))
}

/// Makes an edit and then runs the cleanups that it has left pending.
#[inline(always)]
pub fn edit<R>(
    handle: Ref,
    change: impl FnOnce(&mut Scheduler, &mut PendingCleanups) -> Result<R>,
) -> Result<R> {
    let mut pending = PendingCleanups::default();
    let result = ownership::with(handle, |scheduler| change(scheduler, &mut pending))?;
    if !pending.is_empty() {
        run_pending(&CallGuard::new(handle)?, pending);
    }
    Ok(result)
}

fn run_pending(guard: &CallGuard<Scheduler>, mut pending: PendingCleanups) {
    std::iter::from_fn(|| guard.state().cleanups.take_next(&mut pending))
        .for_each(|cleanup| cleanup.run());
}

pub fn post(handle: Ref, post: Post) -> Result<()> {
    ownership::with_shared::<Scheduler, _>(handle, |posts| posts.post(post).map(drop))
}

pub fn discard_posts(handle: Ref) -> Result<usize> {
    ownership::with_shared::<Scheduler, _>(handle, |posts| Ok(discard(posts)))
}

fn discard(posts: &Mailbox<Post>) -> usize {
    let batch = posts.take_all();
    let count = batch.len();
    batch.into_iter().for_each(|post| post.into_cleanup().run());
    count
}

impl Scheduler {
    pub fn time_scale(&self) -> f64 {
        self.pace.scale
    }

    pub fn set_time_scale(&mut self, scale: f64) -> Result<()> {
        self.pace.scale = time::finite(scale, "scale")?;
        Ok(())
    }

    pub fn set_max_delta(&mut self, seconds: f64) -> Result<()> {
        self.pace.max_delta = Span::to_wait(seconds, "seconds")?;
        Ok(())
    }

    pub fn set_max_catch_up(&mut self, calls: u32) {
        self.timers.max_catch_up = calls;
    }

    pub fn set_fixed_step(&mut self, seconds: f64) -> Result<()> {
        self.pace.set_step(Span::to_wait(seconds, "seconds")?);
        Ok(())
    }

    pub fn interpolation(&self) -> f64 {
        self.pace.interpolation()
    }
}
