//! Reads a lease's pieces a window at a time and a window ahead, with one read for neighbours in an object.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use knightwork_proto::wire::{Folder, Piece, Span};
use knightwork_search::job::{Cancel, RunError};

use crate::transfer::Transfer;
use crate::{Objects, Store, checksum};

/// The bytes of pieces, by their index among the lease's inputs.
type Fetched = HashMap<usize, Bytes>;

pub(crate) struct Reader<'a> {
    store: &'a Store,
    folder: Folder,
    inputs: &'a [Piece],
    window: u64,
    cancel: &'a Cancel,
    fetched: Fetched,
    /// The next window, with the index of its first piece.
    ahead: Option<(usize, Transfer<Fetched>)>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        store: &'a Store,
        folder: Folder,
        inputs: &'a [Piece],
        window: u64,
        cancel: &'a Cancel,
    ) -> Self {
        Self { store, folder, inputs, window, cancel, fetched: Fetched::new(), ahead: None }
    }

    pub(crate) fn read(
        &mut self,
        unit: u64,
        visit: &mut dyn FnMut(Bytes) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        let first = self.inputs.partition_point(|piece| piece.unit < unit);
        let end = self.inputs.partition_point(|piece| piece.unit <= unit);
        for index in first..end {
            let piece = self.inputs[index];
            if piece.object == 0 {
                self.store.memory.read(self.folder, piece.offset, visit)?;
                continue;
            }
            if !self.fetched.contains_key(&index) {
                self.fetch_from(index)?;
            }
            let data = self
                .fetched
                .remove(&index)
                .filter(|data| checksum(piece.stage, unit, data) == piece.checksum);
            let mut data = data.ok_or_else(|| damaged(&piece))?;
            while !data.is_empty() {
                let length = data.try_get_u32_le().ok().filter(|&length| length as usize <= data.len());
                visit(data.split_to(length.ok_or_else(|| damaged(&piece))? as usize))?;
            }
        }
        Ok(())
    }

    /// Makes the window that starts at `first` the fetched one, and sends for the next.
    fn fetch_from(&mut self, first: usize) -> Result<(), RunError> {
        self.cancel.check()?;
        self.fetched.clear();
        let window = self.window_from(first);
        let next = self.window_from(window.last().map_or(first, |(last, _)| last + 1));
        self.fetched = match self.ahead.take().filter(|(start, _)| *start == first) {
            Some((_, transfer)) => transfer.wait()?,
            None => fetch(&*self.store.objects, self.folder, window, self.cancel)?,
        };
        if let Some(&(start, _)) = next.first() {
            let (objects, folder, cancel) =
                (Arc::clone(&self.store.objects), self.folder, self.cancel.clone());
            self.ahead = Some((start, Transfer::start(move || fetch(&*objects, folder, next, &cancel))?));
        }
        Ok(())
    }

    /// The stored pieces from `first` on that fit a window, and at least one if there is any.
    fn window_from(&self, first: usize) -> Vec<(usize, Piece)> {
        let mut total = 0;
        (self.inputs.iter().copied().enumerate().skip(first))
            .filter(|(_, piece)| piece.object != 0)
            .take_while(|(_, piece)| {
                let is_first = total == 0;
                total += piece.length + 64;
                is_first || total <= self.window
            })
            .collect()
    }
}

fn fetch(
    objects: &dyn Objects,
    folder: Folder,
    mut wanted: Vec<(usize, Piece)>,
    cancel: &Cancel,
) -> Result<Fetched, RunError> {
    wanted.sort_unstable_by_key(|(_, piece)| (piece.object, piece.offset));
    let neighbours: Vec<_> =
        wanted.chunk_by(|(_, a), (_, b)| a.object == b.object && a.offset + a.length == b.offset).collect();
    let span = |pieces: &&[(usize, Piece)]| Span {
        object: pieces[0].1.object,
        offset: pieces[0].1.offset,
        length: pieces.iter().map(|(_, piece)| piece.length).sum(),
    };
    let spans: Vec<Span> = neighbours.iter().map(span).collect();
    let mut fetched = Fetched::new();
    for (pieces, mut data) in neighbours.iter().zip(objects.get(folder, &spans, cancel)?) {
        for &(index, piece) in *pieces {
            fetched.insert(index, data.split_to(data.len().min(piece.length as usize)));
        }
    }
    Ok(fetched)
}

fn damaged(piece: &Piece) -> RunError {
    RunError::Damaged(format!("object {:016x} of stage {} fails its checksum", piece.object, piece.stage))
}
