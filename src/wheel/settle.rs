//! Finds the earliest timer by moving buckets to the front, a bounded amount at a time.

use std::mem::{self, MaybeUninit};

use super::buckets::{ASIDE, LEVELS, SMALL};
use super::chunks::ENTRIES;
use super::front::Entry;
use super::slots::{IN_FRONT, LOOSE, PARKED, Slot};
use super::{Key, NEVER, REARMED, Wheel};
use crate::error::Result;
use crate::sys::prefetch;

/// About how many timers one step may touch: well under a millisecond's work.
pub const STEP: usize = 8192;
/// How many slots are asked for before the first of them is read.
const BATCH: usize = 8 * ENTRIES;
/// How many outdated entries the front may have beyond one for each timer in it.
const OUTDATED_ALLOWANCE: usize = 1024;

/// A timer that a pass has taken. It is now parked.
pub struct Due<T> {
    pub key: Key,
    pub deadline: u64,
    pub payload: T,
}

pub enum Step<T> {
    Due(Due<T>),
    /// Work was done and more is needed; ask again.
    Working,
    Done,
}

enum Found {
    /// It has left its place, and is still to be parked.
    Timer(u32),
    Working,
    Nothing,
}

pub struct Pass {
    /// What is scheduled with a sequence above this waits for the next pass.
    barrier: u64,
    /// The earliest timer that this pass has put aside. Without one, what is there is an earlier
    /// pass's.
    pub put_aside: Option<Entry>,
    /// When coarse buckets last moved down.
    spread_at: u64,
}

impl Pass {
    pub fn new(now: u64) -> Self {
        Self { barrier: 0, put_aside: None, spread_at: now }
    }

    #[inline(always)]
    pub fn must_wait(&self, sequence: u64) -> bool {
        sequence > self.barrier && sequence & REARMED == 0
    }
}

impl<T> Slot<T> {
    #[inline(always)]
    fn is_in_front_as(&self, entry: &Entry) -> bool {
        self.sequence == entry.sequence && self.place == IN_FRONT
    }

    #[inline(always)]
    fn take(&mut self, index: u32) -> Due<T>
    where
        T: Copy,
    {
        self.place = PARKED;
        let key = Key { index, generation: self.generation };
        Due { key, deadline: self.deadline, payload: self.payload }
    }
}

impl<T: Default> Wheel<T> {
    /// Moves the clock if that is all that a pass at `now` would do.
    #[inline(always)]
    pub fn idle_until(&mut self, now: u64) -> bool {
        let now = now.max(self.now);
        let tick = self.buckets.tick(now);
        let is_idle = !self.may_be_due(now)
            && (!self.buckets.has_coarse() || tick == self.buckets.tick(self.pass.spread_at));
        if is_idle {
            (self.now, self.pass.spread_at, self.buckets.cursor) = (now, now, tick);
        }
        is_idle
    }

    /// False if no timer is due at `now`.
    #[inline(always)]
    pub fn may_be_due(&self, now: u64) -> bool {
        now >= self.buckets.floor || now >= self.front.earliest() || !self.buckets.is_empty(ASIDE)
    }

    /// Moves the clock, never back, and starts a pass over what is then due. The pass may be left
    /// unfinished.
    #[inline]
    pub fn begin_pass(&mut self, now: u64) {
        self.now = now.max(self.now);
        self.pass.barrier = self.next_sequence | REARMED;
        self.pass.put_aside = None;
        self.shortlist.forget();
    }

