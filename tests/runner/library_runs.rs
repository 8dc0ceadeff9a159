//! A run as a library call, beside the program's.

use std::{thread, time::Duration};

use itertools::Itertools;
use ndarray::{Array2, ShapeBuilder, array};
use proxlab::{Arrays, Cancel, Counts, Event, Run};

use crate::{
    commands::{ANSWER, is_running, with_script},
    workspace::{SONGS, Workspace, points},
};

const MODELS: &str = "model = [{ type = 'mglvq1' }, { type = 'knn', k = [1, 3] }]
                      validation = { folds = 3, inner_folds = 2 }";

fn spec(keys: &str) -> String {
    format!("{MODELS}\n[[dataset]]\nname = 'x'\n{keys}")
}

#[test]
fn a_run_saves_the_programs_bytes_and_shares_its_cache() {
    let workspace = Workspace::new(SONGS);
    let printed = workspace.run(&["--set=seed=3"]).ok().stdout;
    let run = || Run::of_file(workspace.path("spec.toml")).set("seed=3");
    let results = run().jobs(1).execute().unwrap();
    assert_eq!(results.counts(), Counts { computed: 6, cached: 0, failed: 0 });
    assert_eq!(results.table(), printed);
    let means = results.summary().column("mean").unwrap().f64().unwrap();
    assert_eq!(means.iter().flatten().collect_vec(), workspace.numbers("summary.csv", "mean"));
    assert_eq!(results.frame("objects").unwrap().height(), 12);
    for folder in ["one", "two"] {
        results.save(workspace.path(folder)).unwrap();
        assert_eq!(workspace.results(folder), workspace.results("results/spec"));
    }
    assert_eq!(run().cache(workspace.path(".runner-cache")).execute().unwrap().counts().cached, 6);
}

#[test]
fn arrays_give_the_bytes_of_files() {
    let points = points(30, 3);
    let [labels, names, groups] = [|i| i % 3, |i| i, |i| i / 2]
        .map(|of: fn(usize) -> usize| (0..30).map(|i| format!("n{}", of(i))).collect_vec());
    // The matrix is asymmetric and held by columns, so that a transposition would show.
    let matrix = Array2::from_shape_fn((30, 30).f(), |(i, j)| {
        (points[i][0] - points[j][0]).abs() + (points[i][1] - points[j][1]).max(0.0)
    });
    let vectors = Array2::from_shape_fn((30, 2), |(i, j)| points[i][j]);
    let strings = (0..30).map(|i| "ab".repeat(1 + i % 3) + &"c".repeat(i % 7)).collect_vec();
    let lines = |array: &Array2<f64>| array.outer_iter().map(|row| row.iter().join(",")).collect();
    let cases: [(_, _, Vec<String>, _); 3] = [
        ("dissimilarity", "", lines(&matrix), Arrays::numbers(&matrix)),
        ("vectors", "", lines(&vectors), Arrays::numbers(&vectors)),
        ("strings", "string_column = 4", strings.clone(), Arrays::strings(&strings)),
    ];
    for (kind, more, lines, arrays) in cases {
        let columns = "name_column = 1\nlabel_column = 2\ngroup_column = 3";
        let workspace =
            Workspace::new(&spec(&format!("kind = '{kind}'\npath = 'x.csv'\n{columns}\n{more}")));
        let row = |i: usize| format!("{},{},{},{}\n", names[i], labels[i], groups[i], lines[i]);
        workspace.write("x.csv", (0..30).map(row).join(""));
        workspace.run(&[]).ok();

        let run = Run::of_text("spec.toml", spec(&format!("kind = '{kind}'")));
        let run = run.data("x", arrays.labels(&labels).names(&names).groups(&groups));
        run.execute().unwrap().save(workspace.path("arrays")).unwrap();
        let expected = workspace.results_but_page("results/spec");
        assert_eq!(workspace.results_but_page("arrays"), expected, "{kind}");
    }
}

#[test]
fn arrays_stand_in_for_the_files_of_several_proximities() {
    let (points, labels) = (points(30, 3), (0..30).map(|i| i % 3));
    let along = |axis: usize| {
        Arrays::numbers(&Array2::from_shape_fn((30, 30), |(i, j)| {
            (points[i][axis] - points[j][axis]).abs()
        }))
    };
    let means = |run: Run| run.execute().unwrap().scores().column("value").unwrap().clone();
    let both = spec("kind = 'dissimilarity'\nproximities = { a = 'a', b = 'b' }");
    let both = Run::of_text("", both.replace("{ type", "{ proximity = 'b', type"))
        .data("a", along(0).labels(labels.clone()))
        .data("b", along(1));
    let one = Run::of_text("", spec("kind = 'dissimilarity'")).data("x", along(1).labels(labels));
    assert_eq!(means(both), means(one));
}

