//! The leak report at exit, as late as each system allows.

use super::leaks::report_leaks;
use crate::error::{Line, set_running_call};
use crate::host::error_handler;
use crate::object::Ref;

pub use hook::report_leaks_at_exit;

extern "C" fn report() {
    set_running_call("the report at exit");
    let _ = std::panic::catch_unwind(|| match report_leaks(Ref::NULL) {
        Ok(report) => error_handler::announce(None, report.text.as_c_str()),
        Err(error) => {
            let line = Line::new(format_args!("no leak report at exit: {error}"));
            error_handler::announce(Some(error.status), line.as_c_str());
        }
    });
}

/// `atexit` would run before the destructors of the statics that were made earlier.
#[cfg(any(target_os = "linux", target_os = "freebsd"))]
mod hook {
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::Relaxed;

    static ASKED: AtomicBool = AtomicBool::new(false);

    /// The lowest priority that a program may use, which runs last.
    #[used]
    #[unsafe(link_section = ".fini_array.00101")]
    static FINALIZER: extern "C" fn() = report_if_asked;

    extern "C" fn report_if_asked() {
        if ASKED.load(Relaxed) {
            super::report();
        }
    }

    pub fn report_leaks_at_exit() {
        // A linker takes from a static library only what something refers to.
        std::hint::black_box(&raw const FINALIZER);
        ASKED.store(true, Relaxed);
    }
}

#[cfg(not(any(target_os = "linux", target_os = "freebsd")))]
mod hook {
    pub fn report_leaks_at_exit() {
        // SAFETY: the function may run at any time.
        unsafe { libc::atexit(super::report) };
    }
}
