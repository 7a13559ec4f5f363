//! A Minesweeper controller. It finds the easiest safe cells; the rest is yours.

use crate::{Board, Cell, Move};
use std::collections::BTreeSet;

pub struct Bot {
    random: u64,
    known_mines: BTreeSet<usize>,
}

impl Bot {
    /// Each game gets a new bot. Draw random numbers from the seed, so that games repeat.
    pub fn new(seed: u64) -> Bot {
        Bot { random: seed, known_mines: BTreeSet::new() }
    }

    /// Return one or more moves. Returning none gives up the game.
    pub fn reveal(&mut self, board: &Board) -> Vec<Move> {
        let mut clues = Vec::new();
        for (cell, shown) in board.cells.iter().enumerate() {
            if let Cell::Open(count @ 1..) = *shown {
                clues.push((count, BTreeSet::from_iter(board.hidden_around(cell))));
            }
        }
        for (count, hidden) in &clues {
            if *count == hidden.len() {
                self.known_mines.extend(hidden);
            }
        }
        let mut safe = BTreeSet::new();
        for (count, hidden) in &clues {
            if *count == hidden.intersection(&self.known_mines).count() {
                safe.extend(hidden.difference(&self.known_mines));
            }
        }
        if safe.is_empty() {
            // Next: reason from two clues at once. Then guess better than at random.
            let is_unknown = |cell: &usize| board.cells[*cell] == Cell::Hidden && !self.known_mines.contains(cell);
            let unknown: Vec<usize> = (0..board.cells.len()).filter(is_unknown).collect();
            safe.insert(unknown[self.random_below(unknown.len())]);
        }
        safe.into_iter().map(Move::Open).collect()
    }

    /// Rust's own library has no random numbers, so this is a linear congruential generator.
    fn random_below(&mut self, limit: usize) -> usize {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.random >> 33) as usize % limit
    }
}
