//! A bounded queue in which callers take turns, so that none can crowd out another.

use std::collections::VecDeque;

pub struct Turns<Caller, Item> {
    /// In the order of their next turns. No line is empty.
    lines: VecDeque<(Caller, VecDeque<Item>)>,
    length: usize,
    capacity: usize,
}

impl<Caller: PartialEq, Item> Turns<Caller, Item> {
    pub fn new(capacity: usize) -> Self {
        Self { lines: VecDeque::new(), length: 0, capacity }
    }

    /// Queues an item. A full queue gives back the newest item of the caller who has the most, which may be this one.
    pub fn add(&mut self, caller: Caller, item: Item) -> Option<Item> {
        let own = self.lines.iter().position(|(waiting, _)| *waiting == caller).unwrap_or_else(|| {
            self.lines.push_back((caller, VecDeque::new()));
            self.lines.len() - 1
        });
        self.lines[own].1.push_back(item);
        if self.length < self.capacity {
            self.length += 1;
            return None;
        }

        let longest = (0..self.lines.len()).max_by_key(|&at| (self.lines[at].1.len(), at == own))?;
        let turned_away = self.lines[longest].1.pop_back();
        self.lines.retain(|(_, line)| !line.is_empty());
        turned_away
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The oldest item of the caller whose turn it is.
    pub fn take(&mut self) -> Option<Item> {
        let (caller, mut line) = self.lines.pop_front()?;
        let item = line.pop_front();
        if !line.is_empty() {
            self.lines.push_back((caller, line));
        }
        self.length -= 1;
        item
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds items such as `a1`, whose letter is the caller. Gives those that were turned away, and those that were taken.
    fn outcome(capacity: usize, items: &str) -> (String, String) {
        let mut turns = Turns::new(capacity);
        let turned_away: Vec<_> = items.split(' ').filter_map(|item| turns.add(&item[..1], item)).collect();
        let taken: Vec<_> = std::iter::from_fn(|| turns.take()).collect();
        (turned_away.join(" "), taken.join(" "))
    }

    #[test]
    fn each_caller_gets_one_turn_in_a_round_and_keeps_its_own_order() {
        assert_eq!(outcome(9, "a1 a2 a3 a4 b1 b2 c1").1, "a1 b1 c1 a2 b2 a3 a4");
    }

    #[test]
    fn a_full_queue_turns_away_from_the_caller_who_has_the_most() {
        assert_eq!(outcome(3, "a1 a2 a3 a4 b1"), ("a4 a3".to_owned(), "a1 b1 a2".to_owned()));
    }

    #[test]
    fn among_equals_the_one_who_came_last_is_turned_away() {
        assert_eq!(outcome(2, "a1 b1 c1").0, "c1");
        assert_eq!(outcome(3, "b1 a1 a2 b2").0, "b2");
    }
}
