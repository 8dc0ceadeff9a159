//! Matrices and labels as people save them give the same result as clean ones, or a message with
//! the cause.

use std::{cmp::Ordering, fs};

use itertools::{Itertools, iproduct};
use ndarray::Array2;
use ndarray_npy::WriteNpyExt;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::workspace::{SONGS, Workspace, gzip, input, repository};

/// The clean matrix with each line changed.
fn by_line(change: impl Fn(usize, &str) -> String) -> String {
    let clean = String::from_utf8(input("clean.csv")).unwrap();
    clean.lines().enumerate().map(|(row, line)| change(row, line) + "\n").collect()
}

fn header(name: impl Fn(usize) -> String, separator: &str) -> String {
    Vec::from_iter((0..12).map(name)).join(separator) + "\n"
}

#[test]
fn every_layout_of_the_matrix_is_the_same_data() {
    let workspace = Workspace::new(SONGS);
    let clean = workspace.read_as(&[]);
    for entry in fs::read_dir(repository("tests/inputs/same")).unwrap() {
        let path = format!("dataset.songs.path={}", entry.unwrap().path().display());
        assert_eq!(workspace.read_as(&["--set", &path]), clean, "{path}");
    }
    let plain = by_line(|_, line| line.into());
    for text in [
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace(',', "\t").replace('.', ","),
        plain.replace(',', ", "),
        by_line(|row, line| format!("sp|P{row}|Bacteria;G1,{line}")),
        by_line(|row, line| format!("sp|P{row}|HBA {}", line.replace(',', " "))),
        by_line(|_, line| format!("{line},")),
        by_line(|_, line| format!("\"{}\"", line.replace(',', "\",\"").replace('.', ","))),
        format!("Distances in 2020,,,\n,,,\n{plain}\n,,,\n"),
        header(|k| k.to_string(), ",") + &plain,
        header(|k| format!("V{k}"), ",") + &plain,
        by_line(|row, line| format!("{},{line}", row + 1)),
        format!("id,{}", header(|k| format!("{}", 70 + k), ","))
            + &by_line(|k, l| format!("{},{l}", 70 + k)),
        header(|k| format!("\"s {k}\""), " ")
            + &by_line(|k, l| format!("\"s {k}\" {}", l.replace(',', " "))),
    ] {
        workspace.write("songs.csv", &text);
        assert_eq!(workspace.read_as(&[]), clean, "{text}");
    }
}

#[test]
fn triangles_lists_and_other_orders_are_the_same_data() {
    let workspace = Workspace::new(SONGS);
    let clean = workspace.read_as(&[]);
    let plain = by_line(|_, line| line.into());
    let d = |i: usize, j: usize| plain.lines().nth(i).unwrap().split(',').nth(j).unwrap();
    let rows = |row: &dyn Fn(usize) -> String| (0..12).map(row).join("\n");
    let part = |i, columns: std::ops::Range<usize>| columns.map(|j| d(i, j)).join(" ");
    let named = |entry: &dyn Fn(usize, usize) -> String| {
        let row = |i| format!("s{i},{}", (0..12).map(|j| entry(i, j)).join(","));
        format!(",{}{}", header(|k| format!("s{k}"), ","), rows(&row))
    };
    let filled = |is_given: fn(usize, usize) -> bool, filler: &str| {
        named(&|i, j| if is_given(i, j) { d(i, j).into() } else { filler.into() })
    };
    let upper = || iproduct!(0..12, 0..12).filter(|(i, j)| i < j);
    let reversed = |i| format!("s{i},{}", (0..12).rev().map(|j| d(i, j)).join(","));
    for text in [
        rows(&|i| part(i, 0..i + 1)),
        rows(&|i| part(i, 0..i)),
        rows(&|i| part(i, i..12)),
        rows(&|i| part(i, i + 1..12)),
        filled(|i, j| i >= j, ""),
        filled(|i, j| i < j, ""),
        filled(|i, j| i > j, "NA"),
        filled(|i, j| i > j, "0"),
        filled(|i, j| i != j, ""),
        filled(|i, j| i != j, "-"),
        format!("12\n{}", rows(&|i| format!("s{i} {}", part(i, 0..i)))),
        format!("12\n{}", rows(&|i| format!("s{i} {}\n {}", part(i, 0..7), part(i, 7..12)))),
        upper().map(|(i, j)| d(i, j)).join("\n"),
        upper().map(|(i, j)| d(i, j)).join(","),
        upper().map(|(i, j)| format!("{} {} {}", j + 1, i + 1, d(i, j))).sorted().join("\n"),
        format!(
            ",a,b,d\n{}",
            upper().map(|(i, j)| format!("{j},s{i},s{j},{}", d(i, j))).join("\n")
        ),
        format!(",{}{}", header(|k| format!("s{}", 11 - k), ","), rows(&reversed)),
        header(|k| format!("s{}", 11 - k), ",").replace('\n', ",name,note\n")
            + &rows(&|i| format!("{},s{i},fine", reversed(i).split_once(',').unwrap().1)),
        format!(",{}{}", header(|k| format!("X{}", 11 - k), ","), rows(&reversed).replace('s', "")),
    ] {
        for bytes in [gzip(&text), text.clone().into()] {
            workspace.write("songs.csv", bytes);
            assert_eq!(workspace.read_as(&[]), clean, "{text}");
        }
    }
}

