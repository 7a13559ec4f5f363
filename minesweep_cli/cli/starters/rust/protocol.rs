//! This file speaks minesweep's line protocol for the bot in bot.rs. You need not edit it.

// In the bot, these two macros print to standard error, so that nothing it prints can be taken for an answer.
#[allow(unused_macros)]
macro_rules! print { ($($all:tt)*) => { eprint!($($all)*) } }
#[allow(unused_macros)]
macro_rules! println { ($($all:tt)*) => { eprintln!($($all)*) } }

mod bot;

use std::io::{self, BufRead};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Hidden,
    Flagged,
    /// An open cell shows the number of mines around it.
    Open(usize),
}

/// A cell is the number y * cols + x, counted from 0 at the top left.
#[derive(Debug, Default)]
pub struct Board {
    pub rows: usize,
    pub cols: usize,
    pub mine_count: usize,
    /// This is "safe", "opening" or "any", or "none" if cells are open from the start.
    pub first_click: String,
    pub cells: Vec<Cell>,
}

impl Board {
    /// Return the neighbours of a cell that are not open.
    pub fn hidden_around(&self, cell: usize) -> Vec<usize> {
        let (row, col) = (cell / self.cols, cell % self.cols);
        let mut hidden = Vec::new();
        for y in row.saturating_sub(1)..self.rows.min(row + 2) {
            for x in col.saturating_sub(1)..self.cols.min(col + 2) {
                let near = y * self.cols + x;
                if near != cell && !matches!(self.cells[near], Cell::Open(_)) {
                    hidden.push(near);
                }
            }
        }
        hidden
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Move {
    Open(usize),
    Flag(usize),
}

fn answer(moves: &[Move], cols: usize) -> String {
    if moves.is_empty() {
        return "resign".to_string();
    }
    let spelled = moves.iter().map(|each| match each {
        Move::Open(cell) => format!("open {} {} ", cell / cols, cell % cols),
        Move::Flag(cell) => format!("flag {} {} ", cell / cols, cell % cols),
    });
    spelled.collect()
}

fn main() -> io::Result<()> {
    let mut board = Board::default();
    let mut bot = None;
    for line in io::stdin().lock().lines() {
        let line = line?;
        let words: Vec<&str> = line.split(' ').collect();
        let number = |at: usize| words[at].parse::<usize>().expect("a number");
        match words[0] {
            "minesweep" => std::println!("ready"),
            "game" => {
                (board.rows, board.cols, board.mine_count) = (number(1), number(2), number(3));
                board.cells = vec![Cell::Hidden; board.rows * board.cols];
                bot = Some(bot::Bot::new(number(4) as u64));
                std::println!("ready");
            }
            "first_click" => board.first_click = words[1].to_string(),
            "cell" => board.cells[number(1) * board.cols + number(2)] = Cell::Open(number(3)),
            "flagged" => board.cells[number(1) * board.cols + number(2)] = Cell::Flagged,
            "go" => std::println!("{}", answer(&bot.as_mut().expect("a game").reveal(&board), board.cols)),
            _ => {}
        }
    }
    Ok(())
}
