//! `warpline tree`

use serde_json::json;
use warpline::Device;

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            every_column_of_a_forest,
            pairs_and_values_come_from_other_files;
        once:
            the_output_reads_back_as_the_same_forest,
            columns_are_chosen_and_ids_are_printed,
            a_name_that_promises_a_tree_is_not_given_a_table,
            names_stay_text,
            flags_say_how_to_read,
            bad_input_is_named_and_leaves_the_output_as_it_was,
            a_wrong_list_of_columns_is_a_wrong_call;
    ]
}

const FOREST: &str = "(oak:2,(fir:0.5,yew:-1,elm:4)wood:1.5)land:10;\nsea:7;\n";

fn every_column_of_a_forest(device: &Device) -> Outcome {
    let sandbox = Sandbox::with([("f.nwk", FOREST)]);
    assert_eq!(
        sandbox.run(&format!("tree f.nwk --device {device}")).stdout(),
        "node,parent,name,children,depth,size,leaves,height,value,subtree_sum,root_distance\n\
         0,,land,2,0,6,4,2,10,17,0\n\
         1,0,oak,0,1,1,1,0,2,2,2\n\
         2,0,wood,3,1,4,3,1,1.5,5,1.5\n\
         3,2,fir,0,2,1,1,0,0.5,0.5,2\n\
         4,2,yew,0,2,1,1,0,-1,-1,0.5\n\
         5,2,elm,0,2,1,1,0,4,4,5.5\n\
         6,,sea,0,0,1,1,0,7,7,0\n"
    );
    let arguments = format!("tree - --device {device} --columns subtree_max,input,subtree_min");
    let run = sandbox.run_with(&arguments, "id,parent,value\nb,a,3\na,,1\n");
    assert_eq!(run.stdout(), "subtree_max,input,subtree_min\n3,1,1\n3,0,3\n");
    Ok(())
}

fn pairs_and_values_come_from_other_files(device: &Device) -> Outcome {
    let sandbox =
        Sandbox::with([("f.nwk", FOREST), ("p.csv", "oak,elm\nfir,sea\n"), ("v.csv", "elm,3\noak,4\n")]);
    let run = |flags: &str| sandbox.run(&format!("tree f.nwk --device {device} {flags}"));
    let header = "first,second,ancestor,distance";
    assert_eq!(run("--pairs p.csv").stdout(), format!("{header}\noak,elm,land,7.5\nfir,sea,,\n"));
    assert_eq!(
        run("--pairs p.csv --values v.csv").stdout(),
        format!("{header}\noak,elm,land,7\nfir,sea,,\n")
    );
    run("--pairs v.csv").assert_refused(&["v.csv:1", "`3`"]);
    for wrong in ["--pairs p.csv --columns name", "--pairs - --values -", "--values v.csv -o v.csv"] {
        assert_eq!(run(wrong).status, Some(2), "{wrong}");
    }
    Ok(())
}

fn the_output_reads_back_as_the_same_forest() -> Outcome {
    let sandbox = Sandbox::with([
        ("f.nwk", FOREST),
        ("odd.nwk", "(('=1+1':nan,'-':inf,'a,\"b\"\nc':-inf):1e-300,NA,NA,'# x',0)1;"),
        // These ids are also the numbers of other nodes.
        ("ids.csv", "id,parent,name,value\n2,,r,1\n0,2,a,2\n1,0,b,3\n"),
    ]);
    for file in ["f.nwk", "odd.nwk", "ids.csv"] {
        let expected = sandbox.run(&format!("tree {file}")).stdout();
        for columns in ["", "--columns name,value,id,parent,size,node"] {
            for out in ["out.csv", "out.json"] {
                assert_eq!(sandbox.run(&format!("tree {file} {columns} -o {out}")).stdout(), "");
                assert_eq!(sandbox.run(&format!("tree {out}")).stdout(), expected, "{file} {columns} {out}");
            }
        }
    }
    // In the results, `size` counts nodes.
    sandbox.run("tree ids.csv --columns node,parent,size -o out.json").stdout();
    assert_eq!(sandbox.run("tree out.json --columns depth,value").stdout(), "depth,value\n0,0\n1,0\n2,0\n");
    assert!(sandbox.run("tree ids.csv --columns id,parent").stderr.contains("add `node` to --columns"));
    Ok(())
}

