//! Vtables whose every function reports the call, and returns zero where it can.
//!
//! A trap does not know the signature that it stands in for. It may return only where the caller
//! removes the arguments and takes the result from registers. Everywhere else it aborts.

use std::iter::repeat_n;

use super::itanium::WORD;
use super::quarantine;
use super::types::{Abi, Type, Vtables};
use super::zombie::Block;
use crate::error::{Error, Result, Status, set_running_call};
use crate::fallible::{try_box, try_collect};
use crate::host::call_out;
use crate::object;

/// A vtable's length cannot be read. cocos2d-x's largest class has about 250 functions.
const FUNCTIONS: usize = 512;

/// Points the vtable pointers of the object whose counted base is at `base` in `block` at traps.
///
/// # Safety
/// The block must be writable.
#[inline]
pub unsafe fn install(ty: &Type, block: &Block, base: usize) {
    // WebAssembly checks each indirect call's signature, so no one function can take them all.
    if cfg!(target_family = "wasm") {
        return;
    }
    let Ok(tables) = ty.traps.get_or_try_init(|| make_tables(ty)) else { return };
    for &(offset, vtable) in &tables.pointers {
        let offset = base.wrapping_add_signed(offset);
        if offset < block.size().saturating_sub(WORD - 1) {
            // SAFETY: the caller's promise, and the word is within the block.
            unsafe { ((block.range().start + offset) as *mut usize).write_unaligned(vtable) };
        }
    }
}

#[cold]
fn make_tables(ty: &Type) -> Result<Box<Vtables>> {
    let trap = if ty.abi() == Abi::Itanium { entry::ITANIUM } else { entry::MICROSOFT };
    let mut words = Vec::new();
    words.try_reserve_exact(ty.parts().iter().map(|part| part.header.len() + FUNCTIONS).sum())?;
    let pointers = try_collect(ty.parts().iter().map(|part| {
        words.extend(&part.header);
        let functions = words.as_ptr_range().end as usize;
        words.extend(repeat_n(trap as usize, FUNCTIONS));
        (part.offset, functions)
    }))?;
    try_box(Vtables { pointers, _words: words })
}

/// Reports the call whose first two arguments these are, and aborts unless it can return. Where a
/// result goes through memory, most ABIs pass its address first and the object second.
#[inline(always)]
fn report(first: usize, second: usize, can_return: bool) {
    let zombie_at = |address: usize| {
        quarantine::find(|zombie| zombie.block().range().contains(&address), |found| found.handle)
    };
    let reporting = || {
        let called = zombie_at(first);
        let goes_on = can_return && called.is_some();
        let text = if goes_on {
            "is already destroyed; expected a live object (a missing retain, or an extra release?)"
        } else {
            "is already destroyed, and this call cannot be skipped safely, so the program ends"
        };
        set_running_call("virtual call");
        object::report(match called.or_else(|| zombie_at(second)) {
            Some(handle) => Error::new(Status::Stale, text).about(handle),
            None => {
                Error::new(Status::Stale, "the object is destroyed and freed; the program ends")
            }
        });
        goes_on
    };
    // This may be under a callback, whose caller's name must come back.
    if !call_out(|| std::panic::catch_unwind(reporting)).unwrap_or(false) {
        std::process::abort();
    }
}

/// The functions that the tables hold.
mod entry {
    use super::report;

    /// Microsoft's ABI passes a result's address after the object, where it looks like any argument.
    pub const MICROSOFT: *const () = cannot_return as *const ();

    #[cfg(not(all(windows, target_arch = "x86")))]
    extern "C" fn cannot_return(first: usize, second: usize) {
        report(first, second, false);
    }

    /// The callee removes the arguments here, whichever compiler made the caller.
    #[cfg(all(windows, target_arch = "x86"))]
    extern "thiscall" fn cannot_return(first: usize, second: usize) {
        report(first, second, false);
    }

    pub use processor::ITANIUM;

    #[cfg(any(target_arch = "x86_64", target_arch = "arm", all(unix, target_arch = "x86")))]
    mod processor {
        /// As wide as the integer registers that carry a result.
        #[cfg(all(unix, target_arch = "x86_64"))]
        type Integers = u128;
        #[cfg(not(all(unix, target_arch = "x86_64")))]
        type Integers = u64;

        pub const ITANIUM: *const () = trap as *const ();

        extern "C" fn trap(first: usize, second: usize) -> Integers {
            super::report(first, second, true);
            // SAFETY: it clears only the registers that carry a floating result, and declares them.
            #[cfg(target_arch = "x86_64")]
            unsafe {
                std::arch::asm!("xorps xmm0, xmm0", "xorps xmm1, xmm1", out("xmm0") _, out("xmm1") _);
            }
            // SAFETY: as above.
            #[cfg(all(target_arch = "arm", target_abi = "eabihf"))]
            unsafe {
                std::arch::asm!("", in("d0") 0.0, in("d1") 0.0, in("d2") 0.0, in("d3") 0.0);
            }
            0
        }
    }

    #[cfg(target_arch = "aarch64")]
    mod processor {
        /// How far above the stack pointer a caller's own variables are taken to lie.
        const LARGEST_FRAME: usize = 1 << 16;

        pub const ITANIUM: *const () = enter as *const ();

        /// A result's address has a register of its own here, which no argument can name.
        #[unsafe(naked)]
        extern "C" fn enter() {
            // The hint marks the target of an indirect call, where that is enforced.
            std::arch::naked_asm!("hint #34", "mov x1, x8", "mov x2, sp", "b {}", sym trap);
        }

        /// In other calls that register holds leftovers, which seldom point into the caller's frame.
        extern "C" fn trap(object: usize, result: usize, stack: usize) -> u128 {
            super::report(object, 0, result.wrapping_sub(stack) >= LARGEST_FRAME);
            // SAFETY: it only puts zeroes in the registers that carry a floating result.
            unsafe {
                std::arch::asm!("", in("d0") 0.0, in("d1") 0.0, in("d2") 0.0, in("d3") 0.0);
            }
            0
        }
    }

    #[cfg(not(any(
        target_arch = "x86_64",
        target_arch = "arm",
        target_arch = "aarch64",
        all(unix, target_arch = "x86")
    )))]
    mod processor {
        pub const ITANIUM: *const () = super::MICROSOFT;
    }
}
