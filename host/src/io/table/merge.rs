//! Goes through a batch in order once the kernels have parsed it.
//!
//! The CPU parses the pieces that they declined, and reads the arrays. What comes out is a list of moves, which put the
//! kernels' results and the CPU's together in the order of the input.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use rayon::prelude::*;
use warpline_device::kernels::text::{Move, Tally};

use super::batches::{Batch, Laid};
use super::ledger::{Count, Cut, Ledger};
use super::steps::{Array, Step};
use crate::error::{Result, ensure};
use crate::io::chunk::End;
use crate::io::dataset::Labels;
use crate::io::text::{Options, Parsed};
use crate::io::{Chunk, Real};
use crate::sys::reserve;

/// The bytes of text that the CPU parses at a time.
const RUN: usize = 8 << 20;

/// The most values, and the most rows, in one of the CPU's moves. Each move has only a few threads.
const MAX_MOVE: usize = 1 << 16;

/// A batch that the kernels have parsed.
pub(crate) struct Tallied<'a> {
    pub batch: &'a mut Batch,
    pub text: &'a [u8],
    pub tallies: &'a [Tally],
}

/// The next rows of the input, and where they go in the chunk.
pub(crate) struct Moves<T> {
    /// From the batch's slots.
    pub from_slots: Vec<Move>,
    /// From `values` and `row_ends`.
    pub from_host: Vec<Move>,
    pub values: Vec<T>,
    pub row_ends: Vec<u32>,
}

enum Outcome<T> {
    /// The kernels have parsed it, as the task with this index.
    Accepted(Laid, usize),
    /// The CPU has, and its line is open or not.
    Parsed(Box<Parsed<T>>, bool),
}

pub(crate) struct Merge<T> {
    options: Arc<Options>,
    ledger: Ledger,
    /// What the chunk holds so far.
    pub count: Count,
    /// The values before the last row, if that has not ended.
    open: Option<usize>,
    /// The batch's next steps.
    ready: VecDeque<Result<Step<Outcome<T>>>>,
}

impl<T: Real> Merge<T> {
    pub fn new(options: Arc<Options>) -> Self {
        Self {
            options,
            ledger: Ledger::default(),
            count: Count::default(),
            open: None,
            ready: VecDeque::new(),
        }
    }

    /// The moves up to the batch's end, or until the CPU's take `room` bytes. Also says what ends with them, and whether
    /// the batch does.
    pub fn advance(&mut self, tallied: &mut Tallied, room: usize) -> Result<(Moves<T>, End, bool)> {
        let mut moves =
            Moves { from_slots: Vec::new(), from_host: Vec::new(), values: Vec::new(), row_ends: Vec::new() };
        loop {
            if self.ready.is_empty() {
                self.parse_run(tallied);
            }
            let held = size_of_val(&moves.values[..]) + moves.row_ends.len() * size_of::<u64>();
            let within = if self.open.is_some() { End::Value } else { End::Row };
            match self.ready.pop_front().transpose()? {
                None if tallied.batch.end == End::Row => return Ok((moves, within, true)),
                None => return self.ledger.end_text().map(|()| (moves, tallied.batch.end, true)),
                Some(step) if held >= room => {
                    let starts_file = matches!(&step, Step::Start(..))
                        || matches!(&step, Step::Array(array) if !array.has_started());
                    self.ready.push_front(Ok(step));
                    if starts_file {
                        self.ledger.end_text()?;
                    }
                    return Ok((moves, if starts_file { End::File } else { within }, false));
                }
                Some(Step::Unreadable(error)) => return Err(self.ledger.unreadable(error)),
                Some(Step::Start(path, head)) => self.ledger.start_text(path, head, self.count)?,
                Some(Step::Piece(Outcome::Accepted(laid, task))) => {
                    self.accepted(laid, task, tallied, &mut moves)?
                }
                Some(Step::Piece(Outcome::Parsed(mut parsed, is_open))) => {
                    self.ledger.piece(&mut parsed)?;
                    reserve(&mut moves.values, parsed.values.len())?;
                    moves.values.extend_from_slice(&parsed.values);
                    moves.row_ends.extend(parsed.rows.iter().map(|row| row.end));
                    let added = Count { rows: parsed.rows.len(), values: parsed.values.len() };
                    self.open = is_open.then(|| self.open.unwrap_or(self.count.values));
                    self.add_from_host(added, &mut moves);
                }
                Some(Step::Array(mut array)) => {
                    if !self.array(&mut array, (room - held).max(room / 16), &mut moves)? {
                        self.ready.push_front(Ok(Step::Array(array)));
                    }
                }
                Some(Step::Rest(_)) => unreachable!("a run holds the steps of the rest"),
            }
        }
    }

