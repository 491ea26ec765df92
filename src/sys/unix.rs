//! The clock and threads on POSIX systems.

use std::ffi::c_void;
use std::ops::Range;

use once_cell::sync::OnceCell;

/// Apple's `CLOCK_MONOTONIC` has only microseconds, and unlike Linux's it runs during sleep.
#[cfg(target_vendor = "apple")]
const CLOCK: libc::clockid_t = libc::CLOCK_UPTIME_RAW;
#[cfg(not(target_vendor = "apple"))]
const CLOCK: libc::clockid_t = libc::CLOCK_MONOTONIC;

static KEY: OnceCell<libc::pthread_key_t> = OnceCell::new();

#[inline]
pub fn now() -> u64 {
    // SAFETY: zero is a valid `timespec`, and the call writes only to it.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(CLOCK, &mut time);
        time
    };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Has `thread::on_thread_end(value)` called when this thread ends. False if that is impossible.
pub(super) fn call_at_thread_end(value: *mut c_void) -> bool {
    unsafe extern "C" fn thread_ended(value: *mut c_void) {
        // SAFETY: the system passes the value that this thread set, as the thread ends.
        unsafe { super::thread::on_thread_end(value) }
    }

    let key = KEY.get_or_try_init(|| {
        let mut made = 0;
        // SAFETY: the destructor stays mapped, since the library is never unloaded.
        let error = unsafe { libc::pthread_key_create(&mut made, Some(thread_ended)) };
        if error == 0 { Ok(made) } else { Err(error) }
    });
    // SAFETY: the key is never deleted.
    key.is_ok_and(|&key| unsafe { libc::pthread_setspecific(key, value) } == 0)
}

/// What this thread gave to `call_at_thread_end`, until that call begins; or null.
#[cfg(any(target_vendor = "apple", target_os = "android"))]
#[cold]
pub(super) fn own_value() -> *mut c_void {
    // SAFETY: the key is never deleted.
    KEY.get().map_or(std::ptr::null_mut(), |&key| unsafe { libc::pthread_getspecific(key) })
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[inline(always)]
pub(super) fn thread_number() -> usize {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_self() as usize }
}

/// False if there is no memory to note it.
pub(super) fn call_in_child(action: extern "C" fn()) -> bool {
    unsafe extern "C" {
        fn pthread_atfork(
            before: Option<extern "C" fn()>,
            in_parent: Option<extern "C" fn()>,
            in_child: Option<extern "C" fn()>,
        ) -> libc::c_int;
    }
    // SAFETY: the function stays mapped, since the library is never unloaded.
    unsafe { pthread_atfork(None, None, Some(action)) == 0 }
}

/// Runs `work` with a pending `pthread_cancel` held off until the host's next cancellation point.
#[cfg(not(target_os = "android"))]
pub fn without_cancellation<R>(work: impl FnOnce() -> R) -> R {
    const DISABLE: libc::c_int = if cfg!(target_vendor = "apple") { 0 } else { 1 };
    unsafe extern "C" {
        safe fn pthread_setcancelstate(state: libc::c_int, old: &mut libc::c_int) -> libc::c_int;
    }
    let mut state = 0;
    pthread_setcancelstate(DISABLE, &mut state);
    let result = work();
    pthread_setcancelstate(state, &mut 0);
    result
}

/// Android has no `pthread_cancel`.
#[cfg(target_os = "android")]
pub fn without_cancellation<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// The stack that this thread started on.
#[cfg(any(target_os = "linux", target_os = "android"))]
pub(super) fn stack_bounds() -> Option<Range<usize>> {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let (mut start, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once the first call has filled them in.
    without_cancellation(|| unsafe {
        (libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0).then(|| {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            start.addr()..start.addr() + size
        })
    })
}

#[cfg(target_vendor = "apple")]
pub(super) fn stack_bounds() -> Option<Range<usize>> {
    // SAFETY: the calling thread is a valid one.
    unsafe {
        let end = libc::pthread_get_stackaddr_np(libc::pthread_self()).addr();
        Some(end - libc::pthread_get_stacksize_np(libc::pthread_self())..end)
    }
}

#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple")))]
pub(super) fn stack_bounds() -> Option<Range<usize>> {
    None
}
