//! The ways of building a tree, and the ways back to the input.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;
use warpline::{NO_NODE, Tree, TreeBuilder};

use super::shapes::{Shape, shuffled};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            a_child_may_start_where_its_parent_does,
            a_parent_array_in_any_order_becomes_its_preorder,
            every_way_of_building_gives_the_same_tree,
            a_million_deep_or_wide_fits_in_32_bytes_a_node,
            a_node_with_two_parents_is_copied,
            cycles_among_children_are_refused,
            bad_parents_are_refused_with_the_node_and_the_cause;
    ]
}

fn a_parent_array_in_any_order_becomes_its_preorder() -> Outcome {
    let mut random = Rng::with_seed(1);
    for (shape, len) in
        Shape::ALL.into_iter().flat_map(|shape| [0, 1, 2, 7, 8, 9, 600, 700].map(|len| (shape, len)))
    {
        let ordered = shape.parents(len, &mut random);
        let parents = if len == 8 || len == 600 { ordered } else { shuffled(&ordered, &mut random) };
        let names: Vec<_> = (0..len).map(|node| "é".repeat(node % 3) + &node.to_string()).collect();
        let values: Vec<_> = (0..len).map(|_| random.f64()).collect();
        let tree = Tree::from_named_parents(&parents, &names, &values)?;

        let below =
            |parent| (0..len as u32).filter(|&node| parents[node as usize] == parent).collect::<Vec<_>>();
        let (mut preorder, mut stack) = (Vec::new(), below(NO_NODE));
        stack.reverse();
        while let Some(node) = stack.pop() {
            preorder.push(node);
            stack.extend(below(node).iter().rev());
        }
        assert_eq!(tree.input_indices(), preorder, "{shape:?} of {len}");
        assert_eq!(tree.to_input_order(tree.values())?, values);

        let inputs = |nodes: &[u32]| nodes.iter().map(|&node| preorder[node as usize]).collect::<Vec<_>>();
        assert_eq!(inputs(tree.roots()), below(NO_NODE));
        for (input, node) in tree.nodes_by_input().into_iter().enumerate() {
            assert_eq!(tree.name(node), names[input]);
            assert_eq!(tree.parent(node).map_or(NO_NODE, |parent| preorder[parent as usize]), parents[input]);
            assert_eq!(inputs(tree.children(node)), below(input as u32));
            let descendants: usize = tree.children(node).iter().map(|&child| tree.subtree(child).len()).sum();
            assert_eq!(tree.subtree(node), node..node + 1 + descendants as u32);
        }
    }
    Ok(())
}

fn every_way_of_building_gives_the_same_tree() -> Outcome {
    let (names, values) = (["r", "x", "a", "b", "c"], [0.0f32, 3.0, 1.0, 2.0, 4.0]);
    let expected = Tree::from_named_parents(&[NO_NODE, 0, 1, 1, 0], &names, &values)?;
    let arena: [&[usize]; 5] = [&[1, 4], &[2, 3], &[], &[], &[]];

    let (tree, slots) = Tree::from_nodes([0], |&i| arena[i].iter().copied(), |&i| names[i], |&i| values[i])?;
    assert_eq!((&tree, slots), (&expected, vec![0, 1, 2, 3, 4]));

    struct Boxed(usize, [Option<Box<Boxed>>; 2]);
    let boxed = |i, left, right| Some(Box::new(Boxed(i, [left, right])));
    let root = Boxed(0, [boxed(1, boxed(2, None, None), boxed(3, None, None)), boxed(4, None, None)]);
    let (tree, nodes) = Tree::from_nodes(
        [&root],
        |n| n.1.iter().flatten().map(Box::as_ref),
        |n| names[n.0],
        |n| values[n.0],
    )?;
    assert_eq!(tree, expected);
    assert_eq!(nodes.iter().map(|node| node.0).collect::<Vec<_>>(), [0, 1, 2, 3, 4]);

    struct Counted(usize, RefCell<Vec<Rc<Counted>>>);
    let all: Vec<_> = (0..5).map(|i| Rc::new(Counted(i, RefCell::default()))).collect();
    for (node, children) in all.iter().zip(arena) {
        node.1.borrow_mut().extend(children.iter().map(|&child| all[child].clone()));
    }
    let (tree, nodes) =
        Tree::from_nodes([all[0].clone()], |n| n.1.borrow().clone(), |n| names[n.0], |n| values[n.0])?;
    assert_eq!(tree, expected);
    assert!(nodes.iter().zip(&all).all(|(a, b)| Rc::ptr_eq(a, b)));

    let mut builder = TreeBuilder::new();
    builder.add_root(names[0], values[0])?;
    for (node, parent) in (1..).zip([0, 1, 1, 0]) {
        assert_eq!(builder.build()?.len(), node);
        assert_eq!(builder.add_child(parent, names[node], values[node])?, node as u32);
    }
    assert_eq!(builder.build()?, expected);
    Ok(())
}

