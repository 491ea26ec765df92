//! The clock and threads on Windows.

use std::ffi::c_void;
use std::ops::Range;

use once_cell::sync::OnceCell;

const OUT_OF_INDEXES: u32 = u32::MAX;
const PIN_MODULE_AT_ADDRESS: u32 = 0x1 | 0x4;

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn QueryPerformanceCounter(count: &mut i64) -> i32;
    safe fn QueryPerformanceFrequency(frequency: &mut i64) -> i32;
    safe fn GetCurrentThreadId() -> u32;
    safe fn GetCurrentThreadStackLimits(low: &mut usize, high: &mut usize);
    safe fn IsThreadAFiber() -> i32;
    fn FlsAlloc(callback: unsafe extern "system" fn(*mut c_void)) -> u32;
    fn FlsSetValue(index: u32, value: *mut c_void) -> i32;
    safe fn TlsAlloc() -> u32;
    fn TlsGetValue(index: u32) -> *mut c_void;
    fn TlsSetValue(index: u32, value: *mut c_void) -> i32;
    fn GetModuleHandleExW(flags: u32, address: *const c_void, module: &mut *mut c_void) -> i32;
}

#[link(name = "ntdll")]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> u8;
}

pub fn now() -> u64 {
    let (mut count, mut frequency) = (0, 1);
    QueryPerformanceCounter(&mut count);
    QueryPerformanceFrequency(&mut frequency);
    (count as u128 * 1_000_000_000 / frequency as u128) as u64
}

#[inline(always)]
pub(super) fn thread_number() -> usize {
    GetCurrentThreadId() as usize
}

/// The FLS index whose callback sees a thread end.
static ENDING: OnceCell<u32> = OnceCell::new();
/// The TLS index that says which value is this thread's. Rust's own thread-locals cannot say:
/// under MinGW they may be freed before the callback.
static OWNER: OnceCell<u32> = OnceCell::new();

unsafe extern "system" fn thread_ended(value: *mut c_void) {
    // Windows also calls this when a fiber is deleted, and for the thread that exits the process.
    let is_ending = IsThreadAFiber() == 0 && RtlDllShutdownInProgress() == 0;
    if is_ending
        && !value.is_null()
        && value == own_value()
        && let Some(&owner) = OWNER.get()
    {
        // SAFETY: the index is never freed. The value is this thread's, and the manual forbids the
        // one other way to get here: deleting the fiber that this thread once was.
        unsafe {
            TlsSetValue(owner, std::ptr::null_mut());
            super::thread::on_thread_end(value);
        }
    }
}

/// Has `thread::on_thread_end(value)` called when this thread ends. False if that is impossible.
/// A thread that runs fibers gets no such call.
pub(super) fn call_at_thread_end(value: *mut c_void) -> bool {
    // The value would go with the fiber, which may end before the thread and on another one.
    if IsThreadAFiber() != 0 {
        return true;
    }
    let checked = |index| if index == OUT_OF_INDEXES { Err(()) } else { Ok(index) };
    // SAFETY: the module is pinned so that the callback stays mapped.
    let ending = ENDING.get_or_try_init(|| unsafe {
        let address = thread_ended as *const c_void;
        GetModuleHandleExW(PIN_MODULE_AT_ADDRESS, address, &mut std::ptr::null_mut());
        checked(FlsAlloc(thread_ended))
    });
    let (Ok(&ending), Ok(&owner)) = (ending, OWNER.get_or_try_init(|| checked(TlsAlloc()))) else {
        return false;
    };
    // SAFETY: no index is ever freed.
    unsafe {
        let is_set = TlsSetValue(owner, value) != 0 && FlsSetValue(ending, value) != 0;
        if !is_set {
            TlsSetValue(owner, std::ptr::null_mut());
        }
        is_set
    }
}

/// What this thread gave to `call_at_thread_end`, until that call begins; or null.
#[cold]
pub(super) fn own_value() -> *mut c_void {
    // SAFETY: the index is never freed.
    OWNER.get().map_or(std::ptr::null_mut(), |&index| unsafe { TlsGetValue(index) })
}

/// Windows has no fork.
pub(super) fn call_in_child(_: extern "C" fn()) -> bool {
    true
}

/// Windows has no cancellation.
pub fn without_cancellation<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// The stack of the fiber that is running, which may be the thread's own.
pub(super) fn stack_bounds() -> Option<Range<usize>> {
    let (mut low, mut high) = (0, 0);
    GetCurrentThreadStackLimits(&mut low, &mut high);
    Some(low..high)
}
