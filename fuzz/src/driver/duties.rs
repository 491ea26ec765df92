//! The contexts that the library is given: each is cleaned up once, after its end and its last call.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::without_provenance_mut;
use std::rc::Rc;

use tenure::ffi::*;

use super::{catch_up, input, model, reenter};

#[derive(Debug, Default)]
pub struct Duty {
    pub index: usize,
    /// The queue or scheduler, or `TN_NULL` if that has to refuse the duty.
    pub holder: tn_ref,
    /// The target or owner whose death ends the duty, if there is one.
    pub subject: tn_ref,
    /// A pulled timer counts as running while its queue lives.
    pub is_pulled: Cell<bool>,
    has_cleanup: bool,
    is_over: Cell<bool>,
    is_cleaned_up: Cell<bool>,
    running: Cell<u32>,
}

impl Duty {
    pub fn new(holder: Option<tn_ref>, subject: tn_ref, has_cleanup: bool) -> Rc<Self> {
        let duties = &mut model().duties;
        let (index, holder) = (duties.len(), holder.unwrap_or(TN_NULL));
        duties.push(Rc::new(Self { index, holder, subject, has_cleanup, ..Self::default() }));
        duties[index].clone()
    }

    /// One with no subject, and perhaps no cleanup.
    pub fn any(holder: Option<tn_ref>) -> Rc<Self> {
        Self::new(holder, TN_NULL, !input::one_in(4))
    }

    pub fn context(&self) -> *mut c_void {
        without_provenance_mut(self.index + 1)
    }

    pub fn of(context: *mut c_void) -> Rc<Self> {
        let duty = model().duties[context.addr() - 1].clone();
        assert!(duty.holder != TN_NULL, "a refused context was used");
        duty
    }

    pub fn cleanup(&self) -> tn_destructor {
        self.has_cleanup.then_some(clean_up)
    }

    pub fn end(&self) {
        self.is_over.set(true);
    }

    pub fn is_over(&self) -> bool {
        self.is_over.get()
    }

    /// It gets no more calls, but the library may not have noticed yet.
    pub fn is_orphaned(&self) -> bool {
        self.subject != TN_NULL && !tn_is_alive(self.subject)
    }

    pub fn is_live(&self) -> bool {
        !self.is_over() && !self.is_orphaned()
    }

    /// The body of the duty's callback.
    pub fn run(&self) {
        assert!(!self.is_cleaned_up.get() && tn_is_alive(self.holder), "{self:?}");
        self.running.update(|calls| calls + 1);
        reenter();
        self.running.update(|calls| calls - 1);
        assert!(tn_is_alive(self.holder), "the holder died under its callback");
    }

    fn is_in_use(&self) -> bool {
        self.running.get() > 0 || self.is_pulled.get() && tn_is_alive(self.holder)
    }
}

pub unsafe extern "C" fn clean_up(context: *mut c_void) {
    catch_up();
    let duty = Duty::of(context);
    assert!(!duty.is_cleaned_up.replace(true), "cleaned up twice: {duty:?}");
    assert!(!duty.is_in_use(), "cleaned up during its call: {duty:?}");
    assert!(!duty.is_live() || !tn_is_alive(duty.holder), "cleaned up early: {duty:?}");
    duty.end();
    reenter();
}

pub fn audit() {
    for duty in &model().duties {
        if duty.has_cleanup && duty.holder != TN_NULL && !duty.is_cleaned_up.get() {
            let is_owed = duty.is_over() && !duty.is_in_use() || !tn_is_alive(duty.holder);
            assert!(!is_owed, "not cleaned up: {duty:?}");
        }
    }
}
