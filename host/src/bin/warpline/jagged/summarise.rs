//! Reduces data on a device: at once, or in chunks with the next one uploading meanwhile.

use std::io;
use std::ops::ControlFlow;
use std::sync::mpsc;

use warpline::{Device, DeviceJagged3, DeviceKind, Jagged3, Reduction, Stats, Summary};

use super::chunks::{self, Axis, Chunk, Piece};
use super::figures::{Figures, Value};
use super::merge::Partial;
use crate::context::{Context, Phase};
use crate::failure::{Failure, Result};
use crate::flags::MIN_MEMORY;

/// A chunk of this size hides the cost of its launches and waits. As larger ones would gain nothing, the
/// results depend on the free memory only when very little is free.
const MAX_CHUNK: usize = 64 << 20;

/// Hands `emit` the figures of each of the `results` rows or columns in order, or `None` for an empty row.
pub fn summarise<T: Value>(
    context: &Context,
    device: &Device,
    data: Jagged3<T>,
    axis: Axis,
    results: u64,
    mut emit: impl FnMut(Option<&Figures<T>>) -> io::Result<()>,
) -> io::Result<()>
where
    Stats: Reduction<T, Output = Summary<T>>,
{
    let half = device.available_memory().map_err(Failure::from)?.max(MIN_MEMORY) / 2;
    let room = 1 << half.min(MAX_CHUNK).ilog2();
    // The CPU works on all data where it lies, unless the results would outweigh it.
    let is_in_place = device.kind() == DeviceKind::Cpu
        && results as usize * axis.result_bytes() <= chunks::bytes(&data) / 4;
    if chunks::cost(&data, axis) <= if is_in_place { half } else { room } {
        let data = context.time_on(device, Phase::Upload, || device.upload(data))?;
        return reduce(context, data, axis)?
            .iter()
            .try_for_each(|summary| emit(Figures::of(summary).as_ref()));
    }

    // Two streams take turns, each with its half of the memory.
    let stream =
        || device.new_stream().inspect(|stream| stream.set_memory_limit(half)).map_err(Failure::from);
    let streams = context.time(Phase::Start, || Ok::<_, Failure>([stream()?, stream()?]))?;
    std::thread::scope(|scope| {
        // Without a queue, a stream gets a new chunk only once its last one has been dropped.
        let (sender, uploads) = mpsc::sync_channel(0);
        let (data, mut turns) = (&data, streams.iter().cycle());
        let uploader = move || {
            chunks::cut(data, axis, room, &mut |chunk| {
                let uploaded = upload(turns.next().expect("the turns never end"), &chunk);
                sender.send((chunk, uploaded)).map_or(ControlFlow::Break(()), ControlFlow::Continue)
            })
        };
        let started = std::thread::Builder::new().spawn_scoped(scope, uploader);
        started.map_err(|cause| Failure::error(format_args!("cannot start a thread: {cause}")))?;

        let mut partials = Vec::new();
        while let Ok((chunk, uploaded)) = context.time(Phase::Upload, || uploads.recv()) {
            let summaries = reduce(context, uploaded?, axis)?;
            let Some(piece) = &chunk.piece else {
                summaries.iter().try_for_each(|summary| emit(Figures::of(summary).as_ref()))?;
                continue;
            };
            context.time(Phase::Kernel, || merge(&mut partials, &summaries, &chunk, piece, axis));
            if piece.is_last {
                partials.drain(..).try_for_each(|partial| emit(Some(partial.figures())))?;
            }
        }
        Ok(())
    })
}

fn upload<T: Value>(device: &Device, chunk: &Chunk<T>) -> Result<DeviceJagged3<T>> {
    let values = device.upload(&*chunk.values)?;
    let uploaded = DeviceJagged3::from_parts(values, &chunk.row_offsets, &chunk.group_offsets)?;
    device.wait()?;
    Ok(uploaded)
}

fn reduce<T: Value>(context: &Context, data: DeviceJagged3<T>, axis: Axis) -> Result<Vec<Summary<T>>>
where
    Stats: Reduction<T, Output = Summary<T>>,
{
    let device = data.device();
    let summaries = context.time_on(device, Phase::Kernel, || match axis {
        Axis::Rows => device.reduce_rows(&data, Stats),
        Axis::Columns => device.reduce_group_columns(&data, Stats),
    })?;
    Ok(context.time(Phase::Download, || summaries.into_host())?)
}

/// Adds a piece's results to those of the pieces before it, which may have had fewer columns.
fn merge<T: Value>(
    partials: &mut Vec<Partial<T>>,
    summaries: &[Summary<T>],
    chunk: &Chunk<T>,
    piece: &Piece,
    axis: Axis,
) {
    for (column, summary) in summaries.iter().enumerate() {
        let mut figures = Figures::of(summary).expect("no row or column of a piece is empty");
        for (_, place) in [&mut figures.min, &mut figures.max] {
            *place = piece.places.get(*place as usize) as u64;
        }
        let partial = match axis {
            Axis::Rows => Partial::new(figures, chunk.values.iter().copied()),
            Axis::Columns => {
                let rows = chunk.row_offsets.array_windows();
                let cell = |&[start, end]: &[u64; 2]| chunk.values[start as usize..end as usize].get(column);
                Partial::new(figures, rows.filter_map(cell).copied())
            }
        };
        match partials.get_mut(column) {
            Some(earlier) => earlier.append(partial),
            None => partials.push(partial),
        }
    }
}
