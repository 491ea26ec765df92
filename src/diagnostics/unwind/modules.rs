//! The ELF modules of the process, and since when each has been there.

use std::ffi::{CStr, c_int, c_void};
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::slice;

use libc::{Elf64_Phdr, PF_X, PT_GNU_EH_FRAME, PT_LOAD, PT_NOTE, dl_phdr_info};

use crate::diagnostics::stacks::Epoch;

pub struct Modules {
    /// In the order of their addresses.
    list: Vec<Module>,
    /// The loader's count of loads and unloads when the list was made, which is never 0.
    changes: u64,
    epoch: Epoch,
}

pub struct Module {
    code: Range<usize>,
    /// The address of `.eh_frame_hdr`, and the segment around it.
    index: Option<(usize, Range<usize>)>,
    /// Tells it from another module at the same address, and from another build of itself.
    fingerprint: u64,
    pub loaded: Epoch,
}

/// A module's call frame information.
pub struct Tables<'a> {
    /// From the start of `.eh_frame_hdr` onwards.
    pub index: &'a [u8],
    /// The segment in which the linker has put both that and `.eh_frame`.
    pub segment: &'a [u8],
}

impl Modules {
    pub const fn new() -> Self {
        Self { list: Vec::new(), changes: 0, epoch: Epoch(0) }
    }

    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    #[inline(always)]
    pub fn are_older_than(&self, changes: u64) -> bool {
        self.changes != changes
    }

    /// `None` if memory ran out. The list is then still out of date.
    #[cold]
    pub fn refresh(&mut self, changes: u64) -> Option<()> {
        let epoch = Epoch(self.epoch.0.saturating_add(1));
        let (mut list, mut has_room) = (Vec::new(), true);
        for_each_module(|info| {
            let Some(mut module) = Module::new(info, epoch) else { return true };
            let known = self.find(module.code.start + 1);
            if let Some(known) = known.filter(|known| known.fingerprint == module.fingerprint) {
                module.loaded = known.loaded;
            }
            has_room = list.try_reserve(1).is_ok();
            list.extend(has_room.then_some(module));
            has_room
        });
        list.sort_unstable_by_key(|module| module.code.start);
        has_room.then(|| *self = Self { list, changes, epoch })
    }

    /// The module with the call that returns to `address`.
    pub fn find(&self, address: usize) -> Option<&Module> {
        let before = self.list.partition_point(|module| module.code.start < address);
        self.list[..before].last().filter(|module| address <= module.code.end)
    }
}

impl Module {
    fn new(info: &dl_phdr_info, loaded: Epoch) -> Option<Self> {
        let first = Some(info.dlpi_phdr).filter(|first| !first.is_null())?;
        // SAFETY: the loader gives that many headers, for the length of the callback.
        let headers = unsafe { slice::from_raw_parts(first, info.dlpi_phnum.into()) };
        let extent = |header: &Elf64_Phdr| {
            let start = info.dlpi_addr.wrapping_add(header.p_vaddr) as usize;
            start..start + header.p_memsz as usize
        };
        let of_type = |kind| headers.iter().filter(move |header| header.p_type == kind);
        let segment_of = |at| of_type(PT_LOAD).map(extent).find(|segment| segment.contains(&at));

        let code = of_type(PT_LOAD).filter(|header| header.p_flags & PF_X != 0).map(extent);
        let code = code.reduce(|first, later| first.start..later.end)?;
        let index = of_type(PT_GNU_EH_FRAME).next().map(|header| extent(header).start);
        let index = index.and_then(|index| Some((index, segment_of(index)?)));

        let mut hasher = DefaultHasher::new();
        hasher.write_usize(code.start);
        hasher.write_usize(code.end);
        if !info.dlpi_name.is_null() {
            // SAFETY: the name is a C string.
            hasher.write(unsafe { CStr::from_ptr(info.dlpi_name) }.to_bytes());
        }
        // One of the notes is the build's id.
        for note in of_type(PT_NOTE).map(extent).filter(|note| segment_of(note.start).is_some()) {
            // SAFETY: it is in a loaded segment.
            hasher.write(unsafe { bytes(note) });
        }
        Some(Self { code, index, fingerprint: hasher.finish(), loaded })
    }

    /// # Safety
    /// The module must stay loaded while they are in use.
    pub unsafe fn tables(&self) -> Option<Tables<'_>> {
        let (index, segment) = self.index.clone()?;
        // SAFETY: the caller's promise.
        Some(unsafe { Tables { index: bytes(index..segment.end), segment: bytes(segment) } })
    }
}

/// # Safety
/// The range must be mapped while the result is in use.
unsafe fn bytes<'a>(range: Range<usize>) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(std::ptr::with_exposed_provenance(range.start), range.len()) }
}

/// Runs `work` with the loader's count of loads and unloads. Meanwhile no module is unmapped.
#[inline(always)]
pub fn while_list_is_locked<R>(work: impl FnOnce(u64) -> Option<R>) -> Option<R> {
    let (mut work, mut result) = (Some(work), None);
    for_each_module(|info| {
        // Odd, since a list that was never made has a count of 0.
        let changes = (info.dlpi_adds + info.dlpi_subs) * 2 + 1;
        result = work.take().and_then(|work| work(changes));
        false
    });
    result
}

/// Goes on while `visit` returns true. It may be called again from there.
#[inline(always)]
fn for_each_module<F: FnMut(&dl_phdr_info) -> bool>(mut visit: F) {
    unsafe extern "C" fn call<F: FnMut(&dl_phdr_info) -> bool>(
        info: *mut dl_phdr_info,
        _: usize,
        visit: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid module, and the closure below.
        c_int::from(unsafe { !(*visit.cast::<F>())(&*info) })
    }
    // SAFETY: the closure outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(call::<F>), (&raw mut visit).cast()) };
}