#[test]
fn a_matrix_is_symmetric_if_only_rounding_says_otherwise() {
    let workspace = Workspace::new(&SONGS.replace("mglvq1", "svm"));
    workspace.edit("songs.csv", "2.823", "2.824");
    assert!(workspace.run(&[]).ok().stderr.contains("by rounding"));
    workspace.edit("songs.csv", "2.824", "2.9");
    workspace.run(&[]).refused(&["symmetr"]);
    workspace.edit("spec.toml", "svm", "knn");
    workspace.run(&[]).ok();
}

#[test]
fn an_asymmetric_matrix_has_the_prototypes_in_its_columns() {
    // By rows, object 4 is near the class of object 0; by columns, near that of object 2.
    let rows =
        [[0, 1, 9, 9, 8], [1, 0, 9, 9, 8], [9, 9, 0, 1, 2], [9, 9, 1, 0, 2], [2, 2, 8, 8, 0]];
    let workspace = Workspace::new(&SONGS.replace("folds = 3", "splits = 'splits.csv'"));
    workspace.write("splits.csv", "repeat,fold,object\n0,0,4");
    workspace.write("labels.txt", "a\na\nb\nb\nb");
    workspace.write("songs.csv", rows.map(|row| row.map(|d| d.to_string()).join(",")).join("\n"));
    let array = ndarray::Array2::from_shape_fn((5, 5), |(i, j)| rows[i][j]);
    ndarray_npy::write_npy(workspace.path("c.npy"), &array).unwrap();
    ndarray_npy::write_npy(workspace.path("f.npy"), &array.t().as_standard_layout().t()).unwrap();
    for path in ["songs.csv", "c.npy", "f.npy"] {
        workspace.run(&["--set", &format!("dataset.songs.path={path}")]).ok();
        assert_eq!(workspace.column("predictions.csv", "predicted"), ["a", "a"], "{path}");
    }
}

