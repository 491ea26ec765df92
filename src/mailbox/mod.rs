//! Work that any thread hands to the owner of a queue or a scheduler.

mod fifo;

use std::sync::atomic::Ordering::{Acquire, Release};

use fifo::Fifo;

use crate::error::{Error, Result, Status};
use crate::host::{HostCallback, HostFn};
use crate::sync::checked::{AtomicBool, Mutex, lock};

/// A posted function. Its cleanup follows whether it ran or not.
pub type Post = HostCallback<HostFn>;

/// First in, first out, with a limit on the backlog.
pub struct Mailbox<T> {
    /// Every message passes this lock, which also tells the host's TSan that it was handed over.
    backlog: Mutex<Backlog<T>>,
    /// Whether there is a backlog, for an owner that must not pay for the lock on every frame.
    /// Written under the lock.
    has_mail: AtomicBool,
}

struct Backlog<T> {
    messages: Fifo<T>,
    limit: usize,
    /// The messages are numbered from 0; this many have been posted.
    posted: u64,
}

impl<T> Mailbox<T> {
    pub fn new(limit: usize) -> Self {
        let backlog = Mutex::new(Backlog { messages: Fifo::default(), limit, posted: 0 });
        Self { backlog, has_mail: AtomicBool::new(false) }
    }

    /// What is already there stays, even above the new limit.
    pub fn set_limit(&self, limit: usize) {
        lock(&self.backlog).limit = limit;
    }

    /// True if the mailbox was empty, so that the owner may need waking.
    pub fn post(&self, message: T) -> Result<bool> {
        self.post_numbered(|_| message).map(|(_, is_first)| is_first)
    }

    /// Like `post`, for a message that needs its own number, which is also returned.
    pub fn post_numbered(&self, write: impl FnOnce(u64) -> T) -> Result<(u64, bool)> {
        let mut backlog = lock(&self.backlog);
        if backlog.messages.len() >= backlog.limit {
            let text = "has a full backlog of {} posts; expected its owner to catch up first";
            return Err(Error::new(Status::Limit, text).value(backlog.messages.len() as u64));
        }
        let number = backlog.posted;
        backlog.messages.push_with(|| write(number))?;
        backlog.posted += 1;
        self.has_mail.store(true, Release);
        Ok((number, backlog.messages.len() == 1))
    }

    /// Runs `change` on a message that is still waiting.
    pub fn edit<R>(&self, number: u64, change: impl FnOnce(&mut T) -> Option<R>) -> Option<R> {
        let mut backlog = lock(&self.backlog);
        let position = number.checked_sub(backlog.posted - backlog.messages.len() as u64)?;
        change(backlog.messages.get_mut(usize::try_from(position).ok()?)?)
    }

    pub fn bytes(&self) -> usize {
        lock(&self.backlog).messages.bytes()
    }

    #[inline(always)]
    pub fn has_mail(&self) -> bool {
        self.has_mail.load(Acquire)
    }

    pub fn len(&self) -> usize {
        lock(&self.backlog).messages.len()
    }

    /// The oldest message.
    pub fn take(&self) -> Option<T> {
        let mut backlog = lock(&self.backlog);
        let message = backlog.messages.pop();
        if backlog.messages.is_empty() {
            self.has_mail.store(false, Release);
        }
        message
    }

    /// The whole backlog, oldest first.
    pub fn take_all(&self) -> Fifo<T> {
        let mut backlog = lock(&self.backlog);
        self.has_mail.store(false, Release);
        std::mem::take(&mut backlog.messages)
    }
}

#[cfg(test)]
mod models {
    use loom::sync::Arc;
    use loom::thread;

    use super::*;

    #[test]
    fn posts_keep_their_order_and_none_waits_without_a_wake_up() {
        loom::model(|| {
            let shared = Arc::new((Mailbox::new(8), Mutex::new(false)));
            let send = |messages: &'static [u32]| {
                let shared = shared.clone();
                thread::spawn(move || {
                    for &message in messages {
                        if shared.0.post(message).unwrap() {
                            *lock(&shared.1) = true;
                        }
                    }
                })
            };
            let senders = [send(&[1, 2]), send(&[3])];
            // One pass of the owner, which then sets its alarm as `timers::wake` does.
            let mut received =
                Vec::from_iter(shared.0.has_mail().then(|| shared.0.take()).flatten());
            {
                let mut is_woken = lock(&shared.1);
                *is_woken = shared.0.has_mail();
            }
            senders.into_iter().for_each(|sender| sender.join().unwrap());

            assert!(*lock(&shared.1));
            received.extend(shared.0.take_all());
            assert_eq!(received.len(), 3);
            assert_eq!(
                received.iter().filter(|&&message| message != 3).collect::<Vec<_>>(),
                [&1, &2]
            );
        });
    }
}
