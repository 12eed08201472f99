//! Trees. The library numbers nodes in preorder, and Python as the input does, so arrays are reordered on the way.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use warpline::io::{TreeFormat, TreeReader};
use warpline::{
    Binary, Buffer, Cast, Device, DeviceTree, MatrixView, MatrixViewMut, NO_NODE, Order, Pod, Stats, Tree,
    View, ViewMut,
};

use crate::error::{Result, invalid, with_keywords};
use crate::files;
use crate::memory::Memory;
use crate::names::choose;
use crate::stream::{PerStream, Stream, interruptible};
use crate::tensor::Tensor;

struct Resident {
    /// Its values are not used.
    tree: DeviceTree<f64>,
    /// The input's number of each node in preorder, and then -1 for no node.
    inputs: Buffer<u64>,
    /// The node in preorder for each of the input's numbers.
    nodes: Buffer<u64>,
}

fn gather<T: Pod>(source: View<T>, indices: View<u64>, out: ViewMut<T>) -> Result<()> {
    let (device, source) = (source.device(), MatrixView::new(source.len(), 1, 1, source)?);
    Ok(device.gather_rows_into(source, indices, MatrixViewMut::new(indices.len(), 1, 1, out)?)?)
}

impl Resident {
    fn new(tree: DeviceTree<f64>) -> Result<Self> {
        let device = tree.device();
        let mut inputs = device.zeros(tree.len() + 1)?;
        let (numbers, mut none) = inputs.view_mut().split_at(tree.len())?;
        device.map_into(tree.input_indices(), Cast::U64, numbers)?;
        none.upload(&[u64::MAX])?;
        let nodes = device.argsort(tree.input_indices(), Order::Ascending)?;
        Ok(Self { tree, inputs, nodes })
    }

    fn in_preorder<T: Pod>(&self, values: View<T>) -> Result<Buffer<T>> {
        let (given, len) = (values.len(), self.tree.len());
        if given != len {
            return Err(invalid(format_args!(
                "there are {given} values for {len} nodes; give one for each node"
            )));
        }
        let mut ordered = self.tree.device().zeros(len)?;
        gather(values, self.inputs.slice(..len)?, ordered.view_mut()).map(|()| ordered)
    }

    /// The nodes that the input's numbers stand for. Waits, to refuse a number that is outside the tree.
    fn nodes(&self, numbers: &Tensor) -> Result<Buffer<u32>> {
        let device = self.tree.device();
        let mut nodes = device.zeros(numbers.len())?;
        let numbers = numbers.indices(device, self.tree.len(), "node")?;
        gather(self.nodes.view(), numbers, nodes.view_mut())?;
        Ok(device.map(&nodes, Cast::U32)?)
    }

    /// Writes the input's numbers of these nodes, and -1 for `NO_NODE`.
    fn numbers(&self, nodes: &Buffer<u32>, out: &mut Tensor) -> Result<()> {
        let device = self.tree.device();
        let nodes = device.map_with(&device.map(nodes, Cast::U64)?, Binary::Min, self.tree.len() as u64)?;
        gather(self.inputs.view(), nodes.view(), out.view_mut(device)?)
    }
}

#[pyclass(frozen, module = "warpline._native")]
pub struct Forest(PerStream<Resident>);

impl Forest {
    fn of(tree: DeviceTree<f64>) -> Result<Self> {
        Ok(Self(PerStream::new(&tree.device().clone(), Resident::new(tree)?)))
    }

    fn run(
        &self,
        py: Python,
        stream: &Stream,
        work: impl FnOnce(&Device, &Resident) -> Result<()> + Send,
    ) -> Result<()> {
        stream.run(py, |device| work(device, &*self.on(device)?))
    }

    fn on(&self, device: &Device) -> Result<Arc<Resident>> {
        self.0.on(device, |first| Resident::new(device.upload(first.tree.download()?)?))
    }
}

macro_rules! with_value_type {
    ($($rest:tt)*) => { with_type!([U64 u64, I64 i64, F32 f32, F64 f64], $($rest)*) };
}

#[pymethods]
impl Forest {
    /// From 64-bit parents, with -1 for a root.
    #[new]
    fn new(py: Python, stream: &Stream, parents: Tensor, names: Option<Vec<String>>) -> Result<Self> {
        stream.run(py, |device| {
            let (wide, len) = (parents.view::<i64>(device)?, parents.len() as i64);
            let found = device.reduce(wide, Stats)?;
            for (parent, node) in [found.min().zip(found.arg_min()), found.max().zip(found.arg_max())].into_iter().flatten() {
                if !(-1..len).contains(&parent) {
                    return Err(invalid(format_args!("node {node} has the parent {parent}, which is not among the {len} nodes; give -1 for a root")));
                }
            }
            let narrow = device.map(wide, Cast::I32)?;
            let parents = narrow.view().cast::<u32>()?;
            Self::of(match names {
                Some(names) => device.upload(Tree::from_named_parents(
                    &parents.download()?,
                    &names,
                    &vec![0.0; parents.len()],
                )?),
                None => DeviceTree::from_parents(parents, &device.zeros(parents.len())?),
            }?)
        })
    }