#[test]
fn faulty_matrices_are_refused_with_the_cause() {
    let text = |text: String| text.into_bytes();
    let with_entry = |new: &str| text(by_line(|_, line| line.into()).replacen("2.823", new, 1));
    let without_line = |name, line| {
        let whole = String::from_utf8(input(name)).unwrap();
        text(whole.lines().take(line).chain(whole.lines().skip(line + 1)).join("\n"))
    };
    let reversed = format!(",{}", header(|k| format!("s{}", 11 - k), ","));
    for (content, parts) in [
        (input("refuse/missing_value.csv"), &["no value for song03 and song08"][..]),
        (input("refuse/not_square.csv"), &["12 rows and 11 columns", "kind = \"vectors\""]),
        (input("refuse/short_row.csv"), &["line 6: 11 values where 12 are expected"]),
        (
            input("refuse/similarity_called_dissimilarity.csv"),
            &["largest on the diagonal", "kind = \"similarity\""],
        ),
        (with_entry("inf"), &["object 0 and object 1: it is not finite"]),
        (with_entry("n.d."), &["line 1", "`n.d.`, the row's value number 2, is no number"]),
        (
            text(by_line(|_, line| line.into()).replacen("0.000", "NA", 1)),
            &["no value for object 0 and object 0"],
        ),
        (text(by_line(|_, line| line.into()) + "Recorded in spring"), &["line 13: 1 values"]),
        (with_entry("1e-60"), &["objects 0 and 1 are below 1e-38", "logarithms"]),
        (with_entry("-2"), &["#0 and #1 is negative"]),
        (
            text(by_line(|_, l| {
                l.replace("0.000", "0").replace(',', "\t").replace("0.", "").replace('.', ",")
            })),
            &["decimals or thousands"],
        ),
        (
            text(reversed.replace("s0", "s12") + &by_line(|k, line| format!("s{k},{line}"))),
            &["different orders", "`s0`"],
        ),
        (without_line("same/pairs.tsv", 3), &["no value for song01 and song04"]),
        (without_line("same/square.phy", 3), &["promises 12 objects, but 11 follow"]),
        (gzip(input("clean.csv"))[..99].to_vec(), &["gzip file is damaged"]),
        (input("same/archive.npz")[..300].to_vec(), &["archive is damaged"]),
        (input("same/version7.mat")[..300].to_vec(), &["shorter than its headers say"]),
        (input("labelled/sheets.xlsx"), &["`Distances`, `Labels`", "`sheet`"]),
        (Vec::new(), &["no matrix"]),
        (vec![0xc3, 0x28], &["not UTF-8"]),
        (input("same/float32.npy")[..200].to_vec(), &["shorter than its header says"]),
    ] {
        let workspace = Workspace::new(SONGS);
        workspace.write("songs.csv", content);
        workspace.run(&[]).refused(&[parts, &["songs.csv", "spec.toml:4:8"]].concat());
    }
}

#[test]
fn similarities_that_single_precision_would_lose_are_refused() {
    let workspace = Workspace::new(&SONGS.replace("dissimilarity", "similarity"));
    workspace.write(
        "songs.csv",
        by_line(|_, l| l.replace(',', "e-12,") + "e-12").replace("0.000e-12", "1"),
    );
    workspace.run(&[]).refused(&["vanish in single precision"]);
}

#[test]
fn a_matrix_that_seems_of_the_other_kind_gets_a_notice() {
    let workspace = Workspace::new(SONGS);
    assert!(!workspace.run(&[]).ok().stderr.contains("note:"));
    workspace.edit("spec.toml", "dissimilarity", "similarity");
    workspace.edit("songs.csv", "0.000", "9");
    assert!(workspace.run(&[]).ok().stderr.contains("is `kind` right?"));
}

#[test]
fn a_matlab_files_labels_are_never_guessed() {
    let workspace = Workspace::new(SONGS);
    workspace.write("songs.csv", input("labelled/cells.mat"));
    assert!(workspace.run(&[]).ok().stderr.contains("its only square matrix"));
    workspace.edit("spec.toml", "labels = \"labels.txt\"", "");
    workspace.run(&[]).refused(&["no labels", "label_variable"]);
    workspace
        .run(&["--set", "dataset.songs.label_variable=kinds"])
        .refused(&["no variable `kinds`"]);
}

#[test]
fn a_header_that_promises_too_much_is_refused_unread() {
    let workspace = Workspace::new(SONGS);
    let npy = String::from_utf8_lossy(&input("same/float32.npy")[10..128])
        .replace("(12, 12), }        ", "(9000000,9000000),}");
    workspace.write("songs.csv", [&input("same/float32.npy")[..10], npy.as_bytes()].concat());
    workspace.run(&[]).refused(&["more than the limit of 1000000"]);
}

#[test]
fn packed_content_is_held_to_the_memory_allowed() {
    let workspace = Workspace::new(SONGS);
    workspace.write("songs.csv", gzip("0,".repeat(2_000_000)));
    workspace.run(&["--memory", "1MB"]).refused(&["songs.csv", "may use 1.0 MB", "--memory"]);
    for name in
        ["same/archive.npz", "same/version7.mat", "same/version73.mat", "same/workbook.xlsx"]
    {
        workspace.write("songs.csv", input(name));
        workspace.run(&["--memory", "500B"]).refused(&["songs.csv", "may use 500 B"]);
    }
}

