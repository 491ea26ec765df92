//! Shows a stack as the host's functions, files and lines.

use std::ffi::c_void;
use std::fmt::{self, Write};
use std::path::Path;

use backtrace::{Symbol, SymbolName};
use hashbrown::HashMap;
use once_cell::sync::OnceCell;

use super::stacks::{Epoch, Origin, Stack};
use super::unwind;
use crate::error::{Plain, Text};
use crate::sync::{Mutex, lock_private};
use crate::sys::sanitizers::Unchecked;

const FRAMES_SHOWN: usize = 10;
const ADDRESSES_REMEMBERED: usize = 1 << 13;
/// The resolver aborts when memory runs out, so it runs only while this much is to be had.
const HEADROOM: usize = 256 << 20;

/// The starts of the mangled names that are the library's, its C++ wrappers' or `std`'s.
const HIDDEN_NAMES: [&str; 9] = [
    "tn_",
    "_ZN6tenure",
    "_ZNK6tenure",
    "_ZZN6tenure",
    "_ZSt",
    "_ZNSt",
    "_ZNKSt",
    "__rust_",
    "_Unwind_",
];
const HIDDEN_CRATES: [&str; 5] = ["tenure::", "backtrace::", "core::", "alloc::", "std::"];

/// An address, and when its module was loaded.
type Place = (usize, Option<Epoch>);

/// An error may repeat in every frame, and resolving is slow.
static RESOLVED: Mutex<Option<HashMap<Place, Text>>> = Mutex::new(None);
/// The resolver lists the modules once, at its first use. It would name the frames of a later one
/// after whatever had its address then.
static RESOLVER_STARTED: OnceCell<Epoch> = OnceCell::new();

/// Starts a new line for each frame.
pub fn write_stack(out: &mut Text, stack: &Stack) -> fmt::Result {
    let mut shown = 0;
    for address in stack.addresses() {
        for frame in frames_at(address, stack.epoch)?.as_str().lines() {
            write!(out, "\n      {frame}")?;
            shown += 1;
            if shown == FRAMES_SHOWN || frame.split(' ').next() == Some("main") {
                return Ok(());
            }
        }
    }
    if shown == 0 { out.write_str("\n      (no stack)") } else { Ok(()) }
}

/// The frame that asked for an object: the first that is no constructor and no `create` function.
pub fn maker(creation: &Stack) -> Result<Option<Text>, fmt::Error> {
    for address in creation.addresses() {
        let frames = frames_at(address, creation.epoch)?;
        if let Some(frame) = frames.as_str().lines().find(|frame| !only_constructs(frame)) {
            return Text::of(frame).map(Some);
        }
    }
    Ok(None)
}

fn only_constructs(frame: &str) -> bool {
    let function = frame.split(['(', ' ']).next().unwrap_or(frame);
    let mut names = function.rsplit("::").map(|name| name.split('<').next().unwrap_or(name));
    let (name, class) = (names.next().unwrap_or(function), names.next());
    class == Some(name) || name == "create" || name.starts_with("createWith")
}

/// A line for each function that is inlined at `address`, and one for the function around them.
fn frames_at(address: usize, captured: Epoch) -> Result<Text, fmt::Error> {
    let origin = unwind::origin(address);
    if origin.is_some_and(|origin| origin.loaded.is_none_or(|loaded| loaded > captured)) {
        // The module that made the call is gone, and another may have its place.
        return Text::of(format_args!("{address:#x}"));
    }
    let Origin { loaded, now } = origin.unwrap_or(Origin { loaded: None, now: Epoch::UNKNOWN });
    if let Some(known) = lock_private(&RESOLVED).get_or_insert_default().get(&(address, loaded)) {
        return Text::of(known);
    }
    if std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(HEADROOM).is_err()
        || loaded > Some(*RESOLVER_STARTED.get_or_init(|| now))
    {
        return unnamed_frame(address);
    }
    // It opens and reads the modules' files.
    let frames = crate::sys::without_cancellation(|| resolve(address))?;
    let copy = Text::of(&frames)?;
    let mut resolved = lock_private(&RESOLVED);
    let resolved = resolved.get_or_insert_default();
    if resolved.len() == ADDRESSES_REMEMBERED {
        resolved.clear();
    }
    if resolved.try_reserve(1).is_ok() {
        resolved.insert((address, loaded), copy);
    }
    Ok(frames)
}

fn resolve(address: usize) -> Result<Text, fmt::Error> {
    // The resolver's caches are under a lock that the host's TSan cannot see.
    let _unchecked = Unchecked::begin();
    let mut frames = Text::default();
    let mut outcome = None;
    backtrace::resolve(address as *mut c_void, |symbol| {
        if let Some(name) = symbol.name() {
            outcome = Some(outcome.unwrap_or(Ok(())).and(write_frame(&mut frames, &name, symbol)));
        }
    });
    outcome.map_or_else(|| unnamed_frame(address), |written| written.map(|()| frames))
}

fn write_frame(out: &mut Text, name: &SymbolName<'_>, symbol: &Symbol) -> fmt::Result {
    let shown = Text::of(format_args!("{name:#}"))?;
    // Only a Rust name has a longer form, with a hash. C++ programs have namespaces called `core`.
    let is_rust = Text::of(name)? != shown;
    let path = shown.as_str().trim_start_matches('<');
    if HIDDEN_NAMES.iter().any(|start| name.as_bytes().starts_with(start.as_bytes()))
        || is_rust && HIDDEN_CRATES.iter().any(|start| path.starts_with(start))
    {
        return Ok(());
    }
    write!(out, "{}", Plain(shown.as_str().as_bytes()))?;
    if let Some((file, line)) = symbol.filename().and_then(Path::file_name).zip(symbol.lineno()) {
        write!(out, " ({}:{line})", Plain(file.as_encoded_bytes()))?;
    }
    out.write_char('\n')
}

/// The module and the offset of the call, as `addr2line` takes them.
#[cfg(unix)]
fn unnamed_frame(address: usize) -> Result<Text, fmt::Error> {
    // SAFETY: zeroes are a valid `Dl_info`; `dladdr` takes any address, and the name that it gives
    // is a C string that is used at once.
    let (path, base) = unsafe {
        let mut module: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address as *const c_void, &mut module) == 0 || module.dli_fname.is_null() {
            return Text::of(format_args!("{address:#x}"));
        }
        (std::ffi::CStr::from_ptr(module.dli_fname).to_bytes(), module.dli_fbase.addr())
    };
    match path.rsplit(|&byte| byte == b'/').next().unwrap_or(path) {
        file if file.starts_with(b"libtenure.") => Ok(Text::default()),
        file => Text::of(format_args!("{}+{:#x}", Plain(file), address - 1 - base)),
    }
}

#[cfg(not(unix))]
fn unnamed_frame(address: usize) -> Result<Text, fmt::Error> {
    Text::of(format_args!("{address:#x}"))
}
