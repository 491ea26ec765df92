//! One script drives an array and a `Vec`. Each callback and destructor runs the script's next
//! steps, so edits and passes nest in every way.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use proptest::prelude::*;
use tenure::ffi::*;

use super::elements::{self, ON_DESTROY, VISIT, Visitor, YES, call_visitor, during_call};
use crate::support::{capture_errors, seeded, take_errors};

#[derive(Clone, Copy, Debug)]
enum Action {
    Append,
    Insert,
    Set,
    Swap,
    Remove {
        by_value: bool,
        ordered: bool,
    },
    Mark {
        by_value: bool,
    },
    Forget,
    Reserve,
    Clear,
    Compare,
    Pass(Pass),
    Sort,
    SortWithEdits,
    /// Ends the current callback.
    Return,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Pass {
    ForEach,
    Send,
    SendIf,
    AnyOrder,
    ForEachMarked,
    SendMarked,
}

/// The numbers pick an index and an element.
type Step = (Action, usize, usize);

/// One stay of an element in the array.
#[derive(Clone, Copy)]
struct Item {
    id: usize,
    handle: tn_ref,
    marked: bool,
}

thread_local! {
    static ARRAY: Cell<tn_ref> = const { Cell::new(TN_NULL) };
    static MODEL: RefCell<Vec<Item>> = const { RefCell::new(Vec::new()) };
    static SCRIPT: RefCell<VecDeque<Step>> = const { RefCell::new(VecDeque::new()) };
    static NEXT_ID: Cell<usize> = const { Cell::new(0) };
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

fn model<R>(work: impl FnOnce(&mut Vec<Item>) -> R) -> R {
    MODEL.with_borrow_mut(work)
}

fn item(handle: tn_ref) -> Item {
    Item { id: NEXT_ID.replace(NEXT_ID.get() + 1), handle, marked: false }
}

fn first_match(handle: tn_ref) -> Option<usize> {
    model(|items| items.iter().position(|item| item.handle == handle))
}

fn run_nested() {
    if DEPTH.get() < 4 {
        DEPTH.set(DEPTH.get() + 1);
        while run_step() {}
        DEPTH.set(DEPTH.get() - 1);
    }
}

fn destroyed(handle: tn_ref) {
    assert_eq!(first_match(handle), None, "destroyed while in the array");
    run_nested();
}

/// Half of the time, one that is already in the array.
fn with_element(pick: usize, store: impl FnOnce(tn_ref)) {
    let known = model(|items| items.get(pick % (2 * items.len() + 1)).map(|item| item.handle));
    match known.filter(|&handle| tn_is_alive(handle)) {
        Some(handle) => store(handle),
        None => elements::with_new(store),
    }
}

/// The model changes first, since the array's change may run destructors.
fn run_step() -> bool {
    let Some((action, place, pick)) = SCRIPT.with_borrow_mut(VecDeque::pop_front) else {
        return false;
    };
    let (array, count) = (ARRAY.get(), model(|items| items.len()));
    assert_eq!(tn_array_count(array), count);
    let index = place % count.max(1);
    let chosen = model(|items| items.get(index).map(|item| item.handle));
    match (action, chosen) {
        (Action::Return, _) => return false,
        (Action::Append, _) => with_element(pick, |element| {
            model(|items| items.push(item(element)));
            tn_array_append(array, element);
        }),
        (Action::Insert, _) => with_element(pick, |element| {
            model(|items| items.insert(place % (count + 1), item(element)));
            tn_array_insert(array, place % (count + 1), element);
        }),
        (Action::Set, Some(old)) => with_element(pick, |element| {
            if element != old {
                model(|items| items[index] = item(element));
            }
            tn_array_set(array, index, element);
        }),
        (Action::Swap, Some(_)) => {
            model(|items| items.swap(index, pick % count));
            tn_array_swap(array, index, pick % count);
        }
        (Action::Remove { by_value, ordered }, Some(element)) => {
            let at = if by_value { first_match(element).unwrap() } else { index };
            model(|items| if ordered { items.remove(at) } else { items.swap_remove(at) });
            assert!(match (by_value, ordered) {
                (true, true) => tn_array_remove(array, element),
                (true, false) => tn_array_remove_unordered(array, element),
                (false, true) => tn_array_remove_at(array, index) == TN_OK,
                (false, false) => tn_array_remove_unordered_at(array, index) == TN_OK,
            });
            assert_eq!(elements::index_of(array, element), first_match(element));
        }
        (Action::Mark { by_value: true }, Some(element)) => {
            let at = first_match(element).unwrap();
            model(|items| items[at].marked = true);
            assert!(tn_array_mark(array, element));
        }
        (Action::Mark { by_value: false }, Some(_)) => {
            model(|items| items[index].marked = true);
            tn_array_mark_at(array, index);
        }
        (Action::Forget, Some(element)) => elements::forget(element),
        (Action::Reserve, _) => assert_eq!(tn_array_reserve(array, pick % 300), TN_OK),
        (Action::Clear, _) => {
            model(Vec::clear);
            tn_array_clear(array);
        }
        (Action::Compare, _) => compare(),
        (Action::Pass(Pass::AnyOrder), _) => pass_in_any_order(),
        (Action::Pass(pass), _) => pass_in_order(pass, pick % 100),
        (Action::Sort, _) => sort(|handle| (handle as usize ^ pick) % 5, || ()),
        (Action::SortWithEdits, _) => sort(|_| 0, run_nested),
        (_, None) => {}
    }
    true
}

fn compare() {
    let handles: Vec<_> = model(|items| items.iter().map(|item| item.handle).collect());
    assert_eq!(elements::contents(ARRAY.get()), handles);
    for handle in handles {
        assert_eq!(elements::index_of(ARRAY.get(), handle), first_match(handle));
    }
}

fn start(pass: Pass, mut visit: Visitor) {
    let (array, context) = (ARRAY.get(), (&raw mut visit).cast());
    let status = unsafe {
        match pass {
            Pass::ForEach => tn_array_for_each(array, Some(call_visitor), context),
            Pass::ForEachMarked => tn_array_for_each_marked(array, Some(call_visitor), context),
            Pass::Send => tn_array_send(array, *VISIT, context),
            Pass::SendMarked => tn_array_send_marked(array, *VISIT, context),
            Pass::SendIf => tn_array_send_if(array, *YES, *VISIT, context),
            Pass::AnyOrder => tn_array_send_if_any_order(array, *YES, *VISIT, context),
        }
    };
    assert_eq!(status, TN_OK);
}

fn pass_in_order(pass: Pass, mut visits_left: usize) {
    let by_marks = matches!(pass, Pass::ForEachMarked | Pass::SendMarked);
    let can_stop = matches!(pass, Pass::ForEach | Pass::ForEachMarked);
    let mut waiting = model(|items| items.clone()).into_iter().filter(|it| it.marked || !by_marks);
    let mut take_next = || {
        waiting.find_map(|due| {
            model(|items| {
                let item = items.iter_mut().find(|item| item.id == due.id)?;
                let is_due = !by_marks || std::mem::take(&mut item.marked);
                (is_due && tn_is_alive(item.handle)).then_some(item.handle)
            })
        })
    };
    let mut expected = take_next();
    start(pass, &mut |element| {
        assert_eq!(Some(element), expected);
        during_call(element, run_nested);
        let stops = can_stop && visits_left == 0;
        visits_left = visits_left.saturating_sub(1);
        expected = if stops { None } else { take_next() };
        !stops
    });
    assert_eq!(expected, None);
}

fn pass_in_any_order() {
    let before = model(|items| items.clone());
    let mut visited = Vec::new();
    start(Pass::AnyOrder, &mut |element| {
        assert!(tn_is_alive(element) && first_match(element).is_some());
        visited.push((element, tn_object_class(element)));
        during_call(element, run_nested);
        true
    });
    let is_still_in = |old: &&Item| model(|items| items.iter().any(|item| item.id == old.id));
    for handle in before.iter().map(|item| item.handle).chain(visited.iter().map(|it| it.0)) {
        let stays = before.iter().filter(|item| item.handle == handle);
        let visits = visited.iter().filter(|visit| visit.0 == handle).count();
        let least = stays.clone().filter(is_still_in).filter(|_| tn_is_alive(handle)).count();
        assert!((least..=stays.count()).contains(&visits));
    }
    assert!(visited.chunk_by(|first, second| first.1 == second.1).count() <= 3);
}

fn sort(key: impl Fn(tn_ref) -> usize, meanwhile: fn()) {
    let mut sorted = model(|items| items.clone());
    sorted.sort_by_key(|item| key(item.handle));
    // The model has no moment to take the new order before the sort's destructors run.
    let on_destroy = ON_DESTROY.replace(|_| ());
    elements::sort(ARRAY.get(), |first, second| {
        assert!([first, second].iter().all(|&it| tn_is_alive(it) && first_match(it).is_some()));
        during_call(first, || during_call(second, meanwhile));
        key(first).cmp(&key(second)) as _
    });
    ON_DESTROY.set(on_destroy);
    let rank = |item: &Item| {
        sorted.iter().position(|old| old.id == item.id).filter(|_| tn_is_alive(item.handle))
    };
    model(|items| items.sort_by_key(|item| rank(item).unwrap_or(usize::MAX)));
}

/// Far faster than a tree of strategies, and it still shrinks.
fn decode(bits: u64) -> Step {
    use Pass::*;
    let [kind, variant, place, pick] = [0, 16, 32, 48].map(|shift| (bits >> shift) as u16 as usize);
    let (by_value, ordered) = (variant & 1 == 0, variant & 2 == 0);
    let passes = [ForEach, Send, SendIf, AnyOrder, ForEachMarked, SendMarked];
    let action = match kind % 450 {
        0..250 => Action::Return,
        250..280 => Action::Append,
        280..300 => Action::Insert,
        300..315 => Action::Set,
        315..320 => Action::Swap,
        320..370 => Action::Remove { by_value, ordered },
        370..420 => Action::Mark { by_value },
        420..434 => Action::Pass(passes[variant % 6]),
        434..443 => Action::Compare,
        443..449 => [Action::Forget, Action::Reserve, Action::Sort][variant % 3],
        _ if by_value && ordered => Action::Clear,
        _ => Action::SortWithEdits,
    };
    (action, place, pick)
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn an_array_follows_its_model(
        start in prop::collection::vec(any::<usize>(), 0..70),
        steps in prop::collection::vec(any::<u64>().prop_map(decode), 0..1000),
    ) {
        capture_errors();
        ARRAY.set(tn_array_create());
        ON_DESTROY.set(destroyed);
        SCRIPT.set(start.into_iter().map(|pick| (Action::Append, 0, pick)).chain(steps).collect());
        while !SCRIPT.with_borrow(VecDeque::is_empty) {
            run_step();
        }
        compare();
        pass_in_order(Pass::SendMarked, 0);
        for item in MODEL.with_borrow(Vec::clone).iter().filter(|item| tn_is_alive(item.handle)) {
            let stays = model(|items| items.iter().filter(|it| it.handle == item.handle).count());
            assert_eq!(tn_retain_count(item.handle) as usize, stays);
        }
        model(Vec::clear);
        tn_release(ARRAY.get());
        elements::assert_each_ended_once();
        assert_eq!(take_errors(), []);
    }

    #[test]
    fn a_comparator_that_contradicts_itself_loses_nothing(
        count in 0..100usize,
        answers in prop::collection::vec(-1..=1, 1..50),
    ) {
        let array = elements::filled(count);
        let mut before = elements::contents(array);
        let mut answers = answers.into_iter().cycle();
        assert_eq!(elements::sort(array, |_, _| answers.next().unwrap()), TN_OK);
        let mut after = elements::contents(array);
        before.sort_unstable();
        after.sort_unstable();
        assert_eq!(after, before);
        tn_release(array);
    }
}
