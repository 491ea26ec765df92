//! What cannot be reached through the C API in a test's time. `tests/timers_model` has the rest.

use super::{Key, PAGE, Step, Wheel};

const SECOND: u64 = 1_000_000_000;

#[test]
fn a_slot_whose_generation_runs_out_is_retired() {
    let mut wheel = Wheel::<u8>::new(0);
    let index = wheel.vacancy().unwrap();
    wheel.slots[index].generation = u32::MAX - 3;
    let mut issued: Vec<Key> = Vec::new();
    for _ in 0..8 {
        let key = wheel.insert(1, 0).unwrap();
        assert!(issued.iter().all(|&old| old != key && !wheel.contains(old)));
        issued.push(key);
        wheel.remove(key.index);
        wheel.shrink();
    }
    assert_eq!(issued.iter().filter(|key| key.index == index).count(), 3);
    assert_eq!(wheel.slots.capacity(), PAGE - 1);
}

#[test]
fn a_coarse_bucket_has_moved_down_before_its_first_timer_is_due() {
    const TIMERS: u64 = 100_000;
    let mut wheel = Wheel::<u8>::new(0);
    for timer in 0..TIMERS {
        wheel.insert(220 * SECOND + timer * 100_000, 0).unwrap();
    }
    let waiting = |wheel: &Wheel<u8>| wheel.buckets.earliest_coarse(0).map_or(0, |(s, _)| s.len);
    assert_eq!(u64::from(waiting(&wheel)), TIMERS);
    for now in (0..220 * SECOND).step_by(SECOND as usize / 20) {
        let before = waiting(&wheel);
        if !wheel.idle_until(now) {
            wheel.begin_pass(now);
            assert!(matches!(wheel.take_due(), Step::Done));
        }
        assert!(u64::from(before - waiting(&wheel)) < TIMERS / 100);
    }
    assert_eq!(waiting(&wheel), 0);
}

#[test]
fn a_burst_is_put_in_order_in_several_steps() {
    let mut wheel = Wheel::<u8>::new(0);
    let first = wheel.insert(SECOND, 0).unwrap();
    (0..100_000).for_each(|_| _ = wheel.insert(SECOND, 0).unwrap());
    wheel.begin_pass(SECOND);
    let mut steps = 0;
    let index = loop {
        match wheel.take_due() {
            Step::Due(due) => break due.key.index,
            Step::Working => steps += 1,
            Step::Done => panic!("the burst is due"),
        }
    };
    assert_eq!(index, first.index);
    assert!(steps >= 10);
}
