//! Remembers which positions a search has turned down, so that no later search asks about them.

const BITS: usize = u64::BITS as usize;

/// A tree of bitmaps. The lowest has a bit for each position that was turned down, and each of the
/// others a bit for each full word of the one below. Words that are absent count as 0.
#[derive(Default)]
pub struct Skips {
    levels: Vec<Vec<u64>>,
}

impl Skips {
    /// The first position from `from` up to `end` that `is_wanted` accepts.
    #[inline]
    pub fn find(
        &mut self,
        from: usize,
        end: usize,
        mut is_wanted: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let mut position = self.candidate(from);
        while position < end && !is_wanted(position) {
            self.skip(position);
            position = self.candidate(position + 1);
        }
        (position < end).then_some(position)
    }

    /// Has searches ask about `position` again.
    pub fn reopen(&mut self, mut position: usize) {
        for words in &mut self.levels {
            if let Some(word) = words.get_mut(position / BITS) {
                *word &= !(1 << (position % BITS));
            }
            position /= BITS;
        }
    }

    fn word(&self, level: usize, index: usize) -> u64 {
        self.levels.get(level).and_then(|words| words.get(index)).copied().unwrap_or(0)
    }

    /// Climbs until a word has a clear bit that is far enough on, and follows that bit down.
    #[inline]
    fn candidate(&self, from: usize) -> usize {
        let (mut level, mut bit) = (0, from);
        loop {
            let open = !self.word(level, bit / BITS) >> (bit % BITS);
            if open != 0 {
                bit += open.trailing_zeros() as usize;
                break;
            }
            (level, bit) = (level + 1, bit / BITS + 1);
        }
        (0..level)
            .rfold(bit, |bit, level| bit * BITS + self.word(level, bit).trailing_ones() as usize)
    }

    /// With no memory the bit stays clear, which costs only time.
    fn skip(&mut self, mut bit: usize) {
        for level in 0.. {
            let Some(word) = self.make_word(level, bit / BITS) else { return };
            *word |= 1 << (bit % BITS);
            if *word != u64::MAX {
                return;
            }
            bit /= BITS;
        }
    }

    fn make_word(&mut self, level: usize, index: usize) -> Option<&mut u64> {
        lengthened(lengthened(&mut self.levels, level)?, index)
    }
}

fn lengthened<T: Default>(items: &mut Vec<T>, index: usize) -> Option<&mut T> {
    if index >= items.len() {
        items.try_reserve(index + 1 - items.len()).ok()?;
        items.resize_with(index + 1, T::default);
    }
    items.get_mut(index)
}

#[cfg(test)]
mod tests {
    use super::Skips;

    #[test]
    fn repeated_searches_ask_once_about_each_unwanted_position() {
        for count in [30_000, 300_000] {
            let (mut skips, mut questions) = (Skips::default(), 0);
            for first_wanted in 0..count {
                let is_wanted = |position| {
                    questions += 1;
                    position >= first_wanted
                };
                assert_eq!(skips.find(0, count, is_wanted), Some(first_wanted));
            }
            assert_eq!(questions, 2 * count - 1);
        }
    }

    #[test]
    fn a_reopened_position_is_found_from_any_earlier_one() {
        const COUNT: usize = 64 * 64 * 64 + 70;
        let mut skips = Skips::default();
        assert_eq!(skips.find(0, COUNT, |_| false), None);
        for position in [0, 63, 64, 4095, 4096, 100_001, 64 * 64 * 64, COUNT - 1] {
            skips.reopen(position);
            for from in [0, position / 2, position] {
                assert_eq!(skips.find(from, COUNT, |_| true), Some(position));
            }
            assert_eq!(skips.find(position + 1, COUNT, |_| true), None);
            assert_eq!(skips.find(0, COUNT, |_| false), None);
        }
    }
}