    /// Takes the batch's next steps, and parses the pieces among them that the kernels have not.
    fn parse_run(&mut self, Tallied { batch, text, tallies }: &mut Tallied) {
        let accepted = |laid: &Laid| laid.task.filter(|&task| tallies[task].flags & Tally::DECLINED == 0);
        let (mut run, mut bytes) = (Vec::new(), 0);
        while let Some(step) = batch.steps.pop_front_if(|_| bytes < RUN) {
            let step = match step {
                Ok(Step::Rest(mut rest)) => {
                    let Some(step) = rest.next() else { continue };
                    batch.steps.push_front(Ok(Step::Rest(rest)));
                    step.map(|step| step.map(Laid::owned))
                }
                step => step,
            };
            if let Ok(Step::Piece(laid)) = &step
                && accepted(laid).is_none()
            {
                bytes += laid.size();
            }
            run.push(step);
        }
        let options = &*self.options;
        let settle = |step: Result<Step<Laid>>| {
            Ok(step?.map(|laid| match accepted(&laid) {
                Some(task) => Outcome::Accepted(laid, task),
                None => {
                    let piece = laid.into_piece(text);
                    let is_open = piece.open;
                    Outcome::Parsed(Box::new(Parsed::default().parse(piece, options)), is_open)
                }
            }))
        };
        self.ready = match bytes {
            0 => run.into_iter().map(settle).collect(),
            _ => run.into_par_iter().map(settle).collect::<Vec<_>>().into(),
        };
    }

    fn accepted(&mut self, laid: Laid, task: usize, tallied: &Tallied, moves: &mut Moves<T>) -> Result<()> {
        let (piece, tally) = (laid.into_piece(tallied.text), &tallied.tallies[task]);
        self.ledger.piece(&mut Parsed::<T>::of_tally(
            &piece,
            tally,
            self.ledger.text().wanted(),
            &self.options,
        ))?;
        let (slot, Count { rows, values }) = (tallied.batch.tasks.tasks[task].slot, self.count);
        moves.from_slots.push(Move {
            first_value: slot,
            values: tally.values,
            first_row: slot,
            rows: tally.rows,
            values_before: values as u64,
            rows_before: rows as u64,
        });
        self.open = piece.open.then(|| self.open.unwrap_or(values));
        self.count = Count { rows: rows + tally.rows as usize, values: values + tally.values as usize };
        Ok(())
    }

    /// Takes about `room` bytes of an array. Returns whether that was all.
    fn array(&mut self, array: &mut Array, room: usize, moves: &mut Moves<T>) -> Result<bool> {
        self.ledger.end_text()?;
        let (first, before) = (moves.values.len(), self.count);
        let mut offsets = vec![first as u64];
        let appended = array.append(&self.options, room, &mut moves.values, &mut offsets)?;
        let at = |row: usize| Count {
            rows: before.rows + row,
            values: before.values + offsets[row] as usize - first,
        };
        let (is_done, added) =
            (appended.is_done, Count { rows: offsets.len() - 1, values: moves.values.len() - first });
        self.ledger.array(appended, at);
        ensure!(u32::try_from(moves.values.len()).is_ok(), "a row has too many chosen columns for a device");
        moves.row_ends.extend(offsets[1..].iter().map(|end| (end - first as u64) as u32));
        let last_end = Some(at(added.rows).values).filter(|&end| end < before.values + added.values);
        self.open = self.open.filter(|_| added.rows == 0).or(last_end);
        self.add_from_host(added, moves);
        Ok(is_done)
    }

    /// Adds moves for the last values and rows' ends of `moves`.
    fn add_from_host(&mut self, added: Count, moves: &mut Moves<T>) {
        let (first_value, first_row) = (moves.values.len() - added.values, moves.row_ends.len() - added.rows);
        let (values_before, rows_before) = (self.count.values as u64, self.count.rows as u64);
        let nothing = Move { values_before, rows_before, ..bytemuck::Zeroable::zeroed() };
        let parts =
            |len: usize| (0..len).step_by(MAX_MOVE).map(move |at| (at, MAX_MOVE.min(len - at) as u32));
        moves.from_host.extend(parts(added.values).map(|(at, values)| Move {
            first_value: (first_value + at) as u32,
            values,
            values_before: values_before + at as u64,
            ..nothing
        }));
        moves.from_host.extend(parts(added.rows).map(|(at, rows)| Move {
            first_row: (first_row + at) as u32,
            rows,
            rows_before: rows_before + at as u64,
            ..nothing
        }));
        self.count = Count { rows: self.count.rows + added.rows, values: self.count.values + added.values };
    }

    /// Ends the chunk after the moves so far, with which `end` ends. Gives its files, and their groups' offsets.
    pub fn cut(&mut self, end: End) -> Chunk<(Labels, Vec<u64>)> {
        let count = mem::take(&mut self.count);
        let open = self.open.as_mut().map_or(0, |start| count.values - mem::take(start));
        self.ledger.cut(Cut { files: self.ledger.starts().len(), count, open, end })
    }
}
