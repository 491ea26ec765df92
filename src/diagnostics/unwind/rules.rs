//! How to get from one frame's registers to its caller's.

use std::arch::asm;

use gimli::{
    BaseAddresses, CfaRule, EhFrame, EhFrameHdr, NativeEndian, Register, RegisterRule,
    UnwindContext, UnwindContextStorage, UnwindSection, UnwindTableRow,
};

use super::modules::Tables;
use super::stack::StackReader;

#[cfg(target_arch = "x86_64")]
mod arch {
    pub const SP: gimli::Register = gimli::X86_64::RSP;
    pub const FP: gimli::Register = gimli::X86_64::RBP;
    pub const VENDOR: gimli::Vendor = gimli::Vendor::Default;
    pub const ADDRESS_BITS: usize = usize::MAX;
}

#[cfg(target_arch = "aarch64")]
mod arch {
    pub const SP: gimli::Register = gimli::AArch64::SP;
    pub const FP: gimli::Register = gimli::AArch64::X29;
    pub const VENDOR: gimli::Vendor = gimli::Vendor::AArch64;
    /// The bits above these may hold a return address's signature.
    pub const ADDRESS_BITS: usize = (1 << 48) - 1;
}

/// All that a compiler's ordinary frames need.
#[derive(Clone, Copy)]
pub struct Registers {
    /// Just past an instruction of the function, as a return address is.
    pub pc: usize,
    pub sp: usize,
    fp: usize,
}

impl Registers {
    #[inline(always)]
    pub fn here() -> Self {
        let (pc, sp, fp);
        // SAFETY: it only reads registers.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!("mov {}, rbp", "mov {}, rsp", "lea {}, [rip]",
                out(reg) fp, out(reg) sp, out(reg) pc, options(preserves_flags));
            #[cfg(target_arch = "aarch64")]
            asm!("mov {}, x29", "mov {}, sp", "adr {}, .",
                out(reg) fp, out(reg) sp, out(reg) pc, options(preserves_flags));
        }
        Self { pc, sp, fp }
    }
}

#[derive(Clone, Copy)]
pub enum Rule {
    Step(Step),
    /// The first frame of a thread or a fiber.
    End,
    /// No loaded module describes this address.
    Missing,
    /// It takes an expression or another register, as the frame of a signal does.
    Unusual,
}

/// A frame's address is what the stack pointer was before the call that made it.
#[derive(Clone, Copy)]
pub struct Step {
    /// Otherwise the frame's address counts from the stack pointer.
    is_from_fp: bool,
    frame_offset: u32,
    /// How far below the frame's address the return address is.
    return_depth: u32,
    /// The same for the caller's frame pointer, or 0 if the register still has it.
    fp_depth: u32,
}

impl Step {
    /// `None` if there is no caller on this stack.
    #[inline(always)]
    pub fn apply(self, registers: &mut Registers, stack: &mut StackReader) -> Option<()> {
        let base = if self.is_from_fp { registers.fp } else { registers.sp };
        let frame = base.wrapping_add(self.frame_offset as usize);
        let pc = stack.read(frame.wrapping_sub(self.return_depth as usize))? & arch::ADDRESS_BITS;
        let fp = match self.fp_depth {
            0 => registers.fp,
            depth => stack.read(frame.wrapping_sub(depth as usize))?,
        };
        (frame > registers.sp && pc != 0).then(|| *registers = Registers { pc, sp: frame, fp })
    }
}

/// Room for every register that a function saves. `gimli`'s own needs the heap, or 25 KB of stack.
struct SmallStorage;

impl UnwindContextStorage<usize> for SmallStorage {
    type Rules = [(Register, RegisterRule<usize>); 32];
    type Stack = [UnwindTableRow<usize, Self>; 3];
}

impl Rule {
    pub fn at(address: usize, tables: Tables<'_>) -> Self {
        Self::read(address as u64, tables).unwrap_or(Self::Missing)
    }

    fn read(address: u64, Tables { index, segment }: Tables<'_>) -> Option<Self> {
        let bases = BaseAddresses::default().set_eh_frame_hdr(index.as_ptr().addr() as u64);
        let index = EhFrameHdr::new(index, NativeEndian).parse(&bases, 8).ok()?;
        let start = index.eh_frame_ptr().direct().ok()?;
        let bases = bases.set_eh_frame(start);
        let frames = segment.get((start as usize).checked_sub(segment.as_ptr().addr())?..)?;
        let mut frames = EhFrame::new(frames, NativeEndian);
        frames.set_vendor(arch::VENDOR);
        let function = index.table()?;
        let function =
            function.fde_for_address(&frames, &bases, address, EhFrame::cie_from_offset).ok()?;

        let mut context = UnwindContext::<usize, SmallStorage>::new_in();
        let row = function.unwind_info_for_address(&frames, &bases, &mut context, address);
        let row = row.ok().filter(|_| !function.is_signal_trampoline());
        let rule = row.and_then(|row| Self::of_row(row, function.cie().return_address_register()));
        Some(rule.unwrap_or(Self::Unusual))
    }

    fn of_row(row: &UnwindTableRow<usize, SmallStorage>, returns_to: Register) -> Option<Self> {
        let depth = |offset: i64| u32::try_from(offset.checked_neg()?).ok().filter(|&d| d > 0);
        let return_depth = match row.register(returns_to)? {
            RegisterRule::Undefined => return Some(Self::End),
            RegisterRule::Offset(offset) => depth(offset)?,
            _ => return None,
        };
        let fp_depth = match row.register(arch::FP) {
            None | Some(RegisterRule::SameValue) => 0,
            Some(RegisterRule::Offset(offset)) => depth(offset)?,
            Some(_) => return None,
        };
        let &CfaRule::RegisterAndOffset { register: base @ (arch::SP | arch::FP), offset } =
            row.cfa()
        else {
            return None;
        };
        let (is_from_fp, frame_offset) = (base == arch::FP, offset.try_into().ok()?);
        Some(Self::Step(Step { is_from_fp, frame_offset, return_depth, fp_depth }))
    }
}
