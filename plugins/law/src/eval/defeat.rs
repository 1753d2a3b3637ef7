//! Which of several contradicting supports prevail.

use super::{AtomId, Evaluation, Flow, SupportId};

impl Evaluation<'_> {
    /// For atoms with one key: a statement and its negation, or two values of a single-valued relation.
    pub fn contradict(&self, a: AtomId, b: AtomId) -> bool {
        let (a, b) = (&self.atoms[a].statement, &self.atoms[b].statement);
        if a.args == b.args { a.negated != b.negated } else { !a.negated && !b.negated }
    }

    /// A fact or a strict rule is stronger than any rule that only holds normally. Among those, `overrides` decides.
    pub fn is_stronger(&self, one: SupportId, other: SupportId) -> bool {
        let defeasible = |support| self.rule_of(self.support(support)).filter(|rule| rule.defeasible);
        match (defeasible(one), defeasible(other)) {
            (_, None) => false,
            (None, Some(_)) => true,
            (Some(one), Some(other)) => self.law.outranks(one, other, self.legal_time),
        }
    }

    /// Settles the standing of an atom and its rivals, and notes the positive ones that become established.
    pub(super) fn weigh(&mut self, atom: AtomId, fresh: &mut Vec<AtomId>) -> Flow<()> {
        let statement = &self.atoms[atom].statement;
        let rivals = self.rivals(statement.relation, &statement.args).to_vec();
        if rivals.len() > 1 {
            self.find_beaten(&rivals)?;
        }
        for &id in &rivals {
            self.atoms[id].stands = self.atoms[id].supports.iter().any(|support| !support.is_defeated());
        }
        for &id in &rivals {
            let established = self.atoms[id].stands
                && !rivals.iter().any(|&other| self.atoms[other].stands && self.contradict(id, other));
            let atom = &mut self.atoms[id];
            if established && !atom.established && !atom.statement.negated {
                fresh.push(id);
            }
            atom.established = established;
        }
        Ok(())
    }

    /// Only an undefeated support defeats. Strength is transitive, so counting the stronger ones sorts strongest first.
    fn find_beaten(&mut self, rivals: &[AtomId]) -> Flow<()> {
        let all: Vec<SupportId> =
            rivals.iter().flat_map(|&atom| (0..self.atoms[atom].supports.len()).map(move |it| (atom, it))).collect();
        self.budget.spend(all.len().saturating_mul(all.len()))?;
        let mut ranked = all.clone();
        ranked.sort_by_cached_key(|&support| all.iter().filter(|&&other| self.is_stronger(other, support)).count());
        for (position, &support) in ranked.iter().enumerate() {
            let beats = |&other: &SupportId| {
                !self.support(other).is_defeated()
                    && self.contradict(other.0, support.0)
                    && self.is_stronger(other, support)
            };
            self.atoms[support.0].supports[support.1].beaten_by = ranked[..position].iter().copied().find(beats);
        }
        Ok(())
    }
}
