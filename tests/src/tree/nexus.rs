//! NEXUS, as phylogenetics programs save it.

use warpline::io::TreeReader;

use super::readers::{assert_refused, outline, read, read_with};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            every_dialect_gives_the_tree_of_its_newick,
            each_block_has_its_own_names,
            other_blocks_and_a_missing_end_get_a_note,
            bad_nexus_is_refused_with_the_place_and_the_cause;
    ]
}

fn every_dialect_gives_the_tree_of_its_newick() -> Outcome {
    let expected = read("((ash:1,'field elm':2):0.5,oak:3);");
    for text in [
        // BEAST
        "#NEXUS\n\nBegin taxa;\n\tDimensions ntax=3;\n\tTaxlabels\n\t\toak\n\t\tash\n\t\t'field elm'\n\t\t;\nEnd;\n\
         Begin trees;\n\tTranslate\n\t\t1 ash,\n\t\t2 'field elm',\n\t\t3 oak\n\t\t;\n\
         tree STATE_0 [&lnP=-1.5,posterior=-2] = [&R] \
         ((1:[&rate=1]1.0,2[&hpd={1,2}]:2.0)[&p=1]:5.0E-1,3:3.0):0.0;\nEnd;",
        // MrBayes
        "#NEXUS\n[ID: 0123]\n[Param: tree]\nbegin trees;\n   translate\n      1 ash,\n      2 'field elm',\n      \
         3 oak;\n   [It's a note; with a semicolon]\n   tree gen.0 = [&U] \
         ((1[&prob=1e0,prob(percent)=\"100\"]:1e+00[&mean=1],2:2):.5,3:3);\nend;\n",
        // FigTree
        "#NEXUS\nbegin taxa;\n\ttaxlabels\n\tash[&!color=#ff0000]\n\t'field elm'\n\toak\n;\nend;\n\nbegin trees;\n\
         \ttree tree_1 = [&R] ((ash:1,'field elm':2)[&!rotate=true]:0.5,oak:3);\nend;\n\nbegin figtree;\n\
         \tset colour=#ffffff;\n\tset title=\"end; of it\";\nend;\n",
        // Numbers for the taxa block's labels, below an alignment.
        "[by hand]\n#nexus\nBEGIN TAXA; TAXLABELS oak 'field elm' ash; ENDBLOCK;\n\
         BEGIN CHARACTERS; FORMAT SYMBOLS=\"0 1\" GAP=-; MATRIX\noak 0(01)-\n'tree; t' 1{01}?\n; END;\n\
         BEGIN TREES; TITLE 'My trees'; LINK Taxa = Taxa; UTREE * 'a = b'=((3:1,2:2):0.5,1:3); END",
        // Keys that are no numbers, a last comma, and a name beside the keys.
        "#NEXUS begin trees; translate a ash, e 'field elm', o oak,; tree t=((a:1,e:2):0.5,oak:3); end;",
    ] {
        assert_eq!(read(text), expected, "{text}");
    }
    Ok(())
}

fn each_block_has_its_own_names() -> Outcome {
    let text = "#NEXUS begin trees; translate 1 ash, 2 1; tree a = (1,2)1; tree b = (2); end;\n\
                #NEXUS begin trees; tree c = (1,2); end;";
    // The number on an inner node is its support.
    assert_eq!(outline(&read(text)), "1=0 ash<0=0 1<0=0 =0 1<3=0 =0 1<5=0 2<5=0");
    assert_eq!(read(r"#NEXUS begin trees; translate 1 'ka\'u'; tree t = (1); end;").name(1), "ka'u");
    Ok(())
}

fn other_blocks_and_a_missing_end_get_a_note() -> Outcome {
    let (tree, notes) =
        read_with(TreeReader::new(), "#NEXUS\nbegin paup; end;\nbegin trees;\ntree t = (a);\n")?;
    assert_eq!(outline(&tree), "=0 a<0=0");
    assert_eq!(
        notes,
        ["t:4: the trees block has no `end`, so the file may be cut short", "t: ignored `paup`"]
    );
    Ok(())
}

fn bad_nexus_is_refused_with_the_place_and_the_cause() -> Outcome {
    assert_refused(&[
        ("#NEXUS\nbegin data; matrix a 01; end;", "2:30", "expected a trees block"),
        ("#NEXUS\ntree t = (a);", "2:1", "the `begin`"),
        ("#NEXUS begin trees; translate 1 a;\ntree t = (1,2);", "2:13", "`2` is no known taxon"),
        ("#NEXUS begin trees;\ntranslate 1 a, 1 b;", "2", "`1` is repeated"),
        ("#NEXUS begin trees;\ntranslate 1 field elm;", "2:19", "in quotes"),
        ("#NEXUS begin trees;\ntranslate 1 a\ntree t = (1);", "3:1", "`,` or `;`"),
        ("#NEXUS begin trees;\ntree t (a,b);", "2:10", "a `=`"),
        ("#NEXUS begin trees;\ntree t = ;", "2:10", "expected a tree"),
        ("#NEXUS begin trees;\ntree t = (a,(b", "2:15", "unbalanced"),
        ("#NEXUS begin trees; tree s = (a);\ntitle x\ntree t = (b); end;", "2:1", "a `;` between"),
    ]);
    Ok(())
}
