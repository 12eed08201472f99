//! Flat JSON records, and chosen keys.

use warpline::io::{Input, TreeReader};

use super::readers::{assert_refused, assert_refused_by, outline, read, read_with};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            records_are_linked_by_their_ids,
            keys_can_be_chosen,
            ids_come_in_preorder,
            records_that_do_not_link_are_refused_or_noted;
    ]
}

fn records_are_linked_by_their_ids() -> Outcome {
    for text in [
        r#"[{"id": 1, "name": "r"}, {"id": 2, "name": "a", "parent": 1, "size": 5}]"#,
        r#"[{"parentId": "r", "id": "a", "value": 5}, {"parentId": null, "id": "r"}]"#,
        r##"[{"ID": "r", "Parent": "#", "children": ["a"]}, {"ID": "a", "Parent": "r", "value": "5", "children": []}]"##,
        "{\"id\": \"r\", \"parent_id\": \"r\"}\n{\"id\": \"\\u0061\", \"parent_id\": \"r\", \"value\": 5}\n",
        r#"[{"id": 7, "parent": 0, "name": "r"}, {"id": 8, "parent": "7", "name": "a", "value": 5}]"#,
        r#"[{"id": 0, "parent": NaN, "name": "r"}, {"id": 8, "parent": 0.0, "name": "a", "value": 5}]"#,
        // Nesting says who the parent is.
        r#"{"id": 1, "name": "r", "parent": 9, "children": [{"id": 1, "name": "a", "parent": 8, "size": 5}]}"#,
    ] {
        assert_eq!(outline(&read(text)), "r=0 a<0=5", "{text}");
    }
    Ok(())
}

fn keys_can_be_chosen() -> Outcome {
    let reader = TreeReader::new;
    for (reader, text) in [
        (
            reader().id_column("name"),
            r#"[{"name": "a", "parent": "r", "size": 5}, {"name": "r", "parent": "null"}]"#,
        ),
        (
            reader().id_column("key").parent_column("boss").name_column("who").value_column("pay"),
            r#"[{"key": 1, "who": "r"}, {"Key": 2, "boss": 1, "who": "a", "pay": 5}]"#,
        ),
        (reader().name_column("id"), r#"[{"id": "r"}, {"id": "a", "parent": "r", "value": 5}]"#),
        (reader().name_column("id").value_column("n"), r#"{"id": "r", "children": [{"id": "a", "n": 5}]}"#),
    ] {
        let (tree, notes) = read_with(reader, text)?;
        assert_eq!((&outline(&tree)[..], notes), ("r=0 a<0=5", vec![]), "{text}");
    }
    for (reader, cause) in [
        (reader().value_column("pay"), "no node has the key `pay`"),
        (reader().parent_column("up"), "leave out"),
    ] {
        crate::harness::assert_refused(read_with(reader, r#"{"up": 1, "children": [{}]}"#), &[cause]);
    }
    Ok(())
}

fn ids_come_in_preorder() -> Outcome {
    for (text, expected) in [
        (r#"[{"id": 1.50, "parent": "007"}, {"id": "007"}]"#, ["007", "1.50"]),
        (r#"{"children": [{"id": "a"}], "id": 12345678901234567890}"#, ["12345678901234567890", "a"]),
        (r#"{"children": [{"id": "a"}]}"#, ["", "a"]),
    ] {
        assert_eq!(TreeReader::new().read_with_ids::<f32>(Input::stream("t", text.as_bytes()))?.1, expected);
    }
    Ok(())
}

fn records_that_do_not_link_are_refused_or_noted() -> Outcome {
    assert_refused(&[
        ("[{\"id\": 1},\n{\"id\": 2, \"parent\": 3}]", "2:1", "unknown parent `3`"),
        ("[{\"id\": 1},\n{\"id\": 1, \"parent\": 1}]", "2:1", "`1` is repeated"),
        ("[{\"id\": 1},\n{\"name\": \"a\", \"parent\": 1}]", "2:1", "empty id"),
        (r#"[{"id": 1, "parent": 2}, {"id": 2, "parent": 1}]"#, "1:2", "cycle"),
        (r#"[{"name": "r"}, {"name": "a", "parent": "r"}]"#, "1:41", "--id-column"),
        (r#"[{"id": 1, "id": 2, "parent": 1}]"#, "1:18", "`id` is repeated"),
        (r#"[{"id": 1, "parent_id": 0}, {"id": 2, "parent": 1}]"#, "1:29", "--parent-column"),
        (r#"[{"id": 1, "children": [2]}, {"id": 2}]"#, "1:24", "children that are objects"),
        (r#"{"nodes": [{"id": 1}, {"id": 2, "parent": 1}]}"#, "1:46", "only wraps them"),
    ]);
    assert_refused_by(
        TreeReader::new().parent_column("up"),
        &[(r#"[{"id": 1, "up": 5}]"#, "1:2", "parent `5`")],
    );
    let (_, notes) = read_with(TreeReader::new(), r#"[{"name": "r"}, {"name": "a", "boss": "r"}]"#)?;
    assert!(notes[0].contains("every node is a root") && notes[1].contains("`boss`"), "{notes:?}");
    Ok(())
}
