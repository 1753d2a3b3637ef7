//! Where a relation's atoms are kept, and the indexes that joins use.

use std::cell::RefCell;
use std::rc::Rc;

use answerd_law_ask::{Ground, Value};
use rustc_hash::FxHashMap;

use super::{Atom, AtomId, Evaluation, Flow, Frame, Support};

/// Below this many atoms, reading them all is cheaper than an index.
const SMALL: usize = 8;

#[derive(Default)]
pub struct Table {
    /// The atoms that could contradict each other: those with the same key.
    rivals: FxHashMap<Box<[Value]>, Vec<AtomId>>,
    /// What rules may rest on, if only in doubt: the positive atoms, then the negative ones.
    usable: [Rc<Vec<AtomId>>; 2],
    /// They are in conflict, or in doubt because of one.
    pub disputed: Vec<AtomId>,
    /// By sign, and by which arguments are known.
    indexes: RefCell<FxHashMap<(bool, u32), Index>>,
}

#[derive(Default)]
struct Index {
    /// How many of the usable atoms it covers.
    length: usize,
    atoms: FxHashMap<Vec<Value>, Rc<Vec<AtomId>>>,
}

impl Evaluation<'_> {
    /// The atoms with the same key as `args`, of either sign.
    pub fn rivals(&self, relation: usize, args: &[Value]) -> &[AtomId] {
        let key = &args[..self.law.relations[relation].key];
        self.tables.get(&relation).and_then(|table| table.rivals.get(key)).map_or(&[], Vec::as_slice)
    }

    /// Usable atoms that may match the known arguments. The caller still compares them.
    pub fn candidates(&self, relation: usize, negated: bool, known: &[Option<Value>]) -> Rc<Vec<AtomId>> {
        let Some(table) = self.tables.get(&relation) else { return Rc::default() };
        let usable = &table.usable[usize::from(negated)];
        let mask = known.iter().rev().fold(0, |mask, value| mask << 1 | u32::from(value.is_some()));
        if mask == 0 || usable.len() < SMALL {
            return usable.clone();
        }

        let mut indexes = table.indexes.borrow_mut();
        let index = indexes.entry((negated, mask)).or_default();
        for &atom in &usable[index.length..] {
            let key = self.atoms[atom].statement.args.iter().zip(known).filter(|(_, known)| known.is_some());
            Rc::make_mut(index.atoms.entry(key.map(|(value, _)| value.clone()).collect()).or_default()).push(atom);
        }
        index.length = usable.len();
        index.atoms.get(&known.iter().flatten().cloned().collect::<Vec<_>>()).cloned().unwrap_or_default()
    }

    /// The established statements that match, in order of their arguments.
    pub fn established(&self, relation: usize, known: &[Option<Value>]) -> Vec<AtomId> {
        let matches = |atom: &AtomId| self.atoms[*atom].established && self.fits(*atom, known);
        let mut atoms: Vec<_> = self.candidates(relation, false, known).iter().copied().filter(matches).collect();
        atoms.sort_by_key(|&atom| &self.atoms[atom].statement);
        atoms
    }

    pub fn disputed(&self, relation: usize, known: &[Option<Value>]) -> Vec<AtomId> {
        let disputed = self.tables.get(&relation).into_iter().flat_map(|table| &table.disputed);
        disputed.copied().filter(|&atom| self.fits(atom, known)).collect()
    }

    /// Whether the statement has a support of the same origin and standing as `new`.
    pub(super) fn has_support(&self, statement: &Ground, new: &Support) -> bool {
        let is_alike = |support: &Support| support.origin == new.origin && support.condition() == new.condition();
        self.atom_of(statement).is_some_and(|atom| self.atoms[atom].supports.iter().any(is_alike))
    }

    /// Adds supports, weighs them against their rivals, and gives the positive atoms that rules can newly rest on.
    pub(super) fn absorb(&mut self, found: Vec<(Ground, Support)>) -> Flow<Vec<AtomId>> {
        let mut touched = Vec::with_capacity(found.len());
        let mut fresh = Vec::new();
        for (statement, support) in found {
            let key = &statement.args[..self.law.relations[statement.relation].key];
            let rivals = self.tables.entry(statement.relation).or_default().rivals.entry(key.into()).or_default();
            self.budget.spend(1 + rivals.len())?;
            let atom =
                rivals.iter().copied().find(|&atom| self.atoms[atom].statement == statement).unwrap_or_else(|| {
                    if self.ordinary.is_some() && !statement.negated {
                        fresh.push(self.atoms.len());
                    }
                    rivals.push(self.atoms.len());
                    self.atoms.push(Atom::new(statement));
                    self.atoms.len() - 1
                });
            touched.push(rivals[0]);
            self.atoms[atom].supports.push(Support { sequence: self.supports, ..support });
            self.supports += 1;
        }

        if self.ordinary.is_none() {
            touched.sort_unstable();
            touched.dedup();
            for atom in touched {
                self.weigh(atom, &mut fresh)?;
            }
        }
        for &atom in &fresh {
            self.make_usable(atom);
        }
        Ok(fresh)
    }

    /// Lists the disputed atoms of a complete stratum, and makes its negative ones usable. Nothing in it rests on those.
    pub(super) fn close_stratum(&mut self, first_atom: AtomId) {
        for id in first_atom..self.atoms.len() {
            let atom = &self.atoms[id];
            if atom.is_disputed() {
                self.tables.entry(atom.statement.relation).or_default().disputed.push(id);
            }
            if atom.statement.negated && (atom.possible || self.ordinary.is_some()) {
                self.make_usable(id);
            }
        }
    }

    /// Whether a condition of this frame may rest on the atom.
    pub(super) fn is_usable(&self, atom: AtomId, frame: &Frame) -> bool {
        let atom = &self.atoms[atom];
        self.ordinary.is_some() || atom.established || (frame.accepts_doubt && atom.possible)
    }

    fn make_usable(&mut self, id: AtomId) {
        let Atom { statement, is_listed, .. } = &mut self.atoms[id];
        if !std::mem::replace(is_listed, true) {
            let table = self.tables.entry(statement.relation).or_default();
            Rc::make_mut(&mut table.usable[usize::from(statement.negated)]).push(id);
        }
    }

    fn atom_of(&self, statement: &Ground) -> Option<AtomId> {
        self.rivals(statement.relation, &statement.args)
            .iter()
            .copied()
            .find(|&atom| self.atoms[atom].statement == *statement)
    }

    fn fits(&self, atom: AtomId, known: &[Option<Value>]) -> bool {
        self.atoms[atom]
            .statement
            .args
            .iter()
            .zip(known)
            .all(|(value, known)| known.as_ref().is_none_or(|known| known == value))
    }
}