    /// The pass's next timer, by deadline and then in the order of scheduling. Timers scheduled
    /// since the pass began wait for the next one.
    #[inline(always)]
    pub fn take_due(&mut self) -> Step<T>
    where
        T: Copy,
    {
        let top = self.front.first();
        let is_next = top.deadline <= self.now
            && top.deadline < self.buckets.floor
            && top.sequence <= self.pass.barrier
            && self.buckets.is_empty(ASIDE);
        if is_next {
            let slot = &mut self.slots[top.index];
            if slot.is_in_front_as(&top) {
                self.front.pop();
                self.in_front -= 1;
                return Step::Due(slot.take(top.index));
            }
        }
        if self.may_be_due(self.now) {
            match self.find_due() {
                Found::Timer(index) => return Step::Due(self.slots[index].take(index)),
                Found::Working => return Step::Working,
                Found::Nothing => {}
            }
        }
        self.end_pass();
        Step::Done
    }

    /// One step towards the pass's next timer.
    #[inline(never)]
    fn find_due(&mut self) -> Found {
        let (limit, mut work) = (self.due_by(), 0);
        while work < STEP && self.shortlist.is_empty() {
            let top = self.current_top(&mut work).filter(|top| top.deadline <= limit);
            match self.bucket_before(top.map_or(limit, |top| top.deadline), work) {
                Some(bucket) => match self.empty_some(bucket, STEP) {
                    Ok(done) => work += done,
                    Err(_) => break,
                },
                None if work < STEP => return top.map_or(Found::Nothing, |top| self.take_top(top)),
                None => {}
            }
        }
        if work >= STEP {
            return Found::Working;
        }
        self.take_due_by_scanning().map_or(Found::Nothing, Found::Timer)
    }

    #[inline(always)]
    fn take_top(&mut self, top: Entry) -> Found {
        self.front.pop();
        self.in_front -= 1;
        if self.pass.must_wait(top.sequence) {
            self.put_aside(top);
            return Found::Working;
        }
        Found::Timer(top.index)
    }

    #[cold]
    fn put_aside(&mut self, entry: Entry) {
        self.pass.put_aside = Some(self.pass.put_aside.map_or(entry, |other| other.min(entry)));
        let filed = self.buckets.put_aside(entry.index);
        let slot = &mut self.slots[entry.index];
        (slot.place, slot.position) = filed;
    }

    /// The timer that the pass will probably take `distance` calls from now, and its payload, so
    /// that their memory can be asked for. It may have ended. A small wheel needs no such help.
    #[inline(always)]
    pub fn upcoming(&self, distance: usize) -> Option<(u32, &T)> {
        if self.len <= SMALL {
            return None;
        }
        let index = self.front.upcoming(distance)?.index;
        Some((index, &self.slots.get(index)?.payload))
    }

    /// The earliest timer, if it is already known.
    #[inline(always)]
    pub(super) fn settled_top(&self) -> Option<Entry> {
        let top = self.front.top()?;
        (top.deadline < self.buckets.floor && self.is_current(&top) && !self.has_earlier_aside())
            .then_some(top)
    }

    #[inline(always)]
    fn has_earlier_aside(&self) -> bool {
        !self.buckets.is_empty(ASIDE) && self.pass.put_aside.is_none()
    }

    #[inline(always)]
    fn is_current(&self, entry: &Entry) -> bool {
        self.slots[entry.index].is_in_front_as(entry)
    }

    /// The front's top after outdated entries are dropped. Not to be trusted once `work` is a step.
    #[inline(always)]
    pub(super) fn current_top(&mut self, work: &mut usize) -> Option<Entry> {
        while *work < STEP {
            let top = self.front.top()?;
            if self.is_current(&top) {
                return Some(top);
            }
            self.front.pop();
            *work += 1;
        }
        None
    }

    /// A bucket that may hold a timer due by `time`, unless the step's work is done.
    #[inline(always)]
    pub(super) fn bucket_before(&mut self, time: u64, work: usize) -> Option<u16> {
        if work >= STEP {
            return None;
        }
        if self.buckets.floor > time && !self.has_earlier_aside() {
            return None;
        }
        self.complete_removals();
        if self.has_earlier_aside() {
            return Some(ASIDE);
        }
        let (bound, bucket) = self.buckets.earliest();
        self.buckets.floor = bound;
        self.move_cursor();
        (bound <= time).then_some(bucket)
    }

