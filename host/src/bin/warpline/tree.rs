//! `warpline tree`: a forest in, a row of figures for each node or pair of nodes out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;
use warpline::io::{Real, TreeFormat, TreeReader};
use warpline::{Buffer, Device, DeviceTree, NO_NODE, Pod, Tree, TreeValue};

use crate::context::{Context, Phase};
use crate::failure::{Failure, Result, note};
use crate::flags::{self, Decimal, Dtype, Separator};
use crate::input;
use crate::output::{Cell, Format, Output};
use crate::progress::Progress;
use crate::thresholds;

/// Print figures for each node of a forest, in preorder, or distances between nodes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  warpline tree mammals.nwk\n  \
                        warpline tree mammals.nwk --pairs pairs.csv\n  \
                        warpline tree parts.csv --columns name,depth,subtree_sum -o totals.csv\n  \
                        warpline tree parts.csv --id-column 0 --parent-column 1 --columns id,depth")]
pub struct Args {
    /// Newick, NEXUS, JSON, or a table with the columns id and parent; - is standard input
    file: PathBuf,
    /// The columns to print, with commas between them [default: all up to root_distance]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    #[arg(default_value = DEFAULT_COLUMNS, hide_default_value = true)]
    columns: Vec<Column>,
    /// Print the common ancestor and the distance for each line of two names in this table
    #[arg(long, value_name = "TABLE", conflicts_with = "columns")]
    pairs: Option<PathBuf>,
    /// Replace the values with those of this table of names and values. A node that it lacks gets 0
    #[arg(long, value_name = "TABLE")]
    values: Option<PathBuf>,
    /// Write the table to a file: .json, or else CSV
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Read and add the values as this type
    #[arg(long, value_name = "TYPE", ignore_case = true, default_value = "f64")]
    dtype: Dtype,
    /// The format of FILE [default: found from its content]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    input_format: Option<InputFormat>,
    /// What stands between the cells of a table, by name or as that character [default: found from its header]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    separator: Option<Separator>,
    /// The decimal mark of a table. Naming it also allows marks between thousands
    #[arg(long, value_name = "MARK", ignore_case = true)]
    decimal: Option<Decimal>,
    /// The column of the ids: a title, a JSON key, or a number from 0. With numbers for this and for the
    /// parents, a table needs no header [default: id or node]
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// The column of the parents' ids [default: parent_id or parent]
    #[arg(long, value_name = "COLUMN")]
    parent_column: Option<String>,
    /// The column of the names [default: name, or else the ids]
    #[arg(long, value_name = "COLUMN")]
    name_column: Option<String>,
    /// The column of the values [default: value, or else size in JSON]
    #[arg(long, value_name = "COLUMN")]
    value_column: Option<String>,
}

const DEFAULT_COLUMNS: &str =
    "node,parent,name,children,depth,size,leaves,height,value,subtree_sum,root_distance";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Column {
    /// The node's index in preorder, from 0
    Node,
    /// Its parent's index; empty for a root
    Parent,
    /// Its name
    Name,
    /// The number of its children
    Children,
    /// The steps up to its root
    Depth,
    /// The nodes in its subtree, itself included
    Size,
    /// The leaves in its subtree
    Leaves,
    /// The steps down to its deepest descendant
    Height,
    /// Its value or branch length
    Value,
    /// The sum of the values in its subtree
    #[value(alias = "subtree-sum")]
    SubtreeSum,
    /// The sum of the values from below the root down to it
    #[value(alias = "root-distance")]
    RootDistance,
    /// The least value in its subtree
    #[value(alias = "subtree-min")]
    SubtreeMin,
    /// The greatest value in its subtree
    #[value(alias = "subtree-max")]
    SubtreeMax,
    /// Its index among the file's nodes, from 0
    Input,
    /// Its id, as a table or JSON has it
    Id,
}

#[derive(Clone, Copy, ValueEnum)]
enum InputFormat {
    Newick,
    Nexus,
    Json,
    Table,
}