#[test]
fn labels_go_by_name_where_both_sides_have_names() {
    let workspace = Workspace::new(SONGS);
    let clean = workspace.read_as(&[]);
    workspace.write("songs.csv", input("same/pandas.csv"));
    let labels = workspace.read("labels.txt");
    let lines =
        labels.lines().zip(1..).map(|(label, k)| format!("song{k:02},{label}")).collect_vec();
    for heading in ["", "name,species\n"] {
        workspace.write("labels.txt", format!("{heading}{}", lines.iter().rev().join("\n")));
        assert_eq!(workspace.read_as(&[]), clean);
    }
    let sites = lines.iter().enumerate().map(|(k, line)| format!("{line},site {}", k % 2));
    workspace.write("labels.txt", format!("name,Species,site\n{}", sites.rev().join("\n")));
    assert_eq!(workspace.read_as(&[]), clean);
    workspace.edit("labels.txt", "song07", "song70");
    workspace.run(&[]).refused(&["labels.txt", "`song07` is not listed"]);

    // Pairs in no order leave nothing else to go by.
    let pairs = String::from_utf8(input("same/pairs.tsv")).unwrap();
    workspace.write("songs.csv", pairs.lines().skip(1).sorted_by_key(|l| &l[14..]).join("\n"));
    workspace.write("labels.txt", labels);
    workspace.run(&[]).refused(&["labels.txt", "listed in no order"]);
}

#[test]
fn labels_may_have_a_heading_quotes_and_empty_lines() {
    let workspace = Workspace::new(SONGS);
    let clean = workspace.read_as(&[]);
    let quoted: String =
        workspace.read("labels.txt").lines().map(|l| format!("\"{l}\" \r\n\r\n")).collect();
    workspace.write("labels.txt", format!("\u{feff}Species\r\n{quoted}"));
    assert_eq!(workspace.read_as(&[]), clean);
    assert_eq!(workspace.column("objects.csv", "label")[0], "wren");
}

#[test]
fn faulty_labels_are_refused_with_the_cause() {
    for (labels, cause) in [
        ("a\nb\n".repeat(5), "10 labels for 12 objects"),
        ("a\nb\n".repeat(7), "14 labels for 12 objects"),
        (format!("class\na\n\n{}", "a\nb\n".repeat(5)), "line 3: this line is empty"),
        ("1\n2\n1.0\n".repeat(4), "`1` and `1.0` in the labels differ only in spelling"),
        (">50K\nlow\n>50K.\n".repeat(4), "`>50K` and `>50K.` in the labels differ only"),
        ("r\u{f6}d\nb\nro\u{308}d\n".repeat(4), "differ only in spelling"),
        ("a\nb\n\u{ff41}\n".repeat(4), "differ only in spelling"),
        ("a\n".repeat(12), "every object has the label `a`"),
        ("a\nb\nNA\n".repeat(4), "object 2 has no label"),
        (header(|k| format!("song{k}"), "\n"), "no two objects share a label"),
    ] {
        let workspace = Workspace::new(SONGS);
        workspace.write("labels.txt", labels);
        workspace.run(&[]).refused(&["labels.txt", "spec.toml:5:10", cause]);
    }
}

#[test]
fn labels_that_differ_only_in_case_need_a_decision() {
    let workspace = Workspace::new(SONGS);
    workspace.write("labels.txt", "AA\nAa\naa\n".repeat(4));
    workspace.run(&[]).refused(&["`AA` and `Aa`", "exact_spelling = true"]);
    workspace.run(&["--set", "dataset.songs.exact_spelling=true"]).ok();
    assert_eq!(workspace.column("objects.csv", "label")[..3], ["AA", "Aa", "aa"]);
}

#[test]
fn a_small_class_gets_one_notice_and_the_run_goes_on() {
    let workspace = Workspace::new(SONGS);
    workspace.edit("labels.txt", "wren\nwren", "wren\ndodo");
    let stderr = workspace.run(&["--set", "defaults.prototypes_per_class=2"]).ok().stderr;
    let notices: Vec<_> = stderr.lines().filter(|line| line.contains("`dodo`")).collect();
    assert!(
        matches!(notices[..], [line] if line.contains("3 folds") && line.contains("prototypes"))
    );
}

