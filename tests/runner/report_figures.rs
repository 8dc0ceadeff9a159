//! The figures of a report: their labels, their sizes and what they show.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::{
    gallery::{self, FIGURES, NAMES},
    layout::{flaws, texts},
    workspace::{SONGS, Workspace, points, repository},
};

fn svg(workspace: &Workspace, figure: &str) -> String {
    workspace.read(&format!("results/spec/figures/{figure}.svg"))
}

fn words(workspace: &Workspace, figure: &str) -> Vec<String> {
    texts(&svg(workspace, figure))
        .1
        .into_iter()
        .map(|(text, _)| text.replace('\u{a0}', " "))
        .collect()
}

fn views(workspace: &Workspace) -> Vec<Value> {
    let views: Vec<Value> =
        serde_json::from_str(&workspace.read("results/spec/views.json")).unwrap();
    views.iter().map(|view| view["content"].clone()).collect()
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[test]
fn hard_names_stay_text_within_the_folder_and_no_label_is_clipped_or_overlapped() {
    let workspace = gallery::run();
    for figure in FIGURES {
        assert_eq!(flaws(&svg(&workspace, figure)), [""; 0], "{figure}");
        assert!(
            workspace.bytes(&format!("results/spec/figures/{figure}.pdf")).starts_with(b"%PDF-1.5")
        );
    }
    for figure in ["accuracy", "confusion", "etc-embedding"] {
        let words = words(&workspace, figure);
        let is_shown = |name: &&str| words.iter().any(|word| word.trim_end_matches('°') == *name);
        assert!(NAMES.iter().all(is_shown), "{figure}: {words:?}");
    }

    let svg = svg(&workspace, "kernel-distances-spectrum");
    assert!(svg.contains(r#"width="85mm" height="70mm""#));
    let png = workspace.bytes("results/spec/figures/kernel-distances-spectrum.png");
    let png = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    assert_eq!(png.info().size(), (1004, 827), "at 300 dpi");

    let page = workspace.read("results/spec/report.html");
    assert!(page.contains("&lt;b&gt;x&lt;/b&gt;") && !page.contains("<b>x"));
    let markdown = workspace.read("results/spec/tables/wide.md");
    assert!(markdown.starts_with(
        r"| Data set | train_size | a_b \& 50% | \<b\>x\</b\> | =1+1 | a\|b | rödhake σ |"
    ));
    assert!(markdown.contains("\n\\- a_b"), "{markdown}");
    let latex = workspace.read("results/spec/tables/wide.tex");
    assert!(latex.contains(r"a\_b \& 50\% & $<$b$>$x$<$/b$>$ & =1+1 & a$|$b & rödhake $\sigma$"));

    let files = workspace.results("results/spec").into_keys().collect_vec();
    assert!(files.iter().all(|file| !file.contains("..") && !file.starts_with('/')));
    assert_eq!(fs::read_dir(workspace.path("results")).unwrap().count(), 1);
    for file in files.iter().filter(|file| file.ends_with(".csv")) {
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .from_path(workspace.path("results/spec").join(file));
        for record in reader.unwrap().records() {
            let is_formula =
                |text: &str| text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
            assert!(!record.as_ref().unwrap().iter().any(is_formula), "{file}: {record:?}");
        }
    }
}

#[test]
fn curves_show_the_scores_that_the_tables_have() {
    let spec = "
        model = [{ type = 'knn', k = [1, 3, 9], preprocess.power = [1, 2] }]
        validation = { folds = 3, repeats = 2, compare = ['power'], metrics = ['accuracy', 'auroc'], positive = 1 }
        figure = [{ type = 'heat-map', x = 'k', y = 'power', x_title = 'Neighbours' }, { type = 'training' }, { type = 'precision-recall', only.power = 2 }]";
    let workspace = Workspace::with_points(spec, 60, 2);
    let stderr = workspace.run(&[]).ok().stderr;
    let auroc = workspace.numbers("summary.csv", "mean")[1];
    assert!(words(&workspace, "roc").contains(&format!("knn, power = 1 (AUROC {auroc:.3})")));

    let inner = workspace
        .column("tuning.csv", "candidate")
        .into_iter()
        .zip(workspace.numbers("tuning.csv", "value"));
    let shown = words(&workspace, "accuracy-by-k-and-power");
    for (_, scores) in inner.into_group_map() {
        let mean = 100.0 * scores.iter().sum::<f64>() / scores.len() as f64;
        assert!(shown.contains(&format!("{mean:.1}")), "{mean} is not in {shown:?}");
    }
    assert!(["Inner-fold accuracy in %", "Neighbours"].iter().all(|&t| shown.contains(&t.into())));
    assert!(
        workspace
            .read("results/spec/figures/precision-recall.tex")
            .contains("Only with power = 2.")
    );
    assert!(stderr.contains("figure `training` is left out: no model trains in steps"), "{stderr}");

    let pairs = workspace
        .column("predictions.csv", "truth")
        .into_iter()
        .zip(workspace.column("predictions.csv", "predicted"));
    let counts = pairs.take(120).counts();
    let share = |truth: &str, given: &str| {
        format!("{:.0}", counts[&(truth.into(), given.into())] as f64 / 0.6)
    };
    let expected = [share("0", "0"), share("0", "1"), share("1", "0"), share("1", "1")];
    assert_eq!(words(&workspace, "confusion")[1..5], expected);
}

#[test]
fn the_embedding_of_points_in_a_plane_has_their_distances() {
    let spec = "model = [{ type = 'mglvq1' }]
        figure = [{ type = ['embedding', 'spectrum'], preprocess.power = 2 }]";
    let (workspace, points) = (Workspace::with_points(spec, 40, 2), points(40, 2));
    workspace.run(&[]).ok();
    let placed =
        views(&workspace)[0]["points"].as_array().unwrap().iter().map(numbers).collect_vec();
    for [i, j] in (0..40).array_combinations() {
        let expected = (points[i][0] - points[j][0]).hypot(points[i][1] - points[j][1]);
        assert!(
            ((placed[i][0] - placed[j][0]).hypot(placed[i][1] - placed[j][1]) - expected).abs()
                < 1e-4
        );
    }
    let shown = words(&workspace, "embedding-spectrum");
    assert!(shown.contains(&"points: (2, 0, 38)".into()), "{shown:?}");
    for object in workspace.column("fits.csv", "prototypes")[0].split(' ') {
        assert!(shown.contains(&format!("#{object}")), "{shown:?}");
    }
}

#[test]
fn a_matrix_is_sorted_by_class_and_keeps_its_rows_as_rows() {
    let workspace = Workspace::new(&format!("{SONGS}[[figure]]\ntype = 'matrix'"));
    workspace.write_matrix("songs.csv", 12, |i, j| if i == j { 0.0 } else { (100 * i + j) as f64 });
    workspace.write("labels.txt", "10\n9\n".repeat(6));
    workspace.run(&[]).ok();
    let values = numbers(&views(&workspace)[0]["picture"]["values"]);
    assert_eq!(
        values[..12],
        [0, 103, 105, 107, 109, 111, 100, 102, 104, 106, 108, 110].map(f64::from)
    );

    workspace.edit("spec.toml", "'matrix'", "'spectrum'");
    workspace.run(&[]).refused(&["this figure needs a symmetric matrix", "symmetrize"]);
}

#[test]
fn figure_3_3_has_one_positive_eigenvalue_and_negative_distances() {
    let workspace =
        Workspace::new(&fs::read_to_string(repository("experiments/figure_3_3.toml")).unwrap());
    workspace.run(&[]).ok();
    assert!(words(&workspace, "figure_3_3").contains(&"distances: (1, 9, 0)".into()));
    let [kernel, implied] =
        [0, 2].map(|view| numbers(&views(&workspace)[view]["picture"]["values"]));
    assert!(
        kernel.iter().zip(implied).all(|(value, distance)| (distance + 2.0 * value).abs() < 1e-6)
    );
}

#[test]
fn figure_3_4_has_the_spectra_and_the_rank_errors_of_its_matrices() {
    let workspace =
        Workspace::new(&fs::read_to_string(repository("experiments/figure_3_4.toml")).unwrap());
    workspace.run(&[]).ok();
    let (views, shown) = (views(&workspace), words(&workspace, "figure_3_4"));
    let original = numbers(&views[1]["eigenvalues"]);
    assert!(original[9] < 0.0, "the draw is indefinite");
    for (view, corrected) in [(5, (|value: f64| value.max(0.0)) as fn(f64) -> f64), (9, f64::abs)] {
        let expected =
            original.iter().map(|&value| corrected(value)).sorted_by(|a, b| b.total_cmp(a));
        assert!(
            expected.zip(numbers(&views[view]["eigenvalues"])).all(|(a, b)| (a - b).abs() < 1e-5)
        );
    }
    let ranks = |view: usize| {
        let values = numbers(&views[view]["picture"]["values"]);
        let of_row = |row: &[f64]| {
            row.iter().map(|own| row.iter().filter(|&other| other > own).count()).collect_vec()
        };
        values.chunks(10).flat_map(of_row).collect_vec()
    };
    for (view, name) in [(4, "clipped"), (8, "flipped"), (12, "noisy")] {
        let changes: usize = ranks(0).iter().zip(ranks(view)).map(|(a, b)| a.abs_diff(b)).sum();
        assert!(
            changes > 0 && shown.contains(&format!("{name}: NRE {:.3}", changes as f64 / 500.0)),
            "{shown:?}"
        );
    }
}

#[test]
#[ignore = "takes minutes without optimisation: run it with --release"]
fn a_heat_map_of_4200_objects_of_noise_stays_under_two_megabytes() {
    let workspace = Workspace::new(
        "dataset = [{ name = 'noise', kind = 'similarity', generate = { type = 'similarities', objects = 4200 } }]
        figure = [{ type = 'matrix' }, { type = 'ranks', width = 170 }]",
    );
    workspace.run(&[]).ok();
    for (figure, format) in itertools::iproduct!(["matrix", "ranks"], ["svg", "pdf", "png"]) {
        let size = workspace.bytes(&format!("results/spec/figures/{figure}.{format}")).len();
        assert!((100_000..2_000_000).contains(&size), "{figure}.{format} has {size} bytes");
    }
}