fn a_million_deep_or_wide_fits_in_32_bytes_a_node() -> Outcome {
    const LEN: usize = 1_000_000;
    let chain = Tree::from_nodes([0], |&i| (i + 1 < LEN).then_some(i + 1), |_| "ab", |_| 1.0f32)?.0;
    let star = Tree::from_nodes([0], |&i| 1..if i == 0 { LEN } else { 0 }, |_| "ab", |_| 1.0f32)?.0;
    assert_eq!(chain.parent(LEN as u32 - 1), Some(LEN as u32 - 2));
    assert_eq!(star.children(0).len(), LEN - 1);
    for tree in [chain, star] {
        assert!(tree.as_bytes().len() <= LEN * (32 + "ab".len() + size_of::<f32>()));
    }
    Ok(())
}

fn a_node_with_two_parents_is_copied() -> Outcome {
    let arena: [&[usize]; 3] = [&[1, 2, 2], &[2], &[]];
    let (_, slots) = Tree::from_nodes([0], |&i| arena[i].iter().copied(), |_| "", |_| 0u8)?;
    assert_eq!(slots, [0, 1, 2, 2, 2]);
    Ok(())
}

fn cycles_among_children_are_refused() -> Outcome {
    for (tail, period) in [(0, 1), (0, 2), (5, 1), (3, 1000), (1000, 3)] {
        let next = |&i: &usize| [if i + 1 == tail + period { tail } else { i + 1 }];
        let error = Tree::from_nodes([0], next, |_| "n", |_| 0.0).unwrap_err().to_string();
        assert!(error.contains("cycle"), "{error}");
    }
    Ok(())
}

fn bad_parents_are_refused_with_the_node_and_the_cause() -> Outcome {
    let refusal = |parents: &[u32]| Tree::from_parents(parents, parents).unwrap_err().to_string();
    assert!(refusal(&[NO_NODE, 2]).contains("node 1 has the unknown parent 2"));
    assert!(refusal(&[0]).ends_with("cycle that reaches no root: node 0 -> node 0"));
    assert!(refusal(&[NO_NODE, 3, 3, 2]).ends_with("node 2 -> node 3 -> node 2"));
    assert!(refusal(&(1..1000).chain([0]).collect::<Vec<_>>()).ends_with("node 4 -> (995 more) -> node 0"));

    assert!(Tree::from_parents(&[NO_NODE], &[1, 2]).is_err());
    assert!(Tree::from_named_parents(&[NO_NODE], &["a", "b"], &[1]).is_err());
    assert!(Tree::from_parents(&[NO_NODE], &[1])?.to_input_order(&[1, 2]).is_err());
    assert!(TreeBuilder::new().add_child(0, "a", 1).unwrap_err().to_string().contains("unknown parent 0"));
    Ok(())
}

fn a_child_may_start_where_its_parent_does() -> Outcome {
    let halves =
        |part: &&'static str| (part.len() > 1).then(|| <[_; 2]>::from(part.split_at(part.len() / 2)));
    let (_, parts) =
        Tree::from_nodes(["abcd"], |part| halves(part).into_iter().flatten(), |part| *part, |_| 0u8)?;
    assert_eq!(parts, ["abcd", "ab", "a", "b", "cd", "c", "d"]);
    Ok(())
}