#[test]
fn a_splits_file_decides_the_test_objects() {
    let workspace = Workspace::new(&SONGS.replace("folds = 3", "splits = 'splits.csv'"));
    workspace.write("splits.csv", "My splits\n\nObject;Repeat;Fold\n9;0;1\n5;0;0\n\n2.0;0;0\n");
    assert_eq!(workspace.fits(&[]), (4, 0));
    assert_eq!(workspace.column("predictions.csv", "object")[..3], ["2", "5", "9"]);
    assert_eq!(workspace.column("predictions.csv", "fold")[..3], ["0", "0", "1"]);
    for (rows, cause) in [
        ("0,0,12", "line 2: there is no object 12"),
        ("0,0,1\n0,0,1", "line 3: object 1 is in repeat 0, fold 0 already"),
        ("0,-1,1", "`-1` is no fold number"),
        ("", "no split"),
    ] {
        workspace.write("splits.csv", format!("repeat,fold,object\n{rows}"));
        workspace.run(&[]).refused(&["splits.csv", cause]);
    }
}

#[test]
fn a_triangle_keeps_its_size_whatever_pads_it_and_whatever_its_diagonal_is() {
    // Ten values are also the pairs of five objects.
    let workspace =
        Workspace::with_points("model = [{ type = 'knn' }]\nvalidation.folds = 2", 10, 2);
    let triangle = |own: &str, padding: &str, name: &dyn Fn(usize) -> String| {
        let entry = |i: usize, j: usize| match j.cmp(&i) {
            Ordering::Less => format!("{}.5 ", i + j),
            Ordering::Equal => format!("{own} "),
            Ordering::Greater => padding.into(),
        };
        (0..10).map(|i| name(i) + &(0..10).map(|j| entry(i, j)).join("")).join("\n")
    };
    let (bare, named) = (|_| String::new(), |i| format!("s{i} "));
    for text in [
        triangle("0", "NA ", &bare),
        triangle("2e-16", "", &bare),
        format!("10\n{}", triangle("0.05", "", &named)),
        format!("{}\n{}", (0..10).map(named).join(""), triangle("0.05", "", &named)),
    ] {
        workspace.write("points.csv", &text);
        workspace.run(&[]).ok();
        assert_eq!(workspace.column("objects.csv", "object").len(), 10, "{text}");
    }
}

#[test]
fn no_object_passes_for_a_header_and_no_time_or_comment_for_data() {
    let workspace = Workspace::new(
        "dataset = [{ name = 'x', kind = 'vectors', path = 'x', label_column = 4 }]
         model = [{ type = 'knn' }]
         validation.folds = 2",
    );
    let rows = |label: &dyn Fn(usize) -> String| {
        (0..12)
            .map(|k| format!("{},{},{},{}\n", k % 3, 1 + k % 2, 2 + k % 5, label(k % 2)))
            .join("")
    };
    let word = |class: usize| ["yes", "no"][class].to_owned();
    workspace.write("x", format!("a,b,c,class\n{}", rows(&word)));
    let clean = workspace.read_as(&[]);
    let attributes = (0..4).map(|k| format!("@attribute a{k} string\n")).join("");
    for text in [
        rows(&word),
        format!("0,1,2,label\n{}", rows(&word)),
        format!("@relation x\n{attributes}@data\n{}", rows(&word).replacen('\n', " % odd\n", 1)),
    ] {
        workspace.write("x", &text);
        assert_eq!(workspace.read_as(&[]), clean, "{text}");
    }
    workspace.write("x", rows(&|class| word(class) + ",2020-01-01 12:30"));
    assert_eq!(workspace.read_as(&["--set=dataset.x.ignore_columns=5"]), clean);
    workspace.write("x", rows(&|class| (3 + class).to_string()));
    workspace.run(&[]).refused(&["a header or an object"]);
    workspace.write("x", rows(&word).repeat(100));
    workspace.run(&["--memory=50kB"]).refused(&["its content needs"]);
}

#[test]
fn the_labels_never_stand_in_for_data_that_can_not_be_read() {
    let workspace = Workspace::new(
        "dataset = [{ name = 'x', kind = 'vectors', path = 'x.npz', label_variable = 'y' }]
         model = [{ type = 'knn' }]",
    );
    let mut archive = ZipWriter::new(fs::File::create(workspace.path("x.npz")).unwrap());
    archive.start_file("y.npy", SimpleFileOptions::DEFAULT).unwrap();
    Array2::from_shape_fn((40, 1), |(k, _)| (k % 2) as f64).write_npy(&mut archive).unwrap();
    archive.finish().unwrap();
    workspace.run(&[]).refused(&["no matrix", "sparse"]);
}
