//! Vectors, categories, strings and files, in the formats that people keep them in.

use crate::workspace::{SONGS, Workspace, gzip, input};

const TABLE: &str = "a,b,c,class\n0,1,4,0\n2,2,4,1\n1,0,1,0\n4,2,2,1";

fn of_kind(kind: &str, keys: &str) -> Workspace {
    let spec = SONGS.replace("dissimilarity", kind).replace("folds = 3", "folds = 2");
    Workspace::new(&spec.replace("labels = \"labels.txt\"", keys))
}

fn table_hash() -> String {
    let workspace = of_kind("vectors", "label_column = 'class'");
    workspace.write("songs.csv", TABLE);
    workspace.read_as(&[])
}

#[test]
fn every_format_of_vectors_is_the_same_data() {
    let arff = "% Songs\n@RELATION s\n@attribute 'a a' real\n@attribute b real\n@attribute c real\n\
                @attribute class {0,1}\n@data\n";
    let (by_name, clean) = ("label_column = 'class'", table_hash());
    for (text, keys) in [
        ("Songs;;\n\nA;B;C;Class\n0,0;1;4;0\n2;2;4;1\n;;;\n1;0;1;0\n4;2;2;1\n".into(), by_name),
        (",a,b,c,class\nw,0,1,4,0\nx,2,2,4,1\ny,1,0,1,0\nz,4,2,2,1".into(), by_name),
        ("a b c class\nw 0 1 4 0\nx 2 2 4 1\ny 1 0 1 0\nz 4 2 2 1".into(), by_name),
        ("SongId,a,b,c,class\n70,0,1,4,0\n90,2,2,4,1\n71,1,0,1,0\n91,4,2,2,1".into(), by_name),
        (format!("{:.18}e+00 0 1 4\n1 2 2 4\n0 1 0 1\n1 4 2 2", 0.0), "label_column = 1"),
        (TABLE.replace('\n', ",x\n") + ",x", by_name),
        (TABLE.replace('\n', ",9\n") + ",8", "label_column = 4\nignore_columns = [5]"),
        (format!("{arff}{}", &TABLE[12..]), by_name),
        (format!("{arff}{{1 1, 2 4}}\n{{0 2,1 2,2 4,3 '1'}}\n{{0 1, 2 1}}\n4,2,2,1"), by_name),
        ("0 2:1 3:4\n1 1:2 2:2 3:4 # a note\n0 1:1 3:1\n1 1:4 2:2 3:2".into(), ""),
    ] {
        let workspace = of_kind("vectors", keys);
        workspace.write("songs.csv", gzip(&text));
        assert_eq!(workspace.read_as(&[]), clean, "{text}");
    }
}

/// NumPy saved the table's features under the code of each type, in C and Fortran order by turns.
#[test]
fn arrays_may_have_any_real_type() {
    let (workspace, clean) = (of_kind("vectors", "label_variable = 'y'"), table_hash());
    workspace.write("songs.csv", input("types.npz"));
    let option = |name| format!("--set=dataset.songs.variable={name}");
    for name in ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"] {
        assert_eq!(workspace.read_as(&[&option(name)]), clean, "{name}");
    }
    workspace.run(&[]).refused(&["each of `i1`, `i2`", "name one with `variable`"]);
    workspace.run(&[&option("complex")]).refused(&["is complex", ".real"]);
    workspace.run(&[&option("pickled")]).refused(&["pickled", ".astype"]);
}

#[test]
fn faulty_vectors_are_refused_with_the_cause() {
    for (old, new, keys, parts) in [
        ("2,2,4", "2,,4", "", &["line 3", "no value in column 2 (`b`)"][..]),
        ("2,2,4", "2,inf,4", "", &["line 3", "not finite"]),
        ("2,2,4", "2,two,4", "", &["line 3", "`two`, which is no number"]),
        ("2,2,4", "2,4", "", &["line 3", "3 values where 4 are expected"]),
        ("class", "kind", "", &["no column `class`", "`a`, `b`, `c`, `kind`"]),
        ("2,2,4", "0,0,0", "measure = 'cosine'", &["object #1 is all 0"]),
        ("2,2,4", "2,-2,4", "measure = 'cauchy-schwarz'", &["object #1 has a negative value"]),
        ("", "", "measure = 'sobolev'", &["needs `alpha`"]),
        ("", "", "measure = { type = 'mahalanobis', class = 2 }", &["no class `2`"]),
    ] {
        let workspace = of_kind("vectors", &format!("label_column = 'class'\n{keys}"));
        workspace.write("songs.csv", TABLE.replacen(old, new, 1));
        workspace.run(&[]).refused(parts);
    }
}