#[test]
fn bad_arrays_and_bad_specs_are_problems() {
    let line = Array2::from_shape_fn((6, 6), |(i, j)| i.abs_diff(j) as f32);
    let labelled = |arrays: Arrays| arrays.labels([0, 0, 0, 1, 1, 1]);
    let good = || labelled(Arrays::numbers(&line));
    let with_gap = labelled(Arrays::numbers(&line.mapv(|d| if d == 5.0 { f32::NAN } else { d })));
    for (keys, arrays, cause) in [
        ("kind = 'similarity'", good(), "smallest on the diagonal"),
        ("kind = 'dissimilarity'", with_gap.clone(), "no value for object 0 and object 5"),
        ("kind = 'vectors'", with_gap, "NaN for object 0, feature 5"),
        ("kind = 'kernel'", Arrays::numbers(&array![[1, 2, 3], [4, 5, 6]]), "2 rows and 3 columns"),
        ("kind = 'vectors'", Arrays::numbers(&Array2::<f64>::zeros((0, 0))), "is no matrix"),
        ("kind = 'dissimilarity'", good().labels([0, 1]), "2 labels for 6 objects"),
        ("kind = 'dissimilarity'", good().names(["a"]), "1 names for 6 objects"),
        ("kind = 'dissimilarity'", good().groups([7; 6]), "every object is in the group"),
        ("kind = 'dissimilarity'", Arrays::numbers(&line), "has no labels"),
        ("kind = 'strings'", good(), "these are numbers"),
        ("kind = 'strings'", Arrays::strings([""; 0]), "fewer than two objects"),
        ("kind = 'dissimilarity'", labelled(Arrays::strings(["a"; 6])), "holds text"),
        ("kind = 'dissimilarity'\npath = 'x.csv'", good(), "no data set reads the arrays `x`"),
        ("", good(), "`kind` is missing"),
        ("knid = 'kernel'", good(), "birds.toml:5:1"),
    ] {
        let outcome = Run::of_text("birds.toml", spec(keys)).data("x", arrays).execute();
        let problem = outcome.err().expect(cause).to_string();
        assert!(problem.contains(cause), "`{cause}` is not in:\n{problem}");
    }
}

#[test]
fn notices_go_to_the_listener() {
    let lower = Array2::from_shape_fn((12, 12), |(i, j)| i.saturating_sub(j) as f64);
    let (arrays, mut events) = (Arrays::numbers(&lower).labels((0..12).map(|i| i / 6)), Vec::new());
    let run = Run::of_text("", spec("kind = 'dissimilarity'")).data("x", arrays);
    run.on_event(|event| events.push(format!("{event:?}"))).execute().unwrap();
    assert!(events[0].contains("x: there is nothing above the diagonal"), "{events:?}");
    assert!(events.last().unwrap().starts_with("Fitted"), "{events:?}");
}

#[test]
fn a_cancelled_run_ends_its_program_keeps_its_fits_and_resumes() {
    let second_is_stuck =
        "[ -e once ] && [ ! -e stuck ] && { sleep 1000 & echo $! >id; mv id stuck; wait; }";
    let workspace = with_script(&format!("{second_is_stuck}; touch once; {ANSWER}"), "");
    let run = || Run::of_file(workspace.path("spec.toml")).jobs(1);
    let (cancel, mut last) = (Cancel::default(), None);
    let listener = |event: Event| {
        if let Event::Progress(progress) = event
            && progress.done == 1
            && workspace.path("stuck").exists()
        {
            last = Some(progress.total);
            cancel.cancel();
        }
    };
    let outcome =
        run().cache(workspace.path("cache")).cancel_with(&cancel).on_event(listener).execute();
    assert!(outcome.err().unwrap().to_string().contains("cancelled"));
    assert_eq!(last, Some(3));
    while is_running(workspace.read("stuck").trim()) {
        thread::sleep(Duration::from_millis(10));
    }

    let resumed = run().cache(workspace.path("cache")).execute().unwrap();
    assert_eq!(resumed.counts(), Counts { computed: 2, cached: 1, failed: 0 });
    assert!(resumed.predictions().equals_missing(run().execute().unwrap().predictions()));
}

#[test]
fn two_runs_in_one_process_share_no_fit_of_a_command_without_code() {
    let workspace = crate::commands::with_command(&["sh", "-c", ANSWER], "");
    let run = || Run::of_file(workspace.path("spec.toml")).cache(workspace.path("cache"));
    assert_eq!([run(), run()].map(|run| run.execute().unwrap().counts().computed), [3, 3]);
}
