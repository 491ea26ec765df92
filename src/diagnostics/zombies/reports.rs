//! What an error about a zombie says of it.

use std::fmt::{self, Write};

use super::quarantine;
use crate::diagnostics::stacks::Stack;
use crate::diagnostics::symbols::write_stack;
use crate::diagnostics::tracker;
use crate::error::Text;
use crate::object::observer::{self, Obituaries};
use crate::object::{Death, Ref, TypeName};

struct Zombies;

#[inline]
pub fn install() {
    observer::install_obituaries(&(&Zombies as &dyn Obituaries));
}

impl Obituaries for Zombies {
    fn name(&self, handle: Ref) -> Option<TypeName> {
        quarantine::find(|zombie| zombie.handle == handle, |zombie| zombie.ty)??.name()
    }

    fn note_error(&self, handle: Ref) {
        quarantine::mark_reported(handle);
    }

    fn explain(&self, handle: Ref, out: &mut Text) -> fmt::Result {
        let found = quarantine::find(|zombie| zombie.handle == handle, |it| (it.death, it.site));
        // A history tells all of this and more.
        let Some((death, site)) = found.filter(|_| tracker::story(handle).is_none()) else {
            return Ok(());
        };
        out.write_str(match death {
            Death::Released => "\n  destroyed: released",
            Death::Drained => "\n  destroyed: drained by the pool",
            Death::RemovedFromContainer => "\n  destroyed: released by a container",
            Death::Forgotten => "\n  destroyed: deleted by the program",
        })?;
        // That is its class's destructor, which names an object whose type was never seen.
        if death == Death::Forgotten && site != 0 {
            out.write_str(" at")?;
            write_stack(out, &Stack::of(site))?;
        }
        out.write_str("\n  this error at")?;
        write_stack(out, &Stack::capture())
    }
}