fn columns_are_chosen_and_ids_are_printed() -> Outcome {
    let sandbox =
        Sandbox::with([("f.csv", "No,Who,Boss,Pay\n020,Bo,010,2\n010,Al,,3\n"), ("f.nwk", "(a)r;")]);
    sandbox.run("tree f.csv").assert_refused(&["f.csv:1", "--id-column and --parent-column"]);
    let flags = "--id-column no --parent-column boss --name-column 1 --value-column Pay";
    let run = sandbox.run(&format!("tree f.csv {flags} --columns id,name,subtree_sum"));
    assert_eq!(run.stdout(), "id,name,subtree_sum\n010,Al,5\n020,Bo,2\n");
    let run = sandbox.run("tree f.nwk --columns id,name");
    assert!(run.stdout() == "id,name\n,r\n,a\n" && run.stderr.contains("no ids"), "{}", run.stderr);
    sandbox.run("tree f.nwk --name-column 1").assert_refused(&["f.nwk", "leave out --name-column"]);
    sandbox.run("tree f.nwk --input-format nexus").assert_refused(&["f.nwk:1:1", "`begin`"]);
    Ok(())
}

fn a_name_that_promises_a_tree_is_not_given_a_table() -> Outcome {
    let sandbox = Sandbox::with([("f.nwk", FOREST)]);
    for out in ["out.nwk", "out.TRE", "out.nex", "out.xml", "out.tsv", "out.jsonl"] {
        let run = sandbox.run(&format!("tree f.nwk -o {out}"));
        let has_remedy = run.stderr.contains(out) && run.stderr.contains(".csv or .json");
        assert!(run.status == Some(2) && has_remedy, "{}", run.stderr);
    }
    assert_eq!(sandbox.names(), ["f.nwk"]);
    Ok(())
}

fn names_stay_text() -> Outcome {
    let sandbox = Sandbox::with([("f.json", r#"{"name": "=1+1", "children": [{"name": "a,\"b\""}]}"#)]);
    assert_eq!(
        sandbox.run("tree f.json --columns name,parent").stdout(),
        "name,parent\n'=1+1,\n\"a,\"\"b\"\"\",0\n"
    );
    assert_eq!(
        sandbox.run("tree f.json --columns name,parent --format json").json(),
        json!([{"name": "=1+1", "parent": null}, {"name": "a,\"b\"", "parent": 0}])
    );
    Ok(())
}

fn flags_say_how_to_read() -> Outcome {
    let sandbox = Sandbox::with([("f.csv", "Stock\nid;parent;value;unit\na;;16,777,217;g\n")]);
    sandbox.run("tree f.csv").assert_refused(&["f.csv:3", "16,777,217"]);
    let run = sandbox.run("tree f.csv --columns value --decimal point --separator ;");
    assert_eq!(run.stdout(), "value\n16777217\n");
    assert!(
        run.stderr.contains("f.csv:2: skipped") && run.stderr.contains("ignored `unit`"),
        "{}",
        run.stderr
    );
    assert_eq!(
        sandbox.run("tree f.csv --columns value --decimal . --dtype f32").stdout(),
        "value\n16777216\n"
    );
    sandbox.run("tree f.csv --input-format json").assert_refused(&["f.csv:1:1", "Stock"]);
    Ok(())
}

fn bad_input_is_named_and_leaves_the_output_as_it_was() -> Outcome {
    let sandbox =
        Sandbox::with([("loop.csv", "id,parent\na,b\nb,a\n"), ("cut.nwk", "(a,(b"), ("out.csv", "kept")]);
    sandbox.run("tree loop.csv -o out.csv").assert_refused(&["loop.csv:2", "cycle"]);
    sandbox.run("tree cut.nwk -o out.csv").assert_refused(&["cut.nwk:1:6", "unbalanced"]);
    sandbox.run("tree gone.nwk -o out.csv").assert_refused(&["gone.nwk"]);
    assert_eq!(sandbox.run("tree out.csv -o ./out.csv").status, Some(2));
    assert_eq!(sandbox.read("out.csv"), b"kept");
    Ok(())
}

fn a_wrong_list_of_columns_is_a_wrong_call() -> Outcome {
    for (columns, word) in [("name,width", "subtree_sum"), ("name,depth,name", "twice")] {
        let run = Sandbox::with([("f.nwk", FOREST)]).run(&format!("tree f.nwk --columns {columns}"));
        assert!(run.status == Some(2) && run.stderr.contains(word), "{}", run.stderr);
    }
    Ok(())
}