#[test]
fn numbers_that_name_the_objects_are_no_features() {
    let workspace = of_kind("vectors", "label_column = 'class'");
    let row = |k: usize| format!("{},{},{},{}\n", k * 7 % 5, k + 1, 500 + k / 3, k / 6);
    workspace.write(
        "songs.csv",
        format!("lipid,row,batch_id,class\n{}", String::from_iter((0..12).map(row))),
    );
    let stderr = workspace.run(&[]).ok().stderr;
    assert!(stderr.contains("(`row`) only counts the rows") && !stderr.contains("lipid"));
    assert!(stderr.contains("(`batch_id`) is called an ID"));
    assert_eq!(
        workspace.read_as(&[]),
        workspace.read_as(&["--set=dataset.songs.ignore_columns=[2, 3]"])
    );
}

#[test]
fn wavelengths_above_spectra_are_a_header() {
    let workspace = of_kind("vectors", "labels = 'labels.txt'");
    let spectra = String::from_iter((0..12).map(|k| format!("{k}.5 7 3 9 {}\n", k % 5)));
    let hashes = ["", "400 410 420 430 440\n", "900.1 898.2 896.2 894.3 892.4\n", "# a b c d e\n"]
        .map(|header| {
            workspace.write("songs.csv", format!("{header}{spectra}"));
            workspace.read_as(&[])
        });
    assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
}

#[test]
fn distances_given_as_vectors_get_a_notice() {
    let stderr = Workspace::new(&SONGS.replace("dissimilarity", "vectors")).run(&[]).ok().stderr;
    assert!(stderr.contains("if it holds distances, set `kind = \"dissimilarity\"`"));
}

#[test]
fn a_table_of_categories_may_have_a_title_and_names() {
    let workspace = Workspace::new(&SONGS.replace("dissimilarity", "categories"));
    workspace.edit("spec.toml", "labels = \"labels.txt\"", "label_column = 'class'");
    let rows = ["red,a", "red,a", "blue,a", "blue,b", ",b", "blue,b"];
    workspace.write("songs.csv", format!("colour,class\n{}", rows.join("\n")));
    let clean = workspace.read_as(&[]);
    let named =
        rows.iter().enumerate().map(|(k, row)| format!("bird {k};{};\n", row.replace(',', ";")));
    workspace.write(
        "songs.csv",
        format!("Birds, 2020\n\nID;Colour;Class;\n{}", String::from_iter(named)),
    );
    assert_eq!(workspace.read_as(&[]), clean);
    assert_eq!(workspace.column("objects.csv", "name")[1], "bird 1");
    workspace.edit("songs.csv", "red", "Red");
    workspace.run(&[]).refused(&["`Red` and `red` in column `Colour`"]);
}

#[test]
fn strings_are_classified_by_their_edit_distance() {
    let workspace = Workspace::new(&SONGS.replace("dissimilarity", "strings"));
    let labels = workspace.read("labels.txt");
    workspace.write(
        "songs.csv",
        String::from_iter(labels.lines().zip(0..).map(|(l, k)| format!("{l}{k}\n"))),
    );
    workspace.run(&[]).ok();
    assert_eq!(workspace.column("summary.csv", "mean"), ["1.0", "1.0"]);
    let measure = "dataset.songs.measure={ type = 'edit', levels = { w = 1 } }";
    workspace.run(&["--set", measure]).refused(&["the symbol `r` in string #0 has no level"]);
}

#[test]
fn every_format_of_strings_is_the_same_data() {
    let hashes = [
        ("ACGT\nTT\nACG\nTTA", "labels = 'labels.txt'"),
        ("Sequence\r\nACGT\r\n\r\nTT\r\nACG\r\nTTA\r\n", "labels = 'labels.txt'"),
        ("y;s\np;ACGT\nq;TT\np;ACG\nq;TTA", "label_column = 'y'\nstring_column = 's'"),
        (">w p\nAC\ngt\n>x q\nTT\n\n>y p\nACG\n>z q\nTTA", "label_column = 'description'"),
        (">w\nACGT\n>x one\nTT\n>y\nACG\n>z\nTTA", "labels = 'named.txt'"),
    ]
    .map(|(text, keys)| {
        let workspace = of_kind("strings", keys);
        workspace.write("songs.csv", text);
        workspace.write("labels.txt", "p\nq\np\nq");
        workspace.write("named.txt", "z\tq\nx\tq\nw\tp\ny\tp");
        workspace.read_as(&[])
    });
    assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
}

#[test]
fn files_are_labelled_by_their_folders() {
    let workspace = of_kind("files", "");
    workspace.edit("spec.toml", "songs.csv", "songs");
    for (class, song) in
        [("owl", "twit twoo, who cooks for you"), ("tit", "teacher teacher, pink pink")]
    {
        (0..4).for_each(|k| workspace.write(&format!("songs/{class}/{k}.txt"), song.repeat(k + 1)));
        workspace.write(&format!("songs/{class}/.DS_Store"), "");
    }
    workspace.run(&[]).ok();
    assert_eq!(workspace.column("summary.csv", "mean"), ["1.0", "1.0"]);
    assert_eq!(workspace.column("objects.csv", "name")[3..5], ["owl/3.txt", "tit/0.txt"]);
    workspace.write("songs/notes.txt", "Recorded in spring");
    workspace.run(&[]).refused(&["`notes.txt` has no label"]);
}
