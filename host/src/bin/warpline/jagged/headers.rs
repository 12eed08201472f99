//! The names of the files that results are still to come for, and of their columns.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::failure::{Failure, Result};

#[derive(Default)]
pub struct Files {
    /// The index of the first that is kept.
    first: usize,
    kept: VecDeque<(String, Arc<[String]>)>,
}

impl Files {
    pub fn push(&mut self, name: &str, header: &[String]) {
        let same = self.kept.back().map(|(_, last)| last).filter(|last| ***last == *header).cloned();
        self.kept.push_back((name.into(), same.unwrap_or_else(|| header.into())));
    }

    /// As [`push`](Self::push), if all files share their columns. Only files with another header than the last are kept.
    pub fn push_if_new(&mut self, name: &str, header: &[String]) {
        if self.kept.back().is_none_or(|(_, last)| **last != *header) {
            self.push(name, header);
        }
    }

    /// Keeps only the longest header, as the first. Fails if two files call a column differently, as their values would
    /// be mixed.
    pub fn settle_common_header(&mut self) -> Result {
        let Some(longest) = self.kept.iter().rev().max_by_key(|(_, header)| header.len()) else {
            return Ok(());
        };
        for (file, header) in &self.kept {
            let differ =
                |(_, (a, b)): &(usize, (&String, &String))| a != b && a.to_lowercase() != b.to_lowercase();
            if let Some((column, (found, expected))) = header.iter().zip(&*longest.1).enumerate().find(differ)
            {
                let cause = format_args!(
                    "found `{found:.40}` as the name of column {column}, expected `{expected:.40}` as in {}; match the \
                     columns by name with --use-columns, or give --per file-column",
                    longest.0
                );
                return Err(Failure::at(file, cause));
            }
        }
        self.kept = [longest.clone()].into();
        Ok(())
    }

    /// The name and the header of a file.
    pub fn get(&self, file: usize) -> (&str, &[String]) {
        self.kept.get(file - self.first).map_or(("", &[]), |(name, header)| (name, header))
    }

    pub fn forget_before(&mut self, file: usize) {
        self.kept.drain(..file - self.first);
        self.first = file;
    }
}
