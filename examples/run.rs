use ndarray::Array2;
use proxlab::{Arrays, Event, Run};

const SPEC: &str = r#"
    dataset = [{ name = "birds", kind = "dissimilarity" }]
    model = [{ type = "mglvq1" }, { type = "knn", k = [1, 3] }]
    validation = { folds = 4, inner_folds = 2 }
"#;

fn main() -> Result<(), proxlab::Problem> {
    let pitches = Vec::from_iter((0..24).map(|bird| f64::from(bird % 2 * 10 + bird / 2)));
    let distances = Array2::from_shape_fn((24, 24), |(i, j)| (pitches[i] - pitches[j]).abs());
    let species = (0..24).map(|bird| ["owl", "wren"][bird % 2]);

    let results = Run::of_text("birds.toml", SPEC)
        .data("birds", Arrays::numbers(&distances).labels(species))
        .on_event(|event| {
            if let Event::Notice(notice) = event {
                eprintln!("{notice}");
            }
        })
        .execute()?;
    println!("{}", results.table());
    assert_eq!(results.predictions().height(), 2 * 24);
    Ok(())
}
