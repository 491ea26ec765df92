//! Tracking keeps to its bounds, and nothing aborts when memory runs out.

use super::*;
use crate::support::allocator::{Refuse, bytes_in_use, refuse};

/// Runs `work` with ever more allocations, until it has some left over. Gives each result.
fn at_every_ration<R>(mut work: impl FnMut() -> R) -> Vec<R> {
    let mut results = Vec::new();
    loop {
        refuse(Refuse::LargeAndAllAfter(results.len()));
        let result = work();
        let (_, requests) = refuse(Refuse::Nothing);
        let has_some_left = requests < results.len();
        results.push(result);
        if has_some_left {
            return results;
        }
    }
}

#[test]
fn a_report_fails_cleanly_at_every_allocation() {
    let _turn = take_turn(c"1");
    let mark = tn_live_mark();
    let ring = linked_arrays(3, [(0, 1), (1, 0), (1, 2)]);
    ring.iter().for_each(|&array| _ = tn_release(array));

    let mut outcomes = at_every_ration(|| report_everything(mark));
    assert_eq!(outcomes[0], [TN_ERROR_NO_MEMORY; 4]);
    assert_eq!(outcomes.pop(), Some([TN_OK; 4]));
    assert!(
        outcomes.as_flattened().iter().all(|status| [TN_OK, TN_ERROR_NO_MEMORY].contains(status))
    );
    dismantle(&ring);
    tn_release(mark);
}

#[test]
fn counting_and_its_errors_outlast_the_memory_for_tracking() {
    let _turn = take_turn(c"0");
    tn_release(support::plain_object());
    let outcomes = at_every_ration(|| {
        // SAFETY: both are C strings.
        unsafe { [tn_track(c"0".as_ptr()), tn_track(c"Plain,Other".as_ptr())] };
        let object = support::plain_object();
        [tn_release(tn_retain(object)), tn_release(object), tn_release(object)]
    });
    assert!(outcomes.len() > 10);
    assert!(outcomes.iter().all(|outcome| *outcome == [TN_OK, TN_OK, TN_ERROR_STALE]));
}

#[test]
fn memory_stops_growing_and_comes_back_when_tracking_ends() {
    let _turn = take_turn(c"1");
    let churn = |objects| (0..objects).for_each(|_| _ = tn_release(support::plain_object()));
    let start = bytes_in_use();
    churn(70_000);
    let full = bytes_in_use() - start;
    churn(70_000);
    // The table may double once, to make room for its deleted entries.
    assert!(bytes_in_use() - start < 2 * full && full < 16 << 20, "{full}");
    // SAFETY: a C string.
    unsafe { tn_track(c"0".as_ptr()) };
    assert!(bytes_in_use() - start < full / 16);
}
