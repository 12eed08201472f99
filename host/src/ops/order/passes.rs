//! The passes of a radix sort of long rows, and the memory between which they move keys. All devices follow this.
//!
//! A pass cannot work in place, so the keys go back and forth between a spare buffer and the output, and end in the
//! output. An argsort keeps 32 bits of each key and of each column while it works, so that the output has room for both.
//! The passes write only where long rows lie, except in the output of an argsort. So they run before the other rows
//! are sorted.

use warpline_device::kernels::order::key::{Codec, DIGIT_BITS};
use warpline_device::operator::Ignore;

use super::job::{Input, Sorted};
use crate::error::Result;
use crate::runtime::{View, ViewMut};

/// What moves along with the keys in a pass.
pub enum Load<'a> {
    Nothing,
    /// Each key's column, as a number of `size` bytes.
    Columns {
        target: ViewMut<'a, u8>,
        size: usize,
    },
    /// Elements of `size` bytes. If `widens`, they are numbers of 4 bytes that get 8.
    Elements {
        source: View<'a, u8>,
        target: ViewMut<'a, u8>,
        size: usize,
        widens: bool,
    },
}

/// A stable sort of each long row by one digit.
pub struct Step<'a> {
    pub codec: Codec,
    /// The pass's number, from 0.
    pub index: usize,
    /// The bit of the codec's key at which the digit starts.
    pub shift: u32,
    pub keys: View<'a, u8>,
    /// Whether `keys` is the input, which may have gaps.
    pub reads_input: bool,
    pub sorted: Option<ViewMut<'a, u8>>,
    pub load: Load<'a>,
}

/// A device's way to run the steps.
pub trait Runner {
    fn pass(&mut self, step: Step) -> Result<()>;

    /// Writes the low half of each 64-bit key. With `columns` of the given size, writes instead the high half of
    /// the key in each of those columns.
    fn halves(&mut self, columns: Option<(View<u8>, usize)>, halves: ViewMut<u8>) -> Result<()>;
}

pub fn run(input: Input, out: &mut Sorted, runner: &mut dyn Runner) -> Result<()> {
    let (keys, elements) = match out {
        Sorted::Columns(columns) => return argsort(input, columns.view_mut().bytes(), runner),
        Sorted::Values(keys) => (keys, None),
        Sorted::Pairs { keys, source, target, size } => (keys, Some((*source, target, *size))),
    };
    let (device, passes) = (input.device(), input.size());
    let spare_bytes = |bytes: usize| if passes == 1 { 0 } else { bytes };
    let mut spare_keys = device.scratch(spare_bytes(keys.len()))?;
    let mut spare_elements = device.scratch(spare_bytes(elements.as_ref().map_or(0, |of| of.0.len())))?;
    let (mut from, mut to) = (keys.view_mut(), spare_keys.view_mut());
    let mut elements =
        elements.map(|(source, target, size)| (source, [target.view_mut(), spare_elements.view_mut()], size));
    for index in 0..passes {
        // An even number of passes starts with the spare buffers, and one pass with the output.
        if index > 0 || passes == 1 {
            std::mem::swap(&mut from, &mut to);
            elements.iter_mut().for_each(|(_, ends, _)| ends.swap(0, 1));
        }
        let load = elements.as_mut().map_or(Load::Nothing, |(input, [from, to], size)| {
            let source = if index == 0 { *input } else { from.view() };
            Load::Elements { source, target: to.view_mut(), size: *size, widens: false }
        });
        let (keys, shift) = (if index == 0 { input.values } else { from.view() }, index as u32 * DIGIT_BITS);
        let (codec, sorted) = (input.codec, Some(to.view_mut()));
        runner.pass(Step { codec, index, shift, keys, reads_input: index == 0, sorted, load })?;
    }
    Ok(())
}

fn argsort(input: Input, mut out: ViewMut<u8>, runner: &mut dyn Runner) -> Result<()> {
    let (device, len, passes) = (input.device(), input.held(), input.size());
    let (is_halved, size) = (passes == 8, if input.longest as u64 > 1 << 32 { 8 } else { 4 });
    let codec = if is_halved { Codec::new::<u32>(false, Ignore::Nothing) } else { input.codec };
    if passes == 1 {
        let load = Load::Columns { target: out, size: 8 };
        return runner.pass(Step {
            codec,
            index: 0,
            shift: 0,
            keys: input.values,
            reads_input: true,
            sorted: None,
            load,
        });
    }
    let (mut spare_keys, mut spare_columns) = (device.scratch(4 * len)?, device.scratch(size * len)?);
    // Columns of 8 bytes leave no room for keys in the output.
    let mut more_keys = device.scratch(if size == 8 { 4 * len } else { 0 })?;
    for index in 0..passes {
        let (shift, reads_input) = (index as u32 % 4 * DIGIT_BITS, index == 0 && !is_halved);
        let step = |keys, sorted, load| Step { codec, index, shift, keys, reads_input, sorted, load };
        if index + 1 == passes {
            let load = Load::Elements { source: spare_columns.view(), target: out, size, widens: size == 4 };
            return runner.pass(step(spare_keys.view(), None, load));
        }
        let (columns, rest) = out.view_mut().split_at(size * len)?;
        let mut keys = if size == 8 { more_keys.view_mut() } else { rest };
        if index % 2 == 1 {
            let load = Load::Elements { source: spare_columns.view(), target: columns, size, widens: false };
            runner.pass(step(spare_keys.view(), (index != 3).then_some(keys), load))?;
            continue;
        }
        if is_halved && shift == 0 {
            runner.halves((index > 0).then(|| (columns.view(), size)), keys.view_mut())?;
        }
        let load = match (index, spare_columns.view_mut()) {
            (0, target) => Load::Columns { target, size },
            (_, target) => Load::Elements { source: columns.view(), target, size, widens: false },
        };
        runner.pass(step(
            if reads_input { input.values } else { keys.view() },
            Some(spare_keys.view_mut()),
            load,
        ))?;
    }
    Ok(())
}

/// Only a row of more than 2^32 values needs such columns, but the sort goes by what the input says of its longest row.
#[test]
fn an_argsort_works_with_columns_of_8_bytes() -> Result<()> {
    use crate::resident::{EvenRows, Rows};
    use crate::runtime::Device;

    for (device, len) in [(Device::cpu(), 70_000), (Device::emulator(), 4200)] {
        let values =
            Vec::from_iter((0..len).map(|index: u64| (index % 1000).wrapping_mul(0x9E37_79B9_7F4A_7C15)));
        let (on_device, mut columns) = (device.upload(&values)?, device.zeros(values.len())?);
        let rows = Rows::Even(EvenRows { count: 1, len: values.len(), pitch: values.len() });
        let codec = Codec::new::<u64>(false, Ignore::Nothing);
        let input = Input { codec, values: on_device.view().bytes(), rows, longest: 1 << 33 };
        super::dispatch::sort(input, Sorted::Columns(columns.view_mut()))?;
        let mut expected = Vec::from_iter(0..len);
        expected.sort_by_key(|&column| values[column as usize]);
        assert_eq!(columns.download()?, expected);
    }
    Ok(())
}