impl Args {
    fn reader(&self) -> TreeReader {
        TreeReader::new()
            .format(self.input_format.map(|format| match format {
                InputFormat::Newick => TreeFormat::Newick,
                InputFormat::Nexus => TreeFormat::Nexus,
                InputFormat::Json => TreeFormat::Json,
                InputFormat::Table => TreeFormat::ParentTable,
            }))
            .separator(self.separator.map(Separator::into))
            .decimal(self.decimal.map(Decimal::into))
            .id_column(self.id_column.as_deref())
            .parent_column(self.parent_column.as_deref())
            .name_column(self.name_column.as_deref())
            .value_column(self.value_column.as_deref())
    }
}

pub fn run(args: &Args, context: &Context) -> Result {
    let names = flags::distinct_names("--columns", &args.columns)?;
    let titles: Vec<_> = names.iter().map(String::as_str).collect();
    let output = Output::for_table(args.output.as_deref())?;
    let files: Vec<&Path> =
        [Some(&*args.file), args.pairs.as_deref(), args.values.as_deref()].into_iter().flatten().collect();
    if files.iter().filter(|&&file| file == "-").count() > 1 {
        return Err(Failure::usage("standard input can be read only once: give - for one file at most"));
    }
    files.iter().try_for_each(|file| input::protect(file, &output))?;
    context.check_device()?;
    match args.dtype {
        Dtype::F32 => report::<f32>(args, context, &output, &titles),
        Dtype::F64 => report::<f64>(args, context, &output, &titles),
    }
}

fn report<T>(args: &Args, context: &Context, output: &Output, titles: &[&str]) -> Result
where
    T: Real + TreeValue + for<'a> Into<Cell<'a>>,
{
    let has = |column| args.columns.contains(&column);
    let (mut tree, ids, mut notes) = context.time(Phase::Read, || {
        let progress = Arc::new(Progress::new("reading"));
        let reader = args.reader().progress(move |done, total| progress.set(done, total));
        let input = input::open(&args.file);
        match has(Column::Id) {
            true => reader.read_with_ids::<T>(input),
            false => reader.read(input).map(|(tree, notes)| (tree, Vec::new(), notes)),
        }
    })?;
    let pairs = context.time(Phase::Read, || -> Result<_> {
        let _progress = Progress::new("matching names");
        if let Some(file) = &args.values {
            let (values, more) = args.reader().read_values(&tree, input::open(file))?;
            tree.values_mut().copy_from_slice(&values);
            notes.extend(more);
        }
        let Some(file) = &args.pairs else { return Ok(None) };
        let (pairs, more) = args.reader().read_pairs(&tree, input::open(file))?;
        notes.extend(more);
        Ok(Some(pairs))
    })?;
    notes.iter().for_each(note);
    if let Some(pairs) = pairs {
        return report_pairs(context, output, &tree, &pairs);
    }
    if has(Column::Id) && has(Column::Parent) && !has(Column::Node) {
        note("`parent` refers to `node`, not to `id`: add `node` to --columns for results that read back");
    }
    // Beside the tree, the device holds the results of one column at a time.
    let (bytes, results) = (tree.as_bytes().len(), size_of_val(tree.values()));
    let memory = |gpu: &Device| Ok(bytes + results + gpu.tree_scratch_bytes::<T>(tree.len()));
    let device = context.device(bytes as u64, thresholds::tree(), &memory)?;
    let progress = Progress::new("computing");
    let on_device = context.time_on(&device, Phase::Upload, || device.upload(&tree))?;
    let cells = |&column| cells(column, context, &tree, &ids, &on_device);
    let columns = args.columns.iter().map(cells).collect::<Result<Vec<_>>>()?;
    progress.finish();
    context.write_table(output, Format::Csv, titles, |table| {
        (0..tree.len() as u32).try_for_each(|node| table.row(columns.iter().map(|cell| cell(node))))
    })
}

