//! Dung's preferred extensions: the largest sets of arguments that are consistent and defend all their members.

/// `defeaters[a]` lists the arguments that defeat `a`. `None` when the search needs more than `steps` candidate sets.
pub fn preferred(defeaters: &[Vec<usize>], steps: usize) -> Option<Vec<Vec<bool>>> {
    let mut search = Search { defeaters, steps, found: Vec::new() };
    search.explore(vec![None; defeaters.len()])?;
    Some(search.found)
}

struct Search<'a> {
    defeaters: &'a [Vec<usize>],
    steps: usize,
    found: Vec<Vec<bool>>,
}

impl Search<'_> {
    /// Each argument is in the set, out of it, or not yet chosen.
    fn explore(&mut self, mut chosen: Vec<Option<bool>>) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        if !self.propagate(&mut chosen) {
            return Some(());
        }
        if let Some(open) = chosen.iter().position(Option::is_none) {
            // Taking an argument first means that a set is found before any of its subsets.
            return [true, false].into_iter().try_for_each(|choice| {
                let mut next = chosen.clone();
                next[open] = Some(choice);
                self.explore(next)
            });
        }

        let set: Vec<_> = chosen.iter().map(|&choice| choice == Some(true)).collect();
        let is_admissible = (0..set.len()).all(|argument| !set[argument] || self.is_defended(argument, &chosen));
        if is_admissible && !self.found.iter().any(|larger| set.iter().zip(larger).all(|(own, other)| !own || *other)) {
            self.found.push(set);
        }
        Some(())
    }

    /// Leaves out what conflicts with the set, and takes in what it defends. Gives whether that is consistent.
    fn propagate(&self, chosen: &mut [Option<bool>]) -> bool {
        loop {
            let mut forced = Vec::new();
            for (argument, defeaters) in self.defeaters.iter().enumerate() {
                if self.is_defeated(argument, chosen) {
                    forced.push((argument, false));
                } else if self.is_defended(argument, chosen) {
                    forced.push((argument, true));
                }
                if chosen[argument] == Some(true) {
                    forced.extend(defeaters.iter().map(|&defeater| (defeater, false)));
                }
            }
            forced.retain(|&(argument, choice)| chosen[argument] != Some(choice));
            if forced.is_empty() {
                return true;
            } else if forced.into_iter().any(|(argument, choice)| *chosen[argument].get_or_insert(choice) != choice) {
                return false;
            }
        }
    }

    fn is_defeated(&self, argument: usize, chosen: &[Option<bool>]) -> bool {
        self.defeaters[argument].iter().any(|&defeater| chosen[defeater] == Some(true))
    }

    fn is_defended(&self, argument: usize, chosen: &[Option<bool>]) -> bool {
        self.defeaters[argument].iter().all(|&defeater| self.is_defeated(defeater, chosen))
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    use super::*;

    fn by_brute_force(defeaters: &[Vec<usize>]) -> Vec<u32> {
        let hit = |set: u32, argument: usize| defeaters[argument].iter().any(|defeater| set >> defeater & 1 == 1);
        let is_admissible = |&set: &u32| {
            let mut members = (0..defeaters.len()).filter(|member| set >> member & 1 == 1);
            members.all(|member| !hit(set, member) && defeaters[member].iter().all(|&defeater| hit(set, defeater)))
        };
        let admissible: Vec<_> = (0..1 << defeaters.len()).filter(is_admissible).collect();
        admissible
            .iter()
            .copied()
            .filter(|&set| !admissible.iter().any(|&other| other != set && other & set == set))
            .collect()
    }

    /// The defeaters of each of up to eight arguments.
    fn any_debate() -> impl Strategy<Value = Vec<Vec<usize>>> {
        (0..9_usize).prop_flat_map(|size| vec(btree_set(0..size, 0..=size.min(3)).prop_map(Vec::from_iter), size))
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn the_search_finds_exactly_the_maximal_admissible_sets(defeaters in any_debate()) {
            let bits = |set: Vec<bool>| set.iter().rev().fold(0, |bits, &member| bits << 1 | u32::from(member));
            let mut found: Vec<_> = preferred(&defeaters, 10_000).unwrap().into_iter().map(bits).collect();
            found.sort_unstable();
            assert_eq!(found, by_brute_force(&defeaters));
        }
    }

    #[test]
    fn a_search_that_is_cut_short_claims_nothing() {
        assert_eq!(preferred(&[vec![1], vec![0]], 1), None);
    }
}