    #[inline(always)]
    fn move_cursor(&mut self) {
        self.buckets.cursor =
            self.buckets.cursor.max(self.buckets.tick(self.buckets.floor.min(self.now)));
    }

    /// Takes about `most` timers out of a bucket, and returns how many it took.
    #[inline(never)]
    pub(super) fn empty_some(&mut self, bucket: u16, most: usize) -> Result<usize> {
        if self.front.len() > 2 * self.in_front + OUTDATED_ALLOWANCE {
            return Ok(self.unfold_front());
        }
        if bucket == LOOSE {
            return self.sweep();
        }
        // Timers due before `end` go to the front. The others have been moved later, or belong one
        // ring down.
        let end = match bucket {
            ASIDE => NEVER,
            _ if self.buckets.can_move_down(bucket) => 0,
            _ => self.buckets.end_time(bucket),
        };
        let mut taken = 0;
        let mut outcome = Ok(());
        while taken < most && !self.buckets.is_empty(bucket) {
            if end != 0 {
                outcome = self.front.reserve(BATCH);
                if outcome.is_err() {
                    break;
                }
            }
            taken += self.move_batch(bucket, end, BATCH.min(most - taken + ENTRIES - 1));
        }
        self.front.seal();
        outcome.map(|()| taken)
    }

    #[inline(always)]
    fn move_batch(&mut self, bucket: u16, end: u64, most: usize) -> usize {
        let mut batch = [MaybeUninit::<u32>::uninit(); BATCH];
        let mut len = 0;
        while len + ENTRIES <= most && !self.buckets.is_empty(bucket) {
            self.buckets.take_some(bucket, |index| {
                let slot = &self.slots[index];
                prefetch(&slot.place);
                prefetch(&slot.sequence);
                batch[len].write(index);
                len += 1;
            });
        }
        for index in &batch[..len] {
            // SAFETY: the first `len` were written above.
            let index = unsafe { index.assume_init() };
            let slot = &mut self.slots[index];
            let (deadline, sequence) = (slot.deadline, slot.sequence);
            if deadline < end {
                slot.place = IN_FRONT;
                self.in_front += 1;
                self.front.gather(Entry { deadline, sequence, index });
            } else {
                (slot.place, slot.position) = self.buckets.file(index, deadline);
            }
        }
        len
    }

    /// Sends the front's timers back to the buckets, to be rid of its outdated entries.
    #[cold]
    fn unfold_front(&mut self) -> usize {
        let front = mem::take(&mut self.front);
        let len = front.len();
        if mem::take(&mut self.in_front) > 0 {
            for entry in front.into_entries() {
                if self.is_current(&entry) {
                    self.refile(entry.index);
                }
            }
        }
        len
    }

    /// Ends a pass by moving down a share of each coarse bucket that is coming up, so that none
    /// has to move all at once when its first timer is due.
    #[inline(always)]
    fn end_pass(&mut self) {
        self.move_cursor();
        let tick = self.buckets.tick(self.now);
        let elapsed = tick - self.buckets.tick(mem::replace(&mut self.pass.spread_at, self.now));
        if elapsed > 0 && self.buckets.has_coarse() {
            self.spread(tick, elapsed);
        }
    }

    #[inline(never)]
    fn spread(&mut self, tick: u64, elapsed: u64) {
        self.complete_removals();
        for level in 0..LEVELS {
            if let Some((summary, bucket)) = self.buckets.earliest_coarse(level)
                && self.buckets.can_move_down(bucket)
            {
                let ticks_left = self.buckets.tick(summary.bound).saturating_sub(tick).max(1);
                let share = u64::from(summary.len).saturating_mul(2 * elapsed).div_ceil(ticks_left);
                // Moving down needs no memory, so it cannot fail.
                let _ = self.empty_some(bucket, share.min(STEP as u64) as usize);
            }
        }
    }
}