fn report_pairs<T>(context: &Context, output: &Output, tree: &Tree<T>, [a, b]: &[Vec<u32>; 2]) -> Result
where
    T: TreeValue + for<'a> Into<Cell<'a>>,
{
    // Beside the tree, the device holds the pairs, their results, and a sum and a rank for each node's jump.
    let bytes = tree.as_bytes().len() + a.len() * (2 * size_of::<u32>() + size_of::<T>());
    let jumps = tree.len() * (size_of::<T>() + 1);
    let memory = |gpu: &Device| Ok(bytes + jumps + gpu.tree_scratch_bytes::<T>(tree.len()));
    let device = context.device(bytes as u64, thresholds::tree(), &memory)?;
    let progress = Progress::new("computing");
    let upload = || Ok((device.upload(tree)?, device.upload(a)?, device.upload(b)?));
    let (on_device, on_a, on_b) = context.time_on(&device, Phase::Upload, upload)?;
    let ancestors = results(context, &device, || device.lowest_common_ancestors(&on_device, &on_a, &on_b))?;
    let distances =
        results(context, &device, || device.node_distances(&on_device, on_device.values(), &on_a, &on_b))?;
    progress.finish();
    context.write_table(output, Format::Csv, &["first", "second", "ancestor", "distance"], |table| {
        (0..a.len()).try_for_each(|pair| {
            let ancestor = Some(ancestors[pair]).filter(|&node| node != NO_NODE);
            table.row([
                tree.name(a[pair]).into(),
                tree.name(b[pair]).into(),
                ancestor.map(|node| tree.name(node)).into(),
                ancestor.map(|_| distances[pair]).into(),
            ])
        })
    })
}

/// A column's cell for each node.
type Cells<'a> = Box<dyn Fn(u32) -> Cell<'a> + 'a>;

fn cells<'a, T>(
    column: Column,
    context: &Context,
    tree: &'a Tree<T>,
    ids: &'a [String],
    on_device: &DeviceTree<T>,
) -> Result<Cells<'a>>
where
    T: TreeValue + Into<Cell<'a>>,
{
    let (device, values) = (on_device.device(), on_device.values());
    Ok(match column {
        Column::Node => Box::new(Cell::from),
        Column::Parent => Box::new(|node| tree.parent(node).into()),
        Column::Name => Box::new(|node| tree.name(node).into()),
        Column::Id => Box::new(|node| Some(&ids[node as usize][..]).filter(|id| !id.is_empty()).into()),
        Column::Children => Box::new(|node| tree.children(node).len().into()),
        Column::Value => Box::new(|node| tree.values()[node as usize].into()),
        Column::Input => Box::new(|node| tree.input_indices()[node as usize].into()),
        Column::Depth => computed(context, device, || device.node_depths(on_device))?,
        Column::Size => computed(context, device, || device.subtree_sizes(on_device))?,
        Column::Leaves => computed(context, device, || device.subtree_leaves(on_device))?,
        Column::Height => computed(context, device, || device.subtree_heights(on_device))?,
        Column::SubtreeSum => computed(context, device, || device.subtree_sums(on_device, values))?,
        Column::RootDistance => computed(context, device, || device.root_distances(on_device, values))?,
        Column::SubtreeMin => computed(context, device, || device.subtree_minima(on_device, values))?,
        Column::SubtreeMax => computed(context, device, || device.subtree_maxima(on_device, values))?,
    })
}

fn computed<'a, R: Pod + Into<Cell<'a>>>(
    context: &Context,
    device: &Device,
    compute: impl FnOnce() -> warpline::Result<Buffer<R>>,
) -> Result<Cells<'a>> {
    let results = results(context, device, compute)?;
    Ok(Box::new(move |node| results[node as usize].into()))
}

fn results<R: Pod>(
    context: &Context,
    device: &Device,
    compute: impl FnOnce() -> warpline::Result<Buffer<R>>,
) -> Result<Vec<R>> {
    let results = context.time_on(device, Phase::Kernel, compute)?;
    Ok(context.time(Phase::Download, || results.into_host())?)
}
