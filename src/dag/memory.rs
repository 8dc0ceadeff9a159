//! Decides whether a node may start within the memory budget.
//!
//! Running the nodes one at a time, in their order, takes a known amount of memory at each of them.
//! A node may run ahead of its turn only with memory that no node before it will need. So the
//! earliest unfinished node can always start, and the budget holds without a deadlock.

use std::collections::BTreeMap;

use super::graph::Node;

/// The bytes that a node takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    /// The node's value, which lives until its last dependant ends.
    pub kept: usize,
    /// What else the node takes while it runs.
    pub working: usize,
}

pub(super) struct Ledger {
    pub budget: usize,
    /// The bytes in use at each node, if the nodes run one at a time.
    in_turn: Vec<usize>,
    peak: usize,
    finished: Vec<bool>,
    /// The earliest unfinished node.
    turn: usize,
    /// The bytes held by each node that is running, or whose value is alive.
    held: BTreeMap<usize, usize>,
}

impl Ledger {
    pub fn new(nodes: &[Node], needed: &[bool], dependants: &[Vec<usize>]) -> Self {
        let (mut in_turn, mut freed) = (vec![0; nodes.len()], vec![0; nodes.len()]);
        let mut alive = 0;
        for (id, Node { memory, .. }) in nodes.iter().enumerate().filter(|&(id, _)| needed[id]) {
            alive += memory.kept;
            in_turn[id] = alive + memory.working;
            if let Some(&last) = dependants[id].iter().max() {
                freed[last] += memory.kept;
            }
            alive -= freed[id];
        }
        let peak = in_turn.iter().copied().max().unwrap_or(0);
        let finished = needed.iter().map(|needed| !needed).collect();
        Self { budget: 0, in_turn, peak, finished, turn: 0, held: BTreeMap::new() }
    }

    pub fn peak(&self) -> usize {
        self.peak
    }

    /// The first node at the peak.
    pub fn peak_node(&self) -> Option<usize> {
        self.in_turn.iter().position(|&bytes| bytes == self.peak)
    }

    /// Books the node's memory, if it may start now.
    pub fn admit(&mut self, id: usize, Memory { kept, working }: Memory) -> bool {
        if kept + working == 0 {
            return true;
        }
        while self.finished[self.turn] {
            self.turn += 1;
        }
        let ahead: usize = self.held.range(self.turn + 1..).map(|(_, bytes)| bytes).sum();
        let fits =
            |&in_turn: &usize| in_turn + ahead + kept + working <= self.budget.max(self.peak);
        let admitted = fits(&self.peak) || self.in_turn[self.turn..id].iter().all(fits);
        if admitted {
            self.held.insert(id, kept + working);
        }
        admitted
    }

    pub fn finish(&mut self, id: usize, memory: Memory) {
        self.finished[id] = true;
        match memory.kept {
            0 => self.held.remove(&id),
            kept => self.held.insert(id, kept),
        };
    }

    pub fn free(&mut self, id: usize) {
        self.held.remove(&id);
    }
}