    /// Writes a count for each node.
    fn count(&self, py: Python, stream: &Stream, mut out: Tensor, what: &str) -> Result<()> {
        self.run(py, stream, |device, Resident { tree, nodes, .. }| {
            let counts = match what {
                "depths" => device.node_depths(tree),
                "sizes" => device.subtree_sizes(tree),
                "leaves" => device.subtree_leaves(tree),
                _ => device.subtree_heights(tree),
            }?;
            gather(device.map(&counts, Cast::U64)?.view(), nodes.view(), out.view_mut(device)?)
        })
    }

    /// Writes a fold of `values` for each node.
    fn fold(&self, py: Python, stream: &Stream, values: Tensor, mut out: Tensor, what: &str) -> Result<()> {
        self.run(py, stream, |device, resident| {
            with_value_type!(values.dtype, T => {
                let (tree, values) = (&resident.tree, resident.in_preorder(values.view::<T>(device)?)?);
                let folded = match what {
                    "sum" => device.subtree_sums(tree, &values),
                    "min" => device.subtree_minima(tree, &values),
                    "max" => device.subtree_maxima(tree, &values),
                    _ => device.root_distances(tree, &values),
                }?;
                gather(folded.view(), resident.nodes.view(), out.view_mut(device)?)
            })
        })
    }

    fn is_ancestor(
        &self,
        py: Python,
        stream: &Stream,
        first: Tensor,
        second: Tensor,
        mut out: Tensor,
    ) -> Result<()> {
        self.run(py, stream, |device, resident| {
            let (first, second) = (resident.nodes(&first)?, resident.nodes(&second)?);
            Ok(device.is_ancestor_into(&resident.tree, &first, &second, out.view_mut(device)?)?)
        })
    }

    fn common_ancestors(
        &self,
        py: Python,
        stream: &Stream,
        first: Tensor,
        second: Tensor,
        mut out: Tensor,
    ) -> Result<()> {
        self.run(py, stream, |device, resident| {
            let (first, second) = (resident.nodes(&first)?, resident.nodes(&second)?);
            resident.numbers(&device.lowest_common_ancestors(&resident.tree, &first, &second)?, &mut out)
        })
    }

    fn distances(
        &self,
        py: Python,
        stream: &Stream,
        values: Tensor,
        first: Tensor,
        second: Tensor,
        mut out: Tensor,
    ) -> Result<()> {
        self.run(py, stream, |device, resident| {
            let (first, second) = (resident.nodes(&first)?, resident.nodes(&second)?);
            with_value_type!(values.dtype, T => {
                let values = resident.in_preorder(values.view::<T>(device)?)?;
                Ok(device.node_distances_into(&resident.tree, &values, &first, &second, out.view_mut(device)?)?)
            })
        })
    }

    fn find(&self, py: Python, stream: &Stream, mut out: Tensor, names: Vec<String>) -> Result<()> {
        self.run(py, stream, |device, resident| {
            resident.numbers(&device.find_nodes(&resident.tree, &names)?, &mut out)
        })
    }
}

/// The keyword arguments of `Tree.read`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    input_format: Option<String>,
    separator: Option<String>,
    decimal: Option<String>,
    id_column: Option<String>,
    parent_column: Option<String>,
    name_column: Option<String>,
    value_column: Option<String>,
}

/// The forest, its parents, values, names and ids in the file's order, and the notes.
type TreeFile = (Forest, Memory, Memory, Vec<String>, Option<Vec<String>>, Vec<String>);

#[pyfunction]
pub fn read_tree(py: Python, stream: Py<Stream>, path: PathBuf, options: Options) -> Result<TreeFile> {
    use TreeFormat::*;
    let formats = [("newick", Newick), ("nexus", Nexus), ("json", Json), ("table", ParentTable)];
    let reader = TreeReader::new()
        .format(options.input_format.map(|name| choose("input_format", &name, &formats)).transpose()?)
        .separator(files::separator(options.separator.as_deref())?)
        .decimal(files::decimal(options.decimal.as_deref())?)
        .id_column(options.id_column.as_deref())
        .parent_column(options.parent_column.as_deref())
        .name_column(options.name_column.as_deref())
        .value_column(options.value_column.as_deref());
    interruptible(py, move |_| {
        let (tree, ids, mut notes) = reader.read_with_ids::<f64>(path)?;
        let (nodes, inputs) = (tree.nodes_by_input(), tree.input_indices());
        let number = |&parent: &u32| if parent == NO_NODE { -1 } else { i64::from(inputs[parent as usize]) };
        let parents = nodes.iter().map(|&node| number(&tree.parents()[node as usize])).collect();
        let (values, names) =
            (tree.to_input_order(tree.values())?, nodes.iter().map(|&node| tree.name(node).into()).collect());
        let ids = ids.iter().any(|id| !id.is_empty()).then(|| tree.to_input_order(&ids)).transpose()?;
        if ids.is_none() && !tree.is_empty() {
            // The last note says so, but the caller did not ask for ids.
            notes.pop();
        }
        let forest = Forest::of(stream.get().device.upload(tree)?)?;
        Ok((
            forest,
            Memory::of_vec(parents),
            Memory::of_vec(values),
            names,
            ids,
            notes.iter().map(with_keywords).collect(),
        ))
    })
}
