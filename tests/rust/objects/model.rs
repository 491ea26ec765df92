//! Counts and pools against a simple model, with misuse and with destructors that re-enter.

#[path = "../support/mod.rs"]
mod support;

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::without_provenance_mut;
use std::sync::OnceLock;

use proptest::prelude::*;
use tenure::ffi::*;

const OBJECTS: usize = 12;

#[derive(Clone, Copy, Debug)]
enum Op {
    Retain(usize),
    Release(usize),
    Autorelease(usize),
    Forget(usize),
    Push,
    Pop(usize),
    Drain,
}

/// Everything that the host can observe, in order.
#[derive(Debug, PartialEq)]
enum Seen {
    Destroyed(usize),
    Error(tn_status),
}

#[derive(Default)]
struct Model {
    counts: [u32; OBJECTS],
    holders: [u32; OBJECTS],
    /// Each with the number of the push that opened it. The base pool is first.
    pools: Vec<(usize, Vec<usize>)>,
    pushes: usize,
    last_wills: Vec<Vec<Op>>,
    seen: Vec<Seen>,
}

impl Model {
    fn apply(&mut self, op: Op) {
        match op {
            Op::Retain(id) | Op::Release(id) | Op::Autorelease(id) if self.counts[id] == 0 => {
                self.seen.push(Seen::Error(TN_ERROR_STALE));
            }
            Op::Retain(id) => self.counts[id] += 1,
            Op::Release(id) => self.release(id),
            Op::Autorelease(id) => {
                self.holders[id] += 1;
                self.pools.last_mut().unwrap().1.push(id);
            }
            Op::Forget(id) => self.counts[id] = 0,
            Op::Push => {
                self.pushes += 1;
                self.pools.push((self.pushes, Vec::new()));
            }
            Op::Pop(_) if self.pushes == 0 => {}
            Op::Pop(pick) => self.pop(self.pushes - pick % self.pushes),
            Op::Drain => self.drain(),
        }
    }

    fn release(&mut self, id: usize) {
        if self.counts[id] == 1 && self.holders[id] > 0 {
            return self.seen.push(Seen::Error(TN_ERROR_OVER_RELEASE));
        }
        self.counts[id] -= 1;
        if self.counts[id] == 0 {
            self.seen.push(Seen::Destroyed(id));
            self.last_wills[id].clone().into_iter().for_each(|op| self.apply(op));
        }
    }

    fn drain(&mut self) {
        for id in std::mem::take(&mut self.pools.last_mut().unwrap().1) {
            if self.counts[id] > 0 {
                self.holders[id] -= 1;
                self.release(id);
            }
        }
    }

    fn pop(&mut self, number: usize) {
        let is_open = |model: &Self| model.pools.iter().any(|pool| pool.0 == number);
        if !is_open(self) {
            self.seen.push(Seen::Error(TN_ERROR_STALE));
        }
        while is_open(self) {
            match self.pools.last().unwrap().1.is_empty() {
                true => _ = self.pools.pop(),
                false => self.drain(),
            }
        }
    }
}

#[derive(Default)]
struct Real {
    objects: Vec<tn_ref>,
    pools: Vec<tn_pool>,
    last_wills: Vec<Vec<Op>>,
    seen: Vec<Seen>,
}

thread_local! {
    static REAL: RefCell<Real> = RefCell::default();
}

fn note_errors() {
    REAL.with_borrow_mut(|real| {
        real.seen.extend(support::take_statuses().into_iter().map(Seen::Error))
    });
}

fn apply(op: Op) {
    let object = |id: usize| REAL.with_borrow(|real| real.objects[id]);
    match op {
        Op::Retain(id) => _ = tn_retain(object(id)),
        Op::Release(id) => _ = tn_release(object(id)),
        Op::Autorelease(id) => _ = tn_autorelease(object(id)),
        Op::Forget(id) => _ = tn_object_forget(object(id)),
        Op::Push => REAL.with_borrow_mut(|real| real.pools.push(tn_pool_push())),
        Op::Pop(pick) => {
            let pools = REAL.with_borrow(|real| real.pools.clone());
            pools
                .iter()
                .rev()
                .cycle()
                .nth(pick)
                .into_iter()
                .for_each(|&pool| _ = tn_pool_pop(pool));
        }
        Op::Drain => _ = tn_pool_drain(),
    }
    note_errors();
}

unsafe extern "C" fn destroy(data: *mut c_void) {
    note_errors();
    let last_will = REAL.with_borrow_mut(|real| {
        real.seen.push(Seen::Destroyed(data.addr()));
        real.last_wills[data.addr()].clone()
    });
    last_will.into_iter().for_each(apply);
}

fn make(id: usize) -> tn_ref {
    static CLASS: OnceLock<tn_class> = OnceLock::new();
    // SAFETY: the name is a C string, and the destructor takes the id as its data.
    unsafe {
        let class = CLASS.get_or_init(|| tn_class_create(c"Modelled".as_ptr(), 0, Some(destroy)));
        tn_object_wrap(*class, without_provenance_mut(id))
    }
}

fn ops(most: usize) -> impl Strategy<Value = Vec<Op>> {
    let op = prop_oneof![
        8 => (0..OBJECTS).prop_map(Op::Retain),
        5 => (0..OBJECTS).prop_map(Op::Release),
        8 => (0..OBJECTS).prop_map(Op::Autorelease),
        1 => (0..OBJECTS).prop_map(Op::Forget),
        3 => Just(Op::Push),
        2 => (0..3usize).prop_map(Op::Pop),
        2 => Just(Op::Drain),
    ];
    prop::collection::vec(op, 0..most)
}

proptest! {
    #![proptest_config(support::seeded(1500))]
    #[test]
    fn counts_and_pools_follow_the_model(
        script in ops(80),
        last_wills in prop::collection::vec(ops(4), OBJECTS),
    ) {
        support::capture_errors();
        let objects: Vec<_> = (0..OBJECTS).map(make).collect();
        REAL.set(Real { objects: objects.clone(), last_wills: last_wills.clone(), ..Real::default() });
        let pools = vec![(0, Vec::new())];
        let mut model = Model { counts: [1; OBJECTS], pools, last_wills, ..Model::default() };

        for op in script {
            model.apply(op);
            apply(op);
            REAL.with_borrow(|real| assert_eq!(real.seen, model.seen));
            let counts: Vec<_> = objects.iter().map(|&object| tn_retain_count(object)).collect();
            assert_eq!(counts, model.counts);
            assert_eq!(tn_pool_count(), model.pools.last().unwrap().1.len());
            assert_eq!(tn_live_count(), counts.iter().filter(|&&count| count > 0).count());
        }
        objects.iter().for_each(|&object| assert_eq!(tn_object_forget(object), TN_OK));
        tn_pool_reset();
    }
}
