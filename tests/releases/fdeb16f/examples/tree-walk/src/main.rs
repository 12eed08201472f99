//! Finds where to save weight on a bicycle: flattens its parts, adds up each assembly on the device, and
//! follows the heaviest branch in a kernel of its own.

use tree_walk_kernels::{HAS_PTX, heaviest_leaf};
use warpline::{Device, Result, Tree};

/// An ordinary tree of pointers, which knows nothing of warpline.
struct Part {
    name: &'static str,
    grams: f32,
    parts: Vec<Part>,
}

fn bicycle() -> Part {
    let part = |name, grams| Part { name, grams, parts: Vec::new() };
    let assembly = |name, parts| Part { name, grams: 0.0, parts };
    let wheel = |name, hub| assembly(name, vec![part("rim", 450.0), part("tyre", 520.0), hub]);
    let gear_hub = assembly("gear hub", vec![part("shell", 400.0), part("gears", 1300.0)]);
    let wheels = vec![wheel("front wheel", part("hub", 180.0)), wheel("rear wheel", gear_hub)];
    let frameset = vec![part("frame", 1900.0), part("fork", 700.0), part("_steel frame", 2400.0)];
    assembly(
        "bicycle",
        vec![assembly("frameset", frameset), assembly("wheels", wheels), part("saddle", 300.0)],
    )
}

/// Every part in preorder, with its depth, its whole mass, and the part at the end of its heaviest branch.
fn survey<'a>(device: &Device, top: &'a Part) -> Result<Vec<(&'a Part, usize, f32, &'a Part)>> {
    let (tree, parts) = Tree::from_nodes([top], |part| &part.parts, |part| part.name, |part| part.grams)?;
    let tree = device.upload(tree)?;

    let masses = device.subtree_sums(&tree, tree.values())?;
    let mut leaves = device.zeros(tree.len())?;
    device.launch(heaviest_leaf(), tree.len(), (&tree, &masses, &mut leaves))?;

    let (depths, masses, leaves) =
        (device.node_depths(&tree)?.download()?, masses.download()?, leaves.download()?);
    Ok((0..parts.len())
        .map(|i| (parts[i], depths[i] as usize, masses[i], parts[leaves[i] as usize]))
        .collect())
}

fn main() -> Result<()> {
    let device = if HAS_PTX { Device::best()? } else { Device::emulator() };
    println!("{:<22}{:>6}  heaviest branch ends in (on {device})", "part", "grams");
    for (part, depth, mass, leaf) in survey(&device, &bicycle())? {
        println!("{:<22}{mass:>6}  {}", "  ".repeat(depth) + part.name, leaf.name);
    }
    Ok(())
}

#[test]
fn the_walk_follows_whole_masses_and_passes_over_spares() -> Result<()> {
    let bicycle = bicycle();
    let rows = survey(&Device::emulator(), &bicycle)?;
    let row = |name| rows.iter().find(|row| row.0.name == name).map(|row| (row.2, row.3.name));
    assert_eq!(row("frameset"), Some((5000.0, "frame")));
    assert_eq!(row("wheels"), Some((3820.0, "gears")));
    Ok(())
}
