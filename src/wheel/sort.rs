//! Sorts one bucket's timers. They are usually either in order already or spread evenly over the
//! bucket, and both cases take linear time.

use std::cmp::Reverse;
use std::mem;

use super::slot::Entry;

const MAX_BINS: usize = 2048;
/// Below this many entries, distributing them costs more than it saves.
const WORTH_DISTRIBUTING: usize = 24;
/// A bin this full would make the insertion sort slow. It is a power of two.
const CROWDED: u16 = 32;

#[inline(always)]
fn key(entry: &Entry) -> Reverse<u128> {
    Reverse(u128::from(entry.deadline) << 64 | u128::from(entry.sequence.0))
}

/// `scratch` is empty before and after.
pub fn sort_latest_first(entries: &mut [Entry], scratch: &mut Vec<Entry>) {
    if entries.is_sorted_by_key(key) {
        return;
    }
    if entries.len() < WORTH_DISTRIBUTING || distribute(entries, scratch) {
        insertion_sort(entries);
    } else {
        entries.sort_unstable_by_key(key);
    }
}

/// Puts each entry close to its place. False, with nothing moved, if that cannot be done.
fn distribute(entries: &mut [Entry], scratch: &mut Vec<Entry>) -> bool {
    if entries.len() > usize::from(u16::MAX) || scratch.try_reserve(entries.len()).is_err() {
        return false;
    }
    let bounds = |position: fn(&Entry) -> u64| {
        let positions = entries.iter().map(position);
        positions.fold((u64::MAX, 0), |(first, last), one| (first.min(one), last.max(one)))
    };
    let deadlines = bounds(|entry| entry.deadline);
    let is_burst = deadlines.0 == deadlines.1;
    let (first, last) = if is_burst { bounds(|entry| entry.sequence.0) } else { deadlines };
    let bins = (2 * entries.len()).next_power_of_two().min(MAX_BINS);
    let shift = (u64::BITS - (last - first).leading_zeros()).saturating_sub(bins.ilog2());
    let bin = |entry: &Entry| {
        let position = if is_burst { entry.sequence.0 } else { entry.deadline };
        ((last - position) >> shift) as usize % MAX_BINS
    };

    let mut starts = [0u16; MAX_BINS];
    entries.iter().for_each(|entry| starts[bin(entry)] += 1);
    if starts[..bins].iter().fold(0, |bits, count| bits | count) >= CROWDED {
        return false;
    }
    starts[..bins].iter_mut().fold(0, |total, start| total + mem::replace(start, total));
    scratch.extend_from_slice(entries);
    for entry in scratch.drain(..) {
        let start = &mut starts[bin(&entry)];
        entries[usize::from(*start)] = entry;
        *start += 1;
    }
    true
}

fn insertion_sort(entries: &mut [Entry]) {
    for unsorted in 1..entries.len() {
        let entry = entries[unsorted];
        let mut place = unsorted;
        while place > 0 && key(&entries[place - 1]) > key(&entry) {
            entries[place] = entries[place - 1];
            place -= 1;
        }
        entries[place] = entry;
    }
}
