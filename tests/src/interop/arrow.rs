//! Jagged data to and from Arrow.

use arrow_array::builder::{Int32Builder, ListBuilder};
use arrow_array::types::Int32Type;
use arrow_array::{Array, FixedSizeListArray, LargeListArray, ListArray};
use warpline::{Jagged, Jagged3};

use crate::harness::{Outcome, Trial, assert_refused};

pub fn tests() -> Vec<Trial> {
    tests![once: every_slice_converts, three_levels_convert, nulls_and_types_are_refused_by_name]
}

fn present(rows: &[Vec<i32>]) -> impl Iterator<Item = Option<Vec<Option<i32>>>> {
    rows.iter().map(|row| Some(row.iter().copied().map(Some).collect()))
}

fn every_slice_converts() -> Outcome {
    let check = |array: &dyn Array, rows: &[Vec<i32>]| -> Outcome {
        for start in 0..=rows.len() {
            for end in start..=rows.len() {
                let jagged = Jagged::<i32>::from_arrow(&array.slice(start, end - start))?;
                assert_eq!(jagged.to_rows(), rows[start..end]);
                assert_eq!(
                    jagged.into_arrow(),
                    LargeListArray::from_iter_primitive::<Int32Type, _, _>(present(&rows[start..end]))
                );
            }
        }
        Ok(())
    };
    let (ragged, even) =
        ([vec![], vec![1, 2], vec![], vec![3], vec![4, 5, 6]], [vec![1, 2], vec![3, 4], vec![5, 6]]);
    check(&ListArray::from_iter_primitive::<Int32Type, _, _>(present(&ragged)), &ragged)?;
    check(&LargeListArray::from_iter_primitive::<Int32Type, _, _>(present(&ragged)), &ragged)?;
    check(&FixedSizeListArray::from_iter_primitive::<Int32Type, _, _>(present(&even), 2), &even)
}

fn three_levels_convert() -> Outcome {
    let groups = [vec![vec![1.5], vec![]], vec![], vec![vec![2.5, 3.5], vec![4.5]]];
    let array = Jagged3::from_groups(&groups).into_arrow();
    assert_eq!(Jagged3::<f64>::from_arrow(&array)?.to_groups(), groups);
    assert_eq!(Jagged3::<f64>::from_arrow(&array.slice(1, 2))?.to_groups(), groups[1..]);
    Ok(())
}

fn nulls_and_types_are_refused_by_name() -> Outcome {
    let rows = [Some(vec![Some(1)]), None, Some(vec![]), Some(vec![Some(2), None]), Some(vec![Some(3)])];
    let array = ListArray::from_iter_primitive::<Int32Type, _, _>(rows);
    assert_refused(Jagged::<i32>::from_arrow(&array), &["null at row 1;"]);
    assert_refused(Jagged::<i32>::from_arrow(&array.slice(2, 3)), &["null at row 1, column 1"]);
    let clean = array.slice(4, 1);
    assert_eq!(Jagged::<i32>::from_arrow(&clean)?.values(), [3]);
    assert_refused(Jagged::<f32>::from_arrow(&clean), &["Int32", "lists of Float32"]);
    assert_refused(Jagged3::<i32>::from_arrow(&clean), &["lists of lists of Int32"]);

    let mut groups = ListBuilder::new(ListBuilder::new(Int32Builder::new()));
    groups.append_value([Some([Some(1)])]);
    groups.append_value([Some([Some(2)]), Some([Some(3)]), Some([None])]);
    assert_refused(Jagged3::<i32>::from_arrow(&groups.finish()), &["null at group 1, row 2, column 0"]);
    Ok(())
}
