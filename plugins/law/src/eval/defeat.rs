//! Which of several contradicting supports prevail.

use super::{Atom, AtomId, Evaluation, Flow, Support, SupportId};

impl Evaluation<'_> {
    /// Whether two atoms with one key are a statement and its negation, or two values of a single-valued relation.
    pub fn contradict(&self, a: AtomId, b: AtomId) -> bool {
        let (a, b) = (&self.atoms[a].statement, &self.atoms[b].statement);
        if a.args == b.args { a.negated != b.negated } else { !a.negated && !b.negated }
    }

    /// Whether it stands, and so does something that contradicts it.
    pub fn is_in_conflict(&self, atom: AtomId) -> bool {
        let Atom { statement, stands, .. } = &self.atoms[atom];
        let mut rivals = self.rivals(statement.relation, &statement.args).iter();
        *stands && rivals.any(|&rival| self.atoms[rival].stands && self.contradict(atom, rival))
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

    /// Settles the standing of an atom and its rivals, and notes the positive ones that give rules something new.
    pub(super) fn weigh(&mut self, atom: AtomId, fresh: &mut Vec<AtomId>) -> Flow<()> {
        let statement = &self.atoms[atom].statement;
        let rivals = self.rivals(statement.relation, &statement.args).to_vec();
        if rivals.len() > 1 {
            self.find_beaten(&rivals)?;
        }
        for &id in &rivals {
            let atom = &mut self.atoms[id];
            atom.stands = atom.supports.iter().any(|support| !support.is_defeated());
        }

        let is_possible = |atom: &Atom| atom.supports.iter().any(Support::is_possible);
        for &id in &rivals {
            let is_contradicted = rivals.iter().any(|&it| self.contradict(id, it) && is_possible(&self.atoms[it]));
            let atom = &mut self.atoms[id];
            let established = atom.stands && !is_contradicted;
            let possible = is_possible(atom);
            if !atom.statement.negated && ((established && !atom.established) || (possible && !atom.possible)) {
                fresh.push(id);
            }
            atom.established = established;
            atom.possible = possible;
            self.has_doubt |= atom.is_disputed();
        }
        Ok(())
    }

    /// Notes for each support of these rivals the stronger one that beats it.
    ///
    /// A stronger support that is in doubt defeats too, but only an undefeated one rules the weaker out. Strength is
    /// transitive, so counting the stronger ones sorts strongest first.
    fn find_beaten(&mut self, rivals: &[AtomId]) -> Flow<()> {
        let all: Vec<SupportId> =
            rivals.iter().flat_map(|&atom| (0..self.atoms[atom].supports.len()).map(move |it| (atom, it))).collect();
        self.budget.spend(all.len().saturating_mul(all.len()))?;
        let mut ranked = all.clone();
        ranked.sort_by_cached_key(|&support| all.iter().filter(|&&other| self.is_stronger(other, support)).count());

        for (position, &support) in ranked.iter().enumerate() {
            let is_against =
                |other: &SupportId| self.contradict(other.0, support.0) && self.is_stronger(*other, support);
            let mut stronger = ranked[..position].iter().copied().filter(is_against);
            let undefeated = stronger.clone().find(|&other| !self.support(other).is_defeated());
            let beaten_by = undefeated.or_else(|| stronger.find(|&other| self.support(other).is_possible()));

            let support = &mut self.atoms[support.0].supports[support.1];
            support.beaten_by = beaten_by;
            support.is_outranked = undefeated.is_some();
        }
        Ok(())
    }
}
